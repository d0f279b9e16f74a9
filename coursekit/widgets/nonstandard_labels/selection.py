"""Hide labels that we have, and see what is lost and what weighting wins back."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator, PercentFormatter

from coursekit import selection_bias
from coursekit.datasets import load_adult
from coursekit.folds import holdout_split
from coursekit.linear import LogisticRegression
from coursekit.metrics import log_loss
from coursekit.pipeline import standard_recipe
from coursekit.validation import Array, Data, as_flags, as_matrix, as_vector, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.style import BLUE, GREEN, INK, PALE, RED, SKY

MOST_ROWS, MOST_LEVELS = 16_000, 20
SIZES = (500, 1000, 2000, 4000, 8000, 16_000)
LEARNERS = {
    "As many labels, chosen at random": (INK, "o:"),
    "Selected labels": (RED, "s--"),
    "Selected labels, weighted": (GREEN, "^-"),
}


@interactive
def missing_labels_explorer(x: Data = None, y: Data = None, *, name: str = "x") -> Explorer:
    """Select on one feature x, on the 0/1 label y too, or on neither. By default, incomes."""
    if x is None and y is None:
        adult = load_adult()
        x, y, name = adult.education_num, adult.income == ">50K", "Level of education"
    rows = np.random.default_rng(0).permutation(same_length(x=x, y=y))[:MOST_ROWS]
    x, y = as_vector(x, "x")[rows], as_flags(y, "y")[rows].astype(float)
    if len(np.unique(x)) > MOST_LEVELS:
        x = pd.Series(x).groupby(pd.qcut(x, 10, duplicates="drop"), observed=True).transform("mean")
    levels, level = np.unique(x, return_inverse=True)
    people, places = np.bincount(level), np.arange(len(levels))
    explorer = Explorer(
        f"{len(y):,} people, of whom 30% keep their label",
        {
            "mechanism": controls.choice("Labels are", selection_bias.MECHANISMS, "MAR"),
            "strength": controls.slider("Strength of the selection", 1, -2, 2, 0.1),
        },
    )
    left, middle, right = explorer.figure.subplots(1, 3, width_ratios=[3, 3, 2.1])
    left.set(ylim=(0, 1.05 * people.max()), ylabel="People", title="Who has a label")
    middle.set(ylim=(-0.02, 1.02), ylabel="Share positive", title="Rate at each level")
    right.set(xlim=(-0.6, 1.6), ylim=(0, 1.08), title="Overall rate")
    right.set_xticks([0, 1], ["Plain", "Weighted"])
    for axes in (left, middle):
        axes.set(xlim=(-0.7, len(levels) - 0.3), xlabel=name)
        axes.set_xticks(places[::3], [f"{value:.3g}" for value in levels[::3]])
    for axes in (middle, right):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    Bars(left, places, facecolors=PALE, label="Label hidden").set(people)
    kept = Bars(left, places, facecolors=BLUE, label="Label kept")
    middle.plot(places, np.bincount(level, y) / people, color=INK, label="The truth")
    (rates,) = middle.plot([], [], "o", color=BLUE, markersize=5, label="Among the labelled")
    estimates = Bars(right, [0, 1], 0.6, facecolors=[SKY, GREEN])
    right.axhline(y.mean(), color=INK)

    def update(mechanism: str, strength: float) -> str:
        s = selection_bias.simulate_selection(x, y, mechanism, strength=strength, seed=1).selected
        if not s.any():
            return "Nobody kept a label: the explorer needs more rows."
        labelled = np.bincount(level, s)
        seen = labelled > 0
        kept.set(labelled)
        rates.set_data(places[seen], np.bincount(level, y * s)[seen] / labelled[seen])
        weights = selection_bias.importance_weights((labelled / people)[level[s]])
        weighted = selection_bias.weighted_mean(y[s], weights)
        estimates.set([y[s].mean(), weighted])
        unseen = f" Levels with no label hold {people[~seen].sum():,} people." * (not seen.all())
        return (
            f"{y.mean():.1%} of everyone is positive. The labelled rows say {y[s].mean():.1%}, and "
            f"weighted they say {weighted:.1%}. The {s.sum():,} labels have an effective size of "
            f"{selection_bias.effective_sample_size(weights):,.0f}.{unseen}"
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[kept.artist, rates, estimates.artist])


@interactive
def selection_curves_explorer(
    X: Data = None, y: Data = None, favoured: Mapping[str, Data] | None = None
) -> Explorer:
    """Learning curves of logistic regression when 30% of the rows have labels.

    `favoured` maps the name of each selection rule to a value per row; higher values are likelier
    to be labelled. By default it has a rule for each of X's first two columns.
    """
    if X is None and y is None:
        X, y, favoured = _census()
    X, y = as_matrix(X), as_flags(y, "y").astype(int)
    rules = favoured or {f"high values of column {j}": X[:, j] for j in range(min(X.shape[1], 2))}
    train, test = holdout_split(same_length(X=X, y=y), 0.3)
    sizes = [size for size in SIZES if size <= len(train)]
    if len(sizes) < 2:
        raise ValueError(f"A learning curve needs about 1,500 rows or more, but X has {len(y):,}")
    X_test, y_test = X[test[:8000]], y[test[:8000]]

    @cache
    def curves(rule: str) -> Array:
        """Sizes × (accuracy of each learner, log loss of each, labels, effective size)."""
        driver, rng = as_vector(rules[rule], rule), np.random.default_rng(0)
        same_length(X=X, favoured=driver)

        def trial(size: int) -> list[float]:
            rows = rng.choice(train, size, replace=False)
            A, b = X[rows], y[rows]
            s = selection_bias.simulate_selection(
                driver[rows], b, "MAR", strength=1.5, seed=rng
            ).selected
            weighted = selection_bias.ImportanceWeightedClassifier().fit(A, np.where(s, b, np.nan))
            plain = [LogisticRegression().fit(A[k], b[k]) for k in (rng.permutation(s), s)]
            models: list[Any] = [*plain, weighted]
            chances = [model.predict_proba(X_test)[:, 1] for model in models]
            accuracies = [np.mean((p >= 0.5) == y_test) for p in chances]
            losses = [log_loss(y_test, p) for p in chances]
            return [*accuracies, *losses, s.sum(), weighted.effective_size_]

        repeats = np.clip(32_000 // np.array(sizes), 4, 12)  # small samples vary more
        return np.array([np.mean([trial(n) for _ in range(r)], 0) for n, r in zip(sizes, repeats)])

    explorer = Explorer(
        "Learning from a selected 30%, tested on everyone",
        {
            "rule": controls.choice("Labels go mostly to", rules),
            "size": controls.step_slider("Rows", [(f"{n:,}", n) for n in sizes], sizes[-1]),
        },
    )
    panels = explorer.figure.subplots(1, 2)
    lines, cursors, shown = [], [], None
    for axes, measure, better in zip(panels, ["Accuracy", "Log loss"], ["Higher", "Lower"]):
        axes.set(xscale="log", xlim=(sizes[0] / 1.2, sizes[-1] * 1.2), ylabel=measure)
        axes.set(xlabel="Rows, labelled or not", title=f"{better} is better")
        axes.set_xticks(sizes, [f"{n:,}" for n in sizes])
        axes.xaxis.set_minor_locator(NullLocator())
        cursors.append(axes.axvline(sizes[0], color=PALE, linewidth=10, zorder=1))
        for label, (colour, look) in LEARNERS.items():
            lines += axes.plot([], [], look, color=colour, markersize=5, label=label)

    def update(rule: str, size: int) -> str:
        nonlocal shown
        table = curves(rule)
        if rule != shown:
            shown = rule
            for line, values in zip(lines, table.T):
                line.set_data(sizes, values)
            for axes, values in zip(panels, [table[:, :3], table[:, 3:6]]):
                room = 0.08 * np.ptp(values) + 1e-3
                axes.set_ylim(values.min() - room, values.max() + room)
        for cursor in cursors:
            cursor.set_xdata([size, size])
        fair, plain, weighted, *_, labels, effective = table[sizes.index(size)]
        return (
            f"With {size:,} rows, accuracy is {plain:.1%} unweighted and {weighted:.1%} weighted; "
            f"random labels give {fair:.1%}. Weighting shrinks about {labels:,.0f} labels to an "
            f"effective {effective:,.0f}. Each point is the mean of several samples."
        )

    def drag(pointer: Pointer) -> None:
        explorer.set(size=min(sizes, key=lambda n: abs(np.log(n / pointer.x))))

    for axes in panels:
        explorer.on_pointer(axes, drag, "Click a size to read it.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*cursors, *lines])


def _census() -> tuple[Data, Data, dict[str, Data]]:
    adult = load_adult()
    unused = ["income", "split", "fnlwgt", "education", "native_country", "race", "sex"]
    recipe = standard_recipe(min_count=200, drop_most_common=True)
    favoured = {"the young": -adult.age, "the educated": adult.education_num}
    return recipe.fit_transform(adult.drop(columns=unused)), adult.income == ">50K", favoured
