"""Put an assignment and a download on record, before anything is run."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment, Cell
from autograder.classroom.gradebook import ARRIVING
from autograder.classroom.inbox import Submission, Work, choose_work
from autograder.classroom.outline import difference, outline_of
from autograder.classroom.records import Record, Store, file_stem
from autograder.classroom.roster import Roster
from autograder.classroom.worksheet import MODIFIED, STATUS
from autograder.colab import own_cells
from autograder.edition import changed_questions
from autograder.errors import GraderError
from autograder.kernel.limits import Limits
from autograder.source import Source
from autograder.storage import digest, read_record, write_record
from autograder.submission import id_in, started_assignments

METADATA = ("id", "kind", "by", "at")


def latest(store: Store, kind: str) -> Record:
    """The setting of this kind that is in force, without who made it and when."""
    records = [record for record in store.settings() if record["kind"] == kind]
    return {k: v for record in records[-1:] for k, v in record.items() if k not in METADATA}


def change_setting(store: Store, kind: str, content: Record) -> None:
    if digest(content) != digest(latest(store, kind)):
        store.add_setting(kind, content)


def keep_worksheet(store: Store, people: Roster) -> None:
    """Moodle's worksheet is the only list of an assignment's participants and groups."""
    if "moodle" in people.kinds:
        rows = [
            asdict(replace(p, cells={k: p.cells[k] for k in (MODIFIED, STATUS) if k in p.cells}))
            for p in people.people
            if "moodle" in p.ids
        ]
        change_setting(store, "worksheet", {"people": rows})


def known_files(store: Store) -> dict[str, str]:
    """The path of each file that was handed in, with its handle."""
    return {
        attempt["file"]: attempt["student"]
        for stem, names in store.listing().items()
        for attempt in store.newest_first(stem, names, "attempt")
    }


def require_fit(store: Store, source: Source, submissions: Sequence[Submission]) -> None:
    """Refuse another assignment than the folder's, or another edition than every notebook's."""
    assignment, earlier = source.assignment, latest(store, "assignment")
    notebooks = (choose_work(each, assignment).cells for each in submissions)
    first, started = None, set[str]()
    for cells in notebooks:
        started.update(started_assignments(cells))
        if (changes := changed_questions(cells, assignment)) == {}:
            break
        first = first or changes
    else:  # one stray notebook is only held
        if first:
            raise GraderError(
                f"{'; '.join(first.values())}. Grade with the source as it was when it was released"
                + _public_advice(assignment, first)
            )
    if not earlier:
        return
    why = difference(earlier, source)
    if earlier["name"] != assignment.name and assignment.name in started:
        why = why or f"{assignment.name} was handed out under its own name"
    if why:
        raise GraderError(
            f"{store.folder} holds the results of {earlier['name']}, and {source.path.name} is "
            f"another assignment: {why}. Choose another --out"
        )


def _public_advice(assignment: Assignment, changes: dict[str, str]) -> str:
    is_public = assignment.edition and any("the public" in text for text in changes.values())
    return ', or give it edition = "public" in course.toml' if is_public else ""


def set_assignment(store: Store, source: Source, chosen: dict[str, Any]) -> Limits:
    """Limits that were `chosen` by options belong to the folder, and prevail over the source's."""
    earlier, outline = latest(store, "assignment"), outline_of(source)
    chosen = earlier.get("limits", {}) | chosen
    limits = Limits(**source.assignment.limits | chosen)
    outline["version"] = digest(outline["version"], asdict(limits))
    outline["name"] = earlier.get("name", outline["name"])
    change_setting(store, "assignment", outline | {"limits": chosen})
    return limits


def expect(folder: Path, submissions: Sequence[Submission]) -> None:
    """If the run is killed from here on, these students' earlier scores are not taken as final."""
    if students := {each.student for each in submissions}:
        _set_arriving(folder, _arriving(folder) | students)


def receive(store: Store, submissions: Sequence[Submission], assignment: Assignment) -> None:
    """Add each attempt that is not on record yet."""
    listing = store.listing()
    for submission in submissions:
        stem = file_stem(submission.student)
        earlier = list(store.newest_first(stem, listing.get(stem, ()), "attempt"))
        attempt = _attempt(store, choose_work(submission, assignment), earlier, assignment.starter)
        sighting = ("content", "system", "count", "submitted", "late", "modified", "alone")
        if not any(all(old[key] == attempt[key] for key in sighting) for old in earlier):
            store.add(submission.student, "attempt", attempt)
    _set_arriving(store.folder, _arriving(store.folder) - {each.student for each in submissions})


def _attempt(store: Store, work: Work, earlier: list[Record], starter: list[Cell]) -> Record:
    origin, entry = work.origin, work.entry
    companions = {name: store.keep(data) for name, data in sorted(work.companions.items())}
    if work.alone and earlier:  # a mended notebook still has the files that came with it
        companions = dict(sorted((earlier[0]["companions"] | companions).items()))
    notebook = store.keep(work.data)
    return {
        "name": origin.name,
        "file": entry.label,
        "system": origin.system,
        "aliases": origin.aliases,
        "count": origin.attempt,
        "submitted": origin.submitted,
        "late": origin.late,
        "modified": entry.modified,
        "zipped": entry.zipped,
        "alone": work.alone,
        "status": work.status,
        "notes": work.notes,
        "place": entry.place and digest(entry.place),
        "typed": id_in(work.data),
        "bytes": notebook or digest(work.status, entry.size),
        "is_blank": own_cells(work.cells) == own_cells(starter),
        "notebook": notebook,
        "companions": companions,
        "text": digest(work.cells, work.status),
        "content": digest(notebook or [work.status, entry.size], companions),
    }


def _arriving(folder: Path) -> set[str]:
    return set(read_record(folder / ARRIVING).get("students", []))


def _set_arriving(folder: Path, students: set[str]) -> None:
    if students:
        write_record(folder / ARRIVING, {"students": sorted(students)})
    else:
        (folder / ARRIVING).unlink(missing_ok=True)
