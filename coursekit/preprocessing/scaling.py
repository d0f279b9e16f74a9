"""Steps that change the scale of numbers. Text and missing values pass through."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np
import pandas as pd

from coursekit.numerics import with_values
from coursekit.preprocessing.steps import TableTransformer
from coursekit.preprocessing.tables import Columns, Kind, like, numbers
from coursekit.validation import (
    Array,
    Data,
    Matrix,
    as_matrix,
    as_vector,
    check_positive,
    is_sparse,
)


def _at_any_scale(
    moments: Callable[[Array], tuple[Array, Array]],
) -> Callable[[Data], tuple[Array, Array]]:
    """Move and rescale the columns that floats cannot sum or square, and undo that afterwards."""

    @functools.wraps(moments)
    def safely(X: Data) -> tuple[Array, Array]:
        X = _as_floats(X)
        low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
        if not (awkward := _is_awkward(low, high)).any():
            return moments(X)
        constant = _is_constant(low, high)
        origin = np.where(awkward, high, 0.0)
        unit = np.where(awkward & ~constant, high / 2 - low / 2, 1.0)
        mean, scale = moments(np.where(constant, 0.0, (X - origin) / unit))
        return origin + unit * mean, unit * scale

    return safely


@_at_any_scale
def mean_and_scale(X: Array) -> tuple[Array, Array]:
    """Each column's mean and standard deviation, without its missing values.

    A constant column gets the scale 1, so that its z-scores are 0.

    >>> mean_and_scale(np.array([[1.0, 0.1], [5.0, 0.1]]))
    (array([3. , 0.1]), array([2., 1.]))
    """
    # μⱼ = Σᵢ xᵢⱼ / n
    mean = np.nanmean(X, axis=0)
    # σⱼ² = Σᵢ (xᵢⱼ − μⱼ)² / n
    sd = np.sqrt(np.nanmean((X - mean) ** 2, axis=0))
    return mean, np.where(sd > 0, sd, 1.0)


def skewness(X: Array) -> Array:
    """Each column's mean cubed z-score: 0 if it is symmetric, positive for a long right tail."""
    X = _as_floats(X)
    mean, scale = mean_and_scale(X)
    z = (X - mean) / scale
    return np.nanmean(z * z * z, axis=0)


def signed_log(x: Array) -> Array:
    """log(1 + x), mirrored for negative x. Zero stays zero.

    >>> signed_log(np.array([-9.0, 0.0, 9.0])).round(3)
    array([-2.303,  0.   ,  2.303])
    """
    x = np.multiply(x, 1, dtype=float)  # in full width, and a table stays a table
    return np.sign(x) * np.log1p(np.abs(x))


def _is_indicator(X: Array) -> Array:
    """Whether each column holds only 0, 1 and missing values."""
    return ((X == 0) | (X == 1) | np.isnan(X)).all(axis=0)


def _refuse_lost_digits(whole: Array, name: Hashable) -> None:
    """Beyond 2⁵³ floats skip whole numbers, which matters if the values are close together."""
    low, high = (int(whole.min()), int(whole.max())) if len(whole) else (0, 0)
    size = max(-low, high)
    if size > 2**53 and 0 < high - low < 1e6 * np.spacing(float(size)):
        raise ValueError(
            f"The column {name!r} holds whole numbers so large that floats lose the differences "
            "between them; subtract its minimum first"
        )


class _Scaler(TableTransformer):
    """Applies one array formula to the numeric columns, or to `columns`."""

    columns: Columns
    columns_: list[Hashable]
    _settles: tuple[str, ...] = ()

    def fit(self, X: Data, y: Data = None) -> Self:
        if self._is_plain_matrix(X):
            matrix = self._as_matrix(X)
            self._note_columns(matrix)
            if not is_sparse(X) and X.dtype.kind in "iu":
                for j, column in enumerate(np.asarray(X).T):
                    _refuse_lost_digits(column, j)
            self.columns_, self._kinds = self._names, dict.fromkeys(self._names, Kind.NUMBERS)
        else:
            table = self._training_table(X)
            self.columns_ = self._columns_of_numbers(table, self.columns)
            matrix = self._block(table)
            for name in self.columns_:
                if table[name].dtype.kind in "iu":
                    _refuse_lost_digits(table[name].dropna().to_numpy(), name)
        if not is_sparse(matrix) and (unknown := np.isnan(matrix).all(axis=0)).any():
            matrix = np.where(unknown, 0.0, matrix)  # nothing to learn from: leave it as it is
        self._learn(matrix)
        return self

    def transform(self, X: Data) -> Data:
        self._require_fit()
        if self._is_plain_matrix(X) and self.columns_ == self._names:
            return self._apply(self._query_matrix(X))
        table = self._query_table(X)
        scaled = self._apply(self._block(table))
        if self.columns_ == self._names:
            return like(X, pd.DataFrame(scaled, index=table.index, columns=table.columns))
        columns = dict(table.reset_index(drop=True).items()) | dict(zip(self.columns_, scaled.T))
        return like(X, pd.DataFrame(columns).set_axis(table.index))

    def _is_plain_matrix(self, X: Data) -> bool:
        numeric_array = isinstance(X, np.ndarray) and X.dtype.kind in "biuf"
        return self.columns is None and (numeric_array or is_sparse(X))

    def _block(self, table: pd.DataFrame) -> Array:
        block = [numbers(table[name]) for name in self.columns_]
        return np.reshape(block, (len(block), len(table))).T

    def _learn(self, X: Matrix) -> None:
        raise NotImplementedError

    def _apply(self, X: Matrix) -> Matrix:
        raise NotImplementedError


