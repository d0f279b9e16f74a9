"""A card names the cause of a wrong answer, on the student's own line, and gives nothing away."""

import ast
import os
import random
import signal
import threading

import numpy as np
import psutil
import pytest
from IPython.core.interactiveshell import InteractiveShell
from papers import compiled
from traitlets.config import Config

from autograder import Function, case
from autograder.cards import card, checked
from autograder.compare import Comparison
from autograder.diagnosis import edits, errors, isolation, results, slips
from autograder.diagnosis.program import program_behind
from autograder.diagnosis.search import search
from autograder.diagnosis.slip_words import SLIPS
from autograder.keys import Mark
from autograder.statements import copied
from autograder.values import encode


def spread(x, k):
    gaps = np.abs(x - x.mean())
    return gaps.sum() / k, gaps.max()


KEY = compiled(
    Function(
        spread,
        points=1,
        visible=[case(np.array([1.0, 2.0, 6.0]), 2)],
        draw=lambda rng: case(rng.normal(size=rng.integers(4, 9)), int(rng.integers(2, 9))),
    )
).released()
LOOP = """\
def spread(x, k):
    total, most = 0, 0
    for value in x:
        gap = abs(value - x.mean())
        total += gap
        most = max(most, gap)
    return total / k, most
"""


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """So that a busy machine does not cut a search short."""
    monkeypatch.setattr("autograder.cards.SEARCH_UNTIL", 30)


@pytest.fixture
def notebook():
    """Runs cells in IPython, and gives the namespace."""
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))

    def run(*cells):
        for cell in ("import numpy as np", *cells):
            shell.run_cell(cell, store_history=True).raise_error()
        return shell.user_ns

    yield run
    shell.reset()
    shell.restore_sys_module_state()
    shell.cleanup()
    InteractiveShell.clear_instance()


def related(expected, actual, *sizes):
    calls = [encode(((size,), {})) for size in sizes or range(len(expected))]
    outcomes = ([{"value": encode(value)} for value in side] for side in (expected, actual))
    return results.cause_of(calls, *outcomes, Comparison().same_outcome, ["n"])


VECTORS = [np.array(v) for v in ([0.5, 0.2, 0.3], [0.1, 0.6, 0.25, 0.05], [0.7, 0.1, 0.2])]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("sign", lambda v: -v),
        ("complement", lambda v: 1 - v),
        ("reversed", lambda v: v[::-1]),
        ("upside down", lambda v: 1 / v),
        ("percent", lambda v: 100 * v),
        ("not normalised", lambda v: v / v[0]),
        ("square or root", lambda v: v * v),
        ("one short", lambda v: v[:-1]),
        ("sorted", np.sort),
        ("off by one", lambda v: v + 1),
        ("always the same", lambda v: 0),
        ("no result", lambda v: None),
        ("wrong type", lambda v: str(v)),
        ("NaN or infinity", lambda v: np.where(v > 0.4, np.nan, v)),
        ("wrong in places", lambda v: np.r_[v[:-1], 9]),
    ],
)
def test_a_relation_is_named(name, damage):
    assert related(VECTORS, [damage(v) for v in VECTORS]).name == name


def test_a_relation_must_hold_on_every_case():
    assert related(VECTORS, [1 - VECTORS[0], 1 - VECTORS[1], VECTORS[2]]) is None
    assert related([1.5, 2.5, 4.0], [3.0, 2.5, 4.0]) is None


def test_parts_and_factors():
    pairs = [(0.25, 0.8), (0.5, 0.1), (0.9, 0.3)]
    assert related(pairs, [(b, a) for a, b in pairs]).name == "parts swapped"
    assert related(pairs, [(a, -b) for a, b in pairs]).text.startswith("The second part")
    assert "multiplied by `n`" in related([1.5, 2.5, 4.0], [4.5, 12.5, 28.0], 3, 5, 7).text


def test_a_hidden_value_is_found_by_repair():
    assert results.by_repair(25, lambda v: np.allclose(v, 0.25)).name == "percent"
    assert results.by_repair((2, 7), lambda v: list(v) == [7, 2]).name == "parts swapped"
    assert results.by_repair(0.5, lambda v: v in (2, 0.25)) is None  # unlike repairs work
    assert results.by_repair("text", lambda v: v == 3) is None


@pytest.mark.parametrize(
    ("line", "name", "fact"),
    [
        ("return totl", "unknown name", "Did you mean `total`?"),
        ("return x[len(x)]", "index out of range", "shape (3,)"),
        ("return x + x[1:]", "shapes do not fit", "(3,) and (2,)"),
        ("return np.maen(x)", "unknown name", "Did you mean `mean`?"),
        ("return x and k", "an array where one value is needed", "element by element"),
        ("return k / total", "division by zero", "`total` is 0"),
        ("raise TimeoutError('late')", "own check fails", "valid"),
        ("return np.random.default_rng(-k)", errors.OTHER, "ValueError"),
    ],
)
def test_an_error_is_put_into_words_on_its_line(notebook, line, name, fact):
    mark = checked(KEY, notebook(f"\n\ndef spread(x, k):\n    total = 0\n    {line}"))
    assert mark.cause_name == name
    assert f"line 5 in `spread`, `{line}`" in mark.cause and fact in mark.cause


