"""Every estimator keeps scikit-learn's protocol, and the library's own rules for input."""

import inspect
import warnings

import numpy as np
import pandas as pd
import pytest
from public_names import public_objects
from sklearn.datasets import load_iris
from sklearn.utils import estimator_checks, get_tags

import coursekit.base
from coursekit.base import Estimator, NotFittedError, clone
from coursekit.linear import LogisticRegression, Ridge
from coursekit.preprocessing import Standardizer
from coursekit.text import Multinomial

# Settings for those that need some, or that would be slow.
SETTINGS = {
    "BaggedTrees": {"n_trees": 10},
    "BayesClassifier": {"distribution": Multinomial()},
    "Binner": {"numbered": True},  # the checks subtract results, so they cannot be names
    "BoostedTrees": {"n_trees": 10},
    "CalibratedClassifier": {"model": LogisticRegression(), "k": 2},
    "ColumnGroups": {"groups": [("scale", Standardizer(), [0])], "rest": "keep"},
    "DCM": {"tol": 1e-3},
    "FunctionStep": {"function": np.abs},
    "GradientBoosting": {"n_trees": 10},
    "GridSearch": {"model": LogisticRegression(), "grid": {"C": [1, 10]}, "folds": 2},
    "KernelSVM": {"tol": 1e-10},  # weights must equal repeats to seven digits
    "KMeans": {"n_clusters": 2, "restarts": 1},
    "LDA": {"n_topics": 2, "restarts": 1, "warm_up": 5},
    "LSA": {"n_components": 2},
    "MultinomialMixture": {"n_clusters": 2, "restarts": 1},
    "NeuralNetwork": {"n_hidden": 8, "max_epochs": 50, "tol": None},
    "NMF": {"n_components": 2, "tol": 1e-3},
    "OneVsRest": {"model": LogisticRegression()},
    "Pipeline": {"steps": [("scale", Standardizer()), ("model", LogisticRegression())]},
    "PositiveUnlabelled": {"positive": 1},
    "RandomForest": {"n_trees": 10},
    "RandomSearch": {"model": Ridge(), "space": {"alpha": [0.1, 1]}, "n_settings": 2, "folds": 2},
    "SpectralClustering": {"n_neighbors": 5},
    "Undersampled": {"model": LogisticRegression(), "ratio": 3},
}
# The checks that are not met, and why. "*" is every estimator.
EXCEPTIONS = {
    "check_supervised_y_2d": ("*", "A table with one column is a y, and needs no warning"),
    "check_classifiers_classes": ("PositiveUnlabelled", "It must be told which label is positive"),
    "check_estimators_overwrite_params": ("Pipeline", "As in scikit-learn, it fits in place"),
    "check_sample_weight_equivalence_on_dense_data": ("Pipeline", "Only its last step is weighted"),
    "check_decision_proba_consistency": (
        "MultinomialNB BayesClassifier",
        "It gives negative counts, whatever the tags say",
    ),
    "check_estimator_sparse_array": (
        "MultinomialMixture",
        "It takes whatever has predict_proba for a classifier",
    ),
    "check_estimator_sparse_matrix": ("MultinomialMixture", "The same"),
}


def is_for_use(value):
    """Not a base class."""
    package = __import__(".".join(value.__module__.split(".")[:2]), fromlist=["_"])
    is_offered = value.__name__ in getattr(package, "__all__", [value.__name__])
    return is_offered and package is not coursekit.base and value.__name__ != "Recommender"


def example(kind):
    settings = SETTINGS.get(kind.__name__, {})
    needed = [p for p in inspect.signature(kind).parameters.values() if p.default is p.empty]
    return kind(**{p.name: None for p in needed} | clone(settings))


ESTIMATORS = [
    example(value)
    for value in public_objects().values()
    if inspect.isclass(value) and issubclass(value, Estimator) and is_for_use(value)
]
ON_TABLES = [
    each
    for each in ESTIMATORS
    if get_tags(each).input_tags.two_d_array
    and "treated" not in inspect.signature(each.fit).parameters
]
CLASSIFIERS = [each for each in ON_TABLES if get_tags(each).estimator_type == "classifier"]


def over(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda each: type(each).__name__)


