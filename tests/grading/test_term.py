"""A term, from the roster to the totals."""

import csv
import itertools
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from papers import (
    QUIZ,
    Seat,
    command,
    edited_quiz,
    feedback_of,
    grades,
    here,
    paper,
    quiz,
    records_in,
    save,
    save_zip,
)

from autograder import GraderError
from autograder.assignment import Assignment
from autograder.classroom.publishing import Publisher
from autograder.classroom.totals import group_score
from autograder.submission import read_cells

GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,hw1 (71),Homework 2 (72),project (73)\n"
    "    Points Possible,,,,,12.00,100.00,12.00\n"
    + "".join(f'"0{n}, Student",10{n},student-0{n},s0{n},A,,,\n' for n in range(1, 6))
    + '"Student, Test",999,,8f3a,A,,,\n'
)
COURSE = """\
timezone = "America/New_York"
system = "canvas"

[late]
percent_per_day = 10
slip_days = 2

[groups.homework]
weight = 40
drop_lowest = 1

[assignments.hw1]
group = "homework"
due = "2026-02-01 23:59"
absent = "zero"
submitted = { student-03 = "2026-02-02 10:00" }

[assignments.hw2]
group = "homework"
due = "2026-02-08 23:59"
column = "Homework 2"
excused = ["student-05"]
extensions = { student-02 = "2026-02-11 12:00" }

[assignments.project]
weight = 60
due = "2026-03-01"
teams = "team"
"""
TEAMS = {"student-01": "Owls", "student-02": "Owls", "student-03": "Larks", "student-04": "Larks"}


