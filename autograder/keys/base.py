"""What all kinds of question and key share."""

import json
import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from autograder.answers import Reply, Request, collect
from autograder.cells import SAMPLE_ID, Cell, Pair
from autograder.errors import GraderError
from autograder.guard import defined_as
from autograder.seeds import Edition
from autograder.values import decode

Asking = TypeVar("Asking", bound="Question")
KINDS: dict[str, type["Key"]] = {}
STOPPED = {
    "time": "Your answer did not finish within the time limit. Look for a loop that never ends.",
    "memory": "Your answer ran out of memory.",
    "processes": "Your answer started too many processes.",
    "disk": "Your answer wrote too much to disk.",
    "lost": "Your notebook took another course when it was run again.",
    "crash": "Your answer ended the Python process.",
}


@dataclass
class Mark:
    question: str
    status: str  # solved, partial, wrong, not attempted, refused, stopped, recorded or written
    score: float
    message: str
    details: list[tuple[str, str]] = field(default_factory=list)  # (label, text to show as code)
    mistake: str | None = None  # the name of the diagnosed mistake
    groups: dict[str, bool] = field(default_factory=dict)
    credit: str = ""  # why groups that passed did not all earn their share
    chosen: str = ""  # a choice's letters
    held: str = ""  # why a person must settle the score before it counts
    cause: str = ""  # what went wrong, if that was found
    cause_name: str = ""  # the same in a few words, by which the class report counts it
    value: float | None = None  # a challenge's score
    ranking: dict[str, Any] = field(default_factory=dict)  # what a leaderboard needs of it


@dataclass(frozen=True)
class Finding:
    """One claim of `validate`."""

    holds: bool
    text: str
    is_advice: bool = False  # worth mending, but no bar to a release


@dataclass
class Setting:
    """Where in its source a question stands."""

    name: str
    title: str
    points: float
    secret_seed: int
    edition: Edition
    namespace: dict[str, Any]
    cells: list[Pair]  # the hand-out so far
    opened: dict[str, set[Path]]  # the files that "code" and "grader" cells have read
    withheld: set[str]  # the names that solutions define
    given: set[str] = field(default_factory=set)  # and those that the students' other code does
    earlier: list[tuple["Question", "Key"]] = field(default_factory=list)


class Question:
    """What an author writes."""

    points: float
    is_sealed = False  # `check` confirms only the form of its answer
    has_public_model = False  # its model answer is about the public edition's data

    @property
    def defines(self) -> str:
        """The name that students define in a cell of the author's, if they do."""
        return ""

    @property
    def variables(self) -> list[str]:
        """All the names that they define there."""
        return [self.defines]

    def compile(self, setting: Setting) -> "Key":
        raise NotImplementedError

    def fields(self, key: Any, student_id: str) -> dict[str, Any]:
        """What its model answer can name, besides the source's variables."""
        return {}


def sealed(question: Asking) -> Asking:
    """This question alone is sealed, so that it cannot be solved by trying answers on `check`."""
    require(isinstance(question, Question), "`sealed` takes a question of this source")
    question.is_sealed = True
    return question


@dataclass
class Key:
    kind: ClassVar[str]
    is_code: ClassVar[bool] = False  # its answer is code in a cell of the author's
    at_checks: ClassVar[bool] = False  # asking may change the notebook, so only its checks count
    is_drawn: ClassVar[bool] = False  # a term's edition changes what students are given
    is_checked: ClassVar[bool] = True  # `check` gives a verdict on it
    is_scored: ClassVar[bool] = False  # on held-out data, so handing in again could climb it
    changed: ClassVar[str] = ""  # what a change of its `edition` means, if not a new name
    name: str
    title: str
    points: float
    answer: str  # the notebook variable that holds the answer

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    def record(self) -> dict[str, Any]:
        return {"kind": self.kind, **vars(self)}

    def released(self) -> Self:
        """Without anything that students may not have."""
        return self

    def sealed(self) -> "Key":
        """With nothing from which a verdict could be found."""
        raise GraderError(f"{self.name} is of a kind that cannot be sealed")

    def cells_before(self, question: Any) -> list[Pair]:
        """What the release adds above the cell for the answer."""
        return []

    def cells_after(self, question: Any) -> list[Pair]:
        """What it adds in place of the grader cell."""
        return [Pair("code", *[f'check("{self.name}")'] * 2)]

    def as_handed_out(self, cells: Sequence[Cell]) -> Self:
        """The key that keeps the promises which this notebook's hand-out made."""
        return self

    def findings(self, question: Any) -> Iterator[Finding]:
        """What `validate` proves, beyond the marks of the solution and the blank."""
        return iter(())

    def is_fair(self, question: Any) -> bool:
        """Whether a term may keep this draw of its data."""
        return True

    def separates(self, question: Any) -> bool:
        """Whether this draw also tells sound answers from mistakes, as a term prefers."""
        return True

    def signature(self) -> tuple[int, list[str]] | None:
        """How an answer is called: the number of arguments, and the keywords. None for a value."""
        return None

    def edition(self) -> list[str]:
        """What a student's answer depends on, which must not change once it is handed out."""
        return [self.answer]

    def given_numbers(self, student_id: str) -> Any:
        """What `my_numbers` shows, encoded, if it has any."""
        return None

    def given_data(self) -> Any:
        """The call whose arguments `practice_data` gives, if it has one."""
        return None

    def label_files(self) -> list[str]:
        """The installed files in which its right results could be looked up."""
        return []

    def open_request(self) -> Request | None:
        """What to ask using released inputs. Only this reply's text may be shown to the student."""
        return {"answer": self.answer}

    def secret_request(self) -> Request | None:
        """What to ask once every open request has been answered."""
        return None

    def mark(self, opened: Reply, secret: Reply) -> Mark:
        """Mark the replies to the two requests; a request that was not made has the reply {}."""
        for reply in (opened, secret):
            if "stopped" in reply:
                return self._zero("stopped", STOPPED.get(str(reply["stopped"]), STOPPED["crash"]))
            if reply.get("missing"):
                return self._zero("not attempted", f"`{self.answer}` has no value yet.")
        try:
            mark = self._mark(opened, secret)
        except UnusableReply:
            return self._zero("stopped", "Your notebook interfered with the collection of results.")
        if mark.score and (opened.get("unwatched") or secret.get("unwatched")):
            mark.held = "The answer switched off the watch on the routines that it may not call."
        return mark

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        raise NotImplementedError

    def _zero(self, status: str, message: str, **more: Any) -> Mark:
        return Mark(self.name, status, 0.0, message, **more)

    def _share(self, share: float, message: str, **more: Any) -> Mark:
        status = "solved" if share == 1 else "partial" if share > 0 else "wrong"
        score = self.points if share == 1 else round(self.points * share, 2)
        return Mark(self.name, status, score, message, **more)


