"""Decompositions that keep their digits whatever the columns' units, or say that they cannot.

Floats hold 16 digits. A system of equations with condition number 10ᵏ loses about k of them.
"""

from typing import NamedTuple

import numpy as np

from coursekit.validation import Array, Matrix

EPSILON = float(np.finfo(float).eps)
NEGLIGIBLE = 1e-11  # a singular value this much smaller than the largest counts as 0
MAX_CONDITION = 1e11  # leaves about five digits
FAR = 10  # a column whose mean is this many standard deviations from 0 is far from it
TINY = 1e-100  # keeps a curvature of exactly 0 from being divided by
ILL_CONDITIONED = (
    "X is too ill-conditioned: its columns are so nearly linearly related, or so different in "
    "size, that rounding error would decide the weights. Standardise X, before taking any powers; "
    "or use fewer columns, or a stronger penalty"
)


class Factors(NamedTuple):
    """X = U diag(s) Vᵀ diag(lengths), without the directions in which X does not vary."""

    U: Array
    s: Array
    V: Array
    lengths: Array
    dropped: float  # the largest singular value that was counted as 0
    misplaced: Array  # a mask of the columns that should have been standardised

    def solve(self, y: Array) -> Array:
        """The w that minimises ‖y − Xw‖²; the shortest such w if there are many."""
        scaled = self.V @ (self.U.T @ y / self.s)
        w = scaled / self.lengths
        if len(self.s) in (0, len(w)):
            return w
        self.check(alpha=0)
        if self._alike():
            rows = np.linalg.qr(self.V * self.lengths[:, None]).Q
            shortest = rows @ (rows.T @ w)  # the part of w that X can see
        elif decomposition := self.try_svd():
            U, s, V = decomposition
            shortest = V @ (U.T @ y / s)
        else:
            return w
        # Moving weight to a long column magnifies what was dropped, which may spoil the fit.
        growth = np.abs(shortest * self.lengths).max() - 2 * np.abs(scaled).max()
        return shortest if self.dropped * growth <= 1e-6 * np.abs(y).max() else w

    def spreads(self, combination: Array | None = None) -> Array:
        """√(cᵀ(XᵀX)⁻¹c) for a vector c, or for each single weight. NaN where X leaves c·w open."""
        if combination is None:
            along, size, units = self.V, np.ones(()), self.lengths
        else:
            scaled = combination / self.lengths
            along, size, units = scaled @ self.V, scaled @ scaled, np.ones(())
        determined = np.sum(along**2, axis=-1) >= size * (1 - 1e-10)
        return np.where(determined, np.linalg.norm(along / self.s, axis=-1) / units, np.nan)

    def svd(self) -> tuple[Array, Array, Array]:
        """U, s and V with X = U diag(s) Vᵀ, in X's own units."""
        if decomposition := self.try_svd():
            return decomposition
        raise ValueError(ILL_CONDITIONED)

    def _alike(self) -> bool:
        """Whether the columns that vary are of much the same size."""
        lengths = self.lengths[self.V.any(axis=1)]
        return bool(lengths.max() < 1e4 * lengths.min())

    def try_svd(self) -> tuple[Array, Array, Array] | None:
        """The same, or None if the columns' sizes are too different for it to be found."""
        B = self.lengths[:, None] * self.V * self.s  # X = U Bᵀ
        V, s, turn = np.linalg.svd(B, full_matrices=False)
        if len(s) and s[-1] < 1e-6 * s[0] and not self._alike():
            return self._graded_svd(B)
        return self.U @ turn.T, s, V

    def _graded_svd(self, B: Array) -> tuple[Array, Array, Array] | None:
        """The SVD by Jacobi's method, which alone gets the small singular values right."""
        from scipy.linalg.lapack import dgejsv

        s, V, turned, work, *_ = dgejsv(B, joba=2, jobr=0, jobp=0)
        s = s * (work[0] / work[1])
        # A rounding error in V is magnified by a long column of X. Mend V until XV = U diag(s).
        with np.errstate(all="ignore"):
            for _ in range(4):
                mend = (self.V / self.s) @ (turned * s - B.T @ V) / self.lengths[:, None]
                V = V + np.where(np.abs(mend) < 1e-12, mend, 0)
                if np.abs(B.T @ V / s - turned).max() < 100 * EPSILON / self.s[-1] + 1e-10:
                    return self.U @ turned, s, V
        return None

    def blurred(self, alpha: float) -> Array:
        """Which weights could depend on what was dropped, in a fit with the ridge penalty α.

        An exact relation between columns is a cliff in the singular values, and is harmless. High
        powers and wide bumps are a slope that runs down into the rounding error.
        """
        if not (self.dropped and len(self.s)):
            return np.zeros(len(self.lengths), dtype=bool)
        if not (decomposition := self.try_svd()):
            return self.dropped * np.abs(self.V / self.s).max(axis=1) > 1e-6
        _, s, V = decomposition
        with np.errstate(over="ignore"):
            magnified = np.abs(self.lengths[:, None] * V / (s + alpha / s)).max(axis=1)
        return self.dropped * magnified > 1e-6

    def check(self, alpha: float) -> None:
        """Refuse if rounding has hidden what standardising would have kept, as in powers of a year.

        Other smooth bases lose only wiggles too fine for a float, and still predict soundly.
        """
        if self.misplaced.any() and self.blurred(alpha)[self.misplaced].any():
            raise ValueError(ILL_CONDITIONED)


