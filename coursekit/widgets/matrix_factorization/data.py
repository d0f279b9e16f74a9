"""The data that several of this chapter's explorers show."""

from coursekit.validation import Array, Data, as_matrix


def in_the_plane(X: Data) -> Array:
    X = as_matrix(X)
    if X.shape[1] != 2 or not 10 <= len(X) <= 2000:
        raise ValueError(f"X must have two columns and 10 to 2,000 rows; its shape is {X.shape}")
    return X
