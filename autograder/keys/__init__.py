"""A key is a question compiled to plain data: what to ask of a notebook, and how to mark the reply.

`check`, the nbval route and `grade` all mark through these classes. `released()` gives the key
without anything that students may not have.
"""

from autograder.keys.base import Key, Mark
from autograder.keys.challenge import ChallengeKey
from autograder.keys.choice import ChoiceKey
from autograder.keys.function import FunctionKey
from autograder.keys.number import NumberKey
from autograder.keys.written import WrittenKey

KINDS: dict[str, type[Key]] = {
    kind.kind: kind for kind in (FunctionKey, NumberKey, ChoiceKey, ChallengeKey, WrittenKey)
}

__all__ = [
    "KINDS",
    "ChallengeKey",
    "ChoiceKey",
    "FunctionKey",
    "Key",
    "Mark",
    "NumberKey",
    "WrittenKey",
]
