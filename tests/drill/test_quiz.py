import re
from collections import Counter
from datetime import timedelta
from fractions import Fraction

import pytest

from qbank.drill.history import History, data_folder
from qbank.questions.template.bank import Bank
from qbank.questions.variant.draw import draw_variant
from tests.drill.learner import SHARE, flat, run

pytestmark = pytest.mark.usefixtures("course")


def asked(output):
    return re.findall(r"^(\S+) · \S+ · (?:easy|medium|hard) · ", output, re.MULTILINE)


def log():
    return [(a.part, a.typed, a.status) for attempt in History().read() for a in attempt.answers]


def test_a_seeded_quiz_has_the_numbers_of_show_and_then_fresh_ones():
    shown = run("show confusion-matrix --seed 5")
    quiz = run("quiz confusion-matrix --seed 5 --count 2", "skip", "skip")
    cells = re.compile(r"│ +(\d+) +│ +(\d+) +│")
    assert len(cells.findall(shown)) == 2
    assert cells.findall(quiz)[:2] == cells.findall(shown) != cells.findall(quiz)[2:]


def test_answers_worked_from_the_screen_earn_full_marks():
    first = run("quiz confusion-story --seed 2")
    given = draw_variant(Bank().get("confusion-story"), "2")
    positives, negatives, tp, tn = (given.givens[n] for n in ("positives", "negatives", "tp", "tn"))
    assert all(str(number) in first for number in (positives, negatives, tp, tn))
    fn, fp = positives - tp, negatives - tn
    worked = {
        "fn": fn,
        "fp": fp,
        "accuracy": Fraction(tp + tn, positives + negatives),
        "precision": Fraction(tp, tp + fp),
        "recall": Fraction(tp, positives),
        "f1": Fraction(2 * tp, 2 * tp + fp + fn),
    }
    answers = [worked.get(part.name, part.answer) for part in given.parts]
    assert "(100%)" in run("quiz confusion-story --seed 2", *answers)


def test_a_script_of_right_answers_gets_through_the_whole_bank_quiz(course):
    command, bank, seen = "quiz --count 9 --seed 3", Bank(course), Counter()
    ids = asked(run(command, *["skip"] * 9))
    answers = []
    for id in ids:
        answers += [p.answer for p in draw_variant(bank.get(id), "3", occurrence=seen[id]).parts]
        seen[id] += 1
    output = run(command, *answers)
    assert len(ids) == 9 and asked(output) == ids
    assert f"Score: {len(answers)} of {len(answers)} (100%)" in output
    assert run(command, *answers) == output  # though there is now a history


def test_piped_answers_are_echoed_and_arithmetic_is_shown_as_read():
    output = run("quiz share", "3/(3+8)", "54.5%")
    assert "3 decimal places › 3/(3+8)\n✓ Right. Read as 0.272727." in output
    assert "Solution" in output and "Score: 2 of 2" in output


def test_the_calculator_help_and_unreadable_input_cost_nothing():
    output = run("quiz share", "?", "= 3/8", "calc 2^10", "= 1/0", "eh", "", "0.273", "0.545")
    assert "= 0.375\n" in output and "= 1024\n" in output and "cannot be worked out" in output
    assert "costs nothing" in output and "submits nothing" in output
    assert log() == [("share", "0.273", "correct"), ("double", "0.545", "correct")]


def test_a_named_mistake_earns_a_second_try_but_the_first_counts():
    output = run("quiz share", "0.375", "0.273", "0.545")
    assert "These are the odds." in output and "You gave the odds." in output
    assert "0.273" not in output.split("› 0.273")[0]
    assert "Score: 1 of 2" in output


def test_a_kept_wrong_answer_is_followed_through():
    assert "Score: 1 of 2" in run("quiz share", "0.375", "next", "0.750")
    assert log()[-1] == ("double", "0.750", "follow-through")


def test_once_the_key_is_shown_later_parts_are_worked_from_it():
    output = run("quiz share", "0.4", "0.375", "0.750", "0.545")
    assert "The answer is 0.273." in output and "builds on your earlier slip" in output
    assert log()[2:] == [("double", "0.545", "correct")]


