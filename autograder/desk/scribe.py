"""Keep grades.csv and the pages up to date while a desk is open, without making a marker wait."""

import threading
from collections import Counter
from pathlib import Path

from autograder.classroom.gradebook import Standing
from autograder.classroom.publishing import Publisher
from autograder.errors import GraderError

IDLE_SECONDS = 5  # between looks at the folder for other people's marks


class Scribe:
    def __init__(self, folder: Path) -> None:
        self.warning = ""  # why the pages could not be written
        self._publisher, self._standings = Publisher(folder), list[Standing]()
        self._lock, self._woken, self._is_stopped = threading.Lock(), threading.Event(), False
        threading.Thread(target=self._run, daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.publish()

    def publish(self) -> None:
        with self._lock:
            try:
                self._standings, self.warning = self._publisher.publish(), ""
            except (GraderError, OSError) as error:
                self.warning = str(error)

    def _run(self) -> None:
        while not self._is_stopped:
            self.publish()
            self._woken.wait(IDLE_SECONDS)
            self._woken.clear()

    def for_the_instructor(self) -> list[str]:
        waiting = Counter(filter(None, map(_obstacle, self._standings)))
        counts = ", ".join(f"{count} {why}" for why, count in waiting.items())
        return [f"For the instructor: {counts}. See report.html."] if waiting else []


def _obstacle(standing: Standing) -> str:
    """What keeps a score back and is not a matter of marking."""
    if standing.lateness.held:
        return "held for their lateness"
    if standing.needs_choice:
        return "held for a choice of attempt"
    is_usual = standing.status in ("graded", "held", "absent", "excused")
    return "" if is_usual else standing.status.replace("_", " ")
