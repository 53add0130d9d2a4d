from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import distance
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant
from qbank.solver.ml.neighbours import nearest_vote
from qbank.solver.numbers import Undefined

SHAPES = [(2, 1), (5, 2), (9, 3), (60, 2), (30, 12)]


def listed(name, values):
    return {f"{name}[{i}]": value for i, value in enumerate(values)}


def cloud(rows, features):
    random = np.random.default_rng([rows, features])
    points = (random.normal(0, 9, (rows + 1, features)) * np.arange(1, features + 1)).round(2)
    return random, points[1:], points[0]


@pytest.mark.parametrize(("size", "p"), [(1, 3), (2, 1), (3, 1.5), (7, 4), (150, 3)])
def test_distances(solved, size, p):
    a, b = np.random.default_rng(size).normal(0, 9, (2, size)).round(1)
    expected = {"euclidean": distance.euclidean(a, b), "manhattan": distance.cityblock(a, b)}
    expected["chebyshev"] = distance.chebyshev(a, b)
    assert solved("distances", a=a, b=b) == pytest.approx(expected)
    expected["minkowski"] = distance.minkowski(a, b, p)
    assert solved("distances", a=a, b=b, p=p) == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "features"), SHAPES)
def test_weighted_euclidean(solved, rows, features):
    random, points, query = cloud(rows, features)
    weights = random.integers(1, 30, features) / 10
    far = [distance.euclidean(row, query, weights) for row in points]
    parts = solved("weighted-euclidean", X=points, query=query, weights=weights)
    assert parts == pytest.approx(listed("distance", far) | {"nearest": str(np.argmin(far) + 1)})


@pytest.mark.parametrize("size", [2, 3, 8, 100])
def test_cosine_similarity(solved, size):
    a, b = np.random.default_rng(size).normal(0, 4, (2, size)).round(1)
    assert solved("cosine-similarity", a=a, b=b) == pytest.approx(
        {
            "dot_product": a @ b,
            "length_a": np.linalg.norm(a),
            "length_b": np.linalg.norm(b),
            "similarity": 1 - distance.cosine(a, b),
            "distance": distance.cosine(a, b),
        }
    )


def test_one_vector_alone_has_only_a_length(solved):
    assert solved("cosine-similarity", b=[3, 4]) == {"length_b": 5}


@pytest.mark.parametrize("size", [3, 6, 11, 200])
def test_jaccard_and_hamming(solved, size):
    a, b = np.random.default_rng(size).integers(0, 2, (2, size))
    assert solved("jaccard-hamming", a=a, b=b) == pytest.approx(
        {
            "hamming": distance.hamming(a, b) * size,
            "matching": 1 - distance.hamming(a, b),
            "jaccard": 1 - distance.jaccard(a, b),
            "jaccard_distance": distance.jaccard(a, b),
        }
    )


