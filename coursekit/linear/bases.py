"""Basis functions: new columns φ(x), so that a model linear in its weights can bend."""

from collections import Counter
from itertools import combinations_with_replacement
from math import comb
from typing import Self

import numpy as np

from coursekit.base import Transformer
from coursekit.kernels import rbf_kernel, squared_distances
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_matrix,
    check_count,
    check_memory,
    check_positive,
)


class PolynomialBasis(Transformer):
    """Every product of up to `degree` columns, lowest degree first. The model adds the constant.

    High powers of large numbers are nearly collinear, so standardise X first.

    >>> PolynomialBasis(degree=2).fit_transform([[2, 3]])
    array([[2., 3., 4., 6., 9.]])
    """

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def fit(self, X: Data, y: Data = None) -> Self:
        degree, X = check_count(self.degree, "degree"), self._training_matrix(X)
        n, d = X.shape
        check_memory((n, comb(d + degree, degree) - 1), "The polynomial basis", "lower the degree")
        for j, column in enumerate(X.T):
            if _powers_collapse(column, degree):
                raise ValueError(
                    f"Powers up to {degree} of column {(self._columns or range(d))[j]!r} are too "
                    "ill-conditioned: it is so far from 0 that rounding error would hide the "
                    "curve. Standardise X first"
                )
        self.terms_ = [
            list(term)
            for size in range(1, degree + 1)
            for term in combinations_with_replacement(range(d), size)
        ]
        return self

    def transform(self, X: Data) -> Array:
        X = self._query_matrix(X)
        check_memory((len(X), len(self.terms_)), "The polynomial basis")
        with np.errstate(over="ignore", invalid="ignore"):
            products = np.column_stack([X[:, term].prod(axis=1) for term in self.terms_])
        if not np.isfinite(products).all():
            raise ValueError("The powers of X are too large for a float; standardise X first")
        return products

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """Each product by name, such as `age^2 bmi`."""
        names = self._names_in(input_features)
        products = [
            " ".join(names[j] + f"^{power}" * (power > 1) for j, power in Counter(term).items())
            for term in self.terms_
        ]
        return np.array(products, dtype=object)


def _powers_collapse(column: Array, degree: int) -> bool:
    """Whether, far from 0, the highest power differs from a mix of lower ones only by rounding.

    On an interval of length L, the nearest lower polynomial is within 2 (L/4)ᵏ of xᵏ.
    """
    length, size = np.ptp(column), np.abs(column).max()
    if not 0 < length < size / 2:
        return False
    power = min(degree, len(np.unique(column)) - 1)
    return bool(power > 1 and 2 * (length / size / 4) ** power < 1e-14)


class RBFBasis(Transformer):
    """A bump around each centre c: φ(x) = exp(−‖x − c‖² / 2h²), where h is the `bandwidth`.

    `centres` is a table with a row per centre, or a count. That many are spread evenly over a
    single feature, or drawn from the distinct training rows if there are several features. The
    default bandwidth is the mean distance from a centre to the nearest other one.

    >>> RBFBasis(centres=[[1], [2], [4]], bandwidth=1).fit_transform([[2]]).round(3)
    array([[0.607, 1.   , 0.135]])
    """

    def __init__(
        self, centres: Data = 10, bandwidth: float | None = None, *, seed: Seed = 0
    ) -> None:
        self.centres = centres
        self.bandwidth = bandwidth
        self.seed = seed

    def fit(self, X: Data, y: Data = None) -> Self:
        self.centres_ = self._place_centres(self._training_matrix(X))
        if self.bandwidth is not None:
            self.bandwidth_ = check_positive(self.bandwidth, "bandwidth")
            return self
        distinct = np.unique(self.centres_, axis=0)
        if len(distinct) < 2:
            raise ValueError(
                "With only one distinct centre, RBFBasis needs to be given a bandwidth"
            )
        nearest_other = np.sort(squared_distances(distinct), axis=1)[:, 1]
        self.bandwidth_ = float(np.sqrt(nearest_other).mean())
        return self

    def transform(self, X: Data) -> Array:
        return rbf_kernel(self._query_matrix(X), self.centres_, gamma=1 / (2 * self.bandwidth_**2))

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """`rbf0`, `rbf1`, …, in the order of `centres_`."""
        self._names_in(input_features)
        return np.array([f"rbf{j}" for j in range(len(self.centres_))], dtype=object)

    def _place_centres(self, X: Array) -> Array:
        if np.ndim(self.centres):
            centres = as_matrix(self.centres, "centres")
            if centres.shape[1] != X.shape[1]:
                raise ValueError(f"centres has {centres.shape[1]} columns, and X has {X.shape[1]}")
            return centres.copy()
        if X.shape[1] == 1:
            return np.linspace(X.min(), X.max(), check_count(self.centres, "centres"))[:, None]
        rows = np.unique(X, axis=0)
        if (count := check_count(self.centres, "centres")) > len(rows):
            raise ValueError(
                f"X has only {len(rows)} distinct rows (n_samples={len(X)}) to put {count} centres "
                "on; ask for fewer centres"
            )
        return np.random.default_rng(self.seed).choice(rows, count, replace=False)
