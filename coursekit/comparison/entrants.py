"""The problems and the learners of the study, and the published result to compare with."""

from typing import Any

from coursekit.datasets import load_adult, load_california_housing, load_letter
from coursekit.ensembles import BaggedTrees, BoostedTrees, RandomForest
from coursekit.linear import LogisticRegression
from coursekit.naive_bayes import GaussianNB
from coursekit.neighbors import KNearestNeighbors
from coursekit.neural import NeuralNetwork
from coursekit.svm import KernelSVM
from coursekit.trees import DecisionTree
from coursekit.validation import Data, check_count

# The mean normalised scores in table 2 of Caruana and Niculescu-Mizil (2006), as far as Qi's
# lecture shows it. Its 22 rows stop above logistic regression and naive Bayes.
PUBLISHED_MEANS = {
    "boosted trees": {"raw": 0.828, "Platt": 0.896, "isotonic": 0.885},
    "random forest": {"raw": 0.884, "Platt": 0.892, "isotonic": 0.880},
    "bagged trees": {"raw": 0.887, "Platt": 0.882, "isotonic": 0.877},
    "SVM": {"raw": 0.781, "Platt": 0.862, "isotonic": 0.852},
    "neural network": {"raw": 0.854, "Platt": 0.846, "isotonic": 0.842},
    "nearest neighbours": {"raw": 0.810, "Platt": 0.815, "isotonic": 0.809},
    "boosted stumps": {"raw": 0.710, "Platt": 0.791, "isotonic": 0.780},
    "decision tree": {"isotonic": 0.709},
}


def study_problems() -> dict[str, tuple[Data, Data]]:
    """Four of the study's eleven problems, each a raw table and whether each row is positive."""
    adult, letter, housing = load_adult(), load_letter(), load_california_housing()
    pixels, value = letter.drop(columns="lettr"), housing["MedHouseVal"]
    return {
        "adult": (adult.drop(columns=["income", "split"]), adult["income"] == ">50K"),
        "letter O": (pixels, letter["lettr"] == "O"),
        "letter A–M": (pixels, letter["lettr"] <= "M"),
        "housing": (housing.drop(columns="MedHouseVal"), value > value.median()),
    }


def study_learners(n_trees: int = 50, *, max_iter: int = 100) -> dict[str, list[Any]]:
    """The ten learners, each with a few settings.

    Stumps get four times `n_trees` rounds, and the network `max_iter` epochs.
    """
    n_trees, max_iter = check_count(n_trees, "n_trees"), check_count(max_iter, "max_iter")
    return {
        "boosted trees": [BoostedTrees(n_trees, max_depth=depth, max_bins=32) for depth in (3, 8)],
        "random forest": [RandomForest(n_trees, max_bins=32)],
        "bagged trees": [BaggedTrees(n_trees, max_bins=32)],
        "SVM": [KernelSVM(C) for C in (1, 10)] + [KernelSVM(10, gamma=0.2)],
        "neural network": [
            NeuralNetwork(alpha=alpha, max_epochs=max_iter, tol=None) for alpha in (0.3, 5)
        ],
        "nearest neighbours": [KNearestNeighbors(k) for k in (3, 10, 30)],
        "boosted stumps": [BoostedTrees(4 * n_trees, max_depth=1, max_bins=32)],
        "decision tree": [DecisionTree(min_samples_leaf=size) for size in (2, 8, 30)],
        "logistic regression": [LogisticRegression(C) for C in (0.1, 10)],
        "naive Bayes": [GaussianNB(smoothing) for smoothing in (0.001, 0.1)],
    }
