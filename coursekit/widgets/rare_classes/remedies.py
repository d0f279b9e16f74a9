"""Four ways of training a linear classifier on a rare class, side by side."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from coursekit.datasets import load_hypothyroid
from coursekit.folds import holdout_split
from coursekit.imbalance import PairwiseRanker, Undersampled
from coursekit.metrics import confusion, roc_auc, threshold_for_budget
from coursekit.preprocessing import Standardizer
from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data, as_matrix
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import NEGATIVE, POSITIVE
from coursekit.widgets.own_data import Labels, Plane, given
from coursekit.widgets.plots import Surface, legend_below, literal

REMEDIES = ("Plain SVM", "Undersampled", "Class weights", "Trained on pairs")
BUDGETS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5)
MOST_ROWS = 10_000
FLAT = 1e-3  # weights this small, against a margin of 1, are the solver's rounding


@interactive
def remedies_explorer(X: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Train on half of the rows of X, which has two columns, and show the other half.

    With no data, it looks for hypothyroid patients by two of their blood tests.
    """
    own, names, called = None, ("negative", "positive"), "positive"
    title, rare = "Remedies for a rare class, on held-out rows", "positives"
    if given({"X": X, "y": y}, positive=positive):
        labels = Labels.to_measure(y, positive)
        own = Plane.of(X, MOST_ROWS, labels)
        planes = {"your data": (own.X, labels.is_positive[own.rows])}
        own = own.standardised(_split(planes["your data"][1])[0])
        title, names = own.title(title), labels.called(*names)
        called, rare = labels.called("", called, "“{}”")[1], labels.called("", rare, "“{}” rows")[1]
    else:
        planes = thyroid_planes()
    budgets = [("none", 0.0), *((f"{share:.0%}", share) for share in BUDGETS)]
    explorer = Explorer(
        title,
        {
            "plane": controls.choice("Features", planes),
            "budget": controls.step_slider("Budget", budgets, 0.0),
            "seed": controls.int_slider("Random draw", 1, 1, 6),
        },
        height=3.5,
    )
    explorer.controls["plane"].disabled = len(planes) == 1
    # Every plane is drawn in z-scores, so that the panels keep their limits.
    halves = {name: _halves(*plane) for name, plane in planes.items()}
    shown = np.vstack([test for _, _, test, _ in halves.values()])
    low, high = np.quantile(shown, [0, 0.999], axis=0) + [[-0.3], [0.3]]
    panels = explorer.figure.subplots(1, 4, sharex=True, sharey=True)
    surfaces, notes, clouds = [], [], []
    no, yes = (literal(name, 24) for name in names)
    for axes, name in zip(panels, REMEDIES):
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set_title(name, pad=30)
        if own:
            own.label(axes, 24, ticks=5)
            axes.label_outer()
        surfaces.append(Surface(axes, resolution=2))  # exact for a linear score
        notes.append(axes.text(0, 1.02, "", transform=axes.transAxes, size=8.5, va="bottom"))
        clouds += axes.plot([], [], ".", color=NEGATIVE, ms=4, mew=0, alpha=0.5, label=no)
        clouds += axes.plot([], [], "^", color=POSITIVE, ms=4.5, mew=0, label=yes)

    @cache
    def line(plane: str, remedy: int, seed: int) -> _Line:
        train, y_train, test, y_test = halves[plane]
        if remedy == 1:
            model = Undersampled(LinearSVM(), seed=seed).fit(train, y_train).model_
        elif remedy == 3:
            model = PairwiseRanker(tol=0.003, seed=seed).fit(train, y_train)
        else:
            model = LinearSVM(class_weight="balanced" if remedy else None).fit(train, y_train)
        w = model.coef_ * (np.abs(model.coef_).max() > FLAT)
        scores = test @ w + model.intercept_
        return _Line(scores, surfaces[0].points @ w + model.intercept_, roc_auc(y_test, scores))

    def update(plane: str, budget: float, seed: int) -> str:
        _, _, test, y_test = halves[plane]
        across, up = (f"{n}, z-score" for n in getattr(planes[plane][0], "columns", ["x₁", "x₂"]))
        if not own and (panels[0].get_xlabel(), panels[0].get_ylabel()) != (across, up):
            panels[0].set_ylabel(up)
            for axes in panels:
                axes.set_xlabel(across)
        for cloud, rows in zip(clouds, [~y_test, y_test] * 4):
            cloud.set_data(*test[rows].T)
        allowed, found = round(budget * len(y_test)), []
        for remedy, (surface, note) in enumerate(zip(surfaces, notes)):
            scores, corners, auc = line(plane, remedy, seed if remedy in (1, 3) else 0)
            threshold = threshold_for_budget(scores, allowed) if budget else 0.0
            counts = confusion(y_test, scores >= threshold)
            surface.set(corners - min(threshold, max(corners.max(), scores.max()) + 1))
            note.set_text(f"AUC {auc:.3f}\nfinds {counts.tp:,} in {counts.tp + counts.fp:,} calls")
            found.append(f"{counts.tp:,}")
        rule = f"With at most {allowed:,} calls each" if budget else "Each at its own threshold"
        return (
            f"{rule}, the four find {', '.join(found[:3])} and {found[3]} of the "
            f"{y_test.sum():,} {rare} among {len(y_test):,} held-out rows. "
            f"The orange side of each line is called {called}."
        )

    legend_below(explorer.figure)
    layers = [artist for surface in surfaces for artist in surface.artists]
    return explorer.start(update, moving=[*layers, *notes, *clouds])


class _Line(NamedTuple):
    scores: Array  # of the test rows
    corners: Array  # the scores at the corners of the panel
    auc: float


def _halves(X: Data, actual: Array) -> tuple[Array, Array, Array, Array]:
    """Training rows and labels, then test rows and labels, standardised by the training rows."""
    X, (train, test) = as_matrix(X), _split(actual)
    Z = Standardizer().fit(X[train]).transform(X)
    return Z[train], actual[train], Z[test], actual[test]


def _split(actual: Array) -> tuple[Array, Array]:
    if min(actual.sum(), (~actual).sum()) < 2:
        raise ValueError(
            "y needs at least two examples of each class: one to train on, one to test"
        )
    return holdout_split(len(actual), test_share=0.5, stratify=actual)


def thyroid_planes() -> dict[str, tuple[Any, Array]]:
    """Two pairs of blood tests, with who is hypothyroid, for patients who had all three tests."""
    patients = load_hypothyroid().dropna(subset=["TSH", "T3", "T4U"])
    patients["log(1 + TSH)"] = np.log1p(patients["TSH"])
    ill = (patients["diagnosis"] == "hypothyroid").to_numpy()
    return {
        "TSH and T3 (strong)": (patients[["log(1 + TSH)", "T3"]], ill),
        "T4U and T3 (weak)": (patients[["T4U", "T3"]], ill),
    }
