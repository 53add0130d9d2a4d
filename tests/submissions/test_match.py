import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.exams.roster import Student
from qbank.submissions.read.files import read_submissions
from qbank.submissions.submission import ACCEPT, COMBINE, EACH, IGNORE
from tests.submissions.matching import match_submissions


def student(id, name, serial, email, section):
    return Student(id, name, {"Sr. No.": serial, "Email": email, "Section": section})


SHEETS = {
    "K7QA": student("00123", "Asha Rao", "1", "asha@u.edu", "CS-2026"),
    "M2XB": student("ME/21/045", "José Núñez", "2", "jose@u.edu", "CS-2026"),
    "P9TC": student("077", "Ben Li", "3", "ben1@u.edu", "ME-2026"),
    "R4WD": student("0077", "Ben Li", "4", "ben2@u.edu", "CS-2026"),
}
VERSIONS = {"V001": None, "V002": None}
WHO = "student,name,sheet,1a\n"
WHEN = "student,submitted,1a\n"


@pytest.fixture
def match(read):
    def match(*texts, decisions=None, sheets=SHEETS):
        intakes = [read(text, f"file-{at}.csv") for at, text in enumerate(texts)]
        submissions = [submission for intake in intakes for submission in intake.submissions]
        return match_submissions(submissions, sheets, decisions)

    return match


def marked(matching):
    return {match.student.id: match.submission.answers.get("1a") for match in matching.matches}


def notes(matching):
    return " | ".join(note.text for note in matching.notes)


@pytest.mark.parametrize(
    ("row", "id", "note"),
    [
        ("me/21/045,,", "ME/21/045", ""),
        ("ASHA@U.EDU,,", "00123", ""),
        (",,k7qa", "00123", ""),
        ("K7QA,,", "00123", ""),
        ("private@mail.com,,K7QA", "00123", ""),
        ("077,,", "077", ""),
        ("77,,R4WD", "0077", ""),
        ("123,,", "00123", "'123' was taken for 00123"),
        ("ME-21-045,,", "ME/21/045", "was taken for"),
        (',"nunez, jose",', "ME/21/045", "matched by the name"),
    ],
)
def test_who_is_found(match, row, id, note):
    matching = match(f"{WHO}{row},0.7\n")
    assert (marked(matching), matching.cases) == ({id: "0.7"}, ())
    assert note in notes(matching) if note else not matching.notes
    assert set(matching.absent) == {sheet.id for sheet in SHEETS.values()} - {id}


@pytest.mark.parametrize(
    ("row", "kind", "waiting", "choices"),
    [
        ("00132,,", "unknown", (), ("00123",)),
        ("ME/21/45,,", "unknown", (), ("ME/21/045",)),
        ("2,,", "unknown", (), ()),
        ("ME-2026,,", "unknown", (), ()),
        (",,", "unknown", (), ()),
        ("555,Asha Rao,", "unknown", ("00123",), ("00123",)),
        ("77,,", "ambiguous", ("077", "0077"), ("0077", "077")),
        (",Ben Li,", "ambiguous", ("077", "0077"), ("0077", "077")),
        ("555,,K7QA", "disagreement", ("00123",), ("00123",)),
        ("00123,,ZZZZ", "disagreement", ("00123",), ("00123",)),
        ("077,Asha Rao,", "disagreement", ("00123", "077"), ("00123", "077")),
        ("077,,K7QA", "disagreement", ("00123", "077"), ("00123", "077", "077 on K7QA")),
    ],
)
def test_what_goes_to_review(match, row, kind, waiting, choices):
    matching = match(f"{WHO}{row},0.7\n")
    (case,) = matching.cases
    assert (case.kind, case.choices) == (kind, choices)
    assert (matching.matches, matching.waiting) == ((), waiting)


def test_two_id_columns_that_share_values(match):
    sheets = {"A": Student("1", "", {"Seat No": "2"}), "B": Student("2", "", {"Seat No": "1"})}
    assert marked(match("student,1a\n1,x\n", sheets=sheets)) == {"1": "x"}
    assert marked(match("Seat No,1a\n1,x\n", sheets=sheets)) == {"2": "x"}
    assert match("Your ID,1a\n1,x\n", sheets=sheets).cases[0].kind == "ambiguous"


