"""Reading one page of a scan: its codes, then each box. No key is looked at."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from qbank.exams.record import Record
from qbank.exams.sheet import IssuedSheet
from qbank.files import write_atomically
from qbank.questions.part import Kind
from qbank.render.paper.page_codes import PAPER_SIZES, PageCode
from qbank.render.paper.positions import BoxPosition
from qbank.scans.bubbles import read_bubbles
from qbank.scans.codes import ENOUGH_CODES, Placement, find_pages
from qbank.scans.files import PageImage, TypedText, load_page
from qbank.scans.frames import fit_frame
from qbank.scans.geometry import (
    Darkness,
    Homography,
    Points,
    corners,
    cut_out,
    darkness_of,
    fit_perspective,
    in_cells,
    mapped,
    spread,
)
from qbank.scans.handwriting import Content, read_box
from qbank.scans.ink_map import InkMap
from qbank.scans.pages import ReadFrame, ReadPage
from qbank.submissions.scanned import BLANK, BoxState
from qbank.tables.limits import UnreadableFile

# Pixels to a millimetre. The handwriting reader was trained at the second.
_PAGE_SCALE, _BOX_SCALE = 6, 8
# Millimetres around a frame in its picture, so that a person sees writing that spills out of it.
_MARGIN, _ESSAY_MARGIN, _LOST_MARGIN = 3.0, 8.0, 20.0
_INSET = 0.5
# Between these millimetres to the side of a frame, neither its own line nor any print lies.
_BESIDE = (0.75, 1.75)
_LONGEST_SIDE = 1800
_STATES: dict[Content, BoxState] = {
    Content.NUMBER: "read",
    Content.EMPTY: "empty",
    Content.CORRECTED: "corrected",
    Content.UNREADABLE: "unclear",
}

Holds = Literal["number", "id", "words", "one bubble", "bubbles", "essay"]


class _Frame(NamedTuple):
    label: str
    """Empty for the box of the student's ID."""
    box: BoxPosition
    holds: Holds


@dataclass(frozen=True)
class _Pictures:
    """Writes the pictures of one page. `stem` is its path from `folder`, without a suffix."""

    folder: Path
    stem: str

    def save(self, picture: Image.Image, name: str = "") -> str:
        path, content = "-".join(filter(None, (self.stem, name))) + ".jpg", BytesIO()
        picture.save(content, "JPEG", quality=70)
        write_atomically(self.folder / path, content.getvalue())
        return path


def read_pages(
    record: Record, path: Path, position: int, folder: Path, stem: str
) -> list[ReadPage]:
    """What a file shows at a position: one page, or two of an open booklet.

    Pictures are written in `folder`, with paths that start with `stem`.
    """
    id, pictures = "p" + "-".join(Path(stem).parts[-2:]), _Pictures(folder, stem)
    try:
        image = load_page(path, position)
    except UnreadableFile as error:
        nothing = pictures.save(Image.new("L", (210, 297), 128))
        return [ReadPage(id, nothing, position, problem=str(error))]
    placements = find_pages(image.picture, record.exam.paper)
    if not placements:
        page = ReadPage(id, pictures.save(_small(image.picture)), position)
        document = any(text.text.strip() and not text.annotation for text in image.texts)
        return [replace(page, document=document, blank=not image.texts and _is_blank(image))]
    pages = []
    for at, placement in enumerate(placements):
        suffix, code = f"-{at + 1}" if at else "", placement.page
        page = ReadPage(id + suffix, "", position, code.sheet, code.page)
        pictures = _Pictures(folder, stem + suffix)
        if printing := _printing(record, code):
            name, sheet = printing
            page = replace(page, sheet=name)
            frames = list(_frames(record, sheet, code.page))
            pages.append(_read(page, image, placement, frames, record.exam.paper, pictures))
        else:
            pages.append(replace(page, picture=pictures.save(_small(image.picture)), foreign=True))
    return pages


def _printing(record: Record, code: PageCode) -> tuple[str, IssuedSheet] | None:
    """The name and layout of the printing whose pages bear this code."""
    for sheet in record.sheets:
        if sheet.code == code.sheet:
            for name, printing in sheet.printings.items():
                if printing.pages and printing.pages.exam == code.exam:
                    return name, printing
    return None


def _small(scan: Image.Image) -> Image.Image:
    small = scan.copy()
    small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.BILINEAR)
    return small