@pytest.mark.parametrize(("rows", "features"), SHAPES)
@pytest.mark.parametrize("classes", [[0, 1], ["ash", "elm", "yew"]])
def test_knn_classify(solved, rows, features, classes):
    random, points, query = cloud(rows, features)
    labels, k = random.choice(classes, rows), min(rows // 2 | 1, 7)
    model = KNeighborsClassifier(k).fit(points, labels)
    shares = model.predict_proba([query])[0]
    label = str(model.predict([query])[0]) if (shares == shares.max()).sum() == 1 else None
    expected = listed("distance", distance.cdist([query], points)[0]) | {"label": label}
    assert solved("knn-classify", X=points, labels=labels, query=query, k=k) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
def test_knn_by_another_metric(solved, metric):
    random, points, query = cloud(15, 3)
    labels, y = random.choice(["ash", "elm"], 15), random.normal(50, 20, 15).round(1)
    model = KNeighborsClassifier(3, metric=metric).fit(points, labels)
    parts = solved("knn-classify", X=points, labels=labels, query=query, k=3, metric=metric)
    assert parts.pop("label") == model.predict([query])[0]
    assert sorted(parts.values()) == pytest.approx(model.kneighbors([query], 15)[0][0])
    model = KNeighborsRegressor(3, weights="distance", metric=metric).fit(points, y)
    parts = solved("knn-regression", X=points, y=y, query=query, k=3, metric=metric)
    assert parts["weighted_prediction"] == pytest.approx(model.predict([query])[0])


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abc")), min_size=1, max_size=7))
def test_a_vote_stands_only_if_every_way_of_breaking_ties_agrees(points):
    distances, labels = zip(*points, strict=True)
    for k in range(1, len(points) + 1):
        winners = set()
        for chosen in combinations(points, k):
            if sorted(d for d, _ in chosen) == sorted(distances)[:k]:
                votes = Counter(label for _, label in chosen)
                winners |= {label for label in votes if votes[label] == max(votes.values())}
        if len(winners) == 1:
            assert {nearest_vote(distances, labels, k)} == winners
        else:
            with pytest.raises(Undefined):
                nearest_vote(distances, labels, k)


@pytest.mark.parametrize("seed", range(8))
def test_manhattan_distance_gets_a_drawn_label_wrong(bank, seed):
    drawn = draw_variant(bank.get("knn-classify"), str(seed))
    data = drawn.given_json()
    for p, right in ((2, True), (1, False)):
        model = KNeighborsClassifier(data["k"], p=p).fit(data["X"], data["labels"])
        assert (model.predict([data["query"]])[0] == drawn.parts[-1].answer) == right


@pytest.mark.parametrize(("rows", "features"), SHAPES)
@pytest.mark.parametrize("coincides", [False, True])
def test_knn_regression(solved, rows, features, coincides):
    random, points, query = cloud(rows, features)
    query = points[1] if coincides else query
    y, k = random.normal(50, 20, rows).round(1), min(rows, 1 + rows // 3, 9)
    equal, weighted = (
        KNeighborsRegressor(k, weights=weights, algorithm="kd_tree").fit(points, y)
        for weights in ("uniform", "distance")
    )
    near = equal.kneighbors([query])[0][0]
    assert solved("knn-regression", X=points, y=y, query=query, k=k) == pytest.approx(
        {
            "mean_prediction": equal.predict([query])[0],
            "weighted_prediction": weighted.predict([query])[0],
            **listed("weight", (near == 0) * 1.0 if coincides else 1 / near),
        }
    )


@pytest.mark.parametrize(("rows", "features"), SHAPES)
def test_knn_scaling(solved, rows, features):
    _, points, query = cloud(rows, features)
    scale = MinMaxScaler().fit(points).transform
    after = distance.cdist(scale([query]), scale(points))[0]
    assert solved("knn-scaling", X=points, query=query) == pytest.approx(
        {
            "nearest_before": str(distance.cdist([query], points).argmin() + 1),
            "nearest_after": str(after.argmin() + 1),
            **listed("scaled_query", scale([query])[0]),
            **listed("scaled_distance", after),
        }
    )


@pytest.mark.parametrize(
    ("id", "givens", "part"),
    [
        ("cosine-similarity", {"a": [0, 0], "b": [1, 2]}, "similarity"),
        ("jaccard-hamming", {"a": [0, 0], "b": [0, 0]}, "jaccard"),
        ("weighted-euclidean", {"X": [1, 3], "query": 2, "weights": 1}, "nearest"),
        ("knn-classify", {"X": [1, 4], "labels": ["a", "b"], "query": 2, "k": 2}, "label"),
        ("knn-regression", {"X": [1, 3], "y": [5, 7], "query": 2, "k": 1}, "mean_prediction"),
        ("knn-scaling", {"X": [[1, 5], [4, 5]], "query": [2, 5]}, "nearest_after"),
    ],
)
def test_ties_and_zeros_are_undefined(solved, id, givens, part):
    assert solved(id, **givens)[part] is None


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("distances", {"a": [1, 2], "b": [1]}, "same number"),
        ("distances", {"a": [1], "b": [2], "p": 0}, "above 0"),
        ("jaccard-hamming", {"a": [1, 2], "b": [1, 0]}, "0 or 1"),
        ("weighted-euclidean", {"X": [1, 3], "query": 2, "weights": -1}, "negative"),
        ("knn-classify", {"X": [1, 4], "labels": ["a", "b"], "query": 2, "k": 3}, "k must be"),
        (
            "knn-regression",
            {"X": [[1, 2], [4]], "y": [1, 2], "query": [2, 2], "k": 1},
            "row 2 of X has 1 value",
        ),
    ],
)
def test_bad_givens(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)