def test_a_decision_survives_until_the_answers_change(match):
    (case,) = match(f"{WHO}077,,K7QA,0.7\n").cases
    decisions = {case.fingerprint: "077 on K7QA"}
    moved = match(f"Midterm\n{WHO}ME/21/045,,,1\n077,,K7QA,0.7\n", decisions=decisions)
    assert [(match.student.id, match.sheet) for match in moved.matches][-1] == ("077", "K7QA")
    assert (moved.cases, moved.decided) == ((), (case.fingerprint,))
    changed = match(f"{WHO}077,,K7QA,0.8\n", decisions=decisions)
    assert (len(changed.cases), changed.decided) == (1, ())


def test_ignoring_is_noted_and_a_senseless_decision_is_not_applied(match):
    text = f"{WHO}555,,,0.7\n"
    key = match(text).cases[0].fingerprint
    ignored = match(text, decisions={key: IGNORE})
    assert not ignored.cases
    assert "ignored" in notes(ignored)
    assert "'556' does not settle" in match(text, decisions={key: "556"}).cases[0].why


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2026-03-04 10:00", "2026-03-04 10:01"),
        ("3/4/2026 9:00", "3/4/2026 10:00"),
        ("3/4/2026 9:00", "3/5/2026 8:00"),
        ("2026/03/04 11:00:00 AM GMT+8", "2026/03/04 9:00:00 AM GMT+1"),
        ("2026-03-04", "2026-03-05"),
    ],
)
def test_the_last_counts(match, old, new):
    matching = match(f"{WHEN}077,{new},new\n077,{old},old\n")
    assert marked(matching) == {"077": "new"}
    assert "the last counts" in notes(matching)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("077,,a\n077,,b\n", "not all of them are dated"),
        ("077,,a\n077,2026-03-04 10:00,b\n", "not all of them are dated"),
        ("077,3/4/2026 9:00,a\n077,4/3/2026 9:00,b\n", "the day or the month first"),
        ("077,2026-03-04 10:00,a\n077,2026-03-04 10:00,b\n", "do not tell"),
        ("077,2026-03-04,a\n077,2026-03-04 10:00,b\n", "do not tell"),
        ("077,2026-03-04T09:00Z,a\n077,2026-03-04 10:00,b\n", "do not tell"),
        ("077,2026-03-04 10:00,a\n077,2026-03-04 11:00,\n", "the last is blank"),
    ],
)
def test_conflicts_wait_for_a_decision(match, rows, cause):
    matching = match(WHEN + rows)
    (case,) = matching.cases
    assert cause in case.why
    assert (matching.matches, matching.waiting) == ((), ("077",))
    for choice, submission in zip(case.choices, case.submissions, strict=True):
        decided = match(WHEN + rows, decisions={case.fingerprint: choice})
        assert marked(decided) == {"077": submission.answers.get("1a")}


def test_two_files_may_order_day_and_month_differently(match):
    matching = match(f"{WHEN}077,3/4/2026 9:00,a\n", f"{WHEN}077,3/5/2026 9:00,b\n")
    assert [case.kind for case in matching.cases] == ["conflict"]


@pytest.mark.parametrize(
    ("table", "absent"),
    [
        ("student,name,1a\n077,Ben Li,\n0077,Ben Li,-\n", True),
        ("student,name,part,answer\n077,Ben Li,1a,\n0077,Ben Li,1a,-\n", True),
        ("student,1a,1b,2a\n077,Absent,,\n", True),
        ("student,1a,1b,2a\n077,AB,AB,AB\n", True),
        ("student,1a,1b,2a\n077,AB,,\n", False),
        ("student,1a\n077,absent\n", False),
        ("student,1a\n077,\n0077,-\n", False),
        ("student,name,1a\n077,Ben Li,\n", False),
        ("Timestamp,student,name,1a\nsoon,077,Ben Li,\nlater,0077,Ben Li,\n", False),
    ],
)
def test_an_empty_row_is_an_absence_only_in_a_class_list(match, table, absent):
    matching = match(table)
    assert ("077" in matching.absent, "077" in marked(matching)) == (absent, not absent)
    assert ("0077" in marked(matching)) == ("0077" in table)


