"""The course, and the marking desk, in real JupyterLab."""

import re
import shutil

import pytest
from jupyterlab_driver import chromium, drag, jupyterlab, marking_desk, needs_chromium, run_notebook
from papers import QUIZ, grade_here, grades, paper, quiz, save
from playwright.sync_api import expect

from autograder.classroom.publishing import publish
from autograder.release import release
from coursekit.copies import update_copy
from coursekit.course import LESSONS

pytestmark = needs_chromium


class TestCourse:
    @pytest.fixture(scope="class")
    @classmethod
    def folder(cls, tmp_path_factory):
        return tmp_path_factory.mktemp("lab")

    @pytest.fixture(scope="class")
    @classmethod
    def page(cls, folder):
        with jupyterlab("lab", folder / "course", home=folder) as page:
            yield page

    def test_lab_opens_the_contents_page(self, page):
        expect(page.locator(".jp-NotebookPanel h1")).to_contain_text("Predictive analytics")

    def test_a_lesson_runs_and_its_threshold_follows_the_slider_and_the_pointer(self, page):
        lesson = run_notebook(page, "notebooks/07_rare_classes.ipynb")
        explorer = lesson.locator(
            ".coursekit-explorer", has_text="Where to put the threshold"
        ).first
        picture, readout = explorer.locator("img"), explorer.locator(".widget-readout")
        expect(readout).to_have_text(re.compile(r"^0\.0+$"))
        before = picture.get_attribute("src")
        explorer.locator(".noUi-handle").press("ArrowRight")
        expect(picture).not_to_have_attribute("src", before)
        expect(lesson.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

        expect(explorer.locator("[data-pointer=ready]")).to_be_attached()
        low = float(explorer.locator(".noUi-handle").get_attribute("aria-valuemin"))
        drag(picture, (0.5, 0.25), (-0.2, 0.25))
        expect(explorer.locator(".noUi-handle")).to_have_attribute("aria-valuenow", f"{low:.1f}")
        expect(picture).to_have_attribute(
            "alt", re.compile(f"Threshold {low:g}:".replace("-", "−"))
        )
        assert float(readout.inner_text().replace("−", "-")) == low

    def test_a_click_picks_a_cell_of_the_grid(self, page, folder):
        cell = "from coursekit.widgets.support_vector_machines import *\nsvm_grid_explorer()"
        save(folder / "course" / "grid.ipynb", [("code", cell)])
        explorer = run_notebook(page, "grid.ipynb").locator(".coursekit-explorer")
        expect(explorer.locator("[data-pointer=ready]")).to_be_attached()
        top_left = (0.09, 0.1)
        drag(explorer.locator("img"), top_left, top_left, steps=0)
        expect(explorer).to_contain_text("C = 256, γ = 1/128:")
        expect(explorer.locator(".widget-readout")).to_have_text(["256", "1/128"])

    @pytest.mark.parametrize(
        "chapter, name, start",
        [
            ("support_vector_machines", "svm_explorer", "of 50 points"),
            ("linear_regression", "local_fit_explorer", "of the 133 points"),
        ],
    )
    def test_a_click_adds_a_point_and_a_drag_moves_it(self, page, folder, chapter, name, start):
        cell = f"from coursekit.widgets.{chapter} import {name}\n{name}()"
        save(folder / "course" / f"{name}.ipynb", [("code", cell)])
        explorer = run_notebook(page, f"{name}.ipynb").locator(".coursekit-explorer")
        picture = explorer.locator("img")
        expect(explorer.locator("[data-pointer=ready]")).to_be_attached()
        expect(explorer).to_contain_text(start)
        empty_spot = (0.12, 0.12)
        one_more = re.sub(r"\d+", lambda count: str(int(count[0]) + 1), start)
        drag(picture, empty_spot, empty_spot, steps=0)
        expect(explorer).to_contain_text(one_more)
        added = picture.get_attribute("alt")
        drag(picture, empty_spot, (0.3, 0.4))
        expect(picture).not_to_have_attribute("alt", added)
        expect(explorer).to_contain_text(one_more)

    def test_points_can_be_added_and_the_controls_work_without_the_sensor(self, page, folder):
        cells = [
            "from coursekit.widgets import Explorer, controls\n"
            "def build():\n"
            "    explorer = Explorer('Dots', {'size': controls.int_slider('Size', 5, 1, 9)})\n"
            "    axes = explorer.figure.add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(0, 10))\n"
            "    trail = []\n"
            "    explorer.on_pointer(axes, trail.append)\n"
            "    ends = lambda: [(round(p.x), round(p.y)) for p in trail if p.phase != 'move']\n"
            "    return explorer.start(lambda size: f'Size {size}, ends {ends()}')\n"
            "build()",
            "from coursekit.widgets.engine.sensor import Sensor\n"
            "Sensor._esm = 'throw new Error(\"blocked\")'\n"
            "build()",
        ]
        save(folder / "course" / "dots.ipynb", [("code", cell) for cell in cells])
        explorers = run_notebook(page, "dots.ipynb").locator(".coursekit-explorer")
        expect(explorers.first.locator("[data-pointer=ready]")).to_be_attached()
        drag(explorers.first.locator("img"), (0.2, 0.1), (0.7, 0.6))
        expect(explorers.first).to_contain_text("ends [(2, 9), (7, 4)]")
        explorers.last.locator(".noUi-handle").press("ArrowRight")
        expect(explorers.last).to_contain_text("Size 6, ends []")

    def test_a_blank_assignment_runs_to_its_end(self, page):
        assignment = run_notebook(page, "exercises/07_rare_classes.ipynb")
        checks = assignment.locator(".jp-CodeCell", has_text=re.compile(r'check\("q\d+"\)'))
        expect(checks.last.locator(".check-card")).to_contain_text("not attempted")

    def test_a_notebook_that_was_only_run_and_saved_gets_its_correction(self, page, folder):
        name, course = "notebooks/refresher.ipynb", folder / "course"
        given = (course / name).read_bytes()
        cells = run_notebook(page, name).locator(".jp-Cell")
        count = cells.count()
        for command in ("expand-all-headings", "show-all-cell-code"):
            page.evaluate(f"jupyterapp.commands.execute('notebook:{command}').then(() => 0)")
        cells.last.locator(".jp-InputPrompt").click()
        page.keyboard.press("Shift+Enter")
        expect(cells).to_have_count(count + 1)
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        assert (course / name).read_bytes() != given

        corrected = shutil.copytree(LESSONS, folder / "later" / "notebooks").parent
        save(corrected / name, [("markdown", "Corrected")])
        assert update_copy(course, corrected).updated == [name]


def test_the_desk_opens_in_the_notebook_of_a_format_1_folder(tmp_path):
    out = shutil.copytree(QUIZ.parent / "format_1" / "graded", tmp_path / "out")
    save(
        out / "mark.ipynb",
        [("code", 'from autograder.classroom.marking import Marker\n\nMarker(".")')],
    )
    with jupyterlab("lab", out, home=tmp_path) as page:
        desk = run_notebook(page, "mark.ipynb").frame_locator("iframe")
        desk.get_by_title("student-01").click()
        expect(desk.get_by_label("Comment", exact=True)).to_have_value("Give an example.")
        desk.get_by_label("Mark", exact=True).fill("3")
        desk.get_by_role("button", name="Save and next").click()
        expect(desk.get_by_role("status")).to_have_text("Saved 3 for student-01.")
        page.screenshot(path=tmp_path / "marking.png")
    assert publish(out)[0].score == 8.1  # a day late


ANSWER = r"""**Your answer to q6**

### Q1: why
With $\tilde{x} = x_{(n+1)/2}$ only the order counts, while
$$\begin{aligned} \bar{x} &= \frac{1}{n}\sum_{i=1}^n x_i \\ &\to \infty \end{aligned}$$

| List | Mean | Median |
|---|---|---|
| 1, 2, 900 | 301 | 2 |"""
PLOT = "import matplotlib.pyplot as plt\nplt.figure(figsize=(4, 1.5))\nplt.boxplot([1, 2, 3, 9]);"


def test_a_written_answer_from_the_students_screen_to_the_markers(tmp_path):
    def expect_it_whole(answer):
        expect(answer.locator("math mfrac")).to_be_visible()
        expect(answer.get_by_role("cell", name="301")).to_be_visible()
        expect(answer.locator("img")).not_to_have_js_property("naturalWidth", 0)

    folder = tmp_path / "course"
    release(quiz(), folder)
    cells = [*paper()[:-1], ("markdown", ANSWER), ("code", PLOT), ("code", "np = 3")]
    save(folder / "student-01.ipynb", [*cells, ("code", 'check("q6")')])
    with jupyterlab("lab", folder, home=tmp_path) as page:
        panel = run_notebook(page, "student-01.ipynb")
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        panel.locator(".jp-CodeCell", has_text='check("q6")').locator(".cm-content").click()
        page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
        expect_it_whole(panel.locator(".written-answer"))
        panel.locator(".written-answer").scroll_into_view_if_needed()
        page.screenshot(path=tmp_path / "student.png")
    grade_here([folder / "student-01.ipynb"], tmp_path / "out")
    assert grades(tmp_path / "out")["student-01"]["auto_score"] == "9"
    with chromium() as browser, marking_desk(browser, tmp_path / "out") as page:
        expect_it_whole(page.locator(".written-answer"))
        page.goto((tmp_path / "out" / "feedback" / "student-01.html").as_uri())
        expect_it_whole(page.locator(".written-answer"))
