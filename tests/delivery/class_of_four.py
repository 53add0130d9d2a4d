"""A marked class: S1 has 7 of 7, S2 has 4, S3 has 3 and S4 has 0."""

from qbank.exams.roster import Student
from tests.grading.marked_course import RIGHT, Course

NAMES = {"S1": "Asha Rao", "S2": "José Núñez", "S3": "Wei Li", "S4": "Wei Li"}
STUDENTS = tuple(
    Student(id, name, {"email": f"{id.lower()}@uni.test"}) for id, name in NAMES.items()
)
ANSWERS = (("S1", *RIGHT), ("S2", "800", "0.375", "1"), ("S3", "", "", "42"), ("S4", "", "", "1"))


def marked_class(home, students=STUDENTS, answers=ANSWERS, top=""):
    course = Course(home, students=students, top=top)
    course.grade(course.answers(*answers))
    return course


def email(course, server, *options, what="feedback", **how):
    channel = "--to", "email", "--smtp", f"127.0.0.1:{server.port}", "--from", "Ann <ann@uni.test>"
    return course.run("send", what, *channel, *options, **how).output
