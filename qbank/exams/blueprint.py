"""What all the sheets of an exam share. It is small, so it is what worker processes are sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from msgspec import Struct

from qbank.exams.sheet import Dealt, IssuedVariant, KeyedPart, SetQuestion
from qbank.exams.spec import Entry, Exam
from qbank.questions.template.source import Source
from qbank.questions.template.template import Template, parse_template
from qbank.questions.variant.variant import Setting
from qbank.render.paper.paper import part_label


class Slot(Struct, frozen=True):
    """A numbered place on every sheet, and the questions that may fill it."""

    section: int
    """A position in `Exam.sections`, as `entry` is in `Exam.entries`."""
    entry: int
    pool: tuple[str, ...]
    usual_marks: str
    """The fraction that it is worth if the exam file does not say."""


@dataclass(frozen=True)
class Blueprint:
    exam: Exam
    seed: str
    slots: tuple[Slot, ...]
    sources: Mapping[str, Source]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """The exam file's entry for each slot."""
        entries = self.exam.entries
        return tuple(entries[slot.entry] for slot in self.slots)

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        return tuple(entry.setting(self.exam.rules) for entry in self.entries)

    def template(self, id: str) -> Template:
        return parse_template(self.sources[id])

    def keyed(self, questions: Sequence[Dealt]) -> tuple[tuple[KeyedPart, ...], ...]:
        """Each question's labels, marks and frozen keys. Nothing is worked, so this is quick."""
        return tuple(self._keyed(index, dealt) for index, dealt in enumerate(questions))

    def question(self, index: int, dealt: Dealt) -> SetQuestion:
        """The question at a position from 0, rebuilt with no randomness."""
        variant = IssuedVariant(
            self.template(dealt.id), dealt.draw, dealt.as_set(self.settings[index]), dealt.keys
        )
        return SetQuestion(index + 1, self.slots[index].section, variant, self._keyed(index, dealt))

    def questions(self, questions: Sequence[Dealt]) -> tuple[SetQuestion, ...]:
        return tuple(self.question(index, dealt) for index, dealt in enumerate(questions))

    def _keyed(self, index: int, dealt: Dealt) -> tuple[KeyedPart, ...]:
        entry = self.entries[index]
        names = [key.name for key in dealt.keys]
        marks = share_marks(entry, names, Fraction(self.slots[index].usual_marks))
        return tuple(
            KeyedPart(
                part_label(index + 1, at), dealt.id, key, marks[at], entry.about(key.name).void
            )
            for at, key in enumerate(dealt.keys)
        )


def share_marks(entry: Entry, names: Sequence[str], usual: Fraction) -> list[Fraction]:
    """Parts with marks of their own keep them; the rest share what is left equally."""
    own = [entry.about(name).marks for name in names]
    if entry.marks is None:
        share = usual / len(names)
    else:
        left = Fraction(entry.marks) - sum(Fraction(marks) for marks in own if marks is not None)
        share = left / max(own.count(None), 1)
    return [share if marks is None else Fraction(marks) for marks in own]
