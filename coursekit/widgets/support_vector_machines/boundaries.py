"""A soft-margin SVM on points that the student can move, and SMO on its way to one."""

import itertools

import numpy as np

from coursekit.datasets import simulate_shape
from coursekit.kernels import rbf_kernel
from coursekit.losses import hinge_loss
from coursekit.svm import KernelSVM, LinearSVM, dual_objective, intercept, smo_steps
from coursekit.validation import Data, check_choice, check_positive
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.plots import legend_below
from coursekit.widgets.style import GREEN, INK, NEGATIVE, PALE, POSITIVE, PURPLE
from coursekit.widgets.support_vector_machines.plane import (
    EDIT_HINT,
    NEW_POINTS,
    Points,
    Scene,
    signed_points,
    window,
)

KERNELS = {"linear": "linear", "quadratic": "poly", "RBF": "rbf"}
NOISE = {"blobs": 0.45, "moons": 0.25, "rings": 0.2, "xor": 0.4}
MOST_STEPS = 500


@interactive
def svm_explorer(
    X: Data = None, y: Data = None, kernel: str = "linear", *, shape: str = "blobs"
) -> Explorer:
    """An SVM that is trained again at each change. X has two columns; without it, see `shape`."""
    check_choice(kernel, "kernel", KERNELS.values())
    check_choice(shape, "shape", NOISE)
    sets = {
        name: signed_points(*simulate_shape(name, n=50, noise=sd)) for name, sd in NOISE.items()
    }
    if X is not None or y is not None:
        sets, shape = {"yours": signed_points(X, y)}, "yours"
    points = Points(*sets[shape])
    explorer = Explorer(
        "An SVM, and the points that hold it in place",
        {
            "C": controls.log_slider("C", 1, 0.01, 100),
            "gamma": controls.log_slider("γ", 1, 0.01, 100),
            "kernel": controls.choice("Kernel", KERNELS.items(), kernel),
            "shape": controls.choice("Points", sets, shape),
            "new_label": controls.choice("A click adds", NEW_POINTS),
        },
        height=4.0,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[4, 3])
    left.set(**window(np.vstack([X for X, _ in sets.values()]), 1.4), aspect="equal")
    left.set(xlabel="x₁", ylabel="x₂", title="The boundary")
    scene = Scene(left)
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
            reading += f" The margin is {2 / length:.2f} wide."
        return reading

    explorer.controls["shape"].observe(lambda change: points.start_from(*sets[change.new]), "value")
    explorer.on_pointer(
        left, lambda at: points.edit(left, at, explorer.controls["new_label"].value), EDIT_HINT
    )
    explorer.on_click("Put the points back", points.reset)
    legend_below(explorer.figure, columns=5)
    return explorer.start(update, moving=[*scene.artists, *pulls.values()])


@interactive
def smo_explorer(X: Data = None, y: Data = None, C: float = 3.0, *, gamma: float = 1.0) -> Explorer:
    """Watch SMO train an RBF SVM on two columns, one pair of points at a time."""
    if X is None and y is None:
        X, y = simulate_shape("moons", n=30, noise=0.25)
    X, y = signed_points(X, y)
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
    explorer = Explorer("SMO, two points at a time", {"step": slider}, height=4.1)
    left, right = explorer.figure.subplots(1, 2, width_ratios=[4, 3])
    left.set(
        **window(X, 1.5), aspect="equal", xlabel="x₁", ylabel="x₂", title="The boundary so far"
    )
    scene = Scene(left)
    (pair,) = left.plot([], [], "s-", color=GREEN, mfc="none", ms=15, mew=1.8, label="pair moved")
    right.plot(primals, color=PURPLE, label="primal")
    right.plot(duals, "-.", color=GREEN, label="dual")
    right.set(xlabel="step", ylabel="objective", ylim=(0, None), title="The gap closes")
    right.locator_params(axis="x", integer=True)
    (gap,) = right.plot([], [], "o-", color=INK, linewidth=1, markersize=4, clip_on=False)
    to_mesh = rbf_kernel(scene.mesh, X, gamma)

    def update(step: int) -> str:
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
