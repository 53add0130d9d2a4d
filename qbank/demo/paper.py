"""Simulated students' writing on their own printed sheets."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from random import Random

import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFont

from qbank.demo import ink
from qbank.exams.sheet import IssuedSheet
from qbank.render.paper.positions import BOX_HEIGHT, BUBBLE_RADIUS, BoxPosition

DPI = 200
SCALE = DPI / 25.4
"""Pixels to a millimetre."""
PEN = 40
"""The grey of a ballpoint. Pencil is about 130."""


def written_pages(
    pdf: Path,
    sheet: IssuedSheet,
    answers: Mapping[str, str],
    seed: str,
    *,
    student: str = "",
    grey: int = PEN,
) -> Iterator[Image.Image]:
    """The sheet's pages with these answers on them, by label, and `student` in any ID box."""
    chance = Random(seed)
    filled = [(box, answers.get(label, "")) for label, box in sheet.boxes.items()]
    filled += [(box, student) for box in (sheet.pages.id_boxes if sheet.pages else ())]
    with closing(pdfium.PdfDocument(pdf)) as document:
        for number, printed in enumerate(document, 1):
            page = printed.render(DPI / 72, grayscale=True).to_pil().convert("L")
            for box, text in filled:
                if box.page == number and text:
                    fill_in(page, box, text, chance, grey=grey)
            yield page


def fill_in(
    page: Image.Image, box: BoxPosition, text: str, chance: Random, *, grey: int = PEN
) -> None:
    """Write an answer in its box. The pen knows only numbers, so words are set in type."""
    left, top = box.x * SCALE, box.y * SCALE
    text = text.rpartition(" = ")[2]  # Nobody writes "accuracy =" in a box that is labelled.
    if box.bubbles:
        for _, x, y in _chosen(box, text):
            _shade(page, x * SCALE, y * SCALE, chance, grey)
    elif set(text) <= set(ink.SHAPES):
        inside = left + 4, top + 2, left + box.width * SCALE - 4, top + box.height * SCALE - 2
        ink.write(page, text, inside, chance.getrandbits(32), grey=grey)
    else:
        text = text if box.height > BOX_HEIGHT else text.replace(", ", ",")
        lines = textwrap.fill(text, max(round(box.width / 2.8), 1))
        font = ImageFont.load_default(5 * SCALE)
        ImageDraw.Draw(page).text((left + 3 * SCALE, top + SCALE), lines, grey, font, spacing=25)


def _chosen(box: BoxPosition, text: str) -> list[tuple[str, float, float]]:
    """The bubbles that give an answer such as `B`, `a, c`, `B (pine)` or `pine`."""
    shape, answer = box.answer_box, text.partition(" (")[0].upper()
    if named := [bubble for bubble in box.bubbles if bubble[0].upper() == answer]:
        return named[:1]
    letters = re.findall("[A-Z]", answer)
    if shape.places == 1:
        return [bubble for bubble in box.bubbles if bubble[0] in letters]
    rows = zip(range(0, len(box.bubbles), len(shape.bubbles)), letters, strict=False)
    return [box.bubbles[start + shape.bubbles.index(letter)] for start, letter in rows]


def cross_out(page: Image.Image, box: BoxPosition, letter: str) -> None:
    """Put a large cross through a bubble, as the sheet tells a student who changes their mind."""
    x, y = next((x * SCALE, y * SCALE) for printed, x, y in box.bubbles if printed == letter)
    reach = 1.4 * BUBBLE_RADIUS * SCALE
    for side in (-reach, reach):
        ImageDraw.Draw(page).line((x - side, y - reach, x + side, y + reach), PEN, 3)


def _shade(page: Image.Image, x: float, y: float, chance: Random, grey: int) -> None:
    """Scribble to and fro across a bubble, not quite to its edge or a little over."""
    radius = BUBBLE_RADIUS * SCALE * chance.uniform(0.75, 1.05)
    x, y, points = x + chance.gauss(0, 1), y + chance.gauss(0, 1), []
    for step in range(-7, 8):
        height = radius * step / 7.5
        reach = (radius**2 - height**2) ** 0.5 * chance.uniform(0.9, 1.05)
        points.append((x + (reach if step % 2 else -reach), y + height))
    ImageDraw.Draw(page).line(points, grey, 4, joint="curve")
