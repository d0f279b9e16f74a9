"""Let neighbours correct each other."""

from typing import Any

import numpy as np

from coursekit.clustering import laplacian, neighbor_graph, smooth_labels
from coursekit.datasets import simulate_shape
from coursekit.validation import Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, RED
from coursekit.widgets.matrix_factorization.data import in_the_plane
from coursekit.widgets.matrix_factorization.drawing import (
    frame_points,
    group_markers,
    show_groups,
    show_links,
)
from coursekit.widgets.own_data import Labels, given
from coursekit.widgets.plots import legend_below, literal, nearest_point


@interactive
def label_smoothing_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Spoil some true labels, and let the graph of near neighbours repair them."""
    if not (own := given({"X": X, "y": y}, positive=positive)):
        X, y = simulate_shape("moons", n=160, noise=0.16)
    classes = Labels.to_train(y, positive)
    plane = in_the_plane(X, classes)
    X, truth = plane.X, classes.is_positive[plane.rows]
    n, W = len(X), neighbor_graph(X, 7)
    explorer = Explorer(
        plane.title("Let neighbours correct each other"),
        {
            "strength": controls.log_slider("Strength λ", 1, 1e-3, 1e4, 35),
            "noise": controls.slider("Wrong labels", 0.25, 0, 0.45, 0.05, ".0%"),
        },
        height=3.4 if own else 3.0,
    )
    left, middle, right = explorer.figure.subplots(1, 3)
    moving, markers, rings = [], [], []
    for axes, title in [(left, "Suggested labels z"), (middle, "Smoothed labels: f ≥ ½")]:
        frame_points(axes, X, title, plane if own else None)
        markers.append(group_markers(axes, 2))
        rings += axes.plot([], [], "o", mfc="none", mec=INK, mew=0.7, markersize=7, label="wrong")
        moving += markers[-1]
    if own:
        for marker, name in zip(markers[0], classes.names):
            marker.set_label(literal(name, 24))
    show_links(middle.plot([], [], color=GREY, linewidth=0.4, zorder=1, label="a link")[0], X, W)
    right.set(xscale="log", xlim=(6e-4, 1.6e4), ylim=(0.4, 1.02), title="Accuracy")
    right.set(xlabel="strength λ", ylabel="share right", xticks=[1e-2, 1, 1e2, 1e4])
    (curve,) = right.plot([], [], color=BLUE)
    (dot,) = right.plot([], [], "o", color=RED)
    strengths, clicked = np.logspace(-3, 4, 36), np.zeros(n, bool)
    turn = np.random.default_rng(0).permutation(n)  # the order in which labels go wrong
    roughness, Q = np.linalg.eigh(laplacian(W).toarray())

    def update(strength: float, noise: float) -> str:
        z = truth ^ (turn < round(noise * n)) ^ clicked
        # The whole curve at once: (I + 2λL)⁻¹ divides each eigenvector's part by 1 + 2λμ.
        paths = Q @ ((Q.T @ z)[:, None] / (1 + 2 * np.outer(roughness, strengths)))
        f = smooth_labels(W, z, strength)
        for labels, marker, ring in zip([z, f >= 0.5], markers, rings):
            show_groups(marker, X, labels)
            ring.set_data(*X[labels != truth].T)
        curve.set_data(strengths, np.mean((paths >= 0.5) == truth[:, None], axis=0))
        dot.set_data([strength], [np.mean((f >= 0.5) == truth)])
        return (
            f"Of {n} suggested labels, {np.sum(z != truth)} are wrong; after smoothing, "
            f"{np.sum((f >= 0.5) != truth)}. The values of f run from {f.min():.2f} to "
            f"{f.max():.2f}."
        )

    def flip(at: Pointer) -> None:
        if at.phase == "down" and (point := nearest_point(left, X, at)) is not None:
            clicked[point] ^= True

    explorer.on_pointer(left, flip, "Click a point on the left to flip its suggested label.")
    explorer.on_click("Undo my flips", lambda: clicked.fill(False))
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*moving, *rings, curve, dot])
