"""When a party's work was handed in, from its download, the sheets of times and course.toml."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from autograder.classroom.clock import on_the_wall, parse_time
from autograder.classroom.dossier import Dossier
from autograder.classroom.late import Arrival
from autograder.classroom.lms import named_part
from autograder.classroom.parties import Party
from autograder.classroom.records import Record
from autograder.classroom.roster import Person, Roster, participant_id
from autograder.classroom.settings import Task
from autograder.classroom.sheets import plain_id
from autograder.classroom.term import Term
from autograder.errors import GraderError

PARTICIPANT = "participant "  # before an id of Moodle's, which is of no other use
MODIFIED, STATUS = "last modified (submission)", "status"
_parsed = lru_cache(maxsize=4096)(parse_time)


class _Given(NamedTuple):
    at: str
    time: str
    first_at: str
    name: str


def _made_by(record: Record, zone: tzinfo | None) -> datetime:
    """The latest that a download can be from. Since 4.1, Moodle dates files as it zips them."""
    seen = on_the_wall(record["at"], zone)
    is_dated = record.get("zipped") and record["modified"] > "2000"
    if is_dated and named_part(record["file"]).endswith("_assignsubmission_file"):
        with suppress(ValueError):  # a day more, for the server's clock
            return min(seen, datetime.fromisoformat(record["modified"]) + timedelta(days=1))
    return seen


class Arrivals:
    def __init__(
        self, settings: Sequence[Record], worksheet: Roster, term: Term | None, task: Task | None
    ) -> None:
        self.worksheet, self.term, self.task = worksheet, term, task
        self._stated = term.submitted(task) if term and task else {}
        self._given: dict[str, _Given] = {}
        self._superseded: dict[str, str] = {}  # when a worksheet last had a participant's old time
        for sheet in (record for record in settings if record["kind"] == "times"):
            for name, time in sheet["submitted"].items():
                name = PARTICIPANT * sheet.get("is_worksheet", False) + name
                old = self._given.get(name)
                is_same = old and old.time == time
                self._given[name] = _Given(
                    sheet["at"], time, old.first_at if old and is_same else sheet["at"], name
                )
        self.named_in_sheets = self._given.keys()
        last: dict[str, tuple[str, str]] = {}
        for sheet in (record for record in settings if record["kind"] == "worksheet"):
            for row in sheet["people"]:
                if (time := row["cells"].get(MODIFIED, "-")) not in ("", "-"):
                    name = PARTICIPANT + participant_id(row["ids"]["moodle"])
                    if name in last and last[name][0] != time:
                        self._superseded[name] = last[name][1]
                    last[name] = (time, sheet["at"])

    def rows_of(self, party: Party) -> list[Person]:
        """Their rows in Moodle's worksheet."""
        if not self.worksheet.people:
            return []
        senders = [s for s in party.senders if s.system in ("moodle", "") or not self.term]
        rows = [row for sender in senders for row in self.worksheet.identify(sender).people]
        for student in party.students if self.term else []:
            same = self.worksheet.same_as(self.term.students[student]) if self.term else []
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
        return bool(self.term) and any(self._superseded.get(name, "") > seen for name in names)

    def draft_doubt(self, dossier: Dossier) -> str:
        """Moodle's download has drafts too."""
        is_draft = any(
            r.cells.get(STATUS, "").startswith("Draft") for r in self.rows_of(dossier.party)
        )
        is_open = is_draft and dossier.attempts and not dossier.records("choice")
        return "Moodle has it as a draft that was not submitted" if is_open else ""

    def names_of(self, party: Party) -> list[str]:
        """Every name by which a list of times may know them."""
        names, others = (
            [party.name, *party.students, *party.former],
            [sender.id for sender in party.senders],
        )
        if self.term and self.task:
            roster = self.term.roster(self.task)
            others += [text for s in party.students for text in self.term.students[s].ids.values()]
            # A course system's bare number could be another student's own id.
            others = [name for name in others if not roster.with_id(name, ["student"])]
        others += [row.team for row in self.rows_of(party) if row.team and not self.term]
        participants = [
            PARTICIPANT + participant_id(row.ids["moodle"]) for row in self.rows_of(party)
        ]
        return [*map(plain_id, names + others), *participants]

    def of(self, dossier: Dossier) -> Arrival:
        attempt, attempts, party = dossier.attempt, dossier.attempts, dossier.party
        # A mended file came when the file that it mends did.
        before = attempts[: attempts.index(attempt)] if attempt["alone"] else []
        timed = [each for each in before if each["submitted"] or each["late"] is not None]
        origin = attempt if attempt["system"] or not timed else timed[-1]
        first = next(each for each in attempts if each["text"] == attempt["text"])
        arrival = Arrival(origin["submitted"], origin["late"], first["at"] if first["by"] else None)
        for student in map(plain_id, party.students + party.former):
            if student in self._stated:
                return arrival._replace(time=self._stated[student])
        given = [self._given[name] for name in self.names_of(party) if name in self._given]
        if not given:
            return arrival
        latest = max(given)
        # A new upload's id proves a resubmission, so the same time, given again, is not its own.
        given_at = latest.first_at if first["count"] else latest.at
        earlier = [a for a in attempts if a["status"] == "graded" and a["id"] < first["id"]]
        # A worksheet that changed while the earlier file still counted was ahead of the download.
        was_ahead = earlier and self._superseded.get(latest.name, "") > earlier[-1]["at"]
        if earlier and not first["alone"] and first["at"] > given_at and not was_ahead:
            return arrival._replace(is_resubmission=not arrival.time)
        return arrival._replace(time=latest.time)
