"""Sort the downloaded files into one submission per student."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from autograder.assignment import Assignment, Cell
from autograder.classroom import companions
from autograder.classroom.earlier import Earlier
from autograder.classroom.entries import Entry, entries_beside, list_entries, stem_of
from autograder.classroom.lms import Origin, origins, own_name
from autograder.colab import own_cells
from autograder.errors import GraderError
from autograder.submission import Unreadable, read_cells, require_assignment

MAX_STUDENT_BYTES = 200 * 1024**2


@dataclass
class Submission:
    """One student's files."""

    student: str
    files: dict[Entry, Origin]
    # For a loose notebook: the unclaimed files in its folder, and which of them it may have.
    shared: dict[str, Entry] = field(default_factory=dict)
    wanted: Callable[[str, str], bool] = companions.everything
    reports: list[str] = field(default_factory=list)
    alone: bool = False  # it was passed by name, as a mended file is


@dataclass
class Work:
    """The notebook that counts for a student, or why there is none."""

    student: str
    entry: Entry
    origin: Origin
    alone: bool
    cells: list[Cell] = field(default_factory=list)
    status: str = "graded"
    notes: list[str] = field(default_factory=list)  # for a person to read
    data: bytes = b""  # the notebook's file
    companions: dict[str, bytes] = field(default_factory=dict)


def find_submissions(
    paths: Sequence[Path],
    assignment: Assignment,
    skip: Sequence[Path] = (),
    earlier: Earlier | None = None,
) -> tuple[list[Submission], list[str]]:
    """The submissions, and the names of the files that belong to nobody."""
    earlier = earlier or Earlier()
    listings = [
        earlier.in_place(path, list_entries(path, skip, len(paths) > 1))
        for path in dict.fromkeys(paths)
    ]
    everything = [entry for listing in listings for entry in listing]
    if earlier.told:
        return [_all_as(earlier.told, everything, assignment)], []
    known = origins(everything, assignment.name, earlier.files)
    by_student: dict[str, dict[Entry, Origin]] = defaultdict(dict)
    for entry, origin in known.items():
        by_student[origin.student][entry] = origin
    submissions = [Submission(student, files) for student, files in by_student.items()]

    # Other files go by their own names, or by their folders' where each student has a folder.
    groups, everywhere = [], Counter(entry.parts[-1] for entry in everything)
    for path, listing in zip(dict.fromkeys(paths), listings):
        plain = [entry for entry in listing if entry not in known]
        if plain == listing and (owner := earlier.owner_of(path, plain, assignment.name)):
            groups.append((owner, plain))
        elif (
            len(listings) > 1
            and _is_named_alike(plain, everywhere)
            and _is_one_work(plain, assignment)
        ):
            owner = plain[0].parts[0] if len(plain[0].parts) > 1 else path.resolve().parent.name
            groups.append((stem_of(owner), plain))
        else:
            groups += _group(plain, 1 if any(len(e.parts) > 1 for e in plain) else 0, assignment)
    names = Counter([*by_student, *(name for name, _ in groups)])
    taken = set(by_student)
    for name, files in groups:
        student = name if names[name] == 1 else f"{name} ({'/'.join(files[0].parts[:-1])})"
        while student in taken:  # two submissions are never merged on a guess
            student += "+"
        taken.add(student)
        submissions.append(Submission(student, dict.fromkeys(files, Origin(student))))
    if not submissions:
        raise GraderError(f"There are no notebooks in {', '.join(map(str, paths))}")
    claimed = {entry for submission in submissions for entry in submission.files}
    strays = [entry for entry in everything if entry not in claimed]
    alone = {
        listing[0]: path.resolve().parent
        for path, listing in zip(dict.fromkeys(paths), listings)
        if listing and path.is_file() and not listing[0].zipped and listing[0].is_notebook
    }
    for submission in submissions:
        submission.alone = all(entry in alone for entry in submission.files)
    _share_out(
        strays, [s for s in submissions if s.alone or s.student not in by_student], alone, skip
    )
    reports = {each.shared.get(name) for each in submissions for name in each.reports}
    return submissions, [entry.label for entry in strays if entry not in reports]


