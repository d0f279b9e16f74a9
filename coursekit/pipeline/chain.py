"""Steps in a row, fitted and used as one model."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Self

from coursekit.base import estimator_type
from coursekit.pipeline.parts import Composite, fit_transform, is_off
from coursekit.validation import Array, Data


class Pipeline(Composite):
    """Transformers followed by a model, or by one more transformer. Any may be scikit-learn's.

    Only `fit` lets a step learn, so cross-validating a pipeline keeps every test fold out of the
    preprocessing too. It has `predict`, `predict_proba`, `decision_function`, `score`,
    `transform` and `classes_` when its last step does. The steps are fitted in place; reach them
    as `pipeline["name"]`, `pipeline[-1]` or `pipeline[:-1]`.

    >>> from coursekit.preprocessing import Imputer, Standardizer
    >>> steps = Pipeline([("fill", Imputer()), ("scale", Standardizer())])
    >>> steps.fit([[1], [5]]).transform([[None], [7]])
    array([[0.],
           [2.]])
    """

    _parts_name = "steps"
    _accepts_sparse = _accepts_missing = True  # the steps decide

    def __init__(self, steps: Sequence[tuple[str, Any]]) -> None:
        self.steps = steps

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None, **options: Any) -> Self:
        """Fit each step to what the one before it gives. The weights go to the last step.

        An option `step__name=value` goes to that step's `fit`.
        """
        given = self._options_by_step(sample_weight, options)
        *transformers, (last, model) = self.steps
        for name, step in transformers:
            if not is_off(step):
                X = fit_transform(step, X, y, **given[name])
        if not is_off(model):
            model.fit(X, y, **given[last])
        return self

    def prepare(self, X: Data) -> Data:
        """X as the last step sees it. Nothing is learned."""
        for _, step in self.steps[:-1]:
            if not is_off(step):
                X = step.transform(X)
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
        return self[-1].classes_

    @property
    def named_steps(self) -> dict[str, Any]:
        return dict(self.steps)

    @property
    def _estimator_type(self) -> str | None:  # type: ignore[override]
        return estimator_type(self[-1])

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """The names of the columns that the transformers give, which are a model's features."""
        names = input_features
        for _, step in self.steps:
            if hasattr(step, "transform"):
                names = step.get_feature_names_out(names)
        return names

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            return Pipeline(self.steps[key])
        if isinstance(key, str) and key not in self.named_steps:
            raise KeyError(f"No step is named {key!r}; there are {', '.join(self.named_steps)}")
        return self.named_steps[key] if isinstance(key, str) else self.steps[key][1]

    def __len__(self) -> int:
        return len(self.steps)

    def __sklearn_is_fitted__(self) -> bool:
        for _, step in reversed(self.steps):
            if hasattr(step, "__sklearn_is_fitted__"):
                return step.__sklearn_is_fitted__()
            if not is_off(step):
                return any(name.endswith("_") for name in vars(step))
        return True

    def _through(self, method: str) -> Callable[..., Any]:
        name, last = self.steps[-1]
        if not hasattr(last, method):
            raise AttributeError(
                f"This Pipeline has no {method}: its last step, {name!r}, has none"
            )

        def call(X: Data, *args: Any, **kwargs: Any) -> Any:
            return getattr(last, method)(self.prepare(X), *args, **kwargs)

        call.__name__ = method  # scikit-learn's scorers read it
        return call

    def _fit_transform(
        self, X: Data, y: Data = None, sample_weight: Data = None, **options: Any
    ) -> Data:
        given = self._options_by_step(sample_weight, options)
        for name, step in self.steps:
            if not is_off(step):
                X = fit_transform(step, X, y, **given[name])
        return X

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


def make_pipeline(*steps: Any) -> Pipeline:
    """A Pipeline whose steps are named after their classes, in lower case, as in scikit-learn."""
    names = [type(step).__name__.lower() for step in steps]
    total, seen = Counter(names), Counter[str]()
    for i, name in enumerate(names):
        seen[name] += 1
        if total[name] > 1:
            names[i] = f"{name}-{seen[name]}"
    return Pipeline(list(zip(names, steps)))
