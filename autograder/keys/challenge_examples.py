"""Between a challenge's key and its diagnosis. The author's answers run only when it needs them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

from autograder.answers import Reply
from autograder.diagnosis.challenge import diagnose, examples_of
from autograder.diagnosis.challenge_code import Code, listing
from autograder.diagnosis.challenge_evidence import Practice, rows_in
from autograder.trials import PRACTICE, Runs, scored
from autograder.values import decode

_are_recorded = ContextVar("are_recorded", default=True)


class Pending(list[dict[str, Any]]):
    """Examples that are still to be run. To a fingerprint it is an empty list."""

    def __init__(self, key: Any, question: Any) -> None:
        self.made = cache(partial(examples_for, key, question))
        self.solved = partial(question.runs.outcome, question.solution, PRACTICE)


def made(examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return examples.made() if isinstance(examples, Pending) else examples


def recorded(examples: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return made(examples) if _are_recorded.get() else []


def length_wanted(key: Any) -> int | None:
    """That of the solution's practice result, if the data fix it: a shortlist may be of any."""
    if isinstance(key.examples, Pending):
        length = rows_in(decode(key.examples.solved().get("value")))
    else:
        length = rows_in(key.examples[0]["good"]) if key.examples else None
    practice = _practice(key)
    data = (practice.truth, *practice.arguments.values())
    return length if length in map(rows_in, data) else None


@contextmanager
def without_examples() -> Iterator[None]:
    """For a record from which nothing will be diagnosed, as in a grading kernel."""
    token = _are_recorded.set(False)
    try:
        yield
    finally:
        _are_recorded.reset(token)


def reply_of(function: Any, runs: Runs, trial: int) -> Reply:
    """What a notebook with this answer would send."""
    namespace, name = getattr(function, "__globals__", {}), function.__name__
    before = namespace.get(name)
    namespace[name] = function  # `listing` goes by name, and `@mistake` has taken that
    try:
        code = listing(name, namespace)
    finally:
        namespace[name] = before
    return {"outcomes": [runs.outcome(function, trial)], "listing": code}


def examples_for(key: Any, question: Any) -> list[dict[str, Any]]:
    answers = [("", each) for each in (question.solution, *question.sound, *question.weak)]
    answers += [(wrong.function.__name__, wrong.function) for wrong in question.mistakes]
    runs = [(name, *_read(key, reply_of(each, question.runs, PRACTICE))) for name, each in answers]
    return examples_of(_practice(key), runs)


def cause_in(key: Any, reply: Reply) -> dict[str, Any]:
    """The fields of a mark that say what is wrong with a reply on the practice data."""
    return diagnose(_practice(key), *_read(key, reply), key.mistakes, partial(made, key.examples))


def _read(key: Any, reply: Reply) -> tuple[Any, Code]:
    return reply["outcomes"][0], Code(reply.get("listing"), key.parameters)


def _practice(key: Any) -> Practice:
    (args, kwargs), sign = decode(key.practice["call"]), -1 if key.lower_is_better else 1
    return Practice(
        dict(zip(key.parameters, args)) | kwargs,
        decode(key.practice["truth"]),
        partial(scored, key.scorer, key.metric),
        sign,
        [sign * level for level in key.levels],
    )
