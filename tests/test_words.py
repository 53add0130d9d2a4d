from fractions import Fraction

import pytest

from qbank.words import counted, end_of_input_keys, listed, percent, shell_quoted


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (0, "0 marks"),
        (1, "1 mark"),
        (1.0, "1 mark"),
        (100, "100 marks"),
        (1_200_000, "1,200,000 marks"),
        (2.5, "2.5 marks"),
        (Fraction(2, 3), "0.67 marks"),
    ],
)
def test_a_count_agrees_with_its_noun(count, words):
    assert counted(count, "mark") == words


def test_a_percentage_rounds_halves_up_and_has_no_trailing_zeros():
    assert [percent(Fraction(1, 8), places) for places in (0, 1, 3)] == ["13%", "12.5%", "12.5%"]
    assert percent(1) == "100%"


def test_a_long_list_counts_what_it_leaves_out():
    assert listed([1, 2, 3]) == listed([1, 2, 3], most=3) == "1, 2, 3"
    assert listed(range(1, 1503), most=2) == "1, 2 and 1,500 more"


def test_commands_and_keys_suit_the_system(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    assert (shell_quoted("my exam"), end_of_input_keys()) == ("'my exam'", "Ctrl-D")
    monkeypatch.setattr("sys.platform", "win32")
    assert shell_quoted(r"C:\Ann's exams\one") == '"C:\\Ann\'s exams\\one"'
    assert shell_quoted(r"exams\one") == r"exams\one"
    assert end_of_input_keys().startswith("Ctrl-Z")
