"""Build a Gradescope autograder that carries this package with it."""

import base64
import hashlib
import io
import zipfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

import autograder
import coursekit
from autograder.classroom.gradescope import KEY_FILE
from autograder.source_cells import is_source
from autograder.storage import write_atomically
from autograder.validate import require_valid
from coursekit.cli.common import Memory, Name, Timeout, chosen_limits, find_source

SETUP = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
umask 022  # the students' code runs as another user, who must be able to read Python
released='import sys; sys.exit(sys.version_info < (3, 11) or sys.version_info[3] != "final")'
make_environment() {
  for python in python3 python3.13 python3.12 python3.11; do
    "$python" -c "$released" 2>/dev/null && "$python" -m venv --clear "$root/venv" && return
  done
  return 1
}
if ! make_environment; then
  # Ubuntu 22.04 has Python 3.10, and only a release candidate of 3.11.
  python3 -m pip install --target "$root/uv" uv
  UV_PYTHON_INSTALL_DIR="$root/python" "$root/uv/bin/uv" venv --clear --seed --managed-python \\
    --python 3.13 "$root/venv"
fi
"$root/venv/bin/python" -m pip install "$root"/source/coursekit-*.whl
"$root/venv/bin/python" -c 'import matplotlib.pyplot'  # builds the font cache once
"""
RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
exec "$root/venv/bin/python" -P -m autograder.classroom.gradescope "$root" SECONDS_ALLOWED
"""
CONTAINER_MB, OWN_MB = 768, 320  # Gradescope's default, and what the grader and libraries take
SPARE_SECONDS = 45  # for starting up and writing the results


def gradescope(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="ZIP", help="The zip to upload.")],
    timeout: Timeout = None,
    memory: Memory = None,
    minutes: Annotated[
        int, typer.Option(min=1, max=40, help="The time-out that you will set in Gradescope.")
    ] = 10,
) -> None:
    """Build a Gradescope autograder. The zip holds the hidden cases, so keep it private."""
    found = find_source(name, out)
    source = found.source
    limits = (
        {"memory_mb": CONTAINER_MB - OWN_MB}
        | source.assignment.limits
        | chosen_limits(timeout, memory)
    )
    assignment = replace(source.assignment, limits=limits)
    require_valid(replace(source, assignment=assignment))
    found.keep_edition()
    seconds = str(60 * minutes - SPARE_SECONDS)
    scripts = {"setup.sh": SETUP, "run_autograder": RUN.replace("SECONDS_ALLOWED", seconds)}
    files = {name: text.encode() for name, text in scripts.items()}
    write_atomically(
        out, _zip(files | {KEY_FILE: assignment.to_bytes()} | _own_wheel(), executable=[*scripts])
    )
    points = sum(key.points for key in assignment.automatic)
    print(
        f"Wrote {out}. In Gradescope, give the autograder {points:g} points, {minutes} minutes "
        f"and at least {limits['memory_mb'] + OWN_MB} MB."
    )


def _own_wheel() -> dict[str, bytes]:
    """The installed code and data as a wheel, without the lessons and their solutions.

    A stranger's package has this name on PyPI, so the zip must not ask for it by name.
    """
    installed = metadata.distribution("coursekit")
    plugin = Path(autograder.__path__[0]).with_name("autograder_pytest.py")
    files = {plugin.name: plugin.read_bytes()}
    for package in (Path(module.__path__[0]) for module in (coursekit, autograder)):
        for path in sorted(package.rglob("*")):
            inside = path.relative_to(package.parent)
            if path.is_file() and not {"__pycache__", "material"} & set(inside.parts):
                files[inside.as_posix()] = path.read_bytes()
    files = {name: data for name, data in files.items() if not is_source(data)}
    stem = f"coursekit-{installed.version}"
    for part in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{part}"] = (installed.read_text(part) or "").encode()
    record = [f"{name},sha256={_checksum(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    return {f"{stem}-py3-none-any.whl": _zip(files, executable=[])}


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _zip(files: dict[str, bytes], executable: list[str]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the mode is honoured
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
