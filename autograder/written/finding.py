"""Find what a student added to the hand-out, and which written question it answers.

Text is only ever left out because the hand-out had it. Where it could belong to two questions
both get it, and what belongs to none is kept for the marker as well.
"""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from autograder import colab
from autograder.assignment import Assignment
from autograder.importing.answering import with_headings
from autograder.keys.written import PLACEHOLDER
from autograder.source_cells import HERE
from autograder.storage import digest
from autograder.submission import Notebook, cell_stamp, is_foreign, joined

ONLY_CHECKS = re.compile(r"""(\s*+check\(\s*+(["']\w+["']\s*)?\))++\s*""")
# A challenge's levels, which may have changed since the hand-out.
LEVELS = re.compile(r"\|[^|\n]+\| Points \|\n\|---\|---\|(\n\| at (least|most) \S+ \| \S+ \|)+")
POINTS = re.compile(r" ?\((?:[\d.]{1,9} points?|practice)\)")


@dataclass(eq=False)
class Part:
    """A cell, or what was added to one."""

    kind: str
    text: str
    outputs: list[dict[str, Any]] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def pictures(self) -> list[str]:
        bundles = [*self.attachments.values(), *(output.get("data") for output in self.outputs)]
        return [
            joined(data)
            for bundle in bundles
            if isinstance(bundle, dict)
            for kind, data in bundle.items()
            if kind.startswith("image/")
        ]

    @property
    def is_prose(self) -> bool:
        """Text, a plot, or a code cell that holds only comments or a string."""
        bare = re.sub(r'''(?s)""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*''', "", self.text).strip()
        return self.kind != "code" or not bare or bool(self.pictures)


@dataclass
class Answer:
    parts: list[Part] = field(default_factory=list)
    is_guess: bool = False

    @property
    def text(self) -> str:
        """For telling whether it has changed, or is like another."""
        texts = [
            text
            for part in self.parts
            for text in [part.text, *(f"[picture {digest(data)[:8]}]" for data in part.pictures)]
        ]
        return "\n\n".join(filter(None, texts))


@dataclass
class Found:
    answers: dict[str, Answer]
    unplaced: Answer


def find_answers(notebook: Notebook, assignment: Assignment) -> Found:
    names = [key.name for key in assignment.written]
    if not names:
        return Found({}, Answer())
    if is_foreign(notebook.cells, assignment):
        notebook = with_headings(notebook, assignment)
    sure: dict[str, list[Part]] = {name: [] for name in names}
    possible: dict[str, list[Part]] = {name: [] for name in names}  # if there is nothing surer
    everything: list[Part] = []
    run: list[Part] = []  # added since the last text of the hand-out
    headed: set[str] = set()
    practice = {key.name for key in assignment.practice}
    section = named = ""
    for kind, item in _Reader(notebook, assignment.with_practice()).read():
        if kind in ("heading", "label") and item in sure and item != section:
            run = [part for part in run if part not in sure.get(section, [])[:1]]
            above = run[next((n for n, part in enumerate(run) if part.is_prose), len(run)) :]
            (possible if section in sure else sure)[item] += above
        if kind == "heading":
            headed.add(item)
        if kind in ("heading", "label", "given"):
            section, named, run = item or section, "", []
        elif section in practice and not (named or _questions_named(item, names)):
            continue
        elif kind == "reworded":
            if section in possible:
                everything.append(item)
                possible[section].append(item)
        else:
            everything.append(item)
            run.append(item)
            claims = _questions_named(item, names)
            named = claims[-1] if claims else named if section not in sure else ""
            if section in sure:
                sure[section].append(item)
            # Inside one answer, "Q2" is more often a sub-heading than the answer to q2.
            for name in {*claims, named} - {""}:
                (possible if section in sure and kind == "labelled" else sure)[name].append(item)
    answers = {}
    for name in names:
        # With its heading gone, a question's answer may have been taken for another's.
        lost = (
            [] if name in headed else [p for parts in sure.values() for p in parts if _is_text(p)]
        )
        chosen = set(sure[name] or possible[name] or lost)
        answers[name] = Answer([p for p in everything if p in chosen], is_guess=not sure[name])
    placed = {part for parts in [*sure.values(), *possible.values()] for part in parts}
    return Found(answers, Answer([p for p in everything if p not in placed and _is_text(p)]))


