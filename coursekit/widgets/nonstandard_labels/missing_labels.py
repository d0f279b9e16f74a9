"""Hide labels that we have, and see what is lost."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from coursekit import selection_bias
from coursekit.datasets import load_adult
from coursekit.validation import Data, as_vector, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, INK, PALE, SKY
from coursekit.widgets.own_data import Labels, given, name_of, noted, sample_note
from coursekit.widgets.plots import Bars, legend_below, literal, readable

MOST_ROWS, MOST_LEVELS = 16_000, 20


@interactive
def missing_labels_explorer(
    x: Data = None, y: Data = None, *, name: str | None = None, positive: Any = None
) -> Explorer:
    """Select on one feature x, on the label y too, or on neither. By default, incomes."""
    if not (own := given({"x": x, "y": y}, positive=positive)):
        adult = load_adult()
        x, y = adult.education_num.rename("Level of education"), adult.income == ">50K"
    name, labels, n = name or name_of(x, "x"), Labels.to_measure(y, positive), same_length(x=x, y=y)
    rows = np.random.default_rng(0).permutation(n)[:MOST_ROWS]
    x, y = as_vector(x, "x")[rows], labels.is_positive[rows].astype(float)
    yes = labels.called("negative", "positive", "“{}”")[1]
    if len(np.unique(x)) > MOST_LEVELS:
        x = pd.Series(x).groupby(pd.qcut(x, 10, duplicates="drop"), observed=True).transform("mean")
    levels, level = np.unique(x, return_inverse=True)
    people, places = np.bincount(level), np.arange(len(levels))
    explorer = Explorer(
        noted(f"{len(y):,} people, of whom 30% keep their label", sample_note(n, MOST_ROWS) * own),
        {
            "mechanism": controls.choice("Labels are", selection_bias.MECHANISMS, "MAR"),
            "strength": controls.slider("Strength of the selection", 1, -2, 2, 0.1),
        },
    )
    left, middle, right = explorer.figure.subplots(1, 3, width_ratios=[3, 3, 2.1])
    left.set(ylim=(0, 1.05 * people.max()), ylabel="People", title="Who has a label")
    middle.set(ylim=(-0.02, 1.02), ylabel=literal(f"Share {yes}"), title="Rate at each level")
    right.set(xlim=(-0.6, 1.6), ylim=(0, 1.08), title="Overall rate")
    right.set_xticks([0, 1], ["Plain", "Weighted"])
    ticks = [readable(value) for value in levels]
    every = max(3 if len(ticks) > 5 else 1, -(-len(ticks) * (max(map(len, ticks)) + 1) // 32))
    for axes in (left, middle):
        axes.set(xlim=(-0.7, len(levels) - 0.3), xlabel=literal(name, 30))
        axes.set_xticks(places[::every], ticks[::every])
    for axes in (middle, right):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    Bars(left, places, facecolors=PALE, label="Label hidden").set(people)
    kept = Bars(left, places, facecolors=BLUE, label="Label kept")
    middle.plot(places, np.bincount(level, y) / people, color=INK, label="The truth")
    (rates,) = middle.plot([], [], "o", color=BLUE, markersize=5, label="Among the labelled")
    estimates = Bars(right, [0, 1], 0.6, facecolors=[SKY, GREEN])
    right.axhline(y.mean(), color=INK)

    def update(mechanism: str, strength: float) -> str:
        explorer.controls["strength"].disabled = mechanism == "MCAR"
        s = selection_bias.simulate_selection(x, y, mechanism, strength=strength, seed=1).selected
        if not s.any():
            return "Nobody kept a label: the explorer needs more rows."
        labelled = np.bincount(level, s)
        seen = labelled > 0
        kept.set(labelled)
        rates.set_data(places[seen], np.bincount(level, y * s)[seen] / labelled[seen])
        weights = selection_bias.importance_weights((labelled / people)[level[s]])
        weighted = selection_bias.weighted_mean(y[s], weights)
        estimates.set([y[s].mean(), weighted])
        unseen = f" Levels with no label hold {people[~seen].sum():,} people." * (not seen.all())
        return (
            f"{y.mean():.1%} of everyone is {yes}. The labelled rows say {y[s].mean():.1%}, and "
            f"weighted they say {weighted:.1%}. The {s.sum():,} labels have an effective size of "
            f"{selection_bias.effective_sample_size(weights):,.0f}.{unseen}"
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[kept.artist, rates, estimates.artist])
