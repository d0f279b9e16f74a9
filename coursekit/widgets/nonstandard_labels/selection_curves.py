"""Learning from a selected 30%, tested on everyone."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from matplotlib.ticker import NullLocator

from coursekit import selection_bias
from coursekit.base.delegation import positive_probability
from coursekit.datasets import load_adult
from coursekit.folds import holdout_split
from coursekit.linear import LogisticRegression
from coursekit.metrics import log_loss
from coursekit.pipeline import standard_recipe
from coursekit.preprocessing import Standardizer
from coursekit.validation import Array, Data, as_matrix, as_vector, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREEN, INK, PALE, RED
from coursekit.widgets.own_data import STANDARDISED, Labels, given, needs_scaling, noted
from coursekit.widgets.plots import legend_below

SIZES = (500, 1000, 2000, 4000, 8000, 16_000)
LEARNERS = {
    "As many labels, chosen at random": (INK, "o:"),
    "Selected labels": (RED, "s--"),
    "Selected labels, weighted": (GREEN, "^-"),
}


@interactive
def selection_curves_explorer(
    X: Data = None,
    y: Data = None,
    favoured: Mapping[str, Data] | None = None,
    *,
    positive: Any = None,
) -> Explorer:
    """Learning curves of logistic regression when 30% of the rows have labels.

    `favoured` maps the name of each selection rule to a value per row; higher values are likelier
    to be labelled. By default it has a rule for each of X's first two columns.
    """
    if not (own := given({"X": X, "y": y}, favoured=favoured, positive=positive)):
        X, y, favoured = _census()
    names, classes = getattr(X, "columns", ["column 0", "column 1"]), Labels.to_train(y, positive)
    X, y = as_matrix(X), classes.is_positive.astype(int)
    rules = favoured or {f"high values of {name}": x for name, x in zip(names, X.T[:2])}
    if scaled := own and needs_scaling(X):
        X = Standardizer().fit_transform(X)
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
            chances = [positive_probability(model, X_test) for model in models]
            accuracies = [np.mean((p >= 0.5) == y_test) for p in chances]
            losses = [log_loss(y_test, p) for p in chances]
            return [*accuracies, *losses, s.sum(), weighted.effective_size_]

        repeats = np.clip(32_000 // np.array(sizes), 4, 12)  # small samples vary more
        return np.array([np.mean([trial(n) for _ in range(r)], 0) for n, r in zip(sizes, repeats)])

    explorer = Explorer(
        noted(
            "Learning from a selected 30%, tested on everyone", STANDARDISED * scaled, classes.note
        ),
        {
            "rule": controls.choice("Labels go mostly to", rules),
            "size": controls.step_slider("Rows", [(f"{n:,}", n) for n in sizes], sizes[-1]),
        },
    )
    explorer.controls["rule"].disabled = len(rules) == 1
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
