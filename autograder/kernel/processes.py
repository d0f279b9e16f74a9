"""Find and end a family of processes."""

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


def in_session(leader: int) -> set[int]:
    """The ids of a kernel and all that it started, orphans included."""
    found = set()
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            if os.getsid(pid) == leader:
                found.add(pid)
        except OSError:  # it has just ended
            continue
    return found


def descendants(pid: int) -> set[int]:
    try:
        return {child.pid for child in psutil.Process(pid).children(recursive=True)}
    except psutil.Error:
        return set()


def alive(pids: set[int]) -> list[psutil.Process]:
    found = []
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def kill_all(find: Callable[[], set[int]]) -> None:
    """Kill what `find` lists, again and again, since a process may fork before it dies."""
    for _ in range(500):
        if not (processes := alive(find())):
            return
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.003)
