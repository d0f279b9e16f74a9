import re

import numpy as np
import pandas as pd
import pytest
from explorer_checks import assert_sound

from coursekit.widgets import Pointer
from coursekit.widgets.data_preparation import (
    binning_explorer,
    bitmap_explorer,
    leak_explorer,
    overfitting_explorer,
)


def figures(explorer):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", explorer.reading)]


def test_the_bitmap_marks_sorts_and_reads_the_user_s_table():
    table = pd.DataFrame(
        {"order": [4, 1, 3, 2], "$a$": [None, 0, None, 5], "b": [None, 1, None, 1]}
    )
    explorer = bitmap_explorer(table)
    axes, draws = explorer.figure.axes[0], explorer.screen.full_draws
    assert "2 of 4 records. b is missing in 100.0% of those, and in 0.0%" in explorer.reading
    explorer.set(order="by the chosen column").point(axes, Pointer(1, 0.2))
    assert axes.collections[0].get_array()[1].tolist() == [0, 0, 1, 1]
    assert explorer.set(mark="zero", column=1).reading.startswith("$a$ is zero in 1 of 4")
    assert explorer.screen.full_draws == draws
    with pytest.raises(ValueError, match="40 columns"):
        bitmap_explorer(np.zeros((2, 41)))


def test_bins_are_counted_and_averaged():
    explorer = binning_explorer([[0], [1], [2], [None], [40]], [0, 0, 1, 9, 5])
    draws = explorer.screen.full_draws
    assert "holds 3 rows (75%), and the emptiest 0" in explorer.set(k=4).reading
    explorer.set(equal="count", k=2)
    assert explorer.figure.axes[2].lines[0].get_ydata().tolist() == [0, 3]
    assert explorer.screen.full_draws == draws


def test_more_bins_fit_noise_better_and_predict_it_worse():
    rng = np.random.default_rng(0)
    explorer = overfitting_explorer(rng.random(300), rng.normal(size=300))
    draws = explorer.screen.full_draws
    _, _, train_one, test_one, *_ = figures(explorer.set(k=1, rows=150))
    explorer.point(explorer.figure.axes[1], Pointer(99.8, 1))
    bins, _, train_many, test_many, *_ = figures(explorer)
    assert bins == 100 and train_many < 0.85 * train_one and test_many > 1.1 * test_one
    assert explorer.screen.full_draws == draws


def test_leaks_raise_the_reported_score_and_not_the_real_one():
    rng = np.random.default_rng(0)
    y = rng.random(1500) < 0.4
    table = pd.DataFrame({"early": y + rng.normal(size=1500), "bill": y + rng.normal(0, 0.2, 1500)})
    explorer = leak_explorer(table, y, late="bill")
    assert_sound(explorer)
    reported, real, honest = figures(explorer)
    assert reported > 0.99 and real == pytest.approx(honest, abs=0.01)
    clean, real, _ = figures(explorer.set(late=False))
    assert real == honest and clean == pytest.approx(honest, abs=0.07)
    reported, real, _ = figures(explorer.set(labels=True))
    assert reported > clean + 0.05 and real < honest - 0.03
