"""Error by rank and penalty."""

from functools import cache

import numpy as np
import pandas as pd

from coursekit.folds import holdout_split
from coursekit.metrics import mae, rmse
from coursekit.recommenders import MatrixFactorization
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, PALE, RED
from coursekit.widgets.own_data import check_size, name_of
from coursekit.widgets.plots import legend_below, literal
from coursekit.widgets.recommenders.data import movielens_ratings

RANKS, PENALTIES = (0, 1, 2, 4, 8, 16), (0.5, 2, 6, 15, 50)
MEASURES = {"RMSE": rmse, "MAE": mae}


@interactive
def rank_and_penalty_explorer(
    users: Data = None, items: Data = None, ratings: Data = None
) -> Explorer:
    """Errors of ALS on an 80/20 split; by default of the films that have 50 ratings or more."""
    given = [column is not None for column in (users, items, ratings)]
    if any(given) and not all(given):
        raise ValueError("Pass three columns of your table: the users, the items and the ratings")
    unit = name_of(ratings, "rating") if all(given) else "stars"
    grid = _error_grid(users, items, ratings) if all(given) else _movielens_error_grid()
    explorer = Explorer(
        "Error by rank and penalty",
        {
            "rank": controls.step_slider("Rank k", RANKS, 8),
            "alpha": controls.step_slider("Penalty α", PENALTIES, 2),
            "measure": controls.choice("Error", MEASURES),
        },
    )
    panels = explorer.figure.subplots(1, 2, sharey=True)
    panels[0].set(xlabel="Rank k", ylabel=literal(f"Error ({unit})"), title="At this penalty")
    panels[1].set(xlabel="Penalty α", title="At this rank")
    panels[0].set_ylim(0.9 * grid.min(), 1.04 * grid.max() + 1e-9)
    lines = []
    for axes, name, values in zip(panels, ("rank", "alpha"), (RANKS, PENALTIES)):
        axes.set_xticks(range(len(values)), map(str, values))
        axes.set_xlim(-0.3, len(values) - 0.7)
        lines += [
            axes.axvline(0, color=PALE, linewidth=14, zorder=0.6),
            axes.axhline(0, color=GREY, linestyle="--", linewidth=1, label="Test, biases alone"),
            *axes.plot([], [], "s-", color=BLUE, label="Training"),
            *axes.plot([], [], "o-", color=RED, label="Test"),
        ]

        def pick(at: Pointer, name: str = name, values: tuple[float, ...] = values) -> None:
            explorer.set(**{name: values[round(at.x)]})

        explorer.on_pointer(axes, pick, "Click a panel to choose the rank or the penalty.")

    def update(rank: int, alpha: float, measure: str) -> str:
        errors = grid[list(MEASURES).index(measure)]
        k, a = RANKS.index(rank), PENALTIES.index(alpha)
        views = [(lines[:4], k, errors[:, :, a]), (lines[4:], a, errors[:, k])]
        for (band, plain, *curves), at, both in views:
            band.set_xdata([at, at])
            plain.set_ydata([errors[1, 0, 0]] * 2)
            for curve, values in zip(curves, both):
                curve.set_data(range(len(values)), values)
        best_k, best_a = np.unravel_index(errors[1].argmin(), errors[1].shape)
        return (
            f"Rank {rank} with α = {alpha:g} has {measure} {errors[0, k, a]:.3f} in training and "
            f"{errors[1, k, a]:.3f} in the test; the biases alone have {errors[1, 0, 0]:.3f}. The "
            f"least is {errors[1].min():.3f}, at rank {RANKS[best_k]} and α = {PENALTIES[best_a]}."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=lines)


def _error_grid(users: Data, items: Data, ratings: Data) -> Array:
    """The errors of each model: measure × (training, test) × rank × penalty."""
    n = same_length(users=users, items=items, ratings=ratings)
    check_size(n, 200_000, "ratings", "keep some of the users, or the most rated items")
    columns = [pd.Series(users), pd.Series(items), pd.Series(as_vector(ratings, "ratings"))]
    parts = [[column.iloc[rows] for column in columns] for rows in holdout_split(n, 0.2)]

    @cache
    def errors(rank: int, alpha: float) -> list[list[float]]:
        model = MatrixFactorization(rank, alpha=alpha, tol=0.01).fit(*parts[0])
        pairs = [(truth, model.predict(who, what)) for who, what, truth in parts]
        return [[measure(*pair) for pair in pairs] for measure in MEASURES.values()]

    grid = [[errors(rank, alpha if rank else 1) for alpha in PENALTIES] for rank in RANKS]
    return np.transpose(grid, (2, 3, 0, 1))


@cache
def _movielens_error_grid() -> Array:
    table = movielens_ratings()
    table = table[table.groupby("movieId")["rating"].transform("size") >= 50]
    return _error_grid(table["userId"], table["movieId"], table["rating"])