PAIR = {"a": [1, 7], "b": [4, 3], "p": 3}
WEIGHTED = {"X": [[3, 4], [9, 9]], "query": [0, 0], "weights": [0.8, 0.2]}
BITS = {"a": [1, 1, 1, 0, 0], "b": [1, 0, 0, 1, 0]}
CLASSES = {"X": [[3, 4], [6, 0], [9, 9]], "labels": ["a", "b", "a"], "query": [0, 0], "k": 1}
LINE = {"X": [2, 4, 9], "y": [10, 40, 0], "query": 0, "k": 2}
SCALES = {"X": [[10, 100], [20, 500]], "query": [12, 400]}


@pytest.mark.parametrize(
    ("id", "givens", "part", "typed", "mistake"),
    [
        ("distances", PAIR, "manhattan", "-3 + 4", "signs-kept"),
        ("distances", PAIR, "minkowski", "sqrt(27 + 64)", "square-root-for-any-order"),
        ("weighted-euclidean", WEIGHTED, "distance[0]", "sqrt(2.4^2 + 0.8^2)", "weights-squared"),
        ("cosine-similarity", {"a": [3, 4], "b": [5, 12]}, "similarity", "63/18", "lengths-added"),
        ("jaccard-hamming", BITS, "jaccard", "(1 + 1)/5", "shared-zeros-matched"),
        ("knn-classify", CLASSES, "distance[0]", "3 + 4", "manhattan"),
        ("knn-regression", LINE, "weighted_prediction", "(10/2 + 40/4)/2", "divided-by-k"),
        ("knn-scaling", SCALES, "scaled_query[0]", "12/20", "divided-by-maximum"),
    ],
)
def test_mistakes_are_named(bank, id, givens, part, typed, mistake):
    marks = mark_question(solve_with(bank.get(id), givens).variant, {part: typed})
    assert [(m.status, m.mistake) for m in marks if m.part == part] == [("wrong", mistake)]


def lost(drawn, answers):
    typed = {part: f"{value:.3f}" for part, value in answers.items()}
    return [mark.part for mark in mark_question(drawn, typed) if mark.typed and mark.credit < 1]


@pytest.mark.parametrize("seed", range(8))
def test_rounding_the_scaled_squares_costs_nothing(bank, seed):
    drawn = draw_variant(bank.get("knn-scaling"), str(seed))
    data = drawn.given_json()
    scale = MinMaxScaler().fit(data["X"]).transform
    squares = ((scale(data["X"]) - scale([data["query"]])) ** 2).round(3)
    assert lost(drawn, listed("scaled_distance", np.sqrt(squares.sum(1)))) == []


@pytest.mark.parametrize("seed", range(8))
def test_the_weights_may_be_normalised_first_or_last(bank, seed):
    drawn = draw_variant(bank.get("knn-regression"), str(seed))
    data = drawn.given_json()
    far = distance.cdist([data["query"]], data["X"])[0]
    near = far.argsort()[:3]
    weights, y = (1 / far[near]).round(3), np.array(data["y"])[near]
    for answer in (weights @ y / weights.sum(), (weights / weights.sum()).round(3) @ y):
        assert lost(drawn, listed("weight", weights) | {"weighted_prediction": answer}) == []


def test_binary_vectors_give_a_class_many_different_keys(bank):
    drawn = (draw_variant(bank.get("jaccard-hamming"), "exam", str(n)) for n in range(100))
    assert len({tuple(part.answer for part in variant.parts) for variant in drawn}) > 50
