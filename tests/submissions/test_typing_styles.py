"""However a student labels right answers, each is marked right or shown to a person."""

import random

import pytest

import qbank
from qbank.submissions.read.own_file import NoAnswers
from qbank.submissions.read.text_file import read_text
from qbank.submissions.submission import Origin
from qbank.tables.headers import Labels

LETTERED = (
    "{n}{a}",
    "{n}({a})",
    "{n} {a}",
    "Q{n}{a}",
    "Q{n} ({a})",
    "{n}.{a}",
    "({n}{a})",
    "({a})",
)
NUMBERED = ("{n}", "Q{n}", "Question {n}")
MARKS = (": ", ":", ") ", ")", ". ", " ", "\t", " - ", " – ", "-", " -", "=", " = ", ":- ", ":-")
MINUSES = ("-", "- ", "–", "−")
CHOICES = (str, str.lower, "({})".format)


@pytest.fixture(scope="module")
def questions():
    """Each question, with the right answers to the parts that are asked."""
    line = qbank.solve("linear-regression", x=[1, 2, 3], y=[9, 6, 1])  # y = 40/3 − 4x
    matrix = qbank.solve("confusion-matrix", tp=540, fp=150, fn=110, tn=200)
    choices = [qbank.draw("bayes-assumption", seed=seed) for seed in range(6)]
    return [
        (line, {"sxx": "2", "slope": "-4", "intercept": "13.333"}),
        (matrix, {"accuracy": "0.74", "precision": "0.783"}),
        *(
            (each, {part.name: next(x.letter for x in part.options if x.right)})
            for each in choices
            for part in each.parts
        ),
    ]


def typed_paper(luck, paper):
    lettered, numbered, mark = map(luck.choice, (LETTERED, NUMBERED, MARKS))
    minus, choice = luck.choice(MINUSES), luck.choice(CHOICES)
    between = luck.choice(("\n", "\n", "\n\n", ", ", "  "))
    lines = []
    for n, (_, answers) in enumerate(paper, 1):
        form = lettered if len(answers) > 1 else numbered
        lines += [] if "{n}" in form else [f"Q{n}"]
        texts = (choice(x) if x.isalpha() else x.replace("-", minus) for x in answers.values())
        labelled = (form.format(n=n, a=a) + mark + x for a, x in zip("abc", texts, strict=False))
        lines.append(between.join(labelled))
    return "\n".join(lines)


def test_no_way_of_labelling_loses_a_right_answer_unseen(questions):
    luck, read_in_full = random.Random(1), 0
    for _ in range(1500):
        paper = [*questions[:2], *luck.sample(questions[2:], 2)]
        luck.shuffle(paper)
        names = {
            f"{n}{a}": (n, name)
            for n, (_, answers) in enumerate(paper, 1)
            for a, name in zip("abc", answers, strict=False)
        }
        labels, text = Labels({x: n for x, (n, _) in names.items()}), typed_paper(luck, paper)
        try:
            (found,), _ = read_text(text, labels, Origin("a.txt"))
        except NoAnswers:
            continue
        statuses = set()
        for at, (variant, answers) in enumerate(paper, 1):
            typed = {name: found.answers.get(x, "") for x, (n, name) in names.items() if n == at}
            marks = qbank.mark(variant, typed)
            statuses |= {marks[name].status for name in answers}
        is_shown = found.strays or found.unplaced or "unreadable" in statuses
        assert is_shown or statuses == {"correct"}, text
        read_in_full += not is_shown
    assert read_in_full > 750
