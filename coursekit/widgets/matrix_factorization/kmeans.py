"""k-means, round by round."""

import functools

import numpy as np

from coursekit.clustering import lloyd, spread_out_centres
from coursekit.validation import Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, INK, RED
from coursekit.widgets.matrix_factorization.data import in_the_plane
from coursekit.widgets.matrix_factorization.drawing import (
    MARKERS,
    frame_points,
    group_markers,
    show_groups,
)
from coursekit.widgets.plots import legend_below


@interactive
def kmeans_explorer(X: Data = None) -> Explorer:
    """k-means round by round, from different starts."""
    own = None if X is None else in_the_plane(X)
    if own is None:
        middles = np.repeat([[0, 0], [1, 3.2], [6, 0.5], [8.5, 3], [4.5, 4.5]], 40, axis=0)
        X = middles + np.random.default_rng(0).normal(0, 0.55, middles.shape)
    X, rounds, title = own.X if own else X, 12, "k-means, round by round"
    if (distinct := len(np.unique(X, axis=0))) < 2:
        raise ValueError("Every row of X is the same point, so there is nothing to cluster")
    most = min(len(MARKERS), distinct)
    explorer = Explorer(
        own.title(title) if own else title,
        {
            "step": controls.int_slider("Round", 1, 0, rounds),
            "k": controls.int_slider("Clusters", min(5, most), 2, most),
            "start": controls.int_slider("Start", 1, 1, 10),
            "spread": controls.switch("Spread the first centres out"),
        },
        height=3.3,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.5, 1])
    frame_points(left, X, "Points, by their nearest centre", own)
    markers = group_markers(left, len(MARKERS))
    (trails,) = left.plot([], [], ".-", color=INK, linewidth=1, label="where it has been")
    (crosses,) = left.plot([], [], "X", color=INK, markersize=11, mec="white", label="a centre")
    right.set(xlim=(-0.3, rounds + 0.3), ylim=(0, 0.7), title="The objective", xlabel="round")
    right.set_ylabel("squared distances / total variation")
    (curve,) = right.plot([], [], color=BLUE)
    (dot,) = right.plot([], [], "o", color=RED)
    total = np.sum((X - X.mean(axis=0)) ** 2) or 1

    @functools.cache
    def run(k: int, start: int, spread: bool) -> list:
        rng = np.random.default_rng(start)
        first = spread_out_centres(X, k, seed=rng) if spread else rng.choice(X, k, replace=False)
        states = [lloyd(X, first, max_iter=0)]
        for _ in range(rounds):
            states.append(
                states[-1] if states[-1].converged else lloyd(X, states[-1].centres, max_iter=1)
            )
        return states

    def update(step: int, k: int, start: int, spread: bool) -> str:
        states = run(k, start, spread)
        shares = np.array([state.history[-1] for state in states]) / total
        show_groups(markers, X, states[step].labels)
        path = [state.centres for state in states[: step + 1]] + [np.full((k, 2), np.nan)]
        trails.set_data(*np.stack(path, axis=1).reshape(-1, 2).T)
        crosses.set_data(*states[step].centres.T)
        curve.set_data(range(rounds + 1), shares)
        dot.set_data([step], [shares[step]])
        motion = "Nothing will move again." if states[step].converged else "It has not settled."
        return (
            f"After round {step}, the squared distances to the centres are {shares[step]:.1%} of "
            f"those to the overall mean. {motion}"
        )

    explorer.on_pointer(
        right, lambda at: explorer.set(step=round(at.x)), "Drag along the curve to run it."
    )
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*markers, trails, crosses, curve, dot])
