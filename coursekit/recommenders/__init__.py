"""Collaborative filtering. Each model has fit(users, items, ratings) and predict(users, items)."""

from coursekit.decomposition.als import als_sweeps, alternating_least_squares, solve_all, solve_each
from coursekit.decomposition.entries import Ratings
from coursekit.recommenders.additive import (
    AdditiveModel,
    BiasFromMean,
    Bimean,
    GlobalMean,
    ItemMean,
    UserMean,
    additive_design,
)
from coursekit.recommenders.evaluation import precision_at_n, simulate_ratings
from coursekit.recommenders.factorization import MatrixFactorization
from coursekit.recommenders.neighbours import NeighbourModel, neighbour_vote
from coursekit.recommenders.ratings import PairRegressor, Recommender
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
    "als_sweeps",
    "alternating_least_squares",
    "neighbour_vote",
    "precision_at_n",
    "rank_by_rank",
    "sgd_epoch",
    "simulate_ratings",
    "solve_all",
    "solve_each",
]
