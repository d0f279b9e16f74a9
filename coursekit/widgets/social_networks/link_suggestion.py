"""Whom should this node know?"""

import numpy as np

from coursekit import networks
from coursekit.validation import Data
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREY, ORANGE
from coursekit.widgets.plots import Bars, legend_below
from coursekit.widgets.social_networks.data import node_names, small_network
from coursekit.widgets.social_networks.drawing import SUGGESTED, NetworkDrawing

SCORES = {
    "Adamic–Adar": networks.adamic_adar,
    "common neighbours": networks.common_neighbors,
    "Jaccard": networks.jaccard,
    "preferential attachment": networks.preferential_attachment,
    "nearness": networks.nearness,
}


@interactive
def link_suggestion_explorer(A: Data = None) -> Explorer:
    """Each score's suggestions for one node of a small network; by default a simulated one."""
    A, names = small_network(A), node_names(A)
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
    drawing, shown = NetworkDrawing(explorer, left, A), 15
    right.set(xlim=(0.3, shown + 0.7), ylim=(0, 1.05), xticks=[1, 5, 10, 15], title="The ranking")
    right.set(xlabel="place among the candidates", ylabel="score / best score")
    bars = Bars(right, np.arange(1, shown + 1), facecolors=[ORANGE] * SUGGESTED + [GREY] * 10)

    def update(score: str, node: int, share: float) -> str:
        explorer.controls["share"].disabled = score != "Katz"
        others, who = drawing.candidates(node), f"{node} ({names[node]})" if names else node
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
            return f"No candidate for node {who} scores above zero, so there is no suggestion."
        best, ties = others[order[0]], np.isclose(values, values.max(), atol=0).sum()
        called = f", {names[best]}," if names else ""
        return (
            f"For node {who}, the suggestion marked 1{called} has a score of "
            f"{values.max():.3g}{f' (a {ties}-way tie)' * int(ties > 1)}. It has degree "
            f"{degrees[best]:.0f} and shares {np.sum(drawing.linked[node] & drawing.linked[best])} "
            f"of node {node}'s neighbours. {len(others) - len(order)} of the {len(others)} "
            "candidates score zero."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[*drawing.artists, bars.artist])
