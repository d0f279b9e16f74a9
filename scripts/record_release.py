"""Record the calls that this release's lessons, assignments and manual show, and its files.

python scripts/record_release.py [CHECKOUT]

The calls are added to tests/data/released_calls.txt, and every later version is tested against
them. The files' digests are added to coursekit/copies/released.json, by which a later version knows
an untouched file in a student's copy.
"""

import ast
import json
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from coursekit.copies.record import record_release

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "tests" / "data" / "released_calls.txt"


def programs(root: Path) -> Iterator[tuple[str, str]]:
    """The code and the prose of each lesson, assignment and page."""
    for path in root.glob("notebooks/*.ipynb"):
        parts = {"code": "", "markdown": ""}
        for cell in json.loads(path.read_text("utf-8"))["cells"]:
            parts[cell["cell_type"]] += "".join(cell["source"]) + "\n"
        yield re.sub(r"(?m)^%.*", "", parts["code"]), parts["markdown"]
    for path in root.glob("exercises/sources/*.py"):
        yield path.read_text("utf-8"), path.read_text("utf-8")
    for path in [root / "README.md", *root.glob("docs/**/*.md")]:
        text = path.read_text("utf-8")
        yield "\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", text)), text


def uses(code: str, prose: str) -> Iterator[str]:
    """Each name, and each call with `_` for its arguments."""
    trees, imported = [ast.parse(code)], {"coursekit": "coursekit"}
    for quoted in re.findall(r"`([^`\n]+)`", prose):
        with suppress(SyntaxError):
            trees.append(ast.parse(quoted))
    for node in ast.walk(trees[0]):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("coursekit"):
            imported |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    yield from imported.values()
    for node in (node for tree in trees for node in ast.walk(tree)):
        target = node.func if isinstance(node, ast.Call) else node
        if not isinstance(target, ast.Name | ast.Attribute):
            continue
        first, dot, rest = ast.unparse(target).partition(".")
        if first not in imported or not re.fullmatch(r"[\w.]*", rest):
            continue
        name = imported[first] + dot + rest
        try:
            pkgutil.resolve_name(name)
        except (AttributeError, ImportError):  # a pattern, such as load_NAME
            continue
        if isinstance(node, ast.Call):
            given = ["_" for value in node.args if not isinstance(value, ast.Starred)]
            given += sorted(f"{word.arg}=_" for word in node.keywords if word.arg)
            name += f"({', '.join(given)})"
        yield name


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else ROOT
    found = {use for code, prose in programs(root) for use in uses(code, prose)}
    found |= set(RECORD.read_text("utf-8").splitlines())
    called = {use.partition("(")[0] for use in found if "(" in use}
    RECORD.write_text("".join(f"{use}\n" for use in sorted(found - called)), "utf-8")
    record_release(root)
