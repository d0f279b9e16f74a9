"""A list of named bars whose names change, for films and for words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from coursekit.validation import Data
from coursekit.widgets.plots import Bars


class Ranking:
    """Horizontal bars from the top down. Names lie on them, as new tick labels would be slow."""

    def __init__(self, axes: Axes, places: int, **style: Any) -> None:
        axes.set(ylim=(places - 0.4, -0.6), yticks=[])
        self.bars = Bars(axes, np.arange(places), 0.8, horizontal=True, **style)
        beside = axes.get_yaxis_transform()
        self.names = [
            axes.text(0.015, y, "", transform=beside, va="center", parse_math=False, clip_on=True)
            for y in range(places)
        ]
        self.artists = [self.bars.artist, *self.names]

    def set(self, names: Sequence[str], ends: Data, starts: Data = 0.0) -> None:
        """Fill the first places and leave the rest empty."""
        spare = (0, len(self.names) - len(names))
        self.bars.set(*(np.pad(np.broadcast_to(x, len(names)), spare) for x in (ends, starts)))
        for text, name in zip(self.names, [*names, *[""] * spare[1]]):
            text.set_text(name)
