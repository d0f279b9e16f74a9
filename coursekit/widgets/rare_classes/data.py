"""The data that several of this chapter's explorers show."""

from functools import cache
from typing import Any

from coursekit.datasets import load_bank_marketing
from coursekit.folds import holdout_split
from coursekit.pipeline import standard_recipe
from coursekit.svm import LinearSVM
from coursekit.validation import Array, Data, as_vector, positives, same_length


def scored_examples(y: Data, scores: Data, positive: Any) -> tuple[Array, Array]:
    """Whether each example is positive, and its score: the user's, or else the bank's."""
    if y is None and scores is None:
        return bank_scores()
    if y is None or scores is None:
        raise ValueError("Give both y and scores, or neither")
    actual, scores = positives(y, positive), as_vector(scores, "scores")
    same_length(y=actual, scores=scores)
    return actual, scores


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
