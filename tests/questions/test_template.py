"""An author's faults are reported with their file, line and likely remedy."""

import pytest

from qbank.errors import QbankError, TemplateError
from qbank.questions.template.bank import Bank
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import question_text, solution_text

SOUND = 'ask = ["area"]\ngiven.width = "integer(2, 9)"\nstep.area = "width**2"\n'


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('step.side = "widht * 4"', r"own.md:6: step.side: 'widht'.*Did you mean 'width'"),
        ('step.a = "b"\nstep.b = "a"', r"own.md:6: .*circle: a needs b needs a"),
        ('step.side = { is = "1", symbl = "s" }', r"own.md:6: .*Did you mean 'symbol'"),
        ('step.side = { is = "1", kind = "cuont" }', r"own.md:6: .*Did you mean 'count'"),
        ('step.side = "integer(1, 2)"', r"own.md:6: .*only a given"),
        ('dificulty = "easy"', r"own.md:6: .*Did you mean 'difficulty'"),
        ('mistake.m = { aera = "1", say = "No." }', r"own.md:6: .*Did you mean 'area'"),
        ('mistake.m = { area = "1" }', r"own.md:6: .*needs the key `say`"),
        ('good = ["width > 9"]', r"own.md:6: good: none of 2,000 draws.*width > 9"),
        ('mistake.m = { area = "width * width", say = "No." }', "'m' cannot be told from the key"),
        ('step.width = "1"', "declared twice"),
        ('step.side = "\\sqrt"', "line 6.*single quotes"),
    ],
)
def test_a_faulty_declaration(written, more, message):
    with pytest.raises(TemplateError, match=message):
        draw_variant(written(SOUND + more), "1")


LONG = "<% set r = range(9999) %>"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("One.\n<< widht >>", r"own.md:8: there is no name 'widht'. Did you mean 'width'"),
        ("<< width | fixd(2) >>", r"own.md:7: .*Did you mean 'fixed'"),
        ("<< tabel([], []) >>", "Did you mean 'table'"),
        ("<< work >>", r"'work' is a function, and needs brackets: work\(...\)"),
        ("<< width(2) >>", "'width' is a value, and takes no brackets"),
        ("<% if width %>", "own.md:7: .*endif"),
        ("<< width.__class__ >>", "no field"),
        ("<< ''.join(['a']) >>", "no field"),
        ("<< call_work.__self__ >>", "no field"),
        ("<< self.__init__ >>", "no field"),
        ("<< width | attr('real') >>", "no filter"),
        ("<% include 'other.md' %>", "not allowed"),
        ("<< 9 ** 99999999 >>", "not allowed"),
        ("<< 'a' * 999999999 >>", "not text"),
        (
            "<% for a in range(9999) %><% for b in range(9999) %>x<% endfor %><% endfor %>",
            "too much",
        ),
        ("<% set a = 'xx' %>" + "<% set a = a ~ a %>" * 60, "too much"),
        (
            "<% set a = 'xx' %>" + "<% set b %><< a >><< a >><% endset %><% set a = b %>" * 60,
            "too much",
        ),
        (LONG + "<< " + " ~ ".join(["r"] * 100) + " >>", "too much"),
        ("<% set a = [1] %>" + "<% set a = [[a], {1: [a]}] %>" * 60, "too much"),
        ("<< 'half' | percent >>", "'half' is not a number"),
        ("<% set a = [1] %>" + "<% set a = [a, a] %>" * 60, "too much"),
        *(
            (f"{LONG}<% for a in r %><% set b = {search} %><% endfor %>", "too much")
            for search in ("r | max", "-1 in r", "r[1:]", "1 is in r")
        ),
        ("<% for a in range(9999) %>More words.<% endfor %>", "over 100,000 characters"),
        ("<< 1e999 >>", "too large"),
    ],
    ids=lambda text: text[:30],
)
def test_faulty_or_runaway_text(written, text, message):
    with pytest.raises(TemplateError, match=message):
        question_text(draw_variant(written(SOUND, text), "1"))


def test_a_fault_in_the_solution_names_that_file(written):
    with pytest.raises(TemplateError, match=r"solutions/own.md:2: .*Did you mean 'area'"):
        solution_text(draw_variant(written(SOUND, solution="So:\n<< work('aera') >>"), "1"))


def test_latex_braces_survive(written):
    text = question_text(draw_variant(written(SOUND, r"$\frac{{a}}{2}$ << 1 / 4 >>"), "1"))
    assert text == r"$\frac{{a}}{2}$ 0.25"


def test_decimals_in_text_compare_exactly(written):
    text = "<< 1 / 10 == 0.1 >> << calc('sqrt(2)') > 1.4 >>"
    assert question_text(draw_variant(written(SOUND, text), "1")) == "yes yes"


def test_a_course_adds_to_and_replaces_the_bank(tmp_path):
    folder = tmp_path / "templates" / "geometry"
    folder.mkdir(parents=True)
    for id in ("square", "kappa"):
        text = f'+++\ntitle = "Mine"\n{SOUND}+++\nText.'.replace("\n", "\r\n")
        (folder / f"{id}.md").write_bytes(text.encode("utf-8-sig"))
    bank = Bank(tmp_path)
    assert bank.named("geometry") == ("kappa", "square")
    assert bank.get("kappa").title == bank.entries("square")[0].title == "Mine"
    with pytest.raises(QbankError, match="Did you mean 'square'"):
        bank.get("sqare")


def test_a_link_cannot_read_outside_its_bank(tmp_path):
    bank = tmp_path / "bank"
    for folder in ("templates", "solutions"):
        (bank / folder).mkdir(parents=True)
    (tmp_path / "private.txt").write_text("private")
    (bank / "templates" / "square.md").write_text(f'+++\ntitle = "Mine"\n{SOUND}+++\nText.')
    try:
        (bank / "solutions" / "square.md").symlink_to(tmp_path / "private.txt")
    except OSError:
        pytest.skip("needs symbolic links")
    with pytest.raises(TemplateError, match="links outside its bank"):
        Bank(bank).get("square")
