"""What a chain of steps and a set of column groups share: named parts with nested parameters."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, Self

from coursekit.base import Estimator, is_estimator
from coursekit.pipeline.drawing import diagram


def is_off(step: Any) -> bool:
    """A step is switched off by None or, as in scikit-learn, "passthrough"."""
    return step is None or (isinstance(step, str) and step == "passthrough")


def fit_transform(step: Any, X: Any, y: Any, **options: Any) -> Any:
    """Fit a step and recode its own training rows, in its own way if it has one."""
    if hasattr(step, "fit_transform"):
        return step.fit_transform(X, y, **options)
    return step.fit(X, y, **options).transform(X)


def pass_on_output(owner: Any, steps: Iterable[Any]) -> None:
    """Tell the steps what `set_output` told their owner, if it was called."""
    if chosen := getattr(owner, "_sklearn_output_config", None):
        for step in steps:
            if hasattr(step, "transform") and hasattr(step, "set_output"):
                step.set_output(**chosen)


def tags_of(step: Any) -> Any:
    """A step's scikit-learn tags. One that declares none gets the defaults."""
    return (step if hasattr(step, "__sklearn_tags__") else Estimator()).__sklearn_tags__()


def settles(step: Any, tag: str) -> bool:
    """Whether the steps after this one never meet sparse input, or NaN ("allow_nan")."""
    if hasattr(step, "steps"):
        return any(settles(inner, tag) for _, inner in step.steps)
    is_their_imputer = tag == "allow_nan" and type(step).__module__.startswith("sklearn.impute")
    return is_their_imputer or tag in getattr(step, "_settles", ())


class Composite(Estimator):
    """An estimator whose argument `_parts_name` is a list of (name, step, …) tuples."""

    _parts_name: str

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments; with `deep`, also each part by name and its settings as `part__name`."""
        params = super().get_params(deep=False)
        for name, step, *_ in self._parts() if deep else []:
            params[name] = step
            if is_estimator(step):
                params |= {f"{name}__{key}": value for key, value in step.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Replace a part, as in `scale=None`, or change its setting, as in `model__alpha=10`."""
        own = self.get_params(deep=False)
        super().set_params(**{key: params.pop(key) for key in own if key in params})
        parts = self._parts()
        if any(name in params for name, *_ in parts):
            parts = [(name, params.pop(name, step), *more) for name, step, *more in parts]
            setattr(self, self._parts_name, parts)
        steps = {name: step for name, step, *_ in parts}
        settings: dict[str, dict[str, Any]] = {}
        for key, value in params.items():
            name, _, inner = key.partition("__")
            if name not in steps:
                raise ValueError(
                    f"{type(self).__name__} has no step {name!r}; it has {', '.join(steps)}. "
                    f"A step's setting is written step__setting, with two underscores"
                )
            if is_off(steps[name]):
                raise ValueError(f"The step {name!r} is switched off, so {key} cannot be set")
            settings.setdefault(name, {})[inner] = value
        for name, inner_settings in settings.items():
            steps[name].set_params(**inner_settings)
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas", this and every step in it give DataFrames. "default" undoes that."""
        super().set_output(transform=transform)
        pass_on_output(self, self._steps_in_use())
        return self

    def _parts(self) -> list[Any]:
        """The parts that are well formed. It is for `fit` to complain of the others."""
        parts = getattr(self, self._parts_name)
        listed = parts if isinstance(parts, list | tuple) else []
        return [part for part in listed if isinstance(part, list | tuple) and len(part) > 1]

    def _steps_in_use(self) -> list[Any]:
        return [step for _, step, *_ in self._parts() if not isinstance(step, str | None)]

    def _repr_html_(self) -> str:
        return diagram(self)._repr_html_()

    def _check_parts(self, form: tuple[str, ...], words: Collection[str] = ()) -> None:
        parts = getattr(self, self._parts_name)
        shaped = isinstance(parts, list | tuple) and all(
            isinstance(part, list | tuple) and len(part) == len(form) for part in parts
        )
        if not shaped or not parts:
            raise ValueError(f"{self._parts_name} must be a list of ({', '.join(form)}) tuples")
        own = self.get_params(deep=False)
        for name, step, *_ in parts:
            if not isinstance(name, str) or "__" in name or name in own:
                raise ValueError(
                    f"{name!r} cannot name a step: use text without '__', other than {list(own)}"
                )
            if isinstance(step, type):
                raise TypeError(f"The step {name!r} is a class; write {step.__name__}()")
            if not (is_off(step) or hasattr(step, "fit") or step in words):
                raise TypeError(f"The step {name!r} has no fit method")
        name, times = Counter(part[0] for part in parts).most_common(1)[0]
        if times > 1:
            raise ValueError(f"{times} steps are named {name!r}; give each its own name")
