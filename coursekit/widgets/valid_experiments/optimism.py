"""The best of many settings looks better than it is."""

from functools import cache
from typing import Any

import numpy as np

from coursekit.folds import Fold, stratified_k_fold
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, GREY, INK, RED
from coursekit.widgets.own_data import noted
from coursekit.widgets.plots import legend_below
from coursekit.widgets.valid_experiments.data import two_class_matrix

SETTINGS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200)
SAMPLES = 30


@interactive
def optimism_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Search among random sets of features on a small sample; the other rows tell the truth.

    The classifier calls a row by the class whose mean is nearer, so all the settings of one fold
    cost a single matrix product.
    """
    X, is_positive, classes = two_class_matrix(X, y, positive)
    if len(X) < 100:
        raise ValueError(f"This explorer needs at least 100 rows, but X has {len(X)}")
    sizes = [size for size in (50, 100, 400) if 2 * size <= len(X)]

    @cache
    def searches(n: int) -> Array:
        return np.array([_search_one_sample(X, is_positive, n, seed) for seed in range(SAMPLES)])

    explorer = Explorer(
        noted("The best of many settings looks better than it is", classes),
        {
            "m": controls.step_slider("Settings tried", SETTINGS, 50),
            "sample": controls.int_slider("Sample", 1, 1, SAMPLES),
            "n": controls.choice("Rows in a sample", sizes, sizes[:2][-1]),
        },
        height=3.8,
    )
    explorer.controls["n"].disabled = len(sizes) == 1
    one, mean = explorer.figure.subplots(1, 2)
    low, high = np.quantile(searches(sizes[0])[:, :2], [0, 1]) + np.array([-0.02, 0.02])
    one.set(xlim=(low, high), ylim=(low, high), title="One sample: a dot per setting")
    one.set(xlabel="cross-validated accuracy", ylabel="accuracy on new rows")
    one.axline((0.5, 0.5), slope=1, color=GREY, lw=1, ls=":")
    (dots,) = one.plot([], [], "o", color=GREY, ms=4, alpha=0.6)
    (winner,) = one.plot([], [], "*", color=RED, ms=14, label="the winner")
    mean.set(xscale="log", xlim=(0.9, 220), xlabel="settings tried", ylabel="accuracy")
    mean.set(title=f"The mean of {SAMPLES} samples")
    mean.set_xticks([1, 10, 100], ["1", "10", "100"])
    looks = [
        (RED, "o-", "its cross-validated score"),
        (BLUE, "s--", "nested estimate"),
        (GREEN, "^-", "its score on new rows"),
    ]
    curves = [mean.plot([], [], style, color=c, ms=4, label=label)[0] for c, style, label in looks]
    marker = mean.axvline(1, color=INK, lw=0.8)
    legend_below(explorer.figure)

    @cache
    def mean_curves(n: int) -> Array:
        claimed, true, nested = searches(n).transpose(1, 0, 2)
        rows, points = np.arange(SAMPLES), []
        for m in SETTINGS:
            best = claimed[:, :m].argmax(axis=1)
            points.append([claimed[rows, best], nested[:, m - 1], true[rows, best]])
        return np.mean(points, axis=2).T

    mean.set_ylim(mean_curves(sizes[0]).min() - 0.03, mean_curves(sizes[0]).max() + 0.03)

    def update(m: int, sample: int, n: int) -> str:
        claimed, true, _ = searches(n)[sample - 1, :, :m]
        best = claimed.argmax()
        dots.set_data(claimed, true)
        winner.set_data([claimed[best]], [true[best]])
        for curve, values in zip(curves, mean_curves(n)):
            curve.set_data(SETTINGS, values)
        marker.set_xdata([m, m])
        says, nested, gets = mean_curves(n)[:, SETTINGS.index(m)]
        return (
            f"In this sample the best of {m} scores {claimed[best]:.1%}, and then {true[best]:.1%} "
            f"on new rows. On average the winner claims {says:.1%} and delivers {gets:.1%}; nested "
            f"cross-validation says {nested:.1%}."
        )

    return explorer.start(update, moving=[dots, winner, *curves, marker])


def _search_one_sample(X: Array, y: Array, n: int, seed: int) -> Array:
    """Cross-validated and true accuracy of each setting; nested accuracy of the first 1, 2, …."""
    rng = np.random.default_rng(seed)
    sample, new = np.split(rng.permutation(len(X))[: n + 1000], [n])
    subsets = (rng.random((X.shape[1], SETTINGS[-1])) < 0.25).astype(float)

    def hits(train: Array, test: Array) -> Array:
        rows, is_positive = X[train], y[train]
        if is_positive.all() or not is_positive.any():
            raise ValueError("A class is too rare for samples this small; use balanced data")
        scale = np.where(np.ptp(rows, axis=0) > 0, rows.var(axis=0), np.inf)
        low, high = rows[~is_positive].mean(axis=0), rows[is_positive].mean(axis=0)
        pull_of_each_feature = (X[test] - (low + high) / 2) * (high - low) / scale
        return np.sum((pull_of_each_feature @ subsets > 0) == y[test, None], axis=0)

    def cross_validate(rows: Array, folds: list[Fold]) -> Array:
        return np.sum([hits(rows[train], rows[test]) for train, test in folds], axis=0) / len(rows)

    nested, outer = np.zeros(SETTINGS[-1]), stratified_k_fold(y[sample], 5, seed=rng)
    for train, test in outer:
        inner = cross_validate(sample[train], stratified_k_fold(y[sample[train]], 5, seed=rng))
        best_so_far = np.maximum.accumulate(inner)
        leader = np.searchsorted(best_so_far, best_so_far)  # the first setting with that score
        nested += hits(sample[train], sample[test])[leader] / n
    return np.array([cross_validate(sample, outer), hits(sample, new) / len(new), nested])
