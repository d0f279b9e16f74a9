"""Decision boundaries. Each explorer takes two columns and two classes, or simulates them."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from coursekit.comparison import raw_probabilities
from coursekit.datasets import SHAPES
from coursekit.ensembles import BaggedTrees, BoostedTrees, RandomForest, vote
from coursekit.linear import LogisticRegression
from coursekit.naive_bayes import GaussianNB
from coursekit.neighbors import KNearestNeighbors
from coursekit.neural import NeuralNetwork
from coursekit.svm import KernelSVM
from coursekit.trees import LEAF, DecisionTree, Tree
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.comparing_classifiers.plane import CLASS_LOOKS, ErrorCurves, Plane
from coursekit.widgets.plots import Surface, legend_below
from coursekit.widgets.style import GREY, INK

TIE = 1e-9  # a probability of exactly ½ counts as class 0, as in `predict`
FLEXIBILITY = ("stiff", "middling", "flexible")
MAX_TREES = 100


@interactive
def neighbors_explorer(X: Data = None, y: Data = None) -> Explorer:
    """The k neighbours of a point that you move, and the boundary that their votes draw."""
    plane = Plane.of(X, y)
    ks = [k for k in (1, 3, 5, 9, 15, 25, 45, 75, 125) if k <= len(plane.X)]
    models = {k: KNearestNeighbors(k).fit(plane.X, plane.y) for k in ks}
    errors = [plane.errors(m.predict(plane.X), m.predict(plane.X_test)) for m in models.values()]
    explorer = Explorer(
        "The neighbours vote", {"k": controls.step_slider("Neighbours, k", ks, ks[:3][-1])}
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.4, 1])
    surface = plane.frame(left, "Training rows and the boundary", 70)
    left.set_aspect("equal")
    spokes = LineCollection([], colors=INK, linewidths=0.7, zorder=1)
    left.add_collection(spokes, autolim=False)
    plane.draw_points(left)
    query = np.quantile(plane.X, 0.88, axis=0)
    (star,) = left.plot([], [], "*", color=INK, ms=13, mec="white", label="new row")
    curves = ErrorCurves(right, ks, "neighbours, k", log=True)
    legend_below(explorer.figure, 5)

    @cache
    def heights(k: int) -> Array:
        return _lean(models[k], surface.points)

    def update(k: int) -> str:
        surface.set(heights(k))
        nearest = np.argsort(np.hypot(*(plane.X - query).T))[:k]
        spokes.set_segments([[query, point] for point in plane.X[nearest]])
        star.set_data(*query[:, None])
        p = models[k].predict_proba([query])[0, 1]
        return (
            f"The new row's neighbours give {p:.0%} of their votes to {plane.classes[1]}. "
            f"With k = {k} the rule is {curves.set(errors, k)}."
        )

    explorer.on_pointer(
        left, lambda at: np.copyto(query, [at.x, at.y]), "Drag the star to classify another row."
    )
    return explorer.start(update, moving=[*surface.artists, spokes, star, *curves.artists])


@interactive
def tree_explorer(X: Data = None, y: Data = None) -> Explorer:
    """A tree cut off at each depth."""
    plane = Plane.of(X, y)
    tree = DecisionTree(max_depth=12).fit(plane.X, plane.y).tree_
    depths = range(1, max(2, tree.depth.max()) + 1)

    def lean(points: Array, depth: int) -> Array:
        return tree.predict(points, depth)[:, 0] - 0.5 - TIE

    errors = [plane.errors(lean(plane.X, depth), lean(plane.X_test, depth)) for depth in depths]
    explorer = Explorer(
        "A tree cuts the plane into boxes",
        {"depth": controls.int_slider("Depth", 2, 1, depths[-1])},
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.4, 1])
    surface = plane.frame(left, "Training rows and the cuts", 200)
    cuts = _cuts(tree, np.array([left.get_xlim(), left.get_ylim()]))
    lines = LineCollection([], colors=GREY, linewidths=0.9, zorder=0.7, label="a cut")
    left.add_collection(lines, autolim=False)
    plane.draw_points(left)
    curves = ErrorCurves(right, depths, "depth")
    legend_below(explorer.figure, 5)
    heights = {depth: np.sign(lean(surface.points, depth)) for depth in depths}

    def update(depth: int) -> str:
        surface.set(heights[depth])
        made = [segment for node, segment in cuts.items() if tree.depth[node] < depth]
        lines.set_segments(made)
        verdict = curves.set(errors, depth)
        return f"At depth {depth} the tree has {len(made) + 1} leaves. It is {verdict}."

    explorer.on_pointer(
        right, lambda at: _move(explorer, "depth", curves.nearest(at.x)), "Drag along the curves."
    )
    return explorer.start(update, moving=[*surface.artists, lines, *curves.artists])


def _cuts(tree: Tree, limits: Array) -> dict[int, Array]:
    """For each node that splits, the line across its box. A box is [[x₀, x₁], [y₀, y₁]]."""
    boxes, cuts = {0: limits}, {}
    for node in np.flatnonzero(tree.feature != LEAF).tolist():
        j, child = tree.feature[node], tree.left[node]
        below, above, line = (boxes[node].copy() for _ in range(3))
        below[j, 1] = above[j, 0] = line[j, :] = tree.threshold[node]
        boxes[child], boxes[child + 1], cuts[node] = below, above, line.T
    return cuts


@interactive
def ensemble_explorer(X: Data = None, y: Data = None) -> Explorer:
    """Bagging, a forest and boosting, one tree at a time."""
    plane = Plane.of(X, y)
    methods: dict[str, Any] = {
        "bagged trees": BaggedTrees(MAX_TREES),
        "random forest": RandomForest(MAX_TREES),
        "boosted stumps": BoostedTrees(MAX_TREES, max_depth=1),
        "boosted trees": BoostedTrees(MAX_TREES, max_depth=3),
    }
    explorer = Explorer(
        "One tree, then another",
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
        for c, (name, (colour, marker)) in enumerate(zip(plane.classes, CLASS_LOOKS))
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
        right, lambda at: _move(explorer, "n_trees", curves.nearest(at.x)), "Drag along the curves."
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


@interactive
def boundaries_explorer(X: Data = None, y: Data = None) -> Explorer:
    """The ten learners of the study on the same points."""
    planes = {"your data": Plane.of(X, y)} if X is not None else None
    planes = planes or {shape: Plane.simulated(shape, 0.3) for shape in SHAPES}
    first = planes.get("moons") or planes["your data"]
    explorer = Explorer(
        "Ten classifiers on the same points" + " (simulated)" * (X is None),
        {
            "shape": controls.choice("Data", planes, "moons" if X is None else None),
            "flexibility": controls.choice("Settings", FLEXIBILITY, "middling"),
        },
        height=4.5,
    )
    reach = 2.5 if X is None else np.abs(first.X).max() + 0.2
    panels = dict(zip(_contestants(0, 2), explorer.figure.subplots(2, 5).flat))
    surfaces, points, notes = {}, {}, {}
    for name, axes in panels.items():
        axes.set(xlim=(-reach, reach), ylim=(-1.2 * reach, reach), xticks=[], yticks=[], title=name)
        axes.spines[:].set_visible(False)
        surfaces[name], points[name] = Surface(axes, resolution=60), first.draw_points(axes, 2.8)
        notes[name] = axes.text(0.5, 0.025, "", ha="center", transform=axes.transAxes, size=9)
        notes[name].set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1.5})
    legend_below(explorer.figure)

    @cache
    def results(shape: str, flexibility: str) -> dict[str, tuple[Array, float]]:
        plane, found = planes[shape], {}
        for name, model in _contestants(FLEXIBILITY.index(flexibility), len(plane.X)).items():
            model.fit(plane.X, plane.y)
            found[name] = (
                _lean(model, surfaces[name].points),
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


def _lean(model: Any, points: Array) -> Array:
    """Above 0 where the model predicts class 1."""
    return raw_probabilities(model, points) - 0.5 - TIE


def _move(explorer: Explorer, name: str, value: int) -> None:
    explorer.controls[name].value = value
