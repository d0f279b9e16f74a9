"""A linear ranking trained for AUC, by stochastic gradient descent on (positive, negative) pairs.

The objective is α‖w‖² + the mean over pairs of max(0, 1 − w·(xᵢ − xⱼ)). A pair in the wrong
order has a hinge loss of at least 1, so that mean is an upper bound on 1 − AUC.
"""

import warnings
from typing import Self

import numpy as np

from coursekit.base import Classifier, ConvergenceWarning
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    check_count,
    check_positive,
    same_length,
    two_classes,
)


def pairwise_sgd(
    pos: Matrix,
    neg: Matrix,
    w: Array,
    alpha: float,
    learning_rate: float,
    rng: np.random.Generator,
    steps: int = 100,
    *,
    batch: int = 64,
) -> Array:
    """Improve w (d,) from random pairs of a row of `pos` (n₊ × d) and a row of `neg` (n₋ × d)."""
    total = np.zeros_like(w)
    for _ in range(steps):
        i, j = rng.integers(pos.shape[0], size=batch), rng.integers(neg.shape[0], size=batch)
        differences = pos[i] - neg[j]
        # The hinge has gradient −(xᵢ − xⱼ) where w·(xᵢ − xⱼ) < 1, and 0 elsewhere.
        gradient = -(differences.T @ (differences @ w < 1)) / batch
        # w ← (w − η gradient) / (1 + 2ηα): a step on the loss, then the penalty's shrinkage
        w = (w - learning_rate * gradient) / (1 + 2 * learning_rate * alpha)
        total += w
    return total / steps  # the average is steadier than the last step


def mean_pair_hinge(pos_scores: Array, neg_scores: Array) -> float:
    """The mean of max(0, 1 − (fᵢ − fⱼ)) over all pairs, without forming them.

    >>> mean_pair_hinge(np.array([2.0, 0.5]), np.array([0.0, 1.0]))
    0.5
    """
    descending = np.sort(neg_scores)[::-1]
    # Positive i loses (1 − fᵢ) + fⱼ to each negative with fⱼ > fᵢ − 1: the first `rivals` of them.
    rivals = np.searchsorted(-descending, 1 - pos_scores)
    losses = rivals * (1 - pos_scores) + np.r_[0, np.cumsum(descending)][rivals]
    return float(losses.mean() / len(neg_scores))


class PairwiseRanker(Classifier):
    """A linear score that puts `classes_[1]` above `classes_[0]`. Standardise the features first.

    Round r is one call of `pairwise_sgd`, 6,400 pairs, with step size `learning_rate` / r.
    `history_` has the objective after each round. Training ends when three rounds in a row lie
    within `tol` of each other.

    An intercept cancels in every pair. So that `predict` means something, `intercept_` is set
    afterwards to call as many training rows positive as there are positives.

    >>> PairwiseRanker().fit([[0], [1], [2], [3]], [0, 0, 0, 1]).predict([[1], [3]])
    array([0, 1])
    """

    _accepts_sparse = True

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
        rate = check_positive(self.learning_rate, "learning_rate")
        tol = check_positive(self.tol, "tol", zero=True)
        rounds = range(1, check_count(self.max_iter, "max_iter") + 1)
        same_length(X=X, y=y)
        self.classes_, is_positive = two_classes(y)
        X = self._training_matrix(X)
        pos, neg = X[is_positive], X[~is_positive]

        w, rng = np.zeros(X.shape[1]), np.random.default_rng(self.seed)
        self.history_: list[float] = []
        for r in track(rounds, "Ranking pairs", show=self.progress):
            w = pairwise_sgd(pos, neg, w, alpha, rate / r, rng)
            self.history_.append(float(alpha * w @ w) + mean_pair_hinge(pos @ w, neg @ w))
            if r >= 3 and np.ptp(self.history_[-3:]) <= tol:
                break
        else:
            warnings.warn(
                f"The objective had not settled after {len(rounds)} rounds; standardise the "
                "features, or raise max_iter",
                ConvergenceWarning,
                stacklevel=2,
            )
        descending, n_positive = np.sort(X @ w)[::-1], pos.shape[0]
        self.coef_ = w
        self.intercept_ = -float(descending[n_positive - 1] + descending[n_positive]) / 2
        return self

    def decision_function(self, X: Data) -> Array:
        return self._query_matrix(X) @ self.coef_ + self.intercept_

    def predict(self, X: Data) -> Array:
        is_positive = self.decision_function(X) >= 0
        return self.classes_[is_positive.astype(int)]
