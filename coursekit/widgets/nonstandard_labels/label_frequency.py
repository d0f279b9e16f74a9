"""Why the estimate of c is too low when the classes overlap."""

import numpy as np

from coursekit import positive_unlabeled as pu
from coursekit.numerics import logit, sigmoid
from coursekit.validation import Array, Seed, check_between
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, NEGATIVE, POSITIVE, PURPLE
from coursekit.widgets.plots import legend_below

ROWS, DOTS = 20_000, 400
ESTIMATES = {"Mean of g": (PURPLE, "o"), "Top 5%": (GREEN, "^")}


@interactive
def label_frequency_explorer(base_rate: float = 0.5, *, seed: Seed = 0) -> Explorer:
    """Two simulated normal classes. g is the true P(s = 1 given x), so no model is to blame."""
    check_between(base_rate, "base_rate", 0.05, 0.95)
    explorer = Explorer(
        "Finding c, the share of positives that are labelled (simulated, with a perfect g)",
        {
            "apart": controls.slider("Distance between the classes", 2, 0.5, 6, 0.25),
            "c": controls.slider("True c", 0.4, 0.1, 1, 0.05),
            "estimate": controls.choice("Divide g by", ESTIMATES),
        },
        height=4.1,
    )
    rng = np.random.default_rng(seed)
    y, noise, luck = rng.random(ROWS) < base_rate, rng.normal(size=ROWS), rng.random(ROWS)
    grid, distances = np.linspace(-6, 6, 200), np.arange(0.5, 6.1, 0.5)
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    left.set(xlim=(-6, 6), ylim=(-0.36, 1.05), yticks=[0, 0.5, 1], xlabel="x")
    left.set(ylabel="Probability", title="From g to the probability of a positive")
    right.set(xlim=(0.3, 6.2), ylim=(0, 1.05), xlabel="Distance between the classes")
    right.set(ylabel="Estimate of c", title="Two estimates")
    kinds = [
        ("Negative", NEGATIVE, "x", None),
        ("Hidden positive", POSITIVE, "o", "none"),
        ("Labelled positive", POSITIVE, "o", None),
    ]
    strips = [
        left.plot([], [], m, color=c, mfc=face, markersize=3.5, mew=0.6, label=name)[0]
        for name, c, m, face in kinds
    ]
    (truth,) = left.plot([], [], color=INK, label="The truth")
    (raw,) = left.plot([], [], ":", color=GREY, label="g")
    (scaled,) = left.plot([], [], "--", color=POSITIVE, label="g / estimate")
    (level,) = right.plot([], [], color=INK)
    curves = [
        right.plot([], [], f"{m}-", color=c, markersize=4, linewidth=1, label=name)[0]
        for name, (c, m) in ESTIMATES.items()
    ]
    (ring,) = right.plot([], [], "o", color=INK, markerfacecolor="none", markersize=11)
    jitter = rng.uniform(-0.03, 0.03, DOTS)

    def posterior(x: Array, apart: float) -> Array:
        return sigmoid(apart * x + logit(base_rate))

    def estimates(apart: float, c: float, s: Array) -> list[float]:
        g = c * posterior(noise + apart * (y - 0.5), apart)
        return [pu.label_frequency(g, s), pu.top_label_frequency(g, s)]

    def update(apart: float, c: float, estimate: str) -> str:
        s, x = y & (luck < c), (noise + apart * (y - 0.5))[:DOTS]
        for row, (strip, kind) in enumerate(zip(strips, [~y, y & ~s, s])):
            strip.set_data(x[kind[:DOTS]], 0.1 * row - 0.29 + jitter[kind[:DOTS]])
        found = dict(zip(ESTIMATES, estimates(apart, c, s)))
        p, chosen = posterior(grid, apart), found[estimate]
        truth.set_data(grid, p)
        raw.set_data(grid, c * p)
        scaled.set_data(grid, pu.scale_probabilities(c * p, chosen))
        level.set_data([0, 7], [c, c])
        for curve, values in zip(curves, np.transpose([estimates(d, c, s) for d in distances])):
            curve.set_data(distances, values)
        ring.set_data([apart], [chosen])
        mean, top = found.values()
        return (
            f"c is {c:.2f}. The mean of g over labelled rows gives {mean:.3f}, and the top 5% give "
            f"{top:.3f}. Dividing by {chosen:.3f} says that {min(s.mean() / chosen, 1):.0%} of "
            f"all rows are positive; in truth {y.mean():.0%} are."
        )

    explorer.on_pointer(right, lambda at: explorer.set(apart=at.x), "Drag in the right panel.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*strips, truth, raw, scaled, level, *curves, ring])
