"""Suggesting links: by a score, and by a trained model."""

import functools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.sparse.csgraph import shortest_path

from coursekit import networks
from coursekit.decomposition import PCA
from coursekit.linear import LogisticRegression
from coursekit.metrics import roc_auc
from coursekit.validation import Array, Data, Matrix
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.plots import Bars, legend_below, nearest_point
from coursekit.widgets.style import BLUE, GREY, INK, ORANGE, RED

SUGGESTED = 5
SCORES = {
    "Adamic–Adar": networks.adamic_adar,
    "common neighbours": networks.common_neighbors,
    "Jaccard": networks.jaccard,
    "preferential attachment": networks.preferential_attachment,
    "nearness": networks.nearness,
}


def _small_network(A: Data) -> Matrix:
    if A is None:
        A = networks.simulate_communities(45, n_groups=3, degree=6, mixing=0.13)[0]
    A = networks.unweighted(A)
    if not 10 <= A.shape[0] <= 300 or A.nnz < 20:
        raise ValueError("To be drawn, A must have 10 to 300 nodes and at least 10 links")
    return A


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


class _Drawing:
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


@interactive
def link_suggestion_explorer(A: Data = None) -> Explorer:
    """Each score's suggestions for one node of a small network; by default a simulated one."""
    A = _small_network(A)
    n, limit, degrees = A.shape[0], networks.katz_limit(A), A.sum(axis=1)
    explorer = Explorer(
        "Whom should this node know?",
        {
            "score": controls.choice("Score", [*SCORES, "Katz"]),
            "node": controls.int_slider("Node", 0, 0, n - 1),
            "share": controls.slider("Katz's β, as a share of its limit", 0.1, 0.01, 0.99, 0.01),
        },
        height=3.9,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.7, 1])
    drawing, shown = _Drawing(explorer, left, A), 15
    right.set(xlim=(0.3, shown + 0.7), ylim=(0, 1.05), xticks=[1, 5, 10, 15], title="The ranking")
    right.set(xlabel="place among the candidates", ylabel="score / best score")
    bars = Bars(right, np.arange(1, shown + 1), facecolors=[ORANGE] * SUGGESTED + [GREY] * 10)

    def update(score: str, node: int, share: float) -> str:
        others = drawing.candidates(node)
        pairs = np.column_stack([np.full_like(others, node), others])
        values = (
            networks.katz(A, pairs, share * limit) if score == "Katz" else SCORES[score](A, pairs)
        )
        order = np.argsort(-values.round(12), kind="stable")[: np.sum(values > 0)]
        drawing.show(node, others[order[:SUGGESTED]])
        heights = np.zeros(shown)
        heights[: len(order)] = values[order[:shown]] / values.max(initial=1e-300)
        bars.set(heights)
        if len(order) == 0:
            return f"No candidate for node {node} scores above zero, so there is no suggestion."
        best, ties = others[order[0]], np.isclose(values, values.max(), atol=0).sum()
        return (
            f"For node {node}, the suggestion marked 1 has a score of "
            f"{values.max():.3g}{f' (a {ties}-way tie)' * int(ties > 1)}. It has degree "
            f"{degrees[best]:.0f} and shares {np.sum(drawing.linked[node] & drawing.linked[best])} "
            f"of node {node}'s neighbours. {len(others) - len(order)} of the {len(others)} "
            "candidates score zero."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[*drawing.artists, bars.artist])


@interactive
def pair_features_explorer(A: Data = None) -> Explorer:
    """Logistic regression on social dimensions that are concatenated, added or multiplied."""
    A = _small_network(A)
    n, split = A.shape[0], networks.split_links(A, hidden_share=0.2)
    if len(split.absent) == 0:
        raise ValueError("Every pair of nodes is linked, so there is no link to predict")
    explorer = Explorer(
        "Two nodes, one row of features",
        {
            "combine": controls.choice("Combine by", ["concatenation", "sum", "product"]),
            "node": controls.int_slider("Node", 0, 0, n - 1),
            "k": controls.int_slider("Social dimensions", 2, 1, 8),
        },
        height=3.8,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.4, 1])
    drawing = _Drawing(explorer, left, split.visible)
    picture = right.imshow(np.zeros((n, n)), vmin=0, vmax=1, cmap="Blues", interpolation="nearest")
    right.set(title="Each pair's score; dark is high", xlabel="candidate y", ylabel="node x")
    (row,) = right.plot([], [], color=RED, linewidth=1, scalex=False, scaley=False)
    Z = networks.social_dimensions(split.visible, 8) * np.sqrt(n)
    everyone = np.indices((n, n)).reshape(2, -1).T
    different = everyone[:, 0] != everyone[:, 1]

    @functools.cache
    def scores(combine: str, k: int) -> Array:
        features = networks.pair_features(Z[:, :k], everyone, combine)
        model = LogisticRegression().fit(features[different], drawing.linked.ravel()[different])
        return model.decision_function(features).reshape(n, n)

    def update(combine: str, node: int, k: int) -> str:
        S, others = scores(combine, k), drawing.candidates(node)
        drawing.show(node, others[np.argsort(-S[node, others], kind="stable")[:SUGGESTED]])
        picture.set_data(np.searchsorted(np.sort(S.ravel()), S) / S.size)
        row.set_data([-0.5, n - 0.5, np.nan] * 2, np.repeat([node - 0.5, node + 0.5], 3))
        favourites = len(np.unique(S.round(9).argmax(axis=1)))
        verdict = (
            "Every row of scores peaks at the same node"
            if favourites == 1
            else f"The rows of scores peak at {favourites} different nodes"
        )
        return (
            f"{verdict}. On {len(split.hidden)} links that were hidden from the model, the AUC is "
            f"{roc_auc(split.y, S[*split.pairs.T]):.2f}."
        )

    explorer.on_pointer(right, lambda at: explorer.set(node=round(at.y)))
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*drawing.artists, picture, row])
