import json
import random
import re
from datetime import UTC, datetime

import pytest

from qbank.submissions.read.text_file import read_text
from qbank.submissions.submission import Origin
from qbank.tables.headers import Labels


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


@pytest.mark.parametrize(("gap", "last"), [(" ", "It overfits."), ("\t", "A, C")])
def test_a_question_of_one_part_may_have_just_its_number(read, gap, last):
    lines = (f"1a{gap}0.5", f"1b{gap}0.25", f"2{gap}C", f"3{gap}{last}")
    found = one(read("\n".join(("student: S1", *lines)), "a.txt"))
    assert (found.answers, found.strays) == ({"1a": "0.5", "1b": "0.25", "2a": "C", "3a": last}, {})


@pytest.mark.parametrize(
    "line",
    [
        "1a) 73/140   1b) .802",
        "1a) 73/140, 1b) .802",
        "Q1 a) 73/140  b) .802",
        "1(a) 73/140; (b) .802",
    ],
)
def test_answers_with_bracketed_labels_may_share_a_line(read, line):
    found = one(read(f"student: S1\n{line}\n", "a.txt"))
    assert (found.answers, found.strays) == ({"1a": "73/140", "1b": ".802"}, {})


@pytest.mark.parametrize(
    ("line", "strays"),
    [("1a 0.5 1b 0.8", {"1b inside 1a": "0.8"}), ("1a) 3 * (w + 1b)", {}), ("1a) a) b)", {})],
)
def test_a_label_that_is_left_inside_an_answer_is_shown(read, line, strays):
    found = one(read(f"student: S1\n{line}\n", "a.txt"))
    assert (list(found.answers), found.strays) == (["1a"], strays)


def test_a_numbered_sentence_under_a_short_answer_is_shown(read):
    found = one(read("student: S1\n1a: 0.5\n3 It overfits.\n", "a.txt"))
    assert found.strays == {"3a inside 1a": "It overfits."}


def test_repeated_and_unknown_labels_do_not_vanish(read):
    intake = read("My answers\nstudent: S1\n1a: 0.7\n1a: 0.8\n1c: 5\nQ1: 6\n2a:\n2a: 3\n", "a.txt")
    found = one(intake)
    assert (found.answers, found.repeated) == ({"1a": "0.7 or 0.8", "2a": "3"}, ("1a",))
    assert found.strays == {"1": "6", "1c": "5"}
    assert intake.accounts[0].rows_skipped == {"title or greeting": (1,)}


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
        ("1a:-0.89\n1b:--0.3\n3a:-B", "0.89 or -0.89", "-0.3"),
        ("Name:-Asha\n1a:-0.89\n1b:-0.3", "0.89 or -0.89", "0.3 or -0.3"),
        ("1a:- 0.89\n1b:-0.3", "0.89", "0.3 or -0.3"),
        ("1a - 3.2\n1b -0.5", "3.2", "-0.5"),
        ("1a:-0.5\n1b:-sqrt(2)", "-0.5", "-sqrt(2)"),
        ("1a) -0.5\n1b) -", "-0.5", "-"),
        ("Name:- Al\n1a = -0.5\n1b = -1.2\n2a = -3\n3a - B", "-0.5", "-1.2"),
        ("1a -0.89\n1b 0.3\n3a -B", "0.89 or -0.89", "0.3"),
        ("1a -0.89\n1b -0.3\n2a -5", "0.89 or -0.89", "0.3 or -0.3"),
        ("1a:-0.89\n1b:-0.3\n2a:-5", "0.89 or -0.89", "0.3 or -0.3"),
        ("1a:-0.89\n1b:0.3", "-0.89", "0.3"),
        ("1a:-0.89\n1b:-0.3", "-0.89", "-0.3"),
        ("1a: - 0.89\n1b:-", "- 0.89", "-"),
        ("1a: - 0.89\n1b: - 0.3\n2a: - 5", "0.89 or - 0.89", "0.3 or - 0.3"),
        ("1a)-0.89\n1b)-0.3\n2a)-5", "0.89 or -0.89", "0.3 or -0.3"),
        ("1a) 58\n1b) – 425", "58", "425 or -425"),
        ("1a:58\n1b:- 425", "58", "425 or -425"),
        ("1a\t58\n1b\t- 425", "58", "- 425"),
        ("1a -58\n1b -4\n2a -5\n3a --7", "58 or -58", "4 or -4"),
        ("1a. 58\n1b. - 425", "58", "425 or -425"),
        ("1(a) 58\n1(b) - 425", "58", "425 or -425"),
        ("1a 58\n1b - 2.564\n3a - B", "58", "2.564 or -2.564"),
        ("1a) - 58\n1b) - -425\n3a) - B", "58", "-425"),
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
        ("ID: S1\n1a: 1\n2a:\n\n# Question 3. Trees\n# Answer\n3a:", {"S1": {"1a": "1"}}),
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


