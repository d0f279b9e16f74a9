"""Copies of a row on both sides of the split."""

from functools import cache
from typing import Any

import numpy as np

from coursekit.folds import group_k_fold, k_fold
from coursekit.model_selection import cross_val_predict
from coursekit.neighbors import KNearestNeighbors
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, INK, PURPLE, RED
from coursekit.widgets.own_data import STANDARDISED, noted, sample_note
from coursekit.widgets.plots import legend_below
from coursekit.widgets.valid_experiments.data import two_class_matrix


@interactive
def duplicates_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """The nearest-neighbour rule, cross-validated on up to 300 rows of which some occur twice."""
    X, is_positive, classes = two_class_matrix(X, y, positive)
    notes = [] if y is None else [classes, sample_note(len(X), 300), STANDARDISED]
    originals = np.random.default_rng(0).permutation(len(X))[:300]
    X, is_positive, n = X[originals], is_positive[originals], len(originals)
    model, percents = make_pipeline(Standardizer(), KNearestNeighbors(1)), range(0, 101, 10)

    @cache
    def outcome(percent: int, k: int, grouped: bool) -> tuple[Array, Array]:
        """For each row: was it predicted rightly, and was its twin among the training rows?"""
        person = np.concatenate([np.arange(n), np.arange(n * percent // 100)])
        folds = group_k_fold(person, k) if grouped else k_fold(len(person), k)
        seen = np.zeros(len(person), dtype=bool)
        for train, test in folds:
            seen[test] = np.isin(person[test], person[train])
        labels = is_positive[person]
        return cross_val_predict(model, X[person], labels, folds) == labels, seen

    explorer = Explorer(
        noted("Copies of a row on both sides of the split", *notes),
        {
            "percent": controls.int_slider("Rows entered twice (%)", 50, 0, 100, 10),
            "k": controls.choice("Folds", [2, 10], 10),
            "grouped": controls.switch("Keep copies in one fold"),
        },
    )
    crowd, curve = explorer.figure.subplots(1, 2, width_ratios=[1.2, 1])
    crowd.set(xlim=(-1, 52), ylim=(-1, 24), yticks=[], title="One mark per tested row")
    crowd.set_xticks([12, 39], ["no copy in training", "a copy in training"])
    crowd.spines["left"].set_visible(False)
    (hits,) = crowd.plot([], [], "o", color=BLUE, ms=3.6, label="right")
    (misses,) = crowd.plot([], [], "x", color=RED, ms=3.6, label="wrong")
    curve.set(xlim=(-3, 103), ylim=(0.3, 1.02), title="Cross-validated accuracy")
    curve.set(xlabel="rows entered twice (%)", ylabel="accuracy")
    lines = [
        curve.plot([], [], style, color=colour, label=label)[0]
        for style, colour, label in [("-", PURPLE, "random folds"), ("--", GREEN, "grouped folds")]
    ]
    (here,) = curve.plot([], [], "o", color=INK)
    legend_below(explorer.figure)

    def update(percent: int, k: int, grouped: bool) -> str:
        right, seen = outcome(percent, k, grouped)
        places = np.empty((len(right), 2))
        for side in (False, True):
            rows = np.flatnonzero(seen == side)
            up, across = np.divmod(np.arange(len(rows)), 25)
            places[rows[np.argsort(~right[rows])]] = np.column_stack([across + 27 * side, up])
        hits.set_data(*places[right].T)
        misses.set_data(*places[~right].T)
        for line, together in zip(lines, (False, True)):
            line.set_data(percents, [outcome(each, k, together)[0].mean() for each in percents])
        here.set_data([percent], [right.mean()])
        reading = f"Cross-validation says {right.mean():.1%}. "
        if not seen.any():
            return reading + "No tested row had a copy in training, so that is a fair estimate."
        reading += f"{seen.sum()} of {len(seen)} tested rows had a copy in training"
        if seen.all():
            return reading + "."
        return (
            f"{reading}, and {right[seen].mean():.0%} of those are right. Of the other "
            f"{np.sum(~seen)}, who are strangers to the model, {right[~seen].mean():.0%} are."
        )

    return explorer.start(update, moving=[hits, misses, *lines, here])
