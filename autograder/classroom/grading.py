"""Grade a class in parallel, saving each result as it comes and redoing only what changed."""

import queue
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from autograder.assignment import Assignment
from autograder.classroom.companions import code_stamp, pdf_names
from autograder.classroom.dossier import Dossier
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.marks import UNPLACED
from autograder.classroom.parties import Party
from autograder.classroom.records import Record
from autograder.classroom.unanswered import why_unanswered
from autograder.doubts import saved_verdicts
from autograder.errors import GraderError
from autograder.examiner import Examiner
from autograder.kernel.limits import Limits
from autograder.storage import digest
from autograder.submission import Notebook, Unreadable, answer_cell, joined


class ClassRun:
    def __init__(
        self, assignment: Assignment, book: Gradebook, limits: Limits, private: Sequence[Path] = ()
    ) -> None:
        self.assignment, self.book, self.limits = assignment, book, limits
        self.private = [book.folder, *private]
        self.unprotected: set[str] = set()
        self.examined: list[str] = []  # those whose notebooks had to be run
        self._fingerprint = digest(assignment.fingerprint(), asdict(limits))

    def tasks(self) -> list[Party]:
        """Those with no current result, or with one that a mended machine may now better."""

        def is_due(dossier: Dossier) -> bool:
            is_readable = dossier.attempt.get("status") == "graded"
            return is_readable and (dossier.status != "graded" or _is_held(dossier, dossier.result))

        return [party for party in self.book.parties if is_due(self.book.open(party))]

    def run(self, tasks: Sequence[Party], jobs: int) -> Iterator[str]:
        """Yield each party's name once its result is saved."""
        waiting: queue.SimpleQueue[Party] = queue.SimpleQueue()
        finished: queue.SimpleQueue[str | BaseException] = queue.SimpleQueue()
        for task in tasks:
            waiting.put(task)
        failed = threading.Event()

        examiner = Examiner(self.assignment, self.limits, self.private)
        self.unprotected = examiner.launcher.unprotected

        def work() -> None:
            try:
                with suppress(queue.Empty):
                    while not failed.is_set():
                        finished.put(self._grade(waiting.get_nowait(), examiner, failed))
            except BaseException as error:
                finished.put(error)

        # Daemons, so that Ctrl-C ends the run at once. The kernels' server then clears up.
        workers = [threading.Thread(target=work, daemon=True) for _ in range(min(jobs, len(tasks)))]
        with examiner:
            try:
                for worker in workers:
                    worker.start()
                for _ in tasks:
                    outcome = finished.get()
                    if isinstance(outcome, BaseException):
                        raise outcome
                    yield outcome
            finally:
                failed.set()

    def _grade(self, party: Party, examiner: Examiner, failed: threading.Event) -> str:
        dossier, store = self.book.open(party), self.book.store
        attempt, notebook = dossier.attempt, dossier.notebook()
        files = {name: store.kept(kept) for name, kept in attempt["companions"].items()}
        code = [
            (n, text, saved_verdicts(notebook, n))
            for n, (kind, text) in enumerate(notebook.cells, 1)
            if kind == "code"
        ]
        result = {"content": attempt["content"], "version": dossier.version, "status": "graded"}
        result["code"] = code_stamp(notebook.cells, attempt["companions"])
        result["fingerprint"] = digest(self._fingerprint, code, attempt["companions"])
        earlier = dossier.examined_before(result["fingerprint"])
        # What held a score, such as a missing package, may have been mended since.
        if "examination" in earlier and not _is_held(dossier, earlier):
            result["examination"] = earlier["examination"]
        else:
            self.examined.append(party.name)
            result |= _examine(examiner, notebook, files, attempt["file"])
        if result["status"] == "graded":
            result |= self._code_answers(notebook, result["examination"])
            self._add_written(result, notebook, files, attempt["companions"])
        is_new = digest(result) != digest({key: dossier.result.get(key) for key in result})
        # A kernel that was ended with the run failed through no fault of its own.
        if is_new and not failed.is_set():
            dossier.add("result", result)
        return party.name

    def _code_answers(self, notebook: Notebook, examination: Record) -> Record:
        assignment, cells = self.assignment, notebook.cells
        texts, accidents = {}, {}
        for key in assignment.automatic:
            number = examination["defined_in"].get(key.name)
            texts[key.name] = (
                cells[number - 1][1]
                if number
                else answer_cell(cells, key.answer, assignment.starter)
            )
            if examination["marks"][key.name]["status"] == "not attempted" and (
                why := why_unanswered(key, cells, assignment, examination["problems"])
            ):
                texts[key.name], accidents[key.name] = why.pop("code"), why
        return {"work": texts, "accidents": accidents}

    def _add_written(
        self, result: Record, notebook: Notebook, files: dict[str, bytes], kept: dict[str, str]
    ) -> None:
        """Each written answer as its student saw it, with a stamp of all that a marker sees."""
        assignment = self.assignment
        if not assignment.written:
            return
        from autograder.written import find_answers, to_html

        found = find_answers(notebook, assignment)
        reports = {
            name: kept[name]
            for name in pdf_names(kept)
            if files[name] != assignment.files.get(name)
        }
        result |= {"reports": reports, "shown": {}, "stamps": {}}
        for name, answer in {UNPLACED: found.unplaced, **found.answers}.items():
            html = to_html(answer, (assignment.files | files).__getitem__)
            outputs = [
                joined(output.get("text") or output.get("data", {}).get("text/plain"))
                for part in answer.parts
                for output in part.outputs
            ]
            printed = re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(outputs)).split()
            seen = [answer.text.split(), printed, re.findall(r'src="([^"]*)"', html)]
            stray = "" if answer.text else result["stamps"].get(UNPLACED, "")
            result["work"][name] = answer.text
            result["shown"][name] = self.book.store.keep(html.encode())
            result["stamps"][name] = digest(seen, stray, sorted(reports.values()))


def _examine(examiner: Examiner, notebook: Notebook, files: dict[str, bytes], label: str) -> Record:
    try:
        return {"examination": asdict(examiner.examine(notebook, files))}
    except GraderError:
        raise
    except Exception as fault:  # one submission must not end the class's run
        status = fault.status if isinstance(fault, Unreadable) else "grader_error"
        return {"status": status, "notes": [f"{label}: {fault}"]}


def _is_held(dossier: Dossier, result: Record) -> bool:
    """Whether the grader held a mark in this result, and no person has settled it."""
    return any(
        mark.get("held") and dossier.verdicts[name].state != "marked"
        for name, mark in result["examination"]["marks"].items()
    )
