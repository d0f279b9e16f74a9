"""Tables and columns of numbers."""

import numpy as np

from coursekit.validation.numerals import read_numerals
from coursekit.validation.settings import check_memory
from coursekit.validation.types import Array, Data, Matrix, is_sparse
from coursekit.validation.wording import counted, plain, some


def as_matrix(X: Data, name: str = "X", *, sparse: bool = False, missing: bool = False) -> Matrix:
    """X as floats, a row per example. `sparse` keeps sparse input sparse; `missing` allows NaN."""
    if is_sparse(X):
        if sparse:
            return _as_sparse(X, name)
        check_memory(X.shape, f"{name} as a dense array")
        X = X.toarray()
    matrix = _as_floats(X, name)
    check_table_shape(matrix.shape, name)
    _refuse_non_finite(matrix, X, name, missing)
    return matrix


def check_table_shape(shape: tuple[int, ...], name: str = "X") -> None:
    """Refuse anything but rows and columns, and some of each."""
    if len(shape) != 2:
        raise ValueError(
            f"{name} must be a table with a row per example, but its shape is {shape}. "
            f"Reshape your data: for a single feature use np.reshape({name}, (-1, 1))"
        )
    if 0 in shape:
        raise ValueError(
            f"{name} is empty: it has 0 {'feature(s)' if shape[0] else 'rows'} (shape={shape}) "
            "while a minimum of 1 is required."
        )


def check_magnitude(X: Matrix, name: str = "X") -> None:
    """Refuse a table so huge or so tiny that products of its squares would not fit a float."""
    largest = max(X.max(), -X.min())
    if largest != 0 and not 1e-70 <= largest <= 1e70:
        raise ValueError(
            f"The largest value in {name} is {largest:g}, and its squares would not fit a float; "
            "change its units"
        )


def as_vector(values: Data, name: str = "y", *, missing: bool = False) -> Array:
    """One float per example. A table with a single column counts."""
    vector = one_per_row(_as_floats(values, name), name)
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
        raise ValueError(f"{name} must not be negative, or give the weight zero for every row")
    return vector


def same_length(**named: Data) -> int:
    """The number of rows that all the arguments share."""
    rows = {name: _count_rows(values, name) for name, values in named.items()}
    if len(set(rows.values())) > 1:
        found = ", ".join(f"{name} has {count}" for name, count in rows.items())
        raise ValueError(f"{' and '.join(rows)} must have the same number of rows, but {found}")
    return next(iter(rows.values()))


def one_per_row(values: Array, name: str) -> Array:
    """One value for each example, from a list or from a table with a single column."""
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must have one value per example, but its shape is {values.shape}")
    if len(values) == 0:
        raise ValueError(f"{name} is empty")
    return values


def refuse_none(values: Data, name: str) -> None:
    if values is None:
        raise ValueError(
            f"{name} is missing. Expected array-like (array or non-string sequence), got None"
        )


def _count_rows(values: Data, name: str) -> int:
    refuse_none(values, name)
    if not hasattr(values, "shape") and hasattr(values, "__len__"):
        return len(values)
    if not (shape := values.shape if hasattr(values, "shape") else np.asarray(values).shape):
        raise ValueError(f"{name} must have one value per example, but is the single {values!r}")
    return shape[0]


def _as_sparse(X: Data, name: str) -> Matrix:
    from scipy.sparse import csr_array

    check_table_shape(X.shape, name)
    _refuse_other_kinds({X.dtype.kind}, name)
    matrix = csr_array(X, dtype=float)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()  # summing duplicates works in place
        matrix.sum_duplicates()
    _refuse_non_finite(matrix.data, X, name, missing=False)
    return matrix


