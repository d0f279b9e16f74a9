"""The grader's end of one kernel: send a request, and watch the kernel until it replies."""

import json
import queue
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Self

import psutil

from autograder.kernel.family import Clock, Family
from autograder.kernel.limits import MAX_REPLY_BYTES
from autograder.kernel.processes import alive, descendants, is_alive, kill_all

POLL_SECONDS = 0.1
Message = dict[str, Any]
Notice = Callable[[Message], None]


class Kernel:
    def __init__(self, pid: int, streams: tuple[IO[bytes], IO[bytes]], family: Family) -> None:
        self.process, self.family = psutil.Process(pid), family
        self.replies, self.requests = streams
        self.usable = True
        self.waiting: Callable[[], None] | None = None  # called while a reply is awaited
        self._asked: queue.SimpleQueue[tuple[Message, Notice] | None] = queue.SimpleQueue()
        self._answered: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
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
        notice: Notice = lambda message: None,
        clock: Clock | None = None,
    ) -> Message:
        """The reply, or {"stopped": cause}, after which this kernel is no longer usable.

        `notice` gets what the kernel says meanwhile. Requests may share one clock.
        """
        if not self.usable:
            return {"stopped": "crash"}
        reply = self._watch(request, notice, clock or Clock())
        if "stopped" in reply:
            self.usable = False
            kill_all(self._own if is_alive(self.process) else set)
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

    def close(self) -> None:
        """Close this channel and those of its copies, once their processes have been ended."""
        self.usable = False
        self._asked.put(None)
        for copy in self._copies:
            copy.close()

    def _watch(self, request: Message, notice: Notice, clock: Clock) -> Message:
        family, pid = self.family, self.process.pid
        clock.pause()
        self._asked.put((request, notice))
        while True:
            with suppress(queue.Empty):
                reply = self._answered.get(timeout=POLL_SECONDS)
                break
            if not is_alive(self.process):  # a child may still hold the channel open
                reply = None
                with suppress(queue.Empty):
                    reply = self._answered.get(timeout=5 * POLL_SECONDS)
                break
            if clock.read(self._own()) > family.limits.seconds:
                return {"stopped": "time"}
            if cause := family.excess(pid):
                return {"stopped": cause}
            if self.waiting:
                self.waiting()
        # Blame this cell for the processes that it left, and not a later one.
        if reply and "cut" in reply and len(self._own()) > family.limits.processes:
            return {"stopped": cause} if (cause := family.excess(pid)) else reply
        return {"stopped": "crash"} if reply is None else reply

    def _own(self) -> set[int]:
        """This process, and those that work for it."""
        family, pid = self.family, self.process.pid
        if pid in family.copies:
            return {pid} | descendants(pid)
        return family.members() - family.copies

    def _listen(self) -> None:
        """In a thread of its own, since a kernel may never read a request or finish a line."""
        while asked := self._asked.get():
            self._answered.put(self._exchange(*asked))
        for stream in (self.replies, self.requests):
            with suppress(OSError):
                stream.close()

    def _exchange(self, request: Message, notice: Notice) -> Message | None:
        # Whatever is not a well-formed reply counts as a crash.
        with suppress(OSError, ValueError, TypeError, LookupError, RecursionError, OverflowError):
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            while "reply" not in (
                message := dict(json.loads(self.replies.readline(MAX_REPLY_BYTES)))
            ):
                if "signal" in message:
                    self.family.signal(int(message["pid"]), int(message["signal"]))
                elif self.usable:
                    notice(message)
            return dict(message["reply"])
        return None
