"""One answer, as the desk shows it."""

import json
import re
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.classroom import feedback
from autograder.classroom.companions import pdf_names
from autograder.classroom.corrections import history
from autograder.classroom.dossier import Dossier
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.marks import UNPLACED, score_of
from autograder.classroom.outline import Question
from autograder.classroom.records import Record
from autograder.desk.forms import form_of
from autograder.desk.queues import Visitor
from autograder.errors import GraderError
from autograder.pages import render
from autograder.written.rendering import prose_to_html

PDF_SECONDS = 20


def view_of(
    book: Gradebook, dossier: Dossier, question: Question, visitor: Visitor, is_blind: bool
) -> dict[str, Any]:
    """For a blind second opinion, other people's marks are neither shown nor replaced."""
    found, result = dossier.verdicts[question.name], dossier.result
    standing = [mark for mark in found.standing if not is_blind or mark["by"] == visitor.marker]
    given = [mark for mark in standing if not mark.get("withdrawn")]
    marks = [m for m in dossier.records("mark") if m["question"] == question.name]
    earlier = [mark for mark in marks if not mark.get("withdrawn")]
    is_settled = found.state == "marked" or is_blind
    # After a withdrawal, the mark to go back to may be the one before the last.
    offers = [] if is_settled else given or earlier[-2 if standing else -1 :]
    return {
        "question": question.name,
        "title": f"{question.name}. {question.title}",
        "points": question.points,
        "rubric": list(question.rubric.items()),
        "is_written": question.is_written,
        "state": ("marked" if given else "unmarked") if is_blind else found.state,
        "score": None if is_blind else found.score,
        "why": "" if is_blind else found.why,
        "requests": [] if is_blind else [request["reason"] for request in found.requests],
        "result": result.get("id", ""),
        "seen": [mark["id"] for mark in standing] if is_blind else dossier.seen(question),
        "form": form_of(given[-1], question) if given and is_settled else None,
        "offers": [
            {
                "by": mark["by"] or "A marker",
                "score": score_of(mark, question),
                "form": form_of(mark, question),
            }
            for mark in offers
        ],
        "can_withdraw": bool(given or (offers and not standing)) and not question.is_written,
        "history": [] if is_blind else history(book, dossier, question)[::-1],
        "html": _html(
            dossier,
            question,
            visitor,
            earlier[-1] if earlier and not standing and not is_blind else None,
        ),
        "reports": [
            {"file": kept, "name": f"Report {number}" if visitor.hide_names else name}
            for number, (name, kept) in enumerate(_reports(dossier).items(), 1)
            if question.is_written
        ],
    }


def pdf_page(path: Path, page: int) -> dict[str, Any]:
    script = Path(__file__).with_name("pdf_page.py")
    command = [sys.executable, "-P", str(script), str(path), str(int(page))]
    try:
        done = subprocess.run(command, capture_output=True, timeout=PDF_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise GraderError(
            f"This PDF cannot be drawn: it may be damaged, or need a password. It is {path}"
        ) from None
    return json.loads(done.stdout)


def _reports(dossier: Dossier) -> dict[str, str]:
    files = dossier.attempt.get("companions", {})
    return dossier.result.get("reports", {name: files[name] for name in pdf_names(files)})


def _html(dossier: Dossier, question: Question, visitor: Visitor, earlier: Record | None) -> str:
    result, answer = dossier.result, dossier.answer(question)
    cells = (
        dossier.notebook().cells
        if answer.automatic or (question.anywhere and answer.is_graded)
        else []
    )
    code = [(n, text) for n, (kind, text) in enumerate(cells, 1) if kind == "code" and text.strip()]
    if visitor.hide_names:
        code = [(n, re.sub(r"(?m)^(student_id *=).*", r"\1 …", text)) for n, text in code]
    return render(
        "answer.html",
        question=question,
        prompt=_as_html(question.prompt or question.starter * question.is_written),
        status="" if answer.is_graded else dossier.status.replace("_", " "),
        notes=[] if visitor.hide_names else dossier.attempt.get("notes", []),
        card=feedback.graders_card(result, question) if answer.automatic else None,
        code=code,
        problems=result.get("examination", {}).get("problems", []),
        answer=feedback.shown(dossier.store, result, question.name) if question.is_written else "",
        typed=result.get("work", {}).get(question.name, ""),
        unplaced=feedback.shown(dossier.store, result, UNPLACED),
        earlier=earlier["answer"] if earlier and earlier["answer"] != answer.text else None,
    )


_as_html = lru_cache(maxsize=64)(prose_to_html)
