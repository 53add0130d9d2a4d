"""Figures drawn in character cells, for a terminal. They need no colour to be read."""

from textwrap import wrap

from qbank.questions.text.figure import Figure, Layer
from qbank.render.figures.axes import Axis, axes_of, bar_width, clipped, styles_of
from qbank.render.figures.diagram_characters import diagram_lines

_MARKS = {
    "points": "●□▲◇×",
    "line": "•*+",
    "boundary": "•*+",
    "dashed": "·-",
    "circle": "·",
    "bars": "█▒░▓",
    "strips": "░█▒·▓",
}
_OVERLAP = "#"


def to_characters(figure: Figure, width: int = 80) -> list[str]:
    """The figure's lines, none wider than `width` unless a label is."""
    if figure.picture:
        return wrap(f"[Picture: {figure.alt}]" if figure.alt else "[Picture]", width)
    strips = [layer for layer in figure.layers if layer.kind == "strips"]
    if figure.diagram:
        lines = diagram_lines(figure.diagram, figure.y, width)
    else:
        lines = [line for layer in strips for line in _strips(layer, width)] or _plot(figure, width)
    return [line.rstrip() for line in (*lines, *filter(None, [figure.caption]))]


class _Canvas:
    def __init__(self, x: Axis, y: Axis, width: int, height: int) -> None:
        self.x, self.y, self.width, self.height = x, y, width, height
        self.cells = [[" "] * (width + 1) for _ in range(height + 1)]

    def column(self, x: float) -> int:
        return round(self.x.share(x) * self.width)

    def row(self, y: float) -> int:
        return round((1 - self.y.share(y)) * self.height)

    def holds(self, row: int, column: int) -> bool:
        return 0 <= row <= self.height and 0 <= column <= self.width

    def trace(self, layer: Layer, mark: str) -> None:
        for a, b, c, d in clipped(layer, self.x, self.y):
            steps = max(1, round(abs(c - a) * self.width), round(abs(d - b) * self.height))
            for step in range(steps + 1):
                across, up = a + (c - a) * step / steps, b + (d - b) * step / steps
                self.cells[round((1 - up) * self.height)][round(across * self.width)] = mark

    def bars(self, layer: Layer, mark: str, style: int, count: int) -> None:
        width = bar_width(layer) / count
        for x, y in zip(layer.x, layer.y, strict=True):
            start = x + (style - count / 2) * width
            left, right = self.column(start), self.column(start + width)
            top, bottom = sorted((self.row(y), self.row(0)))
            for row in range(max(top, 0), min(bottom, self.height) + 1 if y else 0):
                for column in range(max(left, 0), min(max(right, left + 1), self.width + 1)):
                    self.cells[row][column] = mark

    def points(self, layer: Layer, mark: str) -> list[tuple[int, int, str]]:
        """Returns each point's place and name, to be written once all the points are down."""
        places = [(self.row(y), self.column(x)) for x, y in zip(layer.x, layer.y, strict=True)]
        for row, column in places:
            if self.holds(row, column):
                taken = self.cells[row][column] in _MARKS["points"].replace(mark, _OVERLAP)
                self.cells[row][column] = _OVERLAP if taken else mark
        named = zip(places, layer.names, strict=False)
        return [(*place, name) for place, name in named if self.holds(*place)]

    def name(self, row: int, column: int, text: str) -> None:
        """Write a point's name on the first side where it hides no point or other name."""
        sides = ((row, column + 1), (row, column - len(text)), (row - 1, column), (row + 1, column))
        for line, start in sides:
            span = range(start, start + len(text))
            if all(self.holds(line, at) and self.cells[line][at] in " •*+·-" for at in span):
                self.cells[line][start : span.stop] = text
                return


def _plot(figure: Figure, width: int) -> list[str]:
    x, y = axes_of(figure, most_ticks=7)
    margin = max((len(text) for _, text in y.ticks), default=0) + 1
    across, down = max(10, min(60, width - margin - 6)), 15
    if figure.square:  # a cell is about twice as tall as it is wide
        scale = min(across / x.span, 36 / y.span)
        across, down = max(4, round(scale * x.span)), max(2, round(scale * y.span / 2))
    canvas = _Canvas(x, y, across, down)
    legend, names = [], []
    styled = zip(figure.layers, styles_of(figure), strict=True)
    for layer, (style, _) in sorted(styled, key=lambda pair: pair[0].kind == "points"):
        mark = _MARKS[layer.kind][style % len(_MARKS[layer.kind])]
        if layer.kind == "points":
            names += canvas.points(layer, mark)
        elif layer.kind == "bars":
            canvas.bars(layer, mark, style, sum(each.kind == "bars" for each in figure.layers))
        else:
            canvas.trace(layer, mark)
        if layer.label:
            legend.append(f"{mark} {layer.label}")
    if any(_OVERLAP in row for row in canvas.cells):
        legend.append(f"{_OVERLAP} points that overlap")
    for name in names:
        canvas.name(*name)
    return [*filter(None, [figure.y]), *_framed(canvas, margin, figure.x), *_joined(legend, width)]


def _framed(canvas: _Canvas, margin: int, title: str) -> list[str]:
    up = {canvas.row(value): text for value, text in canvas.y.ticks}
    lines = [
        f"{up.get(row, ''):>{margin - 1}} {'┤' if row in up else '│'}{''.join(cells)}"
        for row, cells in enumerate(canvas.cells)
    ]
    rule, labels = ["─"] * (canvas.width + 1), [""]
    for value, text in canvas.x.ticks:
        rule[canvas.column(value)] = "┬"
        start = max(1, margin + 1 + canvas.column(value) - len(text) // 2)
        if all(len(line) >= start for line in labels):  # a crowded label drops a line
            labels.append("")
        free = next(row for row, line in enumerate(labels) if len(line) < start)
        labels[free] = labels[free].ljust(start) + text
    lines += [" " * margin + "└" + "".join(rule), *labels]
    return [*lines, " " * margin + title.center(canvas.width)] if title else lines


def _strips(layer: Layer, width: int) -> list[str]:
    marks, margin = _MARKS["strips"], max(map(len, layer.names), default=0)
    room = (width - margin - 2) // max([1, *map(len, layer.rows)])
    cell, gap = max(1, min(6, room - 1)), " " if room > 1 else ""
    names = (*layer.names, *[""] * len(layer.rows))
    lines = [
        f"{name:>{margin}} " + gap.join(marks[shade % len(marks)] * cell for shade in row)
        for name, row in zip(names, layer.rows, strict=False)
    ]
    legend = [f"{marks[n % len(marks)] * 2} {label}" for n, label in enumerate(layer.labels)]
    return [*lines, "", *_joined(legend, width)] if legend else lines


def _joined(entries: list[str], width: int) -> list[str]:
    lines: list[str] = []
    for entry in entries:
        if lines and len(lines[-1]) + len(entry) + 3 <= width:
            lines[-1] += "   " + entry
        else:
            lines.append(entry)
    return lines
