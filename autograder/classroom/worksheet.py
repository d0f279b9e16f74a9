"""What Moodle's worksheet says of the work that was handed in: whose, how final, and how new."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

from autograder.classroom.clock import on_the_wall, parse_time
from autograder.classroom.dossier import Dossier
from autograder.classroom.lms import named_part
from autograder.classroom.parties import Party
from autograder.classroom.records import Record
from autograder.classroom.roster import Person, Roster, participant_id
from autograder.classroom.term import Term
from autograder.errors import GraderError

PARTICIPANT = "participant "  # before an id of Moodle's, which is of no other use
MODIFIED, STATUS = "last modified (submission)", "status"
_parsed = lru_cache(maxsize=4096)(parse_time)


class Worksheet:
    def __init__(self, sheets: Sequence[Record], term: Term | None) -> None:
        """`sheets` are all that were given, oldest first."""
        self.roster = Roster(Person(**row) for sheet in sheets[-1:] for row in sheet["people"])
        self.term = term
        self.superseded: dict[str, str] = {}  # when a worksheet last had a participant's old time
        last: dict[str, tuple[str, str]] = {}
        for sheet in sheets:
            for row in sheet["people"]:
                if (time := row["cells"].get(MODIFIED, "-")) not in ("", "-"):
                    name = PARTICIPANT + participant_id(row["ids"]["moodle"])
                    if name in last and last[name][0] != time:
                        self.superseded[name] = last[name][1]
                    last[name] = (time, sheet["at"])

    def rows_of(self, party: Party) -> list[Person]:
        """Their rows in Moodle's worksheet."""
        if not self.roster.people:
            return []
        senders = [s for s in party.senders if s.system in ("moodle", "") or not self.term]
        rows = [row for sender in senders for row in self.roster.identify(sender).people]
        for student in party.students if self.term else []:
            same = self.roster.same_as(self.term.students[student]) if self.term else []
            rows += same if len(same) == 1 else []
        return rows

    def is_undownloaded(self, dossier: Dossier) -> bool:
        """Whether Moodle's worksheet tells of work that came after every download."""
        rows = [
            r for r in self.rows_of(dossier.party) if r.cells.get(MODIFIED, "-") not in ("", "-")
        ]
        if not rows or not dossier.attempts:
            return bool(rows)
        seen = max(record["at"] for record in dossier.attempts + dossier.records("choice"))
        zone = self.term.settings.zone if self.term else None
        now = on_the_wall(datetime.now(UTC).isoformat(), zone)
        last = max(_made_by(r, zone) for r in dossier.attempts + dossier.records("choice"))
        for row in rows:
            with suppress(GraderError):  # it is in another language
                time = on_the_wall(_parsed(row.cells[MODIFIED], ""), zone)
                if last + timedelta(minutes=1) < time <= now:
                    return True
        names = (PARTICIPANT + participant_id(row.ids["moodle"]) for row in rows)
        return bool(self.term) and any(self.superseded.get(name, "") > seen for name in names)

    def draft_doubt(self, dossier: Dossier) -> str:
        """Moodle's download has drafts too."""
        is_draft = any(
            r.cells.get(STATUS, "").startswith("Draft") for r in self.rows_of(dossier.party)
        )
        is_open = is_draft and dossier.attempts and not dossier.records("choice")
        return "Moodle has it as a draft that was not submitted" if is_open else ""


def _made_by(record: Record, zone: tzinfo | None) -> datetime:
    """The latest that a download can be from. Since 4.1, Moodle dates files as it zips them."""
    seen = on_the_wall(record["at"], zone)
    is_dated = record.get("zipped") and record["modified"] > "2000"
    if is_dated and named_part(record["file"]).endswith("_assignsubmission_file"):
        with suppress(ValueError):  # a day more, for the server's clock
            return min(seen, datetime.fromisoformat(record["modified"]) + timedelta(days=1))
    return seen
