"""Replacing a category by the mean of the target in it."""

from typing import Any

import numpy as np
import pandas as pd

from coursekit.folds import k_fold
from coursekit.preprocessing.levels import count_levels, level_positions
from coursekit.preprocessing.tables import Columns, Recoder, choose_columns, like, text_columns
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    as_vector,
    check_count,
    check_positive,
    same_length,
    two_classes,
)


def target_means(column: pd.Series, y: Array, smoothing: float = 0.0) -> dict[Any, float]:
    """The mean of y at each level, as if the level had `smoothing` more rows at the overall mean.

    >>> target_means(pd.Series(["a", "a", "b"]), np.array([1.0, 3.0, 8.0]), smoothing=1)
    {'a': 2.666..., 'b': 6.0}
    """
    levels = list(count_levels(column))
    level_of_row = level_positions(column, levels)
    rows, total = np.bincount(level_of_row), np.bincount(level_of_row, weights=y)
    # (Σ y + m ȳ) / (rows + m)
    means = (total + smoothing * y.mean()) / (rows + smoothing)
    return dict(zip(levels, means.tolist()))


class TargetEncoder(Recoder):
    """Replaces each level of a text column by its `target_means` in the training rows.

    A new level gets the training mean, `mean_`. With two classes in y, the mean is the share of
    the later one. A model that is trained on means which include each row's own label learns to
    trust them too much. So `fit_transform`, which a Pipeline calls, encodes each of `folds` parts
    of the training rows from the other parts. `folds=None` switches that off.

    >>> TargetEncoder(smoothing=0).fit([["a"], ["a"], ["b"]], [1, 3, 8]).transform([["a"], ["z"]])
    array([[2.],
           [4.]])
    """

    def __init__(
        self,
        columns: Columns = None,
        *,
        smoothing: float = 10.0,
        folds: int | None = 5,
        seed: Seed = 0,
    ) -> None:
        self.columns, self.smoothing, self.folds, self.seed = columns, smoothing, folds, seed

    def fit_transform(self, X: Data, y: Data = None) -> Data:
        self.fit(X, y)
        if self.folds is None:
            return self.transform(X)
        target = _as_target(y)
        if len(target) < 2:
            raise ValueError("One row cannot be encoded from other rows; use folds=None")
        k = min(check_count(self.folds, "folds", 2), len(target))
        folds = k_fold(len(target), k, seed=self.seed)

        def out_of_fold(column: pd.Series) -> list[Data]:
            encoded = np.empty(len(column))
            for others, own in folds:
                means = target_means(column.iloc[others], target[others], self.smoothing)
                encoded[own] = _look_up(column.iloc[own], means, target[others].mean())
            return [encoded]

        return like(X, self._rebuild(self._query_table(X), out_of_fold))

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        smoothing, target = check_positive(self.smoothing, "smoothing", zero=True), _as_target(y)
        same_length(X=table, y=target)
        wanted = text_columns if self.columns is None else self.columns
        self.columns_ = choose_columns(table, wanted)
        self.mean_ = float(target.mean())
        self.means_ = {name: target_means(table[name], target, smoothing) for name in self.columns_}

    def _recode(self, column: pd.Series) -> list[Data]:
        return [_look_up(column, self.means_[column.name], self.mean_)]


def _look_up(column: pd.Series, means: dict[Any, float], default: float) -> Array:
    return np.array([*means.values(), default])[level_positions(column, list(means))]


def _as_target(y: Data) -> Array:
    if y is None:
        raise ValueError("TargetEncoder learns from the target: call fit(X, y)")
    labels = as_labels(y)
    return as_vector(labels if labels.dtype.kind in "biuf" else two_classes(labels)[1])
