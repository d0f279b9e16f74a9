"""Run Sphinx, unless the earlier site has the very book that it would make.

A book is made whole or not at all, so nothing withdrawn can linger in a cache or a search index.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from html import escape
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from coursekit.site.offer import SiteError

BUILDERS = ("sphinx", "myst_nb", "furo")
RECORD = ".book"  # what a book was made from, and its files
HERE = Path(__file__).parent


def require_builders() -> None:
    if not all(map(find_spec, BUILDERS)):
        raise SiteError(
            'publish needs the site extra: run pip install ".[site]" in a clone, '
            'or pip install "coursekit[site] @ URL" with the address that you installed from'
        )


def book(
    title: str, sources: Mapping[str, str], earlier: Path, also_reads: Iterable[Path] = ()
) -> dict[str, bytes]:
    """Its files, by path. `earlier` is where it was last published, if it was."""
    read = sorted([*also_reads, HERE / "conf.py", *HERE.glob("static/*")])
    inputs = [title, sources, [*map(version, BUILDERS)], [_digest(p.read_bytes()) for p in read]]
    stamp = _digest(json.dumps(inputs).encode())
    with suppress(OSError, ValueError, KeyError, TypeError):  # none is there, or none that is whole
        record = json.loads(kept := (earlier / RECORD).read_bytes())
        if record["stamp"] == stamp:
            files = {name: (earlier / name).read_bytes() for name in _inside(record["files"])}
            if _record(stamp, files) == kept:
                return files | {RECORD: kept}
    files = _run_sphinx(title, sources)
    return files | {RECORD: _record(stamp, files)}


def _run_sphinx(title: str, sources: Mapping[str, str]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as name:
        given, made = Path(name, "sources"), Path(name, "html")
        for path, text in sources.items():
            (given / path).parent.mkdir(parents=True, exist_ok=True)
            (given / path).write_text(text, "utf-8")
        command = [sys.executable, "-P", "-m", "sphinx", "-q", "-b", "html", "--no-color"]
        command += ["-c", str(HERE), "-d", str(Path(name, "doctrees"))]
        command += ["-D", f"html_title={escape(title)}", "-D", f"project={escape(title)}"]
        done = subprocess.run(
            [*command, str(given), str(made)],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"PYTHONUTF8": "1"},
        )
        remarks = done.stderr.replace(f"{given}{os.sep}", "").strip()
        if done.returncode:
            raise SiteError(f"Sphinx could not build the pages:\n{remarks}")
        if remarks:
            print(remarks, file=sys.stderr)
        paths = (p for p in sorted(made.rglob("*")) if p.is_file() and p.name != ".buildinfo")
        return {path.relative_to(made).as_posix(): path.read_bytes() for path in paths}


def _record(stamp: str, files: Mapping[str, bytes]) -> bytes:
    digests = {name: _digest(data) for name, data in files.items()}
    return json.dumps({"stamp": stamp, "files": digests}, indent=0).encode()


def _inside(names: Iterable[str]) -> list[str]:
    return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]
