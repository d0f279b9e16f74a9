"""Show the code that really runs."""

import inspect
import textwrap
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class Source:
    """Python text that a notebook shows highlighted, in the colours of its theme."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return f"````python\n{self.text}````"


def show_source(*objects: Any) -> Source:
    """The source of functions, methods or classes. Make it the last line of a cell."""
    return Source("\n\n".join(textwrap.dedent(inspect.getsource(each)) for each in objects))
