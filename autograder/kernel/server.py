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
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from autograder.kernel import readable, sandbox
from autograder.kernel.limits import CORES, Limits
from autograder.kernel.processes import descendants, kill_all
from autograder.kernel.responder import Responder, Streams
from autograder.kernel.shell import make_shell
from autograder.kernel.startup import private_ipc


def main(settings: dict[str, Any]) -> None:
    forks = "control" in settings
    pipes = None if forks else (os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.cpu_count = vars(os)["process_cpu_count"] = lambda: CORES
    if forks:
        private_ipc.install()
    shell = make_shell()
    for module in [*_packages_beside_this_one(), *settings["preload"]]:
        with contextlib.suppress(Exception):  # the notebook's own import will report it
            importlib.import_module(module)
    if "matplotlib" in sys.modules:
        shell.enable_matplotlib()
    paths = readable.library_paths(settings["private"], settings["labels"])
    confinement = sandbox.Sandbox(
        settings["root"],
        paths,
        settings["labels"],
        Limits(**settings["limits"]),
        settings["as_nobody"],
    )
    os.dup2(nowhere, 2)

    def become_kernel(order: dict[str, Any], streams: Streams, hatch: socket.socket | None) -> None:
        scratch = order["scratch"]
        os.chdir(scratch)
        # As in ipykernel, the notebook's folder comes after the standard library.
        packages = (n for n, p in enumerate(sys.path) if Path(p).name in readable.PACKAGE_FOLDERS)
        sys.path.insert(next(packages, 0), "")
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
        unprotected = confinement.confine(scratch, order["with_labels"])
        if not forks or sandbox.NETWORK in unprotected:
            unprotected.append(sandbox.STRAYS)
        if forks:
            startup = str(Path(private_ipc.__file__).parent)
            os.environ["PYTHONPATH"] = os.pathsep.join(
                filter(None, [startup, os.environ.get("PYTHONPATH")])
            )
        else:
            threading.Thread(
                target=_end_with_grader, args=[settings["grader"]], daemon=True
            ).start()
        shell.runs_commands = sandbox.FILES not in unprotected or settings["as_nobody"]
        Responder(shell, streams, hatch).start(unprotected)

    if pipes:
        become_kernel(settings, pipes, None)
    else:
        _fork_on_request(socket.socket(fileno=settings["control"]), become_kernel)
        shutil.rmtree(settings["root"], ignore_errors=True)


def _packages_beside_this_one() -> list[str]:
    """In a checkout, the packages that a wheel would put in site-packages, which is readable."""
    folder = Path(__file__).parents[2]
    if folder.name in readable.PACKAGE_FOLDERS:
        return []
    return [path.parent.name for path in folder.glob("*/__init__.py")]


def _fork_on_request(control: socket.socket, become_kernel: Callable[..., None]) -> None:
    sandbox.adopt_orphans()
    signal.signal(signal.SIGCHLD, _reap)
    gc.freeze()  # so that a kernel's collections do not copy the shared pages
    with contextlib.suppress(OSError):
        # An empty message means that the grader has ended, perhaps by being killed.
        while (request := socket.recv_fds(control, 4096, 2))[0]:
            channel, hatch = (socket.socket(fileno=descriptor) for descriptor in request[1])
            if (pid := os.fork()) == 0:
                try:
                    control.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    os.setsid()
                    channel.set_inheritable(False)
                    hatch.set_inheritable(False)
                    streams = channel.makefile("rb"), channel.makefile("wb")
                    channel.close()  # the streams keep it open
                    become_kernel(json.loads(request[0]), streams, hatch)
                finally:
                    os._exit(0)
            channel.close()
            hatch.close()
            control.sendall(str(pid).encode())
    kill_all(lambda: descendants(os.getpid()))
    _reap()


def _reap(*signal: Any) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _end_with_grader(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        psutil.Process(pid).wait()
    kill_all(lambda: descendants(os.getpid()))
    os._exit(0)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
    os._exit(0)
