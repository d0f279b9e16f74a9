"""Search by concept."""

import functools
import textwrap

import numpy as np

from coursekit.datasets import load_newsgroups
from coursekit.decomposition import LSA
from coursekit.numerics import unit_rows
from coursekit.text import BagOfWords
from coursekit.validation import Data, Matrix, as_labels, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, ORANGE
from coursekit.widgets.own_data import check_size, given
from coursekit.widgets.plots import Bars, legend_below, literal

RANKED, MOST_DOCUMENTS = 50, 20_000


@interactive
def lsa_search_explorer(
    documents: Data = None, labels: Data = None, query: str | None = None
) -> Explorer:
    """Type a query, and see which documents LSA finds and whether they have its words."""
    if not given({"documents": documents}, labels=labels):
        posts = load_newsgroups()
        documents, labels = posts["Text"], posts["Category"]
        bag, counts, lsa = _newsgroups_index()
        usual = "physician"
    else:
        check_size(same_length(documents=documents), MOST_DOCUMENTS, "documents", "pass a sample")
        bag, counts, lsa = _index(documents, 1 if len(documents) < 500 else 5)
        usual = str(bag.words_[counts.sum(axis=0).argmax()])
    documents = list(documents)
    labels = ["all"] * len(documents) if labels is None else labels
    ranked = min(RANKED, same_length(documents=documents, labels=labels))
    names, groups = np.unique(as_labels(labels, "labels"), return_inverse=True)
    if len(names) > 12:
        raise ValueError(f"labels has {len(names)} different values; at most 12 can be drawn")
    ticks = [literal(name, 24, 2) for name in names]
    most = len(lsa.components_)
    sizes = [k for k in (2, 3, 5, 10, 20, 50) if k < most] + [most]
    explorer = Explorer(
        "Search by concept",
        {
            "query": controls.text("Query", usual if query is None else query),
            "k": controls.step_slider("Concepts", sizes, min(50, most)),
        },
        height=max(3.0, 1.2 + 0.3 * len(ticks) * any("\n" in tick for tick in ticks)),
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.8, 1])
    left.set(xlim=(0, ranked + 1), ylim=(0, 1), title=f"The {ranked} best matches")
    left.set(xlabel="place in the ranking", ylabel="cosine with the query")
    places = np.arange(1, ranked + 1)
    having = Bars(left, places, facecolor=BLUE, label="has a word of the query")
    lacking = Bars(left, places, facecolor=ORANGE, label="has none of its words")
    right.set(xlim=(0, ranked), ylim=(len(names) - 0.5, -0.5), title="Where they come from")
    right.set_yticks(range(len(names)), ticks)
    right.set_xlabel("documents")
    sources = Bars(right, range(len(names)), horizontal=True, facecolor=GREY)

    @functools.cache
    def vectors(k: int) -> tuple[Matrix, Matrix]:
        return unit_rows(lsa.documents_[:, :k]), unit_rows(lsa.words_[:, :k])

    def update(query: str, k: int) -> str:
        asked = bag.transform([query])
        explorer.controls["k"].disabled = len(sizes) == 1 or not asked.nnz
        point, (document_vectors, word_vectors) = unit_rows(lsa.transform(asked)[:, :k]), vectors(k)
        cosines = document_vectors @ point[0]
        best = np.argsort(-cosines, kind="stable")[:ranked]
        has_word = counts @ asked.toarray()[0] > 0
        having.set(cosines[best] * has_word[best])
        lacking.set(cosines[best] * ~has_word[best])
        sources.set(np.bincount(groups[best], cosines[best] > 1e-9, len(names)))
        if not asked.nnz:
            return "No word of the query is in the vocabulary, so there is nothing to look for."
        order = np.argsort(-word_vectors @ point[0], kind="stable")
        related = bag.words_[order[~np.isin(order, asked.indices)][:5]]
        surprises = best[~has_word[best]]
        reading = (
            f"The nearest other words are: {', '.join(related)}. "
            f"Of the top {ranked}, {len(surprises)} have no word of the query."
        )
        if len(surprises):
            opening = textwrap.shorten(documents[surprises[0]][:300], 80, placeholder=" …")
            reading += f" The best of those begins: “{opening}”"
        return reading

    legend_below(explorer.figure)
    return explorer.start(update, moving=[having.artist, lacking.artist, sources.artist])


def _index(documents: Data, min_documents: int) -> tuple[BagOfWords, Matrix, LSA]:
    bag = BagOfWords(min_documents=min_documents, stop_words="english")
    counts = bag.fit_transform(documents)
    return bag, counts, LSA(min(100, *counts.shape)).fit(counts)


@functools.cache
def _newsgroups_index() -> tuple[BagOfWords, Matrix, LSA]:
    return _index(load_newsgroups()["Text"], 5)
