"""Exports in other languages, and the downloads of each LMS."""

from datetime import UTC, datetime

import pytest

from qbank.exams.roster import Student
from qbank.submissions.match.directory import Directory
from qbank.tables import limits
from tests.submissions.matching import match_submissions

CLASS = {
    "K7QA": Student("2041", "Asha Rao", {"Email": "a_rao@u.edu"}),
    "M3XB": Student("2042", "Ben Li", {"Email": "bli@u.edu"}),
}
KNOWN = Directory(list(CLASS.values())).known(CLASS)
PAPER = {"1a": "0.7", "1b": "0.8", "2a": "5", "3a": "B"}
TYPED = "".join(f"{label}: {answer}\n" for label, answer in PAPER.items())


@pytest.fixture
def matched(read):
    def matched(content, name="class.csv", **options):
        return match_submissions(read(content, name, known=KNOWN, **options).submissions, CLASS)

    return matched


def marked(matching):
    return {match.student.id: match.submission.answers for match in matching.matches}


@pytest.mark.parametrize(
    ("question", "response", "right", "part"),
    [
        ("Frage", "Antwort", "Richtige Antwort", "Teil {}:"),
        ("Question", "Réponse", "Bonne réponse", "partie {} :"),
        ("問題", "解答", "正解", "パート {}:"),
        ("Kérdés", "Válasz", "Helyes válasz", "{}. rész:"),
    ],
)
def test_moodle_in_any_language(matched, question, response, right, part):
    header = ",".join(f"{word} {n}" for n in "123" for word in (question, response, right))
    cloze = f"{part.format(1)} {{}}; {part.format(2)} {{}}"
    cells = f"T,{cloze.format(0.7, 0.8)},{cloze.format(1, 2)},T,5,6,T,B,C"
    matching = matched(
        f"姓,名,宛先,状態,開始,完了,{header}\n"
        f"Rao,Asha,a_rao@u.edu,x,4. März 2026 09:00,4. März 2026 09:40,{cells}\n"
        f"Li,Ben,bli@u.edu,y,4. März 2026 09:05,-{',-' * 9}\n"
        f"平均{',' * 14}\n"
    )
    assert marked(matching) == {"2041": PAPER}
    assert matching.matches[0].submission.time.day_first == datetime(2026, 3, 4, 9, 40)
    assert [(case.kind, case.students) for case in matching.cases] == [("unfinished", ("2042",))]


def test_an_attempt_is_held_where_all_are_open(matched):
    matching = matched("宛先,開始,完了,解答 1,解答 2,解答 3\nbli@u.edu,2026-03-04 09:00,-,-,-,-\n")
    assert (marked(matching), matching.waiting) == ({}, ("2042",))


def test_responses_that_cannot_be_told_from_the_key_are_named(read):
    header = ",".join(f"解答 {n},正解 {n}" for n in "1234")
    text = f"時,宛先,{header}\n2026-03-04 09:00,bli@u.edu,0.7,1,0.8,2,5,3,B,C\n"
    assert "'解答 1' or '正解 1'" in read(text, known=KNOWN).accounts[0].reason
    (found,) = read(text, column_map={"正解 1": "ignore"}, known=KNOWN).submissions
    assert found.answers == PAPER


def test_moved_columns_never_pass_the_key_off_as_the_response(matched):
    matching = matched(
        "Richtige Antwort 3,Antwort 3,Richtige Antwort 2,Antwort 2,Richtige Antwort 1,Antwort 1,"
        "Adresse,Beendet,Begonnen\n"
        "C,B,6,5,Teil 1: 1; Teil 2: 2,Teil 1: 0.7; Teil 2: 0.8,a_rao@u.edu,"
        "2026-03-04 09:40,2026-03-04 09:00\n-,-,-,-,-,-,bli@u.edu,-,2026-03-04 09:00\n"
    )
    assert (marked(matching), matching.waiting) == ({"2041": PAPER}, ("2042",))


def test_a_first_name_is_not_taken_for_a_classmates_username(read):
    students = CLASS | {"P9ZC": Student("2043", "Benedict Oke", {"Username": "ben"})}
    known = Directory(list(students.values())).known(students)
    found = read(TYPED, "7-9 - Ben Li - Mar 4, 2026 905 AM/a.txt", known=known).submissions
    assert marked(match_submissions(found, students)) == {"2042": PAPER}


def test_a_gradebook_is_not_taken_for_answers(read):
    (account,) = read("student,Lab 1,Lab 2,Lab 3\n2041,5,6,7\n2042,5,6,7\n", known=KNOWN).accounts
    assert account.outcome == "unreadable"


