"""Q-learning finds only what it visits."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib.colors import SymLogNorm

from coursekit.reinforcement import (
    Learning,
    epsilon_greedy,
    evaluate_policy,
    grid_world,
    policy_iteration,
    q_learning,
    softmax,
)
from coursekit.reinforcement.mdp import best_of
from coursekit.reinforcement.worlds import EXITS, LAYOUT
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, ORANGE
from coursekit.widgets.plots import legend_below
from coursekit.widgets.reinforcement_learning.drawing import GridPicture

STEPS, STEPS_PER_FRAME, GAMMA = 10_000, 250, 0.9
STRATEGIES = {  # how to choose, and where Q starts
    "ε-greedy, ε = 0.1": (epsilon_greedy(0.1), 0),
    "Never explore, ε = 0": (epsilon_greedy(0), 0),
    "At random, ε = 0.75": (epsilon_greedy(0.75), 0),
    "Softmax, b = 1": (softmax(1), 0),
    "Softmax, b = 10": (softmax(10), 0),
    "Optimist: ε = 0, Q starts at 10": (epsilon_greedy(0), 10),
}


@interactive
def exploration_explorer(layout: Sequence[str] = LAYOUT) -> Explorer:
    """Where a Q-learner goes, and what it learns, under each way of exploring."""
    world = grid_world(layout)
    explorer = Explorer(
        "Q-learning finds only what it visits",
        {
            "strategy": controls.choice("Strategy", STRATEGIES),
            "steps": controls.int_slider("Steps", STEPS, 0, STEPS, STEPS_PER_FRAME),
            "run": controls.choice("Run", range(1, 11)),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.7, 1])
    norm = SymLogNorm(1, vmin=0, vmax=STEPS)
    picture = GridPicture(left, world, ["white", ORANGE], norm, ticks=[0, 10, 100, 1000])
    left.set_title("Visits to each square, and the move it believes best")
    best = policy_iteration(world.P, world.R, GAMMA).values[world.start]
    right.axhline(best, color=GREY, linestyle="--", label="The optimal policy")
    (curve,) = right.plot([], [], color=BLUE, label="Following the arrows, without exploring")
    right.set(xlim=(0, STEPS), ylim=(min(best, 0) - 1, max(best, 0) + 0.5), xlabel="Steps")
    right.set(ylabel="True value of the start", title="What it has learned")
    right.set_xticks([0, STEPS // 2, STEPS])
    right.xaxis.set_major_formatter("{x:,.0f}")
    legend_below(explorer.figure)

    @cache
    def learn(strategy: str, run: int) -> tuple[Learning, list[float]]:
        explore, initial = STRATEGIES[strategy]
        learning = q_learning(
            world.P, world.R, GAMMA, explore, steps=STEPS,
            start=world.start, initial=initial, record_every=STEPS_PER_FRAME, seed=run,
        )  # fmt: skip
        policies = best_of(learning.history_).argmax(axis=2)
        return learning, [
            evaluate_policy(world.P, world.R, GAMMA, p)[world.start] for p in policies
        ]

    def update(strategy: str, steps: int, run: int) -> str:
        (learning, worth), frame = learn(strategy, run), steps // STEPS_PER_FRAME
        visits = np.bincount(learning.visited[:steps], minlength=len(world.R))
        picture.set(visits, learning.history_[frame])
        curve.set_data(STEPS_PER_FRAME * np.arange(frame + 1), worth[: frame + 1])
        rewards = learning.rewards[:steps]
        return (
            f"After {steps:,} steps its policy is worth {worth[frame]:.2f} of a possible "
            f"{best:.2f}. On the way it collected {rewards.sum():,.0f} in all; "
            f"{np.sum(rewards == EXITS['G']):,} of its walks ended at +10, and "
            f"{np.sum(rewards == EXITS['X']):,} at −10."
        )

    return explorer.start(update, moving=[*picture.artists, curve])
