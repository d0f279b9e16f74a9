"""Which libraries to import before a kernel is forked.

Importing them once saves a second for each notebook, but they make every fork twice as slow. So a
notebook that plainly uses only numpy comes from a process without them.
"""

import json
import re
import sys

from autograder.assignment import Assignment

LIGHT = ("numpy",)
HEAVY = ("numpy", "pandas", "scipy.sparse", "matplotlib.pyplot")
IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from +([\w.]+) +import|import +([\w., ]+))", re.MULTILINE)
PLAIN = sys.stdlib_module_names | {"numpy", "autograder"}


class Preload:
    def __init__(self, assignment: Assignment) -> None:
        starter = "\n".join(text for kind, text in assignment.starter if kind == "code")
        self.heavy = (*HEAVY, *_imports(starter))
        inputs = json.dumps([key.open_request() for key in assignment.automatic])
        self.is_plain = _is_plain(starter) and not re.search(r'{"(frame|series|sparse)"', inputs)

    def modules_for(self, code: str) -> tuple[str, ...]:
        return LIGHT if self.is_plain and _is_plain(code) else self.heavy


def _imports(code: str) -> list[str]:
    listed = [part for found in IMPORT.findall(code) for part in "".join(found).split(",")]
    return [part.split()[0] for part in listed if part.strip()]


def _is_plain(code: str) -> bool:
    packages = {name.partition(".")[0] for name in _imports(code)}
    return packages <= PLAIN and not re.search(
        r"%\w*(pylab|matplotlib|run|load)|import_|exec", code
    )
