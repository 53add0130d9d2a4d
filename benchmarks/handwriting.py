"""Measure the handwriting reader on writers that its training never saw.

    PYTHONPATH=. python benchmarks/handwriting.py CROHME_labeled_2016/TrainINKML

The pen strokes are CROHME's, which is for research only: never train on it or commit it. A third
of the writers are for setting thresholds (--tuning), and the rest for reporting. The scanning is
simulated, by code that training does not share.

Each answer is composed from one writer's characters, with any missing punctuation borrowed, 3.5 to
6.5 mm high, with skew, frame remnants, dust, blur and noise. Three in ten are bilevel, and the rest
JPEG. The runs of digits were written in one go, and come from more writers than the other sets.
Strike-outs are drawn by this script.

docs/accuracy.md gives the results.
"""

import argparse
import io
import string
import time
import zlib
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from qbank.demo.ink import draw
from qbank.scans.handwriting import Content, chance_of_match, read_box, stands

INKML = "{http://www.w3.org/2003/InkML}"
PIXELS_PER_MM = 200 / 25.4
LETTERS = "abdkmnxy"


def read_symbols(path):
    """Return the writer of an InkML file, and its (symbol, strokes) in the order written."""
    root = ElementTree.parse(path).getroot()
    # MathBrush names no writers, but its file names begin with the sitting.
    writer = root.findtext(f"{INKML}annotation[@type='writer']") or path.name.rpartition("-")[0]
    traces = {trace.get("id"): trace.text for trace in root.iter(f"{INKML}trace")}
    symbols = []
    for group in root.iterfind(f"{INKML}traceGroup/{INKML}traceGroup"):
        ids = [view.get("traceDataRef") for view in group.iter(f"{INKML}traceView")]
        if ids and set(ids) <= traces.keys():
            points = [[point.split()[:2] for point in traces[id_].split(",")] for id_ in ids]
            strokes = [np.array(stroke, float) for stroke in points]
            symbols.append((int(ids[0]), group.findtext(f"{INKML}annotation"), strokes))
    symbols.sort(key=lambda symbol: symbol[0])
    return f"{path.parent.name}/{writer}", [symbol[1:] for symbol in symbols]


def bounds(strokes):
    points = np.concatenate(strokes)
    return points.min(axis=0), points.max(axis=0)


def load(folder, tuning):
    """Return each writer's characters, and the numbers that the writers wrote in one go."""
    hands, numbers = defaultdict(lambda: defaultdict(list)), []
    for path in sorted(folder.rglob("*.inkml")):
        try:
            writer, symbols = read_symbols(path)
        except ElementTree.ParseError:
            continue
        heights = [np.ptp(bounds(ink), axis=0)[1] for name, ink in symbols if name.isdigit()]
        if (zlib.crc32(writer.encode()) % 3 == 0) != tuning or not any(heights):
            continue
        for name, strokes in symbols:
            low, high = bounds(strokes)
            width, height = high - low
            # Marks keep their size beside the digits. CROHME's "-" is also its fraction bar.
            unit = max(heights) if name in ".,-" else height / 1.25 if name == "/" else height
            if unit and not (name == "-" and not 0.25 < width / unit < 1):
                hands[writer][name].append([(stroke - low) / unit for stroke in strokes])
        numbers += whole_numbers(symbols)
    return [hand for hand in hands.values() if set(string.digits) <= hand.keys()], numbers


def whole_numbers(symbols):
    """Yield (text, strokes) for runs of digits and points that lie side by side on one line."""
    runs = [[]]
    for name, strokes in symbols:
        if not name.isdigit() and name != ".":
            runs.append([])
            continue
        if runs[-1]:
            low, high = bounds(runs[-1][0][1])
            right = bounds(runs[-1][-1][1])[1][0]
            start, end = bounds(strokes)
            size = high[1] - low[1]
            level = abs(end[1] - high[1]) < 0.4 * size
            alike = name == "." or 0.6 * size < end[1] - start[1] < 1.6 * size
            if not (level and alike and -0.3 * size < start[0] - right < size):
                runs.append([])
        runs[-1].append((name, strokes))
    for run in runs:
        text = "".join(name for name, _ in run)
        if len(text) > 1 and text[0].isdigit() and text[-1].isdigit() and text.count(".") < 2:
            low, high = bounds(run[0][1])
            yield text, [(stroke - low) / (high - low)[1] for _, ink in run for stroke in ink]


def pick(items, rng):
    return items[rng.integers(len(items))]


