"""Derived mistakes and charging a slip once. Each wrong answer is worked out here in floats."""

import math
import random
from dataclasses import replace
from fractions import Fraction

import pytest

import qbank
from qbank.marking.mark import mark_question
from qbank.marking.slips import search, tracer
from qbank.questions.rules import Rules
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Setting

SHORT = """
ask = ["spread", "ratio", "score"]
given.x = "[47, 82, -19, 63]"
given.base = "731"
given.extra = "58"
step.spread = "sqrt(sum(x**2))"
step.ratio = "extra / (base + extra)"
step.score = "spread * ln(base / 7)"
"""
SQUARES = 47**2 + 82**2 + 19**2 + 63**2
MATRIX = {"tp": 540, "fp": 150, "fn": 110, "tn": 217}


def three(x):
    return f"{x:.3f}"


def statuses(marks, *names):
    return " ".join(marks[name].status for name in names)


@pytest.fixture(scope="module")
def short(written):
    return draw_variant(written(SHORT), "1")


@pytest.mark.parametrize(
    ("part", "typed", "mistake", "says"),
    [
        ("spread", three(math.sqrt(SQUARES - 82**2 + 28**2)), "miscopied", "82 as 28"),
        ("spread", three(math.sqrt(SQUARES - 63**2)), "term", "term 4"),
        ("spread", three(math.sqrt(SQUARES - 2 * 19**2)), "squares", "negative"),
        ("spread", three(math.sqrt(SQUARES + 100)), "misadded", "out by 100"),
        ("spread", str(SQUARES), "skipped-square-root", "square root"),
        ("spread", three(-math.sqrt(SQUARES)), "sign", "sign"),
        ("ratio", three((731 + 58) / 58), "reversed-quotient", "wrong way round"),
        ("ratio", three(58 / 731 + 58), "brackets", "brackets"),
        ("ratio", "58/(731+161)", "wrong-number", "has 161 where it needs the extra"),
        ("score", three(math.sqrt(SQUARES) * math.log10(731 / 7)), "log-base", "base 10"),
        ("score", three(math.sqrt(SQUARES) * math.log(58 / 7)), "neighbour", "the extra in place"),
    ],
)
def test_a_template_that_lists_no_mistakes_names_them(short, part, typed, mistake, says):
    mark = qbank.mark(short, {part: typed})[part]
    assert (mark.status, mark.mistake) == ("wrong", f"derived:{mistake}")
    assert says in mark.why and mark.did


def test_typed_working_shows_what_its_value_could_not(short):
    assert not qbank.mark(short, {"ratio": three(58 / 892)})["ratio"].why
    assert qbank.mark(short, {"ratio": "58/(731+161)"})["ratio"].why


def test_rounding_too_early_is_imprecise(short):
    mark = qbank.mark(short, {"score": three(math.sqrt(SQUARES) * 4.65)})["score"]  # ln is 4.6485
    assert (mark.status, mark.credit) == ("imprecise", Fraction(1, 2))
    assert "Rounded too early" in mark.why and "2 decimal places" in mark.why


@pytest.mark.parametrize(
    ("root", "status"), [(0.447, "correct"), (0.45, "imprecise"), (0.4466, "wrong")]
)
def test_a_value_inside_a_step_may_be_rounded_to_the_places_asked(written, root, status):
    source = 'ask = ["width"]\ngiven.x = "0.2"\nstep.width = "7 / sqrt(x)"'  # the root is 0.44721
    marks = qbank.mark(draw_variant(written(source), "1"), {"width": three(7 / root)})
    assert marks["width"].status == status


def test_a_step_rounded_to_zero_is_not_rounding_too_early(written):
    steps = 'ask = ["z"]\ngiven.a = "3"\nstep.b = "a / 700"\nstep.z = "2.345 + 100 * b"'
    assert qbank.mark(draw_variant(written(steps), "1"), {"z": "2.345"})["z"].credit == 0


def miscopied_base(variant):
    typed = {"ratio": three(58 / (371 + 58)), "score": three(math.sqrt(SQUARES) * math.log(53))}
    return qbank.mark(variant, typed)


def test_a_slip_made_again_is_repeated(short):
    marks = miscopied_base(short)
    assert statuses(marks, "ratio", "score") == "wrong repeated"
    assert marks["score"].credit == Fraction(1, 2) and "731 as 371" in marks["ratio"].why


