"""Corrections reach a student's copy, and their work never changes."""

import json
import lzma
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest
from papers import FULL, QUIZ, grade_here, grades, paper, save

from autograder import show_progress
from autograder.assignment import Assignment
from autograder.nbval_tests import _assignment_of
from autograder.notebook import Session
from autograder.release import release
from autograder.seeds import Edition
from autograder.source import load_source
from autograder.submission import read_cells
from autograder.versions import record_in
from coursekit.cli import studying
from coursekit.copies import files, record, update_copy, updating
from coursekit.copies.news import NOTES
from coursekit.copies.record import RECORD
from coursekit.course import CONTENTS_PAGE, MATERIAL

LESSON, NEWER = "notebooks/lesson.ipynb", "notebooks/lesson.newer.ipynb"
WORK, CHECKS = "exercises/quiz.ipynb", "exercises/quiz.checks"
CHANGES = {
    "": ("", ""),
    "hint": ("You left out the root.", "Take the root."),
    "wording": ("Why is the median robust?", "Why is a median robust?"),
    "numbers": ("integers(10, 99)", "integers(100, 999)"),
    "options": ('right("The median"', 'right("The mean"', 'wrong("The mean"', 'wrong("The median"'),
    "name": ("def centre(", "def middle(", "    centre,", "    middle,"),
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    @cache
    def source(change="", secret=""):
        text, pairs = QUIZ.read_text("utf-8"), CHANGES[change]
        for old, new in zip(pairs[::2], pairs[1::2]):
            text = text.replace(old, new, 1)
        (path := tmp_path_factory.mktemp("source") / "quiz.py").write_text(text, "utf-8")
        release(loaded := load_source(path, Edition(secret)), path.parent / "out")
        return loaded

    return source


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "course"


@pytest.fixture
def start(tmp_path, copy, source):
    """Install a package, public or a term's, and update the copy from it."""

    def start(text="one", change="", secret="", picture=""):
        shutil.rmtree(material := tmp_path / "material", ignore_errors=True)
        shutil.copytree(source(change, secret).path.parent / "out", material / "exercises")
        if not secret:
            (material / "exercises" / "sources").mkdir()
            shutil.copy(QUIZ, material / "exercises" / "sources")
        save(material / LESSON, [("markdown", text), ("code", "x = 1\nx")])
        edit(material / LESSON, lambda cells: cells[1].update(outputs=[picture]))
        return update_copy(copy, material)

    return start


def edit(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook["cells"])
    path.write_text(json.dumps(notebook, indent=1), "utf-8")
    return path.read_bytes()


def type_id(path):
    return edit(path, lambda cells: cells[2].update(source='student_id = "student-01"'))


def run_and_save(path):
    def run(cells):
        cells[1].update(execution_count=7, outputs=["mine"], id="other")
        cells[0].update(metadata={"jp-MarkdownHeadingCollapsed": False}, attachments={})
        cells.append({"cell_type": "code", "source": [], "outputs": [], "metadata": {}})

    path.write_bytes(edit(path, run).replace(b"\n", b"\r\n"))
    return path.read_bytes()


def text_of(path):
    return read_cells(path.read_bytes())[0][1]


def state(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def names(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def checks_of(notebook):
    """What `check` uses in that notebook, and nbval too."""
    setup = record_in(read_cells(notebook.read_bytes()))
    assignment = Session(str(notebook.parent / "quiz"), {}, setup).assignment
    assert _assignment_of(notebook).fingerprint() == assignment.fingerprint()
    return assignment.fingerprint()


def released(source):
    return Assignment.load(source.path.parent / "out" / "quiz.checks").fingerprint()


def test_a_lesson_that_was_only_run_keeps_its_outputs_until_it_is_corrected(start, copy):
    start()
    run_and_save(copy / LESSON)
    before = state(copy)
    assert start().summary() == f"Copied 0 files to {copy}, and kept the 3 already there."
    assert state(copy) == before
    assert f"Updated 1 files in {copy}: {LESSON}." in start("two").summary()
    assert text_of(copy / LESSON) == "two" and not (copy / NEWER).exists()
    assert LESSON in (copy / NOTES).read_text("utf-8")


@pytest.mark.parametrize(
    "work",
    [
        lambda path: edit(path, lambda cells: cells[1].update(source="x = 2\nx")),
        lambda path: edit(path, lambda cells: cells[1].update(cell_type="raw")),
        lambda path: edit(path, lambda cells: cells.append(cells[1])),
        lambda path: edit(path, lambda cells: cells.pop()),
        lambda path: edit(path, lambda cells: cells.reverse()),
        lambda path: edit(path, lambda cells: cells[0].update(attachments={"a.png": {}})),
        lambda path: path.write_bytes(path.read_bytes()[:50]),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b'{"cells": [1]}'),
        lambda path: path.symlink_to(path.rename(path.parents[2] / "elsewhere.ipynb")),
    ],
)
def test_work_is_kept_and_the_newer_version_goes_beside_it_once(start, copy, work):
    start()
    work(copy / LESSON)
    mine, was_link = (copy / LESSON).read_bytes(), (copy / LESSON).is_symlink()
    assert not start().kept and not (copy / NEWER).exists()
    assert "beside it: lesson.newer.ipynb" in start("two").summary()
    assert text_of(copy / NEWER) == "two"
    before = state(copy)
    assert not start("two").kept and state(copy) == before
    assert ((copy / LESSON).read_bytes(), (copy / LESSON).is_symlink()) == (mine, was_link)


def test_a_newer_version_is_itself_updated_or_kept_or_left_deleted(start, copy):
    start()
    (copy / LESSON).write_text("mine")
    start("two")
    assert start("three").updated == [NEWER]
    mine = edit(copy / NEWER, lambda cells: cells.pop())
    assert "lesson.newer2.ipynb" in start("four").summary()
    assert (copy / NEWER).read_bytes() == mine
    (copy / "notebooks" / "lesson.newer2.ipynb").unlink()
    start("four")
    assert names(copy / "notebooks") == ["00_updates.txt", "lesson.ipynb", "lesson.newer.ipynb"]


def test_a_corrected_picture_arrives_but_is_no_reason_for_a_second_notebook(start, copy):
    start()
    assert start(picture="better").updated == [LESSON]
    (copy / LESSON).write_text("mine")
    assert not start(picture="best").kept and not (copy / NEWER).exists()


@pytest.mark.parametrize("damage", [None, b"", b"[]", b'{"format": 2, "version": 1}', b"\xff"])
def test_without_its_record_a_copy_loses_nothing(start, copy, damage):
    start()
    ran, work = run_and_save(copy / LESSON), type_id(copy / WORK)
    (copy / RECORD).unlink() if damage is None else (copy / RECORD).write_bytes(damage)
    assert not start().kept and (copy / LESSON).read_bytes() == ran
    assert start("two").updated == [LESSON]  # it was known again while it was still current
    (copy / RECORD).unlink()
    start("three")
    assert [text_of(copy / name) for name in (LESSON, NEWER)] == ["two", "three"]
    assert (copy / WORK).read_bytes() == work


def test_a_released_file_is_known_without_a_record(start, copy, tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RELEASED", Path(shutil.copy(record.RELEASED, tmp_path)))
    earlier = record.released_digests()
    start()
    record.record_release(tmp_path / "material")
    assert record.released_digests().keys() - earlier.keys() == {LESSON, WORK, CHECKS}
    run_and_save(copy / LESSON)
    (copy / RECORD).unlink()
    assert start("two", "wording").updated == [WORK, CHECKS, LESSON]


def test_work_on_the_first_release_gets_todays_checks(copy):
    """The file is that release's own, in format 1. Its notebooks have no record of an edition."""
    name = "exercises/15_experimentation"
    (copy / "exercises").mkdir(parents=True)
    shutil.copy(QUIZ.parent / "format_1" / "15_experimentation.checks", copy / "exercises")
    cells = Assignment.load(copy / f"{name}.checks").starter
    assert not record_in(cells)
    work = type_id(save(copy / f"{name}.ipynb", cells))
    assert update_copy(copy).updated == [f"{name}.checks"]
    assert (copy / f"{name}.ipynb").read_bytes() == work
    assert (copy / f"{name}.newer.ipynb").read_bytes() == (MATERIAL / f"{name}.ipynb").read_bytes()


def test_options_that_have_moved_since_format_1_are_noticed(start, copy):
    start()
    stored = json.loads(lzma.decompress((copy / CHECKS).read_bytes()))
    del stored["keys"][3]["options"]
    (copy / CHECKS).write_bytes(old := lzma.compress(json.dumps(stored).encode()))
    edit(copy / WORK, lambda cells: cells[3].update(source=cells[3]["source"][:3]))
    known = record.Record.load(copy)
    known.add(CHECKS, files.content_digest(CHECKS, old))
    known.save(copy)
    start(change="options")
    assert (copy / CHECKS).read_bytes() == old
    assert CHECKS in start(change="hint").updated


def test_corrected_checks_reach_work_that_has_begun(start, copy, source):
    start()
    work = type_id(copy / WORK)
    news = start(change="hint")
    assert news.updated == [CHECKS] and not news.kept
    assert checks_of(copy / WORK) == released(source("hint")) != released(source())
    start(change="wording")
    assert names(copy / "exercises") == ["quiz.checks", "quiz.ipynb", "quiz.newer.ipynb"]
    assert (copy / WORK).read_bytes() == work


@pytest.mark.parametrize("name", ["quiz.ipynb", "my answers.ipynb"])
@pytest.mark.parametrize(
    ("change", "secret"), [("numbers", ""), ("options", ""), ("name", ""), ("", "spring")]
)
def test_checks_that_do_not_fit_leave_each_notebook_its_own(
    start, copy, source, change, secret, name
):
    start()
    mine = (copy / WORK).rename(copy / "exercises" / name)
    type_id(mine)
    (said,) = start(change=change, secret=secret).kept.values()
    assert ("other questions" in said) == (name == "quiz.ipynb" and not secret)
    newer = copy / (WORK if name != "quiz.ipynb" else "exercises/quiz.newer.ipynb")
    (copy / "exercises" / "quiz.newer.checks").unlink()
    start(change=change, secret=secret)
    assert checks_of(mine) == released(source())
    assert checks_of(newer) == released(source(change, secret)) != released(source())


def test_from_the_public_package_through_a_terms_weeks_to_a_grade(
    start, copy, source, tmp_path, monkeypatch
):
    start()
    public = type_id(copy / WORK)
    assert "not your term's edition. Work in quiz.newer.ipynb" in start(secret="spring").summary()
    term, newer = source("", "spring"), copy / "exercises" / "quiz.newer.ipynb"
    assert read_cells(newer.read_bytes()) == term.assignment.starter
    work = save(newer, paper(solved=term.solved)).read_bytes()
    assert start(change="hint", secret="spring").updated == ["exercises/quiz.newer.checks"]
    assert checks_of(newer) == released(source("hint", "spring"))
    assert ((copy / WORK).read_bytes(), newer.read_bytes()) == (public, work)

    monkeypatch.delenv("AUTOGRADER_SILENT", raising=False)
    namespace = {"rms": lambda x: (sum(v * v for v in x) / len(x)) ** 0.5}
    Session(str(newer.parent / "quiz"), namespace, record_in(term.solved)).check("q1")
    assert repr(show_progress(newer.parent)) == "1 of 5 checked questions solved"

    handed_in = tmp_path / "download" / "student-01"
    handed_in.mkdir(parents=True)
    shutil.copy(newer, handed_in)
    grade_here([handed_in.parent], tmp_path / "graded", source("hint", "spring"))
    row = grades(tmp_path / "graded")["student-01"]
    assert {name: float(row[name]) for name in FULL} == FULL


def test_an_untouched_sample_becomes_the_terms_whichever_version_built_it(
    start, copy, source, monkeypatch
):
    start()
    monkeypatch.setattr(updating, "__version__", "0.0.1")
    assert start(secret="spring").updated == [WORK, CHECKS]
    assert checks_of(copy / WORK) == released(source("", "spring"))


@pytest.mark.parametrize(("change", "secret"), [("", "spring"), ("hint", ""), ("numbers", "")])
def test_an_instructors_handout_over_the_sample_is_kept(start, copy, source, change, secret):
    start()
    shutil.copytree(
        source(change, secret).path.parent / "out", copy / "exercises", dirs_exist_ok=True
    )
    before = state(copy / "exercises")
    start(change="wording")
    assert before.items() <= state(copy / "exercises").items()
    assert checks_of(copy / WORK) == released(source(change, secret))
    assert (copy / "exercises" / "quiz.newer.ipynb").exists() == (not secret)


def test_a_terms_corrected_checks_reach_a_handout_that_was_downloaded(start, copy, source):
    shutil.copytree(source("", "spring").path.parent / "out", copy / "exercises")
    before = state(copy / "exercises")
    start(change="hint", secret="spring")
    assert before.items() <= state(copy / "exercises").items()
    assert checks_of(copy / WORK) == released(source("hint", "spring"))


@pytest.mark.parametrize("back", ["version", "week", "public"])
def test_an_earlier_install_replaces_nothing_and_says_so(start, copy, monkeypatch, back):
    secret = "" if back == "version" else "spring"
    start("one", secret=secret)
    start("two", "wording", secret)
    before = state(copy / "notebooks") | state(copy / "exercises")
    with monkeypatch.context() as patch:
        if back == "version":
            patch.setattr(updating, "__version__", "0.1.9")
        news = start("one", secret=secret) if back == "week" else start("unseen")
    assert "nothing in it was replaced" in news.summary()
    assert state(copy / "notebooks") | state(copy / "exercises") == before
    assert start("one", "hint", secret).updated == [WORK, CHECKS, LESSON]  # a correction undone


def test_a_file_that_cannot_be_written_is_named_and_tried_again(start, copy, monkeypatch):
    start()
    rename = Path.replace

    def refuse(draft, path):
        if path == copy / WORK:
            raise PermissionError(13, "Permission denied")
        return rename(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refuse)
        news = start("two", "numbers")
    assert f"Could not write {WORK}: Permission denied." in news.summary()
    assert news.updated == [LESSON] and not list(copy.rglob("*.part"))
    assert Assignment.load(copy / CHECKS).starter == read_cells((copy / WORK).read_bytes())
    assert start("two", "numbers").updated == [WORK, CHECKS]


def test_what_is_saved_during_an_update_is_kept(start, copy, monkeypatch):
    start()
    monkeypatch.setattr(os, "fsync", lambda _: (copy / LESSON).write_text("just saved"))
    assert LESSON in start("two").failed[0]
    assert (copy / LESSON).read_text() == "just saved"


def test_starts_at_once_give_what_one_would(start, copy, tmp_path):
    start("two", "numbers")
    later = (tmp_path / "material").rename(tmp_path / "later")
    for path in later.rglob("*.*"):
        path.chmod(0o444)
    for _ in range(5):
        shutil.rmtree(copy)
        start()
        work, together = type_id(copy / WORK), threading.Barrier(4)
        with ThreadPoolExecutor(4) as pool:
            runs = [
                pool.submit(lambda b: (b.wait(), update_copy(copy, later)), together)
                for _ in range(4)
            ]
        assert not [line for run in runs for line in run.result()[1].failed]
        assert names(copy / "exercises") == [
            f"quiz{part}{suffix}" for part in ("", ".newer") for suffix in (".checks", ".ipynb")
        ]
        assert (copy / WORK).read_bytes() == work and text_of(copy / LESSON) == "two"
        assert all(path.stat().st_mode & 0o200 for path in copy.rglob("*"))


def test_lab_opens_the_notes_once_and_opens_despite_a_failure(start, copy, tmp_path, monkeypatch):
    start("two")
    material, opened = (tmp_path / "material").rename(tmp_path / "later"), []
    shutil.rmtree(copy)
    start()
    (copy / LESSON).write_text("mine")
    monkeypatch.setattr(studying, "update_copy", lambda folder: update_copy(folder, material))
    monkeypatch.setattr(studying, "open_jupyterlab", lambda _, address, __: opened.append(address))
    studying.lab([str(copy)])
    shutil.rmtree(copy / "exercises")
    (copy / "exercises").write_text("in the way")
    studying.lab([str(copy)])
    save(material / CONTENTS_PAGE, [])
    studying.lab([str(copy)])
    assert opened == [f"/lab/tree/{NOTES}", "/lab", f"/lab/tree/{CONTENTS_PAGE}"]
