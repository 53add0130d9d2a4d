"""The functions with which a template draws a figure."""

from collections.abc import Sequence

import msgspec

from qbank.questions.display import show
from qbank.questions.language.values import Value, as_number
from qbank.questions.text.figure import Diagram, DiagramNode, Figure, Layer
from qbank.solver.limits import spend
from qbank.solver.lists import range_

Values = Sequence[Value]
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _coordinate(value: Value) -> float:
    """The number to nine digits, which keeps a figure's text short."""
    if type(value) is int and abs(value) < 10**9:
        return float(value)
    return float(f"{float(as_number(value)):.9g}")


def _floats(values: Values) -> tuple[float, ...]:
    spend(len(values))
    return tuple(map(_coordinate, values))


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
    return _fence(drawn)


def _fence(drawn: Figure) -> str:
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


def scatter(X: Values, labels: Values = (), names: Values = ()) -> tuple[Layer, ...]:
    """Rows of two features as points, with a layer for each label. One feature lies on a line."""
    rows = [(*row, 0) if isinstance(row, tuple) else (row, 0) for row in X]
    x, y = [row[0] for row in rows], [row[1] for row in rows]
    return groups(x, y, labels, names) if labels else (points(x, y, names=names),)


def boundary(weights: Values, bias: Value = 0, label: Value = "") -> Layer:
    """The line on which `weights` · (x, y) + `bias` is 0, right across the plot."""
    if len(weights) != 2:
        raise ValueError("a boundary needs two weights, one for each axis")
    a, b, c = _floats((*weights, bias))
    return Layer("boundary", label=_word(label), equation=(a, b, c))


def dendrogram(merges: Sequence[Values], names: Values, y: Value = "", caption: Value = "") -> str:
    """Each merge is [cluster, cluster, height]. Points count from 0, and merges follow them."""
    nodes = [DiagramNode(name) for name in _words(names)]
    for merge in merges:
        first, second, height = _floats(merge[:3])
        links = ((int(first), ""), (int(second), ""))
        nodes.append(DiagramNode(level=height, note=_word(merge[2]), links=links))
    diagram = Diagram("dendrogram", tuple(nodes))
    return _fence(Figure((), y=_word(y), caption=_word(caption), diagram=diagram))


def tree(paths: Sequence[Values], caption: Value = "") -> str:
    """Each path runs from the root to a leaf: [node, branch, node, branch, …, leaf]."""
    nodes: list[DiagramNode] = []

    def add_node(below: list[tuple[str, ...]], depth: int) -> int:
        spend(sum(map(len, below)))
        # Two branches may share a label, such as a probability, if they lead to different nodes.
        branches: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for path in below:
            if len(path) % 2 == 0 or path[0] != below[0][0]:
                raise ValueError("a tree's paths run from one root: [node, branch, …, leaf]")
            if len(path) > 1:
                branches.setdefault(path[1:3], []).append(path[2:])
        links = tuple((add_node(rest, depth + 1), name) for (name, _), rest in branches.items())
        nodes.append(DiagramNode(below[0][0], depth, links=links))
        return len(nodes) - 1

    add_node([_words(path) for path in paths], 0)
    return _fence(Figure((), caption=_word(caption), diagram=Diagram("tree", tuple(nodes))))


def network(
    units: Sequence[Values],
    weights: Sequence[Sequence[Values]] = (),
    biases: Sequence[Values] = (),
    caption: Value = "",
) -> str:
    """`units` names each layer's units. Later layers have a row of weights and a bias a unit."""
    nodes = [DiagramNode(name) for name in _words(units[0])]
    for layer in range(1, len(units)):
        sources = range(len(nodes) - len(units[layer - 1]), len(nodes))
        for unit, name in enumerate(_words(units[layer])):
            spend(len(sources))
            labels = _words(weights[layer - 1][unit]) if weights else [""] * len(sources)
            if len(labels) != len(sources):
                raise ValueError("a unit needs one weight for each unit of the layer before")
            note = f"bias {_word(biases[layer - 1][unit])}" if biases and biases[layer - 1] else ""
            nodes.append(DiagramNode(name, layer, note, tuple(zip(sources, labels, strict=True))))
    return _fence(Figure((), caption=_word(caption), diagram=Diagram("network", tuple(nodes))))


def unit_names(letter: str, count: int, values: Values = ()) -> tuple[str, ...]:
    """Names for a layer of a network, such as h₁ and h₂, each followed by its value if given."""
    names = [letter + str(n + 1).translate(_SUBSCRIPTS) for n in range_(count)]
    if values:
        return tuple(f"{name} = {_word(value)}" for name, value in zip(names, values, strict=True))
    return tuple(names)


FUNCTIONS = (
    *(figure, points, groups, scatter, line, dashed, boundary, bars, circle, strips),
    *(dendrogram, tree, network, unit_names),
)
