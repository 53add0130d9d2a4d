"""The functions with which a template draws a figure."""

from collections.abc import Sequence

import msgspec

from qbank.questions.display import show
from qbank.questions.language.values import Value, as_number
from qbank.questions.text.figure import Figure, Layer
from qbank.solver.limits import spend

Values = Sequence[Value]


def _floats(values: Values) -> tuple[float, ...]:
    spend(len(values))
    return tuple(float(f"{float(as_number(value)):.9g}") for value in values)


def _word(value: Value) -> str:
    return str(value) if isinstance(value, str) else show(value, 3)


def _words(values: Values) -> tuple[str, ...]:
    return tuple(map(_word, values))


def _pairs(x: Values, y: Values) -> tuple[tuple[float, ...], tuple[float, ...]]:
    if len(x) != len(y):
        raise ValueError(f"a figure's layer has {len(x)} values of x but {len(y)} of y")
    return _floats(x), _floats(y)


def _span(ends: Values | None) -> tuple[float, float] | None:
    if ends is None:
        return None
    low, high = _floats(ends)
    return low, high


def points(x: Values, y: Values, label: Value = "", names: Values = ()) -> Layer:
    return Layer("points", *_pairs(x, y), _word(label), _words(names))


def line(x: Values, y: Values, label: Value = "") -> Layer:
    return Layer("line", *_pairs(x, y), _word(label))


def dashed(x: Values, y: Values, label: Value = "") -> Layer:
    return Layer("dashed", *_pairs(x, y), _word(label))


def bars(x: Values, y: Values, label: Value = "") -> Layer:
    """`x` is the bars' positions, or their names."""
    if any(isinstance(name, str) for name in x):
        return Layer("bars", *_pairs(range(len(x)), y), _word(label), _words(x))
    return Layer("bars", *_pairs(x, y), _word(label))


def circle(x: Value, y: Value, radius: Value, label: Value = "") -> Layer:
    return Layer("circle", *_pairs([x], [y]), _word(label), radius=_floats([radius])[0])


def strips(rows: Sequence[Values], names: Values = (), labels: Values = ()) -> Layer:
    shades = tuple(tuple(map(int, _floats(row))) for row in rows)
    return Layer("strips", names=_words(names), rows=shades, labels=_words(labels))


def figure(
    *layers: Layer | Sequence[Layer],
    x: Value = "",
    y: Value = "",
    caption: Value = "",
    x_range: Values | None = None,
    y_range: Values | None = None,
    square: bool = False,
) -> str:
    """A Markdown fence that holds the figure as JSON."""
    flat: tuple[Layer, ...] = ()
    for item in layers:
        flat += (item,) if isinstance(item, Layer) else tuple(item)
    if not flat or not all(isinstance(layer, Layer) for layer in flat):
        raise ValueError("a figure is made of layers, such as points(x, y)")
    ranges = _span(x_range), _span(y_range)
    drawn = Figure(flat, _word(x), _word(y), _word(caption), *ranges, bool(square))
    return f"\n\n```figure\n{msgspec.json.encode(drawn).decode()}\n```\n\n"


def groups(x: Values, y: Values, labels: Values, names: Values = ()) -> tuple[Layer, ...]:
    """A layer of points for each different label."""

    def in_group(values: Values, wanted: Value) -> Values:
        spend(len(labels))
        return [value for value, label in zip(values, labels, strict=False) if label == wanted]

    kinds = sorted(set(labels), key=_word)
    return tuple(
        points(in_group(x, kind), in_group(y, kind), kind, in_group(names, kind)) for kind in kinds
    )
