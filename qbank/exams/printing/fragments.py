"""Each sheet's questions and worked solutions as HTML, kept at issue for feedback to reuse.

The files only save time. A question that has been amended since, or whose file is missing or
damaged, is rendered afresh and reads the same.
"""

import gzip
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from qbank.exams.printing.paper import set_out
from qbank.exams.record import INSTRUCTOR
from qbank.exams.sheet import SetQuestion
from qbank.render.html.convert import to_html
from qbank.render.paper.paper import Options, Problem

FRAGMENTS = Path(INSTRUCTOR, "fragments")


class Fragment(Struct, frozen=True):
    """One question of one sheet. `text` and `solution` are HTML, and prompts are Markdown."""

    title: str
    text: str
    solution: str
    shared_options: Options
    prompts: tuple[str, ...]
    options: tuple[Options, ...]
    """Each part's own options, which are empty where the parts share theirs."""


_FILE = msgspec.json.Decoder(dict[str, Fragment])


def fragments_path(stem: str) -> Path:
    """The file of the sheet with this file name, from the exam's folder."""
    return FRAGMENTS / f"{stem}.json.gz"


def packed_fragments(questions: Sequence[SetQuestion], problems: Sequence[Problem]) -> bytes:
    """The file's content, for a sheet's questions and the problems that were set out from them."""
    fragments = dict(zip(map(_key, questions), map(_fragment, problems), strict=True))
    return gzip.compress(msgspec.json.encode(fragments), compresslevel=1, mtime=0)


def load_fragments(path: Path, questions: Sequence[SetQuestion]) -> list[Fragment]:
    """A fragment for each question: from the file where it has one, and otherwise afresh."""
    try:
        kept = _FILE.decode(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, zlib.error, msgspec.DecodeError):
        kept = {}
    return [kept.get(_key(question)) or _fragment(set_out(question)) for question in questions]


def _fragment(problem: Problem) -> Fragment:
    shared = problem.shared_options
    return Fragment(
        title=problem.title,
        text=to_html(problem.text),
        solution=to_html(problem.solution),
        shared_options=shared,
        prompts=tuple(item.part.prompt for item in problem.parts),
        options=tuple(() if shared else item.options for item in problem.parts),
    )


def _key(question: SetQuestion) -> str:
    """All that a fragment depends on. A model answer quotes the marks if its rubric is scaled."""
    marks = question.marks if question.rubric_marks else ""
    return f"{qbank_version()} {question.variant.fingerprint} {marks}"


@cache
def qbank_version() -> str:
    from importlib.metadata import version

    return version("qbank")
