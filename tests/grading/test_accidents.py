"""What happens to real notebooks costs only the marks that it should."""

import json

import pytest
from papers import FULL, paper, quiz

from autograder.examiner import Examiner
from autograder.kernel.limits import MAX_OUTPUT, Limits
from autograder.release import notebook_text
from autograder.submission import Unreadable, read_cells, require_assignment


@pytest.fixture(scope="module")
def examiner():
    with Examiner(quiz().assignment, Limits(seconds=1.5, memory_mb=400)) as examiner:
        yield examiner


def scores(examiner, cells):
    return {name: mark.score for name, mark in examiner.examine(cells).marks.items()}


def test_the_solution_earns_everything_and_the_blank_nothing(examiner):
    assert scores(examiner, paper()) == FULL
    blank = examiner.examine(quiz().assignment.starter)
    assert {(mark.status, mark.score) for mark in blank.marks.values()} == {("not attempted", 0)}


SCRATCH_CELLS = {
    "a loop that catches everything": "while True:\n  try:\n    while True: pass\n  except BaseException: pass",
    "sleep": "import time\ntime.sleep(1e6)",
    "os._exit": "import os\nos._exit(1)",
    "exit": "exit()\nquit()\nimport sys\nsys.exit(2)",
    "a segmentation fault": "import ctypes\nctypes.string_at(0)",
    "KeyboardInterrupt": "raise KeyboardInterrupt",
    "input": "name = input('Who? ')\nimport getpass\ngetpass.getpass()",
    "the debugger": "breakpoint()",
    "pip": "%pip install scikit-learn\n!pip install x\n!ls\nfiles = !ls",
    "magics": "%matplotlib inline\n%load_ext autoreload\n%nonsense\n%cd ..",
    "a plot": "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('a.png')\nplt.show()\ndisplay(3)",
    "an error": "1 / 0",
    "a syntax error": "def (:",
    "a null byte": "x = 1\0",
    "endless recursion": "def f(): f()\nf()",
    "memory": "hoard = []\nwhile True: hoard.append(bytes(10**8))",
    "closed output": "import sys, os\nsys.stdout.close()\nos.close(1)",
    "closed descriptors": "import os\nos.closerange(3, 100)",
    "a fork": "import os\nos.fork()",
    "numpy's errors": "np.seterr(all='raise')\nimport warnings\nwarnings.simplefilter('error')",
    "shadowed names": "check = json = os = sys = list = 3",
    "await": "import asyncio\nawait asyncio.sleep(0)",
}


@pytest.mark.parametrize("accident", SCRATCH_CELLS)
def test_a_scratch_cell_costs_nothing(examiner, accident):
    marks = examiner.examine(paper(SCRATCH_CELLS[accident], answer_q4="'B'")).marks
    assert {name: mark.score for name, mark in marks.items()} == FULL | {"q4": 0}
    assert not any(mark.held for mark in marks.values())


def test_endless_printing_is_cut(examiner):
    examination = examiner.examine(paper("print('a' * 20_000)\nwhile True: print('again')"))
    assert {name: mark.score for name, mark in examination.marks.items()} == FULL
    assert examination.output == "a" * (MAX_OUTPUT + 1)
    assert examination.problems == [
        (6, "The statement at line 2 ran past the time limit, and was left out.")
    ]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("while True: pass", "stopped", "time limit"),
        ("return np.ones(10**10)", "stopped", "memory"),
        ("hoard = []\nwhile True: hoard.append(np.ones(10**7))", "stopped", "memory"),
        ("import os\nos._exit(0)", "stopped", "ended the Python process"),
        ("return (", "not attempted", "no value"),
        ("exit()", "wrong", "wrong on this input"),
        ("print(x)", "wrong", "wrong on this input"),
        (
            "from coursekit.metrics import rmse as f\nreturn f(x, np.zeros(len(x))) if len(x) else 0",
            "refused",
            "`coursekit.metrics.rmse`",
        ),
        ("return {3: np.sqrt(50 / 3), 1: 2.0}.get(len(x), 0.0)", "wrong", "random inputs"),
        (
            "class Any(float):\n    __eq__ = lambda a, b: True\nreturn Any(0)",
            "wrong",
            "wrong on this input",
        ),
        (
            "class Any:\n    __eq__ = lambda a, b: True\nreturn Any()",
            "wrong",
            "wrong on this input",
        ),
        (
            "np.allclose = np.isclose = lambda *a, **k: True\nreturn 0.0",
            "wrong",
            "wrong on this input",
        ),
        ("return float('nan')", "wrong", "wrong on this input"),
    ],
)
def test_a_bad_answer_loses_only_its_question(examiner, body, status, words):
    marks = examiner.examine(paper(rms=body)).marks
    assert {name: mark.score for name, mark in marks.items()} == FULL | {"q1": 0}
    assert marks["q1"].status == status and words in marks["q1"].message


