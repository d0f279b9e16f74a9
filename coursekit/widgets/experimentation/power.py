"""How large an experiment must be."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from coursekit import experiments
from coursekit.intervals import critical_z
from coursekit.validation import Array, check_between
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, RED
from coursekit.widgets.plots import legend_below


@interactive
def power_explorer(rate: float = 0.1) -> Explorer:
    """What a test can detect, when group A succeeds at this rate."""
    rate = check_between(rate, "rate", 0.001, 0.95)
    most_lift = min(0.5, 0.99 / rate - 1)
    explorer = Explorer(
        f"Will the test notice? Group A succeeds {rate:.1%} of the time",
        {
            "n": controls.log_slider("People in each group", 1000, 100, 100_000, 60),
            "lift": controls.slider(
                "B's true lift", min(0.2, most_lift), 0, most_lift, 0.01, ".0%"
            ),
            "alpha": controls.step_slider("α", [0.001, 0.01, 0.05, 0.1], 0.05),
        },
    )
    explorer.controls["n"].readout_format = ",.0f"
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    left.set(xlim=(-4, 9), ylim=(0, 0.47), yticks=[], xlabel="z that the experiment will give")
    left.set(ylabel="Density", title="Two possible worlds")
    right.set(xscale="log", xlim=(100, 100_000), ylim=(0, 1.03), title="Power")
    right.set(xlabel="People in each group", ylabel="Chance of a significant result")
    right.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.axhline(0.8, color=GREY, linewidth=0.8, linestyle=":")
    z, sizes = np.linspace(-4, 9, 200), np.geomspace(100, 100_000, 50)
    left.plot(z, _bell(z), "--", color=BLUE, label="If B is no better")
    (bell,) = left.plot([], [], color=RED, label="With the true lift")
    alarms = PolyCollection([], facecolors=BLUE, alpha=0.6, label="False alarms")
    detections = PolyCollection([], facecolors=RED, alpha=0.3, label="Detections")
    left.add_collection(detections, autolim=False)
    left.add_collection(alarms, autolim=False)
    (bars,) = left.plot([], [], color=INK, linewidth=0.8)
    beyond = left.text(8.9, 0.43, "further right →", ha="right", color=RED)
    (curve,) = right.plot([], [], color=RED)
    (dot,) = right.plot([], [], "o", color=INK, clip_on=False)

    def update(n: float, lift: float, alpha: float) -> str:
        n, rate_b, bar = round(n), rate * (1 + lift), critical_z(alpha)
        supposed, true = experiments.standard_errors(rate, rate_b, n, n)
        centre, spread = (rate_b - rate) / supposed, true / supposed
        bell.set_data(z, _bell(z, centre, spread))
        alarms.set_verts(_tails(bar, 0, 1))
        detections.set_verts(_tails(bar, centre, spread))
        bars.set_data([-bar, -bar, np.nan, bar, bar], [0, 0.47, np.nan, 0, 0.47])
        beyond.set_visible(centre > 9)
        power = experiments.power(rate, rate_b, n, alpha=alpha)
        curve.set_data(sizes, [experiments.power(rate, rate_b, m, alpha=alpha) for m in sizes])
        dot.set_data([n], [power])
        if lift < 1e-9:
            return f"B is no better, and {power:.1%} of tests of any size raise a false alarm."
        needed = experiments.sample_size(rate, rate_b, alpha=alpha)
        wins = np.linspace(max(bar, centre - 6), max(bar, centre) + 6, 400)
        reported = np.average(wins, weights=_bell(wins, centre, spread)) * supposed
        return (
            f"With {n:,} people a group, {power:.0%} of tests detect {rate_b:.1%} against "
            f"{rate:.1%}; 80% power needs {needed:,}. The tests in which B wins significantly "
            f"report a gap of {100 * reported:.2f} points on average; the truth is "
            f"{100 * rate * lift:.2f}."
        )

    explorer.on_pointer(right, lambda at: explorer.set(n=at.x), "Drag along the power curve.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[bell, alarms, detections, bars, beyond, curve, dot])


def _bell(z: Array, centre: float = 0, spread: float = 1) -> Array:
    return np.exp(-(((z - centre) / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))


def _tails(bar: float, centre: float, spread: float) -> list[Array]:
    """The outlines of the two areas under a bell that lie beyond ±bar."""
    sides = np.linspace(-4, -bar, 30), np.linspace(bar, 9, 120)
    return [np.column_stack([[z[0], *z, z[-1]], [0, *_bell(z, centre, spread), 0]]) for z in sides]
