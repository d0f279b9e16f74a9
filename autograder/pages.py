"""HTML from templates. Every value is escaped, so a student's text stays text."""

import re
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape


def _with_code(text: str) -> Markup:
    """Escape a message, and set what stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("autograder"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["with_code"] = _with_code
    templates.filters["g"] = lambda number: "–" if number is None else f"{round(number, 2):g}"
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)
