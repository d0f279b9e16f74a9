"""An estimator and the estimators inside it, as a tree of text or as nested boxes."""

import html
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

LONGEST_SETTING = 48  # characters
_BOX = "border:1px solid #8888;border-radius:6px;padding:5px 9px;background:#0072B214"


@dataclass(frozen=True, repr=False)
class Diagram:
    """One box. `print` shows a tree, and a notebook shows boxes."""

    name: str
    label: str
    parts: tuple["Diagram", ...] = ()
    side_by_side: bool = False

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield f"{self.name}: {self.label}" if self.name else self.label
        for position, part in enumerate(self.parts, 1):
            branch, trunk = ("└─ ", "   ") if position == len(self.parts) else ("├─ ", "│  ")
            first, *rest = part._lines()
            yield branch + first
            yield from (trunk + line for line in rest)

    def _repr_html_(self) -> str:
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="display:flex">{self._box()}</div>'
        )

    def _box(self) -> str:
        direction, joint = ("row", "+") if self.side_by_side else ("column", "↓")
        inside = f"<div>{joint}</div>".join(part._box() for part in self.parts)
        layout = f"display:flex;flex-flow:{direction} wrap;align-items:center;gap:2px 6px"
        return (
            f'<div style="{_BOX}"><b>{html.escape(self.name)}</b> '
            f"<span>{html.escape(self.label)}</span>"
            + (f'<div style="{layout};margin-top:5px">{inside}</div>' if inside else "")
            + "</div>"
        )


def diagram(estimator: Any, *, name: str = "") -> Diagram:
    """The structure of a pipeline, a search or any other estimator.

    The names from the top down to a box, joined by "__", address its settings in `set_params`.

    >>> from coursekit.pipeline import Pipeline
    >>> from coursekit.preprocessing import Imputer
    >>> diagram(Pipeline([("fill", Imputer("median")), ("scale", None)]))
    Pipeline
    ├─ fill: Imputer(strategy='median')
    └─ scale: off
    """
    if estimator is None or isinstance(estimator, str):
        return Diagram(name, estimator or "off")
    if not hasattr(estimator, "get_params"):
        return Diagram(name, type(estimator).__name__)
    defaults = inspect.signature(type(estimator)).parameters
    parts, settings, side_by_side = [], [], False
    for key, value in estimator.get_params(deep=False).items():
        if key == "steps":
            parts += [diagram(step, name=part) for part, step in value]
        elif key in ("groups", "transformers") and isinstance(value, list | tuple):
            parts += [
                diagram("unchanged" if step is None else step, name=f"{part} {_brief(chosen)}")
                for part, step, chosen in value
            ]
            side_by_side = True
        elif hasattr(value, "get_params") and not isinstance(value, type):
            parts.append(diagram(value, name=key))
        elif key not in defaults or repr(value) != repr(defaults[key].default):
            settings.append(f"{key}={_brief(value)}")
    label = type(estimator).__name__ + (f"({', '.join(settings)})" if settings else "")
    return Diagram(name, label, tuple(parts), side_by_side)


def _brief(value: Any) -> str:
    text = f"<{value.__name__}>" if inspect.isroutine(value) else " ".join(repr(value).split())
    return text if len(text) <= LONGEST_SETTING else text[: LONGEST_SETTING - 1] + "…"
