import json
from datetime import UTC, datetime

import pytest


def one(intake):
    (submission,) = intake.submissions
    return submission


def test_the_file_that_is_handed_out(read):
    intake = read(
        "# Midterm\r\nstudent: S1\r\nsheet: K1\r\nname: Asha Rao\r\n"
        "saved: 2026-03-04T10:00:00.5Z\r\n"
        "\r\n# Accuracy\r\n1a: 0.74\r\n# Recall\r\n1b:\r\n\r\n# Why?\r\n3a: It overfits.\r\n"
        "  1b: not a label\r\n\r\n  # not a comment\r\n  student: S2\r\n",
        "a.txt",
    )
    found = one(intake)
    assert (found.ids, found.sheet, found.name) == (("S1",), "K1", "Asha Rao")
    assert found.time.day_first == datetime(2026, 3, 4, 10, 0, 0, 500_000, tzinfo=UTC)
    essay = "It overfits.\n1b: not a label\n\n# not a comment\nstudent: S2"
    assert found.answers == {"1a": "0.74", "3a": essay}
    assert intake.accounts[0].rows_skipped["comment"] == (1, 7, 9, 12)


@pytest.mark.parametrize(
    "opening",
    [
        *("1a: ", "1a:", "1A : ", "1a) ", "1(a) = ", "1(a) ", "Q1a. ", "1.a: ", "1 a) ", "1a "),
        *("1a\t", "1a - ", "1a：", "1a (accuracy): ", "Question 1 (a): ", " 1a: ", "1a:\n"),
    ],
)
@pytest.mark.parametrize("answer", ["0.74", "-0.3", ".5", "(1+2)/4", "A"])
def test_ways_to_open_an_answer(read, opening, answer):
    found = one(read(f"Roll No: S1\n2a: 7\n{opening}{answer}\n", "a.txt"))
    assert (found.ids, found.answers) == (("S1",), {"1a": answer, "2a": "7"})


@pytest.mark.parametrize("line", ["3: B", "Q3: B", "3. B", "3) B", "Q3 B", "3a. B", "3.B"])
def test_a_bare_number_is_a_question_with_one_part(read, line):
    assert one(read(f"student: S1\n1a: 1\n{line}\n", "a.txt")).answers == {"1a": "1", "3a": "B"}


def test_an_unindented_essay_stays_whole(read):
    essay = "Two causes.\n1. noise\n2. bias\nFirst: 2x = 4\n2x = 4\n3 folds\n2 - 1\n2.5"
    found = one(read(f"student: S1\n2a: 7\n3a: {essay}\n", "a.txt"))
    assert (found.answers, found.strays) == ({"2a": "7", "3a": essay}, {})


def test_repeated_and_unknown_labels_do_not_vanish(read):
    intake = read("My answers\nstudent: S1\n1a: 0.7\n1a: 0.8\n1c: 5\nQ1: 6\n2a:\n2a: 3\n", "a.txt")
    found = one(intake)
    assert (found.answers, found.repeated) == ({"1a": "0.7 or 0.8", "2a": "3"}, ("1a",))
    assert found.strays == {"1": "6", "1c": "5"}
    assert intake.accounts[0].rows_skipped == {"neither a detail nor an answer": (1,)}


def test_files_pasted_together(read):
    text = "sheet: K1\nstudent: S1\n1a: 1\nsheet: K2\nstudent: S2\n1a: 2\n"
    found = read(text, "all.txt").submissions
    assert [(each.ids, each.sheet, each.answers) for each in found] == [
        (("S1",), "K1", {"1a": "1"}),
        (("S2",), "K2", {"1a": "2"}),
    ]


def test_a_file_without_answers_is_still_its_students(read):
    found = one(read("student: S1\nThe accuracy is 0.7\n", "a.txt"))
    assert found.ids == ("S1",)
    assert "no answers were found" in found.problem


@pytest.mark.parametrize(
    "text",
    [
        '{"student": "S1", "answers": {"1a": 0.780, "1b": null, "3": ["A", "C"]}}',
        '{"Student ID": "S1", "Q1a": "0.780", "3a": "A, C"}',
        '[{"student": "S1", "answers": [{"label": "1a", "answer": 0.780}], "3a": "A, C"}]',
        '{"S1": {"1a": 0.780, "3a": "A, C"}}',
        '[{"student": "S1", "part": "1a", "answer": 0.780},'
        ' {"student": "S1", "part": "3a", "answer": "A, C"}]',
    ],
)
def test_json(read, text):
    found = one(read(text, "a.json"))
    assert (found.ids, found.answers) == (("S1",), {"1a": "0.780", "3a": "A, C"})


