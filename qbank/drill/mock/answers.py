"""A student's answers to a mock paper, saved as they are given and marked as an exam would be."""

from fractions import Fraction

from msgspec.structs import replace

from qbank.drill.attempt import begin, logged_answer
from qbank.drill.history import History
from qbank.drill.mock.saved import SavedMock
from qbank.exams.sheet import SetQuestion, unpack
from qbank.grading.mark_sheet import automatic_result
from qbank.grading.results import PartResult
from qbank.grading.scheme import MarkScheme
from qbank.marking.mark import Mark, mark_question
from qbank.marking.read.notation import is_blank
from qbank.marking.vectors import vector_items
from qbank.render.paper.paper import LabelledPart


class MockAnswers:
    def __init__(self, saved: SavedMock, history: History) -> None:
        self.saved, self.history = saved, history
        self.blueprint, self._frozen = saved.blueprint(), unpack(saved.sheet)
        self.questions = self.blueprint.questions(self._frozen)
        self.parts = [
            LabelledPart(issued.label, part, issued.marks)
            for question in self.questions
            for issued, part in question.parts
        ]
        self._question_by_label = {
            issued.label: question for question in self.questions for issued in question.issued
        }
        # An attempt keeps its id when the paper is resumed, so the history holds it only once.
        self.attempts = {
            q.name: replace(begin(q.variant, "mock"), id=f"{saved.id} {q.name}")
            for q in self.questions
        }
        self._claimed: dict[str, Fraction] = {}

    def question_of(self, item: LabelledPart) -> SetQuestion:
        return self._question_by_label[item.label]

    def marks(self, question: SetQuestion) -> tuple[Mark, ...]:
        typed = {
            part.name: self.saved.typed.get(issued.label, "") for issued, part in question.parts
        }
        return mark_question(question.variant, typed, with_accepted=False)

    def refusal(self, item: LabelledPart, typed: str) -> str:
        """Why an answer cannot be read, if it cannot. This says nothing of its being right."""
        marks = mark_question(
            self.question_of(item).variant, {item.part.name: typed}, with_accepted=False
        )
        return next((mark.why for mark in marks if mark.status == "unreadable"), "")

    def vector(self, item: LabelledPart, typed: str) -> list[tuple[LabelledPart, str]]:
        """Each part that a vector answers, with its item; none if this is no vector."""
        question = self.question_of(item)
        items = vector_items(question.variant, item.part, typed)
        own = (each for each in self.parts if self.question_of(each) is question)
        return [(each, items[each.part.name]) for each in own if each.part.name in items]

    def write(self, item: LabelledPart, typed: str) -> None:
        self.saved.typed[item.label] = typed
        question = self.question_of(item)
        self._save(question, [mark for mark in self.marks(question) if mark.status != "blank"])

    def hand_in(self) -> None:
        """Record the blank parts of each question that was begun, which now count against it."""
        for question in self.questions:
            if not all(is_blank(self.saved.typed.get(part.label, "")) for part in question.issued):
                self._save(question, list(self.marks(question)))

    def claim(self, question: SetQuestion, credit: Fraction) -> None:
        """Record the student's own mark for a written answer."""
        self._claimed[question.name] = credit
        self.attempts[question.name] = self.attempts[question.name].self_marked(credit)
        self.history.save(self.attempts[question.name])

    def results(self) -> dict[str, PartResult]:
        """Each part's result, by its label."""
        scheme = MarkScheme(self.blueprint)
        counted = scheme.counted([self._results(scheme, question) for question in self.questions])
        return {result.label: result for result in counted}

    def _results(self, scheme: MarkScheme, question: SetQuestion) -> tuple[PartResult, ...]:
        worth = scheme.worth(self.blueprint.position(question.name), self._frozen)
        marked = zip(worth, question.variant.parts, self.marks(question), strict=True)
        results = tuple(automatic_result(question, *row) for row in marked)
        claimed = self._claimed.get(question.name)
        if claimed is None:
            return results
        return tuple(
            replace(result, status="self-marked", score=result.max * claimed) for result in results
        )

    def _save(self, question: SetQuestion, marks: list[Mark]) -> None:
        answers = tuple(logged_answer(question.variant, mark) for mark in marks)
        self.attempts[question.name] = replace(self.attempts[question.name], answers=answers)
        self.history.save(self.attempts[question.name])
