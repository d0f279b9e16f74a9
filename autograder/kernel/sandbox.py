"""Confine this process, using what Linux offers without root. What is missing is reported."""

import ctypes
import os
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from autograder.kernel.limits import Limits

FILES = "student code can read and write your files, keys and results (needs Linux with Landlock)"
NETWORK = "student code can use the network and signal your processes (needs Linux with seccomp)"
MEMORY = "memory is checked ten times a second, not capped (needs Linux)"
STRAYS = "a child process that detaches itself may outlive its submission (needs Linux)"

SYSTEM_PATHS = (
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
)
PACKAGE_FOLDERS = ("site-packages", "dist-packages")
PR_SET_CHILD_SUBREAPER = 36
Readable = tuple[list[str], list[str]]  # paths to read, and folders only to list


def readable_paths(private: list[str]) -> Readable:
    """Python, its packages and the system's libraries, without the private paths among them."""
    roots = [Path(path) for path in SYSTEM_PATHS]
    prefixes = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)}
    roots += [prefix / part for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")]
    for entry in map(Path, sys.path):
        if entry.name in PACKAGE_FOLDERS:
            roots.append(entry)
    # Packages imported from anywhere else, as in an editable install, but not their neighbours.
    modules = [module for name, module in list(sys.modules.items()) if "." not in name]
    for folder in (Path(f) for module in modules for f in vars(module).get("__path__") or []):
        if not any(folder.is_relative_to(root) for root in roots):
            roots.append(folder)
    hidden = [Path(path).resolve() for path in private]
    readable, listable = [], []

    def admit(path: Path) -> None:
        if not any(secret.is_relative_to(path) for secret in hidden):
            readable.append(str(path))
        elif path not in hidden:  # Landlock can only allow, so allow all around the secret
            listable.append(str(path))
            for child in path.iterdir():
                if not child.is_symlink():
                    admit(child)

    for root in {root.resolve() for root in roots if root.exists()}:
        admit(root)
    return readable, listable


def adopt_orphans() -> None:
    """Make this process the parent of any descendant whose own parent ends."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def confine(scratch: str, readable: Readable, limits: Limits) -> list[str]:
    """Apply every protection that works here, and say what the others would have prevented."""
    if sys.platform != "linux":
        return [FILES, NETWORK, MEMORY]
    from autograder.kernel.seccomp import restrict_system_calls

    steps: dict[str, Callable[[], None]] = {
        MEMORY: lambda: _limit_resources(limits),
        FILES: lambda: _restrict_files(scratch, *readable),
        NETWORK: restrict_system_calls,
    }
    _drop_capabilities()
    return list(_failures(steps))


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


def _restrict_files(scratch: str, readable: list[str], listable: list[str]) -> None:
    from landlock import FSAccess, Ruleset

    rules = Ruleset()
    rules.allow(scratch, rules=FSAccess.all() & ~(FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK))
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(*listable, rules=FSAccess.READ_DIR)
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    for path in [*readable, "/proc/self"]:
        rules.allow(path, rules=read | FSAccess.READ_DIR if os.path.isdir(path) else read)
    rules.apply()


def _drop_capabilities() -> None:
    """When grading runs as root, give up root's powers. Giving them up is always allowed."""
    version_3, nothing = struct.pack("Ii", 0x20080522, 0), bytes(24)
    ctypes.CDLL(None).capset(ctypes.create_string_buffer(version_3), nothing)