def test_the_credit_for_a_repeat_is_the_exams(short):
    marks = miscopied_base(short.with_setting(Setting(rules=Rules(repeated=Fraction(1)))))
    assert (marks["ratio"].credit, marks["score"].credit) == (0, 1)


def test_an_older_sheet_keeps_its_marks_and_gains_the_reason(short):
    marks = miscopied_base(short.with_setting(replace(short.setting, wider_credit=False)))
    assert statuses(marks, "ratio", "score") == "wrong wrong" and marks["score"].why


def test_a_named_mistake_that_runs_through_five_parts_is_charged_in_full_once():
    chances = [0.83, 0.91, 0.94, 0.24, 0.85]
    variant = qbank.solve("log-loss", labels=[1] * 5, probabilities=chances)
    typed = {f"losses[{at}]": three(-math.log10(p)) for at, p in enumerate(chances)}
    assert statuses(qbank.mark(variant, typed), *typed) == "wrong" + " repeated" * 4


@pytest.mark.parametrize(
    "typed",
    [
        {"recall": "0.613", "tpr": "0.613"},
        {"fpr": "0.287", "tnr": "0.713"},
        {"recall": "0.613", "fnr": "0.387"},
    ],
)
def test_one_quantity_asked_twice_is_charged_once(typed):
    marks = qbank.mark(qbank.solve("confusion-matrix", **MATRIX), typed)
    assert sorted(marks[name].status for name in typed) == ["follow-through", "wrong"]


def test_a_part_follows_from_a_later_one(written):
    steps = 'ask = ["p", "q"]\ngiven.a = "31"\ngiven.b = "58"\n'
    steps += 'step.p = "a / (a + b)"\nstep.q = "b / (b + a)"'
    marks = qbank.mark(draw_variant(written(steps), "1"), {"p": "1 - 0.713", "q": "0.713"})
    assert statuses(marks, "p", "q") == "follow-through wrong"


def test_keys_that_are_equal_by_chance_do_not_follow_through():
    variant = qbank.solve("confusion-matrix", **MATRIX | {"fp": 110})
    marks = qbank.mark(variant, {"precision": "0.613", "recall": "0.613"})
    assert statuses(marks, "precision", "recall") == "wrong wrong"


@pytest.mark.parametrize(("held", "status"), [(97.1234, "follow-through"), (97.126, "wrong")])
def test_follow_through_from_digits_that_stayed_in_the_calculator(short, held, status):
    typed = {"spread": "97.123", "score": three(held * math.log(731 / 7))}
    assert qbank.mark(short, typed)["score"].status == status


@pytest.mark.parametrize(
    ("id", "givens", "part", "typed", "says"),
    [
        (
            "tf-idf",
            {"documents": 1000, "containing": [34], "log": "ln"},
            "idf[0]",
            "4.878",
            "base 2",
        ),
        ("outliers-iqr", {"x": [62, 50, 18, 38, 44, 46, 39, 34, 45, 43]}, "q3", "47", "n + 1"),
        ("regularised-cost", {"theta": [7, -0.3, 3, 3.3, -2.9]}, "squares", "11.39", "negative"),
        (
            "kappa",
            {"table": [[5, 10, 3], [4, 33, 4], [7, 3, 6]]},
            "kappa",
            "(0.59-0.42)/(1-0.42)",
            "too early",
        ),
        (
            "gradient-descent",
            {"x": [1, 3, 6], "y": [6, 10, 14], "theta": [4, 2.5]},
            "gradient[1]",
            "2.333",
            "multiply each error by the $x$",
        ),
    ],
)
def test_slips_in_the_bank(id, givens, part, typed, says):
    assert says in qbank.mark(qbank.solve(id, **givens), {part: typed})[part].why


def test_a_round_number_near_the_key_is_not_blamed_on_its_digits():
    variant = qbank.solve("feature-scaling", x=[33, 36, 49, 57, 55], treat_as="population")
    assert qbank.mark(variant, {"sd": "10"})["sd"].why == ""  # √(500/5), where the sum is 480


def test_a_subtraction_is_not_taken_for_a_range_when_it_is_right(written):
    variant = draw_variant(written('ask = ["z"]\nstep.z = "41 - 43.4"'), "1")
    found = [qbank.mark(variant, {"z": typed})["z"].status for typed in ("41-43.4", "41-45")]
    assert found == ["correct", "unreadable"]


