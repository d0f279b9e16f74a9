"""The ready-made probes. A probe gets the student's answer and a case, and returns plain data.

One that answers in parts returns a function for each, so that an error spoils only its own part.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from numpy.random import Generator

from autograder.values import decode, encode

Parts = dict[str, Callable[[], Any]]


def estimator(
    reads: Sequence[str], on_new_rows: bool, kind: type, /, *data: Any, **settings: Any
) -> Parts:
    """Fit a new model, and read it. Its methods get the last argument, and `fit` the others."""
    model, count = kind(**settings), len(data) - on_new_rows
    model.fit(*data[:count])
    return fitted(reads, model, *data[count:])


def fitted(reads: Sequence[str], model: Any, /, *args: Any, **kwargs: Any) -> Parts:
    def read(name: str) -> Any:
        found = getattr(model, name)
        return found(*args, **kwargs) if callable(found) else found

    return {name: partial(read, name) for name in reads}


def repeated(runs: int, probe: Any, answer: Any, /, *args: Any, **kwargs: Any) -> list[Any]:
    """Each run gets its own copy of the arguments, but a generator among them moves on."""
    function = partial(probe, answer) if probe else answer
    shared = {id(a): a for a in (*args, *kwargs.values()) if isinstance(a, Generator)}
    copies = (deepcopy((args, kwargs), dict(shared)) for _ in range(runs))
    return [decode(encode(function(*own, **keywords))) for own, keywords in copies]


def variables(views: Mapping[str, Any], answer: Any, /, **values: Any) -> Parts:
    """Each view is a variable's name, or a function with the names of its arguments."""

    def read(view: Any) -> Any:
        return values[view] if isinstance(view, str) else view[0](*(values[n] for n in view[1]))

    return {name: partial(read, view) for name, view in views.items()}
