"""The data that several of this chapter's explorers show."""

from functools import cache
from typing import Any

from coursekit.datasets import load_bank_marketing
from coursekit.folds import holdout_split
from coursekit.pipeline import standard_recipe
from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data, as_vector, same_length
from coursekit.widgets.own_data import Labels, given


def scored_examples(y: Data, scores: Data, positive: Any) -> tuple[Labels, Array]:
    """Each example's class and its score: the user's, or else the bank's."""
    if not given({"y": y, "scores": scores}, positive=positive):
        y, scores = bank_scores()
    labels, scores = Labels.to_measure(y, positive), as_vector(scores, "scores")
    same_length(y=labels.is_positive, scores=scores)
    return labels, scores


@cache
def bank_scores() -> tuple[Array, Array]:
    """10,000 of the bank's customers, scored by a class-weighted SVM that learned from others."""
    calls = load_bank_marketing().sample(20_000, random_state=0)
    table, y = calls.drop(columns=["y", "duration"]), (calls["y"] == "yes").to_numpy()
    train, test = holdout_split(len(y), test_share=0.5, stratify=y)
    recipe = standard_recipe()
    model = LinearSVM(C=0.03, class_weight="balanced")
    model.fit(recipe.fit_transform(table.iloc[train]), y[train])
    return y[test], model.decision_function(recipe.transform(table.iloc[test]))
