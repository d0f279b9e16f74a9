"""Why a challenge's answer loses points, judged from its practice run alone.

First comes what is beyond doubt: an exception, a result of the wrong form, good values in the wrong
places. A listed mistake may refine that, and otherwise goes before the rescalings and symptoms.
"""

import copy
import math
import re
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from autograder.compare import Outcome
from autograder.diagnosis import Cause
from autograder.diagnosis.challenge_code import Code
from autograder.diagnosis.challenge_evidence import Evidence, Practice, array_of, is_numeric
from autograder.diagnosis.challenge_forms import wrong_shape, wrong_type, wrong_values
from autograder.diagnosis.challenge_likeness import distances, is_like_honest, rounded, sketch
from autograder.diagnosis.challenge_repairs import first_that_works, rearrangements, rescalings
from autograder.diagnosis.challenge_symptoms import OTHER_COLUMNS, misplaced, refitted, symptom
from autograder.diagnosis.errors import cause_of
from autograder.portable import unpack
from autograder.values import decode

Record = dict[str, Any]


def examples_of(practice: Practice, runs: list[tuple[str, Outcome, Code]]) -> list[Record]:
    """What a key keeps of the author's practice runs: the solution's first, and no code.

    Each run has the name of its mistake, or "" if it is honest.
    """
    with warnings.catch_warnings(action="ignore"):
        good = array_of(decode(runs[0][1].get("value")))
        whole: Record = {"kind": "", "good": None}
        if good is not None and good.size and math.isfinite(practice.merit(good)):
            whole = {"kind": practice.kind_of(good), "good": rounded(good, 4)}
        _learn(practice, whole)
        examples = []
        for name, outcome, code in runs:
            seen = _evidence(practice, outcome, code)
            plain = _beyond_doubt(seen, outcome) if name else None
            sample = rounded(sketch(seen.result, practice.kind)) if _is_comparable(seen) else []
            examples.append({"mistake": name, "plain": plain and plain.name, "sketch": sample})
    return [examples[0] | whole, *examples[1:]]


def diagnose(
    practice: Practice, outcome: Outcome, code: Code, mistakes: list[Record], examples: Any
) -> dict[str, Any]:
    """The fields of a mark that name the cause, if one is found. `examples()` may be slow."""
    if "error" in outcome:
        has_signs = any(wrong["sign"] for wrong in mistakes)
        if not has_signs and not re.search(OTHER_COLUMNS, outcome["message"][:700]):
            return cause_of(outcome).fields()
    known = examples()
    # A result can be anything at all, and none may stop the marking.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if known:
            _learn(practice, known[0])
        seen = _evidence(practice, outcome, code)
        if seen.merit >= practice.levels[-1]:
            return {}
        cause = _beyond_doubt(seen, outcome)
        if wrong := _listed(seen, cause, mistakes, known):
            name, text = wrong["name"], wrong["hint"] + code.pointer(wrong["at"])
            return {"mistake": name} | Cause(name.replace("_", " "), text).fields()
        if not cause and _is_comparable(seen) and not is_like_honest(seen.result, practice, known):
            cause = first_that_works(seen, rescalings(seen)) or symptom(seen)
        return cause.fields() if cause else {}
    return {}


def _learn(practice: Practice, solution: Record) -> None:
    practice.kind, practice.good = solution["kind"], array_of(solution["good"])


def _evidence(practice: Practice, outcome: Outcome, code: Code) -> Evidence:
    if "error" in outcome:
        return Evidence(practice, code, error=outcome["message"][:700])
    return Evidence(practice, code, decode(outcome["value"]))


def _is_comparable(seen: Evidence) -> bool:
    result, good = seen.result, seen.good
    if good is None or not isinstance(result, np.ndarray) or result.shape != good.shape:
        return False
    if is_numeric(result):
        return is_numeric(good) and bool(np.isfinite(result).all())
    return not is_numeric(good)


def _beyond_doubt(seen: Evidence, outcome: Outcome) -> Cause | None:
    if "error" in outcome:
        return (refitted(seen) if seen.good is not None else None) or cause_of(outcome)
    if (cause := wrong_type(seen)) or seen.good is None:
        return cause
    if isinstance(seen.result, np.ndarray) and seen.result.shape == seen.good.shape:
        cause = wrong_values(seen)
    elif math.isfinite(seen.merit) and seen.practice.reached(seen.merit):
        return None  # the scorer takes this form too
    else:
        return wrong_shape(seen)
    if cause or not _is_comparable(seen):
        return cause
    return first_that_works(seen, rearrangements(seen)) or misplaced(seen)


def _listed(
    seen: Evidence, plain: Cause | None, mistakes: list[Record], examples: list[Record]
) -> Record | None:
    own = {example["mistake"]: example for example in examples}
    near = distances(seen.result, seen.practice, examples) if _is_comparable(seen) else {}
    for wrong in mistakes:
        example = own[wrong["name"]]
        # What is beyond doubt must be true of the mistake too.
        if plain.name != example["plain"] if plain else example["plain"] and not example["sketch"]:
            continue
        shown = copy.copy(seen)
        shown.distance, shown.resembles = near.get(wrong["name"], (math.inf, False))
        with suppress(Exception):  # a sign need not allow for every result
            if unpack(wrong["sign"])(shown) if wrong["sign"] else shown.resembles:
                return wrong
    return None
