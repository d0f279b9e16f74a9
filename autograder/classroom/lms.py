"""Who handed a file in, going by the names that Canvas, Moodle and Blackboard give it."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from autograder.classroom.entries import Entry
from autograder.submission import Unreadable

MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_\w.*")
BLACKBOARD = re.compile(r"(?P<owner>.+_.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(?P<file>_.+|\.txt)")
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?P<upload>\d+)_.+")
CANVAS = re.compile(
    r"(?P<name>[^\sA-Z.-]*?)(?P<late>_LATE)?_(?P<id>[1-9]\d*)_"
    r"((?P<upload>[1-9]\d*)_.+|(text|link)\.html)"
)
RECEIPT_BYTES = 1024**2


@dataclass(frozen=True)
class Origin:
    student: str
    name: str = ""
    attempt: int = 0  # higher is later
    submitted: str | None = None
    late: bool | None = None  # Canvas says whether, but not when


def own_name(name: str) -> str:
    """A file's name without what one of those systems put before it."""
    if MOODLE.fullmatch(name):
        return re.sub(r".*_assignsubmission_file_*", "", name)
    if named := BLACKBOARD.fullmatch(name):
        return named["file"].removeprefix("_")
    named = CANVAS_ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)
    return name[named.end("upload") + 1 :] if named and named["upload"] else name


def origins(entries: Sequence[Entry]) -> dict[Entry, Origin]:
    """The origin of each entry whose path has one of those systems' forms."""
    found: dict[Entry, Origin] = {}
    receipts: dict[str, Origin] = {}
    owners: dict[Entry, str] = {}
    uploads: dict[Entry, tuple[str, int, str]] = {}
    for entry in entries:
        for part in (*entry.parts[1:], entry.parts[0]):  # the download's own name counts last
            if named := MOODLE.fullmatch(part):
                found[entry] = Origin(named["id"], named["name"])
            elif named := BLACKBOARD.fullmatch(part):
                date, time = named["time"][:10], named["time"][11:].replace("-", ":")
                attempt = int(named["time"].replace("-", ""))
                found[entry], owners[entry] = (
                    Origin("", "", attempt, f"{date}T{time}"),
                    named["owner"],
                )
                if named["file"] == ".txt" and (person := _receipt(entry, named["owner"])):
                    receipts[named["owner"]] = person
            elif "." in part and (
                named := CANVAS_ANONYMOUS.fullmatch(part) or CANVAS.fullmatch(part)
            ):
                name, upload = named.groupdict().get("name", ""), int(named["upload"] or 0)
                found[entry] = Origin(named["id"], name, upload, late=bool(named["late"]))
                uploads[entry] = (named["id"], upload, part)
            if named:
                break
    usernames = _usernames(set(owners.values()))
    for entry, owner in owners.items():
        person = receipts.get(owner, Origin(usernames[owner]))
        found[entry] = replace(found[entry], student=person.student, name=person.name)
    # In Canvas an id has one name and an upload one file. Names like hw_2027_1_x break that.
    files = Counter((student, upload) for student, upload, _ in set(uploads.values()))
    names = Counter(student for student, _ in {(found[e].student, found[e].name) for e in uploads})
    for entry, (student, upload, _) in uploads.items():
        if names[student] > 1 or (upload and files[student, upload] > 1):
            del found[entry]
    return found


def _receipt(entry: Entry, owner: str) -> Origin | None:
    """Blackboard's note on an attempt, which shows where the username begins in a file's name."""
    with suppress(Unreadable):
        text = entry.read(RECEIPT_BYTES).decode("utf-8-sig", "replace")
        named = re.search(r"^Name: *(.*?) *\(([^()]+)\)\s*$", text, re.MULTILINE)
        if named and owner.endswith(f"_{named[2]}"):
            return Origin(named[2], named[1])
    return None


def _usernames(owners: set[str]) -> dict[str, str]:
    """Take the assignment's title, which all the owners share, from "{title}_{username}"."""
    pieces = [owner.split("_") for owner in owners]
    shared = 0
    while pieces and all(len(p) > shared + 1 and p[shared] == pieces[0][shared] for p in pieces):
        shared += 1
    return {owner: "_".join(owner.split("_")[shared:]) for owner in owners}
