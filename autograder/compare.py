"""The one comparison of a result with the expected one. Containers do not matter; values do."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Number
from typing import Any, Self

import numpy as np

from autograder.values import decode

FREEDOMS = (None, "sign", "row signs", "column signs", "order", "relabelling")
Outcome = dict[str, Any]  # {"value": encoded}, or {"error": class names, "message": text}


@dataclass(frozen=True)
class Comparison:
    rtol: float = 1e-6
    atol: float = 1e-8
    up_to: str | None = None
    of_largest: float = 0.0  # a further tolerance, as a share of an array's largest value

    def shows_rounding(self, pairs: Iterable[tuple[Outcome, Outcome]]) -> bool:
        """Whether results that pass have fewer right digits than double precision gives."""
        exact = replace(self, rtol=1e-10, atol=1e-12)
        return not all(exact.same_outcome(*pair) for pair in pairs)

    def allowing_rounding(self) -> Self:
        """With room for single precision, unless the author asked for more than the default."""
        if self.rtol < Comparison.rtol:
            return self
        atol = max(self.atol, min(100 * self.atol, 1e-6))
        return replace(self, rtol=max(self.rtol, 1e-4), atol=atol, of_largest=1e-5)

    def same_outcome(self, expected: Outcome, actual: Outcome) -> bool:
        try:
            if "value" in expected and expected == actual:  # to the bit, so nothing to decode
                return True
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
        if has_labels(expected) and has_labels(actual):
            return self._equal(expected.sort_index(), actual.sort_index())
        if is_table(expected) and is_table(actual):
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
        if has_labels(expected) and hasattr(actual, "iloc") and actual.ndim >= expected.ndim:
            actual = _by_label(expected, actual)
            if actual is None:
                return False
        if isinstance(expected, dict) or _is_named_alike(expected, actual):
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
            largest = abs(expected[np.isfinite(expected)]).max(initial=0) if self.of_largest else 0
            room = self.atol + self.rtol * abs(expected) + self.of_largest * largest
            near = abs(actual - expected) <= room
        both_nan = np.isnan(expected) & np.isnan(actual)
        return bool(((near & np.isfinite(expected)) | (expected == actual) | both_nan).all())


def is_table(value: Any) -> bool:
    return hasattr(value, "iloc") and value.ndim == 2


def has_labels(value: Any) -> bool:
    """Whether its index says what each row is: distinct text, or a named key as from `groupby`."""
    if not hasattr(value, "iloc") or not value.index.is_unique:
        return False
    return value.index.inferred_type == "string" or any(value.index.names)


def _by_label(expected: Any, actual: Any) -> Any:
    """`actual` with its rows ready to compare by position, or None if its labels are wrong."""
    ours, theirs = list(expected.index), list(actual.index)
    if len(ours) != len(theirs) or set(ours) != set(theirs):
        return None if has_labels(actual) else actual
    # Keys that are neither text nor in order may be a ranking, so there the order counts too.
    if expected.index.inferred_type == "string" or expected.index.is_monotonic_increasing:
        return actual.iloc[actual.index.get_indexer(expected.index)]
    return actual if ours == theirs or not has_labels(actual) else None


def _is_named_alike(expected: Any, actual: Any) -> bool:
    """Whether to compare by key: the columns of tables, or a labelled Series with a dict."""
    if is_table(expected):
        return isinstance(actual, dict) or is_table(actual) or has_labels(actual)
    return isinstance(actual, dict) and has_labels(expected)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | set) or getattr(value, "ndim", 0) > 0


def _is_numeric(value: Any) -> bool:
    return hasattr(value, "dtype") and value.dtype.kind in "biufc"


def _items(value: Any) -> list[Any]:
    return list(np.asarray(value) if hasattr(value, "iloc") else value)


def _dense(value: Any) -> Any:
    return value.toarray() if hasattr(value, "tocsr") else value
