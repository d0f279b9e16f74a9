"""What several of this chapter's explorers draw."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.sparse.csgraph import shortest_path

from coursekit import networks
from coursekit.decomposition import PCA
from coursekit.validation import Array, Matrix
from coursekit.widgets import Explorer, Pointer
from coursekit.widgets.engine.style import BLUE, GREY, INK, ORANGE, RED
from coursekit.widgets.plots import nearest_point

SUGGESTED = 5


def _layout(A: Matrix) -> Array:
    """Places whose distances follow the shortest paths, by stress majorisation."""
    wanted = shortest_path(A)
    wanted = np.minimum(wanted, wanted[np.isfinite(wanted)].max() + 1) ** 0.8
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, rcond=1e-10)
    places = PCA(2).fit_transform(wanted) + np.random.default_rng(0).normal(
        0, 0.1, (len(wanted), 2)
    )
    for _ in range(100):
        pull = weights * wanted / (np.linalg.norm(places[:, None] - places, axis=2) + 1e-9)
        places = inverse @ (pull.sum(axis=1)[:, None] * places - pull @ places)
    return places


class NetworkDrawing:
    """A network with one node picked out, and numbered suggestions for it."""

    def __init__(self, explorer: Explorer, axes: Axes, A: Matrix) -> None:
        self.linked, self.places = A.toarray() > 0, _layout(A)
        links = self.places[networks.link_list(A)]
        axes.add_collection(LineCollection(list(links), colors="#C4C4C4", linewidths=0.8, zorder=1))
        axes.plot(*self.places.T, "o", color=GREY, markersize=6)
        axes.set(title="The network", xlim=axes.get_xlim(), ylim=axes.get_ylim())
        axes.set_axis_off()
        (self.dashes,) = axes.plot([], [], "--", color=RED, linewidth=1.1, label="suggested link")
        (self.friends,) = axes.plot([], [], "o-", color=BLUE, linewidth=1.2, label="its links")
        (self.node,) = axes.plot([], [], "*", color=INK, markersize=17, label="the chosen node")
        (self.discs,) = axes.plot([], [], "o", color=ORANGE, markersize=14)
        self.numbers = [
            axes.plot([], [], marker=f"${place + 1}$", color=INK, markersize=7, mew=0.3)[0]
            for place in range(SUGGESTED)
        ]
        self.artists = [self.dashes, self.friends, self.node, self.discs, *self.numbers]

        def choose(at: Pointer) -> None:
            if (node := nearest_point(axes, self.places, at, pixels=40)) is not None:
                explorer.set(node=node)

        explorer.on_pointer(axes, choose, "Click a node to choose it.")

    def candidates(self, node: int) -> Array:
        return np.setdiff1d(np.flatnonzero(~self.linked[node]), node)

    def show(self, node: int, suggested: Array) -> None:
        for line, ends in [(self.dashes, suggested), (self.friends, self.linked[node])]:
            spokes = [
                p for end in self.places[ends] for p in (self.places[node], end, [np.nan] * 2)
            ]
            line.set_data(*np.reshape(spokes, (-1, 2)).T)
        self.node.set_data(*self.places[[node]].T)
        self.discs.set_data(*self.places[suggested].T)
        for place, number in enumerate(self.numbers):
            number.set_data(*self.places[suggested[place : place + 1]].T)
