"""Questions and their parts, in the words that a teacher knows them by."""

from collections.abc import Iterator
from typing import NamedTuple

from qbank.exams.record import Record
from qbank.questions.part import Part
from qbank.questions.text.working import capitalised
from qbank.questions.variant.variant import Variant


class Names(NamedTuple):
    titles: dict[str, str]
    """Plain text, by question id."""
    parts: dict[tuple[str, str], str]
    """Markdown, by question id and part name. Only a numerical question's parts have names."""


def names_in(record: Record) -> Names:
    """Where a name depends on the story, it is worded as on the first sheet that has the part."""
    names = Names({}, {})
    for variant in _examples(record):
        template = variant.template
        names.titles[template.id] = template.title
        for part in variant.parts:
            if part.step:
                names.parts.setdefault((template.id, part.name), _part_name(variant, part))
    return names


def _examples(record: Record) -> Iterator[Variant]:
    """One variant for each question and set of parts."""
    seen = set()
    for sheet in record.sheets:
        for at, dealt in enumerate(sheet.questions):
            shape = dealt.id, tuple(key.name for key in dealt.parts)
            if shape not in seen:
                seen.add(shape)
                yield record.blueprint.question(at, dealt).variant


def _part_name(variant: Variant, part: Part) -> str:
    """A step's own `ask` may quote one sheet's numbers, so the step's name is used instead."""
    step = variant.template.graph.steps[part.step]
    if not step.entry.ask:
        return part.prompt
    name = capitalised(variant.filler.fill(step.name))
    return name if part.index is None else f"{name} ({part.index + 1})"
