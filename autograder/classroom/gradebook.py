"""A results folder as it is at one moment. No score is stored: each is derived from the records,
the roster and the policy."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from autograder.classroom.arrivals import Arrivals
from autograder.classroom.clock import on_the_wall
from autograder.classroom.dossier import Dossier
from autograder.classroom.late import Lateness, LatePolicy
from autograder.classroom.marks import NEEDS_A_PERSON
from autograder.classroom.outline import Question, text_digest, with_values
from autograder.classroom.parties import Party, parties_by_handle, parties_by_roster
from autograder.classroom.records import Record, Store, file_stem
from autograder.classroom.sheets import plain_id
from autograder.classroom.term import Term, outside_its_term
from autograder.classroom.worksheet import PARTICIPANT, Worksheet
from autograder.errors import GraderError
from autograder.storage import digest, read_record

ARRIVING = "arriving.json"  # whose files a run has found and not yet put on record
NOT_RUN = "it has not been run since it or the assignment changed; grade again"
UNDOWNLOADED = (
    "Moodle's worksheet has a later submission than the download; download it again, "
    "or keep this one with `coursekit choose`"
)
HALF_READ = f"a download was not read to its end; grade it again, or delete {ARRIVING}"


@dataclass(slots=True)
class Standing:
    """One student's scores. None means that there is no score, which is never the same as 0."""

    student: str
    party: Party
    status: str
    by_question: dict[str, float | None]
    name: str = ""
    auto_score: float | None = None
    score: float | None = None  # with the written marks given so far
    lateness: Lateness = Lateness()
    unmarked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for a person to read
    needs_choice: bool = False  # between attempts

    @property
    def settled(self) -> float | None:
        """The score, if it may leave."""
        return None if self.unmarked else self.score

    @property
    def waiting_for(self) -> str:
        return f"{', '.join(self.unmarked)} not marked" if self.status == "graded" else self.status


