"""The questions that a student has asked to practise, dealt one at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from secrets import token_hex

from qbank.drill.attempt import Attempt, now
from qbank.drill.choose import Pick, Sitting, choose
from qbank.errors import QbankError
from qbank.questions.template.bank import Bank, Entry
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.variant import Variant

USUAL_COUNT = 10
MOST_DRAWS = 20
"""Draws to try for one in which a given mistake can be made."""


def practice_seed(seed: int | None) -> str:
    """For a whole paper. It is never the exam file's own, so practice repeats no issued sheet."""
    return f"practice {_or_fresh(seed)}"


def _or_fresh(seed: int | None) -> str:
    return token_hex(8) if seed is None else str(seed)


class Syllabus:
    """With a seed, neither the history nor the clock has any say, so the same deal repeats."""

    def __init__(
        self,
        bank: Bank,
        names: Sequence[str] = (),
        kinds: Sequence[str] = (),
        difficulties: Sequence[str] = (),
        seed: int | None = None,
        *,
        written: bool = True,
    ) -> None:
        """`written=False` leaves out written questions, unless they were asked for."""
        self.bank, self.seed = bank, seed
        self.entries = [
            entry
            for entry in bank.entries(*names)
            if entry.kind in (kinds or [entry.kind])
            and entry.difficulty in (difficulties or [entry.difficulty])
        ]
        if not self.entries:
            wanted = " ".join(filter(None, map(" or ".join, (difficulties, kinds))))
            raise QbankError(
                f"There is no {wanted} question in {', '.join(names) or 'the bank'}. "
                "Drop a filter; 'qbank list' shows what there is."
            )
        if not (written or kinds):
            marked = [e for e in self.entries if e.kind != "written" or e.id in names]
            self.entries = marked or self.entries
        self.by_name = bool(names) and not set(names) & set(bank.topics)
        self.usual_count = len(self.entries) if self.by_name else USUAL_COUNT
        self.sitting = Sitting(now(), _or_fresh(seed))
        self._can_expose = cache(self._has_mistake)

    def pick(self, attempts: Sequence[Attempt], minutes: float | None = None) -> Pick | None:
        """None once nothing fits in `minutes`; but the first question is always given."""
        fitting = [e for e in self.entries if minutes is None or e.minutes <= minutes]
        if not fitting and self.sitting.asked:
            return None
        fitting = fitting or [min(self.entries, key=lambda entry: entry.minutes)]
        if self.by_name:
            return Pick(min(fitting, key=self._times_asked))
        if self.seed is None:
            return choose(fitting, attempts, self.sitting, now(), self._can_expose)
        pick = choose(fitting, (), self.sitting, now(), self._can_expose)
        return replace(pick, reason="")

    def deal(self, pick: Pick) -> Variant:
        template, occurrence = self.bank.get(pick.entry.id), self._times_asked(pick.entry)
        for _ in range(MOST_DRAWS):
            variant = draw_variant(template, _or_fresh(self.seed), occurrence=occurrence)
            if not pick.habit or any(pick.habit.id in mistaken(variant, p) for p in variant.parts):
                break
        self.sitting = replace(self.sitting, asked=(*self.sitting.asked, pick))
        return variant

    def _times_asked(self, entry: Entry) -> int:
        return sum(pick.entry == entry for pick in self.sitting.asked)

    def _has_mistake(self, entry: Entry, mistake: str) -> bool:
        # Searching the text first spares parsing the whole bank.
        mentioned = entry.kind == "numerical" and mistake in self.bank.source(entry.id).template
        return mentioned and mistake in self.bank.get(entry.id).mistakes
