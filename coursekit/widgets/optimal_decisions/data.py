"""The data that several of this chapter's explorers show."""

from coursekit.validation import Data


def none_given(**arguments: Data) -> bool:
    """Whether to fall back on the bundled data. The arguments only make sense together."""
    absent = [name for name, value in arguments.items() if value is None]
    if 0 < len(absent) < len(arguments):
        raise ValueError(f"{absent[0]} is missing; give {' and '.join(arguments)}, or none of them")
    return bool(absent)
