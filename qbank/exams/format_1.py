"""Opening exams that were issued in format 1, which stored keys only as they were printed.

A record is upgraded in memory when it is read, and on disk only when `generate` adds to it. Its
old sheets never gain frozen keys, so their questions are evaluated whenever they are marked.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from hashlib import sha256

import msgspec
from msgspec import Struct, structs

from qbank.errors import QbankError
from qbank.exams.sheet import SIGNIFICANT, FrozenQuestion, IssuedPart, IssuedSheet, PrintedKey, pack
from qbank.questions.language.values import Label, exactly
from qbank.questions.part import Part
from qbank.questions.variant.variant import Draw, Variant

_READY_PAPERS = {
    "b4bb171d57c833cf15a9d5cfea25faa7035b9edf9f9a2274b847d8a655f57a25": "midterm",
    "0508dbf95afad7653697a7d7602710fc109f2bd9350abb260be3685ac592c017": "model-evaluation",
    "82e55335d47198bfe65a5b99fc8728c6c5e1dd365a419622c80909df89e1df05": "supervised-learning",
}
"""By the SHA-256 of their text at the time, since format 1 did not store their names."""


def ready_paper(exam_text: str) -> str:
    """The name of the ready paper that had this text, if any did."""
    text = exam_text.replace("\r\n", "\n")
    return _READY_PAPERS.get(sha256(text.encode()).hexdigest(), "")


class _Question(Struct, array_like=True):
    id: str
    draw: Draw
    keys: tuple[PrintedKey, ...]
    significant: bool = False


def upgraded(
    sheet: IssuedSheet, issued_parts: Callable[[int, Sequence[PrintedKey]], tuple[IssuedPart, ...]]
) -> IssuedSheet:
    """The sheet in format 2. `issued_parts` adds labels and marks to the keys of a slot."""
    questions = tuple(
        FrozenQuestion(
            old.id, old.draw, issued_parts(at, old.keys), (SIGNIFICANT,) if old.significant else ()
        )
        for at, old in enumerate(msgspec.json.decode(sheet.packed, type=tuple[_Question, ...]))
    )
    return msgspec.structs.replace(sheet, packed=pack(questions))


@dataclass(frozen=True, eq=False)
class Format1Variant(Variant):
    """A variant that is evaluated again, and whose printed keys stand if the two disagree."""

    keys: tuple[IssuedPart, ...] = ()

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        parts = super().parts
        if [part.name for part in parts] != [key.name for key in self.keys]:
            raise QbankError(
                f"This qbank gives '{self.template.id}' other parts than it was issued with. "
                "Use the version of qbank that issued the exam."
            )
        return tuple(map(_with_printed_key, parts, self.keys))


def _with_printed_key(part: Part, key: IssuedPart) -> Part:
    """The part, with its key read back from the printed option if they differ."""
    if part.json_value == key.value or key.value is None:
        return part
    if part.kind.numeric:
        ratio = re.fullmatch(r"-?\d+(/\d+)?", key.exact)
        value = Fraction(key.exact) if ratio else exactly(key.value)
        return structs.replace(part, value=value.numerator if value.denominator == 1 else value)
    if part.kind.picks_one:
        options = tuple(
            structs.replace(option, right=key.value in (option.text, str(option.value)))
            for option in part.options
        )
        right = next((option.value for option in options if option.right), Label(key.answer))
        return structs.replace(part, value=right, options=options)
    if part.kind.symbolic:
        from qbank.marking.formulas import key_formula

        return structs.replace(part, value=key_formula(key.answer))
    return part
