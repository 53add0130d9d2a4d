"""Every page is accounted for."""

import io
import zipfile
import zlib

import pikepdf
import pytest
from pikepdf import Name
from PIL import Image, ImageDraw

from qbank.demo.scanner import scanned
from qbank.scans import read_page
from qbank.tables import limits
from qbank.tables.csv_out import to_csv
from tests.grading.marked_course import Course
from tests.scans.paper_course import (
    ASHA,
    BEN,
    CHLOE,
    PaperCourse,
    issue,
    page_cases,
    statuses,
    suggestions,
)


def stained(page, corners=range(4)):
    width, height = page.size
    for x, y in ([(0, 0), (width, 0), (width, height), (0, height)][at] for at in corners):
        ImageDraw.Draw(page).rectangle((x - 140, y - 140, x + 140, y + 140), 200)
    return page


def kinds(graded):
    return [case["kind"] for case in page_cases(graded)]


def test_a_missing_page_is_not_blank_until_a_person_says_so(course):
    first, second = course.pages(ASHA)
    graded = course.grade(course.pile(second, course.pages(BEN)[1]))
    assert kinds(graded) == ["missing-page"] * 2
    assert list(suggestions(graded)) == ["1a", "1b", "2a", "3a"]
    assert statuses(graded, ASHA)["1a"] == "unreadable"
    assert not any(student["final"] for student in graded["students"])
    course.review("s", "a", "q")
    graded = course.grade(course.pile(first, name="late.pdf"))
    assert kinds(graded) == []
    assert statuses(graded, ASHA)["1b"] == "correct"
    assert [case["label"] for case in graded["review"]] == ["3a", "3a"]


def test_a_page_scanned_twice_counts_once_and_keeps_its_decisions(course):
    pages = course.pages(ASHA, {"1b": "0.315"})
    back = scanned(Image.new("L", pages[0].size, 255), "copier", "back")
    assert "3 pages, 2 placed, 1 blank" in course.say(course.pile(*pages, back))
    course.review("y", "m 4")
    again = course.pile(*(scanned(page, "copier", "again") for page in pages), name="again.pdf")
    graded = course.grade(again)
    assert (graded["review"], graded["students"][0]["score"]) == ([], 2 + 0 + 1 + 4)


def test_a_sheet_used_twice_loses_neither_student_s_work(course):
    theirs = course.pages(ASHA, {"1b": "0.625", "3a": "I doubt it."}, seed="other hand")
    graded = course.grade(course.pile(*course.pages(ASHA), *theirs))
    assert kinds(graded) == ["repeated-page"] * 2
    assert graded["held"] == [ASHA]
    course.review(f"b is {CHLOE}", f"b is {CHLOE}", "q")
    graded = course.grade()
    assert {each["sheet"] for each in graded["students"]} == {course.sheet(ASHA).code}
    asked = [(case["student"], case["typed"]) for case in graded["review"] if case["label"] == "1b"]
    assert (statuses(graded, ASHA)["1b"], asked) == ("correct", [(CHLOE, "0.625")])


def test_a_rescan_with_more_writing_is_asked_about(course):
    longer = course.pages(ASHA, {"3a": "Because it is so. " * 11})[1]
    graded = course.grade(course.pile(*course.pages(ASHA), longer))
    assert kinds(graded) == ["repeated-page"]
    course.review("b", "q")
    (essay,) = course.grade()["review"]
    assert essay["pictures"][0].endswith("/3-3a.jpg")


@pytest.mark.parametrize("lost", [(0,), (0, 1), (1, 3), (0, 1, 3)])
def test_stained_codes_do_not_lose_a_page(course, lost):
    page = scanned(stained(course.pages(ASHA)[0], lost), "copier", str(lost))
    assert statuses(course.grade(course.pile(page)), ASHA)["1b"] == "correct"


def test_pages_without_codes_are_placed_by_a_person(course):
    first, second = course.pages(ASHA)
    extra = Image.new("L", first.size, 255)
    ImageDraw.Draw(extra).text((300, 300), "3a, continued", 215, font_size=40)
    graded = course.grade(course.pile(stained(first), second, extra))
    assert kinds(graded) == ["stray-page", "stray-page", "missing-page"]
    replies = {"page 1": "a", "page 3": ASHA}
    strays = [replies[case["source"][-6:]] for case in page_cases(graded)[:2]]
    course.review(*strays, "r 800", "q")
    graded = course.grade()
    assert (kinds(graded), statuses(graded, ASHA)["1a"]) == ([], "correct")
    assert suggestions(graded) == {"1b": "", "2a": "", "3a": ""}
    assert any(path.endswith("/3.jpg") for path in graded["review"][-1]["pictures"])


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("sets"), "seed = 2", sets=1)


def test_handwritten_ids_are_matched_and_confirmed_in_a_shuffled_pile(tmp_path, sets):
    course = PaperCourse(tmp_path, sets)
    asha = course.pages("A", seed=ASHA, student=ASHA)
    ben = course.pages("A", {"1b": "0.625"}, seed=BEN, student=BEN)
    graded = course.grade(course.pile(asha[0], ben[1], ben[0], asha[1]))
    assert (graded["students"], graded["missing"]) == ([], [CHLOE])
    asked = [(case["choices"][0], len(case["pictures"])) for case in page_cases(graded)]
    assert asked == [(ASHA, 2), (BEN, 2)]
    assert "does not settle" in course.review("9999", "a", "each", "a", "a", "q")
    graded = course.grade()
    assert kinds(graded) == []
    assert (statuses(graded, ASHA)["1b"], statuses(graded, BEN)["1b"]) == ("correct", "unreadable")


