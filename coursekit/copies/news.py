"""What an update did, in a few lines for the terminal and in full for a file."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from coursekit.copies.files import read, write

NOTES = "notebooks/00_updates.txt"  # beside the contents page
SHOWN = 4


@dataclass
class News:
    folder: Path
    total: int
    copied: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)  # a sentence for a notebook and its checks
    failed: list[str] = field(default_factory=list)
    is_downgrade: bool = False
    is_noted: bool = False

    def summary(self) -> str:
        lines = []
        if self.copied or not (self.updated or self.kept or self.failed or self.is_downgrade):
            others = self.total - len(self.copied)
            is_all = others and not (self.updated or self.failed)
            rest = f", and kept the {others} already there." if is_all else "."
            lines.append(f"Copied {len(self.copied)} files to {self.folder}{rest}")
        if self.updated:
            named = f": {', '.join(self.updated)}" if len(self.updated) <= SHOWN else ""
            lines.append(f"Updated {len(self.updated)} files in {self.folder}{named}.")
        for sentences in (list(self.kept.values()), self.failed):
            lines += sentences[:SHOWN]
            if len(sentences) > SHOWN:
                lines.append(f"There are {len(sentences) - SHOWN} more like these.")
        if self.is_noted:
            lines.append(f"The whole list is in {self.folder / NOTES}.")
        if self.is_downgrade:
            lines.append(
                f"{self.folder} was updated by a later coursekit, or by your term's, so nothing in "
                "it was replaced. Install that one again, or name another folder for this one."
            )
        return "\n".join(lines)

    def note(self) -> None:
        """JupyterLab's log soon scrolls the summary away. Earlier notes stay, further down."""
        if not (self.updated or self.kept):
            return
        lines = [f"The course was updated on {datetime.now():%Y-%m-%d at %H:%M}.", ""]
        lines += [*self.kept.values(), *self.failed]
        lines += [f"Updated {name}." for name in self.updated]
        path, text = self.folder / NOTES, "\n".join([*lines, "", ""]).encode()
        while not self.is_noted:
            earlier = read(path)
            try:
                write(path, text + (earlier or b""), earlier)
                self.is_noted = True
            except OSError:
                if read(path) == earlier:  # or else another start has added its own
                    raise
