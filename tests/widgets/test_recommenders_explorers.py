import re

import numpy as np
import pytest
from explorer_checks import assert_sound

from coursekit.recommenders import MatrixFactorization, simulate_ratings
from coursekit.widgets import Pointer
from coursekit.widgets.recommenders import (
    best_guess_explorer,
    film_map_explorer,
    missing_ratings_explorer,
    rank_and_penalty_explorer,
    your_taste_explorer,
)


def numbers(explorer):
    return [float(number) for number in re.findall(r"[-+]?\d+\.\d+", explorer.reading)]


@pytest.fixture(scope="module")
def own():
    table = simulate_ratings(40, n_items=12, share_seen=0.7).query("seen")
    return table["user"], table["item"].map("book {}".format), table["rating"]


def test_the_best_guess_is_the_mean_or_the_median():
    explorer = best_guess_explorer([1, 1, 2, 5, 5])
    assert "best guess is 2.80" in explorer.reading
    assert "best guess is 2.00" in explorer.set(power=1).reading
    assert explorer.screen.full_draws == 1


def test_a_click_chooses_the_rank_and_a_weak_penalty_overfits(own):
    explorer = rank_and_penalty_explorer(*own).set(alpha=0.5)
    explorer.point(explorer.figure.axes[0], Pointer(4.8, 1))
    assert explorer.controls["rank"].value == 16
    _, training, test, *_ = numbers(explorer)
    assert training < test / 2
    assert explorer.screen.full_draws == 1


def test_part_of_a_table_is_not_replaced_by_movielens(own):
    with pytest.raises(ValueError, match="three columns"):
        rank_and_penalty_explorer(own[0].to_frame())


def test_a_click_on_the_map_lists_that_items_neighbours(own):
    model = MatrixFactorization(3, alpha=2).fit(*own)
    explorer = film_map_explorer(model).set(n=6)
    left, right = explorer.figure.axes
    explorer.point(left, Pointer(*left.lines[0].get_xydata()[5]))
    expected = model.similar_items(explorer.controls["row"].label, 6).index.tolist()
    assert explorer.controls["row"].value == 5
    assert [text.get_text() for text in right.texts] == [*expected, "", ""]
    assert explorer.screen.full_draws == 1


def test_the_list_is_the_folded_in_users_recommendations(own):
    model = MatrixFactorization(3, alpha=2).fit(*own)
    explorer = your_taste_explorer(model).set(film_1=5, film_2=1, personal=False)
    rated = [explorer.controls[name].description for name in ("film_1", "film_2")]
    expected = model.fold_in("me", rated, [5, 1]).recommend("me", 8)
    assert [text.get_text() for text in explorer.figure.axes[1].texts] == list(expected.index)
    assert np.sum(numbers(explorer)) == pytest.approx(expected.iloc[0], abs=0.02)
    assert_sound(explorer)
    assert explorer.screen.full_draws == 1


def test_selection_fools_the_test_set():
    explorer = missing_ratings_explorer()
    reported, real, overestimate = numbers(explorer)
    assert real > reported + 0.2 and overestimate > 0.5
    reported, real, overestimate = numbers(explorer.set(odds=1))
    assert abs(real - reported) < 0.07 and abs(overestimate) < 0.07
    assert explorer.screen.full_draws == 1
