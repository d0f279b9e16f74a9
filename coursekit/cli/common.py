"""What the commands share: finding a source or results, in a term or not, and printing."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from autograder import GraderError
from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.publishing import Publisher, publish
from autograder.classroom.records import Store
from autograder.classroom.settings import Task
from autograder.classroom.term import ROSTER, SECRET, SETTINGS, Term
from autograder.seeds import Edition
from autograder.source import Source, load_source
from coursekit.course import SOURCES, source_names

Name = Annotated[
    str,
    typer.Argument(
        help="A shipped assignment, such as 07_rare_classes; one in course.toml; or a source."
    ),
]
Results = Annotated[
    Path,
    typer.Argument(
        metavar="DIR", help="The --out folder of `grade` or, in a term, the assignment's name."
    ),
]
Timeout = Annotated[
    float | None,
    typer.Option(
        min=0.1, metavar="S", help="Seconds for a cell or question (default: the source's, or 30)."
    ),
]
Memory = Annotated[
    int | None,
    typer.Option(min=64, metavar="MB", help="Memory for one submission (default: the source's)."),
]
By = Annotated[
    str,
    typer.Option("--as", metavar="NAME", help="Your name for the record (default: your login)."),
]


@dataclass
class Found:
    """A source, compiled in its term's edition if it has a term."""

    source: Source
    term: Term | None = None
    task: Task | None = None
    edition: Edition = field(default_factory=Edition)

    def keep_edition(self) -> None:
        if self.term and self.task:
            self.term.keep_edition(self.task, self.edition)


def find_source(name: str, out: Path | None = None, must_be_listed: bool = True) -> Found:
    """The term is the one around `out`, this folder or the source, in that order."""
    places = [*([out] if out else []), Path(), Path(name).parent]
    term = next(filter(None, map(Term.around, places)), None)
    if not term:
        return Found(load_source(_path_of(name)))
    tasks = term.settings.tasks
    if name in tasks:
        task, path = tasks[name], _source_of(term, tasks[name])
    else:
        path = _path_of(name, list(tasks)).resolve()
        own = [t for t in tasks.values() if t.source and (term.folder / t.source).resolve() == path]
        own += [t for t in tasks.values() if out and term.results(t.name) == out.resolve()]
        if not (own or must_be_listed or path.stem in tasks):
            return Found(load_source(path))
        task = own[0] if own else term.task(path.stem)
    source, edition = term.compile(task, path)
    source.private += [
        term.folder / name
        for name in (SECRET, SETTINGS, ROSTER, "results", "downloads")
        if (term.folder / name).exists()
    ]
    return Found(source, term, task, edition)


def _source_of(term: Term, task: Task) -> Path:
    name = task.source or task.name
    if path := term.own_source(task):
        return path
    if name not in source_names():
        wanted = task.source or f"sources/{name}.py"
        term.settings.refuse(("assignments", task.name, "source"), f"there is no source {wanted}")
    return SOURCES / f"{name}.py"


def _path_of(name: str, listed: list[str] | None = None) -> Path:
    if name in source_names():
        return SOURCES / f"{name}.py"
    for path in (Path(name), Path(f"{name}.py")):
        if path.suffix == ".py" and path.is_file():
            return path
    names = listed or source_names()
    near = [known for known in names if name in known] or difflib.get_close_matches(name, names)
    advice = f"did you mean {near[0]}?" if near else f"the known ones are {', '.join(names)}"
    raise GraderError(f"{name} is neither a shipped assignment nor a source file (.py); {advice}")


def open_results(folder: Path) -> Gradebook:
    term = None if Store(folder).settings() else Term.around(Path())
    if term and (name := str(folder)) in term.settings.tasks:
        folder = term.results(name)
        if not Store(folder).settings():
            raise GraderError(f"{name} has no results yet; run: coursekit grade {name}")
    return Gradebook(near(folder))


def bring_up_to_date(book: Gradebook, publisher: Publisher | None = None) -> list[Standing]:
    """Its own pages, and those of the assignments whose slip days may depend on it."""
    standings = (publisher or Publisher(book.folder)).publish()
    if book.term and book.task and book.policy.due and book.term.settings.slip_days:
        tasks = book.term.by_deadline
        for task in tasks[tasks.index(book.task) + 1 :]:
            if task.due and book.term.is_graded(task):
                publish(book.term.results(task.name))
    return standings


def chosen_limits(timeout: float | None, memory: int | None) -> dict[str, Any]:
    return {name: value for name, value in [("seconds", timeout), ("memory_mb", memory)] if value}


def near(path: Path) -> Path:
    """The path from here, if it is below here."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def required(option: str, value: Any) -> Any:
    if not value:
        raise GraderError(f"Add {option}; it can be left out only in a term that says what it is")
    return value


def some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def say(text: str) -> None:
    """Print a line. A student's file name must not reach the terminal as control codes."""
    print(re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", text), flush=True)


def say_remarks(remarks: Mapping[str, list[str]]) -> None:
    for remark, students in remarks.items():
        say(f"{remark} ({len(students)}): {', '.join(students)}")
