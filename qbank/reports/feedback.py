"""What each student gets back: their own questions, answers, marks and worked solutions."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from qbank.errors import printable
from qbank.exams.printing import set_out
from qbank.grading.mark_sheet import MarkedPart, MarkedQuestion, MarkedScript
from qbank.grading.results import MANUAL, PartResult
from qbank.grading.scheme import total
from qbank.questions.part import KINDS
from qbank.render.html.convert import inline_html, to_html
from qbank.render.html.pages import macros, page
from qbank.render.html.worked import unsealed
from qbank.render.paper.paper import Heading
from qbank.tables.csv_out import printed

VERDICTS = {
    "correct": "Correct",
    "follow-through": "Follow-through",
    "imprecise": "Too few digits",
    "wrong": "Wrong",
    "blank": "No answer",
    "unreadable": "Could not be read: awaiting review",
    "pending": "Awaiting review",
    MANUAL: "Marked by your instructor",
}
_PROVISIONAL = "These marks are provisional. Your instructor has yet to review"
_STYLE = """
header img { max-height: 3.5rem; } header p { margin: .15em 0; color: var(--soft); }
.total { font-size: 1.5rem; font-weight: 600; margin: .5em 0 .2em; }
nav a { display: inline-block; margin: 0 1em .3em 0; white-space: nowrap; }
.part { margin: .8em 0; padding: .5em .9em; border-inline-start: 4px solid currentColor;
  background: var(--wash); break-inside: avoid; }
.part > :not(h3), .part h3 > span:first-of-type { color: var(--ink); }
.part h3 { margin: 0; display: flex; gap: 0 1em; justify-content: space-between; flex-wrap: wrap; }
.part p { margin: .4em 0 0; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 0 1em; margin: .3em 0; }
dt { color: var(--soft); } dd { margin: 0; white-space: pre-wrap; }
"""


class Said(NamedTuple):
    """What is said of one part, on a page, in a PDF or in review."""

    verdict: str
    facts: list[tuple[str, str]]
    """Plain text, each with its label."""
    why: str
    """Markdown."""


def said(part: MarkedPart) -> Said:
    result, mark = part.result, part.mark
    read_as = part.reading or mark.read_as
    facts = {
        "You typed": result.typed,
        "Your instructor read it as" if part.reading else "Read as": (
            "" if _same_digits(read_as, result.typed) else read_as
        ),
        "Answer": part.key.answer if not KINDS[result.kind].by_hand else "",
        "Accepted": mark.accepted if mark.accepted != part.key.answer else "",
        "Comment": result.comment,
    }
    explained = result.status != MANUAL or result.mistake
    verdict = VERDICTS["pending" if result.doubted and not result.typed else result.status]
    return Said(
        f"{verdict} · {marks_of([result])}",
        [(label, printable(text)) for label, text in facts.items() if text],
        mark.why if explained else "",
    )


def _same_digits(read_as: str, typed: str) -> bool:
    return read_as.lower() in (typed.lower(), typed.rstrip("0") if "." in read_as else "")


def marks_of(parts: Sequence[PartResult]) -> str:
    live = [part for part in parts if not part.void]
    if not live:
        return "void"
    score, most = total(part.score for part in live), total(part.max for part in live)
    return f"{printed(score)} / {printed(most)}{'' if live[0].counts else ', not counted'}"


def _whose(script: MarkedScript) -> str:
    one = script.result
    return printable(" · ".join(filter(None, (one.name, one.student, f"sheet {one.sheet}"))))


def _total(script: MarkedScript) -> str:
    if not script.result.final:
        return "Total: not final yet"
    return f"Total: {printed(script.result.score)} / {printed(script.result.max)}"


def _notes(script: MarkedScript) -> Iterator[str]:
    parts = script.result.parts
    if awaiting := [part.label for part in parts if part.awaits_review]:
        yield f"{_PROVISIONAL} {', '.join(awaiting)}."
    elif script.result.held:
        yield f"{_PROVISIONAL} what was handed in."
    if void := [part.label for part in parts if part.void]:
        yield f"Void, and left out of everyone's mark: {', '.join(void)}."
    if any(not part.counts and not part.void for part in parts):
        yield "Where there was a choice of questions, your best are the ones that count."


def _marks(question: MarkedQuestion) -> str:
    return marks_of([part.result for part in question.parts])


def _colour(part: PartResult) -> str:
    if not part.counts or part.awaits_review or part.status == "blank":
        return "soft"
    return "good" if part.score == part.max else "warn" if part.score > 0 else "bad"


def feedback_html(heading: Heading, script: MarkedScript, solutions: str = "") -> str:
    """`solutions` is the sheet's page of them, which saves time and changes nothing."""
    links = (
        f'<a href="#q{number}">Q{number}: {_marks(question)}</a>'
        for number, question in enumerate(script.questions, 1)
    )
    body = [
        macros().masthead(heading, _whose(script)),
        f'<p class="total">{_total(script)}</p><nav>{"".join(links)}</nav>',
        *(f'<p class="warn">{note}</p>' for note in _notes(script)),
    ]
    for question in script.questions:
        solution = unsealed(solutions, question.question.variant.fingerprint)
        problem = set_out(question.question, solved=solution is None)
        body += [
            f'<section id="q{problem.number}"><h2><span class="marks">{_marks(question)}</span>'
            f"{problem.number}. {escape(problem.title)}</h2>{to_html(problem.text)}",
            macros().lettered(problem.shared_options),
        ]
        for box, part in zip(problem.boxes, question.parts, strict=True):
            verdict, facts, why = said(part)
            listed = "".join(f'<dt>{a}</dt><dd dir="auto">{escape(b)}</dd>' for a, b in facts)
            body.append(
                f'<div class="part {_colour(part.result)}" id="p{box.label}"><h3><span>{box.label}'
                f"&ensp;{inline_html(box.prompt)}</span><span>{verdict}</span></h3>"
                f"{'' if problem.shared_options else macros().lettered(box.options)}"
                f"<dl>{listed}</dl>{why and to_html(why)}</div>"
            )
        if solution or problem.solution:
            body.append(f"<h3>Worked solution</h3>{solution or to_html(problem.solution)}")
        body.append("</section>")
    return page(f"{heading.title}: {_whose(script)}", "\n".join(body), style=_STYLE)


def feedback_pdf(heading: Heading, script: MarkedScript) -> bytes:
    from qbank.render.pdf.documents import Plain, document_pdf

    blocks: list[str | Plain] = [f"# {_total(script)}", *_notes(script)]
    for question in script.questions:
        problem = set_out(question.question)
        blocks += [f"# {problem.number}. {problem.title} ({_marks(question)})", problem.text]
        blocks += options_markdown(problem.shared_options)
        for box, part in zip(problem.boxes, question.parts, strict=True):
            verdict, facts, why = said(part)
            blocks.append(f"**{box.label}** {box.prompt} — **{verdict}**")
            blocks += options_markdown(() if problem.shared_options else box.options)
            blocks += [Plain("  ·  ".join(f"{label}: {text}" for label, text in facts)), why]
        blocks += ["## Worked solution", problem.solution] if problem.solution else []
    return document_pdf(heading, blocks, _whose(script))


def options_markdown(options: Sequence[tuple[str, str]]) -> list[str]:
    return [f"**{letter}** {text}" for letter, text in options]
