"""The future as a population that was not sampled: noticing a change, and keeping up with it."""

import numpy as np

from coursekit.metrics import roc_auc
from coursekit.selection_bias.weights import estimate_propensity
from coursekit.validation import Array, Data, Seed, as_flags, as_vector, check_count, same_length


def drift_auc(
    X: Data, is_new: Data, model: Data = None, *, folds: int = 3, seed: Seed = 0
) -> float:
    """How well a classifier tells new rows from old ones: about 0.5 if it can see no change in x.

    It needs no labels, so it cannot see a change in P(y given x).
    """
    is_new = as_flags(is_new, "is_new")
    if is_new.all() or not is_new.any():
        raise ValueError("is_new must mark some rows as new and leave some as old")
    return roc_auc(
        is_new,
        estimate_propensity(X, is_new, model, folds=check_count(folds, "folds", 2), seed=seed),
    )


def window_folds(n: int, batch: int, window: int | None = None) -> list[tuple[Array, Array]]:
    """For rows in time order: each batch but the first, to be tested by a model of the `window`
    rows before it, or by default of all of them.

    >>> [(train.tolist(), test.tolist()) for train, test in window_folds(7, 2, window=3)]
    [([0, 1], [2, 3]), ([1, 2, 3], [4, 5]), ([3, 4, 5], [6])]
    """
    n = check_count(n, "n", 2)
    batch = check_count(batch, "batch", 1, n - 1)
    window = n if window is None else check_count(window, "window")
    return [
        (np.arange(max(now - window, 0), now), np.arange(now, min(now + batch, n)))
        for now in range(batch, n, batch)
    ]


def estimate_base_rate(y: Data, scores: Data, new_scores: Data) -> float:
    """The share of positives among unlabelled new rows, if only the mix of the classes changed.

    `y` and `scores` are held-out rows of the old population. The scores need not be calibrated.

    >>> estimate_base_rate([0, 0, 1, 1], [0, 2, 4, 6], [1, 5, 5, 5])
    0.75
    """
    same_length(y=y, scores=scores)
    y, scores = as_flags(y, "y"), as_vector(scores, "scores")
    origin = np.median(scores)  # measured from here, equal scores have exactly equal means
    old, new = scores - origin, as_vector(new_scores, "new_scores") - origin
    low, high = (old[~y].mean(), old[y].mean()) if 0 < y.sum() < len(y) else (0, 0)
    if abs(high - low) <= 1e-12 * np.abs(old).mean():
        raise ValueError("y must have both classes, and their mean scores must differ")
    # mean new score = (1 − π) low + π high
    return float(np.clip((new.mean() - low) / (high - low), 0, 1))
