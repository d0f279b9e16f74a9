"""Who handed a file in, going by the names that Canvas, Moodle, Brightspace and Blackboard give."""

import os
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.classroom.entries import Entry
from autograder.submission import Unreadable, id_in

MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_\w.*")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*)( - (?P<file>.+))?"
)
BLACKBOARD = re.compile(r"(?P<owner>.+_.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(?P<file>_.+|\.txt)")
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?P<upload>\d+)_.+")
CANVAS_REST = r"(?P<late>_LATE)?_(?P<id>[1-9]\d*)_((?P<upload>[1-9]\d*)_.+|(text|link)\.html)"
CANVAS = re.compile(rf"(?P<name>[^\sA-Z.-]*?){CANVAS_REST}")
CANVAS_NUMBERED = re.compile(rf"(?P<name>[^\sA-Z.-]*?_\d\d?\d?){CANVAS_REST}")  # as is group_1
WORK_WORDS = re.compile(
    r"(hw|homework|lab|assignment|assign|project|ps|pset|quiz|exercise|week"
    r"|cs|cse|ece|stats?|math|data|info)\d*"
)
TEAM_WORDS = re.compile(
    r"(?i)(?<![^\W\d_])(team|group|gruppe|groupe|gruppo|grupo|equipo|équipe|pair)(?![^\W\d_])"
)
ANONYMOUS = "(anonymous)"
RECEIPT_BYTES = 1024**2


@dataclass(frozen=True)
class Origin:
    student: str
    name: str = ""
    attempt: int = 0  # higher is later
    submitted: str | None = None
    late: bool | None = None  # Canvas says whether, but not when
    system: str = ""
    prefix: str = ""  # what the system put before the file's own name
    aliases: tuple[str, ...] = ()  # other ids that the name could mean


def own_name(name: str, origin: Origin) -> str:
    """A file's name without what its course system put before it."""
    return name.removeprefix(origin.prefix)


def system_of(label: str) -> tuple[str, int]:
    """The system that a stored file's path came from, and its count of attempts."""
    _, origin = _first_named(label.split("/"), None)
    return (origin.system, origin.attempt) if origin else ("", 0)


def named_part(label: str) -> str:
    """The file or folder in a stored path that its course system named."""
    return _first_named(label.split("/"), None)[0]


def origins(
    entries: Sequence[Entry], assignment: str = "", earlier: Mapping[str, str] | None = None
) -> dict[Entry, Origin]:
    """The origin of each entry whose path has one of those forms. `earlier` has past files' ids."""
    earlier = earlier or {}
    digits = [
        len(named["upload"])
        for entry in entries
        for part in entry.parts
        if (named := CANVAS.fullmatch(part)) and named["upload"]
        if not CANVAS_NUMBERED.fullmatch(part)
    ]
    usual = statistics.median(digits) if digits else None
    found, parts = {}, {}
    for entry in entries:
        part, origin = _first_named(entry.parts, usual)
        if origin:
            found[entry], parts[entry] = origin, part
    _find_usernames(found, parts, earlier)
    for entry in _only_like_canvas(found, parts, assignment, set(earlier.values())):
        del found[entry]
    return found


def _first_named(parts: Sequence[str], usual: float | None) -> tuple[str, Origin | None]:
    for part in (*parts[1:], parts[0]):  # the download's own name counts last
        if origin := _origin(part, usual):
            return part, origin
    return "", None


def _origin(part: str, usual: float | None) -> Origin | None:
    if named := MOODLE.fullmatch(part):
        prefix = re.sub(r"(_assignsubmission_file_*).*", r"\1", part)
        return Origin(named["id"], named["name"], system="moodle", prefix=prefix)
    if named := BRIGHTSPACE.fullmatch(part):
        prefix = part.removesuffix(named["file"] or "")
        return _dated(
            named["id"], named["name"], _brightspace_time(named["time"]), "brightspace", prefix
        )
    if named := BLACKBOARD.fullmatch(part):
        time = None
        with suppress(ValueError):
            time = datetime.strptime(named["time"], "%Y-%m-%d-%H-%M-%S")
        prefix = (
            part.removesuffix(named["file"].removeprefix("_")) if named["file"] != ".txt" else part
        )
        return _dated(named["owner"], "", time, "blackboard", prefix)
    if "." in part and (named := _canvas(part, usual)):
        prefix = part[: named.end("upload") + 1] if named["upload"] else ""
        upload, is_late = int(named["upload"] or 0), bool(named["late"])
        name = ANONYMOUS if named.re is CANVAS_ANONYMOUS else named["name"]
        return Origin(named["id"], name, upload, None, is_late, "canvas", prefix)
    return None


def _dated(student: str, name: str, time: datetime | None, system: str, prefix: str) -> Origin:
    count = int(f"{time:%Y%m%d%H%M%S}") if time else 0
    return Origin(student, name, count, time.isoformat() if time else None, None, system, prefix)


