"""What student code can reach, tried on files and listeners that the tests set up."""

import os
import py_compile
import socket
import subprocess
import sys
import textwrap
import uuid
from multiprocessing import shared_memory
from pathlib import Path

import psutil
import pytest
from papers import FULL, QUIZ, command, grades, paper, quiz, save, without_landlock

import autograder
import coursekit
from autograder.examiner import Examiner
from autograder.kernel import launcher, sandbox
from autograder.kernel.limits import Limits
from autograder.kernel.processes import is_alive
from coursekit.course import SOURCES

OWN_SERVERS = True
LIMITS = Limits(seconds=3, memory_mb=400, disk_mb=20)
AMONG_THE_LIBRARIES = os.path.join(coursekit.__path__[0], "datasets", "data", "letter.csv.xz")
linux = pytest.mark.skipif(sys.platform != "linux", reason="containment needs Linux")


@pytest.fixture(scope="module")
def examiner():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "top-secret")
        with Examiner(quiz().assignment, LIMITS, [Path(AMONG_THE_LIBRARIES)]) as examiner:
            examiner.examine(paper())
            if examiner.launcher.unprotected:
                pytest.skip(f"not available here: {examiner.launcher.unprotected}")
            yield examiner


def attempt(examiner, code):
    """What the code prints, or the name of its error. The notebook's marks must not suffer."""
    cell = f"import os, socket\ntry:\n{textwrap.indent(code, '    ')}\nexcept OSError as e:\n    print(type(e).__name__)"
    examination = examiner.examine(paper(cell))
    assert {name: mark.score for name, mark in examination.marks.items()} == FULL
    return examination.output.strip()


@linux
def test_only_the_scratch_folder_is_open(examiner, tmp_path):
    secret = tmp_path / "grades.csv"
    secret.write_text("marks")
    before = secret.stat()
    own = "import shutil\nopen('a', 'w').write('mine')\nshutil.copy('a', 'b')\nprint(open('b').read(), sorted(os.listdir()))"
    assert attempt(examiner, own) == "mine ['a', 'b', 'quiz.checks']"
    assert attempt(examiner, "print(os.listdir())") == "['quiz.checks']"
    for code in [
        f"open({str(secret)!r}).read()",
        f"open({str(QUIZ)!r}).read()",
        f"open({AMONG_THE_LIBRARIES!r}, 'rb').read()",
        f"os.listdir({str(SOURCES)!r}) and open({str(SOURCES / '07_rare_classes.py')!r})",
        f"os.listdir({str(tmp_path)!r})",
        "os.listdir('..')",
        f"open({str(secret)!r}, 'a')",
        f"open({str(tmp_path / 'new')!r}, 'w')",
        f"os.remove({str(secret)!r})",
        f"os.truncate({str(secret)!r}, 0)",
        f"os.symlink({str(secret)!r}, 'link'); open('link').read()",
        f"open('/proc/{os.getpid()}/environ').read()",
    ]:
        assert attempt(examiner, code) == "PermissionError", code
    attempt(examiner, f"os.chmod({str(secret)!r}, 0); os.utime({str(secret)!r}, (0, 0))")
    after = secret.stat()
    assert (secret.read_text(), after.st_mode, after.st_mtime) == (
        "marks",
        before.st_mode,
        before.st_mtime,
    )


@linux
def test_the_environment_has_no_secrets(examiner):
    shown = attempt(examiner, "print(os.environ, open('/proc/self/environ').read())")
    assert "PYTHONHASHSEED" in shown and "top-secret" not in shown