def test_any_numbers_are_marked_and_few_get_a_reason(bank):
    """Numericals from the bank, answered at random and with the most awkward numbers."""
    luck, wrong, explained = random.Random(1), 0, 0
    numericals = [entry for entry in bank.entries() if entry.kind == "numerical"]
    for entry in luck.sample(numericals, 30):
        variant = draw_variant(bank.get(entry.id), "1")
        parts = [part for part in variant.parts if part.kind.numeric]
        for _ in range(3):
            typed = {p.name: three(float(p.number) * luck.uniform(0.5, 1.5)) for p in parts}
            marks = mark_question(variant, typed, with_accepted=False)
            wrong += sum(mark.status == "wrong" for mark in marks)
            explained += sum(mark.mistake is not None for mark in marks)
        awkward = ("0", "-1", "1e299", "1e-299", "1e90", "2/3", "sqrt(2)+1", "")
        marks = mark_question(variant, {part.name: luck.choice(awkward) for part in parts})
        assert len(marks) == len(variant.parts)
    assert explained < 0.04 * wrong


def test_an_exam_states_the_rule_and_reports_a_derived_mistake(tmp_path):
    exam, roster, answers = (tmp_path / name for name in ("exam.toml", "roster.csv", "answers.csv"))
    exam.write_text(
        'title = "Quiz"\ncredits = { repeated = 0.25 }\n[[question]]\nuse = "tf-idf"\nmarks = 2\n'
        'parts = ["idf"]\ngiven = { documents = 1000, containing = [34, 512], log = "ln" }\n'
    )
    roster.write_text("student,name\nS1,Ada\n")
    answers.write_text(
        f"student,1a,1b\nS1,{math.log2(1000 / 34):.3f},{math.log2(1000 / 512):.3f}\n"
    )
    out = tmp_path / "issued"
    qbank.generate(exam, out, roster=roster, formats=["html"])
    qbank.grade(out, answers)
    (sheet,) = (out / "students").rglob("*.html")
    assert "The same slip made again in another part earns 25% of the marks, if" in sheet.read_text(
        "utf-8"
    )
    feedback = (out / "instructor/feedback/S1.html").read_text("utf-8")
    assert "Same slip again · 0.25 / 1" in feedback and "logarithm to base 2" in feedback
    assert "wrong base of logarithm" in (out / "instructor/report.html").read_text("utf-8")


INSIDE = """
ask = ["impurity", "unit", "value", "bound"]
given.counts = "[13, 6, 4]"
given.W = "[[0.7, -1.3], [0.4, 0.9]]"
given.x = "[1.7, 0.6]"
given.reward = "37"
given.discount = "0.83"
given.later = "52"
step.impurity = "entropy_bits(counts)"
step.unit = "10 * activate(W @ x, 'sigmoid')[0]"
step.value = "reward + discount * later"
step.margin = "1.96 * sqrt(later / 7)"
step.bound = "(reward - margin) / 3"
"""


@pytest.mark.parametrize(
    ("part", "value", "mistake", "says"),
    [
        ("impurity", -sum(c / 23 * math.log(c / 23) for c in (13, 6, 4)), "log-base", "natural"),
        ("unit", 10 / (1 + math.exp(-(0.7 * 1.7 + 1.3 * 0.6))), "minus-lost", "-1.3"),
        ("unit", 10 / (1 + math.exp(-0.4)), "rounded-early", "1 decimal place"),  # z is 0.41
        ("value", 0.83 * (37 + 52), "spread", "both terms"),
        ("bound", 1.96 * math.sqrt(52 / 7), "stopped", "the margin"),
    ],
)
def test_slips_inside_solver_functions_and_between_steps(written, part, value, mistake, says):
    mark = qbank.mark(draw_variant(written(INSIDE), "1"), {part: three(value)})[part]
    assert mark.mistake == f"derived:{mistake}" and says in mark.why


@pytest.mark.parametrize(
    "id",
    [
        "backpropagation",
        "decision-tree",
        "imputation",
        "kernel-density",
        "lda",
        "least-squares-basis",
        "markov-chain",
        "pca-points",
        "q-learning",
        "silhouette",
        "value-iteration",
    ],
)
def test_working_by_hand_reaches_the_solvers_keys(id):
    for seed in range(3):
        variant = qbank.draw(id, seed)
        parts = [part for part in variant.parts if part.kind.numeric]
        trace, values = tracer.traced(variant, tuple(part.step for part in parts))
        for part in parts:
            key = pytest.approx(float(part.number), abs=1e-12)
            assert values[part.pick(trace.named).index] == key


