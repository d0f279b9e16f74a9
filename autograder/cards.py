"""The card that `check` shows for one answer."""

import json
from time import monotonic
from typing import Any

from autograder.answers import collect
from autograder.diagnosis import slips
from autograder.diagnosis.search import search
from autograder.keys import Key, Mark
from autograder.pages import render

SEARCH_UNTIL = 1.5  # seconds after a check began, so that its card appears within two


class Page:
    """HTML for a notebook, with plain text for anywhere else."""

    def __init__(self, html: str, text: str) -> None:
        self.html, self.text = html, text

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


def checked(key: Key, namespace: dict[str, Any]) -> Mark:
    """How an answer fares in this process."""
    started, request = monotonic(), key.open_request()
    try:
        reply = collect(request, namespace) if request else {}
    except MemoryError:
        reply = {"stopped": "memory"}
    mark = key.mark(json.loads(json.dumps(reply)), {})  # as plain as it would be in grading
    taken = monotonic() - started
    if slips.can_search(key, mark) and taken < SEARCH_UNTIL / 3:  # it must run twice more
        most_cost = slips.ANY if slips.needs_search(mark) else slips.PLAIN
        found = search(key.record(), namespace, SEARCH_UNTIL - taken, most_cost)
        mark = slips.with_findings(mark, found)
    if mark.held:
        mark.status = "held"
        mark.message = f"{mark.message} {mark.held} It will not count as it is."
    return mark


def card(key: Key, mark: Mark) -> Page:
    lines = [f"{key.name}: {mark.status}. {mark.message}"]
    lines += [f"  {line}" for line in reasons(mark)]
    return Page(render("check.html", key=key, mark=mark), "\n".join(lines))


def reasons(mark: Mark) -> list[str]:
    """What plain text says below a mark's message."""
    cause = [f"cause: {' '.join(mark.cause.split())}"] * bool(mark.cause)
    return cause + [f"{label}: {text}" for label, text in mark.details]
