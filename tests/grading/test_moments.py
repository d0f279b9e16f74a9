"""An answer is judged in the state that its check saw, in a shell that behaves as ipykernel."""

import os
import sys

import numpy as np
import pytest
from papers import (
    FULL,
    QUIZ,
    after,
    compiled,
    coursekit,
    grades,
    paper,
    quiz,
    save,
    scores_of,
    unchecked,
)

from autograder import Function, case
from autograder.examiner import Examiner
from autograder.kernel.limits import Limits
from autograder.keys.base import mark_here
from autograder.source import load_source
from coursekit.course import SOURCES

RMS = "def rms(x):\n    return np.sqrt(np.mean(np.square(x))) if len(x) else 0.0"
NO_EDGE = "return np.sqrt(np.mean(np.square(x)))"
HELPER = RMS.replace("rms", "helper")
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs fork")


@pytest.fixture(scope="module")
def examiner():
    with Examiner(quiz().assignment, Limits(seconds=20)) as examiner:
        yield examiner


def scores(examiner, cells):
    return scores_of(examiner.examine(cells))


@pytest.mark.parametrize("checks", [list, unchecked], ids=["checked", "checks deleted"])
@pytest.mark.parametrize(
    "later",
    [
        "np = 10 * 0.3",
        "def helper(x):\n    return 0",
        "rms = rms([1, 2])",
        "def rms(a, b):\n    return a",
        "def rms(x):\n    pass",
        "def rms(x):\n    # mine\n    raise NotImplementedError('to do')\nanswer_q3=None\nanswer_q4 = ''",
        "student_id = 'someone else'",
        "del rms, centre, answer_q3",
        "%reset -f",
        "table.clear()",
        "wipe()",
        "np.hanning = None",
        "open('scale', 'w').write('5')",
        "import os\nos.remove('scale')",
    ],
)
@pytest.mark.parametrize("quick", [0, 99], ids=["forks", "replays"])
def test_a_later_cell_cannot_spoil_an_answer(examiner, checks, later, quick, monkeypatch):
    monkeypatch.setattr("autograder.sitting.QUICK", quick)
    before = f"{HELPER}\ntable = {{'one': 1}}\ndef wipe():\n    table.clear()\n!echo 1 > scale"
    cells = paper(
        before,
        rms="return helper(x) * table['one'] * int(open('scale').read()) if len(x) else np.hanning(0).sum()",
    )
    assert scores(examiner, [*checks(cells), ("code", later)]) == FULL


@pytest.mark.parametrize(
    ("first", "below"),
    [
        ("raise NotImplementedError", [RMS]),
        ("return 0", [RMS]),
        ("return 0", [RMS, "np = 3"]),
        (NO_EDGE, [RMS]),  # solved already, but not on the hidden cases
        ("return helper(x)", [HELPER, "np = 3"]),
        (f"{NO_EDGE} if len(x) else nothing()", ["def nothing():\n    return 0.0", "np = 3"]),
        ("return table['f'](x)", ["table = {}", f"{HELPER}\ntable['f'] = helper", "table = 0"]),
        ("import late\nreturn late.rms(x)", [f"%%writefile late.py\nimport numpy as np\n{RMS}"]),
    ],
)
def test_an_answer_written_or_completed_further_down_counts(examiner, first, below):
    assert scores(examiner, paper(rms=first) + [("code", text) for text in below]) == FULL


def test_what_the_last_check_saw_counts(examiner):
    wrong = "def rms(x):\n    return 1"
    assert scores(examiner, [*paper(), ("code", wrong)]) == FULL
    assert scores(examiner, [*paper(), ("code", wrong), ("code", "check()")]) == FULL | {"q1": 0}
    assert scores(examiner, [*unchecked(paper()), ("code", wrong)]) == FULL | {"q1": 0}


def test_trying_every_option_earns_nothing(examiner):
    tries = [("code", f"answer_q4 = {letters!r}") for letters in ("A", "AC", "BC")]
    assert scores(examiner, paper(answer_q4="'B'") + tries) == FULL | {"q4": 0}


def test_a_blank_copy_above_the_check_costs_nothing(examiner):
    cells = after(
        paper(), "def rms", "def rms( x ):\n  raise NotImplementedError", "student_id = ''"
    )
    assert scores(examiner, cells) == FULL


def test_the_feedback_shows_the_cell_that_counted(examiner):
    cells = [*paper(), ("code", "rms = rms([1])")]
    assert cells[examiner.examine(cells).defined_in["q1"] - 1][1].startswith("def rms")
    for again in ("def rms(x):\n    return 0", "def rms(x, y):\n    return x"):
        cells = [*paper(), ("code", again), ("code", "check()")]
        assert cells[examiner.examine(cells).defined_in["q1"] - 1][1] == again


def test_there_is_one_random_stream(examiner):
    draw = "print(np.random.normal(), random.random(), np.random.default_rng().random())"
    cells = after(paper("import random"), 'check("q1")', draw, draw)
    first, second = (line.split() for line in examiner.examine(cells).output.splitlines())
    assert [float(first[0]), float(second[0])] == list(np.random.RandomState(0).normal(size=2))
    assert len({*first, *second}) == 6


