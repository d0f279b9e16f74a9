"""Turn a notebook that was written for nbgrader or otter-grader into a source."""

import json
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import GraderError
from autograder.importing.autotests import expand_autotests
from autograder.importing.companions import attachments_for, files_for
from autograder.importing.draft import Draft, Original
from autograder.importing.from_nbgrader import read_nbgrader, role_of
from autograder.importing.from_otter import read_otter
from autograder.importing.otter_layouts import in_raw_cells
from autograder.importing.writing import source_text
from autograder.source_cells import SourceFault
from autograder.submission import Unreadable, read_notebook, text_stamp


@dataclass
class Imported:
    tool: str
    questions: list[tuple[str, str, float, bool]]  # name, old name, points, whether it has tests
    files: list[str]
    notes: list[str]  # what was not carried as it was


def import_notebook(path: Path, out: Path) -> Imported:
    """Write the source, and beside it the files that it hands out. Nothing is overwritten."""
    if out.suffix != ".py":
        raise GraderError(f"a source is a Python file; use --out {out.with_suffix('.py')}")
    if out.exists() or out.is_symlink():
        raise GraderError(f"{out} already exists; choose another name")
    folder = path.resolve().parent
    try:
        cells = _cells_of(path)
        draft = _draft_of(cells, folder)
        files = files_for(draft, folder, out.resolve()) | attachments_for(draft, cells, out.stem)
        text = source_text(draft, path.stem, list(files))
    except (GraderError, Unreadable, SourceFault) as error:
        raise GraderError(f"{path.name} cannot be imported: {error}") from None
    new = {out.parent / name: data for name, data in files.items()} | {out: text.encode()}
    for target, data in new.items():
        if target.exists() and (target.is_dir() or target.read_bytes() != data):
            raise GraderError(f"{target} already exists, and differs; import into another folder")
    for target, data in new.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
    questions = [
        (
            q.name,
            q.old,
            sum(test.points for test in q.tests) if q.tests else q.points,
            bool(q.tests),
        )
        for q in draft.questions
    ]
    notes = sorted(dict.fromkeys(draft.notes), key=lambda note: note[0])
    lines = [f"cell {number}: {note}" if number else note for number, note in notes]
    return Imported(draft.tool, questions, list(files), lines)


def _cells_of(path: Path) -> list[Original]:
    data = path.read_bytes()
    notebook, record = read_notebook(data), json.loads(data)
    try:
        metadata = record.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language")
        language = str(language or metadata.get("language_info", {}).get("name") or "python")
        for cell in record["cells"]:
            cell.get("metadata", {}).get("nbgrader")
    except AttributeError:
        raise GraderError("its metadata is damaged") from None
    if "python" not in language.lower():
        raise GraderError(f"it is written in {language}, and only Python can be graded")
    return [
        Original(n, kind, text, cell | {"outputs": notebook.outputs.get(n, [])})
        for n, ((kind, text), cell) in enumerate(zip(notebook.cells, record["cells"]), 1)
    ]


def _draft_of(cells: list[Original], folder: Path) -> Draft:
    if laid_out := in_raw_cells(cells):
        draft = read_otter(laid_out, folder)
    elif any(map(role_of, cells)):
        draft = read_nbgrader(cells)
        expand_autotests(draft, folder)
        _note_header(draft, folder)
    elif any("otter.Notebook(" in cell.text for cell in cells):
        raise GraderError("it is a copy that otter made; import the one that `otter assign` reads")
    else:
        raise GraderError("it has neither nbgrader's cell metadata nor otter's question blocks")
    if not any(q.points or any(test.points for test in q.tests) for q in draft.questions):
        raise GraderError("it has no question with points")
    return draft


def _note_header(draft: Draft, folder: Path) -> None:
    """nbgrader adds these to each hand-out, so they are no student's writing."""
    for path in filter(Path.is_file, [folder.parent / f"{n}.ipynb" for n in ("header", "footer")]):
        stamps = [text_stamp(text) for _, text in read_notebook(path.read_bytes()).cells]
        draft.formerly.setdefault("header", []).append(" ".join(stamps))
        draft.note(0, f"the course's {path.name} is not carried; a hand-out has its own opening")
