"""What otter-grader makes of one cell: its solutions, and its tests with their points."""

import ast
import re
from collections.abc import Sequence
from typing import Any

import yaml

from autograder.importing.draft import BEGIN, END, Draft, Original, indent_of, parted, points_in
from autograder.importing.plain_python import plain_python
from autograder.keys.tests import Test
from autograder.source_cells import IN_ITS_PLACE
from autograder.submission import joined

SUFFIX = re.compile(r"\s*# ?SOLUTION\b( NO PROMPT)?.*$")
TARGET = re.compile(r"(?:[\w.]+(?:\[.*?\])*\s*,?\s*)+(?::[^=]+)?=(?!=)")
CONFIG = re.compile(
    r"(?is)\A[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)^[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*",
    re.MULTILINE,
)


def settings_in(text: str, cell: Original) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise cell.fault("its settings are not YAML of the form `name: value`")
    return settings


def without_ignored(cell: Original) -> str:
    lines = parted(cell, cell.text, "IGNORE")[0].split("\n")
    return "\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE"))


def with_solutions_marked(text: str, cell: Original) -> str:
    """Each run of solutions and prompts becomes one block, which holds what students get."""
    lines, solution, prompt, inside = list[str](), list[str](), list[str](), ""

    def close() -> None:
        if solution or prompt:
            indent = indent_of(next((line for line in solution + prompt if line.strip()), ""))
            shown = [
                f"{indent}{IN_ITS_PLACE} {line.removeprefix(indent)}".rstrip() for line in prompt
            ]
            is_usual = [line.strip() for line in prompt] in (["..."], ["return ..."])
            shown = [] if is_usual and not _is_open(lines) else shown or [indent + IN_ITS_PLACE]
            lines.extend([indent + BEGIN, *shown, *solution, indent + END])
        solution.clear()
        prompt.clear()

    for line in text.split("\n"):
        if found := re.search(r"# (BEGIN|END) (SOLUTION|PROMPT)( NO PROMPT)?\s*$", line):
            if inside != ("" if found[1] == "BEGIN" else found[2]):
                raise cell.fault(f"its {found[1]} {found[2]} is out of turn")
            inside = found[2] if found[1] == "BEGIN" else ""
            prompt += [f"{indent_of(line)}..."] * (inside == "SOLUTION" and not found[3])
        elif inside:
            (solution if inside == "SOLUTION" else prompt).append(SUFFIX.sub("", line))
        elif found := SUFFIX.search(line):
            solution.append(code := line[: found.start()])
            target = TARGET.match(code.lstrip())
            lead = f"{target[0]} " if target else "return " * code.lstrip().startswith("return ")
            prompt += [f"{indent_of(line)}{lead}...{',' * code.endswith(',')}"] * (not found[1])
        else:
            close()
            lines.append(line)
    if inside:
        raise cell.fault(f"BEGIN {inside} has no END {inside} in its cell")
    close()
    return "\n".join(lines)


def _is_open(lines: list[str]) -> bool:
    """Whether a bracket is, so that no statement can stand there."""
    code = "".join(line.partition("#")[0] for line in lines)
    return sum(map(code.count, "([{")) > sum(map(code.count, ")]}"))


def read_test(cell: Original, is_output_based: bool, draft: Draft) -> tuple[Test, Any]:
    """The test, and the points that it sets for itself, if it does."""
    first, _, rest = cell.text.partition("\n")
    hidden = first.lstrip().startswith("#") and bool(re.search(r"(?i)\bhidden\b", first))
    is_header = hidden or re.fullmatch(r"(?i)\W*test\W*", first)
    config, code = dict[str, Any](), rest if is_header else cell.text
    if found := CONFIG.match(cell.text):
        config, code = settings_in(found[1], cell), cell.text[found.end() :]
    if config.get("success_message"):
        draft.note(cell.number, "its success_message is not carried")
    test = Test(plain_python(code, cell.number, draft), hidden=bool(config.get("hidden", hidden)))
    test.hint = str(config.get("failure_message") or "")
    if test.hidden and test.hint:
        draft.note(cell.number, "a hidden test's failure_message is kept, and shown to nobody")
    try:
        body = ast.parse(test.code).body
    except SyntaxError:
        raise cell.fault("this test is not Python") from None
    if not is_output_based:
        test.code = _called(test.code, body, cell)
    elif (shown := _saved_output(cell)) or (body and isinstance(body[-1], ast.Expr)):
        test.shows = shown if shown or cell.record.get("execution_count") else ...
        if test.shows is ...:
            draft.note(
                cell.number, "it has no saved output, so it must show what the solution does"
            )
    return test, config.get("points")


def _saved_output(cell: Original) -> str:
    outputs = cell.record.get("outputs") or []
    texts = [joined(o.get("text")) + joined(o.get("data", {}).get("text/plain")) for o in outputs]
    return "".join(texts).rstrip("\n")


def _called(code: str, body: list[ast.stmt], cell: Original) -> str:
    """Otter calls the function with the notebook's variables that its parameters name."""
    if not body or not isinstance(function := body[0], ast.FunctionDef):
        raise cell.fault("with ok_format: false, a test must define a function")
    names = ["globals()" if each.arg == "env" else each.arg for each in function.args.args]
    definition = "\n".join(code.split("\n")[: function.end_lineno])
    return f"{definition}\n\n{function.name}({', '.join(names)})"


def shared_points(total: Any, own: Sequence[Any], cell: Original) -> list[float]:
    """Otter's rule: tests that name no points share what the question has left."""
    if isinstance(total, dict):
        total = points_in(total.get("each", 1), cell) * len(own)
    if isinstance(total, list):
        if len(total) != len(own):
            raise cell.fault(f"it lists {len(total)} points for {len(own)} tests")
        total, own = None, total
    named = [None if points is None else points_in(points, cell) for points in own]
    spent = sum(points or 0 for points in named)
    left = (0 if spent else 1) if total is None else points_in(total, cell) - spent
    if left < -1e-9:
        raise cell.fault("its tests have more points than the question")
    return [max(left, 0) / named.count(None) if points is None else points for points in named]
