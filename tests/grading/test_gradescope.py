"""The Gradescope zip's own scripts, on a folder laid out as Gradescope's."""

import json
import os
import shutil
import site
import subprocess
import sys
import time
import zipfile

import nbformat
import psutil
import pytest
from colab_files import as_colab_saves
from papers import QUIZ, coursekit, paper, save, without_landlock

from autograder.assignment import Assignment
from coursekit.standalone import with_setup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")


class Container:
    def __init__(self, folder):
        assert coursekit("gradescope", QUIZ, "--out", folder / "autograder.zip").returncode == 0
        self.root = root = folder / "autograder"
        with zipfile.ZipFile(folder / "autograder.zip") as archive:
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
            archive.extractall(root / "source")
        # No network: pip installs only the carried wheel, and its dependencies come from here.
        self.environment = os.environ | {
            "AUTOGRADER_ROOT": str(root),
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "PYTHONPATH": os.pathsep.join(site.getsitepackages()),
            "PIP_NO_INDEX": "1",
            "PIP_NO_DEPS": "1",
            "PIP_IGNORE_INSTALLED": "1",
            "PIP_COMPILE": "0",
        }
        subprocess.run(["bash", root / "source" / "setup.sh"], env=self.environment, check=True)
        (self.installed,) = root.glob("venv/lib/*/site-packages")
        self.environment["PYTHONPATH"] = f"{self.installed}:{self.environment['PYTHONPATH']}"

    def start(self, cells, script="run_autograder", from_colab=False, **options):
        shutil.rmtree(self.root / "results", ignore_errors=True)
        path = save(self.root / "submission" / "mine.ipynb", cells)
        if from_colab:
            url = (self.root / "no-site").as_uri()
            published = with_setup(nbformat.read(path, 4), "exercises/quiz.ipynb", url)
            path.write_bytes(as_colab_saves(published))
        command = ["bash", self.root / "source" / script]
        return subprocess.Popen(command, env=self.environment, cwd=self.root.parent, **options)

    def results(self):
        path = self.root / "results" / "results.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def grade(self, cells, **options):
        assert self.start(cells, **options).wait() == 0
        return self.results()


@pytest.fixture(scope="module")
def container(tmp_path_factory):
    return Container(tmp_path_factory.mktemp("gradescope"))


def test_a_submission_is_marked_within_the_default_memory(container):
    peek = "import autograder\nraise ValueError(autograder.__file__)"
    (container.root / "submission").mkdir(exist_ok=True)
    (container.root / "submission" / "helpers.py").write_text(
        "def centre(x):\n    return x - x.mean()"
    )
    cells = paper(
        peek, rms="return np.mean(np.square(x))", centre="import helpers\nreturn helpers.centre(x)"
    )
    graded = container.grade(cells, from_colab=True)
    assert "Cell 1:" not in graded["output"]  # the setup cell, which would fail without its site
    assert graded["score"] == 6 and [test["score"] for test in graded["tests"]] == [0, 2, 1, 1, 2]
    assert "\ncause: You left out the root.\n" in graded["tests"][0]["output"]
    assert str(container.installed) in graded["output"]
    assert Assignment.load(container.root / "source" / "assignment.key").limits == {
        "memory_mb": 448
    }

    graded = container.grade(paper(rms="return np.ones(70_000_000)"))
    assert graded["score"] == 6 and "score" not in graded["tests"][0]
    assert "not in this score: q1" in graded["output"] and "memory" in graded["tests"][0]["output"]


def test_another_assignment_gets_a_reason_and_no_score(container):
    ungraded = container.grade([("code", "x = 1")])
    assert "score" not in ungraded and "this is not quiz" in ungraded["output"]


HANGS = paper(predict="import time\ntime.sleep(600)")


def test_a_kill_keeps_the_questions_already_marked(container):
    with container.start(HANGS) as run:
        while container.results().get("score") != 7 and run.poll() is None:
            time.sleep(0.1)
        family = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert run.returncode == -9 and not psutil.wait_procs(family, timeout=20)[1]
    assert [test.get("score") for test in container.results()["tests"]] == [3, 2, 1, 1, None]


def test_it_ends_by_itself_before_gradescope_would_end_it(container):
    script = container.root / "source" / "run_autograder"
    assert script.read_text().endswith(" 555\n")
    script.with_name("short").write_text(script.read_text().replace(" 555\n", " 3\n"))
    graded = container.grade(HANGS, script="short")
    assert "still running after 3 seconds" in graded["output"] and "score" not in graded["tests"][4]


@pytest.mark.skipif(os.name == "posix" and os.geteuid() != 0, reason="Gradescope runs as root")
def test_the_key_and_the_results_are_closed_without_landlock(container):
    tries = [
        f"open('{container.root}/{name}', 'ab')" for name in ("results/results.json", "results/x")
    ]
    tries.append(f"open('{container.root}/source/assignment.key', 'rb')")
    graded = container.grade(
        paper() + [("code", text) for text in tries], preexec_fn=without_landlock
    )
    assert graded["score"] == 9 and graded["output"].count("PermissionError") == 3


@pytest.mark.skipif(os.name == "posix" and os.geteuid() != 0, reason="Gradescope runs as root")
def test_a_kernel_becomes_nobody_where_python_is_readable():
    """This machine's Python may be in root's home, so the check of that is given open folders."""
    code = """
import os, sys, tempfile
from autograder.kernel import sandbox
sys.prefix = sys.base_prefix = sandbox.__file__ = "/usr/lib"
with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
    if os.fork() == 0:
        sandbox._become_nobody(scratch)
        open(scratch + "/mine", "w")
        print(os.getresuid(), os.getgroups(), flush=True)
        os._exit(0)
    os.wait()
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "(65534, 65534, 65534) []\n"


def test_setup_passes_over_a_release_candidate(container, tmp_path):
    """Each Python on the path says that it is one, and records how else it is called."""
    for name in ("python3", "python3.11", "python3.12", "python3.13"):
        (tmp_path / name).write_text(
            f'#!/bin/sh\n[ "$1" = -c ] && exec {sys.executable} -c '
            "\"import sys; sys.version_info = (3, 11, 0, 'candidate', 1); $2\"\n"
            f'echo "$@" >> {tmp_path}/calls\nexit 1\n'
        )
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "AUTOGRADER_ROOT": str(tmp_path)}
    subprocess.run(["bash", container.root / "source" / "setup.sh"], env=environment)
    assert (tmp_path / "calls").read_text() == f"-m pip install --target {tmp_path}/uv uv\n"
