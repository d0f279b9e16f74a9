"""What students call in an assignment: `check`, `my_numbers`, `practice_data`, `raw_data`."""

import linecache
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from autograder import colab
from autograder.answers import collect, typed_id
from autograder.assignment import Assignment
from autograder.cards import Page, card, checked
from autograder.edition import LEAD, checks_file, tag_in
from autograder.errors import GraderError
from autograder.keys import Key, WrittenKey
from autograder.keys.forms import normal_id
from autograder.pages import render
from autograder.portable import unpack
from autograder.raw import read_table
from autograder.storage import read_record, write_record
from autograder.submission import Notebook, Unreadable, read_notebook
from autograder.values import decode
from autograder.versions import checks_for, fits, record_in

SILENT = "AUTOGRADER_SILENT"  # set where marks come from outside, and check cells would repeat work
PROGRESS_FOLDER = ".progress"
NOT_FOUND = "This notebook's file was not found. Save it, restart the kernel and try again."
OUT_OF_DATE = (
    "The questions have changed since you downloaded this notebook. "
    "Download it again from the course's site, and copy your answers over."
)
NOT_SHOWN = (
    "Colab did not let `check` read this notebook, so your answer cannot be shown here. Your "
    "marker will get all that you put under “Your answer to {}”, with its outputs and pasted "
    "pictures. To hand in, choose File, Download, Download .ipynb."
)


class Grader(NamedTuple):
    checks: str  # the file, whatever name the notebook knows the assignment by
    check: Callable[[str | None], None]


in_grader: Grader | None = None  # set inside a grading kernel


class Numbers(dict[str, Any]):
    """A student's own numbers for one question."""

    def __init__(self, question: str, numbers: dict[str, Any]) -> None:
        super().__init__(numbers)
        self.question = question

    def _repr_html_(self) -> str:
        plain = {k: v.tolist() if hasattr(v, "tolist") else v for k, v in self.items()}
        return render("numbers.html", numbers=plain, question=self.question)


class Session:
    latest: "Session | None" = None
    delivered_to = Path()  # by a published notebook's setup cell, before any change of folder
    on_the_site: Assignment | None = None  # as that cell found it

    def __init__(self, name: str, namespace: dict[str, Any], setup: str = "") -> None:
        paths = [checks_file(folder, name, tag_in(setup)) for folder in (self.delivered_to, Path())]
        path = Path(in_grader.checks) if in_grader else next(filter(Path.exists, paths), paths[-1])
        path = path if in_grader else checks_for(path, [("code", setup)])
        self.name, self.path = Path(name).name, path.resolve()
        self.namespace, self.setup = namespace, setup
        self._loaded: Assignment | None = None
        self._modified = 0
        typed_id(namespace)  # so that it is remembered

    @property
    def assignment(self) -> Assignment:
        """Read again once a corrected file has arrived."""
        modified = self._modified
        with suppress(OSError):
            modified = 0 if in_grader else self.path.stat().st_mtime_ns
        if not self._loaded or modified != self._modified:
            self._loaded, self._modified = self._load(), modified
        return self._loaded

    def _load(self) -> Assignment:
        assignment = Assignment.load(self.path)
        if LEAD in self.setup and tag_in(self.setup) != assignment.edition and not in_grader:
            raise GraderError(
                f"{self.path.name} is from another edition than this notebook, and has other data. "
                "Put your instructor's notebook and checks file together in a folder of their own"
            )
        return assignment

    def is_out_of_date(self) -> bool:
        latest, record = self.on_the_site, record_in([("code", self.setup)])
        if not (latest and latest.name == self.name and record):
            return False
        return record != record_in(latest.starter) and not fits(record, latest)

    def check(self, name: str | None = None) -> None:
        """Show how an answer fares, or with no name all of them. It never stops the notebook."""
        if in_grader:
            return in_grader.check(name)
        if os.environ.get(SILENT):
            with suppress(GraderError):  # later cells may use what its tests define
                if name and getattr(key := self._key(name), "in_place", False):
                    collect(key.open_request() or {}, self.namespace)
            return
        from IPython.display import display

        try:
            keys = [self._key(name)] if name else self.assignment.automatic
        except GraderError as error:
            display(Page(render("notice.html", text=str(error)), str(error)))
            return
        for key in keys:
            display(self._preview(key) if isinstance(key, WrittenKey) else self._card(key))

    def my_numbers(self, name: str) -> Numbers:
        """The numbers that your id gives for a question, as a dict."""
        student_id = typed_id(self.namespace)
        given = self._key(name, lambda key: key.given_numbers("")).given_numbers(student_id)
        return Numbers(name, decode(given) if normal_id(student_id) else {})

    def practice_data(self, name: str) -> Any:
        """The arguments with which `check` calls your function in a challenge."""
        args, kwargs = unpack(self._key(name, lambda key: key.given_data()).given_data())
        values = (*args, *kwargs.values())
        return values if len(values) > 1 else values[0]

    def _key(self, name: str, fits: Callable[[Key], Any] = bool) -> Key:
        keys = {key.name: key for key in self.assignment.with_practice().keys if fits(key)}
        if name not in keys:
            raise GraderError(f"There is no {name!r} here; use one of {', '.join(keys)}")
        return keys[name]

    def _card(self, key: Key) -> Page:
        mark = checked(key, self.namespace)
        record = self.path.parent / PROGRESS_FOLDER / f"{self.path.stem}.json"
        with suppress(OSError, GraderError):  # a read-only folder must not stop a check
            if self.namespace.get(key.answer) is not None:  # which a restart would undo
                write_record(record, read_record(record) | {key.name: mark.status})
        return card(key, mark)

    def _preview(self, key: WrittenKey) -> Page:
        """A written answer as its marker will get it, from the notebook as it was last saved."""
        from autograder.written import find_answers, to_html

        saved, source = self._in_colab() if colab.is_running() else self._on_disk()
        if not saved:
            text = NOT_SHOWN.format(key.name) if colab.is_running() else NOT_FOUND
            return Page(render("notice.html", text=text), f"{key.name}: written. {text}")
        answer = find_answers(saved, self.assignment).answers[key.name]
        message = (
            f"Your marker will get this, from {source}."
            if answer.text
            else f"There is no answer in {source}. Write it, save, and run this again."
        )
        html = to_html(answer, lambda name: (self.path.parent / name).read_bytes())
        page = render("preview.html", key=key, message=message, answer=html)
        return Page(page, f"{key.name}: written. {message}\n{answer.text}".strip())

    def _on_disk(self) -> tuple[Notebook | None, str]:
        # JupyterLab and VS Code say which file the kernel serves. It may have been renamed since.
        told = [self.namespace.get(name) for name in ("__session__", "__vsc_ipynb_file__")]
        names = [Path(str(name)).name for name in told if name] + [f"{self.name}.ipynb"]
        path = next(filter(Path.is_file, (self.path.parent / name for name in names)), None)
        with suppress(OSError, Unreadable):
            if path:
                return read_notebook(path.read_bytes()), f"`{path.name}` as it was last saved"
        return None, ""

    def _in_colab(self) -> tuple[Notebook | None, str]:
        with suppress(Unreadable):
            return read_notebook(colab.open_notebook()), "this notebook as it is now"
        return None, ""


