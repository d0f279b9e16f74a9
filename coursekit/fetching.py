"""What a published notebook's setup cell calls: keep the package and the checks up to date.

The autograder is imported late, so that an upgrade comes before any of it is loaded.
"""

import http.client
import importlib
import importlib.util
import os
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import quote, unquote
from urllib.request import Request, urlopen

STUDENTS = "+students."  # in the version of a students' wheel, and of no full install
SECONDS = 10  # of silence from the site
# Assignment 1's first question, for lesson 1, which may be out before that assignment is.
SAMPLE_CHECKS = str(Path(__file__).with_name("sample.checks"))
LOADED_BY_THE_CELL = {"coursekit", "coursekit.source", __name__}


def set_up(site: str, checks: str = "", *, edition: str = "") -> None:
    """Upgrade a students' install from the site, and fetch `site/checks` into this folder."""
    if (grader := sys.modules.get("autograder.notebook")) and grader.in_grader:
        return
    if os.environ.get("AUTOGRADER_SILENT"):  # nbval's run of a notebook that is being graded
        return
    try:
        _upgrade(site)
        problem = ""
    except OSError as error:
        problem = str(error)
    if checks:
        from autograder.delivery import deliver

        def fetch() -> bytes:
            if problem:  # once is enough to wait for a site that is down
                raise OSError(problem)
            return _download(f"{site}/{quote(checks)}")

        for note in deliver(Path(), Path(checks).stem, edition, fetch):
            print(note)
    elif problem:
        print(f"{problem}. Carrying on with the course as it is installed.")
    print("Ready.")


def _upgrade(site: str) -> None:
    """A full install is its owner's to upgrade, and so is one that is shared and read-only."""
    try:
        installed = metadata.version("coursekit")
    except metadata.PackageNotFoundError:  # a clone that is merely on the path
        return
    if STUDENTS not in installed or not os.access(Path(__file__).parent, os.W_OK):
        return
    address = f"{site}/requirements.txt"
    listed = unquote(_download(address).decode(errors="replace"))
    if not (wheel := re.search(r"/coursekit-([^-/\s]+)-py3-none-any\.whl", listed)):
        raise OSError(f"{address} does not name the course's package")
    if wheel[1] == installed:
        return
    print("Installing a newer version of the course.")
    done = subprocess.run(
        [*_installer(), "-r", address], capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        print(f"That failed, so the installed version stays.\n{done.stderr.strip()}")
        return
    importlib.invalidate_caches()
    loaded = {name for name in sys.modules if name.split(".")[0] in ("coursekit", "autograder")}
    if loaded <= LOADED_BY_THE_CELL:
        for name in loaded:
            del sys.modules[name]
    else:
        print("To use it, restart the kernel (in Colab, the session) and run this cell again.")


def _installer() -> list[str]:
    """An environment that uv made has no pip."""
    if not importlib.util.find_spec("pip") and (uv := shutil.which("uv")):
        return [uv, "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install", "--retries=1"]


def _download(address: str) -> bytes:
    context = ssl.create_default_context()
    with suppress(ImportError):  # python.org's build for macOS trusts nobody by itself
        context.load_verify_locations(importlib.import_module("certifi").where())
    request = Request(address, headers={"User-Agent": "coursekit", "Cache-Control": "no-cache"})
    try:
        with urlopen(request, timeout=SECONDS, context=context) as reply:
            return reply.read()
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"Could not fetch {address} ({getattr(error, 'reason', error)})") from None
