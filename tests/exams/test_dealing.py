import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.errors import QbankError
from qbank.exams.deal import deal, deal_class
from qbank.exams.plan import advice, estimated_minutes, plan_exam
from qbank.exams.roster import Student
from tests.exams.small_course import exam, issue, make_bank

CLASS = [f"S{n}" for n in range(30)]
QUESTIONS = [
    'use = "share"',
    'use = "share"\nparts = ["share"]',
    'use = ["hard-0", "hard-1"]',
    'topic = "sums"\ndifficulty = "easy"\ncount = 2',
    'topic = "sums"',
]


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    return make_bank(tmp_path_factory.mktemp("course"))


def numbers(record):
    return {
        sheet.owner: sorted(repr((q.id, q.draw, bytes(q.keys))) for q in sheet.questions)
        for sheet in record.sheets
    }


def marks(file, bank):
    return {part.label: part.marks for question in deal(file, bank) for part in question.issued}


def test_keys_follow_from_the_givens(bank):
    for sheet in issue(exam('use = "share"'), bank).sheets:
        (dealt,) = sheet.questions
        a, b = dealt.draw.given["a"], dealt.draw.given["b"]
        assert [Fraction(key.exact) for key in dealt.parts] == [a + b, Fraction(a, a + b)]


@settings(max_examples=10)
@given(st.permutations(QUESTIONS), st.permutations(["S1", "S2", "S3", "S4"]))
def test_order_and_extra_students_change_no_ones_numbers(bank, questions, ids):
    usual, moved = issue(exam(*QUESTIONS), bank), issue(exam(*questions), bank, ids)
    assert numbers(usual).items() <= numbers(moved).items()
    assert {sheet.code for sheet in usual.sheets} <= {sheet.code for sheet in moved.sheets}


def test_without_a_seed_each_exam_is_different(bank):
    file = exam('use = "share"', top="")
    assert numbers(issue(file, bank)) != numbers(issue(file, bank))


def test_no_two_students_share_numbers_while_there_are_enough(bank):
    # 20 independent draws from 40 values are all different in under 1% of classes.
    record = issue(exam('use = "few"'), bank, CLASS[:12])
    late = deal_class(record.blueprint, [Student(id) for id in CLASS[12:20]], record.sheets)
    assert len({sheet.questions[0].draw.given["n"] for sheet in record.sheets + late}) == 20
    assert {sheet.batch for sheet in late} == {2}


def test_pinned_numbers_are_everyones(bank):
    record = issue(exam('use = "share"\ngiven = { a = 1, b = 3 }'), bank, CLASS[:6])
    assert {sheet.questions[0].parts[1].answer for sheet in record.sheets} == {"0.250"}
    codes = {sheet.code for sheet in record.sheets}
    assert len(codes) == 6
    assert all(re.fullmatch(r"[^\WAEIOU\d]{2}\d[A-Z]{2}\d[A-Z]", code) for code in codes)


@pytest.mark.parametrize("seed", range(4))
def test_picks_are_alike_on_every_sheet_and_never_repeat(bank, seed):
    file = exam('use = "quick-0"', 'topic = "sums"\ncount = 3', top=f"seed = {seed}")
    sheets = [[dealt.id for dealt in sheet.questions] for sheet in issue(file, bank, CLASS).sheets]
    assert all(len(set(ids)) == 4 for ids in sheets)
    # An id's first word says its difficulty and time.
    assert len({tuple(id.split("-")[0] for id in ids) for ids in sheets}) == 1
    assert len(set(map(tuple, sheets))) > 1


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_pick_leaves_a_narrow_one_its_questions(bank, seed):
    narrow = 'topic = ["sums", "own"]\ndifficulty = "hard"\ncount = 3'
    file = exam('topic = "sums"\ndifficulty = ["easy", "hard"]\ncount = 6', narrow)
    ids = [question.variant.template.id for question in deal(file, bank, str(seed))]
    assert len(set(ids)) == 9
    assert sorted(ids[6:]) == ["hard-0", "hard-1", "hard-2"]


