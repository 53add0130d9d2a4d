"""Each question's text and worked solution as HTML, which feedback cuts from the solutions page.

The page sets each fragment between two `CUT` comments, and ends with a seal: a key for each
question, then a checksum. This only saves time. A question that has been amended since, or whose
page is missing, edited or unsealed, is rendered afresh and reads the same.
"""

import zlib
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from qbank.exams.printing.paper import set_out
from qbank.exams.sheet import SetQuestion
from qbank.render.html.convert import to_html

CUT = b"<!--fragment-->"
"""No question or answer can hold this, since their text is escaped."""
_SEAL = b"<!--seal "


class Fragment(NamedTuple):
    """One question of one sheet, as HTML in UTF-8."""

    text: bytes
    solution: bytes


def sealed_page(solutions_page: str, questions: Sequence[SetQuestion]) -> bytes:
    """A sheet's page of worked solutions, with the seal that lets feedback reuse it."""
    page = solutions_page.encode(errors="replace") + _SEAL + b" ".join(map(_key, questions))
    return page + _checksum(page)


def load_fragments(solutions_page: Path, questions: Sequence[SetQuestion]) -> list[Fragment]:
    """A fragment for each question: from the page where it has one, and otherwise afresh."""
    try:
        kept = _cut_out(solutions_page.read_bytes())
    except OSError:
        kept = {}
    return [kept.get(_key(question)) or _rendered(question) for question in questions]


def _cut_out(page: bytes) -> dict[bytes, Fragment]:
    """The page's fragments by their keys, or none unless its seal is whole."""
    end = page.rfind(b" ")
    if page[end:] != _checksum(memoryview(page)[:end]):
        return {}
    keys, pieces = page[page.rfind(_SEAL) + len(_SEAL) : end].split(), page.split(CUT)
    return dict(zip(keys, map(Fragment, pieces[1::4], pieces[3::4]), strict=True))


def _checksum(content: bytes | memoryview) -> bytes:
    """The end of the seal."""
    return b" %08x-->\n" % zlib.crc32(content)


def _rendered(question: SetQuestion) -> Fragment:
    problem = set_out(question)
    text, solution = to_html(problem.text), to_html(problem.solution)
    return Fragment(text.encode(errors="replace"), solution.encode(errors="replace"))


def _key(question: SetQuestion) -> bytes:
    """A hash of all that a fragment depends on. Tolerances and credits are not among that."""
    variant, setting = question.variant, question.variant.setting
    # A model answer quotes the marks if its rubric is scaled.
    marks = str(question.marks) if variant.template.rubric else ""
    asked = (setting.parts, setting.rules.places, setting.text, marks)
    basis = (qbank_version(), variant.template.digest, variant.draw, asked)
    return sha256(msgspec.json.encode(basis)).hexdigest()[:16].encode()


@cache
def qbank_version() -> str:
    from importlib.metadata import version

    return version("qbank")
