"""The league table of a study, by metric, problem and calibration."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from coursekit.comparison import (
    CALIBRATIONS,
    METRICS,
    PUBLISHED_MEANS,
    Study,
    run_study,
    study_learners,
)
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREEN, GREY, INK, RED
from coursekit.widgets.plots import legend_below, literal

ALL = "all problems"
LOOKS = {"raw": (RED, "o"), "Platt": (BLUE, "s"), "isotonic": (GREEN, "^")}


@interactive
def league_table_explorer(study: Study | None = None) -> Explorer:
    """The result of `run_study`. Without one it runs a very small study, in a few seconds."""
    title = "The league table"
    if study is None:
        study = run_study(
            None, study_learners(10, max_iter=40), n_train=400, n_validation=200, n_test=600
        )
        title += " of a very small study: 400 training rows, 10 trees"
    n = study.results["learner"].nunique()
    explorer = Explorer(
        title,
        {
            "metric": controls.choice(
                "Metric", [("mean of all eight", "mean"), *zip(METRICS, METRICS)]
            ),
            "problem": controls.choice("Problem", [ALL, *study.results["problem"].unique()]),
            "rank_by": controls.choice("Rank by", ["best calibration", *CALIBRATIONS]),
        },
        height=1.4 + 0.29 * n,
    )
    names, axes = explorer.figure.subplots(1, 2, width_ratios=[1, 4.4], sharey=True)
    names.set_axis_off()
    axes.set(xlim=(-0.02, 1.02), ylim=(n - 0.4, -0.6), yticks=range(n))
    axes.set(xlabel="normalised score: 0 is the baseline, 1 the best model seen")
    axes.tick_params(left=False, labelleft=False)
    axes.grid(color="#EEEEEE")
    labels = [names.text(1, place, "", ha="right", va="center") for place in range(n)]
    spans = LineCollection([], colors=GREY, linewidths=1.2, zorder=1)
    axes.add_collection(spans, autolim=False)
    dots = {
        name: axes.plot([], [], marker, color=colour, ms=7, mec="white", mew=0.5, label=name)[0]
        for name, (colour, marker) in LOOKS.items()
    }
    (below,) = axes.plot([], [], "<", color=RED, ms=8, label="below the baseline")
    (paper,) = axes.plot([], [], "|", color=INK, ms=14, mew=1.5, label="published mean (2006)")
    legend_below(explorer.figure, 5)

    @cache
    def table(problem: str) -> pd.DataFrame:
        return study.league_table(None if problem == ALL else problem)

    def update(metric: str, problem: str, rank_by: str) -> str:
        scores = table(problem)[metric].unstack()
        counted = list(CALIBRATIONS) if rank_by not in CALIBRATIONS else [rank_by]
        ranking = scores[counted].max(axis=1).sort_values(ascending=False, kind="stable")
        scores, places = scores.loc[ranking.index], np.arange(n)
        for label, learner in zip(labels, ranking.index):
            label.set_text(literal(learner, 22, 2))
        for offset, (name, line) in zip((-0.12, 0, 0.12), dots.items()):
            line.set_data(scores[name].where(scores[name] >= 0), places + offset)
        lows, highs = scores.min(axis=1), scores.max(axis=1)
        spans.set_segments(
            [[(low, i), (high, i)] for i, (low, high) in enumerate(zip(lows, highs))]
        )
        below.set_data(np.zeros((lows < 0).sum()), places[lows < 0])
        comparable = (metric, problem) == ("mean", ALL)
        paper.set_data(
            [_published(name, counted) if comparable else np.nan for name in ranking.index], places
        )
        gains = highs - scores["raw"]
        gain = f"Calibration helps {gains.idxmax()} most, by {gains.max():.2f}."
        return (
            f"First: {ranking.index[0]}, with {ranking.iloc[0]:.3f}. Last: {ranking.index[-1]}, "
            f"with {ranking.iloc[-1]:.3f}. "
            + (gain if gains.max() >= 0.005 else "Calibration gains nothing here.")
        )

    return explorer.start(update, moving=[*labels, spans, *dots.values(), below, paper])


def _published(learner: str, calibrations: list[str]) -> float:
    known = PUBLISHED_MEANS.get(learner, {})
    return max((known[name] for name in calibrations if name in known), default=np.nan)
