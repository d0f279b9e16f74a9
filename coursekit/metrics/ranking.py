"""Measures of a ranking. An example is called positive when its score is at least the threshold.

Examples with equal scores always move together, so no result depends on the order of the rows.
"""

from typing import Any, NamedTuple

import numpy as np

from coursekit.metrics.counts import Confusion
from coursekit.validation import (
    Array,
    Data,
    as_vector,
    check_between,
    check_count,
    check_positive,
    checked,
    positives,
    same_length,
)


class ThresholdCounts(NamedTuple):
    """The true and false positives at each threshold, from infinity down to the lowest score."""

    thresholds: Array
    tp: Array
    fp: Array

    def at(self, threshold: float) -> Confusion:
        """The confusion matrix at any threshold."""
        threshold = check_between(threshold, "threshold", -np.inf, np.inf)
        step = len(self.thresholds) - 1 - np.searchsorted(self.thresholds[::-1], threshold)
        tp, fp = int(self.tp[step]), int(self.fp[step])
        return Confusion(tp=tp, fp=fp, fn=int(self.tp[-1]) - tp, tn=int(self.fp[-1]) - fp)


def _check_ranking(y: Data, scores: Data, positive: Any) -> dict[str, Array]:
    """y becomes True for the positives."""
    y, scores = positives(y, positive), as_vector(scores, "scores")
    same_length(y=y, scores=scores)
    return {"y": y, "scores": scores}


def _check_pairs(y: Data, scores: Data, positive: Any) -> dict[str, Array]:
    tidy = _check_ranking(y, scores, positive)
    _require("AUC", positive=np.count_nonzero(tidy["y"]), negative=np.count_nonzero(~tidy["y"]))
    return tidy


@checked(_check_ranking)
def counts_by_sweep(y: Data, scores: Data, *, positive: Any = None) -> ThresholdCounts:
    """tp and fp at every threshold, from infinity downwards. y is True for the positives."""
    thresholds, tp, fp = [np.inf], [0], [0]
    for score, is_positive in sorted(zip(scores, y), reverse=True):
        if score < thresholds[-1]:  # a new threshold; equal scores share one
            thresholds.append(score)
            tp.append(tp[-1])
            fp.append(fp[-1])
        if is_positive:
            tp[-1] += 1
        else:
            fp[-1] += 1
    return ThresholdCounts(np.array(thresholds), np.array(tp), np.array(fp))


@checked(_check_ranking)
def threshold_counts(y: Data, scores: Data, *, positive: Any = None) -> ThresholdCounts:
    """Every confusion matrix that the scores can give: `counts_by_sweep`, without the loop.

    >>> threshold_counts([1, 0, 1, 0], [0.9, 0.4, 0.4, 0.1]).at(0.4)
    Confusion(tp=2, fp=1, fn=0, tn=1)
    """
    order = np.argsort(-scores)
    y, scores = y[order], scores[order]
    # Lowering the threshold past an example adds it to tp or to fp.
    tp, fp = np.cumsum(y), np.cumsum(~y)
    # No threshold can separate equal scores, so keep only the last of each run.
    last = np.append(scores[1:] != scores[:-1], True)
    return ThresholdCounts(np.r_[np.inf, scores[last]], np.r_[0, tp[last]], np.r_[0, fp[last]])


def roc_curve(y: Data, scores: Data, *, positive: Any = None) -> tuple[Array, Array, Array]:
    """False-positive rates, true-positive rates and their thresholds, from (0, 0) to (1, 1).

    >>> roc_curve([1, 0, 1, 0], [0.9, 0.4, 0.4, 0.1])
    (array([0. , 0. , 0.5, 1. ]), array([0. , 0.5, 1. , 1. ]), array([inf, 0.9, 0.4, 0.1]))
    """
    thresholds, tp, fp = threshold_counts(y, scores, positive=positive)
    _require("An ROC curve", positive=tp[-1], negative=fp[-1])
    return fp / fp[-1], tp / tp[-1], thresholds


@checked(_check_pairs)
def auc_by_pairs(y: Data, scores: Data, *, positive: Any = None) -> float:
    """AUC by its definition: the share of (positive, negative) pairs in the right order."""
    pos, neg = scores[y], scores[~y]  # y is True for the positives
    # AUC = Σᵢ Σⱼ (I(fᵢ > fⱼ) + ½ I(fᵢ = fⱼ)) / (n₊ n₋)
    wins = sum(np.sum(f > neg) + np.sum(f == neg) / 2 for f in pos)
    return float(wins / (len(pos) * len(neg)))


