"""Grade a class in parallel, saving each result as it comes and redoing only what changed."""

import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path

from autograder.assignment import Assignment
from autograder.classroom.gradebook import Gradebook, Record
from autograder.classroom.inbox import Submission, Work, choose_work
from autograder.errors import GraderError
from autograder.examiner import Examiner
from autograder.kernel.limits import Limits
from autograder.storage import digest
from autograder.submission import Unreadable, answer_cell, written_answer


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

        def work() -> None:
            try:
                with (
                    Examiner(self.assignment, self.limits, self.private) as examiner,
                    suppress(queue.Empty),
                ):
                    while not failed.is_set():
                        finished.put(self._grade(waiting.get_nowait(), examiner))
            except BaseException as error:
                finished.put(error)

        # Daemons, so that Ctrl-C ends the run at once. Each kernel's server then clears up.
        workers = [threading.Thread(target=work, daemon=True) for _ in range(min(jobs, len(tasks)))]
        for worker in workers:
            worker.start()
        try:
            for _ in tasks:
                outcome = finished.get()
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
        finally:
            failed.set()
        for worker in workers:
            worker.join()

    def _grade(self, task: Submission | str, examiner: Examiner) -> str:
        earlier = self.book.result(task if isinstance(task, str) else task.student)
        work = (
            _stored_work(earlier) if isinstance(task, str) else choose_work(task, self.assignment)
        )
        result = asdict(work) | {"work": self._answers(work)}
        if work.status == "graded":
            code = [(n, text) for n, (kind, text) in enumerate(work.cells) if kind == "code"]
            result["fingerprint"] = digest(self._fingerprint, code)
            if earlier.get("fingerprint") == result["fingerprint"]:
                result["examination"] = earlier["examination"]
            else:
                result |= self._examine(work, examiner)
        self.book.save_result(result)
        return work.student

    def _examine(self, work: Work, examiner: Examiner) -> Record:
        self.examined.append(work.student)
        try:
            return {"examination": asdict(examiner.examine(work.cells))}
        except GraderError:
            raise
        except Exception as fault:  # one submission must not end the class's run
            status = fault.status if isinstance(fault, Unreadable) else "grader_error"
            return {"status": status, "fingerprint": None, "notes": [f"{work.file}: {fault}"]}
        finally:
            self.unprotected |= examiner.launcher.unprotected

    def _answers(self, work: Work) -> dict[str, str]:
        assignment, cells = self.assignment, work.cells
        code = {
            k.name: answer_cell(cells, k.answer, assignment.starter) for k in assignment.automatic
        }
        return code | {
            k.name: written_answer(cells, assignment, k.name) for k in assignment.written
        }


def _stored_work(result: Record) -> Work:
    work = Work(**{each.name: result[each.name] for each in fields(Work)})
    work.cells = [(kind, text) for kind, text in work.cells]
    if work.cells and work.status != "graded":  # it could not be run last time; try again
        work.status, work.notes = "graded", []
    return work
