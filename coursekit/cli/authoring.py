"""Commands for writing and handing out assignments."""

import difflib
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from autograder import GraderError
from autograder import release as releasing
from autograder.source import Source, load_source
from autograder.validate import require_valid
from autograder.validate import validate as findings_for
from coursekit.course import SOURCES, assignment_names

Name = Annotated[
    str,
    typer.Argument(help="A shipped assignment, such as 07_rare_classes, or the path of a source."),
]


def find_source(name: str) -> Source:
    if name in assignment_names():
        return load_source(SOURCES / f"{name}.py")
    for path in (Path(name), Path(f"{name}.py")):
        if path.suffix == ".py" and path.is_file():
            return load_source(path)
    near = [known for known in assignment_names() if name in known]
    near = near or difflib.get_close_matches(name, assignment_names())
    advice = (
        f"did you mean {near[0]}?"
        if near
        else f"the shipped ones are {', '.join(assignment_names())}"
    )
    raise GraderError(f"{name} is neither a shipped assignment nor a source file (.py); {advice}")


def new(name: Annotated[str, typer.Argument(help="The source's name or path.")]) -> None:
    """Start the source of an assignment, with one question of each kind."""
    path = Path(name.removesuffix(".py") + ".py")
    if path.exists():
        raise GraderError(f"{path} already exists; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((resources.files("autograder") / "templates" / "new_source.txt").read_bytes())
    print(f"Wrote {path}. Edit it, then run: coursekit validate {path}")


def validate(name: Name) -> None:
    """Prove that the solution earns everything, the blank nothing, and each mistake is caught."""
    source = find_source(name)
    findings = findings_for(source)
    for finding in findings:
        print("ok  " if finding.holds else "FAIL", finding.text)
    if faults := sum(not finding.holds for finding in findings):
        raise GraderError(f"{source.assignment.name} fails {faults} of {len(findings)} checks")
    print(f"{source.assignment.name} passes all {len(findings)} checks.")


def release(
    name: Name,
    out: Annotated[Path, typer.Option(help="The folder to hand out.")],
    solutions: Annotated[bool, typer.Option("--solutions", help="Fill in every answer.")] = False,
) -> None:
    """Write the students' notebook and the file that its checks need, if the source validates."""
    source = find_source(name)
    is_own = not source.path.is_relative_to(SOURCES)  # the shipped ones are public
    if is_own and not solutions and source.path.is_relative_to(out.resolve()):
        raise GraderError(f"{out} holds the source, with its solutions; release to another folder")
    require_valid(source)
    notebook = releasing.release(source, out, solutions)
    print(
        f"Wrote {notebook} and {notebook.with_suffix('.checks').name}, which must stay beside it."
    )
