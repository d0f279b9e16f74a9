"""The inside of a kernel: run cells and collect answers for the grader, in lines of JSON.

A cell pauses at each `check`, and wherever an answer changes. Until it is resumed, the grader can
ask for the answer in that state, or for a fork that keeps the state.
"""

import ast
import io
import json
import os
import socket
import sys
import threading
import warnings
from contextlib import suppress
from typing import IO, Any

from autograder import labels, notebook
from autograder.answers import collect, typed_id
from autograder.diagnosis.search import search
from autograder.kernel.limits import MAX_OUTPUT
from autograder.kernel.randomness import fix_randomness, randomness_kept
from autograder.kernel.shell import Place, Shell
from autograder.kernel.watch import Watch
from autograder.outcomes import describe, is_outside_cause

Streams = tuple[IO[bytes], IO[bytes]]  # requests, replies
Message = dict[str, Any]


class Responder:
    def __init__(self, shell: Shell, streams: Streams, hatch: socket.socket | None) -> None:
        self.shell, self.hatch = shell, hatch
        self.requests, self.replies = streams
        self.namespace: dict[str, Any] = shell.user_ns
        self.pid = os.getpid()
        self.watches: dict[str, Watch] = {}
        self.skip: list[list[int]] = []
        self.collecting = False
        self._lock = threading.RLock()

    def start(self, unprotected: list[str]) -> None:
        self.shell.observer = self
        sys.stdin, sys.stdout = io.StringIO(), _Output(self)
        sys.stderr = sys.stdout
        if self.hatch:
            self._kill, os.kill = os.kill, self._signal  # type: ignore[assignment]
        self.send({"unprotected": unprotected})
        self._serve()

    def send(self, message: Message) -> None:
        if os.getpid() == self.pid:  # a process that the student forked has no say
            with self._lock:
                self.replies.write(json.dumps(message).encode() + b"\n")
                self.replies.flush()

    def _serve(self) -> None:
        """Answer requests until told to resume a cell. Any failure here ends the process."""
        with suppress(BaseException):
            while "resume" not in (request := json.loads(self.requests.readline())):
                try:
                    reply = self._reply(request)
                except MemoryError:
                    reply = {"stopped": "memory"}
                self.send({"reply": reply})
            return
        os._exit(0)

    def _reply(self, request: Message) -> Message:
        if "setup" in request:
            return self._set_up(request)
        if "fork" in request:
            return self._fork()
        if "cell" in request:
            self.skip = request["skip"]
            cut = self.shell.run(request["cell"], request["lenient"])
            return {"cut": cut, "student_id": typed_id(self.namespace), "calm": self._is_calm()}
        self.collecting = True
        try:
            if "search" in request:
                return search(request["search"], self.namespace, *request["within"])
            return collect(request, self.namespace)
        finally:
            self.collecting = False

    def _set_up(self, request: Message) -> Message:
        self.shell.keep_going = request["keep_going"]
        self.watches = {name: Watch(*how) for name, how in request["watch"].items()}
        notebook.in_grader = notebook.Grader(os.path.abspath(request["checks"]), self._checked)
        labels.intercept(request["labels"], request["decoys"], lambda: self._stop("labels"))
        fix_randomness()
        exec(request["setup"], self.namespace)  # in case the student's own setup cell is gone
        return {}

    def _stop(self, cause: str) -> None:
        if os.getpid() == self.pid:
            self.send({"reply": {"stopped": cause}})
            os._exit(0)

    def _pause(self, question: str, why: str) -> None:
        self.send({"reply": {"pause": question, "why": why, "calm": self._is_calm()}})
        self._serve()

    def _is_calm(self) -> bool:
        """Whether a fork would be a whole and separate copy."""
        heap = sys.modules.get("multiprocessing.heap")
        shares = heap and heap.BufferWrapper._heap._arenas
        shares = shares or "multiprocessing.shared_memory" in sys.modules
        return threading.active_count() == 1 and not shares and self.shell.loop is None

    def _fork(self) -> Message:
        assert self.hatch
        with socket.socket(fileno=socket.recv_fds(self.hatch, 1, 1)[1][0]) as channel:
            with randomness_kept(), warnings.catch_warnings(action="ignore"):
                pid = os.fork()
            if pid:
                return {"pid": pid}
            self.requests.close()
            self.replies.close()
            self.requests, self.replies = channel.makefile("rb"), channel.makefile("wb")
        self.pid = os.getpid()
        self._serve()
        os._exit(0)

    def _signal(self, pid: int, number: int) -> None:
        """seccomp cannot tell the kernel's children from other processes, but the grader can."""
        if number and pid > 0 and os.getpid() == self.pid != pid and os.getsid(pid) == os.getsid(0):
            self.send({"signal": int(number), "pid": pid})
        else:
            self._kill(pid, number)

    def _checked(self, question: str | None) -> None:
        in_a_cell = not self.collecting and threading.current_thread() is threading.main_thread()
        for name in self.watches if in_a_cell and os.getpid() == self.pid else []:
            if not question or question == name:
                self._pause(name, "checked")

    def starting(self, place: Place) -> bool:
        self.send({"statement": place})
        return list(place) not in self.skip

    def finished(self, statement: ast.stmt) -> None:
        if os.getpid() != self.pid:
            os._exit(0)
        mentioned = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        for name, watch in self.watches.items():
            why = None
            with suppress(Exception):  # the student's objects may refuse to be looked at
                why = watch.after(mentioned, self.namespace)
            if why:
                self._pause(name, why)

    def failed(self, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            self._stop("memory")
        kind, outside = type(error).__name__, is_outside_cause(error)
        self.send({"problem": describe(error), "kind": kind, "outside": outside})


class _Output(io.TextIOBase):
    """Passes on the first MAX_OUTPUT characters that cells print, and drops the rest."""

    encoding = "utf-8"

    def __init__(self, responder: Responder) -> None:
        self.responder, self.room = responder, MAX_OUTPUT + 1

    def write(self, text: str) -> int:
        if self.room > 0 and not self.responder.collecting:
            shown, self.room = text[: self.room], self.room - len(text)
            self.responder.send({"printed": shown})
        return len(text)

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        pass
