"""The late policy: a share of the earned score for each day begun after a student's deadline."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.clock import on_the_wall, parse_times
from autograder.classroom.roster import participant_id
from autograder.classroom.sheets import cell, plain_id, read_sheet
from autograder.errors import GraderError


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    slip_days: int = 0  # those of the days that cost nothing
    share_lost: float = 0.0
    held: str = ""  # why it cannot be known yet
    note: str = ""


class Arrival(NamedTuple):
    """What is known of when work was handed in."""

    time: str | None = None
    flagged: bool | None = None  # Canvas says whether it was late, but not when
    received: str | None = None  # it was graded then, so it came no later
    is_resubmission: bool = False  # and the time that was given is the earlier attempt's


@dataclass
class LatePolicy:
    """Times are ISO text, and students go by `plain_id`."""

    due: str | None = None
    percent_per_day: float = 0.0
    extensions: dict[str, str] = field(default_factory=dict)
    slip_days: int = 0
    zone: tzinfo | None = None
    needs_times: bool = False  # work with no time is held, not taken to be on time

    def deadline(self, names: Iterable[str]) -> datetime | None:
        """An extension for any member of a team is the whole team's. It never shortens."""
        own = [self.extensions[key] for key in map(plain_id, names) if key in self.extensions]
        times = [*own, self.due] if self.due else []
        return max((on_the_wall(time, self.zone) for time in times), default=None)

    def days_late(self, names: Iterable[str], arrival: Arrival) -> Lateness:
        due = self.deadline(names)
        if not due or not (self.percent_per_day or self.slip_days):
            return Lateness()
        if arrival.time and not arrival.is_resubmission:
            delay = on_the_wall(arrival.time, self.zone) - due
            return Lateness(max(0, math.ceil(delay / timedelta(days=1))))
        if arrival.flagged:
            return Lateness(held="Canvas marked it LATE, and no time of submission is known")
        is_early = arrival.received and on_the_wall(arrival.received, self.zone) <= due
        if arrival.flagged is False:
            return Lateness()
        if arrival.is_resubmission:
            return Lateness(held="it was handed in again after its time of submission was given")
        if self.needs_times:
            return Lateness(held="" if is_early else "no time of submission is known")
        return Lateness(note="no time of submission is known, so no penalty applies")

    def charge(self, days: int, slip_days_left: int) -> Lateness:
        slip = min(days, slip_days_left)
        return Lateness(days, slip, min(1.0, (days - slip) * self.percent_per_day / 100))


def read_times(path: Path, column: str) -> dict[str, str]:
    """Each student's time from a sheet with the columns `student` and `column`.

    Times of submission may also come from Moodle's worksheet.
    """
    sheet = read_sheet(path, ["student", "Identifier"])
    from_moodle = column == "submitted" and sheet.find("student") is None
    who = sheet.column("Identifier" if from_moodle else "student")
    when = sheet.column("Last modified (submission)" if from_moodle else column)
    rows = {
        number: row
        for number, row in sheet.body()
        if column != "submitted" or cell(row, when) not in ("", "-")  # nothing was handed in
    }
    places = {number: f"{path}, row {number}" for number in rows}
    for number, row in rows.items():
        if any(extra.strip() for extra in row[len(sheet.names) :]):
            raise GraderError(f"{places[number]} has more cells than the header")
        if not cell(row, who):
            raise GraderError(f"{places[number]} has a time and no student")
    times: dict[str, str] = {}
    for number, time in parse_times({n: cell(r, when) for n, r in rows.items()}, places).items():
        text = sheet.id_at(number, who)
        student = participant_id(text) if from_moodle else plain_id(text)
        if times.setdefault(student, time) != time:
            raise GraderError(f"{places[number]}: {student} already has another time")
    return times
