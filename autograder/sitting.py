"""One Run All of a notebook, and the moments in it at which each answer can be asked for.

`check` runs the released cases then and there, as in Jupyter. Anything else is asked later, of a
fork that was left at that moment or, where a fork would not be faithful, of a replay up to it.
"""

import builtins
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from autograder.answers import Reply, Request
from autograder.kernel.client import Kernel, Message
from autograder.kernel.family import Clock, Listing
from autograder.kernel.launcher import Launcher
from autograder.kernel.limits import MAX_OUTPUT, MAX_RESTARTS
from autograder.keys import Key
from autograder.labels import decoy, shuffled
from autograder.needs import without_cell_magic
from autograder.submission import Unreadable

LEFT_OUT = {
    "time": "ran past the time limit",
    "memory": "ran out of memory",
    "processes": "started too many processes",
    "disk": "wrote too much to disk",
}
MAX_COPIES = 6  # for one question
MAX_PAUSES = 500  # in one statement, which is then taken to be an endless loop of checks
QUICK = 0.3  # seconds; up to here a replay now and then costs less than a fork at every check
WORTH_A_REPLAY = 10  # seconds of a notebook; a longer one is not run again for a mere diagnosis
WHOLE_CELL = range(10**9)


@dataclass
class Paper:
    """A notebook, with all that its kernels need."""

    launcher: Launcher
    code: dict[int, str]
    files: Mapping[str, bytes]
    preload: tuple[str, ...]
    setup: str
    checks: str
    labels: list[Path]
    brought: list[str]  # data files that were handed in
    opened_labels: bool = False
    secret_sent: bool = False  # from then on, nothing that the student's code says is quoted
    waiting: Callable[[], None] | None = None  # called while the notebook is slow to reply


class Problem(NamedTuple):
    cell: int
    lines: range  # where the statements start that did not run
    text: str
    kind: str  # the error's class, if there was one
    ours: bool  # it may have run in Jupyter


@dataclass(eq=False)
class Moment:
    sitting: "Sitting"
    key: Key
    why: str  # checked, defined, changed, reused or end
    place: tuple[int, ...]  # the cell, the statement, and which of its pauses
    version: int = 0  # how often the answer, or what it reads, has changed
    defined_in: int = 0
    kernel: Kernel | None = None  # still in this state
    listing: Listing = field(default_factory=dict)
    opened: Reply | None = None
    secret: Reply | None = None
    quotable: bool = True

    def is_kept(self) -> bool:
        kernel = self.kernel
        return bool(
            kernel and kernel.usable and self.listing.items() <= kernel.family.listing().items()
        )


class _Stopped(Exception):
    def __init__(self, cause: object, cell: int = 0, statement: tuple[int, ...] = ()) -> None:
        self.cause, self.cell, self.statement = str(cause), cell, statement


