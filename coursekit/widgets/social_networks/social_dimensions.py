"""How many social dimensions?"""

import functools

import numpy as np
from scipy.linalg import solve

from coursekit.kernels import linear_kernel
from coursekit.networks import cora_network, social_dimensions
from coursekit.validation import Array, Data, as_classes, as_matrix, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, GREY, INK
from coursekit.widgets.own_data import check_size, given
from coursekit.widgets.plots import Bars, legend_below, literal

SIZES = (1, 2, 5, 10, 20, 50, 100, 150)


@interactive
def social_dimensions_explorer(A: Data = None, y: Data = None, X: Data = None) -> Explorer:
    """Accuracy on unlabelled nodes by the number of dimensions, with and without features X.

    So that it answers at once, the classifier is one ridge regression per class.
    """
    is_own, own = A is not None, "words" if A is None else "own features"
    if A is None:
        given({"A": A}, y=y, X=X)
        (A, X, y), Z = cora_network(), _cora_dimensions()
    elif y is None:
        raise ValueError("Give a label y for each node along with A")
    else:
        check_size(same_length(A=A, y=y), 10_000, "nodes", "take a part of the network")
        Z = social_dimensions(A, min(SIZES[-1], len(y)))
    names, classes = as_classes(y)
    if len(Z) < 20 or len(names) > 12:
        raise ValueError("This picture needs at least 20 nodes, and at most 12 classes")
    n, sizes = len(Z), [k for k in SIZES if k <= Z.shape[1]]
    if X is not None:
        X = as_matrix(X, sparse=True)
        X = X / (np.sqrt((X * X).sum() / same_length(X=X, y=y)) or 1)
    ticks = [literal(name if is_own else name.replace("_", " "), 24, 2) for name in names]
    shares = [(f"{share:.0%}", share) for share in (0.02, 0.05, 0.2)]
    explorer = Explorer(
        "How many social dimensions?",
        {
            "k": controls.step_slider("Dimensions k", sizes, 10),
            "share": controls.choice("Labelled nodes", shares, 0.2),
        },
        height=max(3.4, 1.2 + 0.3 * len(ticks) * any("\n" in tick for tick in ticks)),
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.5, 1])
    left.set(xscale="log", xlim=(0.85, 1.2 * sizes[-1]), ylim=(0, 1), title="On unlabelled nodes")
    left.set(xlabel="social dimensions k", ylabel="accuracy")
    left.set_xticks(sizes[:7], [str(k) for k in sizes[:7]])
    left.minorticks_off()
    looks = [("links", "o-", BLUE), (own, "--", GREY), (f"links and {own}", "s-", GREEN)]
    curves = [
        left.plot([], [], line, color=colour, markersize=4, label=label)[0]
        for label, line, colour in looks[: 1 if X is None else 3]
    ]
    (marker,) = left.plot([], [], color=INK, linewidth=0.8)
    right.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), title="Where dimension k lives")
    right.set_yticks(range(len(names)), ticks)
    right.set_xlabel("share of its sum of squares")
    bars = Bars(right, range(len(names)), horizontal=True, facecolor=BLUE)
    order = np.random.default_rng(0).permutation(n)

    @functools.cache
    def accuracies(share: float) -> Array:
        known, rest = np.split(order, [max(2, round(share * n))])
        accuracy = functools.partial(_ridge_accuracy, classes=classes, known=known, rest=rest)

        def links(k: int) -> Array:
            return Z[:, :k] @ Z[known, :k].T * n / k  # as for X, a typical row has length 1

        table = [[accuracy(links(k)) for k in sizes]]
        if X is not None:
            K = linear_kernel(X, X[known])
            table += [[accuracy(K)] * len(sizes), [accuracy(K + links(k)) for k in sizes]]
        return np.array(table)

    def update(k: int, share: float) -> str:
        for curve, values in zip(curves, accuracies(share)):
            curve.set_data(sizes, values)
        marker.set_data([k, k], [0, 1])
        bars.set(np.bincount(classes, Z[:, k - 1] ** 2) / np.sum(Z[:, k - 1] ** 2))
        found = zip(looks, accuracies(share)[:, sizes.index(k)])
        results = "; ".join(f"{label} {value:.1%}" for (label, _, _), value in found)
        return f"Accuracy with k = {k} and {share:.0%} of the nodes labelled: {results}."

    def choose(at: Pointer) -> None:
        explorer.set(k=min(sizes, key=lambda k: abs(np.log(k / at.x))))

    explorer.on_pointer(left, choose, "Drag in the left panel to set k.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*curves, marker, bars.artist])


@functools.cache
def _cora_dimensions() -> Array:
    return social_dimensions(cora_network().A, SIZES[-1])


def _ridge_accuracy(K: Array, classes: Array, known: Array, rest: Array) -> float:
    """One ridge regression per class on its indicator, from the dot products with known rows."""
    targets = np.eye(classes.max() + 1)[classes[known]]
    base_rates = targets.mean(axis=0)
    duals = solve(K[known] + np.eye(len(known)), targets - base_rates, assume_a="pos")
    return float(np.mean(((K @ duals)[rest] + base_rates).argmax(axis=1) == classes[rest]))
