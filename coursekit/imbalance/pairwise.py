"""A linear ranking trained for AUC, by stochastic gradient descent on (positive, negative) pairs.

The objective is α‖w‖² + the mean over pairs of max(0, 1 − w·(xᵢ − xⱼ)). A pair in the wrong
order has a hinge loss of at least 1, so that mean is an upper bound on 1 − AUC.
"""

from typing import Any, Self

import numpy as np

from coursekit.base import Classifier, warn
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    as_vector,
    check_count,
    check_positive,
    checked,
    is_sparse,
    same_length,
    two_classes,
)


def _check_sgd(
    pos: Data, neg: Data, w: Data, alpha: float, learning_rate: Data, steps: int, batch_size: int
) -> dict[str, Any]:
    pos, neg = as_matrix(pos, "pos", sparse=True), as_matrix(neg, "neg", sparse=True)
    w, rates = as_vector(w, "w"), as_vector(np.atleast_1d(learning_rate), "learning_rate")
    check_positive(rates.min(), "learning_rate")
    if not pos.shape[1] == neg.shape[1] == len(w):
        raise ValueError("pos and neg must both have a column for each weight in w")
    return {
        "pos": pos,
        "neg": neg,
        "w": w,
        "alpha": check_positive(alpha, "alpha", zero=True),
        "learning_rate": rates,
        "steps": check_count(steps, "steps"),
        "batch_size": check_count(batch_size, "batch_size"),
    }


@checked(_check_sgd)
def pairwise_sgd(
    pos: Matrix,
    neg: Matrix,
    w: Array,
    alpha: float,
    learning_rate: float | Array,
    rng: np.random.Generator,
    steps: int = 100,
    *,
    batch_size: int = 64,
) -> Array:
    """Lower α‖w‖² + mean max(0, 1 − w·(xᵢ − xⱼ)), from random pairs of rows.

    xᵢ is a row of `pos` (n₊ × d), xⱼ a row of `neg` (n₋ × d), and w has d weights.
    """
    path = []
    for _ in range(steps):
        i = rng.integers(pos.shape[0], size=batch_size)
        j = rng.integers(neg.shape[0], size=batch_size)
        differences = pos[i] - neg[j]
        # A pair's hinge has the gradient −(xᵢ − xⱼ) if w·(xᵢ − xⱼ) < 1, and otherwise 0.
        too_close = differences @ w < 1
        gradient = -differences[too_close].sum(axis=0) / batch_size
        # w ← (w − η gradient) / (1 + 2ηα): a step on the loss, then the penalty's shrinkage
        w = (w - learning_rate * gradient) / (1 + 2 * learning_rate * alpha)
        path.append(w)
    return np.mean(path, axis=0)  # the average is steadier than the last step


def mean_pair_hinge(pos_scores: Data, neg_scores: Data) -> float:
    """The mean of max(0, 1 − (fᵢ − fⱼ)) over all pairs, without forming them.

    >>> mean_pair_hinge(np.array([2.0, 0.5]), np.array([0.0, 1.0]))
    0.5
    """
    pos_scores, neg_scores = (
        as_vector(pos_scores, "pos_scores"),
        as_vector(neg_scores, "neg_scores"),
    )
    descending = np.sort(neg_scores)[::-1]
    # Positive i loses (1 − fᵢ) + fⱼ to each negative with fⱼ > fᵢ − 1: the first `rivals` of them.
    rivals = np.searchsorted(-descending, 1 - pos_scores)
    losses = rivals * (1 - pos_scores) + np.r_[0, np.cumsum(descending)][rivals]
    return float(losses.mean() / len(neg_scores))


class PairwiseRanker(Classifier):
    """A linear score that puts `classes_[1]` above `classes_[0]`.

    Round r is one call of `pairwise_sgd`, 6,400 pairs, with step size `learning_rate` / r.
    A column that is far from standardised takes steps in its own units. `history_` has the
    objective after each of the `n_iter_` rounds. Training ends when three in a row lie within
    `tol` of each other.

    An intercept cancels in every pair. So that `predict` means something, `intercept_` is set
    afterwards to call as many training rows positive as there are positives. As with any
    threshold on a ranking, a score exactly at it is called positive.

    >>> PairwiseRanker().fit([[0], [1], [2], [3]], [0, 0, 0, 1]).predict([[1], [3]])
    array([0, 1])
    """

    _accepts_sparse = _two_classes_only = True

    def __init__(
        self,
        alpha: float = 0.001,
        *,
        learning_rate: float = 0.3,
        max_iter: int = 200,
        tol: float = 3e-4,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol
        self.seed = seed
        self.progress = progress

    def fit(self, X: Data, y: Data) -> Self:
        alpha = check_positive(self.alpha, "alpha", zero=True)
        tol = check_positive(self.tol, "tol", zero=True)
        rounds = range(1, check_count(self.max_iter, "max_iter") + 1)
        same_length(X=X, y=y)
        self.classes_, is_positive = two_classes(y)
        X = self._training_matrix(X)
        pos, neg = X[is_positive], X[~is_positive]
        rate = check_positive(self.learning_rate, "learning_rate") / _units(X) ** 2

        w, rng = np.zeros(X.shape[1]), np.random.default_rng(self.seed)
        self.history_: list[float] = []
        for r in track(rounds, "Ranking pairs", show=self.progress):
            w = pairwise_sgd(pos, neg, w, alpha, rate / r, rng)
            self.history_.append(float(alpha * w @ w) + mean_pair_hinge(pos @ w, neg @ w))
            if r >= 3 and np.ptp(self.history_[-3:]) <= tol:
                break
        else:
            warn(f"The objective had not settled after {len(rounds)} rounds; raise max_iter")
        descending, n_positive = np.sort(X @ w)[::-1], pos.shape[0]
        self.coef_, self.n_iter_ = w, len(self.history_)
        self.intercept_ = -float(descending[n_positive - 1] + descending[n_positive]) / 2
        return self

    def decision_function(self, X: Data) -> Array:
        return self._query_matrix(X) @ self.coef_ + self.intercept_

    def predict(self, X: Data) -> Array:
        is_positive = self.decision_function(X) >= 0
        return self.classes_[is_positive.astype(int)]


def _units(X: Matrix) -> Array:
    """1 for a column that is roughly standardised, or holds flags; else its standard deviation."""
    if is_sparse(X):
        spreads = np.sqrt(np.abs((X * X).mean(axis=0) - X.mean(axis=0) ** 2))
        varies = (X.max(axis=0) - X.min(axis=0)).toarray().ravel() > 0
    else:
        spreads, varies = X.std(axis=0), np.ptp(X, axis=0) > 0
    holds_flags = (X != 0).sum(axis=0) == (X == 1).sum(axis=0)
    is_odd = varies & ~holds_flags & (spreads > 0) & ((spreads < 0.5) | (spreads > 2))
    return np.where(is_odd, spreads, 1)
