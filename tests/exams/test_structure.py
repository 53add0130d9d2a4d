"""Sub-questions, exclusions, an instructor's own words and the ready papers, before issue."""

from fractions import Fraction

import pikepdf
import pytest
from click.testing import CliRunner

import qbank
from qbank.cli import cli
from qbank.errors import QbankError
from qbank.exams.deal import deal
from qbank.exams.excluding import without
from qbank.exams.plan import plan_exam
from qbank.exams.printing.paper import problems_of
from qbank.exams.spec.exam_file import read_exam, ready_papers
from qbank.questions.template.subjects import SUBJECTS
from qbank.questions.variant.prose import question_text, solution_text
from qbank.render.paper.paper import Sheet
from tests.exams.small_course import exam, make_bank

SUB = "[[question.sub]]\n"


def test_every_built_in_question_has_subjects_from_the_vocabulary(bank):
    strange = {
        e.id: e.subjects for e in bank.entries() if not set(e.subjects or "?") <= {*SUBJECTS}
    }
    assert strange == {}


@pytest.mark.parametrize("name", ready_papers())
def test_ready_papers_have_marks_in_halves_and_can_refuse_a_subject(bank, name):
    subjects = {entry.id: entry.subjects for entry in bank.entries()}
    file, totals = read_exam(name), set()
    for paper in (file, without(file, bank, ["svm", "decision-trees", "kappa"])):
        questions = deal(paper, bank, "1")
        assert all((part.marks * 2).denominator == 1 for q in questions for part in q.issued)
        totals.add(Sheet("", "", "", problems_of(paper.exam, questions, solved=False)).marks)
    assert len(totals) == 1
    assert not {"svm", "decision-trees", "kappa"} & {s for q in questions for s in subjects[q.id]}


def test_picks_keep_to_what_was_taught(bank):
    pick = 'topic = "classifiers"\nkind = "concept"\ncount = 6'
    needs = {entry.id: set(entry.subjects) for entry in bank.entries()}
    allowed = plan_exam(exam(pick, top='exclude = ["SVM", "impurity-facts"]'), bank).sources
    assert "impurity-facts" not in allowed
    assert not any("svm" in needs[id] for id in allowed)
    narrow = plan_exam(exam(pick, top='taught = ["knn", "distances"]'), bank).sources
    assert all(needs[id] <= {"knn", "distances"} for id in narrow)


def test_a_quiz_leaves_out_what_is_excluded():
    result = CliRunner().invoke(cli, ["quiz", "svm-margin", "--exclude", "pca,svm"])
    assert "leaves no question" in result.output


def test_marks_are_shared_in_steps(bank):
    (question,) = deal(exam('use = "kappa"\nmarks = 5', top="mark_step = 0.5"), bank)
    assert [part.marks for part in question.issued] == [1, 1, Fraction(3, 2), Fraction(3, 2)]


def test_sub_questions_take_their_questions_settings(tmp_path):
    subs = f'{SUB}use = "essay"\n{SUB}use = "share"\nbloom = "L4"\noutcome = "CO2"'
    file = exam(f'outcome = "CO1"\nplaces = 4\n{subs}', 'use = "few"')
    essay, share, few = problems_of(file.exam, deal(file, make_bank(tmp_path)))
    assert [(p.name, p.tags) for p in (essay, share, few)] == [
        ("1a", "[CO1, L2]"),
        ("1b", "[CO2, L4]"),
        ("2", "[L3]"),
    ]
    assert [(item.label, item.part.rules.places) for item in share.parts][1] == ("1b(ii)", 4)


def test_a_mock_has_sub_questions(tmp_path):
    make_bank(tmp_path)
    path = tmp_path / "exam.toml"
    subs = (
        f'{SUB}text = "Why?"\nmarks = 1\n{SUB}use = "share"\ngiven = {{ a = 3, b = 5 }}\nmarks = 4'
    )
    path.write_text(exam(subs).text, encoding="utf-8")
    result = CliRunner().invoke(cli, ["mock", str(path)], "go Q1 b ii\n0.375\nfinish\n")
    assert "Score: 2 of 5" in result.output


def test_a_question_is_reworded_around_its_numbers(tmp_path, bank):
    own = make_bank(tmp_path)
    (question,) = deal(exam('use = "share"\ntext = "Pune has << a >>, Goa << b >>."'), own)
    a, b = (question.variant.givens[name] for name in "ab")
    assert question_text(question.variant).replace(",", "") == f"Pune has {a} Goa {b}."
    (kappa,) = deal(exam('use = "kappa"\ntext = "Two doctors read scans.<< tables >>"'), bank)
    assert question_text(kappa.variant).startswith("Two doctors read scans.\n\n|")


def test_a_written_question_may_be_in_the_exam_file(bank):
    text = "text = 'Define \"recall\".'\nanswer = '$\\frac{TP}{P}$'\n"
    text += "marks = 3\nrubric = ['Says $\\beta$.']"
    (question,) = deal(exam(text), bank)
    assert (question_text(question.variant), question.marks) == ('Define "recall".', 3)
    assert "\\frac{TP}{P}" in solution_text(question.variant)
    assert "Says $\\beta$." in solution_text(question.variant)


@pytest.mark.parametrize(
    ("question", "top", "said"),
    [
        (f'use = "few"\n{SUB}use = "few"', "", "cannot have 'use' itself"),
        (f'{SUB}[[question.sub.sub]]\nuse = "few"', "", "chosen with 'parts'"),
        (f'answer_any = 1\n{SUB}use = "few"', "", "Choice is between whole questions"),
        (f'marks = 5\n{SUB}use = "few"\nmarks = 4', "", "come to 4, but the question has 5"),
        (f'{SUB}use = "few"\n{SUB}use = "fev"', "", "question 1, sub 2: there is no question"),
        ('use = "few"\nbloom = "aply"', "", "Did you mean 'apply'"),
        ('use = "share"\ntext = "Only << a >>."', "", "'text' does not show b"),
        ('use = "share"\ntext = "<< c >>"', "", "any of a, b"),
        ('use = ["share", "few"]\ntext = "x"', "", "Name only one"),
        ('text = "Why?"', "", "needs 'marks'"),
        ('text = "Why?"\nmarks = 2\nas_choice = true', "", "Remove 'as_choice'"),
        ('use = "essay"\nrubric = ["Says so."]', "", "Remove 'rubric'"),
        ('topic = "sums"', 'exclude = "sums"', "change exclude, which left out 9"),
        ('use = "few"', 'exclude = "svn"', "exclude: There is no subject.*'svm'"),
        ('use = "few"', "attainment = { threshold = 60 }", "'threshold' must be a share"),
        ('use = "few"', "attainment = { levels = [0.8, 0.4] }", "'levels' must rise"),
    ],
)
def test_an_impossible_exam_names_the_key_and_the_remedy(tmp_path, question, top, said):
    with pytest.raises(QbankError, match=said):
        plan_exam(exam(question, top=top), make_bank(tmp_path))


def test_the_university_paper_has_two_pages(tmp_path):
    qbank.generate("university", tmp_path, versions=3)
    assert [len(pikepdf.open(path).pages) for path in tmp_path.glob("students/*.pdf")] == [2, 2, 2]
