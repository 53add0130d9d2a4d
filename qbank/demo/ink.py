"""A simulated pen that writes numbers, for simulated scans."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Stroke = NDArray[np.float64]
"""The (x, y) points that a pen passes without lifting; y grows downwards."""

# Each character has one or more shapes, on a grid where a digit reaches from y=0 down to y=10.
# A smooth curve joins the points; "|" turns a sharp corner and ";" lifts the pen.
SHAPES = {
    "0": (
        "3,0 .8,1.8 0,5.5 1,9 3,10 5.2,8.3 6,4.5 5,1 2.6,.2",
        "4,.5 2,.3 .2,4 .5,8.5 2.7,10 5,8 5.6,4 4.4,1 2,1.2",
    ),
    "1": ("1,0 .9,5 .8,10", "0,3.5 1.8,2 3,0|3,5 2.9,10", "1,2 3,0|3,10;.5,10 5.5,10"),
    "2": (
        ".3,2.3 1.5,.4 3.7,.1 5.2,2 4,5.5 0,10|3,9.8 6.2,9.8",
        ".6,2 2.5,0 4.8,1.5 4.5,5.5 2.5,9.2 .6,9.8 .2,8.4 2,7.7 4.5,9.4 6.5,9.8",
    ),
    "3": (
        ".4,1.3 2.6,0 4.8,1.2 4.4,3.5 2,4.7|4.8,5.6 5.4,8 3,10 0,9",
        ".4,0 5.2,0|2,4.2|4.6,4.8 5.4,7.6 3,10 0,9",
    ),
    "4": (
        "4.6,0 0,6.8|6.6,6.7;4.6,0 4.6,10",
        "1,0 .7,3 .2,5.8|6,5.5;4.8,.3 4.7,5 4.5,10",
        "3,0 1.3,3.5 0,7|6.3,6.8;4,4 3.8,10",
    ),
    "5": (
        "1.1,0 .6,4.5|3,3.8 5.2,5.4 5.2,8.3 2.8,10 0,9;1.1,0 5.7,0",
        "5.6,0 1.2,.4|.8,4|3.4,4.3 5,6.6 3.8,9.4 1.8,10 0,9.2",
    ),
    "6": (
        "4.7,.2 2.4,1 .4,4.5 .4,8.2 2.8,10 5.2,8.4 5,5.6 2.6,5 .4,7",
        "3.5,0 1,3.5 .1,7.5 1.8,10 4.6,9.2 5.2,6.5 3.2,6 1.8,9.4",
    ),
    "7": (
        "0,.2 3,.1 6,0|3.8,5 2.2,10",
        "0,.3 5.4,0|3.8,5 2.6,10;1.2,5.3 6.3,5",
        "0,3 .3,.2|5.3,0|4.4,5 3.6,10",
    ),
    "8": (
        "5,1.4 3,0 .8,1.4 1.4,3.7 4.4,5.9 5.3,8.3 2.9,10 .4,8.4 1.4,5.9 4.3,3.5 5,1.4",
        "3,0 .9,1.2 1,3.5 3,4.6 5,3.4 5,1.1 3,0;3,4.6 .4,6.2 .6,9 3,10 5.4,8.9 5.4,6.1 3,4.6",
    ),
    "9": (
        "5.2,1.2 3,0 .6,1.3 .4,3.9 2.6,4.7 5.2,2.4|5.2,.8|5,5.5 4.6,10",
        "5.2,1.5 3,0 .5,1.4 .7,4.1 3,4.7 5.3,2.4|5.3,6 4.4,9 2.5,10 .4,9",
    ),
    ".": ("0,9.5 .3,9.8 .5,9.5 .2,9.3",),
    ",": ("1,9 .9,10.5 0,12",),
    "-": ("0,5.3 2.2,5.2 4.5,5.1",),
    "/": ("5.5,-1 2.7,5 0,11",),
    "%": (
        "1.5,.5 0,2 1.4,3.6 2.9,2 1.5,.5;7,0 1,10;6.6,6.5 5.1,8 6.5,9.6 8,8 6.6,6.5",
        "1,1.5 .6,2.2 1.3,2.4 1.2,1.6;6,0 .8,10;5.8,7.6 5.4,8.3 6.1,8.5 6,7.7",
    ),
}
_SUPERSAMPLING = 3


def write(
    image: Image.Image,
    text: str,
    rectangle: tuple[float, float, float, float],
    seed: int,
    *,
    grey: int = 40,
    struck_out: bool = False,
) -> None:
    """Write text into the (left, top, right, bottom) pixels of an image, in the seed's hand."""
    if unknown := set(text) - {*SHAPES, " "}:
        raise ValueError(f"The simulated pen cannot write {''.join(sorted(unknown))!r}.")
    rng = np.random.default_rng(seed)
    strokes = _line(text, rng)
    if not strokes:
        return
    length = max(stroke[:, 0].max() for stroke in strokes)
    if struck_out:
        strokes += [np.array([[-0.1, y], [length + 0.1, y - 0.1]]) for y in (0.45, 0.65)]
    left, top, right, bottom = (round(edge) for edge in rectangle)
    width, height = right - left, bottom - top
    size = min(height * rng.uniform(0.45, 0.6), width / (length + 1))
    spare = width - size * (length + 1)
    origin = (size / 2 + spare * rng.uniform(0, 0.5), (height - size) * rng.uniform(0.35, 0.6))
    pen = height * rng.uniform(0.03, 0.042)
    ink = draw((stroke * size + origin for stroke in strokes), (width, height), pen)
    image.paste(Image.new("L", ink.size, grey).convert(image.mode), (left, top), ink)


