"""What a figure shows. Text carries it as JSON in a `figure` fence; each output draws it."""

from typing import Literal

import msgspec


class Layer(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Literal["points", "line", "dashed", "bars", "circle", "strips"]
    x: tuple[float, ...] = ()
    y: tuple[float, ...] = ()
    label: str = ""
    """The layer's entry in the legend."""
    names: tuple[str, ...] = ()
    """Written beside each point, under each bar, or before each strip."""
    radius: float = 0
    rows: tuple[tuple[int, ...], ...] = ()
    """For strips: each cell's shade, as a position in `labels`."""
    labels: tuple[str, ...] = ()


class Figure(msgspec.Struct, frozen=True, omit_defaults=True):
    layers: tuple[Layer, ...]
    x: str = ""
    y: str = ""
    caption: str = ""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    square: bool = False
