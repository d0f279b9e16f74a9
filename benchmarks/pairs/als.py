"""Matrix factorisation by ALS beside Surprise's SVD, each with its default settings."""

import numpy as np
import pandas as pd

from benchmarks.compare import Pair
from coursekit.datasets import load_movielens_ratings
from coursekit.metrics import rmse
from coursekit.model_selection import holdout_split
from coursekit.recommenders import MatrixFactorization


def enlarged(ratings: pd.DataFrame, scale: int) -> pd.DataFrame:
    """`scale` copies of each user, film and rating, as one table with the same ratings per id.

    A rating ties its user's copies to its film's copies in a random rotation.
    """
    rotation = np.random.default_rng(0).integers(scale, size=len(ratings))
    return pd.concat(
        ratings.assign(
            userId=ratings["userId"] * scale + copy,
            movieId=ratings["movieId"] * scale + (copy + rotation) % scale,
        )
        for copy in range(scale)
    )


def pairs(scale: int) -> list[Pair]:
    """Fitting only."""
    import surprise

    ratings = load_movielens_ratings()[["userId", "movieId", "rating"]]
    train, test = (enlarged(ratings.iloc[rows], scale) for rows in holdout_split(len(ratings), 0.2))
    # Surprise's time leaves out its indexing of the ids; ours includes it.
    reader = surprise.Reader(rating_scale=(0.5, 5))
    indexed = surprise.Dataset.load_from_df(train, reader).build_full_trainset()

    def quality(ours: MatrixFactorization, theirs: surprise.SVD) -> tuple[bool, str]:
        users, films = test["userId"], test["movieId"]
        our_error = rmse(test["rating"], ours.predict(users, films))
        their_error = rmse(test["rating"], [theirs.predict(*ids).est for ids in zip(users, films)])
        return our_error <= their_error, f"test RMSE {our_error:.3f} against {their_error:.3f}"

    return [
        Pair(
            work=f"ALS on {len(train):,} MovieLens ratings",
            peer="Surprise's SVD",
            ours=lambda: MatrixFactorization().fit(*(train[column] for column in train)),
            theirs=lambda: surprise.SVD(random_state=0).fit(indexed),
            quality=quality,
            target=3,
        )
    ]
