"""Load the characters that the handwriting reader learns from, all as pen strokes.

A hand maps each character to its examples, and an example is a list of strokes. Digits reach from
y=0 down to y=1, and every example starts at x=0.
"""

import re
import string
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from qbank.demo import ink

# Letters that cannot be told from a digit, such as O, l, S, g and z, are left out.
OTHER_SYMBOLS = "abcdefhkmnprtuvwxyACEFHKLMNPRTUVWXY+=()[]<>?*^"
# Hurried and regional shapes that the data sets have few of, in the notation of ink.SHAPES.
_HURRIED = {
    "0": (
        "2,1 .2,4 .6,8.6 3,10 5.6,7.5 5.6,2.5 3.4,0 1,1.4 1.2,4 3,5",
        "1.6,.6 0,5 1,9.3 3.6,9.7 5.8,6 5.4,2 3.8,.4",
        "1,2 .2,6 1.6,9.8 4.6,9 6,5 4.6,1 2,0 -.8,1",
    ),
    "1": (
        "0,7.5 2.4,4 4,0|4.3,5 4.8,10",
        "0,5 2.5,3 4.5,0|3.6,6 3.4,9.4 4.4,10",
        "0,1.4 1.2,0|1,10",
    ),
    "2": (
        "0,.8 2.5,0 4.4,.6|2.4,5.5 .4,9.4 2.6,9.9 6.6,9.2",
        "2,3.4 .6,2 2.4,0 4.6,1.6 3.6,6 1,9.6|2.6,8 4.4,9.8 6.6,8.6",
        "1.4,1.4 4,0 6,2.4 5,7 2.4,10 0,8.6 1.6,6.4 5,7.6 8,10",
    ),
    "3": (
        "1,.6 3.6,0 4,1.8 1.6,4|4,4.6 4.8,7 3,9.4 0,10",
        "0,1 3,0 4.4,2 2.6,4.4 4.6,6.6 3,9.6 .6,9.6",
    ),
    "4": (
        ".6,0 .2,3.6 1.8,5.2 4,4 4.8,0|4.6,5 4.4,10",
        "3.4,0 1,4 .2,6.4 2.6,6.8 4.8,5.6 4.8,3.6|4,7 3.6,10",
        "4,10 4.4,0|0,6.4|7,6",
    ),
    "5": (
        "1,.4 .8,4.6|3,4 4.6,6.6 3.4,9.4 .8,10;1.8,1 6.8,0",
        "6,0 2.6,.5 1.4,2.2 3.6,5 4.2,8 2.4,10 0,9.4",
        "1.4,0 1,3.6 3.8,5.4 4,8.4 1.6,10 0,8.6;1.2,1.6 6,.8",
    ),
    "6": (
        "2,0 .6,4 .5,8.6 2.6,10 5,8.2 4,6 1.8,6.8 .6,8.8",
        "5,0 1.6,3 0,7.6 2,10 4.6,8.4 4.4,6.4 2,6.8 -.8,8.4",
    ),
    "7": (
        "0,1 2,1.2 5,0|4.6,5 4,10;1.6,5.8 7.4,4.8",
        "0,.6 3.6,0 5,1 4,5 3,10",
        ".4,0 0,3.6;.4,.4 5.4,.2|4.8,5 4,10",
    ),
    "8": (
        "4.4,.4 1.8,0 .8,2 3,5 4.4,8 2.6,10 .6,8.6 2.6,4.8 6.4,.8",
        "1,.2 .6,2.6 3.4,5.6 4.2,8.6 2.2,10 .8,8 3,4 5,0",
    ),
    "9": (
        "4.6,.4 2,.2 .2,2.6 1.4,4.4 4,3 5,.8|4,5 2.2,10",
        "4.8,.6 2.4,0 .8,2 2.2,3.8 5,2.2|5.4,6.6 4,9.6 1.4,9.8 -.4,8",
        "4.6,4.6 2,4.8 .2,2.8 1.8,.2 4.4,.6 5.2,3.6 4,7.4 1.4,10",
    ),
    "%": (),
}
_AROUND = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def pendigits(path: Path) -> list[dict]:
    """Return a hand for each writer in a UNIPEN file of the original pendigits."""
    hands = defaultdict(lambda: defaultdict(list))
    for segment in path.read_text(encoding="ascii").split(".SEGMENT")[1:]:
        digit, writer = re.search(r"\.COMMENT +(\d) +(\d+)", segment).groups()
        paths = re.findall(r"\.PEN_DOWN([\s\d-]+)\.PEN_UP", segment)
        strokes = [np.array(path.split(), float).reshape(-1, 2) * (1, -1) for path in paths]
        strokes = [_smoothed(stroke) for stroke in strokes if len(stroke)]
        hands[writer][digit].append(_unit(strokes))
    return list(hands.values())


