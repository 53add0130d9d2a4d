"""A part's marking, as the lists of ranges, options and spellings that another system can hold."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from qbank.marking.diagnose import remark
from qbank.marking.mark import mark_question
from qbank.questions.language.values import Value, as_number
from qbank.questions.part import LmsForm, Part
from qbank.questions.rules import Rules
from qbank.questions.variant.keys import accepted_any_way, mistaken
from qbank.questions.variant.prose import mistake_text
from qbank.questions.variant.routes import is_imprecise
from qbank.questions.variant.variant import Variant
from qbank.render.lms.markup import inline, literal
from qbank.render.terminal.plain import to_plain
from qbank.solver.numbers import (
    NUMBER,
    Number,
    in_units,
    leading_place,
    plain,
    ratio,
    rational,
    rounded,
)

Span: TypeAlias = tuple[Fraction, Fraction]

FINER = 3
"""Bounds are exact for answers with up to this many more places than were asked."""
_RESPELLINGS = (
    (r"(?<=\w)-(?=\w)", " "),
    (r"(?<=\w)-(?=\w)", ""),
    (r"(?<=\w{3}[iy])s(?=e|at|ing)", "z"),
    (r"(?<=\w{3})our", "or"),
)


@dataclass(frozen=True)
class Band:
    """Numbers that earn the same, bounds included. The first band to hold an answer marks it."""

    low: Fraction
    high: Fraction
    credit: Fraction
    why: str = ""
    """Markdown, as in `ListedAnswer`."""


@dataclass(frozen=True)
class ListedAnswer:
    """An option to pick, or a spelling to type."""

    text: str
    html: str
    right: bool
    why: str = ""
    letter: str = ""

    @property
    def listed(self) -> str:
        """Plain text for a drop-down. Solutions name options by their letters."""
        return f"{self.letter}. {self.text}" if self.letter else self.text

    @property
    def shown(self) -> str:
        return f"{self.letter}. {self.html}" if self.letter else self.html


def form_of(part: Part) -> LmsForm:
    return part.kind.lms_form(part)


def digits(number: Fraction) -> str:
    """A bound in full, never with an exponent."""
    # The denominator is made of twos and fives, and has no more of either than it has bits.
    return plain(number, number.denominator.bit_length())


def bands(variant: Variant, part: Part, *, percentages: bool = True) -> list[Band]:
    """The answers that earn something, best first."""
    found = [Band(*each, Fraction(1)) for each in _spans(part, accepted_any_way(variant, part))]
    if part.rules.imprecise > 0:
        why = remark(part, "imprecise")
        found += [
            Band(value, value, part.rules.imprecise, why)
            for value in _coarse(part)
            if not any(band.low <= value <= band.high for band in found)
        ]
    if not part.kind.percent or not percentages:
        return found
    # A bare number above 1 is a percentage.
    above = 1 + _grain(part)
    read = [
        each
        for band in found
        for each in (
            replace(band, high=min(band.high, Fraction(1))),
            replace(band, low=max(100 * band.low, above), high=100 * band.high),
        )
    ]
    return [band for band in read if band.low <= band.high]


def mistake_values(variant: Variant, part: Part) -> list[tuple[Value, str]]:
    """The value that each named mistake gives, and what to tell a student who reached it."""
    found = mistaken(variant, part)
    return [(value, mistake_text(variant, id, part.step)) for id, value in found.items()]


def mistake_bands(variant: Variant, part: Part) -> list[Band]:
    return [
        Band(*span, Fraction(0), why)
        for value, why in mistake_values(variant, part)
        if isinstance(value, NUMBER)
        for span in _spans(part, (value,))
    ]


def _grain(part: Part) -> Fraction:
    return Fraction(1, 10 ** (part.rules.places + FINER))


def _spans(part: Part, targets: tuple[Value, ...]) -> list[Span]:
    if not part.kind.decimal:
        numbers = (rounded(target, 6) for target in targets if isinstance(target, NUMBER))
        return [(number, number) for number in dict.fromkeys(numbers)]
    rules = part.rules
    places = rules.places + FINER
    # However tight the tolerance, a value rounded as asked is right; what lies between is not.
    has_tolerance = rules.tolerance is not None or rules.relative_tolerance is not None
    centres = list(map(as_number, targets))
    found = _stretches(centres, replace(rules, places=places) if has_tolerance else rules, places)
    for printed in dict.fromkeys(in_units(x, rules.places) * 10**FINER for x in centres):
        if not any(low <= printed <= high for low, high in found):
            found.append((printed, printed))
    if targets[0] != 0:
        found = [side for span in found for side in _nonzero(*span)]
    return [(Fraction(low, 10**places), Fraction(high, 10**places)) for low, high in found]


def _nonzero(low: int, high: int) -> list[tuple[int, int]]:
    sides = ((low, min(high, -1)), (max(low, 1), high))
    return [(start, end) for start, end in sides if start <= end]


def _coarse(part: Part) -> list[Fraction]:
    if not part.kind.decimal or part.value == 0:
        return []
    key = rational(part.number)
    units = (Fraction(10) ** -n for n in (max(part.rules.places - 1, 0), leading_place(key) + 2))
    near = {end(key / unit) * unit for unit in units for end in (math.floor, math.ceil)}
    return sorted(value for value in near if is_imprecise(part, value))


def options(variant: Variant, part: Part) -> list[ListedAnswer]:
    """A part's options in printed order. Labels were never printed, so they are sorted."""
    listed = part.options
    if not part.kind.lettered:
        listed = tuple(
            sorted(listed, key=lambda option: (isinstance(option.value, str), option.value))
        )
    named = bool(part.step) and (not part.kind.lettered or not isinstance(part.value, NUMBER))
    right = accepted_any_way(variant, part) if named else ()
    # Any slip on the way can lead to a wrong label, so only a mistake in choosing it is named.
    mistakes = variant.template.mistakes
    wrong = [
        (value, mistake_text(variant, id, part.step))
        for id, value in (mistaken(variant, part) if named else {}).items()
        if part.step in mistakes[id].formulas or part.step in mistakes[id].shows
    ]
    replies = []
    for option in listed:
        why = next((why for value, why in wrong if value == option.value), option.why)
        if option.mistake:
            why = mistake_text(variant, option.mistake, part.step)
        bare = not part.kind.lettered and isinstance(option.value, str)
        text, html = (
            (option.text, literal(option.text))
            if bare
            else (to_plain(option.text), inline(option.text))
        )
        replies.append(
            ListedAnswer(text, html, option.right or option.value in right, why, option.letter)
        )
    return replies