@pytest.mark.parametrize("sheet", ["2", "v2", "V02", "Version 2"])
def test_a_version_is_known_by_its_number(match, sheet):
    (found,) = match(f"sheet,1a\n{sheet},a\n", sheets=VERSIONS).matches
    assert found.sheet == "V002"


def test_copies_and_blank_files_are_no_conflict(match):
    table = "student,1a\n077,x\nben1@u.edu,x\n"
    matching = match(table, "student: 077\n1a:\n", "student: 0077\n1a:\n")
    assert (marked(matching), matching.cases) == ({"077": "x", "0077": None}, ())
    assert all(text in notes(matching) for text in ("same answers", "is blank", "marked as blank"))


def test_an_unfinished_attempt_holds_the_grade_until_a_person_decides(match):
    table = "student,State,1a\n077,Finished,a\n077,In progress,b\n0077,In progress,c\n"
    matching = match(table)
    assert (marked(matching), matching.waiting) == ({"077": "a"}, ("0077",))
    only, second = matching.cases
    assert (only.students, second.students) == (("0077",), ("077",))
    decided = match(table, decisions={only.fingerprint: ACCEPT, second.fingerprint: IGNORE})
    assert (marked(decided), decided.cases) == ({"077": "a", "0077": "c"}, ())


def test_tables_of_different_parts_add_up(match):
    (merged,) = match("student,1a,1b\n077,a,b\n", "student,2a\n077,c\n").matches
    assert merged.submission.answers == {"1a": "a", "1b": "b", "2a": "c"}
    assert not match("student,1a\n077,a\n077,b\n", "student,2a\n077,c\n").matches


def test_a_later_table_without_some_parts_does_not_wipe_them_out(match):
    whole = "student,submitted,1a,1b\n077,2026-03-04 10:00,a,b\n"
    (case,) = match(whole, f"{WHEN}077,2026-03-04 11:00,c\n").cases
    assert "leaves out parts" in case.why


def test_strays_are_asked_about_while_the_rest_is_marked(match):
    text = "student,part,answer\n077,1a,x\n077,1c,y\n"
    matching = match(text)
    (case,) = matching.cases
    assert (marked(matching), case.kind) == ({"077": "x"}, "stray")
    assert not match(text, decisions={case.fingerprint: IGNORE}).cases


def test_several_students_may_sit_one_version(match):
    matching = match(f"{WHO}S1,,V001,a\n,Ben,v001,b\n,,V002,c\nS3,,V009,d\n", sheets=VERSIONS)
    found = [(match.student.id, match.sheet) for match in matching.matches]
    assert found == [("Ben", "V001"), ("S1", "V001"), ("V002", "V002")]
    (case,) = matching.cases
    decided = match(f"{WHO}S3,,V009,d\n", sheets=VERSIONS, decisions={case.fingerprint: "V002"})
    assert marked(decided) == {"S3": "d"}


def test_nameless_sittings_of_one_version_are_never_dropped(match):
    text = "sheet,submitted,1a\nV001,2026-03-04 10:00,a\nV001,2026-03-04 11:00,b\n"
    (case,) = match(text, sheets=VERSIONS).cases
    assert case.choices[-1] == EACH
    decided = match(text, sheets=VERSIONS, decisions={case.fingerprint: EACH})
    assert sorted(marked(decided).values()) == ["a", "b"]


rows = st.tuples(
    st.sampled_from(["077", "77", "123", "00123", "ASHA@u.edu", "999", ""]),
    st.sampled_from(["", "", "K7QA"]),
    st.sampled_from(["", "3/4/2026 9:00", "4/3/2026 9:00", "3/4/2026 10:00", "2026-05-20 8:00"]),
    st.sampled_from(["1a", "1b", "9z"]),
    st.sampled_from(["", "x", "y"]),
).map(",".join)


