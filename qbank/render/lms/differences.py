"""Where Moodle or Canvas cannot mark as qbank does, in words for the instructor."""

from collections.abc import Iterator

from qbank.questions.part import Part
from qbank.render.lms.answers import form_of
from qbank.render.lms.moodle import question_type
from qbank.render.lms.qti import PLACES, shift
from qbank.render.lms.quiz import ExportedVariant, LmsQuiz


def described(quiz: LmsQuiz, target: str) -> list[str]:
    """A sentence for each difference, with the questions that it affects."""
    touched: dict[str, dict[str, None]] = {}
    for group in quiz.groups:
        for drawn in group.variants:
            for difference in drawn.differences[target]:
                question = f"{group.name} {drawn.template.id}"
                touched.setdefault(difference, {})[question] = None
    return [f"{text} In: {', '.join(questions)}." for text, questions in touched.items()]


def in_moodle(exported: ExportedVariant) -> Iterator[str]:
    kind, parts = question_type(exported), [asked.part for asked in exported.parts]
    if any(part.kind.symbolic for part in parts):
        yield (
            "A formula answer cannot be marked automatically, so the whole question is an essay "
            "to mark by hand, with the keys in its information for graders."
        )
    if kind == "essay":
        return
    yield from _in_both(exported)
    if kind == "ordering":
        yield "Ordering questions need Moodle 4.4 or later, or the Ordering plugin."
    for part in parts:
        if form_of(part) == "multiple" and len(part.letters) > 1:
            yield (
                "All-or-nothing multiple choice cannot be expressed: some of the right options, "
                "with no wrong one, earn their share of the marks."
            )
        if part.kind.decimal and (part.rules.imprecise * 100).denominator > 1:
            yield "The credit for an imprecise answer is rounded to a whole percentage."


def in_canvas(exported: ExportedVariant) -> Iterator[str]:
    yield from _in_both(exported)
    for part in (asked.part for asked in exported.parts):
        if part.kind.symbolic:
            yield "A formula answer cannot be marked automatically: it is an essay to mark by hand."
        if form_of(part) == "multiple" and len(part.letters) > 1:
            yield (
                "All-or-nothing multiple choice cannot be expressed: each right tick earns a "
                "share of the marks, and each wrong tick loses one."
            )
        if form_of(part) == "order":
            yield "All-or-nothing ordering cannot be expressed: each right place earns a share."
        if part.kind.decimal and 0 < part.rules.imprecise < 1:
            yield (
                "Part credit for an imprecise answer (half credit by default) cannot be "
                "expressed: it earns nothing."
            )
        if shift(part):
            yield (
                f"Canvas keeps {PLACES} decimal places, so an answer that needs more is asked "
                "for multiplied by a power of ten."
            )


def _in_both(exported: ExportedVariant) -> Iterator[str]:
    numbers = sum(asked.part.kind.numeric for asked in exported.parts)
    for part in (asked.part for asked in exported.parts):
        form, rules = form_of(part), part.rules
        if form == "essay":
            continue
        if rules.follow_through > 0 and _follows(exported, part):
            yield (
                "Follow-through cannot be expressed: an answer worked correctly from an earlier "
                "wrong one earns nothing."
            )
        if part.kind.decimal and rules.imprecise > 0:
            yield (
                "Part credit for rounding too early (half credit by default) cannot be expressed: "
                "such an answer earns nothing."
            )
        if part.kind.numeric and rules.repeated > 0 and numbers > 1:
            yield (
                "Part credit for a repeated slip (half credit by default) cannot be expressed: "
                "the slip costs every part in which it is made."
            )
        if form == "text":
            yield (
                "Typo forgiveness cannot be expressed: only the term, its synonyms and their "
                "unhyphenated and American spellings are accepted, in any case."
            )
        if form == "choice" and not part.kind.lettered:
            yield "A label is picked from those in the question, and not typed."
        if rules.correct != 1 or rules.wrong or rules.blank or rules.imprecise < 0:
            yield (
                "The credits for correct, wrong and blank answers, and any penalty, are not "
                "exported: a right answer earns full marks and the others nothing."
            )


def _follows(exported: ExportedVariant, part: Part) -> bool:
    earlier = exported.variant.template.graph.ancestors[part.step] if part.step else frozenset()
    return any(asked.part.step in earlier for asked in exported.parts)


TARGETS = {"moodle": in_moodle, "canvas": in_canvas}
