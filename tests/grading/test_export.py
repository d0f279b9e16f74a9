"""Filling in each course system's own sheet."""

import csv
import io
import json
import re
import shutil
import zipfile

import pytest
from papers import Seat, coursekit, edited_quiz, grade_here, here, paper, quiz, save_zip

from autograder import GraderError
from autograder.classroom import intake
from autograder.classroom.export import OTHER_NAME, export_grades
from autograder.classroom.gradebook import Gradebook
from autograder.classroom.gradesheets import Columns
from autograder.classroom.records import Store
from autograder.release import notebook_text
from autograder.source import load_source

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
UPLOAD = (  # without the other assignment
    "Student,ID,SIS User ID,SIS Login ID,Section,quiz (8),Current Score\r\n"
    "    Points Possible,,,,,12.00,(read only)\r\n"
    '"01, Stüdent",101,0001,s01,A,{},75.00\r\n'
    '"02, Stüdent",102,0002,s02,A,{},\r\n'
    '"03, Stüdent",103,0003,s03,A,,\r\n'
    '"04, Stüdent",104,0004,s04,A,EX,\r\n'
    '"05, Stüdent",105,0005,s05,A,,\r\n'
)
MOODLE = (
    "\ufeffIdentifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
    'Participant 101,学生 01,{},100.00,"Monday, 1 February 2027, 9:05 AM",-\n'
    "Participant 102,Student 02,{},100.00,-,-\n"
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    files = {
        "a_101_1_quiz.ipynb": paper(),
        "b_102_2_quiz.ipynb": quiz().assignment.starter,
        "c_103_3_quiz.ipynb": "{",
        "d_104_4_quiz.ipynb": paper(),
        "e_999_5_quiz.ipynb": paper(),
    }
    grade_here([save_zip(folder / "in.zip", files)], folder / "out")
    Seat(folder / "out").open("101").save(1.5)
    return folder / "out"


@pytest.fixture
def book(graded, tmp_path):
    return Gradebook(shutil.copytree(graded, tmp_path / "out"))


def fill(book, tmp_path, system, data, scale=True, **columns):
    (tmp_path / "sheet.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    paths = tmp_path / "sheet.csv", tmp_path / "upload.csv"
    done = export_grades(Gradebook(book.folder), system, *paths, Columns(**columns), scale)
    return paths[1].read_bytes(), done


def column(data, index):
    return [row[index] for row in csv.reader(io.StringIO(data.decode("utf-8-sig")))][1:]


def marked(tmp_path, files):
    """Each notebook is the solution with the mark for q6 that is given, so 9 points more."""
    download = {name: paper(written=f"Worth {points}.") for name, points in files.items()}
    book = grade_here([save_zip(tmp_path / "in.zip", download)], tmp_path / "out").book
    seat = Seat(book.folder)
    while seat.view:
        seat.save(seat.view["html"].split("Worth ")[1][0])
        seat.next()
    return book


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
    assert (tmp_path / "up.csv").read_bytes() == UPLOAD.format("10.5", "0").encode()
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
        lambda text: (
            text.replace('"', "").replace(", S", " S").replace(",", ";").replace(".", ",")
        ).encode(),
        lambda text: text.replace("Stüdent", "😀").encode(),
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
        UPLOAD.format("10.5", "0")
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: f"Spring term,,,\r\n\r\n{text},,,,,,,\r\n".encode(),
        lambda text: f"sep=,\r\n{text}".encode(),
        lambda text: re.sub(r",(?! S)", "\t", text).encode("utf-16"),
    ],
)
def test_what_canvas_would_not_take_is_left_out(book, tmp_path, resave):
    upload = fill(book, tmp_path, "canvas", resave(CANVAS.format("", "")))[0]
    assert upload.decode("utf-8-sig") == UPLOAD.format("10.5", "0")


def test_the_maximum_is_found_in_any_column_order(book, tmp_path):
    sheet = "quiz (8),Section,SIS Login ID,ID,Student\n24,,,,Points Possible\n{},A,s01,101,x\n"
    assert fill(book, tmp_path, "canvas", sheet.format("").encode())[0] == sheet.format(21).encode()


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
    names = {"ids": "ID", "grade": "Bewertung", "maximum": "Bestwertung"}
    filled, done = fill(book, tmp_path, "moodle", sheet.format("", "").encode(), **names)
    assert filled == sheet.format("21", "").encode()
    assert done.remarks["Not settled, so left blank"] == ["999 (q6 not marked)"]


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


ONE = 'Student,ID,Section,{} (80)\nPoints Possible,,,12\nA,101,"1,2",{}\nB,102,,{}\n'


