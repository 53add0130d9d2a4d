"""The review queue as the desk's page is given it: piles of answers, and cases about papers."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from qbank.errors import printable
from qbank.exams.printing.paper import set_out
from qbank.grading.class_work import ClassWork
from qbank.grading.decisions.decision import Decision
from qbank.grading.decisions.desk_file import Given
from qbank.grading.mark_sheet import AnswerScript, MarkedScript
from qbank.grading.results import AWAITING, PartResult, ReviewCase
from qbank.grading.review import ReviewItem
from qbank.questions.variant.prose import solution_text
from qbank.render.html.convert import inline_html, to_html
from qbank.reports.feedback import options_markdown
from qbank.solver.numbers import plain
from qbank.submissions.submission import fingerprint_of


class Pile(Struct, frozen=True):
    id: str
    title: str
    view: Literal["cases", "boxes", "answers"]
    labels: str = ""


CASES = Pile("cases", "Pages and submissions", "cases")
BOXES = Pile("boxes", "Doubtful boxes", "boxes")
OTHERS = Pile("others", "Other answers", "answers")
STOOD = Pile("stood", "Readings that stood", "boxes")


class Card(Struct, frozen=True, omit_defaults=True, gc=False):
    """One student's answer to one part. A scanned box's card says nothing of the key."""

    id: str
    """The answer's case."""
    pile: str
    label: str
    out_of: str
    """An exact fraction."""
    who: str = ""
    open: bool = False
    reason: str = ""
    disputed: bool = False
    given: Given | None = None
    typed: str = ""
    on_paper: bool = False
    """Whether no file has the answer, so that the marker needs the name to find it."""
    key: str = ""
    automatic: str = ""
    """The marking rules' own mark, where that can be left to stand."""
    same: str = ""
    """Shared by the cards of identical typed answers."""
    state: str = ""
    suggestion: str = ""
    pictures: tuple[str, ...] = ()
    page: str = ""


class Question(Struct, frozen=True):
    """What is needed to mark a card by hand. All the text is HTML, and none is a student's."""

    asked: str
    solution: str
    rubric: list[tuple[str, float]]


def cards_of(script: AnswerScript, marked: MarkedScript) -> Iterator[tuple[Card, ReviewItem]]:
    """The script's answers that await a person, were decided by one, or were read by machine."""
    cases = {case.label: case for case in marked.cases}
    for part in marked.result.parts:
        case, decision = cases.get(part.label), script.decision(part.label)
        if case or decision.settles or (script.box(part.label) and not part.void):
            item = ReviewItem(script, part.label, case.reason if case else "")
            yield _card(item, part, case, decision), item


def _card(item: ReviewItem, part: PartResult, case: ReviewCase | None, decision: Decision) -> Card:
    script, box = item.script, item.box
    if part.by_hand:
        pile = f"essay {part.question}"
    elif not box or decision.dispute or (decision.settles and not (decision.reading or case)):
        pile = OTHERS.id
    else:
        pile = BOXES.id if case or decision.settles else STOOD.id
    typed = "" if box else printable(script.typed(part.label))
    can_stand = not box and part.automatic_status not in AWAITING
    # Essays are marked singly, as the same words may suit one student's question and not another's.
    alike = case and typed and not (part.doubted or part.by_hand)
    return Card(
        id=script.case(part.label),
        pile=pile,
        label=part.label,
        out_of=str(part.max),
        who=printable(f"{script.student.id} {script.student.name}".strip()),
        open=case is not None,
        reason=printable(item.reason) if _is_news(item, part) else "",
        disputed=bool(decision.dispute),
        given=_given(decision, part),
        typed=typed,
        on_paper=not (box or typed),
        key="" if box or part.by_hand else part.accepted or part.answer,
        automatic=part.automatic_status if can_stand else "",
        same=fingerprint_of(part.label, part.question, item.reason, typed) if alike else "",
        state=box.state if box else "",
        suggestion=box.suggestion if box else "",
        pictures=(box.picture, *box.continued) if box else (),
        page=box.page_picture if box else "",
    )


def _is_news(item: ReviewItem, part: PartResult) -> bool:
    """Whether the reason for review says more than the pile does."""
    if part.doubted or part.reading_needed:
        return True
    return not item.box and not (part.by_hand and len(part.typed) > len("100.00"))


def _given(decision: Decision, part: PartResult) -> Given | None:
    if not decision.filled:
        return None
    score = decision.score(part.max)
    mark = "" if score is None or decision.ticks else plain(score, 6)
    return Given(decision.reading, mark, decision.ticks, decision.automatic, decision.comment)


def piles_of(work: ClassWork, cards: Sequence[tuple[Card, ReviewItem]]) -> list[Pile]:
    """Every pile, in the order of working. An essay has one, whatever labels it was dealt under."""
    fixed = {pile.id for pile in (BOXES, OTHERS, STOOD)}
    essays: dict[str, dict[str, ReviewItem]] = {}
    for card, item in cards:
        if card.pile not in fixed:
            essays.setdefault(card.pile, {}).setdefault(card.label, item)
    piles = []
    for id, by_label in essays.items():
        first = next(iter(by_label.values()))
        title = work.question(first.script, first.label).variant.template.title
        piles.append(Pile(id, title, "answers", ", ".join(by_label)))
    return [CASES, BOXES, OTHERS, *piles, STOOD]


def question_of(work: ClassWork, item: ReviewItem) -> Question:
    question = work.question(item.script, item.label)
    problem = set_out(question, solved=False)
    printed = next(each for each in problem.parts if each.label == item.label)
    part = printed.part
    asked = [problem.text, part.prompt, *options_markdown(printed.options)]
    if not part.kind.by_hand:
        key = f"The key is **{part.kind.key_markdown(part)}**." if item.box else ""
        return Question(to_html("\n\n".join(asked)), to_html(key), [])
    return Question(
        to_html(problem.text),
        to_html(solution_text(question.variant, rubric=False)),
        [(inline_html(point.point), float(point.marks)) for point in part.rubric],
    )