def _as_floats(values: Data, name: str) -> Array:
    refuse_none(values, name)
    if np.ma.isMaskedArray(values):  # numpy would use the numbers under the mask
        values = np.ma.filled(values.astype(float), np.nan)
    if not hasattr(values, "iloc"):
        try:
            values = np.asarray(values)
        except ValueError as error:
            raise ValueError(
                f"{name} must hold only numbers, in rows of one length: {error}"
            ) from None
    dtypes = values.dtypes if _named(values) else [values.dtype]
    if isinstance(values, np.ndarray) and values.dtype == object:  # rows of mixed types
        dtypes = (
            [cell.dtype for cell in values[:1].flat if isinstance(cell, np.generic)]
            if values.ndim
            else []
        )
    _refuse_other_kinds({dtype.kind for dtype in dtypes}, name)
    try:
        return np.asarray(values.astype(float) if hasattr(values, "iloc") else values, dtype=float)
    except (TypeError, ValueError) as error:
        return _read_cells(values, name, error)


def _refuse_other_kinds(kinds: set[str], name: str) -> None:
    """numpy would turn these into floats, and lose their meaning."""
    if "c" in kinds:
        raise ValueError(f"Complex data not supported: {name} must hold real numbers")
    if kinds & {"M", "m"}:
        raise ValueError(
            f"{name} holds dates or durations, which are not numbers; use DateParts, or divide a "
            "difference of dates by a unit, such as pd.Timedelta(days=1)"
        )


def _read_cells(values: Data, name: str, error: Exception) -> Array:
    """The numbers, if only pandas' own NA was in the way. Else say which cell is no number."""
    import pandas as pd

    if not 0 < np.ndim(values) <= 2:
        raise ValueError(f"{name} must hold only numbers, in rows of one length: {error}") from None
    columns, text = [], []
    for label, column in pd.DataFrame(values).items():
        numbers, is_other = read_numerals(column)
        columns.append(numbers)
        if not (unread := np.isnan(numbers) & column.notna().to_numpy()).any():
            continue
        odd = is_other if is_other.any() else unread
        row, cell = plain(column.index[odd][0]), plain(column[odd].iloc[0])
        place = f"row {row!r}" + f" of column {plain(label)!r}" * (np.ndim(values) == 2)
        if isinstance(cell, dict | list | tuple | set | np.ndarray):
            raise TypeError(f"{name} has a {type(cell).__name__} in {place}: {error}") from None
        if is_other.sum() >= np.isfinite(numbers).sum():
            text.append(label)
        elif is_other.any():
            raise ValueError(
                f"{name} has {cell!r} among its numbers, in {place}; mend it, or if it means "
                f"that the number is unknown, use mark_missing(table, {cell!r})"
            ) from None
        else:
            raise ValueError(
                f"{name} has a blank, {cell!r}, among its numbers, in {place}; fill it first, "
                "for example with Imputer or standard_recipe, or drop the row"
            ) from None
    if text and np.ndim(values) == 1:
        raise ValueError(
            f"{name} must hold only numbers, but has {some(pd.unique(values))}"
        ) from None
    if text:
        raise ValueError(
            f"{name} has values that are not numbers in column {some(text)}; "
            "encode them first, for example with OneHotEncoder"
        ) from None
    return np.column_stack(columns).reshape(np.shape(values))


def _refuse_non_finite(values: Array, original: Data, name: str, missing: bool) -> None:
    if np.isfinite(values).all():
        return
    faults = [(np.isinf(values), "infinite value", "look for a division by zero or a log of zero")]
    if not missing:
        faults += [
            (np.isnan(values), "missing value", "fill each NaN first, for example with Imputer")
        ]
    for found, kind, advice in faults:
        if not found.any():
            continue
        place = ""
        if found.ndim == 2:
            column = int(found.any(axis=0).argmax())
            found = found[:, column]
            place = (
                f" in column {plain(original.columns[column]) if _named(original) else column!r}"
            )
        raise ValueError(f"{name} has {counted(int(found.sum()), kind)}{place}; {advice}")


def _named(values: Data) -> bool:
    return hasattr(values, "columns")
