"""Take a question from another source, with its text and the code that it needs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from autograder.cells import Pair, same
from autograder.errors import GraderError
from autograder.handout import find_heading
from autograder.statements import Statement, defined_by, statements

LIBRARIES = "autograder.sources"  # an entry point that names a package's folder of sources
LINK = re.compile(r"\[([^\]]*)\]\((?!https?:)[^)]*\)")  # relative, so it would lead nowhere


@dataclass
class Taken:
    source: str | Path
    question: str
    points: float | None
    opening: bool

    def path(self) -> Path:
        name = f"{str(self.source).removesuffix('.py')}.py"
        folders = [Path(), *(Path(entry.load()) for entry in entry_points(group=LIBRARIES))]
        for folder in folders:
            if (folder / name).is_file():
                return (folder / name).resolve()
        raise GraderError(f"there is no source {name}, beside this one or among the shipped ones")


def take(
    source: str | Path, question: str, *, points: float | None = None, opening: bool = True
) -> Taken:
    """Another source's question. `opening` also brings the conventions from its first cell."""
    return Taken(source, question, points, opening)


def lent_cells(
    cells: Sequence[Pair],
    section: slice,
    first: int,
    here: Sequence[Pair],
    names: Mapping[str, str],
    name: str,
    with_opening: bool,
    generated: Sequence[Pair],
) -> list[Pair]:
    """A question's section, for the taker. `first` is the cell of the lender's first question."""
    (old,) = (theirs for theirs, ours in names.items() if ours == name)
    lead, *rest = cells[section]
    heading = find_heading([lead], old)
    assert heading
    title, _, text = lead.blank[heading[1].start() :].partition("\n")
    opening = _conventions(cells[0].blank, list(names)) if with_opening else ""
    lead = same("markdown", "\n\n".join(filter(None, [title, opening, text.strip("\n")])))
    code = _needed_code([lead, *rest], cells[: section.start], cells[:first], here)
    return [
        Pair(cell.kind, _renamed(cell.blank, names), _renamed(cell.solved, names))
        if cell.kind == "markdown" and cell not in generated  # which has the new names already
        else cell
        for cell in [lead, *code, *rest]
    ]


def with_rules(lead: Pair, forbid: Sequence[str]) -> Pair:
    """The lender may have said elsewhere what is forbidden."""
    unsaid = ", ".join(f"`{name}`" for name in forbid if name not in lead.blank)
    return same("markdown", f"{lead.blank}\n\nDo not use {unsaid}.") if unsaid else lead


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """Prose with each question's name as it is called here."""
    mention = re.compile(rf"\b({'|'.join(names)})\b")
    return mention.sub(lambda found: names[found[1]], LINK.sub(r"\1", text))


def _conventions(opening: str, questions: Sequence[str]) -> str:
    """A source's first cell, less its title and the sentences that hold only there."""
    local = re.compile(rf"\b({'|'.join(questions)})\b|{LINK.pattern}")
    paragraphs = [
        " ".join(s for s in re.split(r"(?<=[.?!])[ \n](?=[A-Z`])", part) if not local.search(s))
        for part in re.split(r"\n\s*\n", opening.partition("\n")[2].strip())
    ]
    return "\n\n".join(filter(None, paragraphs))


def _needed_code(
    section: Sequence[Pair], above: Sequence[Pair], opening: Sequence[Pair], here: Sequence[Pair]
) -> list[Pair]:
    """The statements `above` a question that it needs, and that the taker has not got `here`."""
    withheld = defined_by(list(above))[1]
    needs = {name for statement in _statements(section) for name in statement.reads}
    needs -= {name for statement in _statements(section) for name in statement.writes} - {
        name for statement in _statements(section) for name in statement.reads & statement.writes
    }
    prose = " ".join(cell.blank for cell in section if cell.kind == "markdown")
    offered = {name for statement in _statements(opening) for name in statement.writes}
    needs |= (offered | set(re.findall(r"`(\w+)", prose))) - withheld
    chosen: list[Statement] = []
    for statement in _statements(above)[::-1]:
        if statement.writes & needs:
            chosen.insert(0, statement)
            needs |= statement.reads
    latest: dict[str, list[str]] = {}
    for statement in _statements(here):
        for name in statement.writes:
            latest.setdefault(name, []).append(statement.text)

    def is_here(name: str) -> bool:
        texts = [statement.text for statement in chosen if name in statement.writes]
        return latest.get(name, [])[-len(texts) :] == texts

    missing = [statement for statement in chosen if not all(map(is_here, statement.writes))]
    if names := sorted({name for statement in missing for name in statement.writes} & withheld):
        raise GraderError(
            f"it needs `{names[0]}`, from an earlier answer; take that question first"
        )
    return [same("code", "\n".join(statement.text for statement in missing))] * bool(missing)


def _statements(cells: Sequence[Pair]) -> list[Statement]:
    return [found for cell in cells if cell.kind == "code" for found in statements(cell.solved)]
