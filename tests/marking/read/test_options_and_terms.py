import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.marking.read import Unreadable
from qbank.marking.read.options import read_choice, read_choices
from qbank.marking.read.term import read_term

BANDS = ["Slight", "Fair (0.21 to 0.40)", "A coin toss", "**Almost** perfect, or better"]
MATHS = [r"$\frac{TP}{TP+FP}$", r"$\theta_1^2$", r"$\lambda \to 0$", "$k$-means"]
NUMBERS = ["0.783", "$-0.783$", r"$\frac{1}{2}$", "12", "1.2"]


@pytest.mark.parametrize(
    "typed",
    [
        *("B", "b", " b. ", "(b)", "b)", "[B]", "option B", "Answer: B", "the answer is b", "Ｂ"),
        *("fair (0.21 to 0.40)", "B (fair)", "B. fair", "b) Fair (0.21 to 0.40)", "B - fair"),
    ],
)
def test_a_letter_or_its_text(typed):
    assert read_choice(typed, BANDS) == 1


@pytest.mark.parametrize(
    ("typed", "texts", "position"),
    [
        ("a coin toss", BANDS, 2),
        ("almost perfect, or better.", BANDS, 3),
        ("TP/(TP+FP)", MATHS, 0),
        ("θ₁²", MATHS, 1),
        ("λ → 0", MATHS, 2),
        ("K means", MATHS, 3),
        ("18/23", NUMBERS, 0),
        ("−0.783", NUMBERS, 1),
        ("50%", NUMBERS, 2),
        ("12.0", NUMBERS, 3),
        ("E (1,2)", NUMBERS, 4),
        ("a", ["B", "A", "neither"], 1),
        ("c", ["B", "A", "neither"], 2),
        ("option A", ["B", "A", "neither"], 0),
        ("A. B", ["B", "A", "neither"], 0),
        ("ŷ = θᵀx̄ + ‖w‖²", ["$y$", r"$\hat{y} = \theta^T \bar{x} + \|w\|^2$"], 1),
        ("3", ["$k = 1$", "$k = 3$"], 1),
        ("n", ["$N$", "$n$"], 1),
        ("A (B)", ["B", "A", "neither"], 0),
        ("B", ["$C$", "$w$", "$b$"], 1),
    ],
)
def test_options_quoted(typed, texts, position):
    assert read_choice(typed, texts) == position


@pytest.mark.parametrize("typed", ["E", "A, B", "AB", "A or B", "A B", "A (fair)", "2", "good", ""])
def test_not_one_choice(typed):
    with pytest.raises(Unreadable, match="A to D"):
        read_choice(typed, BANDS)


@pytest.mark.parametrize("typed", ["0.8", "1 2", "1/3"])
def test_a_number_that_is_no_option(typed):
    with pytest.raises(Unreadable):
        read_choice(typed, NUMBERS)


@pytest.mark.parametrize(
    ("typed", "positions"),
    [
        *((typed, (0, 2)) for typed in ["A, C", "ac", "A and C", "a c", "(a), (c)", "A;C;", "A&C"]),
        *((typed, (2, 0, 1)) for typed in ["C > A > B", "C→A→B", "c-a-b", "C, A, and B", "CAB"]),
        ("C -> A", (2, 0)),
        ("d", (3,)),
        ("Almost perfect, or better", (3,)),
        ("Almost perfect, or better, Slight", (3, 0)),
        ("Slight;A coin toss;", (0, 2)),
        ("A. Slight, D. Almost perfect, or better", (0, 3)),
        ("B (fair) and A (slight)", (1, 0)),
    ],
)
def test_several_choices_in_the_order_typed(typed, positions):
    assert read_choices(typed, BANDS) == positions


def test_a_statement_is_not_matched_by_the_number_it_ends_with():
    texts = ["Its shape stays", "Its mean is 0", "Its spread is 1, or so"]
    assert read_choices("Its shape stays, Its mean is 0", texts) == (0, 1)
    with pytest.raises(Unreadable):
        read_choice("Its spread is 0", texts)


@pytest.mark.parametrize("typed", ["A, A", "A, slight", "A or C", "A, E", "A-C", "none", ","])
def test_unclear_lists(typed):
    with pytest.raises(Unreadable):
        read_choices(typed, BANDS)


@pytest.mark.parametrize(
    ("typed", "term"),
    [
        *((typed, "overfitting") for typed in ["Over-Fitting.", "over fitting", "overfiting"]),
        *((typed, "overfitting") for typed in ["ovrefitting", "it's overfitting", "verfitting"]),
        ("regularization", "regularisation"),
        ("the k nearest neighbors", "$k$-nearest neighbour"),
        ("an outlier", "outliers"),
        ("confusion matrices", "confusion matrix"),
        ("biases", "bias"),
        ("losses", "loss"),
        ("naïve Bayes", "naive Bayes"),
        ("type 2 error", "Type II error"),
        ("l-1", "$L_1$"),
        ("onehot", "one-hot"),
        ("precison", "precision"),
        ("lasso regression", "lasso"),
        ("cross valdiation", "cross-validation"),
        ("crossvalidaton", "cross-validation"),
    ],
)
def test_the_same_term(typed, term):
    assert read_term(typed, [["something else"], [term]]) == 1


