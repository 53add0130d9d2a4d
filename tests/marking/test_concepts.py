import pytest

from qbank.marking.mark import mark_question
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Setting

POOL = """
option = [
    { text = "Cat", match = "Miaow", right = true, why = "Cats purr.", also = ["house cat"] },
    { text = "Dog", match = "Woof", right = true, why = "Dogs bark." },
    { text = "Trout", match = "Splash", why = "Trout swim." },
    { text = "Robin", match = "Tweet", why = "Robins fly." },
]
"""


@pytest.fixture
def concept(written):
    return lambda form, seed="1": draw_variant(
        written(f'kind = "concept"\nform = "{form}"\n{POOL}'), seed
    )


def letters(part, *texts):
    return [next(o.letter for o in part.options if o.text == text) for text in texts]


def one(variant, typed):
    return mark_question(variant, {variant.parts[0].name: typed})[0]


def test_a_single_choice_by_letter_or_text(concept):
    variant = concept("single")
    (right,) = {"Cat", "Dog"} & {option.text for option in variant.parts[0].options}
    assert one(variant, right.upper()).status == "correct"
    assert one(variant, letters(variant.parts[0], right)[0].lower()).status == "correct"
    assert one(variant, "trout").status == "wrong"
    assert one(variant, "trout").why == "Not A (Trout). Trout swim."


def test_ticking_every_box_earns_nothing(concept):
    variant = concept("multiple")
    assert one(variant, "".join(letters(variant.parts[0], "Dog", "Cat"))).credit == 1
    assert one(variant, "A, B, C, D").credit == 0
    assert one(variant, "Cat").why == "At least one right option is missing."


@pytest.mark.parametrize("seed", "123456")
def test_an_order_is_never_printed_in_order(concept, seed):
    variant = concept("order", seed)
    right = letters(variant.parts[0], "Cat", "Dog", "Trout", "Robin")
    assert one(variant, " ".join(right)).status == "correct"
    assert one(variant, "A B C D").status == "wrong"
    assert one(variant, "A B").status == "unreadable"


def test_each_pair_of_a_match_is_a_part(concept):
    variant = concept("match")
    sounds = {"Cat": "Miaow", "Dog": "Woof", "Trout": "Splash", "Robin": "Woof"}
    marks = mark_question(variant, {part.name: sounds[part.prompt] for part in variant.parts})
    right = {part.prompt for part, m in zip(variant.parts, marks, strict=True) if m.credit}
    assert right == {"Cat", "Dog", "Trout"}


@pytest.mark.parametrize(
    ("typed", "status"), [("cat", "correct"), ("House-cat", "correct"), ("robin", "wrong")]
)
def test_a_term(concept, typed, status):
    assert one(concept("term"), typed).status == status


def test_a_written_answer_waits_for_a_person(written):
    variant = draw_variant(written('kind = "written"\nrubric = [{ point = "Says why." }]'), "1")
    assert (one(variant, "Says why.").status, one(variant, "Says why.").credit) == ("pending", 0)
    assert one(variant, "").status == "blank"


def test_a_numerical_as_multiple_choice_offers_its_mistakes(bank):
    line = {"x": [21, 24, 28, 33, 39], "y": [50, 58, 61, 75, 82]}
    setting = Setting(("slope",), pinned=line, as_choice=True)
    variant = draw_variant(bank.get("linear-regression"), "1", setting=setting)
    # 369/206; 206/369; 369/678.8 (Syy); 9823/4411 (uncentred).
    assert {o.text for o in variant.parts[0].options} == {"1.791", "0.558", "0.544", "2.227"}
    assert one(variant, letters(variant.parts[0], "1.791")[0]).status == "correct"
    assert one(variant, letters(variant.parts[0], "0.558")[0]).mistake == "slope-inverted"


DERIVATIVE = """
ask = ["slope"]
given.x = "3"
step.cost = "(variable('w') * x + variable('b') - 1)**2 / 7"
step.slope = { is = "derivative(cost, 'w')", kind = "formula" }
mistake.no-chain = { slope = "slope / x", say = "Use the chain rule." }
"""


@pytest.mark.parametrize(
    ("typed", "status", "mistake"),
    [
        ("6(3w + b - 1)/7", "correct", None),
        ("dJ/dw = (18/7)w + 6b/7 - 6/7", "correct", None),
        ("2.571w + 0.857b - 0.857", "correct", None),
        ("2.6w + 0.9b - 0.9", "wrong", None),
        ("2(3w + b - 1)/7", "wrong", "no-chain"),
        ("6(3z + b - 1)/7", "unreadable", None),
    ],
)
def test_a_formula_is_marked_by_equivalence(written, typed, status, mistake):
    mark = one(draw_variant(written(DERIVATIVE), "1"), typed)
    assert (mark.status, mark.mistake) == (status, mistake)


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("2", "correct"),
        ("k = 2.0", "correct"),
        ("Player 2", "correct"),
        ("player no. 3", "wrong"),
        ("not 2", "unreadable"),
        ("2 or 3", "unreadable"),
    ],
)
def test_a_label_that_is_a_number(written, typed, status):
    step = 'step.best = { is = "1 + 1", kind = "label", options = "[1, 2, 3]" }'
    assert one(draw_variant(written(f'ask = ["best"]\n{step}'), "1"), typed).status == status


def test_a_wrong_match_says_whose_reason_it_gives_and_answers_no_later_item(concept):
    variant = concept("match")
    first, last = variant.parts[0], variant.parts[-1]
    sounds = {"Cat": "Miaow", "Dog": "Woof", "Trout": "Splash", "Robin": "Tweet"}
    swapped = {first.name: sounds[last.prompt], last.name: sounds[first.prompt]}
    marks = mark_question(variant, swapped)
    assert marks[0].why.endswith(f"({sounds[last.prompt]}). That goes with a different item.")
    assert f"That goes with “{first.prompt}”. {first.prompt}" in marks[-1].why


@pytest.mark.parametrize(
    ("form", "credit"),
    [("{} {} {} {}", 4), ("{}, {}, {}, {}", 4), ("{}{}{}{}", 4), ("a-{}, b-{}, c-{}, d-{}", 4),
     ("(a) {} (b) {} (c) {} (d) {}", 4), ("{1} {0} {2} {3}", 2), ("{} {} {}", 0),
     ("b-{}, a-{}, c-{}, d-{}", 0), ("{} or {}", 0)],
)  # fmt: skip
def test_every_match_in_the_first_box(concept, form, credit):
    variant = concept("match")
    sounds = {"Cat": "Miaow", "Dog": "Woof", "Trout": "Splash", "Robin": "Tweet"}
    typed = form.format(*letters(variant.parts[0], *(sounds[p.prompt] for p in variant.parts)))
    assert sum(m.credit for m in mark_question(variant, {variant.parts[0].name: typed})) == credit
