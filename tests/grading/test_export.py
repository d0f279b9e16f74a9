"""Late penalties, and filling in the instructor's own sheet."""

import pytest
from papers import QUIZ, coursekit, grade_here, grades, paper, quiz, save_zip

from autograder import GraderError
from autograder.classroom.export import export_grades
from autograder.classroom.late import LatePolicy, parse_time, read_times

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (7),quiz (8),Current Score\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,10.00,12.00,(read only)\r\n"
    '"01, Stüdent",101,0001,s01,A,7.50,{},75.00\r\n'
    '"02, Stüdent",102,0002,s02,A,=1+1,{},\r\n'
    '"03, Stüdent",103,0003,s03,A,,,\r\n'
    '"04, Stüdent",104,0004,s04,A,,EX,\r\n'
    '"05, Stüdent",105,0005,s05,A,,,\r\n'
)
MOODLE = (
    "\ufeffIdentifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
    'Participant 101,学生 01,{},100.00,"Monday, 1 February 2027, 9:05 AM",-\n'
    "Participant 102,Student 02,{},100.00,-,-\n"
)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    files = {
        "a_101_1_quiz.ipynb": paper(),
        "b_102_2_quiz.ipynb": quiz().assignment.starter,
        "c_103_3_quiz.ipynb": "{",
        "d_104_4_quiz.ipynb": paper(),
        "e_999_5_quiz.ipynb": paper(),
    }
    book = grade_here([save_zip(folder / "in.zip", files)], folder / "out").book
    book.save_manual_mark("101", "q6", 1.5)
    return book


def fill(book, tmp_path, system, data, **options):
    (tmp_path / "sheet.csv").write_bytes(data)
    done = export_grades(book, system, tmp_path / "sheet.csv", tmp_path / "upload.csv", **options)
    return (tmp_path / "upload.csv").read_bytes(), done


def test_canvas_from_the_command_line(book, tmp_path):
    (tmp_path / "sheet.csv").write_bytes(CANVAS.format("", "4").encode())
    printed = coursekit(
        "export",
        book.folder,
        "--to",
        "canvas",
        "--sheet",
        "sheet.csv",
        "--out",
        "up.csv",
        cwd=tmp_path,
    ).stdout
    assert (tmp_path / "up.csv").read_bytes() == CANVAS.format("10.5", "0").encode()
    for remark in [
        "not exported (1): 999",
        "103 (unreadable)",
        "Excused, so left as it was (1): 104",
        "no submission (1): 105",
        "102 (was 4)",
    ]:
        assert remark in printed


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace('"', "").replace(", S", " S").replace(",", "\t").encode("utf-16"),
        lambda text: (
            "sep=;\r\n"
            + text.replace('"', "").replace(", S", " S").replace(",", ";").replace(".", ",")
        ).encode(),
        lambda text: ("Spring term,,,\r\n\r\n" + text + ",,,,,,,\r\n").encode(),
        lambda text: (
            text.replace(",101,", ",101.0,")
            .replace(",102,", ", 0102 ,")
            .replace("ID,SIS U", " id ,SIS U")
            .encode()
        ),
    ],
)
def test_a_sheet_saved_by_a_spreadsheet_changes_in_the_same_two_cells(book, tmp_path, resave):
    assert fill(book, tmp_path, "canvas", resave(CANVAS.format("", "")))[0] == resave(
        CANVAS.format("10.5", "0")
    )


def test_the_maximum_is_found_in_any_column_order(book, tmp_path):
    sheet = "quiz (8),Section,SIS Login ID,ID,Student\n24,,,,Points Possible\n{},A,s01,101,x\n"
    assert fill(book, tmp_path, "canvas", sheet.format("").encode())[0] == sheet.format(21).encode()


def test_an_extension_needs_a_time(tmp_path):
    (tmp_path / "more.csv").write_text("student,due\ns1,\n")
    with pytest.raises(GraderError, match="row 2: '' is not a time"):
        read_times(tmp_path / "more.csv", "due")


