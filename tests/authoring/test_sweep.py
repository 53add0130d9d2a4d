"""`check` finds each kind of fault, and reports what an author needs to tune a question."""

import pytest
from click.testing import CliRunner

from qbank.authoring.sweep import sweep
from qbank.cli import cli

SQUARE = 'ask = ["area"]\ngiven.width = "integer(1, 4)"\nstep.area = "width**2"\n'


def test_variety_rejections_ranges_and_collisions(written):
    doubled = 'mistake.doubled = { area = "2 * width", say = "Square it." }'
    found = sweep(written(SQUARE + doubled, "<< width >>").source, 200)
    # Only a width of 2 has 2w = w², so a quarter of the draws go and three variants remain.
    assert (found.fault, found.distinct, found.ranges) == ("", 3, {"area": (1, 16)})
    assert [(why.key, why.reason) for why in found.rejected] == [
        ("mistake.doubled", "the mistake 'doubled' cannot be told from the key on area")
    ]
    assert found.rejection_rate == pytest.approx(0.25, abs=0.08)


@pytest.mark.parametrize(
    ("more", "text", "solution", "fault"),
    [
        ("", "One.\n\n$\\frax{1}{2}$", "", "templates/own.md:9:"),
        ('step.x = { is = "2 * width", or = ["width"] }', "Text.", "", "gives another value"),
        ("", "Text.", "One.\n$\\sqr{2}$", "solutions/own.md:2:"),
        ('step.x = "1 / (width - width)"', "Text.", "<< x >>", "undefined value"),
        (
            'mistake.m = { area = "0", say = "No.", when = "width > 9" }',
            "<< width >>",
            "",
            "no draw",
        ),
        (r"step.x = { is = '1', symbol = '\alpha' }", r"$\alpha = 2.", "", "own.md:8: '$"),
        (r"step.x = { is = '1', symbol = '\alpha' }", r"$\alhpa = << width >>$", "", "own.md:8:"),
    ],
)
def test_faults(written, more, text, solution, fault):
    assert fault in sweep(written(SQUARE + more, text, solution).source, 100).fault


def test_a_mistake_that_marking_would_not_name_comes_with_a_remedy(written):
    # The mistake gives "B" for a later label, which could be a guess, unless `shows` names it.
    declaration = """ask = ["side"]
given.x = "integer(3, 9)"
step.score = "2 * x"
step.side = { is = "'A' if score > 0 else 'B'", kind = "label", options = "['A', 'B']" }
mistake.sign = { score = "-2 * x", say = "Mind the sign."%s }"""
    fault = sweep(written(declaration % "", "<< x >>").source, 5).fault
    assert "who types 'B' would not be told" in fault
    assert "`shows`" in fault
    assert not sweep(written(declaration % ', shows = ["side"]', "<< x >>").source, 5).fault


def test_a_list_of_the_wrong_kind_is_said_to_be_split(written):
    declaration = 'ask = ["ends"]\nstep.ends = { is = "[0.44, 0.56]", kind = "integer" }'
    fault = sweep(written(declaration).source, 2).fault
    assert "its list holds 0.44. A list becomes one part for each element" in fault


def test_a_class_must_get_the_same_parts(written):
    uneven = 'ask = ["y"]\ngiven.x = "integers(1, 9, integer(2, 4))"\nstep.y = "2 * x"'
    assert "under `alike`" in sweep(written(uneven).source, 20).fault


def test_a_fault_fails_the_command_but_not_the_other_questions(tmp_path):
    (tmp_path / "templates").mkdir()
    for id, declaration in (("sound", SQUARE), ("faulty", SQUARE.replace("width**", "widht**"))):
        (tmp_path / "templates" / f"{id}.md").write_text(
            f'+++\ntitle = "T"\n{declaration}+++\n<< width >>'
        )
    result = CliRunner().invoke(cli, ["check", str(tmp_path), "--variants", "5"])
    assert result.exit_code == 1
    assert "faulty.md:5: step.area" in result.stdout
    assert "ok    sound" in result.stdout


def test_a_given_that_the_student_is_never_told(written):
    assert (
        "own.md:4: given.width: the question never shows" in sweep(written(SQUARE).source, 2).fault
    )
    for text in ("<< calc('2 * width') >>", "<< around >>"):
        assert not sweep(written(SQUARE + 'step.around = "4 * width"', text).source, 2).fault


def test_an_option_offered_twice(written):
    options = '{ text = "A", right = true, why = "." }, { text = "A", why = "." }'
    fault = sweep(written(f'kind = "concept"\noption = [{options}]').source, 1).fault
    assert "'A' is offered twice" in fault


def test_keys_that_repeat_are_reported_though_the_givens_differ(tmp_path):
    # A class shares n, and its key is n or n + 1, whatever x is.
    (tmp_path / "odd.md").write_text(
        '+++\ntitle = "T"\nask = ["y"]\ngiven.n = { draw = "choice([10, 20])", alike = true }\n'
        'given.x = "integer(1, 10**9)"\nstep.y = "n + x % 2"\n+++\n<< n >> << x >>'
    )
    said = CliRunner().invoke(cli, ["check", str(tmp_path / "odd.md")]).stdout
    assert "100 distinct of 100" in said
    assert "a class of 10 gets 2 different keys (4 in all)" in said


@pytest.mark.parametrize(
    "text",
    ["When n << p, why?", "If $n << p$\n\nand << width >>", "Is n << p or n >> p?", "So n << p"],
)
def test_much_less_than_is_told_how_to_be_written(written, text):
    fault = sweep(written(SQUARE, text).source, 1).fault
    assert "own.md:7:" in fault and r"$n \ll p$" in fault
