"""Whatever is submitted, graded, reviewed and amended, an exported grade is the model's.

The model knows nothing of files, cases or revisions. It holds each student's submissions and the
marks that people gave, and says what the grade is, or that it cannot be known without a person.
"""

import random
import shutil
from dataclasses import dataclass, field

import pytest

from tests.grading.marked_course import DOUBLE, ESSAY, Course

STUDENTS = ("S1", "S2", "007")
KEYS = {"1a": "42", "2a": "42"}
WORTH = {"1a": 3, "2a": 3, "3a": 5}
TYPED = {
    "1a": ("42", "42", "41", "-", "4 or 2"),
    "2a": ("42", "40"),
    "3a": ("Why.", "How.", "-", ""),
}


@dataclass
class Model:
    papers: dict = field(default_factory=dict)  # the rival (time, answers) of each student
    marks: dict = field(default_factory=dict)  # by (student, label, typed)
    seen: list = field(default_factory=list)  # every (student, answers) so far
    repeats: set = field(default_factory=set)  # students whose paper repeats another: may be held
    void: set = field(default_factory=set)

    def answers(self, student):
        """None if a person must say which paper counts."""
        rivals = self.papers.get(student, [])
        if not rivals or not all(time for time, _ in rivals):
            return rivals[0][1] if len({str(answers) for _, answers in rivals}) == 1 else None
        return max(rivals, key=lambda rival: rival[0])[1]

    def grade(self, student):
        answers, total = self.answers(student), 0
        for label in WORTH.keys() - self.void if answers else ():
            typed = answers[label]
            if marks := self.marks.get((student, label, typed)):
                if len(marks) > 1:
                    return None
                total += min(marks)
            elif typed == "4 or 2" or (label == "3a" and typed != "-"):
                return None
            elif any(key[:2] == (student, label) for key in self.marks):
                return None  # The answer has changed since a person marked it.
            else:
                total += WORTH[label] * (typed == KEYS.get(label))
        return total if answers else None


def submit(course, model, chance, step):
    how = chance.choice(["", "", "--add", "--add", "--only"])
    time = f"2027-03-16 10:{step:02}" if chance.random() < 0.6 else ""
    rows = {}
    for student in chance.sample(STUDENTS, chance.randint(1, 3)):
        rows[student] = {label: chance.choice(options) for label, options in TYPED.items()}
        # An essay can be left on paper only in a student's first table.
        if time or (student in model.papers and how != "--only"):
            rows[student]["3a"] = rows[student]["3a"] or "-"
    table = [(student, time, *answers.values()) for student, answers in rows.items()]
    name = chance.choice(["class.csv", f"late-{step}.csv"])
    path = course.answers(*table, name=name, header=("student", "Timestamp", *WORTH))
    course.say(*how.split(), path)
    if how == "--only":
        model.papers.clear()
    for student, answers in rows.items():
        model.repeats |= {who for who, old in model.seen if old == answers}
        model.seen.append((student, answers))
        earlier = model.papers.get(student, []) if how == "--add" else []
        model.papers[student] = [*earlier, (time, answers)]


def a_mark(model, chance):
    student, label = chance.choice(STUDENTS), chance.choice(["1a", "3a", "3a", "3a"])
    answers = model.answers(student)
    return answers and ((student, label, answers[label]), chance.randint(0, 3))


def review(course, model, chance, step):
    if chosen := a_mark(model, chance):
        (student, label, _), mark = chosen
        course.review(options=("--student", student, "--part", label, "--mark", mark))
        model.marks[chosen[0]] = {mark}


def marks_from_paper(course, model, chance, step):
    if chosen := a_mark(model, chance):
        (student, label, _), mark = chosen
        course.say(
            "--marks", course.file(f"marks-{step}.csv", f"student,{label}\n{student},{mark}")
        )
        model.marks.setdefault(chosen[0], set()).add(mark)


def amend(course, model, chance, step):
    label = chance.choice(["2a", "3a"])
    course.say("--undo" if label in model.void else "--void", label)
    model.void ^= {label}


def copy_an_old_folder_over(course, model, chance, step):
    if (old := course.home / "old").exists():
        shutil.copytree(old, course.out, dirs_exist_ok=True)
        course.say()
    else:
        shutil.copytree(course.out, old)


@pytest.mark.parametrize("seed", range(12))
def test_each_exported_grade_is_the_models(tmp_path, seed):
    course, model, chance = Course(tmp_path, DOUBLE, DOUBLE, ESSAY), Model(), random.Random(seed)
    actions = [submit] * 3 + [review] * 4 + [marks_from_paper, amend, copy_an_old_folder_over]
    for step in range(25):
        action = chance.choice(actions) if step else submit
        action(course, model, chance, step)
        wanted = {who: grade for who in STUDENTS if (grade := model.grade(who)) is not None}
        exported = course.exported()
        wanted = {
            who: grade
            for who, grade in wanted.items()
            if who in exported or who not in model.repeats
        }
        # Two undated papers that agree wherever both answer are one, which the model cannot say.
        unsure = {who for who in model.papers if model.answers(who) is None}
        assert {who: exported[who] for who in exported.keys() - unsure} == wanted, (step, action)
        rows = course.table("gradebook.csv")
        assert {row["student"] for row in rows if row["status"] != "absent"} >= model.papers.keys()
