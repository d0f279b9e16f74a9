"""The students' wheel, and the cell with which a published notebook works alone."""

import io
import re
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from papers import QUIZ, quiz

from autograder import GraderError, start
from autograder.assignment import Assignment
from autograder.notebook import SILENT, Session
from autograder.release import notebook_text
from autograder.source_cells import is_source
from autograder.versions import record_of
from coursekit.course import HANDOUTS, LESSONS
from coursekit.fetching import SAMPLE_CHECKS
from coursekit.standalone import with_setup
from coursekit.wheels import build_wheel

URL = "https://example.edu/course"


def test_the_wheel_has_the_material_and_the_licences_and_no_source():
    name, data = build_wheel({"notebooks/a.ipynb": b"{}"})
    assert build_wheel({"notebooks/a.ipynb": b"{}"}) == (name, data)
    assert build_wheel({"notebooks/a.ipynb": b"{ }"})[0] != name
    wheel, version = zipfile.ZipFile(io.BytesIO(data)), name.split("-")[1]
    names, about = wheel.namelist(), f"coursekit-{version}.dist-info"
    assert [n for n in names if "/material/" in n] == ["coursekit/material/notebooks/a.ipynb"]
    assert f"\nVersion: {version}\n" in wheel.read(f"{about}/METADATA").decode()
    for licence in ("LICENSE", "docs/datasets.md", "coursekit/datasets/data/MOVIELENS_NOTICE.txt"):
        assert wheel.read(f"{about}/licenses/{licence}")
    assert not [n for n in names if is_source(wheel.read(n))]
    root = Path(SAMPLE_CHECKS).parents[1]
    modules = [
        path for package in ("autograder", "coursekit") for path in root.glob(f"{package}/**/*.py")
    ]
    assert {path.relative_to(root).as_posix() for path in modules} - set(names) == set()


@pytest.mark.parametrize(
    "material",
    [{"exercises/a.txt": QUIZ.read_bytes()}, {"exercises/sources/a": b""}, {"../a": b""}],
)
def test_the_wheel_refuses_a_source_and_a_path_outside_it(material):
    with pytest.raises(GraderError, match=re.escape(*material)):
        build_wheel(material)


def test_lesson_1s_sample_is_the_assignments_question():
    """To mend: Assignment(whole.name, whole.title, whole.keys[:1], []).save(sample)."""
    whole = Assignment.load(HANDOUTS / "01_introduction.checks")
    sample = Assignment.load(Path(SAMPLE_CHECKS))
    assert [key.record() for key in sample.keys] == [whole.keys[0].record()]


def test_links_lead_to_the_site():
    text = "[a](b.ipynb#C) [d](../exercises/e.ipynb) `[f](g.ipynb)` [h](https://i.org/j.ipynb)"
    lesson = new_notebook(cells=[new_markdown_cell(text)])
    assert with_setup(lesson, "notebooks/x.ipynb", f"{URL}/").cells[1].source == (
        f"[a]({URL}/notebooks/b.html#C) [d]({URL}/exercises/e.ipynb) "
        "`[f](g.ipynb)` [h](https://i.org/j.ipynb)"
    )
    assert [cell.source for cell in lesson.cells] == [text]


@pytest.mark.parametrize("path", sorted(LESSONS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_published_lesson_needs_no_other_file(path):
    lesson = with_setup(nbformat.read(path, 4), f"notebooks/{path.name}", URL)
    assert not [c.source for c in lesson.cells if re.search(r'"\.\./|\]\([\w./]+\.ipynb', c.source)]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch, capsys):
    """`publish` puts checks on it, and `set_up` runs a notebook's cell in an empty folder."""
    checks = tmp_path / "site" / "exercises" / "quiz.checks"
    checks.parent.mkdir(parents=True)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.delenv("AUTOGRADER_SILENT", raising=False)
    monkeypatch.setattr("subprocess.run", None)  # this is a full install, which pip must not touch
    for name in ("latest", "delivered_to", "on_the_site"):
        monkeypatch.setattr(Session, name, getattr(Session, name))
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path / "site"))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def set_up(assignment):
        notebook = nbformat.reads(notebook_text(assignment.starter), 4)
        url = f"http://127.0.0.1:{server.server_port}"
        exec(with_setup(notebook, "exercises/quiz.ipynb", url).cells[0].source, {})
        return capsys.readouterr().out

    def close():
        server.shutdown()
        server.server_close()

    publish = lambda assignment: checks.write_bytes(assignment.to_bytes(0))  # noqa: E731
    yield SimpleNamespace(checks=checks, publish=publish, set_up=set_up, close=close)
    close()