def shown(submission):
    """All that a person is asked to look at."""
    return [*submission.unplaced, *submission.strays]


@pytest.mark.parametrize(
    "line",
    [
        *("Accuracy: 0.677", "1a; 0.85", "0.85", "B", "overfitting", "The test error is higher"),
        *("My answers: B, C", "Answers 5 12 7", "Quiz 1: 7", "Class: spam", "Final answer 12"),
        *("Completed: all but one", "name: Asha 1a: 0.7", "Naive Bayes", "-"),
    ],
)
def test_text_above_the_first_label_is_shown_to_a_person(read, line):
    intake = read(f"student: S1\n{line}\n2a: 7\n", "a.txt")
    assert (one(intake).answers, one(intake).unplaced) == ({"2a": "7"}, (f"line 2: {line}",))
    assert intake.accounts[0].rows_skipped == {"neither a detail nor an answer": (2,)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1a: 0.7\nname: Asha\n0.8", ["line 4: 0.8"]),
        ("1a: bias\nRecall: 0.8", ["line 3: Recall: 0.8"]),
        ("1a: bias\n1b; 0.8", ["1b inside 1a"]),
        ("1a: bias\n1b; 0.8\n1b:", ["line 3: 1b; 0.8"]),
        ("1a: bias\n3 B", ["3a inside 1a"]),
        ("# 1a: 0.7\n1b: 2", ["line 2: # 1a: 0.7"]),
        ("1a: 7\nThanks\nIt may be 8", ["line 4: It may be 8"]),
    ],
)
def test_text_further_down_is_shown_to_a_person(read, text, expected):
    assert shown(one(read(f"student: S1\n{text}\n", "a.txt"))) == expected


def test_a_value_in_brackets_is_not_taken_for_a_prompt(read):
    assert one(read("1a (0.85):\n1b (F1 score): 2", "S1.txt")).answers == {
        "1a": "(0.85):",
        "1b": "2",
    }


@pytest.mark.parametrize(
    "title",
    ["My answers", "CS 229 Midterm 2026", "Dear Dr Rao,", "Course: ML101", "Date: 4/3/2026", "==="],
)
@pytest.mark.parametrize("layout", ["{}\nstudent: S1\n", "student: S1\n{}\n"])
def test_a_title_or_greeting_changes_nothing(read, title, layout):
    clean = one(read("student: S1\n1a: 0.7\n3a: B\n", "a.txt"))
    intake = read(f"Data Mining\n{layout.format(title)}1a: 0.7\n3a: B\n\nThank you!\n", "a.txt")
    assert one(intake) == clean
    assert len(intake.accounts[0].rows_skipped["title or greeting"]) == 3


@pytest.mark.parametrize(
    "line",
    [
        *("Completed: both annotators labelled all", "Name: max_depth", "Version: the second"),
        *("Q1 showed the same", "1a is the accuracy", "Q3 asks about it", "3a is similar"),
        *("1. noise\n2. bias\n3. drift\n4. luck", "1) a\n2) b\n3) c", "1: a\n2: b\n3: c"),
        *("# Step 3. Tune", "# Notes", "2x = 4", "3 folds", "Precision: 0.5", "Thank you", "10."),
    ],
)
@pytest.mark.parametrize("ending", ["", "\nSo it overfits."])
def test_an_essay_is_not_cut(read, line, ending):
    essay = f"It depends.\n{line}{ending}"
    found = one(read(f"student: S1\n1a: 1\n1b: 2\n2a: {essay}\n3a: B\n", "a.txt", written=["2a"]))
    assert found.answers == {"1a": "1", "1b": "2", "2a": essay, "3a": "B"}
    assert (found.ids, found.name, found.time, shown(found)) == (("S1",), "", None, [])


