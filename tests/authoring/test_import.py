"""Importing other programs' questions. Each expected value is read off the file beside it."""

import base64
import html
import json
import random
import re
from fractions import Fraction
from io import BytesIO

import openpyxl
import pytest
from click.testing import CliRunner
from PIL import Image

import qbank
from qbank.cli import cli
from qbank.render.html.convert import inline_html, to_html

GIFT = r"""// A comment
$CATEGORY: $course$/top/Week 2

::Impurity::Which split is purest?{
    ~50/50#It is as mixed as can be.
    =100/0
    ~%25%90/10
    ####Purity means one class.
}

Pick the ensembles.{~%50%Bagging ~%50%Boosting ~%-100%PCA}

A stump has one split.{T#It has.#Yes.}

The {=median =middle value} resists outliers.

When did the study end?{#1822:5}

Give a rate.{#0.25..0.35}

Match each.{=L1 -> sparse =L2 -> small = -> large}

Discuss bias.{}

Just some words.
"""
AIKEN = "Which is a loss?\nA. Hinge\nB) Kernel\nANSWER: A\n\nMetric?\nA. Adam\nB. F1\nANSWER: B\n"
SHEET = 'Question,A,B,C,Answer,Explanation\nOdd?,2,3,4,B,It is.\nEven?,2,3,4,"A, C",\n'
ANKI = (
    '#separator:tab\n#html:true\n#tags column:3\nMean\t"\\(\\bar{x}\\)<br>or ""average"""\tstats\n'
)


def question(kind, text, rest=""):
    words = f'<questiontext format="html"><text><![CDATA[{text}]]></text></questiontext>'
    return f'<question type="{kind}"><name><text>Q</text></name>{words}{rest}</question>'


def answer(text, fraction=100, rest=""):
    return f'<answer fraction="{fraction}"><text>{html.escape(text)}</text>{rest}</answer>'


def quiz(*questions):
    return f'<?xml version="1.0" encoding="UTF-8"?><quiz>{"".join(questions)}</quiz>'


XML = quiz(
    question(
        "numerical", "<p>Find <b>g</b>.</p>", answer("9.81", 100, "<tolerance>0.05</tolerance>")
    ),
    question("cloze", "{1:NM:=4:0.5}, {1:SA:=Paris~=Lutetia} and {2:MC:no~=yes#Good~%50%maybe}."),
    question("calculated", "Add {a}."),
)


