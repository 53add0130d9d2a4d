import pytest

from qbank.delivery import canvas as channel
from qbank.exams.roster import Student
from tests.delivery.class_of_four import ANSWERS, marked_class
from tests.delivery.servers import canvas_site

EVERYONE = [101, 102, 103, 104]


def send(course, site, exit_code=0, assignment=9):
    where = "--url", f"{site.url}/courses/5", "--course", 5, "--assignment", assignment
    return course.run(
        "send", "feedback", "--to", "canvas", *where, "--yes", exit_code=exit_code
    ).output


def commented(site):
    return sorted(user for user, _ in site.comments)


@pytest.mark.parametrize("redirects", [True, False])
def test_each_student_gets_one_comment_with_their_own_page(course, canvas, redirects):
    canvas.redirects = redirects
    assert "'Homework 1'" in send(course, canvas)
    send(course, canvas)
    assert commented(canvas) == EVERYONE
    for (user, comment), mark in zip(canvas.comments, (7, 4, 3, 0), strict=True):
        (file,) = (canvas.files[id] for id in comment["file_ids"])
        assert file["content"] == (course.instructor / f"feedback/S{user - 100}.html").read_bytes()
        assert f"is {mark} out of 7" in comment["text_comment"]
        assert (comment["attempt"], comment["group_comment"]) == (2, False)
    assert not any(b"secret-token" in content for content in course.outputs().values())


def test_throttling_and_lost_replies_neither_lose_nor_repeat(course, canvas):
    faults = [("403 Forbidden (Rate Limit Exceeded)", 403), ("", 429), ("", 502)]
    canvas.fault = lambda method, path: faults.pop() if faults and method == "PUT" else None
    canvas.lose_replies = 2
    send(course, canvas)
    assert commented(canvas) == EVERYONE


def test_the_next_run_asks_canvas_what_arrived(course, canvas):
    canvas.lose_replies = 1
    canvas.fault = lambda method, path: ("", 503) if canvas.comments else None
    assert "perhaps not received: S1" in send(course, canvas, exit_code=1)
    canvas.fault = lambda method, path: None
    assert "perhaps" not in send(course, canvas)
    assert commented(canvas) == EVERYONE


def test_students_are_known_by_their_ids_and_never_guessed(tmp_path, canvas):
    students = [
        Student("S1", "A", {"email": "One@uni.test"}),
        Student("S2", "A", {"ID": "102", "SIS Login ID": "", "Section": "A"}),
        Student("S3", "A", {"email": "four@uni.test"}),
        Student("S4", "A"),
    ]
    canvas.users = [
        {"id": 101, "email": "one@uni.test"},
        {"id": 102},
        {"id": 103, "sis_user_id": "S3"},
        {"id": 104, "name": "A", "login_id": "four@uni.test"},
    ]
    shown = send(marked_class(tmp_path, students, ANSWERS), canvas, exit_code=1)
    assert commented(canvas) == [101, 102]
    assert "S3: their IDs and email fit 2" in shown and "S4: their IDs and email fit no" in shown


def test_a_refusal_costs_only_its_student(course, canvas):
    canvas.fault = lambda method, path: ("", 401) if path.endswith("/102") else None
    assert "S2: Canvas answered 401" in send(course, canvas, exit_code=1)
    assert commented(canvas) == [101, 103, 104]


def test_what_stops_everything(course, canvas, monkeypatch):
    assert "404" in send(course, canvas, exit_code=1, assignment=8)
    with canvas_site() as other:
        canvas.next_page_at = other.url
        assert "not safe to use" in send(course, canvas, exit_code=1)
        assert other.requests == 0
    canvas.assignment["group_category_id"] = 3
    assert "graded by group" in send(course, canvas, exit_code=1)
    monkeypatch.setenv("QBANK_CANVAS_TOKEN", "expired")
    assert "refused the access token" in send(course, canvas, exit_code=1)
    monkeypatch.setattr(channel, "is_loopback", lambda host: False)
    assert "https://" in send(course, canvas, exit_code=1)
    assert canvas.comments == []
