"""What the lesson says that its explorers will show."""

import re

import numpy as np
from pytest import approx

from coursekit.widgets import Pointer
from coursekit.widgets import experimentation as explorers


def percentages(explorer):
    return [float(number) for number in re.findall(r"([\d.]+)%", explorer.reading)]


def test_a_small_test_needs_more_people_and_exaggerates():
    explorer = explorers.power_explorer().set(lift=0.1)
    assert "needs 14,751" in explorer.reading
    a, b = np.random.default_rng(0).binomial(1000, [0.1, 0.11], (100_000, 2)).T / 1000
    wins = b - a > 1.96 * np.sqrt((a + b) * (1 - (a + b) / 2) / 1000)
    reported = float(re.search(r"gap of ([\d.]+)", explorer.reading)[1])
    assert reported == approx(100 * np.mean((b - a)[wins]), abs=0.1)
    assert explorer.screen.full_draws == 1


def test_peeking_and_the_price_of_safety():
    explorer = explorers.peeking_explorer()
    assert percentages(explorer.set(looks=1))[0] == approx(5, abs=1.5)
    naive, sequential = percentages(explorer.set(looks=100))
    assert sequential < 5 and naive > 33.4
    assert percentages(explorer.set(lift=0.1))[1] == approx(25, abs=6)
    assert percentages(explorer.set(looks=1))[0] > 60
    assert explorer.screen.full_draws == 1


def test_the_better_price_depends_on_the_cost_and_prices_can_be_dragged():
    explorer = explorers.price_explorer()
    assert "B is better" in explorer.reading
    assert "A is better" in explorer.set(cost=0).reading
    assert 50 < percentages(explorer.set(cost=6, a=14, b=16))[-1] < 60
    explorer.point(explorer.figure.axes[0], Pointer(12.1, 0.5))
    assert (explorer.controls["a"].value, explorer.controls["b"].value) == (12, 16)
    assert explorer.screen.full_draws == 1


def test_a_greedy_policy_gets_stuck_on_the_users_arms():
    explorer = explorers.regret_explorer([0.4, 0.6], rounds=200)

    def stuck():
        return int(re.search(r"in (\d+) of the", explorer.reading)[1])

    by_thompson = stuck()
    explorer.set(policy="ε-greedy", epsilon=0)
    assert stuck() > by_thompson + 10 and "Even split 20," in explorer.reading
    assert explorer.screen.full_draws == 1