def test_json_keeps_repeated_keys(read):
    assert one(read('{"student": 7, "1a": 1, "1a": 2}', "a.json")).repeated == ("1a",)


@pytest.mark.parametrize("text", ['{"1a": 1,', "[" * 100_000, "3", json.dumps({"a": [[]]}), "{}"])
def test_bad_json_is_only_unreadable(read, text):
    assert one(read(text, "a.json")).problem


@pytest.mark.parametrize(
    "rows",
    [
        [["student", 3], ["1a", 2], ["1b", 0.5]],
        [
            ["Roll No:", 3],
            [],
            ["Part", "Prompt", "Answer"],
            ["1a", "How many?", 2],
            ["1b", "", 0.5],
        ],
        [["student: 3"], ["1a: 2"], ["1b: 0.5"]],
        [["student", "1a", "1b"], [3, 2, 0.5]],
        [["student", 3], ["1a", "1b"], [2, 0.5]],
    ],
)
def test_a_students_own_workbook(read, workbook, rows):
    found = one(read(workbook(Mine=rows), "a.xlsx"))
    assert (found.ids, found.answers) == (("3",), {"1a": "2", "1b": "0.5"})


@pytest.mark.parametrize(
    ("name", "text", "blank"),
    [
        ("a.txt", "student: S1\n# Accuracy\n", True),
        ("a.json", '{"student": "S1", "answers": {}}', True),
        ("a.json", '{"student": "S1", "answers": [0.74, 0.5]}', False),
        ("a.json", '{"student": "S1", "accuracy": 0.74}', False),
    ],
)
def test_a_file_with_nothing_but_its_student_is_a_blank_paper(read, name, text, blank):
    found = one(read(text, name))
    assert (found.ids, found.answers, not found.problem) == (("S1",), {}, blank)


@pytest.mark.parametrize(
    "text",
    [
        "1a: 0,74, 1b: 0.8; 2a: B",
        "Q1\na) 0,74\nb) 0.8\n\nQ2\nB",
        "Question 1:\n(a) 0,74\n(b) 0.8\n2. B",
        "1a) 0,74\nb) 0.8\n2a) B",
    ],
)
def test_parts_side_by_side_or_under_their_questions(read, text):
    assert one(read(text, "S1.txt")).answers == {"1a": "0,74", "1b": "0.8", "2a": "B"}


def test_an_answer_that_only_looks_like_the_next_part_stays_whole(read):
    essay = "It overfits, for much the same reason as in 3a: too many features.\nb) And noise."
    found = one(read(f"1a:\nb) slight\n2a: {essay}", "S1.txt"))
    assert found.answers == {"1a": "b) slight", "2a": essay}


@pytest.mark.parametrize(
    ("lines", "answer"),
    [
        *[(f"{opening}(b)", "(b)") for opening in ("Q3. ", "3. ", "3) ", "3", "Question 3 ")],
        ("3. (a)", "(a)"),
        ("3. (A), (C)", "(A), (C)"),
        ("3. (a)\n0.74", "0.74"),
        ("3(a)", None),
    ],
)
def test_a_letter_in_brackets_after_a_one_part_question_is_a_choice(read, lines, answer):
    found = one(read(f"student: S1\n1a: 1\n{lines}\n", "a.txt"))
    assert (found.answers.get("3a"), found.answers["1a"], found.strays) == (answer, "1", {})


