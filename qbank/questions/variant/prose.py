"""A variant's question, solution and hints, as Markdown."""

import re
from dataclasses import replace
from typing import NamedTuple

from qbank.questions.display import escape, show
from qbank.questions.language.formula import MissingError
from qbank.questions.language.values import Missing, Value
from qbank.questions.part import Part
from qbank.questions.template.graph import Step
from qbank.questions.text.figure import with_pictures
from qbank.questions.text.working import MOST_LINES
from qbank.questions.variant.concept import ITEMS
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import plain
from qbank.words import plural

_WIDE_GAP = re.compile(r"\n\s+\n")
_TABLE_OR_FIGURE = re.compile(r"(?m)^(?:(?:\|.*\n?)+|```[^`]*```|\$\$[^$]*\$\$)")


def _paragraphs(*texts: str) -> str:
    return _WIDE_GAP.sub("\n\n", "\n\n".join(filter(None, texts))).strip()


def question_text(variant: Variant) -> str:
    filled = variant.filler.strictly(variant.template.text)
    text = _paragraphs(with_pictures(filled, variant.template.source.pictures))
    if not variant.setting.text:
        return text
    data = "\n\n".join(found[0] for found in _TABLE_OR_FIGURE.finditer(text))
    return _paragraphs(variant.filler.fill(variant.setting.text, tables=f"\n\n{data}\n\n"))


def solution_text(variant: Variant, *, rubric: bool = True) -> str:
    template, filler = variant.template, variant.filler
    try:
        written = with_pictures(filler.fill(template.source.solution), template.source.pictures)
    except MissingError:
        written = ""  # the explanation needs a quantity that the user's own numbers do not give
    if template.kind == "numerical":
        return _paragraphs(written or filler.work(*template.graph.steps))
    if template.kind == "concept":
        return _paragraphs(written, *_reasons(variant))
    if not rubric or template.card:
        return _paragraphs(written)
    points = (
        f"- {point.point} ({plain(point.marks)} {plural('mark', point.marks)})"
        for point in variant.parts[0].rubric
    )
    return _paragraphs(written, "**What earns the marks**", "\n".join(points))


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _reasons(variant: Variant) -> list[str]:
    """Paragraphs that say why each option of a concept question is right or wrong."""
    part, form = variant.parts[0], variant.template.form
    if form == "match":
        items = (variant.template.options[int(i)] for i in variant.draw.options[ITEMS])
        fill = variant.filler.fill
        pairs = zip(variant.parts, items, strict=True)
        return [
            "\n".join(
                f"- {part.prompt.rstrip('.')} → **{part.value}.** "
                f"{_sentence(fill(item.match))} {fill(item.why)}"
                for part, item in pairs
            )
        ]
    if form == "order":
        steps = sorted(part.options, key=lambda option: part.letters.index(option.letter))
        lines = (
            f"{n}. **{o.letter}.** {_sentence(o.text)} {o.why}" for n, o in enumerate(steps, 1)
        )
        return ["\n".join(lines)]
    right = [option for option in part.options if option.right]
    wrong = [option for option in part.options if not option.right]
    rejections = "\n".join(f"- {option.rejection}" for option in wrong if option.why)
    if form == "term":
        return [f"The term is **{escape(right[0].text)}**. {right[0].why}", rejections]
    return [*(f"**{o.letter} is right:** {_sentence(o.text)} {o.why}" for o in right), rejections]


def mistake_text(variant: Variant, mistake: str, part: str = "") -> str:
    try:
        return variant.filler.fill(variant.template.mistakes[mistake].say, part=part)
    except MissingError:
        return f"It looks as if you {variant.template.mistakes[mistake].did}."


class Hint(NamedTuple):
    text: str
    """Markdown."""
    is_formula: bool = False


def hints(variant: Variant, part: Part) -> tuple[Hint, ...]:
    """Hints in rising order: the idea, the formula, then the formula with the numbers in."""
    if not part.step:
        return tuple(map(Hint, part.kind.hints(part)))
    filler, steps, values = variant.filler, variant.template.graph.steps, variant.values
    step = steps[part.step]
    working = filler.working(step)
    earlier = [
        steps[name] for name in steps if name in step.formula.uses and steps[name].entry.name
    ]
    idea = filler.fill(step.entry.hint)
    if earlier and not idea:
        idea = f"You need the {' and the '.join(filler.fill(used.name) for used in earlier)}."
    formula = working.formula(values)
    # A count that is defined in words is computed by bookkeeping, such as an index plus one.
    counted_in_words = not step.kind.decimal and step.entry.formula and not step.entry.symbol
    has_arithmetic = step.kind.numeric and not counted_in_words
    numbers = working.substitution(values, filler.places)
    substituted = numbers.line(part.index)[0] if has_arithmetic else ""
    general = working.symbol(values, None if part.index is None else "i")
    known = " ".join(
        f"{filler.title(used)}: {show(value, filler.places)}."
        for used in earlier
        if _is_askable(used, value := values[used.id]) and used.kind.numeric
    )
    found = [Hint(idea)] if idea else []
    if formula:
        found.append(Hint(f"${general} = {formula}$", is_formula=True))
    if substituted:
        found.append(
            Hint(f"${working.symbol(values, part.index)} = {substituted}$", is_formula=True)
        )
    elif known:
        found.append(Hint(f"Work from this. {known}"))
    return tuple(found)


def _is_askable(step: Step, value: Value) -> bool:
    if not step.entry.name or isinstance(value, Missing):
        return False
    items = value if isinstance(value, tuple) else (value,)
    if step.kind.numeric:
        return all(map(step.kind.fits, items)) and 0 < len(items) <= MOST_LINES
    return not step.kind.symbolic and not isinstance(value, tuple)


def steps_towards(variant: Variant, part: Part) -> Variant:
    """The same numbers, asking for each named step that leads to the part, and then the part."""
    if not part.step:
        return variant
    graph = variant.template.graph
    earlier = [
        name
        for name, step in graph.steps.items()
        if name in graph.ancestors[part.step] and _is_askable(step, variant.values[name])
    ]
    orders = {
        name: order
        for name, order in variant.draw.options.items()
        if name in graph.steps and graph.steps[name].kind.one_letter
    }
    setting = replace(variant.setting, parts=(*earlier, part.name), as_choice=False)
    return variant.with_setting(setting, orders)
