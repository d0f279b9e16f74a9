"""What the page can ask for. Each call reads the folder afresh, so it works by today's rules."""

import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.classroom.dossier import Dossier
from autograder.classroom.marks import ticked_lines
from autograder.classroom.outline import Question
from autograder.classroom.records import Record, login_name
from autograder.desk import queues
from autograder.desk.forms import mark_from, on_todays_rubric, values_from
from autograder.desk.index import Index, Row, twin_of
from autograder.desk.presence import Presence
from autograder.desk.queues import SECOND, Item, Visitor, items_in
from autograder.desk.scribe import Scribe
from autograder.desk.views import pdf_page, view_of
from autograder.errors import GraderError

Json = dict[str, Any]
REASSIGNED = "This answer now belongs to another student or team; choose it again"


class Desk:
    def __init__(self, folder: Path, marker: str = "", hide_names: bool = False) -> None:
        self.index, self.presence = Index(folder), Presence(folder)
        self.defaults = {"marker": marker or login_name(), "hide_names": hide_names}
        self.scribe, self._lock = Scribe(folder), threading.Lock()
        self._last_draft: dict[str, int] = {}

    def call(self, request: Json) -> Json:
        """The reply, or {"error": why}."""
        methods = {
            "start": self._start,
            "look": self._look,
            "open": self._open,
            "next": self._next,
            "save": self._save,
            "draft": self._draft,
            "revalue": self._revalue,
            "leave": lambda visitor: self.presence.leave(visitor.tab),
        }
        try:
            if request["method"] == "pdf":  # it is slow, and needs no lock
                given = request["with"]
                return pdf_page(self.index.book.store.path_of(given["file"]), given["page"])
            visitor = Visitor(**self.defaults | request["visitor"])
            with self._lock:
                if request["method"] not in ("draft", "leave"):
                    self.index.refresh()
                return methods[request["method"]](visitor, **request["with"]) or {}  # type: ignore[operator]
        except GraderError as error:
            return {"error": str(error)}
        except OSError as error:
            return {"error": f"{error.filename}: {error.strerror}"}

    def close(self) -> None:
        self.presence.leave_all()
        self.scribe.stop()

    def _start(self, visitor: Visitor) -> Json:
        """The first queue with anything in it, unless the marker left something half done."""
        found = list(queues.queues(self.index, visitor))
        firsts = [q for q in found if q["left"] and not q["id"].startswith(SECOND)]
        drafts = [d for d in self._drafts(visitor) if d["queue"] in [q["id"] for q in found]]
        reply = {"marker": visitor.marker, "hide_names": visitor.hide_names}
        if drafts:
            return reply | self._open(
                visitor, drafts[0]["queue"], drafts[0]["alias"], drafts[0]["question"]
            )
        return reply | self._next(visitor, (firsts or found[len(queues.PROBLEMS) :])[0]["id"])

    def _drafts(self, visitor: Visitor) -> list[Record]:
        rows = self.index.rows
        return [
            draft
            for draft in self.presence.all_drafts()
            if draft["marker"] == visitor.marker
            and draft["alias"] in rows
            and draft["question"] in rows[draft["alias"]].lines
        ]

    def _look(self, visitor: Visitor, queue: str, alias: str = "", question: str = "") -> Json:
        """Everything but the answer itself. Asking keeps the page's seat."""
        row, others = self.index.rows.get(alias), self.presence.others(visitor.tab)
        if line := row and row.lines.get(question):
            self.presence.sit(visitor.tab, visitor.marker, question, line.twin)
        drafts = {(draft["alias"], draft["question"]) for draft in self._drafts(visitor)}
        is_blind = queue.startswith(SECOND)
        items = [
            {
                "alias": item.row.alias,
                "question": item.question,
                "name": visitor.name_of(item.row),
                "also": "" if visitor.hide_names else " ".join(item.row.party.students),
                "state": "unmarked" if is_blind and item.is_open else item.line.state,
                "score": None
                if is_blind and visitor.marker not in item.line.markers
                else item.line.score,
                "seat": others.get((item.question, item.line.twin), {}).get("marker"),
                "draft": (item.row.alias, item.question) in drafts,
            }
            for item in items_in(self.index, queue, visitor)
        ]
        return {
            "title": self.index.book.title,
            "queue": queue,
            "queues": list(queues.queues(self.index, visitor)),
            "items": items,
            "progress": queues.progress(self.index),
            "present": sorted(
                {f"{seat['marker']} on {seat['question']}" for seat in others.values()}
            ),
            "twin": line and line.twin,
            "warning": self.scribe.warning,
            "elsewhere": self.scribe.for_the_instructor(),
        }

    def _next(self, visitor: Visitor, queue: str, alias: str = "", question: str = "") -> Json:
        """The next answer that is waiting, and that nobody else has open."""
        items = items_in(self.index, queue, visitor)
        place = next(
            (n + 1 for n, i in enumerate(items) if (i.row.alias, i.question) == (alias, question)),
            0,
        )
        onward = [item for item in items[place:] + items[:place] if item.is_open]
        for item in onward:
            if self._take(visitor, item):
                return self._open(visitor, queue, item.row.alias, item.question)
        is_browsing = any(q.name == queue and not q.is_written for q in self.index.book.questions)
        if is_browsing and place < len(items):
            return self._open(visitor, queue, items[place].row.alias, queue)
        self.presence.leave(visitor.tab)
        return self._look(visitor, queue) | {"view": None, "with_others": len(onward)}

    def _take(self, visitor: Visitor, item: Item) -> bool:
        """If another desk sat down in the same instant, the smaller tab id stays."""
        seat = (item.question, item.line.twin)
        if seat in self.presence.others(visitor.tab):
            return False
        self.presence.sit(visitor.tab, visitor.marker, *seat)
        return (
            self.presence.others(visitor.tab).get(seat, {"tab": visitor.tab})["tab"] >= visitor.tab
        )

    def _find(self, alias: str, question: str) -> tuple[Row, Dossier, Question]:
        if alias not in self.index.rows:
            raise GraderError(REASSIGNED)
        row, book = self.index.rows[alias], self.index.book
        return row, book.open(row.party), book.question(question)

    def _open(self, visitor: Visitor, queue: str, alias: str, question: str) -> Json:
        row, dossier, asked = self._find(alias, question)
        is_blind = queue.startswith(SECOND)
        view = view_of(self.index.book, dossier, asked, visitor, is_blind)
        twin, lines = (
            row.lines[question].twin,
            [r.lines[question] for r in self.index.rows.values()],
        )
        drafts = [
            d for d in self._drafts(visitor) if (d["alias"], d["question"]) == (alias, question)
        ]
        comments = Counter(
            part for line in lines for part in line.comment.splitlines() if part.strip()
        )
        view |= {
            "alias": alias,
            "name": visitor.name_of(row),
            "twin": twin,
            "twins": 0
            if is_blind
            else len(self._twins(row, asked, twin, dossier.verdicts[question].mark)),
            "draft": on_todays_rubric(drafts[0], asked) if drafts else None,
            "draft_name": drafts[0]["name"] if drafts else visitor.tab,
            "comments": [] if is_blind else [text for text, _ in comments.most_common(100)],
        }
        return self._look(visitor, queue, alias, question) | {"view": view}

    def _twins(self, row: Row, question: Question, twin: str, mark: Record | None) -> list[Dossier]:
        """Identical answers that have no mark by a person, or the very mark that this one has."""

        def content(mark: Record | None) -> object:
            return mark and (
                mark["typed"],
                ticked_lines(mark, question),
                mark["comment"],
                mark["reason"],
            )

        rows = [
            r
            for r in self.index.rows.values()
            if r.lines[question.name].twin == twin and r is not row
        ]
        found = []
        for dossier in (self.index.book.open(each.party) for each in rows):
            verdict = dossier.verdicts[question.name]
            is_same = mark and content(verdict.mark) == content(mark) and len(verdict.standing) == 1
            if (is_same or not verdict.standing) and not verdict.requests:
                found.append(dossier)
        return found

    def _draft(
        self, visitor: Visitor, alias: str, question: str, draft: Record, number: int
    ) -> None:
        if number < self._last_draft.get(visitor.tab, 0):  # a later one has overtaken it
            return
        self._last_draft[visitor.tab] = number
        if draft["form"]:
            self.presence.keep_draft(visitor.marker, alias, question, draft)
        else:
            self.presence.drop_draft(draft["name"], alias, question)

    def _save(self, visitor: Visitor, shown: Json, form: Json, with_twins: bool = False) -> Json:
        """`shown` is what the page had: the result, the rubric, and the marks that were seen."""
        row, dossier, question = self._find(shown["alias"], shown["question"])
        as_shown = replace(question, rubric=dict(shown["rubric"]), points=shown["points"])
        result = dossier.result_named(shown["result"]) if shown["result"] else dossier.result
        if shown["result"] and not result:
            raise GraderError(REASSIGNED)
        if dossier.attempt.get("status") == "graded" and not shown["result"]:
            raise GraderError("This notebook had not been run when you opened it; open it again")
        mark = mark_from(form, as_shown)
        seen = [m for m in dossier.records("mark") if m["id"] in shown["seen"]]
        if question.is_written and len(seen) == 1 and seen[0]["typed"] == mark["typed"] is not None:
            mark["reason"] = seen[0]["reason"]  # an adjustment's, when only the comment is edited
        earlier = seen[0] if len(seen) == 1 else None
        twins = self._twins(row, question, shown["twin"], earlier) if with_twins else []
        dossier.give(as_shown, **mark, by=visitor.marker, shown=result, replaces=shown["seen"])
        for twin in twins:
            twin.give(as_shown, **mark, by=visitor.marker)
        self.presence.drop_draft(shown["draft_name"], shown["alias"], question.name)
        self.presence.leave(visitor.tab)
        self.index.refresh()
        self.scribe.wake()
        row, dossier, question = self._find(shown["alias"], question.name)
        verdict = dossier.verdicts[question.name]
        has_changed = twin_of(dossier, question) != shown["twin"]
        return {
            "name": visitor.name_of(row),
            "state": verdict.state,
            "score": verdict.score,
            "twins": len(twins),
            "has_changed": has_changed,
        }

    def _revalue(self, visitor: Visitor, question: str, values: dict[str, str]) -> None:
        """Change what rubric lines are worth, for every mark that has been or will be given."""
        book = self.index.book
        asked = book.question(question)
        source = next(q["rubric"] for q in book.outline["questions"] if q["name"] == question)
        if values.keys() != source.keys():
            raise GraderError("The rubric has changed since this answer was opened; open it again")
        numbers = values_from(values, asked)
        if numbers != asked.rubric:
            lines = {line: [source[line], value] for line, value in numbers.items()}
            book.store.add_setting("rubric", {"question": question, "lines": lines}, visitor.marker)
            self.scribe.wake()
