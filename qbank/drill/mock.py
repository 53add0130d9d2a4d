"""Sitting a paper against the clock, with no word on any answer until the end."""

import math
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from qbank.drill import screen
from qbank.drill.attempt import now
from qbank.drill.debrief import debrief
from qbank.drill.desk import QUIET, Desk, Leave, calculate
from qbank.drill.history import History
from qbank.drill.script import Place, Script
from qbank.drill.written import drafts
from qbank.exams.plan import estimated_minutes
from qbank.exams.printing import heading_of, problems_of
from qbank.exams.record import Blueprint
from qbank.exams.sheet import SetQuestion
from qbank.marking.read.number import is_blank
from qbank.render.paper.instructions import choice_of, marking_rules
from qbank.render.paper.paper import Sheet
from qbank.render.terminal.convert import to_terminal
from qbank.words import counted

COMMANDS = {
    "next": "the next part, keeping any answer to this one (also: Enter)",
    "back": "the part before",
    "skip": "the next question",
    "go N": "a question or part, as in go 3 or go 3b",
    "clear": "rub out the answer to this part",
    "list": "your answers so far",
    **screen.VIEWING,
    "finish": "hand the paper in and see your marks",
}
LONGEST = 24 * 60


def stated_minutes(duration: int | str) -> int:
    """The minutes in `90`, `"2 hours"` or `"1 h 30 min"`; 0 if the text names none."""
    if isinstance(duration, int):
        return duration
    amounts = re.findall(r"(?<![\d./])(\d{1,4}(?:\.\d+)?) ?([hm])", duration.lower())
    return round(sum(float(amount) * (60 if unit == "h" else 1) for amount, unit in amounts))


