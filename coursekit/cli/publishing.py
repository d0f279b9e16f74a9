"""The command that builds the course's site."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from autograder import GraderError
from autograder.classroom.term import SECRET, Term
from autograder.source_cells import is_source
from coursekit.cli.common import say, some
from coursekit.site.folder import SiteFolder
from coursekit.site.offer import SiteError

# It is typed into shells and written into notebooks, so it has nothing that needs quoting.
ADDRESS = re.compile(r"https?://[A-Za-z0-9][A-Za-z0-9.-]*(:\d{1,5})?(/[\w.~%+-]*)*", re.ASCII)
TERMS_OWN = ("sources", "downloads", "results", "solutions", "editions", "handouts", "printed")


def publish(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder that a web host serves.")],
    url: Annotated[str, typer.Option("--url", metavar="URL", help="Where students will find it.")],
) -> None:
    """Build the course's site, with the students' wheel. In a term, it has only what has opened."""
    try:
        _publish(out, url)
    except SiteError as error:
        raise GraderError(str(error)) from None


def _publish(out: Path, url: str) -> None:
    from coursekit.cli.opening import public_offer, term_offer
    from coursekit.site.books import require_builders
    from coursekit.site.build import build_site

    if not ADDRESS.fullmatch(url) or url.endswith(".html"):
        raise GraderError(
            f"--url is {url!r}; give the address of the site's folder, such as "
            "https://example.edu/analytics, with no login, query, spaces or other signs"
        )
    url = url.rstrip("/")
    require_builders()
    term = Term.around(out) or Term.around(Path())
    folder = _folder_for(out, term)
    offer, waiting = term_offer(term) if term else (public_offer(), {})
    say("Building the pages.")
    folder.replace(build_site(offer, url, out), is_of_a_term=bool(term))
    chapters = sum(stem[:2].isdigit() and stem[:2] != "00" for stem in offer.lessons)
    say(f"Wrote {out}, for {url}/. Lessons: {chapters}. Assignments: {len(offer.assignments)}.")
    if not term:
        say("This is not a term, so the projects and exams are the public samples.")
    for reason, names in waiting.items():
        say(f"Not out, {reason} ({len(names)}): {some(names)}")
    if others := [path.name for path in folder.others()]:
        say(f"Kept beside the site: {some(others)}")


def _folder_for(out: Path, term: Term | None) -> SiteFolder:
    place = out.resolve()
    if term and term.folder.is_relative_to(place):
        raise GraderError(f"{out} holds the term's secret; publish to another folder")
    for name in TERMS_OWN:
        if term and place.is_relative_to((term.folder / name).resolve()):
            raise GraderError(f"{out} is among the term's {name}; publish to another folder")
    folder = SiteFolder(out)
    if folder.is_of_a_term and not term:
        raise GraderError(
            f"{out} is a term's site; run publish inside that term, or all would be out at once"
        )
    # What is kept beside the site is served with it.
    for other in (path for path in folder.others() if path.name != ".git"):
        below = (Path(at, n) for at, _, names in os.walk(other) for n in names)
        for path in filter(Path.is_file, [other, *below]):
            if path.name == SECRET:
                raise GraderError(f"{path} is a term's secret; publish to a folder without it")
            if path.suffix in (".py", ".ipynb") and is_source(path.read_bytes()):
                raise GraderError(
                    f"{path} is a source, with solutions; publish to a folder without it"
                )
    return folder
