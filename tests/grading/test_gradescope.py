"""The Gradescope zip's own scripts, on a folder laid out as Gradescope's."""

import json
import os
import site
import subprocess
import sys
import zipfile

import pytest
from papers import QUIZ, coursekit, paper, save

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Gradescope's scripts need bash")


def test_setup_and_run(tmp_path):
    assert coursekit("gradescope", QUIZ, "--out", tmp_path / "autograder.zip").returncode == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    # No network: pip installs only the carried wheel, and its dependencies come from here.
    environment = os.environ | {
        "AUTOGRADER_ROOT": str(root),
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join(site.getsitepackages()),
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",
        "PIP_IGNORE_INSTALLED": "1",
        "PIP_COMPILE": "0",
    }

    def run(script):
        subprocess.run(
            ["bash", root / "source" / script], env=environment, cwd=tmp_path, check=True
        )

    def results():
        run("run_autograder")
        return json.loads((root / "results" / "results.json").read_text())

    run("setup.sh")
    (installed,) = root.glob("venv/lib/*/site-packages")
    environment["PYTHONPATH"] = os.pathsep.join([str(installed), environment["PYTHONPATH"]])
    peek = "import autograder\nraise ValueError(autograder.__file__)"
    save(root / "submission" / "mine.ipynb", paper(peek, rms="return np.mean(np.square(x))"))
    graded = results()
    assert graded["score"] == 6 and [test["score"] for test in graded["tests"]] == [0, 2, 1, 1, 2]
    assert graded["tests"][0]["output"].startswith("You left out the root.")
    assert str(installed) in graded["output"]

    (root / "submission" / "mine.ipynb").write_text("{")
    ungraded = results()
    assert "score" not in ungraded and "cut short" in ungraded["output"]
