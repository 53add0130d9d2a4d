from xml.etree import ElementTree

import pytest

from qbank.errors import TemplateError
from qbank.questions.text import figure_functions as draw
from qbank.render.document.markdown import parse, parse_figure
from qbank.render.figures.axes import axes_of, clipped
from qbank.render.figures.characters import to_characters
from qbank.render.figures.svg import to_svg

TREE = draw.tree(
    [
        ("Sky", "sun", "<Wind>", "weak", "yes"),
        ("Sky", "sun", "<Wind>", "strong", "no"),
        ("Sky", "rain", "no"),
    ]
)
DENDROGRAM = draw.dendrogram([(0, 2, 1), (1, 3, 2)], "ABC")
NETWORK = draw.network([("x1", "x2"), ("h",), ("y",)], [[(2, -1)], [(3,)]], [(1,), (0,)])


def characters(fence, width=80):
    return to_characters(parse(fence)[0], width)


def test_a_tree_is_an_outline_in_the_terminal():
    assert characters(TREE) == [
        "Sky",
        "├─ sun → <Wind>",
        "│  ├─ weak → yes",
        "│  └─ strong → no",
        "└─ rain → no",
    ]


def test_a_dendrogram_is_to_scale_and_no_lines_cross():
    assert characters(DENDROGRAM, 13) == [
        "B ──────────┐",
        "          2 │",
        "A ─────┐    │",
        "     1 ├────┘",
        "C ─────┘",
    ]


def test_a_networks_layers_stack_when_the_terminal_is_narrow():
    assert characters(NETWORK, 30) == [
        "x1 ─(2)──┐",
        "x2 ─(-1)─┴─→ h, bias 1",
        "",
        "h ─(3)───→ y, bias 0",
    ]
    assert len(characters(NETWORK)) == 2


@pytest.mark.parametrize(
    ("fence", "words"),
    [(TREE, "Sky <Wind> weak no"), (DENDROGRAM, "A B C 1 2"), (NETWORK, "x1 h y 2 −1 3")],
)
def test_the_svg_has_every_name(fence, words):
    picture = ElementTree.fromstring(to_svg(parse(fence)[0]))
    assert set(words.split()) <= set(picture.itertext())


def test_a_wide_tree_turns_sideways_to_fit_a_page():
    fence = draw.tree([("Month", f"month {n}", "yes") for n in range(30)])
    assert int(ElementTree.fromstring(to_svg(parse(fence)[0])).get("width")) < 600


@pytest.mark.parametrize(
    ("weights", "bias", "ends"),
    [((1, 2), -10, (0, 0.5, 1, 0)), ((2, 0), -4, (0.2, 0, 0.2, 1)), ((0, 0), 1, None)],
)
def test_a_boundary_crosses_the_frame(weights, bias, ends):
    line = draw.boundary(weights, bias)
    figure = parse(draw.figure(line, x_range=(0, 10), y_range=(0, 10)))[0]
    assert clipped(line, *axes_of(figure)) == ([pytest.approx(ends)] if ends else [])


def test_a_diagram_that_loops_or_leaves_a_point_out_is_refused():
    with pytest.raises(TemplateError, match="earlier"):
        parse_figure('{"layers":[],"diagram":{"kind":"tree","nodes":[{"links":[[0,""]]}]}}')
    with pytest.raises(ValueError, match="exactly once"):
        draw.dendrogram([(0, 1, 1)], "ABC")