def iris(estimator):
    flowers = load_iris(as_frame=True)
    many = getattr(get_tags(estimator).classifier_tags, "multi_class", True)
    rows = slice(None) if many else slice(100)
    return flowers.data[rows].set_axis(flowers.data.index[rows] + 500), flowers.target[
        rows
    ].to_numpy()


@over(ON_TABLES)
def test_the_checks_of_scikit_learn(estimator):
    name, failed = type(estimator).__name__, {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for result in estimator_checks.check_estimator(estimator, on_fail=None, on_skip=None):
            if result["status"] == "failed":
                error = result["exception"]
                failed[result["check_name"]] = f"{error} <- {error.__cause__}"[:400]
    excused = {check for check, (who, _) in EXCEPTIONS.items() if name in who.split()}
    everywhere = {check for check, (who, _) in EXCEPTIONS.items() if who == "*"}
    unexcused = [f"{check}: {failed[check]}" for check in failed.keys() - excused - everywhere]
    assert not unexcused, "\n".join(unexcused)
    assert excused <= failed.keys(), "An exception is no longer needed"


@over([each for each in ON_TABLES if hasattr(each, "transform")])
def test_set_output(estimator):
    X, y = iris(estimator)
    plain = clone(estimator).fit(X, y).transform(X)
    step = clone(clone(estimator).set_output(transform="pandas"))
    if hasattr(plain, "tocsr"):
        with pytest.raises(ValueError, match="does not support sparse"):
            step.fit_transform(X, y)
        return
    for table in (step.fit_transform(X, y), step.transform(X)):
        assert table.index.equals(X.index) and list(table) == list(step.get_feature_names_out())
    assert np.array_equal(np.asarray(table), np.asarray(plain))
    assert isinstance(step.fit_transform(X.to_numpy(), y), pd.DataFrame)


@over(ON_TABLES)
def test_a_fit_that_raises_leaves_it_unfitted(estimator):
    X, y = iris(estimator)
    methods = [m for m in ("predict", "predict_proba", "transform") if hasattr(estimator, m)]
    for model in (clone(estimator), clone(estimator).fit(X, y)):
        with pytest.raises((ValueError, TypeError)):
            model.fit(X[:0], y)
        assert not model.__sklearn_is_fitted__()
        for method in methods:
            with pytest.raises(NotFittedError):
                getattr(model, method)(X)
        assert model.fit(X, y).__sklearn_is_fitted__()


@over(CLASSIFIERS)
@pytest.mark.parametrize("amounts", [np.arange(60) / 7, np.arange(60) * 1000], ids=["7.1", "7000"])
def test_a_classifier_refuses_amounts(estimator, amounts):
    with pytest.raises(ValueError, match="looks continuous"):
        clone(estimator).fit(load_iris().data[:60], amounts)


@over([each for each in CLASSIFIERS if get_tags(each).classifier_tags.multi_class])
def test_iris_as_it_comes(estimator):
    X, y = iris(estimator)
    y = load_iris().target_names[y]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model = clone(estimator).fit(X[::2], y[::2])
    assert model.classes_.tolist() == ["setosa", "versicolor", "virginica"]
    assert model.score(X[1::2], y[1::2]) > 0.9


@over([each for each in ON_TABLES if "sample_weight" in inspect.signature(each.fit).parameters])
def test_a_row_of_weight_zero_has_no_effect(estimator):
    X, y = (np.asarray(part)[:100] for part in iris(estimator))
    plain = clone(estimator)
    if hasattr(estimator, "steps"):  # scikit-learn's rule: only the last step gets the weights
        plain = plain[1:]
    weighted = clone(plain).fit(np.vstack([X, [9999] * 4]), [*y, 2], sample_weight=[1] * 100 + [0])
    plain.fit(X, y)
    for method in ("predict", "predict_proba", "decision_function", "transform"):
        if hasattr(plain, method):
            assert getattr(weighted, method)(X) == pytest.approx(getattr(plain, method)(X))


def test_the_learners_of_the_course_take_any_number_of_classes():
    many = {type(e).__name__ for e in CLASSIFIERS if get_tags(e).classifier_tags.multi_class}
    assert many >= {"LogisticRegression", "LinearSVM", "KernelSVM", "BoostedTrees", "NeuralNetwork"}
