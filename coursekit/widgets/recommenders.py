"""Explorers for chapter 11: losses, rank and penalty, the map of films, taste, missing ratings."""

import re
from collections.abc import Hashable, Mapping
from functools import cache
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coursekit.datasets import load_movielens_movies, load_movielens_ratings
from coursekit.folds import holdout_split
from coursekit.metrics import mae, rmse
from coursekit.recommenders import AdditiveModel, MatrixFactorization, simulate_ratings
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import controls
from coursekit.widgets.explorer import Explorer
from coursekit.widgets.plots import Bars, legend_below, nearest_point
from coursekit.widgets.pointer import Pointer
from coursekit.widgets.ranking import Ranking
from coursekit.widgets.registry import interactive
from coursekit.widgets.style import BLUE, GREEN, GREY, INK, ORANGE, PALE, RED, SKY

RANKS, PENALTIES = (0, 1, 2, 4, 8, 16), (0.5, 2, 6, 15, 50)
MEASURES = {"RMSE": rmse, "MAE": mae}
MAPPED = 300  # the most rated items
# Star Wars, Pulp Fiction, The Lion King, Independence Day, 2001 and Pretty Woman
FILMS_TO_RATE = {260: 5, 296: 0, 364: 0, 780: 1, 924: 0, 597: 0}

_ratings = cache(load_movielens_ratings)


