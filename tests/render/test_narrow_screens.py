"""Pages on a phone, and in colours that the reader has forced."""

import random
from base64 import b64encode
from dataclasses import replace

import pytest

import qbank
from qbank.questions.text.figure import Figure, Layer
from qbank.render.document.tables import folded
from qbank.render.html import convert as html
from qbank.render.html.sheets import answer_page, solutions_page
from qbank.render.paper.paper import Sheet, problem_of
from tests.render.parts import page_around

OVERFLOWING = """[...document.querySelectorAll('html, main, main *:not(math *, svg *)')]
    .filter(box => box.clientWidth && box.scrollWidth > box.clientWidth + 1)
    .map(box => box.textContent.slice(0, 80))"""
SMALLEST_FIGURE = """Math.min(...[...document.querySelectorAll('figure svg')]
    .map(svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width))"""
GREY_LEVELS = """async (source) => {
    const picture = Object.assign(new Image(), {src: source});
    await picture.decode();
    const canvas = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
    canvas.drawImage(picture, 0, 0);
    const {data} = canvas.getImageData(2, 2, picture.width - 4, picture.height - 4);
    const greens = data.filter((_, at) => at % 4 === 1).sort();
    return [greens[0], greens[greens.length >> 1]];
}"""


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    return page


def test_every_question_and_solution_fits_a_phone(phone, bank, heading):
    problems = (
        replace(problem_of(qbank.draw(id, seed=1), number, 4), title=id)
        for number, id in enumerate(bank.ids, 1)
    )
    sheet = Sheet("S1", "Ada", "K7", tuple(problems))
    for write in (answer_page, solutions_page):
        phone.set_content(write(heading, sheet))
        assert phone.evaluate(OVERFLOWING) == []
        assert phone.evaluate(SMALLEST_FIGURE) > 0.7


def test_feedback_fits_a_phone(phone, tmp_path):
    wide = ("best-split", "confusion-labels", "kfold", "ndcg", "linear-regression")
    questions = "".join(f'[[question]]\nuse = "{id}"\n' for id in wide)
    (tmp_path / "exam.toml").write_text(f'title = "Quiz"\nseed = 1\n{questions}')
    qbank.generate(tmp_path / "exam.toml", tmp_path / "out", versions=1, formats=["html"])
    (tmp_path / "answers.csv").write_text(f"sheet,1a,2a\nV001,0.123,{'x' * 200}\n")
    qbank.grade(tmp_path / "out", tmp_path / "answers.csv")
    (feedback,) = (tmp_path / "out").glob("**/feedback/*.html")
    phone.goto(feedback.as_uri())
    assert phone.locator(".folded:visible").count() > 0
    assert phone.evaluate(OVERFLOWING) == []


def test_a_wide_table_shows_each_value_once_at_any_width(page):
    values = [str(1000 + n) for n in range(12)]
    markdown = f"| x | {' | '.join(values)} |\n{'|---' * 13}|\n| y {'| yes ' * 12}|\n"
    page.set_content(page_around("Table", html.to_html(markdown)))
    for width, tables in ((360, 2), (1000, 1)):
        page.set_viewport_size({"width": width, "height": 740})
        words = page.inner_text("main").split()
        assert [word for word in words if word.isdigit()] == values
        assert words.count("x") == page.locator("table:visible").count() >= tables
        assert page.evaluate(OVERFLOWING) == []


def test_folding_keeps_every_column_in_order_beside_the_row_names():
    rng = random.Random(1)
    for _ in range(200):
        widths = tuple(rng.uniform(1, 10) for _ in range(rng.randint(1, 14)))
        bands = folded(widths, 24, firsts_repeat=False)
        assert {band[0] for band in bands} == {0}
        assert [column for band in bands for column in band[1:]] == [*range(1, len(widths))]
        assert all(sum(widths[column] for column in band) <= 24 for band in bands)


@pytest.mark.parametrize(
    ("markdown", "pseudo"), [("$${}$$", "::after"), ("| a |\n|---|\n| {} |", "::before")]
)
def test_only_what_cannot_fit_is_marked_as_scrolling(phone, markdown, pseudo):
    body = "".join(html.to_html(markdown.format(text)) for text in ("x", "x" * 90))
    phone.set_content(page_around("Wide", body))
    cues = f"""[...document.querySelectorAll('.step, .scroll')]
        .map(box => getComputedStyle(box, '{pseudo}').content)"""
    phone.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert phone.evaluate(cues) == ["none", '"← ··· →"']


@pytest.mark.parametrize("forced", ["colours", "dark mode"])
def test_a_figure_stays_dark_on_white(phone, forced):
    if forced == "colours":
        phone.emulate_media(forced_colors="active", color_scheme="dark")
    else:
        session = phone.context.new_cdp_session(phone)
        session.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    figure = Figure((Layer("points", (1, 2), (1, 3)),))
    phone.set_content(page_around("Figure", html.blocks_html((figure,))))

    def darkest_and_median(selector):
        png = b64encode(phone.locator(selector).screenshot()).decode()
        return phone.evaluate(GREY_LEVELS, f"data:image/png;base64,{png}")

    ink, ground = darkest_and_median("figure svg")
    assert ink < 80
    assert ground == 255
    phone.locator("svg").evaluate("svg => svg.style.visibility = 'hidden'")
    assert darkest_and_median("main")[1] < 40
