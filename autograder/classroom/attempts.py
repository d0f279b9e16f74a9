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
    best, passed_over = _latest(attempts)
    others = [a for a in attempts if a["status"] == "graded" and a["text"] != best["text"]]
    for sender in sorted({_sender(each) for each in others} - {_sender(best)}):
        rival, _ = _latest([each for each in attempts if _sender(each) == sender])
        is_mend = rival["alone"] != best["alone"] or best["student"].startswith("@")
        if rival in others and not is_mend:
            if best["status"] != "graded":  # such as a team-mate's note that the work is handed in
                return counted([each for each in attempts if _sender(each) != _sender(best)], [])
            return Counted(best, f"both {best['file']} and {rival['file']} were handed in")
    for other in others:
        if _may_be_two_people(best, other):
            ids = f"{other['typed']!r} and {best['typed']!r}"
            return Counted(
                best, f"its notebooks have the ids {ids} (pass two students' with --student)"
            )
    if best.get("is_blank") and not all(each.get("is_blank") for each in others):
        return Counted(best, f"{best['file']} is the blank hand-out, and an earlier attempt is not")
    if passed_over and (passed_over["alone"] or not best["alone"]):
        return Counted(
            best, note=f"a copy of a replaced attempt does not count: {passed_over['file']}"
        )
    if any(
        (each["count"], each["modified"]) == (best["count"], best["modified"]) for each in others
    ):
        return Counted(best, note=f"two attempts have the same time; {best['file']} counts")
    return Counted(best)


def _sender(attempt: Record) -> str:
    """Canvas names a group's work after the group, with any member's id."""
    if attempt["system"] == "blackboard":
        return account_of(attempt["file"])
    return (attempt["system"] == "canvas" and attempt["name"]) or attempt["student"]


def _may_be_two_people(first: Record, second: Record) -> bool:
    """Files that were passed one at a time, and that only their names put together."""
    typed = {first.get("typed"), second.get("typed")}
    are_alone = first["alone"] and second["alone"] and first["place"] != second["place"]
    return are_alone and first["student"] == second["student"] and len(typed) == 2 and all(typed)


def _latest(attempts: Sequence[Record]) -> tuple[Record, Record | None]:
    """The one that counts, and the last to be seen if that was one that it had replaced."""
    best, seen, passed_over = attempts[0], {_file(attempts[0])}, None
    rank = best  # a mended file stands where the attempt that it mends did
    for new in attempts[1:]:
        is_known = bool({_file(new), new["text"]} & seen - {_file(best)})
        if _replaces(new, best, rank, is_known):
            is_mend = new["alone"] and not rank["alone"] and new["count"] <= rank["count"]
            best, rank, passed_over = new, rank if is_mend else new, None
        else:
            passed_over = new if is_known else None
        seen.add(_file(new))
    return best, passed_over


def _file(attempt: Record) -> str:
    """Format 1 knew only the cells."""
    return attempt.get("bytes") or attempt["text"]


def _replaces(new: Record, old: Record, rank: Record, is_known: bool) -> bool:
    """`count` is the course system's own order. A file passed `alone` is taken as a mended one."""
    counts = new["count"] and rank["count"] and new["system"] == rank["system"]
    if counts and new["count"] != rank["count"]:
        return new["count"] > rank["count"]
    if is_known:  # a copy's time says nothing, but a student may have gone back to earlier work
        is_edited_back = new["place"] == old.get("place") and new["alone"] == old["alone"]
        is_newer = new["modified"] > old["modified"] and not counts
        return is_newer and (old["zipped"] if new["zipped"] else is_edited_back)
    if new["content"] == old["content"]:
        return not old["alone"] and new["modified"] >= old["modified"]
    if new["alone"]:  # a zip's times are on the server's clock
        return old["zipped"] or new["modified"] >= old["modified"]
    if new["status"] != "graded" and (
        counts or not old["modified"] or old is rank and old["alone"]
    ):
        return False
    return bool(counts and old["status"] != "graded") or new["modified"] >= rank["modified"]
