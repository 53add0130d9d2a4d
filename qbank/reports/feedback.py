"""What each student gets back: their own questions, answers, marks and worked solutions.

The page is laid out in feedback.html.jinja. The PDF shares its wording, which is here.
"""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path

from qbank.errors import printable
from qbank.exams.printing.fragments import CUT, Fragment
from qbank.exams.printing.paper import set_out
from qbank.exams.sheet import SetQuestion
from qbank.exams.spec.deadline import days_late, in_words
from qbank.grading.results import AWAITING, MANUAL, PartResult, StudentResult
from qbank.grading.scheme import VOID_IN_A_CHOICE, total
from qbank.questions.part import Part
from qbank.render.html.convert import to_html
from qbank.render.html.pages import compile_page, render_page
from qbank.render.paper.paper import Heading, Options
from qbank.reports.revision import QuizNames, revision
from qbank.submissions.scanned import BLANK
from qbank.tables.csv_out import printed, signed
from qbank.words import counted, percent

VERDICTS = {
    "correct": "Correct",
    "follow-through": "Follow-through",
    "imprecise": "Too few digits",
    "repeated": "Same slip again",
    "wrong": "Wrong",
    "blank": "No answer",
    "unreadable": "Could not be read: awaiting review",
    "pending": "Awaiting review",
    MANUAL: "Marked by your instructor",
}
_PAGE = "reports/feedback.html.jinja"
_PDF_LINE = 80
"""The characters of code that fit on a line."""
_PROVISIONAL = "These marks are provisional. Your instructor has yet to review"


def prepare_feedback() -> None:
    """Do now what would otherwise slow the first page."""
    compile_page(_PAGE)
    to_html(_PROVISIONAL)  # Converting any text loads the Markdown parser.


def feedback_html(
    heading: Heading,
    student: StudentResult,
    questions: Sequence[SetQuestion],
    fragments: Sequence[Fragment],
    folder: Path,
    names: QuizNames,
) -> bytes:
    """`folder` is the exam's, which holds the pictures of scanned boxes."""
    split = _split(student, [len(question.issued) for question in questions])
    page = render_page(
        _PAGE,
        title=f"{heading.title}: {_whose(student)}",
        heading=heading,
        whose=_whose(student),
        total=_total(student),
        total_lines=_total_lines(student),
        notes=_notes(student),
        revision=revision(student.parts, names),
        questions=list(map(partial(_shown, folder), questions, split, fragments)),
    )
    # The fragments are most of the page, so they are put in last, and never decoded.
    around = page.encode(errors="replace").split(CUT)
    inside = chain.from_iterable(fragments)
    return b"".join(chain.from_iterable(zip_longest(around, inside, fillvalue=b"")))


def _shown(
    folder: Path, question: SetQuestion, results: Sequence[PartResult], fragment: Fragment
) -> object:
    """What the page shows of one question. Working it out there would take several times longer."""
    parts = question.variant.parts
    options = [_printed_options(part) for part in parts]
    shared = options[0] if len(parts) > 1 and len(set(options)) == 1 else ()
    rows = [
        (
            _opening(each, part.prompt, () if shared else own),
            (each, _data_urls(folder, each)) if each.pictures else None,
            _facts(each),
            _explanation(each, part),
        )
        for each, part, own in zip(results, parts, options, strict=True)
    ]
    title = question.variant.template.title
    return question.name, title, marks_of(results), shared, rows, bool(fragment.solution)


def _opening(part: PartResult, prompt: str, options: Options) -> tuple[str, str, str, str, Options]:
    """All that stands above a part's answer, which many students' pages share."""
    return part.label, _colour(part), prompt, _verdict(part), options


def _printed_options(part: Part) -> Options:
    return tuple((each.letter, each.text) for each in part.options) if part.kind.lettered else ()


def feedback_pdf(
    heading: Heading,
    student: StudentResult,
    questions: Sequence[SetQuestion],
    folder: Path,
    names: QuizNames,
) -> bytes:
    from qbank.render.pdf.documents import Plain, Scanned, document_pdf

    blocks: list[str | Plain | Scanned] = [f"# {_total(student)}", *_notes(student)]
    blocks += map(Plain, _total_lines(student))
    sentence, command = revision(student.parts, names, _PDF_LINE)
    if command:
        blocks += [sentence, f"`{command}`"]
    sizes = [len(question.issued) for question in questions]
    for question, parts in zip(questions, _split(student, sizes), strict=True):
        problem = set_out(question)
        blocks += [f"# {problem.name}. {problem.title} ({marks_of(parts)})", problem.text]
        blocks += options_markdown(problem.shared_options)
        for item, part in zip(problem.parts, parts, strict=True):
            blocks.append(f"**{item.label}** {item.part.prompt} — **{_verdict(part)}**")
            blocks += options_markdown(() if problem.shared_options else item.options)
            for path in (folder / picture for picture in part.pictures):
                blocks.append(Scanned(path.read_bytes(), *_printed_size(path)))
            facts = "  ·  ".join(f"{label}: {text}" for label, text in _facts(part))
            blocks += [Plain(facts), _explanation(part, item.part)]
        if problem.solution:
            blocks += ["## Worked solution", problem.solution]
    return document_pdf(heading, blocks, _whose(student))


def options_markdown(options: Sequence[tuple[str, str]]) -> list[str]:
    return [f"**{letter}** {text}" for letter, text in options]


