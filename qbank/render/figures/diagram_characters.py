"""Trees, dendrograms and networks in character cells, for a terminal."""

from itertools import groupby, zip_longest

from qbank.questions.text.figure import Diagram, DiagramNode

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " │││─┘┐┤─└┌├─┴┬┼"
"""The character for each set of directions in which lines leave a cell."""


def diagram_lines(diagram: Diagram, title: str, width: int) -> list[str]:
    if diagram.kind == "dendrogram":
        return _dendrogram(diagram, title, width)
    return _tree(diagram) if diagram.kind == "tree" else _network(diagram, width)


def _tree(diagram: Diagram) -> list[str]:
    """An outline, with each branch indented under its node."""
    lines = []
    starts = {len(diagram.nodes) - 1: ("", "")}
    for at in diagram.top_down():
        node, (lead, indent) = diagram.nodes[at], starts[at]
        lines.append(lead + node.name)
        for place, (child, branch) in enumerate(node.links, 1):
            fork, stem = ("└─ ", "   ") if place == len(node.links) else ("├─ ", "│  ")
            starts[child] = (indent + fork + (f"{branch} → " if branch else ""), indent + stem)
    return lines


def _dendrogram(diagram: Diagram, title: str, width: int) -> list[str]:
    """Heights run to the right. Each merge has a line of its own, with its height beside it."""
    nodes = diagram.nodes
    margin = max(len(node.name or node.note) for node in nodes)
    room = max(10, min(56, width - margin - 2))
    highest = max(node.level for node in nodes) or 1
    columns = [max(1, round(room * node.level / highest)) if node.links else 0 for node in nodes]
    leaves = [at for at in diagram.top_down() if not nodes[at].links]
    rows = {leaf: 2 * place for place, leaf in enumerate(leaves)}
    last_rows = dict(rows)
    cells = [[0] * (room + 1) for _ in range(2 * len(leaves) - 1)]
    for at, node in enumerate(nodes):
        if not node.links:
            continue
        first, last = node.links[0][0], node.links[-1][0]
        rows[at], last_rows[at] = last_rows[first] + (first != last), last_rows[last]
        for child, _ in node.links:
            for column in range(columns[child], columns[at]):
                cells[rows[child]][column] |= _RIGHT
                cells[rows[child]][column + 1] |= _LEFT
        for row in range(rows[first], rows[last]):
            cells[row][columns[at]] |= _DOWN
            cells[row + 1][columns[at]] |= _UP
    lines = [" " * (margin + 1) + "".join(_JOINTS[cell] for cell in line) for line in cells]
    for at, row in rows.items():
        end = margin + columns[at]
        lines[row] = (nodes[at].name or nodes[at].note).rjust(end) + lines[row][end:]
    return [f"{'':>{margin}} {title} →", *lines] if title else lines


def _network(diagram: Diagram, width: int) -> list[str]:
    """Each unit with the links into it. Layers stand side by side if there is room."""
    layers = []
    for _, units in groupby(diagram.nodes, key=lambda node: node.level):
        if lines := [line for unit in units if unit.links for line in ("", *_unit(diagram, unit))]:
            layers.append(lines)
    widths = [max(map(len, lines)) + 5 for lines in layers]
    if sum(widths) - 5 > width:
        return [line for lines in layers for line in lines][1:]
    rows = zip_longest(*layers, fillvalue="")
    return ["".join(map(str.ljust, row, widths)) for row in rows][1:]


def _unit(diagram: Diagram, unit: DiagramNode) -> list[str]:
    names = [diagram.nodes[source].name for source, _ in unit.links]
    weights = [f"({weight})" if weight else "" for _, weight in unit.links]
    name_width, weight_width = max(map(len, names)), max(map(len, weights))
    lines = []
    for place, (name, weight) in enumerate(zip(names, weights, strict=True), 1):
        start = f"{name:>{name_width}} ─{weight.ljust(weight_width, '─')}─"
        if place < len(names):
            lines.append(start + ("┐" if place == 1 else "┤"))
        else:
            note = f", {unit.note}" if unit.note else ""
            lines.append(f"{start}{'─' if place == 1 else '┴'}─→ {unit.name}{note}")
    return lines
