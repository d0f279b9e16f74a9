"""A term's secret makes its edition: its own numbers, hidden draws and held-out rows."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from autograder.storage import digest

Item = TypeVar("Item")


@dataclass
class Edition:
    """With no secret it is the public one. The rest is settled at release, and then kept."""

    secret: str = field(default="", repr=False)
    deal: int = 0  # how many splits of the data were passed over as unfair
    skips: dict[str, list[int]] = field(default_factory=dict)  # unclear draws, by their digest

    @property
    def tag(self) -> str:
        return digest("tag", self.secret)[:8] if self.secret else ""

    def seed(self, public: int, *purpose: object) -> int:
        return int(digest(self.secret, public, *purpose)[:8], 16) if self.secret else public

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Edition] = ContextVar("edition")


def edition_seed(seed: int = 0) -> int:
    """`seed` itself or, in a term, one that the term's secret makes from it."""
    edition = _current.get(Edition())
    return edition.seed(int(seed), "data", edition.deal)


def secret_rng(purpose: str) -> np.random.RandomState:
    """This edition's own draws. Unlike a `Generator`'s, they are the same under every numpy."""
    edition = _current.get(Edition())
    seed = hashlib.sha256(repr((edition.secret, edition.deal, purpose)).encode()).digest()
    return np.random.RandomState(np.frombuffer(seed, "<u4"))  # too long to be searched for


def secret_order(options: Sequence[Item], purpose: str) -> list[Item]:
    """The options as they stand or, in a term, in an order that leaves none in its public place."""
    order, rng = np.arange(len(options)), secret_rng(purpose)
    while _current.get(Edition()).secret and len(order) > 1 and any(order == sorted(order)):
        order = rng.permutation(len(options))
    return [options[int(n)] for n in order]
