"""The decks in Chromium: as stills, and presented in JupyterLab."""

import re

import pypdfium2
import pytest
from check_decks import SCREEN, faults, open_live, open_stills
from jupyterlab_driver import chromium, jupyterlab, needs_chromium
from playwright.sync_api import expect

from coursekit.course import LECTURES, assignment_names

pytestmark = needs_chromium

SCRIPT = r"""# Seven
@notes 2
Begin.
## Two steps
$$a = b$$
@step
then this
@notes 1.5
Say that $b = a$.
## The last
"""


class TestStills:
    @pytest.fixture(scope="class")
    @classmethod
    def browser(cls):
        with chromium() as browser:
            yield browser

    @pytest.fixture
    def page(self, browser):
        with browser.new_context(viewport=SCREEN, offline=True) as context:
            yield context.new_page()

    def opened(self, page, folder, script):
        (path := folder / "07_rare_classes.md").write_text(script)
        return open_stills(page, path, folder)

    @pytest.mark.parametrize("name", assignment_names())
    def test_every_slide_fits_and_nothing_is_fetched(self, page, tmp_path, name):
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        assert faults(open_stills(page, LECTURES / f"{name}.md", tmp_path)) == []
        assert len(requests) == 1

    def test_the_check_finds_what_does_not_fit(self, page, tmp_path):
        bodies = [
            "one line\n\n" * 12,
            "$$" + "x + " * 40 + "x$$",
            "```\n" + "x" * 120 + "\n```",
            "|" + "wide|" * 16 + "\n|" + "-|" * 16,
            r"$\nosuch$",
            r"\frac12",
        ]
        script = "".join(f"## Slide\n{body}\n" for body in ["fine", *bodies])
        assert faults(self.opened(page, tmp_path, script)) == [
            *(f"slide {number}: overflows" for number in (2, 3, 4, 5)),
            r"slide 6: Undefined control sequence \nosuch",
            "slide 7: has raw TeX",
        ]

    def test_keys_step_through_it_and_the_notes_follow(self, page, tmp_path):
        assert faults(self.opened(page, tmp_path, SCRIPT)) == []
        with page.expect_popup() as popup:
            page.keyboard.press("n")
        notes, second = popup.value.locator("body"), page.get_by_text("then this")
        page.keyboard.press("PageDown")
        expect(page.get_by_text("Two steps")).to_be_visible()
        expect(second).to_be_hidden()
        expect(notes).to_contain_text("Planned for minute 2 of 4")
        expect(notes.locator("mjx-container > svg")).to_be_visible()
        notes.press("Space")
        expect(second).to_be_visible()
        page.keyboard.type("3\n")
        page.reload()
        expect(page.get_by_text("The last")).to_be_visible()
        page.keyboard.press("ArrowLeft")
        expect(second).to_be_visible()

    def test_it_prints_a_page_for_each_slide(self, page, tmp_path):
        faults(self.opened(page, tmp_path, SCRIPT))
        pages = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
        assert len(pages) == 3 and "then this" in pages[1].get_textpage().get_text_bounded()


def test_a_lecture_opens_as_slides_whose_explorers_are_live(tmp_path):
    with jupyterlab(
        "lecture", "7", "--folder", tmp_path / "course", home=tmp_path, height=720
    ) as page:
        deck = open_live(page)
        title = deck.locator(".current h2")
        expect(title).to_have_text("7. Rare classes")
        number = deck.evaluate("slides.findIndex((slide) => slide.querySelector('.explorer')) + 1")
        page.keyboard.type(f"{number}\n")
        explorer = page.locator(".coursekit-live .coursekit-explorer:visible")
        expect(explorer).to_contain_text("Threshold 0:")
        box = explorer.bounding_box()
        assert box["height"] > 500 and box["y"] + box["height"] <= 720

        picture = explorer.locator("img").bounding_box()
        page.mouse.move(picture["x"] + picture["width"] / 2, picture["y"] + picture["height"] / 4)
        page.mouse.down()
        page.mouse.move(0, 200, steps=4)
        page.mouse.up()
        expect(explorer).to_contain_text("Threshold −2:")
        explorer.locator(".noUi-handle").press("ArrowRight")
        expect(explorer).to_contain_text("Threshold −1.")
        page.keyboard.press("PageDown")
        expect(title).to_contain_text("Answer")
        expect(explorer).to_have_count(0)

        page.keyboard.press("Escape")
        expect(page.locator("#coursekit-deck")).to_be_hidden()
        page.get_by_role("button", name="Back to the slides").click()
        page.keyboard.press("ArrowLeft")
        expect(explorer).to_contain_text("Threshold −1.")
        expect(page).to_have_url(re.compile(f"#{number}$"))
        page.reload()
        open_live(page)
        expect(explorer).to_contain_text("Threshold 0:")
