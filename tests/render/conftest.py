from fractions import Fraction

import pytest

from qbank.questions.part import KINDS
from qbank.render.paper.paper import Heading, PrintedSection, Problem, Sheet
from tests.render.parts import labelled

OPTIONS = (("A", "Regression"), ("B", "Clustering"), ("C", "Ranking by $x^2$"))
MATRIX = """A filter caught 540 messages.

|  | Predicted spam | Predicted good |
| --- | --- | --- |
| Spam | 540 | 110 |
| Good | 150 | 7 |
"""


@pytest.fixture
def heading():
    return Heading("Midterm", "Example University", "Learning 101", "12 March", "90 minutes")


@pytest.fixture
def sheet():
    """One question of each shape, worth 4 + 3 + the best two of 1, 2 and 6."""
    one, two = Fraction(1), Fraction(2)
    first, second = (
        PrintedSection("Sums", "Show your *working*."),
        PrintedSection("Ideas", choose=2),
    )
    numbers = (
        labelled("1a", "Precision, $P$", two, key=Fraction(18, 23)),
        labelled("1b", "Recall", two),
    )
    pairs = tuple(
        labelled(f"4{c}", f"Task {c}", one, KINDS["choice"], options=OPTIONS) for c in "ab"
    )
    ticks = (labelled("3a", "", one, KINDS["multiple"], options=OPTIONS, key=("A", "C")),)
    term = (labelled("2a", "", Fraction(3), KINDS["term"], key="overfitting"),)
    essay = (labelled("5a", "", Fraction(6), KINDS["written"], lines=6, key=None),)
    problems = (
        Problem(1, "Filter", MATRIX, numbers, r"Divide: $\frac{18}{23}$.", first, working=4),
        Problem(2, "Term", "Name it.", term, "It memorises.", first),
        Problem(3, "Ticks", "Which apply?", ticks, section=second),
        Problem(4, "Pairs", "Match them.", pairs, section=second),
        Problem(5, "Essay", "Explain.", essay, "A model answer.", second),
    )
    return Sheet("S001", "Ada Lovelace", "K7-3QX", problems)
