"""`coursekit lecture`, and the format of a deck's script."""

import subprocess

import nbformat
import pytest
from papers import command

from coursekit.course import LESSONS
from coursekit.lectures.listings import bare
from coursekit.lectures.live import working_copy
from coursekit.lectures.page import deck_page
from coursekit.lectures.script import DeckError, LessonCell, Slide, parse

LESSON = LESSONS / "07_rare_classes.ipynb"


def lecture(folder, *arguments):
    return subprocess.run(
        command("lecture", *arguments), cwd=folder, capture_output=True, text=True
    )


def test_a_script_is_slides_of_steps():
    script = (
        "# One\n## Predict: why?\na\n@step\n@code fit\n```python\n# b\n@c\n```\n@notes .5\nSay it."
    )
    steps = [["a\n"], [LessonCell("fit", True), "```python\n# b\n@c\n```\n"]]
    assert parse(script) == [Slide("One", "Title"), Slide("Why?", "Predict", steps, 0.5, "Say it.")]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("", "no slides"),
        ("words\n# One", "Line 1 comes before"),
        ("# One\n@shwo a", "Line 2 is '@shwo a'"),
        ("# One\n@notes soon", "Line 2"),
        ("# One\n@notes 1\n@step", "Line 3"),
        ("# One\n```\n## Two", "never closed"),
        ("# One\n@show nothing", "has no cell named 'nothing'"),
    ],
)
def test_a_faulty_script_is_refused_with_its_cause(script, cause):
    with pytest.raises(DeckError, match=cause):
        deck_page(parse(script), LESSON)


def test_text_on_a_slide_stays_text():
    page = deck_page(parse("# <i>a</i>\n<script>b</script> $c<d$\n@notes 1\n<u>e</u>"), LESSON)
    assert not any(tag in page for tag in ("<i>a", "<script>b", "c<d$", "<u>e"))
    assert r"\(c&lt;d\)" in page


def test_a_slide_shows_a_functions_body_and_comments():
    source = (
        '@checked(f)\ndef f(\n    x: int, *, k: int = 2\n) -> int:\n    """Doc.\n\n    More."""\n'
    )
    body = "    # k x\n    return k * x"
    expected = f"def f(x, *, k=2):\n{body}"
    assert bare(f"{source}{body}\n\ndef g(y: int):\n{body}") == f"{expected}\n\ndef g(y):\n{body}"


def test_a_lecturers_own_script_is_used_and_kept(tmp_path):
    script = tmp_path / lecture(tmp_path, "7", "--edit").stdout.strip()
    mine = script.read_text("utf-8") + "\n## Office hours are in room Ω\n"
    script.write_bytes(mine.replace("\n", "\r\n").encode("utf-8-sig"))
    lecture(tmp_path, "rare_classes", "--edit")
    assert "Using your own" in lecture(tmp_path, "07", "--stills", "out").stdout
    assert "in room Ω</h2>" in (tmp_path / "out" / "07_rare_classes.html").read_text("utf-8")
    script.write_text(mine, "utf-16")
    assert "is not UTF-8" in lecture(tmp_path, "07", "--stills", "out").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["18"], "no chapter '18'"), (["all"], "One chapter"), (["7", "8"], "8 is not an option")],
)
def test_a_wrong_chapter_is_refused(tmp_path, arguments, cause):
    result = lecture(tmp_path, *arguments)
    assert result.returncode and cause in result.stderr and not list(tmp_path.iterdir())


def test_code_that_was_changed_in_a_lecture_is_kept(tmp_path):
    first = working_copy(LESSON, tmp_path)
    assert working_copy(LESSON, tmp_path) == first
    notebook = nbformat.read(first, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("asked_in_class = 1"))
    nbformat.write(notebook, first)
    second = working_copy(LESSON, tmp_path)
    assert second.read_bytes() == LESSON.read_bytes() and "asked_in_class" in first.read_text(
        "utf-8"
    )
    assert working_copy(LESSON, tmp_path) == second
