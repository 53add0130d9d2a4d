"""Testing a question over many draws, as a student and a marker would meet it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median_high

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.outline import key_outline, question_outline, solved_outline
from qbank.questions.solve import solve_with
from qbank.questions.template.source import Source
from qbank.questions.template.template import Template, parse_template
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.prose import hints, mistake_text, solution_text, steps_towards
from qbank.questions.variant.quality import Rejection
from qbank.questions.variant.variant import Setting, Variant
from qbank.render.html.convert import to_html
from qbank.render.paper.paper import Heading
from qbank.render.pdf.documents import document_pdf
from qbank.render.terminal.convert import to_terminal

CLASS_SIZE = 10
"""How many draws share a seed, and therefore their class-wide values."""
THOROUGH_EVERY = 10
"""Hints, `solve` and multiple choice are slow and vary little, so one draw in ten tries them."""
_SET_APART = re.compile(r"<(math|code|pre|svg)\b.*?</\1>", re.DOTALL)


@dataclass
class Findings:
    """What `qbank check` reports on one question."""

    id: str
    fault: str = ""
    draws: int = 0
    distinct: int = 0
    rejected: Counter[Rejection] = field(default_factory=Counter)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    answers: dict[str, Counter[str]] = field(default_factory=dict)
    """How often each label or choice was the key."""
    keys: list[tuple[str, ...]] = field(default_factory=list)
    """A numerical's answers on each draw. Different givens may well lead to the same ones."""

    @property
    def distinct_keys(self) -> int:
        return len(set(self.keys))

    @property
    def class_size(self) -> int:
        return min(self.draws, CLASS_SIZE)

    @property
    def keys_in_a_class(self) -> int:
        """How many different keys a typical class gets, its `alike` values being shared."""
        size = self.class_size
        starts = range(0, len(self.keys) - size + 1, size) if self.keys else ()
        return median_high([len(set(self.keys[at : at + size])) for at in starts] or [0])

    @property
    def rejection_rate(self) -> float:
        return self.rejected.total() / max(self.rejected.total() + self.draws, 1)


def sweep(source: Source, draws: int) -> Findings:
    """Render and mark this many draws, stopping at the first fault."""
    found = Findings(source.id)
    try:
        _sweep(parse_template(source), draws, found)
    except QbankError as error:
        found.fault = str(error)
    return found


def try_once(source: Source) -> None:
    """Raise unless a draw of the question renders and its key is marked right."""
    variant = draw_variant(parse_template(source), "")
    texts = [question_outline(variant), solution_text(variant)]
    _render(variant, texts, everywhere=False)
    _check_key(variant)


def _sweep(template: Template, draws: int, found: Findings) -> None:
    seen, made = set(), set()
    names: list[str] = []
    for number in range(draws):
        seed, place = divmod(number, CLASS_SIZE)
        variant = draw_variant(template, str(seed), str(place or ""), rejected=found.rejected)
        if place and names != [part.name for part in variant.parts]:
            raise template.source.fault(
                "ask", "students of one class get different parts: draw the sizes under `alike`"
            )
        names = [part.name for part in variant.parts]
        texts = list(_texts(variant))
        if number % THOROUGH_EVERY == 0:
            texts += _further_texts(variant)
        _render(variant, texts, everywhere=number == 0)
        _check_key(variant)
        _check_other_methods(variant)
        made |= _check_mistakes(variant)
        seen.add(repr(variant.draw))
        found.draws, found.distinct = number + 1, len(seen)
        _tally(variant, found)
    _check_givens_are_shown(template)
    for id in template.mistakes.keys() - made if draws >= 100 else ():
        if template.mistakes[id].when.uses.isdisjoint(_fixed_conventions(template)):
            raise template.source.fault(f"mistake.{id}", "its `when` held on no draw")


def _fixed_conventions(template: Template) -> set[str]:
    """The givens with a default that no draw varies, though an exam may pin another value."""
    draws = template.graph.draws
    return {
        name
        for name, entry in template.graph.givens.items()
        if entry.default is not None and not draws[name].random and not draws[name].uses
    }


def _texts(variant: Variant) -> Iterator[str]:
    yield question_outline(variant)
    # `solution_text` would hide a solution that lacks a value behind the bare steps.
    yield variant.filler.strictly(variant.template.source.solution)
    yield solution_text(variant)
    yield key_outline(variant)


