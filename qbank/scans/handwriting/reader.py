"""Turn the pixels of a box into a reading. Nothing here knows the key."""

import re
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from qbank.scans.handwriting.line import LINE_HEIGHT, Floats, find_writing
from qbank.scans.handwriting.network import BLANK, CORRECTION, LABELS, label_columns
from qbank.scans.handwriting.reading import Content, Reading

_NUMBER = re.compile(r"-?(\d+/\d+|\d*\.?\d+)%?")
# "05" is more often a misread 0.5 than a 5.
_LOST_POINT = re.compile(r"-?0\d+%?$")
_SMALLEST_BOX = 36
_LARGEST_BOX = 2000
# The line is read at each of these widths, because a misreading seldom survives both.
_STRETCHES = (0.9, 1.15)
_BEAM = 12
_SUSPECTED_CORRECTION = 0.15
_LEAST_SUGGESTED = 0.002
# Platt scaling of the network's own probability; benchmarks/handwriting.py fits the two figures.
_CALIBRATION_SLOPE = 0.87
_CALIBRATION_SHIFT = 0.3


def read_box(pixels: NDArray[np.uint8], *, is_id: bool = False) -> Reading:
    """Return the reading of a greyscale crop of the inside of an answer box, at 200 dpi.

    A student's ID need not be a well-formed number, so its reading is just the digits seen.
    """
    if pixels.ndim != 2 or pixels.dtype != np.uint8:
        raise ValueError("A box must be a 2-D array of 8-bit grey levels.")
    if min(pixels.shape) < _SMALLEST_BOX or max(pixels.shape) > _LARGEST_BOX:
        return Reading(Content.UNREADABLE)
    writing = find_writing(pixels)
    if writing.line is None:
        return Reading(Content.EMPTY if writing.empty else Content.UNREADABLE)

    views = [label_columns(_stretched(writing.line, stretch)) for stretch in _STRETCHES]
    texts: defaultdict[str, float] = defaultdict(float)
    for columns in views:
        for text, probability in _likely_texts(columns).items():
            # A point after the last digit, whether ink or dust, changes nothing.
            texts[text.removesuffix(".")] += probability / len(views)
    if is_id:
        return _digits_seen(texts)
    best = max(texts, key=texts.__getitem__)
    mark = _decimal_mark(np.vstack(views))

    corrected = sum(probability for text, probability in texts.items() if CORRECTION in text)
    if CORRECTION in best or corrected > _SUSPECTED_CORRECTION:
        return Reading(Content.CORRECTED, _suggestion(texts).replace(".", mark))
    if writing.cut_off or not _NUMBER.fullmatch(best) or _LOST_POINT.match(best):
        return Reading(Content.UNREADABLE, _suggestion(texts).replace(".", mark))
    return Reading(Content.NUMBER, best.replace(".", mark), _calibrated(texts[best]))


def _digits_seen(texts: dict[str, float]) -> Reading:
    digits: defaultdict[str, float] = defaultdict(float)
    for text, probability in texts.items():
        digits[re.sub(r"\D", "", text)] += probability
    best = max(digits, key=digits.__getitem__)
    if not best:
        return Reading(Content.UNREADABLE)
    return Reading(Content.NUMBER, best, _calibrated(digits[best]))


def _stretched(line: Floats, stretch: float) -> Floats:
    size = (round(line.shape[1] * stretch), LINE_HEIGHT)
    resized = Image.fromarray(line).resize(size, Image.Resampling.BILINEAR)
    return np.pad(np.asarray(resized), ((0, 0), (4, 4)))


def _likely_texts(columns: Floats) -> dict[str, float]:
    """Return the likeliest texts with their probabilities, by a CTC prefix beam search.

    A comma counts as a point here, since doubt between the two is no doubt about the number.
    """
    merged = columns.copy()
    merged[:, LABELS.index(".")] += merged[:, LABELS.index(",")]
    merged[:, LABELS.index(",")] = 0
    beam = {("", BLANK): 1.0}
    for column in merged.tolist():
        options = [option for option in zip(LABELS, column, strict=True) if option[1] > 1e-4]
        grown: defaultdict[tuple[str, str], float] = defaultdict(float)
        for (text, previous), so_far in beam.items():
            for label, probability in options:
                longer = text if label in (BLANK, previous) else text + label
                grown[longer, label] += so_far * probability
        beam = dict(sorted(grown.items(), key=lambda item: -item[1])[:_BEAM])
    texts: defaultdict[str, float] = defaultdict(float)
    for (text, _), probability in beam.items():
        texts[text] += probability
    return texts


def _decimal_mark(columns: Floats) -> str:
    return max(".,", key=lambda mark: float(columns[:, LABELS.index(mark)].sum()))


def _suggestion(texts: dict[str, float]) -> str:
    """Return the likeliest number, if any is plausible, passing over a struck-out first answer."""
    numbers: defaultdict[str, float] = defaultdict(float)
    for text, probability in texts.items():
        rest = re.sub(f"^{CORRECTION}{{2,}}", "", text)
        if _NUMBER.fullmatch(rest) and probability > _LEAST_SUGGESTED:
            numbers[rest] += probability
    return max(numbers, key=lambda text: (not _LOST_POINT.match(text), numbers[text]), default="")


def _calibrated(probability: float) -> float:
    probability = min(probability, 0.9999)
    odds = (probability / (1 - probability)) ** _CALIBRATION_SLOPE * np.exp(_CALIBRATION_SHIFT)
    return float(odds / (1 + odds))