@pytest.mark.parametrize(
    ("right", "slip", "name", "line"),
    [
        ("value - x", "value + x", "sign", 4),
        ("abs(value - x.mean())", "value - x.mean()", "absolute value", 4),
        ("total +=", "total =", "= or +=", 5),
        ("max(", "min(", "always the same", 6),
        ("    return", "        return", "return inside a loop", 7),
        ("return total / k, most", "print(total / k, most)", "no return", 7),
        ("in x:", "in x[1:]:", slips.ONE_LINE, 3),
    ],
)
def test_a_slip_is_found_and_not_mended(notebook, right, slip, name, line):
    code = LOOP.replace(right, slip)
    text = repr(card(KEY, mark := checked(KEY, notebook(code))))
    (cause,) = (each for each in text.splitlines() if each.startswith("  cause: "))
    assert mark.cause_name == name
    assert f"line {line} in `spread`, `{code.splitlines()[line - 1].strip()}`" in cause
    assert "return" in right or LOOP.splitlines()[line - 1].strip() not in text


def test_a_slip_in_a_helper_class_of_another_cell(notebook):
    helper = "class Gaps:\n    def of(self, x):\n        return np.abs(x - x.sum())"
    answer = "def spread(x, k):\n    g = Gaps().of(x)\n    return g.sum() / k, g.max()"
    assert "line 3 in `of`" in checked(KEY, notebook(helper, answer)).cause


def test_a_missing_return_is_claimed_only_when_it_is_missing(notebook):
    ended = checked(KEY, notebook("def spread(x, k):\n    a = k * x"))
    said = checked(KEY, notebook("def spread(x, k):\n    a = k * x\n    return None"))
    assert "return statement missing" in ended.cause
    assert "return statement" not in repr(card(KEY, said))


def test_an_unused_argument_is_named_and_no_line_is_guessed(notebook):
    mark = checked(KEY, notebook("def spread(x, k):\n    return x.var(), np.ptp(x)"))
    assert mark.cause == "Your function never uses its argument `k`."


MEDDLING = """\
def spread(x, k):
    calls.append(np.random.random() + random.random())
    print("working")
    if len(x) < 0:
        open("made", "w").close()
        log.write("edited")
        log.flush()
        np.ones(10**11)
    n = 0
    while n < 3:
        n += 1
    gaps = np.abs(x + x.mean())
    return gaps.sum() / k, gaps.max()
"""


def test_a_tree_is_copied_without_what_tracebacks_attach_to_it():
    tree = ast.parse("total = a + b")
    tree.body[0].parent = (n for n in ())  # which cannot be copied
    twin = copied(tree)
    assert ast.dump(twin, include_attributes=True) == ast.dump(tree, include_attributes=True)
    assert twin.body[0] is not tree.body[0] and not hasattr(twin.body[0], "parent")


def test_edits_leave_no_trace(notebook, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    namespace = notebook("import random\ncalls, log = [], open('log', 'w')", MEDDLING)
    states = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    capfd.readouterr()
    found = search(KEY.record(), namespace, 30, slips.ANY)["found"]
    namespace["log"].close()
    assert found[0]["places"][0][0] == 12
    assert states == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002
    assert namespace["calls"] == [] and capfd.readouterr() == ("", "")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("log", "")]


def test_the_search_works_without_fork(notebook, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(isolation, "CAN_FORK", False)
    code = MEDDLING.replace("log.", "str.").replace("10**11", "1")
    namespace = notebook("import random\ncalls = []", code)
    found = search(KEY.record(), namespace, 30, slips.ANY)["found"]
    assert found[0]["kind"] == "sign" and not namespace["calls"] and not os.listdir()


def endless():
    yield os.getpid()
    while True:
        pass


@pytest.mark.skipif(not isolation.CAN_FORK, reason="needs fork")
def test_a_deadline_or_an_interrupt_leaves_no_process():
    before = set(psutil.Process().children())
    assert not any(map(psutil.pid_exists, isolation.isolated(endless, 0.3)))
    main = threading.main_thread().ident
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Timer(0.3, signal.pthread_kill, (main, signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        isolation.isolated(endless, 30)
    assert set(psutil.Process().children()) <= before


def test_every_edit_has_words_and_is_undone(notebook):
    (definition,) = program_behind("spread", notebook(LOOP)).definitions
    before = ast.dump(definition.tree)
    everything = {"number", "vector", "matrix", "whole", "real", "flag", "collection", "text"}
    for edit in edits.edits_of(definition, dict.fromkeys(ast.walk(definition.tree), everything)):
        assert edit.kind in SLIPS
        with edit.applied():
            pass
    assert ast.dump(definition.tree) == before


@pytest.mark.parametrize(
    "found",
    [
        "text",
        [{"kind": "my own words", "cost": 1, "places": [[1, "f", "x"]]}],
        [{"kind": "sign", "cost": float("nan"), "places": [[1, "f", "x"]]}],
        [{"kind": "sign", "cost": 1, "places": [["1", None]]}, None, {"fact": "no return"}],
        [{"kind": "sign", "cost": 1, "places": [[n, "f", "x"]]} for n in range(1, 9)],
    ],
)
def test_a_malformed_or_undecided_reply_gives_no_cause(found):
    assert slips.with_findings(Mark("q1", "wrong", 0, ""), {"found": found}).cause == ""


def test_rival_edits_share_the_blame():
    found = [
        {"kind": k, "cost": 1, "places": [[n, "f", "x"]]} for n, k in ((2, "sign"), (4, "axis"))
    ]
    mark = slips.with_findings(Mark("q1", "wrong", 0, ""), {"found": found})
    assert mark.cause_name == slips.SOME_LINES and "line 2" in mark.cause and "line 4" in mark.cause