BRANCHING = """
ask = ["z"]
given.x = "[integer(11, 99), integer(11, 99), integer(11, 99)]"
given.k = "integer(0, 1)"
step.top = "sorted(x)[2]"
step.z = "top / 7 if k == 1 else sum([v for v in x if v > 40]) + top / 3"
"""


def test_a_trace_is_shared_only_by_variants_that_make_the_same_choices(written):
    template, traces = written(BRANCHING), set()
    for seed in range(60):
        variant = draw_variant(template, str(seed))
        x, k = variant.givens["x"], variant.givens["k"]
        trace, values = tracer.traced(variant, ("z",))
        key = max(x) / 7 if k else sum(v for v in x if v > 40) + max(x) / 3
        assert values[trace.named["z"].index] == pytest.approx(key)
        traces.add(trace)
    assert 6 < len(traces) < 45


def test_a_compiled_search_gives_the_same_marks(bank, monkeypatch):
    luck, cases = random.Random(2), []
    numericals = [entry for entry in bank.entries() if entry.kind == "numerical"]
    for entry in luck.sample(numericals, 20):
        variant = draw_variant(bank.get(entry.id), "1")
        parts = [part for part in variant.parts if part.kind.numeric]
        for part in parts[:3]:
            for factor in (0.5, -1, 1.01):
                cases.append((variant, {part.name: three(float(part.number) * factor)}))
    found = []
    for after in (math.inf, 1):
        search.search_in.cache_clear()
        monkeypatch.setattr(search, "COMPILE_AFTER", after)
        found.append([mark_question(*case, with_accepted=False) for case in cases])
    assert found[0] == found[1]
    assert sum("derived" in (mark.mistake or "") for marks in found[0] for mark in marks) > 30


def test_a_short_answer_earns_nothing_from_a_rounded_step_that_gives_it_too(written):
    source = 'ask = ["b"]\ngiven.x = "426"\nstep.a = "x / 1000"\nstep.b = "a + 3"'
    mark = qbank.mark(draw_variant(written(source), "1"), {"b": "3.4"})["b"]
    assert (mark.status, mark.mistake) == ("wrong", "derived:few-digits")


def test_early_rounding_in_q_learning_is_told_in_ordinary_words():
    moves = [["Cave", "jump", 5, "Bridge"], ["Bridge", "run", -2, "Cave"]]
    moves.append(["Cave", "jump", 14, "Castle"])
    given = {"states": ["Cave", "Bridge"], "actions": ["run", "jump"], "Q": [[1, 7], [9, 2]]}
    variant = qbank.solve("q-learning", **given, moves=moves, rate=0.4, discount=0.8)
    # The first move gives 7 + 0.4 (5 + 0.8 × 9 − 7) = 9.08, which is carried on as 9.1.
    second, third = 9 + 0.4 * (-2 + 0.8 * 9.1 - 9), 9.1 + 0.4 * (14 - 9.1)
    typed = {"updated[0]": "9.08", "updated[1]": three(second), "updated[2]": three(third)}
    why = qbank.mark(variant, typed)["updated[1]"].why
    assert "rounded the values of the updates to 1 decimal place" in why


def test_working_for_another_quantity_is_not_taken_for_a_slip():
    variant = qbank.solve("summary-statistics", x=[50, 46, 40, 31, 25, 46, 35])
    assert qbank.mark(variant, {"median": "50-25 = 25"})["median"].why == ""  # it is the range


@pytest.mark.parametrize(
    ("steps", "typed", "says"),
    [
        (
            'step.z = "dot([2, 3, 4, a], [8, 16, 22, b])"',
            "16+48+88+441",
            "has 441 where it needs a product",
        ),
        ('step.z = "(a + 4) / (a + b - 2)"', "13/(55-1)", "subtracted 1 in place of 2"),
    ],
)
def test_typed_working_settles_which_slip_it_was(written, steps, typed, says):
    variant = draw_variant(written(f'ask = ["z"]\ngiven.a = "9"\ngiven.b = "46"\n{steps}'), "1")
    assert says in qbank.mark(variant, {"z": typed})["z"].why


