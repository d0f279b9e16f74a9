import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

from coursekit.multiclass import OneVsRest
from coursekit.pipeline import make_pipeline
from coursekit.svm import LinearSVM
from coursekit.text import BagOfWords, LogOddsWeighting


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianNB()])
@pytest.mark.parametrize("classes", [2, 4, "many labels"])
def test_it_matches_scikit_learn(model, classes):
    if classes == "many labels":
        X, y = make_multilabel_classification(80, n_classes=3, random_state=0)
    else:
        X, y = make_blobs(80, centers=classes, cluster_std=2, random_state=0)
        y = np.array(list("dcba"))[y]
    ours, theirs = OneVsRest(model).fit(X, y), OneVsRestClassifier(model).fit(X, y)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    assert ours.score(X, y) == theirs.score(X, y)


def test_a_label_that_never_varies_is_predicted_as_it_was():
    labels = pd.DataFrame({"never": 0, "high": [0, 0, 1, 1], "always": 1})
    model = OneVsRest(LinearSVM()).fit(csr_array([[0], [1], [4], [5]]), labels)
    assert model.predict([[0], [5]]).tolist() == [[0, 0, 1], [0, 1, 1]]
    assert model.classes_.tolist() == ["never", "high", "always"]


def test_named_labels_are_scored_by_name():
    X, labels = [[0], [1], [4], [5]], pd.DataFrame({"low": [1, 1, 0, 0], "high": [0, 0, 1, 1]})
    model = OneVsRest(LinearSVM()).fit(X, labels)
    assert model.score(X, labels[["high", "low"]]) == 1
    with pytest.raises(ValueError, match="must have the columns"):
        model.score(X, labels.rename(columns={"low": "other"}))
    with pytest.raises(ValueError, match="1 labels, but it had 2"):
        model.score(X, labels[["low"]])


def test_tiny_probabilities_still_choose_the_class():
    X, y = [[-1], [0], [1], [9], [10], [11], [19], [20], [21]], np.repeat(["a", "b", "c"], 3)
    model = OneVsRest(GaussianNB()).fit(X, y)
    assert model.predict_proba([[35]])[0, 2] > 0.99 and model.predict([[35]]) == ["c"]


def test_it_has_probabilities_only_if_its_model_does():
    assert hasattr(OneVsRest(GaussianNB()), "predict_proba")
    assert not hasattr(OneVsRest(LinearSVM()), "predict_proba")


def test_each_class_can_have_its_own_pipeline_from_raw_text():
    texts, y = (
        ["ice puck", "puck goal", "moon orbit", "orbit ice", "oil", "oil car"],
        list("hhsscc"),
    )
    model = OneVsRest(make_pipeline(BagOfWords(), LogOddsWeighting(), LinearSVM())).fit(texts, y)
    assert model.predict(["a puck", "oil!", "in orbit"]).tolist() == list("hcs")


def test_it_works_in_scikit_learns_search():
    X, y = make_blobs(60, centers=[[0, 5], [5, 0], [-5, -5]], random_state=0)
    search = GridSearchCV(OneVsRest(LinearSVM()), {"model__C": [0.1, 1]}, cv=2, error_score="raise")
    assert search.fit(X, y).best_score_ == 1


@pytest.mark.parametrize(
    ("y", "message"), [([1, 1], "two classes"), ([[0, 2], [1, 0]], "0s and 1s")]
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        OneVsRest(LinearSVM()).fit([[0], [1]], y)
