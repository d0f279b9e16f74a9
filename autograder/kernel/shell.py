"""IPython's own shell, set up as ipykernel sets it up, with an observer of each statement."""

import ast
import asyncio
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, Protocol

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import LSString, SList
from traitlets.config import Config

from autograder.needs import without_cell_magic

INSTALLERS = ("pip", "pip3", "conda", "mamba", "micromamba", "uv", "apt", "apt-get", "brew")
FRONT_END_MAGICS = ("autosave", "clear", "cls", "connect_info", "less", "man", "more")
DEFINITION = re.compile(r"^(?=def |class |import |from |answer_|student_id)", re.MULTILINE)
Place = tuple[int, int]  # a statement's line in its cell, and how many came before it on that line


class Observer(Protocol):
    def starting(self, place: Place) -> bool:
        """Whether the statement is to run."""

    def finished(self, statement: ast.stmt) -> None: ...

    def failed(self, error: BaseException) -> None: ...


class _NoScreen(DisplayPublisher):
    def publish(self, *args: Any, **kwargs: Any) -> None:
        pass


class _NoPrompt(DisplayHook):
    """Keeps `_` and `Out`, and prints nothing."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, *args: Any, **kwargs: Any) -> None:
        pass


class Shell(InteractiveShell):
    observer: Observer
    runs_commands = False
    keep_going = False  # in Jupyter, an error ends its cell
    loop: asyncio.AbstractEventLoop | None = None
    _inside = False  # a statement, whose magic may run a cell of its own

    def run(self, text: str, lenient: bool) -> bool:
        """Run a cell, and say whether an error cut part of it off.

        If `lenient`, a cell under a magic or with a syntax error is taken apart first.
        """
        self._cut, self._on_line = False, Counter[int]()
        self._in_magic = without_cell_magic(text) != text and not lenient
        # ipykernel always has an event loop running. Here it is started for those who use it.
        if self.loop is None and re.search(r"\b(async|await\b)", text):
            self.loop = asyncio.new_event_loop()
        for offset, part in self._parts(text) if lenient else [(0, text)]:
            self._offset = offset + part[: len(part) - len(part.lstrip())].count("\n")
            self._is_last, part = False, "\n" * offset + part  # its lines keep their numbers
            if self.loop:
                self.loop.run_until_complete(self._run_in_loop(part))
            else:
                self.run_cell(part, store_history=True)
        return self._cut

    async def _run_in_loop(self, text: str) -> None:
        code = self.transform_cell(text)
        if not self.should_run_async(text, transformed_cell=code):
            self.run_cell(text, store_history=True)
            return
        result = await self.run_cell_async(text, store_history=True, transformed_cell=code)
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)

    def _parts(self, text: str) -> Iterator[tuple[int, str]]:
        """The cell with its offset in lines, in pieces if it has a syntax error."""
        text = without_cell_magic(text)
        try:
            ast.parse(self.transform_cell(text))
            parts = [text]
        except (SyntaxError, ValueError):
            parts = DEFINITION.split(text)
        for n, part in enumerate(parts):
            yield "".join(parts[:n]).count("\n"), part

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str, **options: Any
    ) -> bool:
        run = super().run_ast_nodes
        if self._inside:
            return await run(nodelist, cell_name, interactivity, **options)
        for node in nodelist:
            line = node.lineno + self._offset
            self._on_line[line] += 1
            if not self.observer.starting((line, self._on_line[line] - 1)):
                continue
            self._inside, self._is_last = True, node is nodelist[-1]
            shown = interactivity if self._is_last or interactivity == "all" else "none"
            try:
                failed = await run([node], cell_name, shown, **options)
                self.observer.finished(node)
            finally:
                self._inside = False
            if failed and not self.keep_going:
                return True
        return False

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        self._cut = self._cut or self._in_magic or not self._is_last
        self.observer.failed((exc_tuple or sys.exc_info())[1] or Exception())

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}  # colouring a traceback takes longer than most notebooks

    def system(self, cmd: str) -> None:  # type: ignore[override]
        print(self._command(self.var_expand(cmd, depth=1)), end="")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        output = self._command(self.var_expand(cmd, depth=depth + 1))
        return SList(output.splitlines()) if split else LSString(output)

    def _command(self, command: str) -> str:
        if not set(re.split(r"[\s/\\]", command)).isdisjoint(INSTALLERS):
            return ""
        if not self.runs_commands:
            self.observer.failed(PermissionError("shell commands are not run on this machine"))
            return ""
        options: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, shell=True, errors="replace", **options).stdout

    def enable_matplotlib(self, gui: str | None = None) -> tuple[Any, Any]:
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        pass


def make_shell() -> Shell:
    shell: Any = Shell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        display_pub_class=_NoScreen,
        displayhook_class=_NoPrompt,
    )
    shell.display_formatter.active_types = ["text/plain"]  # so that no figure is drawn for nobody
    for name in (*INSTALLERS, *FRONT_END_MAGICS):
        shell.register_magic_function(lambda line: None, magic_name=name)
    shell.transform_cell("x = 1")  # compiles the tokenizer once, for every kernel
    return shell
