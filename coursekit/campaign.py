"""A first model, made by counting, and the profit of acting on its predictions."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import pandas as pd

from coursekit.base import Classifier
from coursekit.preprocessing.levels import as_levels, count_levels, level_positions
from coursekit.preprocessing.steps import TableReader
from coursekit.preprocessing.tables import Kind, as_table, column_kinds
from coursekit.validation import (
    Array,
    Data,
    as_flags,
    as_vector,
    check_positive,
    checked,
    same_length,
    two_classes,
)


def _check_groups(groups: Data, responded: Data) -> dict[str, Any]:
    table = as_table(groups, name="groups").reset_index(drop=True)
    same_length(groups=table, responded=responded)
    levels = pd.DataFrame({name: as_levels(column) for name, column in table.items()})
    flags = pd.Series(as_flags(responded, "responded"))
    return {"groups": levels.infer_objects(), "responded": flags}


@checked(_check_groups)
def rate_table(groups: pd.DataFrame, responded: Data) -> pd.DataFrame:
    """For each combination of values in `groups`: how many rows have it, and how many responded."""
    by_group = responded.groupby([groups[feature] for feature in groups], dropna=False)
    people = by_group.size()
    responders = by_group.sum()
    # The estimate of P(response | group) is the share of the group that responded.
    rate = responders / people
    return pd.DataFrame({"people": people, "responders": responders, "rate": rate})


class GroupRates(TableReader, Classifier):
    """Predict that a case will respond as often as the training cases that look just like it.

    Rows with the same values in all of X's columns form a group, and a missing value counts as a
    value. `table_` has each group's rate. A group never seen gets the overall `base_rate_`.

    >>> model = GroupRates().fit([["a"], ["a"], ["b"], ["b"]], [1, 0, 0, 0])
    >>> model.predict_proba([["a"], ["b"], ["new"]])[:, 1]
    array([0.5 , 0.  , 0.25])
    """

    _two_classes_only = True

    def fit(self, X: Data, y: Data) -> Self:
        groups = self._training_table(X)
        self.classes_, responded = two_classes(y)
        same_length(X=groups, y=responded)
        self.table_ = rate_table(groups, responded)
        self.base_rate_ = float(responded.mean())
        return self

    def predict_proba(self, X: Data) -> Array:
        """A row per case: the probabilities of `classes_[0]` and of `classes_[1]`."""
        groups = self._query_table(X)
        seen, asked = [], []  # each feature's values, as positions among its training levels
        for j, (_, column) in enumerate(groups.items()):
            values = self.table_.index.get_level_values(j).to_series()
            levels = list(count_levels(values))
            seen.append(level_positions(values, levels).tolist())
            asked.append(level_positions(column, levels).tolist())
        rates = dict(zip(zip(*seen), self.table_["rate"]))
        p = np.array([rates.get(group, self.base_rate_) for group in zip(*asked)])
        return np.column_stack([1 - p, p])

    def _decide_kinds(self, table: pd.DataFrame) -> dict[Hashable, Kind]:
        kinds = column_kinds(table)
        return {name: Kind.OTHER if kinds[name] is Kind.OTHER else Kind.CODES for name in table}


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