def _is_text(part: Part) -> bool:
    return part.is_prose and bool(re.search(r"\w", part.text) or part.pictures)


def _questions_named(part: Part, names: list[str]) -> list[str]:
    """The written questions that a line starts by naming: `## Q9 answer`, `Question 9:`."""
    lead = r"[ \t]*#+[ \t]*(?:@title |@markdown )?|answer_" if part.kind == "code" else r"[^\w\n]*"
    found = {}
    for name in names:
        number = re.fullmatch(r"q(\d+)", name)
        forms = rf"{name}|q(?:uestion)?[ .]*{number[1]}" if number else name
        line = rf"^(?:{lead})(?:(?:my )?answer(?: to| for)?\W+)?(?:{forms})[a-d]?\b"
        if match := re.search(line, part.text, re.IGNORECASE | re.MULTILINE):
            found[name] = match.start()
    return sorted(found, key=found.__getitem__)


def _plain(text: str) -> str:
    return " ".join(POINTS.sub("", colab.with_bare_links(text)).split())


def _prose(kind: str, text: str, outputs: list[dict[str, Any]], attached: dict[str, Any]) -> Part:
    """Colab keeps a pasted picture in the text, where it would be compared as words."""
    attachments = dict(attached) if "attachment:" in text else {}

    def attach(picture: re.Match[str]) -> str:
        attachments[name := digest(picture[2])] = {picture[1]: picture[2]}
        return f"attachment:{name}"

    text = colab.PASTED_PICTURE.sub(attach, text) if kind == "markdown" else text
    return Part(kind, text, outputs, attachments)


def _blocks(text: str) -> list[str]:
    return [block for block in re.split(r"\n[ \t]*\n", text) if block.strip()]


