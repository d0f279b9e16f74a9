"""From an instructor's install to a student's marks, all outside the checkout.

The student has Colab's versions and hands in in its format. Colab itself is not run.
"""

import csv
import shutil
import subprocess
from contextlib import ExitStack
from urllib.parse import quote
from urllib.request import urlretrieve

import nbformat
import pytest
from colab_files import as_colab_saves
from environments import ROOT, installed, new_environment, run, uv
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from sites import serving

from coursekit.cli.common import find_source
from coursekit.course import LESSONS
from coursekit.standalone import with_setup
from coursekit.wheels import build_wheel

LESSON, NAME = "01_introduction", "07_rare_classes"  # lesson 1 is out without its assignment
LATER = [path.stem for path in sorted(LESSONS.glob("*.ipynb"))[2:]]
SETTINGS = f"""\
title = "Analytics"
timezone = "Europe/Berlin"
[assignments.{NAME}]
opens = "2020-01-01"
""" + "".join(f'[lessons.{stem}]\nopens = "2099-01-01"\n' for stem in LATER)


def repository(folder):
    """The checkout as it is now, with what has not been committed."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / name)
    author = ["-c", "user.name=Instructor", "-c", "user.email=instructor@example.edu"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "The course"]):
        run("git", *command, cwd=folder)
    return f"git+{folder.as_uri()}"


class Student:
    def __init__(self, python, folder):
        self.python, self.folder = python, folder
        folder.mkdir()
        run(python, "-m", "ipykernel", "install", "--sys-prefix", "--name", "colab", cwd=folder)

    def runs(self, notebook):
        """What its cells showed, as text."""
        kernels = [str(self.python.parents[1] / "share/jupyter/kernels")]
        manager = AsyncKernelManager(
            kernel_name="colab", kernel_spec_manager=KernelSpecManager(kernel_dirs=kernels)
        )
        client = NotebookClient(notebook, manager, store_widget_state=False)
        client.execute(cwd=str(self.folder), cleanup_kc=True)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return "\n".join(o.get("text") or o.data.get("text/plain", "") for o in outputs)

    def runs_setup(self, notebook, *more):
        cells = [nbformat.v4.new_code_cell(text) for text in (notebook.cells[0].source, *more)]
        return self.runs(nbformat.v4.new_notebook(cells=cells))


def downloaded(address):
    return nbformat.read(urlretrieve(address)[0], 4)


class Course:
    """A term that is published and served, and a student who has solved its assignment."""

    def __init__(self, package, folder, student_python, url):
        self.term, self.site, self.url = folder / "spring", folder / "host" / "analytics", url
        python = new_environment(folder / "instructor")
        uv("pip", "install", "--python", python, f"coursekit[site] @ {package}", cwd=folder)
        self.coursekit = python.with_name("coursekit")
        run(self.coursekit, "term", "new", self.term, "--timezone", "Europe/Berlin", cwd=folder)
        (self.term / "course.toml").write_text(SETTINGS)
        (self.term / "roster.csv").write_text("student,name\nstudent-01,Student 01\n")
        run(self.coursekit, "publish", "--out", self.site, "--url", url, cwd=self.term)

        self.student = Student(student_python, folder / "content")
        self.had = installed(student_python)
        self.notebook = downloaded(f"{url}/exercises/{NAME}.ipynb")
        source = find_source(NAME, self.term).source
        self.keys = source.assignment.automatic
        pairs = zip(source.assignment.starter, source.solved, strict=True)
        for cell, (blank, solved) in zip(self.notebook.cells[1:], pairs, strict=True):
            cell.source = cell.source if blank == solved else solved[1]
        self.shown = self.student.runs(self.notebook)


@pytest.fixture(scope="module")
def course(request, tmp_path_factory, colab_python):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "git":
        package = repository(folder / "repository")
    else:
        package = request.getfixturevalue("wheel").as_uri()
    with ExitStack() as host:
        url = host.enter_context(serving(folder / "host")) + "/analytics"
        course = Course(package, folder, colab_python(), url)
        course.close_site = host.close
        yield course


both = pytest.mark.parametrize("course", ["wheel", "git"], indirect=True, scope="module")
once = pytest.mark.parametrize("course", ["wheel"], indirect=True, scope="module")


@both
def test_a_student_solves_one_notebook_and_the_instructor_grades_it(course):
    now = installed(course.student.python)
    assert "Installing the course" in course.shown and course.had.items() <= now.items()
    assert [key.name for key in course.keys if f"{key.name}: solved" not in course.shown] == []

    handed_in = course.term / "downloads" / NAME / f"student-01 Copy of {NAME}.ipynb"
    handed_in.parent.mkdir(parents=True)
    handed_in.write_bytes(as_colab_saves(course.notebook))
    run(course.coursekit, "grade", NAME, cwd=course.term)
    (row,) = csv.DictReader((course.term / "results" / NAME / "grades.csv").open())
    assert row["student"] == "student-01"
    assert [float(row[key.name]) for key in course.keys] == [key.points for key in course.keys]


@once
def test_a_lesson_runs_alone_and_installs_nothing_more(course, tmp_path):
    student = Student(course.student.python, tmp_path / "empty")
    shown = student.runs(downloaded(f"{course.url}/notebooks/{LESSON}.ipynb"))
    assert shown.startswith("Ready.") and "q1: wrong" in shown


@once
def test_the_students_wheel_has_their_commands_only(course, tmp_path):
    coursekit = course.student.python.with_name("coursekit")
    run(coursekit, "init", tmp_path)
    assert [path.name for path in tmp_path.glob("exercises/*.ipynb")] == [f"{NAME}.ipynb"]
    done = subprocess.run([coursekit, "release", NAME], capture_output=True, text=True)
    assert done.returncode and "needs the full package" in done.stderr
    assert done.stderr.count("\n") == 1


@once
def test_a_corrected_wheel_arrives_and_then_the_site_is_not_needed(course):
    name, wheel = build_wheel({"notebooks/mended.ipynb": b"{}"})
    (course.site / "wheel" / name).write_bytes(wheel)
    (course.site / "requirements.txt").write_text(f"{course.url}/wheel/{quote(name)}\n")
    lessons = "from coursekit.course import LESSONS\n[path.name for path in LESSONS.iterdir()]"
    shown = course.student.runs_setup(course.notebook, lessons)
    assert "newer version" in shown and "restart" not in shown and "['mended.ipynb']" in shown

    course.close_site()
    assert "Carrying on" in course.student.runs_setup(course.notebook)
    drive = 'from google.colab import drive\ndrive.mount("/content/drive")'
    course.notebook.cells.append(nbformat.v4.new_code_cell(drive))
    (course.student.folder / "Copy.ipynb").write_bytes(as_colab_saves(course.notebook))
    nbval = [course.student.python, "-m", "pytest", "--nbval-lax", "--nbval-current-env"]
    total = sum(key.points for key in course.keys)
    assert f"{total:g} / {total:g}" in run(*nbval, cwd=course.student.folder)


def test_with_no_course_and_no_site_the_cell_says_why(tmp_path):
    with serving(tmp_path) as url:
        cell = with_setup(nbformat.v4.new_notebook(), "notebooks/a.ipynb", url).cells[0].source
    python = new_environment(tmp_path / "bare")
    done = subprocess.run([python, "-c", cell], cwd=tmp_path, capture_output=True, text=True)
    said = done.stderr.partition(f"RuntimeError: Could not install the course from {url}")[2]
    assert "Connection refused" in said
