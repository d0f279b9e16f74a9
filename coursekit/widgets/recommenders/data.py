"""The data that several of this chapter's explorers show."""

from functools import cache

from coursekit.datasets import load_movielens_movies, load_movielens_ratings
from coursekit.recommenders import MatrixFactorization

movielens_ratings = cache(load_movielens_ratings)


@cache
def movielens_model() -> tuple[MatrixFactorization, dict[int, str]]:
    table, titles = (
        movielens_ratings(),
        load_movielens_movies().set_index("movieId")["title"].dropna(),
    )
    model = MatrixFactorization(alpha=12).fit(table["userId"], table["movieId"], table["rating"])
    return model, titles.to_dict()
