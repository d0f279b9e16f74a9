"""Chapter 8's explorers show what the library computes, and follow the pointer."""

import re

import numpy as np

from coursekit.linear import LogisticRegression, sigmoid
from coursekit.widgets import Pointer
from coursekit.widgets.probabilities import pav_explorer, reliability_explorer, separation_explorer


def test_pav_pools_ties_first_and_labels_can_be_flipped():
    explorer = pav_explorer([1, 1, 1, 2], [1, 1, 0, 0])
    assert "falls from 0.67 to 0.00" in explorer.reading
    explorer.buttons["Next"].click()
    assert "After 1 pooling nothing falls" in explorer.reading and "1.00" in explorer.reading
    assert explorer.buttons["Next"].disabled
    explorer.point(explorer.figure.axes[0], Pointer(2, 0))
    assert explorer.controls["step"].value == 0
    assert "After 0 poolings nothing falls" in explorer.reading and "0.67" in explorer.reading


def test_calibration_mends_overconfident_scores_without_a_full_draw():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=3000)
    explorer = reliability_explorer(rng.random(3000) < sigmoid(log_odds), 5 * log_odds)
    draws = explorer.screen.full_draws
    for method in "isotonic", "platt":
        figures = re.findall(r"0\.\d+", explorer.set(method=method, bins=5).reading)
        brier_before, brier_after, gap_before, gap_after = map(float, figures)
        assert brier_after < brier_before and gap_after < gap_before / 3
    assert explorer.screen.full_draws == draws


def test_weights_settle_with_a_penalty_or_once_the_classes_overlap():
    X, y = np.array([[0, 0], [0, 2], [1, 1], [2, 1], [3, 0], [3, 2.0]]), [0, 0, 0, 1, 1, 1]
    explorer = separation_explorer(X, y).set(step=20)
    assert "still changing" in explorer.reading
    length = np.linalg.norm(LogisticRegression(10).fit(X, y).coef_)
    assert f"is {length:.3g} and has settled" in explorer.set(C=10).reading
    for pointer in Pointer(2, 1), Pointer(0.3, 1, "up"):
        explorer.point(explorer.figure.axes[0], pointer)
    assert "has settled" in explorer.set(C=np.inf).reading
    assert X[3].tolist() == [2, 1]
