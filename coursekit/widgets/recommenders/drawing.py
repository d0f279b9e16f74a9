"""What several of this chapter's explorers draw."""

import re
from collections.abc import Hashable, Mapping
from textwrap import shorten
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.recommenders import MatrixFactorization
from coursekit.validation import Array, Data
from coursekit.widgets.engine.style import INK
from coursekit.widgets.own_data import given
from coursekit.widgets.recommenders.data import movielens_model

MAPPED = 300  # the most rated items


class ItemMap:
    """A model's most rated items, in the plane along which their factors are longest."""

    def __init__(self, model: MatrixFactorization | None, titles: Mapping[Any, str] | None) -> None:
        self.own = given({"model": model}, titles=titles)
        self.noun = "item" if self.own else "film"
        if model is None:
            model, titles = movielens_model()
        if not isinstance(model, MatrixFactorization):
            raise TypeError(
                f"model must be a fitted MatrixFactorization, not a {type(model).__name__}; "
                "pass MatrixFactorization().fit(users, items, ratings)"
            )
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
        title = str(item if self.titles is None else self.titles.get(item, item))
        if self.own:  # the end of a name may be all that tells it from the next
            half = width // 2
            return title if len(title) <= width else f"{title[:half]}…{title[1 - half :]}"
        title = title.split(" (")[0]
        return shorten(re.sub(r"(.*), (The|An?)$", r"\2 \1", title), width, placeholder="…")

    def at(self, items: Data) -> Array:
        return (self.model.item_factors_[self.model.items_.get_indexer(items)] @ self.plane).T

    def draw(self, axes: Axes, title: str) -> None:
        axes.plot(*self.points.T, "o", color="#C8C8C8", markersize=3.5, zorder=1)
        axes.plot(0, 0, "+", color=INK, zorder=1)
        axes.set(xlim=(self.low[0], self.high[0]), ylim=(self.low[1], self.high[1]), title=title)
        axes.set(xlabel="First direction of taste", ylabel="Second direction of taste")
