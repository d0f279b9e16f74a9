"""The late policy: a share of the earned score for each day begun after a student's deadline."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from dateutil import parser

from autograder.classroom.sheets import cell, plain_id, read_sheet
from autograder.errors import GraderError


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    share_lost: float = 0.0
    doubt: str = ""  # why a person should look


@dataclass
class LatePolicy:
    """Times are ISO text on the instructor's clock, and students go by `plain_id`."""

    due: str | None = None
    percent_per_day: float = 0.0
    extensions: dict[str, str] = field(default_factory=dict)
    submitted: dict[str, str] = field(default_factory=dict)

    def lateness(self, student: str, submitted: str | None, flagged: bool | None) -> Lateness:
        if not self.due or not self.percent_per_day:
            return Lateness()
        student = plain_id(student)
        due, time = self.extensions.get(student, self.due), self.submitted.get(student, submitted)
        if time:
            delay = datetime.fromisoformat(time) - datetime.fromisoformat(due)
            return self._after(max(0, math.ceil(delay / timedelta(days=1))))
        if flagged is None:
            return Lateness(doubt="no time of submission is known, so no penalty applies")
        if flagged and student in self.extensions:
            return Lateness(doubt="marked LATE with no time; taken to be within the extension")
        return (
            self._after(1, "marked LATE with no time; counted as one day")
            if flagged
            else Lateness()
        )

    def _after(self, days: int, doubt: str = "") -> Lateness:
        return Lateness(days, min(1.0, days * self.percent_per_day / 100), doubt)


def parse_time(text: str, where: str) -> str:
    """A time as ISO text. A date alone means the end of that day, and 23:59 all of that minute."""
    text = text.strip()
    year_first = bool(re.match(r"\d{4}", text))
    # A missing year or day, or a day that could be the month, makes the two readings differ.
    try:
        first, second = (
            parser.parse(
                text, default=datetime(n, n, n, 23, 59, 59), dayfirst=n == 2 and not year_first
            )
            for n in (1, 2)
        )
    except (ValueError, OverflowError):
        raise GraderError(
            f"{where}: {text!r} is not a time; write it as 2027-01-31 23:59"
        ) from None
    if first != second:
        raise GraderError(f"{where}: {text!r} is ambiguous; write it as 2027-01-31 23:59")
    if ":" not in text and re.search(r"\d\s*[ap]m", text, re.IGNORECASE):
        first = first.replace(minute=0)
    return (first.astimezone().replace(tzinfo=None) if first.tzinfo else first).isoformat()


def read_times(path: Path, column: str) -> dict[str, str]:
    """Each student's time from a sheet with the columns `student` and `column`.

    Times of submission may also come from Moodle's worksheet.
    """
    sheet = read_sheet(path, ["student", "Identifier"])
    from_moodle = column == "submitted" and sheet.find("student") is None
    who = sheet.column("Identifier" if from_moodle else "student")
    when = sheet.column("Last modified (submission)" if from_moodle else column)
    times: dict[str, str] = {}
    for number, row in sheet.body():
        student, text = (
            plain_id(cell(row, who).rpartition(" ")[2] if from_moodle else cell(row, who)),
            cell(row, when),
        )
        if column == "submitted" and text in ("", "-"):  # nothing was handed in
            continue
        if any(extra.strip() for extra in row[len(sheet.names) :]):
            raise GraderError(f"{path}, row {number} has more cells than the header")
        time = parse_time(text, f"{path}, row {number}")
        if times.setdefault(student, time) != time:
            raise GraderError(f"{path}, row {number}: {student} already has another time")
    return times