def test_a_mixed_pool_gives_every_sheet_the_same_mix(bank):
    file = exam('use = ["hard-0", "quick-0", "quick-1", "hard-1"]\ncount = 2')
    mixes = {tuple(d.id[:-2] for d in sheet.questions) for sheet in issue(file, bank, CLASS).sheets}
    assert mixes == {("quick", "hard")}


def test_a_pool_has_equal_marks_though_its_labels_differ(bank):
    file = exam('use = ["share", "few"]', top="seed = 1\nduration = 3")
    record = issue(file, bank, CLASS)
    shapes = {tuple((p.label, p.marks) for p in sheet.parts) for sheet in record.sheets}
    assert shapes == {(("1a", 2),), (("1a", 1), ("1b", 1))}
    assert record.labels() == ("1a", "1b")
    unlike, hurried = advice(file, record.blueprint, bank)
    assert "not alike" in unlike
    assert "about 5 minutes" in hurried


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ('use = "share"', [1, 1]),
        ('use = "essay"', [Fraction(7, 2)]),
        ('use = "share"\nmarks = 0.3', [Fraction(3, 20)] * 2),
        ('use = "share"\nmarks = 5\npart.share.marks = 4', [1, 4]),
        ('use = "share"\npart.total.marks = 3', [3, 1]),
    ],
)
def test_marks(bank, question, expected):
    assert list(marks(exam(question), bank).values()) == expected


def test_a_numerical_as_multiple_choice(bank):
    (question,) = deal(exam('use = "share"\nparts = "share"\nas_choice = true'), bank)
    (part,) = question.variant.parts
    assert part.kind == "choice"
    assert "other" in {option.mistake for option in part.options}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ('use = "shar"', "question 1: there is no question 'shar'. Did you mean 'share'"),
        ('use = "sums"', "is a topic"),
        ('use = "essay"\nas_choice = true', "'essay' is not one"),
        ('topic = "sum"', "Did you mean 'sums'"),
        ('topic = "sums"\ncount = 10', "has 9. Available in sums: 6 easy numerical, 3 hard"),
        ('topic = "sums"\nkind = "written"', "the bank has 0"),
        ('use = "share"\nparts = ["totl"]', "question 1: .*Did you mean 'total'"),
        ('use = "share"\npart.totl.marks = 1', "Did you mean 'total'"),
        ('use = "share"\ngiven.c = 1', "question 1: share has no given 'c'"),
        ('use = "share"\nmarks = 2\npart.total.marks = 3', "come to 3, but the question has 2"),
        (
            '[[section]]\nanswer_any = 1\nquestion = [{ use = "share" }, { use = "few" }]',
            "section 1: .*question 1 has 2, question 2 has 1",
        ),
    ],
)
def test_exams_that_cannot_be_set(bank, question, message):
    with pytest.raises(QbankError, match=f"^exam.toml.*{message}"):
        plan_exam(exam(question), bank)


@pytest.mark.parametrize(("part", "minutes"), [("total", 4), ("share", 5)])
def test_the_time_follows_the_steps_that_must_be_worked(bank, part, minutes):
    # Of 5 minutes, 1.25 go on reading and 1.875 on each step; the share needs the total too.
    blueprint = plan_exam(exam(f'use = "share"\nparts = ["{part}"]'), bank)
    assert estimated_minutes(blueprint) == minutes


def test_an_option_that_is_offered_twice_is_not_issued(tmp_path):
    own = tmp_path / "templates" / "own"
    own.mkdir(parents=True)
    (own / "twins.md").write_text(
        '+++\ntitle = "T"\nkind = "concept"\noption = [{ text = "Ridge", right = true, why = "." },'
        ' { text = "Ridge", why = "." }]\n+++\nWhich?'
    )
    bank = make_bank(tmp_path)
    with pytest.raises(QbankError, match="'Ridge' is offered twice"):
        issue(exam('use = "twins"'), bank)