def test_miscopies_that_fit_equally_are_all_given():
    rows = [[20, 11], [18, 11], [20, 15], [8, 6], [5, 16], [17, 6]]
    variant = qbank.solve("knn-classify", X=rows, labels=[*"ababab"], query=[13, 10], k=3)
    why = qbank.mark(variant, {"distance[5]": three(math.sqrt(4**2 + 1**2))})["distance[5]"].why
    assert "17 as 12" in why and "6 as 9" in why


def test_the_phrase_for_reports_names_the_operation(short):
    spread = math.sqrt(SQUARES)
    marks = [qbank.mark(short, {"spread": three(x)})["spread"] for x in (spread**0.5, spread * 2)]
    assert marks[0].did == "took the square root of the right answer"
    assert marks[1].did == "doubled the right answer"
    assert marks[0].mistake != marks[1].mistake


LINE = """
ask = ["intercept", "prediction"]
given.sxy = "240"
given.sxx = "112"
step.slope = "sxy / sxx"
step.intercept = "63 - 10 * slope"
step.prediction = "63 + 2 * slope"
"""


@pytest.mark.parametrize(
    ("intercept", "prediction", "status", "mistake"),
    [
        # The slope is 2.1429, so the keys are 41.571 and 67.286.
        ("42", "67.2", "imprecise", "derived:rounded-early"),  # both from a slope of 2.1
        ("42", "67.286", "wrong", "derived:few-digits"),
        ("42.000", "67.286", "imprecise", "derived:rounded-early"),
        ("41.6", "67.28", "imprecise", "derived:rounded-early"),  # both from a slope of 2.14
        ("41.600", "67.286", "imprecise", "derived:rounded-early"),
        ("63-21.4", "67.286", "imprecise", "derived:rounded-early"),
        ("41.6", "67.3", "imprecise", None),
    ],
)
def test_a_short_answer_is_blamed_on_a_step_only_with_more_evidence(
    written, intercept, prediction, status, mistake
):
    typed = {"intercept": intercept, "prediction": prediction}
    mark = qbank.mark(draw_variant(written(LINE), "1"), typed)["intercept"]
    assert (mark.status, mark.mistake) == (status, mistake)


MEAN_OF_SHARES = """
ask = ["share", "average"]
given.x = "[88, 50, 12]"
given.whole = "140"
step.share = { is = "x / whole", kind = "proportion" }
step.average = "mean(share)"
mistake.per-cent = { share = "x / 100", did = "divided by 100", say = "Divide by the whole." }
"""


@pytest.mark.parametrize(
    ("shares", "status", "mistake"),
    [
        # The mean is a copy of the second share, and so does not follow through.
        (("0.88", "0.5", "0.12"), "repeated", "per-cent"),
        (("88/140", "50/140", "12/140"), "wrong", None),
    ],
)
def test_a_mistake_in_earlier_parts_is_judged_by_their_answers(written, shares, status, mistake):
    typed = {f"share[{at}]": share for at, share in enumerate(shares)} | {"average": "0.5"}
    mark = qbank.mark(draw_variant(written(MEAN_OF_SHARES), "1"), typed)["average"]
    assert (mark.status, mark.mistake) == (status, mistake)


@pytest.mark.parametrize(("slope", "first"), [("2.14", "imprecise"), ("2.1", "wrong")])
def test_showing_the_working_of_a_short_answer_costs_no_more(written, slope, first):
    source = LINE.replace('["intercept"', '["slope", "intercept"')
    source = source.replace('"63 + 2 * slope"', '"intercept + 23 * slope"')
    variant, later = draw_variant(written(source), "1"), ("intercept", "prediction")
    typed = {
        "intercept": three(63 - 10 * float(slope)),
        "prediction": three(63 + 13 * float(slope)),
    }
    bare = qbank.mark(variant, typed | {"slope": slope})
    assert statuses(bare, "slope", *later) == f"{first} follow-through follow-through"
    shown = qbank.mark(variant, typed | {"slope": f"240/112 = {slope}"})
    assert statuses(shown, "slope", *later) == "correct imprecise follow-through"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        # The two shares are 0.42 × 0.6 + 0.58 × 0.3 = 0.426, and 0.574.
        ("0.452", "1-0.452", "wrong follow-through"),
        ("0.43", "0.57", "imprecise follow-through"),
        ("0.452", "0.648", "wrong wrong"),
        ("0.5", "0.5", "wrong wrong"),
    ],
)
def test_the_two_shares_of_a_distribution_are_charged_once(first, second, expected):
    variant = qbank.solve("markov-chain", transitions=[[0.6, 0.4], [0.3, 0.7]], start=[0.42, 0.58])
    typed = {"distribution[0]": first, "distribution[1]": second}
    assert statuses(qbank.mark(variant, typed), *typed) == expected


