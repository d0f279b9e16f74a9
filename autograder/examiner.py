"""Grade one notebook: run its cells in a kernel, ask for its answers, and mark them out here."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from autograder.assignment import Assignment, Cell
from autograder.kernel.client import Kernel, Message
from autograder.kernel.launcher import Launcher
from autograder.kernel.limits import MAX_OUTPUT, MAX_RESTARTS, Limits
from autograder.keys import Key, Mark
from autograder.submission import Unreadable

LEFT_OUT = {
    "time": "ran past the time limit",
    "memory": "ran out of memory",
    "processes": "started too many processes",
    "disk": "wrote too much to disk",
}
MAX_PROBLEMS = 30


@dataclass
class Examination:
    marks: dict[str, Mark] = field(default_factory=dict)
    typed_id: str = ""
    problems: list[tuple[int, str]] = field(default_factory=list)  # (cell number, what happened)
    output: str = ""


class Examiner:
    """Grades notebooks one after another. `private` paths are hidden even among the libraries."""

    def __init__(
        self, assignment: Assignment, limits: Limits | None = None, private: Sequence[Path] = ()
    ) -> None:
        self.assignment = assignment
        code = "\n".join(text for kind, text in assignment.starter if kind == "code")
        imported = re.findall(r"^(?:from|import) +([\w.]+)", code, re.MULTILINE)
        self.launcher = Launcher(limits or Limits(), imported, private)
        checks = assignment.released().to_bytes(preset=0)
        self.files = {f"{assignment.name}.checks": checks, **assignment.files}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.launcher.__exit__(*error)

    def examine(self, cells: Sequence[Cell]) -> Examination:
        keys = self.assignment.automatic
        with _Sitting(self, cells) as sitting:
            sitting.run_notebook()
            # Open requests all come first: what is shown from them cannot hold a secret input.
            opened = {key.name: sitting.ask(key, key.open_request()) for key in keys}
            for key in keys:
                ended = opened[key.name].keys() & {"stopped", "missing"}
                secret = {} if ended else sitting.ask(key, key.secret_request())
                sitting.result.marks[key.name] = key.mark(opened[key.name], secret)
            return sitting.result


class _Sitting(ExitStack):
    """One notebook's kernel. When it is stopped, a new one replays the cells that behaved."""

    def __init__(self, examiner: Examiner, cells: Sequence[Cell]) -> None:
        super().__init__()
        self.examiner, self.result = examiner, Examination()
        assignment = examiner.assignment
        setup = next(
            text for _, text in assignment.starter if "from autograder import start" in text
        )
        self.code = {0: setup} | {
            n: text for n, (kind, text) in enumerate(cells, 1) if kind == "code"
        }
        self.unchanged = {text for kind, text in assignment.starter if kind == "code"}
        self.answers = ["student_id", *(key.answer for key in assignment.automatic)]
        self.skipped: dict[int, list[int]] = defaultdict(list)
        self.seconds_left = dict.fromkeys(self.answers, examiner.launcher.limits.seconds)
        self.kernel: Kernel | None = None
        self.starts = 0
        self.recording = True

    def run_notebook(self) -> Kernel:
        while self.kernel is None:
            self.starts += 1
            if self.starts > MAX_RESTARTS + 2 * len(self.answers):
                raise Unreadable("unstable", "its cells keep crashing or running past the limits")
            self.close()
            kernel = self.enter_context(self.examiner.launcher.kernel(self.examiner.files))
            if self.recording:
                self.result.output = ""
            if all(self._run_cell(kernel, number) for number in list(self.code)):
                self.kernel = kernel
        self.recording = False
        return self.kernel

    def _run_cell(self, kernel: Kernel, number: int) -> bool:
        text = self.code[number]
        place: dict[str, int] = {}

        def notice(message: Message) -> None:
            if "statement" in message:
                place.update(statement=int(message["statement"]), line=int(message["line"]))
            elif "problem" in message:
                self._note(number, str(message["problem"])[:700])
            elif self.recording:
                self.result.output = (self.result.output + str(message["printed"]))[
                    : MAX_OUTPUT + 1
                ]

        # A leftover copy of a blank starter cell must not undo an answer.
        keep = self.answers if text in self.unchanged and _is_blank(text) else []
        reply = kernel.ask({"cell": text, "skip": self.skipped[number], "keep": keep}, notice)
        if "stopped" not in reply:
            if self.recording:
                self.result.typed_id = str(reply.get("student_id", ""))[:200]
            return True
        cause = LEFT_OUT.get(str(reply["stopped"]), "ended the Python process")
        if place and place["statement"] not in self.skipped[number]:
            self.skipped[number].append(place["statement"])
            self._note(number, f"The statement at line {place['line']} {cause}, and was left out.")
        else:
            del self.code[number]
            self._note(number, f"The cell {cause}, and was left out.")
        return False

    def _note(self, number: int, problem: str) -> None:
        problems = self.result.problems
        if self.recording and (number, problem) not in problems and len(problems) < MAX_PROBLEMS:
            problems.append((number, problem))

    def ask(self, key: Key, request: Message | None) -> Message:
        if request is None:
            return {}
        kernel = self.run_notebook()
        reply = kernel.ask(request, lambda message: None, self.seconds_left[key.answer])
        self.seconds_left[key.answer] -= kernel.seconds_used
        if "stopped" in reply:
            self.kernel = None
        return reply


def _is_blank(text: str) -> bool:
    return bool(re.search(r'raise NotImplementedError|^answer_\w+ = None|^student_id = ""', text))
