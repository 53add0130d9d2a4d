"""Details of print that a reader would notice."""

import pytest

from qbank.render.pdf.typeset import curly, to_typst


def test_a_quotation_may_open_with_punctuation():
    assert curly('or "?", as in Ada\'s "rule"') == "or “?”, as in Ada’s “rule”"


@pytest.mark.parametrize("table", ["| a | b |\n|---|---|\n| 1 | 2 |", "a|b\n-|-\n1|2"])
def test_a_sentence_stays_with_the_table_that_it_introduces(table):
    written = to_typst(f"First.\n\nSecond.\n\n{table}\n\nThird.")
    assert written.count("#lead-in[") == 1 and '#lead-in[#"Second."]' in written


@pytest.mark.parametrize("maths", ["n - 1", "(x - m)^T"])
def test_short_mathematics_is_not_broken_across_lines(maths):
    assert "#box($" in to_typst(f"Divide by ${maths}$ here.")
