"""Commands for setting an exam from the bank, printing it, and entering its marks."""

import re
from pathlib import Path
from typing import Annotated

import typer

from autograder import GraderError
from autograder.classroom import intake, paper_marks
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.outline import Question, outline_of
from autograder.classroom.records import Store
from autograder.storage import write_atomically
from coursekit.cli.common import By, Name, bring_up_to_date, find_source, near, required, say, some
from coursekit.cli.summary import summarise
from coursekit.course import BANK

# The tag is filled in, or this module would be taken for a source and kept out of wheels.
PAPER = """# %% [markdown]
# # {title}
#
# Work alone, with a calculator and no notes. Round only at the end.

# %% tags=["{tag}"]
from autograder import take

SEALED = True

{questions}
"""


def _bank() -> dict[str, tuple[str, str, str]]:
    """By number, as in 7.2: each question's source, its name there, and its title."""
    return {
        f"{int(path.stem[:2])}.{number}": (path.stem, f"q{number}", title)
        for path in sorted(BANK.glob("*.py"))
        for number, title in re.findall(r"(?m)^# ## q(\d+)\. (.*)", path.read_text("utf-8"))
    }


def bank() -> None:
    """List the exam questions. In each chapter, .1 to .3 are sums, .4 a choice and .5 prose."""
    for number, (_, _, title) in _bank().items():
        print(f"{number:>5}  {title}")


def exam(
    name: Annotated[str, typer.Argument(help="The new source's name or path.")],
    questions: Annotated[list[str], typer.Argument(help="From `coursekit bank`, as in 7.2 9.5.")],
) -> None:
    """Write the source of a sealed exam that has these questions from the bank."""
    path, known = Path(name.removesuffix(".py") + ".py"), _bank()
    if path.exists():
        raise GraderError(f"{path} already exists; choose another name")
    numbers = [number.lstrip("0") for number in re.findall(r"[^\s,]+", " ".join(questions))]
    for number in numbers:
        if number not in known:
            raise GraderError(f"The bank has no question {number!r}; see: coursekit bank")
        if numbers.count(number) > 1:
            raise GraderError(f"{number} is named twice")
    lines = [
        'q{} = take("bank/{}", "{}")  # {}'.format(n, *known[number])
        for n, number in enumerate(numbers, 1)
    ]
    title = " ".join(path.stem.replace("_", " ").split()).capitalize()
    write_atomically(path, PAPER.format(title=title, tag="grader", questions="\n".join(lines)))
    print(f"Wrote {path}. Give it to `coursekit release` or `coursekit print`.")


def print_exam(
    name: Name,
    versions: Annotated[int, typer.Option(min=1, max=26, help="How many to print.")] = 4,
    out: Annotated[Path | None, typer.Option(help="The folder for papers/ and keys/.")] = None,
) -> None:
    """Write an exam's versions for paper, each with its own numbers and its key."""
    from autograder.printing import print_versions

    found = find_source(name, out)
    term, task = found.term, found.task
    folder = required("--out", out or (term and task and near(term.folder / "printed" / task.name)))
    papers = print_versions(found.source, folder, versions)
    found.keep_edition()
    say(f"Wrote {some([path.name for path in papers])} in {folder / 'papers'}.")
    say(f"Print them from a browser. Their keys are in {folder / 'keys'}.")
    if term and task and not (sheet := folder / "marks.csv").exists():
        names = [key.name for key in found.source.assignment.keys]
        write_atomically(sheet, paper_marks.blank_sheet(term, names))
        say(f"After marking, fill in {sheet} and run: coursekit enter {task.name} {sheet}")


def enter(
    name: Name,
    sheet: Annotated[Path, typer.Argument(help="A CSV file: `student`, and a column a question.")],
    by: By = "",
) -> None:
    """Put the marks of an exam that was sat on paper into the term."""
    found = find_source(name)
    source, term, task = found.source, found.term, found.task
    if not term or not task:
        raise GraderError("Marks are entered against a roster; run this inside a term")
    questions = [Question(**each) for each in outline_of(source)["questions"]]
    marks = paper_marks.read_marks(sheet, term, task, questions)
    store = Store(near(term.results(task.name)))
    intake.require_fit(store, source, [])
    found.keep_edition()
    intake.set_assignment(store, source, {})
    intake.change_setting(store, "term", {"is_in_term": True})
    new, kept = paper_marks.enter_marks(Gradebook(store.folder), marks, by)
    say(f"Marks that are new or changed: {new}.")
    if kept:
        say(f"Corrected since, and so left as they are ({len(kept)}): {some(kept)}")
    book = Gradebook(store.folder)
    summarise(book, bring_up_to_date(book))
