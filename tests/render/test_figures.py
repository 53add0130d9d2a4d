import struct
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbank.errors import TemplateError
from qbank.questions.text.figure import Figure, Layer
from qbank.render.figures.axes import axes_of, bar_width, clipped
from qbank.render.figures.characters import to_characters
from qbank.render.figures.svg import to_svg
from qbank.render.pdf.documents import figure_png

SVG = "{http://www.w3.org/2000/svg}"
CLASSES = Figure(
    (
        Layer("points", (0, 10), (0, 10), "<Cats>", ("P", "Q")),
        Layer("points", (10,), (0,), "Dogs"),
    ),
    x="Mass & size",
    x_range=(0, 10),
    y_range=(0, 10),
)


@st.composite
def figures(draw):
    values = st.floats(-1e9, 1e9).map(lambda value: round(value, 7))
    layers = []
    for kind in draw(st.lists(st.sampled_from(["points", "line", "dashed", "bars", "circle"]))):
        pairs = draw(st.lists(st.tuples(values, values), max_size=4))
        x, y = zip(*pairs, strict=True) if pairs else ((), ())
        layers.append(Layer(kind, x, y, "L", ("a", "b"), radius=2 * (kind == "circle")))
    limits = st.none() | st.tuples(values, values)
    return Figure(tuple(layers), "", "", "", draw(limits), draw(limits), draw(st.booleans()))


@given(figures())
def test_any_figure_can_be_drawn_at_a_size_that_fits(figure):
    picture = ElementTree.fromstring(to_svg(figure))
    assert 0 < int(picture.get("width")) < 700
    assert max(map(len, to_characters(figure, 80))) <= 80


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [(0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"), (-12, 31, "−10 0 10 20 30"), (1, 4, "1 2 3 4")],
)
def test_ticks_are_round_numbers(low, high, ticks):
    x, _ = axes_of(Figure((Layer("line", (low, high), (0, 1)),)))
    assert " ".join(text for _, text in x.ticks) == ticks


def test_a_line_stops_at_the_frame():
    line = Layer("line", (-5, 15), (0, 10))  # y = 2.5 at x = 0, and 7.5 at x = 10
    assert clipped(line, *axes_of(CLASSES)) == [pytest.approx((0, 0.25, 1, 0.75))]


def test_labels_stay_text_and_series_differ_in_shape():
    picture = ElementTree.fromstring(to_svg(CLASSES))
    assert {"<Cats>", "Dogs", "P", "Q", "Mass & size"} <= {
        t.text for t in picture.iter(SVG + "text")
    }
    samples = [group.find(SVG + "path") for group in picture.iter(SVG + "g")]
    assert len({sample.get("d") for sample in samples if sample is not None}) == 2


def test_points_land_in_their_corners_of_the_terminal():
    lines = to_characters(CLASSES)
    assert lines[0].endswith("Q●")
    assert lines[15].split("┤")[1] == "●P" + " " * 58 + "□"
    assert lines[-1] == "● <Cats>   □ Dogs"


def test_folds_are_shaded_by_their_labels():
    folds = Layer("strips", rows=((1, 0), (0, 1)), names=("A", "B"), labels=("Train", "Test"))
    assert to_characters(Figure((folds,))) == [
        "A ██████ ░░░░░░",
        "B ░░░░░░ ██████",
        "",
        "░░ Train   ██ Test",
    ]
    assert to_svg(Figure((folds,))).count('fill="#0b5394"') == 3  # two cells and the legend


def test_lists_of_different_lengths_are_refused():
    with pytest.raises(TemplateError, match="2 x values and 1 y"):
        to_svg(Figure((Layer("points", (1, 2), (1,)),)))


def test_a_png_has_three_pixels_to_each_of_the_svg():
    png, svg = figure_png(CLASSES), ElementTree.fromstring(to_svg(CLASSES))
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (
        3 * int(svg.get("width")),
        3 * int(svg.get("height")),
    )


def test_bars_at_numbers_touch_and_named_bars_do_not():
    assert bar_width(Layer("bars", (5, 15, 25), (1, 2, 3))) == 10
    assert bar_width(Layer("bars", (0, 1), (1, 2), names=("a", "b"))) < 1


@pytest.mark.parametrize(("labels", "styles"), [(("", ""), 1), (("Upper", "Lower"), 2)])
def test_unlabelled_lines_of_a_kind_look_alike(labels, styles):
    edges = tuple(Layer("dashed", (0, 1), (n, n), label) for n, label in enumerate(labels))
    paths = ElementTree.fromstring(to_svg(Figure(edges))).findall(".//*[@stroke-dasharray]")
    assert len({(path.get("stroke"), path.get("stroke-dasharray")) for path in paths}) == styles
