"""The picture files that a question shows, read from its bank and made ready to print."""

import re
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

from qbank.errors import TemplateError
from qbank.questions.template.source import Picture

PICTURE = re.compile(r"!\[([^\[\]\n]{0,200})\]\(([^()\n]{0,300})\)")
"""Markdown's way to show a picture: its description, then its file."""
MOST_PICTURES = 10
LARGEST_FILE = 10_000_000
MOST_PIXELS = 50_000_000
LONGEST_SIDE = 1400
"""Pixels that are kept, which is about 300 to the inch at the widest that a picture prints."""
_LARGEST_PNG = 400_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def picture_bytes(name: str, folders: tuple[Path, ...], within: Path) -> bytes:
    """The file from the first folder that has it. No name or link may lead out of `within`."""
    if re.match(r"[a-zA-Z]+:|[/\\]", name) or "\0" in unquote(name):
        raise TemplateError(f"the picture '{name}' is not a file of this folder. Copy it in")
    paths = [(folder / unquote(name)).resolve() for folder in folders]
    inside = [path for path in paths if path.is_relative_to(within.resolve())]
    for path in inside:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(LARGEST_FILE + 1)
    if len(inside) < len(paths):
        raise TemplateError(f"the picture '{name}' is outside {within}. Copy it in")
    raise TemplateError(f"the picture '{name}' is not in {within}")


def prepared(name: str, raw: bytes) -> Picture:
    """The picture upright, on white, small enough to go in every sheet, and without metadata."""
    from PIL import Image, ImageOps

    too_large = TemplateError(
        f"the picture '{name}' is over {LARGEST_FILE // 10**6} MB or {MOST_PIXELS // 10**6} "
        "million pixels, which is the limit. Save a smaller copy"
    )
    if len(raw) > LARGEST_FILE:
        raise too_large
    try:
        with Image.open(BytesIO(raw), formats=_FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_large
            is_photo = opened.format in ("JPEG", "MPO")
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):  # Converting 16-bit grey would clip it to white.
                image = image.point(lambda grey: grey / 256)
            image = image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise TemplateError(
            f"the picture '{name}' is not a whole PNG, JPEG, GIF or WebP. Save it as a PNG"
        ) from None
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image)
    saved = BytesIO()
    if not is_photo:
        flat.save(saved, "PNG")
    if is_photo or saved.tell() > _LARGEST_PNG:
        saved = BytesIO()
        flat.save(saved, "JPEG", quality=88)
    return Picture(name, saved.getvalue(), flat.width, flat.height)


def read_pictures(bank: Path, texts: dict[Path, str]) -> tuple[Picture, ...]:
    """The pictures that these files show. Each is looked for beside its file, then in the bank."""
    found: dict[str, Picture] = {}
    for path, text in texts.items():
        for shown in PICTURE.finditer(text):
            name = shown[2]
            try:
                if name not in found:
                    found[name] = prepared(name, picture_bytes(name, (path.parent, bank), bank))
                if len(found) > MOST_PICTURES:
                    raise TemplateError(f"a question may show {MOST_PICTURES} pictures at most")
            except TemplateError as error:
                line = text.count("\n", 0, shown.start()) + 1
                raise TemplateError(f"{path}:{line}: {error}.") from None
    return tuple(found.values())
