"""One split, or every row in turn."""

from functools import cache
from typing import Any

import numpy as np

from coursekit.datasets import load_breast_cancer_original
from coursekit.folds import Fold, k_fold, stratified_k_fold
from coursekit.linear import LogisticRegression
from coursekit.model_selection import cross_val_predict
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer
from coursekit.validation import (
    Array,
    Data,
    as_labels,
    as_matrix,
    same_length,
    take_rows,
)
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, NEGATIVE, PALE, POSITIVE, PURPLE
from coursekit.widgets.own_data import STANDARDISED, Labels, given, needs_scaling, noted, sample
from coursekit.widgets.plots import Bars, legend_below, literal

SHUFFLES, MOST_ROWS = 20, 2000


@interactive
def fold_explorer(
    X: Data = None, y: Data = None, model: Any = None, *, positive: Any = None
) -> Explorer:
    """k-fold cross-validation beside a single split, over twenty shuffles of two-class data."""
    if not (own := given({"X": X, "y": y}, positive=positive)):
        X = load_breast_cancer_original().dropna().drop_duplicates("Id").head(200)
        X, y = X.drop(columns=["Id", "Class"]).to_numpy(), X["Class"]
    labels = Labels.to_train(y, positive)
    rows, sampled = sample(same_length(X=X, y=y), MOST_ROWS, labels)
    if scaled := model is None and own and needs_scaling(as_matrix(X)):
        model = make_pipeline(Standardizer(), LogisticRegression())
    model = LogisticRegression() if model is None else model
    X, y, is_positive, n = (
        take_rows(X, rows),
        as_labels(y)[rows],
        labels.is_positive[rows],
        len(rows),
    )
    classes = [literal(name, 18) for name in labels.names]

    @cache
    def shuffles(k: int, stratified: bool) -> list[tuple[list[Fold], Array]]:
        splits = [
            stratified_k_fold(y, k, seed=seed) if stratified else k_fold(n, k, seed=seed)
            for seed in range(SHUFFLES)
        ]
        return [(folds, cross_val_predict(model, X, y, folds) == y) for folds in splits]

    explorer = Explorer(
        noted("One split, or every row in turn", sampled, STANDARDISED * scaled),
        {
            "shuffle": controls.int_slider("Shuffle", 1, 1, SHUFFLES),
            "k": controls.choice("Folds", [2, 5, 10], 5),
            "stratified": controls.switch("Stratified"),
        },
        height=4.2,
    )
    panels = explorer.figure.subplot_mosaic(
        [["rows", "folds"], ["rows", "spread"]], width_ratios=[1.2, 1], height_ratios=[2, 1]
    )
    diagram, by_fold, spread = panels["rows"], panels["folds"], panels["spread"]
    diagram.set(xlim=(0, n), xlabel="rows, sorted by fold", ylabel="round", title="Who tests")
    by_fold.set(ylabel="round", title="Accuracy on each test fold")
    spread.set(ylim=(1.6, -0.6), xlabel="accuracy", title=f"All {SHUFFLES} shuffles")
    for axes in (by_fold, spread):
        axes.locator_params(axis="x", nbins=5)
    spread.set_yticks([0, 1], ["round 1 alone", "all rounds"])
    rounds = np.arange(1, 11)
    parts = [(PALE, "training rows"), (NEGATIVE, f"test: {classes[0]}")]
    training, negatives, positives = (
        Bars(diagram, rounds, horizontal=True, facecolor=colour, label=label)
        for colour, label in [*parts, (POSITIVE, f"test: {classes[1]}")]
    )
    (errors,) = diagram.plot([], [], "x", color=INK, mew=1.3, ms=5, label="a mistake")
    (scores,) = by_fold.plot([], [], "o", color=INK)
    pooled = by_fold.axvline(1, color=GREEN, label="pooled accuracy")
    (others,) = spread.plot([], [], "o", color=GREY, ms=4, alpha=0.7)
    (this,) = spread.plot([], [], "o", color=PURPLE, mfc="none", mew=2, ms=9, label="this shuffle")
    legend_below(explorer.figure, 6)
    jitter = np.linspace(-0.3, 0.3, SHUFFLES)

    def update(shuffle: int, k: int, stratified: bool) -> str:
        runs = shuffles(k, stratified)
        each = np.array([[right[test].mean() for _, test in folds] for folds, right in runs])
        estimates = np.array([each[:, 0], [right.mean() for _, right in runs]])
        limits = (np.floor(20 * each.min() - 0.01) / 20, 1.005)
        if (by_fold.get_xlim(), by_fold.get_ylim()) != (limits, (k + 0.6, 0.4)):
            for axes in (diagram, by_fold):
                axes.set(yticks=rounds[:k], ylim=(k + 0.6, 0.4))
            for axes in (by_fold, spread):
                axes.set_xlim(limits)

        folds, right = runs[shuffle - 1]
        tests = [test[np.argsort(is_positive[test], kind="stable")] for _, test in folds]
        sizes, found = np.zeros((2, len(rounds)), dtype=int)
        sizes[:k], found[:k] = [len(t) for t in tests], [is_positive[t].sum() for t in tests]
        ends = np.cumsum(sizes)
        training.set(np.where(rounds <= k, n, 0))
        negatives.set(ends - found, ends - sizes)
        positives.set(ends, ends - found)
        wrong = np.flatnonzero(~right[np.concatenate(tests)])
        errors.set_data(wrong + 0.5, np.repeat(rounds, sizes)[wrong] + 0.2 * (wrong % 3 - 1))
        scores.set_data(each[shuffle - 1], rounds[:k])
        pooled.set_xdata([right.mean()] * 2)
        others.set_data(estimates.ravel(), np.concatenate([jitter, 1 + jitter]))
        this.set_data(estimates[:, shuffle - 1], jitter[shuffle - 1] + np.arange(2))
        (low, pooled_low), (high, pooled_high) = estimates.min(axis=1), estimates.max(axis=1)
        return (
            f"Round 1 alone is a single split, and says {each[shuffle - 1, 0]:.1%}; all {k} rounds "
            f"say {right.mean():.1%}. Over the shuffles, a single split says anything from "
            f"{low:.1%} to {high:.1%}, and cross-validation {pooled_low:.1%} to {pooled_high:.1%}."
        )

    bars = [training.artist, negatives.artist, positives.artist]
    return explorer.start(update, moving=[*bars, errors, scores, pooled, others, this])
