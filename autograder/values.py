"""Python values as JSON. Results leave a student's process only in this form, never as a pickle."""

import base64
import datetime
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

MAX_ITEMS = 5_000_000
RAW_KINDS = "biufcmM"  # array types whose bytes are only numbers


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    kind: str
    shown: str = ""

    def __repr__(self) -> str:
        return self.shown or f"<{self.kind} object>"


def encode(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, np.datetime64 | np.timedelta64 | complex):
        return _encode_array(np.asarray(value))
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return float("nan")
    if type(value).__name__ in ("Period", "Interval"):
        return str(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if hasattr(value, "tocsr") and type(value).__module__.startswith("scipy"):
        rows = value.tocsr()
        return {
            "sparse": encode([rows.data, rows.indices, rows.indptr]),
            "shape": encode(rows.shape),
        }
    if hasattr(value, "iloc") and type(value).__module__.startswith("pandas"):
        return _encode_table(value)
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, Set) and not isinstance(value, MappingView):
        return {"set": sorted(map(encode, value), key=repr)}
    if isinstance(value, tuple):
        return {"tuple": [encode(item) for item in value]}
    if isinstance(value, Sequence | Iterator | MappingView):
        return [encode(item) for item in islice(value, MAX_ITEMS)]  # type: ignore[arg-type]
    if hasattr(value, "__array__") and not isinstance(value, type):
        return _encode_array(np.asarray(value))
    return {"opaque": type(value).__name__}


def _encode_array(array: np.ndarray) -> dict[str, Any]:
    if array.size > MAX_ITEMS:
        return {"opaque": f"array of {array.size:,} items, too large"}
    if array.dtype.kind in RAW_KINDS:
        raw = base64.b64encode(array.tobytes()).decode()
        return {"array": raw, "dtype": array.dtype.str, "shape": list(array.shape)}
    items = encode(array.ravel().tolist())
    return {"items": items, "text": array.dtype.kind == "U", "shape": list(array.shape)}


def _encode_table(table: Any) -> dict[str, Any]:
    index = encode(table.index.to_numpy())
    if any(table.index.names):
        index["names"] = encode(list(table.index.names))
    if table.ndim == 1:
        return {"series": encode(table.to_numpy()), "index": index, "name": encode(table.name)}
    columns = [[encode(name), encode(column.to_numpy())] for name, column in table.items()]
    return {"frame": columns, "index": index}


def decode(data: Any) -> Any:
    """The value that `encode` was given. Anything else raises an exception."""
    match data:
        case list():
            return [decode(item) for item in data]
        case {"tuple": items}:
            return tuple(decode(items))
        case {"set": items}:
            return set(decode(items))
        case {"dict": pairs}:
            return dict(decode(pairs))
        case {"array": raw, "dtype": dtype, "shape": shape} if np.dtype(dtype).kind in RAW_KINDS:
            array = np.frombuffer(base64.b64decode(raw), dtype).reshape(shape).copy()
            return array if shape else array[()]
        case {"items": items, "text": text, "shape": shape}:
            array = np.fromiter(decode(items), object, len(items)).reshape(shape)
            fits = text and len(items) * max(map(len, items), default=0) < 10 * MAX_ITEMS
            return array.astype(str) if fits else array
        case {"sparse": parts, "shape": shape}:
            from scipy.sparse import csr_array

            matrix = csr_array(tuple(decode(parts)), shape=decode(shape))
            matrix.check_format()  # scipy's C code trusts the indices
            return matrix
        case {"series": column, "index": index, "name": name}:
            import pandas as pd

            return pd.Series(decode(column), _index(index), name=decode(name))
        case {"frame": columns, "index": index}:
            import pandas as pd

            return pd.DataFrame(dict(decode(columns)), index=_index(index))
        case {"opaque": str(kind)}:
            return Opaque(kind[:80])
        case {"portable": _, "shown": str(shown)}:  # code, which only `unpack` brings to life
            return Opaque("function", shown[:700])
        case dict():
            raise ValueError("not an encoded value")
    return data


def _index(data: Any) -> Any:
    import pandas as pd

    if "names" not in data:
        return decode(data)
    if len(names := decode(data["names"])) > 1:
        return pd.MultiIndex.from_tuples(decode(data), names=names)
    return pd.Index(decode(data), name=names[0])


def as_arrays(value: Any) -> Any:
    """With each list of numbers as an array, so that an author's code need not mind which it is."""
    if isinstance(value, tuple):
        return tuple(map(as_arrays, value))
    if not isinstance(value, list):
        return value
    items = [as_arrays(item) for item in value]
    shapes = {np.shape(x) if isinstance(x, int | float | np.ndarray) else None for x in items}
    if len(shapes) > 1 or None in shapes:
        return items
    return np.array(items, dtype=None if items else int)


def show(value: Any, limit: int = 700) -> str:
    """A value as a student would like to read it."""
    with np.printoptions(precision=7, threshold=60, linewidth=80, suppress=True, legacy="1.25"):
        if hasattr(value, "tocsr") and value.shape[0] * value.shape[-1] <= 100:
            text = f"sparse {value.toarray()!r}"
        else:
            text = f"{value:.9g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= limit else text[:limit] + " …"


def four_digits(score: float) -> str:
    """24810 and not 2.481e+04."""
    return f"{float(f'{score:.4g}'):.10g}"


def same_but_for_rounding(a: Any, b: Any) -> bool:
    """Whether two encoded values differ only in the last bits of their floats."""
    match a, b:
        case {"array": str(), "dtype": "<f8", "shape": _}, {"array": str(), "dtype": "<f8"}:
            return a["shape"] == b["shape"] and _round_alike(decode(a), decode(b))
        case dict(), dict():
            return a.keys() == b.keys() and all(same_but_for_rounding(a[k], b[k]) for k in a)
        case list(), list():
            return len(a) == len(b) and all(map(same_but_for_rounding, a, b))
        case float(), float():
            return _round_alike(a, b)
    return type(a) is type(b) and a == b


def _round_alike(a: Any, b: Any) -> bool:
    dust = 1e-14 * min(1, np.abs(np.nan_to_num(a)).max(initial=0))  # left where a 0 was meant
    return bool(np.allclose(a, b, rtol=1e-12, atol=dust, equal_nan=True))
