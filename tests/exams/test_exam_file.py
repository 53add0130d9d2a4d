from fractions import Fraction

import pytest

from qbank.errors import QbankError
from qbank.exams.printing.paper import heading_of
from qbank.exams.spec.exam_file import parse_exam, read_exam
from tests.exams.small_course import exam, exam_text

SECTION = '[[section]]\ntitle = "A"\n{}\n[[section.question]]\nuse = "share"\n{}\n'


def test_decimals_are_read_as_written():
    rules = exam('use = "a"', top="tolerance = 0.1\ncredits.imprecise = 0.3").exam.rules
    assert (rules.tolerance, rules.imprecise) == (Fraction(1, 10), Fraction(3, 10))


def test_the_nearest_setting_wins():
    said = exam(
        'use = "a"\ntolerance = 0.05\npart.x = { places = 4 }\npart.y = { credits.wrong = -0.25 }',
        top="places = 2\nrelative_tolerance = 0.5",
    ).exam
    setting = said.entries[0].setting(said.rules)
    assert setting.rules.margin(Fraction(100)) == Fraction(5, 100)
    assert setting.rules_for("x").margin(Fraction(100)) == Fraction(1, 10_000)
    y = setting.rules_for("y")
    assert (y.places, y.tolerance, y.wrong) == (2, Fraction(5, 100), Fraction(-1, 4))


@pytest.mark.parametrize(
    ("top", "field", "printed"),
    [
        ("date = 2027-03-02", "date", "2 March 2027"),
        ("date = 2027-03-02T09:30:00", "date", "2 March 2027, 09:30"),
        ('date = "Week 7"', "date", "Week 7"),
        ("duration = 90", "duration", "90 minutes"),
        ('duration = "2 Stunden"', "duration", "2 Stunden"),
        ('paper = "Letter"', "paper", "letter"),
    ],
)
def test_heading(top, field, printed):
    assert getattr(heading_of(exam('use = "a"', top=top).exam), field) == printed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(tmp_path, encoding):
    text = exam_text('use = "a"', top='course = "Modèles et données"').replace("\n", "\r\n")
    (tmp_path / "exam.toml").write_bytes(text.encode(encoding))
    assert read_exam(tmp_path / "exam.toml").exam.course == "Modèles et données"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (exam_text('use = "a"', top="sead = 1"), "no key 'sead' here. Did you mean 'seed'"),
        (exam_text('use = "a"', 'use = "a"\nmark = 2'), "question 2: .* Did you mean 'marks'"),
        (
            exam_text(SECTION.format("", "part.f1.credits.wrng = 0")),
            "section 1, question 1, part, f1, credits: .* Did you mean 'wrong'",
        ),
        (exam_text('use = "a"\nseed = 3'), "'seed' here. Move it to the top"),
        (exam_text('use = "a"', top='wording.nme = "x"'), "Did you mean 'name'"),
        (exam_text('kind = "numeric"'), "Did you mean 'numerical'"),
        (exam_text('use = "a"\nmarks = "8"'), "'marks' must be a number from 0 to 1000"),
        (exam_text('use = "a"\nmarks = -1'), "'marks' must be"),
        (exam_text('use = "a"\nmarks = nan'), "'marks' must be"),
        (exam_text('use = "a"\ntolerance = 1e-999999999'), "'tolerance' must be"),
        (exam_text('use = "a"\nplaces = true'), "'places' must be a whole number from 0 to 10"),
        (exam_text('use = "a"\ncredits.imprecise = 50'), "from -1 to 1, not 50"),
        (exam_text('use = "a"\ngiven = 3'), "'given' must be a table"),
        (exam_text('use = "a"\ngiven.x = [1, inf]'), "given: 'x' must be"),
        (exam_text('use = "a"\ntopic = "b"'), "but not both"),
        (exam_text("marks = 1"), "either name the question"),
        (exam_text('use = ["a", "b"]\ncount = 3'), "pool has only 2"),
        (exam_text('use = "a"\nparts = ["x", "x"]'), "'x' is in 'parts' twice"),
        (exam_text(), "this has 0"),
        (exam_text(SECTION.format("answer_any = 2", "")), "has only 1"),
        (exam_text(SECTION.format("", ""), 'use = "a"'), r"Head it \[\[section.question"),
        ('[[question]]\nuse = "a"', "'title' is missing"),
        ("title = “Test”", "not valid TOML.*line 1"),
    ],
)
def test_bad_files(text, message):
    with pytest.raises(QbankError, match=f"^exam.toml.*{message}"):
        parse_exam(text, "exam.toml")


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "exam.toml").touch()
    with pytest.raises(QbankError, match=r"Did you mean '.*exam\.toml'"):
        read_exam(tmp_path / "exma.toml")
