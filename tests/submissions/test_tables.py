import csv
import io
from datetime import UTC, datetime, time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.errors import QbankError
from qbank.marking.read import Unreadable
from qbank.marking.read.number import read_number
from qbank.submissions.read.files import read_submissions


def answers(intake):
    return {submission.ids[0]: submission.answers for submission in intake.submissions}


@pytest.mark.parametrize(
    "header",
    ["1a", "1A", "Q1a", "1(a)", "1.a", "Q1 (a) Accuracy", "q1_a", "Question 1 a", "Q1（a）", "1a)"],
)
def test_spellings_of_a_label(read, header):
    assert answers(read(f"student,{header}\nS1,0.7\n")) == {"S1": {"1a": "0.7"}}


@pytest.mark.parametrize("header", ["3", "Q3", "Q3 Kappa", "3. A filter flags", "3. Is it fair?"])
def test_a_bare_number_is_a_question_with_one_part(read, header):
    assert answers(read(f"student,{header}\nS1,B\n")) == {"S1": {"3a": "B"}}


def test_columns_that_only_look_like_answers_are_listed(read):
    unused = ("Q1", "1. A spam filter", "9z", "1b working", "2a marks", "3rd year", "Q. 3 /1.00")
    intake = read(f"student,1b,{','.join(unused)},\nS1,0.5,{'x,' * 7}aside\n")
    assert answers(intake) == {"S1": {"1b": "0.5"}}
    assert intake.accounts[0].unused_columns == (*unused, "column 10")
    assert intake.accounts[0].notes == ("it has no column for 1a, 2a, 3a",)


def test_column_map(read):
    text = "Who,How accurate?,1b\nS1,0.7,x\n"
    mapped = {"who": "student", "How accurate?": "1a", "1b": "ignore"}
    assert answers(read(text, column_map=mapped)) == {"S1": {"1a": "0.7"}}
    with pytest.raises(QbankError, match="Did you mean 'student'"):
        read(text, column_map={"Who": "studnet"})


def test_every_row_is_accounted_for(read):
    intake = read("Midterm\n\nstudent;1a\nS1;0,74\n;\nstudent;1a\nS2;0,5\nAverage;0,62\n")
    assert answers(intake) == {"S1": {"1a": "0,74"}, "S2": {"1a": "0,5"}}
    assert str(intake.submissions[1].origin).endswith("class.csv, row 7")
    assert intake.accounts[0].rows_read == 2
    assert intake.accounts[0].rows_skipped == {
        "above the header": (1,),
        "empty": (2, 5),
        "header": (3, 6),
        "not a student": (8,),
    }


def test_an_answer_is_never_taken_for_a_footer(read):
    assert answers(read("3a,student\nAverage linkage,S1\n")) == {"S1": {"3a": "Average linkage"}}


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_workbook_cells_read_as_they_look(read, suffix):
    name = f"class.{suffix}"
    intake = read((Path(__file__).parent / "files" / name).read_bytes(), name)
    assert answers(intake) == {
        "123": {"1a": "0.3", "1b": "2026-03-04", "2a": "75%", "3a": "très"},
        "202612345678": {"1a": "50", "1b": "18/23", "2a": "-1.234e-05", "3a": "#DIV/0!"},
    }
    assert str(intake.submissions[1].origin).endswith("sheet Answers, row 6")
    outcomes = {account.origin.worksheet: account.outcome for account in intake.accounts}
    assert outcomes == {"Answers": "read", "Notes": "ignored", "Old": "ignored"}


@pytest.mark.parametrize("cell", [datetime(2026, 3, 4), datetime(2026, 3, 4, 9), time(1, 30)])
def test_a_cell_turned_into_a_date_is_never_worked_out(read, workbook, cell):
    intake = read(workbook(A=[["student", "1a"], ["S1", cell]]), "class.xlsx")
    with pytest.raises(Unreadable):
        read_number(answers(intake)["S1"]["1a"])


def test_signs_in_a_short_utf8_file(read):
    intake = read("student: S001\n1a: 7.83×10^-1\n2a: −0.316\n", "a.txt")
    assert answers(intake) == {"S001": {"1a": "7.83×10^-1", "2a": "−0.316"}}


def test_a_tab_in_one_answer_is_no_separator(read):
    assert answers(read("student,1a,1b\nS1,,0\t0\n")) == {"S1": {"1b": "0\t0"}}


def test_an_open_quote_costs_one_cell(read):
    intake = read('student,1a,1b\nS1,"0.7,0.8\nS2,0.1,0.2\nS3,"0,3","two\nlines"\n')
    assert answers(intake) == {
        "S1": {"1a": '"0.7', "1b": "0.8"},
        "S2": {"1a": "0.1", "1b": "0.2"},
        "S3": {"1a": "0,3", "1b": "two\nlines"},
    }


