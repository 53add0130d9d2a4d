"""Figures as SVG. Series differ in shape and shade as well as colour, to survive a photocopier."""

from functools import lru_cache
from textwrap import wrap
from typing import NamedTuple

from qbank.questions.text.figure import Figure, Layer
from qbank.render.figures.axes import Axis, axes_of, bar_width, clipped, styles_of
from qbank.render.figures.diagram_svg import diagram_shapes
from qbank.render.figures.shapes import LETTER, TOP, box, escaped, text_at

_COLOURS = ("#0b5394", "#c4500a", "#00795b", "#8e3a80", "#444444")
_SHADES = ("#e3edf7", "#0b5394", "#f0a860", "#ffffff", "#777777")
_MARKERS = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "m-3.7-3.7h7.4v7.4h-7.4z",
    "m0-5.2l4.9 8.6h-9.8z",
    "m0-5.2l5.2 5.2-5.2 5.2-5.2-5.2z",
    "m-4-4l8 8m0-8l-8 8",
)
_DASHES = {"line": ("none", "9 3 2 3", "2 2"), "dashed": ("6 4", "2 3"), "circle": ("4 3",)}
_DASHES["boundary"] = _DASHES["line"]
_GROUND = '<rect width="100%" height="100%" fill="#fff"/>'
"""Drawn, because a browser's forced dark mode darkens a background but leaves dark inks alone."""


class _Frame(NamedTuple):
    x: Axis
    y: Axis
    left: float
    width: float
    height: float

    def at(self, x: float, y: float) -> tuple[float, float]:
        return self.shared(self.x.share(x), self.y.share(y))

    def shared(self, across: float, up: float) -> tuple[float, float]:
        return self.left + across * self.width, TOP + (1 - up) * self.height


def to_svg(figure: Figure, *, legend_below: bool = False) -> str:
    """The figure as SVG, without its caption, which the document sets as text.

    A legend beside the plot saves paper. A legend below keeps the figure legible on a phone.
    """
    if picture := figure.picture:
        wide = picture.shown_width
        size = f'width="{wide}" height="{max(1, round(wide * picture.height / picture.width))}"'
        image = f'<image {size} href="{picture.data_url}"/>'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>'
    strips = [layer for layer in figure.layers if layer.kind == "strips"]
    legend: list[tuple[str, str]] = []
    if figure.diagram:
        shapes, width, height = diagram_shapes(figure.diagram, figure.y)
    else:
        shapes, width, height, legend = _strips(strips) if strips else _plot(figure)
    left, top = (24, height + 14) if legend_below else (width + 14, TOP + 8)
    x, y, plot_width = left, top, width
    for sample, label in legend:
        length = 24 + LETTER * len(label)
        if x > left and (not legend_below or x + length > plot_width):
            x, y = left, y + 19
        shapes.append(f'<g transform="translate({x:.1f} {y:.0f})">{sample}')
        shapes.append(text_at(18, 4, label, "start") + "</g>")
        width, height = max(width, x + length), max(height, y + 15)
        x += length + 20
    width, height = round(width), round(height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{escaped(figure.caption)}" '
        f'font-size="12" fill="#111">{_GROUND}{"".join(shapes)}</svg>'
    )


_Drawing = tuple[list[str], float, float, list[tuple[str, str]]]


def _plot(figure: Figure) -> _Drawing:
    x, y = axes_of(figure)
    width, height = 330.0, 190.0
    if figure.square:
        scale = min(width / x.span, 230 / y.span)
        width, height = scale * x.span, scale * y.span
    left = (32 if figure.y else 14) + LETTER * max((len(text) for _, text in y.ticks), default=0)
    frame = _Frame(x, y, left, width, height)
    labels = _labels(x.ticks, max(1, int(width / LETTER / max(len(x.ticks), 1))))
    shapes, legend = _axes(figure, frame, labels), []
    for layer, (style, place) in zip(figure.layers, styles_of(figure), strict=True):
        colour = _COLOURS[place % len(_COLOURS)]
        if layer.kind == "points":
            drawn, sample = _points(layer, frame, style, colour)
        elif layer.kind == "bars":
            count = sum(other.kind == "bars" for other in figure.layers)
            drawn, sample = _bars(layer, frame, style, count)
        else:
            drawn, sample = _line(layer, frame, style, colour)
        shapes.append(drawn)
        if layer.label:
            legend.append((sample, layer.label))
    return (
        shapes,
        left + width + 16,
        TOP + height + 9 + _depth(labels) + (17 if figure.x else 0),
        legend,
    )


@lru_cache(maxsize=1024)
def _labels(ticks: tuple[tuple[float, str], ...], room: int) -> list[list[str]]:
    """The lines under each tick, which has room for so many characters.

    Where they crowd, names wrap and some numbers are left out.
    """
    texts = [text for _, text in ticks]
    if all(len(text) <= room for text in texts):
        return [[text] for text in texts]
    if any(character.isalpha() for character in "".join(texts)):
        return [wrap(text, room, break_long_words=False) for text in texts]
    stride = max(map(len, texts)) // room + 1
    return [[] if position % stride else [text] for position, text in enumerate(texts)]


def _depth(labels: list[list[str]]) -> int:
    return 13 * max([1, *map(len, labels)])


