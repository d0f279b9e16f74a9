import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import base as sk_base
from sklearn import compose, impute, linear_model, preprocessing
from sklearn import model_selection as sk_selection
from sklearn import pipeline as sk_pipeline
from sklearn.utils import get_tags

from coursekit import datasets
from coursekit.base import NotFittedError, clone
from coursekit.campaign import GroupRates
from coursekit.linear import LinearRegression, LogisticRegression, Ridge
from coursekit.metrics import rmse, roc_auc
from coursekit.model_selection import GridSearch, cross_val_predict, cross_val_scores, k_fold
from coursekit.pipeline import (
    ColumnGroups,
    FunctionStep,
    Pipeline,
    diagram,
    make_pipeline,
    standard_recipe,
)
from coursekit.preprocessing import (
    Binner,
    DropUseless,
    Imputer,
    LogTransformer,
    OneHotEncoder,
    RangeScaler,
    SelectColumns,
    Standardizer,
    TargetEncoder,
    numeric_columns,
    text_columns,
)
from coursekit.text import BagOfWords


@pytest.fixture(scope="module")
def loans():
    table = datasets.load_german_credit().iloc[:240]
    X = table[["duration", "amount", "status", "purpose", "telephone"]].copy()
    X.loc[::9, "amount"] = np.nan
    return X, table["credit"]


def classifier(**settings):
    return Pipeline([("prepare", standard_recipe(**settings)), ("model", LogisticRegression())])


def groups():
    numbers = make_pipeline(Imputer(), Standardizer())
    return ColumnGroups([("n", numbers, numeric_columns), ("t", OneHotEncoder(), text_columns)])


def their_groups():
    numbers = sk_pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler())
    text = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return compose.ColumnTransformer([("n", numbers, numeric_columns), ("t", text, text_columns)])


@pytest.mark.parametrize(
    "prepare",
    [
        standard_recipe(log=True, min_count=5, drop_most_common=True),
        make_pipeline(TargetEncoder(), Binner(4), OneHotEncoder()),
        groups(),
        make_pipeline(Imputer("median"), RangeScaler(), DropUseless(3), OneHotEncoder(sparse=True)),
    ],
    ids=["recipe", "target and bins", "groups", "range and sparse"],
)
def test_changing_a_test_row_changes_nothing_that_was_learned(prepare, loans):
    X, y = loans[0], (loans[1] == "bad").to_numpy(float)
    folds = k_fold(len(y), 2)
    row, *companions = folds[0][1]
    changed_X, changed_y = X.copy(), y.copy()
    changed_X.iloc[row], changed_y[row] = [10**6, np.nan, "new", None, True], 99
    model = make_pipeline(prepare, Ridge())
    before = cross_val_predict(model, X, y, folds)
    after = cross_val_predict(model, changed_X, changed_y, folds)
    assert_array_equal(after[companions], before[companions])
    assert (after[folds[1][1]] != before[folds[1][1]]).all()  # there it is a training row

    fitted = clone(model).fit(X.iloc[folds[0][0]], y[folds[0][0]])
    learned = pickle.dumps(fitted)
    fitted.score(changed_X, changed_y)
    assert pickle.dumps(fitted) == learned


TARGETS = {
    "adult": "income",
    "bank_marketing": "y",
    "breast_cancer_diagnostic": "diagnosis",
    "breast_cancer_original": "Class",
    "california_housing": "MedHouseVal",
    "cora_papers": "topic",
    "diabetes": "target",
    "donations": "TARGET_D",
    "german_credit": "credit",
    "hypothyroid": "diagnosis",
    "incentive_trial": "got",
    "letter": "lettr",
    "motorcycle": "accel",
    "newsgroups": "Category",
    "nyc_weather": "visib",
    "polarity": "label",
}


@pytest.mark.parametrize(
    "name", [*TARGETS, "cora_citations", "movielens_movies", "movielens_ratings"]
)
def test_every_bundled_table_reaches_a_model_as_it_is(name):
    table = getattr(datasets, f"load_{name}")()
    table = table.sample(min(len(table), 400), random_state=0)
    target = table.pop(TARGETS.get(name, table.columns[0]))
    y = target.to_numpy(float) if target.dtype.kind in "if" else target == target.mode()[0]
    half, predictions = len(table) // 2, []
    for X in (table, table.astype(dict.fromkeys(text_columns(table), object))):  # pandas 3 and 2
        model = make_pipeline(standard_recipe(), Ridge()).fit(X[:half], y[:half])
        predictions.append(model.predict(X[half:]))
    assert np.isfinite(predictions).all()
    assert_array_equal(*predictions)


