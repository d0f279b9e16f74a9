"""Choosing settings by cross-validation, and measuring the whole procedure honestly."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from coursekit import metrics
from coursekit.base import clone, estimator_type
from coursekit.base.delegation import Forwarding
from coursekit.folds import Folds
from coursekit.model_selection.evaluation import (
    RANKING_METRICS,
    Metric,
    check_metric,
    cross_val_scores,
    folds_for,
    score_on_rows,
    sklearn_name,
)
from coursekit.progress import track
from coursekit.validation import Array, Data, Seed, check_count, checked, same_length, take_rows

if TYPE_CHECKING:
    import pandas as pd

Setting = dict[str, Any]
_LOWER_IS_BETTER = (metrics.rmse, metrics.mae, metrics.brier_score, metrics.log_loss)
_HIGHER_IS_BETTER = (metrics.accuracy, *RANKING_METRICS)


def _grid_settings(
    grid: Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Any]],
) -> list[Setting]:
    """Every combination of the values, the last name changing fastest. Grids in a list are joined.

    >>> _grid_settings({"C": [1, 10], "gamma": [0.1]})
    [{'C': 1, 'gamma': 0.1}, {'C': 10, 'gamma': 0.1}]
    """
    if not isinstance(grid, Mapping):
        return [setting for part in grid for setting in _grid_settings(part)]
    options = [_options(name, values) for name, values in grid.items()]
    return [dict(zip(grid, values)) for values in itertools.product(*options)]


def _random_settings(space: Mapping[str, Any], n: int, *, seed: Seed = 0) -> list[Setting]:
    rng = np.random.default_rng(seed)

    def draw(name: str, source: Any) -> Any:
        if hasattr(source, "rvs"):
            return source.rvs(random_state=rng)
        if callable(source):
            return source(rng)
        options = _options(name, source)
        return options[rng.integers(len(options))]

    return [{name: draw(name, source) for name, source in space.items()} for _ in range(n)]


class _Search(Forwarding):
    """Cross-validate each setting on the same folds, then train the best on all the rows."""

    folds: Folds
    metric: Metric | None
    method: str
    lower_is_better: bool | None
    summary: Callable[[Array], float]
    seed: Seed
    progress: bool

    def _settings(self) -> list[Setting]:
        raise NotImplementedError

    def fit(self, X: Data, y: Data, groups: Data = None, executor: Executor | None = None) -> Self:
        """`groups` keeps related rows in one fold. An `executor` tries settings side by side."""
        settings, minimise = self._settings(), self._minimises()
        # The folds are made once, so that their luck is the same for every setting.
        folds = folds_for(self.model, X, y, self.folds, groups, seed=self.seed)
        models = [clone(self.model).set_params(**clone(setting)) for setting in settings]
        test = partial(
            cross_val_scores, X=X, y=y, folds=folds, metric=self.metric, method=self.method
        )
        results = executor.map(test, models) if executor else map(test, models)
        scores = np.array([next(results) for _ in track(settings, "Settings", show=self.progress)])
        # M(v) summarises the folds' scores of setting v, and v̂ = argmax M(v)
        means = np.array([self.summary(row) for row in scores], dtype=float)
        if np.isnan(means).all():
            raise ValueError("No setting has a score: the metric is undefined on some fold")
        best = int(np.nanargmin(means) if minimise else np.nanargmax(means))

        self.model_ = self.best_estimator_ = models[best].fit(X, y)
        self._note_columns(X)
        self.settings_, self.scores_, self.mean_scores_ = settings, scores, means
        self.best_index_, self.best_params_ = best, settings[best]
        self.best_score_ = float(means[best])
        return self

    def score(self, X: Data, y: Data) -> float:
        """The search's metric on these rows, negated if it is a loss so that higher is better."""
        self._require_fit()
        rows = np.arange(same_length(X=X, y=y))
        value = score_on_rows(self.best_estimator_, X, y, rows, self.metric, self.method)
        return -value if self._minimises() else value

    def table(self) -> "pd.DataFrame":
        """A row per setting, in the order tried, with its score and the folds' spread."""
        import pandas as pd

        self._require_fit()
        spread = self.scores_.std(axis=1, ddof=min(1, self.scores_.shape[1] - 1))
        return pd.DataFrame(self.settings_).assign(score=self.mean_scores_, spread=spread)

    def _minimises(self) -> bool:
        if self.lower_is_better is None:
            return self.metric is not None and _is_a_loss(self.metric)
        if self.lower_is_better not in (True, False):
            raise ValueError(f"lower_is_better must be True or False, not {self.lower_is_better!r}")
        return self.lower_is_better

    @property
    def _estimator_type(self) -> str | None:  # type: ignore[override]
        return estimator_type(self.model)


