"""The rich get richer."""

import numpy as np

from coursekit.networks import cora_network, grow_network, unweighted
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, RED
from coursekit.widgets.plots import legend_below


@interactive
def network_growth_explorer(A: Data = None) -> Explorer:
    """The degrees of a real network, by default Cora, beside those of one grown to its size."""
    name, A = ("Cora", cora_network().A) if A is None else ("your network", unweighted(A))
    real, n = A.sum(axis=1), int(np.clip(A.shape[0], 30, 5000))
    links_each, top = int(np.clip(round(real.mean() / 2), 1, 10)), 3 * max(real.max(), n**0.5 * 2)
    explorer = Explorer(
        "The rich get richer",
        {
            "preference": controls.slider("Preference for high degrees", 0.5, 0, 1, 0.05),
            "seed": controls.int_slider("Run", 1, 1, 20),
        },
        height=3.3,
    )
    left, right = explorer.figure.subplots(1, 2)
    left.set(xscale="log", yscale="log", xlim=(0.8, 1.2 * n), ylim=(0.8, top))
    left.set(title="Who gets the links", xlabel="order of arrival", ylabel="final degree")
    (dots,) = left.plot([], [], ".", color=RED, markersize=3, markeredgewidth=0)
    right.set(xscale="log", yscale="log", xlim=(0.8, top), ylim=(0.5 / max(n, len(real)), 1.4))
    right.set(title="The tail of the degrees", xlabel="degree", ylabel="share with at least this")
    right.plot(*_tail(real), "s", color=BLUE, markersize=3.5, label=name)
    (curve,) = right.plot([], [], ".-", color=RED, linewidth=1.2, label="simulated")

    def update(preference: float, seed: int) -> str:
        degrees = grow_network(n, links_each, preference=preference, seed=seed).sum(axis=1)
        dots.set_data(np.arange(1, n + 1), degrees)
        curve.set_data(*_tail(degrees))
        return (
            f"The largest simulated hub was arrival number {degrees.argmax() + 1} and has "
            f"{degrees.max():.0f} links, where the mean is {degrees.mean():.1f}. In {name} the "
            f"largest has {real.max():.0f}, and the mean is {real.mean():.1f}."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[dots, curve])


def _tail(degrees: Array) -> tuple[Array, Array]:
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    return values, np.cumsum(counts[::-1])[::-1] / len(degrees)
