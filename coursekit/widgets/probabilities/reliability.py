"""Do the probabilities mean what they say?"""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from coursekit.calibration import CALIBRATORS, reliability_curve
from coursekit.datasets import load_adult
from coursekit.linear import LogisticRegression
from coursekit.metrics import brier_score
from coursekit.naive_bayes import GaussianNB
from coursekit.numerics import sigmoid
from coursekit.pipeline import standard_recipe
from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, PURPLE
from coursekit.widgets.own_data import Labels, given, name_of
from coursekit.widgets.plots import Bars, legend_below, literal


@interactive
def reliability_explorer(y: Data = None, scores: Data = None, *, positive: Any = None) -> Explorer:
    """Reliability before and after calibration. By default, for four models of census income.

    `scores` must be for rows that the model has not seen; any outside [0, 1] are shown through σ.
    Half of the rows are kept for the diagrams, and the calibrator learns from some of the others.
    """
    if given({"y": y, "scores": scores}, positive=positive):
        labels = Labels.to_measure(y, positive)
        y, models = labels.is_positive, {name_of(scores, "Yours"): as_vector(scores, "scores")}
        if min(y.sum(), (~y).sum()) < 2:
            raise ValueError("y needs at least two rows of each class: to calibrate, and to test")
    else:
        y, models = _income_scores()
        labels = Labels.to_measure(y)
    share = literal(f"Share that are {labels.called('negative', 'positive', '“{}”')[1]}", 32)
    n = same_length(y=y, scores=next(iter(models.values())))
    spare, test = np.array_split(np.random.default_rng(0).permutation(n), 2)
    if len(set(y[spare].tolist())) < 2:  # a rare class fell wholly in the other half
        spare, test = test, spare
    sizes = [size for size in (20, 50, 100, 200, 500, 1000, 2000) if size < len(spare)]
    sizes = [size for size in sizes if 0 < y[spare[:size]].sum() < size]
    explorer = Explorer(
        "Do the probabilities mean what they say?",
        {
            "model": controls.choice("Model", models),
            "method": controls.choice("Calibrator", [(m.title(), m) for m in CALIBRATORS]),
            "rows": controls.step_slider("Calibration rows", [*sizes, len(spare)], len(spare)),
            "bins": controls.int_slider("Bins", 10, 3, 20),
        },
        height=3.5,
    )
    explorer.controls["model"].disabled = len(models) == 1
    explorer.controls["rows"].disabled = not sizes
    left, middle, right = explorer.figure.subplots(1, 3)
    before, after = _Diagram(left, "Before", PURPLE, share), _Diagram(right, "After", GREEN, share)
    middle.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), title="The calibrator's map")
    middle.set(xlabel="Probability before", ylabel="Probability after")
    middle.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    (mapping,) = middle.plot([], [], color=INK)

    @cache
    def calibrate(model: str, method: str, rows: int) -> tuple[Array, Array, Array]:
        raw, used = models[model], spare[:rows]
        calibrator = CALIBRATORS[method]().fit(raw[used], y[used])
        naive = raw if raw.min() >= 0 and raw.max() <= 1 else sigmoid(raw)
        calibrated, order = calibrator.predict(raw), np.argsort(raw)[:: max(n // 1000, 1)]
        return naive[test], calibrated[test], np.stack([naive[order], calibrated[order]])

    def update(model: str, method: str, rows: int, bins: int) -> str:
        old, new, curve = calibrate(model, method, rows)
        mapping.set_data(*curve)
        gaps = before.set(y[test], old, bins), after.set(y[test], new, bins)
        return (
            f"On {len(test):,} other rows, calibration takes the Brier score from "
            f"{brier_score(y[test], old):.3f} to {brier_score(y[test], new):.3f}, and the mean gap "
            f"between prediction and outcome from {gaps[0]:.3f} to {gaps[1]:.3f}."
        )

    legend_below(explorer.figure)
    return explorer.start(update, [*before.artists, *after.artists, mapping])


class _Diagram:
    """A reliability diagram, over a histogram of the predictions."""

    def __init__(self, axes: Axes, title: str, colour: str, share: str) -> None:
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), title=title)
        axes.set(xlabel="Predicted probability", ylabel=share)
        axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1, label="Perfect calibration")
        self._shares = Bars(
            axes,
            np.arange(0.025, 1, 0.05),
            0.045,
            facecolors=GREY,
            alpha=0.4,
            label="Share of rows",
        )
        self._intervals = LineCollection([], colors=colour, linewidths=1)
        axes.add_collection(self._intervals, autolim=False)
        label = f"{title}, with 95% intervals"
        (self._curve,) = axes.plot([], [], "o-", color=colour, markersize=4, label=label)
        self.artists = [self._shares.artist, self._intervals, self._curve]

    def set(self, y: Array, p: Array, bins: int) -> float:
        """Draw these predictions, and give their calibration error."""
        curve = reliability_curve(y, p, bins)
        self._shares.set(np.histogram(p, 20, (0, 1))[0] / len(p))
        self._curve.set_data(curve.predicted, curve.observed)
        ends = zip(curve.predicted, curve.low, curve.high)
        self._intervals.set_segments([[(at, low), (at, high)] for at, low, high in ends])
        return curve.error


@cache
def _income_scores() -> tuple[Array, dict[str, Array]]:
    people = load_adult().drop(columns=["split", "fnlwgt"])[:10_000]
    y = (people.pop("income") == ">50K").to_numpy()
    X = np.asarray(standard_recipe().fit(people[:2000]).transform(people))
    train, rest = (X[:2000], y[:2000]), X[2000:]
    balance = np.where(train[1], 1 / train[1].mean() - 1, 1)
    models: dict[str, Any] = {
        "Linear SVM": LinearSVM(C=0.1).fit(*train),
        "Logistic regression": LogisticRegression().fit(*train),
        "Logistic, classes balanced": LogisticRegression().fit(*train, balance),
    }
    scores = {name: model.decision_function(rest) for name, model in models.items()}
    bayes = GaussianNB(var_smoothing=0.01).fit(*train).predict_proba(rest)[:, 1]
    return y[2000:], {"Naive Bayes": bayes, **scores}