def test_the_reference_figure_for_the_thyroid_data():
    X = datasets.load_hypothyroid()
    y = X.pop("diagnosis") == "hypothyroid"
    auc = cross_val_scores(classifier(), X, y, 5, roc_auc, "decision_function")
    assert auc.mean() == pytest.approx(0.986, abs=0.004)


def test_the_reference_figures_for_the_leak():
    X = datasets.load_bank_marketing()
    y = X.pop("y") == "yes"
    for table, reference in [(X, 0.907), (X.drop(columns="duration"), 0.765)]:
        auc = cross_val_scores(classifier(), table, y, 2, roc_auc, "decision_function")
        assert auc.mean() == pytest.approx(reference, abs=0.004)


def test_the_reference_figure_for_rain_tomorrow():
    weather = datasets.load_nyc_weather()
    weather["date"] = pd.to_datetime(weather[["year", "month", "day"]])
    rain = weather.groupby(["origin", "date"])["precip"].sum().gt(0).reset_index(name="rain")
    rain["date"] -= pd.Timedelta(days=1)
    nights = weather.query("hour == 23").merge(rain)
    X = nights.loc[:, "temp":"visib"].join(nights["origin"])
    auc = cross_val_scores(classifier(), X, nights["rain"], 5, roc_auc, "decision_function")
    assert auc.mean() == pytest.approx(0.73, abs=0.015)


def test_the_recipe_by_hand():
    train = pd.DataFrame(
        {"gift": [0, 0, 3, 3], "own": [1, 0, 0, 0], "state": ["CA", None, "CA", "NY"]}
    )
    test = pd.DataFrame({"gift": [6, None], "own": [1, 0], "state": ["TX", None]})
    recipe = standard_recipe().fit(train)
    assert recipe.transform(test).to_dict("list") == {
        "gift": [3, 0],
        "own": [1, 0],
        "state=CA": [0, 1],
        "state=NY": [0, 0],
        "state_missing": [0, 1],
    }
    assert list(standard_recipe(min_count=2).fit_transform(train)) == ["gift"]
    assert_array_equal(
        standard_recipe().fit(train.to_numpy()).transform(test.to_numpy()), recipe.transform(test)
    )


def test_dropping_the_commonest_indicator_leaves_one_model_and_the_same_predictions(loans):
    X, y = loans[0].drop(columns="duration"), loans[0]["duration"]
    full, lean = (
        make_pipeline(standard_recipe(drop_most_common=drop), LinearRegression()).fit(X, y)
        for drop in (False, True)
    )
    assert_allclose(full.predict(X), lean.predict(X))
    assert full[-1].rank_ == lean[-1].rank_ == len(lean[-1].coef_) == len(full[-1].coef_) - 2


def test_the_sparse_recipe_keeps_zeros_and_gives_the_same_model(loans):
    X, y = loans[0].assign(debt=[0, 0, 0, 0, 5, 900] * 40), loans[1]
    dense, sparse = classifier(log=True).fit(X, y), classifier(log=True, sparse=True).fit(X, y)
    column = list(sparse.get_feature_names_out()).index("debt")
    assert sparse.prepare(X)[:, [column]].nnz == 80
    assert_allclose(sparse.predict_proba(X), dense.predict_proba(X), atol=1e-5)


def test_a_pipeline_passes_on_what_its_model_has(loans):
    X, y = loans
    weights = np.arange(len(y)) % 4
    pipeline = classifier().fit(X, y, sample_weight=weights)
    Z = standard_recipe().fit_transform(X)
    model = LogisticRegression().fit(Z, y, sample_weight=weights)
    for method in ("predict", "predict_proba", "decision_function"):
        assert_array_equal(getattr(pipeline, method)(X), getattr(model, method)(Z))
    assert pipeline.score(X, y) == model.score(Z, y)
    assert list(pipeline.classes_) == ["bad", "good"]
    assert list(pipeline.get_feature_names_out()) == list(Z)
    assert pipeline[:-1].transform(X).equals(Z)
    assert_array_equal(classifier().fit(X, y, model__sample_weight=weights)[-1].coef_, model.coef_)
    assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(X), model.predict(Z))


