"""Imports run one way."""

import re
from pathlib import Path

import pytest

import qbank

LAYERS = ["solver", "questions", "marking", "render", "exams", "authoring", "drill", "cli"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_those_above_it(layer):
    paths = (Path(qbank.__file__).parent / layer).rglob("*.py")
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    used = set(re.findall(r"(?:from|import) qbank\.(\w+)", source))
    assert used
    assert used <= {"errors", "files", *LAYERS[: LAYERS.index(layer) + 1]}
