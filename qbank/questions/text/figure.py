"""What a figure shows. Text carries it as JSON in a `figure` fence; each output draws it."""

import re
from typing import Annotated, Literal

import msgspec

from qbank.questions.template.pictures import PICTURE
from qbank.questions.template.source import Picture

Coordinate = Annotated[float, msgspec.Meta(ge=-1e100, le=1e100)]


class Layer(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Literal["points", "line", "dashed", "bars", "circle", "strips", "boundary"]
    x: tuple[Coordinate, ...] = ()
    y: tuple[Coordinate, ...] = ()
    label: str = ""
    """The layer's entry in the legend."""
    names: tuple[str, ...] = ()
    """Written beside each point, under each bar, or before each strip."""
    radius: Coordinate = 0
    rows: tuple[tuple[int, ...], ...] = ()
    """For strips: each cell's shade, as a position in `labels`."""
    labels: tuple[str, ...] = ()
    equation: tuple[Coordinate, Coordinate, Coordinate] = (0, 0, 0)
    """For a boundary: a, b and c of the line ax + by + c = 0."""


class DiagramNode(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str = ""
    level: Coordinate = 0
    """The depth in a tree, the layer in a network, or the height in a dendrogram."""
    note: str = ""
    links: tuple[tuple[int, str], ...] = ()
    """A tree's or a dendrogram's children, or a unit's inputs: each a position and a label."""


class Diagram(msgspec.Struct, frozen=True):
    """Nodes and the links between them. A node links only to earlier ones, so a root is last."""

    kind: Literal["tree", "dendrogram", "network"]
    nodes: Annotated[tuple[DiagramNode, ...], msgspec.Meta(min_length=1)]

    def __post_init__(self) -> None:
        links = [(to, at) for at, node in enumerate(self.nodes) for to, _ in node.links]
        if not all(0 <= to < at for to, at in links):
            raise ValueError(f"a {self.kind} can join only what comes earlier")
        joined = sorted(to for to, _ in links)
        if self.kind != "network" and joined != list(range(len(self.nodes) - 1)):
            raise ValueError(f"a {self.kind} must join each of its parts exactly once")

    def top_down(self) -> list[int]:
        """The positions of a tree's nodes, each before its children, from left to right."""
        order, waiting = [], [len(self.nodes) - 1]
        while waiting:
            order.append(waiting.pop())
            waiting += [child for child, _ in reversed(self.nodes[order[-1]].links)]
        return order


class Figure(msgspec.Struct, frozen=True, omit_defaults=True):
    layers: tuple[Layer, ...]
    x: str = ""
    y: str = ""
    caption: str = ""
    x_range: tuple[Coordinate, Coordinate] | None = None
    y_range: tuple[Coordinate, Coordinate] | None = None
    square: bool = False
    diagram: Diagram | None = None
    """Drawn in place of layers."""
    picture: Picture | None = None
    """Shown in place of layers."""
    alt: str = ""
    """What a picture shows, for those who cannot see it."""

    @property
    def description(self) -> str:
        """The words that the picture shows. Its numbers may be what a question asks for."""
        names = [name for layer in self.layers for name in (layer.label, *layer.labels)]
        return "; ".join(filter(None, (self.caption, self.alt, self.x, self.y, *names)))


def with_pictures(text: str, pictures: tuple[Picture, ...]) -> str:
    """The text with each `![description](file)` as a figure that holds the file."""
    if not pictures:
        return text
    by_name = {picture.name: picture for picture in pictures}

    def as_figure(shown: re.Match[str]) -> str:
        if shown[2] not in by_name:
            return shown[0]
        # A file's name may give the answer away, so it does not go on to the page.
        picture = msgspec.structs.replace(by_name[shown[2]], name="")
        json = msgspec.json.encode(Figure((), picture=picture, alt=shown[1])).decode()
        return "\n\n```figure\n" + json.replace("`", "\\u0060") + "\n```\n\n"

    return PICTURE.sub(as_figure, text)
