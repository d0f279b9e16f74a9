"""Downloads are read as they come."""

import io
import zipfile

import pytest
from papers import QUIZ, paper, quiz, save, save_zip

from autograder import GraderError
from autograder.classroom.inbox import choose_work, find_submissions
from autograder.release import notebook_text

OLD, NEW = paper(written="old"), paper(written="new")
OTHER = [("code", 'from autograder import start\ncheck, a, b = start("week9")')]


def read(*paths):
    submissions, strays = find_submissions(paths, quiz().assignment)
    works = {each.student: choose_work(each, quiz().assignment) for each in submissions}
    assert len(works) == len(submissions)
    return works, strays


def statuses(works):
    return {student: work.status for student, work in works.items()}


def zipped(files):
    return save_zip(io.BytesIO(), files).getvalue()


def test_canvas(tmp_path):
    files = {
        "student01_101_5001_quiz.ipynb": OLD,
        "student01_LATE_101_5009_quiz-1.ipynb": NEW,
        "学生02_102_5002_作业_2_3_final.ipynb": NEW,
        "student_03_103_5003_work.zip": zipped({"work/quiz.ipynb": NEW, "work/data.csv": "1"}),
        "student04_104_5004_quiz.pdf": "%PDF",
        "student05_105_text.html": "<p>",
        "LATE_anon_aB3xZ_5006_quiz.ipynb": NEW,
        "student07_107_5007_quiz.ipynb": OLD,
        "student07_107_5008_quiz-1.ipynb": "{",
        "student08_108_5010_week9.ipynb": OTHER,
        "__MACOSX/._student01_101_5001_quiz.ipynb": "x",
        "notes.txt": "x",
    }
    works, strays = read(save_zip(tmp_path / "submissions.zip", files))
    assert statuses(works) == dict.fromkeys(["101", "102", "103", "aB3xZ", "107"], "graded") | {
        "104": "no_notebook",
        "105": "no_notebook",
        "108": "wrong_assignment",
    }
    assert (works["101"].cells, works["101"].origin.late) == (NEW, True)
    assert "not submissions.zip/student01_101_5001_quiz.ipynb" in works["101"].notes[0]
    assert (works["102"].origin.late, works["aB3xZ"].origin.late) == (False, True)
    assert (
        works["107"].cells == OLD and "quiz-1.ipynb: the file is cut short" in works["107"].notes[0]
    )
    assert strays == ["submissions.zip/notes.txt"]


def test_moodle(tmp_path):
    files = {
        "Student 01_11_assignsubmission_file/quiz.ipynb": NEW,
        "Студент 02_12_assignsubmission_file_/my_2_3_quiz.ipynb": NEW,
        "Студент 02_12_assignsubmission_file_/.ipynb_checkpoints/quiz-checkpoint.ipynb": OLD,
        "Student_03_13_assignsubmission_file_quiz.ipynb": NEW,
        "Team 4_14_assignsubmission_file/quiz.ipynb": quiz().assignment.starter,
        "Team 4_14_assignsubmission_file/done.ipynb": NEW,
        "Team 4_14_assignsubmission_file/week9.ipynb": OTHER,
        "Student 05_15_assignsubmission_onlinetext/onlinetext.html": "<p>",
    }
    works, _ = read(save_zip(tmp_path / "download.zip", files))
    assert statuses(works) == dict.fromkeys(["11", "12", "13", "14"], "graded") | {
        "15": "no_notebook"
    }
    assert all(works[student].cells == NEW and not works[student].notes for student in ("12", "14"))
    assert works["12"].origin.name == "Студент 02"


def test_blackboard(tmp_path):
    files = {
        "Week_3_student_01_attempt_2027-01-30-10-00-00_quiz.ipynb": OLD,
        "Week_3_student_01_attempt_2027-02-01-09-30-05_a.ipynb": NEW,
        "Week_3_student_01_attempt_2027-02-01-09-30-05.txt": "Name: Student 01 (student_01)\r\nDate Submitted: x",
        "Week_3_other_01_attempt_2027-01-30-10-00-00_quiz.ipynb": NEW,
        "Week_3_s03_attempt_2027-01-30-10-00-00.txt": "Name: Student 03 (s03)\n",
    }
    works, _ = read(save_zip(tmp_path / "gradebook.zip", files))
    assert statuses(works) == {"student_01": "graded", "other_01": "graded", "s03": "no_notebook"}
    assert (works["student_01"].cells, works["student_01"].origin.submitted) == (
        NEW,
        "2027-02-01T09:30:05",
    )


