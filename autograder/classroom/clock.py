"""Times as people and course systems write them. A time that could mean two things is refused."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from autograder.classroom.sheets import plain
from autograder.errors import GraderError

K = TypeVar("K")
FORM = "write it as 2027-01-31 23:59"
OFFSET = re.compile(
    r"(?<=[\dm ]) ?(?:(?:utc|gmt) ?)?(?P<sign>[+−-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?$", re.I
)
TIME_OF_DAY = re.compile(r"\d:\d\d(:\d\d(\.\d+)?)?( ?[ap]\.?m\b\.?)?|\d ?[ap]\.?m\b\.?", re.I)
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2\d{4}")


def parse_time(text: str, where: str) -> str:
    """A time as ISO text. A date alone means the end of that day, and 23:59 all of that minute."""
    return parse_times({where: text}, {where: where})[where]


def parse_times(texts: Mapping[K, str], places: Mapping[K, str]) -> dict[K, str]:
    """A column of times. One 13/02 in it shows that 03/02 is in February too."""
    dates = [found for text in texts.values() if (found := DAY_AND_MONTH.search(text))]
    day_first = {int(d[1]) > 12 for d in dates if max(int(d[1]), int(d[3])) > 12}
    orders = list(day_first) if len(day_first) == 1 else [False, True]
    return {key: _parse(text, orders, places[key]) for key, text in texts.items()}


def _parse(written: str, orders: list[bool], where: str) -> str:
    text, zone = _without_zone(" ".join(written.split()), where)
    text = plain(text)
    if not DAY_AND_MONTH.search(text):
        orders = [False]
    # A missing year or day, or a day that could be the month, makes two readings differ.
    try:
        readings = {
            parser.parse(text, default=datetime(n, n, n, 23, 59, 59), dayfirst=day_first)
            for n in (1, 3)
            for day_first in orders
        }
    except (ValueError, OverflowError):
        raise GraderError(f"{where}: {written.strip()!r} is not a time; {FORM}") from None
    time = readings.pop()
    if readings or f"{time.year:04}" not in text or not 1990 < time.year < 2200 or time.tzinfo:
        raise GraderError(f"{where}: {written.strip()!r} is ambiguous; {FORM}")
    if ":" not in text and TIME_OF_DAY.search(text):
        time = time.replace(minute=0)
    return time.replace(tzinfo=zone).isoformat()


def _without_zone(text: str, where: str) -> tuple[str, tzinfo | None]:
    """The parser reads UTC-5 as five hours east, and skips names that it does not know."""
    clock = TIME_OF_DAY.search(text)
    offset = OFFSET.search(text)
    if offset and (
        clock and offset.start() >= clock.end() or re.search("utc|gmt", offset[0], re.I)
    ):
        shift = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        if shift <= timedelta(hours=14):
            return text[: offset.start()], timezone(shift if offset["sign"] == "+" else -shift)
    named = re.search(
        r"(?<=[\dMm]) ?\(?([A-Za-z][A-Za-z_/]*)\)?$", text[clock.end() - 1 if clock else 0 :]
    )
    if not named or parser.parserinfo().month(named[1]) or parser.parserinfo().weekday(named[1]):
        return text, None
    rest = text[: len(text) - len(named[0])]
    if named[1].upper() in ("Z", "UTC", "GMT"):
        return rest, UTC
    if "/" in named[1]:
        return rest, zone_named(named[1], where)
    raise GraderError(
        f"{where}: {named[1]!r} in {text!r} is not an exact time zone; {FORM} UTC-8, "
        "or end it with a name such as America/Los_Angeles"
    )


def zone_named(name: str, where: str) -> ZoneInfo:
    try:
        if "/" in name or name == "UTC":  # EST and its like ignore summer time
            return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        pass
    raise GraderError(f"{where}: {name!r} is not a time zone; use a name such as America/New_York")


def on_the_wall(time: str, zone: tzinfo | None) -> datetime:
    """The time on the class's clock, which with no zone is this machine's."""
    moment = datetime.fromisoformat(time)
    return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment
