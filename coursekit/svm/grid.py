"""Choose C and γ for the RBF kernel by cross-validation."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from coursekit.base import clone, warn
from coursekit.folds import Fold, Folds, as_folds
from coursekit.kernels import squared_distances
from coursekit.pipeline import make_pipeline
from coursekit.progress import track
from coursekit.svm.base import predicted_labels, signs_by_class
from coursekit.svm.lockstep import smo_in_lockstep
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_magnitude,
    check_memory,
    check_positive,
    several_classes,
    take_rows,
)

COARSE_CS = tuple(2.0**power for power in range(-4, 11, 2))
COARSE_GAMMAS = tuple(2.0**power for power in range(-13, 2, 2))
STACK = 2**24  # kernel values held at once, unless one matrix alone is larger
SHARING_FOLDS, SHARING_ROWS = 10, 10_000  # the most that use one matrix of all the rows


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
    labels = several_classes(y)[1]
    X = as_matrix(X, sparse=True) if prepare is None else X
    folds = as_folds(folds, X, y, stratify=True)
    for train, _ in folds:
        several_classes(take_rows(y, train), "Each fold's training part")
    n = max(len(train) for train, _ in folds)
    check_memory((n, n), "The kernel matrix", "use fewer rows, or LinearSVM")
    # Distances serve every γ, and a kernel matrix every C and class, and several folds if it can.
    groups: Iterable[_Group] = (_alone(X, y, labels, fold, prepare) for fold in folds)
    count = len(folds)
    if prepare is None and _can_share(folds, len(labels)):
        check_magnitude(X)
        distances, firsts = squared_distances(X), range(0, len(folds), SHARING_FOLDS)
        groups = [_Group(distances, labels, folds[f : f + SHARING_FOLDS]) for f in firsts]
        n, count = len(labels), len(firsts)
    cells = ((group, gamma) for group in groups for gamma in gammas)
    results: list[Array] = []
    at_once = max(1, STACK // n**2)
    for _ in track(range(0, count * len(gammas), at_once), "Kernels", show=progress):
        results += _solve(list(itertools.islice(cells, at_once)), Cs)
    by_gamma = [np.concatenate(results[g :: len(gammas)]) for g in range(len(gammas))]
    held_out, training, support = np.transpose(by_gamma, (2, 1, 3, 0))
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
        warn(
            f"The best settings, {coarse.best}, are on the edge of the grid; widen it", UserWarning
        )
    Cs, gammas = _around(coarse.best["C"], coarse.Cs), _around(coarse.best["gamma"], coarse.gammas)
    return coarse, svm_grid(X, y, Cs, gammas, folds=folds, prepare=prepare, progress=progress)


class _Group(NamedTuple):
    """Folds that use the same distances. Rows are numbered with the trainable ones first."""

    distances: Array  # trainable rows × all rows
    labels: Array
    folds: list[Fold]


def _can_share(folds: list[Fold], n: int) -> bool:
    """Whether each fold trains on most of the rows, once each, so that little work is wasted."""
    trains = (train for train, _ in folds)
    return n <= SHARING_ROWS and all(len(np.unique(t)) == len(t) >= 0.65 * n for t in trains)


def _alone(X: Data, y: Data, labels: Array, fold: Fold, prepare: Any) -> _Group:
    (train, test), rows = fold, np.concatenate(fold)
    X_train, X_test = take_rows(X, train), take_rows(X, test)
    if prepare is not None:
        steps = make_pipeline(clone(prepare))
        X_train, X_test = steps.fit_transform(X_train, take_rows(y, train)), steps.transform(X_test)
    check_magnitude(X_train := as_matrix(X_train, sparse=True))
    distances = np.hstack([squared_distances(X_train), squared_distances(X_train, X_test)])
    return _Group(
        distances, labels[rows], [(np.arange(len(train)), np.arange(len(train), len(rows)))]
    )


def _solve(stack: list[tuple[_Group, float]], Cs: Array) -> list[Array]:
    """For each group and γ: held-out accuracy, training accuracy and support, folds × 3 × Cs."""
    signs = [_signs(group) for group, _ in stack]
    machines, n = np.max([each.shape for each in signs], axis=0)
    # A smaller group is filled out with rows of label 0, and with repeats of its machines.
    kernels, y = np.zeros((len(stack), n, n)), np.zeros((machines, len(stack), n))
    for k, (group, gamma) in enumerate(stack):
        size = len(group.distances)
        K = kernels[k, :size, :size]
        np.exp(np.multiply(-gamma, group.distances[:, :size], out=K), out=K)
        np.fill_diagonal(kernels[k], 1)
        y[:, k, :size] = np.resize(signs[k], (machines, size))
    betas, bs = smo_in_lockstep(kernels, y, Cs)
    results = []
    for k, (group, gamma) in enumerate(stack):
        size = len(group.distances)
        beta, parts = (
            betas[:, :, k, :size],
            [kernels[k, :size, :size], np.exp(-gamma * group.distances[:, size:])],
        )
        sums = np.concatenate([np.tensordot(beta, K, 1) for K in parts], axis=2)
        results.append(np.array(list(_measures(group, beta, sums + bs[:, :, k, None]))))
    return results


def _signs(group: _Group) -> Array:
    """±1 for each machine of each fold, and 0 in the rows that the fold does not train on."""
    machines = []
    for train, _ in group.folds:
        classes, labels = np.unique(group.labels[train], return_inverse=True)
        for signs in signs_by_class(labels, len(classes)):
            machines.append(np.zeros(len(group.distances)))
            machines[-1][train] = signs
    return np.array(machines)


def _measures(group: _Group, beta: Array, scores: Array) -> Iterator[list[Array]]:
    """Each fold's three measures, from β and scores that are Cs × machines × rows."""
    own = slice(0, 0)
    for train, test in group.folds:
        classes = np.unique(group.labels[train])  # a rare class may be absent
        own = slice(own.stop, own.stop + (len(classes) if len(classes) > 2 else 1))
        right = classes[predicted_labels(scores[:, own])] == group.labels
        is_support = np.count_nonzero(beta[:, own], axis=1) > 0
        yield [
            each.mean(axis=1) for each in (right[:, test], right[:, train], is_support[:, train])
        ]


def _settings(values: Data, name: str) -> Array:
    values = as_vector(np.atleast_1d(values), name).tolist()
    return np.array([check_positive(value, f"Each of {name}") for value in values])


def _inner(values: Array) -> Array:
    """Which values are not at an end. A setting with one value is fixed, so it has no ends."""
    return ((values.min() < values) & (values < values.max())) | (len(values) == 1)


def _around(best: float, values: Array) -> Array:
    others = np.abs(np.log(values[values != best] / best))
    return best * np.exp(others.min() * np.linspace(-1, 1, 5)) if len(others) else np.array([best])
