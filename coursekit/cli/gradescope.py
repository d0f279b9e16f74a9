"""Build a Gradescope autograder that carries this package with it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from autograder.classroom.gradescope import KEY_FILE
from autograder.storage import write_atomically
from autograder.validate import require_valid
from coursekit.cli.common import Memory, Name, Timeout, chosen_limits, find_source
from coursekit.wheels import build_wheel, zipped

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
    files |= dict([(KEY_FILE, assignment.to_bytes()), build_wheel({})])
    write_atomically(out, zipped(files, executable=scripts))
    points = sum(key.points for key in assignment.automatic)
    print(
        f"Wrote {out}. In Gradescope, give the autograder {points:g} points, {minutes} minutes "
        f"and at least {limits['memory_mb'] + OWN_MB} MB."
    )
