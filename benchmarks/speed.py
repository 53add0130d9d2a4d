"""Wall time and peak memory of the real commands: python benchmarks/speed.py --help"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import pexpect
import psutil
import typst

from qbank.demo.students import simulate_answers
from qbank.exams.issue import generate
from qbank.exams.record import Blueprint, load_record
from qbank.exams.sheet import IssuedSheet
from qbank.exams.spec.exam_file import read_exam
from qbank.render.pdf import compiler
from qbank.tables.csv_out import to_csv

HERE = Path(__file__).resolve().parent
PAPERS = {"ten-questions": HERE / "ten-questions.toml", "midterm": "midterm"}
QBANK = (sys.executable, "-m", "qbank")
EXAM, ROSTER, OUT, LOG = map(Path, ("exam.toml", "roster.csv", "issued", "log.txt"))
WRONG = 0.3


class Run(NamedTuple):
    seconds: float
    megabytes: float = 0


def run(*command: object) -> Run:
    """Memory is the resident size of the process and all its workers, ten times a second."""
    start, peak = time.perf_counter(), 0
    with LOG.open("wb") as log:
        process = psutil.Popen([str(word) for word in command], stdout=log, stderr=log)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(0.1)
    if process.returncode:
        sys.exit(LOG.read_text(encoding="utf-8"))
    return Run(time.perf_counter() - start, peak / 1e6)


def report(what: str, measure: Callable[[], Run], repeats: int) -> float:
    times, sizes = zip(*(measure() for _ in range(repeats)), strict=True)
    spread = f" ({min(times):.2f} to {max(times):.2f})" * (repeats > 1)
    memory = f", {max(sizes):.0f} MB" if any(sizes) else ""
    print(f"{what}: {median(times):.2f} s{spread}{memory}", flush=True)
    return float(median(times))


def set_up(paper: str, students: int) -> None:
    EXAM.write_text(f"seed = 1\n{read_exam(PAPERS[paper]).text}", encoding="utf-8")
    rows = [(f"S{number:05}", f"Student {number}") for number in range(students)]
    ROSTER.write_bytes(to_csv([("student", "name"), *rows]))


def issue(*options: str) -> Run:
    shutil.rmtree(OUT, ignore_errors=True)
    return run(*QBANK, "generate", EXAM, "--roster", ROSTER, "--out", OUT, *options)


def save_documents(path: Path) -> None:
    """Issue the exam once more, in this process, keeping all that Typst is given."""
    documents = []
    real, fonts = compiler._compiler(False)

    class Listener:
        def compile(self, sources: dict[str, bytes], root: str, **options: Any) -> Any:
            if "pdf_standards" not in options:  # a test of the fonts, and no document
                texts = {name: source.decode() for name, source in sources.items()}
                documents.append({"sources": texts, "options": options})
            return real.compile(sources, root=root, **options)

    shutil.rmtree(OUT, ignore_errors=True)
    with (
        patch.object(compiler, "_compiler", return_value=(Listener(), fonts)),
        patch("os.cpu_count", return_value=1),
    ):
        generate(EXAM, OUT, roster=ROSTER)
    path.write_text(json.dumps(documents))


def sheets(paper: str, students: int, repeats: int) -> None:
    set_up(paper, students)
    about, documents = f"{paper}, {students:,} students,", Path("documents.json")
    save_documents(documents)
    whole = report(f"{about} generate", issue, repeats)
    alone = partial(run, sys.executable, HERE / "typst_alone.py", documents)
    print(f"{about} ratio: {whole / report(f'{about} Typst alone', alone, repeats):.2f}")
    report(f"{about} generate --format html", partial(issue, "--format", "html"), repeats)
    report(f"{about} generate --solutions pdf", partial(issue, "--solutions", "pdf"), 1)


def simulated(blueprint: Blueprint, sheet: IssuedSheet) -> dict[str, str]:
    return simulate_answers(blueprint.questions(sheet.questions), "benchmark", sheet.owner)


def write_answers(path: Path) -> None:
    record = load_record(OUT)
    labels = record.labels()
    with ProcessPoolExecutor() as pool:
        typed = pool.map(partial(simulated, record.blueprint), record.sheets, chunksize=50)
        rows = [
            (sheet.owner, *(answers.get(label, "") for label in labels))
            for sheet, answers in zip(record.sheets, typed, strict=True)
        ]
    path.write_bytes(to_csv([("student", *labels), *rows]))


def whole_exam(paper: str, students: int) -> tuple[float, float]:
    set_up(paper, students)
    about, answers = f"{paper}, {students:,} students,", Path("answers.csv")
    issuing = report(f"{about} generate", issue, 1)
    write_answers(answers)
    return issuing, report(f"{about} grade", partial(run, *QBANK, "grade", OUT, answers), 1)


def scale(paper: str, sizes: list[int]) -> None:
    times = [whole_exam(paper, students) for students in sizes]
    if len(sizes) > 1:
        # The machine's speed drifts during the long run, so the short one is timed on both sides.
        small = map(mean, zip(times[0], whole_exam(paper, sizes[0]), strict=True))
        issuing, marking = (last / first for first, last in zip(small, times[-1], strict=True))
        about = f"{paper}, from {sizes[0]:,} to {sizes[-1]:,} students"
        print(f"{about}: generate {issuing:.1f}x, grade {marking:.1f}x")


def on_terminal(command: str, until: Any) -> Run:
    start = time.perf_counter()
    with pexpect.spawn(QBANK[0], [*QBANK[1:], *command.split()], encoding="utf-8") as child:
        child.expect(until)
        return Run(time.perf_counter() - start)


def start_up(repeats: int) -> None:
    for command, until in (("--help", "export"), ("list", pexpect.EOF), ("quiz", "›")):
        on_terminal(command, until)  # so that bytecode is cached, as it is once installed
        report(command, partial(on_terminal, command, until), repeats)


def mistyped_class(path: Path) -> None:
    """A table of answers to the issued exam, in which three in ten are wrong.

    It is made from the printed keys alone, which every version of qbank gives in the same way.
    """
    keys = subprocess.run([*QBANK, "key", OUT, "--json"], capture_output=True, check=True).stdout
    chance, rows = random.Random(1), []
    for sheet in json.loads(keys)["sheets"]:
        row = {"student": sheet["student"]}
        for question in sheet["questions"]:
            for part in question["parts"]:
                row[part["label"]] = part["answer"]
                if chance.random() < WRONG:
                    factor = 1 + chance.choice((-1, 1)) * chance.uniform(0.05, 0.5)
                    row[part["label"]] = f"{part['value'] * factor:.3f}"
        rows.append(row)
    path.write_bytes(to_csv([list(rows[0]), *(list(row.values()) for row in rows)]))


@contextmanager
def using(checkout: Path, folder: str) -> Iterator[None]:
    """Have commands run a checkout's code, in a folder and with a drill history of their own."""
    home = Path(folder).resolve()
    home.mkdir(exist_ok=True)
    with chdir(home), patch.dict(os.environ, PYTHONPATH=str(checkout), QBANK_HOME=str(home)):
        yield


