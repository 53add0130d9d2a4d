"""A session of the quiz: question after question, and a summary however it ends."""

import sys
from collections import Counter

from qbank.drill import display
from qbank.drill.attempt import Attempt, now
from qbank.drill.exam_date import Readiness, readiness
from qbank.drill.history import History
from qbank.drill.selection import Pick, Selector
from qbank.drill.terminal import QUIET, Quit, Terminal
from qbank.drill.tutor import Tutor
from qbank.errors import TemplateError, printable
from qbank.words import counted

_AFTERWARDS = {
    "another": "this question again, with fresh numbers (also: a)",
    "solution": "the worked solution (also: s)",
    "next": "go on (also: Enter)",
}
_SHORT = {"a": "another", "s": "solution", "": "next", "n": "next", "q": "quit"}


class Quiz:
    def __init__(self, selector: Selector, count: int | None, minutes: int | None) -> None:
        self.selector, self.minutes = selector, minutes
        self.count = count or (None if minutes else selector.usual_count)
        self.terminal, self.history = Terminal(), History()
        self.earlier = self.history.read()
        self.attempts: dict[str, Attempt] = {}
        self.worth: dict[str, float] = {}
        """The marks for each part, by attempt: 1, or a written answer's rubric in all."""
        self.standing = self._readiness()
        if self.standing and not (count or minutes):
            self.count = self.standing.new_today + self.standing.due_today or self.count

    def _readiness(self) -> Readiness | None:
        selector, attempts = self.selector, (*self.earlier, *self.attempts.values())
        if selector.exam is None:
            return None
        return readiness(selector.exam, selector.entries, attempts, now().astimezone())

    def run(self) -> None:
        if self.standing:
            self.terminal.say(f"Your exam is on {self.standing.when}. {self.standing.today}")
        self.terminal.say("Type ? for the commands, hint for help, or quit to stop.", QUIET)
        try:
            self._ask_all()
        except Quit:
            pass
        except KeyboardInterrupt:
            self.terminal.print()
            for latest in list(self.attempts.values())[-1:]:
                self.history.save(latest)  # in case it was the saving that was interrupted
        self._summary()

    def _ask_all(self) -> None:
        again: Pick | None = None
        answered: Pick | None = None
        number = 1
        while pick := again or self._next(number):
            saved = len(self.attempts)
            try:
                tutor = Tutor(self.terminal, self.selector.deal(pick), self._save)
                rubric = tutor.variant.parts[0].rubric
                self.worth[tutor.attempt.id] = float(sum(point.marks for point in rubric)) or 1
                self._heading(number, pick)
                command = self._teach(tutor, last=number == self.count)
            except TemplateError as fault:
                # One faulty question in a course's bank must not bar the way to the rest.
                if self.selector.by_name or len(self.selector.entries) == 1:
                    raise
                print(
                    printable(f"A question has a fault, and is left out from now on: {fault}"),
                    file=sys.stderr,
                )
                self.selector.entries.remove(pick.entry)
                again = answered = None
                number += len(self.attempts) - saved
                continue
            answered = pick if tutor.attempt.answers else answered
            again = Pick((answered or pick).entry) if command == "another" else None
            # An extra question lengthens the quiz; one that was only glanced at has no number.
            if again and self.count and answered:
                self.count += 1
            if not again or tutor.attempt.answers:
                number += 1

    def _next(self, number: int) -> Pick | None:
        if self.count and number > self.count:
            return None
        spent = (now() - self.selector.session.started).total_seconds() / 60
        if self.selector.seed is not None:  # the clock would make one run differ from another
            spent = sum(pick.entry.minutes for pick in self.selector.session.asked)
        left = None if self.minutes is None else self.minutes - int(spent)
        return self.selector.pick((*self.earlier, *self.attempts.values()), left)

    def _save(self, attempt: Attempt) -> None:
        self.attempts[attempt.id] = attempt
        self.history.save(attempt)

    def _heading(self, number: int, pick: Pick) -> None:
        entry = pick.entry
        of = f" of {self.count}" if self.count else ""
        self.terminal.rule(f"Question {number}{of}: {entry.title}")
        facts = (entry.id, entry.topic, entry.difficulty, f"{entry.minutes} min", pick.reason)
        self.terminal.say(" · ".join(filter(None, facts)), QUIET)
        if pick.mistake:
            self.terminal.say(f"Take care: more than once, you {pick.mistake.did}.")

    def _teach(self, tutor: Tutor, *, last: bool) -> str:
        """Teach one question, and return the command that the student chose after it."""
        terminal, variant = self.terminal, tutor.variant
        try:
            command = tutor.run()
        except Quit:
            if (
                tutor.attempt.first_tries and not terminal.interactive
            ):  # a pipe cannot ask for it later
                display.show_solution(terminal, variant)
            raise
        if command in ("skip", "another"):
            return command
        attempt, kind = tutor.attempt, variant.template.kind
        # Whoever has just got every number right need not read the working.
        unread = kind == "numerical" and terminal.interactive and attempt.marks == attempt.parts
        if not unread and (kind != "written" or command):
            display.show_solution(terminal, variant)
        terminal.print()
        if attempt.parts > 1:
            terminal.say(f"{attempt.marks:g} of {counted(attempt.parts, 'mark')}.", "bold")
        if not terminal.interactive:
            if not last and not attempt.flawless and variant.template.graph.givens:
                terminal.say("Type another to try this again with fresh numbers.", QUIET)
            return ""
        while True:
            menu = f"Enter: {'finish' if last else 'next'} · a: another like this"
            if unread:
                menu += " · s: solution"
            reply = terminal.ask(f"{menu} · q: quit › ", _AFTERWARDS)
            command = reply.command or _SHORT.get(reply.text.lower(), "")
            if command == "quit":
                raise Quit
            if command == "solution":
                display.show_solution(terminal, variant)
                terminal.print()
            elif command:
                return command

    def _summary(self) -> None:
        terminal = self.terminal
        marked = [attempt for attempt in self.attempts.values() if attempt.first_tries]
        terminal.rule("Summary")
        marks = most = 0.0
        for attempt in marked:
            tries, worth = attempt.first_tries, self.worth[attempt.id]
            earned, out_of = attempt.marks * worth, len(tries) * worth
            marks, most = marks + earned, most + out_of
            hints = sum(answer.hints for answer in tries)
            notes = [f"{round(earned, 2):g} of {out_of:g}"]
            if hints:
                notes.append(counted(hints, "hint"))
            if len(tries) < attempt.parts:
                notes.append("unfinished")
            sign, style = display.sign_of(attempt.marks / attempt.parts)
            terminal.say(f"{attempt.title}: {', '.join(notes)}", lead=sign, lead_style=style)
        if not marked:
            terminal.say("Nothing was marked this time.")
            return
        terminal.print()
        terminal.say(f"Score: {round(marks, 2):g} of {most:g} ({marks / most:.0%}).", "bold")
        made = Counter(did for attempt in marked for did in attempt.mistakes.values())
        for did, times in made.most_common():
            terminal.say(f"You {did} ({times} times)." if times > 1 else f"You {did}.", lead="• ")
        if standing := self._readiness():
            terminal.say(f"You are {standing.score:.0%} ready for your exam. {standing.today}")
        returning = " What you missed will come back." if marks < most else ""
        terminal.say(f"Saved.{returning} See where you stand with qbank progress.", QUIET)
