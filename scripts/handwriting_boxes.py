"""Compose labelled answer boxes from characters, and spoil them as scanning does."""

import io
import string

import numpy as np
from handwriting_glyphs import OTHER_SYMBOLS
from PIL import Image, ImageDraw, ImageFilter

from qbank.demo.ink import draw, wobble
from qbank.scans.handwriting.network import CORRECTION, OTHER

_NOISE = np.random.default_rng(0).standard_normal((400, 1600), np.float32)
_ROOT = [np.array([[0, 0.6], [0.12, 0.55], [0.28, 1.05], [0.45, -0.2]])]


def make_box(sources, rng):
    """Return a scanned box and its label. `sources` lists (share, hands)."""
    hands = sources[rng.choice(len(sources), p=[share for share, _ in sources])][1]
    writer = Writer(_pick(hands, rng), sources, rng)
    kind = rng.random()
    if kind < 0.73:
        label, glyphs = writer.write(_number(rng))
    elif kind < 0.88:
        label, glyphs = _corrected(writer, rng)
    else:
        label, glyphs = _not_a_number(writer, rng)
    return _scan([stroke for glyph in glyphs for stroke in glyph], rng), label


class Writer:
    """One hand, with its habits of width, spacing and punctuation."""

    def __init__(self, hand, sources, rng):
        self.hand, self.sources, self.rng = hand, sources, rng
        self.width = np.exp(rng.normal(0, 0.23))
        self.gap = rng.uniform(0.02, 0.4) if rng.random() < 0.9 else rng.uniform(0.3, 0.7)
        self.unevenness = rng.uniform(0.03, 0.14)
        self.shake = rng.uniform(0.01, 0.045)

    def write(self, text, x=0.0):
        """Return the label of a text, and the strokes of each of its characters."""
        rng, glyphs = self.rng, []
        for index, character in enumerate(text):
            glyph = self.glyph(character)
            low, high = _bounds(glyph)
            gap = self.gap + rng.normal(0, 0.07)
            if set(text[max(index - 1, 0) : index + 1]) & set(".,-1"):
                gap = max(gap, rng.uniform(0.05, 0.2))
            if character == "/" or text[index - 1] == "/":
                gap -= rng.uniform(0, 0.15)
            glyphs.append(_moved(glyph, x + gap - low[0], 0))
            x += gap + high[0] - low[0]
        return "".join(OTHER if name in OTHER_SYMBOLS else name for name in text), glyphs

    def glyph(self, character):
        rng = self.rng
        if character in ".,-/":
            return [_punctuation(character, rng)]
        hand = self.hand
        while character not in hand or rng.random() < 0.1:
            hand = _pick(_pick(self.sources, rng)[1], rng)
        strokes = _pick(hand[character], rng)
        if character == "1" and rng.random() < 0.3:
            strokes = [_curve((rng.normal(0.04, 0.07), 0), (0, 1), 0.03, rng)]
        if len(strokes) > 1 and hand.get("pen") and rng.random() < 0.5:
            strokes = [stroke + rng.normal(0, 0.035, 2) for stroke in strokes]
            if character in "45" and rng.random() < 0.15:
                strokes = [np.concatenate(strokes)]
        if rng.random() < 0.15:
            strokes = [*strokes[:-1], _with_tail(strokes[-1], rng)]
        if rng.random() < 0.15:
            strokes = [_with_tail(strokes[0][::-1], rng), *strokes[1:]]
        # Writers differ in how much of the height they give to a digit's top half.
        waist = rng.normal(0, 0.3)
        strokes = [s + waist * s[:, 1:] * (1 - s[:, 1:]) * (0, 1) for s in strokes]
        size = np.exp(rng.normal(-0.06 if character == "0" else 0, self.unevenness))
        width = self.width * np.exp(rng.normal(0, 0.15))
        shape = size * np.array([[width, rng.normal(0, 0.08)], [rng.normal(0, 0.08), 1]])
        centre = (0, 0.5 + rng.normal(0, self.unevenness / 2))
        return [(s - (0.3, 0.5)) @ shape + centre for s in wobble(strokes, self.shake, rng)]


def _pick(items, rng):
    return items[rng.integers(len(items))]


def _bounds(strokes):
    points = np.concatenate(strokes)
    return points.min(axis=0), points.max(axis=0)


def _moved(strokes, x, y, scale=1):
    return [stroke * scale + (x, y) for stroke in strokes]


def _curve(start, end, bend, rng):
    t = np.linspace(0, 1, 8)[:, None]
    return np.array(start) * (1 - t) + np.array(end) * t + 4 * t * (1 - t) * rng.normal(0, bend, 2)


