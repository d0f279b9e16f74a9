"""A published term: what is in its folder, and how it reads in Chromium with no network."""

import io
import json
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

import pytest
from environments import ROOT
from jupyterlab_driver import chromium, needs_chromium
from playwright.sync_api import expect
from sites import published_term  # noqa: F401
from terms import SECRET, SETTINGS, TITLE, coursekit

from autograder.source import load_source
from autograder.source_cells import is_source
from coursekit.course import HANDOUTS, LESSONS, SOURCES

OUT = ["07_rare_classes", "project_3_biopsies", "quiz"]


@pytest.fixture
def published(published_term):  # noqa: F811
    return published_term


def unpacked(name, data):
    """A file, and all that is inside it."""
    yield name, data
    if data.startswith(b"PK\3\4"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for member in archive.namelist():
            yield from unpacked(f"{name}/{member}", archive.read(member))
    elif data.startswith(b"\xfd7zXZ"):
        yield from unpacked(f"{name}/", lzma.decompress(data))


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def a_phrase_of(notebook):
    """Its longest run of plain words, which reads the same in JSON and in HTML."""
    cells = json.loads(notebook.read_bytes())["cells"][:1]
    return max(re.findall("[a-z ]+", "".join(cells[0]["source"])), key=len).strip()


def private_texts(term):
    solution = re.search(
        r"BEGIN SOLUTION\n(.*?)END", (SOURCES / "07_rare_classes.py").read_text("utf-8"), re.S
    )
    return {
        "the secret": [SECRET],
        "the roster": ["Quarrender", "oq71@", "student-7341"],
        "an extension": ["17:43", "23 Nov 2099", "2099-11-23"],
        "a solution": [
            "# wombat",
            "weights @ y_train /",
            max(solution[1].splitlines(), key=len).strip(),
        ],
        "a hidden case": ["987654.0"],
        "unopened work": [
            "Zeppelins on a leash",
            a_phrase_of(LESSONS / "16_reinforcement_learning.ipynb"),
            *(a_phrase_of(HANDOUTS / f"{name}.ipynb") for name in WAITING),
        ],
        "a path": [str(term), str(ROOT), sys.prefix, f"{tempfile.gettempdir()}/tmp"],
    }


WAITING = ["16_reinforcement_learning", "project_4_sales_calls", "project_5_campaigns", "midterm"]
UNWANTED = re.compile(
    r"\.(doctree|pickle|pyc)$|(^|/)(_sources|\.doctrees|\.buildinfo|jupyter_execute)|exercises/sources"
    rf"|/({'|'.join(WAITING)}|surprise|final)\.(ipynb|checks|html)$"
)


def leaks(files, term):
    texts, found = private_texts(term), set()
    for name, data in (part for file in files.items() for part in unpacked(*file)):
        found |= {(what, name) for what in texts for t in texts[what] if t.encode() in data}
        if UNWANTED.search(name) or is_source(data):
            found.add(("a file", name))
    return found


def test_nothing_private_is_in_the_folder(published):
    assert leaks(files_in(published.site), published.term) == set()


def test_the_search_for_leaks_finds_each_kind_inside_a_wheel(published):
    term = published.term
    planted = {
        "the secret": (term / "secret").read_bytes(),
        "the roster": (term / "roster.csv").read_bytes(),
        "an extension": (term / "course.toml").read_bytes(),
        "a solution": lzma.compress((SOURCES / "07_rare_classes.py").read_bytes()),
        "a hidden case": load_source(term / "sources" / "quiz.py").assignment.to_bytes(),
        "unopened work": (HANDOUTS / "project_4_sales_calls.checks").read_bytes(),
        "a path": f"<img alt='{term}/a.png'>".encode(),
        "a file": (term / "sources" / "surprise.py").read_bytes(),
    }
    for what, data in planted.items():
        with zipfile.ZipFile(wheel := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("inside", data)
        assert what in dict(leaks({"a.whl": wheel.getvalue()}, term))
    assert leaks({".doctrees/index.doctree": b""}, term)


def test_it_hands_out_what_release_gives(published, tmp_path):
    (wheel,) = (published.site / "wheel").iterdir()
    line = (published.site / "requirements.txt").read_text()
    assert unquote(line) == f"{published.url}/wheel/{wheel.name}\n"
    archive = zipfile.ZipFile(wheel)
    inside = [Path(name).name for name in archive.namelist() if "/material/exercises/" in name]
    assert set(inside) == {"a box.svg"} | {
        name + end for name in OUT for end in (".checks", ".ipynb")
    }
    assert sorted(path.stem for path in (published.term / "editions").iterdir()) == OUT
    for name in OUT[1:]:
        coursekit("release", name, "--out", tmp_path, folder=published.term)
    for name, data in files_in(tmp_path).items():
        assert archive.read(f"coursekit/material/exercises/{name}") == data
        assert name.endswith(".ipynb") or (published.site / "exercises" / name).read_bytes() == data
    assert b"# edition term=" in (published.site / "exercises" / f"{OUT[0]}.ipynb").read_bytes()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = {""}, set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.ids |= {value for name, value in attributes if name == "id"}
        self.links |= {value for name, value in attributes if name in ("href", "src")}


def broken_links(site, url):
    read, broken = cache(Page), []
    links = {path: read(path).links for path in site.rglob("*.html")}
    for path in site.rglob("*.ipynb"):
        cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "markdown"]
        links[path] = re.findall(r"\]\(([^)]*)\)", "".join("".join(c["source"]) for c in cells))
        links[path] = [link for link in links[path] if not link.startswith("#")]
    for path, found in links.items():
        for link in found:
            if link.startswith(("data:", "https:")):
                continue
            address, anchor = urldefrag(urljoin(f"{url}/{path.relative_to(site)}", link))
            target = site / unquote(address.partition("?")[0].removeprefix(f"{url}/"))
            if not target.is_file() or anchor and unquote(anchor) not in read(target).ids:
                broken.append((str(path.relative_to(site)), link))
    return broken


def test_every_link_and_anchor_leads_somewhere(published):
    assert broken_links(published.site, published.url) == []


def test_the_search_for_broken_links_finds_them(tmp_path):
    links = ["#gone", "/a.html", "b.html"]
    (tmp_path / "a.html").write_text("".join(f'<a id="x" href="{x}">' for x in [*links, "#x"]))
    assert sorted(link for _, link in broken_links(tmp_path, "http://host/path")) == links


FAULTS = r"""async () => {
  await window.MathJax?.startup?.promise;
  document.querySelectorAll("details").forEach((fold) => (fold.open = true));
  const faults = [], all = (selector) => [...document.querySelectorAll(selector)];
  for (const formula of all(".math"))
    if (!formula.querySelector("mjx-container") || formula.querySelector("[data-mjx-error], [fill=red]"))
      faults.push(`formula: ${formula.textContent}`);
  const texts = document.createTreeWalker(document.querySelector("article, main"), NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); )
    if (!text.parentElement.closest("pre, code, style, mjx-container") && /\\[a-z(\[]|\$[a-z][^$]*\$|\]\(/.test(text.data))
      faults.push(`raw: ${text.data}`);
  for (const picture of all("img")) if (!picture.naturalWidth) faults.push(`picture: ${picture.src}`);
  const width = document.documentElement.clientWidth;
  if (!document.querySelector("main > .slide") && document.documentElement.scrollWidth > width) faults.push("sideways");
  for (const part of all("article > *, article section > *"))
    if (part.getBoundingClientRect().left + (getComputedStyle(part).overflowX === "visible" ? part.scrollWidth : 0) > width + 1)
      faults.push(`wide: ${part.textContent.slice(0, 60)}`);
  return faults;
}"""  # noqa: E501


@needs_chromium
class TestInABrowser:
    @pytest.fixture(scope="class")
    @classmethod
    def browser(cls):
        with chromium() as browser:
            yield browser

    @pytest.fixture
    def page(self, browser, published):
        """Any request that leaves the site is stopped, and fails the test."""
        trouble = []

        def stop(route):
            trouble.append(route.request.url)
            route.abort()

        with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
            context.route(re.compile(f"^(?!{re.escape(published.url)}/)"), stop)
            page = context.new_page()
            page.on("pageerror", lambda error: trouble.append(error.message))
            page.on("response", lambda reply: reply.status < 400 or trouble.append(reply.url))
            yield page
        assert trouble == []

    def test_pages_are_typeset_and_fit_a_desk_and_a_phone(self, page, published):
        paths = [*published.site.glob("*.html"), *published.site.glob("[ne]*/*.html")]
        names = [p.relative_to(published.site).as_posix() for p in paths if p.stem[:2] != "00"]
        names += ["slides/07_rare_classes.html", "api/index.html", "api/linear.html"]
        names += ["api/widgets.html", "api/_modules/coursekit/linear/logistic.html"]
        faults = {}
        for name in sorted(names):
            page.goto(f"{published.url}/{name}")
            for width in (1280, 375):
                page.set_viewport_size({"width": width, "height": 800})
                faults[name, width] = page.evaluate(FAULTS)
        assert len(names) > 25
        assert {where: found for where, found in faults.items() if found} == {}

    def test_the_search_for_faults_finds_them(self, page, published):
        page.goto(f"{published.url}/start.html")
        page.locator("article section").first.evaluate(
            """(section) => section.innerHTML = `<p class="math">a</p><p>$x$</p><img src="data:,">
            <p style="width: 3000px">b</p>`"""
        )
        kinds = {fault.partition(":")[0] for fault in page.evaluate(FAULTS)}
        assert kinds >= {"formula", "raw", "picture", "wide"}

    def test_the_index_has_the_title_and_the_schedule(self, page, published):
        page.goto(f"{published.url}/notebooks/00_start_here.html")
        expect(page.locator("h1")).to_contain_text(TITLE)
        expect(page.locator(".sidebar-brand-text")).to_have_text(TITLE)
        rows = page.locator("#schedule tr")
        expect(rows.filter(has_text="Ninety-seven")).to_contain_text(
            re.compile(r"Mon 17 Feb 2020, 09:30\s+Tue 24 Feb 2099, 23:59")
        )
        expect(rows.filter(has_text="Which calls")).to_contain_text("Mon 2 Mar 2099, 09:00")
        expect(rows.filter(has_text="2099, 09:00").get_by_role("link")).to_have_count(0)
        assert "sample" not in page.locator("#schedule").inner_text()

    def test_a_lesson_has_its_folds_and_leads_to_its_materials(self, page, published):
        page.goto(f"{published.url}/notebooks/07_rare_classes.html")
        expect(page.locator("summary mjx-container").first).to_be_visible()
        expect(further := page.get_by_text("AUC needs one score")).to_be_hidden()
        page.locator("details.further > summary").first.click()
        expect(further).to_be_visible()
        expect(page.locator("details.hide pre").first).to_be_hidden()
        assert "Run All" not in page.locator("article").inner_text()
        with page.expect_download() as download:
            page.get_by_role("link", name="download the notebook", exact=True).first.click()
        assert download.value.suggested_filename == "07_rare_classes.ipynb"
        for link, path in [("Slides", "slides"), ("Assignment", "exercises")]:
            page.locator(".materials").get_by_role("link", name=link).click()
            expect(page).to_have_url(re.compile(f"/{path}/07_rare_classes.html"))
            page.go_back()
        page.goto(f"{published.url}/notebooks/refresher.html#Bayes-rule")
        expect(page.get_by_role("heading", name="Bayes rule")).to_be_in_viewport()

    def test_search_finds_a_term_and_a_function_with_its_source(self, page, published):
        page.goto(f"{published.url}/search.html?q=undersampling")
        expect(page.locator(".search").get_by_role("link", name="7. Rare classes")).to_be_visible()
        page.goto(f"{published.url}/search.html?q=roc_curve")
        page.locator(".search").get_by_role("link", name="The library").click()
        page.get_by_role("link", name="roc_curve", exact=True).click()
        page.locator("dt:target").get_by_text("[source]").click()
        expect(page.locator(":target")).to_contain_text("def roc_curve(")


def test_publishing_again_withdraws_and_repeats_no_work(published, tmp_path):
    term = shutil.copytree(published.term, tmp_path / "term")
    site = shutil.copytree(published.site, tmp_path / "site")
    (site / "CNAME").write_text("example.edu")
    settings = SETTINGS.replace('opens = "2020-03-01 09:00"', "")
    (term / "course.toml").write_text(settings.replace("2020-02-10", "2099-02-10"))
    said = coursekit("publish", "--out", site, "--url", published.url, folder=term)
    assert "Validating project" not in said and (site / "CNAME").exists()
    gone = [b"A quiz for testing", a_phrase_of(LESSONS / "07_rare_classes.ipynb").encode()]
    for folder, is_there in [(published.site, True), (site, False)]:
        parts = dict(part for file in files_in(folder).items() for part in unpacked(*file))
        assert [any(text in data for data in parts.values()) for text in gone] == [is_there] * 2
        assert any("07_rare_classes" in name or "quiz" in name for name in parts) == is_there
        assert (b"07_rare_classes" in parts["searchindex.js"]) == is_there
    assert broken_links(site, published.url) == []
