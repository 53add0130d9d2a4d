"""The sample course of `qbank demo`: an exam file, a roster, and simulated answers."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from PIL import Image

from qbank.demo.paper import written_pages
from qbank.demo.scanner import save_pile, scanned
from qbank.demo.students import simulate_class
from qbank.exams.record import STUDENTS, Record, load_record
from qbank.files import write_atomically
from qbank.tables.csv_out import to_csv

EXAM = """\
title = "Class test: evaluation and regression"
institution = "Sample University"
course = "Introduction to Machine Learning"
date = 2027-03-12
duration = 45
instructions = "Calculators are allowed. Show your working."
seed = 2027

[[question]]
use = "confusion-matrix"
parts = ["accuracy", "precision", "recall", "f1"]

[[question]]
use = "confusion-story"
parts = ["fn", "fp", "precision", "recall"]

[[question]]
use = "kappa"

[[question]]
use = "linear-regression"
parts = ["slope", "intercept", "prediction"]
marks = 6

[[question]]
topic = "evaluation"
kind = "concept"
difficulty = "easy"
count = 2
marks = 1
"""

NAMES = (
    "Asha Rao, Ben Okafor, Carmen Silva, Dmitri Volkov, Elif Yılmaz, Farid Haddad, Grace Mensah, "
    "Hana Novák, Ivan Petrov, Jia Chen, Kofi Boateng, Léa Moreau, Mateo Ruiz, Noor Khan, "
    "Oskar Lind, Priya Nair, Quang Tran, Rosa Conti, Sipho Dlamini, Tomoko Sato"
)


def write_course(folder: Path) -> None:
    roster = [(f"S{number:03}", name) for number, name in enumerate(NAMES.split(", "), 1)]
    write_atomically(folder / "exam.toml", EXAM)
    write_atomically(folder / "roster.csv", to_csv([("student", "name"), *roster]))


def write_answers(issued: Path, folder: Path) -> None:
    """Write a table for most of the class, scans for two and files for two. One is absent."""
    record = load_record(issued)
    *typing, first, second, _ = simulate_class(record, "demo").items()
    table, on_paper = typing[:-2], dict(typing[-2:])
    save_pile(_scanned_pages(record, issued, on_paper), folder / "scans.pdf")
    first[1]["1b"] = "0.7 or 0.8"
    labels = record.labels()
    rows = [(student, *(typed.get(label, "") for label in labels)) for student, typed in table]
    write_atomically(folder / "class.csv", to_csv([("student", *labels), *rows]))
    for student, typed in (first, second):
        lines = (f"{label}: {text}\n" for label, text in {"student": student, **typed}.items())
        write_atomically(folder / f"{student}.txt", "".join(lines))


def _scanned_pages(
    record: Record, issued: Path, answers: Mapping[str, Mapping[str, str]]
) -> Iterator[Image.Image]:
    for sheet in (sheet for sheet in record.sheets if sheet.owner in answers):
        who = sheet.owner
        pages = written_pages(issued / STUDENTS / f"{who}.pdf", sheet, answers[who], who)
        yield from (scanned(page, "copier", f"{who} {at}") for at, page in enumerate(pages))
