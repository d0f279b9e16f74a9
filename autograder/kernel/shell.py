"""The inside of a kernel: an IPython shell that runs cells and collects answers, in lines of JSON.

Cells run a statement at a time. An error loses only its own statement, and after a crash or a
time-out the grader knows which statement to leave out.
"""

import ast
import asyncio
import inspect
import io
import json
import linecache
import os
import re
import sys
from collections.abc import Iterator
from typing import IO, Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.answers import collect, describe, fix_randomness, typed_id
from autograder.kernel.limits import MAX_OUTPUT

IGNORED_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "cd")
DEFINITION = re.compile(r"^(?=def |class |import |from |answer_|student_id)", re.MULTILINE)


def make_shell() -> InteractiveShell:
    shell: Any = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.system = shell.getoutput = lambda *args, **kwargs: []  # `!command` does nothing
    for name in IGNORED_MAGICS:
        shell.register_magic_function(lambda line: None, magic_name=name)
    return shell


class Responder:
    def __init__(self, shell: InteractiveShell, replies: IO[bytes]) -> None:
        self.shell, self.replies = shell, replies
        self.namespace: dict[str, Any] = shell.user_ns
        self.history: list[str] = []
        self.pid = os.getpid()

    def serve(self, requests: IO[bytes], unprotected: list[str]) -> None:
        sys.stdin, sys.stdout = io.StringIO(), _Output(self)
        sys.stderr = sys.stdout
        self.send({"ready": True, "unprotected": unprotected})
        for line in requests:
            request = json.loads(line)
            fix_randomness()
            try:
                if "cell" in request:
                    self.run_cell(request["cell"], request["skip"], request["keep"])
                    reply = {"student_id": typed_id(self.namespace)}
                else:
                    reply = collect(request, self.namespace, self.history)
            except MemoryError:
                reply = {"stopped": "memory"}
            self.send({"reply": reply | {"forked": _has_children()}})

    def send(self, message: dict[str, Any]) -> None:
        if os.getpid() == self.pid:  # a process that the student forked has no say
            self.replies.write(json.dumps(message).encode() + b"\n")
            self.replies.flush()

    def run_cell(self, text: str, skip: list[int], keep: list[str]) -> None:
        """Run all but the statements numbered in `skip`, leaving the variables in `keep` as set."""
        kept = {name: self.namespace[name] for name in keep if name in self.namespace}
        for number, (filename, statement) in enumerate(self._statements(text)):
            if number in skip:
                continue
            self.send({"statement": number, "line": statement.lineno})
            try:
                self._execute(filename, statement)
            except MemoryError:
                raise
            except BaseException as error:
                self.send({"problem": describe(error)})
            if os.getpid() != self.pid:
                os._exit(0)
        self.namespace.update(kept)

    def _execute(self, filename: str, statement: ast.stmt) -> None:
        module = ast.Module([statement], [])
        code = compile(module, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        with self.shell.builtin_trap:
            result = eval(code, self.namespace)
            if inspect.iscoroutine(result):
                asyncio.run(result)

    def _statements(self, text: str) -> Iterator[tuple[str, ast.stmt]]:
        try:
            code = self.shell.transform_cell(text)
            statements = ast.parse(code).body
        except (SyntaxError, ValueError) as error:
            # A syntax error in one definition need not cost its neighbours in the cell.
            parts = [part for part in DEFINITION.split(text) if part.strip()]
            if len(parts) < 2:
                line = (getattr(error, "text", None) or "").strip()
                self.send({"problem": f"SyntaxError: {getattr(error, 'msg', error)}\nat: {line}"})
                return
            for part in parts:
                yield from self._statements(part)
            return
        self.history.append(code)
        filename = f"<cell {len(self.history)}>"
        linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
        yield from ((filename, statement) for statement in statements)


def _has_children() -> bool:
    """A cheap hint, so that the grader counts processes only when there may be some."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    except AttributeError:  # this platform cannot tell
        pass
    return True


class _Output(io.TextIOBase):
    """Passes on the first MAX_OUTPUT characters and drops the rest."""

    encoding = "utf-8"

    def __init__(self, responder: Responder) -> None:
        self.responder, self.room = responder, MAX_OUTPUT + 1

    def write(self, text: str) -> int:
        if self.room > 0:
            shown, self.room = text[: self.room], self.room - len(text)
            self.responder.send({"printed": shown})
        return len(text)
