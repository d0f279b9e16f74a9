"""What every explorer does in real JupyterLab, whatever it draws."""

import io
import re

import numpy as np
import pytest
from jupyterlab_driver import jupyterlab, needs_chromium, open_notebook, run_notebook
from papers import save
from PIL import Image
from playwright.sync_api import expect

pytestmark = needs_chromium

DOTS = """from coursekit.widgets import Explorer, controls
explorer = Explorer("Dots", {
    "size": controls.step_slider("Size", [("1/2", 0.5), ("1", 1), ("8", 8)], 8),
    "share": controls.slider("Share", 0.5, 0, 1, 0.01, ".0%"),
    "cost": controls.number("Cost", 5, 0, 100),
}, height=7)
axes = explorer.figure.add_axes((0, 0, 1, 1), xlim=(0, 108), ylim=(0, 84))
photograph = explorer.figure.add_axes((0, 0.8, 0.2, 0.2))
explorer.photographs.append(photograph)
trail = []
explorer.on_pointer(axes, trail.append)
ends = lambda: [(round(p.x), round(p.y)) for p in trail if p.phase != "move"]
explorer.start(lambda size, share, cost: f"Size {size}, share {share}, cost {cost}, ends {ends()}")"""


def run(page, command, **arguments):
    page.evaluate(
        "([name, given]) => jupyterapp.commands.execute(name, given)", [command, arguments]
    )


def test_a_lesson_that_was_run_and_saved_shows_its_pictures_the_next_day(tmp_path):
    def expect_saved_pictures(lesson):
        notes = lesson.get_by_text("A saved picture. To make it live").filter(visible=True)
        expect(notes).to_have_count(2)
        cells = lesson.locator(".jp-CodeCell", has=page.get_by_text("A saved picture."))
        for cell in cells.all():
            expect(cell.locator("img:visible")).to_have_count(1)
            expect(cell).not_to_contain_text(re.compile("widget|model"), use_inner_text=True)

    course, path = tmp_path / "course", "notebooks/01_introduction.ipynb"
    with jupyterlab("lab", course, home=tmp_path) as page:
        expect_saved_pictures(open_notebook(page, path))
        lesson = run_notebook(page, path)
        expect(lesson.locator(".coursekit-explorer img:visible")).to_have_count(2)
        expect(lesson.locator(".coursekit-saved:visible")).to_have_count(0)
        run(page, "docmanager:save")
    assert "widget-view" in (course / path).read_text("utf-8")
    (course / "sent.ipynb").write_text((course / path).read_text("utf-8").replace("bank", "Bank"))
    with jupyterlab("lab", course, home=tmp_path) as page:
        lesson = open_notebook(page, path)
        expect(lesson.get_by_text("model not found")).to_have_count(2)
        expect_saved_pictures(lesson)
        expect_saved_pictures(open_notebook(page, "sent.ipynb"))  # which is not trusted


class TestExplorer:
    @pytest.fixture(scope="class")
    @classmethod
    def page(cls, tmp_path_factory):
        home = tmp_path_factory.mktemp("explorer")
        (home / "course").mkdir()
        save(home / "course" / "dots.ipynb", [("code", DOTS)])
        with jupyterlab("lab", home / "course", home=home, height=720) as page:
            yield page

    @pytest.fixture
    def explorer(self, page):
        explorer = run_notebook(page, "dots.ipynb").locator(".coursekit-explorer")
        expect(explorer.locator("[data-pointer=ready]")).to_be_attached()
        return explorer

    def test_a_tall_one_fits_the_window(self, page, explorer):
        room = page.locator(".jp-Notebook:visible").bounding_box()["height"]
        expect(explorer.locator("img")).not_to_have_js_property("offsetHeight", 7 * 96)
        assert explorer.bounding_box()["height"] <= room
        picture = explorer.locator("img").bounding_box()
        assert picture["width"] / picture["height"] == pytest.approx(9 / 7, rel=0.01)

    def test_typed_numbers_are_taken_or_refused_aloud(self, explorer):
        def enter(field, text):
            field.fill(text)
            field.press("Enter")

        size, share = explorer.locator(".widget-readout").all()
        enter(size, "1")
        enter(share, "5")
        expect(explorer).to_contain_text("Size 1, share 0.05, cost 5.0")
        expect(explorer.locator(".widget-readout")).to_have_text(["1", "5%"])
        for text, shown in [("", "nothing"), ("101", "“101”")]:
            enter(explorer.get_by_label("Cost"), text)
            expect(explorer.get_by_role("alert")).to_contain_text(f"from 0 to 100, not {shown}.")
            expect(explorer.get_by_label("Cost")).to_have_value("5")
        enter(explorer.get_by_label("Cost"), "7.5")
        expect(explorer).to_contain_text("cost 7.5")
        expect(explorer.get_by_role("alert")).to_have_count(0)

    def test_the_keyboard_alone_clicks_and_drags(self, page, explorer):
        explorer.get_by_label("Cost").focus()
        for key in ["Tab", "ArrowRight", "Enter", "ArrowUp", "Space", "ArrowLeft", "ArrowLeft"]:
            page.keyboard.press(key)
        page.keyboard.press("Space")
        expect(explorer).to_contain_text("ends [(55, 42), (55, 42), (55, 43), (53, 43)]")

    def test_it_follows_the_dark_theme_except_in_a_photograph(self, page, explorer):
        run(page, "apputils:change-theme", theme="JupyterLab Dark")
        expect(explorer.locator("img")).to_have_css("filter", re.compile("invert"))
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        shot = Image.open(io.BytesIO(explorer.locator("img").screenshot())).convert("L")
        grey = np.array(shot.resize((10, 10), Image.Resampling.NEAREST))
        assert grey[5, 5] < 30 and grey[0, 0] > 220

    def test_it_says_when_the_kernel_is_busy_and_when_it_is_gone(self, page, explorer):
        kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        stage = explorer.locator(".coursekit-stage").element_handle()
        says = "([stage, words]) => getComputedStyle(stage, '::after').content.includes(words)"
        page.evaluate(f"void {kernel}.requestExecute({{code: 'import time; time.sleep(600)'}})")
        explorer.locator(".noUi-handle").first.press("ArrowLeft")
        page.wait_for_function(says, arg=[stage, "Waiting for the kernel"])
        page.evaluate(f"{kernel}.interrupt()")
        page.wait_for_function(says, arg=[stage, "none"])
        page.evaluate(f"{kernel}.restart()")
        explorer.locator(".noUi-handle").first.press("ArrowRight")
        page.wait_for_function(says, arg=[stage, "Not live: the kernel was restarted"])