@pytest.mark.parametrize(
    "magic",
    ["", "%%time\n", "%%capture\n", "\n%%capture out\n", "%%prun -q\n", "%%capture\n%%time\n"],
)
@pytest.mark.parametrize("slip", ["1 / 0", "return 3", "import os; os._exit(0)"])
def test_a_failing_statement_loses_only_itself(examiner, magic, slip):
    cells = [(k, f"{magic}{slip}\n{t}" if "def rms" in t else t) for k, t in paper()]
    assert scores(examiner, cells) == FULL


def test_what_jupyter_would_not_reach_does_no_harm(examiner):
    assert scores(examiner, paper("raise SystemExit\nnp = None", answer_q4="'B'")) == FULL | {
        "q4": 0
    }


MAPS = {
    "ThreadPool": "from multiprocessing.pool import ThreadPool\nwith ThreadPool(4) as pool:\n    return pool.map(square, x)",
    "many threads": "with futures.ThreadPoolExecutor(64) as pool:\n    list(pool.map(time.sleep, [0.01] * 64))\n    return list(pool.map(square, x))",
    "Pool": "with mp.Pool() as pool:\n    return pool.map(square, x)",
    "ProcessPoolExecutor": "with futures.ProcessPoolExecutor() as pool:\n    return list(pool.map(square, x))",
    "Queue": "q = mp.Queue()\np = mp.Process(target=lambda: q.put([v * v for v in x]))\np.start()\nout = q.get()\np.join()\nreturn out",
    "Array": "out = mp.Array('d', len(x))\ndef fill():\n    out[:] = [v * v for v in x]\np = mp.Process(target=fill)\np.start()\np.join()\nreturn out[:]",
    "Manager": "with mp.Manager() as m:\n    out = m.list()\n    p = mp.Process(target=lambda: out.extend([v * v for v in x]))\n    p.start()\n    p.join()\n    return list(out)",
    "terminate": "p = mp.Process(target=time.sleep, args=[99])\np.start()\np.terminate()\np.join()\nreturn [v * v for v in x]",
    "a lasting spawned Pool": "global pool\npool = globals().get('pool') or mp.get_context('spawn').Pool(1)\nreturn pool.starmap(pow, [(float(v), 2) for v in x])",
    "joblib": "from joblib import Parallel, delayed\nreturn Parallel(n_jobs=-1)(delayed(square)(v) for v in x)",
}  # fmt: skip


@linux
@pytest.mark.parametrize("how", MAPS)
def test_threads_and_processes_work(examiner, how):
    body = MAPS[how].replace("\n", "\n    ")
    before = (
        "import time, multiprocessing as mp\nfrom concurrent import futures\n"
        f"def square(v):\n    return v * v\ndef squares(x):\n    {body}"
    )
    cells = paper(before, rms="return np.sqrt(np.mean(squares(x))) if len(x) else 0.0")
    examination = examiner.examine(cells)
    assert scores_of(examination) == FULL, examination


@linux
@pytest.mark.parametrize("worker", ["threading.Thread", "multiprocessing.Process"])
def test_a_busy_machine_changes_no_mark(tmp_path, worker):
    work = (
        "import threading, multiprocessing, time\ndef work():\n"
        "    while time.thread_time() < 0.4: pass\n"
        f"worker = {worker}(target=work)\nworker.start()\nanswer = worker.join() or 'AC'"
    )
    for n in range(10):
        save(tmp_path / "in" / f"s{n}.ipynb", paper(work, answer_q4="answer"))
    one_core = {min(os.sched_getaffinity(0))}
    options = ["--out", tmp_path / "out", "--timeout", 2, "--jobs", 10]
    coursekit(
        "grade",
        QUIZ,
        tmp_path / "in",
        *options,
        preexec_fn=lambda: os.sched_setaffinity(0, one_core),
    )
    assert [row["auto_score"] for row in grades(tmp_path / "out").values()] == ["9"] * 10


def test_an_input_that_crashes_costs_only_its_group(examiner):
    mark = examiner.examine(paper(rms=f"import os\nlen(x) or os._exit(0)\n{NO_EDGE}")).marks["q1"]
    assert (mark.score, mark.held, mark.groups["empty"]) == (2, "", False)


def test_single_precision_that_passes_check_passes_grading():
    source = load_source(SOURCES / "07_rare_classes.py")
    key, solution = source.assignment.keys[4], source.questions["q5"].solution

    def single(X, y, w, alpha):
        return solution(X.astype("f4"), y, w.astype("f4"), np.float32(alpha))

    for answer in (single, lambda *args: single(*args).tolist()):
        assert mark_here(key.released(), answer).status == mark_here(key, answer).status == "solved"


def test_an_exact_answer_gets_no_room_for_rounding():
    def double(x):
        return 2 * x

    hidden = {"large": [case(1000.5)]}
    question = Function(
        double, points=2, visible=[case(1.5)], hidden=hidden, draw=lambda rng: case(rng.random())
    )
    key = compiled(question)
    assert mark_here(key, lambda x: 2 * x + 0.01 * (x > 100)).score == 1
    assert mark_here(key, lambda x: np.float32(2 * x) + 5 * (x > 100)).score == 1
