"""Sphinx's settings for the site, and the hooks that make a lesson read as it does in Jupyter."""

import gc
import re
from html import escape
from typing import Any

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
suppress_warnings = ["myst.header"]  # Jupyter does not mind a skipped level
smartquotes = False  # an anchor is its heading as it was typed
default_role = "code"
highlight_language = "python"

nb_execution_mode = "off"
nb_merge_streams = True
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
myst_enable_extensions = ["dollarmath", "strikethrough"]
myst_all_links_external = True  # they have been pointed at pages already
myst_dmath_double_inline = True
myst_dmath_allow_labels = False
mathjax_path = "mathjax.js"
mathjax3_config = {"options": {"enableMenu": False}}  # the menu fetches more

add_module_names = False
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # the source, a click away, has them
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_js_files = ["course.js"]
html_copy_source = html_show_sourcelink = html_show_copyright = False
html_scaled_image_link = html_use_index = html_domain_indices = False

FOLDED_HEADING = "Going further"


def setup(app: Any) -> None:
    gc.set_threshold(200_000)  # or much of a build is spent looking for garbage among its trees
    app.connect("autodoc-process-docstring", _as_plain_text)
    app.connect("doctree-read", _as_in_jupyter)
    app.connect("html-page-context", _without_links_back)


def _without_links_back(app: Any, page: str, template: str, context: Any, doctree: Any) -> None:
    """viewcode sends them astray from a module whose names two packages offer."""
    if page.startswith("_modules/"):
        context["body"] = re.sub(r'<a class="viewcode-back".*?</a>\n?', "", context["body"])


def _as_plain_text(app: Any, what: str, name: str, _: Any, options: Any, lines: list[str]) -> None:
    """The docstrings are plain text with `code`, in which |w| and x* are mathematics."""
    paragraphs = []
    for text in re.split(r"\n\s*\n", "\n".join(lines).strip("\n")):
        if text.lstrip().startswith(">>>"):
            paragraphs.append(text)
        elif re.search(r"^ |\S {3}", text, re.MULTILINE):  # set out in columns
            paragraphs.append(".. code-block:: text\n\n" + re.sub(r"(?m)^", "   ", text))
        else:
            escaped = re.sub(
                r"(`[^`]+`)|[|*_\\]", lambda m: rf"\ {m[1]}\ " if m[1] else rf"\{m[0]}", text
            )
            paragraphs.append(escaped)
    lines[:] = [*"\n\n".join(paragraphs).splitlines(), ""]


def _as_in_jupyter(app: Any, doctree: Any) -> None:
    from docutils import nodes

    def html(text: str) -> Any:
        return nodes.raw("", text, format="html")

    for section in doctree.findall(nodes.section):
        title = section[0].astext()
        if title.startswith(FOLDED_HEADING):  # all but its heading and the line on what is inside
            section.insert(2, html('<details class="further"><summary>Read on</summary>'))
            section.append(html("</details>"))
        if (anchor := title.replace(" ", "-")) not in section["ids"]:
            section.insert(1, html(f'<span class="jupyter-anchor" id="{escape(anchor)}"></span>'))