def start(folder, sheet, settings, teams=None):
    (folder / "class.csv").write_text(sheet, encoding="utf-8")
    here("term", "new", folder / "term", "--roster", folder / "class.csv")
    term = folder / "term"
    (term / "course.toml").write_text(settings, encoding="utf-8")
    rows = table(term / "roster.csv")
    with (term / "roster.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, next(iter(rows.values())))
        writer.writeheader()
        writer.writerows(row | {"team": (teams or {}).get(s, "")} for s, row in rows.items())
    for name in ("hw1", "hw2", "project"):
        shutil.copy(QUIZ, term / "sources" / f"{name}.py")
    return term


def table(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def solved(name):
    here("release", name, "--solutions")
    with open(f"solutions/{name}/{name}.ipynb", "rb") as file:
        return read_cells(file.read())


def mark_all(name):
    """Each answer says what it is worth."""
    seat = Seat(Path("results", name).resolve())
    while seat.view:
        seat.save(seat.view["html"].split("Worth ")[1][0], with_twins=True)
        seat.next()


def uploaded(name, column):
    here("export", name)
    rows = table(Path("uploads", f"{name}.csv"), "ID")
    return [rows[f"10{n}"][column] for n in range(1, 6)]


def test_a_term_from_download_to_upload(tmp_path, monkeypatch):
    monkeypatch.chdir(term := start(tmp_path, GRADEBOOK, COURSE, TEAMS))
    (term / "sheets" / "gradebook.csv").write_text(GRADEBOOK)

    def work(cells, essay, is_right=True, scratch=None):
        """9 automatic points, or 6, and the essay's."""
        slip = {} if is_right else {"rms": "return 0"}
        return paper(scratch, cells, written=f"Worth {essay}.", **slip)

    # hw1: student-02 hands in again, student-03 spends a slip day, and student-04 is absent.
    cells = solved("hw1")
    files = {
        "a_101_11_hw1.ipynb": work(cells, 3),
        "b_102_12_hw1.ipynb": work(cells, 0, False),
        "c_LATE_103_13_hw1.ipynb": work(cells, 0, False),
        "e_105_15_hw1.ipynb": work(cells, 0),
    }
    save_zip(term / "downloads" / "hw1.zip", files)
    assert "4 graded, 1 absent" in here("grade", "hw1")
    assert uploaded("hw1", "hw1 (71)") == ["", "", "", "0", ""]
    mark_all("hw1")
    here("grade", "hw1", save_zip(tmp_path / "again.zip", {"b_102_19_hw1.ipynb": work(cells, 1)}))
    here("grade", "hw1")
    mark_all("hw1")
    assert uploaded("hw1", "hw1 (71)") == ["12", "10", "6", "0", "9"]

    # hw2: the run is killed. student-02 has an extension, student-03 is three days late with
    # one slip day left, and student-05 is excused.
    cells, slow = solved("hw2"), "import time\ntime.sleep(0.5)"
    files = {
        "a_101_21_hw2.ipynb": work(cells, 0, False, slow),
        "b_LATE_102_22_hw2.ipynb": work(cells, 3, True, slow),
        "c_LATE_103_23_hw2.ipynb": work(cells, 3, True, slow),
        "d_104_24_hw2.ipynb": work(cells, 0, False, slow),
    }
    save_zip(term / "downloads" / "hw2.zip", files)
    with subprocess.Popen(command("grade", "hw2", "--jobs", 1), stdout=subprocess.DEVNULL) as run:
        while not list(term.glob("results/hw2/results/*/*-result-*")) and run.poll() is None:
            time.sleep(0.02)
        run.kill()
    assert "student-04 (outdated)" in here("export", "hw2")
    here("grade", "hw2")
    mark_all("hw2")
    assert uploaded("hw2", "Homework 2 (72)") == ["50", "", "", "50", "EX"]
    (tmp_path / "times.csv").write_text(
        "student,submitted\ns02,2/11/2026 9:00\n103,2026-02-11 09:00\nx,2/13/2026\n"
    )
    here("grade", "hw2", "--submitted", tmp_path / "times.csv")
    assert uploaded("hw2", "Homework 2 (72)") == ["50", "100", "80", "50", "EX"]  # 12 · 0.8 / 12

    # The project: each team hands in once, and the Larks ask for a regrade.
    cells = solved("project")
    files = {
        "owls_102_31_project.ipynb": work(cells, 3),
        "larks_104_32_project.ipynb": work(cells, 1, False),
        "e_105_33_project.ipynb": work(cells, 0, False),
    }
    save_zip(term / "downloads" / "project.zip", files)
    here("grade", "project")
    assert "student-01" in here("term", "totals").partition("No total yet")[2]
    mark_all("project")
    here("request", "project", "student-03", "q1", "--reason", "It is right for an empty list.")
    Seat(term / "results" / "project").save(2, comment="Agreed, in part.")
    assert uploaded("project", "project (73)") == ["12", "12", "9", "9", "6"]
    here("feedback", "project")
    with zipfile.ZipFile(term / "uploads" / "project-feedback.zip") as archive:
        assert sorted(archive.namelist()) == sorted(files)
        assert b"Agreed, in part." in archive.read("larks_104_32_project.ipynb")

    # total = 0.4 · (the better homework, or the only one) + 0.6 · project
    here("term", "totals")
    columns = ("hw1", "hw2", "project", "total", "dropped", "slip_days_left")
    assert [[row[name] for name in columns] for row in table(term / "totals.csv").values()] == [
        ["100", "50", "100", "100", "hw2", "2"],
        ["83.33", "100", "100", "100", "hw1", "2"],
        ["50", "80", "75", "77", "hw1", "0"],  # 32 + 45
        ["0", "50", "75", "65", "hw1", "2"],  # 20 + 45
        ["75", "excused", "50", "60", "", "2"],  # 30 + 30
    ]
    behind = (term / "totals.html").read_text("utf-8").split("<h2>")[1]
    assert "nothing handed in for hw1" in behind and "student-01" not in behind
    assert "Slip days cover 1. The marks below make 12, less 20%." in feedback_of(
        term / "results" / "hw2", "student-03"
    )

    # A change to the settings reaches work that is graded already.
    (term / "course.toml").write_text(COURSE.replace("02-02 10:00", "02-01 10:00"))
    assert uploaded("hw2", "Homework 2 (72)")[2] == "90"


PLAIN = 'timezone = "UTC"\n[assignments.hw1]\nedition = "public"\nabsent = "zero"\n'
PEOPLE = "student,name,email\nstudent-01,Student One,one@example.org\nstudent-02,Same Name,\nstudent-03,Same Name,\nstudent-04,Student Four,\n"
NO_ESSAY = paper()[:-1]


def statuses(term):
    return {s: (row["status"], row["score"]) for s, row in grades(term / "results" / "hw1").items()}


def test_a_file_that_is_nobodys_for_sure_is_put_to_the_instructor(tmp_path, monkeypatch):
    monkeypatch.chdir(term := start(tmp_path, PEOPLE, PLAIN))
    for name in ("hw1_STUDENT-01_final", "Same Name", "student-02 and student-04", "student-4"):
        save(term / "downloads" / "hw1" / f"{name}.ipynb", NO_ESSAY)
    printed = here("grade", "hw1")
    for words in (
        "matches student-02 and student-03",
        "matches student-02 and student-04",
        "matches nobody",
    ):
        assert words in printed
    assert statuses(term)["student-01"] == ("graded", "9")
    assert statuses(term)["student-04"] == ("absent", "")  # not 0, while a file may be theirs
    here("match", "hw1", "Same Name", "student-03")
    here("match", "hw1", "student-4", "student-04")
    here("match", "hw1", "student-02 and student-04", "nobody")
    assert list(statuses(term).values()) == [
        ("graded", "9"),
        ("absent", "0"),
        ("graded", "9"),
        ("graded", "9"),
    ]
    assert len(list(term.glob("results/hw1/feedback/*"))) == 4
    with pytest.raises(GraderError, match="not one student"):
        here("match", "hw1", "Same Name", "student-77")
    here("adjust", "hw1", "student-02", "q1", 2, "--reason", "Shown in person.")
    assert statuses(term)["student-02"] == ("absent", "2")
    here("grade", "hw1", save(tmp_path / "mail.ipynb", NO_ESSAY), "--student", "student-02")
    assert statuses(term)["student-02"] == ("held", "")  # that mark was for no notebook


def test_two_notebooks_from_one_team_are_put_to_the_instructor(tmp_path, monkeypatch):
    teams = {
        "student-01": "Owls",
        "student-02": "owls ",
        "student-03": "Larks",
        "student-04": "Larks",
    }
    monkeypatch.chdir(term := start(tmp_path, PEOPLE, PLAIN + 'teams = "Team"', teams))
    for n, cells in enumerate([NO_ESSAY, paper(rms="return 0")[:-1], NO_ESSAY, NO_ESSAY], 1):
        save(term / "downloads" / "hw1" / f"student-0{n}.ipynb", cells)
    assert "coursekit choose" in here("grade", "hw1")
    assert [score for _, score in statuses(term).values()] == ["", "", "9", "9"]
    here("choose", "hw1", "Owls", 1, "--reason", "They wrote to say so.")
    here("grade", "hw1")
    assert [score for _, score in statuses(term).values()] == ["9"] * 4


def test_moodles_ids_are_read_from_each_assignments_own_worksheet(tmp_path, monkeypatch):
    def worksheet(first):
        header = "Identifier,Full name,Email address,Group,Grade,Maximum grade,Last modified (submission)\n"
        people = [("Same Name", "A"), ("Same Name", "A"), ("Student Three", "B")]
        return header + "".join(
            f'Participant {first + n},{name},s{n}@example.org,Team {team},,12.00,"Monday, 2 February 2026, {9 + n}:05 AM"\n'
            for n, (name, team) in enumerate(people)
        )

    settings = 'system = "moodle"\n' + PLAIN + 'due = "2026-02-02 10:30"\npercent_per_day = 50\n'
    monkeypatch.chdir(term := start(tmp_path, worksheet(11), settings))
    folders = {"Team A_23": NO_ESSAY, "Team B_21": paper(rms="return 0")[:-1]}
    save_zip(
        term / "downloads" / "hw1.zip",
        {f"{f}_assignsubmission_file/q.ipynb": c for f, c in folders.items()},
    )
    assert "worksheet was not given" in here("grade", "hw1")
    (term / "sheets" / "hw1.csv").write_text(worksheet(21))
    here("grade", "hw1")
    here("export", "hw1")
    assert [row["Grade"] for row in table(term / "uploads" / "hw1.csv", "Identifier").values()] == [
        "9",
        "9",
        "3",
    ]
    here("feedback", "hw1")
    assert len(zipfile.ZipFile(term / "uploads" / "hw1-feedback.zip").namelist()) == 3

    # Team B hands in again. Until that is downloaded, its first notebook has no score.
    (term / "sheets" / "hw1.csv").write_text(
        worksheet(21).replace("2 February 2026, 11", "1 February 2026, 11")
    )
    assert "download it again" in here("grade", "hw1")
    assert [score for _, score in statuses(term).values()] == ["9", "9", ""]
    save_zip(term / "downloads" / "hw1.zip", {"Team B_21_assignsubmission_file/q.ipynb": NO_ESSAY})
    here("grade", "hw1")
    assert [score for _, score in statuses(term).values()] == ["9", "9", "9"]


def test_a_brightspace_namesake_gets_nobody_elses_marks(tmp_path, monkeypatch):
    monkeypatch.chdir(
        term := start(tmp_path, PEOPLE, PLAIN + '[assignments.hw2]\nedition = "public"')
    )
    name = "{}-77 - Student One - Sep 24, 2026 926 PM/q.ipynb"
    save_zip(term / "downloads" / "hw1.zip", {name.format(n): NO_ESSAY for n in (501, 909)})
    save_zip(term / "downloads" / "hw2.zip", {name.format(909): NO_ESSAY})
    assert "2 unmatched" in here("grade", "hw1")
    here("match", "hw1", 501, "student-01")
    assert all("1 unmatched" in here("grade", task) for task in ("hw1", "hw2"))


def test_a_team_keeps_its_work_and_time_when_its_sender_drops(tmp_path, monkeypatch):
    late = 'teams = "team"\ndue = "2026-02-01"\npercent_per_day = 10\nsubmitted = { s01 = "2026-02-02" }'
    monkeypatch.chdir(term := start(tmp_path, GRADEBOOK, PLAIN + late, TEAMS))
    save(term / "downloads" / "hw1" / "owls_LATE_101_7_q.ipynb", NO_ESSAY)
    roster = term / "roster.csv"
    roster.write_text(roster.read_text().replace("Owls,", "Owls,yes", 1))
    here("grade", "hw1")
    with pytest.raises(GraderError, match="student-01 has dropped"):
        here("match", "hw1", 101, "student-01")
    assert list(statuses(term).items())[0] == ("student-02", ("graded", "8.1"))
    roster.write_text(roster.read_text().replace("yes", ""))
    (term / "course.toml").write_text(PLAIN)
    assert "no `teams`" in here("report", "hw1") and statuses(term)["student-02"] == ("absent", "")


def test_results_give_no_score_without_their_terms_rules(tmp_path, monkeypatch):
    monkeypatch.chdir(term := start(tmp_path, PEOPLE, PLAIN))
    (tmp_path / "drive").mkdir()
    (term / "results").symlink_to(tmp_path / "drive")
    save(term / "downloads" / "hw1" / "student-01.ipynb", NO_ESSAY)
    assert "3 absent, 1 graded" in here("grade", "hw1")  # a link keeps them in the term
    for command_line in (["report"], ["grade", QUIZ, "--out"]):
        monkeypatch.chdir(tmp_path)
        before = records_in(tmp_path / "drive" / "hw1")
        with pytest.raises(GraderError, match="belongs to a term"):
            here(*command_line, tmp_path / "drive" / "hw1")
        assert records_in(tmp_path / "drive" / "hw1") == before


def test_slip_days_wait_for_an_earlier_assignment(tmp_path, monkeypatch):
    settings = 'timezone = "UTC"\n[late]\npercent_per_day = 10\nslip_days = 2\n'
    for name, day in [("hw1", 1), ("hw2", 8)]:
        settings += f'[assignments.{name}]\nedition = "public"\ndue = "2026-02-0{day}"\n'
    monkeypatch.chdir(term := start(tmp_path, PEOPLE, settings))
    for name, day in [("hw1", "03"), ("hw2", "10")]:
        save(
            term / "downloads" / name / f"W_student-01_attempt_2026-02-{day}-10-00-00_q.ipynb",
            NO_ESSAY,
        )
    assert "depend on hw1, which is not graded" in here("grade", "hw2")
    open_desk = Publisher(term / "results" / "hw2")
    open_desk.publish()
    here("grade", "hw1")
    assert grades(term / "results" / "hw2")["student-01"]["score"] == "7.2"
    here("adjust", "hw2", "student-02", "q1", 1, "--reason", "Shown in person.")
    open_desk.publish()  # it must not write back the slip days that it saw before
    assert grades(term / "results" / "hw2")["student-01"]["score"] == "7.2"
    edited_quiz(term / "sources", "points=3", "points=4", name="hw1.py")
    (term / "course.toml").write_text(settings.replace("hw2", "homework2"))
    printed = here("term", "totals")
    assert "hw1.py has changed" in printed and "results/hw2 is not counted" in printed


@pytest.mark.parametrize(
    ("sheet", "row"),
    [
        (GRADEBOOK, "student-01,01, Student,student-01,s01,,101"),
        (
            "Identifier,Full name,ID number,Email address\nParticipant 9,Student 01,007,a@example.org\n",
            "007,Student 01,007,,a@example.org,",
        ),
        (
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#400123,#s01,01,Student,#\n",
            "400123,Student 01,400123,s01,,",
        ),
        (
            '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n"01"\t"Student"\t"s01"\t""\n',
            "s01,Student 01,,s01,,",
        ),
        ("ID;Name\n17;=cmd|x\n", "17,'=cmd|x,17,,,"),
    ],
)
def test_a_roster_from_each_systems_sheet(tmp_path, sheet, row):
    first, *_ = table(start(tmp_path, sheet, PLAIN) / "roster.csv").values()
    assert ",".join(list(first.values())[:6]) == row


def test_a_later_sheet_only_adds_to_the_roster(tmp_path, monkeypatch):
    monkeypatch.chdir(term := start(tmp_path, GRADEBOOK, PLAIN, TEAMS))
    before = table(term / "roster.csv")
    (tmp_path / "new.csv").write_text("Username,Email\ns01,one@example.org\ns09,nine@example.org\n")
    assert "Not in this sheet (4)" in here("term", "roster", tmp_path / "new.csv")
    after = table(term / "roster.csv")
    assert after.pop("s09")["email"] == "nine@example.org"
    assert after == before | {"student-01": before["student-01"] | {"email": "one@example.org"}}
    with pytest.raises(GraderError, match="already exists"):
        here("term", "new", term)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("America/New_York", "EST", "line 1: 'EST' is not a time zone"),
        ('timezone = "America/New_York"', "", "line 14: due needs the time zone"),
        ('"canvas"', '"sakai"', "line 2: system must be one of"),
        (
            "percent_per_day = 10",
            'percent_per_day = "10%"',
            "line 5: percent_per_day must be a number",
        ),
        (
            "slip_days = 2",
            "slipdays = 2",
            "line 6: slipdays is not a setting here; did you mean slip_days?",
        ),
        ("weight = 40", "weight = -40", "line 9: weight must be a number of 0 or more"),
        ("weight = 40", "weight = 40,5", "line 9: "),
        ("drop_lowest = 1", "drop_lowest = 2", "line 10: drop_lowest must be under the group's 2"),
        ('"2026-02-08 23:59"', "2026-02-08 23:59", "line 20: .*go in plain quotes"),
        ("2026-02-08 23:59", "02/08/2026", "line 20: '02/08/2026' is ambiguous"),
        ('["student-05"]', '["student-50"]', "line 22: 'student-50' is not one student"),
        ('["student-05"]', '"student-05"', "line 22: excused must be a list"),
        ("{ student-02", "{ student.02", "line 23: student is cut at a full stop"),
        ("weight = 60", 'group = "projects"', "line 26: group names 'projects'"),
        ("weight = 60\n", "", "line 25: project needs a group or a weight"),
        ('teams = "team"', 'teams = "pairs"', "line 28: roster.csv has no column 'pairs'"),
        ("[assignments.hw2]", "[assignments.hw1]", "line 18: Cannot declare"),
        ("[assignments.hw2]", '[assignments."../x"]', "line 18: ../x names its folders"),
    ],
)
def test_a_bad_setting_names_its_line(tmp_path, old, new, words):
    term = start(tmp_path, GRADEBOOK, COURSE.replace(old, new))
    with pytest.raises(GraderError, match=f"course.toml, {words}"):
        here("term", "totals", term)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,A\nA,B\n", "row 3: A is on row 2 as well"),
        (",A\n", "row 2 has no id"),
        ("2.0231E+11,A\n", "rounded the id"),
        ("a,Last, First\n", "more cells"),
    ],
)
def test_a_bad_roster_names_its_row(tmp_path, rows, words):
    term = start(tmp_path, PEOPLE, PLAIN)
    (term / "roster.csv").write_text(f"student,name\n{rows}")
    with pytest.raises(GraderError, match=words):
        here("term", "totals", term)


