"""What a site offers. Whatever is not named here cannot reach it."""

from dataclasses import dataclass
from datetime import datetime


class SiteError(Exception):
    """A site that cannot be published, with the reason."""


@dataclass
class Entry:
    """A line of a term's schedule. Its times are on the term's clock."""

    title: str
    path: str  # of its notebook, such as exercises/NAME.ipynb, or "" if that is not out
    opens: datetime | None
    due: datetime | None = None


@dataclass
class Offer:
    title: str
    lessons: list[str]  # their notebooks' stems
    assignments: list[str]
    files: dict[str, bytes]  # of the assignments, by their paths below exercises/
    schedule: list[Entry] | None = None  # None outside a term
    zone: str = ""