def test_brightspace(tmp_path):
    files = {
        "501-77 - Student 01 - Sep 24, 2026 926 PM/quiz.ipynb": NEW,
        "501-77 - Student 01 - Sep 24, 2026 1105 AM/quiz.ipynb": OLD,
        "501-77 - Student 01 - Sep 24, 2026 1105 AM/stale.py": "x = 1",
        "502-77 - Student-Two 02 - Oct 1, 2026 1201 AM - my - quiz.ipynb": NEW,
        "502-77 - Student-Two 02 - Oct 1, 2026 1201 AM - helpers.py": "x = 1",
        "index.html": "<p>",
    }
    works, _ = read(save_zip(tmp_path / "Quiz Download Oct 2, 2026 900 AM.zip", files))
    seen = {
        s: (w.origin.name, w.origin.submitted, w.cells, [*w.companions]) for s, w in works.items()
    }
    assert seen == {
        "501": ("Student 01", "2026-09-24T21:26:00", NEW, []),
        "502": ("Student-Two 02", "2026-10-01T00:01:00", NEW, ["helpers.py"]),
    }


@pytest.mark.parametrize(
    ("first", "second", "encoding"),
    [("Анна", "Иван", "cp866"), ("王芳", "李娜", "gbk"), ("表一", "表二", "shift_jis")],
)
def test_names_in_a_code_page_stay_distinct(tmp_path, first, second, encoding):
    path = save_zip(tmp_path / "in.zip", {"XXXX/quiz.ipynb": OLD, "YYYY/quiz.ipynb": NEW})
    data = path.read_bytes().replace(b"XXXX", first.encode(encoding))
    path.write_bytes(data.replace(b"YYYY", second.encode(encoding)))
    assert sorted(work.cells for work in read(path)[0].values()) == [NEW, OLD]


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["a.ipynb", "b.ipynb", "c.ipynb.json"], ["a", "b", "c"]),
        (["a/quiz.ipynb", "b/mine.ipynb", "c/src/quiz.ipynb"], ["a", "b", "c"]),
        (["all/a/quiz.ipynb", "all/b/quiz.ipynb"], ["a", "b"]),
        (["all/s-1.ipynb", "all/s-10.ipynb"], ["s-1", "s-10"]),
        (["mon/a.ipynb", "mon/b.ipynb", "tue/c.ipynb", "tue/d.ipynb"], ["a", "b", "c", "d"]),
        (["a/quiz.ipynb", "a/quiz-Copy1.ipynb", "b/quiz.ipynb"], ["a", "b"]),
        (["a.ipynb", "b.ipynb", "late/c.ipynb", "d/quiz.ipynb"], ["a", "b", "c", "d"]),
        (["hw_2027_1_a.ipynb", "hw_2027_1_b.ipynb"], ["hw_2027_1_a", "hw_2027_1_b"]),
        (
            ["hw_7_20231234_a.ipynb", "hw_7_20235678_b.ipynb"],
            ["hw_7_20231234_a", "hw_7_20235678_b"],
        ),
        (
            ["ml_3_20231234_a.ipynb", "ml_3_20235678_b.ipynb"],
            ["ml_3_20231234_a", "ml_3_20235678_b"],
        ),
        (
            ["lab_2_555_x.ipynb", "lab_2_556_x.ipynb", "c_9_5001_x.ipynb"],
            ["9", "lab_2_555_x", "lab_2_556_x"],
        ),
        (["cs_4780_555_q.ipynb", "cs_4780_556_q.ipynb"], ["cs_4780_555_q", "cs_4780_556_q"]),
        (["group_1_4567_89012_hw.ipynb"], ["4567"]),
        (
            ["owls_12_LATE_4567_89012_hw.ipynb", "b_4568_89013_10_nonstandard.ipynb"],
            ["4567", "4568"],
        ),
        (
            ["owls_2_4567_89012_hw.ipynb", "b_45_89013_20231234_hw.ipynb", "c_46_89014_hw.ipynb"],
            ["45", "4567", "46"],
        ),
        (["a_7_1_hw.ipynb", "b_7_2_hw.ipynb"], ["a_7_1_hw", "b_7_2_hw"]),
        (["a.ipynb", "b.ipynb", "again/a.ipynb"], ["a (in)", "a (in/again)", "b"]),
    ],
)
def test_plain_folders(tmp_path, files, students):
    for name in files:
        save(tmp_path / "in" / name, NEW)
    assert sorted(read(tmp_path / "in")[0]) == students


def test_several_paths(tmp_path):
    alike = [save(tmp_path / student / "quiz.ipynb", NEW) for student in "ab"]
    assert (
        sorted(read(*alike)[0]) == sorted(read(*(path.parent for path in alike))[0]) == ["a", "b"]
    )
    assert sorted(read(alike[0], save(tmp_path / "x" / "c.ipynb", NEW))[0]) == ["c", "quiz"]


def test_names_in_utf_8_without_the_flag(tmp_path):
    path = save_zip(tmp_path / "in.zip", {"XXXXXX.ipynb": NEW, "b.ipynb": NEW})
    path.write_bytes(path.read_bytes().replace(b"XXXXXX", "学生".encode()))
    assert sorted(read(path)[0]) == ["b", "学生"]


