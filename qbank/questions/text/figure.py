"""What a figure shows. Text carries it as JSON in a `figure` fence; each output draws it."""

from typing import Annotated, Literal

import msgspec

Coordinate = Annotated[float, msgspec.Meta(ge=-1e100, le=1e100)]


class Layer(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Literal["points", "line", "dashed", "bars", "circle", "strips"]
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


class Figure(msgspec.Struct, frozen=True, omit_defaults=True):
    layers: tuple[Layer, ...]
    x: str = ""
    y: str = ""
    caption: str = ""
    x_range: tuple[Coordinate, Coordinate] | None = None
    y_range: tuple[Coordinate, Coordinate] | None = None
    square: bool = False