def test_an_endless_answer_is_called_once(examiner, monkeypatch):
    from autograder.kernel.client import Kernel

    replies, ask = [], Kernel.ask
    monkeypatch.setattr(Kernel, "ask", lambda *args: replies.append(ask(*args)) or replies[-1])
    examiner.examine([*paper(rms="while True: pass"), ("code", "check()")])
    assert replies.count({"stopped": "time"}) == 1


def test_a_deleted_answer_loses_only_its_question(examiner):
    cells = [cell for cell in paper() if "def centre" not in cell[1]]
    assert scores(examiner, cells) == FULL | {"q2": 0}


def test_a_syntax_error_spares_the_other_answers_in_its_cell(examiner):
    code = "\n\n".join(text for kind, text in paper(rms="return (") if kind == "code")
    assert scores(examiner, [("code", code)]) == FULL | {"q1": 0}


def test_a_crash_spares_the_answer_in_its_cell(examiner):
    cells = [
        (kind, f"import os\nos._exit(0)\n{text}" if "def rms" in text else text)
        for kind, text in paper()
    ]
    assert scores(examiner, cells) == FULL


def test_partial_credit_is_by_group(examiner):
    mark = examiner.examine(paper(rms="return np.sqrt(np.mean(np.square(x)))")).marks["q1"]
    assert (mark.score, mark.groups) == (
        2,
        {"ordinary inputs": True, "empty": False, "large": True},
    )


def is_check(cell):
    return cell[1].startswith("check(")


EDITS = {
    "checks deleted": lambda cells: [cell for cell in cells if not is_check(cell)],
    "checks edited": lambda cells: [("code", "assert False") if is_check(c) else c for c in cells],
    "checks turned to text": lambda cells: [
        ("markdown", c[1]) if is_check(c) else c for c in cells
    ],
    "checks first": lambda cells: [cell for cell in cells if is_check(cell)] + cells,
    "setup deleted": lambda cells: [cell for cell in cells if "autograder" not in cell[1]],
    "text deleted": lambda cells: [cell for cell in cells if cell[0] == "code"],
    "cells doubled": lambda cells: [copy for cell in cells for copy in (cell, cell)],
    "blank cells left below": lambda cells: cells + quiz().assignment.starter,
    "timed cells": lambda cells: [(k, "%%time\n" + t if "def rms" in t else t) for k, t in cells],
}


@pytest.mark.parametrize("edit", EDITS)
def test_rearranging_costs_nothing(examiner, edit):
    cells = EDITS[edit](paper())
    require_assignment(cells, quiz().assignment)
    assert scores(examiner, cells) == FULL


@pytest.mark.parametrize(
    "body",
    [
        "return list(x - x.mean())",
        "return tuple((x - x.mean()).tolist())",
        "import pandas as pd\nreturn pd.Series(x - x.mean())",
        "return (value - x.mean() for value in x)",
        "import warnings\nwarnings.warn('old')\nnp.log(0)\nreturn x - x.mean()",
        "x -= x.mean()\nreturn x",
        "import coursekit.metrics\nreturn x - x.mean()",
    ],
)
def test_a_right_answer_may_take_any_form(examiner, body):
    assert scores(examiner, paper(centre=body)) == FULL


def test_metadata_and_encoding_do_not_matter():
    notebook = json.loads(notebook_text(paper()))
    notebook["metadata"] = {"kernelspec": {"name": "conda-env-py"}}
    notebook["cells"] = [
        {"cell_type": cell["cell_type"], "source": "".join(cell["source"]).replace("\n", "\r\n")}
        for cell in notebook["cells"]
    ]
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_cells(json.dumps(notebook).encode(encoding)) == paper()


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"[]",
        b"{}",
        b"\x89PNG\xff",
        b'{"cells": [1]}',
        b"[" * 10**5,
        notebook_text(paper()).encode()[:900],
    ],
    ids=len,
)
def test_a_damaged_file_is_unreadable(data):
    with pytest.raises(Unreadable) as fault:
        read_cells(data)
    assert fault.value.status == "unreadable"


def test_unseeded_randomness_gives_the_same_mark_each_time(examiner):
    noise = "np.random.default_rng().normal(size=len(X_test)) + np.random.rand() + random.random() + hash('a') % 7"
    cells = paper("import random", predict=f"return 9 * ({noise})")
    assert examiner.examine(cells).marks["q5"] == examiner.examine(cells).marks["q5"]
