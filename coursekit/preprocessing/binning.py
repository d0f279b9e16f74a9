"""From numbers to categories."""

import itertools

import numpy as np
import pandas as pd

from coursekit.preprocessing.tables import (
    Columns,
    Recoder,
    choose_columns,
    numbers,
    numeric_columns,
)
from coursekit.validation import Array, Data, check_choice, check_count


def equal_width_cuts(x: Array, k: int) -> Array:
    """The k − 1 boundaries that cut the range of x into k equal lengths.

    >>> equal_width_cuts(np.array([0, 1, 2, 3, 40]), 4)
    array([10., 20., 30.])
    """
    cuts = x.min() + (x.max() - x.min()) * np.arange(1, k) / k
    return np.unique(cuts[cuts > x.min()])  # a constant x has one bin


def equal_count_cuts(x: Array, k: int) -> Array:
    """Boundaries at the quantiles 1/k, 2/k, … Equal values share a bin, so ties leave fewer bins.

    >>> equal_count_cuts(np.array([0, 1, 2, 3, 40]), 4)
    array([1., 2., 3.])
    """
    cuts = np.quantile(x, np.arange(1, k) / k)
    # A cut at the minimum would have nothing below it: move it up to the next value.
    above = x[x > x.min()]
    return np.unique(np.where(cuts > x.min(), cuts, above.min())) if len(above) else cuts[:0]


def bin_numbers(x: Array, cuts: Array) -> Array:
    """Each value's bin, from 0. A value on a boundary goes up, and the end bins have no limit."""
    return np.searchsorted(cuts, x, side="right")


def bin_names(cuts: Array) -> list[str]:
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

    >>> Binner(2).fit([[1], [2], [4], [90]]).transform([[-5], [3]]).tolist()
    [['[-inf, 3)'], ['[3, inf)']]
    """

    def __init__(self, n_bins: int = 10, *, equal: str = "count", columns: Columns = None) -> None:
        self.n_bins, self.equal, self.columns = n_bins, equal, columns

    def _learn(self, table: pd.DataFrame, y: Data) -> None:
        k = check_count(self.n_bins, "n_bins")
        check_choice(self.equal, "equal", CUTS)
        wanted = numeric_columns if self.columns is None else self.columns
        self.columns_ = choose_columns(table, wanted)
        self.cuts_ = {}
        for name in self.columns_:
            x = numbers(table[name])
            known = x[~np.isnan(x)]
            self.cuts_[name] = CUTS[self.equal](known, k) if len(known) else known

    def _recode(self, column: pd.Series) -> list[Data]:
        x, cuts = numbers(column), self.cuts_[column.name]
        codes = np.where(np.isnan(x), -1, bin_numbers(x, cuts))
        return [pd.Categorical.from_codes(codes, bin_names(cuts), ordered=True)]