def test_the_last_row_of_a_form_counts_in_any_language(matched):
    matching = matched(
        "时间戳记,用户名,题1a,题1b,题2a,题3a\n2026/03/04 下午1:00:00 GMT+8,bli@u.edu,0.7,0.8,5,B\n"
        "2026/03/04 上午11:00:00 GMT+8,bli@u.edu,1,1,1,A\n"
    )
    assert marked(matching) == {"2042": PAPER}


def test_a_login_known_by_content_outranks_a_typed_id_and_keeps_the_fingerprint(read, matched):
    text = "Czas,Użytkownik,Student ID,1a,1b\n2026-03-04 09:00,bli@u.edu,2041,0.7,0.8\n"
    (case,) = matched(text).cases
    assert (case.kind, case.uploader) == ("disagreement", "2042")
    (plain,) = read("student,1a,1b\n2041,0.7,0.8\n").submissions
    assert case.submissions[0].fingerprint == plain.fingerprint


def test_short_ids_in_two_columns_are_named(read):
    known = Directory([Student(id) for id in "123"]).known([])
    (account,) = read("序号,学号,1a,1b\n1,2,0.7,0.8\n2,3,0.1,0.2\n", known=known).accounts
    assert "both '序号' and '学号'" in account.reason


def test_microsoft_forms_counter_is_no_id_in_any_language(read):
    (found,) = read(
        "ID,開始,完了,メール,名前,1a,1b\n2042,3/14/26 9:00,3/14/26 9:30,a_rao@u.edu,Asha Rao,1,2\n",
        known=KNOWN,
    ).submissions
    assert (found.ids, found.name, found.login) == (("a_rao@u.edu",), "Asha Rao", "a_rao@u.edu")


def test_brightspace_attempts(matched):
    def attempt(who, number, end, first):
        start = f"{who},x,{number},3/14/2026 9:00,{end},"
        return (
            f"{start}1,WR,1a,Accuracy,<p>{first}</p>,\n{start}2,SA,,1b Precision,0.75,0.8\n"
            f"{start}3,WR,,How many?,5,\n"
            f"{start}4,MC,3a,Which?,A,UnChecked\n{start}4,MC,3a,Which?,B,Checked\n"
        )

    matching = matched(
        "Org Defined ID,Username,Attempt #,Attempt Start,Attempt End,Q #,Q Type,Q Title,Q Text,"
        "Answer,Answer Match\n"
        + attempt(2041, 2, "3/14/2026 11:00", 0.7)
        + attempt(2041, 1, "3/14/2026 10:00", 0.1)
        + attempt(2042, 1, "", 0.1)
    )
    assert (marked(matching), matching.waiting) == ({"2041": PAPER}, ("2042",))


def test_blackboard_results_in_both_shapes(matched):
    asked = [("3a Which?", "B"), ("<p>1a</p>", "<p>0.7</p>"), ("1b", "0.8"), ("2a", "<Unanswered>")]
    names = ("Question ID", "Question", "Answer", "Possible Points", "Auto Score", "Manual Score")
    cells = [f"Question ID {n},{text},{typed},1,," for n, (text, typed) in enumerate(asked, 1)]
    header = ",".join(f"{name} {n}" for n in "1234" for name in names)
    wide = f"Username,{header}\n2042,{','.join(cells)}\n"
    long = f"Username,{','.join(names)}\n" + "".join(f"2042,{cell}\n" for cell in cells)
    expected = {"2042": {"1a": "0.7", "1b": "0.8", "3a": "B"}}
    assert marked(matched(wide)) == marked(matched(long)) == expected


@pytest.mark.parametrize(
    "responses",
    [
        {"1.1": "0.7", "1.2": "0.8", "2": "5", "3": "B"},
        {"1": '"{""0""=>""0.7"", ""1""=>""0.8""}"', "2": "5", "3": '"{""0""=>[""B""]}"'},
    ],
)
def test_gradescope_responses(matched, responses):
    names = ("Score", "Response", "Submitted At")
    header = ",".join(f"Question {n} {name}" for n in responses for name in names)
    cells = ",".join(
        f"0.0,{typed},2026-03-04 {11 if n == '2' else 10}:00:00 -0800"
        for n, typed in responses.items()
    )
    matching = matched(
        f"Name,Student ID,Status,{header}\nAsha Rao,2041,Graded,{cells}\nBen Li,2042,Missing\n"
    )
    assert (marked(matching), matching.absent) == ({"2041": PAPER}, ("2042",))
    assert matching.matches[0].submission.time.day_first == datetime(2026, 3, 4, 19, tzinfo=UTC)


