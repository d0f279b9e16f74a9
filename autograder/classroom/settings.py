"""A term's course.toml. Every fault names its line."""

import difflib
import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import Any, NoReturn

from autograder.classroom.clock import TIME_OF_DAY, parse_time, zone_named
from autograder.classroom.sheets import read_text
from autograder.errors import GraderError

SYSTEMS = ("canvas", "moodle", "brightspace", "blackboard")
Place = tuple[str, ...]
KEY = re.compile(r""""([^"]*)"|'([^']*)'|([\w-]+)""")


@dataclass
class Group:
    weight: float
    drop_lowest: int = 0


@dataclass
class Task:
    """One assignment's place in the term."""

    name: str
    source: str
    due: str | None
    group: str  # its own name, if it is in none
    weight: float  # within the group
    teams: str  # the roster's column
    column: str
    percent_per_day: float
    slip_days: int  # the most that may be spent on it
    absent: str
    edition: str
    excused: list[str]
    extensions: dict[str, str]
    submitted: dict[str, str]
    opens: str | None = None  # on the course's site


@dataclass
class Settings:
    path: Path
    text: str
    title: str = ""
    zone: tzinfo | None = None
    system: str = ""
    warn_below: float = 60.0
    slip_days: int = 0
    groups: dict[str, Group] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    lessons: dict[str, str] = field(default_factory=dict)  # when each opens on the course's site

    def where(self, place: Place) -> str:
        """The line that sets this key or, failing that, the nearest table around it."""
        table: Place = ()
        best, depth = 1, 0
        for number, line in enumerate(self.text.splitlines(), 1):
            header = re.match(r"\s*\[+([^\]]*)\]", line)
            keys = tuple(
                "".join(key) for key in KEY.findall(header[1] if header else line.partition("=")[0])
            )
            if header:
                table = keys
            elif line.lstrip().startswith("#") or "=" not in line:
                continue
            here = table if header else table + keys
            shared = min(len(here), len(place))
            if here[:shared] == place[:shared] and shared > depth:
                best, depth = number, shared
        return f"{self.path}, line {best}"

    def refuse(self, place: Place, fault: str) -> NoReturn:
        raise GraderError(f"{self.where(place)}: {fault}")


class _Table:
    def __init__(self, settings: Settings, place: Place, values: Any, known: str = "") -> None:
        self.settings, self.place, self.values = settings, place, values
        if not isinstance(values, dict):
            settings.refuse(place, f"{place[-1]} must be a table, as in [{'.'.join(place)}]")
        for key in values if known else []:
            if key not in known.split():
                close = difflib.get_close_matches(key.lower(), known.split(), 1)
                advice = f"did you mean {close[0]}?" if close else f"use {known.replace(' ', ', ')}"
                self.refuse(key, f"is not a setting here; {advice}")

    def refuse(self, key: str, fault: str) -> NoReturn:
        self.settings.refuse((*self.place, key), f"{key} {fault}")

    def table(self, key: str, known: str = "") -> "_Table":
        return _Table(self.settings, (*self.place, key), self.values.get(key, {}), known)

    def text(self, key: str, default: str = "", choices: Sequence[str] = ()) -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str):
            self.refuse(key, "must be text in quotes")
        if choices and key in self.values and value.strip().lower() not in choices:
            self.refuse(key, f"must be one of {', '.join(choices)}, not {value!r}")
        return value.strip().lower() if choices else value.strip()

    def number(self, key: str, default: float, most: float = 1e6, whole: bool = False) -> Any:
        value = self.values.get(key, default)
        is_number = type(value) in (int, float) and math.isfinite(value)
        if not is_number or not 0 <= value <= most or (whole and value % 1):
            bound = f"from 0 to {most:g}" if most < 1e6 else "of 0 or more"
            bare = " with no quotes" * isinstance(value, str)
            self.refuse(key, f"must be a {'whole ' * whole}number {bound}{bare}, not {value!r}")
        return int(value) if whole else value

    def time(self, key: str) -> str:
        value, where = self.values[key], self.settings.where((*self.place, key))
        if not self.settings.zone:
            self.refuse(key, 'needs the time zone; at the top, add timezone = "America/New_York"')
        return parse_time(value.isoformat() if isinstance(value, date) else str(value), where)

    def opening(self) -> str:
        """A deadline is the end of its day or minute, and an opening the start."""
        time = datetime.fromisoformat(self.time("opens")).replace(second=0)
        has_hour = TIME_OF_DAY.search(str(self.values["opens"]))
        return (time if has_hour else time.replace(hour=0, minute=0)).isoformat()

    def times(self, key: str) -> dict[str, str]:
        table = self.table(key)
        for student, value in table.values.items():
            if isinstance(value, dict):
                table.refuse(student, "is cut at a full stop; put the student's id in quotes")
        return {student: table.time(student) for student in table.values}

    def ids(self, key: str) -> list[str]:
        values = self.values.get(key, [])
        if not isinstance(values, list) or any(type(v) not in (str, int) for v in values):
            self.refuse(key, 'must be a list of students, as in ["student-01"]')
        return [str(value) for value in values]


