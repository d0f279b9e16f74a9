"""Link prediction as supervised learning: a row of features per pair, and a ranking loss."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse

from coursekit.base import Estimator, clone, model_scores
from coursekit.graphs import as_graph
from coursekit.networks.holdout import split_links
from coursekit.networks.node_features import social_dimensions
from coursekit.networks.scores import adamic_adar, nearness, preferential_attachment, row_products
from coursekit.networks.structure import as_pairs
from coursekit.numerics import blocks, unit_rows
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    Seed,
    as_matrix,
    check_choice,
    check_count,
    checked,
    is_sparse,
    same_length,
)

COMBINATIONS = ("product", "sum", "concatenation")
PairScore = Callable[[Matrix, Array], Array]


def pair_features(Z: Data, pairs: Data, combine: str = "product") -> Matrix:
    """A row per pair from a row per node: the "product", the "sum" or the "concatenation".

    With the last two, a linear model gives f(x, y) = g(x) + h(y), so it makes the same
    suggestions to everyone. A sparse Z gives a sparse result.

    >>> pair_features([[1, 2], [3, -1]], [(0, 1)])
    array([[ 3., -2.]])
    """
    check_choice(combine, "combine", COMBINATIONS)
    Z = as_matrix(Z, "Z", sparse=True)
    x, y = as_pairs(pairs, Z.shape[0])
    if combine == "concatenation":
        return (sparse.hstack if is_sparse(Z) else np.hstack)([Z[x], Z[y]])
    return Z[x] * Z[y] if combine == "product" else Z[x] + Z[y]


def cosines(X: Data, pairs: Data) -> Array:
    """The cosine between the two nodes' rows of X, such as the overlap of two papers' words."""
    X = unit_rows(X)
    return row_products(X, X, pairs)


def _graph_and_features(self: "LinkPredictor", A: Data, X: Data) -> dict[str, Any]:
    A, k = as_graph(A), check_count(self.n_dimensions, "n_dimensions", 0)
    check_choice(self.combine, "combine", COMBINATIONS)
    if X is not None:
        same_length(A=A, X=X)
    elif not self.scores and not k:
        raise ValueError("There is nothing to learn from; give scores, n_dimensions or X")
    if A.nnz == A.shape[0] * (A.shape[0] - 1):
        raise ValueError("Every pair of nodes is linked, so there is no link to predict")
    return {"A": A, "X": None if X is None else as_matrix(X, sparse=True).copy()}


class LinkPredictor(Estimator):
    """Learns to rank missing links above unlinked pairs, by hiding some links from itself.

    A pair's features are log(1 + score) for each of `scores`, the `cosines` of the nodes' own
    features if `fit` gets any, and the `pair_features` of `n_dimensions` social dimensions.
    `model` is any classifier that gives scores; by default, `PairwiseRanker`. It learns `model_`
    and `feature_names_`, and keeps the nodes' `graph_`, `own_features_` and `dimensions_`.
    """

    _takes_a_table = False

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

    @checked(_graph_and_features)
    def fit(self, A: Data, X: Data = None) -> Self:
        """Learn from the graph A, and from X, which has a row of features per node."""
        # 1. Hide some links, and draw unlinked pairs. These are the examples.
        split = split_links(A, self.hidden_share, absent_each=self.absent_each, seed=self.seed)
        if self.combine == "concatenation":
            split = split.in_both_orders()  # or the smaller node number would always come first
        # 2. Describe each pair, using only the links that are still visible.
        self.own_features_, self.dimensions_ = X, None
        if self.n_dimensions:
            self.dimensions_ = social_dimensions(split.visible, self.n_dimensions, seed=self.seed)
        features = self._describe(split.visible, split.pairs)
        # 3. Learn to rank the hidden links (y = 1) above the unlinked pairs (y = 0).
        self.model_ = self._standardize_and_train(features, split.y)
        self.graph_ = A  # new pairs are scored with all the links
        return self

    def decision_function(self, pairs: Data) -> Array:
        """A score per pair of row numbers. It ranks them; it is not a probability."""
        self._require_fit()
        pairs = np.column_stack(as_pairs(pairs, self.graph_.shape[0]))
        scores = np.empty(len(pairs))
        for run in blocks(len(pairs), len(self.feature_names_)):
            features = self._scaler.transform(self._describe(self.graph_, pairs[run]))
            scores[run] = model_scores(self.model_, features, centred=False)
        return scores

    def _describe(self, A: Matrix, pairs: Array) -> Array:
        """A row of features for each pair (x, y), from the graph A."""
        columns = [np.log1p(score(A, pairs)) for score in self.scores]  # log(1 + score)
        if self.own_features_ is not None:
            columns.append(cosines(self.own_features_, pairs))
        if self.dimensions_ is not None:
            columns.append(pair_features(self.dimensions_, pairs, self.combine))
        return np.column_stack(columns)

    def _standardize_and_train(self, features: Array, y: Array) -> Any:
        from coursekit.imbalance import PairwiseRanker
        from coursekit.preprocessing import Standardizer

        names = [getattr(score, "__name__", "score") for score in self.scores]
        names += ["cosine"] * (self.own_features_ is not None)
        rest = range(1, features.shape[1] - len(names) + 1)
        self.feature_names_ = names + [f"{self.combine} {j}" for j in rest]
        self._scaler = Standardizer().fit(features)
        model = PairwiseRanker(seed=self.seed) if self.model is None else clone(self.model)
        return model.fit(self._scaler.transform(features), y)
