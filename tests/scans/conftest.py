import pytest

from tests.scans.paper_course import PaperCourse, issue


@pytest.fixture(scope="session")
def issued(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("issued"))


@pytest.fixture
def course(tmp_path, issued):
    return PaperCourse(tmp_path, issued)
