"""Choose C and γ for the RBF kernel by cross-validation."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.base import clone
from coursekit.folds import Folds, as_folds
from coursekit.kernels import squared_distances
from coursekit.progress import track
from coursekit.svm.dual import smo_in_lockstep
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_memory,
    check_positive,
    take_rows,
    two_classes,
)

COARSE_CS = tuple(2.0**power for power in range(-4, 11, 2))
COARSE_GAMMAS = tuple(2.0**power for power in range(-13, 2, 2))
STACK = 2**24  # kernel values held at once, unless one matrix alone is larger


@dataclass(frozen=True, eq=False)
class SVMGrid:
    """The results for every pair of settings. Rows follow `Cs`, and columns `gammas`."""

    Cs: Array
    gammas: Array
    fold_accuracy: Array  # folds × Cs × gammas, on the held-out rows
    training_accuracy: Array  # on the rows trained on, averaged over the folds
    support_share: Array  # the share of training rows that are support vectors, likewise

    @property
    def accuracy(self) -> Array:
        """The mean over the folds, Cs × gammas."""
        return self.fold_accuracy.mean(axis=0)

    @property
    def best(self) -> dict[str, float]:
        """The most accurate settings, for `KernelSVM(**best)`. Ties go to small C, then small γ."""
        rows, columns = np.nonzero(self.accuracy >= self.accuracy.max() - 1e-12)
        C, gamma = min(zip(self.Cs[rows].tolist(), self.gammas[columns].tolist()))
        return {"C": C, "gamma": gamma}

    @property
    def best_is_on_edge(self) -> bool:
        """Whether no inner cell is as good as the best, so that the grid should be wider."""
        inner = self.accuracy[np.ix_(_inner(self.Cs), _inner(self.gammas))]
        return bool(inner.max(initial=0) < self.accuracy.max() - 1e-12)


def svm_grid(
    X: Data,
    y: Data,
    Cs: Data = COARSE_CS,
    gammas: Data = COARSE_GAMMAS,
    *,
    folds: Folds = 5,
    prepare: Any = None,
    progress: bool = False,
) -> SVMGrid:
    """Cross-validate `KernelSVM(C, "rbf", gamma)` for every C and γ, on the same folds.

    `folds` is a count or a list of (train, test) rows. `prepare` is a transformer, such as
    `Standardizer()`, that learns afresh from each fold's training rows.

    >>> from coursekit.datasets import simulate_shape
    >>> grid = svm_grid(*simulate_shape("rings", n=60, noise=0.1), Cs=[1, 10], gammas=[1e-4, 1])
    >>> grid.best, float(grid.accuracy.max())
    ({'C': 1.0, 'gamma': 1.0}, 1.0)
    """
    Cs, gammas = _settings(Cs, "Cs"), _settings(gammas, "gammas")
    signs = np.where(two_classes(y)[1], 1.0, -1.0)
    X = as_matrix(X, sparse=True) if prepare is None else X
    results = []
    for train, test in track(as_folds(folds, X, y, stratify=True), "Folds", show=progress):
        two_classes(take_rows(y, train), "Each fold's training part")
        check_memory((len(train), len(train)), "The kernel matrix", "use fewer rows, or LinearSVM")
        X_train, X_test = take_rows(X, train), take_rows(X, test)
        if prepare is not None:
            fitted = clone(prepare).fit(X_train, take_rows(y, train))
            X_train, X_test = fitted.transform(X_train), fitted.transform(X_test)
        results.append(_one_fold(X_train, signs[train], X_test, signs[test], Cs, gammas))
    held_out, training, support = np.stack(results, axis=1)
    return SVMGrid(Cs, gammas, held_out, training.mean(axis=0), support.mean(axis=0))


def coarse_to_fine(
    X: Data,
    y: Data,
    Cs: Data = COARSE_CS,
    *,
    gammas: Data = COARSE_GAMMAS,
    folds: Folds = 5,
    prepare: Any = None,
    progress: bool = False,
) -> tuple[SVMGrid, SVMGrid]:
    """A coarse grid, then a 5 × 5 one from its best cell out to that cell's neighbours."""
    folds = as_folds(folds, X, y, stratify=True)
    coarse = svm_grid(X, y, Cs, gammas, folds=folds, prepare=prepare, progress=progress)
    if coarse.best_is_on_edge:
        warnings.warn(
            f"The best settings, {coarse.best}, are on the edge of the grid; widen it", stacklevel=2
        )
    Cs, gammas = _around(coarse.best["C"], coarse.Cs), _around(coarse.best["gamma"], coarse.gammas)
    return coarse, svm_grid(X, y, Cs, gammas, folds=folds, prepare=prepare, progress=progress)


def _one_fold(X: Data, y: Array, X_test: Data, y_test: Array, Cs: Array, gammas: Array) -> Array:
    """Held-out accuracy, training accuracy and the share of support vectors: 3 × Cs × gammas."""
    # The distances serve every γ, and each kernel matrix serves every C.
    distances, to_test = squared_distances(X), squared_distances(X, X_test)
    results, at_once = np.empty((3, len(Cs), len(gammas))), max(1, STACK // distances.size)
    for first in range(0, len(gammas), at_once):
        kernels = np.multiply.outer(-gammas[first : first + at_once], distances)
        betas, bs = smo_in_lockstep(np.exp(kernels, out=kernels), y, Cs)
        for k, K in enumerate(kernels):
            beta, b, K_test = betas[:, k], bs[:, k, None], np.exp(-gammas[first + k] * to_test)
            held_out = (beta @ K_test + b >= 0) == (y_test > 0)
            training = (beta @ K + b >= 0) == (y > 0)
            results[:, :, first + k] = [
                each.mean(axis=1) for each in (held_out, training, beta != 0)
            ]
    return results


def _settings(values: Data, name: str) -> Array:
    values = as_vector(np.atleast_1d(values), name).tolist()
    return np.array([check_positive(value, f"Each of {name}") for value in values])


def _inner(values: Array) -> Array:
    """Which values are not at an end. A setting with one value is fixed, so it has no ends."""
    return ((values.min() < values) & (values < values.max())) | (len(values) == 1)


def _around(best: float, values: Array) -> Array:
    others = np.abs(np.log(values[values != best] / best))
    return best * np.exp(others.min() * np.linspace(-1, 1, 5)) if len(others) else np.array([best])
