import numpy as np
import pytest
from explorer_checks import assert_sound
from pytest import approx

from coursekit.widgets import Pointer
from coursekit.widgets.rare_classes import base_rate_explorer, remedies_explorer, threshold_explorer

Y = ["yes", "yes", "no", "yes", "no", "no", "yes", "no", "no", "no"]
SCORES = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.4, 0.3, 0.2, 0.1]


@pytest.fixture(scope="module")
def ten():
    return threshold_explorer(Y, SCORES, positive="yes")


def test_every_panel_shows_the_same_threshold_without_a_full_draw(ten):
    draws = ten.screen.full_draws
    ten.controls["threshold"].value = 0.4  # both of the tied scores are called
    _, matrix, *curves = ten.figure.axes
    cells = {
        tuple(np.sign(t.get_position())): t.get_text() for t in matrix.texts if t.get_animated()
    }
    assert cells == {(1, 1): "4", (1, -1): "3", (-1, 1): "0", (-1, -1): "3"}
    dots = [axes.lines[-1].get_xydata()[1] for axes in curves]
    assert np.array(dots) == approx(np.array([[3 / 6, 1], [1, 4 / 7], [0.7, 1 / 0.7]]))
    assert "7 of 10 are called “yes”" in ten.reading
    assert ten.screen.full_draws == draws


def test_a_step_of_the_slider_calls_the_score_that_it_shows(ten):
    assert ten.set(threshold=0.1 + 0.2).reading.startswith("Threshold 0.3: 8 of 10")


def test_calling_nothing_has_no_precision(ten):
    assert "precision is undefined" in ten.set(threshold=0.95).reading
    assert_sound(ten)


@pytest.mark.parametrize(
    ("panel", "x", "y", "threshold"),
    [(0, 0.65, 0, 0.65), (2, 0.15, 0.8, 0.6), (3, 0.26, 0.1, 0.9), (4, 0.82, 2, 0.3)],
)
def test_the_threshold_can_be_pulled_in_any_panel(ten, panel, x, y, threshold):
    ten.point(ten.figure.axes[panel], Pointer(x, y))
    assert ten.controls["threshold"].value == threshold


@pytest.mark.parametrize(
    ("button", "threshold"),
    [("Best accuracy", 0.8), ("Best F1", 0.6), ("Break even", 0.6), ("Top 10%", 0.9)],
)
def test_buttons_jump_to_landmarks(ten, button, threshold):
    ten.buttons[button].click()
    assert ten.controls["threshold"].value == threshold


def test_a_button_lands_on_a_step_of_the_slider_that_still_calls_the_tie():
    explorer = threshold_explorer([1, 1, 1, 0, 0], [0.9, 0.4372, 0.4372, 0.3, 0.1])
    explorer.buttons["Best F1"].click()
    assert explorer.controls["threshold"].value == 0.436
    assert "F1 is 1.000" in explorer.reading


def test_scores_that_crowd_within_one_step_can_still_be_cut():
    scores = 1 / (1 + np.exp(-np.linspace(-30, 30, 200)))  # as from naive Bayes
    explorer = threshold_explorer(np.arange(200) >= 170, scores)
    assert explorer.reading.startswith("Threshold 0.5: 100 of 200")
    explorer.buttons["Best F1"].click()
    assert "F1 is 1.000" in explorer.reading
    explorer.buttons["Top 10%"].click()
    shown = float(explorer.reading.split()[1].rstrip(":"))
    assert ": 20 of 200" in explorer.reading and np.sum(scores >= shown) == 20
    explorer.point(explorer.figure.axes[4], Pointer(0.2, 1))
    assert ": 40 of 200" in explorer.reading
    explorer.set(threshold=0.5)
    assert explorer.set(threshold=1).reading.startswith("Threshold 1: nothing")


@pytest.mark.parametrize(("threshold", "shares"), [(0.4, [1, 3 / 6]), (0.402, [3 / 4, 2 / 6])])
def test_the_dark_areas_are_recall_and_the_false_positive_rate(ten, threshold, shares):
    whole, called = ten.set(threshold=threshold).figure.axes[0].collections
    areas = [
        [np.diff(path.vertices[:, 0]) @ path.vertices[1:, 1] for path in part.get_paths()]
        for part in (called, whole)
    ]
    assert np.divide(*areas) == approx(shares)


def test_scores_that_are_all_equal():
    explorer = threshold_explorer([0, 0, 0, 1], [3, 3, 3, 3])
    assert_sound(explorer)
    explorer.buttons["Best accuracy"].click()
    assert "nothing is called positive" in explorer.reading


def test_an_outlier_does_not_squash_the_histogram():
    scores = np.r_[np.linspace(0, 10, 999), 1e6]
    explorer = threshold_explorer(np.arange(1000) % 2, scores, threshold=5)
    assert explorer.controls["threshold"].max < 15
    assert f"{np.sum(scores >= 5)} of 1,000" in explorer.reading
    explorer.point(explorer.figure.axes[4], Pointer(0, 1))
    assert "nothing is called positive" in explorer.reading
    assert float(explorer.reading.split()[1].rstrip(":")) == explorer.controls["threshold"].value
    assert explorer.set(threshold=5).controls["threshold"].max < 15


def test_the_base_rate_moves_precision_and_not_the_roc_point():
    explorer = base_rate_explorer(Y, SCORES, positive="yes").set(recall=0.75, base_rate=0.4)
    assert "300 true and 100 false positives, and precision is 75.0%" in explorer.reading
    explorer.set(base_rate=0.1)
    assert "75 true and 150 false positives, and precision is 33.3%" in explorer.reading
    crowd, roc, _ = explorer.figure.axes
    assert [len(group.get_xdata()) for group in crowd.lines] == [75, 150, 25, 750]
    assert roc.lines[-1].get_xydata()[0] == approx([1 / 6, 0.75])


def test_on_weak_features_only_the_remedies_rank_and_all_keep_the_budget():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 15 == 0
    explorer = remedies_explorer(rng.normal(size=(600, 2)) + 0.8 * y[:, None], y).set(budget=0.1)
    plain, *remedies = (axes.texts[0].get_text().split() for axes in explorer.figure.axes)
    assert plain[1] == "0.500"
    assert all(float(note[1]) > 0.65 and note[-2] == "30" for note in remedies)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: threshold_explorer([0, 1]), "both y and scores"),
        (lambda: threshold_explorer([1, 1], [0.2, 0.3]), "only one class"),
        (lambda: remedies_explorer(np.eye(4), [0, 0, 1, 1]), "two columns"),
    ],
)
def test_bad_data_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
