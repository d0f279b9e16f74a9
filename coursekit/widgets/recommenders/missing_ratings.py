"""Ratings missing not at random (simulated)."""

from typing import Any

import numpy as np

from coursekit.folds import holdout_split
from coursekit.metrics import rmse
from coursekit.recommenders import AdditiveModel, simulate_ratings
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, RED
from coursekit.widgets.plots import Bars, legend_below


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
