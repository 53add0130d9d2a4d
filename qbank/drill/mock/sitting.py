"""Sitting a mock exam against the clock."""

import math
import re
import threading
from datetime import timedelta

from qbank.drill import display
from qbank.drill.attempt import now
from qbank.drill.history import History
from qbank.drill.mock.answers import MockAnswers
from qbank.drill.mock.debrief import debrief
from qbank.drill.mock.saved import SavedMock, unfinished
from qbank.drill.self_marking import drafts
from qbank.drill.terminal import QUIET, Quit, Terminal, worked_out
from qbank.exams.plan import estimated_minutes
from qbank.exams.printing.paper import heading_of, problems_of
from qbank.exams.sheet import SetQuestion
from qbank.render.paper.instructions import choice_of, marking_rules
from qbank.render.paper.paper import LabelledPart, Sheet
from qbank.render.terminal.convert import to_terminal
from qbank.tables.headers import Labels
from qbank.words import counted

COMMANDS = {
    "next": "the next part, keeping any answer to this one (also: Enter)",
    "back": "the part before",
    "skip": "the next question",
    "go N": "a question or part, as in go 3 or go 3b",
    "clear": "rub out the answer to this part",
    "list": "your answers so far",
    **display.VIEWING,
    "pause": "stop the clock, and go on later with qbank mock --resume",
    "finish": "hand the paper in and see your marks",
}
LONGEST = 24 * 60
_LEAVING = {name: f"{COMMANDS[name]} (also: {name[0]})" for name in ("pause", "finish")}


class TimeUp(Exception):
    pass


def stated_minutes(duration: int | str) -> int:
    """The minutes in `90`, `"2 hours"` or `"1 h 30 min"`; 0 if the text names none."""
    if isinstance(duration, int):
        return duration
    amounts = re.findall(r"(?<![\d./])(\d{1,4}(?:\.\d+)?) ?([hm])", duration.lower())
    return round(sum(float(amount) * (60 if unit == "h" else 1) for amount, unit in amounts))