def compare(
    what: str,
    checkouts: dict[str, Path],
    prepare: Callable[[], object],
    measure: Callable[[], Run],
    repeats: int,
) -> None:
    """Time one job in each checkout by turns, so that a change in the machine's speed hits both."""
    runs: dict[str, list[Run]] = {name: [] for name in checkouts}
    for name, checkout in checkouts.items():
        with using(checkout, name):
            prepare()
    for _ in range(repeats):
        for name, checkout in checkouts.items():
            with using(checkout, name):
                runs[name].append(measure())
    ours, theirs = (report(f"{what}, {name}", iter(runs[name]).__next__, repeats) for name in runs)
    print(f"{what}: {theirs / ours:.2f} times as fast", flush=True)


def against(other: Path, students: int, graded: int, repeats: int) -> None:
    """Four jobs, on the ten questions, in this checkout and in another."""
    checkouts, answers = {"this": HERE.parent, "other": other}, Path("answers.csv")

    def cache_bytecode(*options: str) -> None:
        set_up("ten-questions", 50)
        issue(*options)
        set_up("ten-questions", students)

    def hand_in() -> None:
        for size in (50, graded):
            set_up("ten-questions", size)
            issue("--format", "html")
            mistyped_class(answers)
            if size != graded:
                grade()  # so that bytecode is cached

    def grade() -> Run:
        shutil.rmtree("graded", ignore_errors=True)
        return run(*QBANK, "grade", shutil.copytree(OUT, "graded"), answers)

    for name in ("pdf", "html"):
        what, options = f"generate --format {name}, {students:,} students", ("--format", name)
        compare(
            what, checkouts, partial(cache_bytecode, *options), partial(issue, *options), repeats
        )
    compare(f"grade, {graded:,} students", checkouts, hand_in, grade, repeats)
    first_question = partial(on_terminal, "quiz", "›")
    compare("first quiz question", checkouts, first_question, first_question, repeats=21)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("start-up", "sheets", "scale"), action="append")
    parser.add_argument("--paper", choices=PAPERS, action="append")
    parser.add_argument("--students", type=int, default=300, help="for sheets and --against")
    parser.add_argument("--repeats", type=int, default=3, help="for sheets and --against")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000], help="for scale")
    parser.add_argument(
        "--against",
        type=lambda path: Path(path).resolve(),
        metavar="PATH",
        help="only compare generate, grade (the first of --sizes) and quiz with another checkout",
    )
    options = parser.parse_args()
    if options.against and not (options.against / "qbank" / "__main__.py").is_file():
        parser.error(f"{options.against} is not a checkout of qbank")
    only = options.only or ("start-up", "sheets", "scale")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, Typst {typst.__version__}")
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["QBANK_HOME"] = folder  # the quiz must not touch anyone's own history
        if options.against:
            against(options.against, options.students, options.sizes[0], options.repeats)
            return
        if "start-up" in only:
            start_up(repeats=11)
        for paper in options.paper or PAPERS:
            if "sheets" in only:
                sheets(paper, options.students, options.repeats)
            if "scale" in only:
                scale(paper, options.sizes)


if __name__ == "__main__":
    main()