def test_bad_files_are_refused_one_at_a_time(tmp_path):
    files = {
        "a_1_1_quiz.ipynb": NEW,
        "../b_2_2_quiz.ipynb": NEW,
        "c_3_3_work.zip": zipped({"..\\..\\quiz.ipynb": NEW}),
        "d_4_4_quiz.ipynb": notebook_text(NEW) + " " * 53_000_000,
        "e_5_5_work.zip": b"PK not a zip",
        "f_6_6_work.zip": zipped({"a.zip": zipped({"quiz.ipynb": NEW})}),
        "g_7_7_quiz.ipynb": NEW * 100,
        "/h_8_8_quiz.ipynb": NEW,
    }
    path = save_zip(tmp_path / "in.zip", files)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("i_9_9_quiz.ipynb", notebook_text(NEW))
    assert list(statuses(read(path)[0]).values()) == [
        "graded",
        "refused",
        "refused",
        "too_large",
        "unreadable",
        "refused",
        "too_large",
        "refused",
        "refused",
    ]
    assert [file.name for file in tmp_path.iterdir()] == ["in.zip"]


def test_many_large_notebooks_from_one_student_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.classroom.inbox.MAX_STUDENT_BYTES", 20_000)
    many = zipped({f"{n}.ipynb": NEW for n in range(9)})
    path = save_zip(tmp_path / "hw_7_1_all.zip", {"a_1_1_work.zip": many, "b_2_2_quiz.ipynb": NEW})
    assert statuses(read(path)[0]) == {"1": "too_large", "2": "graded"}


def test_a_link_to_the_solution_is_refused(tmp_path):
    save(tmp_path / "in" / "a.ipynb", NEW)
    (tmp_path / "in" / "b.ipynb").symlink_to(save(tmp_path / "solution.ipynb", NEW))
    assert statuses(read(tmp_path / "in")[0]) == {"a": "graded", "b": "refused"}


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(GraderError, match="no notebooks"):
        read(tmp_path)


IMPORTS = paper("import helpers\nopen('data/prices.csv')")


@pytest.mark.parametrize(
    ("files", "given"),
    [
        (
            ["a/quiz.ipynb", "a/helpers.py", "a/data/x.csv", "b/quiz.ipynb", "b/theirs.py"],
            ["data/x.csv", "helpers.py"],
        ),
        (
            ["a_1_51_quiz.ipynb", "a_1_52_helpers-1.py", "b_2_53_theirs.py"],
            ["helpers-1.py", "helpers.py"],
        ),
        (
            ["A_1_assignsubmission_file/quiz.ipynb", "A_1_assignsubmission_file/helpers.py"],
            ["helpers.py"],
        ),
        (
            ["A_1_assignsubmission_file_quiz.ipynb", "A_1_assignsubmission_file_helpers.py"],
            ["helpers.py"],
        ),
        (
            [
                "Quiz_a_attempt_2027-01-31-10-00-00_quiz.ipynb",
                "Quiz_a_attempt_2027-01-31-10-00-00_helpers.py",
            ],
            ["helpers.py"],
        ),
        (
            ["a.ipynb", "helpers.py", "data/prices.csv", "gradebook.csv"],
            ["data/prices.csv", "helpers.py"],
        ),
        (["a.ipynb", "b.ipynb", "helpers.py", "other.py", "data/prices.csv"], ["helpers.py"]),
    ],
)
def test_files_handed_in_beside_a_notebook(tmp_path, files, given):
    contents = {name: IMPORTS if name.endswith("ipynb") else "x = 1" for name in files}
    works, _ = read(save_zip(tmp_path / "download.zip", contents))
    assert sorted(works[min(works)].companions) == given


def test_a_notebook_passed_alone_has_its_modules_but_never_a_source(tmp_path):
    (tmp_path / "helpers.py").write_text("import more, quiz")
    (tmp_path / "more.py").write_text("x = 1")
    (tmp_path / "quiz.py").write_bytes(QUIZ.read_bytes())
    works, _ = read(save(tmp_path / "a.ipynb", IMPORTS))
    assert sorted(works["a"].companions) == ["helpers.py", "more.py"]


def test_notebooks_of_one_name_each_have_their_own_modules(tmp_path):
    paths = [save(tmp_path / student / "quiz.ipynb", IMPORTS) for student in "ab"]
    for path in paths:
        path.with_name("helpers.py").write_text(path.parent.name)
    works, _ = read(*paths)
    assert [works[student].companions for student in "ab"] == [
        {"helpers.py": b"a"},
        {"helpers.py": b"b"},
    ]


def test_a_zips_index_is_read_once(tmp_path, monkeypatch):
    path = save_zip(tmp_path / "download.zip", {f"s{n}/quiz.ipynb": NEW for n in range(40)})
    opened, ZipFile = [], zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda *args: opened.append(args) or ZipFile(*args))
    assert len(read(path)[0]) == 40 and len(opened) == 1
