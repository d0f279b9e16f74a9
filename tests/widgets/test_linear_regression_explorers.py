"""Chapter 3's explorers show what the library computes, and follow the pointer."""

import numpy as np
import pytest

from coursekit.linear import Lasso, LocallyWeightedRegression
from coursekit.model_selection import cross_val_rmse
from coursekit.widgets import Pointer
from coursekit.widgets import linear_regression as chapter

X, Y = np.arange(6.0), np.array([1, 1, 4, 4, 5, 9.0])


def least_sse(x, y):
    return f"least possible is {np.polyfit(x, y, 1, full=True)[1][0]:.3f}"


def test_points_are_added_dragged_removed_and_reset():
    explorer = chapter.least_squares_explorer(X, Y)
    left, draws = explorer.figure.axes[0], explorer.screen.full_draws
    explorer.point(left, Pointer(0.5, 8))
    assert least_sse([*X, 0.5], [*Y, 8]) in explorer.reading
    explorer.point(left, Pointer(1.5, 7, "up"))
    assert least_sse([*X, 1.5], [*Y, 7]) in explorer.reading
    for x, y in zip(X[:3], Y[:3]):  # the third is refused: five points must stay
        explorer.point(left, Pointer(x, y, shift=True))
    assert least_sse([*X[2:], 1.5], [*Y[2:], 7]) in explorer.reading
    explorer.buttons["Reset the points"].click()
    assert least_sse(X, Y) in explorer.reading
    explorer.set(slope=1, height=4)
    assert f"SSE {np.sum((Y - 1.5 - X) ** 2):.3f}" in explorer.reading
    assert explorer.screen.full_draws == draws


def test_basis_errors_follow_the_points():
    explorer = chapter.basis_explorer(X, Y).set(size=2)
    explorer.point(explorer.figure.axes[0], Pointer(0.5, 8))
    explorer.point(explorer.figure.axes[0], Pointer(0.5, 8, "up"))
    sse = np.polyfit([*X, 0.5], [*Y, 8], 2, full=True)[1][0]
    assert f"{np.sqrt(sse / 7):.3g} on the training rows" in explorer.reading


def test_the_local_fit_is_the_estimators():
    explorer = chapter.local_fit_explorer(X, Y).set(query=2, bandwidth=5)
    model = LocallyWeightedRegression(5).fit(X[:, None], Y)
    assert f"predicts {model.predict([[2]])[0]:.3g}" in explorer.reading
    assert f"RMSE is {cross_val_rmse(model, X[:, None], Y, 5):.3g}" in explorer.reading


def test_the_lasso_path_counts_its_features_and_redraws_only_for_a_new_method():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(60, 20))
    y = 3 * features[:, 0] + features[:, 1] + rng.normal(size=60)
    explorer = chapter.coefficient_path_explorer(features, y).set(method="Lasso")
    left, draws = explorer.figure.axes[0], explorer.screen.full_draws
    explorer.point(left, Pointer(0.5, 0))
    alpha = left.lines[-1].get_xdata()[0]
    used = np.count_nonzero(Lasso(alpha).fit(features / features.std(axis=0), y).coef_)
    assert alpha == pytest.approx(0.5, rel=0.1) and f"uses {used} of the 20" in explorer.reading
    assert explorer.screen.full_draws == draws


def test_the_cloud_of_weights_has_the_textbook_spread():
    explorer = chapter.collinearity_explorer().set(correlation=0.99)
    cloud = next(line for line in explorer.figure.axes[1].lines if line.get_label() == "One fit")
    assert cloud.get_xdata().std() == pytest.approx((30 * (1 - 0.99**2)) ** -0.5, rel=0.2)


def test_too_few_points_are_refused():
    with pytest.raises(ValueError, match="at least 5 points"):
        chapter.basis_explorer([1, 2], [3, 4])


def test_the_basis_explorer_fits_many_powers_of_a_skewed_column():
    x = np.random.default_rng(0).lognormal(size=60)
    explorer = chapter.basis_explorer(x, np.sin(x))
    training_rmse = explorer.set(size=24).reading.split("RMSE is ")[1].split()[0]
    assert float(training_rmse) < 1e-9
