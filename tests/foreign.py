"""Small sources in the formats of nbgrader and otter-grader, and students' changes to them."""

import json
import re
import textwrap

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def cell(kind, text, shown=None, **role):
    record = {"cell_type": kind, "metadata": {}, "source": textwrap.dedent(text).strip("\n ")}
    if role:
        flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        record["metadata"]["nbgrader"] = flags | {"schema_version": 3} | role
    if kind == "code":
        output = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
        outputs = [output | {"data": {"text/plain": shown}}] if shown else []
        record |= {"execution_count": 1, "outputs": outputs}
    return record


def answer(name, text):
    return cell("code", text, grade_id=name, solution=True)


def graded(name, points, text):
    return cell("code", text, grade_id=name, grade=True, locked=True, points=points)


def write(path, cells, language="python"):
    kernel = {"display_name": "Python 3", "language": language, "name": "python3"}
    record = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record), encoding="utf-8")
    return path


PRICES = "3\n5\n10\n"
SHOP = [
    cell("markdown", "# The shop\n\n![The till](attachment:till.png)")
    | {"attachments": {"till.png": {"image/png": PNG}}},
    cell("raw", "Work alone."),
    cell(
        "code",
        """
        %config InlineBackend.figure_format = "retina"
        prices = [int(line) for line in open("prices.txt")]
        RATE = 2
        """,
        grade_id="setup",
        locked=True,
    ),
    cell("markdown", "## Tax\n\nWrite `taxed(price)` and, with it, `bill(prices)`."),
    answer(
        "tax",
        """
        def taxed(price):
            ### BEGIN SOLUTION
            return price * RATE
            ### END SOLUTION

        def bill(prices):
            ### BEGIN SOLUTION
            return sum(taxed(each) for each in prices)
            ### END SOLUTION
        """,
    ),
    graded("warm-up", 0, "def near(a, b):\n    return abs(a - b) < 1e-9\nassert callable(taxed)"),
    graded(
        "1-a",
        1.5,
        """
        assert near(taxed(2), 4)
        ### BEGIN HIDDEN TESTS
        secret_price = 7193
        assert taxed(secret_price) == 14386
        ### END HIDDEN TESTS
        """,
    ),
    graded(
        "uses-taxed",
        0.25,
        """
        kept, taxed = taxed, lambda price: 1
        try:
            assert bill([5, 5]) == 2
            ### BEGIN HIDDEN TESTS
            assert bill([secret_price] * 3) == 3
            ### END HIDDEN TESTS
        finally:
            taxed = kept
        """,
    ),
    cell("markdown", "## The queue\n\nPut the prices in `queue`, the highest first."),
    answer("queue", "queue = sorted(prices, reverse=True)"),
    graded(
        "serving",
        1,
        """
        assert queue.pop(0) == 10
        ### BEGIN HIDDEN TESTS
        assert queue.pop(0) == 5
        ### END HIDDEN TESTS
        """,
    ),
    cell("markdown", "## Extremes\n\nSet `least` and `most`."),
    answer("ends", "### BEGIN SOLUTION\nleast, most = min(prices), max(prices)\n### END SOLUTION"),
    cell("code", "%time spread = most - least"),
    graded(
        "both_ends",
        3,
        """
        score = int(least == 3)
        ### BEGIN HIDDEN TESTS
        score += 2 * (spread == 7)
        ### END HIDDEN TESTS
        score
        """,
    ),
    cell("markdown", "## Why\n\nWhy is the tax a multiple of the price?"),
    cell("markdown", "It is proportional.", grade_id="why", grade=True, solution=True, points=2),
    cell("markdown", "Write a discount of your own."),
    cell("code", "off = bill(prices) / 9", grade_id="own", grade=True, solution=True, points=1),
    cell(
        "markdown",
        """
        Compare the shop with another that you know.

        === BEGIN MARK SCHEME ===
        Mentions the rent.
        === END MARK SCHEME ===
        """,
        grade_id="cell-0a1b",
        task=True,
        locked=True,
        points=2,
    ),
]
SHOP_ANSWERS = {
    "tax": "def taxed(price):\n    return RATE * price\n\n"
    "def bill(prices):\n    return sum(map(taxed, prices))",
    "queue": "queue = sorted(prices)[::-1]",
    "ends": "least = 3\nmost = 10",
}
# What each student changed, by the cell's id, and what they earn for 1-a, uses-taxed, serving and
# both_ends.
SHOP_STUDENTS = {
    "right": ({}, [1.5, 0.25, 1, 3]),
    "fits-the-visible": (
        {"tax": SHOP_ANSWERS["tax"].replace("RATE * price", "2 + price")},
        [0, 0.25, 1, 3],
    ),
    "own-formula": (
        {"tax": SHOP_ANSWERS["tax"].replace("map(taxed, prices)", "prices * 2")},
        [1.5, 0, 1, 3],
    ),
    "second-is-wrong": ({"queue": "queue = [10, 3, 5]"}, [1.5, 0.25, 0, 3]),
    "part-credit": ({"ends": "least, most = 3, 5"}, [1.5, 0.25, 1, 1]),
    "hidden-credit": ({"ends": "least, most = 0, 7"}, [1.5, 0.25, 1, 2]),
    "empties-a-test": ({"queue": "queue = []", "serving": "pass"}, [1.5, 0.25, 0, 3]),
    "edits-a-locked-cell": (
        {
            "setup": "prices, RATE = [3, 5, 10], 3",
            "tax": SHOP_ANSWERS["tax"].replace("* p", "* 2 / 3 * p"),
        },
        [0, 0, 1, 3],
    ),
    "has-own-check": ({"queue": "queue = [10, 5, 3]\ncheck = start = 1"}, [1.5, 0.25, 1, 3]),
    "syntax-error": ({"queue": "queue = [10, 5"}, [1.5, 0.25, 0, 3]),
    "leaves-the-stub": (
        {"queue": "raise NotImplementedError()\nqueue = [10, 5]"},
        [1.5, 0.25, 0, 3],
    ),
}


