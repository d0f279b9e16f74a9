"""Confine this process, using what Linux offers without root. What is missing is reported."""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from autograder.kernel.limits import Limits
from autograder.kernel.readable import Readable
from autograder.kernel.seccomp import restrict_system_calls

FILES = "student code can read and write your files, keys and results (needs Linux with Landlock)"
NETWORK = "student code can use the network and signal your processes (needs Linux with seccomp)"
MEMORY = "memory is checked ten times a second, not capped (needs Linux)"
STRAYS = (
    "a child process that detaches itself may outlive its submission (needs Linux with seccomp)"
)
AS_ROOT = "student code runs as root, without root's powers (no other user can reach this Python)"

NOBODY = 65534
PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Make this process the parent of any descendant whose own parent ends."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class Sandbox:
    """Made once in the server, and applied in each kernel."""

    def __init__(
        self, root: str, readable: Readable, labels: list[str], limits: Limits, as_nobody: bool
    ) -> None:
        self.readable, self.limits, self.as_nobody = readable, limits, as_nobody
        self._libraries: dict[bool, Any] = {}  # Landlock's rules, without and with the labels

        def prepare() -> None:
            for with_labels in (False, True):
                paths = [*readable.files, *readable.folders, *labels * with_labels, "/proc"]
                self._libraries[with_labels] = _rules(root, paths, readable.listable)

        if sys.platform == "linux":
            list(_failures({FILES: prepare}))  # each kernel reports a failure

    def confine(self, scratch: str, with_labels: bool) -> list[str]:
        """Apply every protection that works here, and say what the others would have prevented."""
        if sys.platform != "linux":
            return [FILES, NETWORK, MEMORY]
        steps: dict[str, Callable[[], None]] = {
            MEMORY: lambda: _limit_resources(self.limits),
            FILES: lambda: self._restrict_files(scratch, with_labels),
            NETWORK: restrict_system_calls,
        }
        if self.as_nobody:
            steps = {AS_ROOT: lambda: _become_nobody(scratch)} | steps
        failures = list(_failures(steps))
        _drop_capabilities()
        return failures

    def _restrict_files(self, scratch: str, with_labels: bool) -> None:
        """Two sets of rules, which must both allow a file. The long one is the same for all."""
        try:
            own = _rules(scratch, [*self.readable.roots, "/proc/self"], [])
            self._libraries[with_labels].apply()
            own.apply()
        finally:  # or this kernel could add to the rules of later ones
            for rules in self._libraries.values():
                os.close(rules._fd)


def _rules(writable: str, readable: list[str], listable: list[str]) -> Any:
    from landlock import FSAccess, Ruleset

    rules = Ruleset()
    rules.allow(writable, rules=FSAccess.all() & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK))
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(*listable, rules=FSAccess.READ_DIR)
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    for path in filter(os.path.exists, readable):
        rules.allow(path, rules=read | FSAccess.READ_DIR if os.path.isdir(path) else read)
    return rules


def _failures(steps: dict[str, Callable[[], None]]) -> Iterator[str]:
    for risk, step in steps.items():
        ctypes.set_errno(0)  # the Landlock binding reads errno even after a success
        try:
            step()
        except Exception:
            yield risk


def _limit_resources(limits: Limits) -> None:
    import resource

    for kind, most in [
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, limits.disk_mb * 1024**2),
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.memory_mb * 1024**2),
    ]:
        resource.setrlimit(kind, (most, most))


def _become_nobody(scratch: str) -> None:
    for needed in (Path(sys.prefix), Path(sys.base_prefix), Path(__file__), Path(scratch, "..")):
        if not all(folder.stat().st_mode & 1 for folder in needed.resolve().parents):
            raise PermissionError(needed)
    for path in [Path(scratch), *Path(scratch).rglob("*")]:
        os.chown(path, NOBODY, NOBODY)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def _drop_capabilities() -> None:
    """When grading runs as root, give up root's powers. Giving them up is always allowed."""
    version_3, nothing = struct.pack("Ii", 0x20080522, 0), bytes(24)
    ctypes.CDLL(None).capset(ctypes.create_string_buffer(version_3), nothing)