def marks_of(parts: Sequence[PartResult]) -> str:
    live = [part for part in parts if not part.void]
    if not live:
        return "void"
    score, most = total([part.score for part in live]), total([part.max for part in live])
    return _out_of(score, most, live[0].counts)


def _out_of(score: Fraction, most: Fraction, counts: bool) -> str:
    marks = f"{printed(score)} / {printed(most)}"
    return marks if counts else f"{marks}, not counted"


def _split(student: StudentResult, sizes: Sequence[int]) -> list[list[PartResult]]:
    """The student's parts question by question, given how many each question has."""
    parts = iter(student.parts)
    return [list(islice(parts, size)) for size in sizes]


def _whose(student: StudentResult) -> str:
    details = student.name, student.student, f"sheet {student.sheet}"
    return printable(" · ".join(filter(None, details)))


def _total(student: StudentResult) -> str:
    if not student.final:
        return "Total: not final yet"
    return f"Total: {printed(student.score)} / {printed(student.max)}"


def _total_lines(student: StudentResult) -> Iterator[str]:
    """When the paper came in, and what was added to its marks or taken off, in plain text."""
    timing, adjustment = student.timing, student.adjustment
    if timing and (timing.received or timing.days_late):
        when = f" {in_words(timing.received)}" if timing.received else ""
        late = f", {counted(timing.days_late, 'day')} late" if timing.days_late else ""
        yield f"Handed in{when}{late}. It was due {in_words(timing.due)}."
        forgiven = timing.received and timing.days_late < days_late(timing.due, timing.received)
        if forgiven and not student.held:
            yield f"Your instructor has counted it as {late.removeprefix(', ') or 'on time'}."
    if timing and timing.beats_a_later_one:
        yield "This counts in place of your later submission, which had a larger late penalty."
    if timing and student.penalty:
        yield (
            f"Late penalty: {counted(student.penalty, 'mark')}, at {percent(timing.rate, 2)} of "
            "the maximum for each day begun."
        )
    if adjustment:
        yield printable(f"Adjusted by {signed(adjustment.marks)}: {adjustment.reason}")


def _notes(student: StudentResult) -> Iterator[str]:
    parts = student.parts
    if awaiting := [part.label for part in parts if part.awaits_review]:
        yield f"{_PROVISIONAL} {', '.join(awaiting)}."
    elif student.held:
        yield f"{_PROVISIONAL} what was handed in."
    if void := [part.label for part in parts if part.void]:
        yield f"Void, and left out of everyone's mark: {', '.join(void)}."
    if any(not part.counts and not part.void for part in parts):
        yield "Where there was a choice of questions, your best are the ones that count."
        if void:
            yield VOID_IN_A_CHOICE


def _colour(part: PartResult) -> str:
    if not part.counts or part.awaits_review or part.status == "blank":
        return "soft"
    if part.score is part.max or part.score == part.max:
        return "good"
    return "warn" if part.score.numerator > 0 else "bad"


def _verdict(part: PartResult) -> str:
    status = "pending" if part.unseen else part.status
    marks = "void" if part.void else _out_of(part.score, part.max, part.counts)
    verdict = VERDICTS[status]
    if status == "imprecise" and part.mistake:
        verdict = "Nearly right" if part.named_mistake else "Rounded too early"
    elif status == "repeated" and not part.mistake:
        verdict = "Follows from an earlier slip"
    return f"{verdict} · {marks}"


def _facts(part: PartResult) -> list[tuple[str, str]]:
    """The answer, its reading, the key and any comment, as plain text under labels."""
    read_as = part.reading or part.read_as
    reader = "Your instructor read it as" if part.reading else "Read as"
    if part.pictures:
        read_as = _scanned_reading(part)
    elif _same_digits(read_as, part.typed) or (read_as == BLANK and not part.typed):
        read_as = ""
    facts = (
        ("You typed", "" if part.pictures else part.typed),
        (reader, read_as),
        ("Answer", "" if part.by_hand else part.answer),
        ("Accepted", "" if part.accepted == part.answer else part.accepted),
        ("Comment", part.comment),
    )
    return [(label, printable(text)) for label, text in facts if text]


def _scanned_reading(part: PartResult) -> str:
    """How a scanned box was read. A suggestion that neither stood nor was confirmed is left out."""
    if part.reading == BLANK:
        return "blank"
    return "" if part.automatic_status in AWAITING and not part.reading else part.typed


def _data_urls(folder: Path, part: PartResult) -> list[str]:
    contents = ((folder / picture).read_bytes() for picture in part.pictures)
    return [f"data:image/jpeg;base64,{b64encode(jpeg).decode()}" for jpeg in contents]


def _printed_size(picture: Path) -> tuple[float, float]:
    """Millimetres, at about the size of the handwriting, and within a page."""
    from PIL import Image

    with Image.open(picture) as image:
        scale = min(1 / 8, 160 / max(image.size))
        return round(image.width * scale, 2), round(image.height * scale, 2)


def _same_digits(read_as: str, typed: str) -> bool:
    return read_as.lower() in (typed.lower(), typed.rstrip("0") if "." in read_as else "")


def _explanation(result: PartResult, part: Part) -> str:
    """The reason for the mark, in Markdown. A mark set by hand keeps only a named mistake."""
    if result.ticks:
        return "\n".join(
            f"- **{'Partly made' if tick else 'Missing'}:** {point.point}"
            for point, tick in zip(part.rubric, result.ticks, strict=False)
            if tick < float(point.marks)
        )
    return result.why if result.status != MANUAL or result.mistake else ""