def factorise(X: Array, means: Array | None = None, total: float = 1) -> Factors:
    """The SVD of X with columns of unit length, so that their units do not decide its rank.

    `means` are what centring took from rows of this `total` weight; their rounding error remains.
    """
    lengths = column_lengths(X)
    varies = np.flatnonzero(X.any(axis=0))
    U, s, Vt = np.linalg.svd(X[:, varies] / lengths[varies], full_matrices=False)
    V = np.zeros((X.shape[1], len(s)))
    V[varies] = Vt.T
    keep = s > NEGLIGIBLE * s.max(initial=0)
    if means is None:  # once they are centred, only their sizes give powers of a year away
        misplaced = lengths / 1e12 > lengths[varies].min(initial=np.inf)
    else:
        offsets = np.sqrt(total) * np.abs(means) / lengths
        keep &= s > EPSILON * offsets @ np.abs(V)
        # A wide bump is also nearly constant, but is never above 1.
        misplaced = (offsets > FAR) & (np.abs(means) > 1) & X.any(axis=0)
    dropped = 0.0 if keep.all() else max(s[~keep].max(), EPSILON)
    return Factors(U[:, keep], s[keep], V[:, keep], lengths, dropped, misplaced)


def svd(X: Array) -> tuple[Array, Array, Array]:
    """U, s and V with X = U diag(s) Vᵀ, without the directions in which X does not vary."""
    return factorise(X).svd()


def column_lengths(X: Array) -> Array:
    """The length of each column, however large or small its numbers; 1 for a column of zeros."""
    largest = np.abs(X).max(axis=0)
    largest[largest == 0] = 1
    return largest * np.maximum(np.linalg.norm(X / largest, axis=0), 1)


def condition_number(G: Array) -> float:
    """That of a matrix such as XᵀX, once it is scaled to have ones on its diagonal."""
    if not (G.diagonal() > 0).all():
        return np.inf
    root = np.sqrt(G.diagonal())
    values = np.linalg.eigvalsh(G / root / root[:, None])
    return float(values[-1] / values[0]) if values[0] > 0 else np.inf


def check_squares(values: Matrix, name: str = "X") -> None:
    """Refuse numbers whose sum of squares would overflow."""
    if (largest := max(values.max(), -values.min())) > 1e150:
        raise ValueError(f"{name} holds {largest:.0e}, which is too large to square; rescale it")


def solve(H: Array, b: Array) -> Array:
    """The x with Hx = b. A trace more on H's diagonal lets columns be linearly related."""
    return np.linalg.solve(H + np.diag(1e-13 * H.diagonal() + TINY), b)
