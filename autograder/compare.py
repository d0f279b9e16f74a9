"""The one comparison of a result with the expected one. Containers do not matter; values do."""

from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from autograder.values import decode

FREEDOMS = (None, "sign", "row signs", "column signs", "order", "relabelling")
Outcome = dict[str, Any]  # {"value": encoded}, or {"error": class names, "message": text}


@dataclass(frozen=True)
class Comparison:
    rtol: float = 1e-6
    atol: float = 1e-8
    up_to: str | None = None

    def same_outcome(self, expected: Outcome, actual: Outcome) -> bool:
        try:
            if "error" in expected:
                return expected["error"][0] in actual.get("error", [])
            return "value" in actual and self.same(
                decode(expected["value"]), decode(actual["value"])
            )
        except Exception:  # `actual` is whatever a student's process sent
            return False

    def same(self, expected: Any, actual: Any) -> bool:
        if self.up_to is None:
            return self._equal(expected, actual)
        if self.up_to == "order":
            return self._equal_in_any_order(expected, actual)
        ours, theirs = np.asarray(expected), np.asarray(actual)
        if ours.shape != theirs.shape:
            return False
        if self.up_to == "relabelling":
            return len(set(zip(ours, theirs))) == len(set(ours)) == len(set(theirs))
        parts = {"sign": [(ours, theirs)], "row signs": zip(ours, theirs)}.get(
            self.up_to, zip(ours.T, theirs.T)
        )
        return all(self._equal(a, b) or self._equal(-a, b) for a, b in parts)

    def _equal_in_any_order(self, expected: Any, actual: Any) -> bool:
        if _is_table(expected) and _is_table(actual):
            actual = actual[list(expected)] if set(actual) == set(expected) else []
        ours, unmatched = _items(expected), _items(actual)
        if len(ours) != len(unmatched):
            return False
        for item in ours:
            found = next((k for k, other in enumerate(unmatched) if self._equal(item, other)), None)
            if found is None:
                return False
            del unmatched[found]
        return True

    def _equal(self, expected: Any, actual: Any) -> bool:
        if hasattr(expected, "tocsr") or hasattr(actual, "tocsr"):
            fits = np.shape(expected) == np.shape(actual)
            return fits and self._equal(_dense(expected), _dense(actual))
        if isinstance(expected, dict) or (_has_names(expected) and _has_names(actual)):
            return (
                hasattr(actual, "keys")
                and set(expected.keys()) == set(actual.keys())
                and all(self._equal(expected[key], actual[key]) for key in expected.keys())  # noqa: SIM118
            )
        if isinstance(expected, set):
            return _is_sequence(actual) and self._equal_in_any_order(expected, actual)
        if not _is_sequence(expected):
            while _is_sequence(actual) and len(actual) == 1:
                (actual,) = _items(actual)
            return self._equal_scalars(expected, actual)
        if not _is_sequence(actual) or len(expected) != len(actual):
            return False
        if isinstance(actual, set) and len(actual) > 1:
            return False  # a set has no order
        if _is_numeric(expected) and _is_numeric(actual) and expected.shape == actual.shape:
            return self._close(np.asarray(expected), np.asarray(actual))
        return all(self._equal(a, b) for a, b in zip(_items(expected), _items(actual)))

    def _equal_scalars(self, expected: Any, actual: Any) -> bool:
        if all(isinstance(value, Number | np.bool_) for value in (expected, actual)):
            return self._close(np.asarray(expected), np.asarray(actual))
        if expected is None or isinstance(expected, str):
            return isinstance(actual, str | None) and expected == actual
        return type(expected) is type(actual) and bool(expected == actual)

    def _close(self, expected: np.ndarray, actual: np.ndarray) -> bool:
        if expected.dtype.kind in "biu" and actual.dtype.kind in "biu":
            return bool((expected == actual).all())  # a count is never nearly right
        expected, actual = expected * 1.0, actual * 1.0
        with np.errstate(all="ignore"):
            near = abs(actual - expected) <= self.atol + self.rtol * abs(expected)
        both_nan = np.isnan(expected) & np.isnan(actual)
        return bool(((near & np.isfinite(expected)) | (expected == actual) | both_nan).all())


def _is_table(value: Any) -> bool:
    return hasattr(value, "iloc") and value.ndim == 2


def _has_names(value: Any) -> bool:
    """A dict, a DataFrame, or a Series whose index is distinct text."""
    if hasattr(value, "iloc") and value.ndim == 1:
        return value.index.is_unique and value.index.inferred_type == "string"
    return isinstance(value, dict) or _is_table(value)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) > 0


def _is_numeric(value: Any) -> bool:
    return hasattr(value, "dtype") and value.dtype.kind in "biufc"


def _items(value: Any) -> list[Any]:
    return list(np.asarray(value) if hasattr(value, "iloc") else value)


def _dense(value: Any) -> Any:
    return value.toarray() if hasattr(value, "tocsr") else value
