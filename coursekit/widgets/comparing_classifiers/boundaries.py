"""The ten learners of the study on the same points."""

from functools import cache
from typing import Any

import numpy as np

from coursekit.datasets import SHAPES
from coursekit.ensembles import BaggedTrees, BoostedTrees, RandomForest
from coursekit.linear import LogisticRegression
from coursekit.naive_bayes import GaussianNB
from coursekit.neighbors import KNearestNeighbors
from coursekit.neural import NeuralNetwork
from coursekit.svm import KernelSVM
from coursekit.trees import DecisionTree
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.comparing_classifiers.data import Plane
from coursekit.widgets.comparing_classifiers.drawing import lean
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import Surface, legend_below, literal, own_units

FLEXIBILITY = ("stiff", "middling", "flexible")


@interactive
def boundaries_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """The ten learners of the study on the same points."""
    if given({"X": X, "y": y}, positive=positive):
        planes = {"your data": Plane.of(X, y, positive)}
    else:
        planes = {shape: Plane.simulated(shape, 0.3) for shape in SHAPES}
    first = planes.get("moons") or planes["your data"]
    explorer = Explorer(
        first.title("Ten classifiers on the same points" + " (simulated)" * (X is None)),
        {
            "shape": controls.choice("Data", planes, "moons" if X is None else None),
            "flexibility": controls.choice("Settings", FLEXIBILITY, "middling"),
        },
        height=4.5,
    )
    explorer.controls["shape"].disabled = len(planes) == 1
    low, high = np.array([[-2.5, -3], [2.5, 2.5]])
    if first.own:
        low, high = first.X.min(axis=0) - 0.2, first.X.max(axis=0) + 0.2
        low[1] -= 0.15 * (high[1] - low[1])  # room for the accuracy
        explorer.figure.supylabel(literal(first.own.names[1], 44), size="medium")
    panels = dict(zip(_contestants(0, 2), explorer.figure.subplots(2, 5).flat))
    surfaces, points, notes = {}, {}, {}
    for name, axes in panels.items():
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[], title=name)
        axes.spines[:].set_visible(False)
        surfaces[name], points[name] = Surface(axes, resolution=60), first.draw_points(axes, 2.8)
        notes[name] = axes.text(0.5, 0.025, "", ha="center", transform=axes.transAxes, size=9)
        notes[name].set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1.5})
    if own := first.own:
        grid = np.reshape(list(panels.values()), (2, 5))
        for axes in grid[1]:
            own_units(axes.xaxis, own.centre[0], own.spread[0], 4)
        for axes in grid[:, 0]:
            own_units(axes.yaxis, own.centre[1], own.spread[1], 4)
        grid[1, 2].set_xlabel(literal(own.names[0], 70))
    legend_below(explorer.figure)

    @cache
    def results(shape: str, flexibility: str) -> dict[str, tuple[Array, float]]:
        plane, found = planes[shape], {}
        for name, model in _contestants(FLEXIBILITY.index(flexibility), len(plane.X)).items():
            model.fit(plane.X, plane.y)
            found[name] = (
                lean(model, surfaces[name].points),
                model.score(plane.X_test, plane.y_test),
            )
        return found

    def update(shape: str, flexibility: str) -> str:
        plane, accuracy = planes[shape], {}
        for name, (heights, accuracy[name]) in results(shape, flexibility).items():
            surfaces[name].set(heights)
            notes[name].set_text(f"test: {accuracy[name]:.1%}")
            for c, line in enumerate(points[name]):
                line.set_data(*plane.X[plane.y == c].T)
        worst, *_, best = sorted(accuracy, key=accuracy.__getitem__)
        return (
            f"Accuracy on {len(plane.y_test):,} test rows runs from {accuracy[worst]:.1%} "
            f"({worst}) to {accuracy[best]:.1%} ({best})."
        )

    moving = [[*surfaces[name].artists, *points[name], notes[name]] for name in panels]
    return explorer.start(update, moving=[artist for group in moving for artist in group])


def _contestants(level: int, n: int) -> dict[str, Any]:
    network = NeuralNetwork(
        16, alpha=(3, 0.3, 0.003)[level], learning_rate=0.3, batch_size=n, max_epochs=300, tol=None
    )
    return {
        "logistic regression": LogisticRegression((0.01, 1, 100)[level]),
        "naive Bayes": GaussianNB((1, 0.1, 1e-9)[level]),
        "nearest neighbours": KNearestNeighbors(min(n, (45, 9, 1)[level])),
        "SVM": KernelSVM((1, 1, 30)[level], gamma=(0.1, 1, 10)[level]),
        "neural network": network,
        "decision tree": DecisionTree(min_samples_leaf=(20, 5, 1)[level]),
        "bagged trees": BaggedTrees(15, min_samples_leaf=(12, 2, 1)[level]),
        "random forest": RandomForest(15, min_samples_leaf=(12, 2, 1)[level]),
        "boosted stumps": BoostedTrees((3, 20, 80)[level], max_depth=1),
        "boosted trees": BoostedTrees((2, 10, 30)[level], max_depth=3),
    }
