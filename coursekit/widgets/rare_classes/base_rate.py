"""One classifier, moved to populations in which the positives are rarer or commoner."""

from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from coursekit.imbalance import precision_at_base_rate
from coursekit.metrics import roc_auc, roc_curve
from coursekit.validation import Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK, NEGATIVE, ORANGE, POSITIVE
from coursekit.widgets.own_data import noted
from coursekit.widgets.plots import legend_below
from coursekit.widgets.rare_classes.data import scored_examples
from coursekit.widgets.rare_classes.drawing import CLEARED

RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
PEOPLE, ROWS = 1000, 25
CROWD = {  # label: marker, colour
    "true positive": ("s", POSITIVE),
    "false positive": ("o", NEGATIVE),
    "false negative": ("X", POSITIVE),
    "true negative": (".", CLEARED),
}


@interactive
def base_rate_explorer(y: Data = None, scores: Data = None, *, positive: Any = None) -> Explorer:
    """Keep each class's scores as they are, and change only how common the positives are."""
    labels, scores = scored_examples(y, scores, positive)
    actual, (no, yes) = labels.is_positive, labels.called("negatives", "positives", "“{}” rows")
    fpr, tpr, _ = roc_curve(actual, scores)
    # The first threshold at which each of 200 levels of recall is reached
    steps = np.unique(np.searchsorted(tpr, np.arange(1, 201) / 200))
    explorer = Explorer(
        noted("The same classifier in another population", labels.note),
        {
            "base_rate": controls.step_slider(
                "Base rate", [(f"{100 * rate:g}%", rate) for rate in RATES], 0.1
            ),
            "recall": controls.slider("Recall wanted", 0.6, 0.05, 1, 0.01, ".0%"),
        },
        height=3.5,
    )
    crowd, roc, pr = explorer.figure.subplots(1, 3, width_ratios=[1.55, 1, 1])
    crowd.set(title=f"{PEOPLE:,} examples", xlim=(-1, PEOPLE / ROWS), ylim=(ROWS, -1))
    crowd.set_axis_off()
    groups = [
        crowd.plot([], [], marker, color=colour, ms=4.6, mew=0, label=label)[0]
        for label, (marker, colour) in CROWD.items()
    ]
    roc.set(title=f"ROC, area {roc_auc(actual, scores):.3f}", xlabel="False-positive rate")
    roc.plot(fpr, tpr, color=INK, lw=1.4)
    roc.plot([0, 1], [0, 1], "--", color=GREY, lw=1, label="chance")
    pr.set(title="Precision and recall", xlabel="Recall")
    (curve,) = pr.plot([], [], color=INK, lw=1.4)
    (chance,) = pr.plot([], [], "--", color=GREY, lw=1)
    dots = []
    for axes, name in [(roc, "Recall"), (pr, "Precision")]:
        ticks = [0, 0.5, 1]
        axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xticks=ticks, yticks=ticks, ylabel=name)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
        dots += axes.plot([], [], "o", color=ORANGE, mec=INK, ms=9)

    def update(base_rate: float, recall: float) -> str:
        step = np.searchsorted(tpr, recall - 1e-9)
        hit, alarm = tpr[step], fpr[step]
        precision = precision_at_base_rate(hit, alarm, base_rate)
        curve.set_data(tpr[steps], precision_at_base_rate(tpr[steps], fpr[steps], base_rate))
        chance.set_data([0, 1], [base_rate] * 2)
        dots[0].set_data([alarm], [hit])
        dots[1].set_data([hit], [precision])
        n_positive = round(PEOPLE * base_rate)
        tp, fp = round(n_positive * hit), round((PEOPLE - n_positive) * alarm)
        for group, seats in zip(
            groups, np.split(np.arange(PEOPLE), [tp, tp + fp, n_positive + fp])
        ):
            group.set_data(seats // ROWS, seats % ROWS)
        return (
            f"Finding {hit:.0%} of the {yes} means flagging {alarm:.1%} of the {no}, at "
            f"any base rate. With {n_positive} in {PEOPLE:,} positive, that is about {tp} true and "
            f"{fp} false positives, and precision is {precision:.1%}."
        )

    def drag_up(pointer: Pointer) -> None:
        explorer.set(recall=round(pointer.y, 2))

    def drag_across(pointer: Pointer) -> None:
        explorer.set(recall=round(pointer.x, 2))

    hint = "Drag in either curve's panel to change the recall."
    explorer.on_pointer(roc, drag_up, hint)
    explorer.on_pointer(pr, drag_across)
    legend_below(explorer.figure, columns=5)
    return explorer.start(update, moving=[*groups, curve, chance, *dots])
