"""Your line against the widest margin."""

from typing import Any

import numpy as np

from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import decimals, legend_below
from coursekit.widgets.support_vector_machines.data import Points, signed_points, simulated
from coursekit.widgets.support_vector_machines.drawing import (
    EDIT_HINT,
    Scene,
    dot_size,
    new_points,
    window,
)


@interactive
def margin_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Try to find the line with the widest margin, and then see the SVM's."""
    if not (own := given({"X": X, "y": y}, positive=positive)):
        X, y = simulated("blobs", 24, 0.1)
    plane, signs, classes = signed_points(X, y, positive, any_size=True)
    points = Points(plane.X, signs)
    limits = window(points.X, aspect=1.3)
    centre, reach = np.mean(list(limits.values()), axis=1), np.ptp(limits["xlim"]) * 0.65
    form = f",.{decimals(reach)}f"
    explorer = Explorer(
        plane.title("Your line against the widest margin"),
        {
            "angle": controls.slider("Angle", 100, 0, 180, 0.5, ".1f"),
            "offset": controls.slider("Offset", 0, -reach, reach, reach / 400, form),
            "reveal": controls.switch("Show the widest margin"),
            "new_label": controls.choice("A click adds", new_points(classes)),
        },
        height=3.9,
    )
    left, right = explorer.figure.subplots(1, 2)
    for axes, title in [(left, "Your line"), (right, "The SVM's line")]:
        axes.set(**limits, aspect="equal", title=title)
        plane.label(axes, ticks=6 * own)
    size = dot_size(len(signs))
    yours, best = (Scene(axes, classes, size, "nearest, or wrong") for axes in (left, right))
    anchor = np.zeros(2)

    def width(distance: Any) -> str:
        return plane.length(format(distance, form))

    def draw_line(pointer: Pointer) -> None:
        if pointer.phase == "down":
            anchor[:] = pointer.x, pointer.y
        stroke = np.array([pointer.x, pointer.y]) - anchor
        angle = explorer.controls["angle"].value
        if np.hypot(*stroke) > reach / 50:  # a plain click only slides the line
            angle = np.degrees(np.arctan2(stroke[1], stroke[0])) % 180
        explorer.set(angle=angle, offset=(anchor - centre) @ _normal(angle))

    def update(angle: float, offset: float, reveal: bool, new_label: float) -> str:
        X, y = points.X, points.y
        sides, mesh = ((part - centre) @ _normal(angle) - offset for part in (X, yours.mesh))
        facing = 1 if np.mean(y * sides > 0) >= 0.5 else -1
        distances = facing * y * sides
        gap, wrong = distances.min(), np.flatnonzero(distances <= 0)
        half_width = gap if gap > 0 else 1e-9 * reach
        yours.show(X, y, facing * mesh / half_width, wrong if gap <= 0 else [distances.argmin()])
        reading = (
            f"Your line separates the classes with a margin {width(2 * gap)} wide."
            if gap > 0
            else f"Your line gets {len(wrong)} of {len(y)} points wrong, so it has no margin."
        )
        if not reveal:
            best.show(X, y, None)
            return f"{reading} When you can do no better, show the widest margin."
        svm = LinearSVM(C=1e6 / reach**2).fit(X - centre, y)
        if (y * svm.decision_function(X - centre)).min() < 0.99:
            best.show(X, y, None)
            return f"{reading} No line separates these points with room to spare."
        best.show(X, y, svm.decision_function(best.mesh - centre), svm.support_)
        return (
            f"{reading} The widest is {width(2 / np.linalg.norm(svm.coef_))}, and it rests on "
            f"{len(svm.support_)} support vectors."
        )

    explorer.on_pointer(left, draw_line, "Left: drag to draw your line.")
    explorer.on_pointer(
        right,
        lambda pointer: points.edit(right, pointer, explorer.controls["new_label"].value),
        f"Right: {EDIT_HINT[0].lower()}{EDIT_HINT[1:]}",
    )
    explorer.on_click("Put the points back", points.reset)
    legend_below(explorer.figure, columns=5)
    return explorer.start(update, moving=[*yours.artists, *best.artists])


def _normal(degrees: float) -> Array:
    """The unit vector at right angles to a line with this slope."""
    return np.array([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))])
