"""One guess for everyone."""

import numpy as np

from coursekit.validation import Data, as_vector
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, INK, RED, SKY
from coursekit.widgets.own_data import name_of, noted, sample
from coursekit.widgets.plots import decimals, legend_below, literal, own_units
from coursekit.widgets.recommenders.data import movielens_ratings

MOST_VALUES, MOST_BARS = 1000, 40


@interactive
def best_guess_explorer(ratings: Data = None) -> Explorer:
    """The one prediction for these ratings that has the least loss |error|ᵖ."""
    name = name_of(ratings, "Rating")
    if ratings is None:
        ratings = movielens_ratings().query("movieId == 318")["rating"]  # The Shawshank Redemption
    ratings, sampled = as_vector(ratings, "ratings"), ""
    if len(np.unique(ratings)) > MOST_VALUES:
        rows, sampled = sample(len(ratings), MOST_VALUES)
        ratings = ratings[rows]
    (stars, counts), median = np.unique(ratings, return_counts=True), np.median(ratings)
    if len(stars) < 2:
        raise ValueError("ratings must have at least two different values")
    shares = counts / counts.sum()
    guesses = np.union1d(np.linspace(stars[0], stars[-1], 401), stars)
    span = np.ptp(stars)
    gap, places = max(np.diff(stars).min(), span / 150), decimals(span)
    explorer = Explorer(
        noted("One guess for everyone", sampled),
        {
            "power": controls.slider("Power p", 2, 0.2, 4, 0.1),
            "guess": controls.slider(
                "Your guess", stars[0] + 0.75 * span, stars[0], stars[-1], span / 80
            ),
        },
        height=3.2,
    )
    left, right = explorer.figure.subplots(1, 2, sharex=True)
    if len(stars) <= MOST_BARS:
        left.bar(stars, shares, 0.8 * gap, color=SKY)
    else:
        left.hist(stars, MOST_BARS, weights=shares, color=SKY)
    if not 0.01 <= np.abs(stars).max() < 1000:
        own_units(left.xaxis)
    left.set(xlabel=literal(name, 50), ylabel="Share of the ratings", title="What people said")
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
            f"With p = {power:g} the best guess is {best:,.{places}f}, and {guess:,.{places}f} "
            f"costs {losses[-1] / least:.2f} times as much. The mean is "
            f"{shares @ stars:,.{places}f}, the median {median:g} and the commonest rating "
            f"{stars[counts.argmax()]:g}."
        )

    def pick(at: Pointer) -> None:
        explorer.set(guess=at.x)

    for axes in (left, right):
        explorer.on_pointer(axes, pick, "Drag to move your guess.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[best_line, own_line, curve, best_dot, own_dot])
