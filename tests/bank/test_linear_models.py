"""The linear-model numericals against NumPy, SciPy, SymPy and scikit-learn."""

import numpy as np
import pytest
import sympy
from scipy.optimize import brentq
from scipy.special import expit, log_softmax, softmax
from sklearn.linear_model import LinearRegression, Ridge, SGDRegressor
from sklearn.preprocessing import PolynomialFeatures

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant

SHAPES = [(3, 1), (5, 2), (14, 4)]


def data(rows, features):
    rng = np.random.default_rng(rows)
    x, y = rng.uniform(-3, 3, (rows, features)), rng.uniform(-9, 9, rows)
    return x.round(1), y.round(1), rng.uniform(-2, 2, features + 1).round(1)


def ones(x):
    return np.column_stack([np.ones(len(x)), x])


def listed(name, values):
    return {f"{name}[{at}]": value for at, value in enumerate(values)}


def descended(x, y, theta, rate, steps, carry=lambda values: values):
    theta = np.array(theta, dtype=float)
    for _ in range(steps):
        theta = carry(theta - rate * carry(ones(x).T @ (ones(x) @ theta - y) / len(y)))
    return theta


def mark(bank, id, givens, typed):
    variant = solve_with(bank.get(id), givens).variant
    return {found.part: found for found in mark_question(variant, typed)}


@pytest.mark.parametrize("shape", SHAPES)
def test_normal_equation(solved, shape):
    x, y, _ = data(*shape)
    fit = LinearRegression().fit(x, y)
    assert solved("normal-equation", X=x, y=y) == pytest.approx(
        listed("xty", ones(x).T @ y)
        | {"det": np.linalg.det(ones(x).T @ ones(x))}
        | listed("theta", [fit.intercept_, *fit.coef_])
    )


def test_normal_equation_is_undefined_for_a_repeated_column(solved):
    assert solved("normal-equation", X=[[1, 2], [1, 3], [1, 5]], y=[1, 2, 4])["theta"] is None


@pytest.mark.parametrize("steps", [1, 2, 3, 25, 1500])
@pytest.mark.parametrize("shape", SHAPES)
def test_gradient_descent(solved, shape, steps):
    x, y, theta = data(*shape)
    errors = ones(x) @ theta - y
    assert solved("gradient-descent", x=x, y=y, theta=theta, rate=0.003, steps=steps) == (
        pytest.approx(
            {"cost": np.mean(errors**2) / 2}
            | listed("gradient", ones(x).T @ errors / len(y))
            | listed("theta_new", descended(x, y, theta, 0.003, steps))
        )
    )


@pytest.mark.parametrize("y", [[3, 5, 7], [2, 6, 7]])
def test_a_billion_steps_reach_the_least_squares_line(solved, y):
    found = solved("gradient-descent", x=[1, 2, 3], y=y, theta=[0, 0], rate=0.1, steps=10**9)
    slope, intercept = np.polyfit([1, 2, 3], y, 1)
    assert [found["theta_new[0]"], found["theta_new[1]"]] == pytest.approx([intercept, slope])


def test_runaway_descent_says_that_it_diverges(bank):
    givens = {"x": [10, 20], "y": [1, 3], "theta": [0, 0], "rate": 1, "steps": 5000}
    last = solve_with(bank.get("gradient-descent"), givens).to_json()["parts"][-1]
    assert last["value"] is None
    assert "diverge" in last["reason"]


@pytest.mark.parametrize("seed", range(12))
def test_rounding_between_steps_earns_full_marks(bank, seed):
    variant = draw_variant(bank.get("gradient-descent"), str(seed))
    given = variant.given_json()
    theta = descended(**given, carry=lambda values: (values + 1e-9 * np.sign(values)).round(3))
    typed = listed("theta_new", [f"{value:.3f}" for value in theta])
    assert [m.status for m in mark_question(variant, typed) if m.typed] == ["correct"] * 2


@pytest.mark.parametrize("size", [2, 3, 12])
@pytest.mark.parametrize("offset", [0, -900, 10_000])
def test_softmax(solved, size, offset):
    scores = (data(size, 1)[1] + offset).round(1)
    assert solved("softmax", scores=scores, actual=2) == pytest.approx(
        listed("p", softmax(scores)) | {"loss": -log_softmax(scores)[1]}
    )


