"""A published notebook that comes back from Colab is graded as any other."""

import base64
import json
import os
import random
import socket
import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest
from colab_files import BADGE, DATAFRAME, as_colab_saves
from papers import FULL, QUIZ, after, grade_here, grades, paper, quiz, scores_of

from autograder.assignment import Assignment
from autograder.colab import own_cells
from autograder.examiner import Examiner
from autograder.notebook import Session
from autograder.release import notebook_text, release
from autograder.submission import read_notebook
from autograder.written import find_answers, to_html
from coursekit.course import HANDOUTS
from coursekit.standalone import with_setup

DRIVE = "from google.colab import drive, files\ndrive.mount('/content/drive')"
DOWNLOAD = 'from google.colab import files\n\nfiles.download("Copy of quiz.ipynb")'


@pytest.fixture(scope="module")
def site():
    """An address that nothing answers at, which keeps any connection that is made to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            server.accept()


def from_colab(cells, site="http://127.0.0.1/course", name="quiz", outputs=()):
    notebook = with_setup(nbformat.reads(notebook_text(cells), 4), f"exercises/{name}.ipynb", site)
    notebook.cells[-1]["outputs"] = list(outputs)
    return as_colab_saves(notebook)


def examined(data):
    with Examiner(quiz().assignment) as examiner:
        return examiner.examine(read_notebook(data))


def written(data, assignment=None):
    return find_answers(read_notebook(data), assignment or quiz().assignment)


def test_colabs_habits_cost_nothing_and_leave_no_remark(site):
    cells = paper(
        f"!pip install -q seaborn\n{DRIVE}\nuploaded = files.upload()\nsquare = np.square",
        rms="return np.sqrt(np.mean(square(x))) * scale if len(x) else 0.0",
        # The setup cell's imports are the student's to use.
        centre="assert sys.version and course_site\nreturn x - x.mean()",
    )
    form = '#@title Settings { display-mode: "form" }\n%%time\nscale = 1 #@param {type:"integer"}'
    result = examined(from_colab([*after(cells, "square =", form), ("code", DOWNLOAD)], site))
    assert scores_of(result) == FULL and result.problems == []
    assert "Install" not in result.output and "Ready" not in result.output


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        ("uploaded = files.upload()\nsize = len(uploaded)", "google"),
        ("files.upload()\nsize = len(open('mine.csv').read())", "mine.csv"),
    ],
)
def test_an_answer_that_needs_an_upload_is_held(upload, cause):
    upload = f"from google.colab import files\n{upload}"
    result = examined(from_colab(paper(upload, centre="return (x - x.mean()) * size")))
    assert scores_of(result) == FULL | {"q2": None}
    assert cause in result.marks["q2"].held


@pytest.mark.parametrize("path", sorted(HANDOUTS.glob("*.checks")), ids=lambda path: path.stem)
def test_a_published_hand_out_has_no_answer_in_it(path):
    assignment = Assignment.load(path)
    data = from_colab(assignment.starter, name=path.stem)
    found = written(data, assignment)
    assert not any(answer.text for answer in [found.unplaced, *found.answers.values()])
    assert own_cells(read_notebook(data).cells) == own_cells(assignment.starter)


def test_chores_under_a_question_are_not_its_answer():
    setup = read_notebook(from_colab(paper())).cells[0][1]
    chores = [DOWNLOAD, DRIVE, "!pip install nbconvert", '# @title\ncheck("q6")', setup]
    cells = [("markdown", BADGE), *paper(written="Order."), *(("code", text) for text in chores)]
    found = written(from_colab([*cells, ("code", "#@markdown And rank.")]))
    assert (found.answers["q6"].text, found.unplaced.text) == ("Order.\n\n#@markdown And rank.", "")


def test_a_large_pasted_picture_and_a_table_reach_the_marker():
    picture = "data:image/png;base64," + base64.b64encode(random.randbytes(1_600_000)).decode()
    cells = [*paper(written=f"See ![image.png]({picture})"), ("code", "table")]
    answer = written(from_colab(cells, outputs=[DATAFRAME])).answers["q6"]
    html = to_html(answer, {}.__getitem__)
    assert len(answer.text) < 200 and f'src="{picture}"' in html and "<td>9.5</td>" in html
    assert not any(word in html for word in ("script", "button", "google", "color"))


def test_a_copy_counts_before_the_untouched_download_beside_it(tmp_path):
    folder = tmp_path / "in" / "Student 01_1001_assignsubmission_file"
    folder.mkdir(parents=True)
    (folder / "Copy of quiz.ipynb").write_bytes(from_colab(paper()))
    os.utime(folder / "Copy of quiz.ipynb", (1e9, 1e9))
    (folder / "quiz.ipynb").write_bytes(from_colab(quiz().assignment.starter))
    grade_here([tmp_path / "in"], tmp_path / "out")
    (row,) = grades(tmp_path / "out").values()
    assert {name: float(row[name]) for name in FULL} == FULL


def test_nbval_needs_only_the_source(tmp_path, site):
    (tmp_path / "Copy of quiz.ipynb").write_bytes(from_colab(paper(), site))
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--assignment-source", QUIZ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "9 / 9" in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ({"ipynb": json.loads(from_colab(paper(written="Order.")))}, "as it is now.\nOrder."),
        (None, "under “Your answer to q6”"),
    ],
)
def test_check_on_a_written_question(tmp_path, monkeypatch, capsys, reply, said):
    release(quiz(), tmp_path)  # a notebook on Colab's disk is never the one that is open
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("AUTOGRADER_SILENT", raising=False)
    page = SimpleNamespace(blocking_request=lambda kind, timeout_sec: reply)
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "google.colab._message", page)
    monkeypatch.setattr("IPython.display.display", print)
    Session("quiz", {}).check("q6")
    assert said in capsys.readouterr().out
