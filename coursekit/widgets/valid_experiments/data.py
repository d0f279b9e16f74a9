"""The data that several of this chapter's explorers show."""

from coursekit.datasets import load_donations
from coursekit.validation import Array, Data, as_matrix, same_length, two_classes


def two_class_matrix(X: Data, y: Data) -> tuple[Array, Array]:
    same_length(X=X, y=y)
    return as_matrix(X), two_classes(y)[1]


def donor_matrix() -> tuple[Array, Array]:
    people = load_donations()
    features = people.drop(columns=["Row Id", "Row Id.", "TARGET_B", "TARGET_D"])
    return two_class_matrix(features, people["TARGET_B"])
