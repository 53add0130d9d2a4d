"""Teaching one question: hints, a second try, then step by step, then the answer."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from qbank.drill import display
from qbank.drill.attempt import Attempt, begin, logged_answer
from qbank.drill.self_marking import drafts, self_mark
from qbank.drill.terminal import QUIET, Terminal
from qbank.questions.part import Part, part_letters
from qbank.questions.variant.prose import hints, steps_towards
from qbank.questions.variant.variant import Variant

if TYPE_CHECKING:
    from qbank.marking.outcome import Mark

COMMANDS = {
    "hint": "the idea; then the formula; then the formula with your numbers",
    "steps": "work up to this part one quantity at a time",
    "next": "leave this part; later parts may follow from your own answer",
    "solution": "give up on this question and see it worked",
    "skip": "leave this question; what you have not answered does not count",
    "another": "the question that you last answered, with fresh numbers",
    **display.VIEWING,
}
STEPS_AS_HINTS = 2
RIGHT = ("correct", "follow-through")


class Stop(Exception):
    """The student left the question. The exception's message is the command that they typed."""


def _mark(variant: Variant, part: Part, typed: dict[str, str]) -> "Mark":
    from qbank.marking.mark import mark_question  # not needed to show the first question

    return next(
        mark
        for mark in mark_question(variant, typed, with_accepted=False)
        if mark.part == part.name
    )


