"""After a mock exam: self-marking, the marks, what to revise and the solutions."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from qbank.drill import display
from qbank.drill.mock.answers import MockAnswers
from qbank.drill.self_marking import self_mark
from qbank.drill.terminal import QUIET, Quit, Terminal
from qbank.errors import printable
from qbank.exams.sheet import SetQuestion
from qbank.grading.results import PartResult
from qbank.grading.scheme import total
from qbank.tables.csv_out import printed
from qbank.words import counted, shell_quoted

Results = dict[str, PartResult]
TOPICS_TO_REVISE = 3
QUESTIONS_A_TOPIC = 3


def debrief(terminal: Terminal, answers: MockAnswers) -> None:
    with suppress(Quit, KeyboardInterrupt):
        _mark_written(terminal, answers)
    results = answers.results()
    if not terminal.interactive:
        for question in answers.questions:
            _go_through(terminal, answers, question, results)
    _show_marks(terminal, answers, results)
    _advise(terminal, answers, results)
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
        elif question.name not in answers.saved.seen:
            sign, style, marks = "  ", "", "not seen"
        line = f"{question.name:>2}  {marks:<12} {question.variant.template.title}"
        terminal.say(line, lead=sign, lead_style=style)
    counting = [part for part in results.values() if part.counts]
    score, most = total(part.score for part in counting), total(part.max for part in counting)
    share = f" ({float(score / most):.0%})" if most else ""
    terminal.print()
    terminal.say(f"Score: {_out_of(counting)}{share}.", "bold")
    unseen = (q for q in answers.questions if q.name not in answers.saved.seen)
    if missed := _lost(part for question in unseen for part in _parts(question, results)):
        terminal.say(f"Questions worth {counted(missed, 'mark')} were never seen.")
    if unmarked := total(part.max for part in counting if part.awaits_review):
        terminal.say(f"Written answers worth {printed(unmarked)} were left unmarked.")


def _advise(terminal: Terminal, answers: MockAnswers, results: Results) -> None:
    losses: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for question, entry in zip(answers.questions, answers.blueprint.entries, strict=True):
        # A question that the exam file holds is in no bank, so it cannot be quizzed.
        # One that was never seen says nothing about what the student knows.
        if entry.is_inline or question.name not in answers.saved.seen:
            continue
        if lost := _lost(_parts(question, results)):
            losses[question.variant.template.topic][question.variant.template.id] += lost
    if not losses:
        return
    terminal.rule("What to revise")
    elsewhere = (folder for folder in answers.saved.banks if Path(folder) != Path.cwd().resolve())
    where = "".join(f" --bank {shell_quoted(folder)}" for folder in elsewhere)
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