def test_softmax_needs_only_the_scores(solved):
    assert solved("softmax", scores=[1, 1]) == {"p[0]": 0.5, "p[1]": 0.5}


@pytest.mark.parametrize("shape", SHAPES)
def test_linear_prediction(solved, shape):
    x, y, theta = data(*shape)
    moved = x[:1] + 3 * np.eye(shape[1])[-1]
    before, after = (ones(x) @ theta)[0], (ones(moved) @ theta)[0]
    found = solved("linear-prediction", theta=theta, x=x[0], y=y[0], feature=shape[1], rise=3)
    assert found == pytest.approx(
        {"prediction": before, "residual": y[0] - before, "change": after - before}
    )


@pytest.mark.parametrize("size", [1, 3, 9])
def test_cost_derivative(solved, size):
    x, y = np.random.default_rng(size).integers(-9, 10, (2, size)).tolist()
    b, w = sympy.symbols("b w")
    cost = sum((b + w * u - v) ** 2 for u, v in zip(x, y, strict=True)) / (2 * size)
    found = solved("cost-derivative", x=x, y=y)
    assert sympy.expand(sympy.sympify(found["d_intercept"]) - cost.diff(b)) == 0
    assert sympy.expand(sympy.sympify(found["d_slope"]) - cost.diff(w)) == 0


# With x = 1, 2, 4 and y = 3, 5, 10: Σx = 7, Σx² = 21 and Σxy = 53.
@pytest.mark.parametrize(
    ("typed", "status", "mistake"),
    [
        ("7b/3 + 7w - 53/3", "correct", None),
        ("(7b + 21w − 53)/3", "correct", None),
        ("(1/3)(21w + 7b - 53)", "correct", None),
        ("((b + w - 3) + 2(b + 2w - 5) + 4(b + 4w - 10))/3", "correct", None),
        ("2.333b + 7w - 17.667", "correct", None),
        ("2.3333*b + 7*w - 17.6667", "correct", None),
        ("dJ/dw = 7w + 7b/3 - 53/3", "correct", None),
        ("∂J/∂w = 7w + 7b/3 - 53/3", "correct", None),
        (r"\frac{7}{3}b + 7w - \frac{53}{3}", "correct", None),
        ("2.3b + 7w - 17.7", "wrong", None),
        ("7b/3 + 7w + 53/3", "wrong", None),
        ("7w/3 + 7b - 53/3", "wrong", None),
        ("7b + 21w - 53", "wrong", "not-averaged"),
        ("1.167b + 3.5w - 8.833", "wrong", "half-kept"),
        ("(53 - 7b - 21w)/3", "wrong", "wrong-sign"),
        ("b + 7w/3 - 6", "wrong", "inner-derivative-left-out"),
        ("(b + w*x - y)*x", "unreadable", None),
    ],
)
def test_a_derivative_is_marked_by_equivalence(bank, typed, status, mistake):
    givens = {"x": [1, 2, 4], "y": [3, 5, 10]}
    found = mark(bank, "cost-derivative", givens, {"d_slope": typed})["d_slope"]
    assert (found.status, found.mistake) == (status, mistake)


@pytest.mark.parametrize("shape", [(1, 1), (2, 1), *SHAPES, (150, 2)])
def test_stochastic_steps(solved, shape):
    x, y, theta = data(*shape)
    rates = 0.2 / (np.arange(1, len(y) + 1) + 3)
    model, path = SGDRegressor(penalty=None, learning_rate="constant"), []
    model.intercept_, model.coef_ = theta[:1].copy(), theta[1:].copy()
    for row, target, rate in zip(x, y, rates, strict=True):
        model.set_params(eta0=rate).partial_fit([row], [target])
        path.append([*model.intercept_, *model.coef_])
    assert solved("stochastic-steps", x=x, y=y, theta=theta, a=0.2, b=3) == pytest.approx(
        listed("rates", rates) | listed("theta_first", path[0]) | listed("theta_new", path[-1])
    )


@pytest.mark.parametrize("seed", range(10))
def test_drawn_learning_rates_need_no_rounding(bank, seed):
    given = draw_variant(bank.get("stochastic-steps"), str(seed)).given_json()
    rates = given["a"] / (np.array([1, 2]) + given["b"])
    assert rates == pytest.approx(rates.round(3))