def _all_as(student: str, entries: list[Entry], assignment: Assignment) -> Submission:
    if not _is_one_work(entries, assignment):
        raise GraderError("--student needs one student's notebook, with any files that go with it")
    named = origins(entries, assignment.name)
    files = {
        entry: replace(named.get(entry, Origin(student)), student=student) for entry in entries
    }
    return Submission(student, files, alone=True)


def _share_out(
    strays: list[Entry],
    submissions: list[Submission],
    alone: dict[Entry, Path],
    skip: Sequence[Path],
) -> None:
    """Offer each loose notebook the files beside it. `alone` are those passed by name."""
    loose = [(each, next(iter(each.files))) for each in submissions if len(each.files) == 1]
    neighbours = Counter(entry.parts[:-1] for _, entry in loose)
    listed = {folder: _below(folder, strays) for folder in neighbours}
    on_disk = {folder: entries_beside(folder, skip) for folder in set(alone.values())}
    for submission, entry in loose:
        folder = entry.parts[:-1]
        submission.shared = on_disk[alone[entry]] if entry in alone else listed[folder]
        is_only_one = folder and neighbours[folder] == 1 and entry not in alone
        submission.wanted = companions.named if is_only_one else companions.imported
        report = f"{stem_of(entry.parts[-1])}.pdf"
        submission.reports = (
            [report] if not is_only_one else companions.pdf_names(submission.shared)
        )


def _below(folder: tuple[str, ...], entries: Sequence[Entry]) -> dict[str, Entry]:
    depth = len(folder)
    return {"/".join(e.parts[depth:]): e for e in entries if e.parts[:depth] == folder}


def _group(
    entries: list[Entry], depth: int, assignment: Assignment
) -> Iterator[tuple[str, list[Entry]]]:
    """The students in the folder that the first `depth` parts of these entries name."""
    loose = [entry for entry in entries if len(entry.parts) == depth + 1 and entry.is_notebook]
    yield from ((stem_of(entry.parts[-1]), [entry]) for entry in loose)
    folders = defaultdict(list)
    for entry in entries:
        if len(entry.parts) > depth + 1:
            folders[entry.parts[depth]].append(entry)
    personal = {name for name, files in folders.items() if _is_one_work(files, assignment)}
    occupied = [name for name, files in folders.items() if any(e.is_notebook for e in files)]
    a_folder_each = 2 * len(personal) > len(occupied) + sum(not entry.refused for entry in loose)
    for name, files in folders.items():
        as_released = any(stem_of(entry.parts[-1]) == assignment.name for entry in files)
        if a_folder_each or (name in personal and (as_released or name.lower().endswith(".zip"))):
            yield stem_of(name), files
        else:
            yield from _group(files, depth + 1, assignment)


def _is_named_alike(entries: list[Entry], everywhere: Counter[str]) -> bool:
    """Whether a notebook here has the same name as one from another path."""
    here = Counter(entry.parts[-1] for entry in entries if entry.is_notebook)
    return any(everywhere[name] > count for name, count in here.items())


def _is_one_work(entries: list[Entry], assignment: Assignment) -> bool:
    """Whether these files hold one notebook for the assignment, or copies such as hw-Copy1."""
    notebooks = [entry for entry in entries if entry.is_notebook]
    if len(notebooks) > 1 and not _too_much(notebooks):
        notebooks = [
            e for e in notebooks if _read(e, assignment).status != "wrong_assignment"
        ] or notebooks[:1]
    stems = sorted((stem_of(entry.parts[-1]) for entry in notebooks), key=len)
    return len({entry.parts[:-1] for entry in notebooks}) == 1 and all(
        re.fullmatch(rf"{re.escape(stems[0])}([\W_].*)?", stem) for stem in stems
    )


def _too_much(notebooks: list[Entry]) -> bool:
    return sum(entry.size for entry in notebooks) > MAX_STUDENT_BYTES


class _Reading(NamedTuple):
    cells: list[Cell]
    status: str = "graded"
    reason: str = ""
    data: bytes = b""


