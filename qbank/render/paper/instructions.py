"""What a sheet tells the student about answering, worded from the rules that will mark it."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import groupby

from qbank.questions.part import Part
from qbank.questions.rules import Rules
from qbank.render.document.markdown import parse
from qbank.render.document.model import Blocks, Items, Paragraph, Text
from qbank.render.paper.paper import (
    Heading,
    LabelledPart,
    PrintedSection,
    Problem,
    Sheet,
    whole_questions,
)
from qbank.render.paper.wording import Wording, fill, is_round
from qbank.solver.numbers import plain
from qbank.words import percent

PAGES = "{pages}"
"""The value of the fact that only the typesetter knows."""


def facts(heading: Heading, sheet: Sheet, *, paged: bool = True) -> list[tuple[str, str]]:
    """The names and values that stand under the title. An exam office also wants the counts."""
    words = heading.wording
    pairs = [
        (words.paper_code, heading.paper_code),
        (words.date, heading.date),
        (words.duration, heading.duration),
        (words.total, words.marks_of(sheet.marks)),
    ]
    if heading.layout != "booklet" or heading.paper_code or heading.seat_number:
        pairs.append((words.question_count, str(len(whole_questions(sheet.problems)))))
        pairs.append((words.page_count, PAGES if paged else ""))
    return [(name, value) for name, value in pairs if name and value]


def numbered_instructions(
    heading: Heading, sheet: Sheet, *, bubbles: bool, ask_id: bool = False
) -> Items:
    """The instructor's paragraphs and list items, and then the rules, as one numbered list."""
    words, items = heading.wording, list(_own_instructions(heading.instructions))
    where = {
        "booklet": words.rule_boxes,
        "answer-sheet": words.rule_answer_sheet,
        "questions": words.rule_answer_book,
    }
    rules = [where[heading.layout]]
    if ask_id:
        rules.append(words.rule_id)
    boxes = [item.box for problem in sheet.problems for item in problem.parts] if bubbles else []
    if any(box.bubbles for box in boxes):
        order = words.rule_grid if any(box.places > 1 for box in boxes) else ""
        rules.append(f"{words.rule_bubbles} {order}".strip())
    items += [(Paragraph((Text(rule),)),) for rule in rules + marking_rules(words, sheet) if rule]
    return Items(tuple(items), 1)


@lru_cache(maxsize=4)
def _own_instructions(markdown: str) -> tuple[Blocks, ...]:
    """A list that a paragraph leads into with a colon stays under it, as does a table."""
    items: list[Blocks] = []
    for block in parse(markdown):
        match block, items[-1][-1] if items and items[-1] else None:
            case Items(), Paragraph((*_, Text(text))) if text.rstrip().endswith(":"):
                items[-1] += (block,)
            case Items(own), _:
                items += own
            case (Paragraph(), _) | (_, None):
                items.append((block,))
            case _:
                items[-1] += (block,)
    return tuple(items)


def version_of(words: Wording, sheet: Sheet) -> str:
    if isinstance(sheet.version, str):
        return fill(words.set, letter=sheet.version)
    return "" if sheet.version is None else fill(words.version, number=sheet.version)


def subtitle_of(heading: Heading, sheet: Sheet) -> str:
    """The version or set. A question paper has no line to spare, and shows it as the sheet code."""
    return "" if heading.layout == "questions" else version_of(heading.wording, sheet)


def identity(heading: Heading, sheet: Sheet) -> dict[str, tuple[str, str]]:
    """The name and value of each box at the top of a sheet. The student fills in the blank ones."""
    words = heading.wording
    fields = {"name": (words.name, sheet.name), "student": (words.student, sheet.student)}
    if heading.seat_number:
        fields["seat"] = (words.seat, "")
    return fields | {"sheet": (words.sheet, sheet.code)}


def owner(words: Wording, sheet: Sheet) -> str:
    """Whose sheet this is, on one line. The name comes last, in case it runs right to left."""
    code = "" if sheet.version == sheet.code else sheet.code
    names = (sheet.student, version_of(words, sheet), code, sheet.name)
    return " · ".join(filter(None, names))


def choice_of(words: Wording, section: PrintedSection, count: int) -> str:
    if section.choose is None or section.choose >= count:
        return ""
    return fill(words.choose, choose=section.choose, count=count)


def how_to_answer(words: Wording, part: Part) -> str:
    return part.kind.how(words, part.rules)


def question_marks(words: Wording, problem: Problem) -> str:
    total = words.marks_of(problem.marks)
    return fill(words.shared, marks=total) if _has_unround_shares(problem) else total


