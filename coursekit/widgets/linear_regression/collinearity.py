"""Two features that say the same thing (simulated)."""

import numpy as np

from coursekit.validation import Data, as_vector, check_positive
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, RED
from coursekit.widgets.own_data import name_of, noted, sample
from coursekit.widgets.plots import legend_below, literal

CORRELATIONS = [0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999]
TWIN_ALPHAS = [0, 0.1, 0.3, 1, 3, 10, 30, 100, 300]
TRAINING_SETS, MOST_ROWS = 150, 1000


@interactive
def collinearity_explorer(x: Data = None, noise: float = 1.0, *, seed: int = 0) -> Explorer:
    """Simulated: y = x₁ + x₂ + noise, where x₂ is an ever closer twin of x₁.

    `x` gives the values of x₁, by default 30 Gaussian ones. Each training set has new noise.
    """
    rng = np.random.default_rng(seed)
    across = "x₁" if x is None else f"x₁: {name_of(x, 'your x')}, standardised"
    x = rng.normal(size=30) if x is None else as_vector(x, "x")
    rows, sampled = sample(len(x), MOST_ROWS)
    x = x[rows]
    if len(x) < 4 or np.ptp(x) == 0:
        raise ValueError("x needs at least 4 values, and they must vary")
    n = len(x)
    first = (x - x.mean()) / x.std()
    # A column of unit variance that is exactly uncorrelated with the first
    apart = np.linalg.qr(np.column_stack([np.ones(n), first, rng.normal(size=n)])).Q[:, 2] * n**0.5
    noises = rng.normal(0, check_positive(noise, "noise"), (TRAINING_SETS, n))
    explorer = Explorer(
        noted("Two features that say the same thing", "simulated", sampled),
        {
            "correlation": controls.step_slider("Correlation", CORRELATIONS, 0.95),
            "alpha": controls.step_slider("Ridge α", TWIN_ALPHAS, 0),
        },
    )
    left, right = explorer.figure.subplots(1, 2)
    edge, reach = 1.1 * np.hypot(first, apart).max(), max(22 * noise / n**0.5, 1.5)
    left.set(xlim=(-edge, edge), ylim=(-edge, edge), ylabel="x₂", title="The features")
    left.set_xlabel(literal(across, 50))
    right.set(xlim=(1 - reach, 1 + reach), ylim=(1 - reach, 1 + reach), xlabel="w₁", ylabel="w₂")
    right.set_title(f"The weights from {TRAINING_SETS} training sets")
    right.axhline(0, color=GREY, linewidth=0.6)
    right.axvline(0, color=GREY, linewidth=0.6)
    right.axline((1, 1), slope=-1, color=GREY, linestyle=":", linewidth=1, label="w₁ + w₂ = 2")
    (dots,) = left.plot([], [], "o", color=INK, markersize=4)
    (cloud,) = right.plot([], [], "o", color=BLUE, markersize=3, alpha=0.5, label="One fit")
    right.plot([1], [1], "+", color=RED, markersize=13, markeredgewidth=2, label="The truth")

    def update(correlation: float, alpha: float) -> str:
        X = np.column_stack([first, correlation * first + np.sqrt(1 - correlation**2) * apart])
        # Ridge is linear in y, so all the training sets share one system of equations.
        W = np.linalg.solve(X.T @ X + alpha * np.eye(2), X.T @ (X.sum(axis=1) + noises).T).T
        dots.set_data(*X.T)
        cloud.set_data(*W.T)
        miss = np.sqrt(np.mean(((W - 1) @ X.T) ** 2))
        return (
            f"w₁ is {W[:, 0].mean():.2f} ± {W[:, 0].std():.2f} (standard deviation), and negative "
            f"in {np.mean(W[:, 0] < 0):.0%} of the fits. The sum w₁ + w₂ is "
            f"{W.sum(axis=1).mean():.2f} ± {W.sum(axis=1).std():.2f}, and w·x misses the true "
            f"x₁ + x₂ by an RMSE of {miss:.2f}."
        )

    legend_below(explorer.figure)
    return explorer.start(update, [dots, cloud])
