"""The urn and burstiness."""

from functools import cache

import numpy as np
from matplotlib.ticker import NullFormatter
from scipy.special import betaln, gammaln, xlog1py, xlogy

from coursekit.text import DCM, document_frequency
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import INK, PALETTE, RED, SKY
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.text_mining.data import counted_corpus, counted_newsgroups

SIZES = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000)
MOST_REPEATS = 10


@interactive
def urn_explorer(texts: Data = None, words: Data = None) -> Explorer:
    """Documents from Pólya's urn, and how often real documents repeat each of `words`."""
    bag, X, _ = counted_corpus(texts, None, counted_newsgroups)
    if words is None:
        commonest = bag.words_[np.argsort(-document_frequency(X), kind="stable")[:6]]
        words = ["orbit", "hockey", "doctor", "engine", "thanks"] if texts is None else commonest
    words = [words] if isinstance(words, str) else list(words)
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
    explorer.controls["word"].disabled = len(words) == 1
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
