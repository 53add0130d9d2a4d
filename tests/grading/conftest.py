import pytest

from tests.grading.marked_course import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