def test_one_minus_an_answer_that_follows_through_follows_through():
    variant = qbank.solve("bayes-rule", priors=[0.12, 0.88], likelihoods=[0.83, 0.04])
    first = 0.12 * 0.83 / 0.871
    typed = {"evidence": "0.871", "posterior[0]": three(first), "posterior[1]": three(1 - first)}
    assert statuses(qbank.mark(variant, typed), *typed) == "wrong follow-through follow-through"


def test_a_lost_sign_is_pointed_out_though_many_slips_would_lose_it():
    variant = qbank.solve("linear-regression", x=[2, 5, 8, 11, 14], y=[70, 61, 49, 42, 30])
    # The deviations of x are -6, -3, 0, 3 and 6, so Sxy is 6 × -40 + 3 × -19 = -297.
    assert "sign" in qbank.mark(variant, {"sxy": "297"})["sxy"].why


def test_a_number_that_is_miscopied_in_two_workings_is_one_slip():
    variant = qbank.solve("confusion-matrix", tp=64, fp=48, fn=6, tn=382)
    typed = {"accuracy": "(64+328)/500", "fpr": "48/(48+328)"}
    assert statuses(qbank.mark(variant, typed), *typed) == "wrong repeated"


@pytest.mark.parametrize(
    ("places", "status"), [(3, "follow-through"), (2, "imprecise"), (1, "wrong")]
)
def test_an_answer_that_follows_through_may_be_imprecise(short, places, status):
    typed = {"spread": "1.234", "score": f"{1.234 * math.log(731 / 7):.{places}f}"}
    mark = qbank.mark(short, typed)["score"]
    assert mark.status == status and "value is right" not in mark.why


def test_a_later_result_is_never_blamed_as_a_divisor():
    variant = qbank.draw("bootstrap", 31)
    keys = {part.name: part.answer for part in variant.parts}
    later = int(keys["expected"])
    typed = keys | {"chance": three((1 - 1 / later) ** variant.values["n"])}
    assert "expected number" not in qbank.mark(variant, typed)["chance"].why


def test_a_prediction_follows_from_the_students_own_root():
    x, y = [[1], [2], [3], [4], [5], [6]], [10, 12, 30, 33, 37, 34]
    variant = qbank.solve("regression-tree", X=x, y=y, depth=1, query=[3])
    # The best root is at 2.5. One at 3.5 leaves the query with 10, 12 and 30.
    marks = qbank.mark(variant, {"threshold": "3.5", "prediction": three(52 / 3)})
    assert statuses(marks, "threshold", "prediction") == "wrong follow-through"


@pytest.mark.parametrize(("third", "status"), [("0.25", "repeated"), ("", "wrong")])
def test_a_zero_is_a_repeated_slip_only_if_another_answer_shows_the_slip(written, third, status):
    source = 'ask = ["p"]\ngiven.x = "[1, 1, 2]"\nstep.p = "x / 4"\n'
    source += 'mistake.short = { p = "(x - 1) / 4", did = "counted short", say = "Count again." }'
    marks = qbank.mark(
        draw_variant(written(source), "1"), {"p[0]": "0", "p[1]": "0", "p[2]": third}
    )
    assert marks["p[1]"].status == status


def test_a_part_follows_from_the_last_side_of_an_equation_that_does_not_add_up(short):
    typed = {"spread": "90 + 7 = 98", "score": three(98 * math.log(731 / 7))}
    assert statuses(qbank.mark(short, typed), *typed) == "unreadable follow-through"


def test_a_mistake_that_other_parts_show_is_not_called_rounding(written):
    source = 'ask = ["p"]\ngiven.x = "[700, 1]"\nstep.third = "x / 3"\nstep.p = "third + 0.0153"\n'
    source += 'mistake.over = { p = "third * 1.004 + 0.0153", did = "went over", say = "Over." }'
    # The second key is 0.3486, so its slip, 0.350, is also the key to two places.
    typed = {"p[0]": three(700 / 3 * 1.004 + 0.0153), "p[1]": three(1.004 / 3 + 0.0153)}
    marks = qbank.mark(draw_variant(written(source), "1"), typed)
    assert [mark.mistake for mark in marks.values()] == ["over", "over"]


