"""The same classifier on a thinned test set."""

from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from coursekit.datasets import load_hypothyroid
from coursekit.imbalance import Undersampled
from coursekit.linear import LogisticRegression
from coursekit.metrics import confusion
from coursekit.model_selection import cross_val_predict
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, NEGATIVE, POSITIVE, PURPLE
from coursekit.widgets.own_data import Labels, given, noted
from coursekit.widgets.plots import legend_below, literal


@interactive
def subsampled_test_explorer(
    y: Data = None, predicted: Data = None, *, positive: Any = None
) -> Explorer:
    """One fixed set of predictions, scored on test sets that keep ever fewer of the negatives."""
    if not given({"y": y, "predicted": predicted}, positive=positive):
        y, predicted = _thyroid_predictions()
    labels = Labels.to_measure(y, positive)
    no, yes = (
        labels.called("negatives", "", "“{}” rows")[0],
        labels.called("", "positive", "“{}”")[1],
    )
    counts = confusion(y, predicted, positive=positive)
    if counts.tp == 0 or counts.fp + counts.tn == 0:
        raise ValueError("This explorer needs some negatives, and at least one true positive")
    n_positive, n_negative = counts.tp + counts.fn, counts.fp + counts.tn
    fewest = min(0.5, n_positive / n_negative)
    explorer = Explorer(
        noted("The same classifier on a thinned test set", labels.note),
        {
            "kept": controls.slider(
                "Negatives kept", 0.25, round(max(fewest, 0.01), 2), 1, 0.01, ".0%"
            )
        },
    )
    crowd, curve = explorer.figure.subplots(1, 2, width_ratios=[1.2, 1])
    per_mark = int(np.ceil((counts.tp + counts.fp) / 600))
    marks = round((counts.tp + counts.fp) / per_mark)
    width = int(np.ceil(np.sqrt(1.6 * marks)))
    up, across = np.divmod(np.arange(marks), width)
    crowd.set(xlim=(-1, width), ylim=(-1, up.max() + 1), xticks=[], yticks=[])
    crowd.set(
        title="Rows called positive", xlabel=f"one mark for every {per_mark}" * (per_mark > 1)
    )
    crowd.spines[:].set_visible(False)
    found = round(counts.tp / per_mark)
    crowd.plot(
        across[:found], up[:found], "^", color=POSITIVE, ms=5, label=literal(f"truly {yes}", 24)
    )
    (alarms,) = crowd.plot([], [], "o", color=NEGATIVE, ms=5, label="false alarm")
    (hidden,) = crowd.plot([], [], "o", color=GREY, mfc="none", ms=5, label="false alarm left out")

    def precision(kept: Any) -> Any:
        return counts.tp / (counts.tp + kept * counts.fp)

    shares = np.linspace(0, 1, 101)
    curve.set(xlim=(0, 1.02), ylim=(0, 1.03), title="What the report would say")
    curve.set(xlabel="negatives kept in the test set", ylabel="share")
    curve.xaxis.set_major_formatter(PercentFormatter(1))
    curve.plot(shares, precision(shares), color=PURPLE, label="precision")
    curve.axhline(counts.recall, color=GREEN, ls="--", label="recall")
    (here,) = curve.plot([], [], "o", color=INK)
    legend_below(explorer.figure, 5)

    def update(kept: float) -> str:
        shown = found + round(kept * (marks - found))
        alarms.set_data(across[found:shown], up[found:shown])
        hidden.set_data(across[shown:], up[shown:])
        here.set_data([kept], [precision(kept)])
        base_rate = n_positive / (n_positive + kept * n_negative)
        return (
            f"With {kept:.0%} of the {no} kept, {base_rate:.0%} "
            f"of the test set is {yes}, and we expect {precision(kept):.0%} of the alarms to be "
            f"true. In use, {counts.precision:.0%} are. Recall is {counts.recall:.0%} either way."
        )

    return explorer.start(update, moving=[alarms, hidden, here])


def _thyroid_predictions() -> tuple[Array, Array]:
    patients = load_hypothyroid()
    is_ill = (patients.pop("diagnosis") == "hypothyroid").to_numpy()
    model = make_pipeline(standard_recipe(), Undersampled(LogisticRegression()))
    return is_ill, cross_val_predict(model, patients, is_ill)
