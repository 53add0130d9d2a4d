from fractions import Fraction
from importlib import import_module
from pkgutil import walk_packages

import pytest

import qbank.solver
from qbank.errors import TemplateError
from qbank.questions.language.random import RANDOM
from qbank.questions.solve import solve_with


def test_no_two_functions_share_a_name():
    modules = (import_module(m.name) for m in walk_packages(qbank.solver.__path__, "qbank.solver."))
    names = [name.rstrip("_") for m in modules for name in getattr(m, "__all__", ())] + [*RANDOM]
    assert len(names) == len(set(names))


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "course_maths.py").write_text(
        "from fractions import Fraction\n"
        "def third(x): return Fraction(x) / 3\n"
        "def rough(x): return x / 3\n"
    )
    info = tmp_path / "course_maths-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: course-maths\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[qbank.functions]\nthird = course_maths:third\nrough = course_maths:rough\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_an_installed_package_adds_functions_which_must_be_exact(installed, written):
    question = 'ask = ["y"]\ngiven.x = "1"\nstep.y = "%s(x)"'
    assert solve_with(written(question % "third"), {"x": 2}).variant.parts[0].value == Fraction(
        2, 3
    )
    with pytest.raises(TemplateError, match="float, not an exact number"):
        solve_with(written(question % "rough"), {"x": 2})