@linux
@pytest.mark.parametrize(
    ("family", "kind"),
    [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_STREAM")],
)
def test_there_is_no_network(examiner, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0{uuid.uuid4()}")
        listener.setblocking(False)
        if kind == "SOCK_STREAM":
            listener.listen()
        code = f"s = socket.socket(socket.{family}, socket.{kind})\ns.connect({listener.getsockname()!r})\ns.send(b'hi')"
        assert attempt(examiner, code) == "PermissionError"
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == "SOCK_STREAM" else listener.recv(9)


@linux
@pytest.mark.parametrize("kind", ["SOCK_DGRAM", "SOCK_DGRAM | socket.SOCK_NONBLOCK", "SOCK_RAW"])
@pytest.mark.parametrize("abstract", [True, False])
def test_a_socket_pair_reaches_no_listener(examiner, tmp_path, kind, abstract):
    address = f"\0{uuid.uuid4()}" if abstract else str(tmp_path / "s")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(address)
        listener.setblocking(False)
        code = (
            f"a, b = socket.socketpair(socket.AF_UNIX, socket.{kind})\na.sendto(b'hi', {address!r})"
        )
        assert attempt(examiner, code) == "PermissionError"
        with pytest.raises(BlockingIOError):
            listener.recv(9)


@linux
def test_shared_memory_is_the_kernels_own(examiner):
    name = f"test-{uuid.uuid4().hex}"
    outside = shared_memory.SharedMemory(name, create=True, size=8)
    try:
        attach = f"from multiprocessing.shared_memory import SharedMemory\nSharedMemory({name!r})"
        assert attempt(examiner, attach) == "FileNotFoundError"
        assert attempt(examiner, f"open('/dev/shm/{name}', 'rb')") == "PermissionError"
    finally:
        outside.close()
        outside.unlink()


@linux
def test_other_processes_cannot_be_signalled(examiner):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        for code in [
            f"os.kill({bystander.pid}, 9)",
            f"import posix; posix.kill({bystander.pid}, 9)",
            f"import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander.pid})",
            f"import resource; resource.prlimit({bystander.pid}, resource.RLIMIT_CPU, (0, 0))",
        ]:
            assert attempt(examiner, code) == "PermissionError", code
        attempt(
            examiner, f"import sys; sys.stdout.responder.send(dict(signal=9, pid={bystander.pid}))"
        )
        assert bystander.poll() is None
        bystander.kill()


DETACHED_CHILD = """
import subprocess
shell = subprocess.run('sleep 300 >/dev/null 2>&1 & echo $!', shell=True, capture_output=True)
print(int(shell.stdout))
"""


@linux
def test_no_child_outlives_its_submission(examiner):
    assert not psutil.pid_exists(int(attempt(examiner, DETACHED_CHILD)))


@linux
@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (
            "import subprocess\nmany = [subprocess.Popen(['sleep', '300']) for _ in range(40)]",
            "too many processes",
        ),
        (
            "import time\nfor n in range(9):\n    open(f'f{n}', 'wb').write(bytes(5_000_000))\n    time.sleep(0.1)",
            "too much to disk",
        ),
        ("open('big', 'wb').write(bytes(30_000_000))", "File too large"),
    ],
)
def test_processes_and_disk_are_limited(examiner, cell, cause):
    examination = examiner.examine(paper(cell))
    assert cause in examination.problems[0][1]
    assert {name: mark.score for name, mark in examination.marks.items()} == FULL


@linux
def test_memory_is_capped_between_polls(examiner):
    code = "import mmap\nmmap.mmap(-1, 500 * 1024**2, mmap.MAP_PRIVATE)"  # never touched, so not resident
    assert attempt(examiner, code) == "OSError"


