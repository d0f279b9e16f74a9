"""Python as a slide shows it."""

import ast

import pygments
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

COLOURS = HtmlFormatter().get_style_defs("pre code")


def listing(code: str) -> str:
    highlighted = pygments.highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return f"<pre><code>{highlighted.rstrip()}</code></pre>"


def bare(source: str) -> str:
    """Functions without their decorators, annotations and docstrings. Comments stay."""
    lines = source.splitlines()
    for function in reversed(ast.parse(source).body):
        if not isinstance(function, ast.FunctionDef):
            continue
        for argument in ast.walk(function.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        first, has_docstring = function.body[0], ast.get_docstring(function) is not None
        end = first.end_lineno if has_docstring and first.end_lineno else first.lineno - 1
        while lines[end - 1].lstrip().startswith("#"):
            end -= 1
        start = min([function.lineno, *(line.lineno for line in function.decorator_list)])
        lines[start - 1 : end] = [f"def {function.name}({ast.unparse(function.args)}):"]
    return "\n".join(lines)
