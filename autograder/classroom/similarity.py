"""Find groups of answers that are alike beyond the starter and what many people write."""

import keyword
import re
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from autograder.storage import digest

RUN = 6  # tokens compared at a time
LEAST_RUNS, LEAST_SHARE = 20, 0.8
LEAST_PROSE_RUNS = 4  # of the very same words
LONG_RUNS = 60  # the very same code of this length is no coincidence, however many wrote it
MOST_HOLDERS = 12  # of a run, for it to be unusual. The bound also keeps the work linear
TOKEN = re.compile(r"\.?[^\W\d]\w*|\d[\d.]*|\S")
COMMENT_OR_DOCSTRING = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)


class Fingerprint(NamedTuple):
    exact: int  # of the tokens as they were typed, without comments
    runs: bytes  # each run of tokens that the starter lacks, as a 32-bit number

    @property
    def length(self) -> int:
        return len(self.runs) // 4

    def summary(self) -> list[int]:
        return [self.exact, zlib.crc32(self.runs)]


class Group(NamedTuple):
    share: float  # the least likeness that joins them
    students: list[str]


def fingerprint_of(text: str, starter: str, is_code: bool) -> Fingerprint:
    runs = sorted(_runs(text, is_code) - _starter_runs(starter, is_code))
    return Fingerprint(int(digest(_tokens(text, is_code))[:12], 16), array("I", runs).tobytes())


def _tokens(text: str, is_code: bool) -> list[str]:
    return TOKEN.findall(COMMENT_OR_DOCSTRING.sub("", text) if is_code else text.casefold())


def _runs(text: str, is_code: bool) -> set[int]:
    """In code, variables' names do not count."""
    tokens = _tokens(text, is_code)
    if is_code:
        tokens = ["name" if t.isidentifier() and not keyword.iskeyword(t) else t for t in tokens]
    runs = (" ".join(tokens[start : start + RUN]) for start in range(len(tokens) - RUN + 1))
    return {zlib.crc32(run.encode("utf-8", "replace")) for run in runs}


_starter_runs = lru_cache(maxsize=64)(_runs)


def copies_of(solution: Sequence[int], answers: Mapping[str, Fingerprint]) -> list[str]:
    """Those with the solution's very tokens or, if it is long, with only its names changed."""
    return [
        student
        for student, answer in answers.items()
        if solution
        and answer.length >= RUN
        and (
            answer.exact == solution[0]
            or (answer.length >= 2 * LEAST_RUNS and answer.summary()[1] == solution[1])
        )
    ]


def similar_groups(answers: Mapping[str, Fingerprint], is_code: bool) -> list[Group]:
    twins = defaultdict(list)
    for student, answer in answers.items():
        if answer.length >= (LEAST_RUNS if is_code else LEAST_PROSE_RUNS):
            twins[answer.runs].append(student)
    # Short code that much of the class wrote alike is the natural answer.
    many = max(5, len(answers) // 3)
    texts = {t for t in twins if not is_code or len(twins[t]) <= many or len(t) >= 4 * LONG_RUNS}
    most = min(MOST_HOLDERS, max(5, len(answers) // 4))
    weights = [1 if text in texts else most + 1 for text in twins]
    everything = list(twins)
    groups = {text: Group(1.0, list(twins[text])) for text in texts}
    leader = {text: text for text in texts}

    def lead(text: bytes) -> bytes:
        while leader[text] != text:
            text = leader[text]
        return text

    for first, second, share in _close_pairs(everything, weights, most):
        a, b = lead(everything[first]), lead(everything[second])
        if a != b:
            leader[b], other = a, groups.pop(b)
            least = min(share, other.share, groups[a].share)
            groups[a] = Group(least, groups[a].students + other.students)
    found = [Group(share, sorted(students)) for share, students in groups.values()]
    return sorted((g for g in found if len(g.students) > 1), key=lambda g: (-g.share, g.students))


def _close_pairs(
    texts: list[bytes], weights: list[int], most: int
) -> Iterator[tuple[int, int, float]]:
    """Pairs who share at least LEAST_SHARE of their unusual runs, and LEAST_RUNS of them."""
    if not texts:
        return
    runs = np.frombuffer(b"".join(texts), dtype=np.uint32)
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) // 4 for text in texts])
    owners, runs = owners[np.argsort(runs, kind="stable")], np.sort(runs)
    starts = np.flatnonzero(np.append(True, runs[1:] != runs[:-1]))
    holders = np.add.reduceat(np.array(weights, dtype=np.int32)[owners], starts)
    is_unusual = np.repeat(holders <= most, np.diff(starts, append=len(runs)))
    runs, owners = runs[is_unusual], owners[is_unusual]
    sizes = np.bincount(owners, minlength=len(texts))
    # Holders of one run now stand side by side. Each pair of them is written as one number.
    pairs = [
        owners[first].astype(np.int64) * len(texts) + owners[first + gap]
        for gap in range(1, most)
        for first in [np.flatnonzero(runs[:-gap] == runs[gap:])]
    ]
    codes, counts = np.unique(np.concatenate(pairs), return_counts=True)
    for code, count in zip(codes[counts >= LEAST_RUNS], counts[counts >= LEAST_RUNS]):
        first, second = divmod(int(code), len(texts))
        if (share := count / max(sizes[first], sizes[second])) >= LEAST_SHARE:
            yield first, second, float(share)