def compose(text, hand, hands, rng):
    """Return the strokes of each character. Marks that a writer never made are borrowed."""
    glyphs, x, gap = [], 0, rng.uniform(0.1, 0.35)
    for name in text:
        owner = hand if name in hand else pick([other for other in hands if name in other], rng)
        scale = rng.uniform(0.88, 1.12) * (0.7 if name in "amnx" else 1)
        strokes = [stroke * scale for stroke in pick(owner[name], rng)]
        width, height = bounds(strokes)[1]
        middle = {".": 0.92, ",": 1.05}.get(name, 0.5) + rng.normal(0, 0.05)
        glyphs.append([stroke + np.array([x, middle - height / 2]) for stroke in strokes])
        x += width + gap + rng.normal(0, 0.05)
    return glyphs


def flat(glyphs):
    return [stroke for glyph in glyphs for stroke in glyph]


def scan(strokes, rng, faint=False):
    """Return the crop of a printed box, written in, skewed, dusty, and grey or bilevel."""
    inner = (rng.uniform((30, 9), (60, 12)) * PIXELS_PER_MM).astype(int)
    size = tuple((inner + 40).tolist())
    pen = rng.uniform(0.25, 0.55) * PIXELS_PER_MM
    page = Image.new("L", size, 255)
    if strokes:
        low, high = bounds(strokes)
        scale = min(rng.uniform(3.5, 6.5) * PIXELS_PER_MM, *(inner - (24, 8)) / (high - low + 1e-6))
        origin = (32, 24) + (inner - (24, 8) - (high - low) * scale) * rng.random(2)
        mask = draw([(stroke - low) * scale + origin for stroke in strokes], size, pen)
        page.paste(int(rng.uniform(190, 230) if faint else rng.uniform(10, 110)), mask=mask)
    canvas = ImageDraw.Draw(page)
    canvas.rectangle((17, 17, size[0] - 18, size[1] - 18), outline=20, width=2)
    for _ in range(rng.poisson(2)):
        (x, y), across = 20 + rng.random(2) * inner, rng.uniform(0.5, 2.5)
        canvas.ellipse((x, y, x + across, y + across), int(rng.uniform(20, 150)))
    page = page.rotate(
        rng.uniform(-1.5, 1.5),
        Image.Resampling.BILINEAR,
        translate=tuple(rng.uniform(-2, 2, 2)),
        fillcolor=255,
    ).filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.8)))
    grey = np.asarray(page)[20:-20, 20:-20] + rng.normal(0, rng.uniform(1, 5), inner[::-1])
    if not faint and rng.random() < 0.3:
        return np.where(grey < 175, 0, 255).astype(np.uint8)
    grey *= np.linspace(*rng.uniform(0.7, 1, 2), inner[0])
    file = io.BytesIO()
    image = Image.fromarray(grey.clip(0, 255).astype(np.uint8))
    image.save(file, "JPEG", quality=int(rng.uniform(40, 90)))
    return np.asarray(Image.open(file))


def long_key(rng):
    whole = pick([0, 0, rng.integers(1, 10), rng.integers(10, 100)], rng)
    return f"{pick(['', '', '-'], rng)}{whole}.{rng.integers(1, 1000):03}"


def short_key(rng):
    return pick(
        [f"{rng.integers(10)}", f"{rng.integers(10, 100)}", f"0.{rng.integers(1, 10)}"], rng
    )


def fraction(rng):
    return f"{rng.integers(1, 20)}/{rng.integers(2, 40)}"


def near_miss(key, rng):
    """Return the key with one digit, the sign or the point wrong."""
    kind = rng.integers(3)
    if kind == 0:
        return key[1:] if key[0] == "-" else "-" + key
    if kind == 1:
        sign, digits = key[: key.count("-")], key.lstrip("-").replace(".", "")
        moved = [f"{sign}{digits[:at]}.{digits[at:]}" for at in range(len(digits))]
        return pick([text for text in [sign + digits, *moved] if text != key], rng)
    at = pick([index for index, name in enumerate(key) if name.isdigit()], rng)
    return key[:at] + pick(string.digits.replace(key[at], ""), rng) + key[at + 1 :]


def struck_out(glyphs, rng):
    (left, top), (right, bottom) = bounds(flat(glyphs))
    across = np.linspace(left - 0.2, right + 0.2, 14)
    heights = [
        [np.linspace(*rng.uniform(0.35, 0.65, 2), 14)],
        [np.full(14, 0.35), np.full(14, 0.65)],
        [np.linspace(top, bottom, 14), np.linspace(bottom, top, 14)],
        [np.resize([0.1, 0.9], 14)],
    ]
    lines = [np.column_stack([across, y + rng.normal(0, 0.02, 14)]) for y in pick(heights, rng)]
    return flat(glyphs) + lines


