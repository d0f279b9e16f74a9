"""Split a source into cells, and decide what of each a student may have."""

import difflib
import re
from dataclasses import dataclass
from typing import Any

HERE = "# your code here"
# Inside a solution, it starts a line that students get instead. Formatters leave `#!` alone.
IN_ITS_PLACE = "#!>"
CELL_START = re.compile(r"^#\s*%%+(?:\s+|$|(?=\[|tags))(.*?)\s*$")
MARKER = re.compile(r"^(\s*)#+\s*(BEGIN|END) SOLUTION\s*$", re.IGNORECASE)
SECRET = (
    r"(?:SOLUTIONS?|HIDDEN(?:[ _-]TESTS?)?|MARK[ _-]SCHEME|TESTS?|PROMPT|QUESTION|RUBRIC|ANSWERS?)"
)
# How nbgrader, otter-grader and slips of the hand mark what students must not see.
OTHER_MARKER = re.compile(
    rf"\b(?:BEGIN|END)[ _-]*{SECRET}\b|#.*\bSOLUTION\b|^\W*(?:SOLUTION\b|HIDDEN\W*$)"
    r"|^\W*(?:HASHED )?AUTOTEST\b"
    r"|(?i:^\W*(?:begin|start|end)[ _-]*(?:of )?(?:solutions?|hidden[ _-]tests?|mark scheme)\W*$)"
    r"|(?i:^\W*(?:solutions?[ _-]+(?:begin|start|end)s?|#+ *hidden[ _-]tests? *#+)\W*$)"
    r"|\btags?\W+grader\b"
)
QUESTION = re.compile(
    r"^(?:@(?:mistake|must)\b|\w+ *= *(?:Function|Number|Choice|Challenge|Written|Estimator"
    r"|FittedModel|Figure|Variable|Step|Forecast|Tests|Report|sealed|take)\()"
)
WITHHOLDING_TAGS = re.compile(
    r"solution|hidden|answer[ _-]?key|instructor|marker|rubric|private|remove", re.IGNORECASE
)
NOTE = re.compile(r"(```.*?```|`<!--[^`\n]*`)|<!--.*?-->", re.DOTALL)  # code, or an HTML comment
PLAIN_HEADERS: dict[str, tuple[str, dict[str, Any]]] = {
    "": ("", {}),
    "[markdown]": ("[markdown]", {}),
    'tags=["grader"]': ("", {"tags": ["grader"]}),
    'tags=["model-answer"]': ("", {"tags": ["model-answer"]}),
    '[markdown] tags=["grader"]': ("[markdown]", {"tags": ["grader"]}),
    '[markdown] tags=["model-answer"]': ("[markdown]", {"tags": ["model-answer"]}),
}


