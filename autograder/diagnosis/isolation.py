"""Run edited code in a process of its own, which can change nothing and is ended at a deadline.

On Linux that is a fork. Elsewhere it is a new Python, which gets the program's values by pickle.
"""

import gc
import importlib
import io
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import monotonic
from types import ModuleType
from typing import IO, Any

from autograder import diagnosis
from autograder.kernel.randomness import randomness_kept

CAN_FORK = sys.platform == "linux"  # macOS has fork, but its libraries do not survive it
MORE_MEMORY = 512 * 1024**2
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
REFUSED = (
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.chown", "os.utime", "os.system", "os.exec", "os.fork", "os.kill"),
    *("os.spawn", "os.posix_spawn", "os.startfile", "subprocess.", "shutil.", "socket."),
    *("sqlite3.connect", "webbrowser.", "builtins.input", "builtins.breakpoint", "_winapi.Create"),
)
Work = Callable[[], Iterator[Any]]


def isolated(work: Work, seconds: float) -> list[Any]:
    """The plain data that `work` yields in that time. If it fails, what it had yielded."""
    lines: list[bytes] = []
    with suppress(Exception):  # no process to be had, or a value that cannot be pickled
        (_forked if CAN_FORK else _spawned)(work, monotonic() + seconds, lines)
    return [json.loads(line) for line in lines if line.endswith(b"\n")]


def _forked(work: Work, deadline: float, lines: list[bytes]) -> None:
    reading, writing = os.pipe()
    parent, pid = os.getpid(), 0
    with open(reading, "rb") as replies:
        try:
            with randomness_kept(), warnings.catch_warnings(action="ignore"):
                pid = os.fork()
            if not pid:
                # The deadline is the child's own, since a grading kernel may send no signal.
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_REAL, max(0.001, deadline - monotonic()))
                _cut_off(writing)
                _serve(work, os.fdopen(writing, "wb"))
        finally:
            if os.getpid() != parent:
                os._exit(0)
            os.close(writing)
        try:
            lines.extend(replies)
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
        finally:
            os.waitpid(pid, 0)


def _cut_off(kept: int) -> None:
    """From the notebook's open files, its sockets and its screen."""
    import resource

    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in {*map(int, _open_descriptors())} - {kept, nowhere}:
        with suppress(OSError):
            os.fstat(descriptor)
            os.dup2(nowhere, descriptor)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    with suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        most = int(sizes.read().split()[0]) * resource.getpagesize() + MORE_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        shell.display_pub.publish = shell.display_pub.clear_output = lambda *args, **kwargs: None


def _open_descriptors() -> Any:
    try:
        return os.listdir("/proc/self/fd")
    except OSError:  # a grading kernel may not look there
        return range(256)


def _serve(work: Work, replies: IO[bytes]) -> None:
    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith(REFUSED) or (event == "open" and arguments[2] & WRITING):
            raise PermissionError(f"{event} is not done while edits are tried")

    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), _Nowhere(), _Nowhere()
    sys.settrace(None)
    gc.freeze()  # a pass over all the notebook's objects would take longer than an edit may
    warnings.simplefilter("ignore")
    diagnosis.is_wanted = False
    sys.addaudithook(refuse)
    for found in work():
        replies.write(json.dumps(found).encode() + b"\n")
        replies.flush()


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        is_module = isinstance(value, ModuleType)
        return (importlib.import_module, (value.__name__,)) if is_module else NotImplemented


def _spawned(work: Work, deadline: float, lines: list[bytes]) -> None:
    _Pickler(job := io.BytesIO()).dump(work)
    paths = os.pathsep.join(filter(None, sys.path))
    process = subprocess.Popen(
        [sys.executable, "-B", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": paths, "MPLBACKEND": "agg"},
    )
    done = queue.SimpleQueue[None]()

    def exchange() -> None:
        assert process.stdin and process.stdout
        with suppress(OSError), process.stdout:
            with process.stdin:
                process.stdin.write(job.getvalue())
            lines.extend(process.stdout)
        done.put(None)

    try:
        threading.Thread(target=exchange, daemon=True).start()
        while monotonic() < deadline and not _is_too_large(process.pid):
            with suppress(queue.Empty):
                return done.get(timeout=0.02)
    finally:
        process.kill()
        process.wait()


def _is_too_large(pid: int) -> bool:
    import psutil

    return psutil.Process(pid).memory_info().rss > 2 * MORE_MEMORY


if __name__ == "__main__":
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    _serve(pickle.load(sys.stdin.buffer), channel)
