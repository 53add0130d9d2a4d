"""A course whose questions are simple enough for a test to work out for itself."""

from qbank.exams.deal import deal_class
from qbank.exams.plan import plan_exam
from qbank.exams.record import Record
from qbank.exams.roster import Student
from qbank.exams.spec.exam_file import parse_exam
from qbank.questions.template.bank import Bank

SHARE = """+++
title = "Sharing"
ask = ["total", "share"]
given.a = "integer(100, 9999)"
given.b = "integer(100, 9999)"
step.total = { is = "a + b", kind = "count" }
step.share = { is = "a / total", kind = "proportion" }
mistake.other = { share = "b / total", say = "That is the other share." }
+++
One box holds << a >> and another << b >>.
"""
DOUBLE = """+++
title = "Doubling"
difficulty = "{difficulty}"
minutes = {minutes}
ask = ["twice"]
given.n = "integer(1, {most})"
step.twice = {{ is = "2 * n", kind = "count" }}
+++
Double << n >>.
"""
ESSAY = """+++
title = "An essay"
kind = "written"
rubric = [{ point = "Says why.", marks = 2 }, { point = "Says how.", marks = 1.5 }]
+++
Explain.
"""


def make_bank(folder):
    questions = {"own/share": SHARE, "own/essay": ESSAY}
    questions["own/few"] = DOUBLE.format(difficulty="easy", minutes=2, most=40)
    for name, difficulty, minutes in [
        ("quick", "easy", 2),
        ("slow", "easy", 9),
        ("hard", "hard", 9),
    ]:
        for number in range(3):
            text = DOUBLE.format(difficulty=difficulty, minutes=minutes, most=10**6)
            questions[f"sums/{name}-{number}"] = text
    for name, text in questions.items():
        path = folder / "templates" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return Bank(folder)


def exam_text(*questions, top="seed = 1"):
    body = "".join(q if q.startswith("[[") else f"[[question]]\n{q}\n" for q in questions)
    return f'title = "Test"\n{top}\n{body}'


def exam(*questions, top="seed = 1"):
    return parse_exam(exam_text(*questions, top=top), "exam.toml")


def issue(file, bank, ids=("S1", "S2", "S3")):
    blueprint = plan_exam(file, bank)
    sheets = deal_class(blueprint, [Student(id) for id in ids])
    return Record(blueprint, file.text, b"", ("html",), sheets)
