"""The manual's examples run, and its links and names lead somewhere."""

import json
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from coursekit.course import assignment_names
from coursekit.widgets import catalog

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
SOURCES = ("authors", "writing-projects")  # their examples are sources, which are validated
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
CHAPTERS = [ROOT / "notebooks" / f"{name}.ipynb" for name in assignment_names()]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def prose(path):
    text = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        text = "\n".join(
            "".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"
        )
    return text


def name_of(path):
    return path.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") and p.stem not in SOURCES], ids=name_of
)
def test_python_examples(page):
    exec("\n".join(blocks(page, "python")), {"__name__": "example"})


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    ("guide", "made", "content"),
    [
        ("instructors", "spring/totals.csv", "student-01,Student 01,97.5,"),
        ("exams", "autumn/totals.csv", "student-01,,61.11,"),
        ("lectures", "slides/07_rare_classes.html", "7. Rare classes"),
        ("authors", "week3/week3.ipynb", "q5"),
    ],
)
def test_shell_examples(tmp_path, guide, made, content):
    script = "\n".join(blocks(ROOT / "docs" / f"{guide}.md", "sh"))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )
    assert content in (tmp_path / made).read_text("utf-8")


@pytest.mark.parametrize(
    "page", PAGES + LESSONS + sorted(ROOT.glob("exercises/*.ipynb")), ids=name_of
)
def test_links(page):
    targets = re.findall(r"\]\(([\w./-]+\.\w+|[\w./-]+/)(?:#[^)]*)?\)", prose(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("lesson", LESSONS, ids=name_of)
def test_a_link_to_a_section_finds_its_heading(lesson):
    def anchors(name):
        headings = re.findall(r"^#+ (.*)", prose(lesson.with_name(name)), re.MULTILINE)
        return {heading.replace(" ", "-") for heading in headings}

    links = set(re.findall(r"\]\((\w+\.ipynb)#([^)]*)\)", prose(lesson)))
    known = {name: anchors(name) for name in dict(links)}
    assert [(name, place) for name, place in links if unquote(place) not in known[name]] == []


def test_the_index_names_real_things_and_every_explorer():
    index = "\n".join(
        prose(ROOT / "docs" / "chapters" / f"{name}.md") for name in assignment_names()
    )
    for name in set(re.findall(r"`(coursekit(?:\.\w+)+)`", index)):
        pkgutil.resolve_name(name)
    assert set(re.findall(r"\b\w+_explorer\b", index)) == set(catalog())
    shown = "".join(lesson.read_text("utf-8") for lesson in LESSONS)
    assert [name for name in catalog() if f"{name}(" not in shown] == []


@pytest.mark.parametrize("lesson", CHAPTERS, ids=name_of)
def test_a_chapters_page_does_not_repeat_what_its_lesson_measures(lesson):
    cells = json.loads(lesson.read_text("utf-8"))["cells"]
    printed = " ".join("".join(o.get("text", [])) for c in cells for o in c.get("outputs", []))
    page, figure = prose(ROOT / "docs" / "chapters" / f"{lesson.stem}.md"), r"\d\.\d{3,}|\d+\.\d+%"
    assert not set(re.findall(figure, page)) & set(re.findall(figure, printed))
