"""The class report: one offline page, worded in report.html.jinja."""

from collections import Counter
from fractions import Fraction
from statistics import fmean, median, stdev
from typing import NamedTuple

from qbank.errors import printable
from qbank.exams.record import Record
from qbank.grading.results import ClassResult
from qbank.questions.text.figure import Figure, Layer
from qbank.render.html.pages import render_page
from qbank.reports.class_report import measures
from qbank.reports.class_report.measures import CommonMistake, ItemStatistics, QuestionScore
from qbank.reports.class_report.names import names_in
from qbank.reports.flags.classmates import comparable
from qbank.solver.numbers import fixed, plain
from qbank.words import percent

HARD = Fraction(3, 5)
"""A question on which the class earned less than this share is worth teaching again."""
WIDESPREAD = 0.2
"""A question is also worth teaching again if this share, and two students, made one mistake."""
WEAK = 0.2
"""A discrimination below this is pointed out."""
MOST_LISTED = 12
"""The length of the table of mistakes."""


class Lesson(NamedTuple):
    """A question to teach again."""

    score: QuestionScore
    weakest: ItemStatistics | None
    """The part that stands out as hardest, if any does."""
    mistake: CommonMistake | None


def class_report(record: Record, result: ClassResult) -> str:
    students, title = result.students, f"{result.title}: class report"
    marks = measures.ClassMarks(students)
    shares, parts = measures.student_shares(marks), measures.items(marks)
    mistakes, names = measures.common_mistakes(marks), names_in(record)
    scores = measures.question_scores(marks)
    unmarked = {question for question, _ in marks.unmarked}
    return render_page(
        "reports/class_report/report.html.jinja",
        title=printable(title),
        result=result,
        names=names,
        student_names={student.student: student.name for student in students},
        awaiting=marks.awaiting,
        most=plain(max((student.max for student in students), default=0), 2),
        statistics=_statistics(shares),
        histogram=_histogram(shares),
        scores=scores,
        lessons=_lessons(scores, parts, mistakes),
        unmarked=sorted(names.titles[question] for question in unmarked),
        mistakes=mistakes,
        parts=parts,
        scatter=_scatter(parts),
        reliability=measures.reliability(marks),
        other_sheets=len(record.sheets) - 1,
        any_numbers=any(part.value is not None for student in students for part in student.parts),
        comparable=comparable(record, students),
        decimal=_decimal,
        percent=_percent,
        HARD=HARD,
        WIDESPREAD=WIDESPREAD,
        WEAK=WEAK,
        FEWEST=measures.FEWEST,
        MOST_LISTED=MOST_LISTED,
    )


def _decimal(number: float, places: int) -> str:
    return fixed(Fraction(number), places).replace("-", "−")


def _percent(share: float | Fraction) -> str:
    if 0 < share < 0.005:
        return "under 1%"
    return percent(Fraction(share).limit_denominator()).replace("-", "−")


def _statistics(shares: list[Fraction]) -> dict[str, float]:
    if not shares:
        return {}
    values = [float(share) for share in shares]
    figures = {
        "Mean": fmean(values),
        "Median": median(values),
        "Lowest": min(values),
        "Highest": max(values),
    }
    if len(values) > 1:
        figures["Standard deviation"] = stdev(values)
    return figures


def _histogram(shares: list[Fraction]) -> Figure:
    tenths = Counter(min(max(int(share * 10), 0), 9) for share in shares)
    bars = Layer("bars", tuple(range(5, 100, 10)), tuple(tenths[n] for n in range(10)))
    caption = "Students in each tenth of the marks"
    return Figure((bars,), "Score (%)", "Students", caption, x_range=(0, 100))


def _lessons(
    scores: list[QuestionScore], parts: list[ItemStatistics], mistakes: list[CommonMistake]
) -> list[Lesson]:
    commonest = {mistake.question: mistake for mistake in reversed(mistakes)}
    lessons = []
    for score in scores:
        mistake = commonest.get(score.question)
        if score.share < HARD or (mistake and mistake.students > 1 and mistake.share >= WIDESPREAD):
            own = [part for part in parts if part.question == score.question]
            weakest = min(own, key=lambda part: part.share)
            stands_out = len(own) > 1 and weakest.share < score.share - 0.01
            lessons.append(Lesson(score, weakest if stands_out else None, mistake))
    return lessons


def _scatter(parts: list[ItemStatistics]) -> Figure | None:
    points = sorted(
        (part.discrimination, 100 * part.share, part.labels[0])
        for part in parts
        if not isinstance(part.discrimination, str)
    )
    if not points:
        return None
    y, x, labels = zip(*points, strict=True)
    # A label is written up and to the right of its point, so only where that space is free.
    crowds = [
        sum(-7 < b - x0 < 10 and 0 <= a - y0 < 0.12 for a, b, _ in points) for y0, x0, _ in points
    ]
    names = tuple(label if crowd == 1 else "" for label, crowd in zip(labels, crowds, strict=True))
    layers = (Layer("points", x, y, names=names), Layer("dashed", (0, 100), (WEAK, WEAK)))
    caption = "One point a part: hard ones to the left, weak ones below the line"
    limits = (min(0, y[0] - 0.1), 1)
    return Figure(layers, "Marks earned (%)", "Discrimination", caption, (0, 100), limits)
