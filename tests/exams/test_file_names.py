import re

from hypothesis import given
from hypothesis import strategies as st

from qbank.exams.roster import file_stems

AWKWARD = ["..", ".", "CON", "nul.txt", "a/b", "a-b", "A-B", "a\\b", "李雷", "韩梅", "x" * 300]


def test_ordinary_ids_stay_recognisable():
    stems = file_stems(["S001", "ME/21/045", "a.rao@uni.edu", "Zoë", "CON"])
    assert list(stems.values()) == ["S001", "ME-21-045", "a.rao@uni.edu", "Zoe", "_CON"]


@given(st.lists(st.sampled_from(AWKWARD) | st.text(min_size=1), unique=True))
def test_names_are_safe_distinct_and_unmoved_by_later_students(ids):
    stems = file_stems(ids)
    assert len({stem.lower() for stem in stems.values()}) == len(ids)
    for stem in stems.values():
        assert re.fullmatch(r"[A-Za-z0-9_@][A-Za-z0-9_@.-]{0,99}", stem)
        assert stem.split(".")[0].upper() not in ("CON", "NUL", "PRN", "AUX", "COM1", "LPT1")
    assert file_stems(ids[:-1]).items() <= stems.items()
