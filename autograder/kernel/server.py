"""The process that kernels come from. It has a bare environment, and never sees a key.

`python -m autograder.kernel.server SETTINGS` either forks a kernel for each request on a control
socket, with the libraries already imported, or where fork is unsafe becomes one kernel itself.
"""

import contextlib
import gc
import importlib
import json
import os
import shutil
import socket
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

import psutil

from autograder.kernel import sandbox
from autograder.kernel.limits import Limits
from autograder.kernel.processes import kill_all
from autograder.kernel.shell import Responder, make_shell


def main(settings: dict[str, Any]) -> None:
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    shell = make_shell()
    for module in [*_packages_beside_this_one(), *settings["preload"]]:
        with contextlib.suppress(Exception):  # the notebook's own import will report it
            importlib.import_module(module)
    readable = sandbox.readable_paths(settings["private"])
    os.dup2(nowhere, 2)

    def become_kernel(scratch: str, requests: IO[bytes], replies: IO[bytes]) -> None:
        os.chdir(scratch)
        sys.path.append(scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
        unprotected = sandbox.confine(scratch, readable, Limits(**settings["limits"]))
        if "control" not in settings:
            unprotected.append(sandbox.STRAYS)
            threading.Thread(
                target=_end_with_grader, args=[settings["grader"]], daemon=True
            ).start()
        Responder(shell, replies).serve(requests, unprotected)

    if "control" in settings:
        _fork_on_request(socket.socket(fileno=settings["control"]), become_kernel, streams)
        shutil.rmtree(settings["root"], ignore_errors=True)
    else:
        become_kernel(settings["scratch"], *streams)


def _packages_beside_this_one() -> list[str]:
    """In a checkout, the packages that a wheel would put in site-packages, which is readable."""
    folder = Path(__file__).parents[2]
    if folder.name in sandbox.PACKAGE_FOLDERS:
        return []
    return [path.parent.name for path in folder.glob("*/__init__.py")]


def _fork_on_request(control: socket.socket, become_kernel: Any, unused: Any) -> None:
    sandbox.adopt_orphans()
    gc.freeze()  # so that a kernel's collections do not copy the shared pages
    with contextlib.suppress(OSError):
        while True:
            message, descriptors, *_ = socket.recv_fds(control, 4096, 1)
            kill_all(lambda: psutil.Process().children(recursive=True), reap=True)
            if not message:  # the grader has ended, perhaps by being killed
                return
            pid = os.fork() if descriptors else -1
            if pid == 0:
                try:
                    for file in (control, *unused):
                        file.close()
                    os.setsid()
                    channel = socket.socket(fileno=descriptors[0])
                    become_kernel(
                        os.fsdecode(message), channel.makefile("rb"), channel.makefile("wb")
                    )
                finally:
                    os._exit(0)
            for descriptor in descriptors:
                os.close(descriptor)
            control.sendall(str(pid).encode())
    kill_all(lambda: psutil.Process().children(recursive=True), reap=True)


def _end_with_grader(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        psutil.Process(pid).wait()
    kill_all(lambda: psutil.Process().children(recursive=True))
    os._exit(0)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
    os._exit(0)
