"""What `validate` proves of a challenge: its levels part sound answers from listed mistakes."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from autograder.errors import GraderError
from autograder.keys.base import Finding, Mark, require
from autograder.keys.challenge_examples import reply_of
from autograder.questions import Mistake
from autograder.trials import GRADING, PRACTICE, Trial


def check_arguments(question: Any) -> None:
    require(question.levels, "it needs at least one level")
    require(
        len(question.data) == 2 and all(isinstance(trial, Trial) for trial in question.data),
        "data must be holdout(X, y), or a pair of Trial(case(...), truth)",
    )
    require(
        all(isinstance(each, list | tuple) and each for each in question.earlier_levels),
        "earlier_levels must be a list of lists of levels, as in [[0.7, 0.8]]",
    )
    require(
        all(isinstance(wrong, Mistake) for wrong in question.mistakes),
        "each of its mistakes needs @mistake(hint)",
    )
    require(
        all(inspect.isfunction(each) for each in (*question.sound, *question.weak)),
        "sound and weak must list plain functions",
    )
    names = [wrong.function.__name__ for wrong in question.mistakes]
    require(len(set(names)) == len(names), "two of its mistakes have the same name")
    for name, wrong in zip(names, question.mistakes):
        require(wrong.sign is None or callable(wrong.sign), f"{name}'s sign must be a function")
        try:
            re.compile(wrong.at)
        except (re.error, TypeError) as error:
            raise GraderError(f"{name}'s `at` is no regular expression: {error}") from None


def is_full(key: Any, question: Any, function: Any) -> Iterator[bool]:
    """Whether it earns everything, in each trial."""
    for trial in key.trials:
        mark = key.judge(question.runs.outcome(function, trial), trial)
        yield mark.score == key.points and not mark.held


def separates(key: Any, question: Any) -> bool:
    wrong = (any(is_full(key, question, each.function)) for each in question.mistakes)
    return not any(wrong) and all(all(is_full(key, question, each)) for each in question.sound)


def findings(key: Any, question: Any) -> Iterator[Finding]:
    first = key.trials[0]
    mark = key.judge(question.runs.outcome(question.solution, first), first)
    ceiling = "" if key.ceiling is None else f"Its ceiling is {key.ceiling:.4g}. "
    yield Finding(
        mark.score == key.points and not mark.held, f"{mark.message} {ceiling}{mark.held}"
    )
    for finding in _of_the_others(key, question):
        # A term's rows are drawn by chance, and its release must not fail by chance.
        if question.is_secret and not finding.holds:
            finding = Finding(True, f"on this term's rows, {finding.text}")
        yield finding


def _of_the_others(key: Any, question: Any) -> Iterator[Finding]:
    for function in question.sound:
        _, scores = _tried(key, question, function)
        holds = all(is_full(key, question, function))
        verdict = "is sound" if holds else "is listed as sound, and must earn everything"
        yield Finding(holds, f"{function.__name__} {verdict}: {scores}")
    for function in question.weak:
        mark, scores = _tried(key, question, function)
        verdict = f"is honest, but is told: {mark.cause}" if mark.cause else "gets no cause"
        yield Finding(not mark.cause, f"{function.__name__} {verdict}: {scores}")
    for wrong in question.mistakes:
        name = wrong.function.__name__
        mark, scores = _tried(key, question, wrong.function)
        if any(is_full(key, question, wrong.function)):
            yield Finding(False, f"{name} earns everything, so the levels miss it: {scores}")
        elif mark.mistake == name:
            yield Finding(True, f"{name} is recognised: {scores}")
        elif key.is_final and not mark.mistake:  # its few practice rows may not show the harm
            yield Finding(True, f"{name} loses points: {scores}")
        else:
            yield Finding(False, f"{name} {_why_not(mark, bool(wrong.sign))}: {scores}")


def _why_not(mark: Mark, has_sign: bool) -> str:
    if mark.mistake:
        return f"is taken for {mark.mistake}; narrow that one's sign, or list this one first"
    if has_sign:
        return "is not recognised, since its sign is false of it or raises an error"
    if mark.cause:
        return f'gets the general cause "{mark.cause_name}"; leave it out, or give it a sign'
    return "is not recognised, since another answer has its result; give it a sign"


def _tried(key: Any, question: Any, function: Any) -> tuple[Mark, str]:
    """Its card, and its scores in words."""
    card = key.released().mark(reply_of(function, question.runs, PRACTICE), {})
    final = key.judge(question.runs.outcome(function, GRADING), GRADING)
    scores = [
        f"{'no score' if mark.value is None else format(mark.value, '.4g')} {where} "
        f"({mark.score:g} of {key.points:g})"
        for mark, where in ((card, "in practice"), (final, "in grading"))
    ]
    errors = "".join(f"; {' '.join(text.split())[:200]}" for _, text in card.details)
    return card, f"{key.metric} {', '.join(scores)}{errors}"
