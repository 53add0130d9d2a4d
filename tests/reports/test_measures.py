from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import pearsonr

from qbank.reports.class_report.measures import (
    ClassMarks,
    common_mistakes,
    items,
    question_scores,
    reliability,
    student_shares,
)

LABELS = ["1a", "1b", "2a", "2b", "2c", "10a"]


@pytest.fixture
def scores():
    random = np.random.default_rng(5)
    return random.binomial(2, random.uniform(0.1, 0.9, size=(40, 1)), size=(40, len(LABELS))) / 2


@pytest.fixture
def marked(part, student):
    def make(rows):
        return [student(at, list(map(part, LABELS, row))) for at, row in enumerate(rows)]

    return make


def test_difficulty_and_discrimination_agree_with_scipy(marked, scores):
    found = items(ClassMarks(marked(scores)))
    assert [item.labels for item in found] == [(label,) for label in LABELS]
    for item, column in zip(found, scores.T, strict=True):
        assert item.share == pytest.approx(column.mean())
        assert item.discrimination == pytest.approx(pearsonr(column, scores.sum(1) - column)[0])


def test_alpha_is_over_questions(marked, scores):
    questions = [scores[:, :2].sum(1), scores[:, 2:5].sum(1), scores[:, 5]]
    covariance = np.cov(questions)
    # The other usual form: k² times the mean covariance between questions, over the total variance.
    between = covariance[np.triu_indices(3, 1)].mean()
    assert reliability(ClassMarks(marked(scores))) == (
        pytest.approx(9 * between / covariance.sum()),
        3,
        40,
    )


@pytest.mark.parametrize(
    ("rows", "discrimination", "alpha"),
    [
        ([[1] * 6, [0] * 6], "too few students", "it needs at least 5 students"),
        ([[1] * 6] * 9, "all scored the same", "everyone has the same total"),
        ([[1], [0]] * 4, "no spread elsewhere", "it needs at least two marked"),
    ],
)
def test_what_cannot_be_measured_is_said_in_words(marked, rows, discrimination, alpha):
    assert items(ClassMarks(marked(rows)))[0].discrimination == discrimination
    assert reliability(ClassMarks(marked(rows))).startswith(alpha)


def test_pooled_questions_are_grouped_by_id_not_by_label(part, student):
    found = items(
        ClassMarks(
            [
                student(1, [part("1a", 1, question="kappa"), part("2a", 0, question="knn")]),
                student(
                    2, [part("1a", Fraction(1, 2), question="knn"), part("2a", 1, question="roc")]
                ),
            ]
        )
    )
    assert {item.question: (item.labels, item.students, item.share) for item in found} == {
        "kappa": (("1a",), 1, 1),
        "knn": (("1a", "2a"), 2, 0.25),
        "roc": (("2a",), 1, 1),
    }


def test_only_parts_that_say_something_are_counted(part, student):
    passed_over = part("1a", 0, status="blank", counts=False)
    tried_but_dropped = part("1a", 0, counts=False)
    void, unmarked = part("1a", 0, void=True, counts=False), part("1a", 0, status="unreadable")
    each = [passed_over, tried_but_dropped, void, unmarked, part("1a", 1)]
    (item,) = items(ClassMarks([student(at, [score]) for at, score in enumerate(each)]))
    assert (item.students, item.share) == (2, 0.5)


def test_an_essay_awaiting_marks_is_not_judged_by_its_blanks(part, student):
    essays = [part("3a", 0, status=status) for status in ["blank"] * 2 + ["pending"] * 4]
    students = [
        student(at, [part("1a", at % 2), part("2a", at % 2), essay])
        for at, essay in enumerate(essays)
    ]
    assert [item.labels for item in items(ClassMarks(students))] == [("1a",), ("2a",)]
    assert reliability(ClassMarks(students)) == (
        pytest.approx(1),
        2,
        6,
    )  # two questions that always agree


def test_an_answer_awaiting_review_changes_no_measure_as_a_zero_would(part, student):
    rows = [[part(label, at % 2) for label in ("1a", "2a", "3a")] for at in range(8)]
    rows[1][2] = part("3a", 0, status="unreadable")
    students = [student(at, row) for at, row in enumerate(rows)]
    # Each student has all or none of the marks decided, so everything agrees perfectly.
    assert student_shares(ClassMarks(students)) == [0, 1] * 4
    assert [item.discrimination for item in items(ClassMarks(students))] == pytest.approx([1, 1, 1])
    assert reliability(ClassMarks(students)) == (pytest.approx(1), 3, 7)
    assert question_scores(ClassMarks(students))[0].share == Fraction(3, 7)


def test_a_questions_parts_weigh_as_their_marks_do(part, student):
    (score,) = question_scores(
        ClassMarks([student(1, [part("1a", 1), part("1b", 0, max=Fraction(4))])])
    )
    assert score.share == Fraction(1, 5)


def test_a_mistake_counts_once_a_student_among_those_who_had_the_question(part, student):
    swapped = {"mistake": "axes", "did": "swapped the axes"}
    (found,) = common_mistakes(
        ClassMarks(
            [
                student(1, [part("1a", 0, **swapped), part("1b", 0, **swapped)]),
                student(2, [part("1a", 1), part("1b", 1)]),
                student(3, [part("1a", 1, question="another")]),
            ]
        )
    )
    assert (found.did, found.students, found.out_of) == ("swapped the axes", 1, 2)
