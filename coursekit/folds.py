"""Ways of dividing rows into those that train and those that test."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import TypeAlias

import numpy as np

from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    check_between,
    check_count,
    check_memory,
    same_length,
)

Fold: TypeAlias = tuple[Array, Array]  # the row numbers that train, and those that test
Folds: TypeAlias = int | Sequence[Fold] | Callable[[Data], Sequence[Fold]]


def holdout_split(
    n: int, test_share: float = 0.3, *, seed: Seed = 0, stratify: Data = None
) -> Fold:
    """One random (train, test) split. Pass labels as `stratify` to keep each class's share.

    >>> train, test = holdout_split(10, test_share=0.3)
    >>> len(train), len(test)
    (7, 3)
    """
    check_count(n, "n", 2)
    check_between(test_share, "test_share", 0, 1, ends=False)
    if stratify is None:
        order = np.random.default_rng(seed).permutation(n)
    else:
        order = _shuffled_within_classes(stratify, seed, "stratify")
        if len(order) != n:
            raise ValueError(f"stratify has {len(order)} labels for {n} rows")
    size = min(max(round(n * test_share), 1), n - 1)
    is_test = np.zeros(n, dtype=bool)
    is_test[order[(2 * np.arange(size) + 1) * n // (2 * size)]] = True  # evenly spaced picks
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def k_fold(n: int, k: int = 5, *, seed: Seed = 0, shuffle: bool = True) -> list[Fold]:
    """k (train, test) pairs in which each of n rows is tested exactly once.

    >>> [test.tolist() for train, test in k_fold(10, 3, shuffle=False)]
    [[0, 1, 2, 3], [4, 5, 6], [7, 8, 9]]
    """
    check_count(k, "k", 2, check_count(n, "n", 2))
    fold_of_row = np.arange(n) * k // n  # k runs, whose lengths differ by at most 1
    if shuffle:
        fold_of_row = np.random.default_rng(seed).permutation(fold_of_row)
    return folds_from_numbers(fold_of_row)


def stratified_k_fold(y: Data, k: int = 5, *, seed: Seed = 0) -> list[Fold]:
    """k folds that share out each class as evenly as can be.

    >>> y = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1])
    >>> [int(y[test].sum()) for train, test in stratified_k_fold(y, 3)]
    [1, 1, 1]
    """
    order = _shuffled_within_classes(y, seed)
    check_count(k, "k", 2, len(order))
    fold_of_row = np.empty(len(order), dtype=int)
    fold_of_row[order] = np.arange(len(order)) % k  # deal the rows out like cards
    return folds_from_numbers(fold_of_row)


def group_k_fold(groups: Data, k: int = 5, *, seed: Seed = 0) -> list[Fold]:
    """k folds of nearly equal size that never part the rows of a group, such as one patient's.

    >>> sorted(test.tolist() for train, test in group_k_fold(["a", "b", "a", "c"], 2))
    [[0, 2], [1, 3]]
    """
    _, group_of_row, sizes = np.unique(
        as_labels(groups, "groups"), return_inverse=True, return_counts=True
    )
    if len(sizes) < check_count(k, "k", 2):
        raise ValueError(f"{k} folds need at least {k} groups, but groups has {len(sizes)}")
    ties = np.random.default_rng(seed).random(len(sizes))
    fold_of_group, fold_sizes = np.empty(len(sizes), dtype=int), np.zeros(k)
    for group in np.lexsort((ties, -sizes)):  # the largest group left goes to the smallest fold
        fold_of_group[group] = fold = fold_sizes.argmin()
        fold_sizes[fold] += sizes[group]
    return folds_from_numbers(fold_of_group[group_of_row])


def leave_one_out(n: int) -> list[Fold]:
    """n folds, each of which tests one row."""
    return k_fold(n, n, shuffle=False)


def forward_folds(n: int, k: int = 5) -> list[Fold]:
    """For rows in time order: cut k + 1 runs, and test each but the first on all earlier rows.

    >>> [(train.tolist(), test.tolist()) for train, test in forward_folds(6, 2)]
    [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]
    """
    check_count(k, "k", 1, check_count(n, "n", 2) - 1)
    return [(np.arange(test[0]), test) for test in np.array_split(np.arange(n), k + 1)[1:]]


def folds_from_numbers(fold_of_row: Data) -> list[Fold]:
    """The folds that a column of fold numbers or names describes, in sorted order."""
    fold_of_row = as_labels(fold_of_row, "fold_of_row")
    names = np.unique(fold_of_row)
    check_memory((len(names), len(fold_of_row)), "The folds' row numbers", "use fewer folds")
    return [(np.flatnonzero(fold_of_row != i), np.flatnonzero(fold_of_row == i)) for i in names]


def as_folds(
    folds: Folds, X: Data, y: Data, *, stratify: bool = False, groups: Data = None, seed: Seed = 0
) -> list[Fold]:
    """Checked (train, test) pairs, from pairs, a count, a function of y or a scikit-learn splitter.

    A count gives folds that keep `groups` together if there are any, and otherwise folds that are
    stratified if asked.
    """
    given = {"X": X, "y": y, "groups": groups}
    n = same_length(**{name: value for name, value in given.items() if value is not None})
    if isinstance(folds, Integral):
        k = check_count(folds, "folds", 2, n)
        if groups is not None:
            return group_k_fold(groups, k, seed=seed)
        return stratified_k_fold(y, k, seed=seed) if stratify else k_fold(n, k, seed=seed)
    if hasattr(folds, "get_n_splits"):
        pairs = folds.split(X, y, groups)  # type: ignore[union-attr]
    else:
        pairs = folds(y) if callable(folds) else folds
    try:
        checked = [(np.asarray(train), np.asarray(test)) for train, test in pairs]
    except (TypeError, ValueError):
        checked = []
    if not checked or any(rows.ndim != 1 for fold in checked for rows in fold):
        raise ValueError(
            "folds must be a whole number or a list of (train, test) row numbers; "
            "put a single split in a list, as in [holdout_split(n)]"
        )
    for train, test in checked:
        _check_fold(train, test, n, groups)
    return checked


def _check_fold(train: Array, test: Array, n: int, groups: Data) -> None:
    for rows in (train, test):
        if len(rows) == 0 or rows.dtype.kind not in "iu":
            raise ValueError("Each fold needs some row numbers to train on, and some to test on")
        if rows.min() < 0 or rows.max() >= n:
            raise ValueError(
                f"The folds name rows {rows.min()} to {rows.max()}, but X has {n} rows; "
                "they were made for other data. Pass a count, such as folds=5, to have them made"
            )
    if len(shared := test[np.isin(test, train)]):
        raise ValueError(f"Row {shared[0]} is in both the training and the test part of a fold")
    if groups is not None and np.isin(np.asarray(groups)[test], np.asarray(groups)[train]).any():
        raise ValueError("A group is in both parts of a fold; make the folds with group_k_fold")


def _shuffled_within_classes(y: Data, seed: Seed, name: str = "y") -> Array:
    """Row numbers, class after class, in random order within each."""
    labels = as_labels(y, name)
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        raise ValueError(f"Stratifying needs classes, but {name} has fractions; do not stratify")
    class_of_row = np.unique(labels, return_inverse=True)[1]
    return np.lexsort((np.random.default_rng(seed).random(len(labels)), class_of_row))
