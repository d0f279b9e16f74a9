"""Write what is derived from the records: grades.csv, each student's page and the report."""

from pathlib import Path

from autograder.classroom import feedback
from autograder.classroom.gradebook import Gradebook, Standing
from autograder.classroom.records import file_stem
from autograder.classroom.reports import Entry, entry_for, report
from autograder.classroom.sheets import to_csv
from autograder.errors import GraderError
from autograder.release import notebook_text
from autograder.storage import write_atomically

MARKING_NOTEBOOK = "mark.ipynb"
# Everyone who shares the folder writes these, so in git they would be the only conflicts.
NOT_FOR_GIT = "/grades.csv\n/report.html\n/feedback/\n/desk/\n/mark.ipynb\n/arriving.json\n"
MOST_ROUNDS = 3


class Publisher:
    """Remembers what it has written, so that after one mark it writes one page."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[str, tuple[object, Entry]] = {}
        self._written: object = None

    def publish(self) -> list[Standing]:
        """Again if the records changed meanwhile, or a slower writer could put old pages back."""
        for _ in range(MOST_ROUNDS):
            book = Gradebook(self.folder)
            state = (book.rules, [party.listing for party in book.parties])
            if state == self._written:
                break
            self._write(book)
            self._written = state
        return self._standings()

    def _standings(self) -> list[Standing]:
        standings = (each for _, entry in self._entries.values() for each in entry.standings)
        return sorted(standings, key=lambda each: (not each.party.students, each.student))

    def _write(self, book: Gradebook) -> None:
        earlier, self._entries = self._entries, {}
        for party in book.parties:
            state = (book.rules, book.has_unmatched, party.students, party.listing)
            then, entry = earlier.pop(party.name, (None, None))
            if entry is None or then != state or any(map(_looks_elsewhere, entry.standings)):
                dossier = book.open(party)
                entry = entry_for(dossier, book.standings(dossier))
                for standing in entry.standings:
                    page = feedback.page(book, dossier, standing)
                    write_atomically(self._page_of(standing), page, durable=False)
            self._entries[party.name] = (state, entry)
        standings = self._standings()
        for path in set(self.folder.glob("feedback/*.html")) - set(map(self._page_of, standings)):
            if b'name="generator" content="coursekit"' in path.read_bytes():
                path.unlink(missing_ok=True)
        entries = [entry for _, entry in self._entries.values()]
        write_atomically(self.folder / "report.html", report(book, entries), durable=False)
        self._write_once(".gitignore", NOT_FOR_GIT)
        opening = f"# Marking: {book.title}\n\nRun the cell to open the marking desk here."
        code = 'from autograder.classroom.marking import Marker\n\nMarker(".")'
        self._write_once(MARKING_NOTEBOOK, notebook_text([("markdown", opening), ("code", code)]))
        try:
            write_atomically(self.folder / "grades.csv", _grades(book, standings))
        except PermissionError as error:
            raise GraderError(
                f"{error.filename} cannot be written, so is out of date. If a spreadsheet "
                f"has it open, close it and run `coursekit report {self.folder}`. "
                "Every mark is saved"
            ) from None

    def _page_of(self, standing: Standing) -> Path:
        return self.folder / "feedback" / f"{file_stem(standing.student)}.html"

    def _write_once(self, name: str, text: str) -> None:
        if not (self.folder / name).exists():
            write_atomically(self.folder / name, text)


def _looks_elsewhere(standing: Standing) -> bool:
    """Slip days depend on other assignments' records, and an absentee's 0 on the time."""
    return bool(standing.lateness.days or standing.lateness.held) or standing.status == "absent"


def publish(folder: Path) -> list[Standing]:
    return Publisher(folder).publish()


def _grades(book: Gradebook, standings: list[Standing]) -> str:
    header = ["student", "status", "auto_score", "auto_max", "score", "max_score"]
    rows = (
        [
            s.student,
            s.status,
            s.auto_score,
            book.auto_max,
            s.score,
            book.max_score,
            *s.by_question.values(),
        ]
        for s in standings
    )
    return to_csv([header + [question.name for question in book.questions], *rows])
