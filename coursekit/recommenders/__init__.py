"""Collaborative filtering. Each model has fit(users, items, ratings) and predict(users, items)."""

from coursekit.recommenders.additive import (
    AdditiveModel,
    BiasFromMean,
    Bimean,
    GlobalMean,
    ItemMean,
    UserMean,
    additive_design,
    bias_from_mean,
    least_squares_biases,
)
from coursekit.recommenders.als import (
    MatrixFactorization,
    alternating_least_squares,
    solve_all,
    solve_each,
)
from coursekit.recommenders.evaluation import precision_at_n, simulate_ratings
from coursekit.recommenders.neighbours import NeighbourModel, neighbour_vote
from coursekit.recommenders.ratings import PairRegressor, Ratings, Recommender
from coursekit.recommenders.sgd import ResidualStack, RowColumnModel, rank_by_rank, sgd_epoch

__all__ = [
    "AdditiveModel",
    "BiasFromMean",
    "Bimean",
    "GlobalMean",
    "ItemMean",
    "MatrixFactorization",
    "NeighbourModel",
    "PairRegressor",
    "Ratings",
    "Recommender",
    "ResidualStack",
    "RowColumnModel",
    "UserMean",
    "additive_design",
    "alternating_least_squares",
    "bias_from_mean",
    "least_squares_biases",
    "neighbour_vote",
    "precision_at_n",
    "rank_by_rank",
    "sgd_epoch",
    "simulate_ratings",
    "solve_all",
    "solve_each",
]