def _with_tail(stroke, rng):
    """Return the stroke with the flick that a pen makes as it lifts."""
    return np.vstack([stroke, stroke[-1] + rng.normal(0, 0.07, 2)])


def _punctuation(character, rng):
    if character == ".":
        y = rng.normal(0.92, 0.08) if rng.random() < 0.8 else rng.uniform(0.45, 0.9)
        if rng.random() < 0.3:
            # A pen in a hurry leaves a short tick for a point.
            tick = rng.uniform(0.08, 0.36) * np.array([1, rng.normal(0, 0.45)]) / 2
            centre = np.array([0, max(y, 0.85)])
            return _curve(centre - tick, centre + tick, 0.025, rng)
        spread = rng.uniform(0.003, 0.045)
        return rng.normal(0, spread, (rng.integers(2, 6), 2)).clip(-0.08, 0.08) + np.array([0, y])
    if character == ",":
        y, length = rng.normal(1.03, 0.08), rng.uniform(0.2, 0.7)
        top = (length * rng.uniform(-0.2, 0.9), y - length * 0.42)
        return _curve(top, (0, y + length * 0.58), length / 7, rng)
    if character == "-":
        y, length = rng.normal(0.52, 0.1), rng.uniform(0.22, 0.95)
        stroke = _curve((0, y), (length, y + length * rng.normal(-0.03, 0.1)), 0.015, rng)
        return _with_tail(stroke, rng) if rng.random() < 0.15 else stroke
    top = (rng.uniform(0.4, 0.95), rng.uniform(-0.35, 0.05))
    return _curve(top, (0, rng.uniform(0.98, 1.35)), 0.03, rng)


def _digits(most, rng):
    return "".join(_pick(string.digits, rng) for _ in range(rng.integers(1, most + 1)))


def _number(rng):
    """Return a number with random digits, so that the network learns no likely answers."""
    kind = rng.random()
    if kind < 0.27:
        text = _digits(5, rng)
    elif kind < 0.39:
        text = f"{_digits(2, rng)}/{_digits(3, rng)}"
    else:
        whole = _pick(["0", "0", "", _digits(1, rng), *[_digits(3, rng)] * 5], rng)
        text = whole + _pick("....,", rng) + _digits(4, rng)
    if rng.random() < 0.08:
        text += "%"
    return "-" + text if rng.random() < 0.3 else text


def _corrected(writer, rng):
    text = _number(rng)
    label, glyphs = writer.write(text)
    digits = [index for index, name in enumerate(text) if name.isdigit()]
    kind = rng.random()
    if kind < 0.7:
        index = _pick(digits, rng)
        low, high = _bounds(glyphs[index])
        if kind < 0.6:
            over = writer.glyph(_pick(string.digits.replace(text[index], ""), rng))
            shift = (low + high - sum(_bounds(over))) / 2 + rng.normal(0, 0.05, 2)
            for _ in range(_pick([1, 1, 1, 2], rng)):
                glyphs.append(_moved(over, *(shift + rng.normal(0, 0.025, 2))))
        else:
            glyphs.append(_strike(low, high, rng, rng.uniform(0.45, 1)))
        return label[:index] + CORRECTION + label[index + 1 :], glyphs
    low, high = _bounds([stroke for glyph in glyphs for stroke in glyph])
    glyphs.append(_strike(low, high, rng, rng.random()))
    label = CORRECTION * len(digits)
    if len(text) < 6 and rng.random() < 0.5:
        fresh, more = writer.write(_number(rng)[:5], high[0] + rng.uniform(0.3, 1))
        return label + fresh, glyphs + more
    return label, glyphs


def _strike(low, high, rng, kind):
    """Return lines, a slash, a cross or a scribble over a rectangle, as `kind` goes from 0 to 1."""
    (left, top), (right, bottom) = low, high
    left, right = left - rng.uniform(0.05, 0.3), right + rng.uniform(0.05, 0.3)
    if kind < 0.5:
        heights = rng.uniform(0.3, 0.7, (_pick([1, 1, 2, 3], rng), 2))
        return [_curve((left, start), (right, end), 0.04, rng) for start, end in heights]
    if kind < 0.75:
        ends = [((left, bottom), (right, top)), ((left, top), (right, bottom))]
        return [_curve(*ends[i], 0.05, rng) for i in rng.permutation(2)[: rng.integers(1, 3)]]
    turns = np.arange(rng.integers(4, 9))
    if kind < 0.88:
        turns = np.arange(int(len(turns) * (right - left + 0.5)))
        points = [np.linspace(left, right, len(turns)), np.where(turns % 2, top, bottom)]
    else:
        points = [np.where(turns % 2, left, right), np.linspace(top + 0.1, bottom, len(turns))]
    return [np.column_stack(points) + rng.normal(0, 0.08, (len(turns), 2))]


