"""Turning up the penalty."""

from functools import cache, lru_cache

import numpy as np
from matplotlib.collections import LineCollection

from coursekit.datasets import load_diabetes
from coursekit.folds import k_fold
from coursekit.linear import lasso_path, ridge_path
from coursekit.preprocessing import Standardizer
from coursekit.validation import Array, Data, as_matrix, as_vector, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREY, INK, PALETTE, RED
from coursekit.widgets.own_data import check_size, given, noted, sample
from coursekit.widgets.plots import Bars, literal, own_units, readable

STRENGTHS, MOST_ROWS, MOST_COLUMNS = 41, 10_000, 500
COLOURS = PALETTE[:7]
MOST_NAMED = 2 * len(COLOURS)  # each colour serves once solid and once dashed
PATHS = {"Ridge": ridge_path, "Lasso": lasso_path}


@interactive
def coefficient_path_explorer(X: Data = None, y: Data = None) -> Explorer:
    """Standardised weights and held-out error as the penalty grows. By default, on diabetes."""
    if not given({"X": X, "y": y}):
        X = load_diabetes()
        y = X.pop("target")
    names = np.array([literal(name, 28, 2) for name in getattr(X, "columns", [])])
    X, y = as_matrix(X), as_vector(y)
    check_size(X.shape[1], MOST_COLUMNS, "columns", "choose some of them")
    rows, sampled = sample(same_length(X=X, y=y), MOST_ROWS)
    X, y, n = X[rows], y[rows], len(rows)
    Z = Standardizer().fit_transform(X)
    names = names if names.size else np.array([f"x{j}" for j in range(X.shape[1])])
    emptying = np.abs(Z.T @ (y - y.mean())).max() / n  # the lasso's α at which all weights are 0
    if emptying == 0:
        raise ValueError("No column of X is correlated with y, so every weight is 0")
    alphas = {
        "Ridge": n * np.geomspace(1e-4, 100, STRENGTHS),
        "Lasso": emptying * np.geomspace(1e-3, 1.5, STRENGTHS),
    }
    weights = {method: PATHS[method](Z, y, alphas[method])[0] for method in PATHS}
    named = np.sort(np.argsort(-np.abs(weights["Ridge"][STRENGTHS // 2]))[:MOST_NAMED])
    colours = np.full(X.shape[1], GREY)
    colours[named] = np.resize(COLOURS, len(named))
    dashed = np.isin(np.arange(X.shape[1]), named[len(COLOURS) :])
    dashes = np.where(dashed, "--", "-")

    @cache
    def errors(method: str) -> Array:
        sse = np.zeros(STRENGTHS)
        for train, test in k_fold(n, 5):
            scaled = Standardizer().fit(X[train]).transform(X)
            W, b = PATHS[method](scaled[train], y[train], alphas[method])
            sse += np.sum((y[test, None] - scaled[test] @ W.T - b) ** 2, axis=0)
        return np.sqrt(sse / n)

    explorer = Explorer(
        noted("Turning up the penalty", sampled),
        {
            "method": controls.choice("Penalty", PATHS),
            "strength": controls.int_slider("Weak to strong", 20, 0, STRENGTHS - 1),
        },
        height=max(3.6, 0.9 + 0.3 * len(named) * any("\n" in name for name in names[named])),
    )
    left, middle, right = explorer.figure.subplots(1, 3, width_ratios=[4, 3, 3])
    reach = 1.1 * max(np.abs(W).max() for W in weights.values())
    left.set(xscale="log", xlabel="α", ylim=(-reach, reach), title="Each weight's path")
    left.set_ylabel("Weight per standard deviation")
    middle.set(xlim=(-reach, reach), ylim=(len(named) - 0.5, -0.5), xlabel="Weight")
    middle.set(yticks=range(len(named)), yticklabels=names[named], title="The weights at this α")
    right.set(xscale="log", xlabel="α", ylabel="Held-out RMSE", title="The error")
    for axes in left, right:
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.locator_params(axis="x", numticks=5)
    if reach >= 1000:
        own_units(left.yaxis)
        own_units(middle.xaxis)
    left.axhline(0, color=GREY, linewidth=0.6)
    middle.axvline(0, color=GREY, linewidth=0.6)

    paths = LineCollection([], colors=list(colours), linestyles=dashes.tolist(), linewidths=1.4)
    left.add_collection(paths, autolim=False)
    (curve,) = right.plot([], [], color=INK)
    bars = Bars(middle, np.arange(len(named)), horizontal=True, linewidths=1.4)
    bars.artist.set(edgecolor=colours[named], linestyle=dashes[named].tolist())
    bars.artist.set(facecolor=np.where(dashed, "white", colours)[named])
    (cursor,) = left.plot([], [], ":", color=INK)
    (mark,) = right.plot([], [], "o", color=RED)

    @lru_cache(maxsize=1)  # so the background changes only with the method
    def show(method: str) -> None:
        grid, rmse = alphas[method], errors(method)
        paths.set_segments([np.column_stack([grid, w]) for w in weights[method].T])
        curve.set_data(grid, rmse)
        for axes in left, right:
            axes.set_xlim(grid[0] / 1.3, grid[-1] * 1.3)
        right.set_ylim(rmse.min() - 0.1 * np.ptp(rmse), rmse.max() + 0.1 * np.ptp(rmse))

    def update(method: str, strength: int) -> str:
        show(method)
        alpha, w, rmse = alphas[method][strength], weights[method][strength], errors(method)
        cursor.set_data([alpha, alpha], [-reach, reach])
        bars.set(w[named])
        mark.set_data([alpha], [rmse[strength]])
        return (
            f"{method} with α = {alpha:.3g} uses {np.count_nonzero(w)} of the {len(w)} features "
            f"and has a held-out RMSE of {readable(rmse[strength], 4)}. "
            f"The lowest is {readable(rmse.min(), 4)}, "
            f"at α = {alphas[method][rmse.argmin()]:.3g}."
        )

    def pick(alpha: float) -> None:
        grid = alphas[explorer.controls["method"].value]
        explorer.set(strength=int(np.abs(np.log(grid / alpha)).argmin()))

    for axes in left, right:
        explorer.on_pointer(axes, lambda pointer: pick(pointer.x), "Drag along either α axis.")
    return explorer.start(update, [cursor, bars.artist, mark])