class Tutor:
    def __init__(
        self, terminal: Terminal, variant: Variant, save: Callable[[Attempt], None]
    ) -> None:
        self.terminal, self.variant, self.save = terminal, variant, save
        self.attempt = begin(variant, "quiz")
        self.typed: dict[str, str] = {}
        """The latest answers, on which later parts may build."""
        self.settled: set[str] = set()
        """Parts and steps whose right value the student has found or been told."""
        self.superseded: dict[str, str] = {}
        """Wrong answers whose key has since been shown."""
        self.hinted = Counter[str]()
        self.told: dict[str, set[str]] = defaultdict(set)
        """What each part's hints and marks have said, so that no hint repeats it."""
        self.stepped: set[str] = set()
        self.ahead: dict[str, str] = {}
        """The later items of a vector, by part, which are marked as their parts come up."""

    def run(self) -> str:
        """Ask each part, and return the command that ended the question early, if any did."""
        parts = self.variant.parts
        display.show_question(self.terminal, self.variant)
        try:
            for position, part in enumerate(parts):
                label = f"({part_letters(position)})" if len(parts) > 1 else ""
                display.ask_part(self.terminal, self.variant, part, label)
                (self._written if part.kind.by_hand else self._part)(part, label)
        except Stop as stop:
            if str(stop) == "solution":
                tried = {answer.part for answer in self.attempt.first_tries}
                for part in (part for part in parts if part.name not in tried):
                    self._record(self.variant, _mark(self.variant, part, {}))
            return str(stop)
        return ""

    def _part(self, part: Part, label: str) -> None:
        # Of two options, a second try could only be the other one.
        tries = 1 if part.kind.picks_one and len(part.options) == 2 else 2
        while True:
            steps = self._steps_left(part)
            outcome = self._try(self.variant, part, label) if tries else "steps"
            if outcome in (*RIGHT, "next"):
                return
            if outcome == "steps":
                self._step_by_step(part, steps)
                if steps:
                    display.ask_part(self.terminal, self.variant, part, label)
                tries = max(tries, 1)
                continue
            tries -= 1
            if tries:
                offers = "hint, steps or next" if steps else "hint or next"
                self.terminal.say(f"Try again, or type {offers}.", QUIET, lead="  ")
            elif not (steps and self.terminal.agrees("  Go step by step, to find the slip?")):
                self._reveal(self.variant, part)
                return

    def _try(self, variant: Variant, part: Part, label: str) -> str:
        """The status of one readable answer, or the command `next` or `steps`."""
        is_step, again = variant is not self.variant, part.name in self.typed
        while True:
            command, text = self._next_answer(variant, part, label)
            if command == "steps":
                return command
            if not (command or text or again):
                continue
            mark = _mark(variant, part, self.typed | {part.name: text})
            if mark.status == "blank":
                if not (again or is_step):
                    self._record(variant, mark)
                return "next"
            if self._builds_on_old_slip(variant, part, mark):
                self.terminal.say(
                    "Your method is right, but this builds on your earlier slip. "
                    "Use the right value, shown above; this try costs nothing.",
                    lead="~ ",
                )
                continue
            if mark.status != "unreadable":
                self.typed[part.name] = text
                rejected = (option for option in part.options if option.rejection in mark.why)
                self.told[part.name] |= {mark.why, *(option.rejection for option in rejected)}
                self._record(variant, mark)
            display.show_mark(self.terminal, part, mark)
            if mark.status == "correct":
                self.settled.add(part.name)
            if mark.status != "unreadable":
                return mark.status

    def _next_answer(self, variant: Variant, part: Part, label: str) -> tuple[str, str]:
        if text := self.ahead.pop(part.name, ""):
            self.terminal.say(f"You answered {text}.", QUIET)
            return "", text
        command, text = self._listen(variant, part, label)
        from qbank.marking.vectors import vector_items  # not needed to show the first question

        items = vector_items(variant, part, text)
        text = items.pop(part.name, text)
        self.ahead |= items
        return command, text

    def _listen(self, variant: Variant, part: Part, label: str) -> tuple[str, str]:
        while True:
            reply = self.terminal.ask(
                f"{part.how} › ", COMMANDS, display.answers_like_commands(part)
            )
            if reply.command in ("solution", "skip", "another"):
                raise Stop(reply.command)
            if reply.command in display.VIEWING:
                display.view(self.terminal, reply.command, variant, part, label)
            elif reply.command == "hint":
                self._hint(variant, part)
            elif reply.command == "steps" and (variant is not self.variant or not part.step):
                self.terminal.say("There are no smaller steps here. Try hint.", lead="  ")
            else:
                return reply

    def _builds_on_old_slip(self, variant: Variant, part: Part, mark: "Mark") -> bool:
        if mark.status != "wrong" or not self.superseded:
            return False
        typed = self.superseded | self.typed | {part.name: mark.typed}
        return _mark(variant, part, typed).status == "follow-through"

    def _hint(self, variant: Variant, part: Part) -> None:
        told, taken = self.told[part.name], self.hinted[part.name]
        left = [hint.text for hint in hints(variant, part) if hint.text not in told]
        still_open = [option for option in part.options if option.rejection not in told]
        # Ruling out the last wrong option would give the answer away.
        if part.kind.one_letter and not part.step:
            left = left[: max(len(still_open) - 2, 0)]
        if not left:
            offer = "steps or solution" if self._steps_left(part) else "solution"
            none = "no more hints" if taken else "no hints"
            self.terminal.say(f"There are {none}. Try {offer}.", lead="  ")
            return
        self.hinted[part.name] += 1
        told.add(left[0])
        display.show_aside(self.terminal, f"**Hint {taken + 1} of {taken + len(left)}.** {left[0]}")

    def _steps_left(self, part: Part) -> list[Part]:
        if not part.step or part.name in self.stepped:
            return []
        steps = steps_towards(self.variant, part).parts[:-1]
        return [step for step in steps if step.name not in self.settled]

    def _step_by_step(self, part: Part, steps: list[Part]) -> None:
        if not steps:
            self.terminal.say("You have all that this part needs. Try hint.", lead="  ")
            return
        self.stepped.add(part.name)
        variant, slipped = steps_towards(self.variant, part), False
        for number, step in enumerate(steps, 1):
            label = f"Step {number} of {len(steps)}:"
            display.ask_part(self.terminal, variant, step, label)
            outcome = self._try(variant, step, label)
            if outcome == "correct":
                continue
            if outcome != "next" and not slipped:
                self.terminal.say("This is the first slip.", "bold", lead="  ")
            slipped = True
            self._reveal(variant, step)
        if not slipped and part.name in self.typed:
            self.terminal.say(
                "Every step is right. Work the last one from these values.", lead="  "
            )

    def _reveal(self, variant: Variant, part: Part) -> None:
        self.settled.add(part.name)
        if part.name in self.typed:
            self.superseded[part.name] = self.typed.pop(part.name)
        self.terminal.say(f"The answer is {display.key_of(part)}.", "bold", lead="  ")
        if part.kind.numeric and (ladder := hints(variant, part)) and ladder[-1].is_formula:
            display.show_aside(self.terminal, ladder[-1].text)

    def _written(self, part: Part, label: str) -> None:
        if self.terminal.interactive:
            self.terminal.say(
                "Answer here or on paper. An empty line shows the model answer.", QUIET
            )
        command, first_line = self._listen(self.variant, part, label)
        if command:
            raise Stop("solution")
        before, blank = self.attempt, _mark(self.variant, part, {})
        for text in drafts(self.terminal, first_line):
            self.attempt = before  # each draft takes the place of the last
            draft = msgspec.structs.replace(blank, typed=text, status="pending")
            self._record(self.variant, draft)
        if (credit := self_mark(self.terminal, self.variant)) is not None:
            self.attempt = self.attempt.self_marked(credit)
            self.save(self.attempt)

    def _record(self, variant: Variant, mark: "Mark") -> None:
        helped = self.hinted[mark.part]
        if mark.part in self.stepped:
            helped += STEPS_AS_HINTS
        answer = logged_answer(variant, mark, helped, step=variant is not self.variant)
        answers = (*self.attempt.answers, answer)
        self.attempt = msgspec.structs.replace(self.attempt, answers=answers)
        self.save(self.attempt)
