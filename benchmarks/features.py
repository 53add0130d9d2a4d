"""CPU time and peak memory of each feature, at a small size and at ten times that size.

    python benchmarks/features.py [GROUP...] [--keep DIR]

Commands run in new processes, so their times include starting up, and their workers. Memory is the
most that a command and its workers held together. A row is marked with ! if ten times the size
takes over eleven times as long, or over 1 GB.
"""

import argparse
import gc
import html
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, closing, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from statistics import median_high as median

import docx
import msgspec
import psutil

import qbank
from qbank.demo.students import simulate_class
from qbank.desk.desk import Desk
from qbank.drill.attempt import Attempt
from qbank.drill.history import History
from qbank.exams.record import load_record
from qbank.grading.decisions.desk_file import Given
from qbank.grading.review import reviewing
from qbank.tables.csv_out import to_csv

NUMERICALS = ("confusion-matrix", "linear-regression", "information-gain")
ESSAY = "explain-kappa"
REPEATS = 3
"""How many decisions of each kind are timed. The median is reported."""


def run(*words):
    """Return the CPU seconds and peak megabytes of one command."""
    before, peak = sum(os.times()[2:4]), 0
    with Path("log.txt").open("wb") as log:
        command = [sys.executable, "-m", "qbank", *map(str, words)]
        process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(0.1)
    if process.returncode:
        sys.exit(Path("log.txt").read_text(encoding="utf-8"))
    return sum(os.times()[2:4]) - before, peak / 1e6


def call(function, *arguments, **options):
    """Return the CPU seconds of a call in this process, which has no memory figure of its own."""
    before = time.process_time()
    function(*arguments, **options)
    return time.process_time() - before, 0


def table(name, *rows):
    Path(name).write_bytes(to_csv(rows))
    return name


def exam(layout="booklet"):
    questions = "".join(f'[[question]]\nuse = "{id}"\n' for id in (*NUMERICALS, ESSAY))
    Path("exam.toml").write_text(f'title = "Trial"\nseed = 1\nlayout = "{layout}"\n{questions}')
    return "exam.toml"


def generate(students, out, *options, layout="booklet"):
    shutil.rmtree(out, ignore_errors=True)
    rows = ((f"S{n:05}", f"Student {n}", f"s{n}@example.org") for n in range(students))
    roster = table("roster.csv", ("student", "name", "email"), *rows)
    return run("generate", exam(layout), "--roster", roster, "--out", out, *options)


def answers_of(folder):
    record = load_record(Path(folder))
    essays = record.written_labels()
    return {
        who: typed | dict.fromkeys(essays, f"This is what {who} thinks. " * 20)
        for who, typed in simulate_class(record, "features").items()
    }


def typed_table(answers):
    labels = list(dict.fromkeys(label for typed in answers.values() for label in typed))
    rows = ((who, *(typed.get(label, "") for label in labels)) for who, typed in answers.items())
    return table("answers.csv", ("student", *labels), *rows)


def layouts(students):
    for layout in ("questions", "answer-sheet"):
        yield f"generate, {layout}", generate(students, "out", layout=layout)
    yield "generate --solutions pdf", generate(students, "out", "--solutions", "pdf")
    yield "generate --sets 4", generate(students, "out", "--sets", 4)


def word(students):
    for layout in ("booklet", "questions", "answer-sheet"):
        measured = generate(students, "out", "--format", "docx", layout=layout)
        yield f"generate --format docx, {layout}", measured


