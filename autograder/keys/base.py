"""What all kinds of key share."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, ClassVar, Self

from autograder.answers import Reply, Request
from autograder.errors import GraderError
from autograder.guard import defined_as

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
    status: str  # solved, partial, wrong, not attempted, refused, stopped or written
    score: float
    message: str
    details: list[tuple[str, str]] = field(default_factory=list)  # (label, text to show as code)
    mistake: str | None = None  # the name of the diagnosed mistake
    groups: dict[str, bool] = field(default_factory=dict)
    credit: str = ""  # why groups that passed did not all earn their share
    chosen: str = ""  # a choice's letters
    held: str = ""  # why a person must settle the score before it counts


@dataclass
class Key:
    kind: ClassVar[str]
    name: str
    title: str
    points: float
    answer: str  # the notebook variable that holds the answer

    def released(self) -> Self:
        return self

    def edition(self) -> list[str]:
        """What a student's answer depends on, which must not change once it is handed out."""
        return [self.answer]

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
