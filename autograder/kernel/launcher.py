"""Start kernels, and leave nothing of each behind."""

import json
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Self

import psutil

from autograder.errors import GraderError
from autograder.kernel.client import Kernel
from autograder.kernel.family import Family
from autograder.kernel.limits import CORES, Limits
from autograder.kernel.processes import descendants, in_session, kill_all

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


class Launcher:
    """A source of kernels for any number of threads. On Linux it keeps processes to fork.

    `private` paths are hidden even among the libraries, and so are `labels` unless a kernel is
    started with them. With `as_nobody`, a grader that is root runs kernels as that user.
    """

    def __init__(
        self,
        limits: Limits,
        private: Sequence[Path] = (),
        labels: Sequence[Path] = (),
        as_nobody: bool = False,
    ) -> None:
        self.limits = limits
        self.unprotected: set[str] = set()
        self._root = Path(tempfile.mkdtemp(prefix="autograder-"))
        if as_nobody:
            self._root.chmod(0o711)
        self._settings = {
            "limits": asdict(limits),
            "private": [str(path.resolve()) for path in private],
            "labels": [str(path) for path in labels],
            "as_nobody": as_nobody,
            "root": str(self._root),
            "grader": os.getpid(),
        }
        self._servers: dict[tuple[str, ...], tuple[socket.socket, subprocess.Popen[bytes]]] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        with self._lock:
            for control, _ in self._servers.values():
                control.close()
            for _, server in self._servers.values():
                server.wait()
        shutil.rmtree(self._root, ignore_errors=True)

    @contextmanager
    def kernel(
        self, files: Mapping[str, bytes], preload: tuple[str, ...], labels: bool = False
    ) -> Iterator[Kernel]:
        """A fresh kernel, with these modules imported and these files in its scratch folder."""
        scratch = Path(tempfile.mkdtemp(dir=self._root))
        try:
            for name, data in files.items():
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / name).write_bytes(data)
            order = {"scratch": str(scratch), "with_labels": labels}
            with (self._forked if CAN_FORK else self._spawned)(order, preload) as kernel:
                unprotected = kernel.wait_until_ready()
                if unprotected is None:
                    raise self._failure()
                self.unprotected.update(unprotected)
                yield kernel
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    @contextmanager
    def _forked(self, order: dict[str, Any], preload: tuple[str, ...]) -> Iterator[Kernel]:
        (channel, far_channel), (hatch, far_hatch) = socket.socketpair(), socket.socketpair()
        with channel, hatch:
            with far_channel, far_hatch:
                pid = self._fork(order, preload, [far_channel.fileno(), far_hatch.fileno()])
            hatch.setblocking(False)
            members = partial(in_session, pid)
            family = Family(pid, members, Path(order["scratch"]), self.limits, hatch)
            kernel = Kernel.on_socket(pid, channel, family)
            try:
                yield kernel
            finally:
                with suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                kill_all(members)
                kernel.close()

    def _fork(self, order: dict[str, Any], preload: tuple[str, ...], descriptors: list[int]) -> int:
        with self._lock:
            if preload not in self._servers or self._servers[preload][1].poll() is not None:
                control, theirs = socket.socketpair()
                with theirs:
                    settings = {"control": theirs.fileno(), "preload": preload}
                    server = self._start(settings, pass_fds=[theirs.fileno()])
                self._servers[preload] = control, server
            control = self._servers[preload][0]
            try:
                socket.send_fds(control, [json.dumps(order).encode()], descriptors)
                return int(control.recv(32))
            except (OSError, ValueError):
                raise self._failure() from None

    @contextmanager
    def _spawned(self, order: dict[str, Any], preload: tuple[str, ...]) -> Iterator[Kernel]:
        child = self._start(order | {"preload": preload})
        seen = {child.pid}

        def members() -> set[int]:
            seen.update(descendants(child.pid))  # remembered, since an orphan is no longer a child
            seen.intersection_update(psutil.pids())
            return set(seen)

        streams: Any = child.stdout, child.stdin
        family = Family(child.pid, members, Path(order["scratch"]), self.limits)
        kernel = Kernel(child.pid, streams, family)
        try:
            yield kernel
        finally:
            kill_all(members)
            if hasattr(os, "killpg"):
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            kernel.close()

    def _start(self, settings: dict[str, Any], **options: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "IPYTHONDIR": str(self._root),
            "LOKY_MAX_CPU_COUNT": str(CORES),
            "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory limit
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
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

    def _failure(self) -> GraderError:
        log = []
        with suppress(OSError):
            log = (self._root / "log").read_text(errors="replace").strip().splitlines()
        return GraderError(f"A kernel would not start: {log[-1] if log else 'it gave no reason'}")
