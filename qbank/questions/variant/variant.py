"""One student's version of a question, rebuilt from its draw with no randomness."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from qbank.errors import QbankError, did_you_mean
from qbank.questions.language.values import Names, from_json, to_json
from qbank.questions.part import KINDS, Part, Point
from qbank.questions.rules import Rules
from qbank.questions.template.template import Template
from qbank.questions.text.filler import Filler
from qbank.questions.variant.concept import ANSWER, concept_parts
from qbank.questions.variant.evaluation import by_other_method, evaluate
from qbank.questions.variant.numerical import as_choice, step_parts, worded
from qbank.questions.variant.rounding import RoundedValues
from qbank.questions.variant.routes import Routes


@dataclass(frozen=True)
class Setting:
    """How an exam sets a question."""

    parts: tuple[str, ...] = ()
    """Step or part names, in order; by default, those that the template asks."""
    rules: Rules = field(default_factory=Rules)
    part_rules: Mapping[str, Rules] = field(default_factory=dict)
    pinned: Mapping[str, object] = field(default_factory=dict)
    story: str | None = None
    as_choice: bool = False
    significant: bool = True
    """Whether a small key is asked for to significant digits. Older sheets asked for places."""
    wider_credit: bool = True
    """Whether the three rules of `marking/charge_once.py` may raise a mark.

    They credit a slip that is made again, rounding too early, and follow-through from hidden
    digits or an equal quantity. Older sheets stated none of them, and keep the marks they had.
    """
    text: str = ""
    """The instructor's wording, in place of the template's text."""

    def rules_for(self, name: str) -> Rules:
        if not self.part_rules:
            return self.rules
        step = name.partition("[")[0]
        return self.part_rules.get(name) or self.part_rules.get(step) or self.rules


class Draw(msgspec.Struct, frozen=True, omit_defaults=True):
    """Everything that was random, in a form that JSON holds exactly."""

    given: dict[str, Any] = {}
    story: str | None = None
    options: dict[str, tuple[str, ...]] = {}


class MainMethod(NamedTuple):
    """What a variant shares with its other methods. Holding the variant would make a cycle."""

    template: Template
    parts: tuple[Part, ...]
    values: Names
    rounded_values: RoundedValues


@dataclass(frozen=True, eq=False)
class Variant:
    template: Template
    draw: Draw
    setting: Setting = Setting()
    same_numbers: "Variant | None" = field(default=None, repr=False, kw_only=True)
    """A variant with the same template and givens, whose values and routes are reused."""
    main: "MainMethod | None" = field(default=None, repr=False, kw_only=True)
    """What this variant keeps, if it follows the steps' `or` formulas."""

    @cached_property
    def givens(self) -> Names:
        if self.same_numbers:
            return self.same_numbers.givens
        return {name: from_json(value) for name, value in self.draw.given.items()}

    @cached_property
    def values(self) -> Names:
        """Every given and step, exactly."""
        if self.same_numbers:
            return self.same_numbers.values
        if self.main:
            return by_other_method(self.main.template, self.template, self.main.values)
        return evaluate(self.template, self.givens)

    @cached_property
    def routes(self) -> Routes:
        # A draw is judged with its spare parts asked too, and routes depend on what is asked.
        if self.same_numbers:
            return self.same_numbers.routes.asking(self.filler.needed)
        shared = self.main.rounded_values if self.main else None
        return Routes(self.template, self.values, self.filler.needed, shared)

    @cached_property
    def filler(self) -> Filler:
        asked = [name.partition("[")[0] for name in self.setting.parts or self.template.ask]
        places = self.setting.rules.places
        return Filler(self.template, self.values, self.draw.story, asked, places)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        if self.main:
            return self.main.parts
        template, rules = self.template, self.setting.rules_for(ANSWER)
        if template.kind == "numerical":
            return tuple(map(self._worded, self.unworded_parts))
        if set(self.setting.parts) - {ANSWER}:
            raise QbankError(f"{template.id}: only a numerical's parts can be chosen.")
        if template.kind == "concept":
            return concept_parts(self.filler, self.draw.story, self.draw.options, rules)
        rubric = tuple(Point(self.filler.fill(p.point), p.marks) for p in template.rubric)
        return (Part(ANSWER, KINDS["written"], "", "", rules, lines=template.lines, rubric=rubric),)

    def _worded(self, part: Part) -> Part:
        offered = self.draw.options
        part = worded(self.filler, part, offered.get(part.step))
        if part.kind.numeric and part.name in offered:
            return as_choice(self.routes, part, offered[part.name])
        return part

    @cached_property
    def unworded_parts(self) -> tuple[Part, ...]:
        """A numerical's parts without their prompts and options, which judging a draw can spare."""
        parts = []
        for name in self.setting.parts or self.template.ask:
            parts += self._parts_named(name)
        if len({part.name for part in parts}) < len(parts):
            raise QbankError(f"{self.template.id}: a part is asked for twice. List each once.")
        return tuple(parts)

    def _parts_named(self, name: str) -> list[Part]:
        step, setting = self.template.graph.steps.get(name.partition("[")[0]), self.setting
        parts = (
            step_parts(self.filler, step, setting.rules_for, setting.significant) if step else []
        )
        chosen = [part for part in parts if part.name == name] if "[" in name else parts
        # A spare list may be empty, as the new biases are of a network that has none.
        if not chosen and not (name in self.template.spare and len(setting.parts) > 1):
            known = [part.name for part in parts] or [*self.template.ask, *self.template.spare]
            hint = did_you_mean(name, known) or f" It has {', '.join(known)}."
            raise QbankError(f"{self.template.id} has no part '{name}'.{hint}")
        return chosen

    @cached_property
    def other_methods(self) -> tuple["Variant", ...]:
        """The same parts and keys, worked by the steps' other formulas."""
        main = MainMethod(self.template, self.parts, self.values, self.routes.rounded_values)
        methods = self.template.other_methods
        return tuple([Variant(method, self.draw, self.setting, main=main) for method in methods])

    def with_setting(
        self, setting: Setting, options: dict[str, tuple[str, ...]] | None = None
    ) -> "Variant":
        """The same numbers under another setting, and perhaps with other options on offer."""
        draw = self.draw if options is None else Draw(self.draw.given, self.draw.story, options)
        return Variant(self.template, draw, setting, same_numbers=self.same_numbers or self)

    def given_json(self) -> dict[str, object]:
        return {name: to_json(value, exact=False) for name, value in self.givens.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Variant, (self.template, self.draw, self.setting)
