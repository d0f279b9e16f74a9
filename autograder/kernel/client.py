"""The grader's end of one kernel: send a request, and watch the kernel until it replies."""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Self

import psutil

from autograder.kernel.family import Clock, Family
from autograder.kernel.limits import MAX_REPLY_BYTES
from autograder.kernel.processes import alive, is_alive, kill_all

POLL_SECONDS = 0.1
Message = dict[str, Any]


class Kernel:
    def __init__(self, pid: int, streams: tuple[IO[bytes], IO[bytes]], family: Family) -> None:
        self.process, self.family = psutil.Process(pid), family
        self.replies, self.requests = streams
        self.usable = True
        self.waiting: Callable[[], None] = lambda: None  # called while a reply is awaited
        self._listener: threading.Thread | None = None
        self._copies: list[Kernel] = []

    @classmethod
    def on_socket(cls, pid: int, channel: socket.socket, family: Family) -> Self:
        return cls(pid, (channel.makefile("rb"), channel.makefile("wb")), family)

    def wait_until_ready(self) -> list[str] | None:
        """The protections that the kernel lacks, or None if it did not start."""
        greeting = self.replies.readline()
        if not greeting:
            return None
        self.family.base_memory = self.process.memory_info().rss
        self.family.base_disk = self.family.disk()
        return json.loads(greeting)["unprotected"]

    def ask(
        self,
        request: Message,
        notice: Callable[[Message], None] = lambda message: None,
        clock: Clock | None = None,
    ) -> Message:
        """The reply, or {"stopped": cause}, after which this kernel is no longer usable.

        `notice` gets what the kernel says meanwhile. Requests may share one clock.
        """
        reply = self._watch(request, notice, clock or Clock())
        if "stopped" in reply:
            self.usable = False
        return reply

    def copy(self) -> "Kernel | None":
        """A fork that stays in this kernel's present state, where that is possible."""
        family = self.family
        if not family.hatch or alive(family.members() - family.copies - {family.leader}):
            return None  # a fork would share the notebook's other processes
        ours, theirs = socket.socketpair()
        with ours, theirs, suppress(OSError, psutil.Error):
            socket.send_fds(family.hatch, [b"."], [theirs.fileno()])
            pid = self.ask({"fork": True}).get("pid")
            if isinstance(pid, int) and pid in family.members() - {family.leader}:
                family.copies.add(pid)
                self._copies.append(Kernel.on_socket(pid, ours, family))
                return self._copies[-1]
        return None

    def end(self) -> None:
        """End this process alone, and close its channel."""
        self.usable = False
        kill_all(lambda: {self.process.pid} if is_alive(self.process) else set())
        if self._listener:
            self._listener.join(1)
            if self._listener.is_alive():  # a stray process holds the pipe; closing would block
                return
        for stream in (self.replies, self.requests):
            with suppress(OSError):
                stream.close()

    def end_with_copies(self) -> None:
        for copy in self._copies:
            copy.end_with_copies()
        self.end()

    def _watch(self, request: Message, notice: Callable[[Message], None], clock: Clock) -> Message:
        family, pid = self.family, self.process.pid
        outcome: list[Message] = []
        others = family.members() - {pid} if pid in family.copies else family.copies
        self._listener = listener = threading.Thread(
            target=self._exchange, args=(request, notice, outcome), daemon=True
        )
        clock.pause()
        listener.start()
        while True:
            listener.join(POLL_SECONDS)
            if not listener.is_alive():
                break
            if not is_alive(self.process):  # a child may still hold the channel open
                listener.join(5 * POLL_SECONDS)
                break
            if clock.read(family.members() - others) > family.limits.seconds:
                return self._stop("time", others)
            if cause := family.excess(pid):
                return self._stop(cause, others)
            self.waiting()
        if not outcome:
            return self._stop("crash", others)
        # Blame this request for the processes that it left, and not a later one.
        if len(family.members() - others) > family.limits.processes and (
            cause := family.excess(pid)
        ):
            return self._stop(cause, others)
        return outcome[0]

    def _stop(self, cause: str, others: set[int]) -> Message:
        kill_all(lambda: self.family.members() - others)
        return {"stopped": cause}

    def _exchange(
        self, request: Message, notice: Callable[[Message], None], outcome: list[Message]
    ) -> None:
        # Whatever is not a well-formed reply counts as a crash.
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError, OverflowError):
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            while "reply" not in (
                message := dict(json.loads(self.replies.readline(MAX_REPLY_BYTES)))
            ):
                if "signal" in message:
                    self.family.signal(int(message["pid"]), int(message["signal"]))
                else:
                    notice(message)
            outcome.append(dict(message["reply"]))
