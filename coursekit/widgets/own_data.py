"""How explorers read a user's data: which arguments, which class, how many rows, what scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from coursekit.validation import (
    Array,
    Data,
    as_labels,
    as_matrix,
    positives,
    same_length,
    two_classes,
)
from coursekit.widgets.plots import literal, own_units

STANDARDISED = "columns standardised for the fit"
MOST_RATIO = 4  # between the standard deviations of columns that are used as they are
MOST_SIZE = 10  # of such a column's standard deviation, its inverse, and its mean in those units


def given(needed: Mapping[str, Data], **optional: Any) -> bool:
    """Whether the user passed data. Part of it is refused, and so is an option that needs it.

    >>> given({"X": None, "y": None}, positive="churn")
    Traceback (most recent call last):
    ValueError: positive applies to your own data; give X and y as well
    """
    absent = [name for name, value in needed.items() if value is None]
    names = " and ".join(needed)
    if 0 < len(absent) < len(needed):
        raise ValueError(f"{absent[0]} is missing; give both {names}, or neither")
    for name, value in optional.items():
        if absent and value is not None:
            raise ValueError(f"{name} applies to your own data; give {names} as well")
    return not absent


def name_of(column: Data, default: str) -> str:
    """The name of a Series, or of a table's only column."""
    names = getattr(column, "columns", [getattr(column, "name", None)])
    return names[0] if len(names) == 1 and isinstance(names[0], str) and names[0] else default


def noted(title: str, *notes: str) -> str:
    """A title, with what was done to the data."""
    said = "; ".join(filter(None, notes))
    return f"{title} ({said})" if said else title


@dataclass(frozen=True)
class Labels:
    """Which rows are positive, and the user's names for the negative and the positive class."""

    is_positive: Array
    names: tuple[str, str]
    obvious: bool  # 0/1, −1/+1 or booleans, the usual way round

    @classmethod
    def to_measure(cls, y: Data, positive: Any = None, name: str = "y") -> Self:
        """For a result that depends on which class is positive. It is never guessed."""
        is_positive, labels = positives(y, positive, name), as_labels(y, name)
        no, yes = (labels[rows][:1].tolist() for rows in (~is_positive, is_positive))
        obvious = positive in (None, 1) and no in ([], [0], [-1])
        yes_name = _class_name(yes[0] if yes else positive or 1, signed=no == [-1])
        return cls(
            is_positive, (_class_name(no[0]) if no else f"not {yes_name}", yes_name), obvious
        )

    @classmethod
    def to_train(cls, y: Data, positive: Any = None, name: str = "y") -> Self:
        """For a method that treats both classes alike. By default the later label is positive."""
        later = two_classes(y, name)[0].tolist()[1]
        return cls.to_measure(y, later if positive is None else positive, name)

    @property
    def signs(self) -> Array:
        return np.where(self.is_positive, 1.0, -1.0)

    def called(self, negative: str, positive: str, form: str = "{}") -> tuple[str, str]:
        """The explorer's own two words if the labels are obvious, and else the names in `form`."""
        if self.obvious:
            return negative, positive
        return form.format(self.names[0]), form.format(self.names[1])

    @property
    def note(self) -> str:
        """For a title, where the picture speaks of positives."""
        return "" if self.obvious else f"“{self.names[1]}” is positive"

    def take(self, rows: Array) -> Self:
        return replace(self, is_positive=self.is_positive[rows])


def _class_name(label: Any, signed: bool = False) -> str:
    if isinstance(label, bool) or not isinstance(label, int | float):
        return str(label)
    return f"class {label:{'+' * signed}.15g}".replace("-", "−")


def sample(n: int, most: int, labels: Labels | None = None) -> tuple[Array, str]:
    """At most `most` of n rows, in order, and a note if that is not all. A rare class keeps ten.

    >>> sample(5000, 2)[1]
    'a sample of 2 of the 5,000 rows'
    """
    if n <= most:
        return np.arange(n), ""
    order = np.random.default_rng(0).permutation(n)
    if labels is not None:
        side = labels.is_positive[order]
        place_in_class = np.where(side, side.cumsum(), (~side).cumsum())
        order = order[np.argsort(place_in_class > 10, kind="stable")]
    return np.sort(order[:most]), sample_note(n, most)