def own_files(students):
    generate(students, "out", "--format", "html")
    for folder in ("text", "word", "pages"):
        Path(folder).mkdir(exist_ok=True)
    answers = answers_of("out")
    for who, typed in answers.items():
        lines = [f"student: {who}", *(f"{label}: {text}" for label, text in typed.items())]
        text, document = "\n".join(lines), docx.Document()
        Path("text", f"{who}.txt").write_text(text, encoding="utf-8")
        for line in lines:
            document.add_paragraph(line)
        document.save(f"word/{who}.docx")
        page = Path("out", "students", f"{who}.html").read_text(encoding="utf-8")
        page = page.replace(" data-store=", f' data-answers="{html.escape(text)}" data-store=')
        Path("pages", f"{who}.html").write_text(page, encoding="utf-8")
    shutil.make_archive("pages", "zip", "pages")
    for files in ("text", "word", "pages.zip"):
        yield f"grade, own files: {files}", run("grade", "out", "--only", files)
    essay = min(load_record(Path("out")).written_labels())
    marks = table("marks.csv", ("student", "part", "mark"), *((who, essay, "1") for who in answers))
    yield "grade --marks", run("grade", "out", "--marks", marks)
    yield "grade --pdf", run("grade", "out", "--pdf")
    header = ("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade")
    rows = (
        (f"Participant {n + 1}", f"Student {n}", f"s{n}@example.org", "", "", "100.00", "Yes", "")
        for n in range(students)
    )
    worksheet = table("worksheet.csv", (*header, "Can be changed", "Feedback comments"), *rows)
    to_moodle = ("--to", "moodle", "--worksheet", worksheet, "--out", "moodle.zip")
    yield "send feedback --to moodle", run("send", "out", "feedback", *to_moodle)


def review(students):
    if not Path("graded").exists():
        generate(students, "out", "--format", "html")
        answers = answers_of("out")
        for who in list(answers)[: 2 * REPEATS]:
            answers[f"X{who[1:]}"] = answers.pop(who)
        run("grade", "out", typed_table(answers))
        Path("out").rename("graded")
    out = shutil.copytree(Path("graded"), Path(tempfile.mkdtemp(dir="."), "out"))
    yield "key --json", run("key", out, "--json")
    yield "review --pack", run("review", out, "--pack", out.parent / "pack.html")
    yield (
        "review --mark",
        run("review", out, "--student=S00009", "--part=4", "--mark=1"),
    )
    with reviewing(out) as terminal:
        marks = [call(terminal.decide, group, mark=0) for group in terminal.queue()[:REPEATS]]
        yield "terminal: a mark", median(marks)
        cases = terminal.submissions()[:REPEATS]
        matches = [call(terminal.match, [case], f"S{case_number(case)}") for case in cases]
        yield "terminal: whose it is", median(matches)
    start = time.process_time()
    with reviewing(out, quick=True) as session:
        desk = Desk(session)
        cards = desk.queue().cards
        yield "desk: opening", (time.process_time() - start, 0)
        marks = [call(desk.decide, "mark", [card.id], Given(mark="1")) for card in cards[-REPEATS:]]
        yield "desk: a mark", median(marks)

        def settle(case):
            desk.match("match", case.fingerprint, f"S{case_number(case)}")
            msgspec.json.encode(desk.queue())

        matches = [call(settle, case) for case in session.submissions()]
        yield "desk: whose it is, and the new queue", median(matches)


def case_number(case):
    """The digits of the mistyped ID, which are those of its owner's."""
    return case.submissions[0].ids[0][1:]


def printing(questions):
    ids = [entry.id for entry in qbank.list_questions()]
    chosen = random.Random(1).sample(ids, questions)
    for kind in ("pdf", "docx", "html"):
        yield f"handout, {kind}", run("handout", *chosen, "--out", f"handout.{kind}")
    yield "practice", run("practice", "--count", questions, "--seed", 1, "--out", "practice.pdf")


def variants(count):
    for system, out in (("moodle", "quiz.xml"), ("canvas", "quiz.zip")):
        options = ("--to", system, "--variants", count, "--out", out)
        yield f"export --to {system}", run("export", exam(), *options)
    yield "check", run("check", *NUMERICALS, "--variants", count)


def drawing_time(id, seeds):
    return call(lambda: [qbank.solution(qbank.draw(id, seed)) for seed in seeds])


