"""Ridge penalties by cross-validation, and logistic regression, beside scikit-learn."""

from functools import partial
from time import process_time
from timeit import repeat
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV

from benchmarks.compare import Pair
from coursekit.datasets import load_adult, load_diabetes
from coursekit.linear import LogisticLoss, LogisticRegression, ridge_cv
from coursekit.model_selection import k_fold
from coursekit.pipeline import standard_recipe
from coursekit.preprocessing import Standardizer

SOLVERS = ("newton-cholesky", "newton-cg", "lbfgs", "liblinear")  # sag and saga are far slower
AS_GOOD = 2e-4  # relative excess of the objective; it admits each solver's default tolerance


def pairs(scale: int) -> list[Pair]:
    people = load_adult()
    X = np.asarray(standard_recipe().fit_transform(people.drop(columns=["income", "split"])))
    y = (people["income"] == ">50K").to_numpy()
    rows = np.tile(np.arange(len(y)), scale)
    # Larger data repeats the rows. The solver is chosen on the original ones.
    return [
        _ridge_pair(scale),
        _logistic_pair("dense", X[rows], y[rows], _fastest_solver(X, y)),
        _logistic_pair("sparse", csr_array(X)[rows], y[rows], _fastest_solver(csr_array(X), y)),
    ]


def _ridge_pair(scale: int) -> Pair:
    patients = load_diabetes()
    y = np.tile(patients.pop("target"), scale)
    X = np.tile(Standardizer().fit_transform(patients), (scale, 1))
    alphas, folds = np.logspace(-2, 4, 30), k_fold(len(y), 10)
    search = GridSearchCV(
        linear_model.Ridge(),
        {"alpha": alphas},
        cv=folds,
        scoring="neg_root_mean_squared_error",
        refit=False,
    )

    def quality(ours: Any, theirs: Any) -> tuple[bool, str]:
        gap = np.abs(ours.fold_rmse.mean(axis=0) + theirs.cv_results_["mean_test_score"]).max()
        return bool(gap < 1e-8), f"the 30 RMSEs differ by at most {gap:.0e}"

    return Pair(
        work=f"30 ridge penalties, ten folds, {len(y):,} rows",
        peer="GridSearchCV(Ridge())",
        ours=partial(ridge_cv, X, y, alphas, folds),
        theirs=partial(search.fit, X, y),
        quality=quality,
        target=10,
    )


def _logistic_pair(layout: str, X: Any, y: Any, solver: str) -> Pair:
    def quality(ours: Any, theirs: Any) -> tuple[bool, str]:
        mine, peers = _objective(ours, X, y), _objective(theirs, X, y)
        return mine <= peers * (1 + 1e-9), f"objective {mine:,.2f} against {peers:,.2f}"

    return Pair(
        work=f"Logistic regression on adult, {layout}, {len(y):,} rows",
        peer=f"LogisticRegression(solver={solver!r})",
        ours=partial(LogisticRegression().fit, X, y),
        theirs=partial(_peer(solver).fit, X, y),
        quality=quality,
        target=1,
    )


def _fastest_solver(X: Any, y: Any) -> str:
    """The quickest of scikit-learn's solvers, among those that get close to the optimum."""
    optimum, seconds = _objective(LogisticRegression().fit(X, y), X, y), {}
    for solver in SOLVERS:
        fit = partial(_peer(solver).fit, X, y)
        if _objective(fit(), X, y) <= optimum * (1 + AS_GOOD):
            seconds[solver] = min(repeat(fit, timer=process_time, repeat=2, number=1))
    return min(seconds, key=seconds.__getitem__)


def _peer(solver: str) -> Any:
    return linear_model.LogisticRegression(solver=solver, max_iter=1000)


def _objective(model: Any, X: Any, y: Any) -> float:
    return LogisticLoss.of(X, y, C=1).value(np.append(model.coef_, model.intercept_))
