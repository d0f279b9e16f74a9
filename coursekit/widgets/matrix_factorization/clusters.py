"""k-means, spectral clustering and label smoothing, on points in the plane."""

import functools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from coursekit.clustering import (
    KMeans,
    cut_size,
    laplacian,
    lloyd,
    neighbor_graph,
    smooth_labels,
    spectral_embedding,
    spread_out_centres,
)
from coursekit.datasets import simulate_shape
from coursekit.validation import Array, Data, Matrix, as_matrix, same_length, two_classes
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.plots import legend_below, nearest_point
from coursekit.widgets.style import BLUE, GREY, INK, PALETTE, RED

MARKERS = "o^sDvP"


def _in_the_plane(X: Data) -> Array:
    X = as_matrix(X)
    if X.shape[1] != 2 or not 10 <= len(X) <= 2000:
        raise ValueError(f"X must have two columns and 10 to 2,000 rows; its shape is {X.shape}")
    return X


def _frame(axes: Axes, X: Array, title: str) -> None:
    low, high, margin = X.min(axis=0), X.max(axis=0), 0.05 * np.ptp(X, axis=0).max() or 1
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axes.set(aspect="equal", xticks=[], yticks=[], xlabel="x₁", ylabel="x₂", title=title)


def _group_markers(axes: Axes, count: int) -> list[Line2D]:
    return [axes.plot([], [], m, color=c, ms=4, mew=0)[0] for m, c in zip(MARKERS[:count], PALETTE)]


def _show_groups(markers: list[Line2D], points: Array, groups: Array) -> None:
    for group, marker in enumerate(markers):
        marker.set_data(*points[groups == group].T)


def _show_links(line: Line2D, points: Array, W: Matrix) -> None:
    x, y = sparse.triu(W).nonzero()
    gaps = np.full((len(x), 2), np.nan)  # one broken line draws faster than many short ones
    line.set_data(*np.stack([points[x], points[y], gaps], axis=1).reshape(-1, 2).T)


@interactive
def kmeans_explorer(X: Data = None) -> Explorer:
    """k-means round by round, from different starts."""
    if X is None:
        middles = np.repeat([[0, 0], [1, 3.2], [6, 0.5], [8.5, 3], [4.5, 4.5]], 40, axis=0)
        X = middles + np.random.default_rng(0).normal(0, 0.55, middles.shape)
    X, rounds = _in_the_plane(X), 12
    explorer = Explorer(
        "k-means, round by round",
        {
            "step": controls.int_slider("Round", 1, 0, rounds),
            "k": controls.int_slider("Clusters", 5, 2, len(MARKERS)),
            "start": controls.int_slider("Start", 1, 1, 10),
            "spread": controls.switch("Spread the first centres out"),
        },
        height=3.3,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.5, 1])
    _frame(left, X, "Points, by their nearest centre")
    markers = _group_markers(left, len(MARKERS))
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
        _show_groups(markers, X, states[step].labels)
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


@interactive
def spectral_clustering_explorer(X: Data = None) -> Explorer:
    """Two clusters by k-means, and by the second eigenvector of the graph of near neighbours."""
    if X is None:
        noises = {"rings": 0.14, "moons": 0.09, "blobs": 0.3}
        shapes = {
            name: simulate_shape(name, n=200, noise=noise)[0] for name, noise in noises.items()
        }
    else:
        shapes = {"your data": _in_the_plane(X)}
    everything = np.vstack(list(shapes.values()))
    n = len(everything) // len(shapes)
    explorer = Explorer(
        "Cut the graph instead of the plane",
        {
            "shape": controls.choice("Points", shapes),
            "k": controls.int_slider("Neighbours", 8, 1, min(40, n - 1)),
        },
        height=3.1,
    )
    left, middle, right = explorer.figure.subplots(1, 3)
    _frame(left, everything, "k-means")
    _frame(middle, everything, "Spectral clustering")
    (links,) = middle.plot([], [], color=GREY, linewidth=0.4, label="a link")
    (cut,) = middle.plot([], [], color=INK, linewidth=0.9, label="a link that is cut")
    right.set(xlim=(-0.02 * n, 1.03 * n), ylim=(-1.1, 1.1), title="The second eigenvector")
    right.set(xlabel="points, in order of value", ylabel="value / largest")
    markers = [_group_markers(axes, 2) for axes in (left, middle, right)]

    @functools.cache
    def by_distance(shape: str) -> Array:
        return KMeans(2, restarts=3).fit(shapes[shape]).labels_

    def update(shape: str, k: int) -> str:
        points = shapes[shape]
        W = neighbor_graph(points, k)
        values, F = spectral_embedding(W, 2)
        f = F[:, 1] - np.average(F[:, 1], weights=W.sum(axis=1))  # matters if W is in pieces
        f /= np.abs(f).max()
        groups = lloyd(f[:, None], np.array([[f.min()], [f.max()]])).labels
        _show_groups(markers[0], points, by_distance(shape))
        _show_groups(markers[1], points, groups)
        _show_groups(markers[2], np.column_stack([f.argsort().argsort() + 1, f]), groups)
        _show_links(links, points, neighbor_graph(points, 12) if k > 12 else W)
        _show_links(cut, points, W * (groups[:, None] != groups))
        if (pieces := connected_components(W)[0]) > 2:
            return (
                f"The graph falls into {pieces} pieces. Any way of sharing them out cuts nothing, "
                "so these two clusters are arbitrary."
            )
        return (
            f"Spectral clustering cuts {cut_size(W, groups):,.0f} of the {W.nnz // 2:,} links, and "
            f"k-means would cut {cut_size(W, by_distance(shape)):,.0f}. The second eigenvalue is "
            f"{values[1]:.4f}.{' Of the uncut links, only the shortest are drawn.' * (k > 12)}"
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[links, cut, *(m for panel in markers for m in panel)])


