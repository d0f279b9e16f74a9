"""Rows to learn from, rows to choose by, and rows to report on."""

import numpy as np

from coursekit.validation import Array, Seed, check_between, check_count


def three_way_split(
    n: int, validation_share: float = 0.2, *, test_share: float = 0.2, seed: Seed = 0
) -> tuple[Array, Array, Array]:
    """The row numbers of a random training, validation and test set.

    >>> [len(rows) for rows in three_way_split(10)]
    [6, 2, 2]
    """
    n = check_count(n, "n", 3)
    order = np.random.default_rng(seed).permutation(n)
    n_validation = round(n * check_between(validation_share, "validation_share", 0, 1))
    n_test = round(n * check_between(test_share, "test_share", 0, 1))
    if min(n_validation, n_test, n - n_validation - n_test) < 1:
        raise ValueError(f"Those shares of {n} rows leave one of the three sets empty")
    test, validation, train = np.split(order, [n_test, n_test + n_validation])
    return np.sort(train), np.sort(validation), np.sort(test)