def test_another_assignments_grades_are_never_overwritten(book, tmp_path):
    with pytest.raises(GraderError, match="'Midterm \\(80\\)', which has grades in it already"):
        fill(book, tmp_path, "canvas", ONE.format("Midterm", "", 7))
    assert column(fill(book, tmp_path, "canvas", ONE.format("Week 1", "", ""))[0], 3)[1] == "10.5"
    # It is known to be this assignment's column from then on.
    assert column(fill(book, tmp_path, "canvas", ONE.format("Week 1", 9, 7))[0], 3) == [
        "12",
        "10.5",
        "0",
    ]


def test_an_upload_never_takes_the_place_of_the_record(book):
    with pytest.raises(GraderError, match="the class's own files"):
        here(
            "export",
            book.folder,
            "--to",
            "canvas",
            "--sheet",
            "x.csv",
            "--out",
            book.folder / "grades.csv",
        )


def test_only_the_sheets_numbers_decide_its_decimal_mark(book, tmp_path):
    sheet = 'Identifier,Grade,Maximum grade,Online text\nParticipant 101,,{},"3,5"\n'
    for maximum, grade in [("12.00", "10.5"), ('"12,00"', "10,5")]:
        assert column(fill(book, tmp_path, "moodle", sheet.format(maximum))[0], 1) == [grade]


def test_an_unsettled_score_is_blank_and_listed(book, tmp_path):
    def exported():
        upload, done = fill(book, tmp_path, "canvas", ONE.format("quiz", 8, ""))
        return column(upload, 3)[1:], done.remarks["Not settled, so left blank"]

    grade_here(
        [save_zip(tmp_path / "in.zip", {"a_101_9_quiz.ipynb": paper(written="New.")})], book.folder
    )
    assert exported() == (["", "0"], ["101 (q6 not marked; was 8)"])
    here("adjust", book.folder, 101, "q6", 3, "--reason", "Read it again.")
    assert exported() == (["12", "0"], [])
    # A regrade with other points that is killed before it runs anything.
    intake.set_assignment(
        Store(book.folder), load_source(edited_quiz(tmp_path, "points=3", "points=1")), {}
    )
    assert exported() == (["", ""], ["101 (outdated; was 8)", "102 (outdated)"])


TEAMS = (
    "Identifier,Full name,Group,Grade,Maximum grade\n"
    "Participant 11,Student 01,Team A,,12\nParticipant 12,Student 02,Team A,,12\n"
    "Participant 13,Student 03,Team B,,12\nParticipant 14,Student 04,Team C,,12\n"
)


@pytest.mark.parametrize(
    "files",
    [
        {
            "Team A_13_assignsubmission_file/q.ipynb": 3,
            "Team B_11_assignsubmission_file/q.ipynb": 1,
        },
        {
            "Team A-Student 01_11_assignsubmission_file_/q.ipynb": 3,
            "Team A-Student 02_12_assignsubmission_file_/q.ipynb": 3,
            "Team B-Student 03_13_assignsubmission_file_/q.ipynb": 1,
        },
    ],
)
def test_a_moodle_groups_mark_goes_to_its_members(tmp_path, files):
    book = marked(tmp_path, files)
    assert column(fill(book, tmp_path, "moodle", TEAMS)[0], 3) == ["12", "12", "10", ""]
    here("adjust", book.folder, "Team A", "q1", 1, "--reason", "Copied from the lesson.")
    upload, done = fill(book, tmp_path, "moodle", TEAMS)
    assert (
        column(upload, 3) == ["10", "10", "10", ""]
        and done.remarks["Changed since the last export"]
    )


def test_a_participant_under_another_name_is_asked_about(tmp_path):
    names = {"Student 01_11": 1, "Student Middle 02_12": 2, "New Name_13": 3}
    book = marked(
        tmp_path, {f"{name}_assignsubmission_file/q.ipynb": n for name, n in names.items()}
    )
    upload, done = fill(book, tmp_path, "moodle", TEAMS)
    assert column(upload, 3) == ["10", "11", "", ""] and done.remarks[OTHER_NAME] == ["13"]
    here("match", book.folder, 13, "Participant 13")
    assert column(fill(book, tmp_path, "moodle", TEAMS)[0], 3) == ["10", "11", "12", ""]


def test_a_submission_from_after_the_download_is_left_blank(tmp_path):
    book = marked(tmp_path, {"Student 01_11_assignsubmission_file/q.ipynb": 1})
    (path,) = book.folder.glob("results/11/*-attempt-*")  # as if it was graded in 2020
    path.write_text(json.dumps(json.loads(path.read_text()) | {"at": "2020-01-10T12:00:00+00:00"}))
    sheet = "Identifier,Grade,Last modified (submission)\nParticipant 11,,{} January 2020\n"
    assert [column(fill(book, tmp_path, "moodle", sheet.format(day))[0], 1) for day in (8, 12)] == [
        ["10"],
        [""],
    ]


