"""Other Jupyters: the lowest JupyterLab, and a hub's read-only install with Notebook 7."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from check_decks import open_live
from environments import ROOT, new_environment, run, uv
from jupyterlab_driver import (
    drag_with_mouse,
    jupyterlab,
    needs_chromium,
    open_notebook,
    run_notebook,
    served,
)
from papers import save
from playwright.sync_api import expect

from coursekit.wheels import build_wheel

pytestmark = needs_chromium

LESSON = "notebooks/01_introduction.ipynb"
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
SETTING = "@jupyterlab/apputils-extension:kernels-settings"
OVERRIDES = "share/jupyter/lab/settings/overrides"
THREAD = """import threading
from coursekit.widgets import Explorer, controls
explorer = Explorer("Threads", {"size": controls.int_slider("Size", 5, 1, 9)})
explorer.start(lambda size: f"Size {size} on {threading.current_thread().name}.")"""


def expect_a_live_lecture(page):
    deck = open_live(page)
    number = deck.evaluate("slides.findIndex((slide) => slide.querySelector('.explorer')) + 1")
    page.keyboard.type(f"{number}\n")
    explorer = page.locator(".coursekit-live .coursekit-explorer:visible")
    expect(explorer).to_contain_text("Threshold 0:")
    expect(explorer.locator("[data-pointer=ready]")).to_be_attached()
    drag_with_mouse(explorer.locator("img"), (0.5, 0.25), (-0.05, 0.25))
    expect(explorer).to_contain_text("Threshold −2:")


def expect_callbacks_on_the_main_thread(notebook):
    expect(notebook.locator("[data-pointer=ready]")).to_be_attached()
    notebook.locator(".noUi-handle").press("ArrowRight")
    expect(notebook.locator(".coursekit-explorer")).to_contain_text("Size 6 on")
    assert "Size 6 on MainThread." in notebook.locator(".coursekit-explorer").inner_text()


class TestLowestJupyterLab:
    @pytest.fixture(scope="class")
    @classmethod
    def python(cls, wheel, tmp_path_factory):
        project = (ROOT / "pyproject.toml").read_text("utf-8")
        lowest = re.search(r'"jupyterlab>=([\d.]+)', project)[1]
        python = new_environment(tmp_path_factory.mktemp("lowest"))
        uv("pip", "install", "--python", python, wheel, f"jupyterlab=={lowest}")
        return python

    def test_a_lesson_is_live_and_shows_its_pictures_when_opened_again(self, python, tmp_path):
        with jupyterlab("lab", tmp_path / "course", home=tmp_path, python=python) as page:
            lesson = run_notebook(page, LESSON)
            expect(lesson.locator(".coursekit-explorer img:visible")).to_have_count(2)
            expect(lesson.locator(".coursekit-saved:visible")).to_have_count(0)
            explorer = lesson.locator(".coursekit-explorer").first
            before = explorer.locator("img").get_attribute("src")
            explorer.locator(".noUi-handle").first.press("ArrowRight")
            expect(explorer.locator("img")).not_to_have_attribute("src", before)
            page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        assert "widget-view" in (tmp_path / "course" / LESSON).read_text("utf-8")
        with jupyterlab("lab", tmp_path / "course", home=tmp_path, python=python) as page:
            lesson = open_notebook(page, LESSON)
            cells = lesson.locator(".jp-CodeCell", has_text="A saved picture.")
            expect(cells).to_have_count(2)
            for cell in cells.all():
                expect(cell.locator("img:visible")).to_have_count(1)
                expect(cell).not_to_contain_text(re.compile("widget|model"), use_inner_text=True)

    def test_a_lecture_is_live(self, python, tmp_path):
        lecture = ("lecture", "07", "--folder", tmp_path / "course")
        with jupyterlab(*lecture, home=tmp_path, height=720, python=python) as page:
            expect_a_live_lecture(page)


def runs_as_nobody(python):
    try:
        new_enough = [python, "-c", "import sys; assert sys.version_info >= (3, 11)"]
        return subprocess.run(new_enough, capture_output=True, **NOBODY).returncode == 0
    except OSError:
        return False


class TestSharedInstall:
    """Root installs, as a hub's administrator does, and `nobody` studies. Its JupyterLab is the
    last that would run callbacks on another thread."""

    @pytest.fixture(scope="class")
    @classmethod
    def hub(cls, wheel):
        pythons = [Path(sys.executable).resolve(), "/usr/bin/python3"]
        if not (python := next(filter(runs_as_nobody, pythons), None)):
            pytest.skip("needs root, and a Python that another user may run")
        with tempfile.TemporaryDirectory() as name:  # pytest's own folders are private
            Path(name).chmod(0o755)
            python = new_environment(Path(name) / "env", python)
            uv("pip", "install", "--python", python, wheel, "notebook==7.6.*", "ipykernel>=7")
            yield python.parents[1]

    @pytest.fixture(scope="class")
    @classmethod
    def student(cls, hub):
        """How their processes start."""
        home = hub.with_name("student-01")
        for folder in (home, home / "config", home / "config" / "lab"):
            folder.mkdir()
            os.chown(folder, NOBODY["user"], NOBODY["group"])
        variables = {"HOME": str(home), "PATH": f"{hub / 'bin'}:{os.defpath}", "LANG": "C.UTF-8"}
        variables |= {"PYTHONPYCACHEPREFIX": str(home / ".bytecode"), "OMP_NUM_THREADS": "1"}
        student = {"cwd": home, "env": variables, **NOBODY}
        assert subprocess.run(["test", "-w", hub / "lib"], **student).returncode == 1
        run(hub / "bin" / "coursekit", "init", "course", **student)
        save(home / "course" / "thread.ipynb", [("code", THREAD)])
        return student

    def test_lab_with_a_lesson_a_check_and_the_progress_table(self, hub, student):
        home, python = student["cwd"], hub / "bin" / "python"
        answer = "def f_beta(y, scores, threshold, beta):\n    return 0.5"
        cells = ["from autograder import start\ncheck, *_ = start('07_rare_classes')", answer]
        cells += ["check('q2')"]
        save(home / "course/exercises/mine.ipynb", [("code", cell) for cell in cells])
        with jupyterlab("lab", home=home, python=python, **student) as page:
            lesson = run_notebook(page, LESSON)
            expect(lesson.locator(".coursekit-explorer img:visible")).to_have_count(2)
            page.evaluate("jupyterapp.commands.execute('docmanager:save')")
            assignment = run_notebook(page, "exercises/mine.ipynb")
            expect(assignment.locator(".check-card")).to_be_visible()
            contents = run_notebook(page, "notebooks/00_start_here.ipynb")
            expect(contents).to_contain_text("checked questions solved")
            expect(page.locator("[data-mime-type$='jupyter.stderr']")).to_have_count(0)
        assert "widget-view" in (home / "course" / LESSON).read_text("utf-8")
        assert "q2" in (home / "course/exercises/.progress/07_rare_classes.json").read_text()

    def test_a_lecture_is_live(self, hub, student):
        python = hub / "bin" / "python"
        with jupyterlab("lecture", "07", home=student["cwd"], python=python, **student) as page:
            expect_a_live_lecture(page)

    def test_notebook_7_started_without_coursekit(self, hub, student):
        start = [hub / "bin" / "jupyter-notebook", "--expose-app-in-browser"]
        with served(start, student["cwd"], "notebooks/course/thread.ipynb", **student) as page:
            kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            page.wait_for_function(f"{kernel}?.status === 'idle'")
            page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
            expect_callbacks_on_the_main_thread(page)
            expect(page.locator(".jp-OutputArea img:visible")).to_have_count(1)

    def test_a_plain_jupyter_lab(self, hub, student):
        start = [hub / "bin" / "jupyter-lab", "--expose-app-in-browser"]
        with served(start, student["cwd"], "lab/workspaces/plain", **student) as page:
            page.wait_for_function("window.jupyterapp?.shell.currentWidget")
            expect_callbacks_on_the_main_thread(run_notebook(page, "course/thread.ipynb"))

    def test_lab_needs_no_file_beside_jupyterlab_and_keeps_other_overrides(self, hub, student):
        """As when coursekit is installed for one user, and JupyterLab for all."""
        (hub / f"{OVERRIDES}.d" / "coursekit.json").unlink()
        (hub / f"{OVERRIDES}.json").write_text(json.dumps({SETTING: {"showStatusBarItem": False}}))
        python = hub / "bin" / "python"
        with jupyterlab("lab", home=student["cwd"], python=python, **student) as page:
            expect_callbacks_on_the_main_thread(run_notebook(page, "thread.ipynb"))
            setting = page.evaluate("id => jupyterapp.serviceManager.settings.fetch(id)", SETTING)
            assert setting["schema"]["properties"]["showStatusBarItem"]["default"] is False


def test_the_students_wheel_carries_the_setting_too(tmp_path):
    name, data = build_wheel({})
    (tmp_path / name).write_bytes(data)
    uv(
        "pip",
        "install",
        "--no-deps",
        "--prefix",
        tmp_path,
        "--python",
        sys.executable,
        tmp_path / name,
    )
    overrides = json.loads((tmp_path / f"{OVERRIDES}.d" / "coursekit.json").read_text())
    assert overrides == {SETTING: {"commsOverSubshells": "disabled"}}