class SourceFault(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class Block:
    kind: str  # markdown, code, grader, or note for Markdown that is tagged for the grader
    line: int  # of its first line of text
    text: str = ""
    is_answer: bool = False  # by nbgrader's metadata
    is_model: bool = False  # part of a model answer, which only the solved notebook has


def is_source(data: bytes) -> bool:
    """Whether a file is an assignment's source, under any name, or that source as a notebook."""
    as_text, as_notebook = rb"\n#\s*%%.*\bgrader\b", rb'\W*\{(?s:.*?)"tags":\s*\[[^\]]*"grader"'
    return b"grader" in data and bool(
        re.search(as_text, b"\n" + data) or re.match(as_notebook, data)
    )


def split(text: str) -> list[Block]:
    blocks = [Block("code", 1)]
    for number, line in enumerate(text.split("\n"), 1):
        if start := CELL_START.match(line):
            blocks.append(_opened_by(start[1], number))
            continue
        if blocks[-1].kind == "markdown" and QUESTION.match(line):
            raise SourceFault(number, 'this belongs in a `# %% tags=["grader"]` cell')
        is_prose = blocks[-1].kind in ("markdown", "note")
        blocks[-1].text += (re.sub(r"^# ?", "", line) if is_prose else line) + "\n"
    if not re.search(r"^[^#\s]", blocks[0].text, re.MULTILINE):
        del blocks[0]  # only comments, such as jupytext's header
    return [block for block in blocks if block.text.strip() and block.kind != "note"]


def _opened_by(header: str, line: int) -> Block:
    if header in PLAIN_HEADERS:
        title, metadata = PLAIN_HEADERS[header]
    else:
        from jupytext.cell_metadata import text_to_metadata  # slow to import

        title, metadata = text_to_metadata(header, allow_title=True)
    tags = metadata.get("tags", [])
    is_prose = re.search(r"\[(markdown|md|raw)\]", title)
    if "incorrectly_encoded_metadata" in metadata or not isinstance(tags, list):
        raise SourceFault(
            line, 'this header cannot be read; a grader cell\'s is `# %% tags=["grader"]`'
        )
    if "grader" in tags:
        return Block("note" if is_prose else "grader", line + 1)
    if "model-answer" in tags:
        return Block("markdown" if is_prose else "code", line + 1, is_model=True)
    others = {name: value for name, value in metadata.items() if name not in ("tags", "nbgrader")}
    words = [*map(str, tags), *re.findall(r"\w+", f"{title} {others}")]
    near = [word for word in words if word.lower() == "grader"] + [
        tag
        for tag in map(str, tags)
        if WITHHOLDING_TAGS.search(tag)
        or difflib.get_close_matches(tag.lower(), ["grader", "model-answer"], cutoff=0.8)
    ]
    if near:
        raise SourceFault(
            line,
            f'students would get this cell, despite {near[0]!r}; withhold it with tags=["grader"]',
        )
    role = metadata.get("nbgrader")
    is_answer = isinstance(role, dict) and bool(role.get("solution"))
    return Block("markdown" if is_prose else "code", line + 1, is_answer=is_answer)


def prose_for_students(block: Block) -> str:
    """Without its HTML comments, which a student would see on editing the cell."""
    text = NOTE.sub(lambda found: found[1] or "", block.text)
    for number, line in enumerate(block.text.splitlines(), block.line):
        _refuse_markers(number, line)
    if "<!--" in NOTE.sub("", block.text):
        below = block.text[: block.text.rindex("<!--")].count("\n")
        raise SourceFault(block.line + below, "this comment has no -->, so students would get it")
    if block.is_answer:
        raise SourceFault(
            block.line - 1, "students would get this cell, which is marked as a solution"
        )
    return text.strip("\n")


def code_for_students(block: Block) -> tuple[str, str]:
    """The cell with its solutions blanked, and with them filled in."""
    blank, solved, opened = [], [], None
    for number, line in enumerate(block.text.splitlines(), block.line):
        if not (marker := MARKER.match(line)):
            _refuse_markers(number, line)
            if re.match(r"(?i)\s*#+ *(<!--|hidden[ _-]tests?\W*$)", line):
                raise SourceFault(
                    number, 'students would get this; use a cell with tags=["grader"]'
                )
            if opened and (own := re.fullmatch(rf"(\s*){IN_ITS_PLACE}(?: (.*))?", line)):
                del blank[len(blank) - (number == opened + 1) :]  # the usual blank
                blank += [own[1] + own[2]] if own[2] else []
                continue
            solved.append(line)
            blank += [line] * (opened is None)
            continue
        begins = marker[2].upper() == "BEGIN"
        if begins != (opened is None):
            raise SourceFault(number, f"this {marker[2]} SOLUTION is out of turn")
        opened = number if begins else None
        blank += [f"{marker[1]}raise NotImplementedError  {HERE}" if marker[1] else HERE] * begins
    if opened:
        raise SourceFault(opened, "this BEGIN SOLUTION has no END SOLUTION in its cell")
    if block.is_answer and blank == solved:
        raise SourceFault(
            block.line - 1, "students would get this cell, which is marked as a solution"
        )
    return "\n".join(blank).strip("\n"), "\n".join(solved).strip("\n")


def _refuse_markers(number: int, line: str) -> None:
    if OTHER_MARKER.search(line):
        raise SourceFault(
            number,
            "this marker is misspelt, misplaced or another grader's, so students would get what it "
            'marks; use # BEGIN SOLUTION, or a cell with tags=["grader"]',
        )
