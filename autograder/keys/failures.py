"""What a card says of a visible test that fails. The outcome is the student's, and untrusted."""

import re
import textwrap
from collections.abc import Collection
from typing import Any

from autograder.answers import Reply
from autograder.compare import Outcome
from autograder.diagnosis import Cause
from autograder.diagnosis.errors import cause_of

VERDICTS = {"AssertionError", "Failed", "Shown"}  # the test's own, as opposed to an accident


def failing_statement(test: dict[str, Any], outcome: Outcome) -> str:
    lines = test["code"].split("\n")
    match outcome.get("lines"):
        case [int(first), int(last)] if 0 < first <= last <= len(lines):
            if lines[first - 1].lstrip().startswith("raise "):  # its reason is in the lines above
                starts = [n for n in range(first) if re.match(r"(?!else|elif|except)\w", lines[n])]
                first = max(starts, default=0) + 1
            lines = lines[first - 1 : last]
    return textwrap.dedent("\n".join(lines))


def explained(
    test: dict[str, Any], outcome: Outcome, reply: Reply, names: Collection[str]
) -> dict[str, Any]:
    """The fields of a mark."""
    details = [("test", failing_statement(test, outcome))]
    details += [("hint", test["hint"])] * bool(test["hint"])
    if "error" not in outcome:
        return {"details": [*details, ("credit", f"{outcome['value']:g} of {test['most']:g}")]}
    message, sides = outcome["message"][:700], outcome.get("sides")
    is_verdict = bool(VERDICTS & set(map(str, outcome["error"]))) and "place" not in outcome
    sides = [str(side)[:400] for side in sides] if is_verdict and isinstance(sides, list) else []
    details += zip(("left side", "right side"), sides)
    if outcome["error"] == ["Shown"]:
        if not sides or test["shows"] != "True":
            details += [("expected", test["shows"] or "nothing"), ("yours", message or "nothing")]
    elif message != "AssertionError":
        details.append(("error", message))
    blank = reply["blank"] if isinstance(reply.get("blank"), list) else []
    cause = None
    if unwritten := [name for name in names if name in blank and name in details[0][1]]:
        cause = Cause("not written yet", f"`{unwritten[0]}` is not written yet.")
    elif not is_verdict:
        cause = cause_of(outcome)
    return {"details": details} | (cause.fields() if cause else {})
