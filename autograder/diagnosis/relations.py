"""The relations between two lists of results. Each gives a name and a predicate, or nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from autograder.diagnosis.repairs import REPAIRS

Found = tuple[str, str] | None
ENOUGH = 3  # failing cases, on fewer of which a fitted number could be a coincidence


@dataclass
class Results:
    arguments: Callable[[], list[dict[str, Any]]]
    expected: list[Any]
    actual: list[Any]
    same: Callable[[Any, Any], bool]

    @cached_property
    def failing(self) -> list[tuple[Any, Any]]:
        return [pair for pair in zip(self.expected, self.actual) if not self.same(*pair)]

    @cached_property
    def arrays(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Empty unless all the results are numbers, each in the expected shape."""
        try:
            pairs = [(_numbers(a), _numbers(b)) for a, b in zip(self.expected, self.actual)]
        except (TypeError, ValueError):
            return []
        return pairs if all(a.shape == b.shape for a, b in pairs) else []

    def part(self, ours: Any, theirs: Any) -> "Results":
        expected, actual = [v[ours] for v in self.expected], [v[theirs] for v in self.actual]
        return Results(self.arguments, expected, actual, self.same)

    def repaired_by(self, repair: Callable[[Any], Any]) -> bool:
        return self._holds(self.expected, map(repair, self.actual))

    def spoilt_by(self, damage: Callable[[Any], Any]) -> bool:
        return self._holds(map(damage, self.expected), self.actual)

    def _holds(self, ours: Any, theirs: Any) -> bool:
        try:
            return len(self.failing) > 1 and all(map(self.same, ours, theirs))
        except Exception:  # it does not apply to this type
            return False

    def quantities(self) -> Iterator[tuple[str, list[float]]]:
        """The numbers that the arguments offer, with their values in each case."""
        cases = self.arguments()
        for name in cases[0]:
            values = [case.get(name) for case in cases]
            if all(isinstance(value, int | float) for value in values):
                yield f"`{name}`", values  # type: ignore[misc]
            elif all(map(is_sequence, values)):
                yield f"the length of `{name}`", [len(case[name]) for case in cases]


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _numbers(value: Any) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError("not numbers")
    return array.astype(float)


def _near(a: Any, b: Any) -> Any:
    return np.isclose(a, b, rtol=1e-6, atol=1e-9, equal_nan=True)


def constant(results: Results) -> Found:
    first = results.actual[0]
    if len(results.failing) >= ENOUGH and all(results.same(first, v) for v in results.actual):
        is_nan = np.ndim(first) == 0 and first != first
        return None if is_nan else ("always the same", "is the same whatever the input")
    return None


def unchanged(results: Results) -> Found:
    cases = results.arguments()
    for name in cases[0] if len(results.failing) >= ENOUGH else ():
        if all(results.same(case[name], got) for case, got in zip(cases, results.actual)):
            return "argument returned", f"is `{name}`, just as it was passed in"
    return None


def repaired(results: Results) -> Found:
    found = [(name, text) for name, text, repair in REPAIRS if results.repaired_by(repair)]
    if found and found[0][0] == "reversed" and all(len(v) == 2 for v in results.actual):
        return "parts swapped", "has the right two values, which have changed places"
    return found[0] if found else None


DAMAGE: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("one short", "lacks its last item, and is otherwise right", lambda v: v[:-1]),
    ("one short", "lacks its first item, and is otherwise right", lambda v: v[1:]),
    (
        "cut to integers",
        "is the right one with its fractions cut off, as `int`, `//` and arrays of integers do",
        lambda v: np.trunc(_numbers(v) * (1 + 1e-12)),
    ),
    (
        "sign lost",
        "is right but for its signs: nothing in it is negative",
        lambda v: abs(_numbers(v)),
    ),
    ("sorted", "has the right values, but sorted, so they have lost their places", sorted),
    ("flattened", "has the right values in one row, and not as a table", lambda v: np.ravel(v)),
    ("logarithm", "is the logarithm of the right one", lambda v: np.log(_numbers(v))),
    ("logarithm", "is the exponential of the right one", lambda v: np.exp(_numbers(v))),
    ("summed up", "is the sum of the values that are asked for one by one", np.sum),
    ("summed up", "is the mean of the values that are asked for one by one", np.mean),
    ("only one item", "is only the first of the items that are asked for", lambda v: v[0]),
    ("only one item", "is only the last of the items that are asked for", lambda v: v[-1]),
    ("only one item", "holds only the first of the items that are asked for", lambda v: v[:1]),
    ("only one item", "holds only the last of the items that are asked for", lambda v: v[-1:]),
]
SURPLUS: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("one too many", "has one item too many at its end", lambda v: v[:-1]),
    ("one too many", "has one item too many at its start", lambda v: v[1:]),
    ("sign", "is right in size, but negative where it should not be", lambda v: abs(_numbers(v))),
    ("not summed up", "holds separate values, which are yet to be added up", np.sum),
    ("not summed up", "holds separate values, which are yet to be averaged", np.mean),
    ("extra dimension", "has the right values, with an extra dimension", np.squeeze),
    ("not sorted", "has the right values, which are yet to be sorted", sorted),
]


def damaged(results: Results) -> Found:
    for name, text, damage in DAMAGE:
        if results.spoilt_by(damage):
            return name, text
    for name, text, repair in SURPLUS:
        if results.repaired_by(repair):
            return name, text
    for digits in range(6) if results.arrays and len(results.failing) >= ENOUGH else ():
        if all(np.allclose(a.round(digits), b, 0, 1e-12) for a, b in results.arrays):
            return "rounded", f"is rounded to {digits} decimals, and must keep all of its digits"
    return None


