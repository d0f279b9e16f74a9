"""Chapter 6: how far to trust a measured score, and three ways in which it misleads."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from coursekit.datasets import load_breast_cancer_original, load_donations, load_hypothyroid
from coursekit.folds import Fold, group_k_fold, k_fold, stratified_k_fold
from coursekit.imbalance import Undersampled
from coursekit.linear import LogisticRegression
from coursekit.metrics import confusion
from coursekit.model_selection import cross_val_predict
from coursekit.neighbors import KNearestNeighbors
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.preprocessing import Standardizer
from coursekit.validation import Array, Data, as_labels, as_matrix, same_length, two_classes
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.style import BLUE, GREEN, GREY, INK, NEGATIVE, PALE, POSITIVE, PURPLE, RED

SHUFFLES = 20
SETTINGS = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200)
SAMPLES = 30


@interactive
def fold_explorer(X: Data = None, y: Data = None, model: Any = None) -> Explorer:
    """k-fold cross-validation beside a single split, over twenty shuffles of two-class data."""
    if X is None:
        X = load_breast_cancer_original().dropna().drop_duplicates("Id").head(200)
        X, y = X.drop(columns=["Id", "Class"]).to_numpy(), X["Class"]
    model = LogisticRegression() if model is None else model
    (classes, is_positive), y = two_classes(y), as_labels(y)
    n = same_length(X=X, y=y)

    @cache
    def shuffles(k: int, stratified: bool) -> list[tuple[list[Fold], Array]]:
        splits = [
            stratified_k_fold(y, k, seed=seed) if stratified else k_fold(n, k, seed=seed)
            for seed in range(SHUFFLES)
        ]
        return [(folds, cross_val_predict(model, X, y, folds) == y) for folds in splits]

    explorer = Explorer(
        "One split, or every row in turn",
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


@interactive
def optimism_explorer(X: Data = None, y: Data = None) -> Explorer:
    """Search among random sets of features on a small sample; the other rows tell the truth.

    The classifier calls a row by the class whose mean is nearer, so all the settings of one fold
    cost a single matrix product.
    """
    X, is_positive = _donors() if X is None else _two_class_matrix(X, y)
    if len(X) < 100:
        raise ValueError(f"This explorer needs at least 100 rows, but X has {len(X)}")
    sizes = [size for size in (50, 100, 400) if 2 * size <= len(X)]

    @cache
    def searches(n: int) -> Array:
        return np.array([_search_one_sample(X, is_positive, n, seed) for seed in range(SAMPLES)])

    explorer = Explorer(
        "The best of many settings looks better than it is",
        {
            "m": controls.step_slider("Settings tried", SETTINGS, 50),
            "sample": controls.int_slider("Sample", 1, 1, SAMPLES),
            "n": controls.choice("Rows in a sample", sizes, sizes[:2][-1]),
        },
        height=3.8,
    )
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


@interactive
def duplicates_explorer(X: Data = None, y: Data = None) -> Explorer:
    """The nearest-neighbour rule, cross-validated on up to 300 rows of which some occur twice."""
    X, is_positive = _donors() if X is None else _two_class_matrix(X, y)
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
        "Copies of a row on both sides of the split",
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


@interactive
def subsampled_test_explorer(
    y: Data = None, predicted: Data = None, *, positive: Any = None
) -> Explorer:
    """One fixed set of predictions, scored on test sets that keep ever fewer of the negatives."""
    if y is None:
        y, predicted = _thyroid_predictions()
    counts = confusion(y, predicted, positive=positive)
    if counts.tp == 0 or counts.fp + counts.tn == 0:
        raise ValueError("This explorer needs some negatives, and at least one true positive")
    n_positive, n_negative = counts.tp + counts.fn, counts.fp + counts.tn
    fewest = min(0.5, n_positive / n_negative)
    explorer = Explorer(
        "The same classifier on a thinned test set",
        {
            "kept": controls.slider(
                "Negatives kept", 0.25, round(max(fewest, 0.01), 2), 1, 0.01, ".0%"
            )
        },
    )
    crowd, curve = explorer.figure.subplots(1, 2, width_ratios=[1.2, 1])
    per_mark = int(np.ceil((counts.tp + counts.fp) / 600))
    marks = round((counts.tp + counts.fp) / per_mark)
    width = int(np.ceil(np.sqrt(1.6 * marks)))
    up, across = np.divmod(np.arange(marks), width)
    crowd.set(xlim=(-1, width), ylim=(-1, up.max() + 1), xticks=[], yticks=[])
    crowd.set(
        title="Rows called positive", xlabel=f"one mark for every {per_mark}" * (per_mark > 1)
    )
    crowd.spines[:].set_visible(False)
    found = round(counts.tp / per_mark)
    crowd.plot(across[:found], up[:found], "^", color=POSITIVE, ms=5, label="truly positive")
    (alarms,) = crowd.plot([], [], "o", color=NEGATIVE, ms=5, label="false alarm")
    (hidden,) = crowd.plot([], [], "o", color=GREY, mfc="none", ms=5, label="false alarm left out")

    def precision(kept: Any) -> Any:
        return counts.tp / (counts.tp + kept * counts.fp)

    shares = np.linspace(0, 1, 101)
    curve.set(xlim=(0, 1.02), ylim=(0, 1.03), title="What the report would say")
    curve.set(xlabel="negatives kept in the test set", ylabel="share")
    curve.xaxis.set_major_formatter(PercentFormatter(1))
    curve.plot(shares, precision(shares), color=PURPLE, label="precision")
    curve.axhline(counts.recall, color=GREEN, ls="--", label="recall")
    (here,) = curve.plot([], [], "o", color=INK)
    legend_below(explorer.figure, 5)

    def update(kept: float) -> str:
        shown = found + round(kept * (marks - found))
        alarms.set_data(across[found:shown], up[found:shown])
        hidden.set_data(across[shown:], up[shown:])
        here.set_data([kept], [precision(kept)])
        base_rate = n_positive / (n_positive + kept * n_negative)
        return (
            f"With {kept:.0%} of the negatives kept, {base_rate:.0%} "
            f"of the test set is positive, and we expect {precision(kept):.0%} of the alarms to be "
            f"true. In use, {counts.precision:.0%} are. Recall is {counts.recall:.0%} either way."
        )

    return explorer.start(update, moving=[alarms, hidden, here])


def _two_class_matrix(X: Data, y: Data) -> tuple[Array, Array]:
    same_length(X=X, y=y)
    return as_matrix(X), two_classes(y)[1]


def _donors() -> tuple[Array, Array]:
    people = load_donations()
    features = people.drop(columns=["Row Id", "Row Id.", "TARGET_B", "TARGET_D"])
    return _two_class_matrix(features, people["TARGET_B"])


def _thyroid_predictions() -> tuple[Array, Array]:
    patients = load_hypothyroid()
    is_ill = (patients.pop("diagnosis") == "hypothyroid").to_numpy()
    model = make_pipeline(standard_recipe(), Undersampled(LogisticRegression()))
    return is_ill, cross_val_predict(model, patients, is_ill)
