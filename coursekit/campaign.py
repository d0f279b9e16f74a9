"""A first model, made by counting, and the profit of acting on its predictions."""

from typing import Self

import numpy as np
import pandas as pd

from coursekit.base import Classifier
from coursekit.validation import (
    Array,
    Data,
    as_flags,
    as_vector,
    check_positive,
    same_length,
    two_classes,
)


def rate_table(groups: pd.DataFrame, responded: Array) -> pd.DataFrame:
    """For each combination of values in `groups`: how many rows have it, and how many responded."""
    keys = [groups[name].to_numpy() for name in groups.columns]
    by_group = pd.Series(responded).groupby(keys, dropna=False)
    table = pd.DataFrame({"people": by_group.size(), "responders": by_group.sum()})
    # The estimate of P(response | group) is the share of the group that responded.
    table["rate"] = table["responders"] / table["people"]
    return table.rename_axis(list(groups.columns))


class GroupRates(Classifier):
    """Predict that a case will respond as often as the training cases that look just like it.

    Rows with the same values in all of X's columns form a group, and a missing value counts as a
    value. `table_` has each group's rate. A group never seen gets the overall `base_rate_`.

    >>> model = GroupRates().fit([["a"], ["a"], ["b"], ["b"]], [1, 0, 0, 0])
    >>> model.predict_proba([["a"], ["b"], ["new"]])[:, 1]
    array([0.5 , 0.  , 0.25])
    """

    _accepts_missing = True

    def fit(self, X: Data, y: Data) -> Self:
        groups = _as_table(X)
        self.classes_, responded = two_classes(y)
        same_length(X=groups, y=responded)
        self.table_ = rate_table(groups, responded)
        self.base_rate_ = float(responded.mean())
        return self

    def predict_proba(self, X: Data) -> Array:
        """A row per case: the probabilities of `classes_[0]` and of `classes_[1]`."""
        self._require_fit()
        groups, names = _as_table(X), list(self.table_.index.names)
        if not hasattr(X, "iloc") and groups.shape[1] == len(names):
            groups = groups.set_axis(names, axis=1)
        if absent := [name for name in names if name not in groups.columns]:
            raise ValueError(f"X lacks the column {absent[0]!r}, which it had in fit")
        seen = self.table_.index.to_frame(index=False)
        rates = dict(zip(_keys(seen), self.table_["rate"]))
        p = np.array([rates.get(key, self.base_rate_) for key in _keys(groups[names])])
        return np.column_stack([1 - p, p])

    def predict(self, X: Data) -> Array:
        """The likelier class. To decide whom to contact, use the probabilities instead."""
        likely = self.predict_proba(X)[:, 1] >= 0.5
        return self.classes_[likely.astype(int)]


def campaign_profit(responded: Data, contacted: Data, value: float, cost: float) -> float:
    """value × (responders contacted) − cost × (people contacted). Both lists hold 0s and 1s.

    >>> campaign_profit([1, 0, 1, 0], contacted=[1, 1, 0, 0], value=60, cost=8)
    44.0
    """
    responded, contacted = as_flags(responded, "responded"), as_flags(contacted, "contacted")
    same_length(responded=responded, contacted=contacted)
    return float(_gains(responded, value, cost)[contacted].sum())


def profit_curve(responded: Data, scores: Data, value: float, cost: float) -> Array:
    """The profit of contacting the k highest scores, for k = 0, 1, …, n.

    People with equal scores are taken in random order, and the curve is the expected profit.

    >>> profit_curve([1, 0, 1, 0], [0.9, 0.5, 0.5, 0.1], value=10, cost=1)
    array([ 0.,  9., 13., 17., 16.])
    """
    responded, scores = as_flags(responded, "responded"), as_vector(scores, "scores")
    same_length(responded=responded, scores=scores)
    _, rank, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    mean_gains = np.bincount(rank, _gains(responded, value, cost)) / sizes
    return np.append(0, np.repeat(mean_gains, sizes).cumsum())


def _gains(responded: Array, value: float, cost: float) -> Array:
    value, cost = check_positive(value, "value", zero=True), check_positive(cost, "cost", zero=True)
    return value * responded - cost


def _as_table(X: Data) -> pd.DataFrame:
    table = pd.DataFrame(X)
    if table.empty:
        raise ValueError(f"X is empty: its shape is {table.shape}")
    return table


def _keys(table: pd.DataFrame) -> list[tuple[object, ...]]:
    """Each row as a tuple. NaN is not equal to itself, so a missing value becomes None."""
    return list(map(tuple, table.to_numpy(dtype=object, na_value=None)))
