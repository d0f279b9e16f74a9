"""Reading a model through its words."""

import numpy as np

from coursekit.validation import Data, check_count


def top_words(weights: Data, words: Data, n: int = 10) -> list[str]:
    """The n words with the largest weights, largest first.

    >>> top_words([0.1, 0.7, 0.2], ["a", "b", "c"], n=2)
    ['b', 'c']
    """
    weights, words = np.asarray(weights, dtype=float), np.asarray(words)
    if weights.shape != words.shape or weights.ndim != 1:
        raise ValueError(
            f"weights must have one value per word, but has the shape {weights.shape} for "
            f"{len(words):,} words; pass one class or topic at a time"
        )
    return words[np.argsort(-weights, kind="stable")[: check_count(n, "n")]].tolist()


def telling_words(weights: Data, words: Data, n: int = 10) -> tuple[list[str], list[str]]:
    """The words that pull a linear model hardest to its first class, and to its second."""
    return top_words(np.negative(weights), words, n), top_words(weights, words, n)
