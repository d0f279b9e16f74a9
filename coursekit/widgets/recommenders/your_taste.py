"""Rate a few films."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from coursekit.recommenders import MatrixFactorization
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, INK, ORANGE, PALE, RED
from coursekit.widgets.plots import Bars, Ranking, legend_below, literal_label, readable
from coursekit.widgets.recommenders.drawing import ItemMap

# Star Wars, Pulp Fiction, The Lion King, Independence Day, 2001 and Pretty Woman
FILMS_TO_RATE = {260: 5, 296: 0, 364: 0, 780: 1, 924: 0, 597: 0}


@interactive
def your_taste_explorer(
    model: MatrixFactorization | None = None, *, titles: Mapping[Any, str] | None = None
) -> Explorer:
    """Rate six items and be folded in. With your own model: the most rated, on its scale."""
    films, you = ItemMap(model, titles), object()
    asked = FILMS_TO_RATE if model is None else dict.fromkeys(films.items[:6], 0)
    known = films.model.ratings_.values
    in_stars = known.min() >= 0.5 and 4 < known.max() <= 5
    scale = np.arange(1.0, 6) if in_stars else np.linspace(known.min(), known.max(), 5)
    step = scale[1] - scale[0] or 1
    stars = [
        ("unseen", 0),
        *((readable(r) + " ★" * int(in_stars), n) for n, r in enumerate(scale, 1)),
    ]
    sliders = {
        f"film_{n}": controls.step_slider(literal_label(films.name(item, 22)), stars, start)
        for n, (item, start) in enumerate(asked.items(), 1)
    }
    for slider in sliders.values():
        slider.style.description_width, slider.layout.width = "180px", "400px"
    switch = {"personal": controls.switch("Rank by the personal part alone", True)}
    explorer = Explorer(f"Rate a few {films.noun}s", sliders | switch, height=4.0)
    left, right = explorer.figure.subplots(1, 2)
    films.draw(left, "Where your taste points")
    (arrow,) = left.plot([], [], color=INK, marker="o", markevery=[1], label="Your direction")
    (liked,) = left.plot([], [], "^", color=GREEN, markersize=9, label="Above your usual")
    (disliked,) = left.plot([], [], "v", color=RED, markersize=9, label="Below it")
    (listed,) = left.plot([], [], "s", color=BLUE, markersize=5, label="Recommended")
    right.set(xlim=(-0.5 * step, step), title="For you")
    right.set_xlabel(f"{'Stars' if in_stars else 'Rating'} above an average {films.noun}")
    ranking = Ranking(right, 8, color=PALE, label="Its bias c")
    own_part = Bars(right, np.arange(8) + 0.36, 0.18, True, color=ORANGE, label="Personal u·v")
    columns = films.model.items_.get_indexer(films.items)
    bias, factors = films.model.item_bias_[columns], films.model.item_factors_[columns]

    def update(personal: bool, **given: int) -> str:
        rated = pd.Series(list(given.values()), list(asked))
        rated = rated[rated > 0].map(dict(enumerate(scale, 1)))
        folded = films.model.fold_in(you, rated.index, rated)
        u, usual = folded.user_factors_[-1], folded.mean_ + folded.user_bias_[-1]
        taste, by_taste = factors @ u, personal and u.any()
        explorer.controls["personal"].disabled = not u.any()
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
            f"{usual:.2f}{' stars' * int(in_stars)}, {bias[top]:+.2f} for how everyone likes it, "
            f"and {taste[top]:+.2f} for your own taste."
        )

    legend_below(explorer.figure, 6)
    moving = [arrow, liked, disliked, listed, own_part.artist, *ranking.artists]
    return explorer.start(update, moving=moving)
