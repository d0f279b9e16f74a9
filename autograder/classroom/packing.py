"""Pack each student's feedback as their course system takes it back."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path

from autograder.classroom import feedback
from autograder.classroom.dossier import Dossier
from autograder.classroom.export import Export, export_grades, place_on_rows
from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.gradesheets import Columns
from autograder.classroom.lms import BRIGHTSPACE, TEAM_WORDS, named_part
from autograder.classroom.roster import participant_id
from autograder.errors import GraderError
from autograder.release import notebook_text
from autograder.storage import replacing

File = tuple[str, str | bytes]


def pack_feedback(book: Gradebook, system: str, out: Path) -> Export:
    """A zip, with a file for each settled score."""
    done = Export()
    files = _for_moodle(book, done) if system == "moodle" else _by_download_name(book, system, done)
    with replacing(out) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
        if not done.filled:
            why = "; ".join(
                f"{remark}: {', '.join(who[:5])}" for remark, who in done.remarks.items()
            )
            raise GraderError(f"There is no feedback to send to {system.title()}. {why}")
    return done


def fill_in_feedback(book: Gradebook, sheet: Path, out: Path, columns: Columns) -> Export:
    """Blackboard takes feedback only as text, beside the grade in its sheet."""

    def comment(standing: Standing, earlier: str) -> str:
        blocks = feedback.text(book, book.open(standing.party), standing)
        own = earlier.partition(f"<p>{escape(book.title)}<br>")[0]  # without ours of last time
        return own + "".join(f"<p>{escape(block)}</p>".replace("\n", "<br>") for block in blocks)

    return export_grades(book, "blackboard", sheet, out, columns, comment=comment)


def _is_ready(standing: Standing, done: Export) -> bool:
    if standing.status in ("absent", "excused"):
        return False
    if standing.settled is None:
        done.remarks["Not settled, so left out"].append(
            f"{standing.student.removesuffix(' (unmatched)')} ({standing.waiting_for})"
        )
    return standing.settled is not None


def _by_download_name(book: Gradebook, system: str, done: Export) -> Iterator[File]:
    """These systems know a student or group by the name that their file had in the download."""
    for party in book.parties:
        dossier = book.open(party)
        ready = [standing for standing in book.standings(dossier) if _is_ready(standing, done)]
        uploads = [attempt for attempt in dossier.attempts if attempt["system"] == system]
        if ready and not uploads:
            done.remarks[f"Not handed in through {system.title()}, so left out"].append(party.name)
        elif ready:
            name = named_part(max(uploads, key=lambda attempt: attempt["count"])["file"])
            done.filled += [standing.student for standing in ready]
            pack = _for_canvas if system == "canvas" else _for_brightspace
            yield pack(name, book, dossier, max(ready, key=lambda each: each.lateness.days))


def _for_canvas(name: str, book: Gradebook, dossier: Dossier, standing: Standing) -> File:
    """Canvas gives it the name of the student's own upload, so it must be that kind of file."""
    for_team = len(standing.party.students) > 1
    if name.lower().endswith(".zip"):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("feedback.html", feedback.page(book, dossier, standing, for_team))
        return name, content.getvalue()
    cells = []
    for block in feedback.text(book, dossier, standing, for_team):
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block)), default=0))
        cells.append(("markdown", f"{fence}text\n{block}\n{fence}"))  # so that text stays text
    return name, notebook_text([("markdown", "# Feedback"), *cells])


def _for_brightspace(name: str, book: Gradebook, dossier: Dossier, standing: Standing) -> File:
    named = BRIGHTSPACE.fullmatch(name)
    place = name.removesuffix(named["file"]) if named and named["file"] else f"{name}/"
    return f"{place}feedback.html", feedback.page(
        book, dossier, standing, len(standing.party.students) > 1
    )


def _for_moodle(book: Gradebook, done: Export) -> Iterator[File]:
    """Moodle looks a folder's number up among participants, so each member needs a folder."""
    if book.worksheet.roster.people:
        rows = place_on_rows(book, book.worksheet.roster, done.remarks).items()
        places = [(participant_id(row.ids["moodle"]), each) for row, each in rows if each]
    else:
        places = list(_moodle_senders(book, done))
    by_party = defaultdict(list)
    for participant, standing in places:
        if _is_ready(standing, done):
            by_party[standing.party.name].append((participant, standing))
    for members in by_party.values():
        dossier = book.open(members[0][1].party)
        for participant, standing in members:
            done.filled.append(standing.student)
            page = feedback.page(book, dossier, standing)
            yield f"Participant_{participant}_assignsubmission_file/feedback.html", page


def _moodle_senders(book: Gradebook, done: Export) -> Iterator[tuple[str, Standing]]:
    for standing in book.all_standings():
        senders = [sender for sender in standing.party.senders if sender.system == "moodle"]
        if senders and (len(standing.party.students) > 1 or TEAM_WORDS.search(senders[0].name)):
            raise GraderError(
                f"{senders[0].name} is a group, whose members' ids are only in Moodle's "
                "worksheet; add it with --sheet"
            )
        if senders:
            yield senders[0].id, standing
        elif standing.status not in ("absent", "excused"):
            done.remarks["Not handed in through Moodle, so left out"].append(standing.student)