def _further_texts(variant: Variant) -> Iterator[str]:
    template = variant.template
    for part in variant.parts:
        yield from (hint.text for hint in hints(variant, part))
        yield from (mistake_text(variant, id, part.step) for id in mistaken(variant, part))
        yield from (option.why for option in part.options)
    if template.kind != "numerical":
        return
    for part in variant.parts:
        steps = steps_towards(variant, part)
        yield from (step.prompt for step in steps.parts)
        _check_key(steps)
    yield solved_outline(solve_with(template, variant.draw.given).variant)
    for setting in (Setting(pinned=variant.draw.given), Setting(as_choice=True)):
        other = draw_variant(template, repr(variant.draw), setting=setting)
        yield question_outline(other)
        _check_key(other)


def _render(variant: Variant, texts: list[str], *, everywhere: bool) -> None:
    try:
        for text in texts:
            if stray := re.search(r"\$?\\[A-Za-z]{2,}", _SET_APART.sub("", to_html(text))):
                raise QbankError(f"'{stray[0]}' is outside any formula. Is a $ missing?")
        if everywhere:
            from rich.console import Console

            console = Console(width=80)
            console.render_lines(to_terminal("\n\n".join(texts)))
            document_pdf(Heading(variant.template.title), texts)
    except QbankError as error:
        raise variant.template.source.misprint(str(error)) from None


def _check_givens_are_shown(template: Template) -> None:
    """A random given that the question never mentions leaves it with no way to be solved."""
    graph = template.graph
    prompts = (step.entry.ask + " " + step.entry.name for step in graph.steps.values())
    told = " ".join([template.text, *prompts, *map(repr, template.stories.values())])
    words = set(re.findall(r"\w+", " ".join(re.findall(r"<[<%](.*?)[>%]>", told, re.DOTALL))))
    for name in sorted(graph.leading_to(template.ask) - graph.leading_to(words)):
        if name in graph.givens and graph.draws[name].random:
            raise template.source.fault(
                f"given.{name}", f"the question never shows it. Put << {name} >> in its text"
            )


def _check_key(variant: Variant) -> None:
    keyed = [part for part in variant.parts if not part.kind.by_hand]
    marks = mark_question(variant, {part.name: part.answer for part in keyed}, with_accepted=False)
    for part, mark in zip(keyed, marks, strict=False):
        if mark.status != "correct":
            raise variant.template.source.fault(
                f"step.{part.step}" if part.step else "option",
                f"its printed key '{mark.typed}' is marked {mark.status} ({variant.draw.given})",
            )


def _check_other_methods(variant: Variant) -> None:
    for other in variant.other_methods:
        for name, step in other.template.graph.steps.items():
            if step.others and other.values[name] != variant.values[name]:
                cause = f"'{step.formula}' under `or` gives another value ({variant.draw.given})"
                raise variant.template.source.fault(f"step.{name}", cause)


def _check_mistakes(variant: Variant) -> set[str]:
    """Answer the whole question under each mistake, and return those that could be made."""
    template = variant.template
    if not template.mistakes:
        return set()
    whole = variant.with_setting(Setting(template.ask + template.spare))
    wrong = {part.name: mistaken(whole, part) for part in whole.parts}
    # A mistake marked `sometimes` may have given the right answers, and so is not made here.
    made = [id for id in whole.routes.mistaken if any(id in values for values in wrong.values())]
    for id in made:
        answers = {
            part.name: part.as_typed(wrong[part.name].get(id, part.value)) for part in whole.parts
        }
        marked = mark_question(whole, answers, with_accepted=False)
        marks = [mark for mark in marked if id in wrong[mark.part]]
        is_lucky = template.mistakes[id].sometimes and marks[0].status == "correct"
        if id not in {mark.mistake for mark in marks} and not is_lucky:
            taken = marks[0].mistake or marks[0].status
            remedy = "Rule out such draws with a condition under `good`."
            if taken in ("wrong", "unreadable"):
                remedy = (
                    f"A student who types '{marks[0].typed}' would not be told of this mistake. "
                    "Make its formula give a value of the step's kind, name the step under "
                    "`shows`, or rule out such draws with a condition under `good`."
                )
            raise template.source.fault(
                f"mistake.{id}",
                f"its answer to {marks[0].part} is taken for '{taken}' ({variant.draw.given}). "
                + remedy,
            )
    return set(made)


def _tally(variant: Variant, found: Findings) -> None:
    if variant.template.kind == "numerical":
        # A choice's letter changes with the shuffle, so its value is counted.
        keys = (part.answer if part.kind.numeric else str(part.value) for part in variant.parts)
        found.keys.append(tuple(keys))
    for part in variant.parts:
        if part.kind.numeric:
            value = float(part.number)
            low, high = found.ranges.get(part.name, (value, value))
            found.ranges[part.name] = min(low, value), max(high, value)
        elif part.step and not part.kind.symbolic:
            found.answers.setdefault(part.name, Counter())[str(part.value)] += 1
