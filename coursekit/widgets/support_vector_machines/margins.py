"""What a loss asks of a line, and what the widest margin is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from coursekit.datasets import simulate_shape
from coursekit.linear import LinearRegression, LogisticRegression
from coursekit.losses import hinge_loss, logistic_loss, squared_loss, zero_one_loss
from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data, as_vector, same_length, two_classes
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.plots import legend_below
from coursekit.widgets.style import GREEN, GREY, INK, NEGATIVE, ORANGE, POSITIVE, PURPLE
from coursekit.widgets.support_vector_machines.plane import (
    EDIT_HINT,
    NEW_POINTS,
    Points,
    Scene,
    signed_points,
    window,
)

LOSSES: dict[str, tuple[Callable[..., Array], Callable[[], Any], str]] = {
    "squared": (squared_loss, LinearRegression, PURPLE),
    "hinge": (hinge_loss, lambda: LinearSVM(C=10), GREEN),
    "logistic": (logistic_loss, lambda: LogisticRegression(C=10), ORANGE),
}


@interactive
def loss_explorer(x: Data = None, y: Data = None) -> Explorer:
    """Fit a line to one feature under each loss, while one more positive example moves about."""
    if x is None and y is None:
        x, y = [-2.4, -2, -1.6, -1.2, -0.9, -0.5, 0.5, 0.8, 1.1, 1.5, 1.9], [0] * 6 + [1] * 5
    same_length(x=x, y=y)
    x, y = as_vector(x, "x"), np.append(np.where(two_classes(y)[1], 1.0, -1.0), 1)
    span = np.ptp(x) or 1.0
    low, high = np.round([x.min() - 0.4 * span, x.max() + 2.6 * span], 6)
    explorer = Explorer(
        "What each loss asks of a line",
        {
            "loss": controls.choice("Loss", LOSSES),
            "place": controls.slider("The large triangle's x", x.max(), low, high, span / 43),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    left.set(xlim=(low - span / 8, high + span / 8), ylim=(-2.5, 2.5), yticks=[-2, -1, 0, 1, 2])
    left.set(xlabel="feature x", ylabel="label y, and score f(x)", title="The best line")
    left.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    right.set(ylim=(-0.2, 5), xlabel="margin y·f(x)", ylabel="loss")
    right.set(xlim=(-3, 4.3), xticks=range(-3, 5), title="What each example pays")
    right.set_xticklabels(["−3", "−2", "−1", "0", "1", "2", "3", "≥ 4"])
    grid, ones = np.linspace(-3, 4, 701), np.ones(701)
    right.plot(grid, zero_one_loss(ones, grid), color=GREY, linewidth=1, label="0-1 loss")
    for name, (function, _, colour) in LOSSES.items():
        right.plot(grid, function(ones, grid), color=colour, linewidth=1.4, label=name)
    (line,) = left.plot([], [])
    (boundary,) = left.plot([], [], ":", color=INK, label="boundary")
    dots = [
        [
            axes.plot([], [], marker, color=colour, ms=size, mec="white", mew=0.5)[0]
            for marker, colour, size in [
                ("o", NEGATIVE, 7),
                ("^", POSITIVE, 8),
                ("^", POSITIVE, 14),
            ]
        ]
        for axes in (left, right)
    ]
    groups = [np.flatnonzero(y < 0), np.flatnonzero(y > 0)[:-1], [-1]]

    def update(loss: str, place: float) -> str:
        function, make_model, colour = LOSSES[loss]
        feature = np.append(x, place)
        model = make_model().fit(feature[:, None], y)
        w, b = model.coef_[0], model.intercept_
        scores, ends = w * feature + b, np.array(left.get_xlim())
        line.set(data=(ends, w * ends + b), color=colour)
        boundary.set_data([-b / w] * 2 if w else [np.nan] * 2, [-2.5, 2.5])
        for on_left, on_right, rows in zip(*dots, groups):
            on_left.set_data(feature[rows], y[rows])
            on_right.set_data((y * scores)[rows].clip(max=4), function(y, scores)[rows])
        where = f"puts the boundary at x = {round(-b / w, 2) + 0:.2f}" if w else "is flat"
        return (
            f"The line with the least {loss} loss {where}, and gets "
            f"{zero_one_loss(y, scores).sum():.0f} of {len(y)} examples wrong. The large triangle "
            f"has a margin of {scores[-1]:.2f} and pays {function(y, scores)[-1]:.2f}."
        )

    def drag(pointer: Pointer) -> None:
        explorer.set(place=pointer.x)

    explorer.on_pointer(left, drag, "Drag in the left panel to move the large triangle.")
    legend_below(explorer.figure, columns=5)
    return explorer.start(update, moving=[line, boundary, *dots[0], *dots[1]])


@interactive
def margin_explorer(X: Data = None, y: Data = None) -> Explorer:
    """Try to find the line with the widest margin, and then see the SVM's."""
    if X is None and y is None:
        X, y = simulate_shape("blobs", n=24, noise=0.1)
    points = Points(*signed_points(X, y))
    limits = window(points.X, aspect=1.3)
    centre, reach = np.mean(list(limits.values()), axis=1), np.ptp(limits["xlim"]) * 0.65
    explorer = Explorer(
        "Your line against the widest margin",
        {
            "angle": controls.slider("Angle", 100, 0, 180, 0.5, ".1f"),
            "offset": controls.slider("Offset", 0, -reach, reach, reach / 400, ".2f"),
            "reveal": controls.switch("Show the widest margin"),
            "new_label": controls.choice("A click adds", NEW_POINTS),
        },
        height=3.9,
    )
    left, right = explorer.figure.subplots(1, 2)
    for axes, title in [(left, "Your line"), (right, "The SVM's line")]:
        axes.set(**limits, aspect="equal", xlabel="x₁", ylabel="x₂", title=title)
    yours, best = (Scene(axes, ringed="nearest, or wrong") for axes in (left, right))
    anchor = np.zeros(2)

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
            f"Your line separates the classes with a margin {2 * gap:.2f} wide."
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
            f"{reading} The widest is {2 / np.linalg.norm(svm.coef_):.2f}, and it rests on "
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
