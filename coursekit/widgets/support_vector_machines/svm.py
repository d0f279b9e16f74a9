"""An SVM, and the points that hold it in place."""

from typing import Any

import numpy as np

from coursekit.svm import KernelSVM, LinearSVM
from coursekit.validation import Data, check_choice
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import NEGATIVE, PALE, POSITIVE
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import legend_below
from coursekit.widgets.support_vector_machines.data import Points, signed_points, simulated
from coursekit.widgets.support_vector_machines.drawing import (
    EDIT_HINT,
    Scene,
    dot_size,
    frame,
    new_points,
)

KERNELS = {"linear": "linear", "quadratic": "poly", "RBF": "rbf"}
NOISE = {"blobs": 0.45, "moons": 0.25, "rings": 0.2, "xor": 0.4}


@interactive
def svm_explorer(
    X: Data = None,
    y: Data = None,
    kernel: str = "linear",
    *,
    shape: str | None = None,
    positive: Any = None,
) -> Explorer:
    """An SVM that is trained again at each change. X has two columns; without it, see `shape`."""
    check_choice(kernel, "kernel", KERNELS.values())
    if given({"X": X, "y": y}, positive=positive):
        if shape is not None:
            raise ValueError("shape chooses simulated points; leave it out when you give X and y")
        plane, signs, classes = signed_points(X, y, positive)
        sets, shape = {"yours": (plane.X, signs)}, "yours"
    else:
        check_choice(shape := shape or "blobs", "shape", NOISE)
        sets = {name: simulated(name, 50, noise) for name, noise in NOISE.items()}
        plane, _, classes = signed_points(*sets[shape])
    points = Points(*sets[shape])
    explorer = Explorer(
        plane.title("An SVM, and the points that hold it in place"),
        {
            "C": controls.log_slider("C", 1, 0.01, 100),
            "gamma": controls.log_slider("γ", 1, 0.01, 100),
            "kernel": controls.choice("Kernel", KERNELS.items(), kernel),
            "shape": controls.choice("Points", sets, shape),
            "new_label": controls.choice("A click adds", new_points(classes)),
        },
        height=4.0,
    )
    explorer.controls["shape"].disabled = len(sets) == 1
    left, right = explorer.figure.subplots(1, 2, width_ratios=[4, 3])
    frame(left, plane, np.vstack([X for X, _ in sets.values()]), 1.4)
    left.set_title("The boundary")
    scene = Scene(left, classes, dot_size(len(points.y)))

    right.set(xlim=(-2.15, 3.15), ylim=(-0.06, 1.08), yticks=[0, 0.5, 1])
    right.set(xticks=range(-2, 4), xticklabels=["≤ −2", "−1", "0", "1", "2", "≥ 3"])
    right.set(yticklabels=["0", "C/2", "C"], xlabel="margin y·f(x)", ylabel="α")
    right.set_title("How hard each point pulls")
    right.plot([-2, 1, 1, 3], [1, 1, 0, 0], color=PALE, linewidth=9, solid_joinstyle="round")
    pulls = {
        sign: right.plot([], [], marker, color=colour, ms=6.5, mec="white", mew=0.4)[0]
        for sign, marker, colour in [(-1, "o", NEGATIVE), (1, "^", POSITIVE)]
    }

    def update(C: float, gamma: float, kernel: str, shape: str, new_label: float) -> str:
        explorer.controls["gamma"].disabled = kernel != "rbf"
        X, y = points.X, points.y
        models: dict[str, LinearSVM | KernelSVM] = {
            "linear": LinearSVM(C),
            "poly": KernelSVM(C, kernel="poly", gamma=1 / np.mean(X**2), degree=2, coef0=1),
            "rbf": KernelSVM(C, kernel="rbf", gamma=gamma),
        }
        svm = models[kernel].fit(X, y)
        scene.show(X, y, svm.decision_function(scene.mesh), svm.support_)
        margins = y * svm.decision_function(X)
        for sign, dots in pulls.items():
            dots.set_data(margins[y == sign].clip(-2, 3), svm.alpha_[y == sign] / C)
        reading = (
            f"{len(svm.support_)} of {len(y)} points are support vectors, "
            f"{np.sum(svm.alpha_ > C * (1 - 1e-9))} of them at the limit α = C. "
            f"Training errors: {np.sum(svm.predict(X) != y)}."
        )
        if isinstance(svm, LinearSVM) and (length := np.linalg.norm(svm.coef_)) > 1e-6:
            reading += f" The margin is {plane.length(f'{2 / length:.2f}')} wide."
        return reading

    explorer.controls["shape"].observe(lambda change: points.start_from(*sets[change.new]), "value")
    explorer.on_pointer(
        left, lambda at: points.edit(left, at, explorer.controls["new_label"].value), EDIT_HINT
    )
    explorer.on_click("Put the points back", points.reset)
    legend_below(explorer.figure, columns=5)
    return explorer.start(update, moving=[*scene.artists, *pulls.values()])
