"""Explorers for chapter 12: the pull of each word, the pseudocount, burstiness, and topics."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import NullFormatter
from scipy.special import betaln, gammaln, xlog1py, xlogy

from coursekit.datasets import load_newsgroups, load_polarity
from coursekit.folds import holdout_split
from coursekit.svm import LinearSVM
from coursekit.text import (
    DCM,
    LDA,
    BagOfWords,
    LogOddsWeighting,
    MultinomialNB,
    document_frequency,
)
from coursekit.validation import Array, Data, Matrix, as_labels, same_length, two_classes
from coursekit.widgets import controls
from coursekit.widgets.explorer import Explorer
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.pointer import Pointer
from coursekit.widgets.ranking import Ranking
from coursekit.widgets.registry import interactive
from coursekit.widgets.style import BLUE, GREY, INK, NEGATIVE, PALETTE, POSITIVE, RED, SKY

REVIEW = "A wonderful cast and a few hilarious scenes, but the plot is a boring, stupid mess."
PSEUDOCOUNTS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
SIZES = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000)
MOST_REPEATS = 10


class _Counted(NamedTuple):
    bag: BagOfWords
    X: Matrix
    y: Array


def _count(bag: BagOfWords, texts: Data, labels: Data) -> _Counted:
    X = bag.fit_transform(texts)
    y = np.full(X.shape[0], "all documents") if labels is None else as_labels(labels, "labels")
    same_length(texts=X, labels=y)
    return _Counted(bag, X, y)


@cache
def _polarity() -> _Counted:
    reviews = load_polarity()
    return _count(BagOfWords(min_documents=2), reviews["text"], reviews["label"])


@cache
def _newsgroups() -> _Counted:
    posts = load_newsgroups()
    return _count(
        BagOfWords(5, max_share=0.2, stop_words="english"), posts["Text"], posts["Category"]
    )


def _corpus(texts: Data, labels: Data, default: Any) -> _Counted:
    return default() if texts is None else _count(BagOfWords(), texts, labels)


def _short(word: object, width: int = 16) -> str:
    text = str(word)
    return text if len(text) <= width else text[: width - 1] + "…"


@interactive
def word_pull_explorer(texts: Data = None, labels: Data = None, text: str = REVIEW) -> Explorer:
    """Type a text and see what each word adds to its score. `labels` has two classes."""
    bag, X, y = _corpus(texts, labels, _polarity)
    classes, _ = two_classes(y, "labels")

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
    axes.set_xticklabels([f"← {_short(classes[0])}", "0", f"{_short(classes[1])} →"])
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
        labelled = [f"{size:+.2f}  {_short(name)}" for name, size in zip(names, sizes)]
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


@interactive
def pseudocount_explorer(texts: Data = None, labels: Data = None) -> Explorer:
    """What smoothing does to naive Bayes on a 70/30 split. `labels` has two classes."""
    bag, X, y = _corpus(texts, labels, _polarity)
    _, y = two_classes(y, "labels")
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
        "The pseudocount", {"c": controls.step_slider("Pseudocount c", PSEUDOCOUNTS, 0.01)}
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


def _expected_documents(lengths: Array, theta: float, size: float | None) -> Array:
    """How many documents should have a word 0, 1, … times. No size means the multinomial."""
    L, documents = np.unique(lengths, return_counts=True)
    x = np.arange(MOST_REPEATS + 1)[:, None]
    rest = np.maximum(L - x, 0)
    if size is None:
        one_order = xlogy(x, theta) + xlog1py(rest, -theta)
    else:  # the urn with two colours: this word, and all the others
        a, b = size * theta, size * (1 - theta)
        one_order = betaln(x + a, rest + b) - betaln(a, b)
    log_p = gammaln(L + 1) - gammaln(x + 1) - gammaln(rest + 1) + one_order
    return np.exp(np.where(x <= L, log_p, -np.inf)) @ documents


@interactive
def urn_explorer(texts: Data = None, words: Data = None) -> Explorer:
    """Documents from Pólya's urn, and how often real documents repeat each of `words`."""
    bag, X, _ = _corpus(texts, None, _newsgroups)
    if words is None:
        commonest = bag.words_[np.argsort(-document_frequency(X), kind="stable")[:6]]
        words = ["orbit", "hockey", "doctor", "engine", "thanks"] if texts is None else commonest
    if absent := [word for word in words if word not in bag.vocabulary_]:
        raise ValueError(f"The word {absent[0]!r} is not in the documents")
    if X.shape[1] < 2:
        raise ValueError("The documents must have at least two different words")
    lengths, fitted = X.sum(axis=1), DCM().fit(X).beta_
    explorer = Explorer(
        "The urn and burstiness",
        {
            "size": controls.step_slider("Balls at the start, s", SIZES, 3),
            "word": controls.choice("Word", words),
        },
    )
    left, right = explorer.figure.subplots(1, 2)
    left.set(xlim=(0, 31), ylim=(10.7, 0.3), xlabel="Place in the document", ylabel="Document")
    left.set_title("Simulated: five equally likely words")
    tiles = [
        left.plot([], [], marker, color=colour, markersize=6.5, markeredgewidth=0)[0]
        for marker, colour in zip("os^DP", PALETTE)
    ]
    right.set(yscale="log", xlim=(-0.5, MOST_REPEATS + 0.5), ylim=(0.1, 2 * len(lengths)))
    right.set(xlabel="Times in one document", ylabel="Documents", title="Real: the chosen word")
    right.yaxis.set_minor_formatter(NullFormatter())
    repeats = np.arange(MOST_REPEATS + 1)
    real = Bars(right, repeats, color=SKY, label="Observed")
    (plain,) = right.plot([], [], "s--", color=INK, markersize=4, label="Multinomial")
    (urn,) = right.plot([], [], "o-", color=RED, markersize=4, label="Urn")
    rng = np.random.default_rng(0)
    chances = rng.random((30, 10, 1))  # kept while s moves, so that the picture changes smoothly

    def draw_again() -> None:
        chances[:] = rng.random(chances.shape)

    @cache
    def counts_of(word: str) -> Array:
        return X[:, [bag.vocabulary_[word]]].toarray().ravel()

    def update(size: int, word: str) -> str:
        balls, drawn = np.full((10, 5), size / 5), []
        for chance in chances:
            drawn.append(np.argmax(balls.cumsum(axis=1) > chance * balls[0].sum(), axis=1))
            balls[np.arange(10), drawn[-1]] += 1
        for colour, tile in enumerate(tiles):
            tile.set_data(*np.argwhere(np.equal(drawn, colour)).T + 1)
        counts = counts_of(word)
        theta = counts.sum() / lengths.sum()
        by_urn = _expected_documents(lengths, theta, size)
        by_plain = _expected_documents(lengths, theta, None)
        real.set(np.maximum(np.sum(counts[:, None] == repeats, axis=0), 0.1), 0.1)
        urn.set_data(repeats, np.maximum(by_urn, 1e-9))
        plain.set_data(repeats, np.maximum(by_plain, 1e-9))
        thrice = [max(len(lengths) - each[:3].sum(), 0) for each in (by_plain, by_urn)]
        return (
            f"{np.sum(counts > 0)} documents have “{word}”, and {np.sum(counts > 2)} have it three "
            f"times or more. The multinomial expects {len(lengths) - by_plain[0]:.0f} and "
            f"{thrice[0]:.0f}; this urn {len(lengths) - by_urn[0]:.0f} and {thrice[1]:.0f}. "
            f"Fitted to all the words, s is {fitted.sum():,.0f}."
        )

    explorer.on_click("Draw again", draw_again)
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*tiles, real.artist, plain, urn])


