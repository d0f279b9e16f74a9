"""Markdown for the site: text that stays text, and links that lead only to what is there."""

import posixpath
import re
from collections.abc import Callable
from html import escape
from urllib.parse import quote, unquote

# Code and formulas come first, so that f[i](x) in one is not taken for a link.
_LINK = re.compile(
    r"(?P<ticks>`+)(?s:.+?)(?P=ticks)|\\.|\$\$(?s:.+?)\$\$|\$[^$\s](?:[^$\n]*[^$\s])?\$(?!\d)"
    r"|(?P<picture>!?)\[(?P<text>(?:\\.|[^\[\]\\])*)\]\((?P<path>[^()\s#:]+)(?P<place>#[^)\s]*)?\)"
)


def literal(text: str) -> str:
    """As character references, which neither Markdown nor JupyterLab's formulas interpret."""
    return re.sub(
        r"[\\`*_{}\[\]<>#|$&~!]", lambda sign: f"&#{ord(sign[0])};", " ".join(text.split())
    )


def relink(text: str, written_in: str, shown_in: str, lead_to: Callable[[str], str | None]) -> str:
    """Point each relative link where `lead_to` says or, if that is nowhere, keep only its text.

    The folders and the paths of `lead_to` are from the top of the site.
    """

    def change(link: re.Match[str]) -> str:
        if not link["path"]:
            return link[0]
        target = lead_to(posixpath.normpath(posixpath.join(written_in, unquote(link["path"]))))
        if not target:
            return link["text"]
        path = quote(posixpath.relpath(f"/{target}", f"/{shown_in}"))
        return f"{link['picture']}[{link['text']}]({path}{link['place'] or ''})"

    return _LINK.sub(change, text)


def with_pictures_as_html(text: str) -> str:
    """A picture that an assignment hands out is beside its page, where Sphinx would not look."""

    def change(link: re.Match[str]) -> str:
        tag = '<img src="{}" alt="{}">'
        return (
            tag.format(escape(link["path"]), escape(link["text"])) if link["picture"] else link[0]
        )

    return _LINK.sub(change, text)


def with_formulas_in_summaries(text: str) -> str:
    """Markdown leaves raw HTML alone, so MathJax must be told of a formula in it."""

    def marked(summary: re.Match[str]) -> str:
        return re.sub(
            r"\\\$|\$([^$]+)\$",
            lambda m: (
                rf'<span class="math">\({m[1].replace("<", "&lt;")}\)</span>' if m[1] else "$"
            ),
            summary[0],
        )

    return re.sub(r"<summary>.*?</summary>", marked, text, flags=re.DOTALL)
