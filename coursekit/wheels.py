"""A wheel of the installed package, with no assignment's source or solution in it.

A stranger's package has this name on PyPI, so a site or an autograder carries its own wheel.
"""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Collection, Mapping
from importlib import metadata
from pathlib import Path, PurePosixPath

import autograder
import coursekit
from autograder import GraderError
from autograder.source_cells import is_source
from coursekit.fetching import STUDENTS

MATERIAL = "coursekit/material/"
LAB_DEFAULTS = "coursekit/cli/jupyter/labconfig/default_setting_overrides.json"
LAB_OVERRIDES = "share/jupyter/lab/settings/overrides.d/coursekit.json"  # as in pyproject.toml


def build_wheel(material: Mapping[str, bytes]) -> tuple[str, bytes]:
    """The file's name and bytes. `material` is by path, such as `notebooks/refresher.ipynb`.

    The version ends in a digest of the content, so that an installer tells two wheels apart.
    """
    for name, data in material.items():
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or "\\" in name:
            raise GraderError(f"{name} is not a path inside the course's material")
        if is_source(data) or path.is_relative_to("exercises/sources"):
            raise GraderError(f"{name} is a source, with solutions; a students' wheel has none")
    installed = metadata.distribution("coursekit")
    files = _code_and_data() | {MATERIAL + name: material[name] for name in sorted(material)}
    licences = [f"licenses/{name}" for name in installed.metadata.get_all("License-File", [])]
    about = {
        part: _part_of(installed, part)
        for part in ("METADATA", "WHEEL", "entry_points.txt", *licences)
    }
    content = hashlib.sha256(_record(files | about)).hexdigest()[:10]
    # The letter keeps a digest of digits from being read as a number, and losing its zeros.
    version = f"{installed.version.partition('+')[0]}{STUDENTS}h{content}"
    about["METADATA"] = re.sub(
        rb"(?m)^Version: .*", f"Version: {version}".encode(), about["METADATA"], count=1
    )
    files[f"coursekit-{version}.data/data/{LAB_OVERRIDES}"] = files[LAB_DEFAULTS]
    folder = f"coursekit-{version}.dist-info"
    files |= {f"{folder}/{part}": data for part, data in about.items()}
    files[f"{folder}/RECORD"] = _record(files) + f"{folder}/RECORD,,\n".encode()
    return f"coursekit-{version}-py3-none-any.whl", zipped(files)


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """With no dates in it, so that the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the mode is honoured
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _code_and_data() -> dict[str, bytes]:
    plugin = Path(autograder.__path__[0]).with_name("autograder_pytest.py")
    files = {plugin.name: plugin.read_bytes()}
    for package in (Path(module.__path__[0]) for module in (coursekit, autograder)):
        for path in package.rglob("*"):
            name = path.relative_to(package.parent).as_posix()
            is_litter = "/." in name or "/__pycache__/" in name
            if path.is_file() and not is_litter and not name.startswith(MATERIAL):
                files[name] = path.read_bytes()
    return {name: files[name] for name in sorted(files) if not is_source(files[name])}


def _part_of(installed: metadata.Distribution, part: str) -> bytes:
    if (text := installed.read_text(part)) is None:
        raise GraderError(f"The installed coursekit lacks its {part}; install it again")
    return text.encode()


def _record(files: Mapping[str, bytes]) -> bytes:
    lines = [f'"{name}",sha256={_checksum(data)},{len(data)}\n' for name, data in files.items()]
    return "".join(lines).encode()


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
