"""The course on the versions that Google Colab has. Colab itself is not run."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from environments import COLAB, installed, run
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyterlab_driver import drag_with_mouse, needs_chromium, served
from nbclient import NotebookClient
from papers import save, shipped
from playwright.sync_api import expect

from autograder.release import notebook_text
from coursekit.course import LESSONS, assignment_names
from coursekit.widgets import catalog

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# Displays an explorer, and moves its controls until one of them changes the picture.
MOVE = """
from explorer_checks import extremes
from coursekit.widgets import catalog

def move(name):
    explorer = catalog()[name]()
    display(explorer)
    before = explorer.picture.value
    for control in explorer.controls.values():
        for value in extremes(control):
            control.value = value
            if explorer.picture.value != before:
                return
    raise AssertionError(f"No control of {name} changes its picture")
"""


@pytest.fixture(scope="module")
def installation(colab_python, wheel):
    python = colab_python()
    before = installed(python)
    run(python, "-m", "pip", "install", "--no-compile", wheel)  # which is told of no pins
    run(python, "-m", "ipykernel", "install", "--sys-prefix")  # by its full path
    return python, before


@pytest.fixture(scope="module")
def python(installation):
    return installation[0]


@pytest.fixture(scope="module")
def course(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    run(python.with_name("coursekit"), "init", folder)
    return folder


@pytest.fixture(scope="module")
def start(python, pytestconfig):
    """Starts a notebook, two at a time. Its future gives the outputs, if none is a warning."""
    kernels = KernelSpecManager(kernel_dirs=[str(python.parents[1] / "share/jupyter/kernels")])
    variables = {"AUTOGRADER_SILENT": "", "PYTHONPATH": str(pytestconfig.rootpath / "tests")}

    def outputs_of(text, folder):
        notebook = nbformat.reads(text, as_version=4)
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=kernels)
        assert manager.kernel_spec.argv[0] == str(python)
        client = NotebookClient(notebook, manager, store_widget_state=False)
        client.execute(cwd=folder, env=os.environ | variables, cleanup_kc=True)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert [output.text for output in outputs if output.get("name") == "stderr"] == []
        return outputs

    with ThreadPoolExecutor(2) as pool:
        yield lambda text, folder: pool.submit(outputs_of, text, str(folder))
        pool.shutdown(cancel_futures=True)


def cells_text(*sources):
    return notebook_text([("code", source) for source in sources])


def shown(outputs, kind):
    return [output.data[kind] for output in outputs if kind in output.get("data", {})]


def test_installing_replaces_nothing(installation):
    python, before = installation
    after = installed(python)
    assert (before["ipython"], before["ipywidgets"]) == ("7.34.0", "7.7.1")
    assert {name: after.get(name) for name in before} == before
    # Colab has more than this environment was given, and pip would have kept those.
    assert (after.keys() - before.keys()) & COLAB.keys() == set()
    assert "jupyterlab" in after


@needs_chromium
def test_an_explorer_on_ipywidgets_7_in_the_classic_notebook(python, tmp_path):
    cell = "from coursekit.widgets.rare_classes import threshold_explorer\nthreshold_explorer()"
    save(tmp_path / "one.ipynb", [("code", cell)])
    server = [python, "-m", "notebook", "--allow-root", f"--notebook-dir={tmp_path}"]
    with served(server, tmp_path, "notebooks/one.ipynb", token_of="NotebookApp") as page:
        kernel = "window.Jupyter?.notebook?.kernel"
        page.wait_for_function(f"{kernel}?.info_reply?.status && {kernel}.widget_manager")
        # The front end drops any widget that is shown before it has asked the kernel for them all.
        page.evaluate(f"{kernel}.widget_manager._loadFromKernel()")
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        explorer = page.locator(".coursekit-explorer")
        readout, handle = explorer.locator(".widget-readout"), explorer.locator(".ui-slider-handle")
        expect(explorer.locator("[data-pointer=ready]")).to_be_attached()
        expect(page.locator(".coursekit-saved")).to_be_attached()
        expect(explorer).to_contain_text("Threshold 0:")

        drag_with_mouse(explorer.locator("img"), (0.5, 0.25), (-0.05, 0.25))
        expect(explorer).to_contain_text("Threshold −2.5:")
        expect(readout).to_have_text(re.compile(r"^[-−]2\.50$"))

        drag_with_mouse(handle, (0.5, 0.5), (5, 0.5))
        expect(explorer).not_to_contain_text("Threshold −2.5:")

        readout.fill("0.5")
        readout.press("Enter")
        expect(explorer).to_contain_text("Threshold 0.5:")
        readout.fill("many")
        readout.press("Enter")
        expect(explorer.get_by_role("alert")).to_contain_text("not “many”")

        page.screenshot(path=tmp_path / "classic.png")
        expect(page.locator(".output img:visible")).to_have_count(1)
        expect(page.locator(".output")).not_to_contain_text("saved picture", use_inner_text=True)


def test_every_explorer_is_displayed_and_follows_a_control(start, course):
    calls = [f"move({name!r})" for name in catalog()]
    halves = [start(cells_text(MOVE, *calls[n::2]), course) for n in (0, 1)]
    assert sum(len(shown(half.result(), WIDGET_VIEW)) for half in halves) == len(calls)


def test_check_passes_the_solved_assignments(start, course):
    runs = {}
    for name in assignment_names():
        source = shipped(name)
        solved = start(notebook_text(source.solved), course / "exercises")
        runs[name] = solved, {key.name for key in source.assignment.automatic if key.is_checked}
    for name, (solved, questions) in runs.items():
        cards = "\n".join(shown(solved.result(), "text/plain"))
        assert set(re.findall(r"(?m)^(\w+): solved", cards)) >= questions != set(), (name, cards)


def test_check_finds_a_slip_in_the_students_own_code(start, course):
    cells = [
        (kind, text.replace(">= threshold", "> threshold"))
        for kind, text in shipped("07_rare_classes").solved
    ]
    outputs = start(notebook_text(cells), course / "exercises").result()
    assert "  cause: " in "\n".join(shown(outputs, "text/plain"))


def test_every_lesson_runs_without_a_warning(start, course):
    lessons = sorted(course.glob("notebooks/*.ipynb"))
    assert len(lessons) == len(list(LESSONS.glob("*.ipynb")))
    runs = {lesson.stem: start(lesson.read_text("utf-8"), lesson.parent) for lesson in lessons}
    assert {name: each.exception() for name, each in runs.items() if each.exception()} == {}
    assert all(shown(runs[name].result(), WIDGET_VIEW) for name in assignment_names())
