"""Caruana and Niculescu-Mizil's comparison of classifiers, at any size and on any problems."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coursekit.base import clone, model_scores
from coursekit.base.delegation import positive_probability
from coursekit.calibration import IsotonicCalibrator, PlattCalibrator
from coursekit.comparison.entrants import study_learners, study_problems
from coursekit.comparison.scoring import LOSSES, METRICS, eight_metrics, normalise
from coursekit.folds import holdout_split
from coursekit.numerics import sigmoid
from coursekit.pipeline import standard_recipe
from coursekit.progress import track
from coursekit.validation import (
    Array,
    Data,
    Seed,
    as_flags,
    check_choice,
    check_count,
    same_length,
    take_rows,
)

CALIBRATIONS = ("raw", "Platt", "isotonic")
Part = tuple[Array, Array]  # features, and whether each row is positive


@dataclass(frozen=True, repr=False)
class Study:
    """`results` has a row per problem, learner, setting, calibration and metric.

    Its values are `validation`, `test`, and `normalised`, the test value on a scale from the
    baseline (0) to the best that any model reached on that problem and metric (1).
    """

    results: pd.DataFrame

    def selected(self, by: str = "validation") -> pd.DataFrame:
        """Each learner's best setting, for each problem, calibration and metric.

        `by="test"` cheats, to show how much choosing on the test rows flatters a learner.
        """
        check_choice(by, "by", ("validation", "test"))
        rows = self.results
        merit = rows[by].where(~rows["metric"].isin(LOSSES), -rows[by])
        keys = [rows[name] for name in ("problem", "learner", "calibration", "metric")]
        return rows.loc[merit.groupby(keys, sort=False).idxmax()]

    def league_table(self, problem: str | None = None, *, by: str = "validation") -> pd.DataFrame:
        """Normalised scores and their mean, best first; over all the problems, or for one."""
        rows = self.selected(by)
        if problem is not None:
            check_choice(problem, "problem", rows["problem"].unique())
            rows = rows[rows["problem"] == problem]
        table = rows.pivot_table("normalised", ["learner", "calibration"], "metric")[list(METRICS)]
        return table.assign(mean=table.mean(axis=1)).sort_values("mean", ascending=False)

    def __repr__(self) -> str:
        learners, problems = (self.results[name].nunique() for name in ("learner", "problem"))
        return f"Study of {learners} learners on {problems} problems; see .league_table()"


def run_study(
    problems: Mapping[str, tuple[Data, Data]] | None = None,
    learners: Mapping[str, Sequence[Any]] | None = None,
    *,
    n_train: int = 2000,
    n_validation: int = 1000,
    n_test: int = 4000,
    seed: Seed = 0,
    progress: bool = False,
) -> Study:
    """Train every setting of every learner on every problem, and score it in 3 × 8 ways.

    A problem is a raw table with 0/1 labels; a learner is a list of unfitted classifiers, ours or
    scikit-learn's. The defaults are `study_problems()` and `study_learners()`. The original study
    trained on 4,000 rows and validated on 1,000.
    """
    problems = study_problems() if problems is None else problems
    learners = study_learners() if learners is None else learners
    entrants = [(name, model) for name, models in learners.items() for model in _listed(models)]
    if not problems or not entrants:
        raise ValueError("A study needs at least one problem and one learner")
    parts = {
        name: three_way_split(X, y, n_train, n_validation, n_test, seed=seed)
        for name, (X, y) in problems.items()
    }
    records = [
        {"problem": problem, "learner": learner, "setting": repr(model), **record}
        for problem, (learner, model) in track(
            list(itertools.product(parts, entrants)), "Models", show=progress
        )
        for record in evaluate(model, *parts[problem])
    ]
    results = pd.DataFrame(records)
    for problem, (_, _, (_, y)) in parts.items():
        # The baseline knows only the share of positives, and predicts it for every row.
        for metric, baseline in eight_metrics(y, np.full(len(y), y.mean())).items():
            rows = (results["problem"] == problem) & (results["metric"] == metric)
            results.loc[rows, "normalised"] = normalise(
                results.loc[rows, "test"], baseline, lower_is_better=metric in LOSSES
            )
    return Study(results)


def evaluate(model: Any, train: Part, validation: Part, test: Part) -> Iterator[dict[str, Any]]:
    """Train on the first part, calibrate on the second, and score on the second and the third."""
    (X_val, y_val), (X_test, y_test) = validation, test
    fitted = clone(model).fit(*train)
    p_val = raw_probabilities(fitted, X_val)
    p_test = raw_probabilities(fitted, X_test)
    calibrations = {
        "raw": lambda p: p,
        "Platt": PlattCalibrator().fit(p_val, y_val).predict,
        "isotonic": IsotonicCalibrator().fit(p_val, y_val).predict,
    }
    for name, calibrate in calibrations.items():
        on_val = eight_metrics(y_val, calibrate(p_val))
        on_test = eight_metrics(y_test, calibrate(p_test))
        for m in METRICS:
            yield {"calibration": name, "metric": m, "validation": on_val[m], "test": on_test[m]}


def raw_probabilities(fitted: Any, X: Data) -> Array:
    """The model's own P(positive); for a model that has none, such as an SVM, σ of its score."""
    if hasattr(fitted, "predict_proba"):
        return positive_probability(fitted, X)
    if (scores := model_scores(fitted, X)).ndim > 1:
        raise ValueError(f"A positive class needs a model of two classes, but {fitted!r} has more")
    return sigmoid(scores)


def three_way_split(
    X: Data, y: Data, n_train: int, n_validation: int, n_test: int, *, seed: Seed = 0
) -> list[Part]:
    """Stratified training, validation and test parts, recoded as the training part teaches."""
    y, rest = as_flags(y, "y"), np.arange(same_length(X=X, y=y))
    sizes = {"n_train": n_train, "n_validation": n_validation, "n_test": n_test}
    sizes = {name: check_count(size, name, 2) for name, size in sizes.items()}
    if (wanted := sum(sizes.values())) > len(y):
        raise ValueError(f"{' + '.join(sizes)} is {wanted:,}, but a problem has {len(y):,} rows")
    chosen = []
    for name, size in sizes.items():
        rows = rest
        if size < len(rest):
            left, taken = holdout_split(len(rest), size / len(rest), seed=seed, stratify=y[rest])
            rows, rest = rest[taken], rest[left]
        if y[rows].all() or not y[rows].any():
            raise ValueError(f"{name}={size} rows hold only one class; take more rows")
        chosen.append(rows)
    recipe = standard_recipe(min_count=sizes["n_train"] // 50).fit(take_rows(X, chosen[0]))
    return [(np.asarray(recipe.transform(take_rows(X, rows))), y[rows]) for rows in chosen]


def _listed(models: Any) -> Sequence[Any]:
    return [models] if hasattr(models, "fit") else models