@pytest.mark.parametrize(
    ("lines", "first", "second"),
    [
        ("1a:- 0.89\n1b:- -0.3", "0.89", "-0.3"),
        ("1a:-0.89\n1b:--0.3\n3a:-B", "0.89", "-0.3"),
        ("Name:-Asha\n1a:-0.89\n1b:-0.3", "0.89", "0.3"),
        ("1a:- 0.89\n1b:-0.3", "0.89", "0.3 or -0.3"),
        ("1a - 3.2\n1b -0.5", "3.2", "-0.5"),
        ("1a:-0.5\n1b:-sqrt(2)", "-0.5", "-sqrt(2)"),
        ("1a) -0.5\n1b) -", "-0.5", "-"),
        ("Name:- Al\n1a = -0.5\n1b = -1.2\n2a = -3\n3a - B", "-0.5", "-1.2"),
        ("1a -0.89\n1b-0.3\n3a -B", "0.89", "0.3"),
        ("1a -0.89\n1b -0.3\n2a -5", "0.89 or -0.89", "0.3 or -0.3"),
        ("1a:-0.89\n1b:-0.3\n2a:-5", "0.89 or -0.89", "0.3 or -0.3"),
        ("1a:-0.89\n1b:0.3", "-0.89", "0.3"),
        ("1a:-0.89\n1b:-0.3", "-0.89", "-0.3"),
        ("1a: - 0.89\n1b:-", "- 0.89", "-"),
    ],
)
def test_a_dash_after_every_label_is_not_taken_for_a_minus_sign(read, lines, first, second):
    found = one(read(f"Roll No: S1\n{lines}\n", "a.txt"))
    assert (found.ids, found.answers["1a"], found.answers["1b"]) == (("S1",), first, second)


@pytest.mark.parametrize(
    "essay",
    [
        "Error falls.\n# of leaves grows.\n\n#1 fix: pruning",
        "A setting.\nName: max_depth\nID: none\nIt limits the tree.",
        "Steps:\n- Q3: deploy\n- 3a: as I say below",
        "Three kinds:\n1) early\n2) late\n3) never",
        "",
    ],
)
@pytest.mark.parametrize("headings", ["", "\n# Question 3. Trees\n# Depth (whole number)\n"])
def test_a_written_answer_reaches_the_marker_whole(read, essay, headings):
    text = f"student: S1\nname: Asha\n2a: {essay}\n{headings}3a: 4\n"
    found = one(read(text, "a.txt", written=["2a"]))
    assert (found.name, found.answers) == ("Asha", {"3a": "4"} | ({"2a": essay} if essay else {}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name: Al\n2a: Why.\nRoll No: S1", {"S1": {"2a": "Why."}}),
        ("ID: S1\n2a: Why.\nID: S2\n3a: B", {"S1": {"2a": "Why."}, "S2": {"3a": "B"}}),
        ("ID: S1\n1a: 1\n2a:\n\n# Question 3. Trees\n# Answer\n# unsure", {"S1": {"1a": "1"}}),
        ("ID: S1\n- 2a: Why.\n- 3a: B", {"S1": {"2a": "Why.", "3a": "B"}}),
        ("2a: Why.\nRoll No: S1", {"S1": {"2a": "Why."}}),
        ("ID: S1\n2a: Why.\nID: S2\n2a: How.", {"S1": {"2a": "Why."}, "S2": {"2a": "How."}}),
        (
            "ID: S1\n2) Why:\n1. so\n2. thus\n3) B",
            {"S1": {"2a": "Why:\n1. so\n2. thus", "3a": "B"}},
        ),
    ],
)
def test_a_written_answer_ends_where_something_else_begins(read, text, expected):
    found = read(text, "a.txt", written=["2a"]).submissions
    assert {each.ids[0]: each.answers for each in found} == expected


@pytest.mark.parametrize("line", ["- 1a: 0.74", "• 1a) 0.74", "**1a:** 0.74", "* **1a**: 0.74"])
def test_bullets_and_bold_do_not_hide_a_label(read, line):
    found = one(read(f"**student:** S1\n{line}\n2a: Points:\n- first: this\n", "a.txt"))
    assert (found.ids, found.answers) == (("S1",), {"1a": "0.74", "2a": "Points:\n- first: this"})


@pytest.mark.parametrize(
    ("text", "strays"),
    [
        ("# Accuracy (3 places) 0.74\n1a:\n1b: 1", {"the comment above 1a": "0.74"}),
        ("# Area (m2) of it (3 places)\n1a:\n1b: 1", {}),
        ("# Accuracy (3 places) easy\n1a: 0.74", {}),
        ("2a) Fixes\n1) scale\n2) choose k\n\n3) A", {"3a inside 2a": "A"}),
        ("2a: Fixes\n  3a: A", {"3a inside 2a": "A"}),
        ("2a: Fixes\n  2. clean\n  3. fit", {}),
        ("2a: Fixes\n  3a: as below\n3a:", {}),
    ],
)
def test_an_answer_in_the_wrong_place_is_pointed_out(read, text, strays):
    assert one(read(f"student: S1\n{text}\n", "a.txt", written=["2a"])).strays == strays
