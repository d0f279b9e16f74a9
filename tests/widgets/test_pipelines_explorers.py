import numpy as np
import pandas as pd
from explorer_checks import assert_sound

from coursekit.linear import Ridge
from coursekit.model_selection import cross_val_rmse
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.widgets import Pointer
from coursekit.widgets.pipelines import recipe_explorer, skew_explorer


def test_the_error_shown_is_that_of_the_whole_pipeline():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.lognormal(size=90), "kind": rng.choice(["a", "b"], 90)})
    y = np.log1p(X["size"]) + 3 * (X["kind"] == "a") + rng.normal(0, 0.1, 90)
    explorer = recipe_explorer(X, y)
    explorer.point(explorer.figure.axes[0], Pointer(0.3, 1.1))  # the box of the logarithm
    draws = explorer.screen.full_draws
    expected = cross_val_rmse(make_pipeline(standard_recipe(log=True), Ridge(1)), X, y)
    assert f"3 columns and α = 1.0, the RMSE is {expected:.4g}" in explorer.set(alpha=1).reading
    assert explorer.screen.full_draws == draws
    assert explorer.set(encode=False).reading.startswith("With 1 column and")
    assert_sound(explorer.set(prune=True))


def test_only_a_curved_transformation_changes_the_shape():
    y = np.linspace(0, 8, 50)
    explorer = skew_explorer(np.expm1(y)[:, None], y)
    raw, draws = explorer.reading, explorer.screen.full_draws
    assert explorer.set(transformation="z-score").reading == raw
    assert explorer.set(transformation="range 0 to 1").reading == raw
    assert "explains 100%" in explorer.set(transformation="log(1 + x)", removed=5).reading
    assert len(explorer.figure.axes[1].lines[0].get_xdata()) == 45
    assert explorer.screen.full_draws == draws
