"""Replacing a category by the mean of the target in it."""

from typing import Any

import numpy as np
import pandas as pd

from coursekit.folds import k_fold
from coursekit.preprocessing.encoding import Encoder
from coursekit.preprocessing.levels import as_levels, count_levels, level_positions
from coursekit.preprocessing.tables import Columns, like
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_labels,
    as_vector,
    check_count,
    check_positive,
    checked,
    read_numerals,
    same_length,
    two_classes,
)


def _check_column(column: Data, y: Data, smoothing: float) -> dict[str, Any]:
    same_length(column=column, y=y)
    return {
        "column": as_levels(pd.Series(column)).astype(object),  # far quicker to loop over
        "y": as_vector(y),
        "smoothing": check_positive(smoothing, "smoothing", zero=True),
    }


@checked(_check_column)
def target_means(column: pd.Series, y: Array, smoothing: float = 0.0) -> dict[Any, float]:
    """The mean of y at each level, as if the level had `smoothing` more rows at the overall mean.

    >>> target_means(pd.Series(["a", "a", "b"]), np.array([1.0, 3.0, 8.0]), smoothing=1)
    {'a': 2.666..., 'b': 6.0}
    """
    m, overall_mean = smoothing, y.mean()
    n = count_levels(column)  # the rows at each level c
    total = dict.fromkeys(n, 0.0)  # the sum of y in those rows, which is n_c ȳ_c
    for c, target in zip(column, y):
        total[c] += target
    # (n_c ȳ_c + m ȳ) / (n_c + m)
    return {c: float((total[c] + m * overall_mean) / (n[c] + m)) for c in n}


class TargetEncoder(Encoder):
    """Replaces each level of a text column by its `target_means` in the training rows.

    A new level gets the training mean, `mean_`. With two classes in y, the mean is the share of
    the later one. A model that is trained on means which include each row's own label learns to
    trust them too much. So `fit_transform`, which a Pipeline calls, encodes each of `folds` parts
    of the training rows from the other parts. `folds=None` switches that off.

    >>> TargetEncoder(smoothing=0).fit([["a"], ["a"], ["b"]], [1, 3, 8]).transform([["a"], ["z"]])
    array([[2.],
           [4.]])
    """

    _needs_y = True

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
            raise ValueError("With one sample there are no other rows to use; set folds=None")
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
        self.columns_ = self._columns_of_categories(table)
        self.mean_ = float(target.mean())
        self.means_ = {name: target_means(table[name], target, smoothing) for name in self.columns_}

    def _recode(self, column: pd.Series) -> list[Data]:
        return [_look_up(column, self.means_[column.name], self.mean_)]


def _look_up(column: pd.Series, means: dict[Any, float], default: float) -> Array:
    return np.array([*means.values(), default])[level_positions(column, list(means))]


def _as_target(y: Data) -> Array:
    if y is None:
        raise ValueError(
            "TargetEncoder requires y to be passed, but the target y is None; call fit(X, y)"
        )
    labels = as_labels(y)
    if labels.dtype.kind != "U":
        return as_vector(labels)
    are_amounts = len(np.unique(labels)) > 2 and not np.isnan(read_numerals(labels)[0]).all()
    return as_vector(labels if are_amounts else two_classes(labels)[1])
