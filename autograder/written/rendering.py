"""A written answer as HTML that stands alone: no script, no style of its own, nothing fetched."""

import base64
import mimetypes
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from html import escape
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.submission import joined
from autograder.written.finding import Answer, Part

HTML = """a b blockquote br caption center code dd del details div dl dt em font h1 h2 h3 h4 h5 h6
hr i img kbd li mark ol p pre s small span strong sub summary sup table tbody td tfoot th thead tr
u ul"""
MATHML = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
msub msubsup msup mtable mtd mtext mtr munder munderover"""
TAGS = {*HTML.split(), *MATHML.split()}
ATTRIBUTES = """accent align alt columnalign colspan display displaystyle fence form linethickness
mathvariant maxsize minsize notation rowspan start stretchy width"""
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
TAG = re.compile(
    r"""</?([A-Za-z][\w-]*)((?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+))*)\s*/?>|<"""
)
IMAGE = re.compile(r"""<img\b[^>]*?\bsrc=("[^"]*"|'[^']*'|[^\s>]*)[^>]*>""", re.IGNORECASE)
BRACKETS = re.compile(
    r"(```.*?```|`[^`\n]*`)|\\\\\((.{1,999}?)\\\\\)|\\\\\[(.{1,999}?)\\\\\]", re.DOTALL
)
INLINE_MATH = re.compile(
    r"(```.*?```|`[^`\n]*`)|(?<![\\$\d])\$(?![\s$])[^$\n]{1,999}(?<![\s\\])\$(?![\d$])", re.DOTALL
)
TERMINAL_COLOURS = re.compile(r"\x1b\[[\d;]*m")
GUESS = "<p><i>[Nothing was found under this question. This text may be meant for it.]</i></p>"
ReadFile = Callable[[str], bytes]  # a file that was handed in; it may raise KeyError or OSError


def to_html(answer: Answer, read_file: ReadFile) -> str:
    return (GUESS if answer.is_guess and answer.parts else "") + "".join(
        _cleaned(IMAGE.sub(lambda tag, part=part: _picture(tag, part, read_file), html))  # type: ignore[misc]
        for part in answer.parts
        for html in _pieces(part)
    )


def prose_to_html(markdown: str) -> str:
    return to_html(Answer([Part("markdown", markdown)]), dict[str, bytes]().__getitem__)


def _pieces(part: Part) -> Iterator[str]:
    yield _from_markdown(part.text) if part.kind == "markdown" else _verbatim(part.text)
    for output in part.outputs:
        data = output.get("data", {})
        if picture := _data_url(data):
            yield f'<p><img src="{picture}" alt="A plot"></p>'
        elif "text/html" in data and _needs_no_script(html := joined(data["text/html"])):
            yield html
        elif prose := data.get("text/markdown") or data.get("text/latex"):
            yield _from_markdown(joined(prose))
        elif "ename" in output:
            yield _verbatim(f"{output['ename']}: {output.get('evalue', '')}")
        elif text := joined(output.get("text") or data.get("text/plain")):
            yield _verbatim(TERMINAL_COLOURS.sub("", text))
        elif data:
            yield "<p><i>[An interactive output. Open the notebook to see it.]</i></p>"


def _needs_no_script(html: str) -> bool:
    """Colab puts buttons with scripts beside a table, which reads as well without them."""
    return "<script" not in html or 'class="dataframe"' in html


def _verbatim(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def _from_markdown(text: str) -> str:
    def with_dollars(found: re.Match[str]) -> str:  # Jupyter also reads \\( … \\) and \\[ … \\]
        return found[1] or (f"${found[2]}$" if found[2] else f"$${found[3]}$$")

    def without_bars(found: re.Match[str]) -> str:  # or a table would be cut at P(y|x)
        is_code = found[1] or "\\begin" in found[0]
        return found[0] if is_code else found[0].replace(r"\|", r"\Vert ").replace("|", r"\vert ")

    return _markdown().render(INLINE_MATH.sub(without_bars, BRACKETS.sub(with_dollars, text)))


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # so that "$5 or $6" stays money
        double_inline=True,
        renderer=lambda tex, options: _formula(tex, options["display_mode"]),
    )
    markdown.use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
    for rule in ("html_inline", "html_block"):
        markdown.add_render_rule(rule, lambda _, tokens, n, *rest: _known_tags(tokens[n].content))
    return markdown


def _known_tags(html: str) -> str:
    """Whatever is not a harmless tag is shown as text, so that `a<b and c>d` is not lost."""

    def keep(found: re.Match[str]) -> str:
        is_harmless = (found[1] or "").lower() in TAGS and not re.search(r"\son", found[2], re.I)
        return found[0] if is_harmless else escape(found[0])

    return TAG.sub(keep, html)


def _formula(tex: str, display: bool) -> str:
    plain = re.sub(r"\\(begin|end)\{equation\*?\}", "", tex)
    plain = re.sub(r"\\(begin|end)\{(aligned|align|eqnarray|gather)\*?\}", r"\\\1{align*}", plain)
    braces = re.sub(r"\\.", "", tex)
    if braces.count("{") != braces.count("}"):  # which the converter would quietly mend
        return f"<code>{escape(tex)}</code>"
    with suppress(Exception):  # a formula that cannot be set is shown as it was typed
        mathml = convert(plain, display="block" if display else "inline")
        return re.sub(r"<(?!/?m[a-z]+[ />])", "&lt;", mathml).replace("<mi>&</mi>", "")
    return f"<code>{escape(tex)}</code>"


def _data_url(bundle: Any) -> str:
    for kind in PICTURES:
        if isinstance(bundle, dict) and kind in bundle:
            data = joined(bundle[kind])
            data = (
                base64.b64encode(data.encode("utf-8", "replace")).decode()
                if "<svg" in data
                else data
            )
            return f"data:{kind};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', data)}"
    return ""


def _picture(tag: re.Match[str], part: Part, read_file: ReadFile) -> str:
    address = unquote(tag[1].strip("\"'"))
    if address.startswith(tuple(f"data:{kind}" for kind in PICTURES)):
        return tag[0]
    url = _data_url(part.attachments.get(address.removeprefix("attachment:")))
    kind = mimetypes.guess_type(address)[0]
    if not url and kind in PICTURES:
        with suppress(KeyError, OSError):
            url = _data_url(
                {kind: base64.b64encode(read_file(str(PurePosixPath(address)))).decode()}
            )
    if url:
        return tag[0].replace(f"src={tag[1]}", f'src="{url}"')
    return f"<i>[A picture that was not handed in: {escape(address[:200])}]</i>"


def _cleaned(html: str) -> str:
    def allow(tag: str, attribute: str, value: str) -> str | None:
        wanted = {"src": ("data:image/",), "href": ("https://", "http://")}.get(attribute, ("",))
        return value if value.startswith(wanted) else None

    attributes = {"*": set(ATTRIBUTES.split()), "img": {"src"}, "a": {"href"}}
    schemes = {"data", "http", "https"}
    return nh3.clean(
        html.encode("utf-8", "replace").decode(),
        TAGS,
        attributes=attributes,
        attribute_filter=allow,
        url_schemes=schemes,
    )
