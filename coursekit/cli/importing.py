"""The command that converts another grader's source."""

from pathlib import Path
from typing import Annotated

import typer

from autograder import GraderError
from autograder.handout import points_text
from autograder.source import load_source
from autograder.validate import validate
from coursekit.cli.common import required


def import_source(
    notebook: Annotated[Path, typer.Argument(help="The notebook that has the solutions.")],
    out: Annotated[Path | None, typer.Option(help="The source to write, as NAME.py.")] = None,
) -> None:
    """Convert an nbgrader or otter-grader source, and validate it, which runs its code."""
    from autograder.importing.converting import import_notebook

    out = required("--out", out)
    found = import_notebook(notebook, out)
    total = points_text(round(sum(points for _, _, points, _ in found.questions), 6))
    print(f"Wrote {out} from this {found.tool} source, with {total}.")
    width = max(len(name) for name, *_ in found.questions)
    for name, old, points, has_tests in found.questions:
        how, was = "tests" if has_tests else "by hand", f"was {old}" * (old not in ("", name))
        print(f"  {name:<{width}}  {how:<7}  {points:>5g}  {was}".rstrip())
    if found.files:
        print(f"Handed out with it: {', '.join(found.files)}")
    print("Not carried as it was:" if found.notes else "Everything was carried.")
    for note in found.notes:
        print(f"  {note}")
    try:
        faults = [finding.text for finding in validate(load_source(out)) if not finding.holds]
    except GraderError as error:
        faults = [str(error)]
    for fault in faults:
        print("FAIL", fault)
    if faults:
        raise GraderError(
            f"{out} does not validate yet; mend it, and run: coursekit validate {out}"
        )
    print(f"It validates. To hand it out, run: coursekit release {out} --out FOLDER")
