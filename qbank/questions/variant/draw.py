"""Drawing a variant: the first random draw that is good."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from qbank.errors import QbankError, TemplateError, did_you_mean
from qbank.questions.language.formula import STREAM, Formula
from qbank.questions.language.stream import Stream
from qbank.questions.language.values import Missing, Names, Value, to_json
from qbank.questions.rules import Rules
from qbank.questions.template.template import PLAIN, Template
from qbank.questions.variant.concept import draw_options
from qbank.questions.variant.evaluation import apply, holds
from qbank.questions.variant.givens import default_givens, invalid, misfit, read_givens
from qbank.questions.variant.numerical import draw_choices
from qbank.questions.variant.option_order import in_place, names_letters
from qbank.questions.variant.quality import (
    Rejection,
    flaw,
    flaw_on_paper,
    out_of_range,
    unmet_condition,
)
from qbank.questions.variant.variant import Draw, Setting, Variant
from qbank.solver.limits import MOST_WORK, metered, running_low

MOST_ATTEMPTS = 2000
MOST_PINNED_ATTEMPTS = 200
MOST_REPEATS = 4
"""A draw round pinned numbers that recurs more often shows that little is left to draw."""
MOST_PARTS = 100
MOST_COARSER = 20
"""Good draws to try for one that is also good under an exam's own rules."""
_USUAL = Setting()


class _Sampler:
    """Random givens for one student. Each has its own stream, so none disturbs another."""

    def __init__(
        self,
        template: Template,
        seed: str = "",
        student: str = "",
        occurrence: int = 0,
        pinned: Names | None = None,
        story: str | None = None,
    ) -> None:
        self.template, self.graph = template, template.graph
        self.key = (seed, student, template.id, occurrence)
        self.fixed = dict(pinned or {})
        own = self.fixed.keys() & self.graph.givens.keys()
        self.own_numbers = bool(own)
        # Pinning a convention or a class-wide size alone leaves the data to be drawn.
        data = any(self.graph.givens[name].default is None for name in own - self.graph.alike)
        if data:
            self.fixed = self._conventions(story) | self.fixed
        for name, formula in self.graph.draws.items():
            if name in self.graph.alike and name not in self.fixed:
                whole_class: dict[str, Any] = {STREAM: Stream(seed, template.id, occurrence, name)}
                self.fixed[name] = apply(template, name, formula, self.fixed | whole_class)
        # A story's words may not suit someone else's data, though they suit a pinned setting.
        self.story = self._story(story or (PLAIN if data and PLAIN in template.stories else None))
        self.fixed |= _story_fields(template, self.story)

    def stream(self, *purpose: object) -> Stream:
        return Stream(*self.key, *purpose)

    def _conventions(self, story: str | None) -> Names:
        """The defaults that `solve` would take, except where a chosen story has its own."""
        return {
            name: value
            for name, value in default_givens(self.template, example_givens(self.template)).items()
            if story in (None, PLAIN)
            or not any(used.startswith("story.") for used in self.graph.draws[name].uses)
        }

    def _story(self, chosen: str | None) -> str | None:
        stories, when = self.template.stories, self.graph.stories
        if chosen is not None and chosen not in stories:
            hint = did_you_mean(chosen, stories) or f" It has {', '.join(stories) or 'none'}."
            raise QbankError(f"{self.template.id} has no story '{chosen}'.{hint}")
        if chosen is not None or not stories:
            return chosen
        fitting = [
            name
            for name in stories
            if name != PLAIN
            and (name not in when or holds(self.template, f"story.{name}", when[name], self.fixed))
        ]
        if not fitting and PLAIN not in stories:
            raise self.template.source.fault("story", "no story's `when` holds")
        return self.stream("<story>").choice(fitting) if fitting else PLAIN

    def attempts(
        self, most: int, rejected: Counter[Rejection], *, good: bool = False
    ) -> Iterator[Names]:
        """Valid givens with their `draw` values. If `good`, those meeting the early conditions."""
        for attempt in range(most):
            if attempt and running_low():
                return
            names = dict(self.fixed)
            if rejection := self._fill(names, attempt, good):
                rejected[rejection] += 1
            else:
                yield names

    def _fill(self, names: dict[str, Any], attempt: int, good: bool) -> Rejection | None:
        """Add the values that are not fixed to `names`, stopping at the first reason to reject."""
        for name, formula in self.graph.draws.items():
            if name not in names:
                names[STREAM] = self.stream(name, attempt) if formula.random else None
                try:
                    names[name] = apply(self.template, name, formula, names)
                except TemplateError:
                    if not self.own_numbers:
                        raise
                    names[name] = Missing("it does not fit the pinned numbers, so pin it as well")
            if name in self.graph.givens and (reason := self._unusable(name, names[name])):
                return Rejection(reason, f"given.{name}")
            conditions = self.graph.good_after.get(name) if good else None
            if conditions and (unmet := unmet_condition(self.template, conditions, names)):
                return unmet
        message = invalid(self.template, names)
        return Rejection(message, "valid", message) if message else None

    def _unusable(self, given: str, value: Value) -> str | None:
        if isinstance(value, Missing):
            return f"{given} cannot be drawn: {value.reason}"
        if self.own_numbers and (wanted := misfit(self.template, given, value)):
            return f"{given} would not be {wanted}, so pin it as well"
        return None

    def frozen(self, names: Names) -> Draw:
        """The givens, story and order of options, in the form that is stored."""
        try:
            given = {name: to_json(names[name]) for name in self.graph.givens}
        except ValueError as error:
            raise self.template.source.fault("given", str(error)) from None
        orders = {
            name: self._option_order(name, step.entry.options)
            for name, step in self.graph.steps.items()
            if isinstance(step.entry.options, dict)
        }
        return Draw(given, self.story, orders)

    def _option_order(self, step: str, options: dict[str, str]) -> tuple[str, ...]:
        ids, texts = list(options), list(options.values())
        if names_letters(texts):
            return tuple(ids)
        shuffled = self.stream(step).shuffled(range(len(ids)))
        return tuple(ids[position] for position in in_place(shuffled, texts))


