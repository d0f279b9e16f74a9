"""Cut the graph instead of the plane."""

import functools

import numpy as np
from scipy.sparse.csgraph import connected_components

from coursekit.clustering import KMeans, cut_size, lloyd, neighbor_graph, spectral_embedding
from coursekit.datasets import simulate_shape
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK
from coursekit.widgets.matrix_factorization.data import in_the_plane
from coursekit.widgets.matrix_factorization.drawing import (
    frame_points,
    group_markers,
    show_groups,
    show_links,
)
from coursekit.widgets.plots import legend_below


@interactive
def spectral_clustering_explorer(X: Data = None) -> Explorer:
    """Two clusters by k-means, and by the second eigenvector of the graph of near neighbours."""
    own = None if X is None else in_the_plane(X)
    title = "Cut the graph instead of the plane"
    if own is None:
        noises = {"rings": 0.14, "moons": 0.09, "blobs": 0.3}
        shapes = {
            name: simulate_shape(name, n=200, noise=noise)[0] for name, noise in noises.items()
        }
    else:
        shapes, title = {"your data": own.X}, own.title(title)
    everything = np.vstack(list(shapes.values()))
    n = len(everything) // len(shapes)
    explorer = Explorer(
        title,
        {
            "shape": controls.choice("Points", shapes),
            "k": controls.int_slider("Neighbours", 8, 1, min(40, n - 1)),
        },
        height=3.1,
    )
    explorer.controls["shape"].disabled = len(shapes) == 1
    left, middle, right = explorer.figure.subplots(1, 3)
    frame_points(left, everything, "k-means", own)
    frame_points(middle, everything, "Spectral clustering", own)
    (links,) = middle.plot([], [], color=GREY, linewidth=0.4, label="a link")
    (cut,) = middle.plot([], [], color=INK, linewidth=0.9, label="a link that is cut")
    right.set(xlim=(-0.02 * n, 1.03 * n), ylim=(-1.1, 1.1), title="The second eigenvector")
    right.set(xlabel="points, in order of value", ylabel="value / largest")
    markers = [group_markers(axes, 2) for axes in (left, middle, right)]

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
        show_groups(markers[0], points, by_distance(shape))
        show_groups(markers[1], points, groups)
        show_groups(markers[2], np.column_stack([f.argsort().argsort() + 1, f]), groups)
        show_links(links, points, neighbor_graph(points, 12) if k > 12 else W)
        show_links(cut, points, W * (groups[:, None] != groups))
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