def key_from(record: dict[str, Any]) -> Key:
    """The inverse of `Key.record`."""
    return KINDS[record["kind"]](**{name: v for name, v in record.items() if name != "kind"})


def mark_here(key: Key, answer: Any, namespace: dict[str, Any] | None = None) -> Mark:
    """Mark an author's own function or value, without a kernel or the rules on what it may call."""
    namespace = (namespace or {}) | {key.answer: answer, "student_id": SAMPLE_ID}
    replies = [
        collect(request | {"forbid": []}, namespace) if request else {}
        for request in (key.open_request(), key.secret_request())
    ]
    return key.mark(*json.loads(json.dumps(replies)))


def caught(key: Key, name: str, mark: Mark) -> Finding:
    """That a listed mistake is recognised as itself, and loses points."""
    if mark.mistake == name and mark.score < key.points:
        return Finding(True, f"{name} is recognised, and earns {mark.score:g} of {key.points:g}")
    if mark.mistake:
        return Finding(
            False, f"{name} is taken for {mark.mistake}; add a visible case on which they differ"
        )
    return Finding(False, f"{name} is not recognised; add a visible case on which it is wrong")


def listed(wrong: dict[str, Any]) -> dict[str, Any]:
    """The fields of a mark that name one of a question's listed mistakes."""
    name = wrong["name"]
    return {"mistake": name, "cause": wrong["hint"], "cause_name": name.replace("_", " ")}


def signature_of(call: Any) -> tuple[int, list[str]]:
    args, kwargs = call["tuple"]
    return len(args["tuple"]), [name for name, _ in kwargs["dict"]]


class UnusableReply(Exception):
    """The student's process sent something that `collect` never does."""


def outcomes_of(reply: Reply, count: int) -> list[dict[str, Any]]:
    outcomes = reply.get("outcomes", [])
    if not isinstance(outcomes, list) or len(outcomes) != count:
        raise UnusableReply
    for outcome in outcomes:
        match outcome:
            case {"error": [str(), *_], "message": str()}:
                continue
            case {"value": _} if "error" not in outcome:
                continue
        raise UnusableReply
    return outcomes


def part_of(outcome: dict[str, Any], part: str) -> dict[str, Any]:
    """One part's own outcome, or the error that spoilt them all."""
    parts = outcome.get("parts")
    if part and isinstance(parts, dict) and part in parts:
        return outcomes_of({"outcomes": [parts[part]]}, 1)[0]
    return outcome


def value_in(outcome: dict[str, Any]) -> Any:
    with suppress(Exception):  # an error, or whatever a student's process sent
        return decode(outcome["value"])
    return None


def satisfied(test: Any, /, *args: Any, **kwargs: Any) -> bool:
    try:
        with np.errstate(all="ignore"):
            return bool(np.all(test(*args, **kwargs)))
    except Exception:  # a result that cannot even be tested
        return False


def is_stub(outcomes: Sequence[dict[str, Any]]) -> bool:
    return all(outcome.get("error", [""])[0] == "NotImplementedError" for outcome in outcomes)


def broken_rule(rules: list[list[str]], *replies: Reply) -> str | None:
    """The forbidden name that the answer used, if any."""
    broken = [reply.get("broken_rule") for reply in replies]
    return next((names[0] for index, names in enumerate(rules) if index in broken), None)


def compile_rules(forbid: Sequence[str]) -> list[list[str]]:
    """Each forbidden name, with the names under which its code is defined."""
    if isinstance(forbid, str):
        raise GraderError(f"forbid must be a list, as in forbid=[{forbid!r}]")
    rules = []
    for name in forbid:
        if "." not in name:  # a whole package, which need not be installed
            rules.append([name])
            continue
        try:
            target = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError):
            raise GraderError(f"forbid names {name!r}, which does not exist") from None
        if not defined_as(target) and not isinstance(target, ModuleType):
            raise GraderError(f"forbid cannot watch {name!r}, which is not written in Python")
        rules.append([name, *defined_as(target)])
    return rules


def require(condition: Any, message: str) -> None:
    if not condition:
        raise GraderError(message)