def _fitted(results: Results, measure: Callable[[Any, Any], Any]) -> list[float | None]:
    """The one value that `measure` has in each case, or None where any would do."""
    found: list[float | None] = []
    for expected, actual in results.arrays:
        if (np.isnan(expected) != np.isnan(actual)).any():
            return []
        values = np.ravel(measure(expected, actual))
        values = values[~np.isnan(values)]
        if not (np.isfinite(values).all() and _near(values, values[:1]).all()):
            return []
        found.append(float(values[0]) if len(values) else None)
    return found if len(results.failing) >= ENOUGH else []


def _matches(found: list[float | None], values: Any) -> bool:
    return all(a is None or _near(a, b) for a, b in zip(found, values))


def _varies(results: Results) -> bool:
    """Whether the failing results are unlike enough for a fitted number to mean something."""
    wrong = np.concatenate([a[~_near(a, b)] for a, b in results.arrays])
    return len(np.unique(wrong.round(9))) >= ENOUGH


def _has_several(results: Results) -> bool:
    return sum(len(np.unique(a[a != 0])) > 2 for a, b in results.arrays if (a != b).any()) >= ENOUGH


def factor(results: Results) -> Found:
    ratios = _fitted(results, lambda a, b: np.where(_near(a, 0) & _near(b, 0), np.nan, b / a))
    known = [ratio for ratio in ratios if ratio is not None]
    if not known or 0 in known or not _varies(results):
        return None
    if _matches(ratios, [known[0]] * len(ratios)):
        if _near(abs(np.log(abs(known[0]))), abs(np.log(np.log([2, 10])))).any():
            return "logarithm", "is off by the factor between logarithms of different bases"
        if (simple := Fraction(known[0]).limit_denominator(20)) and _near(float(simple), known[0]):
            return "constant factor", f"is always {simple} times the right one"
    for words, values in results.quantities():
        n = np.array(values, dtype=float)
        if _matches(ratios, n):
            return "factor", f"is the right one multiplied by {words}"
        if _matches(ratios, 1 / n):
            return "factor", f"is the right one divided by {words}"
        for power in (1, -1, 0.5, -0.5):
            if _matches(ratios, (n / (n - 1)) ** power):
                return "n or n - 1", f"is off as if n and n - 1 were confused, where n is {words}"
    if _matches(ratios, [known[0]] * len(ratios)):
        return "constant factor", f"is always {known[0]:.4g} times the right one"
    if _has_several(results):
        return "varying factor", "is in the right proportions, but its scale is wrong"
    return None


def shift(results: Results) -> Found:
    gaps = _fitted(results, lambda a, b: b - a)
    known = [gap for gap in gaps if gap is not None]
    if not known or not _varies(results):
        return None
    if _matches(gaps, [known[0]] * len(gaps)):
        name = "off by one" if _near(abs(known[0]), 1) else "constant shift"
        return name, f"is always too {'large' if known[0] > 0 else 'small'} by {abs(known[0]):.4g}"
    for words, values in results.quantities():
        for sign, size in ((1, "large"), (-1, "small")):
            if _matches(gaps, sign * np.array(values)):
                return "shift", f"is too {size} by exactly {words}"
    if _has_several(results):
        return "varying shift", "has all of its values off by one and the same amount"
    return None


def in_places(results: Results) -> Found:
    pairs = [(a, b, ~_near(a, b)) for a, b in results.arrays if not _near(a, b).all()]
    if pairs and all(not np.isfinite(b[wrong]).any() for _, b, wrong in pairs):
        return "NaN or infinity", (
            "has NaN or infinity where a number is expected. Look for a division by zero, the "
            "logarithm of 0, an overflow, or a missing value that spreads"
        )
    if sum(a.size > 2 for a, _, _ in pairs) < ENOUGH:
        return None
    if all(a.ndim == 2 and not wrong[np.eye(len(a), len(a.T)) == 0].any() for a, _, wrong in pairs):
        return "wrong in places", "is wrong only on the diagonal"
    for end, rest in (("first", slice(1, None)), ("last", slice(-1))):
        if not any(wrong[rest].any() for _, _, wrong in pairs):
            return "wrong in places", f"is wrong only in its {end} item"
    if _has_several(results) and all((a[wrong] == 0).all() for a, _, wrong in pairs):
        return "wrong in places", "is wrong only in places that should hold 0"
    if _has_several(results) and all(
        _near(np.sort(a, None), np.sort(b, None)).all() for a, b, _ in pairs
    ):
        return "wrong order", "has the right values in the wrong order"
    return None


def shape(results: Results) -> Found:
    def sort_of(value: Any) -> str:
        names = {str: "text", dict: "a dict", set: "a set", type(None): "None"}
        if type(value) in names or hasattr(value, "kind"):
            return names.get(type(value), "an object that is not plain data")
        return "several values" if is_sequence(value) else "a single number"

    sorts = {(sort_of(a), sort_of(b)) for a, b in results.failing}
    if len(sorts) == 1 and len(set(pair := sorts.pop())) == 2:
        is_all = len(results.failing) > len(results.actual) / 2
        return ("wrong type", f"is {pair[1]}, and should be {pair[0]}") if is_all else None
    shapes = [(np.shape(a), np.shape(b)) for a, b in results.failing]
    if len(shapes) >= ENOUGH and all(len(a) != len(b) for a, b in shapes):
        ours, theirs = shapes[0]
        return "wrong shape", f"has {len(theirs)} dimension(s), and should have {len(ours)}"
    if len(shapes) > len(results.actual) / 2 and all(a != b for a, b in shapes):
        ours, theirs = shapes[0]
        return "wrong shape", f"has the wrong shape, such as {theirs} where {ours} is expected"
    return None


RELATIONS = [constant, unchanged, repaired, damaged, factor, shift, in_places, shape]
