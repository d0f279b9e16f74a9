"""The source that the author's guide makes, and answers to it."""

import contextlib
import io
import json
import re
import tempfile
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt

from autograder.answers import collect
from autograder.cards import checked
from autograder.source import load_source

PAGE = Path(__file__).parents[1] / "docs" / "authors.md"
TEXT = "\n".join(re.findall(r"^```python\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M))
OPENING = TEXT[: TEXT.index("# %% [markdown]\n# ## q1")]
OPENING += '# %% tags=["grader"]\nfrom autograder import *\n'
_folder = tempfile.TemporaryDirectory()


@cache
def source_from(text, name="guide"):
    path = Path(tempfile.mkdtemp(dir=_folder.name)) / f"{name}.py"
    path.write_text(text, encoding="utf-8")
    return load_source(path)


def guide():
    return source_from(TEXT)


def asking(solution, question, given=""):
    """A source whose q1 has this solution at the top level of its cell."""
    return source_from(
        f"{OPENING}# %% [markdown]\n# ## q1. Title\n# It has `age` and `twice`.\n"
        f"# %%\nimport pandas as pd\n{given}\n"
        f'# BEGIN SOLUTION\n{solution}\n# END SOLUTION\n# %% tags=["grader"]\n{question}\n'
    )


def answered(source, **answers):
    """The solved cells, with more code just before the check of each question that is named."""
    cells = list(source.solved)
    for name, code in answers.items():
        cells.insert(cells.index(("code", f'check("{name}")')), ("code", code))
    return cells


def marks(source, name, code=""):
    """What `check` says of a question, and what it earns, when this code follows the solution."""
    (key,) = (key for key in source.assignment.keys if key.name == name)
    namespace = {"__name__": "__main__", "student_id": "student-01"}
    with contextlib.redirect_stdout(io.StringIO()):
        for kind, text in source.solved[: source.solved.index(("code", f'check("{name}")'))]:
            if kind == "code" and not re.search(r"\b(check|my_numbers|practice_data)\b", text):
                exec(text, namespace)
        exec(code, namespace)
        replies = [r and collect(r, namespace) for r in (key.open_request(), key.secret_request())]
        seen = checked(key.released(), namespace)
    plt.close("all")
    return seen, key.mark(*json.loads(json.dumps([reply or {} for reply in replies])))
