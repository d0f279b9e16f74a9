"""Learning when one class is rare: rebalancing, training on pairs, and a simulated case study."""

from coursekit.imbalance.pairwise import PairwiseRanker, mean_pair_hinge, pairwise_sgd
from coursekit.imbalance.proteins import simulate_interactions, simulate_proteins
from coursekit.imbalance.rebalancing import (
    Undersampled,
    balanced_weights,
    precision_at_base_rate,
    undersample,
)

__all__ = [
    "PairwiseRanker",
    "Undersampled",
    "balanced_weights",
    "mean_pair_hinge",
    "pairwise_sgd",
    "precision_at_base_rate",
    "simulate_interactions",
    "simulate_proteins",
    "undersample",
]