@lru_cache(maxsize=4096)
def _story_fields(template: Template, story: str | None) -> Names:
    fields = template.stories.get(story or "", {})
    return {f"story.{name}": value for name, value in fields.items()}


@lru_cache(maxsize=1024)
def example_givens(template: Template) -> Names:
    """One draw's givens and class-wide values, to show what shape each has."""
    for names in _Sampler(template).attempts(MOST_ATTEMPTS, Counter()):
        return {n: names[n] for n in (*template.graph.givens, *sorted(template.graph.alike))}
    raise template.source.fault("given", "no draw is valid")


def draw_variant(
    template: Template,
    seed: str,
    student: str = "",
    occurrence: int = 0,
    setting: Setting = _USUAL,
    rejected: Counter[Rejection] | None = None,
) -> Variant:
    """A good variant, the same for the same arguments. `rejected` counts draws passed over."""
    pinned = (
        read_givens(template, setting.pinned, example_givens(template)) if setting.pinned else {}
    )
    if pinned and (message := invalid(template, pinned)):
        raise QbankError(f"{template.id}: {message}.")
    story = setting.story
    # The parts' prompts must not tell a story that the instructor's own wording leaves out.
    if not story and setting.text and "story." not in setting.text and PLAIN in template.stories:
        story = PLAIN
    sampler = _Sampler(template, seed, student, occurrence, pinned, story)
    if template.kind == "concept":
        options = draw_options(template, sampler.story, sampler.stream("<options>"))
        variant = Variant(template, Draw({}, sampler.story, options), setting)
        _refuse_repeated_options(variant)
        return variant
    if template.kind == "written":
        return Variant(template, Draw({}, sampler.story), setting)
    search = _around_pinned if sampler.own_numbers else _first_good
    with metered(5 * MOST_WORK):
        variant = search(sampler, setting, Counter() if rejected is None else rejected)
    if len(variant.parts) > MOST_PARTS:
        raise template.source.fault("ask", f"a question may have {MOST_PARTS} parts at most")
    return _with_choices(sampler, variant) if setting.as_choice else variant


