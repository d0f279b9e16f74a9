"""The estimator protocol, the input checks, and the small tools around them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from coursekit import show_source, validation
from coursekit.base import NotFittedError, clone
from coursekit.linear import Ridge
from coursekit.progress import track


@pytest.mark.parametrize(
    ("check", "value", "words"),
    [
        (
            "as_matrix",
            pd.DataFrame({"a": [1, 2], "age": [np.nan, np.nan]}),
            "2 missing values in column 'age'; fill",
        ),
        (
            "as_matrix",
            pd.DataFrame({"a": pd.array([1, None], dtype="Int64")}),
            "1 missing value in column 'a'",
        ),
        ("as_matrix", pd.DataFrame({"a": [1], "job": ["cook"]}), "not numbers in column 'job'"),
        ("as_matrix", [[1, np.inf]], "1 infinite value in column 1"),
        ("as_matrix", [1, 2], "row per example"),
        ("as_matrix", [[1, 2], [3]], "rows of one length"),
        ("as_matrix", np.zeros((0, 3)), "empty"),
        ("as_vector", [[1, 2]], "one value per example"),
        ("as_probabilities", [0.5, 2], "runs from 0.5 to 2"),
        ("as_labels", ["a", np.nan], "1 missing label"),
        ("as_labels", ["a", 1], "mixes text and numbers"),
        ("two_classes", [1, 1], "has only one class: 1"),
        ("positives", ["no", "yes"], "say which one is positive"),
        ("positives", [1, 2], "say which one is positive"),
        ("positives", [-1, 0, 1], "has 3"),
    ],
)
def test_bad_input_names_its_cause(check, value, words):
    with pytest.raises(ValueError, match=words):
        getattr(validation, check)(value)


@pytest.mark.parametrize(
    ("y", "positive"), [([0, 1], None), ([-1, 1], None), ([False, True], None), (["z", "a"], "a")]
)
def test_label_spellings(y, positive):
    assert validation.positives(y, positive).tolist() == [False, True]


def test_a_huge_sparse_matrix_is_not_made_dense():
    with pytest.raises(MemoryError, match="1,000,000 × 1,000,000 and take 7,450.6 GiB"):
        validation.as_matrix(sparse.eye(10**6))


def test_the_estimator_protocol():
    table = pd.DataFrame({"a": [0.0, 1, 2], "b": [1.0, 0, 5]})
    model = Ridge().set_params(alpha=2)
    assert repr(model) == "Ridge(alpha=2)"
    with pytest.raises(ValueError, match="no parameter 'lambda_'"):
        model.set_params(lambda_=1)
    predicted = model.fit(table, [1, 2, 4]).predict(table)
    np.testing.assert_allclose(model.predict(table[["b", "a"]]), predicted)
    with pytest.raises(ValueError, match="lacks the column 'b'"):
        model.predict(table[["a"]])
    with pytest.raises(NotFittedError):
        clone(model).predict(table)


def test_show_source_gives_the_code_that_runs():
    namespace = vars(validation.arrays).copy()
    exec(repr(show_source(validation.same_length)), namespace)
    assert namespace["same_length"](a=[1, 2], b="xy") == 2


def test_a_progress_bar_yields_every_item():
    assert list(track("abc", "Letters")) == ["a", "b", "c"]


def test_importing_metrics_is_light():
    code = "import sys, coursekit.metrics; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"pandas", "matplotlib", "ipywidgets", "scipy.stats", "autograder"}
