"""Ways of dividing rows into those that train and those that test."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_classes,
    as_keys,
    check_between,
    check_count,
    check_memory,
    checked,
    same_length,
)
from coursekit.validation.arrays import one_per_row

Fold: TypeAlias = tuple[Array, Array]  # the row numbers that train, and those that test
Folds: TypeAlias = Any  # a count, a list of folds, a function of y or a scikit-learn splitter


def holdout_split(
    n: int, test_share: float = 0.3, *, seed: Seed = 0, stratify: Data = None
) -> Fold:
    """One random (train, test) split. Pass labels as `stratify` to keep each class's share.

    >>> train, test = holdout_split(10, test_share=0.3)
    >>> len(train), len(test)
    (7, 3)
    """
    n = check_count(n, "n", 2)
    test_share = check_between(test_share, "test_share", 0, 1, ends=False)
    rng = np.random.default_rng(seed)
    if stratify is None:
        order = rng.permutation(n)
    else:
        _, y = as_classes(stratify, "stratify", many=True)
        if len(y) != n:
            raise ValueError(f"stratify has {len(y)} labels for {n} rows")
        order = np.lexsort((rng.random(n), y))  # class after class, shuffled within each
    size = min(max(round(n * test_share), 1), n - 1)
    is_test = np.zeros(n, dtype=bool)
    is_test[order[(2 * np.arange(size) + 1) * n // (2 * size)]] = True  # evenly spaced picks
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def _check_k_fold(n: int, k: int) -> dict[str, int]:
    n = check_count(n, "n", 2)
    k = check_count(k, "k", 2, n)
    check_memory((k, n), "The folds' row numbers", "use fewer folds")
    return {"n": n, "k": k}


@checked(_check_k_fold)
def k_fold(n: int, k: int = 5, *, seed: Seed = 0, shuffle: bool = True) -> list[Fold]:
    """k (train, test) pairs in which each of n rows is tested exactly once.

    >>> [test.tolist() for train, test in k_fold(10, 3, shuffle=False)]
    [[0, 1, 2, 3], [4, 5, 6], [7, 8, 9]]
    """
    rows = np.arange(n)
    fold = rows * k // n  # each row's fold: 0, 0, …, 1, 1, …, in k runs of nearly equal length
    if shuffle:
        fold = np.random.default_rng(seed).permutation(fold)
    return [(rows[fold != i], rows[fold == i]) for i in range(k)]


def _check_classes(y: Data, k: int) -> dict[str, Any]:
    _, y = as_classes(y, many=True)
    return {"y": y, "k": _check_k_fold(len(y), k)["k"]}


@checked(_check_classes)
def stratified_k_fold(y: Data, k: int = 5, *, seed: Seed = 0) -> list[Fold]:
    """k folds that share out each class as evenly as can be.

    >>> y = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1])
    >>> [int(y[test].sum()) for train, test in stratified_k_fold(y, 3)]
    [1, 1, 1]
    """
    rows = np.arange(len(y))
    luck = np.random.default_rng(seed).random(len(y))
    deck = np.lexsort((luck, y))  # the rows sorted by class, and by luck within a class
    fold = np.zeros(len(y), dtype=int)
    for place, row in enumerate(deck):
        fold[row] = place % k  # deal them out like cards
    return [(rows[fold != i], rows[fold == i]) for i in range(k)]


def group_k_fold(groups: Data, k: int = 5, *, seed: Seed = 0) -> list[Fold]:
    """k folds of nearly equal size that never part the rows of a group, such as one patient's.

    >>> sorted(test.tolist() for train, test in group_k_fold(["a", "b", "a", "c"], 2))
    [[0, 2], [1, 3]]
    """
    group_of_row, k = _numbered(groups, "groups"), check_count(k, "k", 2)
    sizes = np.bincount(group_of_row)
    if len(sizes) < k:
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
    n = check_count(n, "n", 2)
    k = check_count(k, "k", 1, n - 1)
    return [(np.arange(test[0]), test) for test in np.array_split(np.arange(n), k + 1)[1:]]


def folds_from_numbers(fold_of_row: Data) -> list[Fold]:
    """The folds that a column of fold numbers or names describes, in sorted order."""
    fold = _numbered(fold_of_row, "fold_of_row")
    k = fold.max() + 1
    check_memory((k, len(fold)), "The folds' row numbers", "use fewer folds")
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(k)]


def as_folds(
    folds: Folds, X: Data, y: Data, *, stratify: bool = False, groups: Data = None, seed: Seed = 0
) -> list[Fold]:
    """Checked (train, test) pairs, from pairs, a count, a function of y or a scikit-learn splitter.

    A count gives folds that keep `groups` together if there are any, and otherwise folds that are
    stratified if asked.
    """
    given = {"X": X, "y": y, "groups": groups}
    n = same_length(**{name: value for name, value in given.items() if value is not None})
    if n < 2:
        raise ValueError(
            f"Folds need at least two rows, but there is {'one sample' if n else 'none'}"
        )
    groups = None if groups is None else _numbered(groups, "groups")
    if isinstance(folds, Integral):
        k = check_count(folds, "folds", 2, n)
        if groups is not None:
            return group_k_fold(groups, k, seed=seed)
        return stratified_k_fold(y, k, seed=seed) if stratify else k_fold(n, k, seed=seed)
    if hasattr(folds, "get_n_splits"):
        pairs = folds.split(X, y, groups)
    else:
        pairs = folds(y) if callable(folds) else folds
    try:
        made = [(np.asarray(train), np.asarray(test)) for train, test in pairs]
    except (TypeError, ValueError):
        made = []
    if not made or any(rows.ndim != 1 for fold in made for rows in fold):
        raise ValueError(
            "folds must be a whole number or a list of (train, test) row numbers; "
            "put a single split in a list, as in [holdout_split(n)]"
        )
    for train, test in made:
        _check_fold(train, test, n, groups)
    return made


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
    if groups is not None and np.isin(groups[test], groups[train]).any():
        raise ValueError("A group is in both parts of a fold; make the folds with group_k_fold")


def _numbered(keys: Data, name: str) -> Array:
    """Each row's key as 0, 1, … in sorted order. Keys that differ only in type are one."""
    import pandas as pd

    column = one_per_row(np.asarray(keys, dtype=object), name)
    numbers, _ = pd.factorize(as_keys(column, f"In {name}, the key"), sort=True)
    if numbers.min() < 0:
        raise ValueError(
            f"{name} is missing for {np.sum(numbers < 0):,} of the rows; fill it in first"
        )
    return numbers
