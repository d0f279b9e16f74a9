"""Explorers for chapter 8, probabilities."""

from functools import cache, lru_cache
from itertools import islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from coursekit.calibration import CALIBRATORS, pav_steps, pool_ties, reliability_curve
from coursekit.datasets import load_adult, simulate_shape
from coursekit.linear import LogisticLoss, LogisticRegression, newton_steps
from coursekit.metrics import brier_score
from coursekit.naive_bayes import GaussianNB
from coursekit.numerics import logit, sigmoid
from coursekit.pipeline import standard_recipe
from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data, as_matrix, as_vector, same_length, two_classes
from coursekit.widgets import controls
from coursekit.widgets.explorer import Explorer
from coursekit.widgets.plots import Bars, Surface, legend_below, nearest_point
from coursekit.widgets.pointer import Pointer
from coursekit.widgets.registry import interactive
from coursekit.widgets.style import GREEN, GREY, INK, NEGATIVE, ORANGE, POSITIVE, PURPLE

NEWTON_STEPS = 20
CS = [0.01, 0.1, 1, 10, 100, 1000, 10_000, np.inf]


@interactive
def pav_explorer(scores: Data = None, y: Data = None) -> Explorer:
    """Pool adjacent violators, one pooling at a time. By default, on 18 made-up labels."""
    if scores is None and y is None:
        scores, y = np.arange(1, 19), [0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 1]
    scores, labels = as_vector(scores, "scores"), two_classes(y)[1].astype(float)
    n = same_length(scores=scores, y=labels)
    distinct, rank = np.unique(scores, return_inverse=True)
    explorer = Explorer(
        "Pool adjacent violators",
        {"step": controls.int_slider("Poolings", 0, 0, max(len(distinct) - 1, 1))},
        height=3.2,
    )
    axes = explorer.figure.subplots()
    axes.set(xlim=(0.4, len(distinct) + 0.6), ylim=(-0.12, 1.12), ylabel="Label, and probability")
    axes.set_xlabel("Rank of the score")
    axes.locator_params(axis="x", integer=True)
    pooled = Bars(
        axes, np.arange(len(distinct)) + 1, 1, facecolors=ORANGE, alpha=0.25, label="Just pooled"
    )
    (stairs,) = axes.plot([], [], color=INK, label="Current fit")
    (fall,) = axes.plot([], [], color=PURPLE, linewidth=5, label="Next violation")
    (negative,) = axes.plot([], [], "o", color=NEGATIVE, label="Negative")
    (positive,) = axes.plot([], [], "^", color=POSITIVE, markersize=7, label="Positive")
    edges = np.repeat(np.arange(len(distinct) + 1) + 0.5, 2)[1:-1]

    def update(step: int) -> str:
        _, rates, totals = pool_ties(scores, labels, np.ones(n))
        states = [(rates, slice(0)), *islice(pav_steps(rates, totals), step)]
        g, block = states[-1]
        inside = np.zeros(len(g))
        inside[block] = 1
        pooled.set(1.24 * inside - 0.12, -0.12)
        stairs.set_data(edges, np.repeat(g, 2))
        for marks, label in (negative, 0), (positive, 1):
            marks.set_data(rank[labels == label] + 1, labels[labels == label])
        falls = np.flatnonzero(g[:-1] > g[1:])[:1]
        fall.set_data(np.repeat(falls + 1.5, 2), g[np.append(falls, falls + 1)])
        done = f"After {len(states) - 1} pooling{'s' * (len(states) != 2)}"
        error = f"the squared error is {np.sum((labels - g[rank]) ** 2):.2f}"
        if not falls.size:
            return f"{done} nothing falls, so this is the best rising fit; {error}."
        j = falls[0]
        return (
            f"{done} {error}. The fit falls from {g[j]:.2f} to {g[j + 1]:.2f} after rank {j + 1}."
        )

    def flip(pointer: Pointer) -> None:
        if pointer.phase == "down":
            row = np.argmin(np.abs(rank + 1 - pointer.x) + 0.01 * np.abs(labels - pointer.y))
            labels[row] = 1 - labels[row]

    def advance() -> None:
        explorer.controls["step"].value += 1

    explorer.on_click("Next", advance)
    explorer.on_pointer(axes, flip, "Click a point to flip its label.")
    legend_below(explorer.figure, 5)
    return explorer.start(update, [pooled.artist, stairs, fall, negative, positive])


@interactive
def reliability_explorer(y: Data = None, scores: Data = None) -> Explorer:
    """Reliability before and after calibration. By default, for four models of census income.

    `scores` must be for rows that the model has not seen; any outside [0, 1] are shown through σ.
    Half of the rows are kept for the diagrams, and the calibrator learns from some of the others.
    """
    if y is None and scores is None:
        y, models = _income_scores()
    else:
        y, models = two_classes(y)[1], {"Yours": as_vector(scores, "scores")}
    n = same_length(y=y, scores=next(iter(models.values())))
    spare, test = np.array_split(np.random.default_rng(0).permutation(n), 2)
    sizes = [size for size in (20, 50, 100, 200, 500, 1000, 2000) if size < len(spare)]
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
    left, middle, right = explorer.figure.subplots(1, 3)
    before, after = _Diagram(left, "Before", PURPLE), _Diagram(right, "After", GREEN)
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


