"""Trees, dendrograms and networks as SVG shapes."""

from itertools import groupby
from statistics import mean

from qbank.questions.text.figure import Diagram, Figure, Layer
from qbank.render.figures.axes import axes_of
from qbank.render.figures.shapes import LETTER, TOP, box, text_at

_Drawing = tuple[list[str], float, float]
"""The shapes, with their width and height."""
_WIDEST = 600
_MOST_LABELLED = 12
"""With more links into one layer, their weights would hide each other and are left out."""
_PALE = "#e3edf7"


def diagram_shapes(diagram: Diagram, title: str) -> _Drawing:
    if diagram.kind == "dendrogram":
        return _dendrogram(diagram, title)
    return _tree(diagram) if diagram.kind == "tree" else _network(diagram)


def _stroke(path: str, colour: str = "#333", width: float = 1.1) -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _link(start: tuple[float, float], end: tuple[float, float]) -> str:
    return _stroke("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*start, *end))


def _label(start: tuple[float, float], end: tuple[float, float], share: float, text: str) -> str:
    """Text on a white ground, a share of the way along a link.

    The ground is outlined, or a minus sign would look like the end of a level link.
    """
    x, y = (a + share * (b - a) for a, b in zip(start, end, strict=True))
    width = LETTER * len(text) + 8
    ground = (
        f'<path d="M{x - width / 2:.1f} {y - 7:.1f}h{width:.1f}v14h-{width:.1f}z" fill="#fff" '
        'stroke="#999" stroke-width=".6"/>'
    )
    return ground + text_at(x, y + 4, text) if text else ""


def _spread(diagram: Diagram) -> tuple[dict[int, float], int]:
    """Each node's place across a tree, counted in leaves, and the number of leaves."""
    leaves = [at for at in diagram.top_down() if not diagram.nodes[at].links]
    across = {leaf: place + 0.5 for place, leaf in enumerate(leaves)}
    for at, node in enumerate(diagram.nodes):
        if node.links:
            across[at] = mean((across[node.links[0][0]], across[node.links[-1][0]]))
    return across, len(leaves)


def _tree(diagram: Diagram) -> _Drawing:
    """The root is at the top, or at the left if the leaves would not fit across a page."""
    nodes, (across, leaves) = diagram.nodes, _spread(diagram)
    name_width = LETTER * max(len(node.name) for node in nodes) + 16
    label_width = LETTER * max((len(text) for n in nodes for _, text in n.links), default=0) + 16
    depth = max(node.level for node in nodes)
    slot = max(name_width + 10, 1.35 * label_width, 64)
    if leaves * slot <= _WIDEST:
        centres = {at: (across[at] * slot, TOP + 11 + 66 * n.level) for at, n in enumerate(nodes)}
        width, height, reach = leaves * slot, TOP + 30 + 66 * depth, (0.0, 11.0)
    else:
        pitch = name_width + label_width + 24
        centres = {
            at: (4 + name_width / 2 + pitch * node.level, 4 + 28 * across[at])
            for at, node in enumerate(nodes)
        }
        width, height, reach = 8 + name_width + pitch * depth, 8 + 28 * leaves, (name_width / 2, 0)
    links, labels, boxes = [], [], []
    for at, node in enumerate(nodes):
        x, y = centres[at]
        for child, text in node.links:
            start = (x + reach[0], y + reach[1])
            end = (centres[child][0] - reach[0], centres[child][1] - reach[1])
            links.append(_link(start, end))
            labels.append(_label(start, end, 0.62, text))
        wide = 2 * reach[0] or LETTER * len(node.name) + 16
        boxes.append(box(x - wide / 2, y - 11, wide, 22, "#fff" if node.links else _PALE))
        boxes.append(text_at(x, y + 4, node.name))
    return [*links, *labels, *boxes], width, height


def _dendrogram(diagram: Diagram, title: str) -> _Drawing:
    nodes, (across, leaves) = diagram.nodes, _spread(diagram)
    levels = tuple(node.level for node in nodes)
    _, axis = axes_of(Figure((Layer("points", levels, levels),)), most_ticks=6)
    left = (32 if title else 14) + LETTER * max(len(text) for _, text in axis.ticks)
    slot = max(LETTER * max(len(node.name) for node in nodes) + 8, min(52, 480 / leaves))
    bottom = TOP + 170

    def place(at: int) -> tuple[float, float]:
        return left + across[at] * slot, bottom - 170 * axis.share(nodes[at].level)

    shapes = [_stroke(f"M{left:.1f} {TOP}V{bottom}")]
    for value, text in axis.ticks:
        y = bottom - 170 * axis.share(value)
        shapes.append(_stroke(f"M{left:.1f} {y:.1f}h{leaves * slot:.1f}", "#d4d4d4", 0.6))
        shapes.append(text_at(left - 5, y + 4, text, "end"))
    shapes.append(f'<g transform="rotate(-90)">{text_at(-TOP - 85, 13, title)}</g>')
    for at, node in enumerate(nodes):
        x, y = place(at)
        for child, _ in node.links:
            path = "M{:.1f} {:.1f}V{:.1f}H{:.1f}".format(*place(child), y, x)
            shapes.append(_stroke(path, "#0b5394", 1.5))
        shapes += [text_at(x + 3, y - 4, node.note, "start"), text_at(x, bottom + 15, node.name)]
    return shapes, left + leaves * slot + 12, bottom + 22


def _network(diagram: Diagram) -> _Drawing:
    nodes = diagram.nodes
    layers = [list(run) for _, run in groupby(range(len(nodes)), key=lambda at: nodes[at].level)]
    half = max(16, LETTER * max(len(node.name) for node in nodes) / 2 + 7)
    margin = max(half, LETTER * max(len(node.note) for node in nodes) / 2) + 4
    pitch = max(2 * half + 30, min(170, (_WIDEST - 2 * margin) / max(len(layers) - 1, 1)))
    tallest = max(map(len, layers))
    height = tallest * (72 if tallest <= 4 else 50)
    centres = {
        at: (margin + pitch * depth, height * (place + 0.5) / len(layer) - 6)
        for depth, layer in enumerate(layers)
        for place, at in enumerate(layer)
    }
    links, labels, units = [], [], []
    for layer in layers:
        legible = sum(len(nodes[at].links) for at in layer) <= _MOST_LABELLED
        for at in layer:
            x, y = centres[at]
            for source, weight in nodes[at].links:
                start, end = (centres[source][0] + half, centres[source][1]), (x - half, y)
                links.append(_link(start, end))
                # Links cross half way, so a weight sits nearer to the unit that it leaves.
                labels.append(_label(start, end, 0.27, _with_minus(weight) if legible else ""))
            units.append(
                f'<rect x="{x - half:.1f}" y="{y - 16:.1f}" width="{2 * half:.1f}" height="32" '
                f'rx="16" fill="{_PALE if nodes[at].links else "#fff"}" stroke="#333"/>'
            )
            units += [
                text_at(x, y + 4, nodes[at].name),
                text_at(x, y + 29, _with_minus(nodes[at].note)),
            ]
    return [*links, *labels, *units], 2 * margin + pitch * (len(layers) - 1), height + 4


def _with_minus(number: str) -> str:
    """A hyphen is so short that it could be taken for a piece of a link."""
    return number.replace("-", "−")
