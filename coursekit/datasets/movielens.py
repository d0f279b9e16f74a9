"""Read MovieLens 100K from files that the user has downloaded."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

RATING_COLUMNS = ["userId", "movieId", "rating", "timestamp"]


class MovieLens100K(NamedTuple):
    ratings: pd.DataFrame  # the same columns as `load_movielens_ratings`
    movies: pd.DataFrame  # movieId and title
    folds: list[tuple[pd.DataFrame, pd.DataFrame]]  # the five official (train, test) pairs


def read_movielens_100k(folder: str | Path) -> MovieLens100K:
    """Read u.data, u.item and u1.base … u5.test from the unpacked ml-100k folder."""
    folder = Path(folder)
    ratings = _ratings(folder / "u.data")
    movies = pd.read_csv(folder / "u.item", sep="|", header=None, encoding="latin-1", quoting=3)
    folds = [
        (_ratings(folder / f"u{k}.base"), _ratings(folder / f"u{k}.test")) for k in range(1, 6)
    ]
    return MovieLens100K(ratings, movies.iloc[:, :2].set_axis(["movieId", "title"], axis=1), folds)


def _ratings(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, sep="\t", header=None, dtype="int64")
        return table.set_axis(RATING_COLUMNS, axis=1).astype({"rating": float})
    except ValueError as error:
        raise ValueError(
            f"{path} must have four whole numbers a line, separated by tabs: {error}"
        ) from None
