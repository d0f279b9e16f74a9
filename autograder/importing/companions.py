"""The files that go with an imported notebook: its data, modules and attached pictures."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograder.importing.draft import Asking, Draft, Original, Piece
from autograder.source_cells import is_source
from autograder.submission import joined

NEVER = (".ipynb", ".pyc", ".checks")
SETTINGS = ("autotests.yml", "nbgrader_config.py", "requirements.txt", "environment.yml")
MOST_LISTED = 8


def files_for(draft: Draft, folder: Path, out: Path) -> dict[str, bytes]:
    """What the other grader would hand out. Outside a course's folders, what the notebook names."""
    text = "\n".join(
        "\n".join(test.code for test in piece.tests) if isinstance(piece, Asking) else piece.text
        for piece in draft.pieces
        if isinstance(piece, Asking) or piece.kind != "note"
    )
    is_course = draft.tool == "nbgrader" and folder.parent.name == "source"
    private = {(folder / name).resolve() for name in draft.private}
    wanted, left = list[Path](), list[Path]()
    for path in sorted(folder.iterdir()):
        if _is_data(path, folder) and path != out and path not in out.parents:
            is_named = re.search(
                rf"""["'(/]{re.escape(path.name)}["')/]|(import|from) {re.escape(path.stem)}\b""",
                text,
            )
            is_wanted = is_course or (is_named and (draft.tool == "nbgrader" or not draft.files))
            (wanted if is_wanted else left).append(path)
    for name in draft.files:
        if (
            (folder / name).exists()
            and ".." not in Path(name).parts
            and not Path(name).is_absolute()
        ):
            wanted.append(folder / name)
        else:
            draft.note(0, f"{name} is not in the notebook's folder, so it is not handed out")
    files = {}
    for path in (each for top in wanted for each in [top, *sorted(top.rglob("*"))]):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and _is_data(path, folder) and private.isdisjoint([path, *path.parents]):
            data = path.read_bytes()
            if is_source(data) or re.search(rb"BEGIN (SOLUTION|HIDDEN TESTS)", data):
                draft.note(0, f"{name} holds solutions, so it is not handed out")
            else:
                files[name] = data
    for name in draft.private:
        draft.note(0, f"{name} was for the autograder alone; here a test can read only FILES")
    if names := [path.name for path in left if path not in wanted and path not in private]:
        more = ", …" * (len(names) > MOST_LISTED)
        draft.note(0, f"these are not handed out: {', '.join(names[:MOST_LISTED])}{more}")
    return files


def _is_data(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith((".", "__py")) for part in path.relative_to(folder).parts)
    return not (is_hidden or path.suffix in NEVER or path.name in SETTINGS)


def attachments_for(draft: Draft, cells: Sequence[Original], stem: str) -> dict[str, bytes]:
    """Each picture in the students' text becomes a file, and its link is mended."""
    files = {}
    attached = {cell.number: cell.record.get("attachments") or {} for cell in cells}
    for piece in (piece for piece in draft.pieces if isinstance(piece, Piece)):
        for link in re.findall(r"attachment:([^)\"'>\n]+)", piece.text):
            name = re.sub(r"[^\w.-]", "_", f"{stem}-{piece.number}-{link}")
            with suppress(KeyError, ValueError, AttributeError, TypeError, StopIteration):
                if piece.kind == "markdown":
                    kind, data = next(
                        iter(attached[piece.number][link.replace("%20", " ")].items())
                    )
                    is_text = "svg" in kind and "<" in joined(data)
                    files[name] = (
                        joined(data).encode() if is_text else base64.b64decode(joined(data))
                    )
                    piece.text = piece.text.replace(f"attachment:{link}", name)
            if name not in files:
                draft.note(piece.number, f"the attachment {link} is not carried")
    return files
