"""An issued exam whose keys a test works out for itself, and the commands to mark it."""

import csv
import io
import json

from click.testing import CliRunner

from qbank.cli import cli
from qbank.exams.deal import deal_class
from qbank.exams.plan import plan_exam
from qbank.exams.record import Record, save_record
from qbank.exams.roster import Student
from tests.exams.small_course import exam, make_bank

# 300 + 500 = 800 (1a), and 300 / 800 = 0.375 (1b). The other share, a named mistake, is 0.625.
SHARE = 'use = "share"\nmarks = 4\ngiven = { a = 300, b = 500 }'
# Twice 21 is 42 (2a).
DOUBLE = 'use = "few"\nmarks = 3\ngiven = { n = 21 }'
ESSAY = 'use = "essay"\nmarks = 5'
RIGHT = ("800", "0.375", "42")
CLASS = (Student("S1", "Asha Rao"), Student("S2", "Ben Okafor"), Student("007", "Chloé Li"))


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


class Course:
    def __init__(self, home, *questions, students=CLASS, seed=1, top=""):
        self.home, self.out = home, home / "out"
        self.instructor = self.out / "instructor"
        file = exam(*(questions or (SHARE, DOUBLE)), top=f"seed = {seed}\n{top}")
        blueprint = plan_exam(file, make_bank(home))
        self.record = Record(blueprint, file.text, b"", ("html",), deal_class(blueprint, students))
        save_record(self.out, self.record)

    def answers(self, *rows, name="class.csv", header=None):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header or ("student", *self.record.labels()), *rows])
        return path

    def run(self, command, *arguments, input=None, exit_code=0):
        words = [command, str(self.out), *map(str, arguments)]
        result = CliRunner().invoke(cli, words, input, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    def say(self, *arguments):
        return self.run("grade", *arguments).stdout

    def refusal(self, *arguments):
        return self.run("grade", *arguments, exit_code=1).stderr

    def grade(self, *arguments):
        return json.loads(self.run("grade", *arguments, "--json").stdout)

    def scores(self, *arguments):
        return {
            student["student"]: student["score"] for student in self.grade(*arguments)["students"]
        }

    def review(self, *replies, options=()):
        return self.run("review", *options, input="".join(f"{r}\n" for r in replies)).output

    def table(self, name):
        return table((self.instructor / name).read_bytes())

    def gradebook(self):
        return {row["student"]: row["score"] for row in self.table("gradebook.csv")}

    def exported(self):
        """The grades in Moodle's file, which must be those in Canvas's."""
        grades = {row["student"]: float(row["Test"]) for row in self.table("moodle.csv")}
        assert [float(row["Test"]) for row in self.table("canvas.csv")[1:]] == [*grades.values()]
        return grades

    def file(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def decide(self, rows, encoding="utf-8", delimiter=","):
        """Save the decisions file as a spreadsheet would."""
        with (self.instructor / "decisions.csv").open("w", encoding=encoding, newline="") as file:
            names = dict.fromkeys(name for row in rows for name in row)
            writer = csv.DictWriter(file, names, delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)

    def outputs(self):
        files = (path for path in self.instructor.rglob("*") if path.is_file())
        return {path.relative_to(self.instructor).as_posix(): path.read_bytes() for path in files}
