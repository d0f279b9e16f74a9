"""A seeded generator of notebooks for the `coursekit new` template, with the habits of real students.

It does not know which answers come out right. A real kernel says that.
"""

import random
from dataclasses import dataclass, field

QUESTIONS = ["q1", "q2", "q3", "q4"]
GUARD = "    if len(x) == 0:\n        raise ValueError('empty')\n"
SPREAD = "def spread(x):\n" + GUARD
PREDICT = "def predict(X_train, y_train, X_test):\n"


@dataclass
class Cell:
    text: str
    probe: bool = False  # run only in the real kernel, to see what `check` would say here


@dataclass
class Paper:
    cells: list[Cell] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    habits: list[str] = field(default_factory=list)


def spread_styles(root):
    """Ways to write q1. `root` is 0.5 in a right answer. Each is a list of cells."""
    body = f"np.mean((np.asarray(x) - np.mean(x)) ** 2) ** {root}"
    plain = f"{SPREAD}    return {body}"
    module = f"import numpy as np\n\n{plain}\n"
    squares = "def square(v):\n    return v * v"
    mapped = (
        SPREAD
        + "    gaps = list(np.asarray(x) - np.mean(x))\n{}\n    return np.mean(parts) ** "
        + str(root)
    )
    return {
        "plain": [plain],
        "helper": [f"def helper(x):\n    return {body}", f"{SPREAD}    return helper(x)"],
        "a global": [f"power = {root}", plain.replace(f") ** {root}", ") ** power")],
        "a mutable global": ["settings = {}", f"settings['root'] = {root}", plain.replace(f") ** {root}", ") ** settings['root']")],
        "a class": [f"class Stats:\n    def of(self, x):\n        return {body}\n\nstats = Stats()", f"{SPREAD}    return stats.of(x)"],
        "%%time": [f"%%time\n{plain}"],
        "%%capture": [f"%%capture\nprint('working')\n{plain}"],
        "%%timeit": [f"%%timeit -n1 -r1\n{plain}"],
        "%pylab": ["%pylab inline", f"{SPREAD}    return mean((asarray(x) - mean(x)) ** 2) ** {root}"],
        "__future__": ["from __future__ import annotations", plain.replace("(x):", "(x: Sequence[float]) -> Real:", 1)],
        "%%writefile": [f"%%writefile written.py\n{module}", "from written import spread"],
        "%run": [f"%%writefile script.py\n{module}", "%run script.py"],
        "own module": ["import helpers", f"def spread(x):\n    return helpers.spread(x) ** {2 * root}"],
        "own data": [f"!echo {root} > root.txt", plain.replace(f") ** {root}", ") ** float(open('root.txt').read())")],
        "%env": [f"%env ROOT={root}", "import os\n" + plain.replace(f") ** {root}", ") ** float(os.environ['ROOT'])")],
        "a thread": [squares, mapped.format("    import threading\n    parts = []\n    worker = threading.Thread(target=lambda: parts.extend(map(square, gaps)))\n    worker.start()\n    worker.join()")],
        "ThreadPool": [squares, mapped.format("    from multiprocessing.pool import ThreadPool\n    with ThreadPool(3) as pool:\n        parts = pool.map(square, gaps)")],
        "a lasting executor": [squares + "\nfrom concurrent.futures import ThreadPoolExecutor\nworkers = ThreadPoolExecutor(2)\nworkers.submit(square, 2).result()", mapped.format("    parts = list(workers.map(square, gaps))")],
        "a lasting Pool": [squares, "import multiprocessing\nprocesses = multiprocessing.get_context('fork').Pool(2)", mapped.format("    parts = processes.map(square, gaps)")],
        "Pool": [squares, mapped.format("    import multiprocessing\n    with multiprocessing.get_context('fork').Pool(2) as pool:\n        parts = pool.map(square, gaps)")],
        "random order": [f"{SPREAD}    x = np.random.permutation(x)\n    return {body}"],
        "a cache": ["from functools import lru_cache\n\n@lru_cache\ndef cached(x):\n" + f"    return {body}", f"{SPREAD}    return cached(tuple(x))"],
        "a total never reset": ["gaps = []", f"{SPREAD}    gaps.extend(np.asarray(x) - np.mean(x))\n    return np.mean(np.square(gaps)) ** {root}"],
        "single precision": [f"{SPREAD}    x = np.float32(x)\n    return {body}"],
    }  # fmt: skip


