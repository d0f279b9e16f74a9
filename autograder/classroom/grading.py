"""Grade a class in parallel, saving each result as it comes and redoing only what changed."""

import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path

from autograder.assignment import Assignment
from autograder.classroom.gradebook import UNPLACED, Gradebook, Record
from autograder.classroom.inbox import Submission, Work, choose_work
from autograder.doubts import saved_verdicts
from autograder.edition import changed_questions
from autograder.errors import GraderError
from autograder.examiner import Examiner
from autograder.kernel.limits import Limits
from autograder.storage import digest
from autograder.submission import Notebook, Unreadable, answer_cell, read_notebook

STORED = [each.name for each in fields(Work) if each.name not in ("data", "companions")]


class ClassRun:
    def __init__(
        self, assignment: Assignment, book: Gradebook, limits: Limits, private: Sequence[Path] = ()
    ) -> None:
        self.assignment, self.book, self.limits = assignment, book, limits
        self.private = [book.folder, *private]
        self.unprotected: set[str] = set()
        self.examined: list[str] = []  # the students whose notebooks had to be run
        self._fingerprint = digest(assignment.fingerprint(), asdict(limits))

    def tasks(self, submissions: Sequence[Submission]) -> list[Submission | str]:
        """These submissions, and the students of earlier runs, whose marks must keep up too."""
        present = {submission.student for submission in submissions}
        earlier = [result["student"] for result in self.book.results()]
        return [*submissions, *(student for student in earlier if student not in present)]

    def run(self, tasks: Sequence[Submission | str], jobs: int) -> Iterator[str]:
        """Yield each student once their result is saved."""
        waiting: queue.SimpleQueue[Submission | str] = queue.SimpleQueue()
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

    def _grade(self, task: Submission | str, examiner: Examiner, failed: threading.Event) -> str:
        book = self.book
        earlier = book.result(task if isinstance(task, str) else task.student)
        work = (
            self._stored(earlier) if isinstance(task, str) else choose_work(task, self.assignment)
        )
        notebook = read_notebook(work.data) if work.data else Notebook(work.cells)
        result: Record = {name: getattr(work, name) for name in STORED} | {
            "notebook": book.keep(work.data),
            "companions": {name: book.keep(data) for name, data in work.companions.items()},
        }
        if work.status == "graded":
            code = [
                (n, text, saved_verdicts(notebook, n))
                for n, (kind, text) in enumerate(work.cells, 1)
                if kind == "code"
            ]
            result["fingerprint"] = digest(self._fingerprint, code, result["companions"])
            # What held a score, such as a missing package, may have been mended since.
            if (
                earlier.get("fingerprint") == result["fingerprint"]
                and not book.standing(earlier).held
            ):
                result["examination"] = earlier["examination"]
            else:
                result |= self._examine(work, notebook, examiner)
        result |= self._answers(work, notebook, result.get("examination", {}).get("defined_in", {}))
        if not failed.is_set():  # or its kernel was ended with the run, through no fault of its own
            book.save_result(result)
        return work.student

    def _examine(self, work: Work, notebook: Notebook, examiner: Examiner) -> Record:
        self.examined.append(work.student)
        try:
            return {"examination": asdict(examiner.examine(notebook, work.companions))}
        except GraderError:
            raise
        except Exception as fault:  # one submission must not end the class's run
            status = fault.status if isinstance(fault, Unreadable) else "grader_error"
            return {"status": status, "fingerprint": None, "notes": [f"{work.file}: {fault}"]}

    def _answers(self, work: Work, notebook: Notebook, defined_in: dict[str, int]) -> Record:
        """Each answer's text, and each written one as its student saw it."""
        assignment, cells = self.assignment, work.cells
        texts = {
            key.name: cells[number - 1][1]
            if (number := defined_in.get(key.name))
            else answer_cell(cells, key.answer, assignment.starter)
            for key in assignment.automatic
        }
        if not assignment.written:
            return {"work": texts}
        from autograder.written import find_answers, to_html

        found = find_answers(notebook, assignment)
        answers = found.answers | {UNPLACED: found.unplaced}
        read = (assignment.files | work.companions).__getitem__
        return {
            "work": texts | {name: answer.text for name, answer in answers.items()},
            "shown": {n: self.book.keep(to_html(a, read).encode()) for n, a in answers.items()},
        }

    def _stored(self, result: Record) -> Work:
        work = Work(**{name: result[name] for name in STORED})
        work.cells = [(kind, text) for kind, text in work.cells]
        work.data = self.book.kept(result.get("notebook", ""))
        work.companions = {
            n: self.book.kept(key) for n, key in result.get("companions", {}).items()
        }
        if work.cells and work.status != "graded":  # it could not be run last time; try again
            work.status, work.notes = "graded", []
        return work


def require_same_edition(submissions: Sequence[Submission], assignment: Assignment) -> None:
    """Refuse a source that fits none of the notebooks. One stray notebook is only held."""
    first = None
    for submission in submissions:
        changes = changed_questions(choose_work(submission, assignment).cells, assignment)
        if changes == {}:
            return
        first = first or changes
    if first:
        raise GraderError(
            f"{'; '.join(first.values())}. Grade with the source as it was when it was released"
        )
