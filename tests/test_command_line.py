from importlib.metadata import version
from pathlib import Path

import pytest
from papers import QUIZ, coursekit

from coursekit import __version__
from coursekit.course import assignment_names, source_names


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["validate", "rare_classes"], "did you mean 07_rare_classes?"),
        (["release", "nothing.py", "--out", "out"], "neither a shipped assignment nor a source"),
        (["release", QUIZ, "--out", "notes.txt"], "notes.txt"),
        (["grade", QUIZ, "absent", "--out", "out"], "absent does not exist"),
        (["grade", QUIZ, "notes.txt", "--out", "out"], "notes.txt is not a notebook"),
        (
            ["export", ".", "--to", "canvas", "--sheet", "notes.txt", "--out", "out"],
            "has no results",
        ),
    ],
)
def test_a_slip_gets_one_line(tmp_path, arguments, words):
    (tmp_path / "notes.txt").write_text("notes")
    done = coursekit(*arguments, cwd=tmp_path)
    assert done.returncode == 1 and words in done.stderr and done.stderr.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_init_copies_the_course_without_sources_and_keeps_work(tmp_path):
    coursekit("init", tmp_path)
    names = assignment_names()
    assert sorted(path.stem for path in tmp_path.glob("notebooks/*")) == [
        "00_start_here",
        *names,
        "glossary",
        "refresher",
    ]
    assert sorted(p.name for p in tmp_path.glob("exercises/*")) == [
        f"{name}{suffix}" for name in sorted(source_names()) for suffix in (".checks", ".ipynb")
    ]
    work, lesson = (
        tmp_path / "exercises" / f"{names[0]}.ipynb",
        tmp_path / "notebooks" / f"{names[0]}.ipynb",
    )
    work.write_text("my work")
    lesson.unlink()
    assert "Copied 1 files" in coursekit("init", tmp_path).stdout
    assert work.read_text() == "my work" and lesson.exists()


def test_one_version_everywhere():
    changes = (Path(__file__).parents[1] / "CHANGELOG.md").read_text("utf-8")
    assert coursekit("--version").stdout.split() == ["coursekit", __version__]
    assert version("coursekit") == __version__
    assert changes.split("\n## ")[1].startswith(__version__)
