"""Which of a student's or team's attempts counts. The order of grading them decides nothing,
unless nothing else does."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.classroom.lms import account_of
from autograder.classroom.records import Record


class Counted(NamedTuple):
    attempt: Record
    doubt: str = ""  # why a person must choose
    note: str = ""


def counted(attempts: Sequence[Record], choices: Sequence[Record]) -> Counted:
    """Both lists are oldest first. A person's choice holds until a new notebook comes."""
    contents = {attempt["content"] for attempt in attempts}
    for choice in choices[-1:]:
        chosen = [attempt for attempt in attempts if attempt["id"] == choice["attempt"]]
        if chosen and contents <= set(choice["among"]):
            return Counted(chosen[0])
    best = _latest(attempts)
    others = [each for each in attempts if each["content"] != best["content"]]
    if best["alone"] or not others:
        return Counted(best)
    for sender in {_sender(each) for each in others} - {_sender(best)}:
        rival = _latest([each for each in attempts if _sender(each) == sender])
        if rival["status"] == "graded" and rival["text"] != best["text"]:
            if best["status"] != "graded":  # such as a team-mate's note that the work is handed in
                return counted([each for each in attempts if _sender(each) != _sender(best)], [])
            return Counted(best, f"both {best['file']} and {rival['file']} were handed in")
    rivals = [each for each in others if each["status"] == "graded"]
    if best.get("is_blank") and not all(each.get("is_blank") for each in rivals):
        return Counted(best, f"{best['file']} is the blank hand-out, and an earlier attempt is not")
    if any(
        (each["count"], each["modified"]) == (best["count"], best["modified"]) for each in rivals
    ):
        return Counted(best, note="two attempts have the same time; the last to be graded counts")
    return Counted(best)


def _sender(attempt: Record) -> str:
    """Canvas names a group's work after the group, with any member's id."""
    if attempt["system"] == "blackboard":
        return account_of(attempt["file"])
    return (attempt["system"] == "canvas" and attempt["name"]) or attempt["student"]


def _latest(attempts: Sequence[Record]) -> Record:
    best, seen = attempts[0], {attempts[0]["content"]}
    for attempt in attempts[1:]:
        if _replaces(attempt, best, is_known=attempt["content"] in seen):
            best = attempt
        seen.add(attempt["content"])
    return best


def _replaces(new: Record, old: Record, is_known: bool) -> bool:
    """`count` is the course system's own order. A file passed `alone` is taken as a mended one."""
    counts = new["count"] and old["count"] and new["system"] == old["system"]
    if counts and new["count"] != old["count"]:
        return new["count"] > old["count"]
    if new["content"] == old["content"]:
        return not old["alone"] and new["modified"] >= old["modified"]
    if new["alone"] and not old["alone"] and old["zipped"]:
        return True  # a zip's times are on the server's clock
    if (counts or old["alone"] or not old["modified"]) and not new["alone"]:
        if is_known or new["status"] != "graded":
            return False
        if old["status"] != "graded":
            return True
    return new["modified"] >= old["modified"]
