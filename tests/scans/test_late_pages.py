"""A scanned paper is as late as the last of its pages. The deadline is the end of 12 March."""

import pytest
from PIL import Image, ImageDraw

from qbank.demo.scanner import scanned
from tests.grading.test_deadlines import DUE
from tests.scans.paper_course import ASHA, PaperCourse, issue


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("due"), f"seed = 1\n{DUE}")


@pytest.fixture
def course(tmp_path, issued):
    return PaperCourse(tmp_path, issued)


def upload(course, day, *pages):
    return course.pile(*pages, name=f"Test_{ASHA}_attempt_2027-03-{day}-09-00-00_a.pdf")


def days_late(course, *arguments):
    return course.grade(*arguments)["students"][0]["days_late"]


@pytest.mark.parametrize("days", [(12, 15), (15, 12)])
def test_either_page_makes_it_late(course, days):
    files = [upload(course, *pair) for pair in zip(days, course.pages(ASHA), strict=True)]
    assert days_late(course, *files) == 3


def test_a_page_that_staff_scan_does_not_undo_lateness(course):
    first, second = course.pages(ASHA)
    course.grade(upload(course, 15, first))
    assert days_late(course, course.pile(second)) == 3


def test_the_same_pages_are_dated_by_their_first_upload(course):
    pages = course.pages(ASHA)
    assert days_late(course, upload(course, 15, *pages)) == 3
    earlier = upload(course, 12, *(scanned(page, "copier", "again") for page in pages))
    assert days_late(course, "--add", earlier) == 0


def test_typing_up_a_late_photo_does_not_make_it_on_time(course):
    photo = Image.new("L", (1200, 1600), 230)
    ImageDraw.Draw(photo).text((100, 100), "1a 800\n1b 0.375", font_size=90)
    typed = course.file(f"{ASHA}.txt", "1a: 800\n1b: 0.375\n")
    graded = course.grade(upload(course, 15, photo), typed)
    assert {"stray-page", "late"} <= {case["kind"] for case in graded["review"]}