def _receipt(typed="There is no student submission text data for this assignment."):
    return (
        f"Name: Asha Rao (a_rao)\nAssignment: Quiz 1\n\nSubmission Field:\n{typed}\n\nComments:\n"
        "There are no student comments for this assignment.\n\nFiles:\n\tFilename: a.txt\n"
    )


def _metadata(*hours):
    return "".join(
        f"submission_{hour}:\n  :submitters:\n  - :name: A Rao\n    :sid: '2041'\n"
        f"  :created_at: 2026-03-04 {hour}:05:00.000000000 Z\n"
        for hour in hours
    )


EARLIER = "saved: 2030-01-01 10:00\n1a: 0.1\n"
DOWNLOADS = {
    "Blackboard": {
        "Quiz_1_a_rao_attempt_2026-03-04-09-05-00_a.txt": EARLIER,
        "Quiz_1_a_rao_attempt_2026-03-04-09-05-00.txt": _receipt(),
        "Quiz_1_a_rao_attempt_2026-03-04-17-05-00.txt": _receipt(f"<p>{TYPED}</p>"),
    },
    "Brightspace": {
        "71-902 - Asha Rao - Mar 4, 2026 905 AM/a.txt": EARLIER,
        "71-902 - Asha Rao - Mar 4, 2026 505 PM - a.txt": TYPED,
    },
    "Gradescope": {
        "export/submission_11/a.txt": EARLIER,
        "export/submission_17/Quiz_bli_attempt_2020-01-01-01-01-01_a.txt": TYPED,
        "export/submission_metadata.yml": _metadata(11, 17),
    },
}


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_the_last_upload_counts_whatever_time_is_typed_inside(read, zipped, lms):
    students = {"K7QA": Student("2041", "Asha Rao", {"Username": "a_rao"}), "M3XB": CLASS["M3XB"]}
    known = Directory(list(students.values())).known(students)
    intake = read(zipped(DOWNLOADS[lms]), "download.zip", known=known)
    matching = match_submissions(intake.submissions, students)
    assert (marked(matching), matching.cases) == ({"2041": PAPER}, ())
    time = matching.matches[0].submission.received.day_first
    assert time.replace(tzinfo=None) == datetime(2026, 3, 4, 17, 5)


@pytest.mark.parametrize(
    "name",
    ["Quiz_bli_attempt_2026-03-04-09-05-00_a.txt", "7-9 - Ben Li - Mar 4, 2026 905 AM/a.txt"],
)
def test_an_upload_cannot_speak_for_a_classmate_and_keeps_its_fingerprint(read, matched, name):
    matching = matched(f"student: 2041\n{TYPED}", name)
    assert (marked(matching), matching.cases[0].uploader) == ({}, "2042")
    (plain,) = read(f"student: 2041\n{TYPED}", "a.txt").submissions
    assert matching.cases[0].submissions[0].fingerprint == plain.fingerprint


@pytest.mark.parametrize(
    ("content", "reason"),
    [("- [", "not as Gradescope"), ("[" * 2000, "not as"), ("#" * 6 * limits.MB, "the limit")],
    ids=["broken", "deep", "large"],
)
def test_a_faulty_manifest_is_refused(read, content, reason):
    assert reason in read(content, "submission_metadata.yml").accounts[0].reason


@pytest.mark.parametrize(("flag", "late"), [("", False), ("LATE_", True)])
def test_a_time_that_a_student_typed_or_named_is_not_when_it_was_received(read, flag, late):
    name = f"liben_{flag}77_12345_Quiz_bli_attempt_2020-01-01-01-01-01_a.csv"
    (found,) = read("Timestamp,student,1a\n2020-01-01 09:00,2042,0.7\n", name).submissions
    assert (found.received, found.marked_late, found.lms_names) == (None, late, ("liben", "77"))


def test_brightspaces_own_index_is_ignored_and_no_other(read, zipped):
    def outcomes(files):
        accounts = read(zipped(files), "download.zip", known=KNOWN).accounts
        return [each.outcome for each in accounts if each.origin.file.endswith("index.html")]

    page = "<html><table><tr><td><b>Rao, Asha</b><td>a.txt<br>Comments: sorry</table></html>"
    folder = "71-902 - Asha Rao - Mar 4, 2026 905 AM"
    assert outcomes({"index.html": page, f"{folder}/a.txt": TYPED}) == ["ignored"]
    assert outcomes({"hw/index.html": page, f"hw/{folder} - a.txt": TYPED}) == ["ignored"]
    assert outcomes({f"{folder}/index.html": page}) == ["unreadable"]
    assert outcomes({"index.html": page, "a.txt": TYPED}) == ["unreadable"]
