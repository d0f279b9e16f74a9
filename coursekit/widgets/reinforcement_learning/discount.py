"""What patience changes."""

from dataclasses import replace

import numpy as np

from coursekit.reinforcement import World, mailing_problem, policy_iteration
from coursekit.reinforcement.mdp import as_mdp
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, PALE, RED
from coursekit.widgets.plots import legend_below

PERIODS, MOST_PATIENT = 20, 0.99


@interactive
def discount_explorer(world: World | None = None) -> Explorer:
    """The best policy at each discount, and what it earns through time beside the myopic one."""
    world = world or mailing_problem()
    P, R = as_mdp(world.P, world.R)
    world, (n_states, n_actions) = replace(world, P=P, R=R), R.shape
    explorer = Explorer(
        "How much does the future count?",
        {"gamma": controls.slider("Discount γ", 0.9, 0, MOST_PATIENT, 0.01, ".2f")},
        height=3.3,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1, 1.6])
    left.set(xlim=(-0.5, n_actions - 0.5), ylim=(n_states - 0.5, -0.5), title="The policy")
    left.set_xticks(range(n_actions), world.actions)
    left.set_yticks(range(n_states), world.states)
    left.set(xlabel="Action", ylabel="State")
    left.plot(*np.nonzero(-np.inf < R.T), ".", color=PALE)
    states, myopic = np.arange(n_states), world.R.argmax(axis=1)
    left.plot(myopic, states, "s", markersize=17, fillstyle="none", color=RED)
    (chosen,) = left.plot([], [], "o", markersize=11, color=BLUE)

    periods, hasty = np.arange(1, PERIODS + 1), _expected_rewards(world, myopic)
    # No policy takes a penalty that the best possible future could not repay.
    best = R.max(axis=1, keepdims=True)
    taken = R[best - np.ptp(best) / (1 - MOST_PATIENT) <= R]
    margin = 0.05 * np.ptp(taken) or 0.05 * abs(taken.max()) or 1
    right.axhline(0, color=GREY, linewidth=0.6)
    right.plot(periods, hasty, "s-", fillstyle="none", color=RED, label="Myopic: best reward now")
    (earned,) = right.plot([], [], "o-", markersize=4, color=BLUE, label="Best at this γ")
    right.set(ylim=(taken.min() - margin, taken.max() + margin), xticks=[1, 5, 10, 15, 20])
    right.set(xlabel="Period", ylabel="Expected reward")
    right.set_title(f"Starting from {world.states[world.start]}")
    legend_below(explorer.figure)

    def update(gamma: float) -> str:
        policy = policy_iteration(world.P, world.R, gamma).policy
        rewards = _expected_rewards(world, policy)
        chosen.set_data(policy, states)
        earned.set_data(periods, rewards)
        return (
            f"At γ = {gamma:.2f} the best policy differs from the myopic one in "
            f"{np.sum(policy != myopic)} of {n_states} states. Over {PERIODS} periods it collects "
            f"{rewards.sum():.1f}, undiscounted, against {hasty.sum():.1f}."
        )

    return explorer.start(update, moving=[chosen, earned])


def _expected_rewards(world: World, policy: np.ndarray) -> np.ndarray:
    s = np.arange(len(policy))
    where, rewards = np.eye(len(s))[world.start], []
    for _ in range(PERIODS):
        rewards.append(where @ world.R[s, policy])
        where = where @ world.P[s, policy]
    return np.array(rewards)