class Mock:
    def __init__(self, blueprint: Blueprint, minutes: int | None) -> None:
        history, exam = History(), blueprint.exam
        history.read()  # a damaged history is reported now, and not after the first answer
        self.desk, self.script = Desk(), Script(blueprint, history)
        allowed = minutes or stated_minutes(exam.duration) or estimated_minutes(blueprint)
        self.minutes = min(allowed, LONGEST)
        self.sheet = Sheet("", "", "", problems_of(exam, self.script.questions, solved=False))
        self.words = heading_of(exam).wording
        self.on_screen: SetQuestion | None = None

    def run(self, banks: Sequence[Path]) -> None:
        desk = self.desk
        self._front_page()
        try:
            if desk.live:
                desk.ask("Press Enter to start the clock › ", {})
        except (Leave, KeyboardInterrupt):
            desk.say("\nThe paper was not started.")
            return
        self.deadline = now() + timedelta(minutes=self.minutes)
        bell = threading.Timer(self.minutes * 60, print, ["\a\nTime is up. Press Enter."])
        bell.start()
        try:
            with suppress(Leave):
                self._sit()
        except KeyboardInterrupt:
            desk.print()
        finally:
            bell.cancel()
        self.script.hand_in()
        debrief(desk, self.script, banks)

    def _front_page(self) -> None:
        desk, exam = self.desk, self.script.blueprint.exam
        desk.rule(exam.title)
        facts = (
            counted(len(self.script.questions), "question"),
            counted(float(self.sheet.marks), "mark"),
            counted(self.minutes, "minute"),
        )
        desk.say(" · ".join(facts))
        if exam.instructions:
            desk.print("", to_terminal(exam.instructions))
        desk.print()
        for rule in marking_rules(self.words, self.sheet):
            desk.say(rule, lead="• ")
        desk.say(
            "Nothing is marked until you type finish or the time runs out. You may go back and "
            "change any answer. Type ? for the commands.",
            lead="• ",
        )
        desk.print()

    def _sit(self) -> None:
        places, at, shown = self.script.places, 0, -1
        while True:
            place = places[at] if at < len(places) else None
            if at != shown:
                self._show(place)
            shown = at
            left = math.ceil((self.deadline - now()) / timedelta(minutes=1))
            prompt = f"[{max(left, 0)} min] {place.part.how if place else 'finish, or go N'} › "
            answers = screen.answers_like_commands(place.part) if place else ()
            command, text = self.desk.ask(prompt, COMMANDS, answers)
            self._check_time(answered=bool(text and not command))
            if command == "finish":
                return
            at = self._move(at, command, text) if command else self._answer(at, text)

    def _check_time(self, *, answered: bool) -> None:
        if now() > self.deadline:
            self.desk.say(f"Time is up.{' That came too late to count.' * answered}", "bold")
            raise Leave

    def _answer(self, at: int, text: str) -> int:
        """Returns where to go next, as does `_move`."""
        if at == len(self.script.places):
            return at
        place = self.script.places[at]
        if not text:
            return at + 1
        if place.part.kind == "written":
            for draft in drafts(self.desk, text):
                self._check_time(answered=True)
                self.script.write(place, draft)
            self._check_time(answered=False)
            return at + 1
        if why := self.script.refusal(place, text):
            self.desk.say("That could not be read.", lead="? ")
            screen.show_aside(self.desk, why)
            return at
        self.script.write(place, text)
        if screen.was_worked_out(place.part, text) and not is_blank(text):
            self.desk.say(f"Read as {calculate(text).removeprefix('= ')}.", lead="  ")
        return at + 1

    def _move(self, at: int, command: str, argument: str) -> int:
        places, end = self.script.places, len(self.script.places)
        if command == "back":
            return max(at - 1, 0)
        if command == "go":
            for position, place in enumerate(places):
                if argument.lower() in (place.label, str(place.question.number)):
                    return position
            self.desk.say(f"The parts run from 1a to {places[-1].label}.", lead="  ")
        elif command == "list" or at == end:
            self._list()
        elif command == "next":
            return at + 1
        elif command == "skip":
            later = (n for n in range(at, end) if places[n].question is not places[at].question)
            return next(later, end)
        elif command == "clear":
            self.script.write(places[at], "")
            self.desk.say("Rubbed out.", lead="  ")
        else:
            place = places[at]
            screen.view(self.desk, command, place.question.variant, place.part, place.label)
        return at

    def _show(self, place: Place | None) -> None:
        desk = self.desk
        if place is None:
            desk.rule("End of the paper")
            self._list()
            self.on_screen = None
            return
        question = place.question
        if question is not self.on_screen:
            self._show_section(question)
            number = f"{question.number} of {len(self.script.questions)}"
            worth = counted(float(question.marks), "mark")
            desk.rule(f"Question {number}: {question.variant.template.title} ({worth})")
            screen.show_question(desk, question.variant)
        self.on_screen = question
        screen.pose(desk, question.variant, place.part, place.label)
        if typed := self.script.typed.get(place.label):
            desk.say(f"You answered {typed}. Enter keeps it.", QUIET)
        if place.part.kind == "written" and desk.live:
            desk.say("Type your answer, or a note that it is on paper; then an empty line.", QUIET)

    def _show_section(self, question: SetQuestion) -> None:
        section = self.sheet.problems[question.number - 1].section
        if section is None or (self.on_screen and self.on_screen.section == question.section):
            return
        size = sum(other.section == question.section for other in self.script.questions)
        if heading := ". ".join(
            filter(None, (section.title, choice_of(self.words, section, size)))
        ):
            self.desk.print()
            self.desk.say(heading, "bold underline")
        if section.instructions:
            self.desk.print(to_terminal(section.instructions))

    def _list(self) -> None:
        for question in self.script.questions:
            typed = {keyed.label: self.script.typed.get(keyed.label) for keyed in question.issued}
            listed = "  ".join(f"{label}:{_brief(text or '____')}" for label, text in typed.items())
            self.desk.say(listed, lead="  ")


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 30 else f"{line[:29]}…"
