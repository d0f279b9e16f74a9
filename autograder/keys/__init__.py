"""The kinds of question, one to a module: what an author writes, and the key that it compiles to.

A key is plain data: what to ask of a notebook, and how to mark the reply. `check`, the nbval route
and `grade` all mark through these classes.
"""

from autograder.keys import figure, forecast, properties, sealed, step, tests, variable  # noqa: F401
from autograder.keys.base import KINDS, Key, Mark, Question, key_from
from autograder.keys.challenge import ChallengeKey
from autograder.keys.choice import ChoiceKey
from autograder.keys.function import FunctionKey
from autograder.keys.number import NumberKey
from autograder.keys.written import WrittenKey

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
