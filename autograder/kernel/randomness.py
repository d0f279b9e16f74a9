"""One random stream for the whole notebook, which starts the same way on every run."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_entropy = random.Random(0)  # stands in for the system's, which seeds `default_rng()`


def fix_randomness() -> None:
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits
    if hasattr(os, "register_at_fork"):  # as in Jupyter, each worker gets other entropy
        os.register_at_fork(after_in_parent=_entropy.random, after_in_child=_branch)


def _branch() -> None:
    _entropy.seed(_entropy.random())
    random.seed(_entropy.random())


@contextmanager
def randomness_kept() -> Iterator[None]:
    """Around a fork that is to leave no trace, on either side."""
    python, entropy = random.getstate(), _entropy.getstate()
    yield
    random.setstate(python)
    _entropy.setstate(entropy)
