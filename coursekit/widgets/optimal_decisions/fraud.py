"""Costs that vary by example: the threshold for refusing a payment depends on its size."""

from typing import Any

import numpy as np
from matplotlib.patches import Polygon

from coursekit.decisions import expected_costs, fraud_costs, optimal_threshold
from coursekit.numerics import sigmoid
from coursekit.validation import Array, Data, as_probabilities, as_vector, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK, ORANGE
from coursekit.widgets.money import compact, money
from coursekit.widgets.optimal_decisions.drawing import COLOURS, TINTS
from coursekit.widgets.own_data import given, noted, sample
from coursekit.widgets.plots import Bars, legend_below

RULES = ("at 50%", "at the best\nsingle p", "by amount")
MOST_PAYMENTS = 20_000
REWARD = 20.0  # dollars, for stopping a fraud
LEAST_P = 0.001  # the foot of the logarithmic axis


@interactive
def fraud_explorer(amounts: Data = None, p: Data = None) -> Explorer:
    """Approve or refuse card payments, given their amounts and probabilities of fraud."""
    simulated = not given({"amounts": amounts, "p": p})
    if simulated:
        amounts, p = simulated_payments()
    amounts, chances = as_vector(amounts, "amounts"), as_probabilities(p)
    kept, sampled = sample(same_length(amounts=amounts, p=chances), MOST_PAYMENTS)
    amounts, chances, n = amounts[kept], chances[kept], len(kept)
    largest = max(10_000, amounts.max())
    explorer = Explorer(
        noted("Approve or refuse?", sampled),
        {
            "amount": controls.log_slider("Amount, dollars", 1000, 1, largest, 80),
            "p": controls.log_slider("Probability of fraud", 0.1, LEAST_P, 1, 60),
            "annoyance": controls.slider("Cost of annoying a customer", 20, 1, 200, 1),
            "fee": controls.slider("Fee", 0.02, 0, 0.1, 0.005, ".1%"),
        },
        height=3.9,
    )
    plane, bars = explorer.figure.subplots(1, 2, width_ratios=[1.7, 1])
    plane.set(xscale="log", yscale="log", xlim=(0.8, 1.25 * largest), ylim=(0.8 * LEAST_P, 1.25))
    plane.set(xlabel="Amount, dollars", ylabel="Probability of fraud", facecolor=TINTS[0])
    plane.set_title(f"{n:,} {'simulated ' * simulated}payments")
    plane.xaxis.set_major_formatter(compact)
    plane.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    plane.minorticks_off()
    refusing = Polygon([(1, 1)], fc=TINTS[1], lw=0, zorder=0.6)
    plane.add_artist(refusing)
    clouds = [
        plane.plot([], [], marker, color=colour, ms=4, mew=0, label=label)[0]
        for marker, colour, label in zip("os", COLOURS, ("approved", "refused"))
    ]
    (boundary,) = plane.plot([], [], color=INK, label="p* for that amount")
    (probe,) = plane.plot([], [], "*", color=ORANGE, mec=INK, mew=0.7, ms=16, label="your payment")
    sizes, places = np.geomspace(0.8, 1.25 * largest, 80), (amounts.clip(1), chances.clip(LEAST_P))

    def savings(fee: float, annoyance: float) -> Array:
        """What refusing each payment is expected to save, against approving it."""
        approve, refuse = expected_costs(
            chances, fraud_costs(amounts, fee, annoyance=annoyance, reward=REWARD)
        ).T
        return approve - refuse

    most = savings(0, 1).clip(0).sum() or 1
    bars.set(title="Expected saving", xlabel="Refusing…", ylabel="Dollars, against approving all")
    bars.set(xlim=(-0.6, 2.6), ylim=(0, 1.12 * most))
    bars.set_xticks(range(3), RULES)
    bars.yaxis.set_major_formatter(compact)
    columns = Bars(bars, range(3), 0.65, fc=[GREY, GREY, ORANGE])
    labels = [bars.text(i, 0, "", ha="center", va="bottom", parse_math=False) for i in range(3)]
    _, tie_group = np.unique(-chances, return_inverse=True)  # from the most suspect down

    def update(amount: float, p: float, annoyance: float, fee: float) -> str:
        curve = np.column_stack(
            [sizes, optimal_threshold(fraud_costs(sizes, fee, annoyance=annoyance, reward=REWARD))]
        )
        boundary.set_data(*curve.T)
        refusing.set_xy(np.vstack([curve, [(sizes[-1], 2), (sizes[0], 2)]]))
        saved = savings(fee, annoyance)
        for cloud, rows in zip(clouds, [saved < 0, saved >= 0]):
            cloud.set_data(places[0][rows], places[1][rows])
        single = np.bincount(tie_group, saved).cumsum().max(initial=0)
        totals = np.array([saved[chances >= 0.5].sum(), single, saved.clip(0).sum()])
        columns.set(totals.clip(0))
        for label, total in zip(labels, totals):
            label.set(y=max(total, 0) + most / 100, text=money(round(total)))
        probe.set_data([amount], [p])
        costs = fraud_costs([amount], fee, annoyance=annoyance, reward=REWARD)
        approve, refuse = -expected_costs(p, costs)[0]
        return (
            f"A payment of {money(amount)} with a {p:.1%} chance of fraud is expected to bring "
            f"{money(approve, 2)} if approved and {money(refuse, 2)} if refused, so "
            f"{'approve' if approve > refuse else 'refuse'} it. At this amount the threshold is "
            f"{optimal_threshold(costs)[0]:.1%}."
        )

    def place(pointer: Pointer) -> None:
        for name, value in [("amount", pointer.x), ("p", pointer.y)]:
            slider: Any = explorer.controls[name]  # stay on its steps, as the browser would
            steps = round((np.log10(value) - slider.min) / slider.step)
            slider.value = 10 ** (slider.min + steps * slider.step)

    explorer.on_pointer(plane, place, "Drag the star to try another payment.")
    legend_below(explorer.figure)
    moving = [refusing, *clouds, boundary, probe, columns.artist, *labels]
    return explorer.start(update, moving=moving)


def simulated_payments(n: int = 600) -> tuple[Array, Array]:
    """Amounts in dollars and probabilities of fraud."""
    rng = np.random.default_rng(0)
    return rng.lognormal(4.3, 1.4, n).clip(1, 10_000), sigmoid(rng.normal(-3.2, 1.5, n))
