"""A source is a Python file, so IPython's own syntax has to go."""

import ast
import re
from contextlib import suppress

from autograder.importing.draft import Draft, indent_of
from autograder.importing.nose import without_nose

WRAPPER = re.compile(r"\s*%%(time|timeit|capture|prun)\b")
TIMED = re.compile(r"^(\s*(?:[\w, ]+= *)?)%time +")
MAGIC = re.compile(r"\s*([\w, ]+= *)?(%[a-z]|![^=]|\?+[\w.]+$)|\s*[\w.]+\?+\s*$")
NEEDLESS = re.compile(r"\s*%matplotlib +inline\b")


def plain_python(code: str, number: int, draft: Draft) -> str:
    if (plain := without_nose(code)) != code:
        draft.note(number, "nose does not run on a current Python, so unittest's asserts stand in")
    if _fault_in(plain) is None:
        return plain
    lines = plain.split("\n")
    magic = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    if lines[magic].lstrip().startswith("%%") and not WRAPPER.match(lines[magic]):
        draft.note(number, f"`{lines[magic].split()[0]}` cannot be carried; the cell is a comment")
        return "\n".join(  # the markers must stay markers
            line.lstrip() if line.lstrip()[:1] == "#" else f"#   {line}".rstrip() for line in lines
        )
    for index, line in enumerate(lines):
        above = _fault_in("\n".join(lines[:index])) or ""
        if "never closed" in above or "unterminated" in above:  # inside brackets or a string
            continue
        if WRAPPER.match(line) or TIMED.match(line):
            lines[index] = TIMED.sub(r"\1", line) if TIMED.match(line) else ""
            draft.note(
                number, f"`{re.findall(r'%+[a-z]+', line)[0]}` is left out; its code is kept"
            )
        elif MAGIC.match(line):
            indent = indent_of(line)
            lines[index] = f"{indent}{'pass  ' * bool(indent)}# {line.strip()}"
            needless = "; Jupyter does not need it" * bool(NEEDLESS.match(line))
            draft.note(number, f"`{line.strip()[:60]}` is now a comment{needless}")
    if fault := _fault_in(plain := "\n".join(lines)):
        draft.note(number, f"it is not Python ({fault}); mend it in the source")
    return plain


def _fault_in(code: str) -> str | None:
    try:
        with suppress(RecursionError):
            ast.parse(code)
    except (SyntaxError, ValueError) as error:
        return str(getattr(error, "msg", error))
    return None
