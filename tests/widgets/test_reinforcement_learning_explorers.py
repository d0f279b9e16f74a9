import numpy as np
import pytest
from explorer_checks import assert_sound

from coursekit.reinforcement import World, grid_world
from coursekit.reinforcement.blood_bank import REWARDS, compare_policies
from coursekit.widgets import Pointer
from coursekit.widgets.reinforcement_learning import (
    blood_bank_explorer,
    discount_explorer,
    exploration_explorer,
    value_iteration_explorer,
)


def test_without_patience_the_best_policy_is_the_myopic_one():
    explorer = discount_explorer()
    assert "in 2 of 4 states" in explorer.reading
    assert "in 0 of 4 states" in explorer.set(gamma=0).reading
    assert explorer.screen.full_draws == 1
    assert "of 4 states" in discount_explorer(grid_world(["S.G"])).reading


def test_value_spreads_a_square_a_sweep_and_a_click_reads_a_square():
    explorer = value_iteration_explorer(["S..G"])
    draws = explorer.screen.full_draws
    assert "right 0.00" in explorer.set(sweeps=2, slip=0, gamma=0.5).reading
    assert "right 1.25" in explorer.set(sweeps=3).reading
    explorer.point(explorer.figure.axes[0], Pointer(2, 0, "down"))
    assert "right 5.00" in explorer.reading and "3 of 3 squares" in explorer.reading
    assert explorer.screen.full_draws == draws


def test_the_arrows_are_right_before_the_values():
    explorer = value_iteration_explorer()
    assert "27 of 28 squares" in explorer.set(sweeps=12).reading
    assert "error is 0.76, and 28 of 28 squares" in explorer.set(sweeps=13).reading


def test_a_timid_learner_settles_for_the_small_prize():
    explorer = exploration_explorer()
    draws = explorer.screen.full_draws
    assert "worth 0.76 of a possible 3.21" in explorer.reading
    assert "collected 0 in all" in explorer.set(steps=0).reading
    assert explorer.screen.full_draws == draws


def test_the_bank_shows_the_study_that_it_is_given():
    study = compare_policies(3, periods=2, rewards={"mine": REWARDS["ii"]})
    explorer = blood_bank_explorer(study)
    draws, run = explorer.screen.full_draws, study.runs["learned (mine)"]
    explorer.set(policy="learned (mine)", trajectory=3, period=1)
    demand = run.demand[2, 0].sum()
    assert f"meets {demand - run.unmet[2, 0].sum():.0f} of {demand:.0f} units" in explorer.reading
    assert explorer.screen.full_draws == draws
    assert_sound(explorer)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("penalty", [-1e12, -np.inf])
def test_a_forbidden_action_is_never_taken_and_does_not_squash_the_picture(penalty):
    world = World([[[1], [1], [1]]], [[1, 1.5, penalty]], ("only",), ("a", "b", "c"), start=0)
    explorer = discount_explorer(world)
    assert "collects 30.0" in explorer.reading
    low, high = explorer.figure.axes[1].get_ylim()
    assert 0 < low < 1.5 < high < 3
