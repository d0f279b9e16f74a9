"""Planning and learning in a grid world."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, SymLogNorm

from coursekit.reinforcement import (
    GridWorld,
    Learning,
    Solution,
    epsilon_greedy,
    evaluate_policy,
    grid_world,
    look_ahead,
    policy_iteration,
    q_learning,
    softmax,
    value_iteration,
)
from coursekit.reinforcement.planning import best_of
from coursekit.reinforcement.worlds import EXITS, LAYOUT
from coursekit.validation import Array
from coursekit.widgets import controls
from coursekit.widgets.explorer import Explorer
from coursekit.widgets.plots import legend_below, nearest_point
from coursekit.widgets.pointer import Pointer
from coursekit.widgets.registry import interactive
from coursekit.widgets.style import BLUE, GREEN, GREY, INK, ORANGE, PALE, RED, SKY

SWEEPS, SMALLEST_ERROR = 40, 1e-4
STEPS, STEPS_PER_FRAME, GAMMA = 10_000, 250, 0.9
STRATEGIES = {  # how to choose, and where Q starts
    "ε-greedy, ε = 0.1": (epsilon_greedy(0.1), 0),
    "Never explore, ε = 0": (epsilon_greedy(0), 0),
    "At random, ε = 0.75": (epsilon_greedy(0.75), 0),
    "Softmax, b = 1": (softmax(1), 0),
    "Softmax, b = 10": (softmax(10), 0),
    "Optimist: ε = 0, Q starts at 10": (epsilon_greedy(0), 10),
}


class GridPicture:
    """Free squares shaded by a number, each with an arrow for its best action."""

    def __init__(
        self, axes: Axes, world: GridWorld, colours: list[str], norm: Normalize, ticks: list[int]
    ) -> None:
        marks = np.array([list(row) for row in world.layout])
        self.free = np.flatnonzero(np.isin(marks[tuple(world.cells.T)], ["S", "."]))
        self.centres = world.cells[self.free, ::-1]
        axes.set(xlim=(-0.5, marks.shape[1] - 0.5), ylim=(marks.shape[0] - 0.5, -0.5))
        axes.set(xticks=[], yticks=[], aspect="equal")
        axes.spines[:].set_visible(False)
        for mark, colour in {"#": INK, "g": GREEN, "G": GREEN, "X": RED}.items():
            places = np.argwhere(marks == mark)[:, ::-1]
            axes.add_collection(_squares(places, facecolors=colour))
            for x, y in places if mark in EXITS else ():
                prize = f"{EXITS[mark]:+g}".replace("-", "−")
                axes.text(x, y, prize, color="white", weight="bold", ha="center", va="center")
        shades = LinearSegmentedColormap.from_list("shades", colours)
        self._squares = _squares(self.centres, cmap=shades, norm=norm)
        axes.add_collection(self._squares)
        bar = axes.figure.colorbar(self._squares, ax=axes, shrink=0.8)
        bar.set_ticks(ticks, labels=[f"{tick:,}".replace("-", "−") for tick in ticks])
        bar.minorticks_off()
        self._arrows = [
            axes.plot([], [], linestyle="", marker=f"$\\{way}arrow$", ms=12, color=INK, mew=0.3)[0]
            for way in world.actions
        ]
        row, column = world.cells[world.start]
        start = axes.text(column - 0.42, row - 0.46, "start", fontsize=7, va="top")
        self.artists = [self._squares, *self._arrows, start]

    def set(self, numbers: Array, Q: Array) -> None:
        """Both have a row per state. A square whose actions all tie gets no arrow."""
        self._squares.set_facecolor(self._squares.to_rgba(numbers[self.free]))  # type: ignore[arg-type]
        best = best_of(Q[self.free])
        for a, arrows in enumerate(self._arrows):
            arrows.set_data(*self.centres[(best.argmax(axis=1) == a) & ~best.all(axis=1)].T)


def _squares(centres: Array, **style: object) -> PolyCollection:
    corners = 0.47 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    return PolyCollection(list(centres[:, None] + corners), edgecolors=PALE, **style)  # type: ignore[arg-type]


@interactive
def value_iteration_explorer(layout: Sequence[str] = LAYOUT) -> Explorer:
    """Value spreads from the exits, a square a sweep. `layout` is as in `grid_world`."""
    explorer = Explorer(
        "Value iteration, sweep by sweep",
        {
            "sweeps": controls.int_slider("Sweeps", 5, 0, SWEEPS),
            "gamma": controls.slider("Discount γ", 0.9, 0.3, 0.99, 0.01, ".2f"),
            "slip": controls.slider("Chance of a slip", 0.2, 0, 0.6, 0.05, ".0%"),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.7, 1])
    squares = grid_world(layout)
    norm = SymLogNorm(1, vmin=-10, vmax=10)
    picture = GridPicture(left, squares, [ORANGE, "white", SKY], norm, ticks=[-10, -1, 0, 1, 10])
    left.set_title("Each square's value V, and its best move")
    (ring,) = left.plot([], [], "o", markersize=19, fillstyle="none", color=BLUE)
    (errors,) = right.plot([], [], color=BLUE, label="Largest error in V")
    (bound,) = right.plot([], [], "--", color=GREY, label="Guarantee: shrinks by γ each sweep")
    (dot,) = right.plot([], [], "o", color=BLUE)
    right.set(xlim=(0, SWEEPS), ylim=(SMALLEST_ERROR, 20), yscale="log", xlabel="Sweeps")
    right.set(ylabel="Error", title="Distance from the optimum")
    right.minorticks_off()
    legend_below(explorer.figure)
    chosen = squares.start

    @lru_cache(maxsize=8)
    def solve(gamma: float, slip: float) -> tuple[GridWorld, Solution]:
        world = grid_world(layout, slip=slip)
        return world, value_iteration(world.P, world.R, gamma)

    def update(sweeps: int, gamma: float, slip: float) -> str:
        world, best = solve(gamma, slip)
        V = best.history_[np.minimum(np.arange(SWEEPS + 1), len(best.history_) - 1)]
        Q, error = (
            look_ahead(world.P, world.R, gamma, V[sweeps]),
            np.abs(V - best.values).max(axis=1),
        )
        picture.set(V[sweeps], Q)
        ring.set_data(*world.cells[[chosen], ::-1].T)
        shown = np.maximum(error, SMALLEST_ERROR / 10)
        errors.set_data(range(SWEEPS + 1), shown)
        bound.set_data(range(SWEEPS + 1), shown[0] * gamma ** np.arange(SWEEPS + 1))
        dot.set_data([sweeps], [shown[sweeps]])
        loss = best.values - best.Q[np.arange(len(Q)), best_of(Q).argmax(axis=1)]
        moves = ", ".join(f"{way} {q:.2f}" for way, q in zip(world.actions, Q[chosen]))
        return (
            f"After sweep {sweeps} the largest error is {error[sweeps]:.2g}, and "
            f"{np.sum(loss[picture.free] < 1e-7)} of {len(picture.free)} squares have an optimal "
            f"move. From the ringed square the moves look worth: {moves}."
        )

    def choose(pointer: Pointer) -> None:
        nonlocal chosen
        if (near := nearest_point(left, picture.centres, pointer, pixels=60)) is not None:
            chosen = picture.free[near]

    explorer.on_pointer(left, choose, "Click a square to read the worth of its four moves.")
    return explorer.start(update, moving=[*picture.artists, ring, errors, bound, dot])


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