class Mock:
    def __init__(self, saved: SavedMock) -> None:
        history = History()
        history.read()  # a damaged history is reported now, and not after the first answer
        self.saved, self.terminal, self.answers = saved, Terminal(), MockAnswers(saved, history)
        exam = self.answers.blueprint.exam
        self.sheet = Sheet("", "", "", problems_of(exam, self.answers.questions, solved=False))
        self.words = heading_of(exam).wording
        self.on_screen: SetQuestion | None = None

    def start(self, minutes: int | None) -> None:
        plan = self.answers.blueprint
        allowed = minutes or stated_minutes(plan.exam.duration) or estimated_minutes(plan)
        minutes = min(allowed, LONGEST)
        self.saved.seconds_left = minutes * 60
        self._front_page(minutes)
        if unfinished():
            self.terminal.say("You also have an unfinished paper: qbank mock --resume", QUIET)
        self._run()

    def resume(self) -> None:
        self.terminal.rule(self.answers.blueprint.exam.title)
        left = counted(math.ceil(self.saved.seconds_left / 60), "minute")
        self.terminal.say(f"You have {left} left. Your answers so far:")
        self._list()
        self.terminal.print()
        self._run()

    def _run(self) -> None:
        terminal = self.terminal
        try:
            if terminal.interactive:
                while terminal.ask("Press Enter to start the clock › ", {}).text:
                    terminal.say("The clock has not started. Press Enter alone.")
        except (Quit, KeyboardInterrupt):
            terminal.say("\nThe clock was not started.")
            return
        self.deadline = now() + timedelta(seconds=self.saved.seconds_left)
        bell = threading.Timer(self.saved.seconds_left, print, ["\a\nTime is up. Press Enter."])
        bell.start()
        try:
            ending = self._until_ended()
        finally:
            bell.cancel()
        if ending == "pause" and now() < self.deadline:
            self._save()
            left = counted(math.ceil(self.saved.seconds_left / 60), "minute")
            terminal.say(f"Saved, with {left} left. Go on with: qbank mock --resume")
            return
        self.answers.hand_in()
        self.saved.discard()
        debrief(terminal, self.answers)

    def _until_ended(self) -> str:
        """Sit the paper, and return how it ended: `finish` or `pause`."""
        while True:
            try:
                return self._sit()
            except TimeUp:
                return "finish"
            except Quit:
                if not self.terminal.interactive:
                    return "finish"
            except KeyboardInterrupt:
                self.terminal.print()
            if ending := self._ask_to_leave():
                return ending

    def _ask_to_leave(self) -> str:
        """`finish`, `pause`, or nothing to carry on. A second Ctrl-C pauses, and loses nothing."""
        short = {"": "", "p": "pause", "f": "finish"}
        try:
            self._save()
            while self.terminal.interactive:
                menu = "Enter: carry on · p: pause until later · f: finish and see marks › "
                command, text = self.terminal.ask(menu, _LEAVING)
                if command or text.lower() in short:
                    return command or short[text.lower()]
        except (Quit, KeyboardInterrupt):
            self.terminal.print()
        return "pause"

    def _save(self) -> None:
        self.saved.seconds_left = max((self.deadline - now()).total_seconds(), 0)
        self.saved.save()

    def _front_page(self, minutes: int) -> None:
        terminal, exam = self.terminal, self.answers.blueprint.exam
        terminal.rule(exam.title)
        facts = (
            counted(self.answers.questions[-1].number, "question"),
            counted(float(self.sheet.marks), "mark"),
            counted(minutes, "minute"),
        )
        terminal.say(" · ".join(facts))
        if exam.instructions:
            terminal.print("", to_terminal(exam.instructions))
        terminal.print()
        for rule in marking_rules(self.words, self.sheet):
            terminal.say(rule, lead="• ")
        terminal.say(
            "Nothing is marked until you type finish or the time runs out. You may go back and "
            "change any answer. Type ? for the commands.",
            lead="• ",
        )
        terminal.print()

    def _sit(self) -> str:
        parts, at, shown = self.answers.parts, self.saved.position, -1
        while True:
            item = parts[at] if at < len(parts) else None
            if at != shown:
                self._show(item)
            shown = self.saved.position = at
            self._save()
            left = math.ceil((self.deadline - now()) / timedelta(minutes=1))
            prompt = f"[{max(left, 0)} min] {item.part.how if item else 'finish, or go N'} › "
            words = display.answers_like_commands(item.part) if item else ()
            command, text = self.terminal.ask(prompt, COMMANDS, words)
            self._check_time(answered=bool(text and not command))
            if command in _LEAVING:
                return command
            at = self._move(at, command, text) if command else self._answer(at, text)

    def _check_time(self, *, answered: bool) -> None:
        if now() > self.deadline:
            self.terminal.say(
                "Time is up. That came too late to count." if answered else "Time is up.", "bold"
            )
            raise TimeUp

    def _answer(self, at: int, text: str) -> int:
        """Take down an answer, and return the position of the part to ask next."""
        if at == len(self.answers.parts):
            return at
        item = self.answers.parts[at]
        if not text:
            return at + 1
        if item.part.kind.by_hand:
            for draft in drafts(self.terminal, text):
                self._check_time(answered=True)
                self.answers.write(item, draft)
                self._save()
            self._check_time(answered=False)
            return at + 1
        if items := self.answers.vector(item, text):
            for each, typed in items:
                self.answers.write(each, typed)
            taken = ", ".join(f"{typed} for {each.label}" for each, typed in items)
            self.terminal.say(f"Read as {taken}.", lead="  ")
            return at + len(items)
        if why := self.answers.refusal(item, text):
            self.terminal.say("That could not be read.", lead="? ")
            display.show_aside(self.terminal, why)
            return at
        self.answers.write(item, text)
        if display.was_worked_out(item.part, text) and (value := worked_out(text)):
            self.terminal.say(f"Read as {value}.", lead="  ")
        return at + 1

    def _move(self, at: int, command: str, argument: str) -> int:
        """Carry out a command, and return the position of the part to ask next."""
        parts, end = self.answers.parts, len(self.answers.parts)
        if command == "back":
            return max(at - 1, 0)
        if command == "go":
            labels = Labels({p.label: self.answers.question_of(p).number for p in parts})
            wanted = labels.parts_of(labels.exactly(argument) or "")
            for position, item in enumerate(parts):
                if item.label in wanted:
                    return position
            self.terminal.say(
                f"The parts run from {parts[0].label} to {parts[-1].label}.", lead="  "
            )
        elif command == "list" or at == end:
            self._list()
        elif command == "next":
            return at + 1
        elif command == "skip":
            questions = [self.answers.question_of(item) for item in parts]
            later = (n for n in range(at, end) if questions[n] is not questions[at])
            return next(later, end)
        elif command == "clear":
            self.answers.write(parts[at], "")
            self.terminal.say("Rubbed out.", lead="  ")
        else:
            item = parts[at]
            display.view(
                self.terminal,
                command,
                self.answers.question_of(item).variant,
                item.part,
                item.label,
            )
        return at

    def _show(self, item: LabelledPart | None) -> None:
        terminal = self.terminal
        if item is None:
            terminal.rule("End of the paper")
            self._list()
            self.on_screen = None
            return
        question = self.answers.question_of(item)
        if question is not self.on_screen:
            self._show_section(question)
            number = f"{question.name} of {self.answers.questions[-1].number}"
            worth = counted(float(question.marks), "mark")
            terminal.rule(f"Question {number}: {question.variant.template.title} ({worth})")
            display.show_question(terminal, question.variant)
        self.on_screen = question
        self.saved.seen.add(question.name)
        display.ask_part(terminal, question.variant, item.part, item.label)
        if typed := self.saved.typed.get(item.label):
            terminal.say(f"You answered {typed}. Enter keeps it.", QUIET)
        if item.part.kind.by_hand and terminal.interactive:
            terminal.say(
                "Type your answer, or a note that it is on paper; then an empty line.", QUIET
            )

    def _show_section(self, question: SetQuestion) -> None:
        section = self.sheet.problems[self.answers.blueprint.position(question.name)].section
        before = self.on_screen
        if (
            section
            and section.either_or
            and before
            and before.section == question.section
            and before.number < question.number
        ):
            self.terminal.say(self.words.either_or, "bold")
        if section is None or (self.on_screen and self.on_screen.section == question.section):
            return
        size = len({q.number for q in self.answers.questions if q.section == question.section})
        if heading := ". ".join(
            filter(None, (section.title, choice_of(self.words, section, size)))
        ):
            self.terminal.print()
            self.terminal.say(heading, "bold underline")
        if section.instructions:
            self.terminal.print(to_terminal(section.instructions))

    def _list(self) -> None:
        for question in self.answers.questions:
            typed = {issued.label: self.saved.typed.get(issued.label) for issued in question.issued}
            listed = "  ".join(f"{label}:{_brief(text or '____')}" for label, text in typed.items())
            self.terminal.say(listed, lead="  ")


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 30 else f"{line[:29]}…"