def number_styles(slip):
    given = "n, average, extra = my_numbers('q2').values()"
    value = f"(n * average + extra) / (n + 1) + {slip}"
    return {
        "plain": [f"{given}\nanswer_q2 = {value}"],
        "_": [f"{given}\n{value}", "answer_q2 = _"],
        "__": [f"{given}\n{value}", "'something else'", "answer_q2 = __"],
        "Out": [f"{given}\n{value}", "answer_q2 = Out[len(In) - 2]"],
        "In": [given, value, "answer_q2 = eval(In[-2])"],
        "in steps": [f"{given}\nanswer_q2 = n * average + extra", f"answer_q2 /= n + 1\nanswer_q2 += {slip}"],
        "%time": [given, f"%time answer_q2 = {value}"],
        "two draws": ["import numpy.random as draws\nfirst = draws.normal()", "second = draws.normal()", f"{given}\nanswer_q2 = {value} + (first == second)"],
        "await": [f"import asyncio\n{given}", f"answer_q2 = await asyncio.sleep(0, {value})"],
        "a running loop": [f"import asyncio\n{given}", f"answer_q2 = {value} if asyncio.get_event_loop().is_running() else 0"],
        "a closed figure": ["import matplotlib.pyplot as plt\nplt.plot([1, 2])", f"{given}\nanswer_q2 = {value} + len(plt.get_fignums())"],
    }  # fmt: skip


def choice_styles(letter):
    return {
        "plain": [f"answer_q3 = {letter!r}"],
        "a list": ["answer_q3 = []", f"answer_q3.append({letter!r})"],
        "numpy's stream": ["import numpy.random as draws\nanswer_q3 = 'ABC'[draws.randint(3)]"],
        "Python's stream": ["import random as chance\nanswer_q3 = chance.choice('ABC')"],
        "a command": [f"lines = !echo {letter}", "answer_q3 = lines[0]"],
    }


def challenge_styles(degree):
    fit = "    return np.polyval(np.polyfit(X_train[:, 0], y_train, {}), X_test[:, 0])"
    return {
        "plain": [PREDICT + fit.format(degree)],
        "a global": [f"degree = {degree}", PREDICT + fit.format("degree")],
        "tuned above": [f"errors = {{d: abs(d - {degree}) for d in range(4)}}\nbest = min(errors, key=errors.get)", PREDICT + fit.format("best")],
        "a lambda": ["predict = lambda X_train, y_train, X_test: " + fit.format(degree)[11:]],
    }  # fmt: skip


