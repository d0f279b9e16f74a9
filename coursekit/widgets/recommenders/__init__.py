"""Explorers for chapter 11: recommenders."""

from coursekit.widgets.recommenders.best_guess import best_guess_explorer
from coursekit.widgets.recommenders.film_map import film_map_explorer
from coursekit.widgets.recommenders.missing_ratings import missing_ratings_explorer
from coursekit.widgets.recommenders.rank_and_penalty import rank_and_penalty_explorer
from coursekit.widgets.recommenders.your_taste import your_taste_explorer

__all__ = [
    "best_guess_explorer",
    "film_map_explorer",
    "missing_ratings_explorer",
    "rank_and_penalty_explorer",
    "your_taste_explorer",
]
