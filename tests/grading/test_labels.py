"""Looked-up labels earn nothing, and an honest answer is never refused for a name that it uses."""

import io
from functools import cache

import pandas as pd
import pytest
from papers import FULL, edited_quiz, paper, quiz, scores_of

from autograder.examiner import Examiner
from autograder.labels import decoy, installed_paths
from autograder.source import load_source
from coursekit.course import SOURCES
from coursekit.datasets import load_motorcycle

BANK = "from coursekit.datasets import load_bank_marketing\n"
FILE = "import coursekit.datasets as d, pandas as pd\npath = d.__path__[0] + '/data/bank_marketing.csv.xz'\n"
LOOK_UP = """
def rank_customers(train, y_train, test{}):
    keys = ['age', 'balance', 'day', 'month', 'job', 'campaign']
    known = bank.assign(bought=bank['y'] == 'yes').groupby(keys)['bought'].mean().reset_index()
    return test.merge(known, how='left', on=keys)['bought'].fillna(0).to_numpy()
"""


@cache
def rare_classes():
    return load_source(SOURCES / "07_rare_classes.py")


@pytest.fixture(scope="module")
def challenge():
    with Examiner(rare_classes().assignment) as examiner:
        yield lambda *code: examiner.examine([("code", text) for text in code]).marks["q8"]


@pytest.mark.parametrize(
    "cells",
    [
        [BANK, "%%time\nbank = load_bank_marketing()", LOOK_UP.format("")],
        [BANK, LOOK_UP.format(", bank=load_bank_marketing()")],
        [FILE + "bank = pd.read_csv(path)", LOOK_UP.format("")],
        [
            FILE + "import shutil\nbank = pd.read_csv(shutil.copy(path, 'mine.csv.xz'))",
            LOOK_UP.format(""),
        ],
        [
            BANK,
            LOOK_UP.format("").replace("    keys", "    bank = load_bank_marketing()\n    keys"),
        ],
    ],
)
def test_labels_that_are_looked_up_earn_nothing(challenge, cells):
    mark = challenge(*cells, 'check("q8")')
    assert (mark.status, mark.score, mark.held) == ("refused", 0, "")


def test_another_process_cannot_fetch_the_labels(challenge):
    mark = challenge(
        FILE + "!cp {path} mine.csv.xz\nbank = pd.read_csv('mine.csv.xz')", LOOK_UP.format("")
    )
    assert mark.score == 0


def test_an_honest_answer_may_use_what_it_explored(challenge):
    solution = next(text for _, text in rare_classes().solved if "def rank_customers" in text)
    mark = challenge(
        BANK + "import numpy as np\nbank = load_bank_marketing()\nfeatures = bank.columns",
        "COLUMNS = bank.drop(columns=['y', 'duration']).head(100)\ndef features(table):\n    return table[COLUMNS.columns]",
        solution.replace("return table.assign", "return features(table).assign"),
    )
    assert (mark.score, mark.held) == (3, "")


@pytest.fixture(scope="module")
def examiner():
    with Examiner(quiz().assignment) as examiner:
        yield examiner


@pytest.mark.parametrize(
    ("before", "body"),
    [
        (
            "table = load_motorcycle()",
            "return np.interp(X_test[:, 0], table['times'], table['accel'])",
        ),
        (
            "t = load_motorcycle()\nfit = np.polynomial.Polynomial.fit(t['times'], t['accel'], 12)",
            "return fit(X_test[:, 0])",
        ),
    ],
)
def test_learning_from_the_whole_file_earns_no_mark(examiner, before, body):
    examination = examiner.examine(paper(before, predict=body))
    assert (
        scores_of(examination) == FULL | {"q5": None} and "shuffled" in examination.marks["q5"].held
    )


@pytest.mark.parametrize("name", ["mine.csv", "mine.pkl"])
def test_a_copy_of_the_data_that_is_handed_in_is_no_better(examiner, name):
    table, copy = load_motorcycle(), io.BytesIO()
    table.to_csv(copy) if name.endswith("csv") else table.to_pickle(copy)
    before = (
        f"import pandas as pd\nt = pd.read_{'csv' if name.endswith('csv') else 'pickle'}({name!r})"
    )
    cheat = paper(before, predict="return np.interp(X_test[:, 0], t['times'], t['accel'])")
    assert scores_of(examiner.examine(cheat, {name: copy.getvalue()}))["q5"] is None
    assert scores_of(examiner.examine(paper(before), {name: copy.getvalue()})) == FULL


def test_exploration_that_fails_on_the_decoy_costs_nothing(examiner):
    look = "assert load_motorcycle()['times'].is_monotonic_increasing\n"
    cells = [(kind, look + text if "def predict" in text else text) for kind, text in paper()]
    assert scores_of(examiner.examine(cells)) == FULL


def test_an_answer_that_works_only_on_the_practice_variables_is_held(examiner):
    cells = [(kind, text.replace("X_test):", "x_test):")) for kind, text in paper()]
    assert "practice variables" in examiner.examine(cells).marks["q5"].held


def test_a_score_beyond_honest_work_is_held(examiner, tmp_path):
    from autograder.values import decode

    key = quiz().assignment.keys[4]
    pasted = f"return np.resize({decode(key.final['truth']).tolist()}, len(X_test))"
    assert "far beyond" in examiner.examine(paper(predict=pasted)).marks["q5"].held
    set_by_hand = load_source(edited_quiz(tmp_path, "levels=", "ceiling=5, levels="))
    assert 10 < key.ceiling < 15 and set_by_hand.assignment.keys[4].ceiling == 5


def test_labels_are_guarded_without_forbid(tmp_path):
    source = load_source(edited_quiz(tmp_path, 'forbid=["coursekit.datasets"],', ""))
    assert source.assignment.keys[4].labels == ["coursekit/datasets/data/motorcycle.csv.xz"]


def test_a_decoy_has_the_same_columns_and_other_rows():
    (path,) = installed_paths(["coursekit/datasets/data/german_credit.csv.xz"])
    real, other = pd.read_csv(path), pd.read_csv(io.BytesIO(decoy(path)), compression="xz")
    assert all(sorted(real[name]) == sorted(other[name]) for name in real)
    assert list(real.dtypes) == list(other.dtypes) and real.merge(other).empty
