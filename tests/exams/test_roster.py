import pytest
import xlsxwriter

from qbank.errors import QbankError
from qbank.exams.roster import Student, read_roster, roster_advice


@pytest.fixture
def roster(tmp_path):
    def roster(text, encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "roster.csv")

    return roster


def test_clean_roster_keeps_ids_as_text(roster):
    assert roster("student,name\n00123,Asha Rao\nME/21/045,王芳\n") == (
        Student("00123", "Asha Rao"),
        Student("ME/21/045", "王芳"),
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_department_sheet(roster, encoding):
    header = "Sr. No.;ROLL\xa0NO.;Name of Student;Father's Name\r\n"
    text = (
        f"Department of Computing;;;\r\nName:;ML 2026;;\r\n;;;\r\n{header}"
        f"1;ME/21/045;José Núñez;Luis\r\n\r\n{header}2;ME/21/046;Zoë Li;Wei\r\nTotal: 2;;;\r\n"
    )
    first, second = roster(text, encoding)
    assert (first.id, first.name, second.id) == ("ME/21/045", "José Núñez", "ME/21/046")
    assert list(second.columns.values()) == ["2", "ME/21/046", "Zoë Li", "Wei"]


def test_canvas_gradebook_is_carried_whole(roster):
    asha, guest = roster(
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77)\n,,,,,Manual Posting\n"
        '    Points Possible,,,,,10\n"Rao, Asha",501,U1,arao,A,7\n"Li, Ben",502,,bli,A,\n'
        '"Student, Test",999,,3f9a,A,\n'
    )
    assert (asha.id, asha.name, guest.id) == ("U1", "Rao, Asha", "502")
    assert list(asha.columns)[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


@pytest.mark.parametrize(
    ("text", "id", "name"),
    [
        ("First name,Surname,ID number,Email address\nAsha,Rao,7,a@u.edu\n", "7", "Asha Rao"),
        (
            "First name,Last name,ID number,Email address\nAsha,Rao,,a@u.edu\n",
            "a@u.edu",
            "Asha Rao",
        ),
        ("Matrikel-Nr.;Name;Vorname\n7;Rao;Asha\n", "7", "Asha Rao"),
        ("Sl No,Scholar No.,Name\n1,77,Asha Rao\n", "77", "Asha Rao"),
        ("E-mail\na@u.edu\n", "a@u.edu", ""),
        ("PRN\n007\n", "007", ""),
        ('Student ID,Name\n="007",Asha Rao\n', "007", "Asha Rao"),
        ("S001\n", "S001", ""),
        ("S001,Asha Rao\n", "S001", "Asha Rao"),
        ("Name\nAsha Rao\n", "Asha Rao", "Asha Rao"),
        ("Student\nAsha Rao\n", "Asha Rao", "Asha Rao"),
        ("sep=|\nstudent|name\nS1|Rao, Asha\n", "S1", "Rao, Asha"),
    ],
)
def test_other_shapes(roster, text, id, name):
    assert [(student.id, student.name) for student in roster(text)] == [(id, name)]


def test_a_worksheet_a_section(tmp_path):
    sheets = {
        "Staff": [["Name"], ["Dr Iyer"]],
        "A": [["Roll No", "Name"], [1, "Asha"]],
        "B": [["Roll No", "Name"], [2, "Ben"]],
        "Marks": [["Roll No", "Quiz"], [1, 9], [2, 8]],
    }
    with xlsxwriter.Workbook(tmp_path / "class.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    students = read_roster(tmp_path / "class.xlsx")
    assert [(student.id, student.name) for student in students] == [("1", "Asha"), ("2", "Ben")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,name\nS1,A\n\ns1,B\n", "row 4: 's1' is also on row 2"),
        ("name\nAsha Rao\nAsha Rao\n", "row 3.*Add a column of IDs"),
        ("student,name,email\nS1,A,a@u\n,Ben,\n", "row 3: 'Ben' has no ID"),
        ("student,name\nS1,Asha\nS2,Li, Ben\n", "row 3: it has more cells"),
        ("student,name\n2.02612E+11,A\n", "row 2: a spreadsheet has cut"),
        ("colour,size\nred,3\n", "no header names a column of students"),
        ("student,name\n", "lists no students"),
        ("", "lists no students"),
    ],
)
def test_faults_name_their_row(roster, text, message):
    with pytest.raises(QbankError, match=message):
        roster(text)


def test_missing_roster_suggests_its_neighbour(tmp_path):
    (tmp_path / "roster.csv").touch()
    with pytest.raises(QbankError, match=r"Did you mean 'roster\.csv'"):
        read_roster(tmp_path / "rooster.csv")


@pytest.mark.parametrize(
    ("text", "students"),
    [
        (  # Brightspace
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n"
            "#007,#arao,Rao,Asha,#\n#,#bli,_,Ben Li,#\n#D1,#demo,ZZStudent,ZZDemo,#\n",
            [("007", "Asha Rao"), ("bli", "Ben Li")],
        ),
        (  # Blackboard
            "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tQuiz [Total Pts: 9] |12\n"
            "Rao\tAsha\tarao\t007\t\t\nLi\tBen\tbli\t\t\t\nIyer\tDr\tiyer_previewuser\t\t\t\n",
            [("007", "Asha Rao"), ("bli", "Ben Li")],
        ),
        (  # Gradescope
            "Name,SID,Email,Role\nAsha Rao,007,a@u,Student\nBen Li,,b@u,Student\nDr Iyer,,i@u,TA\n",
            [("007", "Asha Rao"), ("b@u", "Ben Li")],
        ),
        (
            "LastName,FirstName,ID,SIS User ID\nRao,Asha,501,007\nStudent,Test,999,\n",
            [("007", "Asha Rao")],
        ),
        (
            "Имя,Фамилия,Отдел,Адрес\nАня,Рао,ИТ,a@u.ru\nБен,Ли,ИТ,b@u.ru\n",
            [("a@u.ru", "Аня Рао"), ("b@u.ru", "Бен Ли")],
        ),
        (
            "序号,学号,姓名\n1,20260001,王芳\n2,20260002,李伟\n",
            [("20260001", "王芳"), ("20260002", "李伟")],
        ),
    ],
)
def test_other_systems_and_languages(roster, text, students):
    assert [(student.id, student.name) for student in roster(text)] == students


def test_two_columns_that_could_be_ids_are_named(roster):
    with pytest.raises(QbankError, match="both '学号' and '电话'"):
        roster("学号,姓名,电话\n20260001,王芳,1390001\n20260002,李伟,1390002\n")


def test_only_a_list_of_participants_is_said_to_include_teachers(roster):
    participants = roster("Vorname,Nachname,E-Mail-Adresse,Gruppen\nAsha,Rao,a@u,\n")
    assert "includes teachers" in next(roster_advice(participants))
    assert not list(roster_advice(roster("student,name,email\nS1,Asha,a@u\n")))
