"""One guess for everyone."""

import numpy as np

from coursekit.validation import Data, as_vector
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, INK, RED, SKY
from coursekit.widgets.plots import legend_below
from coursekit.widgets.recommenders.data import movielens_ratings


@interactive
def best_guess_explorer(ratings: Data = None) -> Explorer:
    """The one prediction for these ratings that has the least loss |error|ᵖ."""
    if ratings is None:
        ratings = movielens_ratings().query("movieId == 318")["rating"]  # The Shawshank Redemption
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