class _Reader:
    """Goes through a notebook beside its hand-out."""

    def __init__(self, notebook: Notebook, assignment: Assignment) -> None:
        self.notebook = notebook
        self.maybe_reworded = notebook.released_cells != digest(assignment.starter)
        self.given = {_plain(text) for _, text in assignment.starter}
        present = {_plain(text) for _, text in notebook.cells}
        # Only a cell that the student edited can have left its paragraphs among theirs.
        edited = [
            block
            for kind, text in assignment.starter
            for block in _blocks(text)
            if kind == "markdown" and _plain(text) not in present
        ]
        self.paragraphs = {_plain(block) for block in edited}
        self.headings = {
            _plain(line): key.name
            for key in assignment.keys
            for _, text in assignment.starter
            for line in text.splitlines()
            if re.match(rf"#+ {key.name}\b", line) and POINTS.search(line)
        }
        self.paragraphs |= {
            _plain(block.partition("\n")[2])
            for block in edited
            if _plain(block.partition("\n")[0]) in self.headings
        }
        self.paragraphs.discard("")
        names = "|".join(key.name for key in assignment.keys)
        self.titled = re.compile(rf"#+ ({names})\b.*{POINTS.pattern} *$")
        self.label = re.compile(rf"[^\w\n]*Your answer to ({names})\b[*:]*", re.IGNORECASE)
        self.written = [key.name for key in assignment.written]
        self.names = {key.name.lower(): key.name for key in assignment.keys}
        answers = "|".join(["student_id", *(key.answer for key in assignment.automatic)])
        self.other_answer = re.compile(rf"^(def +({answers}) *\(|({answers}) *=)", re.MULTILINE)
        self.coded = set[str]()  # the written questions whose answer is code
        section = ""
        for kind, text in assignment.starter:
            section = [section, *filter(None, map(self._heading, text.splitlines()))][-1]
            if kind == "code" and section in self.written and re.search(rf"{HERE}|\.\.\.", text):
                self.coded.add(section)

    def _heading(self, line: str) -> str:
        titled = self.titled.match(line)
        return self.headings.get(_plain(line)) or (titled[1] if titled else "")

    def read(self) -> Iterator[tuple[str, Any]]:
        """Landmarks with their question, "given" for the hand-out's text, and added parts."""
        section = ""
        for number, (kind, text) in enumerate(self.notebook.cells, 1):
            outputs = self.notebook.outputs.get(number, [])
            attachments = self.notebook.attachments.get(number, {})
            if colab.is_housekeeping(kind, text):
                continue
            if kind == "code" and not self.label.search(text):
                bare = colab.untitled(text)
                text = bare if _plain(bare) in self.given or ONLY_CHECKS.fullmatch(bare) else text
                if ONLY_CHECKS.fullmatch(text) or "from autograder import start" in text:
                    yield "given", ""
                elif _plain(text) in self.given or self.other_answer.search(text):
                    yield "given", ""
                    # Another answer's cell may hold a written one, in a comment or a plot.
                    part = Part(kind, text, outputs)
                    explains = section in self.written and ("#" in text or part.pictures)
                    if _plain(text) not in self.given and (
                        explains or section in self.coded or _questions_named(part, self.written)
                    ):
                        yield "added", part
                        yield "given", ""
                elif text.strip():
                    yield "added", Part(kind, text.strip("\n"), outputs)
                continue
            is_given = _plain(text) in self.given or cell_stamp(text) in self.notebook.given_cells
            labelled = False
            for landmark, name, piece in self._pieces(text):
                if landmark or (is_given and piece.strip()):
                    yield landmark or "given", name
                section = name or section
                labelled = labelled or landmark == "label"
                added, reworded = ("", "") if is_given else self._added(piece)
                if added:
                    part = _prose(kind, added, outputs, attachments)
                    yield "labelled" if labelled else "added", part
                if reworded:
                    yield "reworded", Part(kind, reworded)

    def _pieces(self, text: str) -> Iterator[tuple[str, str, str]]:
        """The cell cut at each heading and label of the hand-out: (landmark, question, text)."""
        landmark, name, lines = "", "", list[str]()
        for line in text.splitlines():
            heading, label = self._heading(line), self.label.match(line)
            if heading or label:
                yield landmark, name, "\n".join(lines)
            if heading:
                landmark, name, lines = "heading", heading, []
            elif label:
                landmark, name = "label", self.names[label[1].lower()]
                lines = [line[label.end() :].lstrip()]
            else:
                lines.append(line)
        yield landmark, name, "\n".join(lines)

    def _added(self, text: str) -> tuple[str, str]:
        """What the student wrote, and what is probably an earlier wording of the hand-out."""
        added, reworded = [], []
        for block in _blocks(text.replace(PLACEHOLDER, "")):
            if _plain(block) in self.paragraphs or LEVELS.fullmatch(block.strip()):
                continue
            is_table = "|" in block
            if self.maybe_reworded and not is_table and self._is_reworded(_plain(block)):
                reworded.append(block)
            else:
                added.append(block if is_table else self._after_paragraph(block))
        return "\n\n".join(added).strip("\n"), "\n\n".join(reworded)

    def _after_paragraph(self, block: str) -> str:
        """Without a paragraph of the hand-out that the student typed straight on from."""
        for paragraph in self.paragraphs:
            if len(paragraph) > 20 and _plain(block).startswith(paragraph + " "):
                return block.split(maxsplit=len(paragraph.split()))[-1]
        return block

    def _is_reworded(self, block: str) -> bool:
        for paragraph in (
            difflib.get_close_matches(block, self.paragraphs, 1, 0.85) if len(block) < 2000 else []
        ):
            ours, theirs = paragraph.split(), block.split()
            edits = difflib.SequenceMatcher(None, ours, theirs).get_opcodes()
            # A student inserts words, or fills in a blank. An author changes words.
            return all(
                edit != "insert"
                and (edit == "equal" or re.search(r"[^\W_]", "".join(ours[a:b])))
                and d - c <= b - a + 1
                for edit, a, b, c, d in edits
            )
        return False
