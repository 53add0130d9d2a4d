"""How well flags find copiers in simulated classes: python benchmarks/flags.py --help"""

import argparse
import time
from collections import Counter
from dataclasses import replace

from qbank.exams.analysis.flags import find_flags
from qbank.exams.dealing import deal_class
from qbank.exams.exam_file import parse_exam
from qbank.exams.grading.result import StudentResult
from qbank.exams.grading.scheme import Scheme
from qbank.exams.grading.script import Script, mark_script
from qbank.exams.intake.submission import Origin, Submission
from qbank.exams.planning import plan_exam
from qbank.exams.record import Record
from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedSheet
from qbank.exams.simulate import simulate_class
from qbank.questions.bank import Bank
from qbank.questions.stream import Stream

MATRIX = 'use = "confusion-matrix"\nparts = ["accuracy", "precision", "recall", "f1"]'
LINE = 'use = "linear-regression"\nparts = ["slope", "intercept"]'
KAPPA = 'use = "kappa"\nparts = ["kappa"]'
PAPERS = {
    "6 parts": (MATRIX, LINE),
    "2 whole questions": ('use = "confusion-matrix"', 'use = "linear-regression"'),
    "10 questions": ((MATRIX, LINE, KAPPA) * 4)[:10],
}
Typed = dict[str, dict[str, str]]


def issue(questions: tuple[str, ...], size: int, seed: str) -> Record:
    text = 'title = "Trial"\n' + "".join(f"[[question]]\n{each}\n" for each in questions)
    blueprint = plan_exam(parse_exam(text, "trial"), Bank(), seed)
    sheets = deal_class(blueprint, [Student(f"S{number}") for number in range(size)])
    return Record(blueprint, text, b"", (), sheets)


def marked(record: Record, sheet: IssuedSheet, typed: dict[str, str]) -> StudentResult:
    script = Script(Student(sheet.owner), sheet, Submission(Origin("simulated"), answers=typed))
    return mark_script(Scheme(record.blueprint), script).result


def key_of(record: Record, sheet: IssuedSheet) -> dict[str, str]:
    return {part.label: part.key.answer for part in record.keyed(sheet)}


def with_copiers(record: Record, seed: str, each: int) -> tuple[Typed, dict[str, tuple[str, str]]]:
    """The class's answers, and for each copier whom they copied and what."""
    typed = simulate_class(record, seed)
    chosen = iter(Stream("copiers", seed).sample(record.sheets, 4 * each))
    copied = {}
    for what in ("key", "classmate") * each:
        copier, source = next(chosen), next(chosen)
        typed[copier.owner] = key_of(record, source) if what == "key" else typed[source.owner]
        copied[copier.owner] = (source.owner, what)
    return typed, copied


def trial(questions: tuple[str, ...], size: int, seed: str, each: int) -> Counter[str]:
    record = issue(questions, size, seed)
    typed, copied = with_copiers(record, seed, each)
    students = [marked(record, sheet, typed[sheet.owner]) for sheet in record.sheets]
    start = time.process_time()
    flags = {(flag.student, flag.other) for flag in find_flags(record, students)}
    counts = Counter(milliseconds=round(1000 * (time.process_time() - start)))
    counts["honest"] = size - len(copied)
    counts["false flags"] = len(flags - {(copier, whom) for copier, (whom, _) in copied.items()})
    for copier, (whom, what) in copied.items():
        counts[f"copied a {what}"] += 1
        counts[f"found with a {what}'s answers"] += (copier, whom) in flags
    missed = [one for one in students if one.student in copied.keys() - dict(flags).keys()]
    for student in missed:
        numbers = sum(part.value is not None for part in student.parts)
        counts[f"missed with {numbers} numbers typed"] += 1
    return counts


def worst_case(questions: tuple[str, ...], size: int, seed: str) -> Counter[str]:
    """Everyone gives the key of a sheet that nobody holds: all wrong, and all plausible."""
    both = issue(questions, 2 * size, seed)
    record = replace(both, sheets=both.sheets[:size])
    pairs = zip(record.sheets, both.sheets[size:], strict=True)
    students = [marked(record, own, key_of(both, unissued)) for own, unissued in pairs]
    return Counter({"students": size, "false flags": len(find_flags(record, students))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--classes", type=int, default=5, help="seeds for each paper")
    parser.add_argument("--paper", choices=PAPERS, action="append")
    parser.add_argument("--worst-case", action="store_true", help=worst_case.__doc__)
    options = parser.parse_args()
    for paper in options.paper or PAPERS:
        total = Counter[str]()
        for seed in range(options.classes):
            run = (PAPERS[paper], options.students, f"class {seed}")
            each = max(options.students // 50, 1)
            total.update(worst_case(*run) if options.worst_case else trial(*run, each))
        print(f"{paper}: " + ", ".join(f"{name} {count}" for name, count in total.items()))


if __name__ == "__main__":
    main()
