import pytest

from tests.exams.grading.marked_course import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