class Sitting(ExitStack):
    """With `lenient`, an error loses only its own statement, where in Jupyter it ends its cell."""

    def __init__(self, paper: Paper, keys: Sequence[Key], lenient: bool = False) -> None:
        super().__init__()
        self.paper, self.lenient = paper, lenient
        self.keep_going = lenient  # after an error in a cell
        self.keys = {key.name: key for key in keys}
        self.requests = {key.name: key.open_request() or {} for key in keys}
        self.left_out: dict[tuple[int, ...], str] = {}  # (cell, statement) or (cell,): its cause
        self.moments: dict[str, list[Moment]] = defaultdict(list)
        self._stops: dict[tuple[str, int], Reply] = {}  # by question and version
        self._hidden: dict[tuple[str, tuple[int, ...]], Reply] = {}  # by question and place
        self._last_check = {name: _last_check(paper.code, name) for name in self.keys}

    def run(self) -> None:
        """Run every cell. After a crash or a limit, start again without what caused it."""
        for _ in range(MAX_RESTARTS + 2 * len(self.keys)):
            try:
                return self._run_once()
            except _Stopped as stop:
                self.close()
                if stop.cause == "labels" and not self.paper.opened_labels:
                    self.paper.opened_labels = True
                elif stop.cell:
                    place = (stop.cell, *stop.statement)
                    self.left_out[(stop.cell,) if place in self.left_out else place] = stop.cause
        raise Unreadable("unstable", "its cells keep crashing or running past the limits")

    def _run_once(self) -> None:
        self.moments.clear()
        self.problems = [_left_out(self, place, cause) for place, cause in self.left_out.items()]
        self.cut = any(problem.lines == WHOLE_CELL for problem in self.problems)
        self.output = self.typed_id = ""
        kernel = self.enter_context(self._kernel())
        self._started = monotonic()
        for moment, calm in self._play(kernel, recording=True):
            earlier = self.moments[moment.key.name]
            calls = "calls" in self.requests[moment.key.name]
            if moment.key.at_checks and moment.why != "checked":
                earlier.append(moment)
                continue
            if moment.why == "end":
                moment.kernel = kernel
            elif calls:
                moment.listing = kernel.family.listing()
                moment.kernel = kernel.copy() if calm and self._is_worth_a_fork(moment) else None
            if moment.why == "checked" or not calls:
                moment.opened = self._ask_in_passing(kernel, moment)
                moment.quotable = not self.paper.secret_sent
            earlier.append(moment)
        self._seconds = monotonic() - self._started

    def _is_worth_a_fork(self, moment: Moment) -> bool:
        """A guess, on which only the speed depends."""
        last, earlier = self._last_check[moment.key.name], self.moments[moment.key.name]
        if moment.key.at_checks or sum(each.kernel is not None for each in earlier) >= MAX_COPIES:
            return False
        if moment.why == "checked":
            is_quick = moment.key.kind == "function" and monotonic() - self._started < QUICK
            can_wait = is_quick and self.paper.waiting is None
            return not can_wait and moment.place[0] >= last and bool(moment.key.secret_request())
        return moment.why != "reused" and moment.place[0] > last

    def _ask_in_passing(self, kernel: Kernel, moment: Moment) -> Reply:
        version = moment.key.name, moment.version
        if version in self._stops:
            return self._stops[version]
        reply = kernel.ask(self.requests[moment.key.name])
        if "stopped" in reply:
            if reply["stopped"] != "labels" or self.paper.opened_labels:
                self._stops[version] = reply
            raise _Stopped(reply["stopped"])
        return reply

    def opened(self, moment: Moment) -> Reply:
        """The reply on the released inputs."""
        if moment.opened is None:
            version = moment.key.name, moment.version
            moment.opened = self._stops.get(version) or self._ask(moment, self.requests[version[0]])
            moment.quotable = not self.paper.secret_sent
            if "stopped" in moment.opened:
                self._stops[version] = moment.opened
        return moment.opened

    def secret(self, moment: Moment) -> Reply:
        if moment.secret is None:
            request = moment.key.secret_request()
            if request is None or self.opened(moment).keys() & {"stopped", "missing"}:
                return {}
            self.paper.secret_sent = True
            if moment.key.at_checks and moment.why == "checked":
                moment.secret = self._with_hidden_tests(moment)
                return moment.secret
            moment.secret = self._ask_at_the_end(moment, request) or self._ask(moment, request)
            if "stopped" in moment.secret and len(request.get("parts", [])) > 1:
                moment.secret = self._ask_in_parts(moment, request)
        return moment.secret

    def _with_hidden_tests(self, moment: Moment) -> Reply:
        """One more run, with the hidden tests at every check, as they may build on each other."""
        place, known = (moment.key.name, moment.place), -1
        while place not in self._hidden and len(self._hidden) > known:
            known = len(self._hidden)
            with suppress(_Stopped), self._kernel() as kernel:
                self._play_hidden_tests(kernel)
        return self._hidden.get(place, {"stopped": "lost"})

    def _play_hidden_tests(self, kernel: Kernel) -> None:
        """Up to a check that stops the kernel, which the next run then passes over."""
        for now, _ in self._play(kernel, recording=False):
            name, place = now.key.name, (now.key.name, now.place)
            stopped = (name, now.version) in self._stops or "stopped" in self._hidden.get(place, {})
            if now.why == "checked" and not stopped:
                request = now.key.secret_request() if now.key.at_checks else None
                self._hidden[place] = kernel.ask(request or self.requests[name])
                if "stopped" in self._hidden[place]:
                    return

    def _ask_at_the_end(self, moment: Moment, request: Request) -> Reply | None:
        """Save a replay, where the answer and all its released results are still as they were."""
        key, end = moment.key, self.moments[moment.key.name][-1]
        if moment.kernel or end.why != "end" or end.version != moment.version or not end.kernel:
            return None
        if not replace(moment, kernel=end.kernel).is_kept():
            return None
        if end.kernel.ask(self.requests[key.name]) != moment.opened:
            return None
        reply, opened = end.kernel.ask(request), self.opened(moment)
        # A mark below the check's may be a later cell's doing, which only the moment can tell.
        is_lower = key.mark(opened, reply).score < key.released().mark(opened, {}).score
        return None if is_lower or "stopped" in reply else reply

    def _ask_in_parts(self, moment: Moment, request: Request) -> Reply:
        """So that an input that stops the kernel costs only its own group."""
        whole: Reply = {"outcomes": []}
        for size in request["parts"]:
            calls = request["calls"][len(whole["outcomes"]) :][:size]
            reply = self._ask(moment, request | {"calls": calls})
            if "stopped" in reply and not whole["outcomes"]:
                return reply
            stopped = {
                "error": ["Stopped"],
                "message": "",
                "stopped": reply.get("stopped", "crash"),
            }
            outcomes = reply.get("outcomes")
            fits = isinstance(outcomes, list) and len(outcomes) == size
            whole["outcomes"] += outcomes if fits else [stopped] * size
            if reply.get("broken_rule") is not None:
                whole["broken_rule"] = reply["broken_rule"]
            whole["unwatched"] = whole.get("unwatched") or reply.get("unwatched")
        return whole

    def _ask(self, moment: Moment, request: Request) -> Reply:
        reply: Reply = {"stopped": "crash"}
        if moment.kernel and moment.is_kept():
            reply = moment.kernel.ask(request)
        # A fork may have been ended to save memory, or not have survived being forked.
        if reply.get("stopped") == "crash":
            reply = self.replay(moment, request)
        if reply.get("stopped") == "labels" and not self.paper.opened_labels:
            self.paper.opened_labels = True
            reply = self.replay(moment, request)
        return reply

    def aside(self, moment: Moment, request: Request) -> Reply:
        """Ask a process that is then thrown away, so that nothing else can depend on it."""
        end = self.moments[moment.key.name][-1]
        kept = [m.kernel for m in (moment, end) if m.kernel and m.version == moment.version]
        if copy := next(filter(None, (kernel.copy() for kernel in kept if kernel.usable)), None):
            reply = copy.ask(request)
            copy.ask({"resume": True})  # which ends a copy
            return reply
        return self.replay(moment, request) if self._seconds < WORTH_A_REPLAY else {}

    def replay(self, moment: Moment, request: Request, decoys: bool = False) -> Reply:
        """Ask a new kernel, once it has run up to this moment."""
        try:
            with self._kernel(decoys) as kernel:
                for now, _ in self._play(kernel, recording=False):
                    if now.key is moment.key and now.place == moment.place:
                        return kernel.ask(request)
                    if now.why == "checked":  # for what it does to the notebook's state
                        stopped = (now.key.name, now.version) in self._stops
                        if not stopped and "stopped" in kernel.ask(self.requests[now.key.name]):
                            break
        except _Stopped as stop:
            return {"stopped": stop.cause if stop.cause == "labels" else "lost"}
        return {"stopped": "lost"}

    def with_decoys(self, moment: Moment, request: Request) -> Iterator[Reply]:
        """The reply without the data files, and then if the errors that this causes are passed."""
        yield self.replay(moment, request, decoys=True)
        self.keep_going = True
        reply = self.replay(moment, request, decoys=True)
        self.keep_going = self.lenient
        yield reply

    @contextmanager
    def _kernel(self, decoys: bool = False) -> Iterator[Kernel]:
        paper = self.paper
        real = paper.opened_labels and not decoys
        made = {path: data for path in paper.labels if decoys and (data := decoy(path))}
        names = {path: f".decoy-{n}" for n, path in enumerate(made)}
        files = {**paper.files, **{names[path]: data for path, data in made.items()}}
        for name in paper.brought if decoys else []:
            files[name] = shuffled(files[name], Path(name).suffixes) or b""
        with paper.launcher.kernel(files, paper.preload, labels=real) as kernel:
            kernel.waiting = paper.waiting
            setup = {
                "setup": paper.setup,
                "checks": paper.checks,
                "keep_going": self.keep_going,
                "watch": {name: (key.answer, key.signature()) for name, key in self.keys.items()},
                "labels": [] if real else [str(path) for path in paper.labels],
                "decoys": {str(path): name for path, name in names.items()} if decoys else None,
            }
            if "stopped" in (reply := kernel.ask(setup)):
                raise _Stopped(reply["stopped"])
            yield kernel

    def _play(self, kernel: Kernel, recording: bool) -> Iterator[tuple[Moment, bool]]:
        """Run the cells. Yields each moment, and whether a fork could keep it."""
        versions, defined_in = Counter[str](), dict.fromkeys(self.keys, 0)
        for cell in self.paper.code:
            if (cell,) in self.left_out:
                continue
            for place, pause in self._play_cell(kernel, cell, recording):
                name, why = str(pause["pause"]), str(pause.get("why"))
                versions[name] += why != "checked"
                if why in ("defined", "reused") and "in_grader" not in self.paper.code[cell]:
                    defined_in[name] = cell  # never a check that the grader added
                moment = Moment(self, self.keys[name], why, place, versions[name], defined_in[name])
                yield moment, bool(pause.get("calm"))
        for name, key in self.keys.items():
            yield Moment(self, key, "end", (0,), versions[name], defined_in[name]), False

    def _play_cell(
        self, kernel: Kernel, cell: int, recording: bool
    ) -> Iterator[tuple[tuple[int, ...], Message]]:
        statement: tuple[int, ...] = ()
        pauses, clock = Counter[tuple[object, ...]](), Clock()

        def notice(message: Message) -> None:
            nonlocal statement
            if "statement" in message:
                statement = (int(message["statement"][0]), int(message["statement"][1]))
            elif recording:
                self._record(cell, statement, message)

        skip = [place[1:] for place in self.left_out if place[0] == cell]
        request = {"cell": self.paper.code[cell], "skip": skip, "lenient": self.lenient}
        while str((reply := kernel.ask(request, notice, clock)).get("pause")) in self.keys:
            pauses[statement, reply["pause"]] += 1
            if pauses[statement, reply["pause"]] > MAX_PAUSES or len(pauses) > 100 * MAX_PAUSES:
                raise _Stopped("time", cell, statement)
            yield (cell, *statement, pauses[statement, reply["pause"]]), reply
            request = {"resume": True}
        if "cut" not in reply:
            raise _Stopped(reply.get("stopped", "crash"), cell, statement)
        if recording:
            self.cut = self.cut or bool(reply["cut"])
            self.typed_id = self.typed_id or str(reply.get("student_id", ""))[:200]

    def _record(self, cell: int, statement: tuple[int, ...], message: Message) -> None:
        if "problem" in message and len(self.problems) < 1000:
            kind, text = str(message["kind"]), str(message["problem"])[:700]
            if self.paper.secret_sent:
                kind = text = kind if hasattr(builtins, kind) else "Exception"
            line = statement[0] if statement else 0
            lines = range(line, line + 1 if self.lenient else WHOLE_CELL.stop)
            self.problems.append(Problem(cell, lines, text, kind, bool(message["outside"])))
        elif "printed" in message and not self.paper.secret_sent:
            self.output = (self.output + str(message["printed"]))[: MAX_OUTPUT + 1]


def _left_out(sitting: Sitting, place: tuple[int, ...], cause: str) -> Problem:
    cell, text = place[0], sitting.paper.code[place[0]]
    did = LEFT_OUT.get(cause, "ended the Python process")
    if len(place) == 1 or (without_cell_magic(text) != text and not sitting.lenient):
        return Problem(cell, WHOLE_CELL, f"The cell {did}, and was left out.", "", True)
    line = place[1]
    text = f"The statement at line {line} {did}, and was left out."
    return Problem(cell, range(line, line + 1), text, "", True)


def _last_check(code: Mapping[int, str], name: str) -> int:
    call = re.compile(rf"""^[^#\n]*\bcheck\(\s*(["']{name}["']\s*)?\)""", re.MULTILINE)
    return max((cell for cell, text in code.items() if call.search(text)), default=0)
