"""Weights that never stop growing."""

from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from coursekit.datasets import simulate_shape
from coursekit.linear import LogisticLoss, newton_steps
from coursekit.numerics import logit, sigmoid
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK, NEGATIVE, POSITIVE
from coursekit.widgets.own_data import Labels, Plane, given
from coursekit.widgets.plots import Surface, legend_below, literal, nearest_point

NEWTON_STEPS, MOST_ROWS = 20, 1000
CS = [0.01, 0.1, 1, 10, 100, 1000, 10_000, np.inf]


@interactive
def separation_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Newton's method on two features. By default, on simulated classes that a line separates."""
    if not given({"X": X, "y": y}, positive=positive):
        X, y = simulate_shape("blobs", n=24, noise=0.1)
    classes = Labels.to_train(y, positive)
    plane = Plane.of(X, MOST_ROWS, classes).comparable()
    points, actual = plane.X.copy(), classes.is_positive[plane.rows]
    no, yes = (literal(name, 24) for name in classes.called("Negative", "Positive"))
    if not np.ptp(points, axis=0).all():
        raise ValueError("X must have two columns, and both must vary")
    explorer = Explorer(
        plane.title("The weights, step by step"),
        {
            "step": controls.int_slider("Newton steps", 3, 1, NEWTON_STEPS),
            "C": controls.step_slider(
                "C", [(f"{C:,}" if np.isfinite(C) else "no penalty", C) for C in CS], np.inf
            ),
            "stray": controls.switch("Flip one label"),
        },
    )
    left, right = explorer.figure.subplots(1, 2)
    room = 0.2 * np.ptp(points, axis=0)
    xlim, ylim = zip(points.min(axis=0) - room, points.max(axis=0) + room)
    left.set(xlim=xlim, ylim=ylim, title="Where p is 0.1, 0.5 and 0.9")
    plane.label(left)
    surface = Surface(left, margins=logit([0.1, 0.9]).tolist(), resolution=2)
    (negatives,) = left.plot([], [], "o", color=NEGATIVE, label=no)
    (positives,) = left.plot([], [], "^", color=POSITIVE, label=yes)
    (free,) = right.plot([], [], color=GREY, linewidth=5, alpha=0.4, label="‖w‖ with no penalty")
    (chosen,) = right.plot([], [], color=INK, label="‖w‖ with this C")
    (mark,) = right.plot([], [], "o", color=INK)
    # The stray is the positive nearest the middle of its class, so flipping it ends the separation.
    offsets = np.linalg.norm(points - points[actual].mean(axis=0), axis=1)
    flipped = np.arange(len(points)) == np.where(actual, offsets, np.inf).argmin()
    held = None

    @lru_cache(maxsize=16)
    def path(C: float, stray: bool, layout: bytes) -> Array:
        loss = LogisticLoss.of(points, actual ^ (flipped & stray), C)
        steps = islice(newton_steps(loss), NEWTON_STEPS)
        return np.array([loss.start(), *(theta for theta, _ in steps)])

    def lengths(C: float, stray: bool) -> Array:
        return np.linalg.norm(path(C, stray, points.tobytes())[:, :2], axis=1)

    top = 1.3 * max(lengths(np.inf, False).max(), 1e-9)
    right.set(xlim=(0, NEWTON_STEPS + 0.5), ylim=(0, top * 1.03), xticks=range(0, 21, 5))
    right.set(xlabel="Newton steps", ylabel="‖w‖", title="The length of the weights")

    def update(step: int, C: float, stray: bool) -> str:
        theta, labels = path(C, stray, points.tobytes())[step], actual ^ (flipped & stray)
        surface.set(surface.points @ theta[:2] + theta[2])
        negatives.set_data(*points[~labels].T)
        positives.set_data(*points[labels].T)
        size = lengths(C, stray)
        free.set_data(range(len(size)), lengths(np.inf, stray).clip(max=top))
        chosen.set_data(range(len(size)), size.clip(max=top))
        mark.set_data([step], [min(size[step], top)])
        right_class = sigmoid(np.where(labels, 1, -1) * (points @ theta[:2] + theta[2]))
        settled = abs(size[step] - size[step - 1]) <= 1e-3 * size[step]
        return (
            f"After step {step}, ‖w‖ is {size[step]:.3g} and "
            f"{'has settled' if settled else 'is still changing'}. The model gives "
            f"{np.sum(right_class > 0.99)} of the {len(points)} points more than 99% for their own "
            f"class, and the least it gives is {right_class.min():.2%}."
        )

    def drag(pointer: Pointer) -> None:
        nonlocal held
        if pointer.phase == "down":
            held = nearest_point(left, points, pointer)
        elif held is not None:
            points[held] = pointer.x, pointer.y

    explorer.on_pointer(left, drag, "Drag a point into the other class.")
    legend_below(explorer.figure)
    return explorer.start(update, [*surface.artists, negatives, positives, free, chosen, mark])
