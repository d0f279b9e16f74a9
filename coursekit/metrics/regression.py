"""Measures of predicted numbers, in the units of the target."""

import numpy as np

from coursekit.validation import Array, Data, as_vector, same_length


def rmse(y: Data, predicted: Data) -> float:
    """The root of the mean squared error.

    >>> rmse([0, 0], [1, 7])
    5.0
    """
    errors = _errors(y, predicted)
    _, power = np.frexp(np.abs(errors).max())  # in units of 2ᵖᵒʷᵉʳ, no square overflows
    return float(np.ldexp(np.sqrt(np.mean(np.ldexp(errors, -power) ** 2)), power))


def mae(y: Data, predicted: Data) -> float:
    """The mean absolute error.

    >>> mae([0, 0], [1, 7])
    4.0
    """
    return float(np.mean(np.abs(_errors(y, predicted))))


def _errors(y: Data, predicted: Data) -> Array:
    y, predicted = as_vector(y), as_vector(predicted, "predicted")
    same_length(y=y, predicted=predicted)
    return predicted - y
