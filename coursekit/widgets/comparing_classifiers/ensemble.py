"""One tree, then another."""

from functools import cache
from typing import Any

import numpy as np

from coursekit.ensembles import BaggedTrees, BoostedTrees, RandomForest, vote
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.comparing_classifiers.data import Plane
from coursekit.widgets.comparing_classifiers.drawing import (
    CLASS_LOOKS,
    TIE,
    ErrorCurves,
    move_control,
)
from coursekit.widgets.plots import legend_below

MAX_TREES = 100


@interactive
def ensemble_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Bagging, a forest and boosting, one tree at a time."""
    plane = Plane.of(X, y, positive)
    methods: dict[str, Any] = {
        "bagged trees": BaggedTrees(MAX_TREES),
        "random forest": RandomForest(MAX_TREES),
        "boosted stumps": BoostedTrees(MAX_TREES, max_depth=1),
        "boosted trees": BoostedTrees(MAX_TREES, max_depth=3),
    }
    explorer = Explorer(
        plane.title("One tree, then another"),
        {
            "n_trees": controls.int_slider("Trees", 10, 1, MAX_TREES),
            "method": controls.choice("Method", methods, "boosted stumps"),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.4, 1])
    surface = plane.frame(left, "Rows by weight, and the boundary", 90)
    dots = [
        left.scatter(
            *plane.X[plane.y == c].T, 16, colour, marker=marker, linewidths=0, label=name, alpha=0.8
        )
        for c, (name, (colour, marker)) in enumerate(zip(plane.legend, CLASS_LOOKS))
    ]
    curves = ErrorCurves(right, range(1, MAX_TREES + 1), "trees", log=True)
    legend_below(explorer.figure)

    @cache
    def stages(method: str) -> tuple[Array, Array, list[tuple[float, float]]]:
        model = methods[method].fit(plane.X, plane.y)
        grid, train, test = (_running(model, at) for at in (surface.points, plane.X, plane.X_test))
        return grid, train, [plane.errors(*pair) for pair in zip(train, test)]

    def update(n_trees: int, method: str) -> str:
        grid, train, errors = stages(method)
        surface.set(grid[n_trees - 1])
        weights, note = np.ones(len(plane.y)), "Rows are drawn afresh for each tree, all alike."
        if method.startswith("boosted"):
            weights = np.exp(-(2 * plane.y - 1) * train[n_trees - 1])  # exp(−yF)
            weights /= weights.mean()
            heaviest = np.sort(weights)[-max(1, len(weights) // 10) :].sum() / len(weights)
            note = f"The heaviest tenth of the rows now has {heaviest:.0%} of the weight."
        for c, collection in enumerate(dots):
            collection.set_sizes(2 + 14 * weights[plane.y == c])
        return f"After round {n_trees} the vote is {curves.set(errors, n_trees)}. {note}"

    explorer.on_pointer(
        right,
        lambda at: move_control(explorer, "n_trees", curves.nearest(at.x)),
        "Drag along the curves.",
    )
    return explorer.start(update, moving=[*surface.artists, *dots, *curves.artists])


def _running(model: Any, points: Array) -> Array:
    """The score after each round. Boosting that ended early stays where it ended."""
    steps = np.zeros((MAX_TREES, len(points)))
    for t, tree in enumerate(model.trees_):
        boosted = isinstance(model, BoostedTrees)
        steps[t] = (
            model.says_[t] * vote(tree, points) if boosted else tree.predict(points)[:, 0] - 0.5
        )
    return steps.cumsum(axis=0) - TIE
