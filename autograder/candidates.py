"""Choose the moment in a notebook at which an answer counts.

It is the last check, unless the answer earns more as it was written or completed further down.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.doubts import outcomes_in
from autograder.keys import Key, Mark
from autograder.sitting import Moment, Sitting

MAX_CHANGES = 4  # tried from each end of the changes that follow an answer
QUOTED = ("yours", "error")  # the details of a mark that the student's code wrote


class Candidates:
    """One question's answer, and the moments at which it may count."""

    def __init__(self, key: Key, is_sealed: bool = False) -> None:
        self.key, self.released = key, key.released()
        self.is_blind = is_sealed or not key.is_checked
        # Its name is an everyday one, such as `model`, which later cells may well use again.
        self.is_variable = key.is_code and key.signature() is None and not key.at_checks
        self.doubt = ""  # why the mark that `settle` gave should be held
        self.sittings: list[Sitting] = []
        self.tried: list[Moment] = []
        self._untried: Iterator[Moment] = iter(())
        self._seen: dict[Moment, Mark] = {}

    def seen(self, moment: Moment) -> Mark:
        """What `check` says at that moment."""
        if moment not in self._seen:
            self._seen[moment] = self.released.mark(moment.sitting.opened(moment), {})
        return self._seen[moment]

    @property
    def share(self) -> float:
        """Of the released cases, at best."""
        return max((self.seen(moment).score for moment in self.tried), default=0) / self.key.points

    def look_in(self, sitting: Sitting) -> None:
        """Try moments until one passes the released cases."""
        self.sittings.append(sitting)
        self._untried = self._candidates(sitting.moments[self.key.name])
        for moment in self._untried:
            self.tried.append(moment)
            if self.share == 1:
                return

    def _is_attempt(self, moment: Moment) -> bool:
        return self.seen(moment).status != "not attempted"

    def _candidates(self, moments: list[Moment]) -> Iterator[Moment]:
        """The last check, the last definition below it, and what completes them. Never a blank."""
        *later, end = moments
        if self.key.at_checks:
            checks = [moment for moment in later[::-1] if moment.why == "checked"]
            yield from (checks[:1] if self.is_blind else checks) or [end]
            return
        if self.is_variable:
            yield from self._states(later)
            later = []
        for why in ("checked", "defined"):
            if found := next(
                (m for m in later[::-1] if m.why == why and self._is_attempt(m)), None
            ):
                yield found
                later = later[later.index(found) + 1 :]
        changes = [moment for moment in later if moment.why == "changed"]
        yield from dict.fromkeys(changes[:MAX_CHANGES] + changes[-MAX_CHANGES:])
        if self.share == 0:  # something may have changed in a way that cannot be watched
            yield end

    def _states(self, moments: list[Moment]) -> Iterator[Moment]:
        """A variable at its own last check, and then as each of a few later cells leaves it."""
        if own := self._own_check(moments):
            yield own
            moments = moments[moments.index(own) + 1 :]
        by_cell = list({m.place[0]: m for m in moments if m.why != "reused"}.values())
        yield from dict.fromkeys((by_cell[:MAX_CHANGES] + by_cell[-MAX_CHANGES:])[::-1])

    def _own_check(self, moments: list[Moment]) -> Moment | None:
        """The last that names the question. One of everything comes after the name is reused."""
        call = re.compile(rf"""check\(\s*["']{self.key.name}["']""")
        checks = (m for m in moments[::-1] if m.why == "checked")
        named = (m for m in checks if call.search(m.sitting.paper.code[m.place[0]]))
        return next(filter(self._is_attempt, named), None)

    def finalists(self) -> list[Moment]:
        attempts = [moment for moment in self.tried if self._is_attempt(moment)] or self.tried[:1]
        best = max(self.seen(moment).score for moment in attempts)
        leading = [moment for moment in attempts if self.seen(moment).score == best]
        written = [moment for moment in leading if moment.why in ("checked", "defined")]
        others = [moment for moment in leading if moment not in written]
        # A change to what an answer reads counts only if the answer then works.
        return written + others[-1:] if best else written or others[:1]

    def mark_at(self, moment: Moment) -> Mark:
        seen = self.seen(moment)
        if seen.status == "not attempted":
            mark = replace(seen)
        else:
            mark = self.key.mark(moment.sitting.opened(moment), moment.sitting.secret(moment))
        if not moment.quotable:
            mark.details = [detail for detail in mark.details if detail[0] not in QUOTED]
            # The cause quotes the student's lines and values.
            if self.key.is_scored or (self.key.is_code and not mark.mistake):
                mark.cause = mark.cause_name and f"{mark.cause_name.capitalize()}."
        return mark

    def settle(self) -> tuple[Moment, Mark]:
        marks = {moment: self.mark_at(moment) for moment in self.finalists()}
        is_full = any(mark.score >= self.key.points for mark in marks.values())
        if self.is_blind or not is_full:
            # A change to what it reads cannot better full marks, and may cost a replay.
            self.tried += (m for m in self._untried if not is_full or m.why != "changed")
            marks = {m: marks.get(m) or self.mark_at(m) for m in self.finalists()}

        def merit(moment: Moment) -> tuple[float, bool, bool]:
            raised = any("error" in outcome for outcome in outcomes_in(moment.opened))
            return marks[moment].score, moment.why == "defined", not raised

        best = max(marks, key=merit)
        if self.is_blind:
            self.doubt = self._taken_back(best, marks[best])
        return best, marks[best]

    def _taken_back(self, best: Moment, mark: Mark) -> str:
        """Without a verdict to go by, two answers would be two guesses. Or a name was reused."""
        if self.is_variable and (own := self._own_check(self.tried)):
            if self.mark_at(own).score >= mark.score:
                return ""
            return f"`{self.key.answer}` changes after its check, and then earns more."
        later = [
            moment
            for moment in self.tried
            if moment.why in ("checked", "defined")
            and moment.place > best.place
            and self._is_attempt(moment)
        ]
        if best.why == "end" or all(self.mark_at(moment).score >= mark.score for moment in later):
            return ""
        return f"Cell {later[-1].place[0]} sets `{self.key.answer}` again, and that earns less."
