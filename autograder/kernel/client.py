"""The grader's end of one kernel: send a request, and watch the kernel until it replies."""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import IO, Any

import psutil

from autograder.kernel.limits import MAX_REPLY_BYTES, Limits
from autograder.kernel.processes import is_alive

POLL_SECONDS = 0.1
Message = dict[str, Any]


class Kernel:
    def __init__(
        self,
        process: psutil.Process,
        streams: tuple[IO[bytes], IO[bytes]],
        scratch: Path,
        limits: Limits,
        family: Callable[[], list[psutil.Process]],
    ) -> None:
        self.process, self.scratch, self.limits, self.family = process, scratch, limits, family
        self.replies, self.requests = streams
        self.seconds_used = 0.0  # by the latest request
        self.base_memory = 0
        self.listener: threading.Thread | None = None

    def wait_until_ready(self) -> list[str] | None:
        """The protections that the kernel lacks, or None if it did not start."""
        greeting = self.replies.readline()
        if not greeting:
            return None
        self.base_memory = self.process.memory_info().rss
        return json.loads(greeting)["unprotected"]

    def ask(
        self, request: Message, notice: Callable[[Message], None], seconds: float | None = None
    ) -> Message:
        """The reply, or {"stopped": cause}, after which this kernel must be ended.

        `notice` gets what the kernel says meanwhile.
        """
        outcome: list[Message] = []
        self.listener = threading.Thread(
            target=self._exchange, args=(request, notice, outcome), daemon=True
        )
        clock = _Clock(self.process)
        self.listener.start()
        while True:
            self.listener.join(POLL_SECONDS)
            self.seconds_used = clock.read()
            if not self.listener.is_alive():
                if outcome and outcome[0].pop("forked", False) and (cause := self.excess()):
                    return {"stopped": cause}  # blame this request, not a later one
                return outcome[0] if outcome else {"stopped": "crash"}
            if self.seconds_used > (self.limits.seconds if seconds is None else seconds):
                return {"stopped": "time"}
            if cause := self.excess():
                return {"stopped": cause}
            if not is_alive(self.process):
                self.listener.join(POLL_SECONDS)
                return outcome[0] if outcome else {"stopped": "crash"}

    def _exchange(
        self, request: Message, notice: Callable[[Message], None], outcome: list[Message]
    ) -> None:
        # Whatever is not a well-formed reply counts as a crash.
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            while "reply" not in (
                message := dict(json.loads(self.replies.readline(MAX_REPLY_BYTES)))
            ):
                notice(message)
            outcome.append(dict(message["reply"]))

    def excess(self) -> str | None:
        """The limit that the kernel and its children have passed, if any."""
        family = [process for process in self.family() if is_alive(process)]
        if len(family) > self.limits.processes:
            return "processes"
        memory = 0
        for process in family:
            with suppress(psutil.Error):
                memory += max(0, process.memory_info().rss - self.base_memory)
        if memory > self.limits.memory_mb * 1024**2:
            return "memory"
        disk = 0
        for folder, folders, files in os.walk(self.scratch):
            for name in folders + files:
                with suppress(OSError):
                    disk += max(4096, os.lstat(os.path.join(folder, name)).st_size)
            if disk > self.limits.disk_mb * 1024**2:
                return "disk"
        return None


class _Clock:
    """Time that a process spent computing or asleep. Waiting for a busy CPU does not count, so
    a mark does not depend on --jobs. Only Linux tells the two apart; elsewhere it is wall time."""

    def __init__(self, process: psutil.Process) -> None:
        self.process, self.seconds, self.last = process, 0.0, monotonic()
        self.cpu = self._sample()[0]

    def _sample(self) -> tuple[float, bool]:
        try:
            with self.process.oneshot():
                return sum(self.process.cpu_times()[:2]), self.process.status() == "running"
        except psutil.Error:
            return 0.0, False

    def read(self) -> float:
        (cpu, running), now = self._sample(), monotonic()
        waited = now - self.last
        runnable = running and sys.platform == "linux"
        self.seconds += max(cpu - self.cpu, waited / 100 if runnable else waited)
        self.cpu, self.last = cpu, now
        return self.seconds
