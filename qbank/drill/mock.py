"""A mock exam: a paper against the clock, then its marks, solutions and what to revise."""

import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from qbank.drill import display
from qbank.drill.attempt import now
from qbank.drill.history import History
from qbank.drill.mock_answers import MockAnswers
from qbank.drill.self_marking import drafts, self_mark
from qbank.drill.terminal import QUIET, Quit, Terminal, calculate
from qbank.errors import printable
from qbank.exams.plan import estimated_minutes
from qbank.exams.printing import heading_of, problems_of
from qbank.exams.record import Blueprint
from qbank.exams.sheet import SetQuestion
from qbank.grading.results import PartResult
from qbank.grading.scheme import total
from qbank.marking.read.notation import is_blank
from qbank.render.paper.instructions import choice_of, marking_rules
from qbank.render.paper.paper import LabelledPart, Sheet
from qbank.render.terminal.convert import to_terminal
from qbank.tables.csv_out import printed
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
    "finish": "hand the paper in and see your marks",
}
LONGEST = 24 * 60
Results = dict[str, PartResult]
TOPICS_TO_REVISE = 3
QUESTIONS_A_TOPIC = 3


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
        self.terminal, self.answers = Terminal(), MockAnswers(blueprint, history)
        allowed = minutes or stated_minutes(exam.duration) or estimated_minutes(blueprint)
        self.minutes = min(allowed, LONGEST)
        self.sheet = Sheet("", "", "", problems_of(exam, self.answers.questions, solved=False))
        self.words = heading_of(exam).wording
        self.on_screen: SetQuestion | None = None

    def run(self, banks: Sequence[Path]) -> None:
        terminal = self.terminal
        self._front_page()
        try:
            if terminal.interactive:
                terminal.ask("Press Enter to start the clock › ", {})
        except (Quit, KeyboardInterrupt):
            terminal.say("\nThe paper was not started.")
            return
        self.deadline = now() + timedelta(minutes=self.minutes)
        bell = threading.Timer(self.minutes * 60, print, ["\a\nTime is up. Press Enter."])
        bell.start()
        try:
            with suppress(Quit):
                self._sit()
        except KeyboardInterrupt:
            terminal.print()
        finally:
            bell.cancel()
        self.answers.hand_in()
        debrief(terminal, self.answers, banks)

    def _front_page(self) -> None:
        terminal, exam = self.terminal, self.answers.blueprint.exam
        terminal.rule(exam.title)
        facts = (
            counted(self.answers.questions[-1].number, "question"),
            counted(float(self.sheet.marks), "mark"),
            counted(self.minutes, "minute"),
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

    def _sit(self) -> None:
        parts, at, shown = self.answers.parts, 0, -1
        while True:
            item = parts[at] if at < len(parts) else None
            if at != shown:
                self._show(item)
            shown = at
            left = math.ceil((self.deadline - now()) / timedelta(minutes=1))
            prompt = f"[{max(left, 0)} min] {item.part.how if item else 'finish, or go N'} › "
            words = display.answers_like_commands(item.part) if item else ()
            command, text = self.terminal.ask(prompt, COMMANDS, words)
            self._check_time(answered=bool(text and not command))
            if command == "finish":
                return
            at = self._move(at, command, text) if command else self._answer(at, text)

    def _check_time(self, *, answered: bool) -> None:
        if now() > self.deadline:
            self.terminal.say(
                "Time is up. That came too late to count." if answered else "Time is up.", "bold"
            )
            raise Quit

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
            self._check_time(answered=False)
            return at + 1
        if why := self.answers.refusal(item, text):
            self.terminal.say("That could not be read.", lead="? ")
            display.show_aside(self.terminal, why)
            return at
        self.answers.write(item, text)
        if display.was_worked_out(item.part, text) and not is_blank(text):
            self.terminal.say(f"Read as {calculate(text).removeprefix('= ')}.", lead="  ")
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
        display.ask_part(terminal, question.variant, item.part, item.label)
        if typed := self.answers.typed.get(item.label):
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
            typed = {
                issued.label: self.answers.typed.get(issued.label) for issued in question.issued
            }
            listed = "  ".join(f"{label}:{_brief(text or '____')}" for label, text in typed.items())
            self.terminal.say(listed, lead="  ")


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 30 else f"{line[:29]}…"


def debrief(terminal: Terminal, answers: MockAnswers, banks: Sequence[Path]) -> None:
    """Show the marks, the solutions and what to revise.

    `banks` are the folders that the suggested quiz commands must name.
    """
    with suppress(Quit, KeyboardInterrupt):
        _mark_written(terminal, answers)
    results = answers.results()
    if not terminal.interactive:
        for question in answers.questions:
            _go_through(terminal, answers, question, results)
    _show_marks(terminal, answers, results)
    _advise(terminal, answers, results, banks)
    if terminal.interactive:
        with suppress(Quit, KeyboardInterrupt):
            _browse(terminal, answers, results)


def _parts(question: SetQuestion, results: Results) -> list[PartResult]:
    return [results[issued.label] for issued in question.issued]


def _lost(parts: Iterable[PartResult]) -> float:
    return float(total(p.max - p.score for p in parts if p.counts and not p.awaits_review))


def _out_of(parts: list[PartResult]) -> str:
    score, most = total(part.score for part in parts), total(part.max for part in parts)
    return f"{printed(score)} of {printed(most)}"


def _mark_written(terminal: Terminal, answers: MockAnswers) -> None:
    for question in answers.questions:
        mark = answers.marks(question)[0]
        if mark.status == "pending":
            terminal.rule(f"Mark your answer to question {question.name}")
            display.show_question(terminal, question.variant)
            terminal.print()
            terminal.say(mark.typed, lead="You wrote: ", lead_style="bold")
            if (credit := self_mark(terminal, question.variant)) is not None:
                answers.claim(question, credit)


def _show_marks(terminal: Terminal, answers: MockAnswers, results: Results) -> None:
    terminal.rule("Marks")
    for question in answers.questions:
        parts = _parts(question, results)
        counting = [part for part in parts if part.counts]
        most = total(part.max for part in counting)
        sign, style = display.sign_of(float(total(p.score for p in counting) / most) if most else 1)
        marks = _out_of(counting)
        if not counting or parts[0].awaits_review:
            sign, style, marks = "  ", "", "not marked" if counting else "not counted"
        line = f"{question.name:>2}  {marks:<12} {question.variant.template.title}"
        terminal.say(line, lead=sign, lead_style=style)
    counting = [part for part in results.values() if part.counts]
    score, most = total(part.score for part in counting), total(part.max for part in counting)
    share = f" ({float(score / most):.0%})" if most else ""
    terminal.print()
    terminal.say(f"Score: {_out_of(counting)}{share}.", "bold")
    if unmarked := total(part.max for part in counting if part.awaits_review):
        terminal.say(f"Written answers worth {printed(unmarked)} were left unmarked.")


def _advise(
    terminal: Terminal, answers: MockAnswers, results: Results, banks: Sequence[Path]
) -> None:
    losses: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for question, entry in zip(answers.questions, answers.blueprint.entries, strict=True):
        # A question that the exam file holds is in no bank, so it cannot be quizzed.
        if not entry.is_inline and (lost := _lost(_parts(question, results))):
            losses[question.variant.template.topic][question.variant.template.id] += lost
    if not losses:
        return
    terminal.rule("What to revise")
    where = "".join(f' --bank "{folder}"' for folder in banks)
    for topic in sorted(losses, key=lambda t: -sum(losses[t].values()))[:TOPICS_TO_REVISE]:
        ids = sorted(losses[topic], key=lambda id: -losses[topic][id])[:QUESTIONS_A_TOPIC]
        terminal.say(f"{topic}: {counted(sum(losses[topic].values()), 'mark')} lost", "bold")
        terminal.console.print(printable(f"  qbank quiz {' '.join(ids)}{where}"), soft_wrap=True)
    made = (did for attempt in answers.attempts.values() for did in attempt.mistakes.values())
    for did in dict.fromkeys(made):
        terminal.say(f"You {did}.", lead="• ")


def _go_through(
    terminal: Terminal, answers: MockAnswers, question: SetQuestion, results: Results
) -> None:
    variant = question.variant
    terminal.rule(
        f"{question.name}. {variant.template.title}: {_out_of(_parts(question, results))}"
    )
    if terminal.interactive:
        display.show_question(terminal, variant)
    for (issued, part), mark in zip(question.parts, answers.marks(question), strict=True):
        if not part.kind.by_hand:
            display.show_part(terminal, variant, part, issued.label)
            if mark.status != "blank":
                terminal.say(f"You answered {mark.typed}.")
            display.show_mark(terminal, part, mark)
            if mark.status != "correct":
                terminal.say(f"The answer is {display.key_of(part)}.", lead="  ")
    display.show_solution(terminal, variant)


def _browse(terminal: Terminal, answers: MockAnswers, results: Results) -> None:
    """Show one solution at a time, so that none scrolls away unread."""
    by_number = {question.name: question for question in answers.questions}
    waiting = [number for number, question in by_number.items() if _lost(_parts(question, results))]
    while True:
        terminal.print()
        enter = f"solution {waiting[0]}" if waiting else "finish"
        text = terminal.ask(f"Enter: {enter} · a number: its solution · q: quit › ", {}).text
        number = text or next(iter(waiting), "q")
        if number.lower() == "q":
            return
        if number in by_number:
            waiting = [other for other in waiting if other != number]
            _go_through(terminal, answers, by_number[number], results)
        else:
            first, last = answers.questions[0].name, answers.questions[-1].name
            terminal.say(f"The questions run from {first} to {last}.", QUIET)
