"""The pseudocount."""

from typing import Any

import numpy as np
from matplotlib.ticker import NullFormatter

from coursekit.folds import holdout_split
from coursekit.text import MultinomialNB
from coursekit.validation import Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, INK, RED
from coursekit.widgets.own_data import Labels, given, noted
from coursekit.widgets.plots import legend_below
from coursekit.widgets.text_mining.data import counted_corpus, counted_polarity

PSEUDOCOUNTS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)


@interactive
def pseudocount_explorer(
    texts: Data = None, labels: Data = None, *, positive: Any = None
) -> Explorer:
    """What smoothing does to naive Bayes on a 70/30 split. `labels` has two classes."""
    own = given({"texts": texts, "labels": labels}, positive=positive)
    bag, X, y = counted_corpus(texts, labels, counted_polarity)
    classes = Labels.to_train(y, positive, "labels")
    y, note = classes.is_positive, f"weights above 0 favour “{classes.names[1]}”" * own
    train, test = holdout_split(len(y), 0.3, stratify=y)
    totals = X[train].sum(axis=0)
    known = np.flatnonzero(totals)  # the vocabulary is the training documents' alone
    words, totals = bag.words_[known], totals[known]
    parts = [(X[rows][:, known], y[rows]) for rows in (train, test)]
    models = [MultinomialNB(c).fit(*parts[0]) for c in PSEUDOCOUNTS]
    accuracy = np.array([[model.score(*part) for model in models] for part in parts])
    # A sample that is spread over the counts, since most words are rare
    ranks = np.unique(np.geomspace(1, len(known), 1200).astype(int)) - 1
    drawn = np.random.default_rng(0).permutation(len(known))
    drawn = drawn[np.argsort(-totals[drawn], kind="stable")][ranks]

    explorer = Explorer(
        noted("The pseudocount", note),
        {"c": controls.step_slider("Pseudocount c", PSEUDOCOUNTS, 0.01)},
    )
    left, right = explorer.figure.subplots(1, 2)
    left.set(xscale="log", xlim=(0.7, 1.5 * totals.max()), ylim=(-11, 11), title="Words' weights")
    left.set(xlabel="Times the word appears in training", ylabel="Weight")
    left.xaxis.set_minor_formatter(NullFormatter())
    (dots,) = left.plot([], [], "o", color=INK, markersize=2.5, markeredgewidth=0, alpha=0.6)
    right.plot(PSEUDOCOUNTS, accuracy[0], "s-", color=BLUE, markersize=4, label="Training")
    right.plot(PSEUDOCOUNTS, accuracy[1], "o-", color=RED, markersize=4, label="Test")
    right.set(xscale="log", xlabel="Pseudocount c", ylabel="Accuracy", title="Accuracy")
    marker = right.axvline(1, color=INK, linestyle=":")

    def update(c: float) -> str:
        at = PSEUDOCOUNTS.index(c)
        w = models[at].coef_
        dots.set_data(totals[drawn], w[drawn])
        marker.set_xdata([c, c])
        heaviest = np.abs(w).argmax()
        return (
            f"With c = {c:g}, accuracy is {accuracy[0, at]:.3f} in training and "
            f"{accuracy[1, at]:.3f} in the test. The largest weight is {w[heaviest]:+.1f}, for "
            f"“{words[heaviest]}”, whose count in training is {totals[heaviest]:,.0f}."
        )

    def pick(at: Pointer) -> None:
        explorer.set(c=min(PSEUDOCOUNTS, key=lambda c: abs(np.log(c / at.x))))

    explorer.on_pointer(right, pick, "Drag in the right panel to change c.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[dots, marker])
