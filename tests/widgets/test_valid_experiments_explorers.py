import numpy as np
import pytest

from coursekit.datasets import simulate_shape
from coursekit.model_selection import cross_val_predict, k_fold
from coursekit.naive_bayes import GaussianNB
from coursekit.widgets import valid_experiments as chapter


def line(explorer, label):
    (found,) = (
        each for axes in explorer.figure.axes for each in axes.lines if each.get_label() == label
    )
    return found


def test_the_fold_diagram_shows_the_users_own_cross_validation():
    X, y = simulate_shape("moons", n=53, noise=0.6)
    explorer = chapter.fold_explorer(X, np.array(["no", "yes"])[y], GaussianNB())
    draws = explorer.screen.full_draws
    explorer.set(shuffle=4)
    wrong = cross_val_predict(GaussianNB(), X, y, k_fold(53, 5, seed=3)) != y
    assert len(line(explorer, "a mistake").get_xdata()) == wrong.sum()
    assert f"all 5 rounds say {1 - wrong.mean():.1%}" in explorer.reading
    assert explorer.screen.full_draws == draws


def test_on_pure_noise_only_the_winners_own_score_rises():
    rng = np.random.default_rng(0)
    explorer = chapter.optimism_explorer(rng.normal(size=(1100, 20)), np.arange(1100) % 2)
    assert line(explorer, "its cross-validated score").get_ydata()[-1] > 0.6
    with_one_setting = line(explorer, "its cross-validated score").get_ydata()[0]
    assert line(explorer, "nested estimate").get_ydata()[0] == pytest.approx(with_one_setting)
    for label in ("nested estimate", "its score on new rows"):
        assert line(explorer, label).get_ydata()[-1] == pytest.approx(0.5, abs=0.04)


def test_grouping_removes_the_gain_from_duplicates():
    rng = np.random.default_rng(0)
    explorer = chapter.duplicates_explorer(rng.normal(size=(100, 3)), np.arange(100) % 2)
    explorer.set(percent=100)
    assert len(line(explorer, "right").get_xdata()) > 180
    explorer.set(grouped=True)
    assert len(line(explorer, "right").get_xdata()) < 130 and "fair" in explorer.reading


def test_thinning_the_negatives_inflates_precision():
    y, predicted = [1] * 10 + [0] * 200, [1] * 8 + [0] * 2 + [1] * 32 + [0] * 168
    explorer = chapter.subsampled_test_explorer(y, predicted).set(kept=0.25)
    assert "expect 50% of the alarms" in explorer.reading and "In use, 20%" in explorer.reading
    assert len(line(explorer, "false alarm").get_xdata()) == 8
