"""The data that several of this chapter's explorers show."""

from typing import Any

from coursekit.datasets import load_donations
from coursekit.validation import Array, Data, as_matrix, same_length
from coursekit.widgets.own_data import Labels, given


def two_class_matrix(X: Data, y: Data, positive: Any) -> tuple[Array, Array, str]:
    """The user's table or else the donors', which rows are positive, and a note that says so."""
    if not given({"X": X, "y": y}, positive=positive):
        people = load_donations()
        X, y = (
            people.drop(columns=["Row Id", "Row Id.", "TARGET_B", "TARGET_D"]),
            people["TARGET_B"],
        )
    same_length(X=X, y=y)
    labels = Labels.to_train(y, positive)
    return (
        as_matrix(X),
        labels.is_positive,
        " against ".join(labels.names[::-1]) * (not labels.obvious),
    )
