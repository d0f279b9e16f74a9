"""Reading a model through its words."""

import numpy as np

from coursekit.validation import Array, Data, check_count, is_sparse


def top_words(weights: Data, words: Data, n: int = 10) -> list[str]:
    """The n words with the largest weights, largest first.

    >>> top_words([0.1, 0.7, 0.2], ["a", "b", "c"], n=2)
    ['b', 'c']
    """
    weights, words = _as_floats(weights), np.asarray(words)
    if weights.shape != words.shape or weights.ndim != 1:
        raise ValueError(
            f"weights must have one value per word, but has the shape {weights.shape} for "
            f"{len(words):,} words; pass one class or topic at a time"
        )
    return words[np.argsort(-weights, kind="stable")[: check_count(n, "n")]].tolist()


def telling_words(weights: Data, words: Data, n: int = 10) -> tuple[list[str], list[str]]:
    """The words that pull a linear model hardest to its first class, and to its second."""
    return top_words(-_as_floats(weights), words, n), top_words(weights, words, n)


def _as_floats(weights: Data) -> Array:
    """Infinite weights are allowed: naive Bayes has them when it is not smoothed."""
    floats = np.asarray(weights.toarray() if is_sparse(weights) else weights, dtype=float)
    if np.isnan(floats).any():
        raise ValueError("weights has missing values, so the words cannot be ranked")
    return floats
