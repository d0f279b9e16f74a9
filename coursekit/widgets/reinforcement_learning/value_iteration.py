"""Value iteration, sweep by sweep."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.colors import SymLogNorm

from coursekit.reinforcement import GridWorld, Solution, grid_world, look_ahead, value_iteration
from coursekit.reinforcement.mdp import best_of
from coursekit.reinforcement.worlds import LAYOUT
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, ORANGE, SKY
from coursekit.widgets.plots import legend_below, nearest_point
from coursekit.widgets.reinforcement_learning.drawing import GridPicture

SWEEPS, SMALLEST_ERROR = 40, 1e-4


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
