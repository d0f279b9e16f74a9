"""Input checks, shared by every algorithm. Each returns its input in the form the code needs.

What they return may share memory with the caller's data, so never write into it.
"""

from collections.abc import Collection
from math import inf, prod
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Data: TypeAlias = Any  # what a caller may pass: an array, a list, a Series or a DataFrame
Matrix: TypeAlias = Any  # a two-dimensional array, dense or sparse
Seed: TypeAlias = int | np.random.Generator | None

MAX_ARRAY_BYTES = 2 * 1024**3


def is_sparse(X: Data) -> bool:
    """Whether X is a scipy sparse matrix, found without importing scipy."""
    return hasattr(X, "tocsr")


def as_matrix(X: Data, name: str = "X", *, sparse: bool = False, missing: bool = False) -> Matrix:
    """X as floats, a row per example. `sparse` keeps sparse input sparse; `missing` allows NaN."""
    if is_sparse(X):
        if sparse:
            return _as_sparse(X, name)
        check_memory(X.shape, f"{name} as a dense array")
        X = X.toarray()
    matrix = _as_floats(X, name)
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} must be a table with a row per example, but its shape is {matrix.shape}; "
            f"for a single feature use np.reshape({name}, (-1, 1))"
        )
    if matrix.size == 0:
        raise ValueError(f"{name} is empty: its shape is {matrix.shape}")
    _refuse_non_finite(matrix, X, name, missing)
    return matrix


def as_vector(values: Data, name: str = "y", *, missing: bool = False) -> Array:
    """One float per example. A table with a single column counts."""
    vector = _flat(_as_floats(values, name), name)
    _refuse_non_finite(vector, values, name, missing)
    return vector


def as_probabilities(values: Data, name: str = "p") -> Array:
    """One number in [0, 1] per example."""
    p = as_vector(values, name)
    if p.min() < 0 or p.max() > 1:
        raise ValueError(
            f"{name} must hold probabilities between 0 and 1, but runs from {p.min():g} to "
            f"{p.max():g}; calibrate scores first, for example with PlattCalibrator"
        )
    return p


def as_weights(weights: Data | None, n: int, name: str = "sample_weight") -> Array:
    """n weights, none negative and not all zero. None means that all are 1."""
    if weights is None:
        return np.ones(n)
    vector = as_vector(weights, name)
    if len(vector) != n:
        raise ValueError(f"{name} has {len(vector)} values for {n} rows")
    if vector.min() < 0 or vector.max() == 0:
        raise ValueError(f"{name} must not be negative, or zero for every row")
    return vector


def as_labels(y: Data, name: str = "y") -> Array:
    """One label per example, in the caller's spelling: numbers, booleans or strings."""
    labels = np.asarray(y)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        labels = np.asarray(y, dtype=object)  # numpy would spell a NaN among strings "nan"
    labels = _flat(labels, name)
    if labels.dtype.kind in "Of":
        import pandas as pd

        if absent := int(pd.isna(labels).sum()):
            raise ValueError(f"{name} has {_count(absent, 'missing label')}; drop those rows first")
    if labels.dtype.kind == "O":
        if len({isinstance(label, str) for label in labels}) > 1:
            raise ValueError(f"{name} mixes text and numbers; spell all its labels one way")
        labels = np.array(labels.tolist())
    return labels


def two_classes(y: Data, name: str = "y") -> tuple[Array, Array]:
    """For training: the two labels in sorted order, and whether each row has the second.

    >>> two_classes(["yes", "no", "yes"])
    (array(['no', 'yes'], dtype='<U3'), array([ True, False,  True]))
    """
    labels = as_labels(y, name)
    classes = np.unique(labels)
    if len(classes) != 2:
        found = "only one" if len(classes) == 1 else len(classes)
        raise ValueError(f"{name} must have two classes, but has {found}: {_some(classes)}")
    return classes, labels == classes[1]


def positives(y: Data, positive: Any = None, name: str = "y") -> Array:
    """For measuring: whether each label is the positive one. One class may be absent.

    0/1, -1/+1 and booleans speak for themselves. Other labels need `positive`.
    """
    labels = as_labels(y, name)
    if positive is None and labels.dtype.kind in "biuf":
        is_one = labels == 1
        if (is_one | (labels == 0)).all() or (is_one | (labels == -1)).all():
            return is_one
    classes = np.unique(labels).tolist()
    if len(classes) > 2:
        raise ValueError(f"{name} must have two classes, but has {len(classes)}: {_some(classes)}")
    if positive is None:
        raise ValueError(
            f"{name} has the labels {_some(classes)}; say which one is positive, "
            f"as in positive={classes[-1]!r}"
        )
    other_type = isinstance(positive, str) != isinstance(classes[0], str)
    if positive not in classes and (len(classes) == 2 or other_type):
        raise ValueError(f"positive={positive!r} is not a label of {name}: {_some(classes)}")
    return labels == positive


