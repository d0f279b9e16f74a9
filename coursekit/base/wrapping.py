"""What happens around every estimator's `fit` and `transform`, so that each need not say it."""

import functools
from collections.abc import Callable
from typing import Any

from coursekit.validation import Data, is_sparse


def all_or_nothing(fit: Callable[..., Any]) -> Callable[..., Any]:
    """A fit that fails or is interrupted leaves nothing learned, not half of the old model."""

    @functools.wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        vars(self).pop("_fit_failed", None)
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            for name in learned_names(self):
                delattr(self, name)
            self._fit_failed = True
            raise

    return guarded


def learned_names(estimator: Any) -> list[str]:
    return [name for name in vars(estimator) if name.endswith("_") and not name.startswith("_")]


def with_chosen_output(transform: Callable[..., Data]) -> Callable[..., Data]:
    """The result as a DataFrame, if `set_output` asked for one."""

    @functools.wraps(transform)
    def converted(self: Any, *args: Any, **kwargs: Any) -> Data:
        result = transform(self, *args, **kwargs)
        if getattr(self, "_sklearn_output_config", {}).get("transform") != "pandas":
            return result
        return _as_frame(self, result, args[0] if args else kwargs.get("X"))

    return converted


def _as_frame(step: Any, result: Data, X: Data) -> Data:
    import pandas as pd

    if is_sparse(result):
        raise ValueError(
            f"Pandas output does not support sparse data, which this {type(step).__name__} gives; "
            'use set_output(transform="default") on this step'
        )
    table = pd.DataFrame(result).infer_objects()
    if hasattr(X, "iloc") and not hasattr(result, "iloc"):
        table = table.set_axis(X.index)
    if hasattr(step, "get_feature_names_out"):
        table = table.set_axis(step.get_feature_names_out(), axis=1)
    return table