@interactive
def best_guess_explorer(ratings: Data = None) -> Explorer:
    """The one prediction for these ratings that has the least loss |error|ᵖ."""
    if ratings is None:
        ratings = _ratings().query("movieId == 318")["rating"]  # The Shawshank Redemption
    stars, counts = np.unique(as_vector(ratings, "ratings"), return_counts=True)
    if len(stars) < 2:
        raise ValueError("ratings must have at least two different values")
    shares = counts / counts.sum()
    guesses = np.union1d(np.linspace(stars[0], stars[-1], 401), stars)
    gap, span = np.diff(stars).min(), np.ptp(stars)
    explorer = Explorer(
        "One guess for everyone",
        {
            "power": controls.slider("Power p", 2, 0.2, 4, 0.1),
            "guess": controls.slider(
                "Your guess", stars[0] + 0.75 * span, stars[0], stars[-1], span / 80
            ),
        },
        height=3.2,
    )
    left, right = explorer.figure.subplots(1, 2, sharex=True)
    left.bar(stars, shares, 0.8 * gap, color=SKY)
    left.set(xlabel="Rating", ylabel="Share of the ratings", title="What people said")
    right.set(ylim=(0, 4), xlabel="Guess", ylabel="Loss ÷ least loss", title="What a guess costs")
    best_line = left.axvline(stars[0], color=RED, label="Best guess")
    own_line = left.axvline(stars[0], color=INK, linestyle=":", label="Your guess")
    (curve,) = right.plot([], [], color=BLUE)
    (best_dot,) = right.plot([], [], "o", color=RED)
    (own_dot,) = right.plot([], [], "D", color=INK)

    def update(power: float, guess: float) -> str:
        losses = np.abs(np.append(guesses, guess)[:, None] - stars) ** power @ shares
        best, least = guesses[losses[:-1].argmin()], losses[:-1].min()
        curve.set_data(guesses, losses[:-1] / least)
        best_line.set_xdata([best] * 2)
        own_line.set_xdata([guess] * 2)
        best_dot.set_data([best], [1])
        own_dot.set_data([guess], [min(losses[-1] / least, 3.92)])
        return (
            f"With p = {power:g} the best guess is {best:.2f}, and {guess:.2f} costs "
            f"{losses[-1] / least:.2f} times as much. The mean is {shares @ stars:.2f}, the median "
            f"{np.median(ratings):g} and the commonest rating {stars[counts.argmax()]:g}."
        )

    def pick(at: Pointer) -> None:
        explorer.set(guess=at.x)

    for axes in (left, right):
        explorer.on_pointer(axes, pick, "Drag to move your guess.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[best_line, own_line, curve, best_dot, own_dot])


def _error_grid(users: Data, items: Data, ratings: Data) -> Array:
    """The errors of each model: measure × (training, test) × rank × penalty."""
    n = same_length(users=users, items=items, ratings=ratings)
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
    table = _ratings()
    table = table[table.groupby("movieId")["rating"].transform("size") >= 50]
    return _error_grid(table["userId"], table["movieId"], table["rating"])


@interactive
def rank_and_penalty_explorer(
    users: Data = None, items: Data = None, ratings: Data = None
) -> Explorer:
    """Errors of ALS on an 80/20 split; by default of the films that have 50 ratings or more."""
    grid = _movielens_error_grid() if ratings is None else _error_grid(users, items, ratings)
    explorer = Explorer(
        "Error by rank and penalty",
        {
            "rank": controls.step_slider("Rank k", RANKS, 8),
            "alpha": controls.step_slider("Penalty α", PENALTIES, 2),
            "measure": controls.choice("Error", MEASURES),
        },
    )
    panels = explorer.figure.subplots(1, 2, sharey=True)
    panels[0].set(xlabel="Rank k", ylabel="Error (stars)", title="At this penalty")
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


class _Map:
    """A model's most rated items, in the plane along which their factors are longest."""

    def __init__(self, model: MatrixFactorization | None, titles: Mapping[Any, str] | None) -> None:
        if model is None:
            model, titles = _movielens_model()
        model._require_fit()
        if min(model.item_factors_.shape) < 2:
            raise ValueError("A map needs a model with at least two items and a rank of 2 or more")
        self.model, self.titles, counts = model, titles, model.ratings_.T.counts()
        self.min_ratings = int(np.sort(counts)[-MAPPED:][0])
        columns = np.argsort(-counts, kind="stable")[: np.sum(counts >= self.min_ratings)]
        self.items, factors = model.items_[columns], model.item_factors_[columns]
        self.plane = np.linalg.svd(factors, full_matrices=False).Vh[:2].T
        self.plane *= np.where(np.sum((factors @ self.plane) ** 3, axis=0) < 0, -1, 1)
        self.points = factors @ self.plane
        margin = 0.08 * np.abs(self.points).max() + 1e-9
        self.low = self.points.min(axis=0, initial=0) - margin
        self.high = self.points.max(axis=0, initial=0) + margin

    def name(self, item: Hashable, width: int = 48) -> str:
        title = str(item if self.titles is None else self.titles.get(item, item)).split(" (")[0]
        return shorten(re.sub(r"(.*), (The|An?)$", r"\2 \1", title), width, placeholder="…")

    def at(self, items: Data) -> Array:
        return (self.model.item_factors_[self.model.items_.get_indexer(items)] @ self.plane).T

    def draw(self, axes: Axes, title: str) -> None:
        axes.plot(*self.points.T, "o", color="#C8C8C8", markersize=3.5, zorder=1)
        axes.plot(0, 0, "+", color=INK, zorder=1)
        axes.set(xlim=(self.low[0], self.high[0]), ylim=(self.low[1], self.high[1]), title=title)
        axes.set(xlabel="First direction of taste", ylabel="Second direction of taste")


@cache
def _movielens_model() -> tuple[MatrixFactorization, dict[int, str]]:
    table, titles = _ratings(), load_movielens_movies().set_index("movieId")["title"].dropna()
    model = MatrixFactorization(alpha=12).fit(table["userId"], table["movieId"], table["rating"])
    return model, titles.to_dict()


@interactive
def film_map_explorer(
    model: MatrixFactorization | None = None, *, titles: Mapping[Any, str] | None = None
) -> Explorer:
    """The items of a fitted model, and each one's nearest. `titles` maps ids to names."""
    films = _Map(model, titles)
    rows = sorted((films.name(item), row) for row, item in enumerate(films.items))
    explorer = Explorer(
        "The map of films",
        {
            "row": controls.choice("Film", rows, min(1, len(rows) - 1)),
            "n": controls.int_slider("Neighbours", 8, 1, 8),
        },
        height=4.0,
    )
    left, right = explorer.figure.subplots(1, 2)
    films.draw(left, "Two of the factors' directions")
    (spokes,) = left.plot([], [], color=SKY, linewidth=0.8)
    (near,) = left.plot([], [], "s", color=BLUE, label="Its neighbours")
    (chosen,) = left.plot([], [], "*", color=RED, markersize=15, label="The chosen film")
    right.set(xlim=(0, 1), xlabel="Cosine, in all the directions", title="Most similar")
    ranking = Ranking(right, 8, color=SKY)

    def update(row: int, n: int) -> str:
        item, point = films.items[row], films.points[row]
        similar = films.model.similar_items(item, n, min_ratings=films.min_ratings)
        ends = films.at(similar.index)
        chosen.set_data(*point[:, None])
        near.set_data(*ends)
        spokes.set_data(*np.insert(ends, range(len(similar)), point[:, None], axis=1))
        ranking.set([films.name(other) for other in similar.index], similar.clip(lower=0))
        return (
            f"Of the {len(films.items)} most rated, the closest in taste to {films.name(item)} is "
            f"{films.name(similar.index[0])}, with a cosine of {similar.iloc[0]:.2f}."
        )

    def pick(at: Pointer) -> None:
        explorer.set(row=nearest_point(left, films.points, at, np.inf))

    explorer.on_pointer(left, pick, "Click or drag on the map to choose a film.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[spokes, near, chosen, *ranking.artists])


@interactive
def your_taste_explorer(
    model: MatrixFactorization | None = None, *, titles: Mapping[Any, str] | None = None
) -> Explorer:
    """Rate six items from 1 to 5 and be folded in. With your own model they are the most rated."""
    films, you = _Map(model, titles), object()
    asked = FILMS_TO_RATE if model is None else dict.fromkeys(films.items[:6], 0)
    stars = [("unseen", 0), *((f"{n} ★", n) for n in range(1, 6))]
    sliders = {
        f"film_{n}": controls.step_slider(films.name(item, 22), stars, start)
        for n, (item, start) in enumerate(asked.items(), 1)
    }
    for slider in sliders.values():
        slider.style.description_width, slider.layout.width = "180px", "400px"
    switch = {"personal": controls.switch("Rank by the personal part alone", True)}
    explorer = Explorer("Rate a few films", sliders | switch, height=4.0)
    left, right = explorer.figure.subplots(1, 2)
    films.draw(left, "Where your taste points")
    (arrow,) = left.plot([], [], color=INK, marker="o", markevery=[1], label="Your direction")
    (liked,) = left.plot([], [], "^", color=GREEN, markersize=9, label="Above your usual")
    (disliked,) = left.plot([], [], "v", color=RED, markersize=9, label="Below it")
    (listed,) = left.plot([], [], "s", color=BLUE, markersize=5, label="Recommended")
    right.set(xlim=(-0.5, 1.0), xlabel="Stars above an average film", title="For you")
    ranking = Ranking(right, 8, color=PALE, label="Its bias c")
    own_part = Bars(right, np.arange(8) + 0.36, 0.18, True, color=ORANGE, label="Personal u·v")
    columns = films.model.items_.get_indexer(films.items)
    bias, factors = films.model.item_bias_[columns], films.model.item_factors_[columns]

    def update(personal: bool, **given: int) -> str:
        rated = pd.Series(list(given.values()), list(asked))
        rated = rated[rated > 0]
        folded = films.model.fold_in(you, rated.index, rated)
        u, usual = folded.user_factors_[-1], folded.mean_ + folded.user_bias_[-1]
        taste, by_taste = factors @ u, personal and u.any()
        order = np.argsort(-taste if by_taste else -taste - bias, kind="stable")
        best = order[~films.items[order].isin(rated.index)][:8]
        heading = u @ films.plane
        tip = 0.9 * heading / (np.max([heading / films.low, heading / films.high]) or 1)
        arrow.set_data([0, tip[0]], [0, tip[1]])
        liked.set_data(*films.at(rated.index[rated >= usual]))
        disliked.set_data(*films.at(rated.index[rated < usual]))
        listed.set_data(*films.points[best].T)
        ranking.set([films.name(item, 54) for item in films.items[best]], bias[best])
        own_part.set(np.pad(taste[best], (0, 8 - len(best))))
        if len(best) == 0:
            return "You have rated every item, so there is nothing left to recommend."
        top = best[0]
        return (
            f"You have rated {len(rated)}. First comes {films.name(films.items[top])}: your usual "
            f"{usual:.2f} stars, {bias[top]:+.2f} for how everyone likes it, and "
            f"{taste[top]:+.2f} for your own taste."
        )

    legend_below(explorer.figure, 6)
    moving = [arrow, liked, disliked, listed, own_part.artist, *ranking.artists]
    return explorer.start(update, moving=moving)


@interactive
def missing_ratings_explorer(n_users: int = 200, *, n_items: int = 150, seed: int = 0) -> Explorer:
    """Simulated people rate what they like. The test set cannot show what that does to a model."""
    explorer = Explorer(
        "Ratings missing not at random (simulated)",
        {
            "odds": controls.slider("Each star multiplies the chance of rating by", 2, 1, 3, 0.1),
            "share": controls.slider("Share rated", 0.1, 0.05, 0.15, 0.05, ".0%"),
        },
        height=3.3,
    )
    left, right = explorer.figure.subplots(1, 2)
    stars = np.arange(1, 6)
    left.set(xlim=(0.4, 5.6), ylim=(0, 0.55), xlabel="Stars", ylabel="Share", title="Opinions")
    right.set(xlim=(-0.6, 1.6), ylim=(-0.15, 1.5), ylabel="Stars", title="The model's errors")
    right.set_xticks([0, 1], ["RMSE", "Mean overestimate"])
    right.axhline(0, color=GREY, linewidth=0.8)
    looks: list[Any] = [
        (-0.19, {"color": BLUE, "label": "Rated (what a test set holds)"}),
        (0.19, {"facecolor": RED, "hatch": "//", "edgecolor": "white", "label": "Never rated"}),
    ]
    opinions = [Bars(left, stars + shift, 0.36, **look) for shift, look in looks]
    errors = [Bars(right, np.arange(2) + shift, 0.36, **look) for shift, look in looks]

    def update(odds: float, share: float) -> str:
        table = simulate_ratings(
            n_users, n_items=n_items, rank=2, share_seen=share, selection=np.log(odds), seed=seed
        )
        users, items, truth, seen = (table[column].to_numpy() for column in table)
        train, test = (np.flatnonzero(seen)[rows] for rows in holdout_split(seen.sum(), 0.25))
        model = AdditiveModel().fit(users[train], items[train], truth[train])
        found = []
        for rows, opinion, error in zip([test, ~seen], opinions, errors):
            predicted = model.predict(users[rows], items[rows])
            found.append([rmse(truth[rows], predicted), np.mean(predicted - truth[rows])])
            opinion.set(np.mean(truth[rows, None] == stars, axis=0))
            error.set(found[-1])
        return (
            f"The test set reports an RMSE of {found[0][0]:.2f}. On the items that were never "
            f"rated, which are the ones to recommend, it is {found[1][0]:.2f}, and the predictions "
            f"are off by {found[1][1]:+.2f} stars on average."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[bars.artist for bars in opinions + errors])
