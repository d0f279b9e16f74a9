"""Notebooks for the grader's tests, made by editing the solution of tests/data/quiz.py."""

import contextlib
import csv
import errno
import io
import json
import subprocess
import sys
import textwrap
import uuid
import zipfile
from functools import cache, lru_cache
from pathlib import Path

from autograder import GraderError
from autograder.keys.base import Setting
from autograder.release import notebook_text
from autograder.seeds import Edition
from autograder.source import load_source
from autograder.submission import Notebook
from coursekit.course import SOURCES

QUIZ = Path(__file__).parent / "data" / "quiz.py"
FULL = {"q1": 3, "q2": 2, "q3": 1, "q4": 1, "q5": 2}
SIGNATURES = {
    "rms": "rms(x)",
    "centre": "centre(x)",
    "predict": "predict(X_train, y_train, X_test)",
}


@cache
def quiz():
    return load_source(QUIZ)


@lru_cache(maxsize=4)  # a source keeps its data and its models
def shipped(name):
    return load_source(SOURCES / f"{name}.py")


def compiled(question, **namespace):
    """The key of a question that stands in no source."""
    opened = {"code": set(), "grader": set()}
    return question.compile(
        Setting("q1", "Title", question.points, 1, Edition(), namespace, [], opened, set())
    )


def paper(scratch=None, solved=None, **answers):
    """The solved cells, with a scratch cell after the setup and the named answers replaced."""
    cells = list(solved or quiz().solved)
    for name, text in answers.items():
        if name == "written":
            cells[-1] = ("markdown", f"**Your answer to q6**\n\n{text}")
            continue
        start = f"def {name}(" if name in SIGNATURES else f"{name} = "
        index = next(n for n, cell in enumerate(cells) if cell[0] == "code" and start in cell[1])
        body = (
            f"def {SIGNATURES[name]}:\n{textwrap.indent(text, '    ')}"
            if name in SIGNATURES
            else start + text
        )
        cells[index] = ("code", body)
    if scratch:
        cells.insert(5, ("code", scratch))
    return cells


def after(cells, start, *texts):
    """With code cells added after the one that has this text."""
    index = next(n for n, (_, text) in enumerate(cells) if start in text) + 1
    return cells[:index] + [("code", text) for text in texts] + cells[index:]


def unchecked(cells):
    return [cell for cell in cells if not cell[1].startswith("check(")]


def scores_of(examination):
    """As in grades.csv: a held score is no score."""
    return {name: None if mark.held else mark.score for name, mark in examination.marks.items()}


def with_outputs(cells, outputs):
    """A notebook in which each cell that has one of these texts saved that output."""
    notebook = Notebook(list(cells))
    for number, (_, text) in enumerate(cells, 1):
        notebook.outputs[number] = [output for start, output in outputs.items() if start in text]
    return notebook


def card(text):
    return {"output_type": "display_data", "data": {"text/plain": [text]}, "metadata": {}}


def edited_quiz(folder, *changes, name="quiz.py"):
    """A copy of the source, with each pair of old and new text replaced."""
    text = QUIZ.read_text(encoding="utf-8")
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in text
        text = text.replace(old, new, 1)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook_text(cells), encoding="utf-8")
    return path


def save_zip(path, files):
    """`files` maps names to cells, text or bytes."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, notebook_text(content) if isinstance(content, list) else content)
    return path


def command(*arguments):
    return [sys.executable, "-m", "coursekit.cli", *map(str, arguments)]


def coursekit(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def grades(folder):
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def grade_here(paths, out, source=None, jobs=1):
    """What `coursekit grade` does, in this process."""
    from autograder.classroom import intake
    from autograder.classroom.earlier import Earlier
    from autograder.classroom.gradebook import Gradebook
    from autograder.classroom.grading import ClassRun
    from autograder.classroom.inbox import find_submissions
    from autograder.classroom.publishing import publish
    from autograder.classroom.records import Store

    source, store = source or quiz(), Store(out)
    earlier = Earlier(intake.known_files(store))
    submissions, _ = find_submissions(paths, source.assignment, [out], earlier)
    intake.require_fit(store, source, submissions)
    limits = intake.set_assignment(store, source, {})
    intake.receive(store, submissions, source.assignment)
    run = ClassRun(source.assignment, Gradebook(out), limits)
    list(run.run(run.tasks(), jobs))
    publish(out)
    return run


def here(*arguments):
    """Run a command in this process, which is quicker. Returns what it printed."""
    import typer

    from coursekit.cli import app

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        typer.main.get_command(app).main([*map(str, arguments)], standalone_mode=False)
    return printed.getvalue()


def feedback_of(folder, student):
    from autograder.classroom.records import file_stem

    return (folder / "feedback" / f"{file_stem(student)}.html").read_text(encoding="utf-8")


def records_in(folder):
    """Every stored file that is not derived from the others."""
    paths = [
        p for kind in ("results", "marks", "settings", "files") for p in (folder / kind).rglob("*")
    ]
    return {path: path.read_bytes() for path in [*paths, *folder.glob("*.json")] if path.is_file()}


class Seat:
    """A marker at a desk, making the calls that the page does."""

    def __init__(self, folder, marker="marker-1", desk=None, **visitor):
        from autograder.desk.desk import Desk

        self.desk = desk or Desk(folder)
        self.visitor = {"marker": marker, "tab": uuid.uuid4().hex} | visitor
        self.call("start")

    def call(self, method, **given):
        request = {"method": method, "visitor": self.visitor, "with": given}
        reply = json.loads(json.dumps(self.desk.call(request)))
        if "error" in reply:
            raise GraderError(reply["error"])
        if "view" in reply:
            self.around, self.view = reply, reply["view"]
        return reply

    def open(self, name, question="q6", queue=None):
        items = self.call("look", queue=queue or question)["items"]
        (alias,) = [i["alias"] for i in items if (i["name"], i["question"]) == (name, question)]
        self.call("open", queue=queue or question, alias=alias, question=question)
        return self

    def save(self, typed="", ticked=(), comment="", with_twins=False, **more):
        form = {"typed": str(typed), "ticked": list(ticked), "comment": comment} | more
        saved = self.call("save", shown=self.view, form=form, with_twins=with_twins)
        self.desk.scribe.publish()
        return saved

    def next(self):
        place = {key: self.view[key] for key in ("alias", "question")} if self.view else {}
        self.call("next", queue=self.around["queue"], **place)
        return self.view and self.view["name"]


def without_landlock():
    """For `preexec_fn`: the process, and all that it starts, sees a Linux that has none."""
    from autograder.kernel import seccomp as s

    create_ruleset, absent = 444, (s.RETURN, 0, 0, s.FAIL_WITH | errno.ENOSYS)
    test = [(s.LOAD, 0, 0, s.NUMBER), (s.IF_EQUAL, 0, 1, create_ruleset)]
    s.install([*test, absent, (s.RETURN, 0, 0, s.ALLOW)])
