"""A tree cuts the plane into boxes."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from coursekit.trees import LEAF, DecisionTree, Tree
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.comparing_classifiers.data import Plane
from coursekit.widgets.comparing_classifiers.drawing import TIE, ErrorCurves, move_control
from coursekit.widgets.engine.style import GREY
from coursekit.widgets.plots import legend_below


@interactive
def tree_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """A tree cut off at each depth."""
    plane = Plane.of(X, y, positive)
    tree = DecisionTree(max_depth=12).fit(plane.X, plane.y).tree_
    depths = range(1, max(2, tree.depth.max()) + 1)

    def lean(points: Array, depth: int) -> Array:
        return tree.predict(points, depth)[:, 0] - 0.5 - TIE

    errors = [plane.errors(lean(plane.X, depth), lean(plane.X_test, depth)) for depth in depths]
    explorer = Explorer(
        plane.title("A tree cuts the plane into boxes"),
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
        right,
        lambda at: move_control(explorer, "depth", curves.nearest(at.x)),
        "Drag along the curves.",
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
