"""Why an answer is wrong. See docs/diagnosis.md. Keys import this, so it imports nothing."""

from dataclasses import dataclass

is_wanted = True  # False in a process that tries edits, and needs only their verdicts


@dataclass(frozen=True)
class Cause:
    name: str  # a few fixed words, by which the class report counts; never the student's own
    text: str  # what the card says

    def fields(self) -> dict[str, str]:
        """As the fields of a mark."""
        return {"cause": self.text, "cause_name": self.name}