def test_hints_climb_and_are_recorded():
    output = run("quiz share", "hint", "hint", "hint", "hint", "0.273")
    hints = re.findall(r"Hint \d of 3\. (.*)", output)
    assert hints[0] == "Part over whole." and "total" in hints[1] and "11" in hints[2]
    assert "no more hints" in output
    assert History().read()[0].answers[0].hints == 3


def test_steps_find_the_first_slip_and_carry_no_marks():
    output = run("quiz share", "0.25", "steps", "12", "0.273", "0.545")
    assert "This is the first slip.\n  The answer is 11." in output
    assert "Score: 1 of 2" in output
    assert "Every step is right" in run("quiz share", "0.25", "steps", "11")


def test_skip_records_nothing_but_solution_counts_as_not_knowing():
    assert "Nothing was marked" in run("quiz share", "skip")
    assert log() == []
    assert "Score: 1 of 2" in run("quiz share", "0.273", "solution")
    assert log()[-1] == ("double", "", "blank")


def test_another_returns_to_the_question_last_answered():
    output = run("quiz share pairs", "0.273", "0.545", "another", "skip", "skip")
    assert asked(output) == ["share", "pairs", "share", "pairs"]
    assert "Question 3 of 3" in output


@pytest.mark.parametrize("ending", [(), ("quit",)])
def test_parts_of_an_unfinished_question_are_saved(ending):
    assert "1 of 1, unfinished" in run("quiz share", "0.273", *ending)
    assert log() == [("share", "0.273", "correct")]


def test_a_term_that_is_also_a_command_is_an_answer():
    assert "Score: 1 of 1" in run("quiz word", "Skip")
    assert "Nothing was marked" in run("quiz word", ":skip")


def test_a_matching_question_lists_its_options_once():
    assert run("quiz pairs", "quit").count("Miaow") == 1


