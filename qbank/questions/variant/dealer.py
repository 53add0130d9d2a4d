"""Random givens for one student. Each has its own stream, so that no draw disturbs another."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from qbank.errors import QbankError, TemplateError, did_you_mean
from qbank.questions.language.formula import STREAM
from qbank.questions.language.stream import Stream
from qbank.questions.language.values import Missing, Names, to_json
from qbank.questions.template.template import PLAIN, Template
from qbank.questions.variant.evaluation import apply, holds
from qbank.questions.variant.givens import default_givens, invalid, misfit
from qbank.questions.variant.option_order import in_place, names_letters
from qbank.questions.variant.variant import Draw
from qbank.solver.limits import running_low

MOST_ATTEMPTS = 2000


class Dealer:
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
        fields = template.stories.get(self.story or "", {})
        self.fixed |= {f"story.{name}": value for name, value in fields.items()}

    def stream(self, *purpose: object) -> Stream:
        return Stream(*self.key, *purpose)

    def _conventions(self, story: str | None) -> Names:
        """The defaults that `solve` would take, except where a chosen story has its own."""
        return {
            name: value
            for name, value in default_givens(self.template, example(self.template)).items()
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

    def attempts(self, most: int, rejected: Counter[str], *, good: bool = False) -> Iterator[Names]:
        """Valid givens, with their scaffolding. `good` also applies the conditions on them."""
        for attempt in range(most):
            if attempt and running_low():
                return
            names = dict(self.fixed)
            if reason := self._fill(names, attempt, good) or invalid(self.template, names):
                rejected[reason] += 1
            else:
                yield names

    def _fill(self, names: dict[str, Any], attempt: int, good: bool) -> str | None:
        """Draw the rest, or stop at the first reason to reject them."""
        for name, formula in self.graph.draws.items():
            if name not in names:
                names[STREAM] = self.stream(name, attempt) if formula.random else None
                try:
                    names[name] = apply(self.template, name, formula, names)
                except TemplateError:
                    if not self.own_numbers:
                        raise
                    names[name] = Missing("it does not fit the pinned numbers, so pin it as well")
            if name in self.graph.givens and isinstance(names[name], Missing):
                return f"{name} cannot be drawn: {names[name].reason}"
            around_pinned = self.own_numbers and name in self.graph.givens
            if around_pinned and (wanted := misfit(self.template, name, names[name])):
                return f"{name} would not be {wanted}, so pin it as well"
            for condition in self.graph.good_after.get(name, ()) if good else ():
                if not holds(self.template, "good", condition, names):
                    return f"good: {condition}"
        return None

    def frozen(self, names: Names) -> Draw:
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


@lru_cache(maxsize=1024)
def example(template: Template) -> Names:
    """One draw's givens and class-wide values, to show what shape each has."""
    for names in Dealer(template).attempts(MOST_ATTEMPTS, Counter()):
        return {n: names[n] for n in (*template.graph.givens, *sorted(template.graph.alike))}
    raise template.source.fault("given", "no draw is valid")
