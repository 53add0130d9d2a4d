import re

import pytest

from qbank.exams.analysis.report import class_report
from qbank.exams.grading.result import ClassResult, Flag

MARKUP = "<img src=x onerror=alert(1)> & <b>Ann</b>"


@pytest.fixture
def result(part, student):
    """Of 13, four make one mistake on 1a (31%), and five of the others earn 2a (38%)."""
    axes = {"mistake": "axes", "did": "read the axes the wrong way round"}
    students = [
        student(
            f"S{at}",
            [part("1a", 0, **axes) if at < 4 else part("1a", 1), part("2a", at > 7), part("3a", 1)],
            name=MARKUP,
        )
        for at in range(13)
    ]
    flags = (Flag("S1", "S2", ("1a",), "They fit </p> too well."),)
    return ClassResult(f"Midterm {MARKUP}", tuple(students), missing=("S99",), flags=flags)


def test_the_report_in_a_browser(page, result):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_viewport_size({"width": 380, "height": 700})
    page.set_content(class_report(result))
    assert "13 students marked. 1 handed nothing in." in page.inner_text("main")
    assert page.inner_text(".tiles dd >> nth=0") == "69%"  # (9 + 5 + 13) / 39
    assert "31% read the axes the wrong way round" in page.inner_text("#commonest-mistakes")
    again = page.locator("#what-to-teach-again li strong").all_inner_texts()
    assert again == ["question-2", "question-1"]
    assert "all scored the same" in page.inner_text("#part-by-part tr >> nth=3")
    assert page.locator("svg:visible").count() == 2
    assert f"S1 ({MARKUP})" in page.inner_text("#flags")
    assert "They fit </p> too well." in page.inner_text("#flags")
    assert page.title() == f"Midterm {MARKUP}: class report"
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert fetched == []


@pytest.mark.parametrize("size", [0, 1, 2, 6])
@pytest.mark.parametrize(
    "fields", [{}, {"void": True, "counts": False}, {"status": "pending"}, {"max": 0}]
)
def test_thin_results_give_words_not_nan(part, student, size, fields):
    students = [
        student(at, [part("1a", 0, **fields), part("2a", 0, **fields)]) for at in range(size)
    ]
    report = class_report(ClassResult("Quiz", tuple(students)))
    assert f"{size} student" in report
    assert ("Reliability cannot be measured" in report) == (size > 0)
    assert not re.search(r"\b(nan|inf|None)\b", report.partition("<body>")[2])


def test_neither_a_rare_question_nor_one_left_by_all_is_taught_again(part, student):
    def parts(at):
        pooled = part("1a", 0, question="rare") if at < 2 else part("1a", 1)
        return [pooled, part("2a", 0, status="blank"), part("3a", 0)]

    report = class_report(ClassResult("Quiz", tuple(student(at, parts(at)) for at in range(9))))
    assert re.findall("<li><strong><bdi>(.*?)<", report) == ["question-3"]
