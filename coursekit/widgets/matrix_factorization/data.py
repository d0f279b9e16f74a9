"""The data that several of this chapter's explorers show."""

from coursekit.validation import Data
from coursekit.widgets.own_data import Labels, Plane

MOST_ROWS = 1000


def in_the_plane(X: Data, labels: Labels | None = None) -> Plane:
    """Two columns in which distances make sense."""
    return Plane.of(X, MOST_ROWS, labels, fewest=10).comparable(any_size=True)