@pytest.mark.parametrize("shape", SHAPES)
def test_mini_batch_step(solved, shape):
    x, y, theta = data(*shape)
    after = descended(x, y, theta, 0.05, 1)
    assert solved("mini-batch-step", X=x, y=y, theta=theta, rate=0.05, examples=100) == (
        pytest.approx(
            listed("gradient", (theta - after) / 0.05)
            | listed("theta_new", after)
            | {"updates": len(range(0, 100, len(y)))}
        )
    )


@pytest.mark.parametrize(("features", "degree"), [(1, 1), (1, 5), (2, 2), (4, 3), (7, 4)])
def test_polynomial_features(solved, features, degree):
    _, y, theta = data(features, degree)
    powers = PolynomialFeatures(degree, include_bias=False).fit(np.ones((1, features))).powers_
    found = solved("polynomial-features", theta=theta, x=y[0], features=features, degree=degree)
    assert found == pytest.approx(
        {
            "prediction": np.polyval(theta[::-1], y[0]),
            "terms": len(powers),
            "interactions": np.sum(np.count_nonzero(powers, axis=1) > 1),
        }
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_regularised_cost(solved, shape):
    theta = data(*shape)[2]
    l1, l2 = np.linalg.norm(theta[1:], 1), np.linalg.norm(theta[1:])
    ridge, lasso = 4.5 + 0.3 * l2**2, 4.5 + 0.3 * l1
    assert solved("regularised-cost", theta=theta, mse=4.5, alpha=0.3, mix=0.2) == pytest.approx(
        {"l1": l1, "squares": l2**2, "l2": l2, "ridge": ridge, "lasso": lasso}
        | {"elastic_net": 0.2 * lasso + 0.8 * ridge}
    )


@pytest.mark.parametrize("size", [2, 5, 30])
def test_ridge_estimate(solved, size):
    x, y, _ = data(size, 1)
    fit, spread = Ridge(alpha=2.5).fit(x, y), np.cov(x[:, 0], y) * (size - 1)
    assert solved("ridge-estimate", x=x[:, 0], y=y, alpha=2.5) == pytest.approx(
        {"sxx": spread[0, 0], "sxy": spread[0, 1], "plain_slope": np.polyfit(x[:, 0], y, 1)[0]}
        | {"slope": fit.coef_[0], "intercept": fit.intercept_}
    )


@pytest.mark.parametrize("threshold", [0.05, 0.5, 0.95])
@pytest.mark.parametrize("shape", SHAPES)
def test_logistic_probability(solved, shape, threshold):
    x, _, theta = data(*shape)
    z = (ones(x) @ theta)[0]
    boundary = brentq(lambda first: expit(theta @ [1, first, *x[0, 1:]]) - 0.5, -200, 200)
    assert solved("logistic-probability", theta=theta, x=x[0], threshold=threshold) == (
        pytest.approx(
            {"z": z, "p": expit(z), "decision": str(int(expit(z) >= threshold))}
            | {"boundary": boundary}
        )
    )


LINE = {"x": [1, 2, 3], "y": [3, 5, 10]}
DESCENT = LINE | {"theta": [0, 0], "rate": 0.1}
BATCH = {"X": [1, 2, 3], "y": [3, 5, 10], "theta": [0, 0], "rate": 0.1, "examples": 10}
STREAM = {"x": [1, 2], "y": [3, 5], "theta": [0, 0], "a": 0.4, "b": 1}
PENALTY = {"theta": [5, 3, -4], "mse": 2, "alpha": 0.1}


@pytest.mark.parametrize(
    ("id", "givens", "part", "typed", "mistake"),
    [
        # XᵀX = [[3, 6], [6, 14]] and Xᵀy = (18, 43).
        ("normal-equation", BATCH, "theta[1]", "3*43 - 6*18", "determinant-left-out"),
        ("normal-equation", BATCH, "theta[0]", "(3*18 - 6*43)/6", "diagonal-not-swapped"),
        # θ₀ becomes 0.6, which makes the errors −2.4, −4.4 and −9.4.
        (
            "gradient-descent",
            DESCENT,
            "theta_new[1]",
            "0.1*(2.4 + 2*4.4 + 3*9.4)/3",
            "not-simultaneous",
        ),
        ("gradient-descent", DESCENT, "theta_new[0]", "-0.1*18/3", "wrong-sign"),
        ("gradient-descent", DESCENT | {"steps": 2}, "theta_new[0]", "2*0.6", "gradient-reused"),
        ("gradient-descent", DESCENT, "gradient[1]", "(3 + 2*5 + 3*10)/3", "wrong-sign"),
        ("mini-batch-step", BATCH, "gradient[0]", "(3 + 5 + 10)/3", "wrong-sign"),
        ("softmax", {"scores": [1, 2, 3]}, "p[0]", "1/6", "no-exponential"),
        (
            "linear-prediction",
            {"theta": [5, 3, -4], "x": [7, 2]},
            "prediction",
            "3*7 - 4*2",
            "intercept-left-out",
        ),
        # Step 1, at rate 0.2, gives θ = (0.6, 0.6); the second error is then −3.2.
        ("stochastic-steps", STREAM, "theta_new[0]", "0.6 + 0.2*3.2", "rate-not-lowered"),
        ("stochastic-steps", STREAM, "theta_new[0]", "0.6 + 0.4/3*5", "stale-parameters"),
        ("mini-batch-step", BATCH, "gradient[0]", "-18/10", "divided-by-all"),
        ("polynomial-features", {"features": 3, "degree": 2}, "terms", "3*2", "powers-only"),
        ("regularised-cost", PENALTY, "ridge", "2 + 0.1*5", "norm-not-squared"),
        ("regularised-cost", PENALTY, "l1", "5 + 3 + 4", "intercept-penalised"),
        # Sxx = 2 and Sxy = 7.
        ("ridge-estimate", LINE | {"alpha": 4}, "slope", "7/(2 + 3*4)", "penalty-times-n"),
        (
            "logistic-probability",
            {"theta": [-1, 1], "x": [3]},
            "p",
            f"{1 / (1 + np.exp(2)):.3f}",
            "exponent-sign",
        ),
    ],
)
def test_mistakes_are_named(bank, id, givens, part, typed, mistake):
    known = {name: givens[name] for name in givens if name in bank.get(id).graph.givens}
    assert mark(bank, id, known, {part: typed})[part].mistake == mistake


def test_the_mistake_that_fits_more_closely_is_named(bank):
    # Step 1 gives θ = (1.05, 4.2). The stale error, −3, leads on to (1.11, 4.38); keeping the
    # first rate leads to (1.109, 4.376), which is the same to two places.
    givens = {"x": [4, 3], "y": [19, 16], "theta": [1, 4], "a": 0.1, "b": 3}
    found = mark(bank, "stochastic-steps", givens, listed("theta_new", ["1.110", "4.380"]))
    assert found["theta_new[1]"].mistake == "stale-parameters"


@pytest.mark.parametrize(
    ("id", "givens"), [("gradient-descent", DESCENT), ("mini-batch-step", BATCH)]
)
def test_a_step_up_the_right_gradient_is_named(bank, id, givens):
    found = mark(bank, id, givens, {"gradient[0]": "-6", "theta_new[0]": "-0.6"})
    assert found["gradient[0]"].status == "correct"
    assert "climbs the cost" in found["theta_new[0]"].why


def test_a_wrong_gradient_costs_marks_once(bank):
    typed = {"gradient[0]": "-5", "theta_new[0]": "0.5"}
    found = mark(bank, "gradient-descent", DESCENT, typed)
    assert [found[part].status for part in typed] == ["wrong", "follow-through"]


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("normal-equation", {"X": [[1, 2], [3]], "y": [1, 2]}, "row 2 of X has 1 value"),
        ("gradient-descent", DESCENT | {"x": [[1, 2], [3], [4]]}, "same number of features"),
        ("gradient-descent", DESCENT | {"x": [[1, 2], 3, 4]}, "must be a table"),
        ("gradient-descent", DESCENT | {"theta": [0]}, "needs the intercept"),
        ("gradient-descent", DESCENT | {"steps": 0}, "at least 1"),
        ("softmax", {"scores": [1, 2], "actual": 0}, "counting from 1"),
        ("stochastic-steps", STREAM | {"b": -1}, "above -1"),
        ("mini-batch-step", BATCH | {"examples": 2}, "cannot be smaller"),
        ("logistic-probability", {"theta": [1, 2], "x": [1, 2]}, "no leading 1"),
    ],
)
def test_bad_givens_are_explained(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)
