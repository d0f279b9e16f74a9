"""A relation between the expected results and the student's that holds on every released case."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from autograder import diagnosis
from autograder.compare import Outcome
from autograder.diagnosis import Cause, errors
from autograder.diagnosis.relations import RELATIONS, Results, is_sequence
from autograder.diagnosis.repairs import by_repair
from autograder.values import decode, encode

__all__ = ["VAGUE", "by_repair", "cause_of"]

Same = Callable[[Outcome, Outcome], bool]  # expected, actual
MOST_CHARACTERS = 2_000_000  # of results; beyond that, comparing them many times is slow
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
ONE_PART = "one part wrong"
# These say where a result is wrong and not why, so a slip that the search finds replaces them.
VAGUE = {
    "",
    ONE_PART,
    errors.OTHER,
    "no result",
    "argument returned",
    "wrong shape",
    "wrong type",
    "NaN or infinity",
    "varying factor",
    "varying shift",
    "wrong in places",
    "wrong order",
}


def cause_of(
    calls: Sequence[Any],
    expected: Sequence[Outcome],
    actual: Sequence[Outcome],
    same: Same,
    parameters: Sequence[str] = (),
    shown: Outcome | None = None,
) -> Cause | None:
    """`calls` are encoded (args, kwargs). `shown` is the outcome that the card displays."""
    if not diagnosis.is_wanted:
        return None
    failed = [(want, got) for want, got in zip(expected, actual) if not same(want, got)]
    raised = [got for want, got in failed if "error" in got and "error" not in want]
    if raised:
        cause = errors.cause_of(shown if shown and shown in raised else raised[0])
        is_elsewhere = shown is not None and shown not in raised
        return replace(cause, text="On another input: " * is_elsewhere + cause.text)
    if failed and all("error" in want for want, _ in failed):
        kind = failed[0][0]["error"][0]
        return Cause("error not raised", f"Every result is right, but bad input must raise {kind}.")
    with suppress(Exception), np.errstate(all="ignore"):  # whatever a student's process sent
        rows = [row for row in zip(calls, expected, actual) if "value" in row[1]]
        wanted, given = ([row[side]["value"] for row in rows] for side in (1, 2))
        if failed and len(json.dumps(given)) < MOST_CHARACTERS:
            return _related(
                Results(
                    lambda: [_named(parameters, *decode(row[0])) for row in rows],
                    decode(wanted),
                    decode(given),
                    lambda a, b: same({"value": encode(a)}, {"value": encode(b)}),
                )
            )
    return None


def _named(parameters: Sequence[str], args: Any, kwargs: Any) -> dict[str, Any]:
    return dict(zip(parameters, args)) | kwargs


def _related(results: Results, subject: str = "Your result") -> Cause | None:
    """The first firm relation, or else the first vague one."""
    vague = None
    for cause in _causes(results, subject):
        if cause.name not in VAGUE:
            return cause
        vague = vague or cause
    return vague


def _causes(results: Results, subject: str) -> Iterator[Cause]:
    if all(value is None for value in results.actual):
        yield Cause("no result", f"{subject} is None on every input.")
        return
    if parts := _parts(results):
        with suppress(Exception):
            yield from _by_parts(results, parts)
    for relation in RELATIONS:
        found = None
        with suppress(Exception):  # most relations apply to only some types
            found = relation(results)
        if found:
            yield Cause(found[0], f"{subject} {found[1]}.")


def _parts(results: Results) -> dict[Any, str]:
    """What each part of every expected result is called, if they all have the same ones."""
    first = results.expected[0]
    if all(isinstance(v, tuple) and len(v) == len(first) for v in results.expected):
        is_few = 1 < len(first) <= len(ORDINALS)
        return {n: f"{ORDINALS[n]} part" for n in range(len(first))} if is_few else {}
    noun = "entry" if isinstance(first, dict) else "column" if hasattr(first, "columns") else ""
    if noun and all(type(v) is type(first) and list(v) == list(first) for v in results.expected):
        return {name: f"`{name}` {noun}" for name in first}
    return {}


def _by_parts(results: Results, parts: dict[Any, str]) -> Iterator[Cause]:
    if isinstance(results.expected[0], tuple):
        counts = {len(v) if is_sequence(v) else 1 for v in results.actual}
        if counts != {len(parts)}:
            if all(isinstance(v, tuple) for v in results.actual) or len(counts) == 1:
                text = f"Your function must return {len(parts)} things, and returns {max(counts)}."
            else:
                text = f"Your function must return {len(parts)} things, separated by commas."
            yield Cause("number of parts", text)
            return
    elif missing := [n for n in parts if not any(n in value for value in results.actual)]:
        yield Cause("missing part", f"Your result has no {parts[missing[0]]}.")
        return
    wrong = [name for name in parts if results.part(name, name).failing]
    if len(wrong) <= 4 and len(results.failing) > 1:
        for order in list(permutations(wrong))[1:]:
            if not any(results.part(a, b).failing for a, b in zip(wrong, order)):
                yield Cause(
                    "parts swapped",
                    f"The values are right, but the {_listed(parts, wrong)} have changed places.",
                )
    if not wrong or len(wrong) > 4:
        return
    rest = " The rest is right." * (len(wrong) < len(parts))
    found = [_related(results.part(name, name), "It") for name in wrong]
    if found[0] and all(cause == found[0] for cause in found):
        each = "The" if len(wrong) == 1 else "Each of the"
        subject = f"{each} {_listed(parts, wrong)} of your result"
        subject = subject if rest else "Each part of your result"
        yield Cause(found[0].name, subject + found[0].text.removeprefix("It") + rest)
    elif rest:
        verb = "is" if len(wrong) == 1 else "are"
        yield Cause(ONE_PART, f"Only the {_listed(parts, wrong)} of your result {verb} wrong.")


def _listed(parts: dict[Any, str], names: list[Any]) -> str:
    return " and the ".join(parts[name] for name in names)
