"""The command that gives a lecture."""

from pathlib import Path
from typing import Annotated

import typer

from coursekit.cli.jupyterlab import open_jupyterlab
from coursekit.copies import update_copy
from coursekit.course import LECTURES, LESSONS, assignment_names


def lecture(
    context: typer.Context,
    chapter: Annotated[
        str, typer.Argument(metavar="CHAPTER", help="A number such as 07, a name, or all.")
    ],
    stills: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only write the deck there, as a page that stands alone."),
    ] = None,
    edit: Annotated[
        bool, typer.Option("--edit", help="Only copy the deck's script, to be changed.")
    ] = False,
    folder: Annotated[Path, typer.Option(metavar="DIR", help="Your copy of the course.")] = Path(
        "course"
    ),
) -> None:
    """Present a chapter's slides in JupyterLab, with live explorers. Other options go to it."""
    names, own = _chapters(chapter), folder / "lectures"
    if context.args and (stills or edit or not context.args[0].startswith("-")):
        raise typer.BadParameter(f"{context.args[0]} is not an option. Give one chapter, or all.")
    if edit or stills:
        for name in names:
            print(_write_deck(name, own, stills) if stills else _own_script(name, own))
    elif len(names) > 1:
        raise typer.BadParameter("One chapter is presented at a time. --stills DIR takes all.")
    else:
        _present(names[0], folder, context.args)


def _chapters(chapter: str) -> list[str]:
    names = assignment_names()
    found = [name for name in names if chapter.zfill(2) in ("all", name, name[:2], name[3:])]
    if not found:
        raise typer.BadParameter(f"There is no chapter {chapter!r}. There are: {', '.join(names)}.")
    return found


def _own_script(name: str, own: Path) -> Path:
    script = own / f"{name}.md"
    if not script.exists():
        own.mkdir(parents=True, exist_ok=True)
        script.write_bytes((LECTURES / script.name).read_bytes())
    return script


def _write_deck(name: str, own: Path, out: Path) -> Path:
    from coursekit.lectures.page import deck_page
    from coursekit.lectures.script import DeckError, parse

    script = own / f"{name}.md"
    if script.exists():
        print(f"Using your own {script}.")
    else:
        script = LECTURES / script.name
    try:
        page = deck_page(parse(script.read_text("utf-8-sig")), LESSONS / f"{name}.ipynb")
    except UnicodeDecodeError:
        raise SystemExit(f"coursekit: {script} is not UTF-8. Save it as UTF-8.") from None
    except DeckError as error:
        raise SystemExit(f"coursekit: {script}: {error}") from None
    out.mkdir(parents=True, exist_ok=True)
    (deck := out / f"{name}.html").write_text(page, "utf-8")
    return deck


def _present(name: str, folder: Path, options: list[str]) -> None:
    from coursekit.lectures.live import jupyterlab_options, working_copy

    own = folder / "lectures"
    deck = _write_deck(name, own, own)
    print(update_copy(folder).summary())
    lesson = working_copy(LESSONS / f"{name}.ipynb", own).relative_to(folder)
    # A workspace of its own, so that the notebooks of the last session do not reopen and run.
    address = f"/lab/workspaces/lecture-{name}?reset"
    open_jupyterlab(
        folder, address, [*jupyterlab_options(deck.relative_to(folder), lesson), *options]
    )
