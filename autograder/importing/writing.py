"""Write a draft out as a source that its author can read and edit."""

import re
import textwrap
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from autograder.asserting import code_stamp
from autograder.importing.draft import Asking, Draft, Piece
from autograder.keys.tests import Test
from autograder.source_cells import MARKER, NOTE, OTHER_MARKER, Block, code_for_students
from autograder.submission import text_stamp

HEADERS = {
    "markdown": "# %% [markdown]",
    "code": "# %%",
    "note": '# %% [markdown] tags=["grader"]',
    "grader": '# %% tags=["grader"]',
}
OURS = re.compile(r"\s*# (BEGIN|END) HIDDEN TESTS")


def source_text(draft: Draft, title: str, files: Sequence[str]) -> str:
    for piece in draft.pieces:
        _make_safe(piece, draft)
    code = "\n".join(_code_of(piece) for piece in draft.pieces)
    draft.name_questions(re.sub(r"#.*", "", code))
    is_taken = re.search(r"(?m)^\s*(class |def |import |from .*)?\b(Tests?|Written)\b", code)
    prefix = "autograder." if is_taken else ""
    opening, pieces = _title(draft, title), _with_headings(draft)
    cells = [opening, Piece("grader", _preamble(draft, code, files, prefix), 0)]
    for piece in pieces:
        if isinstance(piece, Asking):
            cells.append(Piece("grader", _question(piece, prefix), piece.number))
        elif piece is not opening:
            cells.append(piece)
    cells.append(Piece("grader", _formerly(draft), 0))
    return "\n\n".join(map(_cell, cells)) + "\n"


def _code_of(piece: Piece | Asking) -> str:
    if isinstance(piece, Asking):
        return "\n".join(test.code for test in piece.tests)
    return piece.text if piece.kind == "code" else ""


def _make_safe(piece: Piece | Asking, draft: Draft) -> None:
    """Nothing in a cell may be taken for the start of another, or for a marker."""

    def softened(line: str) -> str:
        if MARKER.match(line) or OURS.fullmatch(line) or not OTHER_MARKER.search(line):
            return line
        draft.note(piece.number, f"`{line.strip()[:50]}` is like a marker, so it is in lower case")
        return re.sub(r"\b[A-Z_]{3,}\b", lambda word: word[0].lower(), line)

    if isinstance(piece, Asking):
        for test in piece.tests:
            lines = test.code.split("\n")
            test.code = "\n".join(softened(s) if s.lstrip()[:1] == "#" else s for s in lines)
        return
    if piece.kind == "raw":
        piece.kind = "markdown"
        draft.note(piece.number, "a raw cell becomes Markdown")
    if piece.kind == "code":
        lines = re.sub(r"(?m)^#(\s*%%)", r"# -\1", piece.text).split("\n")
        parts = [line.partition("#") if not MARKER.match(line) else (line,) for line in lines]
        piece.text = "\n".join(part[0] + softened("".join(part[1:])) for part in parts)
        return
    piece.text = re.sub(r"(?m)^(\s*)%%", r"\1&#37;%", piece.text)
    if piece.kind == "markdown":
        text = NOTE.sub(lambda found: "" if "QUESTION" in found[0] else found[0], piece.text)
        piece.text = "\n".join(map(softened, text.split("\n")))


def _title(draft: Draft, title: str) -> Piece:
    """The notebook's own first text, if it starts with a title and asks nothing."""
    first = next((p for p in draft.pieces if isinstance(p, Asking) or p.kind == "markdown"), None)
    if isinstance(first, Piece) and first.text.startswith("# "):
        if first is not _prompt(draft, draft.questions[0]):
            return first
        title = first.text.splitlines()[0][2:]
    return Piece("markdown", f"# {title}", 0)


def _lead_in(draft: Draft, question: Asking) -> tuple[list[Piece], Piece | Asking]:
    """The cells of a question above its answer, and that answer."""
    between = draft.pieces[question.first : draft.pieces.index(question)]
    if any(isinstance(piece, Asking) and piece.number != question.number for piece in between):
        return [], question
    own = [piece for piece in between if isinstance(piece, Piece)]
    answers = [n for n, piece in enumerate(own) if piece.is_answer]
    if draft.tool == "nbgrader" and not question.tests:  # answers above its own cell are not its
        own = own[max((n + 1 for n in answers if own[n].number != question.number), default=0) :]
        answers = [n for n, piece in enumerate(own) if piece.is_answer]
    return (own[: answers[0]], own[answers[0]]) if answers else (own, question)


def _prompt(draft: Draft, question: Asking) -> Piece | None:
    prose = [piece for piece in _lead_in(draft, question)[0] if piece.kind == "markdown"]
    if draft.tool != "nbgrader":
        return prose[0] if prose else None
    own = [piece for piece in prose if piece.number == question.number and question.points]
    return (own or prose)[-1] if prose else None


