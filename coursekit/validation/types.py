"""The names of what goes into the library and comes out of it."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Data: TypeAlias = Any  # what a caller may pass: an array, a list, a Series or a DataFrame
Matrix: TypeAlias = Any  # a two-dimensional array, dense or sparse
Seed: TypeAlias = int | np.random.Generator | None


def is_sparse(X: Data) -> bool:
    """Whether X is a scipy sparse matrix, found without importing scipy."""
    return hasattr(X, "tocsr")