def test_another_exam_s_page_is_asked_about_or_refused(course, tmp_path_factory, sets):
    foreign = PaperCourse(tmp_path_factory.mktemp("other"), sets).pages("A")[1]
    assert "another exam" in course.refusal(course.pile(foreign, name="foreign.pdf"))
    assert kinds(course.grade(course.pile(*course.pages(ASHA), foreign))) == ["foreign-page"]


def test_photos_in_an_lms_s_zip_and_a_tiff(course):
    with zipfile.ZipFile(course.home / "moodle.zip", "w") as archive:
        for page, format in zip(course.pages(ASHA), ("HEIF", "PNG"), strict=True):
            content = io.BytesIO()
            page.save(content, format, enc_params={"preset": "ultrafast"})
            name = "photo.HEIC" if format == "HEIF" else "photo.png"
            archive.writestr(f"Chloé Li_7_assignsubmission_file/{name}", content.getvalue())
    tiff = course.pile(*course.pages(BEN), name="copier.tif")
    graded = course.grade(course.home / "moodle.zip", tiff)
    (case,) = page_cases(graded)
    assert (case["choices"][:2], len(case["pictures"])) == ([CHLOE, ASHA], 2)
    assert statuses(graded, BEN)["1b"] == "correct"


def test_a_killed_run_resumes_and_no_page_is_read_twice(course, monkeypatch):
    pile, real, read = course.pile(*course.pages(ASHA)), read_page.read_pages, []

    def counting(record, path, position, *rest):
        read.append(position)
        if read == [1, 2]:
            raise KeyboardInterrupt
        return real(record, path, position, *rest)

    monkeypatch.setattr(read_page, "read_pages", counting)
    course.run("grade", pile, exit_code=1)
    course.grade(pile)
    course.review("m 5")
    assert course.scores(pile.rename(course.home / "renamed.pdf")) == {ASHA: 10}
    assert read == [1, 2, 2]
    next(course.instructor.glob("scans/*/1-1b.jpg")).unlink()
    assert (course.scores(), read) == ({ASHA: 10}, [1, 2, 2, 1])


def test_files_that_cannot_be_read_say_why(course, monkeypatch):
    small = Image.new("L", (40, 30), 90)
    whole = course.pile(small, small, small).read_bytes()
    (course.home / "cut.pdf").write_bytes(whole[:200])
    assert "damaged" in course.refusal(course.home / "cut.pdf")
    for size in [(1, 1), (9000, 1), (40, 30)]:
        Image.new("RGB", size).save(course.home / "odd.jpg")
        assert "no page codes were found" in course.refusal(course.home / "odd.jpg")
    monkeypatch.setattr(limits, "MAX_SCAN_PAGES", 2)
    for name in ("long.pdf", "long.tif"):
        assert "over 2 pages" in course.refusal(course.pile(small, small, small, name=name))
    monkeypatch.setattr(limits, "MAX_PAGE_PIXELS", 1000)
    for name in ("large.pdf", "large.tif"):
        assert "over 1,000 pixels" in course.refusal(course.pile(small, name=name))


@pytest.mark.parametrize("packed", ["once", "twice", "in pieces", "in a form"])
def test_a_pdf_that_unpacks_to_too_much_is_refused(course, monkeypatch, packed):
    monkeypatch.setattr(limits, "MAX_PDF_DRAWING_BYTES", limits.MB)
    raw, flate = zlib.compress(b" " * (limits.MB + (packed != "in pieces"))), Name.FlateDecode
    with pikepdf.new() as pdf:
        page, stream = pdf.add_blank_page(), pdf.make_stream(raw, Filter=flate)
        if packed == "twice":
            stream.write(zlib.compress(raw), filter=[flate, flate])
        if packed == "in a form":
            stream.Subtype = Name.Form
            page.add_resource(stream, Name.XObject)
        else:
            page.Contents = [stream] * (2 if packed == "in pieces" else 1)
        pdf.save(course.home / "packed.pdf", compress_streams=False)
    assert "over 1 MB unpacked" in course.refusal(course.home / "packed.pdf")


def test_a_pdf_with_a_password_says_so(course):
    with pikepdf.open(course.out / "print.pdf") as pdf:
        pdf.save(course.home / "locked.pdf", encryption=pikepdf.Encryption(user="a", owner="b"))
    assert "it has a password." in course.refusal(course.home / "locked.pdf")


def test_sheets_issued_without_codes_get_a_clear_message(tmp_path):
    Image.new("L", (400, 300), 200).save(tmp_path / "scan.pdf")
    assert "its sheets have no page codes" in Course(tmp_path).refusal(tmp_path / "scan.pdf")


def test_photos_of_working_beside_typed_answers_are_ignored_together(course):
    course.grade(course.answers((ASHA, "800"), (BEN, "800"), header=("student", "1a")))
    for shade, who in enumerate((ASHA, BEN)):
        Image.new("L", (300, 400), shade).save(course.home / f"{who}.jpg")
    graded = course.grade(*course.home.glob("*.jpg"))
    assert [case["student"] for case in page_cases(graded)] == [ASHA, BEN]
    course.review("all", "q")
    assert kinds(course.grade()) == []


def test_a_version_is_whoever_s_a_person_says(tmp_path, tmp_path_factory):
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("versions"), versions=1))
    (case,) = page_cases(course.grade(course.pile(*course.pages("V001", student="2583"))))
    assert (case["kind"], case["choices"]) == ("unknown-id", ["2583", "V001", "each", "ignore"])
    (row,) = course.table("decisions.csv")
    assert "instructor/scans/" in row["why"]
    row["match"] = "EE2583"
    (course.instructor / "decisions.csv").write_bytes(to_csv([row, row.values()]))
    assert statuses(course.grade(), "EE2583")["1b"] == "correct"
