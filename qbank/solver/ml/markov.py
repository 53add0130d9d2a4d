"""Markov chains, value iteration and Q-learning."""

from fractions import Fraction
from typing import Any

from qbank.solver.algebra import inverse
from qbank.solver.arrays import Array, from_array, identity, on_arrays, to_array
from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values, unique
from qbank.solver.numbers import Number, Undefined

__all__ = ["chain_path", "q_updates", "stationary_distribution", "value_sweeps"]

SETTLED = Fraction(1, 100_000)


@on_arrays
def chain_path(start: Array, transitions: Array, steps: int) -> list[Array]:
    """The distribution over the states at the start and after each step. A row is a state left."""
    path = [start]
    for _ in range(steps):
        path.append(path[-1] @ transitions)
    return path


@on_arrays
def stationary_distribution(transitions: Array) -> Any:
    """The distribution π with πP = π; undefined if there are several."""
    # πP = π and Σπ = 1 together say that π(I − P + 1) is a row of ones.
    system = to_array(identity(len(transitions))) - transitions + 1
    try:
        return to_array(inverse(from_array(system))).sum(axis=0)
    except Undefined:
        raise Undefined("the chain has several closed groups of states, each with one") from None


def value_sweeps(
    outcomes: Table, values: Values, discount: Number, sweeps: int, in_place: bool = False
) -> Values:
    """For each sweep: the states' new values, and a row [state, action, worth] for each action. An
    outcome is [state, action, next state, probability, reward], and a state that none leaves is
    worth 0. It stops once no value moves by 0.00001. `in_place` uses each new value at once."""
    states = unique(tuple(outcome[0] for outcome in outcomes))
    old = dict(zip(states, values, strict=True))
    history = []
    for _ in range(sweeps):
        spend(4 * len(outcomes))
        new = dict(old)
        known = new if in_place else old
        worth: dict[Any, dict[Any, Any]] = {state: {} for state in states}
        for state, action, after, chance, reward in outcomes:
            term = chance * (reward + discount * (old if after == state else known).get(after, 0))
            worth[state][action] = worth[state].get(action, 0) + term
            new[state] = max(worth[state].values())
        rows = tuple((state, *pair) for state in states for pair in worth[state].items())
        history.append((tuple(new.values()), rows))
        if all(abs(new[state] - old[state]) < SETTLED for state in states):
            break
        old = new
    return tuple(history)


@on_arrays
def q_updates(Q: Array, moves: Array, rate: Number, discount: Number) -> Any:
    """The final table and, for each move, [old value, best next value, new value]. A move is
    [row, column, reward, next row], where a next row of −1 ends the episode."""
    updates = []
    for state, action, reward, after in moves.tolist():
        old, best = Q[state, action], Q[after].max() if after >= 0 else 0
        Q[state, action] = old + rate * (reward + discount * best - old)
        updates.append((old, best, Q[state, action]))
    return Q, updates
