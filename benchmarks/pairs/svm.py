"""The SVM beside scikit-learn's SVC, which calls LIBSVM."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from benchmarks.compare import Pair
from coursekit.datasets import load_breast_cancer_diagnostic
from coursekit.folds import stratified_k_fold
from coursekit.svm import KernelSVM, svm_grid
from coursekit.svm.grid import COARSE_CS, COARSE_GAMMAS
from coursekit.validation import Array


def biopsies(scale: int) -> tuple[Array, Array]:
    """The standardised diagnostic set. At a larger scale, the extra rows are noisy copies."""
    table = load_breast_cancer_diagnostic()
    y = table.pop("diagnosis").to_numpy(str)
    X = np.tile(((table - table.mean()) / table.std(ddof=0)).to_numpy(), (scale, 1))
    X[len(y) :] += np.random.default_rng(0).normal(0, 0.5, X[len(y) :].shape)
    return X, np.tile(y, scale)


def pairs(scale: int) -> list[Pair]:
    X, y = biopsies(scale)
    folds = stratified_k_fold(y, 5, seed=0)
    search = GridSearchCV(SVC(), {"C": COARSE_CS, "gamma": COARSE_GAMMAS}, cv=folds, refit=False)

    def same_accuracies(ours: Array, theirs: Array) -> tuple[bool, str]:
        gap = np.abs(ours - theirs).max()
        evidence = f"best accuracy {ours.max():.4f} against {theirs.max():.4f}"
        # Both stop at a tolerance, so one biopsy in 569 may fall on the other side.
        return bool(gap < 0.002), f"{evidence}; no cell differs by more than {gap:.4f}"

    def same_scores(ours: KernelSVM, theirs: SVC) -> tuple[bool, str]:
        gap = np.abs(ours.decision_function(X) - theirs.decision_function(X)).max()
        evidence = f"{len(ours.support_)} support vectors against {len(theirs.support_)}"
        return bool(gap < 0.005), f"{evidence}; no score differs by more than {gap:.4f}"

    return [
        Pair(
            f"8 × 8 C/γ grid, five folds, {len(y):,} biopsies",
            "GridSearchCV(SVC())",
            lambda: svm_grid(X, y, COARSE_CS, COARSE_GAMMAS, folds=folds).accuracy,
            lambda: search.fit(X, y).cv_results_["mean_test_score"].reshape(8, 8),
            same_accuracies,
            target=4,
        ),
        Pair(
            f"One kernel SVM fit, {len(y):,} biopsies",
            "SVC",
            lambda: KernelSVM().fit(X, y),
            lambda: SVC().fit(X, y),
            same_scores,
            target=0.25,
        ),
    ]