def test_a_pipeline_claims_nothing_that_its_model_lacks():
    regression = make_pipeline(Standardizer(), Ridge())
    for name in ("predict_proba", "decision_function", "classes_", "transform", "fit_transform"):
        assert not hasattr(regression, name)
    assert sk_base.is_regressor(regression) and sk_base.is_classifier(classifier())
    assert sk_base.is_classifier(make_pipeline(linear_model.LogisticRegression()))
    with pytest.raises(NotFittedError):
        regression.predict([[1]])


@pytest.mark.parametrize("inner", [make_pipeline, sk_pipeline.make_pipeline])
def test_weights_reach_the_model_in_a_nested_pipeline(inner):
    nested = make_pipeline(Imputer(), inner(Standardizer(), Ridge(0)))
    nested.fit([[0], [1], [2]], [0, 1, 50], sample_weight=[1, 1, 0])
    assert_allclose(nested.predict([[2]]), [2])


@pytest.mark.parametrize("ridge", [Ridge, linear_model.Ridge])
def test_a_fit_that_fails_half_way_never_joins_new_scaling_to_an_old_model(ridge):
    X, y = np.arange(8.0)[:, None], np.arange(8.0)
    pipeline = make_pipeline(Standardizer(), ridge()).fit(X, y)
    with pytest.raises(ValueError):
        pipeline.fit(100 * X, y[:3])
    for unusable in (pipeline, pipeline[:], pipeline[1:], pickle.loads(pickle.dumps(pipeline))):
        with pytest.raises(NotFittedError, match="did not finish"):
            unusable.predict(X)
    assert_allclose(pipeline[:-1].transform([[350]]), 0)  # to see what the model was given
    assert_allclose(pipeline.fit(X, y)[:].predict([[3.5]]), 3.5)


@pytest.mark.parametrize("method", ["fit", "fit_transform"])
def test_a_failure_in_a_middle_step_leaves_the_whole_unfitted(method):
    chain = make_pipeline(Standardizer(), preprocessing.PolynomialFeatures(), RangeScaler())
    for step in (chain, ColumnGroups([("all", chain, [0])])):
        step.fit([[1], [2]])
        with pytest.raises(ValueError, match="NaN"):
            getattr(step, method)([[10], [None], [20]])
        with pytest.raises(NotFittedError):
            step.transform([[1]])


def test_steps_that_were_fitted_apart_make_a_fitted_pipeline():
    scale = Standardizer().fit(pd.DataFrame({"x": [0, 2]}))
    pipeline = make_pipeline(FunctionStep(np.abs), scale, Ridge(0).fit([[-1], [1]], [5, 7]))
    assert_allclose(pipeline.predict([[-3]]), [8])
    assert pipeline[1:].n_features_in_ == 1 and list(pipeline[1:].feature_names_in_) == ["x"]


@pytest.mark.parametrize("chain", [make_pipeline, sk_pipeline.make_pipeline])
@pytest.mark.parametrize("beside", [ColumnGroups, compose.ColumnTransformer])
def test_set_output_reaches_every_step_in_either_library(chain, beside, loans):
    X = loans[0].iloc[::-1]
    numbers = chain(impute.SimpleImputer(), Standardizer(["amount"]), FunctionStep(np.abs))
    parts = [("n", numbers, ["duration", "amount"]), ("t", standard_recipe(), ["status"])]
    pipeline = chain(beside(parts), preprocessing.MaxAbsScaler(), SelectColumns(drop="n__duration"))
    pipeline = sk_base.clone(pipeline.set_output(transform="pandas"))
    for table in (pipeline.fit_transform(X), pipeline.transform(X)):
        assert table.index.equals(X.index) and list(table) == list(pipeline.get_feature_names_out())
        assert table.columns[0] == "n__amount" and table.shape == (240, 5)