@interactive
def topic_explorer(texts: Data = None, groups: Data = None, n_topics: int = 10) -> Explorer:
    """The topics that LDA finds in the texts, and which `groups` of them use each topic."""
    if texts is None:
        bag, X, y = _newsgroups()
    else:
        bag, X, y = _count(BagOfWords(2, stop_words="english"), texts, groups)
    model = LDA(n_topics, restarts=1).fit(X)
    shares, overall = model.transform(X), X.sum(axis=0) / X.sum()
    names, sizes = np.unique(y, return_counts=True)
    names = names[np.sort(np.argsort(-sizes, kind="stable")[:10])]
    use = np.array([shares[y == name].mean(axis=0) for name in names])
    explorer = Explorer(
        "A topic browser",
        {
            "topic": controls.int_slider("Topic", 1, 1, n_topics),
            "rarity": controls.slider("Favour words special to it", 0, 0, 0.9, 0.1),
        },
        height=3.9,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1, 1.15])
    left.set(xlim=(0, 1.02), xlabel="Probability ÷ the largest shown", title="The topic's words")
    ranking = Ranking(left, 10, color=SKY, label="In this topic")
    everywhere = Bars(left, np.arange(10) + 0.34, 0.14, True, color=INK, label="In all documents")
    topics = np.arange(1, n_topics + 1)
    right.pcolormesh(
        np.arange(n_topics + 1) + 0.5, np.arange(len(names) + 1) - 0.5, use, cmap="Blues", vmin=0
    )
    explorer.figure.colorbar(right.collections[0], label="Mean share of a document")
    right.set(xticks=topics[:: -(-n_topics // 12)], xlabel="Topic", title="Who uses each topic")
    right.set_yticks(range(len(names)), map(_short, names), parse_math=False)
    (frame,) = right.plot([], [], color=RED, linewidth=2.5, scalex=False, scaley=False)
    right.invert_yaxis()

    def update(topic: int, rarity: float) -> str:
        phi = model.topics_[topic - 1]
        best = np.argsort(-phi / overall**rarity, kind="stable")[:10]
        largest = max(phi[best].max(), overall[best].max())
        ranking.set([_short(word, 30) for word in bag.words_[best]], phi[best] / largest)
        everywhere.set(np.pad(overall[best] / largest, (0, 10 - len(best))))
        edges = np.array([-0.47, len(names) - 0.53])
        frame.set_data(topic + 0.47 * np.array([-1, 1, 1, -1, -1]), edges[[0, 0, 1, 1, 0]])
        keenest, mean = use[:, topic - 1].argmax(), shares[:, topic - 1].mean()
        return (
            f"Topic {topic} ({', '.join(bag.words_[best[:3]])}) is {mean:.0%}"
            f" of the average document, and {use[keenest, topic - 1]:.0%} in {names[keenest]}."
        )

    def pick(at: Pointer) -> None:
        explorer.set(topic=round(at.x))

    explorer.on_pointer(right, pick, "Click a column to choose a topic.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*ranking.artists, everywhere.artist, frame])