def start(name: str) -> tuple[Callable[..., None], Callable[[str], Numbers], Callable[[str], Any]]:
    """`check`, `my_numbers` and `practice_data` for the notebook that calls this."""
    caller = sys._getframe(1)
    cell = linecache.getlines(caller.f_code.co_filename)
    setup = "".join(line for line in cell if line.startswith(LEAD))
    session = Session.latest = Session(name, caller.f_globals, setup)
    if session.is_out_of_date():
        print(OUT_OF_DATE)
    return session.check, session.my_numbers, session.practice_data


def raw_data(name: str, **options: Any) -> Any:
    """A new copy of one of the assignment's tables. `options` go to `pandas.read_csv`."""
    caller = sys._getframe(1).f_globals
    if caller.get("__name__") == "__source__":
        return read_table(caller.get("RAW_DATA", {}), name, options)
    if not Session.latest:
        raise GraderError("Run the cell with `start(…)`, near the top, before this one")
    return read_table(Session.latest.assignment.tables, name, options)


def _last_used(folder: Path) -> list[Path]:
    """One checks file for each assignment: NAME.checks, or a NAME.VERSION.checks beside it."""

    def used(path: Path) -> tuple[float, float]:
        record = folder / PROGRESS_FOLDER / f"{path.stem}.json"
        return record.stat().st_mtime if record.exists() else 0, path.stat().st_mtime

    found: dict[str, list[Path]] = {}
    for path in sorted(filter(Path.is_file, folder.glob("*.checks"))):
        first = path.with_suffix("").with_suffix(".checks")
        found.setdefault(first.name if first.exists() else path.name, []).append(path)
    return [max(paths, key=used) for paths in found.values()]


def show_progress(folder: str | Path) -> Page:
    """The outcome of the latest check of each question, for every assignment in a folder."""
    rows, verdicts = [], []
    for path in _last_used(Path(folder)):
        assignment = Assignment.load(path)
        latest = read_record(path.parent / PROGRESS_FOLDER / f"{path.stem}.json")
        statuses = {key.name: latest.get(key.name, "not attempted") for key in assignment.automatic}
        rows.append({"title": assignment.title, "statuses": statuses})
        judged = (k for k in assignment.automatic if k.is_checked and not assignment.is_sealed(k))
        verdicts += [statuses[key.name] for key in judged]
    if not rows:
        raise GraderError(f"There are no assignments in {folder}")
    summary = f"{verdicts.count('solved')} of {len(verdicts)} checked questions solved"
    return Page(render("progress.html", rows=rows, summary=summary), summary)
