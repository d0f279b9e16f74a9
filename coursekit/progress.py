"""A progress bar for long loops, in a notebook or a terminal."""

import html
import sys
from collections.abc import Collection, Iterable, Iterator
from time import monotonic
from typing import TypeVar

T = TypeVar("T")
SECONDS_BETWEEN_UPDATES = 0.1


def track(items: Collection[T], description: str, *, show: bool = True) -> Iterable[T]:
    """Yield the items under a bar that disappears when the loop ends.

    >>> list(track(range(3), "Counting", show=False))
    [0, 1, 2]
    """
    if not show:
        return items
    if "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return _track_in_notebook(items, description)
    from rich.progress import track as track_in_terminal

    return track_in_terminal(items, description, transient=True)


def _track_in_notebook(items: Collection[T], description: str) -> Iterator[T]:
    from IPython.display import display

    def bar(done: int) -> dict[str, str]:
        meter = f'<progress value="{done}" max="{len(items)}"></progress>'
        return {"text/html": f"{meter} {html.escape(description)}: {done} of {len(items)}"}

    handle, shown_at = display(bar(0), raw=True, display_id=True), monotonic()
    try:
        for done, item in enumerate(items):
            if monotonic() - shown_at > SECONDS_BETWEEN_UPDATES:
                handle.update(bar(done), raw=True)
                shown_at = monotonic()
            yield item
    finally:
        handle.update({"text/html": ""}, raw=True)
