"""Drawing a variant: the first random draw that is good."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import msgspec

from qbank.errors import QbankError
from qbank.questions.language.formula import Formula
from qbank.questions.language.values import Missing, Names
from qbank.questions.rules import Rules
from qbank.questions.template.template import Template
from qbank.questions.variant.concept import draw_options
from qbank.questions.variant.dealer import MOST_ATTEMPTS, Dealer, example
from qbank.questions.variant.evaluation import holds
from qbank.questions.variant.givens import invalid, read_givens
from qbank.questions.variant.numerical import draw_choices
from qbank.questions.variant.quality import flaw, out_of_range
from qbank.questions.variant.variant import Draw, Setting, Variant
from qbank.solver.limits import MOST_WORK, metered

MOST_PINNED_ATTEMPTS = 200
MOST_REPEATS = 4
MOST_PARTS = 100
MOST_COARSER = 20
"""Good draws to try for one that is also good under an exam's own rules."""
_USUAL = Setting()


def draw_variant(
    template: Template,
    seed: str,
    student: str = "",
    occurrence: int = 0,
    setting: Setting = _USUAL,
    rejected: Counter[str] | None = None,
) -> Variant:
    """The same arguments always give the same variant. `rejected` tallies the draws passed over."""
    pinned = read_givens(template, setting.pinned, example(template)) if setting.pinned else {}
    if message := invalid(template, pinned):
        raise QbankError(f"{template.id}: {message}.")
    dealer = Dealer(template, seed, student, occurrence, pinned, setting.story)
    if template.kind == "concept":
        options = draw_options(template, dealer.story, dealer.stream("<options>"))
        variant = Variant(template, Draw({}, dealer.story, options), setting)
        _refuse_repeated_options(variant)
        return variant
    if template.kind == "written":
        return Variant(template, Draw({}, dealer.story), setting)
    search = _around_pinned if dealer.own_numbers else _first_good
    with metered(5 * MOST_WORK):
        variant = search(dealer, setting, Counter() if rejected is None else rejected)
    if len(variant.parts) > MOST_PARTS:
        raise template.source.fault("ask", f"a question may have {MOST_PARTS} parts at most")
    return _with_choices(dealer, variant) if setting.as_choice else variant


def _refuse_repeated_options(variant: Variant) -> None:
    """A student could pick the right words under the wrong letter."""
    for text, times in Counter(option.text for option in variant.parts[0].options).items():
        if times > 1:
            raise variant.template.source.fault("option", f"'{text}' is offered twice", text)


def _whole(template: Template, draw: Draw) -> Variant:
    """A draw is judged on every part, so that its numbers do not depend on which are asked."""
    return Variant(template, draw, Setting(template.ask + template.spare))


def _flaw(whole: Variant, names: Names, conditions: Iterable[Formula]) -> str | None:
    known = names | whole.values
    for condition in conditions:
        if not holds(whole.template, "good", condition, known):
            return f"good: {condition}"
    return flaw(whole)


def _first_good(dealer: Dealer, setting: Setting, rejected: Counter[str]) -> Variant:
    template = dealer.template
    rules = Rules(setting.rules.places, setting.rules.tolerance, setting.rules.relative_tolerance)
    good: list[Variant] = []
    before = rejected.total()
    for names in dealer.attempts(MOST_ATTEMPTS, rejected, good=True):
        whole = _whole(template, dealer.frozen(names))
        if reason := _flaw(whole, names, template.graph.good_after.get(None, ())):
            rejected[reason] += 1
            continue
        good.append(Variant(template, whole.draw, setting).sharing(whole))
        coarser = replace(whole, setting=replace(whole.setting, rules=rules)).sharing(whole)
        if rules == _USUAL.rules or not flaw(coarser):
            return good[-1]
        if len(good) == MOST_COARSER:
            break
    if good:
        return good[0]
    story = f" of the story '{dealer.story}'" if dealer.story else ""
    tally = "; ".join(f"{why} ({n} times)" for why, n in rejected.most_common(3))
    cause = f"none of {rejected.total() - before:,} draws{story} was good: {tally}"
    commonest = rejected.most_common(1)[0][0]
    if commonest.startswith("good: "):
        raise template.source.fault("good", cause, commonest.removeprefix("good: "))
    raise template.source.fault(_blamed(template, commonest), cause)


def _blamed(template: Template, reason: str) -> str:
    """The key of the mistake, step or given that a reason for rejection is about."""
    if mistake := re.match(r"the mistakes? '(.*?)'", reason):
        return f"mistake.{mistake[1]}"
    name = re.split(r"\W", re.sub(r"^rounding the steps \w+ ", "", reason))[0]
    if name in template.graph.steps:
        return f"step.{name}"
    return f"given.{name}" if name in template.graph.givens else "given"


def _around_pinned(dealer: Dealer, setting: Setting, rejected: Counter[str]) -> Variant:
    """Pinned numbers need only be valid, but whatever else is drawn is made good if it can be."""
    template = dealer.template
    workable: list[Variant] = []
    tried: Counter[str] = Counter()
    for names in dealer.attempts(MOST_PINNED_ATTEMPTS, rejected):
        draw = dealer.frozen(names)
        tried[repr(draw)] += 1
        if tried[repr(draw)] > MOST_REPEATS:
            break  # little is left to draw
        if tried[repr(draw)] > 1:
            continue
        variant = Variant(template, draw, setting)
        if undefined := [
            f"{part.name} is undefined, because {part.value.reason}"
            for part in variant.parts
            if isinstance(part.value, Missing)
        ]:
            rejected[undefined[0]] += 1
        elif impossible := next(filter(partial(out_of_range, variant), variant.parts), None):
            rejected[f"{impossible.name} would be outside its range"] += 1
        elif _flaw(_whole(template, draw).sharing(variant), names, template.graph.good):
            workable.append(variant)
        else:
            return variant
    if workable:
        return workable[0]
    reason = rejected.most_common(1)[0][0]
    raise QbankError(f"{template.id}: the pinned numbers cannot be used: {reason}.")


def _with_choices(dealer: Dealer, variant: Variant) -> Variant:
    places = variant.setting.rules.places
    choices = {
        part.name: draw_choices(variant.routes, part, places, dealer.stream(part.name))
        for part in variant.parts
        if part.kind.numeric
    }
    draw = msgspec.structs.replace(variant.draw, options=variant.draw.options | choices)
    return replace(variant, draw=draw).sharing(variant)