def spellings(variant: Variant, part: Part) -> list[ListedAnswer]:
    """The terms and their usual other spellings, right ones first, as qbank marks them."""
    replies: dict[str, ListedAnswer] = {}
    for option in sorted(part.options, key=lambda option: not option.right):
        for name in (option.text, *option.also):
            for text in _spelt(name):
                marks = {
                    mark.part: mark
                    for mark in mark_question(variant, {part.name: text}, with_accepted=False)
                }
                # A name as the author gave it stands even where typing it is not foreseen.
                if text == name or (marks[part.name].status == "correct") == option.right:
                    why = "" if option.right else option.why
                    replies.setdefault(
                        text.lower(), ListedAnswer(text, literal(text), option.right, why)
                    )
    return list(replies.values())


def _spelt(name: str) -> list[str]:
    forms = [name]
    for pattern, other in _RESPELLINGS:
        forms += [re.sub(pattern, other, form) for form in forms]
    return list(dict.fromkeys(forms))


def _stretches(centres: Iterable[Number], rules: Rules, places: int) -> list[tuple[int, int]]:
    """The stretches that agree with any of the centres, in order, in units of this place."""
    found = [[*map(ratio, (x, rules.margin(x), rounded(x, rules.places)))] for x in centres]
    # Whole numbers of one small unit are far quicker to compare than fractions.
    scale = math.lcm(*[bottom for three in found for _, bottom in three])
    scaled = ([top * scale // bottom for top, bottom in three] for three in found)
    merged: list[tuple[int, int]] = []
    for centre, margin, printed in sorted(scaled):
        low, high = min(centre - margin, printed), max(centre + margin, printed)
        if merged and low <= merged[-1][1]:
            low = merged.pop()[0]
        merged.append((low, high))
    return [(-(-low * 10**places // scale), high * 10**places // scale) for low, high in merged]
