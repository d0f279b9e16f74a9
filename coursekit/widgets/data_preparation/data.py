"""The data that several of this chapter's explorers show."""

from coursekit.validation import Array, Data, as_vector


def required_target(y: Data) -> Array:
    if y is None:
        raise ValueError("Give y as well: a number, or True or False, for each row")
    return as_vector(y)
