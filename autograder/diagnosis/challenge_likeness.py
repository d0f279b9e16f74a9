"""How near two results are. Two models with one mistake differ far less than it makes them err."""

import math
from functools import partial
from typing import Any

import numpy as np

from autograder.diagnosis.challenge_evidence import Practice, is_numeric, log_odds, ranks

SAMPLE = 1000  # values that are kept of each result
NEAR = 0.5  # of the distance to the nearest honest answer
APART = 0.7  # of that to the nearest other mistake


def rounded(values: np.ndarray, digits: int = 3) -> list[Any]:
    """Small in a file, and the same on every machine."""
    if not is_numeric(values) or np.all(values == values.round()):
        return values.tolist()
    offset = abs(np.median(values)) / (values.std() or 1)
    digits += math.ceil(math.log10(max(1, offset)))
    return np.reshape([float(f"{x:.{digits}g}") for x in values.flat], values.shape).tolist()


def sketch(result: np.ndarray, kind: str) -> np.ndarray:
    """A sample of a result, on the scale on which its scorer sees differences."""
    if kind == "ranking":
        result = ranks(result)
    if kind == "probabilities":
        result = log_odds(result, 0.005)
    return result.ravel()[:: math.ceil(result.size / SAMPLE)]


def distances(
    result: np.ndarray, practice: Practice, examples: list[dict[str, Any]]
) -> dict[str, tuple[float, bool]]:
    """For each mistake: its distance over the nearest honest answer's, and whether it is alike."""
    distance = partial(_distance, practice.kind, sketch(result, practice.kind))
    found = [(each["mistake"], distance(each["sketch"])) for each in examples if each["sketch"]]
    wrong = {name: far for name, far in found if name}
    honest = min(far for name, far in found if not name)
    # Whatever knows little is near whatever else does.
    ignorant = distance(sketch(practice.constant, practice.kind))
    verdicts = {}
    for name, far in wrong.items():
        other = min((wrong[other] for other in wrong if other != name), default=math.inf)
        is_alike = far < min(NEAR * honest, APART * other, ignorant)
        verdicts[name] = far / honest if honest else math.inf, is_alike
    return verdicts


def is_like_honest(result: np.ndarray, practice: Practice, examples: list[dict[str, Any]]) -> bool:
    """Whether a listed honest answer accounts for most of how it differs from the solution's."""
    distance = partial(_distance, practice.kind, sketch(result, practice.kind))
    honest = [each["sketch"] for each in examples if each["sketch"] and not each["mistake"]]
    solution, ignorant = (sketch(r, practice.kind) for r in (practice.good, practice.constant))
    limit = min(NEAR * distance(solution), distance(ignorant))
    return any(distance(theirs) <= limit for theirs in honest)


def _distance(kind: str, ours: np.ndarray, theirs: Any) -> float:
    theirs = np.asarray(theirs)
    return float(np.mean(ours != theirs if kind == "labels" else abs(ours - theirs)))