def draw(strokes: Iterable[Stroke], size: tuple[int, int], pen: float) -> Image.Image:
    """Return a mask that is 255 where a round pen, `pen` pixels wide, follows the strokes."""
    mask = Image.new("L", (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING))
    canvas = ImageDraw.Draw(mask)
    width = max(1, round(pen * _SUPERSAMPLING))
    for stroke in strokes:
        points = stroke * _SUPERSAMPLING
        canvas.line(points.ravel().tolist(), 255, width)
        for x, y in points[[0, -1]].tolist():
            canvas.ellipse((x - width / 2, y - width / 2, x + width / 2, y + width / 2), 255)
    return mask.reduce(_SUPERSAMPLING)


def trace(shape: str) -> list[Stroke]:
    """Return the strokes of one of SHAPES, scaled so that a digit is 1 high."""
    strokes = []
    for path in shape.split(";"):
        points: list[Stroke] = []
        for curve in path.split("|"):
            knots = [np.array(pair.split(","), float) / 10 for pair in curve.split()]
            points += _spline(points[-1:] + knots)
        strokes.append(np.array(points))
    return strokes


def wobble(strokes: Sequence[Stroke], amount: float, rng: np.random.Generator) -> list[Stroke]:
    """Return the strokes of a character 1 high, bent smoothly by about `amount`."""
    waves = rng.normal(0, 3, (2, 4))
    phases = rng.uniform(0, 2 * np.pi, 4)
    pushes = rng.normal(0, amount, (4, 2))
    return [stroke + np.sin(stroke @ waves + phases) @ pushes for stroke in strokes]


def _line(text: str, rng: np.random.Generator) -> list[Stroke]:
    shapes = {character: str(rng.choice(choices)) for character, choices in SHAPES.items()}
    slant = np.array([[rng.uniform(0.9, 1.1), 0], [-rng.uniform(-0.05, 0.22), 1]])
    strokes: list[Stroke] = []
    x = 0.2
    for character in text:
        if character == " ":
            x += 0.6
            continue
        glyph = wobble(trace(shapes[character]), 0.015, rng)
        across = np.concatenate(glyph)[:, 0]
        strokes += [stroke + np.array([x - across.min(), 0]) for stroke in glyph]
        x += np.ptp(across) + rng.uniform(0.2, 0.32)
    return [stroke @ slant for stroke in strokes]


def _spline(knots: list[Stroke]) -> list[Stroke]:
    """Return points on the Catmull-Rom curve through the knots."""
    padded = np.array([knots[0], *knots, knots[-1]])
    tangents = (padded[2:] - padded[:-2]) / 2
    t = np.linspace(0, 1, 6, endpoint=False)[:, None]
    points: list[Stroke] = []
    for (start, leaving), (end, arriving) in pairwise(zip(knots, tangents, strict=True)):
        eased = start + (end - start) * t**2 * (3 - 2 * t)
        points.extend(eased + t * (1 - t) * (leaving * (1 - t) - arriving * t))
    return [*points, knots[-1]]
