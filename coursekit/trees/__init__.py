"""Decision trees: the plain recursive algorithm, a faster one, and the estimators."""

from coursekit.trees.estimators import DecisionTree, RegressionTree
from coursekit.trees.plain import Node, best_split, grow_tree, squared_error
from coursekit.trees.tree import LEAF, Tree

__all__ = [
    "LEAF",
    "DecisionTree",
    "Node",
    "RegressionTree",
    "Tree",
    "best_split",
    "grow_tree",
    "squared_error",
]
