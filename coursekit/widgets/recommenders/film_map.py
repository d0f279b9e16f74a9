"""The map of films."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coursekit.recommenders import MatrixFactorization
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, RED, SKY
from coursekit.widgets.plots import Ranking, legend_below, nearest_point
from coursekit.widgets.recommenders.drawing import ItemMap


@interactive
def film_map_explorer(
    model: MatrixFactorization | None = None, *, titles: Mapping[Any, str] | None = None
) -> Explorer:
    """The items of a fitted model, and each one's nearest. `titles` maps ids to names."""
    films = ItemMap(model, titles)
    rows = sorted((films.name(item), row) for row, item in enumerate(films.items))
    explorer = Explorer(
        f"The map of {films.noun}s",
        {
            "row": controls.choice(films.noun.title(), rows, min(1, len(rows) - 1)),
            "n": controls.int_slider("Neighbours", 8, 1, 8),
        },
        height=4.0,
    )
    left, right = explorer.figure.subplots(1, 2)
    films.draw(left, "Two of the factors' directions")
    (spokes,) = left.plot([], [], color=SKY, linewidth=0.8)
    (near,) = left.plot([], [], "s", color=BLUE, label="Its neighbours")
    (chosen,) = left.plot([], [], "*", color=RED, markersize=15, label=f"The chosen {films.noun}")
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

    explorer.on_pointer(
        left, pick, f"Click or drag on the map to choose {'an item' if films.own else 'a film'}."
    )
    legend_below(explorer.figure)
    return explorer.start(update, moving=[spokes, near, chosen, *ranking.artists])
