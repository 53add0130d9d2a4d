"""The ranges and ticks of a figure's axes, and the figure's rings as lines."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from qbank.errors import TemplateError
from qbank.questions.text.figure import Figure, Layer


class Axis(NamedTuple):
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]

    @property
    def span(self) -> float:
        return self.high - self.low

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)


def axes_of(figure: Figure, most_ticks: int = 8) -> tuple[Axis, Axis]:
    xs: list[float] = []
    ys: list[float] = []
    named: tuple[tuple[float, str], ...] = ()
    for layer in figure.layers:
        if len(layer.x) != len(layer.y):
            raise TemplateError(
                f"A figure's {layer.kind} layer has {len(layer.x)} x values and {len(layer.y)} y "
                "values. Give it as many of one as of the other."
            )
        reach = bar_width(layer) * 0.75 if layer.kind == "bars" else layer.radius
        xs += [x + side for x in layer.x for side in (-reach, reach)] if reach else layer.x
        radius = layer.radius
        ys += [y + side for y in layer.y for side in (-radius, radius)] if radius else layer.y
        if layer.kind == "bars":
            ys.append(0)
            named = tuple(zip(layer.x, layer.names, strict=False)) or named
    x, y = _axis(xs, figure.x_range, most_ticks), _axis(ys, figure.y_range, most_ticks)
    if figure.square:  # With equal scales, a short range would make the plot a sliver.
        least = 0.8 * max(x.span, y.span)
        x = _axis(xs, figure.x_range, most_ticks, least)
        y = _axis(ys, figure.y_range, most_ticks, least)
    return (Axis(min(xs), max(xs), named) if named else x), y


def styles_of(figure: Figure) -> list[tuple[int, int]]:
    """For each layer, its series' place among those of its kind, and among all of them.

    Unlabelled lines of one kind, such as a margin's two edges, are one series. Unlabelled points
    and bars are not: they would be two classes that nobody could tell apart.
    """
    series = [
        (
            "line" if layer.kind == "boundary" else layer.kind,
            position if layer.label or layer.kind in ("points", "bars") else None,
        )
        for position, layer in enumerate(figure.layers)
    ]
    seen: dict[str, int] = {}
    styles = {}
    for place, (kind, position) in enumerate(dict.fromkeys(series)):
        styles[kind, position] = (seen.setdefault(kind, 0), place)
        seen[kind] += 1
    return [styles[each] for each in series]


def bar_width(layer: Layer) -> float:
    """Bars at numbers touch, as a histogram's do; named bars stand apart."""
    places = sorted(set(layer.x))
    return (0.8 if layer.names else 1) * min((b - a for a, b in pairwise(places)), default=1)


def _axis(
    values: list[float], limits: tuple[float, float] | None, most_ticks: int, least: float = 0
) -> Axis:
    low, high = sorted(limits) if limits else (min(values, default=0), max(values, default=1))
    if not limits and (short := least - (high - low)) > 0:
        below = min(short / 2, low) if low >= 0 else short / 2
        low, high = low - below, high + short - below
    if high - low <= 1e-9 * abs(high):
        reach = max(1, abs(high) / 10)
        low, high = low - reach, high + reach
    unit = 10.0 ** math.floor(math.log10((high - low) / most_ticks))
    step = next(n * unit for n in (1, 2, 5, 10) if (high - low) / (n * unit) <= most_ticks + 1e-9)
    if step < 1 and high - low > 2 and all(value % 1 == 0 for value in values):
        step = 1
    if not limits:
        # A margin keeps points off the frame, except at zero, where a plot naturally starts.
        margin = (high - low) * 0.07
        low, high = (low - margin if low else low), high + margin
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return Axis(low, high, _ticks(first, last, step))


@lru_cache(maxsize=1024)
def _ticks(first: int, last: int, step: float) -> tuple[tuple[float, str], ...]:
    """The value and text of each multiple of the step, from the first multiple to the last."""
    places = max(0, -math.floor(math.log10(step) + 1e-9))
    values = [count * step for count in range(first, last + 1)]
    return tuple((value, f"{value:.{places}f}".replace("-", "−")) for value in values)


def clipped(layer: Layer, x: Axis, y: Axis) -> list[tuple[float, float, float, float]]:
    """The parts of a line's or a ring's segments that lie in the frame, as shares of the axes."""
    paths = [list(zip(layer.x, layer.y, strict=True))]
    if layer.kind == "circle":
        turn = [math.tau * n / 60 for n in range(61)]
        paths = [
            [(a + layer.radius * math.cos(t), b + layer.radius * math.sin(t)) for t in turn]
            for a, b in paths[0]
        ]
    if layer.kind == "boundary":
        paths = [_across_frame(layer, x, y)]
    segments = []
    for path in paths:
        shares = [(x.share(a), y.share(b)) for a, b in path]
        for (a, b), (c, d) in pairwise(shares):
            start, end = 0.0, 1.0
            for origin, run in ((a, c - a), (b, d - b)):
                if run:
                    enters, leaves = sorted((-origin / run, (1 - origin) / run))
                    start, end = max(start, enters), min(end, leaves)
                elif not 0 <= origin <= 1:
                    end = -1
            if start <= end:
                across, up = c - a, d - b
                segments.append(
                    (a + start * across, b + start * up, a + end * across, b + end * up)
                )
    return segments


def _across_frame(boundary: Layer, x: Axis, y: Axis) -> list[tuple[float, float]]:
    """Two points of a boundary, level with opposite sides of the frame."""
    a, b, c = boundary.equation
    if abs(b) * y.span > abs(a) * x.span:
        return [(end, -(a * end + c) / b) for end in (x.low, x.high)]
    return [(-(b * end + c) / a, end) for end in (y.low, y.high)] if a else []