def test_a_shifted_row_is_not_marked(read):
    shifted, sound = read("student,1a,1b\nS1,0,74,0.5\nS2,0.1,0.2\n").submissions
    assert (shifted.ids, shifted.answers) == (("S1",), {})
    assert "more cells than the header" in shifted.problem
    assert not sound.problem


def test_two_columns_for_one_part(read):
    same, different = read("student,1a,1a\nS1,0.7,0.7\nS2,0.8,0.7\n").submissions
    assert (same.answers, same.repeated) == ({"1a": "0.7"}, ())
    assert (different.answers, different.repeated) == ({"1a": "0.7 or 0.8"}, ("1a",))


@pytest.mark.parametrize("name", ["class.txt", "class.xls"])
@pytest.mark.parametrize("text", ["student\t1a\t1b\nS1\t0.7\t\n", "student\t1a\nS1\t0.7\n"])
def test_tab_separated_text_under_other_names(read, name, text):
    assert answers(read(text.encode("utf-16"), name)) == {"S1": {"1a": "0.7"}}


def test_long_table(read):
    first, second = read(
        "student,part,answer\nS1,1a,0.7\nS2,Q3,B\ns1,1(b),0.5\nS1,1b,0.6\nS1,9z,4\nS1,,5\n"
    ).submissions
    assert first.answers == {"1a": "0.7", "1b": "0.5 or 0.6"}
    assert (first.repeated, first.strays) == (("1b",), {"9z": "4", "no label": "5"})
    assert (first.origin.rows, second.answers) == ((2, 4, 5, 6, 7), {"3a": "B"})


def test_long_table_with_two_label_columns_and_times(read):
    intake = read(
        "student,question,part,answer,time\nS1,1,b,new,2026-03-04 10:05\n"
        "S1,1,b,old,2026-03-04 10:00\nS1,2,,7,2026-03-04 10:01\nS1,3,b,8,2026-03-04 10:01\n"
    )
    assert answers(intake) == {"S1": {"1b": "new", "2a": "7"}}
    assert intake.submissions[0].strays == {"3 b": "8"}
    assert "row 2 replaces an earlier 1b" in intake.accounts[0].notes


def test_google_forms(read):
    (submission,) = read(
        "Timestamp,Username,Total score,Enter your roll number,1a Accuracy,1a Accuracy [Score],"
        "1a Accuracy [Feedback]\n2026/12/22 11:49:31 AM GMT+8,a@u.edu,0.00 / 1,S1,0.7,-- / 1,\n"
    ).submissions
    assert (submission.ids, submission.answers) == (("a@u.edu", "S1"), {"1a": "0.7"})
    assert submission.time.day_first == datetime(2026, 12, 22, 3, 49, 31, tzinfo=UTC)


@pytest.mark.parametrize(
    "opening",
    [
        ["ID", "Start time", "Completion time", "Email", "Name"],
        ["Id", "Startzeit", "Fertigstellungszeit", "E-Mail", "Name"],
        ["ID", "Begintijd", "Tijd van voltooien", "E-mail", "Naam"],
    ],
)
def test_microsoft_forms_id_is_not_the_student(read, workbook, opening):
    start, end = datetime(2026, 3, 4, 9), datetime(2026, 3, 4, 10)
    rows = [
        [*opening, "ID2", "Q1\xa0(a)", "Points - Q1 (a)", "Feedback - Q1 (a)"],
        [1, start, end, "anonymous", "", "17", "0.7\xa0", 1, "Good"],
    ]
    (submission,) = read(workbook(Form1=rows), "form.xlsx").submissions
    assert (submission.ids, submission.answers, submission.time.day_first) == (
        ("17",),
        {"1a": "0.7"},
        end,
    )


def test_moodle_responses(read):
    done, begun = read(
        "Last name,First name,Email address,Status,Started on,Completed,Time taken,Grade/10.00,"
        "Question 2,Response 1,Response 2,Right answer 2,Response 3\n"
        "Rao,Asha,a@u.edu,Finished,4 March 2026  9:00 AM,4 March 2026  1:39 PM,4 hours,7,"
        "Find it,part 1: 0.7; part 2: 1;2,-,0.9,part 1: B\n"
        "Li,Ben,b@u.edu,In progress,4 March 2026  9:00 AM,-,-,-,Find it,"
        "part 1: ; part 2: 3,-,0.9,-\n"
        "Overall average,,,,,,,7,,,,,\n"
    ).submissions
    assert (done.name, done.answers) == ("Asha Rao", {"1a": "0.7", "1b": "1;2", "3a": "B"})
    assert (done.time.day_first, done.unfinished) == (datetime(2026, 3, 4, 13, 39), False)
    assert (begun.answers, begun.time, begun.unfinished) == ({"1b": "3"}, None, True)


def test_moodle_quiz_with_a_question_a_part(read):
    intake = read("Email address,Response 1,Response 2,Response 3,Response 4\na@u,w,x,y,z\n")
    assert answers(intake) == {"a@u": {"1a": "w", "1b": "x", "2a": "y", "3a": "z"}}


