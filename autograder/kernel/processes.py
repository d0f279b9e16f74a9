"""End a family of processes."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import psutil


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def kill_all(find: Callable[[], list[psutil.Process]], reap: bool = False) -> None:
    """Kill what `find` lists, again and again, since a process may fork before it dies."""
    for _ in range(500):
        alive = [process for process in find() if is_alive(process)]
        for process in alive:
            with suppress(psutil.Error):
                process.kill()
        if reap:
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
        if not alive:
            return
        time.sleep(0.005)
