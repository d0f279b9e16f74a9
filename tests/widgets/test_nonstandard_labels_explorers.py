"""What the lesson says that its explorers will show."""

import re

import numpy as np
from pytest import approx

from coursekit.linear import LinearRegression, sigmoid
from coursekit.widgets import nonstandard_labels as explorers
from coursekit.widgets.nonstandard_labels.covariate_shift import fit_each


def decimals(explorer):
    return [float(number) for number in re.findall(r"\d+\.\d+", explorer.reading)]


def test_weights_repair_mar_and_not_mnar_on_the_users_data():
    rng = np.random.default_rng(0)
    x = rng.normal(size=10_000)
    explorer = explorers.missing_labels_explorer(x, rng.random(10_000) < sigmoid(x))
    truth, plain, weighted = decimals(explorer)
    assert weighted == approx(truth, abs=4) and plain > truth + 10
    assert decimals(explorer.set(mechanism="MNAR"))[2] > truth + 10
    assert explorer.screen.full_draws == 1


def test_weights_help_the_line_and_hurt_the_parabola():
    explorer = explorers.covariate_shift_explorer()
    plain, weighted = decimals(explorer)
    assert weighted < decimals(explorer.set(ceiling=0.01))[1] < plain
    plain, weighted = decimals(explorer.set(degree=2, ceiling=100))
    assert plain < weighted and explorer.screen.full_draws == 1


def test_fitting_many_samples_at_once_is_weighted_least_squares():
    x, y, weights = np.random.default_rng(0).random((3, 2, 20))
    model = LinearRegression().fit(x[1, :, None], y[1], sample_weight=weights[1])
    powers = np.stack([np.ones_like(x), x], axis=-1)
    assert fit_each(powers, y, weights)[1] == approx([model.intercept_, *model.coef_])


def test_learning_curves_on_the_users_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 2))
    y = X[:, 1] + rng.normal(0, 0.3, 3000) > np.abs(X[:, 0]) - 0.8  # not a straight boundary
    explorer = explorers.selection_curves_explorer(X, y)
    plain, weighted, fair = decimals(explorer)
    assert plain + 2 < min(weighted, fair)
    assert explorer.set(size=500).screen.full_draws == 1


def test_the_mean_of_g_falls_with_overlap():
    explorer = explorers.label_frequency_explorer()
    means = [decimals(explorer.set(apart=apart))[1] for apart in (1, 2, 6)]
    assert means == approx([0.241, 0.311, 0.399], abs=0.005)
    assert explorer.screen.full_draws == 1