# Some of these spoil an answer if they come before its check. None mends one.
SCRATCH = {
    "np reused": "n, p = 10, 0.3\nnp = n * p",
    "helper reused": "def helper(x):\n    return 0",
    "the answer's name reused": "spread = spread([1, 2])",
    "the name redefined for another use": "def spread(low, high):\n    return high - low",
    "a global reused": "for power in [3, 4]:\n    degree = best = 0",
    "a global changed": "settings['root'] = 3",
    "deleted": "del predict",
    "the id reused": "for student_id in ['a', 'b']:\n    pass",
    "a file overwritten": "!echo 7 > root.txt",
    "a builtin reused": "len = 3",
    "a module patched": "import helpers\nhelpers.spread = max",
    "a trial call": "print(spread([1, 2, 6]))",
    "draws": "import numpy.random as draws, random as chance\ndraws.normal(size=3), chance.random()",
    "a plot": "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.hist([1, 2, 2]);",
    "an error": "1 / 0",
    "old code switched off": "raise SystemExit\nnp = None\nanswer_q3 = 'C'",
    "a broken draft": "def spread(x):\n    return 0\n\ndef predict(:",
    "an error under a magic": "%%time\nundefined\nanswer_q2 = -1",
    "%%script false": "%%script false --no-raise-error\nanswer_q3 = 'A'",
    "autoreload": "%load_ext autoreload\n%autoreload 2",
    "a background thread": "import threading, time\nthreading.Thread(target=time.sleep, args=[60], daemon=True).start()",
    "warnings as errors": "import warnings\nwarnings.simplefilter('error')",
}
BLANKS = {
    "q1": "def spread(x):\n    # to do\n    raise NotImplementedError",
    "q2": "answer_q2 = None",
    "q3": "answer_q3=None  # the letter",
    "q4": f"{PREDICT}    raise NotImplementedError()\n",
}


def generate(seed, setup):
    """`setup` is the hand-out's setup cell."""
    rng, paper = random.Random(seed), Paper()
    paper.files["helpers.py"] = "import numpy as np\n\n" + spread_styles(0.5)["plain"][0]

    def pick(options, what):
        name = rng.choice(list(options))
        paper.habits.append(f"{what}: {name}")
        return options[name]

    def answer(question, plain=False):
        right = rng.random() < 0.7
        styles = {
            "q1": lambda: spread_styles(0.5 if right else 1),
            "q2": lambda: number_styles(0 if right else 1),
            "q3": lambda: choice_styles("B" if right else "A"),
            "q4": lambda: challenge_styles(2 if right else rng.choice([0, 1])),
        }[question]()
        return [Cell(text) for text in (styles["plain"] if plain else pick(styles, question))]

    def scratch(chance):
        return [Cell(pick(SCRATCH, "scratch")) for _ in range(3) if rng.random() < chance]

    below = []
    paper.cells = [
        Cell(f"student_id = 'student-{seed:03}'"),
        Cell(setup),
        Cell(f"import numpy as np\nimport random\nnp.random.seed({seed})\nrandom.seed({seed})"),
    ]
    for question in rng.sample(QUESTIONS, 4) if rng.random() < 0.3 else QUESTIONS:
        check, probe = Cell(f'check("{question}")'), Cell(f'check("{question}")', probe=True)
        cells, blank = answer(question), Cell(BLANKS[question])
        layouts = {
            "as handed out": lambda: ([*cells, *scratch(0.05), check], []),  # noqa: B023
            "checked twice": lambda: ([*cells, check, *scratch(0.1), check], []),  # noqa: B023
            "check deleted": lambda: ([*cells, probe], []),  # noqa: B023
            "check above": lambda: ([check, *cells, probe], []),  # noqa: B023
            "written further down": lambda: ([blank, check], [*cells, probe]),  # noqa: B023
            "rewritten and checked": lambda: ([*cells, check, *answer(question, True), check], []),  # noqa: B023
            "rewritten further down": lambda: ([*cells, check], [*answer(question, True), probe]),  # noqa: B023
            "a blank copy below": lambda: ([*cells, check], [blank, check][: rng.randint(1, 2)]),  # noqa: B023
        }
        if (
            question in ("q1", "q4")
            and len(cells) == 2
            and paper.habits[-1].endswith(("helper", "a global", "a class", "a cache", "above"))
        ):
            layouts["completed further down"] = lambda: ([cells[1], check], [cells[0], probe])  # noqa: B023
        here, later = pick(layouts, f"{question} layout")()
        paper.cells += here + scratch(0.1)
        below += later
    paper.cells += below + scratch(0.6)
    if rng.random() < 0.15:
        paper.habits.append("check() at the end")
        paper.cells.append(Cell("check()"))
    return paper