def test_a_figure_is_drawn_and_opens_in_the_browser(monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert "┤" in run("quiz word", "open")
    page = data_folder() / "question.html"
    assert opened == [page.resolve().as_uri()]
    assert "<svg" in page.read_text(encoding="utf-8")
    assert "It jumps" not in page.read_text(encoding="utf-8")


def test_written_answers_are_self_marked_without_swallowing_the_next_answer():
    assert "3 of 4 marks" in run("quiz essay", "Because.", "points 1")
    assert History().read()[0].marks == 0.75
    assert "Score: 1 of 1" in run("quiz essay word", "Because.", "skip")
    assert ("answer", "Because.", "pending") in log()


def test_a_pipe_gets_written_questions_only_by_asking():
    assert "essay" not in asked(run("quiz toys --count 5", *[":skip"] * 5))
    assert asked(run("quiz toys --kind written --count 1")) == ["essay"]


def test_filters():
    assert set(asked(run("quiz toys --difficulty easy --count 2", "skip"))) == {"share"}
    assert asked(run("quiz share --minutes 9 --seed 1", *["skip"] * 5)) == ["share"] * 2
    assert "no hard question in toys" in run("quiz toys --difficulty hard", code=1)
    assert "Did you mean 'kappa'?" in run("quiz kapa", code=1)


def test_a_bank_elsewhere(course, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert asked(run(f"quiz share --bank {course}")) == ["share"]


def test_a_recurring_mistake_brings_another_question_and_a_draw_that_exposes_it(course, clock):
    # Only half of this question's draws allow the mistake.
    twin = SHARE.replace("choice([3])", "choice([3, 5])").replace('"easy"', '"hard"')
    twin = twin.replace("say =", 'when = "x == 5", say =')
    (course / "templates" / "toys" / "twin.md").write_text(twin, encoding="utf-8")
    for _ in range(2):
        run("quiz share", "0.375")
    clock.time += timedelta(minutes=1)
    for _ in range(6):
        output = flat(run("quiz toys --count 1"))
        assert "twin · toys" in output and "you gave the odds" in output and "5 red" in output


def test_a_removed_question_does_no_harm(course, clock):
    run("quiz share", "0.375", "0.375")
    run("quiz share", "0.375")
    (course / "templates" / "toys" / "share.md").unlink()
    clock.time += timedelta(days=1)
    assert "share" not in asked(run("quiz toys --count 3", *[":skip"] * 3))
    assert "You gave the odds" in run("progress")


def test_a_faulty_question_is_left_out_unless_it_was_named(course):
    broken = SHARE.replace("x + y", "x + z")
    (course / "templates" / "toys" / "share.md").write_text(broken, encoding="utf-8")
    # The order is random, so two questions could be asked before the faulty one came up.
    output = run("quiz toys --count 3", *[":skip"] * 3)
    assert "left out" in output and set(asked(output)) == {"pairs", "word"}
    assert "share.md" in run("quiz share", code=1)


def test_typed_text_stays_text():
    output = run("quiz word", "\x1b[2J[bold]" + "x" * 50_000, "[red]dense")
    assert "\x1b" not in output and "[red]dense" in output
    assert "too long" in output


def test_hints_never_rule_out_the_last_wrong_option():
    part = draw_variant(Bank().get("which-metric"), "1").parts[0]
    wrong = [option.letter for option in part.options if not option.right]
    output = run("quiz which-metric --seed 1", wrong[-1], "hint", "hint")
    assert "Hint 1 of 1" in output and "no more hints" in output


@pytest.mark.parametrize("paper", ["midterm", "exam.toml"])
def test_a_paper_is_pointed_to_mock(paper):
    assert f"qbank mock {paper}" in flat(run(f"quiz {paper}", code=1))


@pytest.mark.parametrize("word", ["svm", "SVMs", "clustering", "kmeans", "naive-bayes"])
def test_a_subject_or_a_word_just_starts(word):
    assert "Question 1 of" in run(f"quiz {word}", "quit")


def test_a_subject_is_not_every_question_that_mentions_it(bank):
    assert "svm-margin" in bank.about("svm") and "grid-search" not in bank.about("svm")
    assert "Did you mean 'svm'" in run("quiz svmm", code=1)


def test_named_questions_come_before_a_topics():
    assert "Question 1 of 10: A share" in run("quiz evaluation share", "quit")


def test_a_vector_answers_its_parts_in_the_quiz_and_the_mock(course):
    (course / "templates" / "toys" / "pair.md").write_text(
        '+++\ntitle = "A pair"\nask = ["both"]\ngiven.x = "choice([3])"\n'
        'step.both = { is = "[x, 2 * x]", name = "item" }\n+++\nTake << x >>.\n'
    )
    (course / "pair.toml").write_text('title = "T"\n[[question]]\nuse = "pair"\n')
    assert "Score: 2 of 2" in run("quiz pair", "(3, 6)")
    assert "Score: 1 of 2" in run("quiz pair", "(4, 6)", "3")
    output = run("mock pair.toml", "(3, 6)", "finish")
    assert "Read as 3 for 1a, 6 for 1b." in output and "Score: 2 of 2" in output


def test_a_span_of_points_in_self_marking():
    output = run("quiz essay", "Because.", "points 2-1", "points 1-3", "points 1-2")
    assert output.count("Give numbers from 1 to 2") == 2 and "yourself 4 of 4" in output


def test_a_few_cards_are_each_asked_once(course):
    (course / "deck.txt").write_text("ReLU\tmax(0, x)\nSVM\tSupport vector machine\n")
    run("import deck.txt")
    output = run("quiz deck", *["skip"] * 10)
    assert len(asked(output)) == len(set(asked(output))) == 2


@pytest.mark.parametrize(
    ("question", "earlier", "bookkeeping"),
    [("k-medoids", 1, r"joining = \d"), ("dbscan", 3, r"max\("), ("kmeans", 8, r"rounds = \d")],
)
def test_hints_for_a_count_show_no_bookkeeping(question, earlier, bookkeeping):
    output = run(f"quiz {question} --seed 11", *["next"] * earlier, *["hint"] * 4, "skip")
    assert "Hint 2 of" in output
    assert not re.search(bookkeeping, output)


def test_solve_names_what_it_left_out_in_words():
    output = run("solve decision-tree X=[[a,p],[b,p],[a,q]] labels=[yes,no,yes]")
    assert re.search(r"Left out: .*class.*\. To include, give query=", output)


def test_the_summary_gives_a_written_answer_in_its_rubrics_marks():
    output = run("quiz essay", "Because.", "points 1")
    claimed = output.split("You gave yourself ")[1].split(" marks")[0]
    assert claimed.endswith(" of 4") and f"Score: {claimed} (" in output
