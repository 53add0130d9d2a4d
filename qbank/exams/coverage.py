"""How a paper's marks divide among topics, outcomes and Bloom levels."""

from collections import defaultdict
from fractions import Fraction

from qbank.exams.record import Record
from qbank.render.paper.paper import level_code
from qbank.solver.numbers import plain
from qbank.words import in_natural_order


def coverage(record: Record) -> list[str]:
    """A line for each division. Where pools differ, the marks are averaged over the pool."""
    plan = record.blueprint
    marks: dict[str, dict[str, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    has_outcomes, varies = any(entry.outcome for entry in plan.entries), False
    for slot, entry, question in zip(
        plan.slots, plan.entries, record.sheets[0].questions, strict=True
    ):
        share = sum((part.marks for part in question.parts if not part.void), Fraction(0)) / len(
            slot.pool
        )
        pool = [(t.topic, entry.bloom or t.bloom) for t in map(plan.template, slot.pool)]
        varies |= len(set(pool)) > 1
        for topic, bloom in pool:
            marks["topic"][topic] += share
            if has_outcomes:
                marks["outcome"][entry.outcome or "none"] += share
            marks["level"][f"{level_code(bloom)} {bloom}"] += share
    remarks = []
    if any(section.answer_any for section in plan.exam.sections):
        remarks.append("counting every optional question")
    if varies:
        remarks.append("on an average sheet")
    lines = [", ".join(["Marks", *remarks]) + ":"]
    for division, totals in marks.items():
        listed = (f"{name}: {plain(totals[name], 1)}" for name in in_natural_order(totals))
        lines.append(f"  by {division:<8} {', '.join(listed)}")
    return lines