class Gradebook:
    def __init__(self, folder: Path) -> None:
        self.folder, self.store = folder, Store(folder)
        self._settings = self.store.settings()
        self.outline = self.setting("assignment")
        if not self.outline:
            raise GraderError(
                f"{folder} has no results; it must be the --out folder of a grading run"
            )
        self.name, self.title = self.outline["name"], self.outline["title"]
        changes = self.settings("rubric")
        self.questions = [with_values(Question(**q), changes) for q in self.outline["questions"]]
        self.max_score = round(sum(question.points for question in self.questions), 6)
        self.auto_max = sum(each.points for each in self.questions if not each.is_written)
        self.term = Term.around(folder)
        tasks = self.term.settings.tasks if self.term else {}
        self.task = tasks.get(os.path.basename(os.path.abspath(folder))) or tasks.get(self.name)
        self.term = self.term if self.task else None
        if self.setting("term") and not self.term:
            raise outside_its_term(folder)
        self._arriving = set(map(file_stem, read_record(folder / ARRIVING).get("students", [])))

    def settings(self, kind: str) -> list[Record]:
        return [record for record in self._settings if record["kind"] == kind]

    def setting(self, kind: str) -> Record:
        return next(reversed(self.settings(kind)), {})

    @cached_property
    def rules(self) -> str:
        """Changes whenever a score may have, other than by a party's own records."""
        ids = [record["id"] for record in self._settings]
        return digest(ids, self.term and self.term.version, sorted(self._arriving))

    @cached_property
    def policy(self) -> LatePolicy:
        if self.term and self.task:
            return self.term.policy(self.task)
        kept = self.setting("late")
        return LatePolicy(
            kept.get("due"), kept.get("percent_per_day", 0), kept.get("extensions", {})
        )

    @cached_property
    def worksheet(self) -> Worksheet:
        return Worksheet(self.settings("worksheet"), self.term)

    @cached_property
    def parties(self) -> list[Party]:
        if self.term and self.task:
            return parties_by_roster(self.store, self.term.roster(self.task), self.worksheet.roster)
        return parties_by_handle(self.store, self.worksheet.roster)

    @cached_property
    def _party_of(self) -> dict[str, Party]:
        return {student: party for party in self.parties for student in party.students}

    def party(self, name: str) -> Party:
        """By a student's id, a team's name, or the id under which a file came."""
        plain = plain_id(name)
        people = self.term.roster(self.task).with_id(name) if self.term and self.task else []
        for found in (
            [p for p in self.parties if name in (p.name, *p.students)],
            [p for p in self.parties if plain in map(plain_id, (p.name, *p.students))],
            [self._party_of[person.label] for person in people if person.label in self._party_of],
            [
                p
                for p in self.parties
                if any(name in (sender.id, sender.name) for sender in p.senders)
            ],
        ):
            if len(found) == 1:
                return found[0]
            if found:
                raise GraderError(f"{name!r} could be {' or '.join(p.name for p in found[:5])}")
        raise GraderError(f"{self.folder} has no student {name!r}; see grades.csv")

    def question(self, name: str) -> Question:
        for question in self.questions:
            if question.name == name:
                return question
        raise GraderError(
            f"There is no {name!r}; use one of {', '.join(q.name for q in self.questions)}"
        )

    def open(self, party: Party) -> Dossier:
        return Dossier(self.store, party, self.questions, self.outline["version"])

    def all_standings(self) -> Iterator[Standing]:
        """One party at a time, so that memory does not grow with the class."""
        for party in self.parties:
            yield from self.standings(self.open(party))

    def standings(self, dossier: Dossier) -> list[Standing]:
        """One for each member: their marks are the same, but not their slip days or excuses."""
        party = dossier.party
        shared = self._marks(dossier)
        if not party.students:
            typed = dossier.result.get("examination", {}).get("typed_id")
            hint = f"; its student_id is {typed!r}" if typed else ""
            notes = [f"{dossier.attempt.get('file', party.name)}: {party.doubt}{hint}"]
            return [replace(shared, status="unmatched", auto_score=None, score=None, notes=notes)]
        lateness = self._days_late(dossier)
        return [self._for_student(shared, student, lateness) for student in party.students]

    def _marks(self, dossier: Dossier) -> Standing:
        party, status, verdicts = dossier.party, dossier.status, dossier.verdicts
        is_arriving = self._is_arriving(party)
        status = "outdated" if is_arriving else status
        scores = {name: None if status == "outdated" else v.score for name, v in verdicts.items()}
        standing = Standing(party.name, party, status, scores, dossier.attempt.get("name", ""))
        notes = [*dossier.attempt.get("notes", []), *dossier.result.get("notes", [])]
        standing.notes = list(dict.fromkeys(filter(None, [*notes, dossier.counted.note])))
        if status == "outdated":
            standing.notes = [HALF_READ if is_arriving else NOT_RUN]
            return standing
        if self.worksheet.is_undownloaded(dossier):
            standing.status, standing.notes = "outdated", [UNDOWNLOADED]
            return standing
        if status == "absent" and None in scores.values() and self._absent_is_zero(party):
            standing.by_question = {name: score or 0.0 for name, score in scores.items()}
        elif status != "graded":
            if None in scores.values():
                return standing
            standing.status, standing.notes = "graded", []  # every mark was set by hand
        for name, found in verdicts.items():
            standing.notes += [f"{name}: {text}" for text in (found.why, found.note) if text]
            standing.notes += [f"{name}: a regrade is requested"] * bool(found.requests)
            standing.unmarked += [name] * (found.state in ("unmarked", "changed"))
        if doubt := dossier.counted.doubt or self.worksheet.draft_doubt(dossier):
            standing.needs_choice = True
            standing.notes.append(f"{doubt}; say which counts with `coursekit choose`")
        if doubt or any(found.state in NEEDS_A_PERSON for found in verdicts.values()):
            standing.status = "held"
            return standing
        earned = {name: score or 0 for name, score in standing.by_question.items()}
        standing.auto_score = round(
            sum(earned[q.name] for q in self.questions if not q.is_written), 2
        )
        standing.score = sum(earned.values())
        return standing

    def _is_arriving(self, party: Party) -> bool:
        # In a term, a file that is not on record yet could be anybody's.
        return bool(self._arriving if self.term else self._arriving & party.listing.keys())

    def _for_student(self, shared: Standing, student: str, lateness: Lateness) -> Standing:
        standing = replace(shared, student=student, notes=list(shared.notes))
        if self.term and self.task:
            standing.name = self.term.students[student].name
            if student in self.term.excused[self.task.name]:
                return replace(standing, status="excused", score=None, unmarked=[], notes=[])
        if standing.status not in ("graded", "held"):
            return standing
        if lateness.days:
            lateness = self._charge(student, lateness.days)
        standing.lateness = lateness
        standing.notes += filter(None, [lateness.held, lateness.note])
        if lateness.held:
            standing.status, standing.score = "held", None
        if standing.score is not None:
            standing.score = round(standing.score * (1 - lateness.share_lost), 2)
        return standing

    @cached_property
    def has_unmatched(self) -> bool:
        return any(not party.students for party in self.parties)

    def _absent_is_zero(self, party: Party) -> bool:
        """Not while their file may be among the unmatched, or their extension is running."""
        if not self.task or self.task.absent != "zero" or self.has_unmatched:
            return False
        due, own = self.policy.deadline([]), self.policy.deadline(party.students)
        now = on_the_wall(datetime.now(UTC).isoformat(), self.policy.zone)
        return not (due and own and due < now < own)

    @cached_property
    def arrivals(self) -> Arrivals:
        return Arrivals(self.settings("times"), self.worksheet, self.term, self.task)

    def _days_late(self, dossier: Dossier) -> Lateness:
        if not dossier.attempt or not self.policy.due:
            return Lateness()
        party = dossier.party
        names = party.students + party.former if self.term else self.arrivals.names_of(party)
        for number in self._unclear_ids & {name.removeprefix(PARTICIPANT) for name in names}:
            return Lateness(
                held=f"the id {number} in a list of times is a group's and a participant's; "
                f"write “Participant {number}” or the group's name"
            )
        return self.policy.days_late(names, self.arrivals.of(dossier))

    @cached_property
    def _unclear_ids(self) -> set[str]:
        """Outside a term, Moodle's groups and participants can have the same number."""
        listed = {*self.policy.extensions, *self.arrivals.named_in_sheets}
        return {
            sender.id
            for party in ([] if self.term else self.parties)
            for sender in party.senders
            if sender.system == "moodle" and sender.id in listed
            if set(self.worksheet.roster.with_id(sender.id, ["moodle"]))
            - set(self.worksheet.rows_of(party))
        }

    @cached_property
    def _due_earlier(self) -> dict[str, "Gradebook | None"]:
        """The assignments that have first call on slip days. None if one is not graded yet."""
        assert self.term and self.task
        term, tasks = self.term, self.term.by_deadline
        return {
            task.name: Gradebook(term.results(task.name)) if term.is_graded(task) else None
            for task in tasks[: tasks.index(self.task)]
            if task.slip_days
        }

    def _charge(self, student: str, days: int) -> Lateness:
        """Slip days are spent in the order of the deadlines."""
        if not self.term or not self.policy.slip_days:
            return self.policy.charge(days, 0)
        left = self.term.settings.slip_days
        for name, book in self._due_earlier.items():
            if not left or student in self.term.excused[name]:
                continue
            if not book:
                return Lateness(held=f"its slip days depend on {name}, which is not graded yet")
            dossier = book.open(book._party_of[student])
            lateness = book._days_late(dossier)
            if lateness.held or book._arriving or (not dossier.attempt and book.has_unmatched):
                return Lateness(held=f"its slip days depend on {name}, whose time is not settled")
            left -= min(left, lateness.days, book.policy.slip_days)
        return self.policy.charge(days, min(left, self.policy.slip_days))

    def unread_changes(self) -> str:
        """A reminder, if the term's own source was edited after the last grading."""
        path = self.term.own_source(self.task) if self.term and self.task else None
        if not path or self.outline.get("text") in (None, text_digest(path)):
            return ""
        return (
            f"{path.name} has changed since it was last used to grade; these scores are from before"
        )
