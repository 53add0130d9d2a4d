from types import SimpleNamespace

import pytest

from qbank.exams.export import draw_quiz
from qbank.exams.plan import plan_exam
from qbank.exams.spec.exam_file import parse_exam
from qbank.questions.template.bank import Bank
from qbank.render.lms.canvas import to_canvas
from qbank.render.lms.differences import described
from qbank.render.lms.moodle import to_moodle
from qbank.render.lms.spool import spooling
from qbank.workers import Workers
from tests.render.lms.readers import read_canvas, read_moodle


def _exported(text, bank, variants):
    file = parse_exam(f'seed = 5\ntitle = "Test"\n{text}', "exam.toml")
    with Workers() as workers, spooling() as spool:
        quiz = draw_quiz(file, plan_exam(file, bank), variants, workers)
        return SimpleNamespace(
            exported=[drawn.rebuilt() for group in quiz.groups for drawn in group.variants],
            moodle=read_moodle(b"".join(to_moodle(quiz, spool, workers).whole)),
            canvas=read_canvas(b"".join(to_canvas(quiz, spool, workers))),
            moodle_notes=described(quiz, "moodle"),
            canvas_notes=described(quiz, "canvas"),
        )


@pytest.fixture
def exported(bank):
    """An exam's variants, and both of its exports as read back."""
    return lambda text, variants=1: _exported(text, bank, variants)


@pytest.fixture
def own(tmp_path):
    """The same for a question of the test's own."""

    def export(declaration, text="Text.", entry=""):
        folder = tmp_path / "templates" / "course"
        folder.mkdir(parents=True, exist_ok=True)
        source = f'+++\ntitle = "A <b> & ]]> c/d"\n{declaration}\n+++\n{text}\n'
        (folder / "own.md").write_text(source, encoding="utf-8")
        return _exported(f'[[question]]\nuse = "own"\n{entry}', Bank(tmp_path), 1)

    return export


@pytest.fixture(scope="session")
def whole_bank(bank):
    """For every built-in question: a variant, its Moodle question and its Canvas items."""
    found = []
    for start in range(0, len(bank.ids), 200):
        entries = (f'[[question]]\nuse = "{id}"\n' for id in bank.ids[start : start + 200])
        done = _exported("".join(entries), bank, 1)
        for number, (exported, question) in enumerate(
            zip(done.exported, done.moodle, strict=True), 1
        ):
            items = [item for item in done.canvas[0].items if item.title.startswith(f"{number}.")]
            found.append((exported, question, items))
    assert [exported.variant.template.id for exported, _, _ in found] == list(bank.ids)
    return found
