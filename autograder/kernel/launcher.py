"""Start kernels, one at a time, and leave nothing of each behind."""

import json
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, Self

import psutil

from autograder.errors import GraderError
from autograder.kernel.client import Kernel
from autograder.kernel.limits import Limits
from autograder.kernel.processes import kill_all
from autograder.notebook import SILENT

CAN_FORK = sys.platform == "linux"  # macOS's system libraries do not survive a fork
INHERITED = (
    "PATH",
    "HOME",
    "USERPROFILE",
    "SYSTEMROOT",
    "LANG",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "MPLCONFIGDIR",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
)
ALWAYS_PRELOADED = ("numpy", "pandas", "scipy.sparse", "matplotlib.pyplot")


class Launcher:
    """A source of kernels for one thread. On Linux it keeps a preloaded process to fork."""

    def __init__(
        self, limits: Limits, preload: Sequence[str] = (), private: Sequence[Path] = ()
    ) -> None:
        self.limits = limits
        self.unprotected: set[str] = set()
        self._root = Path(tempfile.mkdtemp(prefix="autograder-"))
        self._settings = {
            "limits": asdict(limits),
            "preload": [*ALWAYS_PRELOADED, *preload],
            "private": [str(path.resolve()) for path in private],
            "root": str(self._root),
            "grader": os.getpid(),
        }
        self._server: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._stop_server()
        shutil.rmtree(self._root, ignore_errors=True)

    @contextmanager
    def kernel(self, files: Mapping[str, bytes]) -> Iterator[Kernel]:
        """A fresh kernel, in a scratch folder that holds these files."""
        scratch = Path(tempfile.mkdtemp(dir=self._root))
        for name, data in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(data)
        try:
            with (self._forked if CAN_FORK else self._spawned)(scratch) as kernel:
                unprotected = kernel.wait_until_ready()
                if unprotected is None:
                    raise self._failure()
                self.unprotected.update(unprotected)
                yield kernel
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    @contextmanager
    def _forked(self, scratch: Path) -> Iterator[Kernel]:
        if self._server is None or self._server.poll() is not None:
            self._stop_server()
            self._control, theirs = socket.socketpair()
            with theirs:
                self._server = self._start({"control": theirs.fileno()}, pass_fds=[theirs.fileno()])
        channel, theirs = socket.socketpair()
        with channel:
            with theirs:
                pid = self._tell_server(os.fsencode(scratch), [theirs.fileno()])
            if pid is None:
                raise self._failure()
            server = psutil.Process(self._server.pid)
            streams = channel.makefile("rb"), channel.makefile("wb")
            kernel = Kernel(
                psutil.Process(pid), streams, scratch, self.limits, lambda: _children(server)
            )
            try:
                yield kernel
            finally:
                with suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                self._tell_server(b"sweep", [])
                channel.shutdown(socket.SHUT_RDWR)
                _hang_up(kernel)

    @contextmanager
    def _spawned(self, scratch: Path) -> Iterator[Kernel]:
        child = self._start({"scratch": str(scratch)})
        process = psutil.Process(child.pid)
        seen = {process}

        def family() -> list[psutil.Process]:
            seen.update(_children(process))  # remembered, since an orphan is no longer a child
            return list(seen)

        streams: Any = child.stdout, child.stdin
        kernel = Kernel(process, streams, scratch, self.limits, family)
        try:
            yield kernel
        finally:
            kill_all(family)
            if hasattr(os, "killpg"):
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            _hang_up(kernel)

    def _start(self, settings: dict[str, Any], **options: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            SILENT: "1",
            "IPYTHONDIR": str(self._root),
            "MPLBACKEND": "Agg",
            "PIP_NO_INDEX": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTHONUTF8": "1",
        }
        for library in ("OMP", "OPENBLAS", "MKL"):
            environment[f"{library}_NUM_THREADS"] = "1"
        pipe = subprocess.DEVNULL if CAN_FORK else subprocess.PIPE
        with (self._root / "log").open("wb") as log:
            return subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "autograder.kernel.server",
                    json.dumps(self._settings | settings),
                ],
                stdin=pipe,
                stdout=pipe,
                stderr=log,
                cwd=self._root,
                env=environment,
                start_new_session=True,
                **options,
            )

    def _tell_server(self, message: bytes, descriptors: list[int]) -> int | None:
        """Have the server end every kernel and, given a channel, fork a new one."""
        assert self._control
        try:
            socket.send_fds(self._control, [message], descriptors)
            return int(self._control.recv(32))
        except (OSError, ValueError):
            return None

    def _stop_server(self) -> None:
        if self._control and self._server:
            self._control.close()
            self._server.wait()
            self._root.mkdir(exist_ok=True)

    def _failure(self) -> GraderError:
        log = (self._root / "log").read_text(errors="replace").strip().splitlines()
        return GraderError(f"A kernel would not start: {log[-1] if log else 'it gave no reason'}")


def _children(process: psutil.Process) -> list[psutil.Process]:
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []


def _hang_up(kernel: Kernel) -> None:
    if kernel.listener:
        kernel.listener.join(5)
        if kernel.listener.is_alive():  # a stray process holds the pipe; closing would block
            return
    stream: IO[bytes]
    for stream in (kernel.replies, kernel.requests):
        with suppress(OSError):
            stream.close()