def handout(**changes):
    assignment = replace(quiz().assignment.released(), **changes)
    assignment.starter = [("code", opening(assignment))]
    return Assignment.from_bytes(assignment.to_bytes(0), Path())


def opening(assignment):
    return f'from autograder import start\nstart("quiz")\n{record_of(assignment)}'


def session_of(assignment):
    return Session("quiz", {}, record_of(assignment))


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_a_correction_arrives_and_a_changed_file_stays(site):
    site.publish(first := handout(files={"a.csv": b"1", "b.csv": b"1"}))
    assert site.set_up(first) == site.set_up(first) == "Ready.\n"
    session = session_of(first)
    assert session.assignment == first
    Path("b.csv").write_text("mine")
    site.publish(second := replace(first, title="Mended", files={"a.csv": b"2", "b.csv": b"2"}))
    said = site.set_up(first)
    assert "corrected" in said and "b.csv differs" in said and session.assignment == second
    assert folder() == {"quiz.checks": second.to_bytes(0), "a.csv": b"2", "b.csv": b"mine"}


@pytest.mark.parametrize(
    "theirs", [handout().to_bytes(0), b"a student's own"], ids=["public", "own"]
)
def test_another_file_of_that_name_stays(site, theirs):
    Path("quiz.checks").write_bytes(theirs)
    for title in ("First", "Mended"):
        site.publish(ours := handout(edition="abc123", title=title))
        site.set_up(ours)
        assert folder() == {"quiz.checks": theirs, "quiz.abc123.checks": ours.to_bytes(0)}
        assert session_of(ours).assignment == ours


def test_checks_with_other_questions_go_beside_the_first(site, monkeypatch, capsys):
    site.publish(first := handout())
    site.set_up(first)
    site.publish(second := handout(keys=first.keys[1:]))
    for assignment in (first, second):
        site.set_up(assignment)
        assert session_of(assignment).assignment == assignment and len(folder()) == 2
        lines = opening(assignment).splitlines(True)
        monkeypatch.setattr("linecache.getlines", lambda *name, lines=lines: lines)
        start("quiz")
        assert ("Download it again" in capsys.readouterr().out) == (assignment is first)


def test_it_does_nothing_while_nbval_marks(site, monkeypatch):
    site.publish(assignment := handout())
    monkeypatch.setenv(SILENT, "1")
    assert (site.set_up(assignment), folder()) == ("", {})


def test_the_checks_are_found_after_a_change_of_folder(site, monkeypatch):
    site.publish(assignment := handout())
    site.set_up(assignment)
    monkeypatch.chdir("..")
    assert session_of(assignment).assignment == assignment


@pytest.mark.parametrize(
    ("accident", "cause"),
    [
        (lambda site: site.close(), "Could not fetch http://127.0.0.1"),
        (lambda site: site.checks.unlink(), "not found"),
        (lambda site: site.checks.write_text("<html>Log in to this network"), "damaged"),
        (lambda site: site.publish(handout(edition="abc123")), "another edition"),
    ],
)
def test_without_the_site_it_carries_on_or_says_why(site, accident, cause):
    site.publish(assignment := handout(files={"a.csv": b"1"}))
    site.set_up(assignment)
    before = folder()
    accident(site)
    Path("a.csv").unlink()
    assert re.search(f"{cause}.*Carrying on.*\nReady", site.set_up(assignment))
    assert folder() == before
    Path("quiz.checks").unlink()
    with pytest.raises(GraderError, match=f"{cause}.*has no quiz.checks"):
        site.set_up(assignment)
