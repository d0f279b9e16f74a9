"""What each loss asks of a line."""

from collections.abc import Callable
from typing import Any

import numpy as np

from coursekit.linear import LinearRegression, LogisticRegression
from coursekit.losses import hinge_loss, logistic_loss, squared_loss, zero_one_loss
from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, NEGATIVE, ORANGE, POSITIVE, PURPLE
from coursekit.widgets.own_data import Labels, given, name_of, needs_scaling, noted, sample
from coursekit.widgets.plots import decimals, legend_below, literal, own_units

LOSSES: dict[str, tuple[Callable[..., Array], Callable[[], Any], str]] = {
    "squared": (squared_loss, LinearRegression, PURPLE),
    "hinge": (hinge_loss, lambda: LinearSVM(C=10), GREEN),
    "logistic": (logistic_loss, lambda: LogisticRegression(C=10), ORANGE),
}


MOST_ROWS = 400


@interactive
def loss_explorer(x: Data = None, y: Data = None, *, positive: Any = None) -> Explorer:
    """Fit a line to one feature under each loss, while one more positive example moves about."""
    if not (own := given({"x": x, "y": y}, positive=positive)):
        x, y = [-2.4, -2, -1.6, -1.2, -0.9, -0.5, 0.5, 0.8, 1.1, 1.5, 1.9], [0] * 6 + [1] * 5
    feature_name, labels, x = name_of(x, "x"), Labels.to_train(y, positive), as_vector(x, "x")
    kept, sampled = sample(same_length(x=x, y=labels.is_positive), MOST_ROWS, labels)
    x, y = x[kept], np.append(labels.signs[kept], 1)
    scaled = needs_scaling(x[:, None])
    centre, spread = (x.mean(), x.std()) if scaled else (0, 1)
    span = np.ptp(x) or 1.0
    places = decimals(span)
    rising = x[y[:-1] > 0].mean() >= x[y[:-1] < 0].mean()  # the long side is the positives'
    room = np.array([-0.4, 2.6] if rising else [-2.6, 0.4]) * span
    low, high = np.round([x.min(), x.max()] + room, places + 4)
    start = x.max() if rising else x.min()
    explorer = Explorer(
        noted("What each loss asks of a line", sampled, "x standardised for the fit" * scaled),
        {
            "loss": controls.choice("Loss", LOSSES),
            "place": controls.slider("The large triangle's x", start, low, high, span / 43),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[3, 2])
    left.set(xlim=(low - span / 8, high + span / 8), ylim=(-2.5, 2.5), yticks=[-2, -1, 0, 1, 2])
    left.set(ylabel="label y, and score f(x)", title="The best line")
    left.set_xlabel("feature x" if feature_name == "x" else literal(feature_name, 50))
    if own:
        own_units(left.xaxis)
    left.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    right.set(ylim=(-0.2, 5), xlabel="margin y·f(x)", ylabel="loss")
    right.set(xlim=(-3, 4.3), xticks=range(-3, 5), title="What each example pays")
    right.set_xticklabels(["−3", "−2", "−1", "0", "1", "2", "3", "≥ 4"])
    grid, ones = np.linspace(-3, 4, 701), np.ones(701)
    right.plot(grid, zero_one_loss(ones, grid), color=GREY, linewidth=1, label="0-1 loss")
    for name, (function, _, colour) in LOSSES.items():
        right.plot(grid, function(ones, grid), color=colour, linewidth=1.4, label=name)
    (line,) = left.plot([], [])
    (boundary,) = left.plot([], [], ":", color=INK, label="boundary")
    dots = [
        [
            axes.plot([], [], marker, color=colour, ms=size, mec="white", mew=0.5)[0]
            for marker, colour, size in [
                ("o", NEGATIVE, 7),
                ("^", POSITIVE, 8),
                ("^", POSITIVE, 14),
            ]
        ]
        for axes in (left, right)
    ]
    if own:
        for dot, name in zip(dots[0], labels.names):
            dot.set_label(literal(name, 20))
    groups = [np.flatnonzero(y < 0), np.flatnonzero(y > 0)[:-1], [-1]]

    def update(loss: str, place: float) -> str:
        function, make_model, colour = LOSSES[loss]
        feature = np.append(x, place)
        model = make_model().fit((feature[:, None] - centre) / spread, y)
        w = model.coef_[0] / spread
        b = model.intercept_ - w * centre
        scores, ends = w * feature + b, np.array(left.get_xlim())
        line.set(data=(ends, w * ends + b), color=colour)
        boundary.set_data([-b / w] * 2 if w else [np.nan] * 2, [-2.5, 2.5])
        for on_left, on_right, rows in zip(*dots, groups):
            on_left.set_data(feature[rows], y[rows])
            on_right.set_data((y * scores)[rows].clip(max=4), function(y, scores)[rows])
        where = "is flat"
        if w:
            where = f"puts the boundary at {feature_name} = {round(-b / w, places) + 0:,.{places}f}"
        return (
            f"The line with the least {loss} loss {where}, and gets "
            f"{zero_one_loss(y, scores).sum():.0f} of {len(y)} examples wrong. The large triangle "
            f"has a margin of {scores[-1]:.2f} and pays {function(y, scores)[-1]:.2f}."
        )

    def drag(pointer: Pointer) -> None:
        explorer.set(place=pointer.x)

    explorer.on_pointer(left, drag, "Drag in the left panel to move the large triangle.")
    legend_below(explorer.figure, columns=5)
    return explorer.start(update, moving=[line, boundary, *dots[0], *dots[1]])
