"""CSV sheets that people have saved, read so that they can be written back as they were."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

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
    has_bom: bool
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

    def id_at(self, number: int, column: int | None) -> str:
        """The id in a row, without the marks that keep it text in a spreadsheet."""
        text = cell(self.rows[number - 1], column)
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
            raise GraderError(
                f"{self.path}, row {number}: a spreadsheet has rounded the id {text}; "
                "export the sheet again"
            )
        return re.sub(r'^(?:[\'#]|="(.*)"$)', r"\1", text).strip()

    def body(self) -> list[tuple[int, list[str]]]:
        """Each row below the header that is not empty, with its row number."""
        rows = list(enumerate(self.rows, 1))[self.header + 1 :]
        return [(number, row) for number, row in rows if any(map(plain, row)) and row != self.names]

    def to_bytes(self, columns: Sequence[int]) -> bytes:
        """These columns, from the header down: no course system takes a title above it."""
        text = io.StringIO("\ufeff" * self.has_bom)
        text.seek(0, io.SEEK_END)
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.newline)
        rows = [self.names, *(row for _, row in self.body())]
        writer.writerows(filter(any, ([r[n] if n < len(r) else "" for n in columns] for r in rows)))
        return text.getvalue().encode(self.encoding)


class Text(NamedTuple):
    text: str
    encoding: str
    has_bom: bool


def read_text(path: Path) -> Text:
    from bs4 import UnicodeDammit  # which is slow to import

    if path.stat().st_size > MAX_SHEET_BYTES:
        raise GraderError(f"{path} is over the limit of {MAX_SHEET_BYTES // 1024**2} MB")
    data = path.read_bytes()
    decoded = UnicodeDammit(data, user_encodings=["utf-8"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if "\0" in text or data.startswith((b"PK\3\4", b"\xd0\xcf\x11")):
        how = "as plain text" if path.suffix == ".toml" else "from the spreadsheet as CSV"
        raise GraderError(f"{path} is not text; save it {how}, in UTF-8")
    return Text(text, encoding, bool(decoded.detector.sniffed_encoding))


def read_sheet(
    path: Path, wanted: Sequence[str], advice: str = "", one_column_will_do: bool = False
) -> Sheet:
    """The sheet whose header is the first row with one of the wanted names."""
    text, encoding, has_bom = read_text(path)
    newline = "\r\n" if "\r\n" in text else "\n"
    widest: list[str] = []
    for separator in SEPARATORS:
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
        except csv.Error:
            continue
        for index, row in enumerate(rows[:30]):
            widest = max(widest, row, key=len)
            if {*map(plain, row)} & {*map(plain, wanted)} and (len(row) > 1 or one_column_will_do):
                return Sheet(path, rows, index, separator, encoding, has_bom, newline)
    if not widest:
        raise GraderError(f"{path} is empty, or has a quotation mark that is never closed")
    if len(widest) == 1 and not one_column_will_do:
        raise GraderError(f"{path} has only one column")
    raise _no_column(path, wanted[0], widest, advice)


def cell(row: Sequence[str], index: int | None) -> str:
    return row[index].strip() if index is not None and index < len(row) else ""


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Text without differences of case, width, spacing or invisible marks."""
    visible = (c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return " ".join("".join(visible).casefold().split())


@lru_cache(maxsize=20_000)
def plain_id(text: str) -> str:
    """An id, undoing what a spreadsheet does to one that looks like a number."""
    text = plain(text).lstrip("'#=").strip('"')
    if number := re.fullmatch(r"(\d+|\d{1,3}(?:[,. '’]\d{3})+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1]).lstrip("0") or "0"
    return text


def as_text(text: str) -> str:
    """Stop a spreadsheet from running a cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def to_csv(rows: Iterable[Sequence[str | float | None]]) -> str:
    """A sheet of our own, in which text stays text and None is blank."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [as_text(v) if isinstance(v, str) else "" if v is None else f"{v:g}" for v in row]
        for row in rows
    )
    return text.getvalue()


def _no_column(path: Path, name: str, names: Sequence[str], advice: str) -> GraderError:
    shown = ", ".join(repr(name[:40]) for name in names[:14])
    return GraderError(f"{path} has no column {name!r}, only {shown}{advice and '; ' + advice}")