@interactive
def separation_explorer(X: Data = None, y: Data = None) -> Explorer:
    """Newton's method on two features. By default, on simulated classes that a line separates."""
    if X is None and y is None:
        X, y = simulate_shape("blobs", n=24, noise=0.1)
    points, positive = as_matrix(X).copy(), two_classes(y)[1]
    same_length(X=points, y=positive)
    if points.shape[1] != 2 or not np.ptp(points, axis=0).all():
        raise ValueError("X must have two columns, and both must vary")
    explorer = Explorer(
        "Weights that never stop growing",
        {
            "step": controls.int_slider("Newton steps", 3, 1, NEWTON_STEPS),
            "C": controls.step_slider(
                "C", [(f"{C:,}" if np.isfinite(C) else "no penalty", C) for C in CS], np.inf
            ),
            "stray": controls.switch("Flip one label"),
        },
    )
    left, right = explorer.figure.subplots(1, 2)
    room = 0.2 * np.ptp(points, axis=0)
    xlim, ylim = zip(points.min(axis=0) - room, points.max(axis=0) + room)
    left.set(xlim=xlim, ylim=ylim, xlabel="x₁", ylabel="x₂", title="Where p is 0.1, 0.5 and 0.9")
    surface = Surface(left, margins=logit([0.1, 0.9]).tolist(), resolution=2)
    (negatives,) = left.plot([], [], "o", color=NEGATIVE, label="Negative")
    (positives,) = left.plot([], [], "^", color=POSITIVE, label="Positive")
    (free,) = right.plot([], [], color=GREY, linewidth=5, alpha=0.4, label="‖w‖ with no penalty")
    (chosen,) = right.plot([], [], color=INK, label="‖w‖ with this C")
    (mark,) = right.plot([], [], "o", color=INK)
    # The stray is the positive nearest the middle of its class, so flipping it ends the separation.
    offsets = np.linalg.norm(points - points[positive].mean(axis=0), axis=1)
    flipped = np.arange(len(points)) == np.where(positive, offsets, np.inf).argmin()
    held = None

    @lru_cache(maxsize=16)
    def path(C: float, stray: bool, layout: bytes) -> Array:
        loss = LogisticLoss.of(points, positive ^ (flipped & stray), C)
        steps = islice(newton_steps(loss), NEWTON_STEPS)
        return np.array([loss.start(), *(theta for theta, _ in steps)])

    def lengths(C: float, stray: bool) -> Array:
        return np.linalg.norm(path(C, stray, points.tobytes())[:, :2], axis=1)

    top = 1.3 * max(lengths(np.inf, False).max(), 1e-9)
    right.set(xlim=(0, NEWTON_STEPS + 0.5), ylim=(0, top * 1.03), xticks=range(0, 21, 5))
    right.set(xlabel="Newton steps", ylabel="‖w‖", title="The length of the weights")

    def update(step: int, C: float, stray: bool) -> str:
        theta, labels = path(C, stray, points.tobytes())[step], positive ^ (flipped & stray)
        surface.set(surface.points @ theta[:2] + theta[2])
        negatives.set_data(*points[~labels].T)
        positives.set_data(*points[labels].T)
        size = lengths(C, stray)
        free.set_data(range(len(size)), lengths(np.inf, stray).clip(max=top))
        chosen.set_data(range(len(size)), size.clip(max=top))
        mark.set_data([step], [min(size[step], top)])
        right_class = sigmoid(np.where(labels, 1, -1) * (points @ theta[:2] + theta[2]))
        settled = abs(size[step] - size[step - 1]) <= 1e-3 * size[step]
        return (
            f"After step {step}, ‖w‖ is {size[step]:.3g} and "
            f"{'has settled' if settled else 'is still changing'}. The model gives "
            f"{np.sum(right_class > 0.99)} of the {len(points)} points more than 99% for their own "
            f"class, and the least it gives is {right_class.min():.2%}."
        )

    def drag(pointer: Pointer) -> None:
        nonlocal held
        if pointer.phase == "down":
            held = nearest_point(left, points, pointer)
        elif held is not None:
            points[held] = pointer.x, pointer.y

    explorer.on_pointer(left, drag, "Drag a point into the other class.")
    legend_below(explorer.figure)
    return explorer.start(update, [*surface.artists, negatives, positives, free, chosen, mark])


class _Diagram:
    """A reliability diagram, over a histogram of the predictions."""

    def __init__(self, axes: Axes, title: str, colour: str) -> None:
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), title=title)
        axes.set(xlabel="Predicted probability", ylabel="Share that are positive")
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
