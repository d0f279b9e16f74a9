"""What a kernel may read: Python, its packages and the system's libraries, but no assignment."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autograder.source_cells import is_source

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
    "/etc/mime.types",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",  # joblib counts cores by these three
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
)
PACKAGE_FOLDERS = ("site-packages", "dist-packages")

TEXT = re.compile(r"\.(py(?!c$)|ipynb|txt|md)")  # with backups, such as hw.py~


class Readable(NamedTuple):
    roots: list[str]  # which hold all of the rest
    files: list[str]
    folders: list[str]
    listable: list[str]  # folders with something hidden in them


def library_paths(private: list[str], labels: list[str]) -> Readable:
    prefixes = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)}
    sites = {Path(entry).resolve() for entry in sys.path if Path(entry).name in PACKAGE_FOLDERS}
    roots = {Path(path).resolve() for path in SYSTEM_PATHS} | sites
    roots |= {prefix / part for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")}
    # Packages imported from anywhere else, as in an editable install, but not their neighbours.
    modules = [module for name, module in list(sys.modules.items()) if "." not in name]
    folders = {Path(f).resolve() for m in modules for f in vars(m).get("__path__") or []}
    outside = {f for f in folders if not any(f.is_relative_to(root) for root in roots)}

    hidden = {Path(path).resolve() for path in [*private, *labels]}
    for place in [*outside, *(entry for site in sites for entry in _not_from_an_index(site))]:
        hidden.update(_assignments_in(place))
    # Another Python's packages may include another copy of the course.
    others = (s.resolve() for root in roots for s in root.glob("python*/*-packages"))
    hidden.update(site for site in others if site not in sites)
    around = {parent for secret in hidden if secret.exists() for parent in secret.parents}
    found = Readable([], [], [], [])

    def admit(path: Path) -> None:
        if path in hidden:
            return
        if path not in around:
            (found.folders if path.is_dir() else found.files).append(str(path))
            return
        found.listable.append(str(path))  # Landlock can only allow, so allow all around the secret
        for child in path.iterdir():
            if not child.is_symlink():
                admit(child)

    for root in roots | outside:
        if root.exists() and not any(root.is_relative_to(other) for other in roots - {root}):
            found.roots.append(str(root))
            admit(root)
    return found


def _not_from_an_index(site: Path) -> set[Path]:
    """What was copied into a folder of packages, or installed there from a path or a URL."""
    if not site.is_dir():
        return set()
    public, own = set[str](), {"__pycache__"}
    for record in site.glob("*.dist-info/RECORD"):
        names = {
            line.partition("/")[0].partition(",")[0]
            for line in record.read_text("utf-8").splitlines()
        }
        is_own = "autograder" in names or record.with_name("direct_url.json").exists()
        (own if is_own else public).update(names)
    return {entry for entry in site.iterdir() if entry.name in own or entry.name not in public}


def _assignments_in(place: Path) -> Iterator[Path]:
    """Sources with their bytecode, and checks files, whose practice data may be another's test."""
    walk = (Path(folder, name) for folder, _, names in os.walk(place) for name in names)
    for path in walk if place.is_dir() else [place]:
        if path.suffix == ".checks":
            yield path
        elif TEXT.search(path.name):
            with suppress(OSError):
                if is_source(path.read_bytes()):
                    yield path
                    yield from path.parent.glob(f"__pycache__/{path.stem}.*")