NEIGHBOURS = [
    ("underfitting", "overfitting"),
    ("unsupervised", "supervised"),
    ("semi-supervised learning", "supervised learning"),
    ("unsupervised learning", "supervised learning"),
    ("L1 regularisation", "L2 regularisation"),
    ("type II error", "type I error"),
    ("type II", "type I"),
    ("multilabel", "multiclass"),
    ("micro-averaging", "macro averaging"),
    ("microaveraging", "macroaveraging"),
    ("intracluster distance", "intercluster distance"),
    ("k-medians clustering", "k-means clustering"),
    ("asymmetric", "symmetric"),
    ("nonlinear", "linear"),
    ("deconvolution", "convolution"),
    ("covariance", "invariance"),
    ("decision", "precision"),
    ("encoder", "decoder"),
    ("MAE", "MSE"),
    ("RMSE", "MSE"),
    ("GELU", "ReLU"),
    ("mode", "model"),
    ("minimisation", "maximisation"),
    ("gradient ascent", "gradient descent"),
    ("false positive rate", "false negative rate"),
    ("not spam", "spam"),
    ("-1", "1"),
    ("1.5", "15"),
    ("A+", "A"),
    ("class A", "class B"),
    ("cluster 10", "cluster 1"),
]


def test_a_term_within_a_longer_one_is_left_to_a_person_unless_both_are_known():
    longer, term = "stochastic gradient descent", "gradient descent"
    assert (read_term(longer, [[term], [longer]]), read_term(term, [[longer]])) == (1, None)
    with pytest.raises(Unreadable):
        read_term(longer, [[term]])


@pytest.mark.parametrize(("one", "other"), NEIGHBOURS)
def test_a_neighbour_is_never_a_typo(one, other):
    assert read_term(one, [[other]]) is None
    assert read_term(other, [[one]]) is None
    assert [read_term(typed.upper(), [[one], [other]]) for typed in (one, other)] == [0, 1]


@pytest.mark.parametrize(
    ("typed", "labels", "position"),
    [
        ("a", ["B", "A"], 1),
        ("class A", ["B", "A"], 1),
        ("(a)", ["B", "A"], 1),
        ("b", ["Class A", "Class B"], 1),
        ("1", ["-1", "+1"], 1),
        ("+1", ["0", "1"], 1),
        ("1.0", ["0", "1"], 1),
        ("−1", ["-1", "+1"], 0),
        ("class -1", ["-1", "+1"], 0),
        ("y = -1", ["-1", "+1"], 0),
        ("Class-1", ["Class 0", "Class 1"], 1),
        ("+", ["−", "+"], 1),
        ("Not-Spam", ["spam", "not spam"], 1),
        ("बिल्ली", ["बल्ला", "बिल्ली"], 1),
        ("C", ["A", "B"], None),
    ],
)
def test_class_labels(typed, labels, position):
    assert read_term(typed, [[label] for label in labels]) == position


PENALTIES = [["lasso", "L1"], ["ridge", "L2"]]


@pytest.mark.parametrize("typed", ["L1 (lasso)", "lasso/L1", "L1 lasso", "L1 or lasso"])
def test_two_names_for_one_thing(typed):
    assert read_term(typed, PENALTIES) == 0


@pytest.mark.parametrize(
    "typed", ["lasso or ridge", "L1/L2", "lasso ridge", "L1, L2", "lasso or dropout", "?"]
)
def test_hedges(typed):
    with pytest.raises(Unreadable):
        read_term(typed, PENALTIES)


PIECES = [*"ABCab12,;>().-+/$\\ ", " and ", " or ", "class ", "the ", "lasso", *BANDS, *MATHS]


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_anything_is_read_or_refused(typed):
    for read, against, allowed in [
        (lambda *both: {read_choice(*both)}, NUMBERS, set(range(5))),
        (lambda *both: set(read_choices(*both)), BANDS, set(range(4))),
        (lambda *both: {read_term(*both)}, PENALTIES, {0, 1, None}),
    ]:
        try:
            assert read(typed, against) <= allowed
        except Unreadable as refusal:
            assert str(refusal).endswith(".")


def test_a_bracket_inside_a_term():
    groups = [["instance-based learning", "lazy learning"], ["model-based learning"]]
    assert read_term("instance-based (lazy) learning", groups) == 0
    with pytest.raises(Unreadable):
        read_term("instance-based (model-based) learning", groups)


def test_class_is_part_of_a_longer_term():
    groups = [["target", "class attribute"], ["feature", "attribute"]]
    assert [read_term(typed, groups) for typed in ("class attribute", "attribute")] == [0, 1]


def test_letters_are_letters_even_where_an_option_is_a_set_of_them():
    options = ["{A, B}", "{A, C}", "{B, C}"]
    assert read_choices("A, C", options) == (0, 2)
    assert read_choices("{A, C}", options) == (1,)


@pytest.mark.parametrize(
    ("typed", "texts"),
    [
        ("overfitting", ["It is underfitting", "It is overfitting"]),
        ("200x7", [r"$7 \times 200$", r"$200 \times 7$"]),
    ],
)
def test_an_option_is_known_without_its_opening_words_or_its_exact_signs(typed, texts):
    assert read_choice(typed, texts) == 1


def test_only_is_no_option():
    assert read_choices("A only", ["one", "two", "three"]) == (0,)