@pytest.fixture
def take(tmp_path):
    def take(content, name="unit.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = qbank.import_questions(tmp_path / name, tmp_path / "bank", **options)
        return result, [qbank.draw(each.id, bank=tmp_path / "bank") for each in result.imported]

    return take


def right(variant):
    return sorted(option.text for option in variant.parts[0].options if option.right)


def credit(variant, typed, part="answer"):
    return qbank.mark(variant, {part: typed})[part].credit


def shown(markup):
    return " ".join(
        html.unescape(
            re.sub(r"</?(?:p|br)>", " ", markup).replace("<code>", "").replace("</code>", "")
        ).split()
    )


def test_every_kind_of_gift_question(take, tmp_path):
    result, (single, multiple, true, term, year, rate, match, essay) = take(GIFT)
    assert [(each.place, "description" in each.reason) for each in result.skipped] == [
        ("line 25", True)
    ]
    assert {each.path.parent.name for each in result.imported} == {"week-2"}
    assert (right(single), len(single.parts[0].options)) == (["100/0"], 3)
    assert "Purity means one class." in qbank.solution(single)
    assert result.imported[0].notes == ("no partial credit: '90/10' earned 25%, and is wrong",)
    assert right(multiple) == ["Bagging", "Boosting"]
    assert "partial credit" in result.imported[1].notes[0]
    assert [(o.text, o.right, o.why) for o in true.parts[0].options] == [
        ("True", True, "Yes."),
        ("False", False, "It has."),
    ]
    assert shown(to_html(qbank.question(term))) == "The _____ resists outliers."
    assert [credit(term, typed) for typed in ("Median", "middle value", "mean")] == [1, 1, 0]
    assert [credit(year, typed) for typed in ("1816", "1817", "1827", "1828")] == [0, 1, 1, 0]
    assert [credit(rate, typed) for typed in ("0.249", "0.25", "0.35", "0.351")] == [0, 1, 1, 0]
    pairs = {part.prompt: part.exact for part in match.parts}
    assert pairs == {"L1": "sparse", "L2": "small"}
    assert essay.parts[0].kind == "written"
    findings = qbank.check("week-2", variants=1, bank=tmp_path / "bank")
    assert [each.fault for each in findings] == [""] * 8


@pytest.mark.parametrize("key", ["0", "-7", "0.5", "0.0004", "3.14159", "6.02e23", "6.6e-34"])
@pytest.mark.parametrize("share", ["0", "0.001", "0.04"])
def test_a_numerical_keeps_its_tolerance(take, key, share):
    margin = abs(Fraction(key)) * Fraction(share)
    _, (variant,) = take(f"Find it.{{#{key}:{float(margin):.12g}}}")
    assert credit(variant, key) == credit(variant, variant.parts[0].answer) == 1
    if margin and "e-" not in key:
        edges = [Fraction(key) + margin * Fraction(n, 100) for n in (-103, -99, 99, 103)]
        assert [credit(variant, f"{float(edge):.12g}") for edge in edges] == [0, 1, 1, 0]


def test_moodle_numerical_and_cloze_are_graded_after_issue(take, tmp_path):
    result, (_, cloze) = take(XML, "unit.xml")
    assert "calculated" in result.skipped[0].reason
    assert shown(to_html(qbank.question(cloze))) == "(a) _____, (b) _____ and (c) _____."
    assert len(result.imported[1].notes) == 2  # the weights, and the half credit
    assert cloze.parts[2].exact == "yes"
    uses = "".join(f'[[question]]\nuse = "{each.id}"\n' for each in result.imported)
    exam, out = tmp_path / "bank/exam.toml", tmp_path / "out"
    exam.write_text(f'title = "Test"\ntolerance = 0.001\n{uses}')
    qbank.generate(exam, out, versions=1, formats=["html"])
    (tmp_path / "a.csv").write_text("sheet,1a,2a,2b,2c\nV001,9.77,4.5,lutetia,yes\n")
    (student,) = qbank.grade(out, tmp_path / "a.csv").result.students
    assert student.score == student.max


def test_moodle_missing_words_and_ordering(take):
    words = zip(("sum", "mean", "high", "low"), (1, 1, 2, 2), strict=True)
    choices = "".join(f"<dragbox><text>{w}</text><group>{g}</group></dragbox>" for w, g in words)
    steps = ["Split", "Fit", "Test"]
    _, (gaps, order) = take(
        quiz(
            question("ddwtos", "The [[2]] is [[3]].", choices),
            question("ordering", "Order them.", "".join(map(answer, steps))),
        )
    )
    assert [(part.exact, len(part.options)) for part in gaps.parts] == [("mean", 2), ("high", 2)]
    texts = {option.letter: option.text for option in order.parts[0].options}
    assert [texts[letter] for letter in order.parts[0].letters] == steps


def test_aiken_loses_only_the_question_without_an_answer(take):
    result, variants = take("Lost?\nA. x\nB. y\n\n" + AIKEN + "Far?\nA. x\nB. y\nANSWER: E\n")
    assert list(map(right, variants)) == [["Hinge"], ["F1"]]
    assert [each.start for each in result.skipped] == ["Lost?", "Far?"]


@pytest.mark.parametrize(
    "text",
    [
        "Q?{\n~x = 2\n=x\n}",
        "Q?{=a ~a}",
        "Q?{~a ~b}",
        "Q?{#1,200}",
        "Q?{#=2 =-2}",
        "Q {x}?{=a ~b}",
        '[html]Q<img src="https://example.org/a.png">{=a ~b}',
        '[html]Q<img src="../a.png">{=a ~b}',
    ],
)
def test_a_doubtful_question_is_skipped_and_writes_nothing(take, tmp_path, text):
    result, _ = take(text, "unit.gift")
    assert (len(result.imported), len(result.skipped)) == (0, 1)
    assert not (tmp_path / "bank").exists()


def test_spreadsheets(take):
    assert list(map(right, take(SHEET, "a.csv")[1])) == [["3"], ["2", "4"]]
    book, saved = openpyxl.Workbook(), BytesIO()
    for row in (["Unit 3"], ["Stem", "Correct answer", "Distractor 1"], ["Half of 1?", 0.5, 2]):
        book.active.append(row)
    book.save(saved)
    assert list(map(right, take(saved.getvalue(), "b.xlsx")[1])) == [["0.5"]]


def test_a_key_that_is_both_a_position_and_a_text_follows_the_other_rows(take):
    start = "Question,Option 1,Option 2,Answer\nOne plus one?,2,3,2\n"
    assert "another's letter or number" in take(start, "a.csv")[0].skipped[0].reason
    assert right(take(start + "Colour?,red,dry,red\n", "a.csv")[1][0]) == ["2"]


def test_cards_are_drilled_but_never_picked_for_an_exam(take, tmp_path, monkeypatch):
    result, (mean, gap) = take(ANKI + "{{c1::Lasso}} gives zeros\t\t\n")
    assert qbank.solution(mean) == '$\\bar{x}$\\\nor "average"'
    assert "Lasso" not in qbank.question(gap) + result.imported[1].id
    assert "Lasso gives zeros" in qbank.solution(gap)
    exam = tmp_path / "bank/exam.toml"
    exam.write_text('title = "Test"\n[[question]]\ntopic = "unit"\n')
    with pytest.raises(qbank.QbankError, match="the bank has 0"):
        qbank.generate(exam, tmp_path / "out", versions=1, formats=["html"])
    monkeypatch.setenv("QBANK_HOME", str(tmp_path))
    command = ["quiz", result.imported[0].id, "--bank", str(tmp_path / "bank")]
    output = CliRunner().invoke(cli, command, input="the average\npoints all\n").output
    assert "Score: 1 of 1" in output


def test_quizlet_keeps_its_quotes(take):
    result, variants = take('"Naive"\tassumes independence\n"open\tnever closed\nno back\n')
    assert list(map(qbank.question, variants)) == ['"Naive"', '"open']
    assert [each.place for each in result.skipped] == ["line 3"]


@pytest.mark.parametrize(
    "text",
    [
        "mean,average\nterm,definition\n",
        "mean - average\nterm - definition",
        '"mean"\t"average"\r\n"term"\t"definition"\r\n',
        "Front;Back\nmean;average\nterm;definition\n",
    ],
)
def test_cards_with_other_separators(take, text):
    sides = [(qbank.question(card), qbank.solution(card)) for card in take(text)[1]]
    assert sides == [("mean", "average"), ("term", "definition")]


def test_a_second_import_overwrites_nothing(take, tmp_path):
    first, _ = take(AIKEN)
    first.imported[0].path.write_text(edited := first.imported[0].path.read_text() + "Mine.")
    command = ["import", str(tmp_path / "unit.txt"), "--bank", str(tmp_path / "bank")]
    assert "2 items: 0 imported, 2 skipped." in CliRunner().invoke(cli, command).output
    report = json.loads(CliRunner().invoke(cli, [*command, "--json"]).stdout)
    assert "already in the bank" in report["skipped"][0]["reason"]
    assert first.imported[0].path.read_text() == edited


AWKWARD = [
    *("<<", ">>", "<%", "%>", "<#", "#>", "<< 7*7 >>", "{{ story }}", "{% if x %}", "+++", "---"),
    *("$5", "$", "**", "_a_", "#", "1.", "2)", "-", "===", "|", "```", "`", "![a](b.png)", "<b>"),
    *("&", "'''", '"', "\\", "\\nu", "C:\\temp", "é", "n", "<", "{", ":-", "~~~", ">"),
]


def test_text_stays_text(take):
    chance = random.Random(16)

    def words(spaces):
        return "".join(chance.choice(AWKWARD) + chance.choice(spaces) for _ in range(4)).strip()

    rows = [(words([" ", "\n"]), words([" "]), words([" "]) + " z") for _ in range(150)]
    table = "".join(",".join('"' + c.replace('"', '""') + '"' for c in r) + "\n" for r in rows)
    result, variants = take("Question,Correct,Wrong\n" + table, "a.csv")
    assert result.skipped == ()
    for row, variant in zip(rows, variants, strict=True):
        options = sorted(variant.parts[0].options, key=lambda option: not option.right)
        printed = [to_html(qbank.question(variant)), *(inline_html(o.text) for o in options)]
        assert [shown(text).replace("−", "-") for text in printed] == [
            " ".join(cell.split()) for cell in row
        ]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (r"Is \(n << p\) at $5 or $6?", r"Is $n \ll p$ at \$5 or \$6?"),
        (r"Find $$x^2$$, \[y\] and $z_1$.", "Find $x^2$, $y$ and $z_1$."),
        (r"Is \(a<b\) <i>or</i> \(c &gt; d\)?", "Is $a<b$ *or* $c > d$?"),
        (r"\(\odd{x}\)", r"`\odd{x}`"),
        ("x<sup>2</sup> <stdio.h>", r"x${}^{2}$ \<stdio.h\>"),
        ("<pre>cout &lt;&lt; a;\n+++\n  ![x](y)</pre>", "```\ncout << a;\n+++\n  ![x](y)\n```"),
        ("<ul><li>a</li><li>b</li></ul>", "- a\n- b"),
        ("<table><tr><th>a</th><th>b</th></tr></table>", "| a | b |\n| --- | --- |"),
    ],
)
def test_real_markup_is_kept(take, written, expected):
    _, (variant,) = take(quiz(question("essay", written)))
    assert qbank.question(variant) == expected


