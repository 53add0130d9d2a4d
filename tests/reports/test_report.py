import re
from fractions import Fraction

import pytest
from msgspec.structs import replace

from benchmarks.flags import KAPPA, MATRIX, issue, key_of, marked
from qbank.grading.results import ClassResult, Flag
from qbank.reports.class_report.report import class_report

MARKUP = "<img src=x onerror=alert(1)> & <b>Ann</b>"
CHANCE = 'use = "kappa"\nparts = ["po", "pe"]'
MATCH = 'use = "match-data-types"'
ESSAY = 'use = "explain-kappa"'


def results(record, changed=lambda at: {}):
    """Everyone gives their key, but for the answers that `changed` gives for their position."""
    return tuple(
        marked(record, sheet, key_of(record, sheet) | changed(at))
        for at, sheet in enumerate(record.sheets)
    )


def shown(page, record, students, **fields):
    page.set_content(class_report(record, ClassResult("Quiz", tuple(students), **fields)))
    return page.inner_text("main")


def test_the_report_in_a_browser(page, part, student):
    """Of 13, four make one mistake on 1a (31%), and five of the others earn 2a (38%)."""
    record = issue((KAPPA, 'use = "confusion-matrix"\nparts = ["recall", "f1"]'), 2, "report")
    axes = {"mistake": "axes", "did": f"read {MARKUP}"}
    kappa, matrix = {"question": "kappa", "name": "kappa"}, {"question": "confusion-matrix"}
    students = [
        student(
            f"S{at}",
            [
                part("1a", 0, **kappa, **axes) if at < 4 else part("1a", 1, **kappa),
                part("2a", at > 7, name="recall", max=Fraction(2), **matrix),
                part("2b", 1, name="f1", **matrix),
            ],
            name=MARKUP,
            sheet=record.sheets[0].code,
        )
        for at in range(13)
    ]
    flags = (
        Flag("S1", "S2", ("1a",), "They fit </p> too well."),
        Flag("S3", "S4", ("1a",), kind="classmate"),
    )
    result = ClassResult(f"Midterm {MARKUP}", tuple(students), missing=("S99",), flags=flags)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_content(class_report(record, result))
    assert "13 students in this report. 1 handed nothing in." in page.inner_text("main")
    assert page.inner_text(".tiles dd >> nth=0") == "52%"  # (9 + 5 + 13) / 52
    assert f"31% read {MARKUP}" in page.inner_text("#commonest-mistakes")
    first, second = page.locator("#what-to-teach-again li").all_inner_texts()
    assert "(question 2): 13 students earned 46% of its marks. Hardest part: Recall" in first
    assert second.startswith("Cohen's kappa (question 1)") and "4 of 13 read" in second
    assert "all scored the same" in page.inner_text("#part-by-part tr >> nth=-1")
    assert page.locator("svg:visible").count() == 2
    assert f"S1 ({MARKUP}) gave answers that fit the sheet of S2" in page.inner_text("#flags")
    assert f"and S4 ({MARKUP}) gave the same wrong answers" in page.inner_text("#flags")
    assert "They fit </p> too well." in page.inner_text("#flags")
    assert page.title() == f"Midterm {MARKUP}: class report"
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert fetched == []


@pytest.mark.parametrize("size", [0, 1, 2, 6])
@pytest.mark.parametrize(
    "fields", [{}, {"void": True, "counts": False}, {"status": "pending"}, {"max": 0}]
)
def test_thin_results_give_words_not_nan(part, student, size, fields):
    parts = [part(label, 0, question="kappa", name="kappa", **fields) for label in ("1a", "2a")]
    record = issue((KAPPA, KAPPA), 1, "thin")
    students = tuple(student(at, parts, sheet=record.sheets[0].code) for at in range(size))
    report = class_report(record, ClassResult("Quiz", students))
    assert f"{size} student" in report
    assert ("Reliability cannot be measured" in report) == (size > 0)
    assert ("Copying was not checked" in report) == (size > 0)
    assert not re.search(r"\b(nan|inf|None)\b", report.partition("<body>")[2])


def test_a_hard_question_is_listed_though_few_had_it_or_nobody_answered(page):
    pool = 'use = ["kappa", "linear-regression", "correlation"]\nmarks = 4'
    record = issue((pool, MATRIX), 9, "pooled")
    had = [sheet.questions[0].id == "kappa" for sheet in record.sheets]
    assert 0 < sum(had) < 5
    wrong = {"1a": "7777", "1b": "", "1c": "", "1d": ""}
    blank = dict.fromkeys(("2a", "2b", "2c", "2d"), "")
    text = shown(page, record, results(record, lambda at: blank | (wrong if had[at] else {})))
    unanswered, rare = page.locator("#what-to-teach-again li").all_inner_texts()
    assert "no answer was recorded from 9 students" in unanswered
    assert rare.startswith("Cohen's kappa") and "earned 0%" in rare
    assert "its average is rough" in text and "There is no" not in text


def test_questions_and_parts_are_named_in_words(page):
    record = issue((CHANCE, MATCH), 6, "words")
    text = shown(page, record, results(record, lambda at: {"1b": ""}))
    assert "Hardest part: Agreement expected by chance" in text
    assert text.count("Kinds of column") == 1
    assert not re.search(r"\bpe\b|answer\[|match-data-types", text)


def test_answers_awaiting_review_are_not_zeros(page):
    record = issue((KAPPA, ESSAY), 6, "pending")
    text = shown(page, record, results(record, lambda at: {"2a": "It allows for chance."}))
    assert "Awaiting review: 6 answers" in text and "Scores so far" in text
    assert page.locator(".tiles dd").all_inner_texts() == ["100%"] * 4 + ["0%"]
    assert "Not judged in full" in text and "There is no marked question" in text


def test_the_report_says_which_comparisons_were_made(page):
    record = issue((KAPPA, MATRIX), 3, "checks")
    text = shown(page, record, results(record))
    assert "the 2 other sheets" in text and "classmates who" not in text
    record = issue((KAPPA, MATRIX), 1, "checks", versions=True)
    text = shown(page, record, [replace(results(record)[0], student=f"S{n}") for n in range(4)])
    assert "wrong answers of 4 students were compared" in text and "other sheet" not in text
    assert "cannot rule out copying" in text
