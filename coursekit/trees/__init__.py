"""Decision trees: the plain recursive algorithm, a faster one, and the estimators."""

from coursekit.trees.estimators import DecisionTree, RegressionTree
from coursekit.trees.levels import LEAF, Tree, best_cuts, bin_features, grow_by_levels
from coursekit.trees.plain import Node, best_split, gini, grow_tree

__all__ = [
    "LEAF",
    "DecisionTree",
    "Node",
    "RegressionTree",
    "Tree",
    "best_cuts",
    "best_split",
    "bin_features",
    "gini",
    "grow_by_levels",
    "grow_tree",
]
