"""Make `multiprocessing` work without /dev/shm or sockets, which all programs on a machine share.

Its semaphores, shared memory and listeners become files in the kernel's own scratch folder.
"""

import ctypes
import importlib
import mmap
import os
import tempfile
import uuid
from typing import Any


def _path(name: str) -> str:
    return os.path.join(tempfile.gettempdir(), f".shared-{name.strip('/')}")


def install() -> None:
    native, memory, connection, context, heap = (
        vars(importlib.import_module(name))
        for name in (
            "_multiprocessing",
            "_posixshmem",
            "multiprocessing.connection",
            "multiprocessing.context",
            "multiprocessing.heap",
        )
    )
    native["SemLock"] = _semaphores(native["SemLock"])
    native["sem_unlink"] = memory["shm_unlink"] = lambda name: os.unlink(_path(name))
    memory["shm_open"] = lambda name, flags, mode=0o600: os.open(_path(name), flags, mode)
    heap["Arena"]._dir_candidates = []
    connection["SocketListener"], connection["SocketClient"] = _listeners(connection["Connection"])
    # A fork server needs a socket. From Python 3.14 it is the default.
    methods = context["_concrete_contexts"]
    methods["forkserver"] = methods["spawn"]
    context["_default_context"]._default_context = methods["fork"]


def _semaphores(native: Any) -> type:
    class SemLock(native):
        name: str | None = None

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            with open(_path(name), "xb") as file:
                file.write(bytes(64))  # room for a sem_t
            lock = cls._rebuild(0, kind, maxvalue, name)
            ctypes.CDLL(None).sem_init(ctypes.c_void_p(lock.handle), 1, value)
            if unlink:
                os.unlink(_path(name))
                lock.name = None
            return lock

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Any:
            with open(_path(name), "r+b") as file:
                shared = ctypes.c_char.from_buffer(mmap.mmap(file.fileno(), 0))
            lock = super()._rebuild(ctypes.addressof(shared), kind, maxvalue, None)
            lock.name, lock.shared = name, shared
            return lock

    return SemLock


def _listeners(one_way: Any) -> tuple[type, Any]:
    """A listener is a named pipe. A client writes on it the name of two more, one for each way."""

    class TwoWay(one_way):
        out: Any = None

        def _send(self, data: bytes) -> None:
            self.out._send(data)

        def close(self) -> None:
            super().close()
            self.out.close()

    class Listener:
        def __init__(self, address: str, family: str, backlog: int = 1) -> None:
            os.mkfifo(address)
            self._address, self._last_accepted = address, None
            self._calls = open(address, "r+b", buffering=0)  # noqa: SIM115
            self.close = self._calls.close

        def accept(self) -> TwoWay:
            name = _path(self._calls.read(32).decode())
            link = TwoWay(os.open(f"{name}.up", os.O_RDONLY))
            link.out = one_way(os.open(f"{name}.down", os.O_WRONLY))
            return link

    def client(address: str) -> TwoWay:
        name = uuid.uuid4().hex
        up, down = f"{_path(name)}.up", f"{_path(name)}.down"
        os.mkfifo(up)
        os.mkfifo(down)
        with open(os.open(address, os.O_WRONLY | os.O_NONBLOCK), "wb") as calls:
            calls.write(name.encode())
        out = one_way(os.open(up, os.O_WRONLY))
        link = TwoWay(os.open(down, os.O_RDONLY))
        link.out = out
        os.unlink(up)
        os.unlink(down)
        return link

    return Listener, client