@interactive
def label_smoothing_explorer(X: Data = None, y: Data = None) -> Explorer:
    """Spoil some true labels, and let the graph of near neighbours repair them."""
    if X is None:
        X, y = simulate_shape("moons", n=160, noise=0.16)
    elif y is None:
        raise ValueError("Give the true labels y along with X")
    X, truth = _in_the_plane(X), two_classes(y)[1]
    n, W = same_length(X=X, y=truth), neighbor_graph(X, 7)
    explorer = Explorer(
        "Let neighbours correct each other",
        {
            "strength": controls.log_slider("Strength λ", 1, 1e-3, 1e4, 35),
            "noise": controls.slider("Wrong labels", 0.25, 0, 0.45, 0.05, ".0%"),
        },
        height=3.0,
    )
    left, middle, right = explorer.figure.subplots(1, 3)
    moving, markers, rings = [], [], []
    for axes, title in [(left, "Suggested labels z"), (middle, "Smoothed labels: f ≥ ½")]:
        _frame(axes, X, title)
        markers.append(_group_markers(axes, 2))
        rings += axes.plot([], [], "o", mfc="none", mec=INK, mew=0.7, markersize=7, label="wrong")
        moving += markers[-1]
    _show_links(middle.plot([], [], color=GREY, linewidth=0.4, zorder=1, label="a link")[0], X, W)
    right.set(xscale="log", xlim=(6e-4, 1.6e4), ylim=(0.4, 1.02), title="Accuracy")
    right.set(xlabel="strength λ", ylabel="share right", xticks=[1e-2, 1, 1e2, 1e4])
    (curve,) = right.plot([], [], color=BLUE)
    (dot,) = right.plot([], [], "o", color=RED)
    strengths, clicked = np.logspace(-3, 4, 36), np.zeros(n, bool)
    turn = np.random.default_rng(0).permutation(n)  # the order in which labels go wrong
    roughness, Q = np.linalg.eigh(laplacian(W).toarray())

    def update(strength: float, noise: float) -> str:
        z = truth ^ (turn < round(noise * n)) ^ clicked
        # The whole curve at once: (I + 2λL)⁻¹ divides each eigenvector's part by 1 + 2λμ.
        paths = Q @ ((Q.T @ z)[:, None] / (1 + 2 * np.outer(roughness, strengths)))
        f = smooth_labels(W, z, strength)
        for labels, marker, ring in zip([z, f >= 0.5], markers, rings):
            _show_groups(marker, X, labels)
            ring.set_data(*X[labels != truth].T)
        curve.set_data(strengths, np.mean((paths >= 0.5) == truth[:, None], axis=0))
        dot.set_data([strength], [np.mean((f >= 0.5) == truth)])
        return (
            f"Of {n} suggested labels, {np.sum(z != truth)} are wrong; after smoothing, "
            f"{np.sum((f >= 0.5) != truth)}. The values of f run from {f.min():.2f} to "
            f"{f.max():.2f}."
        )

    def flip(at: Pointer) -> None:
        if at.phase == "down" and (point := nearest_point(left, X, at)) is not None:
            clicked[point] ^= True

    explorer.on_pointer(left, flip, "Click a point on the left to flip its suggested label.")
    explorer.on_click("Undo my flips", lambda: clicked.fill(False))
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*moving, *rings, curve, dot])
