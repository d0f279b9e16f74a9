"""What several of this chapter's explorers draw."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize

from coursekit.reinforcement import GridWorld
from coursekit.reinforcement.mdp import best_of
from coursekit.reinforcement.worlds import EXITS
from coursekit.validation import Array
from coursekit.widgets.engine.style import GREEN, INK, PALE, RED


class GridPicture:
    """Free squares shaded by a number, each with an arrow for its best action."""

    def __init__(
        self, axes: Axes, world: GridWorld, colours: list[str], norm: Normalize, ticks: list[int]
    ) -> None:
        marks = np.array([list(row) for row in world.layout])
        self.free = np.flatnonzero(np.isin(marks[tuple(world.cells.T)], ["S", "."]))
        self.centres = world.cells[self.free, ::-1]
        axes.set(xlim=(-0.5, marks.shape[1] - 0.5), ylim=(marks.shape[0] - 0.5, -0.5))
        axes.set(xticks=[], yticks=[], aspect="equal")
        axes.spines[:].set_visible(False)
        for mark, colour in {"#": INK, "g": GREEN, "G": GREEN, "X": RED}.items():
            places = np.argwhere(marks == mark)[:, ::-1]
            axes.add_collection(_squares(places, facecolors=colour))
            for x, y in places if mark in EXITS else ():
                prize = f"{EXITS[mark]:+g}".replace("-", "−")
                axes.text(x, y, prize, color="white", weight="bold", ha="center", va="center")
        shades = LinearSegmentedColormap.from_list("shades", colours)
        self._squares = _squares(self.centres, cmap=shades, norm=norm)
        axes.add_collection(self._squares)
        bar = axes.figure.colorbar(self._squares, ax=axes, shrink=0.8)
        bar.set_ticks(ticks, labels=[f"{tick:,}".replace("-", "−") for tick in ticks])
        bar.minorticks_off()
        self._arrows = [
            axes.plot([], [], linestyle="", marker=f"$\\{way}arrow$", ms=12, color=INK, mew=0.3)[0]
            for way in world.actions
        ]
        row, column = world.cells[world.start]
        start = axes.text(column - 0.42, row - 0.46, "start", fontsize=7, va="top")
        self.artists = [self._squares, *self._arrows, start]

    def set(self, numbers: Array, Q: Array) -> None:
        """Both have a row per state. A square whose actions all tie gets no arrow."""
        self._squares.set_facecolor(self._squares.to_rgba(numbers[self.free]))  # type: ignore[arg-type]
        best = best_of(Q[self.free])
        for a, arrows in enumerate(self._arrows):
            arrows.set_data(*self.centres[(best.argmax(axis=1) == a) & ~best.all(axis=1)].T)


def _squares(centres: Array, **style: object) -> PolyCollection:
    corners = 0.47 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    return PolyCollection(list(centres[:, None] + corners), edgecolors=PALE, **style)  # type: ignore[arg-type]
