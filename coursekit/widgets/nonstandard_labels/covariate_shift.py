"""Covariate shift in one dimension, where both the benefit and the cost of weights can be seen."""

from collections.abc import Callable

import numpy as np
from matplotlib.collections import PolyCollection
from numpy.polynomial.polynomial import polyvander

from coursekit.selection_bias import effective_sample_size, shift_weights
from coursekit.validation import Array, Seed, as_vector, check_positive
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, INK, ORANGE, RED
from coursekit.widgets.plots import legend_below

SAMPLES, SIZES, NEW_SPREAD = 60, (30, 100, 300), 0.6
MODELS = [("a straight line", 1), ("a parabola", 2), ("a cubic", 3)]


def parabola(x: Array) -> Array:
    return 0.5 * x**2 - 0.5 * x


def fit_each(powers: Array, y: Array, weights: Array) -> Array:
    """Weighted least squares for many samples at once: samples × coefficients."""
    root = np.sqrt(weights)[..., None]
    return (np.linalg.pinv(root * powers) @ (root * y[..., None]))[..., 0]


@interactive
def covariate_shift_explorer(
    truth: Callable[[Array], Array] = parabola, *, noise: float = 0.5, seed: Seed = 0
) -> Explorer:
    """Simulate y = truth(x) + noise. The old x is standard normal, and the new x is shifted."""
    explorer = Explorer(
        "Train on one population, predict for another (simulated)",
        {
            "degree": controls.choice("Fit", MODELS),
            "shift": controls.slider("Shift", 1.5, 0, 2.5, 0.1),
            "ceiling": controls.log_slider("Ceiling on the weights", 100, 0.01, 100, 16),
            "n": controls.step_slider("Labelled rows", SIZES, 100),
            "sample": controls.int_slider("Sample", 1, 1, SAMPLES),
        },
        height=3.8,
    )
    rng, grid = np.random.default_rng(seed), np.linspace(-3, 4, 141)
    xs = rng.normal(size=(SAMPLES, max(SIZES)))
    ys = truth(xs) + rng.normal(0, check_positive(noise, "noise", zero=True), xs.shape)
    curve = as_vector(truth(grid), "truth(x)")
    span = np.ptp(curve) + 4 * noise or 1.0
    floor = curve.min() - 0.35 * span
    left, right = explorer.figure.subplots(1, 2, width_ratios=[5, 2])
    left.set(xlim=(-3, 4), ylim=(floor, curve.max() + 0.05 * span), xlabel="x", ylabel="y")
    left.set_title("One sample; a dot's area shows its weight")
    right.set(xlim=(-0.5, 1.5), yscale="log", ylim=(span / 800, span), title=f"{SAMPLES} samples")
    right.set_ylabel("RMS distance from the truth, at new x")
    right.set_xticks([0, 1], ["Unweighted", "Weighted"])
    hill = PolyCollection([], facecolors=ORANGE, alpha=0.35, label="Where the new x are")
    left.add_collection(hill, autolim=False)
    left.plot(grid, curve, color=INK, linewidth=1, label="The truth")
    dots = left.scatter([], [], color=BLUE, alpha=0.45, linewidths=0, label="Old, labelled rows")
    looks = [("Unweighted", RED, "--", "s"), ("Weighted", GREEN, "-", "^")]
    fits = [left.plot([], [], line, color=c, label=name)[0] for name, c, line, _ in looks]
    clouds = [right.plot([], [], m, color=c, markersize=3, alpha=0.6)[0] for _, c, _, m in looks]
    (medians,) = right.plot([], [], "_", color=INK, markersize=40, markeredgewidth=1.5)
    jitter = rng.uniform(-0.22, 0.22, SAMPLES)

    def update(degree: int, shift: float, ceiling: float, n: int, sample: int) -> str:
        def new_density(x: Array) -> Array:
            return np.exp(-(((x - shift) / NEW_SPREAD) ** 2) / 2) / NEW_SPREAD

        x, y, i, new = xs[:, :n], ys[:, :n], sample - 1, new_density(grid)
        old = np.exp(-(x**2) / 2)
        weights = shift_weights((old / (old + new_density(x))).ravel(), ceiling).reshape(x.shape)
        hill.set_verts([np.column_stack([[-3, *grid, 4], floor + 0.1 * span * np.pad(new, 1)])])
        dots.set_offsets(np.column_stack([x[i], y[i]]))
        dots.set_sizes(5 + 1500 * weights[i] / weights[i].sum())
        powers, typical = polyvander(x, degree), []
        for side, w in enumerate([np.ones(x.shape), weights]):
            predicted = fit_each(powers, y, w) @ polyvander(grid, degree).T
            errors = np.sqrt((predicted - curve) ** 2 @ new / new.sum())
            fits[side].set_data(grid, predicted[i])
            clouds[side].set_data(side + jitter, errors.clip(*right.get_ylim()))
            typical.append(np.median(errors))
        medians.set_data([0, 1], typical)
        return (
            f"The median error on the new population is {typical[0]:.2f} unweighted and "
            f"{typical[1]:.2f} weighted. In this sample the weights turn {n} rows into an "
            f"effective {effective_sample_size(weights[i]):.0f}."
        )

    explorer.on_pointer(left, lambda at: explorer.set(shift=at.x), "Drag the new population.")
    dots.set_sizes([30])
    legend_below(explorer.figure, 5)
    return explorer.start(update, moving=[hill, dots, *fits, *clouds, medians])
