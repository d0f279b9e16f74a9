"""When a party's work was handed in, from its download, the sheets of times and course.toml."""

from collections.abc import Sequence

from autograder.classroom.dossier import Dossier
from autograder.classroom.late import Arrival
from autograder.classroom.parties import Party
from autograder.classroom.records import Record
from autograder.classroom.roster import Roster, participant_id
from autograder.classroom.settings import Task
from autograder.classroom.sheets import plain_id
from autograder.classroom.term import Term

PARTICIPANT = "participant "  # before an id of Moodle's, which is of no other use


class Arrivals:
    def __init__(
        self, sheets: Sequence[Record], worksheet: Roster, term: Term | None, task: Task | None
    ) -> None:
        self.worksheet, self.term, self.task = worksheet, term, task
        self._stated = term.submitted(task) if term and task else {}
        self._given = {  # when each time was given, and the time
            PARTICIPANT * sheet.get("is_worksheet", False) + name: (sheet["at"], time)
            for sheet in sheets
            for name, time in sheet["submitted"].items()
        }

    def names_of(self, party: Party) -> list[str]:
        """Every name by which a list of times may know them."""
        names, others = [party.name, *party.students], [sender.id for sender in party.senders]
        senders = [
            sender for sender in party.senders if sender.system in ("moodle", "") or not self.term
        ]
        rows = [row for sender in senders for row in self.worksheet.identify(sender).people]
        if self.term and self.task:
            roster, people = (
                self.term.roster(self.task),
                map(self.term.students.get, party.students),
            )
            for person in filter(None, people):
                others += person.ids.values()
                rows += same if len(same := self.worksheet.same_as(person)) == 1 else []
            # A course system's bare number could be another student's own id.
            others = [name for name in others if not roster.with_id(name, ["student"])]
        participants = [PARTICIPANT + participant_id(row.ids["moodle"]) for row in rows]
        return [*map(plain_id, names + others), *participants]

    def of(self, dossier: Dossier) -> Arrival:
        attempt, attempts, party = dossier.attempt, dossier.attempts, dossier.party
        # A mended file came when the file that it mends did.
        before = attempts[: attempts.index(attempt)] if attempt["alone"] else []
        timed = [each for each in before if each["submitted"] or each["late"] is not None]
        origin = attempt if attempt["system"] or not timed else timed[-1]
        first = next(each for each in attempts if each["text"] == attempt["text"])
        arrival = Arrival(origin["submitted"], origin["late"], first["at"] if first["by"] else None)
        for student in map(plain_id, party.students):
            if student in self._stated:
                return arrival._replace(time=self._stated[student])
        given = [self._given[name] for name in self.names_of(party) if name in self._given]
        if not given:
            return arrival
        at, time = max(given)
        is_second = any(a["status"] == "graded" and a["id"] < first["id"] for a in attempts)
        if is_second and not first["alone"] and first["at"] > at:
            return arrival._replace(is_resubmission=not arrival.time)
        return arrival._replace(time=time)
