"""A project's final models in order, with intervals, so that a tie looks like one.

Everyone's score is resampled on the same rows, so two are compared by their differences.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from autograder.classroom.records import Record

ENDS = (2.5, 97.5)


@dataclass
class Place:
    name: str
    score: float
    interval: tuple[float, float] | None
    rank: int = 1  # 1 more than the number of models that are clearly better
    bar: tuple[float, float, float] = (0, 0, 0)  # low, score and high, as percentages of the axis


@dataclass
class Leaderboard:
    metric: str
    lower_is_better: bool
    places: list[Place]


def leaderboard(marks: Mapping[str, Record]) -> Leaderboard:
    """From each party's mark for one question."""
    about = next(iter(marks.values()))["ranking"]
    sign = -1 if about["lower_is_better"] else 1
    names = sorted(marks, key=lambda name: (-sign * marks[name]["value"], name))
    draws = {name: np.array(marks[name]["ranking"]["resampled"]) for name in names}
    places = []
    for position, name in enumerate(names):
        own, score = draws[name], marks[name]["value"]
        above = [other for other in names[:position] if marks[other]["value"] != score]
        paired = [draws[other] for other in above if len(draws[other]) == len(own) > 0]
        leads = sign * (np.array(paired) - own) if paired else np.empty((0, 1))
        better = len(above) - len(paired) + int(np.sum(np.percentile(leads, ENDS[0], axis=1) > 0))
        low, high = map(float, np.percentile(own, ENDS)) if len(own) else (score, score)
        places.append(Place(name, score, (low, high) if len(own) else None, 1 + better))
    _add_bars(places)
    return Leaderboard(about["metric"], about["lower_is_better"], places)


def _add_bars(places: list[Place]) -> None:
    """The axis spans the better three quarters, or one wild model would flatten the rest."""
    ends = [(*(place.interval or (place.score,) * 2), place.score) for place in places]
    shown = ends[: max(4, 3 * len(ends) // 4)]
    least, span = np.min(shown), np.ptp(shown) or 1
    for place, values in zip(places, ends):
        low, high, score = np.clip(100 * (np.array(values) - least) / span, 0, 100).round(1)
        place.bar = float(low), float(score), float(high)
