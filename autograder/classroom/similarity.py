"""Find answers that are alike beyond the starter code and beyond what many people write."""

import itertools
import keyword
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

RUN = 6  # tokens compared at a time
LEAST_RUNS, LEAST_SHARE = 20, 0.8
TOKEN = re.compile(r"\.?[^\W\d]\w*|\d[\d.]*|\S")
COMMENT_OR_DOCSTRING = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)


class Likeness(NamedTuple):
    share: float
    question: str
    first: str
    second: str


def runs_in(text: str, is_code: bool) -> set[int]:
    """Each run of tokens, as a number. In code, comments and variables' names do not count."""
    if is_code:
        tokens = TOKEN.findall(COMMENT_OR_DOCSTRING.sub("", text))
        tokens = ["name" if t.isidentifier() and not keyword.iskeyword(t) else t for t in tokens]
    else:
        tokens = TOKEN.findall(text.casefold())
    runs = (" ".join(tokens[start : start + RUN]) for start in range(len(tokens) - RUN + 1))
    return {zlib.crc32(run.encode("utf-8", "replace")) for run in runs}


def similar_pairs(question: str, answers: Iterable[tuple[str, set[int]]]) -> list[Likeness]:
    """Pairs who share at least LEAST_SHARE of their unusual runs, and LEAST_RUNS of them."""
    holders, students = defaultdict(list), 0
    for student, runs in answers:
        students += 1
        for run in runs:
            holders[run].append(student)
    # A run that many people wrote shows nothing. Leaving those out also keeps the work linear.
    most = min(12, max(3, students // 10))
    unusual = [group for group in holders.values() if len(group) <= most]
    sizes = Counter(student for group in unusual for student in group)
    shared = Counter(pair for group in unusual for pair in itertools.combinations(group, 2))
    pairs = (
        Likeness(count / max(sizes[first], sizes[second]), question, first, second)
        for (first, second), count in shared.items()
        if count >= LEAST_RUNS
    )
    return [pair for pair in pairs if pair.share >= LEAST_SHARE]
