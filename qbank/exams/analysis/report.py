"""The class report: one offline page that says what to teach again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from html import escape
from statistics import fmean, median, stdev

from qbank.errors import printable
from qbank.exams.analysis.measures import (
    FEWEST,
    CommonMistake,
    Item,
    common_mistakes,
    items,
    reliability,
)
from qbank.exams.grading.result import ClassResult
from qbank.questions.figure import Figure, Layer
from qbank.render.html import asset, page
from qbank.render.svg import to_svg
from qbank.solver.numbers import fixed, plain

HARD = 0.6
"""A question on which the class earned less than this share is worth teaching again."""
WIDESPREAD = 0.2
"""So is one on which this share made the same mistake."""
WEAK = 0.2
"""A discrimination below this is pointed out."""
MOST_LISTED = 12


def class_report(result: ClassResult) -> str:
    title = f"{result.title}: class report"
    body = [f"<h1>{_text(title)}</h1>", _attendance(result)]
    if result.students:
        parts, mistakes = items(result.students), common_mistakes(result.students)
        body += [
            _section("Scores", _scores(result)),
            _section("What to teach again", _teach_again(parts, mistakes)),
            _section("Commonest mistakes", _mistakes(mistakes)),
            _section("Part by part", _parts(parts)),
            _section("Reliability", _reliability(result)),
            _section("Flags", _flags(result)),
        ]
    return page(printable(title), "\n".join(body), style=asset("report.css"))


def _text(text: str) -> str:
    """Isolated, so that a right-to-left name cannot reorder its neighbours."""
    return f"<bdi>{escape(printable(text))}</bdi>"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _decimal(number: float, places: int) -> str:
    return fixed(Fraction(number), places).replace("-", "−")


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{_decimal(round(100 * share, 9), 0)}%"


def _section(title: str, content: str) -> str:
    return f'<section id="{title.lower().replace(" ", "-")}"><h2>{title}</h2>{content}</section>'


def _note(words: str) -> str:
    return f'<p class="soft">{words}</p>'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def _figure(figure: Figure) -> str:
    return f"<figure>{to_svg(figure)}<figcaption>{figure.caption}</figcaption></figure>"


def _bar(share: float) -> str:
    width = min(max(share, 0), 1)
    return f'<span class="bar"><i style="width:{width:.0%}"></i></span>{_percent(share)}'


def _attendance(result: ClassResult) -> str:
    said = [f"{_count(len(result.students), 'student')} marked."]
    if result.missing:
        said.append(f"{len(result.missing):,} handed nothing in.")
    if result.held:
        said.append(f"{len(result.held):,} with no grade until their work is reviewed.")
    if awaiting := sum(student.awaiting for student in result.students):
        said.append(
            f'<span class="warn">Awaiting review: {_count(awaiting, "answer")}, counted as zero in '
            "the totals and left out of the figures for each part.</span>"
        )
    if result.flags:
        said.append(f'<a href="#flags">{_count(len(result.flags), "flag")}</a> to look at.')
    return f"<p>{' '.join(said)}</p>"


def _scores(result: ClassResult) -> str:
    shares = [student.score / student.max for student in result.students if student.max]
    if not shares:
        return "<p>No part of the paper carries marks.</p>"
    values = [float(share) for share in shares]
    figures = {
        "Mean": fmean(values),
        "Median": median(values),
        "Lowest": min(values),
        "Highest": max(values),
    }
    if len(values) > 1:
        figures["Standard deviation"] = stdev(values)
    tiles = "".join(f"<div><dt>{k}</dt><dd>{_percent(v)}</dd></div>" for k, v in figures.items())
    tenths = Counter(min(max(int(share * 10), 0), 9) for share in shares)
    bars = Layer("bars", tuple(range(5, 100, 10)), tuple(tenths[n] for n in range(10)))
    most = plain(max(student.max for student in result.students), 2)
    caption = f"Students in each tenth of the {most} marks"
    plot = Figure((bars,), "Score (%)", "Students", caption, x_range=(0, 100))
    return f'<dl class="tiles">{tiles}</dl>{_figure(plot)}'


def _teach_again(parts: list[Item], mistakes: list[CommonMistake]) -> str:
    by_question: dict[str, list[Item]] = defaultdict(list)
    for part in parts:
        by_question[part.question].append(part)
    commonest = {mistake.question: mistake for mistake in reversed(mistakes)}
    lines, most = [], max((part.students for part in parts), default=0)
    for question, own in by_question.items():
        share = fmean([part.share for part in own], [part.students for part in own])
        mistake = commonest.get(question)
        # A few students' turn at a pooled question, or one answered on paper, teaches nothing.
        telling = own[0].students >= min(FEWEST, most) and any(part.blank < 1 for part in own)
        if telling and (share < HARD or (mistake and mistake.share >= WIDESPREAD)):
            line = f"<strong>{_text(question)}</strong>: its parts averaged {_percent(share)}"
            weakest = min(own, key=lambda part: part.share)
            if len(own) == 1:
                line = line.replace("its parts averaged", "the class averaged")
            elif weakest.share < share - 0.005:
                line += f", and {_text(weakest.name)} only {_percent(weakest.share)}"
            if mistake:
                line += f". {_percent(mistake.share).capitalize()} {_text(mistake.did)}"
            lines.append((share, f"<li>{line}.</li>"))
    rule = (
        f"averaged under {_percent(HARD)}, or on which {_percent(WIDESPREAD)} or more of the "
        "students made one mistake"
    )
    if not lines:
        return f"<p>There is no question that {rule}.</p>"
    listed = "".join(line for _, line in sorted(lines))
    return _note(f"Questions that {rule}; the hardest first.") + f"<ol>{listed}</ol>"


def _mistakes(mistakes: list[CommonMistake]) -> str:
    if not mistakes:
        return "<p>No answer matched a named mistake.</p>"
    rows = (
        (
            f"<strong>{_percent(one.share)}</strong> {_text(one.did)}",
            _text(one.question),
            f"{one.students:,}&nbsp;of&nbsp;{one.out_of:,}",
        )
        for one in mistakes[:MOST_LISTED]
    )
    rarer = len(mistakes) - MOST_LISTED
    more = f" Not shown: {_count(rarer, 'rarer mistake')}." if rarer > 0 else ""
    return _note(f"Shares are of the students who had the question.{more}") + _table(
        ("Mistake", "Question", "Students"), rows
    )


def _discrimination(part: Item) -> str:
    value = part.discrimination
    if isinstance(value, str):
        return f'<span class="soft">{value}</span>'
    if value < 0:
        return f'<span class="bad">{_decimal(value, 2)} negative</span>'
    shown = _decimal(value, 2)
    return f'<span class="warn">{shown} weak</span>' if value < WEAK else shown


def _scatter(parts: list[Item]) -> str:
    points = sorted(
        (part.discrimination, 100 * part.share, part.labels[0])
        for part in parts
        if not isinstance(part.discrimination, str)
    )
    if not points:
        return ""
    y, x, _ = zip(*points, strict=True)
    # A name is written up and to the right of its point, so only where that space is free.
    crowds = [
        sum(-7 < b - x0 < 10 and 0 <= a - y0 < 0.12 for a, b, _ in points) for y0, x0, _ in points
    ]
    names = tuple(point[2] * (crowd == 1) for point, crowd in zip(points, crowds, strict=True))
    layers = (Layer("points", x, y, names=names), Layer("dashed", (0, 100), (WEAK, WEAK)))
    caption = "One point a part: hard ones to the left, weak ones below the line"
    limits = (min(0, y[0] - 0.1), 1)
    return _figure(Figure(layers, "Marks earned (%)", "Discrimination", caption, (0, 100), limits))


def _parts(parts: list[Item]) -> str:
    if not parts:
        return "<p>No part has been marked yet.</p>"
    explained = _note(
        "<strong>Marks earned</strong> is the part's difficulty: the lower, the harder. "
        "<strong>Discrimination</strong> is its correlation with the rest of the paper: under "
        f"{WEAK} it barely tells strong students from weak ones, and if it is negative, check the "
        "wording and the key."
    )
    rows = (
        (
            ", ".join(part.labels),
            f'{_text(part.name)} <span class="soft">{_text(part.question)}</span>',
            f"{part.students:,}",
            _bar(part.share),
            _percent(part.blank),
            _discrimination(part),
        )
        for part in parts
    )
    header = ("Label", "Part", "Students", "Marks earned", "Blank", "Discrimination")
    return explained + _scatter(parts) + _table(header, rows)


def _reliability(result: ClassResult) -> str:
    found = reliability(result.students)
    explained = _note(
        "Cronbach's alpha says how consistently the questions rank the students. From 0.7 up is "
        "usual for a class test; a short paper, or one on unrelated topics, scores lower."
    )
    if isinstance(found, str):
        return f"<p>Reliability cannot be measured: {found}.</p>{explained}"
    alpha, questions = found
    return (
        f"<p>Alpha is <strong>{_decimal(alpha, 2)}</strong>, over the {questions} marked questions "
        f"that count for everyone.</p>{explained}"
    )


def _flags(result: ClassResult) -> str:
    if not result.flags:
        return "<p>No student's wrong answers fit another sheet beyond chance.</p>"
    names = {student.student: student.name for student in result.students}

    def who(student: str) -> str:
        return _text(student) + (f" ({_text(names[student])})" if names.get(student) else "")

    panels = (
        f'<div class="panel"><p><strong>{who(flag.student)}</strong> gave answers that fit the '
        f"sheet of <strong>{who(flag.other)}</strong>.</p><p>{_text(flag.evidence)}</p></div>"
        for flag in result.flags
    )
    return _note("A flag is a reason to ask, not a finding. It changes no mark.") + "".join(panels)
