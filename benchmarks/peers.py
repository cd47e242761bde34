"""Time a fit and a 512×512 map, beside scikit-learn at equal settings."""

import sys
import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import gmean
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.mixture import GaussianMixture

import mllab
from mllab.base.compiled import Loop

from .cases import moons
from .peer_cases import PAIRINGS, Case, drawn_case, usual_case
from .report import chosen, milliseconds, row, seeds, start_table

AXIS = np.linspace(-3.5, 3.5, 512)
GRID = np.stack(np.meshgrid(AXIS, AXIS), axis=-1).reshape(-1, 2)
LEAST_AGREEMENT = 0.98
WORST_SHOWN = 10


class Result(NamedTuple):
    case: Case
    own: float
    other: float
    agreement: float

    @property
    def ratio(self):
        return self.other / self.own


def ours(case):
    return mllab.decision_map(case.method.fit(case.X, case.y), AXIS, AXIS).labels.ravel()


def theirs(case):
    if isinstance(case.peer, DBSCAN | AgglomerativeClustering):
        # These cannot answer new points, so each pixel takes its nearest training point's cluster.
        return case.peer.fit_predict(case.X)[KDTree(case.X).query(GRID)[1]]
    return case.peer.fit(case.X, case.y).predict(GRID)


def agreement(task, own_map, other_map):
    """Give the share of equal pixels, or R² for values, or for clusters the adjusted Rand index. The best is 1."""
    if task == "classify":
        return np.mean(own_map == other_map)
    return (r2_score if task == "regress" else adjusted_rand_score)(other_map, own_map)


def measured(case):
    maps = {}

    def draw(side):
        maps[side] = side(case)

    own, other = (milliseconds(partial(draw, side)) for side in (ours, theirs))
    return Result(case, own, other, agreement(case.method.task, maps[ours], maps[theirs]))


def quality(case, test):
    """Score both on fresh points, by the distortion, the mean of −ln p, or the share of errors."""
    model, peer = case.method.fit(case.X, case.y), case.peer
    if isinstance(peer, GaussianProcessRegressor):
        # It regresses on the classes' numbers, and is scored by the squared error.
        return " / ".join(f"{np.mean((each.predict(test.X) - test.y) ** 2):.3f}" for each in (model, peer))
    if isinstance(peer, DBSCAN | AgglomerativeClustering):
        return f"agreement {adjusted_rand_score(model.model.members, peer.labels_):.3f}"
    if isinstance(peer, KMeans):
        return f"{model.model.costs(test.X).mean():.3f} / {-peer.score(test.X) / len(test):.3f}"
    if isinstance(peer, GaussianMixture):
        return f"{-model.log_density(test.X).mean():.3f} / {-peer.score(test.X):.3f}"
    return " / ".join(f"{np.mean(each.predict(test.X) != test.y):.1%}" for each in (model, peer))


def mean_ratio(results):
    return f"{gmean([each.ratio for each in results]):.1f}×"


def on_moons(ids, sizes):
    test = moons(4000, seed=8).points()
    results = []
    start_table("Method", "Points", "mllab, ms", "scikit-learn, ms", "Ratio", "Test error, ours / theirs")
    for case in filter(None, (usual_case(id, size) for size in sizes for id in ids)):
        result = measured(case)
        results.append(result)
        row(f"`{case.method.id}`", len(case.X), result.own, result.other, mean_ratio([result]), quality(case, test))
    if results:
        print(f"\nGeometric mean of the {len(results)} ratios: {mean_ratio(results)}")
    return results


def on_drawn_cases(ids, seeds):
    results = []
    start_table("Method, on drawn cases", "mllab, ms", "scikit-learn, ms", "Ratio", "Least ratio", "Least agreement")
    for id in ids:
        own = [measured(drawn_case(id, seed)) for seed in seeds]
        results += own
        times = gmean([(each.own, each.other) for each in own])
        least = min(each.ratio for each in own)
        row(f"`{id}`", *times, mean_ratio(own), f"{least:.1f}×", f"{min(each.agreement for each in own):.3f}")
    print(f"\nGeometric mean of the {len(results)} ratios, with the seeds {seeds}: {mean_ratio(results)}")
    start_table("Worst cases", "Data and settings", "mllab, ms", "scikit-learn, ms", "Ratio")
    for each in sorted(results, key=lambda each: each.ratio)[:WORST_SHOWN]:
        row(f"`{each.case.method.id}`", each.case.description, each.own, each.other, mean_ratio([each]))
    return results


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    # Until a large array has been freed, glibc maps fresh pages for every small one, on both sides alike.
    np.ones(3_500_000)
    # Every loop is loaded first, as in the window. A program loads some of them only after a while.
    mllab.methods()
    for loop in Loop.every:
        loop.compile()
    wanted, sizes = chosen()
    ids = [id for id in PAIRINGS if id in wanted]
    results = on_moons(ids, sizes) + on_drawn_cases(ids, seeds()) if ids else []
    if unequal := [each for each in results if each.case.same and each.agreement < LEAST_AGREEMENT]:
        named = (
            f"{each.case.method.id} ({each.case.description or 'moons'}): {each.agreement:.3f}" for each in unequal
        )
        sys.exit("These maps should agree with scikit-learn's, and do not:\n" + "\n".join(named))


if __name__ == "__main__":
    main()