@pytest.mark.parametrize(
    ("line", "below", "expected"),
    [
        ("1a: 0.8", "3a: B", "line 4: 1a: 0.8"),
        ("3a: see below", "3a: B", "line 4: 3a: see below"),
        ("Q3: C", "3a:", "line 4: Q3: C"),
        ("9z: 4", "3a: B", "line 4: 9z: 4"),
        ("ID: S2", "3a: B", "line 4: ID: S2"),
        ("Q3 showed a gap", "", "3a inside 2a"),
        ("1b is 0.5", "3a: B", "1b inside 2a"),
        ("1. noise\n2. bias\n3. B", "", "3a inside 2a"),
    ],
)
def test_an_essay_keeps_a_line_that_may_be_either_and_a_person_sees_it(read, line, below, expected):
    found = one(read(f"student: S1\n1a: 1\n2a: Why.\n{line}\n{below}", "a.txt", written=["2a"]))
    assert (found.answers["1a"], found.answers["2a"]) == ("1", f"Why.\n{line}")
    assert shown(found) == [expected]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("# Accuracy\n1a: 0.7\n# Recall (3 places)\n1b: 0.8", {"1a": "0.7", "1b": "0.8"}),
        ("1a: 0.7, 1b: 0.8", {"1a": "0.7", "1b": "0.8"}),
        ("Q1\na) 0.7\nb) bias", {"1a": "0.7", "1b": "bias"}),
        ("1a: Why.\nCompleted: 2 runs\n# So", {"1a": "Why.\nCompleted: 2 runs\n# So"}),
        ("Q1\na) It is noisy\nb) It is small", {"1a": "It is noisy\nb) It is small"}),
    ],
)
def test_a_label_that_is_an_essay_on_some_sheets_only(read, text, answers):
    assert one(read(f"student: S1\n{text}\n", "a.txt", written=["1a"])).answers == answers


@pytest.mark.parametrize("first", ["format: qbank answers 2\n", ""])
@pytest.mark.parametrize(
    "typed", ["see 1b: 0.7", "0.6, 1b: 0.7", "-0.5", "(b)", "7\n1b: 8\n\n# no\nstudent: S2"]
)
def test_what_was_typed_in_a_box_of_the_page_stays_whole(read, first, typed):
    box = typed.replace("\n", "\n  ")
    text = f"{first}student: S1\nsheet: K1\nsaved: 2026-03-04T10:00:00Z\n1a: {box}\n1b:\n2a: 4\n"
    found = one(read(text, "a.txt"))
    assert (found.ids, found.answers, shown(found)) == (("S1",), {"1a": typed, "2a": "4"}, [])


def test_only_a_file_in_the_saved_shape_is_read_literally(read):
    saved = "format: qbank answers 2\r\nstudent: S1\r\n1a: 0.6, 1b: 0.7\r\n"
    assert one(read(saved, "a.txt")).answers == {"1a": "0.6, 1b: 0.7"}
    assert one(read(saved + "2a: x \n  y ", "a.txt")).answers["2a"] == "x\ny"
    edited = one(read(saved + "Q3) B", "a.txt"))
    assert (edited.answers, shown(edited)) == ({"1a": "0.6", "1b": "0.7", "3a": "B"}, [])
    assert one(read("1a: see 1b: 0.7", "S1.txt")).answers == {"1a": "see 1b: 0.7"}


def test_online_text_keeps_what_its_markup_shows(read):
    page = (
        "<html><head><title>Week 3: Asha Rao</title></head><body><h1>Week 3: Asha Rao</h1>"
        "<p>F1: 0.5</p><table><tr>\n<td><p>1a</p></td>\n<td>10<sup>-3</sup></td></tr></table>"
        '<p>2a: <img src="x.png"></p></body></html>'
    )
    found = one(read(page, "Asha Rao_7_assignsubmission_onlinetext_/onlinetext.html"))
    assert found.answers == {"1a": "10^(-3)", "2a": "[image]"}
    assert found.unplaced == ("line 1: F1: 0.5",)


@pytest.mark.parametrize(
    "page",
    [
        '<p><b>Q1</b></p><ol type="a"><li>0.6</li><li>-0.7</li></ol><p>Q3 B</p>',
        '<p>Q1</p>\n<ol style="list-style-type: lower-alpha;">\n<li><p>0.6</p></li>\n'
        '<li dir="ltr">-0.7</li>\n</ol>\n<ol start="3"><li>B</li></ol>',
        "<ol><li><ol type=a><li>0.6</li><li>-0.7</li></ol></li></ol><ul><li>3a: B</li></ul>",
        "<ul><li>1a: 0.6</li><li>1b: -0.7</li><li>3a: B</li></ul>",
        "<ol><li>1a: 0.6</li><li>1b: -0.7</li><li>3a: B</li></ol>",
        "<ol type=a><li>1a) 0.6</li><li>Q1(b): -0.7</li><li>3a: B</li></ol>",
        "<ul><li>Q1<ol type=a><li>0.6</li><li>-0.7</li></ol></li><li>3a: B</li></ul>",
    ],
)
def test_an_editors_list_gives_the_labels_that_it_shows(read, page):
    found = one(read(page, "Asha Rao_7_assignsubmission_onlinetext_/onlinetext.html"))
    assert (found.answers, found.unplaced) == ({"1a": "0.6", "1b": "-0.7", "3a": "B"}, ())