def optdigits(path: Path) -> dict:
    """Return one hand of all the 32 by 32 bitmaps in a file of the original optdigits."""
    hand = defaultdict(list)
    for rows, digit in re.findall(r"((?:[01]{32}\n){32}) (\d)", path.read_text(encoding="ascii")):
        bitmap = np.array([list(row) for row in rows.split()]) == "1"
        strokes = _centre_lines(bitmap)
        # Scaling to a square made the pen so broad that many loops closed and ones became slabs.
        looped = any(np.linalg.norm(stroke[0] - stroke[-1]) < 3 for stroke in strokes)
        if strokes and digit != "1" and (digit not in "689" or looped or len(strokes) > 1):
            hand[digit].append(_unit(strokes))
    return hand


def font(path: Path) -> dict:
    """Return the hand of a font, from the centre lines of its characters."""
    face = ImageFont.truetype(path, 64)
    hand = {}
    for character in string.digits + "%" + OTHER_SYMBOLS:
        image = Image.new("L", (160, 160))
        ImageDraw.Draw(image).text((40, 110), character, 255, face, anchor="ls")
        image = image.filter(ImageFilter.MaxFilter(3))
        strokes = _centre_lines(np.asarray(image.crop(image.getbbox())) > 127)
        if strokes:
            height = 0.65 if character in "acemnruvwx+<>" else 0.35 if character in "=*^" else 1
            drop = 1 - height if character.isalpha() else (1 - height) / 2
            hand[character] = [[stroke * height + (0, drop) for stroke in _unit(strokes)]]
    return hand


def simulated() -> dict:
    """Return the hand of the simulated pen, with hurried shapes added."""
    return {
        name: [_unit(ink.trace(shape)) for shape in ink.SHAPES[name] + shapes]
        for name, shapes in _HURRIED.items()
    }


def _unit(strokes):
    points = np.concatenate(strokes)
    width, height = np.ptp(points, axis=0)
    return [(stroke - points.min(axis=0)) / max(height, width / 2.5, 1e-6) for stroke in strokes]


def _smoothed(stroke):
    if len(stroke) < 3:
        return stroke
    return np.vstack([stroke[:1], (stroke[:-2] + stroke[1:-1] + stroke[2:]) / 3, stroke[-1:]])


def _thinned(bitmap):
    """Return the bitmap worn down to lines one pixel wide, by Zhang and Suen's method."""
    image = np.pad(bitmap, 1)
    height, width = bitmap.shape
    while True:
        before = image.sum()
        for sides in (((0, 2, 4), (2, 4, 6)), ((0, 2, 6), (0, 4, 6))):
            ring = np.array([image[1 + y :, 1 + x :][:height, :width] for y, x in _AROUND])
            count = ring.sum(axis=0)
            crossings = (~ring & np.roll(ring, -1, axis=0)).sum(axis=0)
            exposed = ~ring[list(sides[0])].all(axis=0) & ~ring[list(sides[1])].all(axis=0)
            image[1:-1, 1:-1] &= ~((count >= 3) & (count <= 6) & (crossings == 1) & exposed)
        if image.sum() == before:
            return image


def _centre_lines(bitmap):
    skeleton = {tuple(point) for point in np.argwhere(_thinned(bitmap)).tolist()}
    unvisited = set(skeleton)

    def neighbours(point, among):
        steps = _AROUND[::2] + _AROUND[1::2]
        return [near for y, x in steps if (near := (point[0] + y, point[1] + x)) in among]

    strokes = []
    while unvisited:
        path = [min(unvisited, key=lambda point: (len(neighbours(point, unvisited)), point))]
        unvisited.remove(path[0])
        while onward := neighbours(path[-1], unvisited):
            path.append(onward[0])
            unvisited.remove(onward[0])
        if len(path) > 2:
            before = neighbours(path[0], skeleton - unvisited - set(path[:3]))[:1]
            after = neighbours(path[-1], skeleton - unvisited - set(path[-3:]))[:1]
            strokes.append(_smoothed(_smoothed(np.array(before + path + after, float)[:, ::-1])))
    return strokes