def _brightspace_time(text: str) -> datetime | None:
    """It has no colon: 926 PM."""
    text = re.sub(r"(\d\d)(\s+[AP]M)?$", lambda end: f":{end[0]}", " ".join(text.split()))
    text = text.replace("_:", ":").replace("::", ":").replace(",", "")
    for date in ("%b %d %Y", "%B %d %Y", "%d %B %Y", "%d %b %Y"):
        for clock in ("%I:%M %p", "%H:%M"):
            with suppress(ValueError):
                return datetime.strptime(text, f"{date} {clock}")
    return None


def _canvas(part: str, usual: float | None) -> re.Match[str] | None:
    """In a_1_22_333_b, a number belongs to the name before it or the file's name after it."""
    plain = CANVAS_ANONYMOUS.fullmatch(part) or CANVAS.fullmatch(part)
    numbered = CANVAS_NUMBERED.fullmatch(part)
    if not (plain and numbered) or plain.re is CANVAS_ANONYMOUS or not numbered["upload"]:
        return plain if not numbered or plain and plain.re is CANVAS_ANONYMOUS else numbered
    first, second = len(plain["upload"]), len(numbered["upload"])
    if second <= 2 < first:  # such as 10_nonstandard_labels.ipynb
        return plain
    if TEAM_WORDS.search(plain["name"]):
        return numbered
    if usual is not None and first != second:
        return numbered if abs(second - usual) < abs(first - usual) else plain
    return numbered if len(plain["id"]) < first <= second <= first + 3 else plain


def _only_like_canvas(
    found: dict[Entry, Origin], parts: dict[Entry, str], assignment: str, known: Collection[str]
) -> list[Entry]:
    """Files that students named in Canvas's way, such as hw_7_20231234_a.ipynb."""
    by_id = defaultdict(list)
    for entry, origin in found.items():
        if origin.system == "canvas":
            by_id[origin.student].append(entry)
    names = {found[entry].name for entries in by_id.values() for entry in entries}
    unsure = []
    for student, entries in by_id.items():
        own = {found[entry].name for entry in entries}
        uploads = Counter(upload for upload, _ in {(found[e].attempt, parts[e]) for e in entries})
        stems = {
            re.sub(r"-\d+(?=\.)", "", own_name(parts[entry], found[entry]))
            for entry in entries
            if parts[entry].endswith(".ipynb")
        }
        # In Canvas an id has one name, and an upload one file.
        breaks_the_form = len(own) > 1 or any(n > 1 for upload, n in uploads.items() if upload)
        has_proof = student in known or any(
            found[e].late or e.parts[0].startswith("submissions") and e.parts[0].endswith(".zip")
            for e in entries
        )
        is_work = any(WORK_WORDS.fullmatch(name) or name == assignment for name in own)
        is_sole = len(names) == 1 and not has_proof and own != {ANONYMOUS}
        typed = {_typed_id(entry) for entry in entries if is_sole and entry.is_notebook} - {""}
        names_students = len(typed) > 1 or any(str(upload) in typed for upload in uploads)
        if (
            breaks_the_form
            or names_students
            or (is_work and not has_proof)
            or (is_sole and len(stems) > 1)
        ):
            unsure += entries
    return unsure


def _typed_id(entry: Entry) -> str:
    with suppress(Unreadable):
        return id_in(entry.read())
    return ""


def _find_usernames(
    found: dict[Entry, Origin], parts: dict[Entry, str], earlier: Mapping[str, str]
) -> None:
    """Blackboard writes "{title}_{username}", and either may have underscores of its own."""
    owners = {e: origin.student for e, origin in found.items() if origin.system == "blackboard"}
    if not owners:
        return
    notes = (entry for entry in owners if found[entry].prefix == parts[entry])
    receipts = {owners[e]: person for e in notes if (person := _receipt(e, owners[e]))}
    known = [(account_of(label), who) for label, who in earlier.items()]
    known += [(owner, username) for owner, (username, _) in receipts.items()]
    shared = os.path.commonprefix([owner[:-1] for owner in owners.values()])
    titles = {owner.removesuffix(who) for owner, who in known if owner.endswith(f"_{who}")}
    title = min(filter(shared.startswith, titles), key=len, default=shared[: shared.rfind("_") + 1])
    for entry, owner in owners.items():
        if owner in receipts:
            found[entry] = replace(
                found[entry], student=receipts[owner][0], name=receipts[owner][1]
            )
        else:  # with few files, what seems to be the title's end may be a username's start
            aliases = tuple(owner[cut.end() :] for cut in re.finditer("_", title[:-1]))
            found[entry] = replace(found[entry], student=owner[len(title) :], aliases=aliases)


def account_of(label: str) -> str:
    """All that a Blackboard file's name says of its sender."""
    named = BLACKBOARD.fullmatch(named_part(label))
    return named["owner"] if named else ""


def _receipt(entry: Entry, owner: str) -> tuple[str, str] | None:
    """Blackboard's note on an attempt, which has the username and the name."""
    with suppress(Unreadable):
        text = entry.read(RECEIPT_BYTES).decode("utf-8-sig", "replace")
        named = re.search(r"^Name: *(.*?) *\(([^()]+)\)\s*$", text, re.MULTILINE)
        if named and owner.endswith(f"_{named[2]}"):
            return named[2], named[1]
    return None