def test_set_output_reaches_a_step_that_is_swapped_in_and_can_be_undone():
    pipeline = Pipeline([("scale", None)]).set_output(transform="pandas")
    pipeline.set_params(scale=preprocessing.StandardScaler())
    assert list(pipeline.fit_transform([[1], [2]])) == ["x0"]
    assert type(pipeline.set_output(transform="default").transform([[1]])) is np.ndarray


@pytest.mark.parametrize(
    ("steps", "takes_gaps", "takes_sparse"),
    [
        ([Standardizer()], False, False),
        ([Standardizer(center=False)], False, True),
        ([standard_recipe()], True, True),
        ([groups()], False, True),
        ([impute.SimpleImputer(), LogTransformer()], True, True),
    ],
)
def test_the_tags_come_from_the_steps(steps, takes_gaps, takes_sparse):
    tags = get_tags(make_pipeline(*steps, linear_model.Ridge())).input_tags
    assert (tags.allow_nan, tags.sparse) == (takes_gaps, takes_sparse)


def test_a_pipeline_takes_what_its_ends_take():
    assert not get_tags(make_pipeline(Imputer(), GroupRates())).classifier_tags.multi_class
    assert get_tags(make_pipeline(TargetEncoder(), Imputer())).target_tags.required


def test_a_function_step_gets_its_columns_in_the_training_order():
    step = FunctionStep(np.asarray).fit(pd.DataFrame({"a": [1], "b": [2]}))
    assert step.transform(pd.DataFrame({"b": [2], "a": [1]})).tolist() == [[1, 2]]


def test_nested_parameters():
    steps = [("prepare", groups()), ("model", Ridge())]
    pipeline = Pipeline(steps)
    pipeline.set_params(
        model__C=3, model=LogisticRegression(), prepare__n__imputer__strategy="median"
    )
    settings = clone(pipeline).get_params()
    assert (settings["model__C"], settings["prepare__n__imputer__strategy"]) == (3, "median")
    assert isinstance(steps[1][1], Ridge)  # the caller's list is as it was
    assert list(make_pipeline(Imputer(), None, Imputer()).named_steps)[::2] == [
        "imputer-1",
        "imputer-2",
    ]


@pytest.mark.parametrize("off", [None, "passthrough"])
def test_a_step_can_be_switched_off(off):
    pipeline = Pipeline([("log", off), ("fill", Imputer()), ("scale", off)])
    assert_array_equal(pipeline.fit([[1], [5]]).transform([[None]]), [[3]])


@pytest.mark.parametrize("chain", [Pipeline, sk_pipeline.Pipeline])
def test_any_mix_of_the_two_libraries_gives_the_same_search(chain, loans):
    X, y = loans[0], loans[0]["duration"] * (loans[1] == "bad")
    folds, grid = k_fold(len(y), 2), {"model__alpha": [1, 100]}
    theirs = sk_pipeline.Pipeline([("prepare", their_groups()), ("model", linear_model.Ridge())])
    options = {"cv": folds, "scoring": "neg_root_mean_squared_error", "error_score": "raise"}
    expected = sk_selection.GridSearchCV(theirs, grid, **options).fit(X, y)
    for prepare, model in [(groups(), linear_model.Ridge()), (their_groups(), Ridge())]:
        mixed = chain([("prepare", prepare), ("model", model)])
        inside_theirs = sk_selection.GridSearchCV(mixed, grid, **options).fit(X, y)
        inside_ours = GridSearch(mixed, grid, folds, metric=rmse).fit(X, y)
        assert_allclose(inside_theirs.predict(X), expected.predict(X))
        assert_allclose(inside_ours.mean_scores_, -expected.cv_results_["mean_test_score"])


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss", None])
def test_scikit_learn_scores_our_classifier_as_its_own(scoring, loans):
    ours = make_pipeline(groups(), LogisticRegression())
    theirs = sk_pipeline.make_pipeline(their_groups(), linear_model.LogisticRegression(tol=1e-9))
    options = {"cv": 2, "scoring": scoring, "error_score": "raise"}
    assert_allclose(
        *(sk_selection.cross_val_score(model, *loans, **options) for model in (ours, theirs)),
        atol=1e-4,
    )