def overwritten(key, glyphs, hand, rng):
    at = pick([index for index, name in enumerate(key) if name.isdigit()], rng)
    other = pick(hand[pick(string.digits.replace(key[at], ""), rng)], rng)
    shift = (sum(bounds(glyphs[at])) - sum(bounds(other))) / 2
    return flat(glyphs) + [stroke + shift for stroke in other]


def same(reading, text):
    return reading.text.replace(",", ".") == text.replace(",", ".")


def given_marks(reading, key):
    return same(reading, key) and stands(reading, chance_of_match(key))


def share(name, outcomes):
    print(
        f"{name}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.1%})"
    )


def report_calibration(results, tuning):
    numbers = [(reading, text) for reading, text in results if reading.content is Content.NUMBER]
    confidence = np.array([reading.confidence for reading, _ in numbers])
    right = np.array([same(reading, text) for reading, text in numbers])
    for low, high in pairwise([0, 0.7, 0.9, 0.97, 0.99, 1]):
        chosen = (confidence > low) & (confidence <= high)
        if chosen.any():
            share(
                f"confidence {low} to {high} (mean {confidence[chosen].mean():.3f}), right",
                right[chosen],
            )
    if tuning:
        inputs = np.column_stack([np.log(confidence / (1 - confidence)), np.ones(len(right))])
        fit = np.zeros(2)
        for _ in range(20):
            expected = 1 / (1 + np.exp(-inputs @ fit))
            curvature = inputs.T * (expected * (1 - expected)) @ inputs
            fit += np.linalg.solve(curvature, inputs.T @ (right - expected))
        print(f"Platt scaling on top of today's: slope {fit[0]:.2f}, shift {fit[1]:.2f}")


def measure(hands, numbers, count, tuning):
    rng = np.random.default_rng(0)
    seconds, results = [], []

    def read(strokes, faint=False):
        pixels = scan(strokes, rng, faint)
        start = time.process_time()
        reading = read_box(pixels)
        if strokes:
            seconds.append(time.process_time() - start)
        return reading

    def written(text):
        return flat(compose(text, pick(hands, rng), hands, rng))

    def right_answers(name, answers):
        readings = [(read(strokes), text) for text, strokes in answers]
        results.extend(readings)
        share(f"{name}, read right", [same(*pair) for pair in readings])
        share(f"{name}, stand", [given_marks(*pair) for pair in readings])
        rest = [pair for pair in readings if not given_marks(*pair)]
        share(f"{name}, suggestion right for the rest", [same(*pair) for pair in rest])

    def keys(make, count):
        return [make(rng) for _ in range(count)]

    few = count // 4
    for name, texts in [
        ("long numbers", keys(long_key, count)),
        ("short numbers", keys(short_key, count // 2)),
        ("decimal commas", [key.replace(".", ",") for key in keys(long_key, few)]),
        ("fractions", keys(fraction, few)),
    ]:
        right_answers(name, [(text, written(text)) for text in texts])
    chosen = rng.permutation(len(numbers))[: count // 2]
    right_answers("numbers written in one go", [numbers[index] for index in chosen])

    for name, make in [("long", long_key), ("short", short_key)]:
        marks = [given_marks(read(written(near_miss(key, rng))), key) for key in keys(make, count)]
        share(f"near misses of {name} keys, given marks", marks)
    spoilt = defaultdict(list)
    for key in keys(long_key, few) + keys(short_key, few):
        hand = pick(hands, rng)
        glyphs = compose(key, hand, hands, rng)
        for name, strokes in [
            ("struck out", struck_out(glyphs, rng)),
            ("overwritten", overwritten(key, glyphs, hand, rng)),
            ("with a letter", written(key + pick(LETTERS, rng))),
        ]:
            reading = read(strokes)
            spoilt[name].append(stands(reading, chance_of_match(reading.text)))
    for name, outcomes in spoilt.items():
        share(f"{name}, would stand if the reading were the key", outcomes)
    share("empty, called empty", [read([]).content is Content.EMPTY for _ in range(count // 2)])
    faint = [read(written(key), faint=True) for key in keys(short_key, count // 2)]
    share("faint, called empty", [reading.content is Content.EMPTY for reading in faint])
    share("other written boxes, called empty", [r.content is Content.EMPTY for r, _ in results])
    report_calibration(results, tuning)
    print(f"CPU time for 50 written boxes: {50 * np.mean(seconds):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="CROHME 2016's TrainINKML")
    parser.add_argument("--tuning", action="store_true", help="use the writers for thresholds")
    parser.add_argument("--count", type=int, default=2000, help="boxes in each of the large sets")
    options = parser.parse_args()
    hands, numbers = load(options.folder, options.tuning)
    print(f"{len(hands)} writers with all ten digits; {len(numbers)} numbers written in one go")
    measure(hands, numbers, options.count, options.tuning)


if __name__ == "__main__":
    main()
