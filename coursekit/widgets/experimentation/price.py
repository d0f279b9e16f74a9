"""A test of two prices, against the demand curve that a real shop never sees."""

import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from coursekit.experiments import compare_prices, price_table
from coursekit.validation import Array, Data, Seed, as_vector
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, RED
from coursekit.widgets.own_data import name_of, noted
from coursekit.widgets.plots import decimals, legend_below, own_units

REPEATS = 2000


@interactive
def price_explorer(willingness: Data = None, *, seed: Seed = 0) -> Explorer:
    """`willingness` is the most that each of many visitors would pay; by default, simulated."""
    rng, source = np.random.default_rng(seed), name_of(willingness, "")
    if willingness is None:
        willingness = rng.lognormal(np.log(12), 0.6, 100_000)
    willingness = np.sort(as_vector(willingness, "willingness"))
    if willingness[-1] <= 0:
        raise ValueError("willingness must be above 0 for at least one visitor")
    top = float(f"{np.quantile(willingness[willingness > 0], 0.98):.1g}")
    places = decimals(top / 10)
    step, first_draw = top / 80, int(rng.integers(2**31))
    explorer = Explorer(
        noted("Which price earns more? A simulated test", source and f"demand from {source}"),
        {
            "a": controls.slider("Price A", 20 * step, step, top, step),
            "b": controls.slider("Price B", 32 * step, step, top, step),
            "cost": controls.slider("Cost of a unit", 12 * step, 0, 30 * step, step),
            "n": controls.step_slider(
                "Visitors per price", [30, 100, 300, 1000, 3000, 10_000], 300
            ),
            "draw": controls.int_slider("Test number", 1, 1, 20),
        },
    )

    def demand(prices: Array) -> Array:
        return 1 - np.searchsorted(willingness, prices) / len(willingness)

    grid = np.linspace(0, top, 161)
    most = float(np.max(grid * demand(grid)))
    left, right = explorer.figure.subplots(1, 2)
    left.set(xlim=(0, top), ylim=(0, 1.03), xlabel="Price", ylabel="Share who buy")
    left.set_title("Profit is the area of a rectangle")
    left.yaxis.set_major_formatter(PercentFormatter(1))
    right.set(xlim=(0, top), ylim=(-0.3 * most, 1.25 * most), xlabel="Price")
    right.set(ylabel="Profit per visitor", title="What the test sees, with 95% intervals")
    if top >= 1000:
        own_units(left.xaxis)
        own_units(right.xaxis)
    right.axhline(0, color=GREY, linewidth=0.8)
    left.plot(grid, demand(grid), color=INK, label="The truth")
    (truth,) = right.plot([], [], color=INK)
    boxes = [Rectangle((0, 0), 0, 0, color=colour, alpha=0.3) for colour in (BLUE, RED)]
    corners, dots, whiskers = [], [], []
    for box, name, colour, marker in zip(boxes, "AB", (BLUE, RED), "os"):
        left.add_patch(box)
        corners += left.plot([], [], marker, color=colour)
        whiskers += right.plot([], [], color=colour)
        dots += right.plot([], [], marker, color=colour, label=f"Price {name}")

    def update(a: float, b: float, cost: float, n: int, draw: int) -> str:
        prices = np.array([a, b])
        margins, shares = prices - cost, demand(prices)
        sold = np.random.default_rng([first_draw, draw]).binomial(n, shares, (REPEATS, 2))
        table = price_table(prices, sold[0], [n, n], cost)
        truth.set_data(grid, (grid - cost) * demand(grid))
        for i, (price, row) in enumerate(table.iterrows()):
            boxes[i].set_bounds(cost, 0, margins[i], shares[i])
            corners[i].set_data([price], [shares[i]])
            dots[i].set_data([price], [row.profit])
            whiskers[i].set_data([price, price], [row.low, row.high])
        varies = (margins * sold[0] * (n - sold[0])).any()
        p = compare_prices(prices, sold[0], [n, n], cost).p_value if varies else None
        verdict = "" if p is None else " (p < 0.001)" if p < 0.001 else f" (p = {p:.3f})"
        seen = (
            f"A sold {sold[0, 0]:,} and earned {table.profit.iloc[0]:,.{places}f} a visitor; "
            f"B sold {sold[0, 1]:,} and earned {table.profit.iloc[1]:,.{places}f}{verdict}. "
        )
        gap = np.diff(margins * shares)[0]
        if abs(gap) < 1e-9 * most:
            return seen + "In truth the two are equally good."
        right_choice = np.mean(np.diff(margins * sold) * gap > 0)
        return seen + (
            f"In truth {'B' if gap > 0 else 'A'} is better by {abs(gap):,.{places}f}, and it "
            f"comes out ahead in {right_choice:.0%} of such tests."
        )

    held = "b"

    def drag(pointer: Pointer) -> None:
        nonlocal held
        if pointer.phase == "down":
            held = min("ab", key=lambda name: abs(explorer.controls[name].value - pointer.x))
        explorer.set(**{held: round(pointer.x / step) * step})

    for axes in (left, right):
        explorer.on_pointer(axes, drag, "Drag either price.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*boxes, *corners, truth, *whiskers, *dots])