def _read(entry: Entry, assignment: Assignment) -> _Reading:
    if not entry.is_notebook:
        return _Reading([], "no_notebook", "it is not a notebook")
    try:
        cells = read_cells(data := entry.read())
        require_assignment(cells, assignment)
    except Unreadable as fault:
        return _Reading([], fault.status, str(fault))
    return _Reading(cells, data=data)


def choose_work(submission: Submission, assignment: Assignment) -> Work:
    """The latest notebook with work in it. Any other that might have counted is noted."""
    files = submission.files
    entries = sorted(files, key=lambda e: (files[e].attempt, e.modified, e.label), reverse=True)
    entries = [entry for entry in entries if entry.is_notebook] or entries[:1]
    if _too_much(entries):
        reason = f"its notebooks are over {MAX_STUDENT_BYTES // 1024**2} MB in all"
        readings = {entries[0]: _Reading([], "too_large", reason)}
    else:
        readings = {entry: _read(entry, assignment) for entry in entries}

    blank = own_cells(assignment.starter)

    def unfitness(entry: Entry) -> tuple[bool, bool, bool]:
        cells, status, *_ = readings[entry]
        return status != "graded", status == "wrong_assignment", own_cells(cells) == blank

    best = min(readings, key=unfitness)
    origin, (cells, status, reason, data) = files[best], readings[best]
    work = Work(submission.student, best, origin, submission.alone, cells, status, data=data)
    own = _own_files(best, files)
    reports = [*submission.reports, *companions.pdf_names(own)]
    later = {
        n: files[e]
        for n, e in own.items()
        if origin.submitted and files[e].attempt > origin.attempt
    }

    def is_wanted(name: str, text: str) -> bool:
        wanted = companions.named if name in later else submission.wanted
        return name in reports or (status == "graded" and wanted(name, text))

    work.companions, too_large = companions.read_companions(
        submission.shared | own, cells, is_wanted
    )
    if status != "graded":
        work.notes.append(f"{best.label}: {reason}")
        return work
    if needed := sorted(later.keys() & work.companions.keys(), key=lambda n: later[n].attempt):
        work.origin = later[needed[-1]]
        work.notes.append(f"{needed[-1]} came after the notebook, so its time counts")
    if too_large:
        work.notes.append(
            f"too large or damaged, so not there when it ran: {', '.join(too_large[:5])}"
        )
    for entry, other in readings.items():
        gap = files[entry].attempt - origin.attempt  # by the system's own count
        rival = other.status != "wrong_assignment" and own_cells(other.cells) not in (
            own_cells(cells),
            blank,
        )
        # Only a dated attempt surely replaces another. Two Canvas uploads may have come together.
        if gap > 0 or (rival and (gap == 0 or not origin.submitted)):
            why = f": {other.reason}" if other.reason else ""
            work.notes.append(f"graded {best.label}, not {entry.label}{why}")
    return work


def _own_files(notebook: Entry, files: dict[Entry, Origin]) -> dict[str, Entry]:
    """The student's other files, by their paths from the notebook. A later upload replaces one."""
    beside = {}
    in_order = sorted(files, key=lambda entry: files[entry].attempt)
    for name, entry in _below(notebook.parts[:-1], in_order).items():
        first, _, rest = name.partition("/")
        if first != (own := own_name(first, files[entry])):
            first = own
            # Canvas calls a second upload of helpers.py helpers-1.py.
            if first and not rest and not companions.pdf_names([first]):
                beside[re.sub(r"-\d\d?(?=\.\w+$)", "", first)] = entry
        if rest and first.lower().endswith(".zip"):  # as if it had been unpacked
            beside[rest] = entry
        elif first:
            beside[f"{first}/{rest}" if rest else first] = entry
    # A report may have come beside the zip or folder that has the notebook.
    inside = set(beside.values())
    for entry, origin in files.items():
        is_replaced = origin.submitted and origin.attempt < files[notebook].attempt
        if entry not in inside and not is_replaced and companions.pdf_names([entry.parts[-1]]):
            beside.setdefault(own_name(entry.parts[-1], origin), entry)
    return beside
