import pandas as pd
import pytest

from coursekit.comparison import run_study
from coursekit.datasets import simulate_shape
from coursekit.ensembles import BoostedTrees, RandomForest
from coursekit.linear import LogisticRegression
from coursekit.naive_bayes import GaussianNB
from coursekit.trees import LEAF, DecisionTree
from coursekit.widgets import Pointer
from coursekit.widgets import comparing_classifiers as chapter
from coursekit.widgets.comparing_classifiers.data import Plane

X, y = simulate_shape("blobs", n=60, noise=0.7)
PLANE = Plane.of(X, y)


def error_in_words(model):
    error = 1 - model.fit(PLANE.X, PLANE.y).score(PLANE.X_test, PLANE.y_test)
    return f"{error:.1%} of the test rows"


def test_the_star_follows_the_pointer_without_a_full_draw():
    explorer = chapter.neighbors_explorer(pd.DataFrame(X, columns=["a", "b"]), y)
    left, draws = explorer.figure.axes[0], explorer.screen.full_draws
    for corner, share in [(2, "100%"), (-2, " 0%")]:
        explorer.point(left, Pointer(corner, corner, "down"))
        assert f"{share} of their votes" in explorer.reading
    assert left.get_xlabel() == "a" and explorer.screen.full_draws == draws


def test_the_tree_shown_is_the_tree_of_that_depth():
    explorer, model = chapter.tree_explorer(X, y), DecisionTree(3)
    explorer.point(explorer.figure.axes[1], Pointer(3.2, 0.1, "down"))
    assert error_in_words(model) in explorer.reading
    assert f"{(model.tree_.feature == LEAF).sum()} leaves" in explorer.reading


def test_the_ensemble_shown_is_the_ensemble_of_that_size():
    explorer = chapter.ensemble_explorer(X, y)
    for method, model in [
        ("boosted stumps", BoostedTrees(7, max_depth=1)),
        ("random forest", RandomForest(7)),
    ]:
        assert error_in_words(model) in explorer.set(method=method, n_trees=7).reading


def test_boundaries_need_two_columns():
    with pytest.raises(ValueError, match="two columns"):
        chapter.boundaries_explorer(X[:, :1], y)


def test_the_league_table_shows_the_study_that_it_is_given():
    learners = {"line": LogisticRegression(), "bell": GaussianNB()}
    study = run_study(
        {"rings": simulate_shape("rings", n=300)},
        learners,
        n_train=100,
        n_validation=100,
        n_test=100,
    )
    explorer = chapter.league_table_explorer(study).set(metric="RMS", rank_by="raw")
    score = study.league_table().loc[("bell", "raw"), "RMS"]
    assert explorer.reading.startswith(f"First: bell, with {score:.3f}. Last: line")
