"""How well flags find copiers in simulated classes: python benchmarks/flags.py --help

Honest students make named mistakes, miscopy, slip, guess, round coarsely and leave blanks,
independently. With --worst-case, everyone gives the key of a sheet that nobody holds.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from string import ascii_lowercase

from msgspec.structs import replace as replace_fields

from qbank.demo.students import simulate_answers, simulate_class
from qbank.exams.deal import deal_class
from qbank.exams.plan import plan_exam
from qbank.exams.record import Record
from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedSheet
from qbank.exams.spec.exam_file import find_exam, parse_exam
from qbank.grading.mark_sheet import AnswerScript, mark_script
from qbank.grading.results import StudentResult
from qbank.grading.scheme import MarkScheme
from qbank.questions.language.stream import Stream
from qbank.questions.template.bank import Bank
from qbank.reports.flags.sheets import find_flags
from qbank.submissions.submission import Origin, Submission

MATRIX = 'use = "confusion-matrix"\nparts = ["accuracy", "precision", "recall", "f1"]'
LINE = 'use = "linear-regression"\nparts = ["slope", "intercept"]'
KAPPA = 'use = "kappa"\nparts = ["kappa"]'
PAPERS: dict[str, tuple[str, ...] | str] = {
    "midterm": "midterm",
    "6 parts": (MATRIX, LINE),
    "2 whole questions": ('use = "confusion-matrix"', 'use = "linear-regression"'),
    "10 questions": ((MATRIX, LINE, KAPPA) * 4)[:10],
}
EIGHT = ("confusion-matrix", "linear-regression", "kappa", "information-gain")
EIGHT += ("gradient-descent", "correlation", "bootstrap", "outliers-z-score")
PAPERS["8 numericals"] = tuple(f'use = "{id}"' for id in EIGHT)
MOST_COPIERS = 60
Paper = tuple[str, ...] | str
"""The entries of an exam file, or the name of a ready paper."""
Typed = dict[str, dict[str, str]]


def issue(paper: Paper, size: int, seed: str, *, versions: bool = False) -> Record:
    """`size` sheets: one for each student, or numbered versions."""
    if isinstance(paper, str):
        text = find_exam(paper).read_text(encoding="utf-8")
    else:
        text = 'title = "Trial"\n' + "".join(f"[[question]]\n{each}\n" for each in paper)
    blueprint = plan_exam(parse_exam(text, "trial"), Bank(), seed)
    owners = [f"V{n}" for n in range(size)] if versions else [Student(f"S{n}") for n in range(size)]
    return Record(blueprint, text, b"", (), deal_class(blueprint, owners))


def marked(
    record: Record, sheet: IssuedSheet, typed: dict[str, str], student: str = ""
) -> StudentResult:
    submission = Submission(Origin("simulated"), answers=typed)
    script = AnswerScript(Student(student or sheet.owner), sheet, submission)
    return mark_script(MarkScheme(record.blueprint), script).result


def key_of(record: Record, sheet: IssuedSheet) -> dict[str, str]:
    return {part.label: part.answer for part in sheet.parts}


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


def trial(questions: Paper, size: int, seed: str, each: int) -> Counter[str]:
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
    missed = [result for result in students if result.student in copied.keys() - dict(flags).keys()]
    for student in missed:
        numbers = sum(part.value is not None for part in student.parts)
        counts[f"missed with {numbers} numbers typed"] += 1
    return counts


def shared_trial(paper: Paper, size: int, seed: str, each: int, versions: int) -> Counter[str]:
    """The class shares a few versions. It is searched as it is, and again with `each` copiers.

    A copier hands in the whole paper of a classmate who sat the same version.
    """
    record = issue(paper, versions, seed, versions=True)
    questions = [record.questions(sheet) for sheet in record.sheets]
    typed = [simulate_answers(questions[n % versions], seed, f"S{n}") for n in range(size)]
    students = [marked(record, record.sheets[n % versions], typed[n], f"S{n}") for n in range(size)]
    start = time.process_time()
    false_flags = len(find_flags(record, students))
    counts = Counter(milliseconds=round(1000 * (time.process_time() - start)))
    counts.update({"honest": size, "false flags": false_flags})
    # Copiers join the class a few at a time, so that one marking serves for many trials.
    for first in range(0, min(size, MOST_COPIERS), each):
        sources = students[first : first + each]
        copiers = [replace_fields(source, student=f"C{source.student}") for source in sources]
        flags = {(flag.student, flag.other) for flag in find_flags(record, students + copiers)}
        for source in sources:
            level = "4 or more" if wrong_numericals(source) >= 4 else "up to 3"
            counts[f"copied {level} wrong numericals"] += 1
            counts[f"found with {level}"] += (source.student, f"C{source.student}") in flags
    return counts


def wrong_numericals(student: StudentResult) -> int:
    """The number of questions in which the student gave a wrong number."""
    wrong = (part for part in student.parts if part.status == "wrong" and part.value is not None)
    return len({part.label.rstrip(ascii_lowercase) for part in wrong})


def worst_case(questions: Paper, size: int, seed: str) -> Counter[str]:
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
    parser.add_argument("--versions", type=int, help="share this many sheets among the class")
    options = parser.parse_args()
    for paper in options.paper or PAPERS:
        total = Counter[str]()
        for seed in range(options.classes):
            run = (PAPERS[paper], options.students, f"class {seed}")
            each = max(options.students // 50, 1)
            if options.versions:
                total.update(shared_trial(*run, each, options.versions))
            else:
                total.update(worst_case(*run) if options.worst_case else trial(*run, each))
        print(f"{paper}: " + ", ".join(f"{name} {count}" for name, count in sorted(total.items())))


if __name__ == "__main__":
    main()
