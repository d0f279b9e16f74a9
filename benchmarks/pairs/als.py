"""Matrix factorisation by ALS beside Surprise's SVD, each with its default settings."""

import pandas as pd

from benchmarks.compare import Pair
from coursekit.datasets import load_movielens_ratings
from coursekit.metrics import rmse
from coursekit.model_selection import holdout_split
from coursekit.recommenders import MatrixFactorization


def pairs(scale: int) -> list[Pair]:
    """Fitting only. A larger scale adds copies of the ratings, with new users and new films."""
    import surprise

    ratings = load_movielens_ratings()[["userId", "movieId", "rating"]]
    step = [ratings["userId"].max(), ratings["movieId"].max(), 0]
    train, test = (
        pd.concat([ratings.iloc[rows] + [copy * size for size in step] for copy in range(scale)])
        for rows in holdout_split(len(ratings), test_share=0.2)
    )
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
