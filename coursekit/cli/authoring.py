"""Commands for writing and handing out assignments."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from autograder import GraderError
from autograder import release as releasing
from autograder.validate import advice, require_valid
from autograder.validate import validate as findings_for
from coursekit.cli.common import Name, find_source, near, required
from coursekit.course import SOURCES


def new(name: Annotated[str, typer.Argument(help="The source's name or path.")]) -> None:
    """Start the source of an assignment, with the five commonest kinds of question."""
    path = Path(name.removesuffix(".py") + ".py")
    if path.exists():
        raise GraderError(f"{path} already exists; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((resources.files("autograder") / "templates" / "new_source.txt").read_bytes())
    print(f"Wrote {path}. Edit it, then run: coursekit validate {path}")


def validate(name: Name) -> None:
    """Prove that the solution earns everything, the blank nothing, and each mistake is caught."""
    source = find_source(name, must_be_listed=False).source
    findings = findings_for(source)
    for finding in findings:
        print("ok  " if finding.holds else "FAIL", finding.text)
    for note in advice(source):
        print("note", note.text)
    if faults := sum(not finding.holds for finding in findings):
        raise GraderError(f"{source.assignment.name} fails {faults} of {len(findings)} checks")
    print(f"{source.assignment.name} passes all {len(findings)} checks.")


def release(
    name: Name,
    out: Annotated[Path | None, typer.Option(help="The folder to hand out.")] = None,
    solutions: Annotated[bool, typer.Option("--solutions", help="Fill in every answer.")] = False,
) -> None:
    """Write the students' notebook and the file that its checks need, if the source validates."""
    found = find_source(name, out)
    source, term, task = found.source, found.term, found.task
    place = "solutions" if solutions else "handouts"
    folder = required("--out", out or (term and task and near(term.folder / place / task.name)))
    if term and term.folder.is_relative_to(folder.resolve()):
        raise GraderError(f"{folder} holds the term's secret; release to another folder")
    is_own = not source.path.is_relative_to(SOURCES)  # the shipped ones are public
    if is_own and not solutions and source.path.is_relative_to(folder.resolve()):
        raise GraderError(
            f"{folder} holds the source, with its solutions; release to another folder"
        )
    require_valid(source)
    notebook = releasing.release(source, folder, solutions)
    found.keep_edition()
    print(
        f"Wrote {notebook} and {notebook.with_suffix('.checks').name}, which must stay beside it."
    )