def test_moodle_scales_to_its_maximum(book, tmp_path):
    blank = MOODLE.format("", "").encode()
    assert fill(book, tmp_path, "moodle", blank)[0] == MOODLE.format("87.5", "0").encode()
    assert (
        fill(book, tmp_path, "moodle", blank, scale=False)[0] == MOODLE.format("10.5", "0").encode()
    )


def test_moodle_in_another_language(book, tmp_path):
    sheet = "ID;Bewertung;Bestwertung\nTeilnehmer/in101;{};24,00\nTeilnehmer/in999;{};24,00\n"
    with pytest.raises(GraderError, match="no column 'Identifier', only 'ID', .* --id-column"):
        fill(book, tmp_path, "moodle", sheet.encode())
    names = {"id_column": "ID", "column": "Bewertung", "max_column": "Bestwertung"}
    filled, done = fill(book, tmp_path, "moodle", sheet.format("", "").encode(), **names)
    assert filled == sheet.format("21", "18").encode()
    assert done.remarks["Exported WITHOUT their written answers, which are not marked"] == ["999"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CANVAS.replace("quiz (8)", "Test (8)"), "Say with --column"),
        (CANVAS.replace(",101,", ",1.01E+11,"), "row 4: a spreadsheet has rounded"),
        (CANVAS.replace(",10", ",20"), "No student"),
        ("PK\x03\x04", "save it from the spreadsheet as CSV"),
        ("", "empty"),
    ],
)
def test_an_unusable_sheet_is_named_and_nothing_is_written(book, tmp_path, text, words):
    with pytest.raises(GraderError, match=words):
        fill(book, tmp_path, "canvas", text.encode())
    assert not (tmp_path / "upload.csv").exists()


@pytest.mark.parametrize(
    ("student", "submitted", "flagged", "days", "doubted"),
    [
        ("a", "2027-01-31T23:59:30", None, 0, False),
        ("a", "2027-02-01T00:00:00", None, 1, False),
        ("a", "2027-02-02T00:00:01", None, 2, False),
        ("extended", "2027-02-03T12:00:00", None, 0, False),
        ("extended", "2027-02-04T12:00:00", True, 1, False),
        ("a", None, False, 0, False),
        ("a", None, True, 1, True),
        ("extended", None, True, 0, True),
        ("a", None, None, 0, True),
    ],
)
def test_days_late(student, submitted, flagged, days, doubted):
    policy = LatePolicy(
        parse_time("2027-01-31 23:59", ""), 60, {"extended": parse_time("3 Feb 2027", "")}
    )
    lateness = policy.lateness(student, submitted, flagged)
    assert (lateness.days, lateness.share_lost, bool(lateness.doubt)) == (
        days,
        min(1, 0.6 * days),
        doubted,
    )


@pytest.mark.parametrize("text", ["01/02/2027", "3 February", "tomorrow", "46418"])
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(GraderError, match="write it as"):
        parse_time(text, "--due")


def test_times_from_moodles_worksheet(tmp_path):
    (tmp_path / "w.csv").write_text(MOODLE, encoding="utf-8")
    assert read_times(tmp_path / "w.csv", "submitted") == {"101": "2027-02-01T09:05:59"}


def test_the_policy_applies_and_is_remembered(tmp_path):
    files = {f"W_s{n}_attempt_2027-02-02-10-00-00_quiz.ipynb": paper() for n in (1, 2)}
    (tmp_path / "more.csv").write_text("student;due\ns2;2027-02-02\ns9;2027-02-02\n")
    arguments = [
        "grade",
        QUIZ,
        save_zip(tmp_path / "in.zip", files),
        "--out",
        tmp_path / "out",
        "--jobs",
        1,
    ]
    policy = ["--due", "2027-01-31", "--late-penalty", 10, "--extensions", tmp_path / "more.csv"]
    assert "Extensions that match no submission: s9" in coursekit(*arguments, *policy).stdout
    coursekit(*arguments)
    rows = grades(tmp_path / "out")
    assert [(row["auto_score"], row["score"]) for row in rows.values()] == [
        ("9", "7.2"),
        ("9", "9"),
    ]