def as_flags(values: Data, name: str) -> Array:
    """A yes or a no for each row. Labels such as "A" and "B" are refused, not guessed at."""
    labels = as_labels(values, name)
    try:
        return positives(labels)
    except ValueError:
        found = np.unique(labels).tolist()
        raise ValueError(
            f"{name} must be booleans or 0/1, but has {_some(found)}; "
            f"pass a comparison, such as column == {found[-1]!r}"
        ) from None


def same_length(**named: Data) -> int:
    """The number of rows that all the arguments share."""
    rows = {name: v.shape[0] if hasattr(v, "shape") else len(v) for name, v in named.items()}
    if len(set(rows.values())) > 1:
        found = ", ".join(f"{name} has {count}" for name, count in rows.items())
        raise ValueError(f"{' and '.join(rows)} must have the same number of rows, but {found}")
    return next(iter(rows.values()))


def check_positive(value: Any, name: str, *, zero: bool = False, infinite: bool = False) -> float:
    """A number above 0. `zero` and `infinite` allow those ends."""
    number = float(value) if isinstance(value, Real) else np.nan
    if not (0 < number < inf or (zero and number == 0) or (infinite and number == inf)):
        wanted = "0 or more" if zero else "above 0"
        raise ValueError(f"{name} must be a number {wanted}, not {_plain(value)!r}")
    return number


def check_between(value: Any, name: str, low: float, high: float, *, ends: bool = True) -> float:
    """A number from low to high. `ends=False` leaves out low and high themselves."""
    number = float(value) if isinstance(value, Real) else np.nan
    if not (low <= number <= high if ends else low < number < high):
        between = "between" if ends else "strictly between"
        raise ValueError(f"{name} must be {between} {low:g} and {high:g}, not {_plain(value)!r}")
    return number


def check_count(value: Any, name: str, low: int = 1, high: float = inf) -> int:
    """A whole number from low to high."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        wanted = f"of at least {low}" if high == inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {wanted}, not {_plain(value)!r}")
    return int(value)


def check_choice(value: Any, name: str, choices: Collection[Any]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_memory(shape: tuple[int, ...], what: str, advice: str = "use fewer rows") -> None:
    """Refuse an array of floats that would pass MAX_ARRAY_BYTES, before it is allocated."""
    needed = 8 * prod(map(int, shape))
    if needed > MAX_ARRAY_BYTES:
        raise MemoryError(
            f"{what} would be {' × '.join(f'{n:,}' for n in shape)} and take "
            f"{needed / 1024**3:,.1f} GiB, over the limit of {MAX_ARRAY_BYTES / 1024**3:g} GiB "
            f"(coursekit.validation.MAX_ARRAY_BYTES); {advice}"
        )


def _as_sparse(X: Data, name: str) -> Matrix:
    from scipy.sparse import csr_array

    matrix = csr_array(X, dtype=float)
    if 0 in matrix.shape:
        raise ValueError(f"{name} is empty: its shape is {matrix.shape}")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()  # summing duplicates works in place
        matrix.sum_duplicates()
    _refuse_non_finite(matrix.data, X, name, missing=False)
    return matrix


def _as_floats(values: Data, name: str) -> Array:
    try:
        if hasattr(values, "iloc"):
            return values.astype(float).to_numpy()
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        text = list(values.select_dtypes(exclude=["number", "bool"])) if _named(values) else []
        if text:
            raise ValueError(
                f"{name} has values that are not numbers in column {_some(text)}; "
                "encode them first, for example with OneHotEncoder"
            ) from None
        raise ValueError(f"{name} must hold only numbers, in rows of one length: {error}") from None


def _flat(values: Array, name: str) -> Array:
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must have one value per example, but its shape is {values.shape}")
    if len(values) == 0:
        raise ValueError(f"{name} is empty")
    return values


def _refuse_non_finite(values: Array, original: Data, name: str, missing: bool) -> None:
    if np.isfinite(values).all():
        return
    faults = [(np.isinf(values), "infinite value", "look for a division by zero or a log of zero")]
    if not missing:
        faults += [(np.isnan(values), "missing value", "fill them first, for example with Imputer")]
    for found, kind, advice in faults:
        if not found.any():
            continue
        place = ""
        if found.ndim == 2:
            column = int(found.any(axis=0).argmax())
            found = found[:, column]
            place = (
                f" in column {_plain(original.columns[column]) if _named(original) else column!r}"
            )
        raise ValueError(f"{name} has {_count(int(found.sum()), kind)}{place}; {advice}")


def _named(values: Data) -> bool:
    return hasattr(values, "columns")


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def _some(values: Collection[Any]) -> str:
    shown = [repr(_plain(value)) for value in list(values)[:5]]
    return ", ".join(shown + ["…"] * (len(values) > 5))
