"""A misconception that runs through a question is named, and is charged in full only once."""

import pytest
from scipy.stats import entropy


def bits(*counts):
    return entropy(counts, base=2)


def gini(*counts):
    return 1 - sum((count / sum(counts)) ** 2 for count in counts)


@pytest.mark.parametrize(
    ("used", "parts", "mistake"),
    [
        (gini, ("entropy", "entropy_after", "gain"), "gini-for-entropy"),
        (bits, ("gini", "gini_after", "gini_gain"), "entropy-for-gini"),
    ],
)
def test_one_impurity_for_the_other(marked, used, parts, mistake):
    before, after = used(18, 30), (19 * used(13, 6) + 29 * used(5, 24)) / 48
    answers = dict(zip(parts, (before, after, before - after), strict=True))
    found = marked("information-gain", {"counts": [[13, 6], [5, 24]]}, answers)
    assert found == [("wrong", mistake), ("repeated", mistake), ("follow-through", None)]