@checked(_check_pairs)
def roc_auc(y: Data, scores: Data, *, positive: Any = None) -> float:
    """The area under the ROC curve: `auc_by_pairs` in n log n time.

    >>> roc_auc([1, 0, 1, 0], [0.9, 0.4, 0.4, 0.1])
    0.875
    """
    pos, neg = np.sort(scores[y]), np.sort(scores[~y])
    # For each positive, binary search counts the negatives below it, and those level with it.
    below = np.searchsorted(neg, pos, side="left")
    level = np.searchsorted(neg, pos, side="right") - below
    wins = below.sum() + level.sum() / 2
    return float(wins / (len(pos) * len(neg)))


def precision_recall_curve(
    y: Data, scores: Data, *, positive: Any = None
) -> tuple[Array, Array, Array]:
    """Precisions, recalls and their thresholds: one of each per distinct score, highest first.

    There is no point for calling nothing positive, because its precision is undefined.
    """
    thresholds, tp, fp = (column[1:] for column in threshold_counts(y, scores, positive=positive))
    _require("Recall", positive=tp[-1])
    return tp / (tp + fp), tp / tp[-1], thresholds


def average_precision(y: Data, scores: Data, *, positive: Any = None) -> float:
    """The mean, over the positives, of the precision with the threshold at that one's score.

    >>> average_precision([1, 0, 0, 1], [4, 3, 2, 1])
    0.75
    """
    precision, recall, _ = precision_recall_curve(y, scores, positive=positive)
    # AP = Σₖ (recallₖ − recallₖ₋₁) precisionₖ
    return float(np.diff(recall, prepend=0) @ precision)


def gains_curve(y: Data, scores: Data, *, positive: Any = None) -> tuple[Array, Array, Array]:
    """Prediction rates, recalls and their thresholds, from (0, 0) to (1, 1)."""
    thresholds, tp, fp = threshold_counts(y, scores, positive=positive)
    _require("Recall", positive=tp[-1])
    return (tp + fp) / (tp[-1] + fp[-1]), tp / tp[-1], thresholds


def lift(y: Data, scores: Data, rate: float, *, positive: Any = None) -> float:
    """How many times denser positives are in the top-scoring share `rate` than overall.

    Where the cut falls inside a group of equal scores, or inside one example, the group counts
    in proportion. That is the average over all ways of breaking the tie.

    >>> lift([1, 0, 0, 1, 0, 0, 0, 0], [8, 7, 6, 5, 4, 3, 2, 1], rate=0.25)
    2.0
    """
    rate = check_positive(check_between(rate, "rate", 0, 1), "rate")
    rates, recalls, _ = gains_curve(y, scores, positive=positive)
    # lift = precision / base rate = recall / prediction rate
    return float(np.interp(rate, rates, recalls) / rate)


def break_even_point(y: Data, scores: Data, *, positive: Any = None) -> float:
    """Precision where it equals recall: with as many examples called as there are positives.

    Ties count in proportion, as in `lift`.
    """
    _, tp, fp = threshold_counts(y, scores, positive=positive)
    _require("The break-even point", positive=tp[-1])
    return float(np.interp(tp[-1], tp + fp, tp) / tp[-1])


def threshold_for_budget(scores: Data, budget: int) -> float:
    """The lowest score that, as a threshold, calls at most `budget` examples positive.

    A tie that would overrun the budget is left out whole. If no score will do, it is infinity.

    >>> threshold_for_budget([0.9, 0.4, 0.4, 0.1], budget=2)
    0.9
    """
    values, counts = np.unique(as_vector(scores, "scores"), return_counts=True)
    called = np.cumsum(counts[::-1])[::-1]  # how many score at least each value
    return float(values[called <= check_count(budget, "budget", 0)].min(initial=np.inf))


def _require(measure: str, **examples: Any) -> None:
    for kind, count in examples.items():
        if count == 0:
            raise ValueError(
                f"{measure} is undefined, because y has only one class: no example is {kind}. "
                "If this is one fold of many, use stratified folds"
            )
