"""Marking a concept question's part. Each is right or wrong as a whole."""

from typing import NamedTuple

from qbank.marking.read.notation import Unreadable
from qbank.marking.read.options import read_choice, read_choices
from qbank.marking.read.term import read_term
from qbank.questions.variant.part import Part


class Verdict(NamedTuple):
    right: bool
    read_as: str
    why: str = ""
    mistake: str | None = None


def judge_concept(part: Part, typed: str) -> Verdict:
    """Raises `Unreadable`."""
    texts = [option.text for option in part.options]
    if part.kind == "term":
        position = read_term(typed, [(option.text, *option.also) for option in part.options])
        if position is None:
            return Verdict(False, "")
        meant = part.options[position]
        return Verdict(meant.right, meant.text, "" if meant.right else meant.why)
    if part.kind == "choice":
        chosen = part.options[read_choice(typed, texts)]
        return Verdict(chosen.right, chosen.letter, "" if chosen.right else chosen.why)
    picked = [part.options[position] for position in read_choices(typed, texts)]
    letters = tuple(option.letter for option in picked)
    if part.kind == "order":
        if len(letters) != len(texts):
            raise Unreadable(f"Give all {len(texts)} letters, in order.")
        astray = [o for o, right in zip(picked, part.value, strict=True) if o.letter != right]
        why = f"{astray[0].letter} is too early. {astray[0].why}" if astray else ""
        return Verdict(not astray, ", ".join(letters), why)
    reasons = [f"Not {option.letter}. {option.why}" for option in picked if not option.right]
    if set(part.value) - set(letters):
        reasons.append("At least one right option is missing.")
    return Verdict(not reasons, ", ".join(sorted(letters)), " ".join(reasons))
