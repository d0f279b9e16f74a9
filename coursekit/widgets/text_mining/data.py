"""The data that several of this chapter's explorers show."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from coursekit.datasets import load_newsgroups, load_polarity
from coursekit.text import BagOfWords
from coursekit.validation import Array, Data, Matrix, as_labels, same_length
from coursekit.widgets.own_data import check_size

MOST_TEXTS = 20_000


class _Counted(NamedTuple):
    bag: BagOfWords
    X: Matrix
    y: Array


def count_words(bag: BagOfWords, texts: Data, labels: Data) -> _Counted:
    if not isinstance(texts, str) and hasattr(texts, "__len__"):
        check_size(len(texts), MOST_TEXTS, "documents", "pass a sample")
    X = bag.fit_transform(texts)
    y = np.full(X.shape[0], "all documents") if labels is None else as_labels(labels, "labels")
    same_length(texts=X, labels=y)
    return _Counted(bag, X, y)


@cache
def counted_polarity() -> _Counted:
    reviews = load_polarity()
    return count_words(BagOfWords(min_documents=2), reviews["text"], reviews["label"])


@cache
def counted_newsgroups() -> _Counted:
    posts = load_newsgroups()
    return count_words(
        BagOfWords(5, max_share=0.2, stop_words="english"), posts["Text"], posts["Category"]
    )


def counted_corpus(texts: Data, labels: Data, default: Any) -> _Counted:
    return default() if texts is None else count_words(BagOfWords(), texts, labels)