def part_marks(words: Wording, problem: Problem, item: LabelledPart) -> str:
    """The marks to print beside a part, or nothing if the question's marks are enough."""
    return (
        ""
        if len(problem.parts) == 1 or _has_unround_shares(problem)
        else words.marks_of(item.marks)
    )


def _has_unround_shares(problem: Problem) -> bool:
    """Whether the parts have equal marks that are no round number, as 6 among 7 are."""
    if len(problem.parts) < 2 or is_round(share := problem.parts[0].marks):
        return False
    return all(item.marks == share for item in problem.parts)


def marking_rules(words: Wording, sheet: Sheet) -> list[str]:
    """The sentences that state each rule: for most parts, and then for those that differ."""
    items = [item for problem in sheet.problems for item in problem.parts]
    runs = [(rules, [*run]) for rules, run in groupby(items, key=lambda item: item.part.rules)]
    wider_credit = all(problem.wider_credit for problem in sheet.problems)
    rounded = {item.label for item in items if item.part.kind.decimal}
    symbolic = {item.label for item in items if item.part.kind.symbolic}
    marked = {item.label for item in items if not item.part.kind.by_hand}
    later = [item for problem in sheet.problems for item in problem.parts[1:]]
    following = {item.label for item in later if item.part.kind.numeric}
    return [
        *_stated(words, runs, rounded, _rounding),
        *_stated(words, runs, rounded | symbolic, _rounded_early if wider_credit else _imprecise),
        *_stated(words, runs, following, _follow_through),
        *_stated(words, runs, following if wider_credit else set(), _repeated),
        *_stated(words, runs, marked, _guessing),
    ]


def _stated(
    words: Wording,
    runs: list[tuple[Rules, list[LabelledPart]]],
    subject: set[str],
    rule: Callable[[Wording, Rules], str],
) -> list[str]:
    """One rule's sentences. `subject` holds the labels of the parts that it can apply to."""
    labels: dict[str, list[str]] = {}
    for rules, run in runs:
        if alike := [item.label for item in run if item.label in subject]:
            labels.setdefault(rule(words, rules), []).extend(alike)
    # A rule that some parts lack is no general rule, so each sentence then names its parts.
    general = "" if "" in labels else max(labels, key=lambda each: len(labels[each]), default="")
    exceptions = [
        fill(words.rule_exception, parts=", ".join(parts), rule=sentence)
        for sentence, parts in labels.items()
        if sentence and sentence != general
    ]
    if general and exceptions:
        general = fill(words.rule_general, rule=general)
    return [sentence for sentence in (general, *exceptions) if sentence]


@lru_cache(maxsize=64)
def _rounding(words: Wording, rules: Rules) -> str:
    absolute = rules.margin(Fraction(0))
    margin = plain(absolute, 20)
    if rules.digits:  # written out, the margin would give away the size of the key
        margin = fill(words.rule_last_digit, units=plain(absolute / rules.unit, 20))
    if rules.relative_tolerance is not None:
        share = percent(rules.relative_tolerance, 20)
        both = fill(words.rule_margins, relative=share, absolute=margin)
        margin = both if rules.tolerance else share
    if rules.digits:
        return fill(words.rule_digits, digits=words.precision(rules), margin=margin)
    return fill(words.rule_rounding, places=words.places_of(rules.places), margin=margin)


def _imprecise(words: Wording, rules: Rules) -> str:
    if rules.imprecise <= 0 or rules.places == 0:
        return ""
    return fill(words.rule_imprecise, credit=_credit(words, rules.imprecise))


def _rounded_early(words: Wording, rules: Rules) -> str:
    if rules.imprecise <= 0 or rules.places == 0:
        return ""
    return f"{_imprecise(words, rules)} {words.rule_rounded_early}".strip()


def _repeated(words: Wording, rules: Rules) -> str:
    if rules.repeated <= 0:
        return ""
    return fill(words.rule_repeated, credit=_credit(words, rules.repeated))


def _follow_through(words: Wording, rules: Rules) -> str:
    if rules.follow_through <= 0:
        return words.rule_no_follow_through
    return fill(words.rule_follow_through, credit=_credit(words, rules.follow_through))


def _guessing(words: Wording, rules: Rules) -> str:
    wrong = fill(words.rule_penalty, credit=_credit(words, -rules.wrong)) if rules.wrong < 0 else ""
    blank = fill(words.rule_blank, credit=_credit(words, rules.blank)) if rules.blank > 0 else ""
    return f"{wrong} {blank}".strip()


def _credit(words: Wording, share: Fraction) -> str:
    if share == 1:
        return words.credit_full
    if share.as_integer_ratio() == (1, 2):
        return words.credit_half
    return fill(words.credit_share, percent=percent(share, 1))
