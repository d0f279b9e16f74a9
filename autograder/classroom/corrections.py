"""What an instructor can set right from the command line, and the history that it leaves."""

from collections.abc import Iterator

from autograder.classroom.clock import on_the_wall
from autograder.classroom.dossier import Dossier
from autograder.classroom.enrolment import remember_id
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.marks import is_for, parse_points, ticked_lines
from autograder.classroom.outline import Question
from autograder.classroom.parties import NOBODY
from autograder.classroom.records import Record, file_stem
from autograder.errors import GraderError


def adjust(
    book: Gradebook, student: str, name: str, points: str, reason: str, by: str = ""
) -> None:
    """Set a mark by hand. "auto" goes back to the grader's, and 0 can be given for "all"."""
    dossier = book.open(book.party(student))
    is_all = name == "all" and all(question.name != name for question in book.questions)
    questions = book.questions if is_all else [book.question(name)]
    withdrawn = points.strip().lower() == "auto"
    typed = None if withdrawn else parse_points(points, questions[0])
    if is_all and typed:
        raise GraderError("Only 0 or auto can be given for all the questions at once")
    _require_reason(reason)
    if dossier.attempt.get("status") == "graded" and not dossier.result:
        raise GraderError(f"{student}'s latest notebook has not been run yet; grade it first")
    for question in questions:
        earlier = dossier.verdicts[question.name].mark
        kept = (
            {"ticked": ticked_lines(earlier, question), "comment": earlier["comment"]}
            if earlier
            else {}
        )
        dossier.give(question, typed=typed, reason=reason, withdrawn=withdrawn, by=by, **kept)  # type: ignore[arg-type]


def request_regrade(book: Gradebook, student: str, name: str, reason: str, by: str = "") -> None:
    dossier, question = book.open(book.party(student)), book.question(name)
    _require_reason(reason)
    dossier.add("request", {"question": question.name, "reason": reason}, by)


def choose_attempt(book: Gradebook, student: str, number: int, reason: str, by: str = "") -> None:
    dossier = book.open(book.party(student))
    attempts = distinct_attempts(dossier)
    if not 1 <= number <= len(attempts):
        raise GraderError(
            f"{student} has {len(attempts)} attempts; `coursekit history` numbers them"
        )
    _require_reason(reason)
    among = sorted({attempt["content"] for attempt in dossier.attempts})
    dossier.add(
        "choice", {"attempt": attempts[number - 1]["id"], "among": among, "reason": reason}, by
    )


def set_owner(book: Gradebook, handle: str, student: str, by: str = "") -> str:
    """Say whose a file is. Returns the student's id."""
    handle = handle.removesuffix(" (unmatched)")
    if file_stem(handle) not in book.store.listing():
        raise GraderError(f"No file in {book.folder} came under the id {handle!r}; see grades.csv")
    if book.term and book.task and student != NOBODY:
        student = book.term.student(book.task, student)
        # Brightspace's id is in no sheet, and is the same in the next assignment.
        senders = [sender for party in book.parties for sender in party.senders]
        if any((sender.id, sender.system) == (handle, "brightspace") for sender in senders):
            remember_id(book.term.folder, student, "brightspace", handle)
    book.store.add(handle, "owner", {"owner": student}, by)
    return student


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise GraderError("Give the reason, which goes on record")


def distinct_attempts(dossier: Dossier) -> list[Record]:
    """One for each file, however many downloads had it."""
    return list({(each["content"], each["count"]): each for each in dossier.attempts}.values())


def history(book: Gradebook, dossier: Dossier, question: Question) -> list[dict[str, str]]:
    """A question's marks and requests, oldest first: who, when, what, why and for which text."""
    answer, events = dossier.answer(question), {}
    last = None
    for result in dossier.records("result"):
        mark = result.get("examination", {}).get("marks", {}).get(question.name)
        if mark and (now := (mark["score"], mark.get("held"), result["code"])) != last:
            text = result["work"].get(question.name, "")
            other = text if result["code"] != answer.stamp else None
            what = "held it" if now[1] else f"gave {now[0]:g}"
            events[result["id"]] = _event(
                book, result | {"by": "The grader"}, what, now[1] or mark["message"], other
            )
            last = now
    for mark in dossier.records("mark"):
        if mark["question"] == question.name:
            ticks = sum(mark["rubric"].get(line, 0) for line in mark["ticked"])
            score = ticks if mark["typed"] is None else mark["typed"]
            what = (
                "withdrew the mark by hand"
                if mark.get("withdrawn")
                else f"gave {score:g} of {mark['points']:g}"
            )
            why = " ".join(
                filter(None, [mark["reason"], mark["comment"], *(f"✓ {t}" for t in mark["ticked"])])
            )
            other = None if is_for(mark, answer, question) else mark["answer"]
            events[mark["id"]] = _event(book, mark, what, why, other)
    for request in dossier.records("request"):
        if request["question"] == question.name:
            events[request["id"]] = _event(
                book, request, "asked for a regrade", request["reason"], None
            )
    return [events[name] | {"id": name} for name in sorted(events)]


def _event(
    book: Gradebook, record: Record, what: str, why: str, other: str | None
) -> dict[str, str]:
    """`other` is the answer that it was about, if that is not the present one."""
    event = {"by": record["by"] or "A marker", "at": when(book, record), "what": what, "why": why}
    return event if other is None else event | {"answer": other}


def when(book: Gradebook, record: Record) -> str:
    return f"{on_the_wall(record['at'], book.policy.zone):%Y-%m-%d %H:%M}"


def history_lines(book: Gradebook, student: str) -> Iterator[str]:
    dossier = book.open(book.party(student))
    attempt = {} if dossier.counted.doubt else dossier.attempt
    counts = (attempt.get("content"), attempt.get("count"))
    for number, attempt in enumerate(distinct_attempts(dossier), 1):
        note = ", which counts" * ((attempt["content"], attempt["count"]) == counts)
        fault = "" if attempt["status"] == "graded" else f" ({attempt['status']})"
        yield f"Attempt {number}{note}: {attempt['file']}{fault}, seen {when(book, attempt)}"
    for choice in dossier.records("choice"):
        yield f"{when(book, choice)}  {choice['by']} chose an attempt: {choice['reason']}"
    for owner in dossier.records("owner"):
        if not owner["student"].startswith("@"):
            what = f"matched {owner['student']} to {owner['owner']}"
            yield f"{when(book, owner)}  {owner['by']} {what}"
    for question in book.questions:
        found = dossier.verdicts[question.name]
        score = found.state if found.score is None else f"{found.score:g} of {question.points:g}"
        yield f"{question.name}: {score}"
        for event in history(book, dossier, question):
            why = " ".join(event["why"].split())
            yield f"  {event['at']}  {event['by']} {event['what']}. {why}"
            if "answer" in event:
                yield f"    for an earlier answer: {' '.join(event['answer'].split())[:200]}"
