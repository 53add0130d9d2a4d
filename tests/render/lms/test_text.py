"""An author's text stays text, as a browser shows it."""

import base64
import html

import pytest

from qbank.render.lms.tex import draft_tex, with_signs
from qbank.render.maths.latex import parse_latex

AWKWARD = r"a & b ]]> } # ~ \} \# <i> &amp; {1:NUMERICAL:=5} {#1} [qbank1] \(x\) end\ "


def as_markdown(text):
    return "".join(f"\\{sign}" if sign in "\\&<*#[" else sign for sign in text)


def shown(page, source):
    page.set_content(source)
    return page.inner_text("body").strip()


def test_question_options_and_feedback_survive_a_cloze(own, page):
    text = as_markdown(AWKWARD)
    done = own(
        'ask = ["y", "pick"]\ngiven.x = "integer(20, 90)"\nstep.y = "x / 7"\n'
        "step.pick = { is = '\"one\"', kind = 'choice', "
        f"options = {{ one = '{text}', two = '&' }} }}\n"
        f"mistake.flip = {{ y = '7 / x', say = '{text}' }}",
        text.replace("{#1}", r"{\#1}") + r" and $\frac{1:2}{\{3\}}$",
    )
    [question], [quiz] = done.moodle, done.canvas
    number, choice = question.gaps
    want = AWKWARD.strip()
    assert shown(page, number.answers[-1].feedback) == want
    assert {shown(page, answer.text)[3:] for answer in choice.answers} == {want, "&"}
    assert shown(page, quiz.items[1].right[0])[3:] == want
    for source in (question.text, quiz.items[0].text):
        assert shown(page, source).startswith(want)
        assert source.count(r"\(") == 1 and "[qbank1]" not in source
    assert question.name == "1.1 A < b> & ]]> c/d"
    assert question.category == [
        "$course$",
        "top",
        "Test",
        "Question 1 (2 marks): A < b> & ]]> c/d",
    ]


@pytest.mark.parametrize("parts", ['["name"]', '["name", "y"]'])
def test_a_star_in_a_short_answer_is_no_wildcard(own, parts):
    done = own(
        f'ask = {parts}\ngiven.x = "integer(20, 90)"\nstep.y = "x / 7"\n'
        "step.name = { is = '\"A* & b}~#\"', kind = 'label' }"
    )
    gap, item = done.moodle[0].gaps[0], done.canvas[0].items[0]
    assert gap.match("a* & B}~#").credit == 1 and item.accepts("a* & B}~#")
    assert gap.match("Apple & b}~#").credit == 0


def test_control_characters_leave_the_xml_well_formed(exported):
    done = exported('instructions = "bell \\u0007 \\uffff"\n[[question]]\nuse = "kappa"')
    assert html.unescape(done.canvas[0].settings["description"]) == "<p>bell \\x07 \ufffd</p>"


def test_a_figure_shows_at_its_size(own, page):
    done = own(
        'ask = ["y"]\ngiven.x = "integer(20, 90)"\nstep.y = "x / 7"',
        '<< figure(points([1, 2], [3, x]), caption="Two <points>") >>',
    )
    [(name, svg)] = done.moodle[0].files.items()
    inlined = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    assert "Two <points>" in shown(
        page, done.moodle[0].text.replace(f"@@PLUGINFILE@@/{name}", inlined)
    )
    assert page.eval_on_selector("img", "img => img.naturalWidth / img.width") == pytest.approx(
        1, 0.01
    )


@pytest.mark.parametrize(
    ("latex", "written"),
    [
        (r"\bm{w} \coloneqq \frac{a}{b}", r"\boldsymbol{w} := \frac{a}{b}"),
        (r"x_i^2 < \{1\}", r"x_{i}^{2} \lt {\lbrace 1 \rbrace}"),
        (r"\text{50\% of}", r"{\text{50}{\%}\text{ of}}"),
        (r"\argmax_k p", r"\mathop{\text{arg max}}\limits_{k} p"),
        (r"\sqrt{-2}", r"\sqrt{{-}2}"),
    ],
)
def test_maths_needs_no_extension(latex, written):
    assert with_signs(draft_tex(parse_latex(latex))) == written