def test_our_steps_in_scikit_learn_s_column_transformer(loans):
    X, y = loans
    parts = [("log", LogTransformer(), ["duration"]), ("mean", TargetEncoder(), ["status"])]
    table = compose.ColumnTransformer([*parts, ("recipe", standard_recipe(), ["amount"])])
    assert table.fit_transform(X, y).shape == (240, 4)
    assert list(table.get_feature_names_out()[2:]) == ["recipe__amount", "recipe__amount_missing"]
    chain = sk_pipeline.make_pipeline(SelectColumns("amount"), FunctionStep(np.sqrt)).fit(X)
    assert_allclose(chain.transform(X)["amount"], np.sqrt(X["amount"]))


def test_column_groups_by_hand():
    table = pd.DataFrame({"a1": [1, 3], "a2": [0, 8], "id": [5, 6], "b": ["x", "y"]}, index=[9, 9])
    scale = Standardizer()
    parts = [("a", scale, re.compile("a.")), ("again", scale, ["a2"]), ("no", "drop", ["id"])]
    step = ColumnGroups(parts, rest="keep").fit(table)
    assert step.transform(table.drop(columns="id")).to_dict("list") == {
        "a__a1": [-1, 1],
        "a__a2": [-1, 1],
        "again__a2": [-1, 1],
        "rest__b": ["x", "y"],
    }
    assert step["a"].mean_.tolist() == [2, 4]
    assert_array_equal(
        ColumnGroups([("s", scale, [1])]).fit_transform([[7, 0], [7, 4]]), [[-1], [1]]
    )


def test_free_text_beside_numbers_stays_sparse():
    table = pd.DataFrame({"review": ["good film", "bad film"], "stars": [5, 1]})
    step = ColumnGroups([("words", BagOfWords(), "review"), ("n", Standardizer(), ["stars"])])
    assert step.fit_transform(table).toarray().tolist() == [[0, 1, 1, 1], [1, 1, 0, -1]]
    assert len(step.get_feature_names_out()) == 4


def test_a_function_step_cannot_change_the_caller_s_table():
    def add_ratio(table):
        table["ratio"] = table["a"] / table["b"]
        return table

    table = pd.DataFrame({"a": [6], "b": [3]})
    step = FunctionStep(add_ratio)
    assert step.fit_transform(table)["ratio"].tolist() == [2]
    assert list(table) == ["a", "b"] and list(step.get_feature_names_out()) == ["a", "b", "ratio"]


def test_the_diagram_shows_the_nesting_and_escapes_html():
    prepare = ColumnGroups([("log", LogTransformer(), ["<b>"]), ("text", None, text_columns)])
    pipeline = Pipeline([("prepare", prepare), ("model", linear_model.Ridge(3))])
    assert str(diagram(GridSearch(pipeline, {"model__alpha": [1]}))).splitlines() == [
        "GridSearch(grid={'model__alpha': [1]})",
        "└─ model: Pipeline",
        "   ├─ prepare: ColumnGroups",
        "   │  ├─ log ['<b>']: LogTransformer",
        "   │  └─ text <text_columns>: unchanged",
        "   └─ model: Ridge(alpha=3)",
    ]
    assert "&lt;b&gt;" in pipeline._repr_html_()


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "list of \\(name, step\\)"),
        ([Imputer(), Ridge()], "list of \\(name, step\\)"),
        ([("a", Imputer()), ("a", Ridge())], "2 steps are named 'a'"),
        ([("a__b", Ridge())], "cannot name a step"),
        ([("fill", Imputer), ("model", Ridge())], "write Imputer\\(\\)"),
        ([("model", Ridge()), ("fill", Imputer())], "must come last"),
        ([("log", np.log), ("model", Ridge())], "has no fit method"),
    ],
)
def test_a_badly_built_pipeline_is_explained(steps, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Pipeline(steps).fit([[1], [2]], [1, 2])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model_C", "two underscores"),
        ("model__alpha", "no parameter 'alpha'"),
        ("prepare__log__min_skew", "switched off"),
    ],
)
def test_a_mistyped_setting_is_explained(setting, message):
    with pytest.raises(ValueError, match=message):
        classifier().set_params(**{setting: 1})
