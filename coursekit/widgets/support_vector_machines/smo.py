"""SMO, two points at a time."""

import itertools
from typing import Any

import numpy as np

from coursekit.kernels import rbf_kernel
from coursekit.losses import hinge_loss
from coursekit.svm import dual_objective, intercept, smo_steps
from coursekit.validation import Data, check_positive
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREEN, INK, PURPLE
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import legend_below
from coursekit.widgets.support_vector_machines.data import signed_points, simulated
from coursekit.widgets.support_vector_machines.drawing import Scene, dot_size, frame

MOST_STEPS = 500


@interactive
def smo_explorer(
    X: Data = None, y: Data = None, C: float = 3.0, *, gamma: float = 1.0, positive: Any = None
) -> Explorer:
    """Watch SMO train an RBF SVM on two columns, one pair of points at a time."""
    if not given({"X": X, "y": y}, positive=positive):
        X, y = simulated("moons", 30, 0.25)
    plane, y, classes = signed_points(X, y, positive)
    X = plane.X
    K, C = rbf_kernel(X, gamma=gamma), check_positive(C, "C")
    pairs: list[list[int]] = [[]]
    betas, bs = [np.zeros(len(y))], [0.0]
    for i, j, beta, residual in itertools.islice(smo_steps(K, y, C, tol=0.01), MOST_STEPS):
        pairs.append([i, j])
        betas.append(beta.copy())
        bs.append(intercept(beta, residual, y, C))
    last = len(betas) - 1
    duals = [dual_objective(beta * y, K, y) for beta in betas]
    primals = [
        beta @ K @ beta / 2 + C * hinge_loss(y, K @ beta + b).sum() for beta, b in zip(betas, bs)
    ]
    slider = controls.int_slider("Step", min(3, last), 0, last)
    explorer = Explorer(plane.title("SMO, two points at a time"), {"step": slider}, height=4.1)
    left, right = explorer.figure.subplots(1, 2, width_ratios=[4, 3])
    frame(left, plane, X, 1.5)
    left.set_title("The boundary so far")
    scene = Scene(left, classes, dot_size(len(y)))
    (pair,) = left.plot([], [], "s-", color=GREEN, mfc="none", ms=15, mew=1.8, label="pair moved")
    right.plot(primals, color=PURPLE, label="primal")
    right.plot(duals, "-.", color=GREEN, label="dual")
    right.set(xlabel="step", ylabel="objective", ylim=(0, None), title="The gap closes")
    right.locator_params(axis="x", integer=True)
    (gap,) = right.plot([], [], "o-", color=INK, linewidth=1, markersize=4, clip_on=False)
    to_mesh = rbf_kernel(scene.mesh, X, gamma)

    def update(step: int) -> str:
        explorer.buttons["Back"].disabled = step == 0
        explorer.buttons["Next step"].disabled = step == last
        beta = betas[step]
        scene.show(X, y, to_mesh @ beta + bs[step] if step else None, np.flatnonzero(beta))
        pair.set_data(*X[pairs[step]].T)
        gap.set_data([step, step], [duals[step], primals[step]])
        bounds = f"The optimum lies between {duals[step]:.2f} and {primals[step]:.2f}."
        if step == 0:
            return f"At the start every α is 0, and there is no boundary yet. {bounds}"
        moves = [f"from {abs(betas[step - 1][r]):.2f} to {abs(beta[r]):.2f}" for r in pairs[step]]
        return (
            f"Step {step} moves one α {moves[0]} and another {moves[1]}, which leaves "
            f"{np.count_nonzero(beta)} support vectors. {bounds}"
        )

    explorer.on_click("Back", lambda: setattr(slider, "value", slider.value - 1))
    explorer.on_click("Next step", lambda: setattr(slider, "value", slider.value + 1))
    explorer.on_pointer(
        right,
        lambda at: setattr(slider, "value", round(at.x)),
        "Drag in the right panel to pick a step.",
    )
    legend_below(explorer.figure, columns=4)
    return explorer.start(update, moving=[*scene.artists, pair, gap])
