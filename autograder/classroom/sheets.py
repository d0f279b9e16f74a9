"""CSV sheets that people have saved, read so that they can be written back as they were."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from autograder.errors import GraderError

MAX_SHEET_BYTES = 20 * 1024**2
SEPARATORS = ",;\t|"


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]
    header: int  # titles or empty rows may stand above it
    separator: str
    encoding: str
    newline: str

    @property
    def names(self) -> list[str]:
        return self.rows[self.header]

    def find(self, name: str) -> int | None:
        found = [index for index, cell in enumerate(self.names) if plain(cell) == plain(name)]
        if len(found) > 1:
            raise GraderError(f"{self.path} has {len(found)} columns named {name!r}; keep one")
        return found[0] if found else None

    def column(self, name: str, advice: str = "") -> int:
        index = self.find(name)
        if index is None:
            raise _no_column(self.path, name, self.names, advice)
        return index

    def body(self) -> list[tuple[int, list[str]]]:
        """Each row below the header that is not empty, with its row number."""
        rows = list(enumerate(self.rows, 1))[self.header + 1 :]
        return [(number, row) for number, row in rows if any(map(plain, row)) and row != self.names]

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        for row in self.rows:
            if row[:1] == ["sep="]:  # Excel's hint must stay unquoted
                text.write(f"sep={self.separator}{self.newline}")
            else:
                csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerow(
                    row
                )
        return text.getvalue().encode(self.encoding)


def read_sheet(path: Path, wanted: Sequence[str], advice: str = "") -> Sheet:
    """The sheet whose header is the first row with one of the wanted names."""
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise GraderError(
            f"{path} is over the limit of {MAX_SHEET_BYTES // 1024**2} MB for a sheet"
        )
    data = path.read_bytes()
    decoded = charset_normalizer.from_bytes(data).best()
    if decoded is None or data.startswith(b"PK"):
        raise GraderError(f"{path} is not a CSV file; save it from the spreadsheet as CSV")
    text = str(decoded)
    encoding = "utf-8-sig" if decoded.bom and decoded.encoding == "utf_8" else decoded.encoding
    widest: list[str] = []
    for separator in SEPARATORS:
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
        except csv.Error:
            continue
        for index, row in enumerate(rows[:30]):
            widest = max(widest, row, key=len)
            if len(row) > 1 and {*map(plain, row)} & {*map(plain, wanted)}:
                return Sheet(
                    path, rows, index, separator, encoding, "\r\n" if "\r\n" in text else "\n"
                )
    if not widest:
        raise GraderError(f"{path} is empty, or has a quotation mark that is never closed")
    if len(widest) == 1:
        raise GraderError(f"{path} has only one column")
    raise _no_column(path, wanted[0], widest, advice)


def cell(row: Sequence[str], index: int | None) -> str:
    return row[index].strip() if index is not None and index < len(row) else ""


def plain(text: str) -> str:
    """Text without differences of case, width, spacing or invisible marks."""
    visible = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return " ".join("".join(visible).casefold().split())


def plain_id(text: str) -> str:
    """An id, undoing what a spreadsheet does to one that looks like a number."""
    text = plain(text).removeprefix("'").removeprefix("=").strip('"')
    if number := re.fullmatch(r"(\d+|\d{1,3}(?:[,. '’]\d{3})+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1]).lstrip("0") or "0"
    return text


def as_text(text: str) -> str:
    """Stop a spreadsheet from running a cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _no_column(path: Path, name: str, names: Sequence[str], advice: str) -> GraderError:
    shown = ", ".join(repr(name[:40]) for name in names[:14])
    return GraderError(f"{path} has no column {name!r}, only {shown}{advice and '; ' + advice}")