def test_a_picture_inside_moodle_xml_goes_into_the_bank(take, tmp_path):
    Image.new("RGB", (30, 20), "red").save(saved := BytesIO(), "PNG")
    encoded = base64.b64encode(saved.getvalue()).decode()
    file = f'<file name="a b.png" encoding="base64">{encoded}</file>'
    text = 'Name it.<img src="@@PLUGINFILE@@/a%20b.png" alt="A red box">'
    _, (variant,) = take(quiz(question("shortanswer", text, file + answer("box"))))
    assert 'alt="A red box"' in to_html(qbank.question(variant))
    (picture,) = (tmp_path / "bank/pictures").iterdir()
    assert Image.open(picture).getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("text", "name"),
    [(GIFT, "a.gift"), (AIKEN, "a.txt"), (SHEET, "a.csv"), (ANKI, "a.txt"), (XML, "a.xml")],
)
def test_damaged_files_give_reasons_and_working_questions(take, text, name):
    chance = random.Random(name)
    for _ in range(40):
        damaged = text
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(damaged))
            noise = chance.choice([*AWKWARD, *"{}=~#%:\n\t,", "", "\ue000", "&#57344;"])
            damaged = damaged[:at] + noise + damaged[at + chance.randint(0, 3) :]
        try:
            _, variants = take(damaged, name)
        except qbank.QbankError as error:
            assert name in str(error)
            continue
        for variant in variants:
            marks = qbank.mark(variant, {part.name: part.answer for part in variant.parts})
            assert all(marks[p.name].credit == 1 for p in variant.parts if not p.kind.by_hand)
