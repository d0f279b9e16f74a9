import numpy as np
import pytest
from explorer_checks import assert_sound

from coursekit.reinforcement import World, grid_world
from coursekit.reinforcement.blood_bank import MEAN_SUPPLY, REWARDS, compare_policies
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


def test_the_bank_tests_its_policies_at_another_ratio_of_supply_to_demand():
    supply = 0.8 * np.array(MEAN_SUPPLY)
    study = compare_policies(3, periods=2, rewards={"i": REWARDS["i"]}, mean_supply=supply)
    explorer = blood_bank_explorer(study)
    first = explorer.reading
    assert explorer.controls["supply"].label == "0.80"
    run = study.with_supply(0.85).runs["greedy (i)"]
    assert f"{run.unmet.sum() / run.demand.sum():.1%} unmet" in explorer.set(supply=0.85).reading
    assert explorer.controls["supply"].label == "0.68" and explorer.reading != first
    baseline = explorer.figure.axes[2].lines[0].get_xdata()
    assert np.array_equal(baseline, run.severe.mean(axis=(0, 1)))
    assert explorer.set(supply=1).reading == first


@pytest.mark.parametrize("missing", ["mean_supply", "mean_demand"])
def test_a_bank_without_donors_or_without_patients_can_be_shown(missing):
    study = compare_policies(2, periods=2, rewards={"i": REWARDS["i"]}, **{missing: np.zeros(8)})
    assert_sound(blood_bank_explorer(study).set(supply=1.1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("penalty", [-1e12, -np.inf])
def test_a_forbidden_action_is_never_taken_and_does_not_squash_the_picture(penalty):
    world = World([[[1], [1], [1]]], [[1, 1.5, penalty]], ("only",), ("a", "b", "c"), start=0)
    explorer = discount_explorer(world)
    assert "collects 30.0" in explorer.reading
    low, high = explorer.figure.axes[1].get_ylim()
    assert 0 < low < 1.5 < high < 3
