"""Pool adjacent violators."""

from functools import lru_cache
from typing import Any

import numpy as np

from coursekit.calibration import pav_steps, pool_ties
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import INK, NEGATIVE, ORANGE, POSITIVE, PURPLE
from coursekit.widgets.own_data import Labels, given, name_of, noted, sample
from coursekit.widgets.plots import Bars, legend_below, literal

MOST_ROWS = 300


@interactive
def pav_explorer(scores: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Pool adjacent violators, one pooling at a time. By default, on 18 made-up labels."""
    if not given({"scores": scores, "y": y}, positive=positive):
        scores, y = np.arange(1, 19), [0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 1]
    name, classes = name_of(scores, "the score"), Labels.to_measure(y, positive)
    scores = as_vector(scores, "scores")
    rows, sampled = sample(same_length(scores=scores, y=classes.is_positive), MOST_ROWS, classes)
    scores, labels, n = scores[rows], classes.is_positive[rows].astype(float), len(rows)
    no, yes = (literal(word, 24) for word in classes.called("Negative", "Positive"))
    distinct, rank = np.unique(scores, return_inverse=True)
    slider = controls.int_slider("Poolings", 0, 0, 1)
    explorer = Explorer(noted("Pool adjacent violators", sampled), {"step": slider}, height=3.2)
    axes = explorer.figure.subplots()
    axes.set(xlim=(0.4, len(distinct) + 0.6), ylim=(-0.12, 1.12), ylabel="Label, and probability")
    axes.set_xlabel(literal(f"Rank of {name}", 80))
    axes.locator_params(axis="x", integer=True)
    pooled = Bars(
        axes, np.arange(len(distinct)) + 1, 1, facecolors=ORANGE, alpha=0.25, label="Just pooled"
    )
    (stairs,) = axes.plot([], [], color=INK, label="Current fit")
    (fall,) = axes.plot([], [], color=PURPLE, linewidth=5, label="Next violation")
    (circles,) = axes.plot([], [], "o", color=NEGATIVE, label=no)
    (triangles,) = axes.plot([], [], "^", color=POSITIVE, markersize=7, label=yes)
    edges = np.repeat(np.arange(len(distinct) + 1) + 0.5, 2)[1:-1]

    @lru_cache(maxsize=1)
    def poolings(layout: bytes) -> list[tuple[Array, slice]]:
        _, rates, totals = pool_ties(scores, labels, np.ones(n))
        return [(rates, slice(0)), *((g.copy(), block) for g, block in pav_steps(rates, totals))]

    def update(step: int) -> str:
        states = poolings(labels.tobytes())
        last = len(states) - 1
        slider.max, slider.value, slider.disabled = max(last, 1), min(step, last), last == 0
        explorer.buttons["Next"].disabled = step >= last
        states = states[: step + 1]
        g, block = states[-1]
        inside = np.zeros(len(g))
        inside[block] = 1
        pooled.set(1.24 * inside - 0.12, -0.12)
        stairs.set_data(edges, np.repeat(g, 2))
        for marks, label in (circles, 0), (triangles, 1):
            marks.set_data(rank[labels == label] + 1, labels[labels == label])
        falls = np.flatnonzero(g[:-1] > g[1:])[:1]
        fall.set_data(np.repeat(falls + 1.5, 2), g[np.append(falls, falls + 1)])
        done = f"After {len(states) - 1} pooling{'s' * (len(states) != 2)}"
        error = f"the squared error is {np.sum((labels - g[rank]) ** 2):.2f}"
        if not falls.size:
            return f"{done} nothing falls, so this is the best rising fit; {error}."
        j = falls[0]
        return (
            f"{done} {error}. The fit falls from {g[j]:.2f} to {g[j + 1]:.2f} after rank {j + 1}."
        )

    def flip(pointer: Pointer) -> None:
        if pointer.phase == "down":
            row = np.argmin(np.abs(rank + 1 - pointer.x) + 0.01 * np.abs(labels - pointer.y))
            labels[row] = 1 - labels[row]

    def advance() -> None:
        explorer.controls["step"].value += 1

    explorer.on_click("Next", advance)
    explorer.on_pointer(axes, flip, "Click a point to flip its label.")
    legend_below(explorer.figure, 5)
    return explorer.start(update, [pooled.artist, stairs, fall, circles, triangles])
