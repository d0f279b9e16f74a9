"""What a sealed release has in place of a key. It can tell only whether an answer has a form."""

import inspect
import math
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Number
from typing import Any, Self

import numpy as np

from autograder.answers import Reply, Request
from autograder.keys.base import (
    Key,
    Mark,
    broken_rule,
    is_stub,
    outcomes_of,
    part_of,
    satisfied,
    value_in,
)
from autograder.keys.forms import (
    NO_ID,
    interval_fault,
    letters_fault,
    normal_id,
    number_in,
    variant_for,
)
from autograder.keys.showing import outcome_text
from autograder.portable import unpack
from autograder.values import as_arrays, decode

RECORDED = "This answer has the right form. Whether it is right is decided after you hand it in."


def form_of(encoded: Any) -> str:
    """Too coarse to be a clue."""
    value = decode(encoded)
    if isinstance(value, str):
        return "text"
    if isinstance(value, Number | np.bool_):
        return "one number"
    return "anything" if value is None else "a collection of values"


def unmet_form(forms: list[dict[str, Any]], values: dict[str, Any]) -> str:
    """The sentence of the first of an author's forms that these values do not have."""
    for must in forms:
        test = unpack(must["test"])
        names = inspect.signature(test).parameters.keys() & values.keys()
        if not satisfied(test, **{name: as_arrays(values[name]) for name in names}):
            return must["text"]
    return ""


def _length(outcome: Reply) -> int | None:
    try:
        return len(decode(outcome["value"]))
    except Exception:  # whatever a student's process sent
        return None


def _remark(predictions: Any) -> str:
    """What is seldom meant, and can be seen without any label."""
    with suppress(Exception):  # whatever a student's process sent
        values = np.asarray(predictions)
        if gaps := np.sum(values != values):
            return (
                f" But {gaps} of its values on the practice rows are NaN, which may earn nothing."
            )
        if len(np.unique(values)) == 1 < len(values):
            return " It gives every practice row the same value. Is that what you meant?"
    return ""


@dataclass
class SealedKey(Key):
    kind = "sealed"
    form: str  # as `form_of`; "defined", "a figure", "letters" or "interval"
    stamp: list[str]  # the edition of the key that it stands for
    takes: Any
    request: Request | None = None
    given: dict[str, Any] = field(default_factory=dict)  # more of the form, and what cells ask for

    @classmethod
    def of(cls, key: Key, form: str, request: Request | None = None, **given: Any) -> Self:
        common = key.name, key.title, key.points, key.answer
        return cls(*common, form, key.edition(), key.signature(), request, given)

    def edition(self) -> list[str]:
        return self.stamp

    def sealed(self) -> Self:
        return self

    def signature(self) -> tuple[int, list[str]] | None:
        return self.takes and tuple(self.takes)

    def given_numbers(self, student_id: str) -> Any:
        draws = self.given.get("numbers")
        return draws and variant_for(self.name, student_id, draws)

    def given_data(self) -> Any:
        return self.given.get("data")

    def open_request(self) -> Request:
        return self.request or {"answer": self.answer}

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        outcome = outcomes_of(opened, 1)[0] if self.request else opened
        if is_stub([outcome]):
            return self._zero("not attempted", f"`{self.answer}` is not written yet.")
        if name := self.request and broken_rule(self.request.get("forbid", []), opened):
            return self._zero("refused", f"Your answer calls `{name}`, which it may not.")
        parts = {name: part_of(outcome, name) for name in self.given.get("parts", [])}
        for name, part in ({"": outcome} | parts).items():
            if "error" in part:
                details = [("error", outcome_text(part))]
                return self._zero("wrong", "Trying your answer raised an error.", details=details)
            if name and part["value"] is None:
                return self._zero("wrong", f"`{name}` has no value yet.")
        if fault := self._fault(parts.get(self.answer, outcome)):
            return self._zero("wrong", fault)
        if forms := self.given.get("forms"):
            read = parts or {"result": outcome}
            values = {name: value_in(part) for name, part in read.items()}
            if unmet := unmet_form(forms, values):
                return self._zero("wrong", f"The form is not right yet: {unmet}")
        remark = _remark(value_in(outcome)) if self.given.get("length") else ""
        return Mark(self.name, "recorded", self.points, RECORDED + remark)

    def _fault(self, outcome: Reply) -> str:
        if self.form == "letters":
            return letters_fault(self.answer, outcome, **self.given)
        if self.form == "interval":
            return interval_fault(self.answer, outcome)
        if len(self.given.get("numbers", [])) > 1 and not normal_id(
            str(outcome.get("student_id", ""))
        ):
            return NO_ID
        if self.form == "a figure":
            return "" if outcome["value"] else "Nothing is drawn on the figure."
        if (length := self.given.get("length")) and _length(outcome) != length:
            return f"`{self.answer}` should give {length} values for the example."
        if self.form in ("defined", "anything"):
            return ""
        try:
            found = form_of(outcome["value"])
        except Exception:  # whatever a student's process sent
            found = "anything"
        is_single = not math.isnan(number_in(outcome))  # perhaps in a list
        if found == self.form or (is_single and self.form == "one number"):
            return ""
        found = "None" if found == "anything" else found
        return f"`{self.answer}` {'gives' if self.takes else 'is'} {found}, not {self.form}."
