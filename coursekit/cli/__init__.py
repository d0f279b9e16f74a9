"""The `coursekit` command."""

import io
import sys
from typing import Annotated

import typer

from autograder import GraderError
from coursekit import __version__
from coursekit.cli import (
    authoring,
    exams,
    gradescope,
    grading,
    importing,
    lecturing,
    marking,
    publishing,
    returning,
    studying,
    term,
)
from coursekit.course import SOURCES

app = typer.Typer(
    help="A course in predictive analytics: lessons, assignments and grading.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
FOR_STUDENTS = ("lab", "init")
PASS_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=PASS_OPTIONS_ON)(studying.lab)
app.command()(studying.init)
app.command(context_settings=PASS_OPTIONS_ON)(lecturing.lecture)
app.command()(authoring.new)
app.command(name="import")(importing.import_source)
app.command()(authoring.validate)
app.command()(authoring.release)
app.command()(publishing.publish)
app.command()(exams.bank)
app.command()(exams.exam)
app.command(name="print")(exams.print_exam)
app.command()(exams.enter)
app.command()(grading.grade)
app.command()(grading.report)
app.command()(marking.mark)
app.command(context_settings={"ignore_unknown_options": True})(marking.adjust)  # as -1 seems to be
app.command()(marking.request)
app.command()(marking.match)
app.command()(marking.choose)
app.command()(marking.history)
app.command()(returning.export)
app.command()(returning.feedback)
app.add_typer(term.app, name="term")
app.command()(gradescope.gradescope)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"coursekit {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if not SOURCES.is_dir() and (command := context.invoked_subcommand) not in FOR_STUDENTS:
        raise GraderError(
            f"{command} needs the full package, and this is the students' wheel; "
            "install from the course's repository in another environment"
        )


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a student's letters
        sys.stdout.reconfigure(errors="backslashreplace")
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
