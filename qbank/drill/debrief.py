"""After a mock exam: the marks, the solutions and what to revise."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from qbank.drill import screen
from qbank.drill.desk import QUIET, Desk, Leave
from qbank.drill.script import Script
from qbank.drill.written import self_mark
from qbank.errors import printable
from qbank.exams.sheet import SetQuestion
from qbank.grading.results import PartResult
from qbank.grading.scheme import total
from qbank.tables.csv_out import printed
from qbank.words import counted

Results = dict[str, PartResult]
TOPICS_TO_REVISE = 3
QUESTIONS_A_TOPIC = 3


def debrief(desk: Desk, script: Script, banks: Sequence[Path]) -> None:
    """`banks` are the folders that a quiz would have to be told of."""
    with suppress(Leave, KeyboardInterrupt):
        _mark_written(desk, script)
    results = script.results()
    if not desk.live:
        for question in script.questions:
            _go_through(desk, script, question, results)
    _show_marks(desk, script, results)
    _advise(desk, script, results, banks)
    if desk.live:
        with suppress(Leave, KeyboardInterrupt):
            _browse(desk, script, results)


def _parts(question: SetQuestion, results: Results) -> list[PartResult]:
    return [results[keyed.label] for keyed in question.issued]


def _lost(parts: Iterable[PartResult]) -> float:
    return float(total(p.max - p.score for p in parts if p.counts and not p.awaits_review))


def _out_of(parts: list[PartResult]) -> str:
    score, most = total(part.score for part in parts), total(part.max for part in parts)
    return f"{printed(score)} of {printed(most)}"


def _mark_written(desk: Desk, script: Script) -> None:
    for question in script.questions:
        mark = script.marks(question)[0]
        if mark.status == "pending":
            desk.rule(f"Mark your answer to question {question.number}")
            screen.show_question(desk, question.variant)
            desk.print()
            desk.say(mark.typed, lead="You wrote: ", lead_style="bold")
            if (credit := self_mark(desk, question.variant)) is not None:
                script.claim(question, credit)


def _show_marks(desk: Desk, script: Script, results: Results) -> None:
    desk.rule("Marks")
    for question in script.questions:
        parts = _parts(question, results)
        counting = [part for part in parts if part.counts]
        most = total(part.max for part in counting)
        sign, style = screen.sign_of(float(total(p.score for p in counting) / most) if most else 1)
        marks = _out_of(counting)
        if not counting or parts[0].awaits_review:
            sign, style, marks = "  ", "", "not marked" if counting else "not counted"
        line = f"{question.number:>2}  {marks:<12} {question.variant.template.title}"
        desk.say(line, lead=sign, lead_style=style)
    counting = [part for part in results.values() if part.counts]
    score, most = total(part.score for part in counting), total(part.max for part in counting)
    share = f" ({float(score / most):.0%})" if most else ""
    desk.print()
    desk.say(f"Score: {_out_of(counting)}{share}.", "bold")
    if unmarked := total(part.max for part in counting if part.awaits_review):
        desk.say(f"Written answers worth {printed(unmarked)} were left unmarked.")


def _advise(desk: Desk, script: Script, results: Results, banks: Sequence[Path]) -> None:
    losses: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for question in script.questions:
        if lost := _lost(_parts(question, results)):
            losses[question.variant.template.topic][question.variant.template.id] += lost
    if not losses:
        return
    desk.rule("What to revise")
    where = "".join(f' --bank "{folder}"' for folder in banks)
    for topic in sorted(losses, key=lambda t: -sum(losses[t].values()))[:TOPICS_TO_REVISE]:
        ids = sorted(losses[topic], key=lambda id: -losses[topic][id])[:QUESTIONS_A_TOPIC]
        desk.say(f"{topic}: {counted(sum(losses[topic].values()), 'mark')} lost", "bold")
        desk.console.print(printable(f"  qbank quiz {' '.join(ids)}{where}"), soft_wrap=True)
    made = (did for attempt in script.attempts.values() for did in attempt.mistakes.values())
    for did in dict.fromkeys(made):
        desk.say(f"You {did}.", lead="• ")


def _go_through(desk: Desk, script: Script, question: SetQuestion, results: Results) -> None:
    variant = question.variant
    desk.rule(f"{question.number}. {variant.template.title}: {_out_of(_parts(question, results))}")
    if desk.live:
        screen.show_question(desk, variant)
    for (keyed, part), mark in zip(question.parts, script.marks(question), strict=True):
        if part.kind != "written":
            screen.show_part(desk, variant, part, keyed.label)
            if mark.status != "blank":
                desk.say(f"You answered {mark.typed}.")
            screen.show_mark(desk, part, mark)
            if mark.status != "correct":
                desk.say(f"The answer is {screen.key_of(part)}.", lead="  ")
    screen.show_solution(desk, variant)


def _browse(desk: Desk, script: Script, results: Results) -> None:
    """One solution at a time, so that none scrolls away unread."""
    by_number = {str(question.number): question for question in script.questions}
    waiting = [number for number, one in by_number.items() if _lost(_parts(one, results))]
    while True:
        desk.print()
        enter = f"solution {waiting[0]}" if waiting else "finish"
        text = desk.ask(f"Enter: {enter} · a number: its solution · q: quit › ", {}).text
        number = text or next(iter(waiting), "q")
        if number.lower() == "q":
            return
        if number in by_number:
            waiting = [other for other in waiting if other != number]
            _go_through(desk, script, by_number[number], results)
        else:
            desk.say(f"The questions run from 1 to {len(by_number)}.", QUIET)
