"""The `coursekit` command."""

import sys

import typer

from autograder import GraderError
from coursekit.cli import authoring, gradescope, grading, studying

app = typer.Typer(
    help="A course in predictive analytics: lessons, assignments and grading.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
PASS_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=PASS_OPTIONS_ON)(studying.lab)
app.command()(studying.init)
app.command()(authoring.new)
app.command()(authoring.validate)
app.command()(authoring.release)
app.command()(grading.grade)
app.command(context_settings=PASS_OPTIONS_ON)(grading.mark)
app.command()(grading.adjust)
app.command()(grading.export)
app.command()(gradescope.gradescope)


def main() -> None:
    try:
        app()
    except GraderError as error:
        sys.exit(f"coursekit: {error}")
    except OSError as error:
        sys.exit(
            f"coursekit: {error.filename}: {error.strerror}"
            if error.filename
            else f"coursekit: {error}"
        )