def test_canvas_student_analysis(read):
    (submission,) = read(
        "name,id,sis_id,section,section_id,section_sis_id,submitted,attempt,"
        "101: 1a Accuracy,2,102: Which model?,3,n correct,n incorrect,score\n"
        "Asha Rao,501,S1,A,9,,2026-04-09 03:28:49 UTC,1,0.7,1.0,B,0.0,1,1,1.0\n",
        column_map={"Which model?": "3a"},
    ).submissions
    assert (submission.ids, submission.lms_names, submission.answers) == (
        ("S1",),
        ("501",),
        {"1a": "0.7", "3a": "B"},
    )
    assert submission.time.day_first == datetime(2026, 4, 9, 3, 28, 49, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Who,1a,1b\nS1,1,2\nS2,3,4\n", "says whose each row is"),
        ("student,name\nS1,Asha\n", "no answers were found"),
        ("student,S1,S2\n1a,0.7,0.8\n1b,0.1,0.2\n", "several cells beside '1a'"),
    ],
)
def test_tables_that_cannot_be_read_say_why(read, text, reason):
    (account,) = read(text).accounts
    assert account.outcome == "unreadable"
    assert reason in account.reason


typed = st.text("0123456789.,;/ \t\n\"'\\AB%", max_size=6).map(str.strip)


@settings(max_examples=150)
@given(st.lists(st.tuples(typed, typed), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_saves_comes_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    table = [("student", "1a", "1b"), *((f"S{n}", *row) for n, row in enumerate(rows))]
    csv.writer(text, delimiter=separator).writerows(table)
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(text.getvalue().encode())
    found = read_submissions([path], {"1a": 1, "1b": 1}).submissions
    assert [
        (submission.answers.get("1a", ""), submission.answers.get("1b", "")) for submission in found
    ] == rows


def test_decimal_commas_beside_empty_cells_are_not_taken_for_separators(read):
    intake = read("Marks, term 1\nstudent\t1a\t1b\nS0\t\t0,5\nS1\t\t0,6\n")
    assert [each.answers for each in intake.submissions] == [{"1b": "0,5"}, {"1b": "0,6"}]


def test_merged_ids_in_a_long_table_cover_the_rows_below(read):
    intake = read("student,part,answer\nS1,1a,1\n,1b,2\nS2,1a,3\n,2a,4\n,1a,5\n,3a,6\n")
    assert [(submission.ids, submission.answers) for submission in intake.submissions] == [
        (("S1",), {"1a": "1", "1b": "2"}),
        (("S2",), {"1a": "3", "2a": "4"}),
        ((), {"1a": "5", "3a": "6"}),
    ]


def test_a_missing_id_is_not_guessed_where_other_rows_repeat_theirs(read):
    intake = read("student,part,answer\nS1,1a,1\nS2,1a,2\n,1b,3\nS1,2a,4\n")
    assert [submission.answers for submission in intake.submissions if not submission.ids] == [
        {"1b": "3"}
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Roll No.,Question 1,,Q2,Q3\n,(a),(b),a,",
        ",1,,2,3\nRoll No.,a,b,,a",
        "PRN,Q1,,2a,3a\n,A,B,,",
    ],
)
def test_a_header_on_two_rows(read, header):
    intake = read(f"{header}\nS1,0.7,0.8,a,b\n")
    assert answers(intake) == {"S1": {"1a": "0.7", "1b": "0.8", "2a": "a", "3a": "b"}}


def test_lettered_answers_and_a_row_of_marks_are_no_header(read):
    intake = read("student,Q2,Q3,\nS1,a,a,b\nMax. marks,2,2,\n")
    assert answers(intake) == {"S1": {"2a": "a", "3a": "a"}}


@pytest.mark.parametrize(
    "second",
    [
        "student,1a,1b\nS2,0.3,0.4",
        "student,1b,1a\nS2,0.4,0.3",
        "1b,2a,1a,Roll No\n0.4,,0.3,S2",
        "student,part,answer\nS2,1a,0.3\nS2,1b,0.4",
    ],
)
@pytest.mark.parametrize("between", ["", "\nSection B\n"])
def test_a_table_under_another_has_its_own_header(read, second, between):
    text = f"Section A\nstudent,1a,1b\nS1,0.1,0.2\n{between}{second}\n"
    intake = read(text)
    assert answers(intake) == {"S1": {"1a": "0.1", "1b": "0.2"}, "S2": {"1a": "0.3", "1b": "0.4"}}
    counted = (
        account.rows_read + sum(map(len, account.rows_skipped.values()))
        for account in intake.accounts
    )
    assert sum(counted) == text.count("\n")


def test_a_second_row_of_headings_drops_no_column(read):
    intake = read("student,2a,3a,1a\nstudent,Q2 pick all,Q3 pick one,word\nS1,A,B,c\n")
    assert answers(intake)["S1"] == {"2a": "A", "3a": "B", "1a": "c"}
