"""Classes, in the caller's own spelling."""

import re
from typing import Any

import numpy as np

from coursekit.validation.arrays import one_per_row, refuse_none, same_length
from coursekit.validation.numerals import read_numerals
from coursekit.validation.types import Array, Data
from coursekit.validation.wording import counted, some

MANY_CLASSES = 20


def as_labels(y: Data, name: str = "y") -> Array:
    """One label per example, in the caller's spelling: numbers, booleans or strings."""
    refuse_none(y, name)
    labels = np.asarray(np.ma.filled(y.astype(object), np.nan) if np.ma.isMaskedArray(y) else y)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        labels = np.asarray(y, dtype=object)  # numpy would spell a NaN among strings "nan"
    labels = one_per_row(labels, name)
    if labels.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold labels")
    if labels.dtype.kind in "OfMm":
        import pandas as pd

        if absent := int(pd.isna(labels).sum()):
            raise ValueError(
                f"{name} has {counted(absent, 'missing label')}; drop those rows first"
            )
    if labels.dtype.kind == "O":
        if len({isinstance(label, str) for label in labels}) > 1:
            raise ValueError(f"{name} mixes text and numbers; spell all its labels one way")
        labels = np.array(labels.tolist())
    return labels


def as_classes(y: Data, name: str = "y", *, many: bool = False) -> tuple[Array, Array]:
    """For training: the classes in sorted order, and the position among them of each row's own.

    Amounts are refused, since each would become a class, and so are labels that are blank or that
    differ only in spelling. `many` allows a whole number of its own to every row, as ids have.

    >>> as_classes(["b", "c", "a", "b"])
    (array(['a', 'b', 'c'], dtype='<U1'), array([1, 2, 0, 1]))
    """
    classes, index = np.unique(as_labels(y, name), return_inverse=True)
    if classes.dtype.kind == "U":
        _refuse_spoiled_text(classes, name)
    if _are_amounts(classes, len(index) if many else max(MANY_CLASSES, len(index) / 2)):
        raise ValueError(
            f"{name} looks continuous, not like classes: it has {len(classes):,} different values "
            f"in {len(index):,} rows, such as {some(classes)}. To predict an amount, use a "
            "regressor such as Ridge. If they do name classes, write them as words, as in 'grade 7'"
        )
    return classes, index


def two_classes(y: Data, name: str = "y") -> tuple[Array, Array]:
    """For training: the two labels in sorted order, and whether each row has the second.

    >>> two_classes(["yes", "no", "yes"])
    (array(['no', 'yes'], dtype='<U3'), array([ True, False,  True]))
    """
    classes, index = as_classes(y, name)
    if len(classes) != 2:
        found = "only one class" if len(classes) == 1 else len(classes)
        raise ValueError(
            f"{name} must have two classes, but has {found}: {some(classes)}"
            + ". Only binary classification is supported." * (len(classes) > 2)
        )
    return classes, index == 1


def several_classes(y: Data, name: str = "y") -> tuple[Array, Array]:
    """`as_classes`, for a learner that needs at least two."""
    classes, index = as_classes(y, name)
    if len(classes) < 2:
        raise ValueError(
            f"{name} must have at least two classes, but has only one class: {some(classes)}"
        )
    return classes, index


def labels_agree(y: Data, predicted: Data) -> Array:
    """Whether each prediction is its row's label. What could never be equal is refused."""
    labels, guesses = as_labels(y), as_labels(predicted, "predicted")
    same_length(y=labels, predicted=guesses)
    if not _spelled_alike(labels, guesses):
        raise ValueError(
            f"y and the predictions must spell their labels the same way, but y has "
            f"{some(np.unique(labels))} and the predictions have {some(np.unique(guesses))}"
        )
    if guesses.dtype.kind == "f" and not np.isin(guesses[guesses % 1 != 0], labels).all():
        raise ValueError("The predictions must be labels, not scores; apply a threshold first")
    return labels == guesses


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
        raise ValueError(f"{name} must have two classes, but has {len(classes)}: {some(classes)}")
    if positive is None:
        raise ValueError(
            f"{name} has the labels {some(classes)}; say which one is positive, "
            f"as in positive={classes[-1]!r}"
        )
    other_type = isinstance(positive, str) != isinstance(classes[0], str)
    if positive not in classes and (len(classes) == 2 or other_type):
        raise ValueError(f"positive={positive!r} is not a label of {name}: {some(classes)}")
    return labels == positive


def as_flags(values: Data, name: str) -> Array:
    """A yes or a no for each row. Labels such as "A" and "B" are refused, not guessed at."""
    labels = as_labels(values, name)
    try:
        return positives(labels)
    except ValueError:
        found = np.unique(labels).tolist()
        raise ValueError(
            f"{name} must be booleans or 0/1, but has {some(found)}; "
            f"pass a comparison, such as column == {found[-1]!r}"
        ) from None


def _spelled_alike(a: Array, b: Array) -> bool:
    kinds = {a.dtype.kind, b.dtype.kind}
    if kinds == {"U"}:
        classes = np.union1d(a, b)
        return len(np.unique(_bare(classes))) == len(classes)
    if "b" in kinds and kinds <= set("biu"):
        return bool(np.isin(a, (0, 1)).all() and np.isin(b, (0, 1)).all())
    if kinds == {"b", "f"}:  # fractions are scores, which have their own message
        return not any(((x % 1 == 0) & (x != 0) & (x != 1)).any() for x in (a + 0.0, b + 0.0))
    return len(kinds) == 1 or kinds <= set("iufO")


def _are_amounts(classes: Array, most: float) -> bool:
    if classes.dtype.kind == "U":  # one bad cell makes pandas read a column of numbers as text
        return len(classes) > most and np.isfinite(read_numerals(classes)[0]).mean() > 0.9
    numbers = classes.astype(float) if classes.dtype.kind in "fO" else np.zeros(1)
    return len(classes) > most or not (np.isfinite(numbers) & (numbers == numbers.round())).all()


def _refuse_spoiled_text(classes: Array, name: str) -> None:
    bare, counts = np.unique(_bare(classes), return_counts=True)
    if bare[0] == "":
        raise ValueError(f"{name} has a blank label; drop those rows first")
    if [label for label in bare if not re.search(r"\w", label)] == ["?"]:
        raise ValueError(f"{name} has the label '?', which means unknown; use mark_missing first")
    if counts.max() > 1:
        twins = classes[_bare(classes) == bare[counts.argmax()]]
        raise ValueError(f"{name} has the labels {some(twins)}, which differ only by spaces or .0")


def _bare(labels: Array) -> Array:
    return np.array([re.sub(r"^(-?\d+)\.0$", r"\1", label.strip()) for label in labels])
