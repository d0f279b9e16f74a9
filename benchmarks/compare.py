"""Time two ways of doing the same work, and check that their results are equally good."""

from collections.abc import Callable
from dataclasses import dataclass
from time import process_time
from typing import Any


@dataclass(frozen=True)
class Pair:
    work: str
    peer: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    # From (our result, theirs): whether ours is as good, and the figures that show it.
    quality: Callable[[Any, Any], tuple[bool, str]]
    target: float  # the least acceptable ratio of their time to ours; "within 4×" is 0.25


@dataclass(frozen=True)
class Timing:
    ours: float
    theirs: float
    as_good: bool
    evidence: str


def measure(pair: Pair, repeats: int = 5, budget: float = 10.0) -> Timing:
    """The least CPU time of each side, in alternating runs, until `budget` seconds are spent."""
    times: dict[str, list[float]] = {"ours": [], "theirs": []}
    results = {}
    while len(times["ours"]) < repeats and sum(map(sum, times.values())) < budget:
        for side, seconds in times.items():
            started = process_time()
            results[side] = getattr(pair, side)()
            seconds.append(process_time() - started)
    return Timing(min(times["ours"]), min(times["theirs"]), *pair.quality(*results.values()))