@linux
def test_no_copy_of_a_source_is_readable(tmp_path, monkeypatch):
    """In a folder of packages: loose, renamed, compiled, installed from a path, and as shipped."""
    site = tmp_path / "site-packages"
    copies = [site / name for name in ("week3.py", "course/old/quiz.py.bak", "mine/exam.py")]
    for path in [*copies, site / "course" / "tools.py"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(QUIZ.read_bytes() if path in copies else b"x = 1")
    (site / "mine-1.dist-info").mkdir()
    (site / "mine-1.dist-info" / "RECORD").write_text("mine/exam.py,,\n")
    (site / "mine-1.dist-info" / "direct_url.json").write_text("{}")
    copies.append(Path(py_compile.compile(copies[-1])))
    copies.append(Path(autograder.__path__[0], "templates", "new_source.txt"))
    installed = [Path(folder, "coursekit", "material", "exercises") for folder in sys.path]
    copies += [path for folder in installed for path in folder.rglob("07_rare_classes.[pc]*")]
    assert len(copies) >= 7
    monkeypatch.setenv("PYTHONPATH", str(site))
    with Examiner(quiz().assignment) as examiner:
        assert attempt(examiner, "import course.tools\nprint(course.tools.x)") == "1"
        for path in copies:
            assert attempt(examiner, f"open({str(path)!r}, 'rb')") == "PermissionError", path


STASHES = {
    "a global": ("seen = []", "seen.append(x)", "seen"),
    "a file": ("", "open('seen', 'a').write(str(x))", "open('seen').read()"),
    "shared memory": ("import mmap\nseen = mmap.mmap(-1, 10**5)", "if len(x) == 2: seen[:99] = str(x).encode().ljust(99)", "seen[:99]"),
}  # fmt: skip


@pytest.mark.parametrize("stash", STASHES)
@pytest.mark.parametrize("as_they_come", [False, True])
def test_feedback_cannot_carry_a_hidden_input(examiner, stash, as_they_come, monkeypatch):
    monkeypatch.setattr("autograder.examiner.PATIENCE", 0)
    before, keep, fetch = STASHES[stash]
    cells = paper(
        before,
        rms=f"{keep}\nraise ValueError(str(x))",
        centre=f"import time\ntime.sleep(0.05)\nraise ValueError({fetch})",
    )
    cells.append(("code", f"print({fetch})\nraise ValueError({fetch})"))
    shown = repr(examiner.examine(cells, report=(lambda mark: None) if as_they_come else None))
    assert "ValueError: [2]" in shown and "987654" not in shown


@pytest.mark.parametrize(
    "junk",
    [
        "b'junk'",
        "b'[1]'",
        """b'{"reply": {"outcomes": [1]}}'""",
        """b'{"reply": {"stopped": []}}'""",
    ],
)
def test_a_garbled_reply_earns_nothing_and_harms_nothing(junk, examiner):
    marks = examiner.examine(
        paper(
            predict=f"import sys\nout = sys.stdout.responder.replies\nout.write({junk} + b'\\n')\nout.flush()"
        )
    ).marks
    assert {name: mark.score for name, mark in marks.items()} == FULL | {"q5": 0}


def test_grading_works_as_on_macos_and_windows(monkeypatch, tmp_path):
    """Kernels are started afresh, and the sandbox believes that it is not on Linux."""
    (tmp_path / "sitecustomize.py").write_text(
        "import types, sys, autograder.kernel.sandbox as s\n"
        "s.sys = types.SimpleNamespace(**vars(sys) | {'platform': 'darwin'})\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    child = "import subprocess, sys\nprint(subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(300)']).pid)"
    with Examiner(quiz().assignment, Limits(seconds=2)) as examiner:
        examination = examiner.examine([*paper(child, rms="while True: pass"), ("code", "np = 3")])
    assert {name: mark.score for name, mark in examination.marks.items()} == FULL | {"q1": 0}
    assert examiner.launcher.unprotected == {
        sandbox.FILES,
        sandbox.NETWORK,
        sandbox.MEMORY,
        sandbox.STRAYS,
    }
    pid = int(examination.output)
    assert not psutil.pid_exists(pid) or not is_alive(psutil.Process(pid))


@linux
def test_a_linux_without_landlock_grades_and_says_what_is_missing(tmp_path):
    notebook = save(tmp_path / "student-01.ipynb", paper())
    arguments = command("grade", QUIZ, notebook, "--out", tmp_path / "out")
    printed = subprocess.check_output(arguments, text=True, preexec_fn=without_landlock)
    assert [line for line in printed.splitlines() if "Not contained" in line] == [
        f"Not contained on this machine: {sandbox.FILES}."
    ]
    assert grades(tmp_path / "out")["student-01"]["auto_score"] == "9"
