import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.errors import TemplateError
from qbank.render.document import markdown
from qbank.render.html.convert import blocks_html, inline_html, inlines_html, to_html
from qbank.render.pdf.typeset import blocks_typst, inline_typst, inlines_typst, to_typst

# Each @ becomes a number.
BLOCKS = [
    "Of @ items (@), @-@ cost $@, &#@; or x@.@ = @.",
    r"**Step @:** $P = \frac{@}{@ + @} - @ \approx @$",
    r"$x^@ + x^{@} + \frac @ + y_@ + \sqrt[@]{@} (@)(@) |@| - @{,}@$",
    r"$\frac @ 3$, $x^ @$, $\mathbf{@}$, $\mathbb{@}$, $\text{(@) = @}$ and '@' or \"@\"",
    r"$$\begin{bmatrix} @ & @ \\ @ & @ \end{bmatrix} = \left(@\right) = @^2$$",
    "$S = " + " + ".join(["(@)(@)"] * 8) + "$",
    "$$\n@\n+ @\n$$",
    "| a | $x_@$ |\n| --- | --- |\n| @ | **@** |\n| @% | $@$ |",
    "| x | @ | @ |\n|:--|--:|:-:|\n| y |  | @ |",
    "a|b\n-|-\n@|@\n@|$|@|$",
    "a |\n:-:\n@ |\n@ |",
    "> | a |\n> |---|\n> | @ |\n> | @ |",
    "@. first\n@. second",
    "text\n@) item",
    "text\n@% of\n@.\n@ and\n@",
    "| @ |\n|---|\n|@|\n| |",
    "|  |  |\n|---|---|\n| @ | @ |\n|   @ | a|b |",
    "- @\n- @. inner",
    "  @. indented (@)",
    "> quote @\n> @. item",
    "## Title @",
    "`(@)` and *@*",
    "```\n(@)\n\n@\n```",
    "~~~\n@",
    '```figure\n{"layers":[{"kind":"points","x":[1,2],"y":[3,5]}]}\n```',
    "---",
    "908170000 and x908170001 @",
    "@",
    "",
]
NUMBERS = st.sampled_from(["0", "1", "2", "35", "540", "0.783", "12.5", "-1", "-0.25", "007"])


@st.composite
def texts(draw):
    blocks = draw(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=4))
    gaps = st.sampled_from(["\n\n", "\n\n", "\n", "\n\n\n", "\n \n"])
    first, *rest = "".join(block + draw(gaps) for block in blocks).split("@")
    return first + "".join(draw(NUMBERS) + words for words in rest)


def outcome(convert, text):
    try:
        return convert(text)
    except TemplateError as error:
        return str(error)


@settings(max_examples=300)
@given(texts())
def test_the_cached_route_equals_the_direct_one(text):
    routes = [
        (to_html, markdown.parse, blocks_html),
        (to_typst, markdown.parse, blocks_typst),
        (inline_html, markdown.parse_inline, inlines_html),
        (inline_typst, markdown.parse_inline, inlines_typst),
    ]
    for cached, read, write in routes:
        assert outcome(cached, text) == outcome(lambda t, r=read, w=write: w(r(t)), text)


def test_another_variant_is_not_parsed_again(monkeypatch):
    text = "**Mean:** $m = \\frac{{{0}}}{{2}} = {1}$\n\n| a | b |\n| --- | --- |\n| {2} | {2} |"
    to_html(text.format(7, 3.5, 1))
    monkeypatch.setattr(markdown, "_parser", None)
    assert "<mn>−20.5</mn>" in to_html(text.format(-41, -20.5, 12.25))


def test_a_number_that_begins_a_line_makes_no_new_shape(monkeypatch):
    to_html("It finds\n95.8% of them.")
    monkeypatch.setattr(markdown, "_parser", None)
    assert to_html("It finds\n49% of them.") == "<p>It finds 49% of them.</p>\n"


def test_an_error_quotes_the_real_numbers():
    with pytest.raises(TemplateError, match=r"540 \+ 150"):
        to_html(r"$\frac{540 + 150$")