def _refuse_repeated_options(variant: Variant) -> None:
    """With two options alike, a student could pick the right words under the wrong letter."""
    for text, times in Counter(option.text for option in variant.parts[0].options).items():
        if times > 1:
            raise variant.template.source.fault("option", f"'{text}' is offered twice", text)


@lru_cache(maxsize=1024)
def _every_part(template: Template) -> Setting:
    """The setting under which draws are judged, so that the parts asked do not change them."""
    return Setting(template.ask + template.spare)


def _rejection(whole: Variant, names: Names, conditions: Iterable[Formula]) -> Rejection | None:
    unmet = unmet_condition(whole.template, conditions, names | whole.values)
    return unmet or flaw_on_paper(whole) or flaw(whole)


def _first_good(sampler: _Sampler, setting: Setting, rejected: Counter[Rejection]) -> Variant:
    """The first draw that is good under the usual rules and, if one is found, the exam's too."""
    template = sampler.template
    rules = Rules(setting.rules.places, setting.rules.tolerance, setting.rules.relative_tolerance)
    good: list[Variant] = []
    before = rejected.total()
    for names in sampler.attempts(MOST_ATTEMPTS, rejected, good=True):
        whole = Variant(template, sampler.frozen(names), _every_part(template))
        if rejection := _rejection(whole, names, template.graph.good_after.get(None, ())):
            rejected[rejection] += 1
            continue
        good.append(whole.with_setting(setting))
        if rules == _USUAL.rules or not flaw(
            whole.with_setting(replace(whole.setting, rules=rules))
        ):
            return good[-1]
        if len(good) == MOST_COARSER:
            break
    if good:
        return good[0]
    story = f" of the story '{sampler.story}'" if sampler.story else ""
    tally = "; ".join(f"{why.reason} ({n} times)" for why, n in rejected.most_common(3))
    cause = f"none of {rejected.total() - before:,} draws{story} was good: {tally}"
    commonest = rejected.most_common(1)[0][0]
    raise template.source.fault(commonest.key, cause, commonest.clue)


def _around_pinned(sampler: _Sampler, setting: Setting, rejected: Counter[Rejection]) -> Variant:
    """A variant with the pinned numbers. These need only be valid; the rest is good if possible."""
    template = sampler.template
    workable: list[Variant] = []
    tried: Counter[str] = Counter()
    for names in sampler.attempts(MOST_PINNED_ATTEMPTS, rejected):
        draw = sampler.frozen(names)
        tried[repr(draw)] += 1
        if tried[repr(draw)] > MOST_REPEATS:
            break
        if tried[repr(draw)] > 1:
            continue
        variant = Variant(template, draw, setting)
        if rejection := _unworkable(variant):
            rejected[rejection] += 1
        elif _rejection(variant.with_setting(_every_part(template)), names, template.graph.good):
            workable.append(variant)
        else:
            return variant
    if workable:
        return workable[0]
    reason = rejected.most_common(1)[0][0].reason
    raise QbankError(f"{template.id}: the pinned numbers cannot be used: {reason}.")


def _unworkable(variant: Variant) -> Rejection | None:
    """A part that has no value, or an impossible one."""
    for part in variant.parts:
        if isinstance(part.value, Missing):
            reason = f"{part.name} is undefined, because {part.value.reason}"
            return Rejection(reason, f"step.{part.step}")
    for part in variant.parts:
        if out_of_range(variant, part):
            return Rejection(f"{part.name} would be outside its range", f"step.{part.step}")
    return None


def _with_choices(sampler: _Sampler, variant: Variant) -> Variant:
    places = variant.setting.rules.places
    choices = {
        part.name: draw_choices(variant.routes, part, places, sampler.stream(part.name))
        for part in variant.parts
        if part.kind.numeric
    }
    return variant.with_setting(variant.setting, variant.draw.options | choices)
