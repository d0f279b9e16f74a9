"""The kinds of question, one to a module: what an author writes, and the key that it compiles to.

A key is plain data: what to ask of a notebook, and how to mark the reply. `check`, the nbval route
and `grade` all mark through these classes.
"""

from typing import Any

from autograder.keys.base import KINDS, Key, Mark, Question
from autograder.keys.challenge import ChallengeKey
from autograder.keys.choice import ChoiceKey
from autograder.keys.function import FunctionKey
from autograder.keys.number import NumberKey
from autograder.keys.written import WrittenKey


def key_from(record: dict[str, Any]) -> Key:
    """The inverse of `Key.record`."""
    return KINDS[record["kind"]](**{name: v for name, v in record.items() if name != "kind"})


__all__ = [
    "KINDS",
    "ChallengeKey",
    "ChoiceKey",
    "FunctionKey",
    "Key",
    "Mark",
    "NumberKey",
    "Question",
    "WrittenKey",
    "key_from",
]
