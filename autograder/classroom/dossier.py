"""All that is on record for one student or team, and what a person can add to it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from autograder.assignment import Cell
from autograder.classroom.attempts import Counted, counted
from autograder.classroom.marks import Answer, Verdict, answer_in, verdict
from autograder.classroom.outline import Question
from autograder.classroom.parties import Party
from autograder.classroom.records import Record, Store
from autograder.submission import Notebook, read_notebook


class Dossier:
    def __init__(self, store: Store, party: Party, questions: list[Question], version: str) -> None:
        self.store, self.party, self.questions, self.version = store, party, questions, version

    def _newest_first(self, kind: str) -> Iterator[Record]:
        for stem, names in self.party.listing.items():
            yield from self.store.newest_first(stem, names, kind)

    def records(self, kind: str) -> list[Record]:
        """Oldest first."""
        return sorted(self._newest_first(kind), key=lambda record: record["id"])

    @cached_property
    def attempts(self) -> list[Record]:
        return self.records("attempt")

    @cached_property
    def counted(self) -> Counted:
        return counted(self.attempts, self.records("choice")) if self.attempts else Counted({})

    @property
    def attempt(self) -> Record:
        return self.counted.attempt

    @cached_property
    def result(self) -> Record:
        """The latest for the attempt that counts, which may be out of date."""
        if self.attempt.get("status", "graded") != "graded":
            return {key: self.attempt[key] for key in ("status", "content")}
        newest = (
            next(
                (
                    r
                    for r in self.store.newest_first(stem, names, "result")
                    if r["content"] == self.attempt.get("content")
                ),
                None,
            )
            for stem, names in self.party.listing.items()
        )
        return max(filter(None, newest), key=lambda result: result["id"], default={})

    def result_named(self, name: str) -> Record:
        return next((result for result in self._newest_first("result") if result["id"] == name), {})

    def examined_before(self, fingerprint: str) -> Record:
        found = (r for r in self._newest_first("result") if r.get("fingerprint") == fingerprint)
        return next(found, {})

    @cached_property
    def status(self) -> str:
        if not self.attempt:
            return "absent"
        if self.attempt["status"] != "graded":
            return self.attempt["status"]
        if self.result.get("version") != self.version:
            return "outdated"
        if self.result["status"] != "graded":
            return self.result["status"]
        # Format 1 did not say which version of the assignment a result was for.
        points = {each.name: each.points for each in self.questions if not each.is_written}
        marks = self.result["examination"]["marks"]
        fits = marks.keys() == points.keys() and all(
            mark["score"] == points[name]
            if mark["status"] == "solved"
            else mark["score"] <= points[name]
            for name, mark in marks.items()
        )
        return "graded" if fits else "outdated"

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        marks, requests = self.records("mark"), self.records("request")
        return {
            question.name: verdict(
                question,
                self.answer(question),
                [mark for mark in marks if mark["question"] == question.name],
                [request for request in requests if request["question"] == question.name],
            )
            for question in self.questions
        }

    def answer(self, question: Question) -> Answer:
        return answer_in(self.result, question)

    def notebook(self) -> Notebook:
        """Format 1 kept only the cells."""
        if self.attempt["notebook"]:
            return read_notebook(self.store.kept(self.attempt["notebook"]))
        cells: list[Cell] = [(kind, text) for kind, text in self.attempt.get("cells", [])]
        return Notebook(cells)

    def add(self, kind: str, content: Record, by: str = "") -> Record:
        handle = self.attempt.get("student")
        if not handle:  # an absent student has no file to go by
            handle = f"@{self.party.students[0]}"
            if not self.party.listing:
                self.store.add(handle, "owner", {"owner": self.party.students[0]}, by)
        return self.store.add(handle, kind, content, by)

    def give(
        self,
        question: Question,
        *,
        typed: float | None = None,
        ticked: Sequence[str] = (),
        comment: str = "",
        reason: str = "",
        withdrawn: bool = False,
        by: str = "",
        shown: Record | None = None,
        replaces: Sequence[str] | None = None,
    ) -> Record:
        """Add a mark for the result that was `shown`, in place of the marks that were seen."""
        answer = answer_in(self.result if shown is None else shown, question)
        mark: Record = {"question": question.name, "typed": typed, "ticked": list(ticked)}
        mark |= {"rubric": question.rubric, "points": question.points}
        mark |= {"comment": comment, "reason": reason, "withdrawn": withdrawn}
        mark |= {"answer": answer.text, "stamp": answer.stamp}
        mark["automatic"] = answer.automatic and answer.automatic["score"]
        mark["replaces"] = self.seen(question) if replaces is None else list(replaces)
        return self.add("mark", mark, by)

    def seen(self, question: Question) -> list[str]:
        """What a person who looks at this answer now has in front of them."""
        found = self.verdicts[question.name]
        return [record["id"] for record in found.standing + found.requests]
