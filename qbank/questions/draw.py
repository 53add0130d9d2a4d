"""Drawing a variant. Each given has its own stream, so that no draw disturbs another."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import msgspec

from qbank.errors import QbankError, TemplateError, did_you_mean
from qbank.questions.concept import draw_options
from qbank.questions.evaluate import apply, holds
from qbank.questions.formula import STREAM
from qbank.questions.givens import invalid, read_givens
from qbank.questions.numerical import draw_choices
from qbank.questions.part import NUMERIC
from qbank.questions.quality import flaw
from qbank.questions.rules import Rules
from qbank.questions.stream import Stream
from qbank.questions.template import PLAIN, Template
from qbank.questions.values import Gap, Names, to_json
from qbank.questions.variant import Draw, Setting, Variant
from qbank.solver.limits import MOST_WORK, metered

MOST_ATTEMPTS = 2000
MOST_PINNED_ATTEMPTS = 200
MOST_STRICTER = 20
"""Good draws to try for one that is also good under an exam's coarser rules."""


def draw_variant(
    template: Template,
    seed: str,
    student: str = "",
    occurrence: int = 0,
    setting: Setting = Setting(),  # noqa: B008
    rejected: Counter[str] | None = None,
) -> Variant:
    """The same arguments always give the same variant. `rejected` tallies the draws passed over."""
    pinned = read_givens(template, setting.pinned, example(template)) if setting.pinned else {}
    if message := invalid(template, pinned):
        raise QbankError(f"{template.id}: {message}.")
    dealer = _Dealer(template, (seed, student, template.id, occurrence), pinned, setting.story)
    if template.kind == "concept":
        options = draw_options(template, dealer.story, dealer.stream("<options>"))
        return Variant(template, Draw({}, dealer.story, options), setting)
    if template.kind == "written":
        return Variant(template, Draw({}, dealer.story), setting)
    with metered(4 * MOST_WORK):
        variant = dealer.best(setting, Counter() if rejected is None else rejected)
    if setting.as_choice:
        places = setting.rules.places
        choices = {
            part.name: draw_choices(variant.routes, part, places, dealer.stream(part.name))
            for part in variant.parts
            if part.kind in NUMERIC
        }
        draw = msgspec.structs.replace(variant.draw, options=variant.draw.options | choices)
        return Variant(template, draw, setting)
    return variant


@lru_cache(maxsize=1024)
def example(template: Template) -> Names:
    """One draw's givens and class-wide values, to show what shape each has."""
    dealer = _Dealer(template, ("", "", template.id, 0), {}, None)
    for names in dealer.attempts(MOST_ATTEMPTS, Counter()):
        return {n: names[n] for n in (*template.graph.givens, *sorted(template.graph.alike))}
    raise template.source.fault("given", "no draw is valid")


class _Dealer:
    def __init__(
        self, template: Template, key: tuple[str, str, str, int], pinned: Names, story: str | None
    ) -> None:
        self.template, self.key, self.graph = template, key, template.graph
        givens = self.graph.givens
        self.own_numbers = any(name in givens for name in pinned)
        self.fixed = dict(pinned)
        for name, formula in self.graph.draws.items():
            if name in self.graph.alike and name not in pinned:
                whole_class = Stream(key[0], *key[2:], name)
                self.fixed[name] = apply(
                    template, name, formula, self.fixed | {STREAM: whole_class}
                )
        data = any(
            givens[n].default is None for n in pinned.keys() & givens.keys() - self.graph.alike
        )
        self.story = self._story(story or (PLAIN if data and PLAIN in template.stories else None))
        fields = template.stories.get(self.story or "", {})
        self.fixed |= {f"story.{name}": value for name, value in fields.items()}

    def stream(self, *purpose: object) -> Stream:
        return Stream(*self.key, *purpose)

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

    def attempts(self, most: int, rejected: Counter[str]) -> Iterator[Names]:
        """Valid givens, with their scaffolding."""
        free = {n: formula for n, formula in self.graph.draws.items() if n not in self.fixed}
        for attempt in range(most):
            names = dict(self.fixed)
            for name, formula in free.items():
                names[STREAM] = self.stream(name, attempt) if formula.random else None
                try:
                    names[name] = apply(self.template, name, formula, names)
                except TemplateError:
                    if not self.own_numbers:
                        raise
                    names[name] = Gap("it does not fit the pinned numbers: pin it as well")
            gaps = [name for name in self.graph.givens if isinstance(names[name], Gap)]
            if gaps:
                rejected[f"{gaps[0]} cannot be drawn: {names[gaps[0]].reason}"] += 1
            elif message := invalid(self.template, names):
                rejected[message] += 1
            else:
                yield names

    def _draw(self, names: Names) -> Draw:
        try:
            given = {name: to_json(names[name]) for name in self.graph.givens}
        except ValueError as error:
            raise self.template.source.fault("given", str(error)) from None
        orders = {
            name: self.stream(name).shuffled(list(step.entry.options))
            for name, step in self.graph.steps.items()
            if isinstance(step.entry.options, dict)
        }
        return Draw(given, self.story, orders)

    def _flaw(self, whole: Variant, names: Names) -> str | None:
        for condition in self.graph.good:
            # One on the givens alone spares working the steps of a draw that it rejects.
            known = names if condition.uses <= names.keys() else names | whole.values
            if not holds(self.template, "good", condition, known):
                return f"good: {condition.text}"
        return flaw(whole)

    def best(self, setting: Setting, rejected: Counter[str]) -> Variant:
        """The first good draw. Pinned numbers need only be valid."""
        template = self.template
        # Judged on every part, so that the numbers do not depend on which parts an exam asks.
        everything = Setting(template.ask + template.spare)
        rules = setting.rules
        stricter = Rules(rules.places, rules.tolerance, rules.relative_tolerance)
        good: list[Variant] = []
        workable: Variant | None = None
        tried: list[Draw] = []
        most = MOST_PINNED_ATTEMPTS if self.own_numbers else MOST_ATTEMPTS
        for names in self.attempts(most, rejected):
            draw = self._draw(names)
            if self.own_numbers:
                tried.append(draw)
                if tried.count(draw) > 4:
                    break  # little is left to draw
                if tried.count(draw) > 1:
                    continue
            whole, variant = Variant(template, draw, everything), Variant(template, draw, setting)
            if self.own_numbers and workable is None and not (gap := _undefined(variant)):
                workable = variant
            if reason := self._flaw(whole, names):
                rejected[gap if self.own_numbers and workable is None else reason] += 1
                continue
            good.append(variant.sharing(whole))
            if stricter == Rules() or not flaw(
                Variant(template, draw, replace(everything, rules=stricter))
            ):
                return good[-1]
            if len(good) == MOST_STRICTER:
                break
        if found := (good[0] if good else workable):
            return found
        raise self._failure(rejected)

    def _failure(self, rejected: Counter[str]) -> QbankError:
        reason = rejected.most_common(1)[0][0]
        if self.own_numbers:
            return QbankError(f"{self.template.id}: the pinned numbers cannot be used: {reason}.")
        story = f" of the story '{self.story}'" if self.story else ""
        tally = "; ".join(f"{why} ({n} times)" for why, n in rejected.most_common(3))
        cause = f"none of {MOST_ATTEMPTS:,} draws{story} was good: {tally}"
        key, _, clue = reason.partition("good: ")
        return self.template.source.fault("given" if key else "good", cause, clue)


def _undefined(variant: Variant) -> str:
    gaps = (part for part in variant.parts if isinstance(part.value, Gap))
    return next((f"{part.name} is undefined, because {part.value.reason}" for part in gaps), "")
