"""A sheet, and its worked solutions, as Word documents. Their look is in assets/styles.xml."""

from collections.abc import Iterator, Sequence

from qbank.render.paper.instructions import (
    choice_of,
    facts,
    how_to_answer,
    identity,
    marking_rules,
    owner,
    part_marks,
    question_marks,
    version_of,
)
from qbank.render.paper.page_fit import WRITING_LINE, is_short, page_fit
from qbank.render.paper.paper import Heading, LabelledPart, Options, Problem, Sheet
from qbank.render.paper.wording import Wording, fill
from qbank.render.pdf.documents import LOGO_PPI, logo_png
from qbank.render.word.blocks import Flow, inline_word
from qbank.render.word.markup import TAB, cell, paragraph, row, run, table
from qbank.render.word.package import WordFile
from qbank.render.word.tags import DETAILS, box_tag, tagged

_LOGO, _LABEL, _MARKS, _BOX, _WIDE_BOX, _BOX_HEIGHT = 32, 12, 27, 38, 76, 11
_MOST_WORKING = 90
"""All in millimetres. Word cannot stretch working space down the page, so it gets more of it."""


def sheet_docx(heading: Heading, sheet: Sheet) -> bytes:
    """The sheet that a student is handed, which holds no answer."""
    file, words = WordFile(heading), heading.wording
    body = [
        _masthead(file, version_of(words, sheet), facts(heading, sheet)),
        _identity(file, sheet),
        *_instructions(file, sheet),
    ]
    for section, problems in sheet.sections:
        choice = choice_of(words, section, len(problems))
        body += [
            section.title and paragraph(run(section.title), "Heading1"),
            choice and paragraph(run(choice, "Strong"), held=True),
            Flow(file, held=True).markdown(section.instructions),
        ]
        for problem in problems:
            body += _question(
                file,
                problem,
                first=problem is sheet.problems[0],
                last=problem is sheet.problems[-1],
            )
    body.append(paragraph(run(words.end), "Closing"))
    return file.finished(tagged("".join(body)), owner(words, sheet))


def solutions_docx(heading: Heading, sheet: Sheet) -> bytes:
    file, words = WordFile(heading), heading.wording
    body = [_masthead(file, words.solutions)]
    for problem in sheet.problems:
        held = is_short(problem)
        body += [_title(words, problem), Flow(file, held).markdown(problem.restated)]
        body.append(_options(problem.sole_options, held))
        for item in problem.parts:
            line = _labelled(words, item) + TAB + run(item.part.answer or words.by_hand, "Strong")
            body.append(paragraph(line, "Key", held=item is not problem.parts[-1]))
        body.append(Flow(file).markdown(problem.solution))
    return file.finished("".join(body), owner(words, sheet))


def _masthead(file: WordFile, subtitle: str, pairs: Sequence[tuple[str, str]] = ()) -> str:
    heading = file.heading
    lines = (
        (heading.institution, "Institution"),
        (heading.course, "Subtitle"),
        (heading.title, "Title"),
        (subtitle, "Subtitle"),
    )
    names = "".join(
        paragraph(run(text), style) for text, style in lines if text or style == "Title"
    )
    if heading.logo:
        logo = file.picture(logo_png(heading.logo), LOGO_PPI, heading.institution or heading.title)
        cells = [cell(paragraph(logo, "TableText")), cell(names), _empty(held=False)]
        names = table([row(cells)], (_LOGO, file.width - 2 * _LOGO, _LOGO))
    stated = run("\u2003\u2003").join(
        run(f"{name}: ", "Strong") + run(value) for name, value in pairs
    )
    return names + (stated and paragraph(stated, align="center"))


def _identity(file: WordFile, sheet: Sheet) -> str:
    cells = [
        cell(
            paragraph(run(name, "Hint") + box_tag(detail), "TableText")
            + paragraph(run(value), "TableText"),
            at="top",
        )
        for detail, (name, value) in zip(DETAILS, identity(file.words, sheet), strict=True)
    ]
    widths = [file.width * share for share in (0.5, 0.29, 0.21)]
    return table([row(cells, 13)], widths, "TableGrid")