def read_settings(path: Path) -> Settings:
    settings = Settings(path, re.sub(r"\r\n?", "\n", read_text(path).text))
    try:
        values = tomllib.loads(settings.text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        number = line[1] if line else len(settings.text.splitlines())
        raise GraderError(
            f"{path}, line {number}: {str(error).partition(' (at')[0]}. "
            'Text and times go in plain quotes, as in due = "2027-01-31 23:59"'
        ) from None
    known = "title timezone system warn_below late groups assignments lessons"
    top = _Table(settings, (), values, known)
    settings.title = top.text("title", path.resolve().parent.name)
    if zone := top.text("timezone"):
        settings.zone = zone_named(zone, settings.where(("timezone",)))
    settings.system = top.text("system", "", SYSTEMS)
    settings.warn_below = top.number("warn_below", 60, 100)
    late = top.table("late", "percent_per_day slip_days")
    settings.slip_days = late.number("slip_days", 0, whole=True)
    percent = late.number("percent_per_day", 0, 100)
    groups, tasks = top.table("groups"), top.table("assignments")
    for name in groups.values:
        group = groups.table(name, "weight drop_lowest")
        if "weight" not in group.values:
            groups.refuse(name, "needs a weight")
        settings.groups[name] = Group(
            group.number("weight", 0), group.number("drop_lowest", 0, whole=True)
        )
    is_weighted = bool(groups.values) or any(
        "weight" in tasks.table(n).values for n in tasks.values
    )
    for name in tasks.values:
        settings.tasks[name] = _task(tasks, name, list(groups.values), percent, is_weighted)
    for name in groups.values:
        size = sum(task.group == name for task in settings.tasks.values())
        if size and settings.groups[name].drop_lowest >= size:
            groups.table(name).refuse(
                "drop_lowest", f"must be under the group's {size} assignments"
            )
    lessons = top.table("lessons")
    for name in lessons.values:
        lesson = lessons.table(name, "opens")
        if "opens" in lesson.values:
            settings.lessons[name] = lesson.opening()
    return settings


def _task(tasks: _Table, name: str, groups: list[str], percent: float, is_weighted: bool) -> Task:
    known = "source opens due group weight teams column percent_per_day slip_days absent edition"
    table, settings = tasks.table(name, f"{known} excused extensions submitted"), tasks.settings
    if not re.fullmatch(r"\w[\w .-]*", name):
        tasks.refuse(name, "names its folders, so it can have only letters, digits, _, . and -")
    group, weight = table.text("group"), table.number("weight", 1)
    if group and group not in groups:
        table.refuse("group", f"names {group!r}, and there is no [groups.{group}]")
    if not group:
        if name in groups or (is_weighted and "weight" not in table.values):
            tasks.refuse(
                name, "needs a group or a weight; a weight of 0 leaves it out of the total"
            )
        settings.groups[name], group, weight = Group(weight), name, 1
    if "extensions" in table.values and "due" not in table.values:
        table.refuse("extensions", "need the assignment to have a due time")
    return Task(
        name,
        table.text("source"),
        table.time("due") if "due" in table.values else None,
        group,
        weight,
        table.text("teams"),
        table.text("column"),
        table.number("percent_per_day", percent, 100),
        table.number("slip_days", settings.slip_days, whole=True),
        table.text("absent", "blank", ("blank", "zero")),
        table.text("edition", "own", ("own", "public")),
        table.ids("excused"),
        table.times("extensions"),
        table.times("submitted"),
        table.opening() if "opens" in table.values else None,
    )