class GridSearch(_Search):
    """Try every combination in `grid`, such as {"C": [1, 10]}, and predict with the best.
    A list of grids tries each of them in turn.

    The best `summary` of the folds' scores wins, and the first of equals. The search knows which
    way is better for the metrics of coursekit and scikit-learn. A metric of your own needs
    `lower_is_better=True` or `False`: without it, `fit` refuses to guess.

    Learns `best_params_`, `best_estimator_`, `settings_`, `scores_` (settings × folds),
    `mean_scores_` and `best_score_`. The last is optimistic: see `nested_cross_val`.
    """

    def __init__(
        self,
        model: Any,
        grid: Any,
        folds: Folds = 5,
        *,
        metric: Metric | None = None,
        method: str = "predict",
        lower_is_better: bool | None = None,
        summary: Callable[[Array], float] = np.mean,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.model = model
        self.grid = grid
        self.folds = folds
        self.metric = metric
        self.method = method
        self.lower_is_better = lower_is_better
        self.summary = summary
        self.seed = seed
        self.progress = progress

    def _settings(self) -> list[Setting]:
        if not (settings := _grid_settings(self.grid)):
            raise ValueError("grid has no settings to try")
        return settings


class RandomSearch(_Search):
    """Like `GridSearch`, but over `n_settings` draws from `space`.

    Each value of `space` is a list, a scipy distribution, or a function of a numpy Generator.
    """

    def __init__(
        self,
        model: Any,
        space: Mapping[str, Any],
        n_settings: int = 20,
        *,
        folds: Folds = 5,
        metric: Metric | None = None,
        method: str = "predict",
        lower_is_better: bool | None = None,
        summary: Callable[[Array], float] = np.mean,
        seed: Seed = 0,
        progress: bool = False,
    ) -> None:
        self.model = model
        self.space = space
        self.n_settings = n_settings
        self.folds = folds
        self.metric = metric
        self.method = method
        self.lower_is_better = lower_is_better
        self.summary = summary
        self.seed = seed
        self.progress = progress

    def _settings(self) -> list[Setting]:
        return _random_settings(
            self.space, check_count(self.n_settings, "n_settings"), seed=self.seed
        )


@dataclass(frozen=True)
class NestedResult:
    """For each outer fold: the honest score, the inner search's own score, and its choice."""

    scores: Array
    inner_scores: Array
    chosen: list[Setting]


def _check_nesting(
    search: Any, X: Data, y: Data, folds: Folds, groups: Data, progress: bool
) -> dict[str, Any]:
    """`folds` becomes (train, test) pairs, under a progress bar if one is wanted."""
    if isinstance(search.folds, Iterable):
        raise ValueError("The search needs new folds in each outer fold; give it a count: folds=5")
    return {"folds": track(folds_for(search, X, y, folds, groups), "Outer folds", show=progress)}


@checked(_check_nesting)
def nested_cross_val(
    search: GridSearch | RandomSearch,
    X: Data,
    y: Data,
    folds: Folds = 5,
    groups: Data = None,
    *,
    progress: bool = False,
) -> NestedResult:
    """Cross-validate the search itself: it runs afresh on each outer training set.

    `folds` are the outer folds. The search makes its inner ones anew, so give it a count.
    """
    scores, inner_scores, chosen = [], [], []
    for train, test in folds:
        # The whole search, with its inner folds, sees only the training rows.
        inner = clone(search)
        inner.fit(take_rows(X, train), take_rows(y, train), take_rows(groups, train))
        # Its winner, trained again on all of those, meets the outer fold for the first time.
        winner = inner.best_estimator_
        scores.append(score_on_rows(winner, X, y, test, search.metric, search.method))
        inner_scores.append(inner.best_score_)
        chosen.append(inner.best_params_)
    return NestedResult(np.array(scores), np.array(inner_scores), chosen)


def _is_a_loss(metric: Metric) -> bool:
    """Known functions only. The name of any other proves nothing: brier_score is a loss."""
    function = check_metric(metric)
    if function in _LOWER_IS_BETTER + _HIGHER_IS_BETTER:
        return function in _LOWER_IS_BETTER
    ending = sklearn_name(function).rpartition("_")[2]  # scikit-learn promises what these mean
    if ending in ("score", "error", "loss", "deviance"):
        return ending != "score"
    name = getattr(function, "__name__", repr(function))
    raise ValueError(
        f"The search cannot tell whether the metric {name} should be low or high; "
        "pass lower_is_better=True for a loss, or lower_is_better=False for a score"
    )


def _options(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ValueError(f"The values of {name!r} must be in a list, as in [{values!r}]")
    options = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not options:
        raise ValueError(f"There are no values of {name!r} to try")
    return options
