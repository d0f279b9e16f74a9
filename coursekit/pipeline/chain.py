"""Steps in a row, fitted and used as one model."""

import copy
import functools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from coursekit.base import estimator_type
from coursekit.base.wrapping import all_or_nothing
from coursekit.pipeline.parts import (
    Composite,
    fit_transform,
    is_off,
    pass_on_output,
    settles,
    tags_of,
)
from coursekit.validation import Array, Data


class Pipeline(Composite):
    """Transformers followed by a model, or by one more transformer. Any may be scikit-learn's.

    Only `fit` lets a step learn, so cross-validating a pipeline keeps every test fold out of the
    preprocessing too. It has `predict`, `predict_proba`, `decision_function`, `score`,
    `transform` and `classes_` when its last step does. The steps are fitted in place; reach them
    as `pipeline["name"]`, `pipeline[-1]` or `pipeline[:-1]`. If a fit fails half-way, the
    pipeline is unfitted, and only a slice of the steps that finished can be used.

    >>> from coursekit.preprocessing import Imputer, Standardizer
    >>> steps = Pipeline([("fill", Imputer()), ("scale", Standardizer())])
    >>> steps.fit([[1], [5]]).transform([[None], [7]])
    array([[0.],
           [2.]])
    """

    _parts_name = "steps"
    _unfinished: frozenset[str] = frozenset()  # the steps that the last fit did not get through

    def __init__(self, steps: Sequence[tuple[str, Any]]) -> None:
        self.steps = steps

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None, **options: Any) -> Self:
        """Fit each step to what the one before it gives.

        The weights go to the last step, and an option `step__name=value` to the step of that name.
        """
        *transformers, model = self._steps_to_fit(sample_weight, options)
        for step in transformers:
            X = step.fit_transform(X, y)  # learn θ from X, and pass on T(X; θ)
        model.fit(X, y)
        return self

    def prepare(self, X: Data) -> Data:
        """X as the last step sees it. Nothing is learned."""
        for step in self._fitted_transformers():
            X = step.transform(X)  # T(X; θ)
        return X

    # These are properties so that hasattr(pipeline, "predict_proba") tells the truth.
    predict = property(lambda self: self._through("predict"))
    predict_proba = property(lambda self: self._through("predict_proba"))
    decision_function = property(lambda self: self._through("decision_function"))
    score = property(lambda self: self._through("score"))

    @property
    def transform(self) -> Callable[..., Data]:
        return self.prepare if is_off(self[-1]) else self._through("transform")

    @property
    def fit_transform(self) -> Callable[..., Data]:
        if not hasattr(self, "transform"):
            raise AttributeError("This Pipeline has no fit_transform: its last step is a model")
        return self._fit_transform

    @property
    def classes_(self) -> Array:
        self._refuse_unfinished()
        return self[-1].classes_

    @property
    def n_features_in_(self) -> int:  # type: ignore[override]
        return self._first_step().n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        return self._first_step().feature_names_in_

    @property
    def named_steps(self) -> dict[str, Any]:
        return dict(self.steps)

    @property
    def _estimator_type(self) -> str | None:  # type: ignore[override]
        return estimator_type(self._parts()[-1][1]) if self._parts() else None

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """The names of the columns that the transformers give, which are a model's features."""
        self._refuse_unfinished()
        names = input_features
        for _, step in self.steps:
            if hasattr(step, "transform"):
                names = step.get_feature_names_out(names)
        return names

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            part = Pipeline(self.steps[key])
            part._unfinished = self._unfinished & set(part.named_steps)
            part._fit_failed = bool(part._unfinished)
            return part
        if isinstance(key, str) and key not in self.named_steps:
            raise KeyError(f"No step is named {key!r}; there are {', '.join(self.named_steps)}")
        return self.named_steps[key] if isinstance(key, str) else self.steps[key][1]

    def __len__(self) -> int:
        return len(self.steps)

    def __sklearn_is_fitted__(self) -> bool:
        if self._fit_failed:
            return False
        steps = self._steps_in_use()
        if not steps:
            return True
        if hasattr(last := steps[-1], "__sklearn_is_fitted__"):
            return last.__sklearn_is_fitted__()
        return any(name.endswith("_") for name in vars(last))

    def __sklearn_tags__(self) -> Any:
        """What the last step gives, from what can get through all the steps."""
        tags, steps = super().__sklearn_tags__(), self._steps_in_use()
        if not steps:
            return tags
        theirs = [copy.deepcopy(tags_of(step)) for step in steps]
        first, last = theirs[0], theirs[-1]
        tags.classifier_tags, tags.regressor_tags = last.classifier_tags, last.regressor_tags
        tags.target_tags = last.target_tags
        tags.target_tags.required = any(each.target_tags.required for each in theirs)
        tags.non_deterministic = any(each.non_deterministic for each in theirs)
        tags.requires_fit = any(each.requires_fit for each in theirs)
        if tags.transformer_tags:
            kept = [getattr(each.transformer_tags, "preserves_dtype", []) for each in theirs]
            tags.transformer_tags.preserves_dtype = sorted(set(kept[0]).intersection(*kept))
        tags.input_tags = first.input_tags
        for tag in ("sparse", "allow_nan", "string") if first.input_tags.two_d_array else ():
            reach = next((n for n, step in enumerate(steps, 1) if settles(step, tag)), None)
            takes = all(getattr(each.input_tags, tag) for each in theirs[:reach])
            setattr(tags.input_tags, tag, takes)
        return tags

    def _refuse_unfinished(self) -> None:
        if self._fit_failed:  # otherwise each step speaks for itself, wherever it was fitted
            self._require_fit()

    def _first_step(self) -> Any:
        self._refuse_unfinished()
        return next(iter(self._steps_in_use()), None)

    def _fitted_transformers(self) -> list[Any]:
        self._refuse_unfinished()
        return [step for _, step in self.steps[:-1] if not is_off(step)]

    def _through(self, method: str) -> Callable[..., Any]:
        name, last = self.steps[-1]
        if not hasattr(last, method):
            raise AttributeError(
                f"This Pipeline has no {method}: its last step, {name!r}, has none"
            )

        @functools.wraps(getattr(last, method))  # scikit-learn reads the signature
        def call(X: Data, *args: Any, **kwargs: Any) -> Any:
            return getattr(last, method)(self.prepare(X), *args, **kwargs)

        call.__name__ = method  # and its scorers read the name
        return call

    @all_or_nothing
    def _fit_transform(
        self, X: Data, y: Data = None, sample_weight: Data = None, **options: Any
    ) -> Data:
        for step in self._steps_to_fit(sample_weight, options):
            X = step.fit_transform(X, y)
        return X

    def _steps_to_fit(self, weights: Data, options: dict[str, Any]) -> list["_Fitting"]:
        given = self._options_by_step(weights, options)
        pass_on_output(self, self._steps_in_use())  # a search may have swapped one since
        self._unfinished = frozenset(given)
        return [_Fitting(self, name, given[name]) for name in given]

    def _options_by_step(self, weights: Data, options: dict[str, Any]) -> dict[str, dict[str, Any]]:
        self._check_parts(("name", "step"))
        for name, step in self.steps[:-1]:
            if not is_off(step) and not hasattr(step, "transform"):
                raise TypeError(f"The step {name!r} has no transform method, so it must come last")
        given: dict[str, dict[str, Any]] = {name: {} for name, _ in self.steps}
        if weights is not None:
            last, model = self.steps[-1]
            while hasattr(model, "steps"):  # a pipeline within: address its own last step
                inner, model = model.steps[-1]
                last += f"__{inner}"
            options = options | {f"{last}__sample_weight": weights}
        for key, value in options.items():
            name, _, option = key.partition("__")
            if name not in given or not option:
                raise ValueError(f"Write the option {key!r} as step__option; steps: {list(given)}")
            given[name][option] = value
        return given


@dataclass(frozen=True)
class _Fitting:
    """One step during a fit, with its options. If it is switched off, X passes through."""

    pipeline: Pipeline
    name: str
    options: dict[str, Any]

    def fit(self, X: Data, y: Data) -> None:
        if not is_off(step := self.pipeline[self.name]):
            step.fit(X, y, **self.options)
        self.pipeline._unfinished -= {self.name}

    def fit_transform(self, X: Data, y: Data) -> Data:
        if not is_off(step := self.pipeline[self.name]):
            X = fit_transform(step, X, y, **self.options)
        self.pipeline._unfinished -= {self.name}
        return X


def make_pipeline(*steps: Any) -> Pipeline:
    """A Pipeline whose steps are named after their classes, in lower case, as in scikit-learn."""
    names = [type(step).__name__.lower() for step in steps]
    total, seen = Counter(names), Counter[str]()
    for i, name in enumerate(names):
        seen[name] += 1
        if total[name] > 1:
            names[i] = f"{name}-{seen[name]}"
    return Pipeline(list(zip(names, steps)))