def test_a_right_step_from_an_impossible_answer_earns_part_credit_if_the_slip_is_known():
    variant = qbank.solve("information-gain", counts=[[19, 5], [3, 7], [3, 11]])
    # The entropies are 0.999 and 0.771, and here both have lost their minus sign.
    known = {"entropy": "-0.999", "entropy_after": "-0.771", "gain": "-0.228"}
    assert statuses(qbank.mark(variant, known), *known) == "wrong repeated repeated"
    unknown = qbank.mark(variant, {"entropy": "-7.613", "entropy_after": "0.771", "gain": "-8.384"})
    assert unknown["gain"].status == "wrong" and "impossible" in unknown["gain"].why


@pytest.mark.parametrize(("typed", "status"), [("1.77", "imprecise"), ("1.75", "wrong")])
def test_the_key_cut_a_place_short_is_imprecise(written, typed, status):
    source = 'ask = ["z"]\ngiven.x = "choice([16])"\nstep.z = "x / 9"'
    assert qbank.mark(draw_variant(written(source), "1"), {"z": typed})["z"].status == status


def test_two_answers_in_each_others_places_are_one_slip():
    variant = qbank.solve("error-interval", n=200, errors=54, confidence=0.9)
    margin = 1.645 * math.sqrt(0.27 * 0.73 / 200)
    marks = qbank.mark(variant, {"lower": three(0.27 + margin), "upper": three(0.27 - margin)})
    assert statuses(marks, "lower", "upper") == "wrong repeated"
    assert "each other's places" in marks["lower"].why
    one_way = qbank.mark(variant, {"lower": three(0.27 + margin), "upper": "0.611"})
    assert statuses(one_way, "lower", "upper") == "wrong wrong"


@pytest.mark.parametrize(
    ("factors", "expected"),
    [((1.337, 1.337), "wrong repeated"), ((1.337, 1.371), "wrong wrong")],
)
def test_answers_that_are_out_by_one_factor_share_a_slip(written, factors, expected):
    source, keys = SHORT.replace('"58"', '"580"'), (math.sqrt(SQUARES), 580 / 1311)
    typed = {"spread": three(factors[0] * keys[0]), "ratio": three(factors[1] * keys[1])}
    assert statuses(qbank.mark(draw_variant(written(source), "1"), typed), *typed) == expected


def test_one_number_in_every_box_is_not_a_shared_factor(written):
    source = 'ask = ["a", "b"]\ngiven = { x = "4", y = "6" }\nstep = { a = "x * 3", b = "y * 2" }'
    marks = qbank.mark(draw_variant(written(source), "1"), {"a": "17.431", "b": "17.431"})
    assert statuses(marks, "a", "b") == "wrong wrong"


def test_a_proportion_above_one_is_no_percentage_if_a_named_mistake_gives_it(written):
    source = 'ask = ["p"]\ngiven = { hits = "13", n = "9" }\n'
    source += 'step.p = { is = "n / hits", kind = "proportion" }\n'
    source += 'mistake.inverted = { p = "hits / n", did = "inverted it", say = "Inverted." }'
    variant = draw_variant(written(source), "1")
    assert qbank.mark(variant, {"p": three(13 / 9)})["p"].mistake == "inverted"
    assert qbank.mark(variant, {"p": three(900 / 13)})["p"].status == "correct"


def test_a_key_that_is_undefined_or_too_small_for_a_float_is_no_fault():
    undefined = qbank.solve("knn-scaling", X=[[1], [1]], query=[3])
    marks = qbank.mark(undefined, {part.name: "0.37" for part in undefined.parts})
    assert {mark.status for mark in marks.values()} == {"unreadable"}
    mixture = {"means": [1, 2, 3], "sds": [1, 2, 0.1], "priors": [0.2, 0.3, 0.5]}
    tiny = qbank.solve("em-step", x=[1, 2, 90], **mixture)
    assert qbank.mark(tiny, {"responsibility[2]": "0.37"})["responsibility[2]"].status == "wrong"


