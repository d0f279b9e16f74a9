"""What a model is worth to a campaign."""

from typing import Any

import numpy as np

from coursekit.campaign import profit_curve
from coursekit.validation import Data, as_vector, check_positive, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, NEGATIVE, POSITIVE
from coursekit.widgets.money import money
from coursekit.widgets.own_data import Labels, given
from coursekit.widgets.plots import Bars, legend_below, literal

MOST_DOTS = 1000


@interactive
def campaign_explorer(
    responded: Data = None, scores: Data = None, value: float = 60, *, positive: Any = None
) -> Explorer:
    """A campaign's profit as the model, the cost of a call and the number of calls vary.

    Without data there are 1,000 simulated people, and quality 1 is a perfect model. With
    `responded` and `scores`, quality 1 is those scores. Quality 0 is a lottery.
    """
    value, rng = check_positive(value, "value"), np.random.default_rng(0)
    if not given({"responded": responded}, scores=scores, positive=positive):
        responded = np.arange(1000) < 100
    labels = Labels.to_measure(responded, positive, "responded")
    responded, kinds = labels.is_positive, labels.called("would say no", "would say yes")
    yes, who = ("yes", "who would say yes")
    if not labels.obvious:
        yes, who = f"“{labels.names[1]}”", f"who are “{labels.names[1]}”"
    signal = 1.2 * responded if scores is None else as_vector(scores, "scores")
    n = same_length(responded=responded, scores=signal)
    noise = rng.normal(size=n) * (1 if scores is None else signal.std())
    explorer = Explorer(
        f"What is a model worth? Each {yes} brings ${value:,.12g}",
        {
            "quality": controls.slider("Model quality", 0.5 if scores is None else 1, 0, 1, 0.05),
            "cost": controls.slider("Cost of a call, $", value * 2 / 15, 0, value / 2, value / 120),
            "share": controls.slider("Share called", 0.5, 0, 1, 0.01, ".0%"),
        },
        height=3.9,
    )
    left, right = explorer.figure.subplots(1, 2)
    shown = np.sort(rng.permutation(n)[:MOST_DOTS])
    height = int(np.ceil(np.sqrt(len(shown) / 1.6)))
    width, place = -(-len(shown) // height), np.arange(len(shown))
    spots = np.column_stack([100 * (place // height + 0.5) / width, place % height])
    left.set(xlim=(0, 100), ylim=(height - 0.3, -0.7), yticks=[], xlabel="rank by the model, %")
    left.set_title("Everyone, likeliest first" if n == len(shown) else "A sample, likeliest first")
    left.spines["left"].set_visible(False)
    called = Bars(left, [height / 2], height + 2, horizontal=True, color="#FBE9BF", label="called")
    (noes,) = left.plot([], [], "o", color=NEGATIVE, ms=2.4, mew=0, label=literal(kinds[0], 24))
    (yeses,) = left.plot([], [], "^", color=POSITIVE, ms=6, mew=0, label=literal(kinds[1], 24))
    top, percent = value * max(responded.sum(), 1), np.linspace(0, 100, n + 1)
    right.set(xlim=(0, 100), ylim=(-0.7 * top, 1.05 * top), xlabel="share called, %")
    right.set(ylabel="profit, $", title="Profit")
    right.axhline(0, color=GREY, linewidth=0.7, zorder=0)
    (lottery,) = right.plot([], [], "--", color=GREY, linewidth=1.3, label="no model")
    (curve,) = right.plot([], [], color=GREEN, label="with the model")
    mark: dict[str, Any] = {"linestyle": "", "markeredgecolor": "white"}
    (peak,) = right.plot([], [], marker="*", color=GREEN, ms=15, label="best", **mark)
    (dot,) = right.plot([], [], marker="o", color=INK, ms=9, label="your choice", **mark)

    def update(quality: float, cost: float, share: float) -> str:
        ranking = quality * signal + (1 - quality) * noise
        says_yes = responded[shown][np.argsort(-ranking[shown], kind="stable")]
        noes.set_data(*spots[~says_yes].T)
        yeses.set_data(*spots[says_yes].T)
        called.set([100 * share])
        profits, calls = profit_curve(responded, ranking, value, cost), round(share * n)
        best = int(profits.argmax())
        curve.set_data(percent, profits)
        lottery.set_data([0, 100], [0, profits[-1]])
        peak.set_data([percent[best]], [profits[best]])
        dot.set_data([percent[calls]], [profits[calls]])
        return (
            f"{calls:,} calls reach {(profits[calls] + cost * calls) / value:,.0f} of the "
            f"{responded.sum():,} {who}, and earn {money(profits[calls], 0)}. "
            f"In hindsight the best is {best:,} calls, for {money(profits[best], 0)}. "
            f"Calling everyone earns {money(profits[-1], 0)}."
        )

    def drag(pointer: Pointer) -> None:
        explorer.set(share=round(pointer.x) / 100)

    for axes in (left, right):
        explorer.on_pointer(axes, drag, "Drag in either panel to choose how many to call.")
    legend_below(explorer.figure, columns=7)
    return explorer.start(update, moving=[called.artist, noes, yeses, lottery, curve, peak, dot])