def _with_headings(draft: Draft) -> list[Piece | Asking]:
    pieces = list(draft.pieces)
    for question in draft.questions:
        prompt = _prompt(draft, question)
        title = f". {question.title}" if question.title else ""
        heading = f"### {question.name}{title}"
        if prompt is None:
            place = pieces.index(_lead_in(draft, question)[1])
            pieces.insert(place, Piece("markdown", heading, question.number))
            continue
        opening = re.match(r"(\s*(---+|#+ .*)[ \t]*(\n|$))*", prompt.text)
        head, rest = prompt.text[: opening.end() if opening else 0], prompt.text
        parts = [head.strip(), heading, rest.removeprefix(head).strip("\n")]
        prompt.text = "\n\n".join(filter(None, parts))
    return pieces


def _preamble(draft: Draft, code: str, files: Sequence[str], prefix: str) -> str:
    kinds = ["Test", "Tests"] * any(question.tests for question in draft.questions)
    kinds += ["Written"] * any(not question.tests for question in draft.questions)
    lines = ["import autograder" if prefix else f"from autograder import {', '.join(kinds)}"]
    if re.search(r"(?<![\w.])display\(", code):
        lines.append("from IPython.display import display")
    if any(name.endswith(".py") for name in files):
        lines += ["", "import os, sys", "", "sys.path.insert(0, os.getcwd())  # as in Jupyter"]
    if files:
        lines += ["", f"FILES = {_literal(list(files))}"]
    return "\n".join(lines)


def _question(question: Asking, prefix: str) -> str:
    if not question.tests:
        rubric = f'{{"A full answer": {_number(question.points)}}}'
        options = "".join(f", {name}={value}" for name, value in question.options.items())
        return f"{question.name} = {prefix}Written(rubric={rubric}{options})"
    parts = [f"{prefix}{_test(test)}," for test in question.tests]
    usual = {"shown": True, "all_or_nothing": False}
    parts += [f"{k}={v}," for k, v in question.options.items() if usual.get(k) is not v]
    lines = [
        f"    {line}".rstrip() if not line.strip() else f"    {line}"
        for line in "\n".join(parts).split("\n")
    ]
    return "\n".join([f"{question.name} = {prefix}Tests(", *lines, ")"])


def _test(test: Test) -> str:
    options = [f"points={_number(test.points)}"]
    options += [f"{name}=True" for name in ("hidden", "partial") if vars(test)[name]]
    if test.shows is not None:
        options.append(f"shows={'...' if test.shows is ... else _literal(test.shows)}")
    options += [f"hint={_literal(test.hint)}"] * bool(test.hint)
    if "\n" not in test.code and len(short := ", ".join([_literal(test.code), *options])) < 88:
        return f"Test({short})"
    quotes = next((each for each in ('"""', "'''") if each not in test.code), "")
    raw = "r" * ("\\" in test.code)
    lines = "\n".join(_literal(f"{line}\n") for line in test.code.split("\n"))
    code = f"{raw}{quotes}\n{test.code}\n{quotes}" if quotes else lines
    return "Test(\n" + textwrap.indent(",\n".join([code, *options]), "    ") + ",\n)"


def _number(points: float) -> str:
    if float(f"{points:g}") == round(points, 12):
        return f"{points:g}"
    share = Fraction(points).limit_denominator(10_000)
    return f"{share.numerator} / {share.denominator}"


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return repr(value) if '"' in value or "'" in value else f'"{repr(value)[1:-1]}"'
    if isinstance(value, dict):
        items, ends = [f"{_literal(k)}: {_literal(v)}" for k, v in value.items()], "{}"
    else:
        items, ends = list(map(_literal, value)), "[]"
    if len(short := ", ".join(items)) < 70:
        return ends[0] + short + ends[1]
    return f"{ends[0]}\n{textwrap.indent(f',{chr(10)}'.join(items), '    ')},\n{ends[1]}"


def _formerly(draft: Draft) -> str:
    locked = {
        old: code_stamp(code_for_students(Block("code", 1, piece.text))[0])
        for old, piece in draft.locked.items()
    }
    stamps = dict.fromkeys(text_stamp(text) for text in draft.given if text.strip())
    record = {
        "tool": draft.tool,
        "questions": {each.old: each.name for each in draft.questions if each.old},
        "locked": locked,
        "text": textwrap.wrap(" ".join(stamps), 84),
    } | draft.formerly
    return (
        f"# For grading notebooks that began as {draft.tool}'s own hand-out.\n"
        f"# Delete this cell when there are no more.\n"
        f"FORMERLY = {_literal({k: v for k, v in record.items() if v})}"
    )


def _cell(piece: Piece) -> str:
    lines = piece.text.split("\n")
    if piece.kind in ("markdown", "note"):
        lines = [f"# {line}" if line.strip() else "#" for line in lines]
    return "\n".join([HEADERS[piece.kind], *lines])
