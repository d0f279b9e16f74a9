"""Some of the rows of a table."""

import numpy as np

from coursekit.validation.arrays import same_length
from coursekit.validation.numerals import WITH_GAPS, numerals_with_gaps
from coursekit.validation.types import Data, is_sparse


def take_rows(X: Data, rows: Data) -> Data:
    """Rows of an array, table, sparse matrix or list, by position or by a mask, in the same type.

    The blank that shows a column of text to be numbers may be in other rows. So the part of a
    DataFrame names such columns in its `attrs`, for the preprocessing steps to read.

    >>> take_rows(["good film", "bad film", "no plot"], [2, 0])
    ['no plot', 'good film']
    """
    if X is None:
        return None
    rows = np.asarray(rows)
    if rows.dtype == bool:
        same_length(X=X, rows=rows)
        rows = np.flatnonzero(rows)
    elif rows.size == 0:
        rows = rows.astype(int)
    if hasattr(X, "iloc"):
        part = X.iloc[rows]
        if X.ndim == 2 and (names := numerals_with_gaps(X)):
            part.attrs = {**X.attrs, WITH_GAPS: names}
        return part
    if is_sparse(X):
        return X.tocsr()[rows]
    if hasattr(X, "shape"):
        return X[rows]
    return np.asarray(X)[rows] if hasattr(X, "__array__") else [X[row] for row in rows]
