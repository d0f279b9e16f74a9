"""What is out on a site now: everything public or, in a term, what its settings have opened."""

import difflib
import json
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from autograder import GraderError
from autograder.assignment import Assignment
from autograder.classroom.clock import on_the_wall
from autograder.classroom.settings import Task
from autograder.classroom.term import Term
from coursekit.cli.handouts import handout_of
from coursekit.course import CONTENTS_PAGE, HANDOUTS, LESSONS, assignment_names, source_names
from coursekit.site.offer import Entry, Offer

LATER, NO_TIME = "as the time has not come", "for want of `opens` in course.toml"
CONTENTS = Path(CONTENTS_PAGE).stem


def public_offer() -> Offer:
    names = source_names()
    paths = [HANDOUTS / f"{name}{suffix}" for name in names for suffix in (".ipynb", ".checks")]
    files = {path.name: path.read_bytes() for path in paths}
    return Offer(_title(LESSONS / f"{CONTENTS}.ipynb"), _lessons(), names, files)


def term_offer(term: Term) -> tuple[Offer, dict[str, list[str]]]:
    """With the names of what is not out, by the reason."""
    settings, zone = term.settings, term.settings.zone
    _require_known_lessons(term)
    now = datetime.now(UTC)
    waiting: dict[str, list[str]] = defaultdict(list)

    def has_passed(time: str) -> bool:
        moment = datetime.fromisoformat(time)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)) <= now

    def on_the_clock(time: str | None) -> datetime | None:
        return on_the_wall(time, zone) if time else None

    def why_not(task: Task) -> str:
        if opens := _opens(term, task):
            return "" if has_passed(opens) else LATER
        return "" if _is_practice(term, task) else NO_TIME

    schedule: list[Entry] = []
    offer = Offer(settings.title, [], [], {}, schedule, str(zone or ""))
    for stem in _lessons():
        opens = settings.lessons.get(stem)
        if is_out := not opens or has_passed(opens):
            offer.lessons.append(stem)
        else:
            waiting[LATER].append(f"lesson {stem}")
        if opens:
            title = f"{'Lesson ' * stem[0].isdigit()}{_title(LESSONS / f'{stem}.ipynb')}"
            schedule.append(Entry(title, f"notebooks/{stem}.ipynb" * is_out, on_the_clock(opens)))

    tasks = settings.tasks.values()
    owners: dict[str, str] = {}
    for task in tasks:
        name, title = _file_name(term, task), _public_title(term, task)
        # Two assignments from one source are one notebook, which waits for the later of them.
        twins = [task, *(other for other in tasks if _file_name(term, other) == name)]
        if reason := next(filter(None, map(why_not, twins)), ""):
            waiting[reason].append(task.name)
        else:
            files, assignment = handout_of(term, task)
            if _is_sealed(assignment) and not task.opens:
                waiting[reason := NO_TIME].append(task.name)
            else:
                _add(offer, owners, task, files)
                offer.assignments += [name] * (name not in offer.assignments)
                title = assignment.title
        if task.opens or task.due:
            path = "" if reason else f"exercises/{name}.ipynb"
            schedule.append(Entry(title, path, *map(on_the_clock, [_opens(term, task), task.due])))
    schedule.sort(key=lambda entry: entry.opens or entry.due or datetime.max)
    return offer, waiting


def _add(offer: Offer, owners: dict[str, str], task: Task, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        owner = owners.setdefault(name, task.name)
        if offer.files.setdefault(name, data) != data:
            raise GraderError(
                f"{owner} and {task.name} hand out different files called {name}, "
                "and on a site they share a folder; rename one"
            )


def _is_sealed(assignment: Assignment) -> bool:
    return assignment.sealed or bool(assignment.blind)


def _is_shipped(term: Term, task: Task) -> bool:
    is_named = task.name in source_names() and task.source in ("", task.name)
    return is_named and not term.own_source(task)


def _is_practice(term: Term, task: Task) -> bool:
    """A chapter's own assignment, whose solutions are public already."""
    return _is_shipped(term, task) and task.name in assignment_names()


def _opens(term: Term, task: Task) -> str | None:
    return task.opens or (
        term.settings.lessons.get(task.name) if _is_practice(term, task) else None
    )


def _file_name(term: Term, task: Task) -> str:
    own = term.own_source(task)
    return own.resolve().stem if own else task.source or task.name


def _public_title(term: Term, task: Task) -> str:
    """Until it opens, nothing is read from the instructor's own source."""
    if _is_shipped(term, task):
        return _title(HANDOUTS / f"{task.name}.ipynb")
    return task.name


def _require_known_lessons(term: Term) -> None:
    """A misspelt name would leave the lesson out from the start."""
    known = [stem for stem in _lessons() if stem != CONTENTS]
    for name in term.settings.lessons:
        if name not in known:
            near = [s for s in known if name in s] or difflib.get_close_matches(name, known)
            advice = f"did you mean {near[0]}?" if near else f"use {', '.join(known)}"
            term.settings.refuse(
                ("lessons", name), f"{name} is not a lesson that can wait; {advice}"
            )


def _lessons() -> list[str]:
    return sorted(path.stem for path in LESSONS.glob("*.ipynb"))


def _title(notebook: Path) -> str:
    return json.loads(notebook.read_bytes())["cells"][0]["source"][0].removeprefix("# ").strip()
