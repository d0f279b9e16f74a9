"""Write out nbgrader's AUTOTEST lines, by the course's templates and the solution's values."""

import contextlib
import io
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import jinja2
import yaml
from IPython.display import display

from autograder.errors import GraderError
from autograder.importing.draft import Asking, Draft
from autograder.importing.from_nbgrader import AUTOTEST
from autograder.storage import digest

FILE = "autotests.yml"
PLAIN = {
    "setup": "from hashlib import sha256",
    "hash": 'sha256(({{snippet}} + "{{salt}}").encode()).hexdigest()',
    "normalize": "str({{snippet}})",
    "check": 'assert {{snippet}} == "{{value}}", "{{message}}"',
    "templates": {"default": [{"test": "{{snippet}}", "fail": "{{snippet}} is not right"}]},
}


def expand_autotests(draft: Draft, folder: Path) -> None:
    asking = [q for q in draft.questions if any(AUTOTEST.search(test.code) for test in q.tests)]
    if not asking:
        return
    places = [place / FILE for place in [folder, *folder.parents[:2]] if (place / FILE).is_file()]
    if not places:
        draft.note(asking[0].number, f"{FILE} was not found, so AUTOTESTs compare values as text")
    rules = _rules(places[0]) if places else PLAIN
    namespace: dict[str, Any] = {"__name__": "__source__", "display": display}
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        mock.patch.dict("os.environ", MPLBACKEND="agg"),
        mock.patch.object(sys, "path", [str(folder), *sys.path]),
    ):
        for piece in draft.pieces[: draft.pieces.index(asking[-1]) + 1]:
            try:
                if isinstance(piece, Asking):
                    for test in piece.tests:
                        test.code = _expanded(test.code, rules, namespace)
                elif piece.kind == "code":
                    exec(piece.text, namespace)
            except Exception as error:
                raise GraderError(
                    f"cell {piece.number}: AUTOTEST needs the solution's values, and this cell "
                    f"fails with {type(error).__name__}: {' '.join(str(error).split())}"
                ) from None


def _rules(path: Path) -> dict[str, Any]:
    with contextlib.suppress(yaml.YAMLError, AttributeError, TypeError, UnicodeError):
        kernels = yaml.safe_load(path.read_text(encoding="utf-8"))
        rules = kernels.get("python3") or kernels.get("python")
        if all(name in rules for name in ("normalize", "check", "templates")):
            return dict(rules)
    raise GraderError(f"{path} has no templates for Python that can be read")


def _expanded(code: str, rules: dict[str, Any], namespace: dict[str, Any]) -> str:
    """It runs the test too."""
    setup = rules.get("setup") or ""
    is_needed = setup and AUTOTEST.search(code) and ("HASHED" in code or "hashlib" not in setup)
    lines, waiting = [setup] * bool(is_needed), [setup]
    for line in code.split("\n"):
        if not (found := AUTOTEST.match(line)):
            lines.append(line)
            waiting.append(line)
            continue
        exec("\n".join(waiting), namespace)
        waiting = []
        for snippet in filter(None, map(str.strip, found[3].split(";"))):
            lines += _asserts(snippet, "HASHED" in found[2], rules, namespace)
    exec("\n".join(waiting), namespace)
    return "\n".join(lines)


def _asserts(snippet: str, is_hashed: bool, rules: Any, namespace: dict[str, Any]) -> list[str]:
    def filled(template: str, snippet: str, **more: str) -> str:
        return jinja2.Template(template).render(snippet=snippet, **more)

    kind = eval(filled(rules.get("dispatch", "type({{snippet}})"), snippet), namespace)
    name = f"{kind.__module__}.{kind.__name__}" if isinstance(kind, type) else str(kind)
    lines = []
    # pandas 3 names its classes by another module than templates do.
    by_class = partial(re.sub, r"^builtins\.|(?<=\.)(\w+\.)+", "")
    templates = {by_class(known): tests for known, tests in rules["templates"].items()}
    for template in templates.get(by_class(name), templates["default"]):
        found = filled(rules["normalize"], filled(template["test"], snippet))
        if is_hashed:
            found = filled(rules["hash"], found, salt=digest(found)[:6])
        value, message = str(eval(found, namespace)), filled(template["fail"], snippet)
        lines.append(filled(rules["check"], found, value=_quoted(value), message=_quoted(message)))
    return lines


def _quoted(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n").replace('"', '\\"')
