"""The card that `check` shows for one answer."""

import json
from typing import Any

from autograder.answers import collect
from autograder.keys import Key, Mark
from autograder.pages import render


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
    request = key.open_request()
    try:
        reply = collect(request, namespace) if request else {}
    except MemoryError:
        reply = {"stopped": "memory"}
    mark = key.mark(json.loads(json.dumps(reply)), {})  # as plain as it would be in grading
    if mark.held:
        mark.status = "held"
        mark.message = f"{mark.message} {mark.held} It will not count as it is."
    return mark


def card(key: Key, mark: Mark) -> Page:
    lines = [f"{key.name}: {mark.status}. {mark.message}"]
    lines += [f"  cause: {mark.cause}"] * bool(mark.cause)
    lines += [f"  {label}: {text}" for label, text in mark.details]
    return Page(render("check.html", key=key, mark=mark), "\n".join(lines))
