"""Build a Gradescope autograder that carries this package with it."""

import base64
import hashlib
import io
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

import autograder
import coursekit
from autograder.classroom.gradescope import KEY_FILE
from autograder.kernel.limits import Limits
from autograder.storage import write_atomically
from coursekit.cli.authoring import Name, find_source
from coursekit.cli.grading import Timeout

SETUP = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
make_environment() {
  for python in python3 python3.13 python3.12 python3.11; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
      "$python" -m venv --clear "$root/venv" && return
  done
  return 1
}
if ! make_environment; then
  apt-get update
  apt-get install -y python3.11-venv || apt-get install -y python3-venv
  make_environment
fi
"$root/venv/bin/python" -m pip install "$root"/source/coursekit-*.whl
"$root/venv/bin/python" -c 'import matplotlib.pyplot'  # builds the font cache once
"""
RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
exec "$root/venv/bin/python" -P -m autograder.classroom.gradescope "$root" SECONDS_ALLOWED
"""


def gradescope(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="ZIP", help="The zip to upload.")],
    timeout: Timeout = Limits.seconds,
) -> None:
    """Build a Gradescope autograder. The zip holds the hidden cases, so keep it private."""
    assignment = find_source(name).assignment
    scripts = {"setup.sh": SETUP, "run_autograder": RUN.replace("SECONDS_ALLOWED", f"{timeout:g}")}
    files = {name: text.encode() for name, text in scripts.items()}
    write_atomically(
        out, _zip(files | {KEY_FILE: assignment.to_bytes()} | _own_wheel(), executable=[*scripts])
    )
    points = sum(key.points for key in assignment.automatic)
    print(f"Wrote {out}. In Gradescope, give the autograder {points:g} points.")


def _own_wheel() -> dict[str, bytes]:
    """The installed code and data as a wheel, without the lessons and their solutions.

    A stranger's package has this name on PyPI, so the zip must not ask for it by name.
    """
    installed = metadata.distribution("coursekit")
    files = {}
    for package in (Path(module.__path__[0]) for module in (coursekit, autograder)):
        for path in sorted(package.rglob("*")):
            inside = path.relative_to(package.parent)
            if path.is_file() and not {"__pycache__", "material"} & set(inside.parts):
                files[inside.as_posix()] = path.read_bytes()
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
