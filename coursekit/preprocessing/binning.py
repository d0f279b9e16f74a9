"""From numbers to categories."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from coursekit.preprocessing.steps import Recoder
from coursekit.preprocessing.tables import Columns, numbers
from coursekit.validation import Array, Data, as_vector, check_choice, check_count, checked


def _known_values(x: Data, k: int) -> dict[str, Any]:
    x = as_vector(x, "x", missing=True)
    if np.isnan(x).all():
        raise ValueError("x has no known value to cut")
    return {"x": x[~np.isnan(x)], "k": check_count(k, "k")}


def _no_gaps(x: Data, cuts: Data) -> dict[str, Array]:
    x, cuts = np.asarray(x, dtype=float), np.asarray(cuts, dtype=float)
    if np.isnan(x).any():
        raise ValueError("x has a missing value, which is in no bin; fill it first, or use Binner")
    if not (np.diff(cuts) >= 0).all():
        raise ValueError("cuts must be in rising order")
    return {"x": x, "cuts": cuts}


@checked(_known_values)
def equal_width_cuts(x: Array, k: int) -> Array:
    """The k − 1 boundaries that cut the range of x into k equal lengths.

    >>> equal_width_cuts(np.array([0, 1, 2, 3, 40]), 4)
    array([10., 20., 30.])
    """
    low, high = x.min(), x.max()
    cuts = low + (high - low) * np.arange(1, k) / k
    return np.unique(cuts[cuts > low])  # a constant x has one bin


@checked(_known_values)
def equal_count_cuts(x: Array, k: int) -> Array:
    """Boundaries at the quantiles 1/k, 2/k, … Equal values share a bin, so ties leave fewer bins.

    >>> equal_count_cuts(np.array([0, 1, 2, 3, 40]), 4)
    array([1., 2., 3.])
    """
    low, high = x.min(), x.max()
    if low == high:
        return np.array([])  # a constant x has one bin
    cuts = np.quantile(x, np.arange(1, k) / k)
    # A cut at the lowest value would have nothing below it, so move it up to the next value.
    cuts[cuts == low] = x[x > low].min()
    return np.unique(cuts)


@checked(_no_gaps)
def bin_numbers(x: Array, cuts: Array) -> Array:
    """Each value's bin, from 0. A value on a boundary goes up, and the end bins have no limit."""
    return np.searchsorted(cuts, x, side="right")


def _bin_names(cuts: Array) -> list[str]:
    """Each bin as an interval, with enough digits to tell the boundaries apart."""
    for digits in range(6, 18):
        ends = ["-inf", *(f"{cut:.{digits}g}" for cut in cuts), "inf"]
        if len(set(ends)) == len(ends):
            break
    return [f"[{low}, {high})" for low, high in itertools.pairwise(ends)]


CUTS = {"width": equal_width_cuts, "count": equal_count_cuts}


class Binner(Recoder):
    """Replaces each number by the name of its bin. Missing values stay missing.

    `equal` is "count" or "width". The boundaries, `cuts_`, come from the training rows.
    `numbered` gives 0, 1, 2, … in place of the names, for a model that can use their order.

    >>> Binner(2).fit([[1], [2], [4], [90]]).transform([[-5], [3]]).tolist()
    [['[-inf, 3)'], ['[3, inf)']]
    """

    def __init__(
        self,
        n_bins: int = 10,
        *,
        equal: str = "count",
        columns: Columns = None,
        numbered: bool = False,
    ) -> None:
        self.n_bins, self.equal, self.columns, self.numbered = n_bins, equal, columns, numbered

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64"] if self.numbered else []
        return tags

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        k = check_count(self.n_bins, "n_bins")
        check_choice(self.equal, "equal", CUTS)
        self.columns_ = self._columns_of_numbers(table, self.columns)
        self.cuts_ = {}
        for name in self.columns_:
            x = numbers(table[name])
            known = x[~np.isnan(x)]
            self.cuts_[name] = CUTS[self.equal](known, k) if len(known) else known

    def _recode(self, column: pd.Series) -> list[Data]:
        x, cuts = numbers(column), self.cuts_[column.name]
        is_gap = np.isnan(x)
        bins = bin_numbers(np.where(is_gap, 0, x), cuts)
        if self.numbered:
            return [np.where(is_gap, np.nan, bins)]
        codes = np.where(is_gap, -1, bins)
        return [pd.Categorical.from_codes(codes, _bin_names(cuts), ordered=True)]
