"""When a party's work was handed in, from its download, the sheets of times and course.toml."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.classroom.dossier import Dossier
from autograder.classroom.late import Arrival
from autograder.classroom.parties import Party
from autograder.classroom.records import Record
from autograder.classroom.roster import participant_id
from autograder.classroom.settings import Task
from autograder.classroom.sheets import plain_id
from autograder.classroom.term import Term
from autograder.classroom.worksheet import PARTICIPANT, Worksheet


class _Given(NamedTuple):
    at: str
    time: str
    first_at: str
    name: str


class Arrivals:
    def __init__(
        self, sheets: Sequence[Record], worksheet: Worksheet, term: Term | None, task: Task | None
    ) -> None:
        self.worksheet, self.term, self.task = worksheet, term, task
        self._stated = term.submitted(task) if term and task else {}
        self._given: dict[str, _Given] = {}
        for sheet in sheets:
            for name, time in sheet["submitted"].items():
                name = PARTICIPANT * sheet.get("is_worksheet", False) + name
                old = self._given.get(name)
                is_same = old and old.time == time
                self._given[name] = _Given(
                    sheet["at"], time, old.first_at if old and is_same else sheet["at"], name
                )
        self.named_in_sheets = self._given.keys()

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
        others += [row.team for row in self.worksheet.rows_of(party) if row.team and not self.term]
        participants = [
            PARTICIPANT + participant_id(row.ids["moodle"]) for row in self.worksheet.rows_of(party)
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
        was_ahead = earlier and self.worksheet.superseded.get(latest.name, "") > earlier[-1]["at"]
        if earlier and not first["alone"] and first["at"] > given_at and not was_ahead:
            return arrival._replace(is_resubmission=not arrival.time)
        return arrival._replace(time=latest.time)
