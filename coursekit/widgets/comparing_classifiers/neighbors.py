"""The neighbours vote."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from coursekit.neighbors import KNearestNeighbors
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.comparing_classifiers.data import Plane
from coursekit.widgets.comparing_classifiers.drawing import ErrorCurves, lean
from coursekit.widgets.engine.style import INK
from coursekit.widgets.plots import legend_below


@interactive
def neighbors_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """The k neighbours of a point that you move, and the boundary that their votes draw."""
    plane = Plane.of(X, y, positive)
    ks = [k for k in (1, 3, 5, 9, 15, 25, 45, 75, 125) if k <= len(plane.X)]
    models = {k: KNearestNeighbors(k).fit(plane.X, plane.y) for k in ks}
    errors = [plane.errors(m.predict(plane.X), m.predict(plane.X_test)) for m in models.values()]
    explorer = Explorer(
        plane.title("The neighbours vote"),
        {"k": controls.step_slider("Neighbours, k", ks, ks[:3][-1])},
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.4, 1])
    surface = plane.frame(left, "Training rows and the boundary", 70)
    left.set_aspect("auto" if plane.own else "equal")
    spokes = LineCollection([], colors=INK, linewidths=0.7, zorder=1)
    left.add_collection(spokes, autolim=False)
    plane.draw_points(left)
    query = np.quantile(plane.X, 0.88, axis=0)
    (star,) = left.plot([], [], "*", color=INK, ms=13, mec="white", label="new row")
    curves = ErrorCurves(right, ks, "neighbours, k", log=True)
    legend_below(explorer.figure, 5)

    @cache
    def heights(k: int) -> Array:
        return lean(models[k], surface.points)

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
