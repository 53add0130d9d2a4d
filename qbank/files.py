"""Reading users' text, and writing files so that none is ever seen half written."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from qbank.errors import QbankError

# The time and memory that tomllib takes grow with the square of a key's parts.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){50}""")


def decode(raw: bytes, place: str) -> str:
    """Text as editors and spreadsheets save it."""
    from charset_normalizer import from_bytes

    # Short answers full of symbols look like noise, so no amount of it rules an encoding out.
    matches = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    # Valid Unicode is no accident, though its minus signs can also pass for cp1252 letters.
    best = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if best is None:
        raise QbankError(f"{place}: this is not a text file. Save it as UTF-8 text.")
    return str(best)


def parse_toml(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Whatever is wrong with the text, the error is a `ValueError`."""
    if _LONG_KEY.search(text):
        raise ValueError("a key has too many dots")
    try:
        return tomllib.loads(text, parse_float=parse_float)
    except RecursionError:
        raise ValueError("its brackets are nested too deeply") from None
    except ArithmeticError:
        raise ValueError("a number is too large") from None


def write_atomically(
    path: Path, content: bytes | str | Iterator[bytes], *, durable: bool = False
) -> None:
    """Replace `path` in one step. `durable` also outlasts a power cut, at the cost of a flush."""
    if isinstance(content, str):
        content = content.encode(errors="replace")
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.qbank-draft")
    try:
        with draft.open("wb") as file:
            file.writelines(content if isinstance(content, Iterator) else [content])
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise QbankError(
            f"{path}: could not be written ({error.strerror}). Close it if it is open in another "
            "program, check that the disk has room, and run the command again."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def clear_drafts(folder: Path) -> None:
    """Remove what a killed `write_atomically` left here. Nothing else may be writing."""
    for draft in folder.glob(".*.qbank-draft"):
        draft.unlink()
