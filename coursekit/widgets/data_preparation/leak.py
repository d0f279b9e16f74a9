"""Three ways for a test to promise more than a model can deliver."""

import functools
from typing import Any

import numpy as np
import pandas as pd

from coursekit.datasets import load_bank_marketing
from coursekit.linear import LogisticRegression
from coursekit.metrics import roc_auc
from coursekit.pipeline import standard_recipe
from coursekit.preprocessing import TargetEncoder, three_way_split
from coursekit.preprocessing.tables import Columns, choose_columns, read_table
from coursekit.validation import Array, Data, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, INK, ORANGE
from coursekit.widgets.own_data import Labels, given, noted, sample_note
from coursekit.widgets.plots import Bars, legend_below, literal_label

MAX_ROWS = 15_000
ROWS_PER_CODE = 6
FIFTHS = 5


@interactive
def leak_explorer(
    X: Data = None, y: Data = None, late: Columns = "duration", *, positive: Any = None
) -> Explorer:
    """The AUC that a test reports, beside the AUC on further rows when the model is in use.

    `late` names the columns that are not known at the time of the decision. The rows in use have
    them missing, and have no part in any preprocessing.
    """
    if not (own := given({"X": X, "y": y}, positive=positive)):
        X = load_bank_marketing()
        y = X.pop("y")
    table, classes = read_table(X), Labels.to_train(y, positive)
    if isinstance(late, str) and late not in table:
        raise ValueError(
            f"X has no column {late!r}; name the columns that are known only later, "
            f"as in late={table.columns.tolist()[-1]!r}"
        )
    late_names, rng = choose_columns(table, late), np.random.default_rng(0)
    if len(late_names) == table.shape[1]:
        raise ValueError("late names every column of X, which leaves nothing to predict from")
    n = same_length(X=table, y=classes.is_positive)
    notes = [sample_note(n, MAX_ROWS), classes.note] if own else []
    sample = rng.permutation(n)[:MAX_ROWS]
    table, actual = table.iloc[sample].reset_index(drop=True), classes.is_positive[sample]
    train, test, in_use = three_way_split(len(table), 0.3, test_share=0.3)
    seen = np.concatenate([train, test])
    codes = pd.DataFrame({"code": rng.integers(len(table) // ROWS_PER_CODE + 1, size=len(table))})
    encoder = TargetEncoder(["code"], smoothing=0).fit(codes.iloc[seen], actual[seen])
    leaked_means = encoder.transform(codes)["code"]

    @functools.cache
    def scores(late: bool, labels: bool, scale: bool) -> tuple[Array, Array]:
        known = table if late else table.drop(columns=late_names)
        if labels:
            known = known.assign(_leaked_mean=leaked_means)
        recipe = standard_recipe().fit(known.iloc[seen if scale else train])
        model = LogisticRegression().fit(recipe.transform(known.iloc[train]), actual[train])
        at_the_time = known.iloc[in_use].copy()
        if late:
            at_the_time[late_names] = np.nan
        on_test = model.decision_function(recipe.transform(known.iloc[test]))
        return on_test, model.decision_function(recipe.transform(at_the_time))

    explorer = Explorer(
        noted("A leak, switched on and off", *notes),
        {
            "late": controls.switch(
                literal_label(f"Use {', '.join(map(str, late_names))}, known only later"), True
            ),
            "labels": controls.switch("Target-encode a random code before splitting"),
            "scale": controls.switch("Standardise before splitting"),
        },
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.5, 1])
    fifths = np.arange(1, FIFTHS + 1)
    looks: list[dict[str, Any]] = [
        {"facecolor": ORANGE, "label": "What the test reports"},
        {"facecolor": GREEN, "label": "What happens in use", "hatch": "//", "edgecolor": "white"},
    ]
    found = [Bars(left, fifths + shift, 0.38, **look) for shift, look in zip([-0.2, 0.2], looks)]
    left.set(xlim=(0.4, FIFTHS + 0.6), ylim=(0, 100), title="Where the positives are")
    left.set(xlabel="Fifth of the rows, by the model's score", ylabel="Share of all positives (%)")
    left.set_xticks(fifths, ["top", "2nd", "3rd", "4th", "bottom"])
    areas = [Bars(right, [place], 0.6, **look) for place, look in enumerate(looks)]
    figures = [right.text(place, 0, "", ha="center", va="bottom", color=INK) for place in (0, 1)]
    honest = roc_auc(actual[in_use], scores(False, False, False)[1])
    right.axhline(
        honest, color=GREY, linestyle="--", linewidth=1.2, label="In use, built with no leak"
    )
    right.set(xlim=(-0.6, 1.6), ylim=(0.5, 1.04), ylabel="AUC", title="How well it ranks")
    right.set_xticks([0, 1], ["Test", "In use"])

    def update(late: bool, labels: bool, scale: bool) -> str:
        reported, real = (
            show(place, actual[rows], scores(late, labels, scale)[place])
            for place, rows in enumerate([test, in_use])
        )
        return (
            f"The test reports an AUC of {reported:.3f}, and in use the model reaches {real:.3f}. "
            f"Built with no leak, it reaches {honest:.3f} in use."
        )

    def show(place: int, truth: Array, score: Array) -> float:
        ranked, auc = truth[np.argsort(-score, kind="stable")], roc_auc(truth, score)
        found[place].set(
            [100 * part.sum() / truth.sum() for part in np.array_split(ranked, FIFTHS)]
        )
        areas[place].set([auc])
        figures[place].set(y=max(auc, honest, 0.5) + 0.008, text=f"{auc:.3f}")
        return auc

    legend_below(explorer.figure)
    return explorer.start(update, [*(bars.artist for bars in found + areas), *figures])
