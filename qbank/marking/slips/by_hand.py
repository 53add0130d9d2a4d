"""Solver functions as a student works them, so that slips inside them can be derived too.

A case that is not covered raises `LookupError`, and the solver's own result then enters the trace
as bare numbers.
"""

from collections.abc import Callable
from typing import Any, Protocol


class Work(Protocol):
    def __call__(self, formula: str, /, **values: Any) -> Any:
        """The traced value of a formula, which must have no conditions or subscripts."""

    def choice(self, function: Callable[[Any], Any], of: Any) -> Any:
        """What a function gives for the numbers in a traced value, which holds none itself."""


_ACTIVATIONS = {
    "sigmoid": "1 / (1 + exp(-z))",
    "tanh": "tanh(z)",
    "relu": "[max(x, 0) for x in z]",
    "linear": "z",
    "softmax": "exp(z) / sum(exp(z))",
}
_SLOPES = {"sigmoid": "output * (1 - output)", "tanh": "1 - output**2"}
_DISTANCES = {
    "euclidean": "sqrt(sum((a - b)**2))",
    "squared": "sum((a - b)**2)",
    "manhattan": "sum(abs(a - b))",
    "chebyshev": "max(abs(a - b))",
}
_KERNELS = {
    "gaussian": "exp(-(u**2 / 2)) / sqrt(2 * pi())",
    "triangular": "1 - abs(u)",
    "epanechnikov": "0.75 * (1 - u**2)",
}


def activate(work: Work, z: Any, activation: str) -> Any:
    return work(_ACTIVATIONS[activation], z=z)


def activation_slope(work: Work, output: Any, activation: str) -> Any:
    return work(_SLOPES[activation], output=output)


def centred(work: Work, rows: Any) -> Any:
    means = work("[mean(x) for x in transpose(rows)]", rows=rows)
    return work("[row - means for row in rows]", rows=rows, means=means)


def observed(work: Work, values: Any) -> Any:
    return tuple(value for value in values if not isinstance(value, str))


def cumulative(work: Work, values: Any) -> Any:
    return tuple(work("sum(x)", x=values[: end + 1]) for end in range(len(values)))


def distance_table(work: Work, points: Any, others: Any, metric: str = "euclidean") -> Any:
    return tuple(tuple(work(_DISTANCES[metric], a=a, b=b) for b in others) for a in points)


def _shares(work: Work, counts: Any) -> Any:
    return work("counts / sum(counts)", counts=tuple(x for x in counts if work.choice(bool, x)))


def entropy_bits(work: Work, counts: Any) -> Any:
    return work("-sum(share * log2(share))", share=_shares(work, counts))


def gini_impurity(work: Work, counts: Any) -> Any:
    shares = _shares(work, counts)
    return work("1 - sum(share**2)", share=shares) if shares else 0


def kernel_height(work: Work, u: Any, kernel: str) -> Any:
    if type(u) is tuple:
        return tuple(kernel_height(work, item, kernel) for item in u)
    formula = _KERNELS[kernel]
    reached = kernel == "gaussian" or work.choice(lambda x: abs(x) < 1, u)
    return work(formula, u=u) if reached else 0


def matrix_product(work: Work, a: Any, b: Any) -> Any:
    if type(a[0]) is tuple:
        return tuple(matrix_product(work, row, b) for row in a)
    if type(b[0]) is tuple:
        return work("[dot(a, x) for x in transpose(b)]", a=a, b=b)
    return work("dot(a, b)", a=a, b=b)


def inverse(work: Work, matrix: Any) -> Any:
    if len(matrix) != 2:
        raise LookupError("only a 2 by 2 matrix is inverted by a formula")
    (a, b), (c, d) = matrix
    determinant = work("a * d - b * c", a=a, b=b, c=c, d=d)
    swapped = work("[[d, -b], [-c, a]]", a=a, b=b, c=c, d=d)
    return work("x / determinant", x=swapped, determinant=determinant)


def chain_path(work: Work, start: Any, transitions: Any, steps: Any) -> Any:
    path = [start]
    for _ in range(work.choice(int, steps)):
        path.append(matrix_product(work, path[-1], transitions))
    return tuple(path)


def q_updates(work: Work, start: Any, moves: Any, rate: Any, discount: Any) -> Any:
    table, updates = [list(row) for row in start], []
    for state, action, reward, after in moves:
        state, action, after = (work.choice(int, x) for x in (state, action, after))
        row = table[state]
        old = row[action]
        best = work("max(x)", x=tuple(table[after])) if after >= 0 else 0
        target = work("reward + discount * x", reward=reward, discount=discount, x=best)
        row[action] = work("old + rate * (target - old)", old=old, rate=rate, target=target)
        updates.append((old, best, row[action]))
    return tuple(map(tuple, table)), tuple(updates)


def value_sweeps(work: Work, outcomes: Any, values: Any, discount: Any, sweeps: Any) -> Any:
    # States and actions may be numbered, and the trace needs to know which is which.
    outcomes = [(*work.choice(tuple, outcome[:3]), *outcome[3:]) for outcome in outcomes]
    known = dict(zip(dict.fromkeys(outcome[0] for outcome in outcomes), values, strict=True))
    history = []
    for _ in range(work.choice(int, sweeps)):
        terms: dict[tuple[Any, Any], list[Any]] = {}
        for state, action, after, chance, reward in outcomes:
            gain = work(
                "reward + discount * x", reward=reward, discount=discount, x=known.get(after, 0)
            )
            term = work("probability * x", probability=chance, x=gain)
            terms.setdefault((state, action), []).append(term)
        rows = tuple(
            (state, action, work("sum(x)", x=tuple(added)))
            for state in known
            for (origin, action), added in terms.items()
            if origin == state
        )
        known = {
            state: work("max(x)", x=tuple(row[2] for row in rows if row[0] == state))
            for state in known
        }
        history.append((tuple(known.values()), rows))
    return tuple(history)


BY_HAND: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        activate,
        activation_slope,
        centred,
        chain_path,
        cumulative,
        distance_table,
        entropy_bits,
        gini_impurity,
        inverse,
        kernel_height,
        observed,
        q_updates,
        value_sweeps,
    )
}
