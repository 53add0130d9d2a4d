import pytest

from qbank.errors import TemplateError
from qbank.render.document.markdown import parse, parse_inline
from qbank.render.document.model import Emphasis, Equation, Items, Maths, Paragraph, Quote, Text
from qbank.render.maths.latex import parse_latex


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "![picture](notes.png)",
        "[link](https://example.org) <https://example.org>",
        "[name]: https://example.org",
        "It costs $5 and then $10.",
    ],
)
def test_html_links_images_and_prices_are_only_text(text):
    assert parse(text) == (Paragraph((Text(text),)),)


def test_a_price_leaves_a_later_formula_alone():
    assert parse_inline("$5, where $x$") == (Text("$5, where "), Maths(parse_latex("x")))


def test_only_a_negative_number_gets_a_minus_sign():
    assert parse_inline("-3 (-2) 5-fold 1-2") == (Text("−3 (−2) 5-fold 1-2"),)


def test_a_lone_formula_with_a_bold_lead_is_a_step():
    lead = Emphasis("strong", (Text("Recall:"),))
    assert parse("**Recall:** $R = 1$") == (Equation(parse_latex("R = 1"), (lead,)),)
    assert isinstance(parse("So $R = 1$")[0], Paragraph)


def test_display_mathematics_parts_its_paragraph():
    assert [type(block) for block in parse("So $$x$$ holds.")] == [Paragraph, Equation, Paragraph]


def test_lists_and_quotes_nest():
    inner = Items(((Paragraph((Text("b"),)),),))
    assert parse("> 3. a\n>    - b") == (Quote((Items(((Paragraph((Text("a"),)), inner),), 3),)),)


def test_the_bars_of_a_formula_do_not_part_cells():
    (table,) = parse("| $|x|$ | $P(a|b)$ | $\\|w\\|$ |\n|-|-|-|\n| $1 | $2 | 3 |")
    formulas = [(Maths(parse_latex(latex)),) for latex in ("|x|", "P(a|b)", r"\|w\|")]
    assert [cell.content for cell in table.rows[0]] == formulas
    assert [cell.content for cell in table.rows[1]] == [(Text(t),) for t in ("$1", "$2", "3")]


def test_a_confusion_matrix_has_headings_on_two_sides():
    (table,) = parse("| | 0 | 1 |\n|-|-|-|\n| 0 | 5 | 6 |")
    assert [[cell.heading for cell in row] for row in table.rows] == [
        [False, True, True],
        [True, False, False],
    ]


def test_a_table_with_one_list_a_row_has_no_header():
    (table,) = parse("| x | 1 | 2 |\n|-|-|-|\n| y | 5 | 6 |")
    assert not table.headed
    assert [row[0].heading for row in table.rows] == [True, True]


def test_a_broken_figure_is_the_templates_fault():
    with pytest.raises(TemplateError, match="figure could not be read"):
        parse('```figure\n{"layers": 3}\n```')


def test_runaway_emphasis_is_refused():
    with pytest.raises(TemplateError, match="nested"):
        parse("*" * 3000 + "a" + "*" * 3000)
