"""What each bandit policy loses while it learns."""

from functools import partial

import numpy as np

from coursekit import experiments
from coursekit.experiments.bandits import Policy
from coursekit.validation import Data, Seed, as_vector, check_count
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, GREY, INK, ORANGE, RED
from coursekit.widgets.own_data import check_size
from coursekit.widgets.plots import legend_below

RUNS, EPSILONS = 100, (0, 0.03, 0.1, 0.3)
LINES = {
    "Even split": (GREY, ":"),
    "ε-greedy": (ORANGE, "--"),
    "UCB": (INK, "-."),
    "Thompson": (GREEN, "-"),
}


@interactive
def regret_explorer(
    rates: Data = (0.34, 0.67, 0.79, 0.86), *, rounds: int = 1500, seed: Seed = 0
) -> Explorer:
    """Four policies on simulated arms with these success rates."""
    rates, rounds = as_vector(rates, "rates"), check_count(rounds, "rounds")
    check_size(len(rates), 16, "arms", "choose some of them")
    check_size(rounds, 20_000, "rounds", "for more, call run_bandit")
    simulate = partial(experiments.run_bandit, rates, rounds=rounds, runs=RUNS, seed=seed)
    fixed: dict[str, Policy] = {
        "Even split": experiments.even_split,
        "UCB": experiments.ucb,
        "Thompson": experiments.thompson,
    }
    runs = {name: simulate(policy) for name, policy in fixed.items()}
    greedy = {e: simulate(partial(experiments.epsilon_greedy, epsilon=e)) for e in EPSILONS}
    regrets = {id(result): result.regret for result in [*runs.values(), *greedy.values()]}
    explorer = Explorer(
        "Learning while earning (simulated)",
        {
            "policy": controls.choice("Watch", LINES, "Thompson"),
            "epsilon": controls.step_slider("ε", EPSILONS, 0.1),
            "t": controls.int_slider("People so far", rounds, 1, rounds),
            "run": controls.int_slider("Run", 1, 1, RUNS),
        },
        height=3.8,
    )
    left, right = explorer.figure.subplots(1, 2)
    left.set(xlim=(0, rounds), ylim=(-0.6, len(rates) - 0.4), xlabel="Person")
    left.set_yticks(range(len(rates)), [f"{rate:.1%}" for rate in rates])
    left.set(ylabel="Arm, by its true rate", title="One run: who got which arm")
    highest = max(regret[:, -1].mean() for regret in regrets.values())
    right.set(xlim=(0, rounds), ylim=(0, max(0.55 * highest, 1)), xlabel="People so far")
    right.set(ylabel="Successes lost", title=f"Regret, averaged over {RUNS} runs")
    (won,) = left.plot([], [], "s", color=BLUE, markersize=2, markeredgewidth=0, label="Success")
    (lost,) = left.plot(
        [], [], "x", color=RED, markersize=2.5, markeredgewidth=0.6, label="Failure"
    )
    curves = {
        name: right.plot([], [], line, color=colour, label=name)[0]
        for name, (colour, line) in LINES.items()
    }
    people = np.arange(1, rounds + 1)
    jitter = np.random.default_rng(seed).spawn(1)[0].uniform(-0.33, 0.33, rounds)

    def update(policy: str, epsilon: float, t: int, run: int) -> str:
        shown = runs | {"ε-greedy": greedy[epsilon]}
        means = {name: regrets[id(shown[name])][:, :t].mean(axis=0) for name in LINES}
        for name, curve in curves.items():
            curve.set_data(people[:t], means[name])
        arms, rewards = shown[policy].arms[:, :t], shown[policy].rewards[run - 1, :t]
        for dots, which in [(won, rewards), (lost, ~rewards)]:
            dots.set_data(people[:t][which], (arms[run - 1] + jitter[:t])[which])
        on_best = np.mean(rates[arms] == rates.max(), axis=1)
        losses = ", ".join(f"{name} {mean[-1]:.0f}" for name, mean in means.items())
        return (
            f"Successes lost by person {t:,}: {losses}. {policy} gave the best arm to "
            f"{on_best[run - 1]:.0%} of people in this run, and to under half of them in "
            f"{np.sum(on_best < 0.5)} of the {RUNS} runs."
        )

    for axes in (left, right):
        explorer.on_pointer(axes, lambda at: explorer.set(t=round(at.x)), "Drag to move in time.")
    legend_below(explorer.figure, 6)
    return explorer.start(update, moving=[won, lost, *curves.values()])
