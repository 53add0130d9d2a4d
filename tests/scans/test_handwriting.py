"""The handwriting reader, on ink from the simulated pen. These tests do not measure accuracy."""

import io
from itertools import groupby, product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from qbank.demo import ink
from qbank.scans.handwriting import Content, Reading, chance_of_match, read_box, stands
from qbank.scans.handwriting.line import _pieces
from qbank.scans.handwriting.network import LABELS
from qbank.scans.handwriting.reader import _likely_texts

WIDTH, HEIGHT = 360, 80
INSIDE = (10, 0, WIDTH - 10, HEIGHT)
SEEDS = range(4)


def box(text="", seed=0, **pen):
    image = Image.new("L", (WIDTH, HEIGHT), 255)
    ink.write(image, text, INSIDE, seed, **pen)
    return image


def read(image):
    return read_box(np.asarray(image))


def framed(image):
    canvas = ImageDraw.Draw(image)
    canvas.line((0, 5, WIDTH, -3), 0, 2)
    canvas.line((0, HEIGHT + 2, WIDTH, HEIGHT - 6), 0, 2)
    canvas.line((2, 0, 4, HEIGHT), 0, 2)
    return image


def dusty(image):
    for x, y in [(25, 9), (170, 6), (250, 73), (345, 30)]:
        image.paste(60, (x, y, x + 2, y + 2))
    return image


def skewed(image):
    return image.rotate(2, Image.Resampling.BILINEAR, fillcolor=255)


def shaded(image):
    return Image.fromarray((np.asarray(image) * np.linspace(0.5, 0.9, WIDTH)).astype(np.uint8))


def compressed(image):
    grey = np.asarray(image) * 0.9 + np.random.default_rng(0).normal(0, 4, (HEIGHT, WIDTH))
    file = io.BytesIO()
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=40)
    return Image.open(file)


def bilevel(image):
    return image.point(lambda grey: 255 if grey > 160 else 0)


FLAWS = [framed, dusty, skewed, shaded, compressed, bilevel]


@pytest.mark.parametrize("text", ["0.783", "-27.803", "2", "1469", "3/8", "12.5%", "0,25", "-.5"])
def test_a_number_is_read_as_written(text):
    readings = [read(box(text, seed)) for seed in SEEDS]
    assert {(reading.content, reading.text) for reading in readings} == {(Content.NUMBER, text)}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_scan_is_read_and_stands(flaw):
    for seed in SEEDS:
        reading = read(flaw(box("-27.803", seed)))
        assert reading.text == "-27.803"
        assert stands(reading, chance_of_match("-27.803"))


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_scan_of_an_empty_box_is_empty(flaw):
    assert read(flaw(box())) == Reading(Content.EMPTY)
    assert read(flaw(framed(box()))) == Reading(Content.EMPTY)


@pytest.mark.parametrize("text", ["1", "-", "0.783"])
@pytest.mark.parametrize("flaw", [framed, dusty, shaded, compressed])
def test_faint_ink_is_never_empty(text, flaw):
    for seed in SEEDS:
        assert read(flaw(box(text, seed, grey=230))).content is not Content.EMPTY


def test_pencil_that_a_bilevel_scan_broke_into_specks_is_not_empty():
    rng = np.random.default_rng(0)
    for seed in SEEDS:
        kept = (np.asarray(box("7", seed)) < 128) & (rng.random((HEIGHT, WIDTH)) < 0.05)
        assert read_box(np.where(kept, 0, 255).astype(np.uint8)).content is not Content.EMPTY


def test_a_box_that_shows_no_paper_goes_to_a_person():
    noise = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    blot = box()
    blot.paste(0, (60, 0, 300, HEIGHT))
    for pixels in [noise, noise * 0, np.asarray(blot), noise[:0], noise[:3, :3]]:
        assert read_box(pixels).content in (Content.UNREADABLE, Content.CORRECTED)


@pytest.mark.parametrize("text", ["2", "0.783", "-27.803"])
def test_a_struck_out_answer_is_corrected(text):
    for seed in SEEDS:
        assert read(box(text, seed, struck_out=True)).content is Content.CORRECTED


def test_the_answer_after_a_struck_out_one_is_only_suggested():
    image = box()
    ink.write(image, "0.78", (10, 0, 180, HEIGHT), 1, struck_out=True)
    ink.write(image, "0.25", (180, 0, 350, HEIGHT), 1)
    assert read(image) == Reading(Content.CORRECTED, "0.25")


@pytest.mark.parametrize(("first", "second"), ["25", "47", "62"])
def test_an_overwritten_digit_is_corrected(first, second):
    image = box()
    for digit in (first, second):
        ink.write(image, digit, (100, 0, 180, HEIGHT), 1)
    assert read(image).content is Content.CORRECTED


@pytest.mark.parametrize("text", ["-", "1.2.3", "3-4", "0.2, 0.5", "05"])
def test_what_is_not_a_plain_number_never_stands(text):
    for seed in SEEDS:
        assert not stands(read(box(text, seed)), 0.001)


def test_writing_that_runs_off_the_box_never_stands():
    image = box("27.803")
    right = ImageOps.invert(image).getbbox()[2]
    assert read(image.crop((0, 0, right - 3, HEIGHT))).content is Content.UNREADABLE


def test_colour_pixels_are_refused():
    with pytest.raises(ValueError, match="grey levels"):
        read(box("2").convert("RGB"))


def test_pieces_agree_with_scipy():
    from scipy import ndimage

    rng = np.random.default_rng(0)
    for density in (0.05, 0.3, 0.5):
        cells = rng.random((20, 50)) < density
        bounds, _ = _pieces(np.kron(cells, np.ones((2, 2), np.float32)), 0.5)
        slices = ndimage.find_objects(ndimage.label(cells, np.ones((3, 3)))[0])
        expected = [[x.start, y.start, x.stop, y.stop] for y, x in slices]
        assert sorted((bounds // 2).tolist()) == sorted(expected)


def test_a_text_is_as_likely_as_all_the_paths_that_spell_it():
    chances = np.random.default_rng(0).dirichlet(np.ones(2), 5)
    columns = np.zeros((5, len(LABELS)))
    columns[:, [LABELS.index("_"), LABELS.index("1")]] = chances
    expected = dict.fromkeys(["", "1", "11", "111"], 0)
    for path in product((0, 1), repeat=5):
        expected["1" * sum(label for label, _ in groupby(path))] += chances[range(5), path].prod()
    assert _likely_texts(columns) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "tolerance", "chance"),
    [
        ("2", 0, 0.1),
        ("0", 0, 0.1),
        ("0.500", 0, 0.1),
        ("-0,783", 0, 0.001),
        ("0.783", 0.05, 0.1),
        ("0.783", 3, 1),
    ],
)
def test_each_digit_that_matters_makes_a_match_ten_times_rarer(text, tolerance, chance):
    assert chance_of_match(text, tolerance) == pytest.approx(chance)


def test_a_short_key_needs_a_surer_reading_than_a_long_one():
    assert stands(Reading(Content.NUMBER, "0.783", 0.8), 0.001)
    assert not stands(Reading(Content.NUMBER, "2", 0.8), 0.1)
    assert stands(Reading(Content.NUMBER, "2", 0.995), 0.1)


def test_no_key_makes_a_guess_or_a_correction_stand():
    assert not stands(Reading(Content.NUMBER, "0.783", 0.4), 0)
    for content in (Content.EMPTY, Content.CORRECTED, Content.UNREADABLE):
        assert not stands(Reading(content, "0.783", 1), 0)