def test_each_term_has_its_own_edition_and_keeps_it(tmp_path, monkeypatch):
    checks, terms = [quiz().assignment.released()], [tmp_path / name for name in "ab"]
    for term in terms:
        here("term", "new", term)
        (term / "course.toml").write_text("[assignments.quiz]\n")
        edited_quiz(term / "sources")
        monkeypatch.chdir(term)
        here("release", "quiz")
        checks.append(Assignment.load(term / "handouts" / "quiz" / "quiz.checks"))
        secret = (term / "secret").read_text().strip()
        assert secret not in str(checks[-1]) and (term / "secret").stat().st_mode & 0o077 == 0
    for first, second in itertools.combinations(checks, 2):
        assert first.keys[2].variants != second.keys[2].variants
        assert first.keys[4].practice != second.keys[4].practice
    (term / "roster.csv").write_text("student\nstudent-01\n")
    own = save(tmp_path / "student-01.ipynb", solved("quiz"))
    edited_quiz(term / "sources", "tolerance=0.001", "tolerance=0.9")  # far more draws now clash
    here("grade", "quiz", own)
    assert grades(term / "results" / "quiz")["student-01"]["auto_score"] == "9"
    monkeypatch.chdir(terms[0])
    with pytest.raises(GraderError, match="q3 was handed out in another term's edition"):
        here("grade", "quiz", own)
    with pytest.raises(GraderError, match='in the public edition.*edition = "public"'):
        here("grade", "quiz", save(tmp_path / "public.ipynb", paper()))
    (terms[0] / "secret").write_text(secret)
    with pytest.raises(GraderError, match="not the one with which quiz was released"):
        here("grade", "quiz", own)


def test_dropping_the_lowest_score_is_not_always_best():
    scores, weights = {"a": 50, "b": 60, "c": 100}, {"a": 1, "b": 8, "c": 1}
    assert group_score(scores, weights, 1) == (75, ["b"])  # without a it would be 64.4


@given(
    st.lists(st.tuples(st.integers(0, 100), st.integers(1, 3)), min_size=1, max_size=6),
    st.integers(0, 4),
)
def test_no_other_choice_of_drops_is_better(pairs, drops):
    scores, weights = ({str(n): pair[k] for n, pair in enumerate(pairs)} for k in (0, 1))
    kept = itertools.combinations(pairs, max(1, len(pairs) - drops))
    best = max(sum(s * w for s, w in each) / sum(w for _, w in each) for each in kept)
    assert group_score(scores, weights, drops)[0] == pytest.approx(best)
