"""The processes and the scratch folder of one run of a notebook, and the limits on them."""

import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

import psutil

from autograder.kernel.limits import Limits
from autograder.kernel.processes import alive, kill_all

Listing = dict[str, tuple[int, int]]  # each file's size and time of change
BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


@dataclass
class Family:
    leader: int  # the kernel that runs the cells
    members: Callable[[], set[int]]
    scratch: Path
    limits: Limits
    hatch: socket.socket | None = None  # passes each copy its own channel; None without fork
    copies: set[int] = field(default_factory=set)  # forks that keep an earlier state
    base_memory: int = 0
    base_disk: int = 0

    def listing(self) -> Listing:
        found = {}
        for folder, folders, files in os.walk(self.scratch):
            for name in folders + files:
                with suppress(OSError):
                    facts = os.lstat(path := os.path.join(folder, name))
                    found[path] = (facts.st_size, facts.st_mtime_ns) if name in files else (0, 0)
        return found

    def disk(self) -> int:
        return sum(max(4096, size) for size, _ in self.listing().values())

    def signal(self, pid: int, number: int) -> None:
        """Send a signal for the kernel, which may not send any itself."""
        if pid in self.members():
            with suppress(OSError):
                os.kill(pid, number)

    def excess(self, working: int) -> str | None:
        """The limit that has been passed, if any. `working` is the process that was asked."""
        members = self.members()
        if len(alive(members - self.copies)) > self.limits.processes:
            return "processes"
        if self._over_memory(members):
            # Copies hold pages that the notebook has since freed. A replay can stand in for them.
            kill_all(lambda: self.copies & members - {working})
            if self._over_memory(members):
                return "memory"
        return "disk" if self.disk() - self.base_disk > self.limits.disk_mb * 1024**2 else None

    def _over_memory(self, members: set[int]) -> bool:
        def total(size: Callable[[psutil.Process], int]) -> int:
            sizes = []
            for process in alive(members):
                with suppress(psutil.Error):
                    sizes.append(max(0, size(process)))
            return sum(sizes)

        most = self.limits.memory_mb * 1024**2
        if total(lambda process: process.memory_info().rss - self.base_memory) <= most:
            return False
        # Resident size counts a shared page once for each fork. The fair share is slower to read.
        return sys.platform != "linux" or total(lambda p: p.memory_full_info().pss) > most


class Clock:
    """Time that processes spent computing, or all asleep. Waiting for a busy CPU does not count,
    so a mark does not depend on --jobs. Only Linux tells the two apart; elsewhere it is wall time.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self.pause()

    def pause(self) -> None:
        self.last, self.cpu = monotonic(), -1.0

    def read(self, pids: set[int]) -> float:
        cpu, busy = 0.0, False
        for process in alive(pids) if sys.platform == "linux" else []:
            with suppress(psutil.Error, OSError):
                cpu += sum(process.cpu_times()[:4])  # with the children that have ended
                busy = busy or any(psutil.Process(t.id).status() in BUSY for t in process.threads())
        waited, self.last = monotonic() - self.last, monotonic()
        # One sample says little about a long wait, such as a starved grader's.
        idle = waited / 100 if busy else min(waited, 0.5)
        self.seconds += max(cpu - self.cpu if self.cpu >= 0 else 0, idle)
        self.cpu = cpu
        return self.seconds
