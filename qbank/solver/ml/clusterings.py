"""DBSCAN, k-medoids and silhouettes, from a table of the distances between points."""

from typing import Any

from qbank.solver.arrays import Array, np, on_arrays
from qbank.solver.limits import spend

__all__ = ["density_clusters", "medoid_swaps", "silhouettes"]


@on_arrays
def density_clusters(distances: Array, radius: Any, min_points: int) -> Any:
    """Each point's DBSCAN cluster, from 1, or 0 for noise. A point is its own neighbour, and a
    border point joins the first cluster that reaches it."""
    near = distances <= radius
    core = near.sum(axis=1) >= min_points
    clusters = np.zeros(len(near), dtype=int)
    for seed in np.flatnonzero(core):
        number = clusters.max() + 1
        reached = near[seed] & (clusters == 0) & (clusters[seed] == 0)
        while reached.any():
            spend(len(near))
            clusters[reached] = number
            reached = near[reached & core].any(axis=0) & (clusters == 0)
    return clusters


@on_arrays
def medoid_swaps(distances: Array, medoids: Array) -> list[Any]:
    """PAM's rounds, as [medoids, cost, swaps]. A swap is [medoid out, point in, cost]. Each round
    makes the first of its cheapest swaps, and the last round has none that lowers the cost."""
    now = medoids.tolist()
    rounds: list[Any] = []
    while True:
        cost = distances[now].min(axis=0).sum()
        others = [point for point in range(len(distances)) if point not in now]
        swaps = []
        for leaving in now:
            staying = [medoid for medoid in now if medoid != leaving]
            trials = distances[others]
            if staying:
                trials = np.minimum(trials, distances[staying].min(axis=0))
            swaps += [(leaving, *trial) for trial in zip(others, trials.sum(axis=1), strict=True)]
        rounds.append((now, cost, swaps))
        leaving, joining, least = min(swaps, key=lambda swap: swap[2])
        if least >= cost:
            return rounds
        now = [joining if medoid == leaving else medoid for medoid in now]


@on_arrays
def silhouettes(distances: Array, labels: Array) -> list[Any]:
    """For each point: a, b and its silhouette, which is 0 if it is alone in its cluster."""
    members = {label: labels == label for label in dict.fromkeys(labels.tolist())}
    rows = []
    for row, own in zip(distances, labels.tolist(), strict=True):
        mates = int(members[own].sum()) - 1
        a = row[members[own]].sum() / mates if mates else 0
        b = min(row[inside].mean() for label, inside in members.items() if label != own)
        rows.append((a, b, (b - a) / max(a, b) if mates and a != b else 0))
    return rows
