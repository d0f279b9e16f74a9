"""Link prediction as supervised learning: a row of features per pair, and a ranking loss."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse

from coursekit.base import Estimator, clone
from coursekit.graphs import as_graph
from coursekit.imbalance import PairwiseRanker
from coursekit.networks.holdout import split_links
from coursekit.networks.node_features import social_dimensions
from coursekit.networks.scores import adamic_adar, nearness, preferential_attachment, row_products
from coursekit.networks.structure import as_pairs
from coursekit.numerics import blocks, unit_rows
from coursekit.preprocessing import Standardizer
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    check_choice,
    check_count,
    is_sparse,
    same_length,
)

PairScore = Callable[[Matrix, Array], Array]


def pair_features(Z: Data, pairs: Data, combine: str = "product") -> Matrix:
    """A row per pair from a row per node: the "product", the "sum" or the "concatenation".

    With the last two, a linear model gives f(x, y) = g(x) + h(y), so it makes the same
    suggestions to everyone. A sparse Z gives a sparse result.

    >>> pair_features([[1, 2], [3, -1]], [(0, 1)])
    array([[ 3., -2.]])
    """
    check_choice(combine, "combine", ["product", "sum", "concatenation"])
    Z = as_matrix(Z, "Z", sparse=True)
    x, y = as_pairs(pairs, Z.shape[0])
    if combine == "concatenation":
        return (sparse.hstack if is_sparse(Z) else np.hstack)([Z[x], Z[y]])
    return Z[x] * Z[y] if combine == "product" else Z[x] + Z[y]


def cosines(X: Data, pairs: Data) -> Array:
    """The cosine between the two nodes' rows of X, such as the overlap of two papers' words."""
    X = unit_rows(X)
    return row_products(X, X, pairs)


class LinkPredictor(Estimator):
    """Learns to rank missing links above unlinked pairs, by hiding some links from itself.

    A pair's features are log(1 + score) for each of `scores`, the `cosines` of the nodes' own
    features if `fit` gets any, and the `pair_features` of `n_dimensions` social dimensions.
    `model` is any classifier with a `decision_function`; by default, `PairwiseRanker`.
    It learns `model_` and `feature_names_`.
    """

    def __init__(
        self,
        model: Any = None,
        *,
        scores: Sequence[PairScore] = (adamic_adar, preferential_attachment, nearness),
        n_dimensions: int = 0,
        combine: str = "product",
        hidden_share: float = 0.15,
        absent_each: int = 10,
        seed: Seed = 0,
    ) -> None:
        self.model = model
        self.scores = scores
        self.n_dimensions = n_dimensions
        self.combine = combine
        self.hidden_share = hidden_share
        self.absent_each = absent_each
        self.seed = seed

    def fit(self, A: Data, X: Data = None) -> Self:
        """Learn from the graph A, and from X, which has a row of features per node."""
        A, k = as_graph(A), check_count(self.n_dimensions, "n_dimensions", 0)
        if X is not None:
            same_length(A=A, X=X)
        elif not self.scores and not k:
            raise ValueError("There is nothing to learn from; give scores, n_dimensions or X")
        self._X = None if X is None else as_matrix(X, sparse=True)
        # A link that is still in the graph gives itself away, so the examples are hidden too.
        split = split_links(A, self.hidden_share, absent_each=self.absent_each, seed=self.seed)
        if len(split.absent) == 0:
            raise ValueError("Every pair of nodes is linked, so there is no link to predict")
        # Another graph would have other eigenvectors, so these also serve in prediction.
        self._Z = social_dimensions(split.visible, k, seed=self.seed) if k else None
        pairs, y = split.pairs, split.y
        if self.combine == "concatenation":
            # Pairs come with x < y. Both orders keep the numbering of the nodes from being a clue.
            pairs, y = np.vstack([pairs, pairs[:, ::-1]]), np.tile(y, 2)
        features = self._features(split.visible, pairs)
        self._scaler = Standardizer().fit(features)
        model = PairwiseRanker(seed=self.seed) if self.model is None else clone(self.model)
        self.model_, self.graph_ = model.fit(self._scaler.transform(features), y), A
        names = [getattr(score, "__name__", "score") for score in self.scores]
        names += ["cosine"] * (X is not None)
        rest = range(1, features.shape[1] - len(names) + 1)
        self.feature_names_ = names + [f"{self.combine} {j}" for j in rest]
        return self

    def decision_function(self, pairs: Data) -> Array:
        """A score per pair of row numbers. It ranks them; it is not a probability."""
        self._require_fit()
        pairs = np.column_stack(as_pairs(pairs, self.graph_.shape[0]))
        scores = np.empty(len(pairs))
        for run in blocks(len(pairs), len(self.feature_names_)):
            features = self._scaler.transform(self._features(self.graph_, pairs[run]))
            scores[run] = self.model_.decision_function(features)
        return scores

    def _features(self, A: Matrix, pairs: Array) -> Array:
        columns = [np.log1p(score(A, pairs)) for score in self.scores]
        if self._X is not None:
            columns.append(cosines(self._X, pairs))
        if self._Z is not None:
            columns.append(pair_features(self._Z, pairs, self.combine))
        return np.column_stack(columns)