def _instructions(file: WordFile, sheet: Sheet) -> Iterator[str]:
    words, bullets = file.words, file.new_list(None)
    yield paragraph(run(words.instructions, "Strong"), "Instructions")
    yield Flow(file, style="Instructions").markdown(file.heading.instructions)
    for rule in filter(None, (words.rule_boxes, *marking_rules(words, sheet))):
        yield paragraph(run(rule), "Instructions", listed=(bullets, 0))
    yield paragraph("", "Divider")


def _title(words: Wording, problem: Problem) -> str:
    number, marks = fill(words.question, number=problem.number), question_marks(words, problem)
    line = run(number, "Strong") + run(f"\u2003{problem.title}") + TAB + _worth(marks)
    return paragraph(line, "Heading2")


def _question(file: WordFile, problem: Problem, *, first: bool, last: bool) -> Iterator[str]:
    """A question's blocks. The `last` stays on a page with the paper's closing words."""
    fit, words = page_fit(problem, first=first, most_working=_MOST_WORKING), file.words
    yield _title(words, problem)
    yield Flow(file, fit.text_held).markdown(problem.text)
    yield _options(problem.sole_options, fit.text_held)
    closing = last and fit.working_held
    rows = []
    for item in problem.parts:
        held = fit.parts_held
        if item is problem.parts[-1]:
            held = fit.working_held if fit.working else closing
        if item.part.kind.widget == "essay":
            yield _writing(file, problem, item, fit.parts_held, held)
        else:
            rows.append(_part(words, problem, item, held))
    if fit.working:
        label = paragraph(run(words.working, "Hint"), "Working", held=closing)
        rows.append(row([cell(label, at="top", span=4)], fit.working))
    if rows:
        wide = _WIDE_BOX if any(item.wide for item in problem.parts) else _BOX
        widths = (_LABEL, file.width - _LABEL - _MARKS - wide, _MARKS, wide)
        yield table(rows, widths, held=closing)


def _part(words: Wording, problem: Problem, item: LabelledPart, held: bool) -> str:
    """A part's row, and then a row for any options of its own."""
    own = () if problem.sole_options else item.options
    whole = held or bool(own)
    how = how_to_answer(words, item.part).replace(" ", "\xa0")
    marks = _worth(part_marks(words, problem, item))
    texts = (
        paragraph(run(item.label, "Strong"), "TableText", held=whole),
        paragraph(
            _prompt(words, item) + run(how and f"  ({how})", "Hint"), "TableText", held=whole
        ),
        paragraph(marks, "TableText", held=whole, indents=(0, 3), align="right"),
        paragraph(box_tag(item.label), "Answer", held=whole),
    )
    asked = row(map(cell, texts), _BOX_HEIGHT)
    if not own:
        return asked
    across = item.options_across and paragraph(inline_word(item.options_across), held=held)
    return asked + row([_empty(held=held), cell(across or _options(own, held), span=3)])


def _writing(file: WordFile, problem: Problem, item: LabelledPart, whole: bool, held: bool) -> str:
    marks = _worth(part_marks(file.words, problem, item))
    rows = [
        row([_empty(held=each, tag="" if at else box_tag(item.label))], WRITING_LINE)
        for at, each in enumerate((*[whole] * (item.part.lines - 1), held))
    ]
    lines = table(rows, [file.width], "WritingLines", held=held)
    return paragraph(_labelled(file.words, item) + TAB + marks, "Part") + lines


def _options(options: Options, held: bool) -> str:
    """The letters are text, not a list's numbering: no edit may move them away from the key."""
    return "".join(
        paragraph(run(letter, "Strong") + TAB + inline_word(text), "Option", held=held)
        for letter, text in options
    )


def _labelled(words: Wording, item: LabelledPart) -> str:
    return run(item.label, "Strong") + run("\u2003") + _prompt(words, item)


def _prompt(words: Wording, item: LabelledPart) -> str:
    return inline_word(item.part.prompt) or run(words.answer)


def _worth(marks: str) -> str:
    return run(marks and f"[{marks}]", "Marks")


def _empty(*, held: bool, tag: str = "") -> str:
    return cell(paragraph(tag, "TableText", held=held), at="bottom")
