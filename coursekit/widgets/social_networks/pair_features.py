"""Two nodes, one row of features."""

import functools

import numpy as np

from coursekit import networks
from coursekit.linear import LogisticRegression
from coursekit.metrics import roc_auc
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import RED
from coursekit.widgets.plots import legend_below
from coursekit.widgets.social_networks.data import node_names, small_network
from coursekit.widgets.social_networks.drawing import SUGGESTED, NetworkDrawing


@interactive
def pair_features_explorer(A: Data = None) -> Explorer:
    """Logistic regression on social dimensions that are concatenated, added or multiplied."""
    A, names = small_network(A), node_names(A)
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
    drawing = NetworkDrawing(explorer, left, split.visible)
    picture = right.imshow(np.zeros((n, n)), vmin=0, vmax=1, cmap="Blues", interpolation="nearest")
    right.set(title="Each pair's score; blue is high", xlabel="candidate y", ylabel="node x")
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
            + (f" Node {node} is {names[node]}." if names else "")
        )

    explorer.on_pointer(right, lambda at: explorer.set(node=round(at.y)))
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*drawing.artists, picture, row])