@pytest.mark.parametrize(
    ("extra", "unplaced"),
    [
        ('"accuracy": 0.677', ("accuracy: 0.677",)),
        ('"answers": [0.5]', ("an item of a list: 0.5",)),
        ('"answers": [{"part": "1a", "answer": "", "note": "or 8"}]', ("note: or 8",)),
        ('"accuracy": null, "course": "ML101"', ()),
    ],
)
def test_json_values_that_no_label_takes_are_shown(read, extra, unplaced):
    found = one(read(f'{{"student": "S1", "2a": 7, {extra}}}', "a.json"))
    assert (found.answers, found.unplaced) == ({"2a": "7"}, unplaced)


def test_json_lists_lose_nothing(read):
    assert one(read('{"1a": [1, 2], "3a": ["A"]}', "S1.json")).answers == {"1a": "1, 2", "3a": "A"}
    found = one(read('[{"student": "S1", "1a": 1}, "1b is 2"]', "a.json"))
    assert found.unplaced == ("an item of a list: 1b is 2",)


def test_workbook_rows_that_no_label_takes_are_shown(read, workbook):
    rows = [
        ["Midterm answers"],
        ["student", "S1"],
        ["Question", "My answer"],
        ["Accuracy", 0.677],
        ["1b: 0.5"],
        ["2a", "It overfits."],
        ["", "Q3 showed why."],
        ["", "Name: max_depth"],
        ["3a", "B"],
    ]
    found = one(read(workbook(Mine=rows), "a.xlsx", written=["2a"]))
    assert (found.name, found.answers) == ("", {"1b": "0.5", "2a": "It overfits.", "3a": "B"})
    assert found.unplaced == (
        "row 4: Accuracy: 0.677",
        "row 7: Q3 showed why.",
        "row 8: Name: max_depth",
    )


def test_unplaced_text_leaves_the_fingerprint_alone(read):
    clean, messy = (one(read(f"student: S1\n{x}2a: 7", "a.txt")) for x in ("", "F1: 0.5\n"))
    assert messy.unplaced
    assert messy.fingerprint == clean.fingerprint


OPENINGS = [
    *("1a: ", "1b: ", "2a: ", "3a: ", "2a) ", "Q2 ", "Q3. ", "1(b) = ", "- 3a: ", "**1a:** "),
    *("1a; ", "1a:-", "1a:- ", "9z: ", "Q1 ", "a) ", "b) ", "1. ", "2. ", "3) ", "3 ", "1a is "),
    *("Accuracy: ", "Completed: ", "Name: ", "ID: ", "# ", "# Question 3. ", "", "  ", "  3a: "),
    *("1a: 5, 1b: ", "1a: see 1b: ", "My answers ", "Thank you\n", "Q1\n", "2a:\n", "\n"),
]


@pytest.mark.parametrize("written", [[], ["2a"], ["1a", "3a"]])
def test_every_line_of_any_typed_file_ends_up_somewhere(written):
    """Each line ends in a number of its own, which must be found again."""
    rng = random.Random(1)
    labels = Labels({"1a": 1, "1b": 1, "2a": 2, "3a": 3}, written)
    for _ in range(600):
        shapes = ["0.{}", "it is {}", "w{}"]
        typed = [
            rng.choice(OPENINGS) + rng.choice(shapes).format(7000 + at)
            for at in range(rng.randint(1, 12))
        ]
        lines = "\n".join(["student: S1", *typed, "1b: 1"]).split("\n")
        submissions, account = read_text("\n".join(lines), labels, Origin("a.txt"))
        comments = [lines[n - 1] for n in account.rows_skipped.get("comment", ())]
        titles = [lines[n - 1] for n in account.rows_skipped.get("title or greeting", ())]
        kept = [
            (s.answers, s.strays, s.unplaced, s.ids, s.name, account.notes) for s in submissions
        ]
        times = [line for line in lines if line.startswith("Completed:")]  # a paper uses its first
        found = set(re.findall(r"7\d{3}", repr([kept, comments, titles, times[1:]])))
        assert found == {str(7000 + at) for at in range(len(typed))}, lines
        assert all(line.strip().startswith("#") for line in comments)
        assert all(re.fullmatch(r"Thank you|My answers (it is |w)\d+", line) for line in titles)


def test_a_quartile_is_not_taken_for_a_label_in_a_list(read):
    found = one(read("Q1\na) Q3: 47\nb) 12", "S1.txt"))
    assert found.answers == {"1a": "Q3: 47", "1b": "12"}
