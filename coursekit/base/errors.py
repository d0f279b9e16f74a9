"""What an estimator raises, and what it warns of."""

import functools
import inspect
import sys
import warnings


class ConvergenceWarning(UserWarning):
    """An iterative method stopped before it reached its answer."""


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


def not_fitted(message: str) -> NotFittedError:
    """Where scikit-learn is in use, the error is of its class too, so that its code catches it."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    return (_also(theirs) if theirs else NotFittedError)(message)


def warn(message: str, category: type[Warning] = ConvergenceWarning) -> None:
    """Warn at the user's own line, however deep in the library the trouble was found."""
    frame, depth = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("coursekit."):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, category, stacklevel=depth)


@functools.cache
def _also(theirs: type) -> type[NotFittedError]:
    members = {"__module__": __name__, "__reduce__": lambda error: (not_fitted, error.args)}
    return type("NotFittedError", (NotFittedError, theirs), members)