def _not_a_number(writer, rng):
    kind = rng.random()
    if kind < 0.65:
        text = list(_number(rng)[: rng.integers(0, 5)])
        for _ in range(rng.integers(1, 4)):
            text.insert(rng.integers(len(text) + 1), _pick(OTHER_SYMBOLS, rng))
        return writer.write("".join(text))
    label, glyphs = writer.write(_digits(3, rng))
    low, high = _bounds([stroke for glyph in glyphs for stroke in glyph])
    if kind < 0.77:
        root = np.vstack([_ROOT[0] + (low[0] - 0.55, 0), [high[0] + 0.1, rng.normal(-0.25, 0.05)]])
        return OTHER + label, [wobble([root], 0.03, rng), *glyphs]
    power, more = writer.write(_pick(["", "", "-"], rng) + _digits(2, rng))
    more = [stroke for glyph in more for stroke in glyph]
    if kind < 0.88:
        raised = _moved(more, high[0] + 0.05, rng.uniform(-0.5, -0.25), rng.uniform(0.45, 0.65))
        return label + OTHER * len(power), [*glyphs, raised]
    bar = _curve((low[0] - 0.1, 1.2), (high[0] + 0.2, 1.2), 0.03, rng)
    below = _moved(more, (high[0] - _bounds(more)[1][0]) / 2, 1.4)
    return OTHER, [*glyphs, [bar], below]


def _scan(strokes, rng):
    slant = np.array([[1, rng.normal(0, 0.025)], [-rng.normal(0.06, 0.15), 1]])
    strokes = [stroke @ slant for stroke in strokes]
    low, high = _bounds(strokes)
    height = int(rng.integers(64, 96))
    span = high - low
    size = min(
        rng.uniform(22, 60), height * rng.uniform(0.85, 1.05) / span[1], 420 / (span[0] + 0.1)
    )
    width = int(max(span[0] * size + rng.uniform(40, 80), 120))
    spare = np.array([width - 30, height]) - span * size
    origin = spare * (rng.random(), rng.beta(2, 2)) + (15, 0)
    pen = min(rng.uniform(1.5, 5), size / 7)
    mask = draw([(stroke - low) * size + origin for stroke in strokes], (width, height), pen)

    def noise(rows=height, columns=width):
        return _NOISE[rng.integers(300) :, rng.integers(1000) :][:rows, :columns]

    pressure = Image.fromarray(noise(6, width // 14)).resize(mask.size, Image.Resampling.BILINEAR)
    strength = rng.uniform(0.55, 1) if rng.random() < 0.75 else rng.uniform(0.15, 0.55)
    texture = 1 + rng.uniform(0, 0.22) * np.asarray(pressure) + rng.uniform(0, 0.2) * noise()
    ink = (np.asarray(mask) * strength * texture).clip(0, 255)
    image = Image.fromarray((255 - ink).astype(np.uint8))
    _soil(image, pen, rng)
    image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.2, 1)))
    paper = np.linspace(*rng.uniform(170, 265) - rng.uniform(0, 40, 2), width, dtype=np.float32)
    if strength > 0.55 and rng.random() < 0.3:
        level = 255 - 255 * strength * rng.uniform(0.25, 0.48)
        return np.where(np.asarray(image) + 6 * noise() < level, 0, 255).astype(np.uint8)
    grey = np.asarray(image) * paper / 255 + rng.uniform(0, min(7, strength * 20)) * noise()
    file = io.BytesIO()
    scanned = Image.fromarray(grey.clip(0, 255).astype(np.uint8))
    scanned.save(file, "JPEG", quality=int(rng.integers(30, 95)))
    return np.asarray(Image.open(file))


def _soil(image, pen, rng):
    """Add dust, which is mostly finer than the pen, and remnants of the frame."""
    canvas = ImageDraw.Draw(image)
    width, height = image.size
    for _ in range(rng.poisson(_pick([0, 1, 3, 6], rng) * width / 300)):
        x, y = rng.random(2) * image.size
        across, down = rng.uniform(0, max(pen * 0.6, 1.5)) * rng.uniform(0.6, 1.4, 2)
        canvas.rectangle((x, y, x + across, y + down), int(rng.integers(180)))
    if rng.random() < 0.25:
        tilt = rng.normal(0, 0.012)
        top, bottom, left, right = rng.uniform(-6, 4, 4)
        for y in (top, height - bottom):
            canvas.line((0, y - tilt * width / 2, width, y + tilt * width / 2), 30, 2)
        for x in (left, width - right):
            canvas.line((x + tilt * height / 2, 0, x - tilt * height / 2, height), 30, 2)
