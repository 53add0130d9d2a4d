from fractions import Fraction

import pytest

from qbank.grading.results import PartResult, StudentResult


@pytest.fixture
def part():
    def make(label, score, **fields):
        usual = {
            "question": f"question-{label[:-1]}",
            "name": f"part-{label[-1]}",
            "status": "correct" if score else "wrong",
            "kind": "number",
            "max": Fraction(1),
        }
        return PartResult(
            label=label,
            number=int(label[:-1]),
            typed="",
            value=None,
            score=Fraction(score),
            **usual | fields,
        )

    return make


@pytest.fixture
def student():
    def make(id, parts, name="", sheet=""):
        counted = [part for part in parts if part.counts]
        score = sum((part.score for part in counted), Fraction(0))
        most = sum((part.max for part in counted), Fraction(0))
        return StudentResult(str(id), name, sheet, score, most, tuple(parts))

    return make