@cache
def slowest_families():
    ids = [entry.id for entry in qbank.list_questions() if entry.kind == "numerical"]
    for id in ids:
        qbank.solution(qbank.draw(id))  # The first draw loads the template and its libraries.
    return sorted(ids, key=lambda id: drawing_time(id, [1, 2]), reverse=True)[:3]


def families(draws):
    for id in slowest_families():
        yield f"qbank.draw and solution, {id}", drawing_time(id, range(draws, 2 * draws))


def bank(items):
    gift = (f"What is {n} doubled? {{={2 * n} ~{2 * n + 1} ~none}}" for n in range(items))
    Path("items.gift").write_text("\n\n".join(gift))
    shutil.rmtree("course", ignore_errors=True)
    Path("course").mkdir()
    yield "import", run("import", "items.gift", "--bank", "course")
    yield "list", run("list", "--bank", "course")


def history(attempts):
    entries, log = qbank.list_questions(), History()
    start = datetime.now(UTC) - timedelta(days=300)
    log.save(Attempt("empty", "quiz", "", "", "", 0))
    # Saving each attempt by itself would wait for the disk thousands of times.
    with closing(sqlite3.connect(log.path)) as db, db:
        for n in range(attempts):
            entry, at = entries[n * 7 % len(entries)], start + timedelta(days=300 * n / attempts)
            attempt = (n, entry.id, entry.topic, entry.title)
            db.execute("REPLACE INTO attempt VALUES (?, 'quiz', ?, ?, ?, 3)", attempt)
            result = ("correct", 1) if n % 3 else ("wrong", 0)
            db.executemany(
                "REPLACE INTO answer VALUES (?, ?, ?, ?, '0.5', ?, ?, 0, 0, '', '', '')",
                ((n, place, at.isoformat(), part, *result) for place, part in enumerate("abc")),
            )
    yield "progress", run("progress")


def homework(rows):
    chance = random.Random(1)
    points = ([f"{chance.uniform(0, 99):.2f}" for _ in "xy"] for _ in range(rows))
    labels = ([chance.choice(pair) for pair in ("ab", "cd", "ef", "yn")] for _ in range(rows))
    for id, data in (
        ("linear-regression", table("points.csv", ("x", "y"), *points)),
        ("naive-bayes", table("labels.csv", ("sky", "wind", "air", "play"), *labels)),
    ):
        yield f"solve {id} --data", run("solve", id, "--data", data)


GROUPS = {
    layouts: (10, "students"),
    word: (10, "students"),
    own_files: (10, "students"),
    review: (100, "students"),
    printing: (10, "questions"),
    variants: (10, "variants"),
    families: (10, "draws"),
    bank: (100, "items"),
    history: (500, "attempts"),
    homework: (100, "rows"),
}


def measure(group, size, home):
    folder = home / f"{group.__name__}-{size}"
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["QBANK_HOME"] = str(folder / "drill")
    with chdir(folder):
        return dict(group(size))


def main():
    names = {group.__name__: group for group in GROUPS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(names))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work here, and keep the files")
    options = parser.parse_args()
    gc.set_threshold(200_000)  # Calls in this process collect garbage as the commands do.
    print("| feature | small size | CPU, small | CPU, 10 times | ratio | memory, 10 times |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.keep or Path(scratch)).resolve()
        for group in map(names.get, options.groups or names):
            size, unit = GROUPS[group]
            small, large = measure(group, size, home), measure(group, 10 * size, home)
            for feature, (seconds, megabytes) in large.items():
                before = small[feature][0]
                ratio = seconds / before
                warning = " !" if ratio > 11 or megabytes > 1000 else ""
                memory = f"{megabytes:.0f} MB" if megabytes else ""
                times = f"{before:.3f} s | {seconds:.3f} s | {ratio:.1f}{warning}"
                print(f"| {feature} | {size} {unit} | {times} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