def _axes(figure: Figure, frame: _Frame, labels: list[list[str]]) -> list[str]:
    x, y, left, width, height = frame
    bottom = TOP + height
    # Writing numbers is most of the work of a plot, so each is written once.
    across = [f"{left + x.share(value) * width:.1f}" for value, _ in x.ticks]
    up = [f"{bottom - y.share(value) * height:.1f}" for value, _ in y.ticks]
    downwards, start, rightwards = f" {TOP}V{bottom:.1f}", f"M{left:.1f} ", f"h{width:.1f}"
    grid = [f"M{at}{downwards}" for at in across] + [f"{start}{at}{rightwards}" for at in up]
    under = [
        f'<text x="{at}" y="{13 * depth}">{escaped(line)}</text>'
        for at, lines in zip(across, labels, strict=True)
        for depth, line in enumerate(lines)
    ]
    beside = [f'<text y="{at}">{text}</text>' for at, (_, text) in zip(up, y.ticks, strict=True)]
    return [
        f'<path d="{"".join(grid)}" stroke="#d4d4d4" stroke-width=".6"/>',
        box(left, TOP, width, height, "none"),
        f'<g transform="translate(0 {bottom + 15:.1f})" text-anchor="middle">{"".join(under)}</g>',
        f'<g transform="translate({left - 5:.1f} 4)" text-anchor="end">{"".join(beside)}</g>',
        text_at(left + width / 2, bottom + 20 + _depth(labels), figure.x),
        f'<g transform="rotate(-90)">{text_at(-TOP - height / 2, 13, figure.y)}</g>',
    ]


def _points(layer: Layer, frame: _Frame, style: int, colour: str) -> tuple[str, str]:
    marker = _MARKERS[style % len(_MARKERS)]
    paint = f'fill="{"#fff" if style % 2 else colour}" stroke="{colour}" stroke-width="1.4"'
    marks, names = [], []
    for position, (x, y) in enumerate(zip(layer.x, layer.y, strict=True)):
        if frame.x.low <= x <= frame.x.high and frame.y.low <= y <= frame.y.high:
            across, down = frame.at(x, y)
            marks.append(f"M{across:.1f} {down:.1f}{marker}")
            if position < len(layer.names):
                name = layer.names[position]
                fits = across + 6 + LETTER * len(name) < frame.left + frame.width - 2
                side, anchor = (6, "start") if fits else (-6, "end")
                # A name that would touch the top of the frame goes below its point.
                baseline = down - 6 if down - 17 > TOP else down + 15
                names.append(text_at(across + side, baseline, name, anchor))
    drawn = f'<path d="{"".join(marks)}" {paint}/>{"".join(names)}'
    return drawn, f'<path d="M0 0{marker}" {paint}/>'


def _line(layer: Layer, frame: _Frame, style: int, colour: str) -> tuple[str, str]:
    dashes = _DASHES[layer.kind]
    paint = (
        f'fill="none" stroke="{"#555" if layer.kind == "circle" else colour}" stroke-width="1.5" '
        f'stroke-linejoin="round" stroke-dasharray="{dashes[style % len(dashes)]}"'
    )
    path, pen = [], ""
    for segment in clipped(layer, frame.x, frame.y):
        start = "{:.1f} {:.1f}".format(*frame.shared(*segment[:2]))
        path.append("" if start == pen else f"M{start}")
        pen = "{:.1f} {:.1f}".format(*frame.shared(*segment[2:]))
        path.append(f"L{pen}")
    return f'<path d="{"".join(path)}" {paint}/>', f'<path d="M-11 0H12" {paint}/>'


def _bars(layer: Layer, frame: _Frame, style: int, count: int) -> tuple[str, str]:
    """The bars of `count` layers stand side by side."""
    # Bars that touch are pale, so that the lines between them show.
    shade = _SHADES[(style + bool(layer.names)) % len(_SHADES)]
    width = bar_width(layer) / count
    bars = []
    for x, y in zip(layer.x, layer.y, strict=True):
        low, high = (min(max(end, frame.y.low), frame.y.high) for end in sorted((0, y)))
        start = x + (style - count / 2) * width
        (left, top), (right, bottom) = frame.at(start, high), frame.at(start + width, low)
        bars.append(box(left, top, right - left, bottom - top, shade))
    return "".join(bars), box(-6, -6, 12, 12, shade)


def _strips(layers: list[Layer]) -> _Drawing:
    names = [name for layer in layers for name in layer.names]
    left = 10 + LETTER * max(map(len, names), default=0)
    longest = max((len(row) for layer in layers for row in layer.rows), default=1)
    cell, top, shapes = min(56, 300 / max(longest, 1)), TOP, []
    for layer in layers:
        for position, row in enumerate(layer.rows):
            if position < len(layer.names):
                shapes.append(text_at(left - 7, top + 12, layer.names[position], "end"))
            for column, shade in enumerate(row):
                shapes.append(box(left + column * cell, top, cell, 16, _SHADES[shade % 5]))
            top += 22
    labels = {label: shade for layer in layers for shade, label in enumerate(layer.labels)}
    legend = [(box(-6, -6, 12, 12, _SHADES[shade % 5]), label) for label, shade in labels.items()]
    return shapes, left + longest * cell + 8, top, legend
