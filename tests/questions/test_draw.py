import hashlib
import pickle
from collections import Counter

import msgspec
import pytest
from scipy.stats import chisquare

from qbank.errors import QbankError
from qbank.questions.language.stream import Stream
from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import question_text
from qbank.questions.variant.variant import Draw, Setting, Variant

DICE = """
ask = ["total"]
given.a = "integer(1, 1000000)"
given.b = "integer(1, 1000000)"
step.total = "a + b"
"""


def test_a_draw_is_a_hash_of_its_key(written):
    digest = hashlib.sha256(b'["2027", "S001", "own", "0", "a", "0"]1').hexdigest()
    drawn = draw_variant(written(DICE), "2027", "S001").draw.given
    assert drawn["a"] == 1 + int(digest, 16) % 1_000_000


@pytest.mark.parametrize(
    ("call", "golden"),
    [
        ("integer(-50, 950)", -3),
        ("integers(1, 99, 3)", [24, 73, 18]),
        ("number(0, 100, 0.25)", 97),
        ("numbers(-1, 1, 0.01, 3)", [-0.33, -0.17, 0.59]),
        ("distinct(10, 100, 4, 5)", [30, 75, 60, 100]),
        ("split(100, 3, 5)", [13, 48, 39]),
        ("choice(range(100, 200))", 180),
        ("sample(range(100, 200), 3)", [135, 132, 133]),
        ("shuffled(range(6))", [3, 5, 1, 2, 4, 0]),
    ],
)
def test_no_version_may_change_a_draw(written, call, golden):
    """Worked out apart from qbank, from hashes like the one above and Fisher and Yates' shuffle."""
    name = call.partition("(")[0]
    template = written(f'ask = ["one"]\nstep.one = "1"\ngiven.{name} = "{call}"')
    assert draw_variant(template, "2027", "S001").draw.given == {name: golden}


def test_a_new_given_disturbs_no_other(written):
    before = draw_variant(written(DICE), "1").draw.given
    after = draw_variant(written('given.c = "integer(1, 9)"' + DICE), "1").draw.given
    assert before.items() < after.items()


def test_every_order_is_equally_likely():
    stream = Stream("orders")
    counts = Counter(stream.shuffled("abcd") for _ in range(4800))
    assert len(counts) == 24
    assert chisquare(list(counts.values())).pvalue > 0.01


@pytest.mark.parametrize(
    "id", ["confusion-matrix", "confusion-story", "kappa", "linear-regression"]
)
def test_a_class_gets_different_numbers_and_the_same_work(bank, id):
    variants = [draw_variant(bank.get(id), "exam", f"S{n}") for n in range(150)]
    assert len({repr(variant.draw.given) for variant in variants}) == 150
    assert len({variant.draw.story for variant in variants}) >= 4
    lists = (v for variant in variants for v in variant.givens.values() if isinstance(v, tuple))
    assert len(set(map(len, lists))) <= 1


def test_the_parts_asked_do_not_change_the_numbers(bank):
    template = bank.get("confusion-matrix")
    few = draw_variant(template, "1", setting=Setting(("f1",)))
    assert few.draw == draw_variant(template, "1").draw


def test_a_variant_is_rebuilt_exactly_from_its_draw(written):
    pinned = {"a": "1/3", "b": 0.12345678}
    template = written(DICE, "<< a >> and << b >>")
    variant = draw_variant(template, "1", setting=Setting(pinned=pinned))
    draw = msgspec.json.decode(msgspec.json.encode(variant.draw), type=Draw)
    for rebuilt in (Variant(template, draw), pickle.loads(pickle.dumps(variant))):
        assert rebuilt.parts[0].exact == "68518517/150000000"  # (50000000 + 18518517) / 1.5e8
        assert question_text(rebuilt) == "1/3 and 0.12345678"