@settings(max_examples=80)
@given(st.lists(st.lists(rows, max_size=5), max_size=3), st.booleans(), st.randoms())
def test_row_and_file_order_change_nothing(tmp_path_factory, files, long, random):
    header = "student,sheet,submitted," + ("part,answer" if long else "1a,1b")
    if long:  # There, a row that names no one continues the row above, so its place does matter.
        files = [[row for row in lines if not row.startswith(",,")] for lines in files]

    def outcome():
        paths = [tmp_path_factory.getbasetemp() / f"order-{at}.csv" for at in range(len(files))]
        for path, lines in zip(paths, files, strict=True):
            path.write_text("\n".join([header, *lines]), encoding="utf-8")
        found = match_submissions(read_submissions(paths, {"1a": 1, "1b": 1}).submissions, SHEETS)
        cases = [(case.fingerprint, case.choices) for case in found.cases]
        work = [(match.student, match.sheet, match.submission.work) for match in found.matches]
        return work, cases, found.waiting, found.absent

    before = outcome()
    for shuffled in (files, *files):
        random.shuffle(shuffled)
    assert outcome() == before


@pytest.mark.parametrize(
    "signed", ["José K. Núñez,", "Jose,", "Jose Nunes,", ",jose.nunez99@mail.com"]
)
def test_a_classmates_id_with_ones_own_name_goes_to_review(match, signed):
    matching = match(f"student,name,email,1a\n00123,Asha Rao,,0.1\n00123,{signed},0.2\n")
    (case,) = matching.cases
    assert (case.kind, case.choices[0]) == ("disagreement", "ME/21/045")
    assert marked(matching) == {"00123": "0.1"} and "ME/21/045" not in matching.absent


@pytest.mark.parametrize("name", ["Asha", "A. Rao", "Asha Li Rao", "Ash", "आशा राव"])
def test_a_name_written_another_way_is_no_cause_for_doubt(match, name):
    assert marked(match(f"{WHO}00123,{name},,0.7\n")) == {"00123": "0.7"}


@pytest.mark.parametrize(
    ("first", "second", "counts"),
    [
        ("Asha Rao,", "Pepe,", None),
        (",asha@u.edu", ",xx99@mail.com", None),
        ("Asha,", "A. Rao,", "0.2"),
        ("Asha Rao,asha@u.edu", "asha,", "0.2"),
    ],
)
def test_only_the_same_person_replaces_a_submission(match, first, second, counts):
    rows = f"00123,{first},2026-03-04 10:00,0.1\n00123,{second},2026-03-04 10:05,0.2\n"
    matching = match(f"student,name,email,submitted,1a\n{rows}")
    assert marked(matching).get("00123") == counts
    assert [case.kind for case in matching.cases] == ["conflict"] * (counts is None)


@pytest.mark.parametrize("last", [",0.2,,", "0.1,0.2,,", "0.1,0.2,0.3,"])
def test_a_last_submission_that_leaves_out_answers_wipes_out_none(match, last):
    rows = f"00123,2026-03-04 10:00,1,2,3,4\n00123,2026-03-04 10:10,{last}\n"
    table = f"student,submitted,1a,1b,2a,3a\n{rows}"
    (case,) = match(table).cases
    (paper,) = match(table, decisions={case.fingerprint: COMBINE}).matches
    wanted = [new or old for new, old in zip(last.split(","), "1234", strict=True)]
    assert list(paper.submission.answers.values()) == wanted


@pytest.mark.parametrize("times", [("2026-03-04 10:00", "2026-03-04 10:05"), ("", "")])
def test_halves_that_do_not_contradict_each_other_are_put_together(match, times):
    matching = match("student,submitted,1a,1b,2a\n077,{},a,b,\n077,{},,b,c\n".format(*times))
    assert matching.matches[0].submission.answers == {"1a": "a", "1b": "b", "2a": "c"}
    assert not matching.cases
