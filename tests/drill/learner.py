"""A small course whose answers can be read off the question, and a clock that tests can move."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction

from click.testing import CliRunner

from qbank.cli import cli
from qbank.drill.attempt import Attempt, LoggedAnswer
from qbank.questions.template.bank import Entry

START = datetime(2027, 3, 1, 9, tzinfo=UTC)

# x = 3 and y = 8, so the total is 11, the share 3/11 = 0.273 and its double 6/11 = 0.545.
SHARE = """+++
title = "A share"
difficulty = "easy"
minutes = 4
ask = ["share", "double"]
given.x = "choice([3])"
given.y = "choice([8])"
step.total = { is = "x + y", name = "total", kind = "count" }
step.share = { is = "x / total", name = "share", kind = "proportion", hint = "Part over whole." }
step.double = { is = "2 * share", name = "doubled share" }
mistake.odds = { share = "x / y", say = "These are the odds.", did = "gave the odds" }
+++
A bag has << x >> red balls and << y >> blue.
"""
TERM = """+++
title = "A word"
kind = "concept"
form = "term"
minutes = 1
option = [
    { text = "skip", right = true, why = "It jumps over a layer." },
    { text = "dense", why = "It joins every unit." },
]
+++
What kind of connection jumps over a layer?

<< figure(points([1, 2], [3, 4]), x="Layer", y="Units") >>
"""
MATCH = """+++
title = "Pairs"
kind = "concept"
form = "match"
minutes = 1
option = [
    { text = "Cat", match = "Miaow", why = "Cats do." },
    { text = "Dog", match = "Woof", why = "Dogs do." },
    { text = "Cow", match = "Moo", why = "Cows do." },
]
+++
Match each animal to its sound.
"""
ESSAY = """+++
title = "An essay"
kind = "written"
rubric = [{ point = "Says why.", marks = 3 }, { point = "Says how.", marks = 1 }]
+++
Explain it.
"""
PAPER = """title = "Class test"
duration = 20
seed = 1
[[question]]
use = "share"
marks = 4
[[section]]
title = "Part B"
answer_any = 2
question = [{ use = "word", marks = 2 }, { use = "essay", marks = 2 }, { use = "pairs", marks = 2 }]
"""


def write_course(folder):
    topic = folder / "templates" / "toys"
    topic.mkdir(parents=True)
    for id, text in {"share": SHARE, "word": TERM, "pairs": MATCH, "essay": ESSAY}.items():
        (topic / f"{id}.md").write_text(text, encoding="utf-8")
    (folder / "exam.toml").write_text(PAPER, encoding="utf-8")


def run(command, *lines, code=0):
    result = CliRunner().invoke(
        cli, command.split(), input="".join(f"{line}\n" for line in lines), catch_exceptions=False
    )
    assert result.exit_code == code, result.output
    return result.output


def flat(output):
    return " ".join(output.split())


def entry(id, topic="topic", kind="concept", difficulty="easy"):
    return Entry(id, topic, id, kind, difficulty, 1)


def attempt(question, credit, minutes=0, *, topic="topic", parts=1, **fields):
    at, credit = START + timedelta(minutes=minutes), float(Fraction(credit))
    answer = LoggedAnswer(at, "answer", "A", "correct" if credit else "wrong", credit, **fields)
    return Attempt(f"{question} {minutes}", "quiz", question, topic, question, parts, (answer,))
