"""List the slides that overflow 1280 × 720 or hold a broken formula. It needs `chromium`.

python scripts/check_decks.py                       every deck, as stills
python scripts/check_decks.py 05 07 --live          those decks, presented in JupyterLab
python scripts/check_decks.py 07 --pictures DIR     also saves the slides, six to a sheet
"""

import argparse
import io
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Frame, Page

from coursekit.course import LECTURES, LESSONS
from coursekit.lectures.page import deck_page
from coursekit.lectures.script import parse

SCREEN = {"width": 1280, "height": 720}
FAULTS = r"""() => slides.flatMap((slide, index) => [
    overflows(slide) && "overflows",
    ...[...slide.querySelectorAll("g[data-mjx-error]")].map((error) => error.dataset.mjxError),
    [...slide.querySelectorAll(":is(h2, p, li, td, th):not(:has([data-mjx-error]))")]
        .some((part) => /\\[a-zA-Z]{2}|\$\$/.test(part.textContent)) && "has raw TeX",
].filter(Boolean).map((fault) => `slide ${index + 1}: ${fault}`))"""


def faults(deck: Frame) -> list[str]:
    deck.wait_for_selector("body[data-ready]", state="attached")
    return deck.evaluate(FAULTS)


def open_stills(page: Page, script: Path, folder: Path) -> Frame:
    stills = folder / f"{script.stem}.html"
    slides = parse(script.read_text("utf-8"))
    stills.write_text(deck_page(slides, LESSONS / f"{script.stem}.ipynb"), "utf-8")
    page.goto(stills.as_uri())
    return page.main_frame


def open_live(page: Page) -> Frame:
    page.wait_for_selector("body[data-lecture=live]", state="attached")
    for view in page.locator(".coursekit-live").all():
        view.locator(".coursekit-stage img").wait_for(state="attached")
    return next(frame for frame in page.frames if frame.url == "about:srcdoc")


@contextmanager
def opened(script: Path, live: bool) -> Iterator[Frame]:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from jupyterlab_driver import chromium, jupyterlab

    with tempfile.TemporaryDirectory() as name:
        if live:
            arguments = ("lecture", script.stem, "--folder", name)
            with jupyterlab(*arguments, home=Path(name), height=SCREEN["height"]) as page:
                yield open_live(page)
        else:
            with chromium() as browser:
                yield open_stills(browser.new_page(viewport=SCREEN), script, Path(name))


def pictures(deck: Frame) -> Iterator[Image.Image]:
    for index in range(deck.evaluate("slides.length")):
        deck.evaluate("index => show(index, Infinity)", index)
        yield Image.open(io.BytesIO(deck.page.screenshot()))


def save_sheets(slides: list[Image.Image], stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(slides), 6):
        sheet = Image.new("RGB", (1610, 1370), "grey")
        for place, slide in enumerate(slides[first : first + 6]):
            sheet.paste(slide.resize((800, 450)), (place % 2 * 810, place // 2 * 460))
        sheet.save(f"{stem}_{first + 1:02}.png")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("chapters", nargs="*", default=[""])
    parser.add_argument("--live", action="store_true")
    parser.add_argument("--pictures", type=Path)
    options = parser.parse_args()
    failed = False
    for script in sorted(p for start in options.chapters for p in LECTURES.glob(f"{start}*.md")):
        with opened(script, options.live) as deck:
            found = faults(deck)
            print(f"{script.stem}: {deck.evaluate('slides.length')} slides", *found, sep="\n  ")
            failed |= bool(found)
            if options.pictures:
                save_sheets(list(pictures(deck)), options.pictures / script.stem[:2])
    sys.exit(failed)


if __name__ == "__main__":
    main()