def test_a_zip_that_was_made_before_the_submission_is_left_blank(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for n in (11, 12):
            member = zipfile.ZipInfo(
                f"S {n}_{n}_assignsubmission_file/q.ipynb", (2020, 1, 10, 0, 0, 0)
            )
            archive.writestr(member, notebook_text(paper()[:-1]))
    book = grade_here([tmp_path / "in.zip"], tmp_path / "out").book
    sheet = "Identifier,Grade,Last modified (submission)\nParticipant 11,,9 January 2020\nParticipant 12,,14 January 2020\n"
    assert column(fill(book, tmp_path, "moodle", sheet)[0], 1) == ["9", ""]


def test_a_draft_is_held_until_a_person_says_that_it_counts(tmp_path):
    book = marked(tmp_path, {"Student 01_11_assignsubmission_file/q.ipynb": 1})
    sheet = "Identifier,Grade,Status\nParticipant 11,,Draft (not submitted)\n"
    assert column(fill(book, tmp_path, "moodle", sheet)[0], 1) == [""]
    here("choose", book.folder, 11, 1, "--reason", "They forgot to press Submit.")
    assert column(fill(book, tmp_path, "moodle", sheet)[0], 1) == ["10"]


def test_a_moodle_group_is_never_taken_for_a_participant(tmp_path):
    book = marked(tmp_path, {"Team A_13_assignsubmission_file/q.ipynb": 3})
    with pytest.raises(GraderError, match="--group-column"):
        fill(book, tmp_path, "moodle", TEAMS.replace("Group", "Gruppe"))
    filled = fill(book, tmp_path, "moodle", TEAMS.replace("Group", "Gruppe"), group="Gruppe")[0]
    assert column(filled, 3) == ["12", "12", "", ""]


@pytest.mark.parametrize("header", ["Scale", "Skala"])
def test_a_scale_is_refused(book, tmp_path, header):
    rows = "".join(f'Participant {n},,"Fail\nPass"\n' for n in (101, 102))
    with pytest.raises(GraderError, match="on a scale \\(Fail, Pass\\)"):
        fill(book, tmp_path, "moodle", f"Identifier,Grade,{header}\n{rows}")


def test_anonymous_canvas_is_refused(tmp_path):
    book = marked(tmp_path, {"anon_aB3xZ_5006_quiz.ipynb": 1, "anon_101_5007_quiz.ipynb": 2})
    with pytest.raises(GraderError, match="no anonymous ids"):
        fill(book, tmp_path, "canvas", ONE.format("quiz", "", ""))


def test_brightspace_goes_by_name_only_where_that_is_one_person(tmp_path):
    senders = {
        "501-77 - Student One": 3,
        "502-77 - Student Two": 2,
        "503-77 - Student Three 400123003": 1,
    }
    book = marked(
        tmp_path, {f"{who} - Sep 24, 2026 926 PM/q.ipynb": n for who, n in senders.items()}
    )
    sheet = (
        "OrgDefinedId,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:5>,"
        "quiz Points Grade <Numeric MaxPoints:24 Weight:10>,Calculated Final Grade Numerator,End-of-Line Indicator\n"
        "#400123001,One,Student,4,,4,#\n#400123002,Two,Student,4,,4,#\n"
        "#400123003,Three,Student,4,,4,#\n#400123004,Two,Student,4,,4,#\n"
    )
    upload, done = fill(book, tmp_path, "brightspace", sheet)
    assert upload.decode().splitlines()[1] == "#400123001,One,Student,24,#"
    assert column(upload, 3) == ["24", "", "20", ""]
    assert done.remarks["On several rows of the sheet, so not exported"] == ["502"]
    here("match", book.folder, 502, 400123004)
    assert column(fill(book, tmp_path, "brightspace", sheet)[0], 3) == ["24", "", "20", "22"]


def test_blackboard_in_its_tabbed_form(tmp_path):
    book = marked(tmp_path, {f"W_s{n}_attempt_2027-02-02-10-00-00_q.ipynb": n for n in (1, 2)})
    header = "Last Name\tUsername\t{}Week 1 [Total Pts: 6 {}] |27\r\n"
    others = "Total [Total Pts: up to 100 Score] |25\t"
    sheet = header.format(others, "Score") + "A\ts1\t9\tNeeds Grading\r\nB\ts2\t9\t\r\n"
    upload = fill(book, tmp_path, "blackboard", sheet.encode("utf-16"))[0]
    assert upload == (header.format("", "Score") + "A\ts1\t5\r\nB\ts2\t5.5\r\n").encode("utf-16")
    with pytest.raises(GraderError, match="not shown as points"):
        fill(book, tmp_path, "blackboard", sheet.replace("6 Score", "6 Letter"), grade="Week 1")