@pytest.mark.parametrize(
    ("id", "pinned", "message"),
    [
        ("linear-regression", {"x": [1, 2, 3], "y": [1, 2]}, "one for each point"),
        ("linear-regression", {"x": [2, 2], "y": [1, 2]}, "all the values of x are equal"),
        ("confusion-matrix", {"tpp": 1}, "Did you mean 'tp'"),
        ("confusion-matrix", {"tp": -1}, "0 or more"),
        ("confusion-matrix", {"tp": 1.5}, "whole number"),
        ("confusion-matrix", {"tp": [1, 2]}, "single value"),
        ("confusion-matrix", {"tp": float("nan")}, "not a number"),
        ("confusion-matrix", {"tp": 0, "fp": 0, "fn": 1, "tn": 1}, "nothing was predicted"),
        ("kappa", {"table": [[1, 2], [3]]}, "square"),
    ],
)
def test_pinned_numbers_must_be_valid(bank, id, pinned, message):
    with pytest.raises(QbankError, match=message):
        draw_variant(bank.get(id), "1", setting=Setting(pinned=pinned))


def test_the_rest_is_drawn_around_what_is_pinned(bank):
    setting = Setting(pinned={"x": [1, 2, 4, 8, 9, 11, 15]})
    given = draw_variant(bank.get("linear-regression"), "1", setting=setting).draw.given
    assert (given["x"], len(given["y"])) == ([1, 2, 4, 8, 9, 11, 15], 7)


def test_what_is_drawn_around_pinned_counts_is_possible(bank, written):
    setting = Setting(pinned={"tp": 540, "fp": 150})
    for seed in range(20):
        given = draw_variant(bank.get("confusion-matrix"), str(seed), setting=setting).givens
        assert given["fn"] > 0 and given["tn"] > 0
    template = written(
        'ask = ["z"]\ngiven.a = "integer(1, 9)"\nstep.z = "a + rest"\n'
        'given.rest = { draw = "10 - a", kind = "count" }'
    )
    with pytest.raises(QbankError, match="rest would not be a whole number, 0 or more"):
        draw_variant(template, "1", setting=Setting(pinned={"a": 11}))


def test_conventions_beside_pinned_numbers_are_those_of_solve(bank):
    tried = 0
    for template in map(bank.get, bank.ids):
        entries = template.graph.givens
        if all(entry.default is None for entry in entries.values()):
            continue
        drawn = draw_variant(template, "1", setting=Setting(story="plain")).draw.given
        data = {name: drawn[name] for name, entry in entries.items() if entry.default is None}
        solved = solve_with(template, data).variant
        for seed in "123":
            assert (
                draw_variant(template, seed, setting=Setting(pinned=data)).givens == solved.givens
            )
        tried += 1
    assert tried >= 15


def test_a_convention_is_drawn_or_pinned_unless_data_leaves_it_unsaid(bank):
    def drawn(id, name, **setting):
        variants = (
            draw_variant(bank.get(id), str(n), setting=Setting(**setting)) for n in range(12)
        )
        return {variant.givens[name] for variant in variants}

    assert drawn("tf-idf", "log", pinned={"documents": 1000}) == {"log10"}
    assert drawn("tf-idf", "log", pinned={"documents": 1000, "log": "ln"}) == {"ln"}
    assert drawn("ndcg", "gain", pinned={"k": 4}) == {"linear", "exponential"}
    # This story's score is an error, whatever the default says.
    assert drawn("grid-search", "goal", pinned={"k": 5}, story="forest") == {"lowest"}


def test_a_draw_is_rejected_if_rounding_on_paper_misses_the_step(written):
    template = written(
        'ask = ["total"]\ngiven.n = "choice([3, 4, 7, 8])"\n'
        'step.total = { is = "30 / n", on_paper = ["30 * (1 / n)"] }\n'
    )
    # 30 × 0.333 = 9.99 and 30 × 0.143 = 4.29 miss 10 and 4.286, but 1/4 and 1/8 need no rounding.
    assert {draw_variant(template, str(seed)).givens["n"] for seed in range(30)} == {4, 8}
