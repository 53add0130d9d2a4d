import pytest

from qbank.delivery.wording import _spoken_name
from qbank.exams.roster import Student


@pytest.mark.parametrize(
    ("student", "greeted"),
    [
        (
            Student("S1", "van Berg, Mary Ann", {"Student": "van Berg, Mary Ann"}),
            "Mary Ann van Berg",
        ),
        (Student("S1", "Sam Oke, Jr.", {"name": "Sam Oke, Jr."}), "Sam Oke, Jr."),
        (Student("S1"), "S1"),
    ],
)
def test_only_canvas_names_are_turned_round(student, greeted):
    assert _spoken_name(student) == greeted
