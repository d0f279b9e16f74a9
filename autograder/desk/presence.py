"""Who is looking at which answer, and what they have entered so far. None of it is a mark."""

import time
from contextlib import suppress
from pathlib import Path

from autograder.classroom.records import Record
from autograder.errors import GraderError
from autograder.storage import digest, read_record, to_json, write_atomically

SEAT_SECONDS = 150  # an open page says that it is there every few seconds, or minutes if hidden


class Presence:
    def __init__(self, folder: Path) -> None:
        self.seats, self.drafts = folder / "desk" / "seats", folder / "desk" / "drafts"
        self._tabs: set[str] = set()

    def sit(self, tab: str, marker: str, question: str, twin: str) -> None:
        self._tabs.add(tab)
        seat = {"tab": tab, "marker": marker, "question": question, "twin": twin}
        write_atomically(self._seat(tab), to_json(seat | {"at": time.time()}), durable=False)

    def leave(self, tab: str) -> None:
        self._seat(tab).unlink(missing_ok=True)

    def leave_all(self) -> None:
        for tab in list(self._tabs):
            self.leave(tab)

    def others(self, tab: str) -> dict[tuple[str, str], Record]:
        """The other pages' seats, by question and answer."""
        seats = (seat for seat in _read_all(self.seats) if seat["tab"] != tab)
        fresh = (seat for seat in seats if abs(time.time() - seat["at"]) < SEAT_SECONDS)
        return {(seat["question"], seat["twin"]): seat for seat in fresh}

    def keep_draft(self, marker: str, alias: str, question: str, draft: Record) -> None:
        record = draft | {"marker": marker, "alias": alias, "question": question}
        path = self._draft(draft["name"], alias, question)
        write_atomically(path, to_json(record | {"at": time.time()}))

    def drop_draft(self, name: str, alias: str, question: str) -> None:
        self._draft(name, alias, question).unlink(missing_ok=True)

    def all_drafts(self) -> list[Record]:
        """The latest first. Each has a name of its own, so two tabs keep two drafts."""
        return sorted(_read_all(self.drafts), key=lambda draft: -draft["at"])

    def _seat(self, tab: str) -> Path:
        return self.seats / f"{digest(tab)}.json"

    def _draft(self, name: str, alias: str, question: str) -> Path:
        return self.drafts / f"{digest(name, alias, question)}.json"


def _read_all(folder: Path) -> list[Record]:
    records = []
    for path in sorted(folder.glob("*.json")):
        with suppress(OSError, GraderError):  # its owner has just removed it, or it is half synced
            records.append(read_record(path))
    return list(filter(None, records))