def _is_blank(image: PageImage) -> bool:
    """Whether a page has only scattered dust on it, apart from the shadows of its edges."""
    scale = max(max(image.picture.size) // 297, 1)
    edge = 10 * scale
    darkness = darkness_of(image.picture, scale)[edge:-edge, edge:-edge]
    if not darkness.size or np.median(np.asarray(image.picture)[::8, ::8]) < 128:
        return False
    cells = in_cells(darkness, max(scale // 3, 1))
    cells = cells - np.median(cells)
    # Blur puts a halo round dust, which must not make it as large as a stroke.
    marked = (cells > np.maximum(spread(np.max, cells, 1) / 2, 0.04)).astype(np.float32)
    # In a square 8 mm wide, a speck marks up to five cells, and one written character about thirty.
    return bool(in_cells(marked, 24).max() * 24**2 < 20)


def _frames(record: Record, sheet: IssuedSheet, number: int) -> Iterator[_Frame]:
    for at, frozen in enumerate(sheet.questions):
        boxes = [
            (position, frame)
            for position, part in enumerate(frozen.parts)
            for frame in ((part.box, *part.box.continued) if part.box else ())
            if frame.page == number
        ]
        parts = record.blueprint.question(at, frozen).variant.parts if boxes else ()
        for position, box in boxes:
            yield _Frame(frozen.parts[position].label, box, _holds(parts[position].kind, box))
    for box in sheet.pages.id_boxes if sheet.pages else ():
        if box.page == number:
            yield _Frame("", box, "id")


def _holds(kind: Kind, box: BoxPosition) -> Holds:
    if box.bubbles:
        return "one bubble" if kind.picks_one or kind.ordered else "bubbles"
    if kind.by_hand:
        return "essay"
    return "number" if kind.numeric else "words"


def _read(
    page: ReadPage,
    image: PageImage,
    placement: Placement,
    frames: Sequence[_Frame],
    paper: str,
    pictures: _Pictures,
) -> ReadPage:
    width, height = PAPER_SIZES[paper]
    upright, fits = _fitted(image.picture, placement, frames, (width, height))
    typed = _typed_in(frames, fits, image.texts)
    read: dict[str, tuple[ReadFrame, ...]] = {}
    for frame, fit, texts in zip(frames, fits, typed, strict=True):
        earlier, box = read.get(frame.label, ()), frame.box
        if fit is None:
            top, bottom = box.y - _LOST_MARGIN, box.y + box.height + _LOST_MARGIN
            strip = (0, max(top, 0) * _PAGE_SCALE, upright.width, min(bottom, height) * _PAGE_SCALE)
            # The strip is the page's whole width, so that it shows the label beside the box.
            picture, found = upright.crop(strip), ReadFrame("", "unclear")
        else:
            picture, found = _read_frame(image.picture, fit, frame, texts)
        name = (frame.label or "id") + (f"-{len(earlier) + 1}" if earlier else "")
        found = replace(found, picture=pictures.save(picture, name), essay=frame.holds == "essay")
        read[frame.label] = (*earlier, found)
    id_frame = next(iter(read.pop("", ())), None)
    trusted = placement.codes >= ENOUGH_CODES or all(fit is not None for fit in fits)
    whole = pictures.save(upright if trusted else _small(image.picture))
    if not trusted:
        # The map may be a whole box out, so no picture cut through it can be believed.
        read = {
            f.label: (ReadFrame(whole, "unclear", essay=f.holds == "essay"),)
            for f in frames
            if f.label
        }
        id_frame = id_frame and ReadFrame(whole, "unclear")
    return replace(page, picture=whole, frames=read, id_frame=id_frame)


def _fitted(
    scan: Image.Image, placement: Placement, frames: Sequence[_Frame], size: tuple[float, float]
) -> tuple[Image.Image, list[Homography | None]]:
    """The page upright, and for each frame that was found its own map from paper to scan."""
    seen: dict[int, Points] = {}
    rectangles = [corners(f.box.x, f.box.y, f.box.width, f.box.height) for f in frames]
    # The frames that a first look finds show where to look for the others.
    for _ in range(2):
        homography = placement.homography()
        upright = cut_out(scan, homography, (0, 0, *size), _PAGE_SCALE)
        darkness, before = darkness_of(upright, _PAGE_SCALE), len(seen)
        for at, frame in enumerate(frames):
            if at in seen:
                continue
            # An essay's frame is too long to be straight, and its picture has a wide margin.
            if frame.holds == "essay" and placement.codes >= ENOUGH_CODES:
                seen[at] = mapped(homography, rectangles[at])
            elif (found := fit_frame(darkness, _PAGE_SCALE, frame.box)) is not None:
                seen[at] = mapped(homography, found)
                placement = placement.plus(rectangles[at], seen[at])
        if len(seen) in (before, len(frames)):
            break
    fits = (
        fit_perspective(rectangles[at], seen[at]) if at in seen else None
        for at in range(len(frames))
    )
    return upright, list(fits)


def _typed_in(
    frames: Sequence[_Frame], fits: Sequence[Homography | None], texts: Sequence[TypedText]
) -> list[list[TypedText]]:
    """The text that a PDF editor put in each frame. Each piece goes where most of it is."""
    typed: list[list[TypedText]] = [[] for _ in frames]
    if not texts or not frames:
        return typed
    places = np.array([text.place for text in texts])
    shared = np.zeros((len(frames), len(texts)))
    for at, ((_, box, _), fit) in enumerate(zip(frames, fits, strict=True)):
        if fit is not None:
            outline = mapped(fit, corners(box.x, box.y, box.width, box.height))
            low = np.maximum(places[:, :2], outline.min(axis=0))
            high = np.minimum(places[:, 2:], outline.max(axis=0))
            shared[at] = (high - low).clip(0).prod(axis=1)
    areas = (places[:, 2:] - places[:, :2]).prod(axis=1)
    for text, area, overlaps in zip(texts, areas, shared.T, strict=True):
        at = int(overlaps.argmax())
        is_printed = frames[at].box.bubbles and not text.annotation
        if overlaps[at] > area / 5 and text.text.strip() and not is_printed:
            typed[at].append(text)
    return typed


def _read_frame(
    scan: Image.Image, fit: Homography, frame: _Frame, texts: Sequence[TypedText]
) -> tuple[Image.Image, ReadFrame]:
    """The frame's picture, and what it holds."""
    box, is_essay = frame.box, frame.holds == "essay"
    margin, scale = (_ESSAY_MARGIN, _PAGE_SCALE) if is_essay else (_MARGIN, _BOX_SCALE)
    area = box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin
    picture = cut_out(scan, fit, area, scale)
    darkness = darkness_of(picture, scale)

    def inside(inset: float) -> tuple[slice, slice]:
        edge = round((margin + inset) * scale)
        return slice(edge, -edge), slice(edge, -edge)

    state: BoxState
    suggestion, confidence = "", 0.0
    ink = _essay_ink(darkness[inside(2)], scale) if is_essay else _inked(darkness[inside(1)], 4)
    if is_essay:
        state = "essay" if ink.sum() > 6 else "empty"
    elif box.bubbles:
        several = frame.holds == "bubbles"
        state, suggestion = read_bubbles(darkness[inside(0)], scale, box, several=several)
        confidence = float(state == "read")
    else:
        reading = read_box(np.asarray(picture)[inside(_INSET)], is_id=frame.holds == "id")
        state = _STATES[reading.content]
        if frame.holds in ("number", "id"):
            suggestion, confidence = reading.text, reading.confidence
        elif state != "empty":
            state = "unclear"
        if state == "read" and _has_ink_beside(darkness[inside(1)[0]], scale):
            state = "unclear"
    if texts and (state == "empty" or not box.bubbles):
        suggestion = " ".join(text.text.strip() for text in texts)
        if state == "empty":
            _write_out(picture, suggestion, round((margin + 1) * scale))
        state, confidence = "essay" if is_essay else "read", 1.0
    return _brightened(picture), ReadFrame(
        "", state, BLANK if state == "empty" else suggestion, confidence, _ink_map(ink)
    )


def _has_ink_beside(darkness: Darkness, scale: int) -> bool:
    """Whether anything, such as a minus sign, is written just left or right of the frame."""
    near, far = (round((_MARGIN - distance) * scale) for distance in _BESIDE)
    strips = darkness[:, far:near], darkness[:, -near:-far]
    # A stroke runs right across a strip or along it, as a speck of dust does not.
    inked = (strip > max(0.15, float(darkness.max()) / 3) for strip in strips)
    return any(ink.any(axis=0).all() or ink.any(axis=1).sum() > 2 * scale for ink in inked)


def _brightened(picture: Image.Image) -> Image.Image:
    """The picture with its paper nearly white, so that one taken in shadow is easy to read."""
    gain = min(max(240 / max(float(np.percentile(np.asarray(picture), 90)), 1), 1), 3)
    return picture.point([min(round(level * gain), 255) for level in range(256)])


def _write_out(picture: Image.Image, text: str, edge: int) -> None:
    """Some PDF editors leave it to the viewer to draw a note, and a person must see it."""
    lines = textwrap.fill(text[:5000], max((picture.width - 2 * edge) // 13, 1))
    ImageDraw.Draw(picture).text((edge, edge), lines, 0, font_size=26)


def _inked(darkness: Darkness, cell: int) -> NDArray[np.bool_]:
    """Which squares of so many pixels have ink in them."""
    dark = darkness > max(0.15, float(darkness.max()) / 3)
    return in_cells(dark.astype(np.float32), cell) > 0.15


def _essay_ink(darkness: Darkness, scale: int) -> NDArray[np.bool_]:
    """Which square millimetres have writing in them, and not only ruled lines or dust."""
    beside = np.minimum(np.roll(darkness, 4, axis=1), np.roll(darkness, -4, axis=1))
    cells = _inked(darkness - beside.clip(0), scale)
    return np.asarray(cells & (spread(np.sum, cells, 2) > 4))


def _ink_map(cells: NDArray[np.bool_]) -> InkMap:
    rows = np.packbits(np.pad(cells, ((0, 0), (4, 4))), axis=1)
    return InkMap(8 * rows.shape[1], rows.tobytes())
