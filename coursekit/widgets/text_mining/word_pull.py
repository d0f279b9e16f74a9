"""Each word's pull."""

from functools import cache
from typing import Any

import numpy as np

from coursekit.svm import LinearSVM
from coursekit.text import LogOddsWeighting, MultinomialNB
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK, NEGATIVE, POSITIVE
from coursekit.widgets.own_data import Labels, given
from coursekit.widgets.plots import Ranking, literal
from coursekit.widgets.text_mining.data import counted_corpus, counted_polarity
from coursekit.widgets.text_mining.drawing import shorten

REVIEW = "A wonderful cast and a few hilarious scenes, but the plot is a boring, stupid mess."


@interactive
def word_pull_explorer(
    texts: Data = None, labels: Data = None, text: str | None = None, *, positive: Any = None
) -> Explorer:
    """Type a text and see what each word adds to its score. `labels` has two classes."""
    own = given({"texts": texts, "labels": labels}, positive=positive)
    bag, X, y = counted_corpus(texts, labels, counted_polarity)
    sides = Labels.to_train(y, positive, "labels")
    classes, y = sides.names, sides.is_positive
    if text is None:
        text = str(np.ravel(np.asarray(texts, dtype=object))[0])[:300] if own else REVIEW

    @cache
    def linear(model: str) -> tuple[Array, float]:
        if model == "Naive Bayes":
            bayes = MultinomialNB().fit(X, y)
            return bayes.coef_, float(bayes.intercept_)
        weighting = LogOddsWeighting().fit(X, y)
        svm = LinearSVM(C=0.01, tol=0.01).fit(weighting.transform(X), y)
        return svm.coef_ * weighting.weights_, svm.intercept_

    explorer = Explorer(
        "Each word's pull",
        {
            "text": controls.text("Text", text, rows=2),
            "model": controls.choice("Model", ["Naive Bayes", "Log-odds SVM"]),
        },
        height=3.9,
    )
    axes = explorer.figure.subplots()
    axes.set(xlim=(-1.45, 1.05), title="The score, word by word", xticks=[-1, 0, 1])
    axes.set_xticklabels([literal(f"← {classes[0]}", 26), "0", literal(f"{classes[1]} →", 26)])
    axes.get_xticklabels()[-1].set_horizontalalignment("right")
    axes.set_xlabel("Running score (scaled to fit)")
    axes.axvline(0, color=GREY, linewidth=0.8)
    ranking = Ranking(axes, 12)

    def update(text: str, model: str) -> str:
        (w, b), row = linear(model), bag.transform([text])
        pulls = w[row.indices] * (row.data if model == "Naive Bayes" else 1)
        strongest = np.argsort(-np.abs(pulls), kind="stable")[:9]
        shown = strongest[np.argsort(-pulls[strongest], kind="stable")]
        words, score = bag.words_[row.indices], b + pulls.sum()
        steps = [("(intercept)", b), *zip(words[shown], pulls[shown])]
        if len(pulls) > len(shown):
            steps.append((f"({len(pulls) - len(shown)} others)", pulls.sum() - pulls[shown].sum()))
        names, sizes = zip(*steps, ("TOTAL", score))
        ends = np.append(np.cumsum(sizes[:-1]), score)
        scale = np.abs(ends).max() or 1
        labelled = [f"{size:+.2f}  {shorten(name)}" for name, size in zip(names, sizes)]
        ranking.set(labelled, ends / scale, (ends - sizes) / scale)
        colours = [POSITIVE if size > 0 else NEGATIVE for size in sizes[:-1]]
        ranking.bars.artist.set_facecolor([*colours, INK])
        unknown = sum(word not in bag.vocabulary_ for word in bag.terms(text))
        ignored = f" Words outside the vocabulary, and so ignored: {unknown}." if unknown else ""
        if len(pulls) == 0:
            return f"With no known word, the score is the intercept, {b:+.2f}.{ignored}"
        return (
            f"The score is {score:+.2f}, so the verdict is “{classes[int(score > 0)]}”. The "
            f"hardest pull is {pulls[strongest[0]]:+.2f}, from “{words[strongest[0]]}”.{ignored}"
        )

    return explorer.start(update, moving=ranking.artists)
