"""Many classifiers on several problems by eight metrics, after Caruana and Niculescu-Mizil."""

from coursekit.comparison.entrants import PUBLISHED_MEANS, study_learners, study_problems
from coursekit.comparison.scoring import LOSSES, METRICS, eight_metrics, normalise
from coursekit.comparison.study import (
    CALIBRATIONS,
    Study,
    evaluate,
    raw_probabilities,
    run_study,
    three_way_split,
)

__all__ = [
    "CALIBRATIONS",
    "LOSSES",
    "METRICS",
    "PUBLISHED_MEANS",
    "Study",
    "eight_metrics",
    "evaluate",
    "normalise",
    "raw_probabilities",
    "run_study",
    "study_learners",
    "study_problems",
    "three_way_split",
]