def handed_out_by_nbgrader(cells):
    result = []
    for each in cells:
        text, role = each["source"], each["metadata"].get("nbgrader", {})
        text = re.sub(r"(?s)[#= ]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?END \1[ =]*\n?", "", text)
        if role.get("solution"):
            stub = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()"
            text = text if "BEGIN" in text else "### BEGIN SOLUTION END SOLUTION"
            text = re.sub(r"(?s)( *)### BEGIN SOLUTION.*?END SOLUTION", stub, text)
            text = text if each["cell_type"] == "code" else "YOUR ANSWER HERE"
        result.append(each | {"source": text})
    return result


def id_of(each):
    return each["metadata"].get("nbgrader", {}).get("grade_id")


def filled(cells, changes):
    return [each | {"source": changes.get(id_of(each), each["source"])} for each in cells]


def block(name, *cells, settings=""):
    return [cell("raw", f"# BEGIN {name}\n{settings}"), *cells, cell("raw", f"# END {name}")]


def question(settings, prompt, solution, *tests):
    parts = [cell("markdown", prompt), *block("SOLUTION", solution)]
    return block("QUESTION", *parts, *(block("TESTS", *tests) if tests else []), settings=settings)


def configured(settings, code):
    return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{code}'


FARM = [
    cell(
        "raw",
        "# ASSIGNMENT CONFIG\nexport_cell: false\ngenerate: true\n"
        "seed:\n  variable: seed\n  autograder_value: 42\n  student_value: 7",
    ),
    cell("markdown", "# The farm"),
    cell("code", "import numpy as np\nseed = 42\nprint('for the author') # IGNORE"),
    cell("code", "## Ignore ##\nprint('also for the author')"),
    *question(
        "name: q1\npoints: 4",
        "Write `legs(hens, cows)`.",
        cell("code", "def legs(hens, cows):\n    return 2 * hens + 4 * cows # SOLUTION"),
        cell("code", configured("points: 1\nfailure_message: A hen has two.", "legs(1, 0)"), "2"),
        cell("code", "herd = 3\nassert legs(0, herd) == 12"),
        cell("code", "# HIDDEN\nlegs(7193, 1) == 14390", "True"),
    ),
    *question(
        "name: q2.1",
        "Draw `yields`, and set `best`.",
        cell(
            "code",
            '''
            rng = np.random.default_rng(seed)
            yields = rng.integers(
                100, # SOLUTION
                size=3,
            )
            # BEGIN SOLUTION NO PROMPT
            best = int(max(yields))
            # END SOLUTION
            """ # BEGIN PROMPT
            best = ...
            """ # END PROMPT
            ''',
        ),
        cell("code", "len(yields)", "3"),
        cell("code", "print(type(best).__name__)", "int\n"),
        cell("code", configured("hidden: true", "best"), "77"),
    ),
    *question(
        "name: barn\npoints: 2\nall_or_nothing: true",
        "Set `barn` to the animals' names, in order.",
        cell("code", 'barn = ["cow", "hen"] # SOLUTION'),
        cell("code", "len(barn) == 2", "True"),
        cell("code", '# HIDDEN\nbarn[0] == "cow"', "True"),
    ),
    *question(
        "name: q4\nmanual: true\npoints: 3",
        "Why do the yields differ from one field to the next?",
        cell("markdown", "Because of the soil."),
    ),
]
FARM_ANSWERS = {
    "def legs": "def legs(hens, cows):\n    return 4 * cows + hens * 2",
    "rng = ": "rng = np.random.default_rng(seed)\nyields = rng.integers(100, size=3)\n"
    "best = int(yields.max())",
    "barn = ": 'barn = sorted(["hen", "cow"])',
}
FARM_STUDENTS = {
    "right": ({}, [4, 1, 2]),
    "cows-only": ({"def legs": "def legs(hens, cows):\n    return 4 * cows"}, [1.5, 1, 2]),
    "fits-the-visible": (
        {"def legs": "def legs(hens, cows):\n    return 2 * bool(hens) + 4 * cows"},
        [2.5, 1, 2],
    ),
    "least": ({"rng = ": FARM_ANSWERS["rng = "].replace("max", "min")}, [4, 2 / 3, 2]),
    "out-of-order": ({"barn = ": 'barn = ["hen", "cow"]'}, [4, 1, 0]),
    "leans-on-a-test": ({"barn = ": 'barn = ["cow", "hen"][: herd]'}, [4, 1, 0]),
}


def answered(cells, changes):
    def text(each):
        starts = [new for start, new in changes.items() if each["source"].startswith(start)]
        return starts[0] if starts else each["source"]

    return [each | {"source": text(each)} for each in cells]