def sample_note(n: int, most: int) -> str:
    return f"a sample of {most:,} of the {n:,} rows" if n > most else ""


def check_size(count: int, most: int, what: str, advice: str) -> None:
    """Refuse data that is too large to be shown live, and that a sample would misrepresent."""
    if count > most:
        raise ValueError(f"This explorer takes at most {most:,} {what}, not {count:,}; {advice}")


def needs_scaling(X: Array, any_size: bool = False) -> bool:
    """Whether the columns' units would decide the result.

    A penalty or a kernel needs columns of about unit size. `any_size` is for a method that needs
    only the same size in each.

    >>> needs_scaling(np.array([[20, 30_000], [60, 90_000]])), needs_scaling(np.eye(2))
    (True, False)
    """
    varying = X[:, np.ptp(X, axis=0) > 0]
    if not varying.size:
        return False
    spread = varying.std(axis=0)
    size = np.max([spread, 1 / spread, np.abs(varying.mean(axis=0)) / spread])
    return bool(spread.max() > MOST_RATIO * spread.min() or (size > MOST_SIZE and not any_size))


@dataclass(frozen=True)
class Plane:
    """Two columns. X is what the method sees, and the table's own values are centre + spread·X."""

    X: Array
    names: Sequence[str]
    rows: Array  # of the user's table
    sampled: str = ""
    centre: Data = (0, 0)
    spread: Data = (1, 1)
    scaled: bool = False

    @classmethod
    def of(cls, X: Data, most: int, labels: Labels | None = None, fewest: int = 2) -> Self:
        """The two columns of X as they are, sampled down to `most` rows."""
        shape = X.shape if hasattr(X, "shape") else as_matrix(X).shape
        if len(shape) in (1, 2) and (width := (*shape, 1)[1]) != 2:
            raise ValueError(
                f"X must have two columns to be drawn, but has {width}; "
                "choose two, as in table[['age', 'income']]"
            )
        points = as_matrix(X)
        if labels is not None:
            same_length(X=points, y=labels.is_positive)
        if len(points) < fewest:
            raise ValueError(f"This explorer needs at least {fewest} rows, but X has {len(points)}")
        names = [str(name) for name in getattr(X, "columns", ["x₁", "x₂"])]
        rows, sampled = sample(len(points), most, labels)
        return cls(points[rows], names, rows, sampled)

    def standardised(self, by: Array | slice = slice(None)) -> Self:
        """As z-scores, by the mean and the standard deviation of these rows."""
        centre = self.X[by].mean(axis=0)
        spread = np.where(np.ptp(self.X[by], axis=0) > 0, self.X[by].std(axis=0), 1)
        return replace(
            self, X=(self.X - centre) / spread, centre=centre, spread=spread, scaled=True
        )

    def comparable(self, any_size: bool = False) -> Self:
        """Standardised only if it `needs_scaling`, so that a case worked by hand stays as it is."""
        return self.standardised() if needs_scaling(self.X, any_size) else self

    def title(self, title: str) -> str:
        return noted(title, self.sampled, STANDARDISED * self.scaled)

    def length(self, value: str) -> str:
        """A distance in X, with its unit."""
        return value + " standard deviations" * self.scaled

    def label(self, axes: Axes, width: int = 34, ticks: int | None = None) -> None:
        """Name the axes, and number them in the table's units if X is scaled or `ticks` asks."""
        axes.set(xlabel=literal(self.names[0], width), ylabel=literal(self.names[1], width))
        if self.scaled or ticks:
            for axis, centre, spread in zip((axes.xaxis, axes.yaxis), self.centre, self.spread):
                own_units(axis, centre, spread, ticks or 6)
