"""Questions in an instructor's own words: written in the exam file, or reworded there."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.spec.exam import QuestionEntry, RubricPoint
from qbank.questions.language.formula import MissingError
from qbank.questions.template.bank import OWN_TOPIC
from qbank.questions.template.source import Source
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import question_text, solution_text
from qbank.questions.variant.variant import Variant

MINUTES_A_MARK = 1.5
LINES_A_MARK = 3
TRIAL_DRAWS = 6


def inline_source(entry: QuestionEntry, at: int) -> Source:
    """A template for the written question in the entry at this position of `Exam.entries`."""
    rubric = entry.rubric or (RubricPoint("A full and correct answer.", entry.marks or Decimal(1)),)
    marks = float(entry.marks or sum(point.marks for point in rubric))
    points = (f"{{ point = {_quoted(p.point)}, marks = {p.marks} }}" for p in rubric)
    declaration = [
        f"title = {_quoted(entry.title or 'Written answer')}",
        'kind = "written"',
        f"minutes = {min(max(round(marks * MINUTES_A_MARK), 1), 600)}",
        f"lines = {entry.lines or min(max(round(marks * LINES_A_MARK), 3), 60)}",
        f"rubric = [{', '.join(points)}]",
    ]
    template = "\n".join(["+++", *declaration, "+++", entry.text, ""])
    topic = entry.topic[0] if entry.topic else OWN_TOPIC
    return Source(f"own-question-{at + 1}", topic, template, entry.answer, "text")


def _quoted(text: str) -> str:
    """A TOML string, whose escapes are JSON's."""
    return json.dumps(text, ensure_ascii=False)


def check_wording(variant: Variant) -> None:
    """Refuse wording that cannot be filled in, or that hides something which the key needs."""
    template, setting = variant.template, variant.setting
    if not setting.text:
        question_text(variant), solution_text(variant)
        return
    names = ", ".join(template.graph.givens)
    remedy = "Write << tables >> for its tables and figures"
    remedy += f", and << NAME >> for any of {names}." if names else "."
    try:
        question_text(variant)
    except (QbankError, MissingError) as error:
        # The line number in the message is the template's, which this text is not in.
        cause = str(error).removeprefix(template.source.place).lstrip(":0123456789 ")
        raise QbankError(f"in 'text', {cause} {remedy}") from error
    needs_story = template.kind != "numerical" and len(template.stories) > 1
    if needs_story and not setting.story and "story." not in setting.text:
        raise QbankError(
            f"the answer to '{template.id}' depends on its story, so 'text' needs one. Set "
            f"'story' to one of {', '.join(template.stories)}."
        )
    others = [draw_variant(template, str(n), setting=setting) for n in range(TRIAL_DRAWS)]
    given = variant.draw.given
    changes = [{name: other.draw.given[name]} for other in others for name in given]
    hidden = [name for name in given if any(_hides(variant, c) for c in changes if name in c)]
    # Some givens, such as two lists of one length, can only change together.
    if not hidden and any(_hides(variant, other.draw.given) for other in others):
        hidden = list(given)
    if hidden:
        raise QbankError(
            f"'text' does not show {', '.join(hidden)}, which the answers need and which would "
            f"differ between sheets. {remedy} Or fix them for everyone with 'given'."
        )


def _hides(variant: Variant, change: Mapping[str, object]) -> bool:
    """Whether changing these givens changes the key and the usual text, but not the new wording."""
    draw = structs.replace(variant.draw, given={**variant.draw.given, **change})
    changed, usual = (
        Variant(variant.template, draw, variant.setting),
        replace(variant.setting, text=""),
    )
    with suppress(QbankError, MissingError):  # Givens from two draws need not fit together.
        return (
            _shown(changed) == _shown(variant)
            and [part.answer for part in changed.parts] != [part.answer for part in variant.parts]
            and _shown(changed.with_setting(usual)) != _shown(variant.with_setting(usual))
        )
    return False


def _shown(variant: Variant) -> list[str]:
    return [question_text(variant), *(part.prompt for part in variant.parts)]
