from datetime import timedelta

import pytest

from qbank.drill.history import History
from qbank.drill.mock.sitting import stated_minutes
from qbank.drill.terminal import Terminal
from qbank.exams.spec.exam_file import ready_papers
from tests.drill.learner import flat, run

pytestmark = pytest.mark.usefixtures("course")


def test_nothing_is_marked_until_the_end():
    output = run("mock exam.toml", "0.375", "0.750", "hint", "finish")
    session, afterwards = output.split("› finish")
    assert not any(word in session for word in ("✓", "✗", "odds", "0.273", "Part over whole"))
    # The odds are wrong and their double follows through: 2 of 4, and none of Part B's 4.
    assert "Score: 2 of 8 (25%)" in afterwards
    assert "These are the odds." in afterwards and "Solution" in afterwards
    assert "toys: 4 marks lost\n  qbank quiz" in afterwards


def test_going_back_changes_an_answer_and_enter_keeps_one():
    output = run("mock exam.toml", "0.9", "0.545", "go 1", "3/11", "", "back", "list", "go 9")
    assert "You answered 0.9. Enter keeps it." in output and "Read as 0.27272727." in output
    assert "1a:3/11  1b:0.545" in output and "run from 1a to 4c" in output
    assert "Score: 4 of 8" in output
    assert [answer.typed for answer in History().read()[0].answers] == ["3/11", "0.545"]


def test_a_cleared_answer_is_blank_and_an_unreadable_one_is_asked_again():
    output = run("mock exam.toml", "eh", "0.273", "back", "clear", "finish")
    assert "could not be read" in output and "Score: 0 of 8" in output
    assert History().read() == ()


def test_the_best_two_of_three_count_with_a_self_marked_essay():
    lines = (":skip", "skip", "Because.", "finish", "points 1")
    output = flat(run("mock exam.toml", *lines))
    assert "Answer any 2 of these 3" in output and "4 not counted Pairs" in output
    assert "Score: 3.5 of 8" in output  # the term's 2 marks, and three quarters of the essay's 2


def test_an_answer_after_the_bell_does_not_count(clock, monkeypatch):
    read = Terminal.read

    def slowly(terminal, prompt):
        clock.time += timedelta(minutes=15)
        return read(terminal, prompt)

    monkeypatch.setattr(Terminal, "read", slowly)
    output = run("mock exam.toml", "0.273", "0.545")
    assert "[20 min]" in output and "[5 min]" in output and "too late" in output
    assert "Score: 2 of 8" in output


def test_only_the_students_seed_repeats_a_paper(course):
    (course / "own.toml").write_text('title = "T"\nseed = 1\n[[question]]\nuse = "kappa"\n')
    assert run("mock own.toml --seed 4") == run("mock own.toml --seed 4")
    assert len({run("mock own.toml") for _ in range(3)}) > 1


def test_a_ready_paper_is_the_default():
    assert "midterm" in ready_papers()
    assert "Score: 0 of" in run("mock", "finish")


@pytest.mark.parametrize(
    ("duration", "minutes"),
    [(45, 45), ("1 hour", 60), ("1.5 Hours", 90), ("2h 15min", 135), ("an afternoon", 0), ("", 0)],
)
def test_the_time_allowed_is_read_from_the_paper(duration, minutes):
    assert stated_minutes(duration) == minutes


def test_asking_for_a_hint_is_not_taken_down_as_a_term():
    assert "no command 'hint' here" in run("mock exam.toml", "go 2", "hint", "finish")
    assert History().read() == ()


def test_the_advice_can_be_followed_from_another_folder(course, monkeypatch):
    monkeypatch.chdir(course / "templates")
    advice = run("mock ../exam.toml", "finish").split("  qbank ")[-1].splitlines()[0]
    assert "A share" in run(advice.replace('"', ""))


def test_writing_stops_at_the_bell(clock, monkeypatch):
    lines = iter(["go 3", "In time.", "Too late.", "none"])

    def typed(terminal, prompt):
        terminal.interactive = True
        line = next(lines, "quit")
        clock.time += timedelta(hours=line == "Too late.")
        return line

    monkeypatch.setattr(Terminal, "read", typed)
    assert "too late to count" in run("mock exam.toml")
    assert [answer.typed for answer in History().read()[0].answers] == ["In time."]


def test_a_paused_paper_resumes_with_its_answers_place_and_clock(course, clock, monkeypatch):
    read = Terminal.read

    def three_minutes_a_line(terminal, prompt):
        clock.time += timedelta(minutes=3)
        return read(terminal, prompt)

    monkeypatch.setattr(Terminal, "read", three_minutes_a_line)
    assert "with 14 minutes left" in run("mock exam.toml", "0.273", "pause")
    clock.time += timedelta(days=2)
    (course / "templates" / "toys" / "share.md").unlink()
    output = run("mock --resume", "0.545", "finish")
    assert "1a:0.273" in output and "[14 min]" in output and "Score: 4 of 8" in output
    (attempt,) = History().read()
    assert [answer.typed for answer in attempt.answers] == ["0.273", "0.545"]
    assert "no unfinished mock" in run("mock --resume", code=1)


def test_a_new_paper_leaves_an_unfinished_one_alone():
    run("mock exam.toml", "0.273", "pause")
    assert "unfinished paper" in run("mock exam.toml", "finish")
    assert "Score: 2 of 8" in run("mock --resume", "finish")


def test_questions_never_seen_are_no_weakness():
    output = flat(run("mock exam.toml", "0.273", "0.545", "finish"))
    assert "3 not seen An essay" in output and "worth 2 marks were never seen" in output
    assert "toys: 2 marks lost qbank quiz word" in output and "quiz word essay" not in output