def test_a_swap_is_not_blamed_on_parts_that_are_right():
    variant = qbank.solve("confusion-story", positives=140, negatives=810, tp=94, tn=595)
    swapped = {"precision": three(94 / 140), "recall": three(94 / 309)}
    right_counts = qbank.mark(variant, {"fn": "46", "fp": "215", **swapped})
    assert right_counts["precision"].mistake == "derived:exchanged"
    swapped_counts = qbank.mark(variant, {"fn": "215", "fp": "46", **swapped})
    assert swapped_counts["fn"].mistake == "fp-fn-swapped"


def test_a_slip_in_several_steps_is_not_put_down_to_the_first():
    variant = qbank.solve("information-gain", counts=[[19, 5], [3, 7], [3, 11]])
    marks = qbank.mark(variant, {"entropy": "-0.999", "entropy_after": "-0.771"})
    assert marks["entropy_after"].why.endswith("left out the minus sign throughout.")


@pytest.mark.parametrize(("first", "opening"), [(731 / 7, "The size"), (93.817, "Going by your")])
def test_a_lost_sign_says_whose_size_is_right(written, first, opening):
    source = 'ask = ["a", "b"]\ngiven.x = "731"\nstep = { a = "x / 7", b = "-3 * a" }'
    typed = {"a": three(first), "b": three(3 * round(first, 3))}
    assert qbank.mark(draw_variant(written(source), "1"), typed)["b"].why.startswith(opening)


@pytest.mark.parametrize(("off", "says"), [(0, "get this if"), (0.001, "get about this if")])
def test_a_slip_that_only_comes_near_the_answer_says_so(short, off, says):
    typed = three(math.sqrt(SQUARES) * math.log2(731 / 7) + off)  # The slip gives 772.34007.
    assert says in qbank.mark(short, {"score": typed})["score"].why


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (("0.168", "0.279", "0.553"), "correct wrong follow-through"),
        (("1 - 0.279 - 0.5", "0.279", "0.5"), "follow-through wrong correct"),
        (("0.131", "0.279", "0.590"), "wrong wrong follow-through"),
        (("0.168", "0.279", "0.571"), "correct wrong wrong"),
        (("0.333", "0.333", "0.333"), "wrong correct wrong"),
    ],
)
def test_a_share_follows_as_one_minus_the_rest(written, typed, expected):
    source = 'ask = ["p"]\ngiven.x = "[168, 332, 500]"\n'
    source += 'step.p = { is = "x / sum(x)", kind = "proportion" }'
    marks = qbank.mark(
        draw_variant(written(source), "1"), {f"p[{at}]": text for at, text in enumerate(typed)}
    )
    assert statuses(marks, *marks) == expected


def test_a_recognised_slip_that_makes_a_factor_one_earns_part_credit(written):
    source = 'ask = ["tf", "idf", "score"]\ngiven = { n = "500", df = "184", count = "7" }\n'
    source += 'step = { tf = "count / 120", idf = "log10(n / df)", score = "tf * idf" }\n'
    source += 'mistake.natural = { idf = "ln(n / df)", say = "Use base 10." }'
    typed = {"tf": three(7 / 120), "idf": three(math.log(500 / 184)), "score": three(7 / 120)}
    marks = qbank.mark(draw_variant(written(source), "1"), typed)
    assert statuses(marks, *typed) == "correct wrong repeated"


@pytest.mark.parametrize(
    ("first", "third_is_out_by", "expected"),
    [
        (6.137, 0, "wrong follow-through follow-through"),
        (7.8, 0, "wrong follow-through follow-through"),
        (6.137, 0.4, "wrong follow-through wrong"),
    ],
)
def test_an_update_follows_from_the_ones_before_it(first, third_is_out_by, expected):
    moves = [["A", "go", 5, "B"], ["B", "stay", -2, "A"], ["A", "go", 12, "End"]]
    table = {"states": ["A", "B"], "actions": ["go", "stay"], "Q": [[7, 1], [1, 2]]}
    variant = qbank.solve("q-learning", moves=moves, rate=0.4, discount=0.9, **table)
    second, third = 2 + 0.4 * (-2 + 0.9 * first - 2), first + 0.4 * (12 - first) + third_is_out_by
    typed = {f"updated[{at}]": three(x) for at, x in enumerate((first, second, third))}
    assert statuses(qbank.mark(variant, typed), *typed) == expected