class Standardizer(_Scaler):
    """z = (x − μ) / σ, with the μ and σ of the training rows (`mean_` and `scale_`).

    `center=False` only divides, which keeps zeros zero and a sparse matrix sparse.
    `skip_indicators` leaves 0/1 columns as they are.

    >>> Standardizer().fit([[1], [5]]).transform([[3], [9]])
    array([[0.],
           [3.]])
    """

    _accepts_sparse = True

    def __init__(
        self, columns: Columns = None, *, center: bool = True, skip_indicators: bool = False
    ) -> None:
        self.columns, self.center, self.skip_indicators = columns, center, skip_indicators

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self.center or self.columns is not None
        return tags

    def _learn(self, X: Matrix) -> None:
        self._refuse_to_fill(X)
        self.mean_, self.scale_ = _sparse_mean_and_scale(X) if is_sparse(X) else mean_and_scale(X)
        if self.skip_indicators:
            skipped = _sparse_is_indicator(X) if is_sparse(X) else _is_indicator(X)
            self.mean_[skipped], self.scale_[skipped] = 0.0, 1.0

    def _apply(self, X: Matrix) -> Matrix:
        self._refuse_to_fill(X)
        if is_sparse(X):
            return with_values(X, X.data / self.scale_[X.indices])
        return (X - self.mean_ if self.center else X) / self.scale_

    def _refuse_to_fill(self, X: Matrix) -> None:
        if self.center and is_sparse(X):
            raise ValueError(
                "Subtracting the mean would fill in every zero of a sparse matrix; "
                "use Standardizer(center=False), or pass X.toarray()"
            )


class RangeScaler(_Scaler):
    """(x − min) / (max − min), so that the training rows run from 0 to 1. Others may not."""

    _settles = ("sparse",)

    def __init__(self, columns: Columns = None) -> None:
        self.columns = columns

    def _learn(self, X: Array) -> None:
        self.low_, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
        self.range_ = np.where(_is_constant(self.low_, high), 1.0, high - self.low_)

    def _apply(self, X: Array) -> Array:
        return (X - self.low_) / self.range_


class LogTransformer(_Scaler):
    """x ↦ log(1 + x), which shortens a long right tail and keeps zeros zero.

    With `min_skew`, only columns at least that skewed in the training rows are changed, and never
    0/1 columns; `logged_` says which. Negative values are mirrored, as in `signed_log`.
    """

    _accepts_sparse = True

    def __init__(self, columns: Columns = None, *, min_skew: float | None = None) -> None:
        self.columns, self.min_skew = columns, min_skew

    def _learn(self, X: Matrix) -> None:
        self.logged_ = np.ones(X.shape[1], dtype=bool)
        if self.min_skew is not None:
            least = check_positive(self.min_skew, "min_skew", zero=True)
            X = as_matrix(X) if is_sparse(X) else X
            self.logged_ = (skewness(X) >= least) & ~_is_indicator(X)

    def _apply(self, X: Matrix) -> Matrix:
        if is_sparse(X):
            return with_values(X, np.where(self.logged_[X.indices], signed_log(X.data), X.data))
        return np.where(self.logged_, signed_log(X), X)


def _as_floats(X: Data) -> Array:
    if np.ndim(X) == 1:
        return as_vector(X, "X", missing=True)
    return np.asarray(X, dtype=float) if np.shape(X)[1:] == (0,) else as_matrix(X, missing=True)


def _is_constant(low: Array, high: Array) -> Array:
    """Whether the ends differ by no more than rounding, as 0.1 + 0.2 and 0.3 do."""
    return high <= low + 2 * np.spacing(np.abs(low))


def _is_awkward(low: Array, high: Array) -> Array:
    """Whether squares would overflow or vanish, or a sum would lose the differences."""
    size = np.maximum(np.abs(low), np.abs(high))
    return (size > 0) & ((size > 1e100) | (size < 1e-100) | (high - 1e-6 * size < low))


def _sparse_mean_and_scale(X: Matrix) -> tuple[Array, Array]:
    n, d = X.shape
    awkward = _is_awkward(X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel())
    entries = np.where(awkward[X.indices], 0.0, X.data)
    mean = np.bincount(X.indices, entries, d) / n
    zeros = n - np.bincount(X.indices, minlength=d)
    squares = np.bincount(X.indices, (entries - mean[X.indices]) ** 2, d) + zeros * mean**2
    sd = np.sqrt(squares / n)
    if awkward.any():
        mean[awkward], sd[awkward] = mean_and_scale(X[:, np.flatnonzero(awkward)])
    return mean, np.where(sd > 0, sd, 1.0)


def _sparse_is_indicator(X: Matrix) -> Array:
    return np.bincount(X.indices, (X.data != 0) & (X.data != 1), X.shape[1]) == 0
