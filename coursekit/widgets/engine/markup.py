"""The HTML of an explorer, live and saved."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

_STYLE = Path(__file__).with_name("explorer.css").read_text("utf-8")
SAVED_NOTE = "<p><i>A saved picture. To make it live, choose Run ▸ Run All Cells.</i></p>"
# The output before the saved one, when it shows neither the controls nor their picture.
_LOST = ".jp-OutputArea-child:not(:has(img, .coursekit-explorer))"
_SAVED_STYLE = f"""
{_LOST}:has(+ * .coursekit-saved) {{ display: none; }}
{_LOST} + * .coursekit-saved img {{ display: block !important; max-width: 100%; }}
[data-jp-theme-light="false"] .coursekit-saved img {{ filter: invert(0.935) hue-rotate(180deg); }}
"""


def heading(title: str, hints: Iterable[str], key: str) -> str:
    """It carries the style, so the saved picture is hidden for just as long as this is shown."""
    return (
        f"<style>{_STYLE}.saved-{key} {{ display: none; }}</style>"
        f'<div class="coursekit-title">{paragraph(title, "font-weight:bold")}</div>'
        + paragraph(" ".join(hints), "color:var(--jp-ui-font-color2)")
    )


def saved(png: str, description: str, width: int, key: str) -> str:
    """For a notebook that is opened again, where JupyterLab would say "model not found"."""
    return (
        f'<style>{_SAVED_STYLE}</style><div class="coursekit-saved saved-{key}">'
        f'<img style="display:none" width="{width}" alt="{escape(description)}" '
        f'src="data:image/png;base64,{png}">{SAVED_NOTE}</div>'
    )


def picture(
    jpeg: str, description: str, size: Sequence[int], photographs: Iterable[Sequence[float]]
) -> str:
    """Each photograph is [left, bottom, right, top], as shares of the picture."""
    patches = "".join(
        '<div class="coursekit-photograph" '
        f'style="inset:{1 - top:.2%} {1 - right:.2%} {bottom:.2%} {left:.2%}"></div>'
        for left, bottom, right, top in photographs
    )
    return (
        f'<div class="coursekit-picture" style="--aspect:{size[0] / size[1]:.4f}">'
        f'<img alt="{escape(description)}" draggable="false" '
        f'width="{size[0]}" height="{size[1]}" src="data:image/jpeg;base64,{jpeg}">{patches}</div>'
    )


def paragraph(words: str, style: str = "") -> str:
    # The class stops MathJax from reading "$5 and $7" as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.4;{style}">'
        f"{escape(words)}</div>"
    )


def alert(words: str) -> str:
    return f'<div role="alert">{paragraph(words)}</div>'
