"""Search by concept."""

import functools
import textwrap

import numpy as np

from coursekit.datasets import load_newsgroups
from coursekit.decomposition import LSA, unit_rows
from coursekit.text import BagOfWords
from coursekit.validation import Data, Matrix, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.style import BLUE, ORANGE

LISTED, RANKED = 5, 50


def _index(documents: Data, min_documents: int) -> tuple[BagOfWords, Matrix, LSA]:
    bag = BagOfWords(min_documents=min_documents, stop_words="english")
    counts = bag.fit_transform(documents)
    return bag, counts, LSA(min(100, *counts.shape)).fit(counts)


@functools.cache
def _newsgroups_index() -> tuple[BagOfWords, Matrix, LSA]:
    return _index(load_newsgroups()["Text"], 5)


@interactive
def lsa_search_explorer(
    documents: Data = None, labels: Data = None, query: str = "physician"
) -> Explorer:
    """Type a query, and see which documents LSA finds and whether they have its words."""
    if documents is None:
        posts = load_newsgroups()
        documents, labels = posts["Text"], posts["Category"]
        bag, counts, lsa = _newsgroups_index()
    else:
        bag, counts, lsa = _index(documents, 1 if len(documents) < 500 else 5)
    documents = list(documents)
    labels = [""] * len(documents) if labels is None else [f"{label}: " for label in labels]
    ranked = min(RANKED, same_length(documents=documents, labels=labels))
    most = len(lsa.components_)
    sizes = [k for k in (2, 3, 5, 10, 20, 50) if k < most] + [most]
    explorer = Explorer(
        "Search by concept",
        {
            "query": controls.text("Query", query),
            "k": controls.step_slider("Concepts", sizes, min(50, most)),
        },
        height=3.0,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.1, 1])
    left.set(xlim=(-0.01, 1), ylim=(LISTED - 0.5, -0.7), title="The best matches")
    left.set_axis_off()
    marks = [left.plot([], [], m, color=c)[0] for m, c in [("s", BLUE), ("o", ORANGE)]]
    lines = [
        left.text(0.04, row, "", va="center", fontsize=9.5, parse_math=False)
        for row in range(LISTED)
    ]
    right.set(xlim=(0, ranked + 1), ylim=(0, 1), title=f"The top {ranked}")
    right.set(xlabel="place in the ranking", ylabel="cosine with the query")
    places = np.arange(1, ranked + 1)
    bars = [
        Bars(right, places, facecolor=BLUE, label="has a word of the query"),
        Bars(right, places, facecolor=ORANGE, label="has none of its words"),
    ]

    @functools.cache
    def vectors(k: int) -> tuple[Matrix, Matrix]:
        return unit_rows(lsa.documents_[:, :k]), unit_rows(lsa.words_[:, :k])

    def update(query: str, k: int) -> str:
        asked = bag.transform([query])
        point, (document_vectors, word_vectors) = unit_rows(lsa.transform(asked)[:, :k]), vectors(k)
        cosines = document_vectors @ point[0]
        best = np.argsort(-cosines, kind="stable")[:ranked]
        has_word = counts @ asked.toarray()[0] > 0
        listed = best[: LISTED if asked.nnz else 0]
        for kind, mark, bar in zip([True, False], marks, bars):
            rows = np.flatnonzero(has_word[listed] == kind)
            mark.set_data(np.full(len(rows), 0.015), rows)
            bar.set(np.where(has_word[best] == kind, cosines[best], 0))
        texts = [
            textwrap.shorten(labels[i] + documents[i][:200], 52, placeholder=" …") for i in listed
        ]
        for row, line in enumerate(lines):
            line.set_text(texts[row] if row < len(texts) else "")
        if not asked.nnz:
            return "No word of the query is in the vocabulary, so there is nothing to look for."
        order = np.argsort(-word_vectors @ point[0], kind="stable")
        related = bag.words_[order[~np.isin(order, asked.indices)][:6]]
        return (
            f"Word matching would find {has_word.sum():,} of the documents. With {k} concepts, "
            f"{np.sum(~has_word[best])} of the top {ranked} have no word of the query. "
            f"The nearest other words are: {', '.join(related)}."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[*marks, *lines, *(bar.artist for bar in bars)])
