"""Clocks, and what lateness costs."""

import pytest
from papers import QUIZ, grades, here, paper, save_zip

from autograder import GraderError
from autograder.classroom.clock import parse_time, zone_named
from autograder.classroom.late import Arrival, LatePolicy, read_times


@pytest.mark.parametrize(
    ("student", "arrival", "days", "held"),
    [
        ("a", Arrival("2027-01-31T23:59:30"), 0, False),
        ("a", Arrival("2027-02-01T00:00:00"), 1, False),
        ("a", Arrival("2027-02-02T00:00:01"), 2, False),
        ("a", Arrival("2027-02-01T04:59:00+00:00"), 0, False),
        ("a", Arrival("2027-02-01T05:00:00+00:00"), 1, False),
        ("extended", Arrival("2027-02-03T12:00:00"), 0, False),
        ("extended", Arrival("2027-02-04T12:00:00", True), 1, False),
        ("a", Arrival(None, False), 0, False),
        ("a", Arrival(None, True), 0, True),
        ("extended", Arrival(None, True), 0, True),
        ("a", Arrival(received="2027-01-30T12:00:00+00:00"), 0, False),
        ("a", Arrival(received="2027-02-09T12:00:00+00:00"), 0, True),
    ],
)
def test_days_late(student, arrival, days, held):
    extensions = {"extended": parse_time("3 Feb 2027", "")}
    zone = zone_named("America/New_York", "")
    policy = LatePolicy(parse_time("2027-01-31 23:59", ""), 60, extensions, 0, zone, True)
    lateness = policy.days_late([student], arrival)
    assert (lateness.days, bool(lateness.held)) == (days, held)
    assert policy.charge(days, 0).share_lost == min(1, 0.6 * days)


def test_a_day_ends_at_the_same_hour_when_the_clocks_change():
    policy = LatePolicy("2027-11-06T23:59:59", 10, zone=zone_named("America/New_York", ""))
    assert policy.days_late([], Arrival("2027-11-07T23:30:00-05:00")).days == 1  # 24.5 hours


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2027-01-31", "2027-01-31T23:59:59"),
        ("2027-02-03 12:00", "2027-02-03T12:00:59"),
        ("2027-01-31 23:59 UTC-5", "2027-01-31T23:59:59-05:00"),
        ("2027-01-31 23:59 GMT+05:30", "2027-01-31T23:59:59+05:30"),
        ("2027-01-31 23:59:00 -0800", "2027-01-31T23:59:00-08:00"),
        ("2027-01-31T23:59:00Z", "2027-01-31T23:59:00+00:00"),
        ("2027-01-31T23:59:00.000-05:00", "2027-01-31T23:59:00-05:00"),
        ("2027-01-31 UTC-5", "2027-01-31T23:59:59-05:00"),
        ("2027-07-31 5pm America/Los_Angeles", "2027-07-31T17:00:59-07:00"),
        ("Monday, 1 February 2027, 9:05 AM", "2027-02-01T09:05:59"),
        ("2/13/2027 11:59 PM", "2027-02-13T23:59:59"),
        ("13.02.2027 08:00", "2027-02-13T08:00:59"),
        ("2027/02/03", "2027-02-03T23:59:59"),
    ],
)
def test_a_time_is_read_right(text, time):
    assert parse_time(text, "--due") == time


@pytest.mark.parametrize(
    "text",
    [
        *["01/02/2027", "3 February", "tomorrow", "46418", "27-02-03", "2/13/27", "2027-13-02"],
        *["2027-01-31 23:59 PST", "2027-01-31 11:59 PM EST", "2027-01-31 PST", "2027-02"],
        *["2027-01-31 23:59 Mars/Base", "2027-01-31 23:59 CET+1", "2027-01-31 25:00"],
    ],
)
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(GraderError, match="--due: .*(write it as|use a name)"):
        parse_time(text, "--due")


@pytest.mark.parametrize(
    ("first", "second"), [("2/13/2027", "2/3/2027"), ("13.02.2027", "03.02.2027")]
)
def test_one_date_settles_the_order_for_its_column(tmp_path, first, second):
    (tmp_path / "t.csv").write_text(f"student,due\na,{second}\nb,{first}\n")
    assert [time[:10] for time in read_times(tmp_path / "t.csv", "due").values()] == [
        "2027-02-03",
        "2027-02-13",
    ]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("s1,\n", "row 2: '' is not a time"),
        ("a,2/13/2027\nb,13/2/2027\nc,2/3/2027\n", "row 4: '2/3/2027' is ambiguous"),
        ("a,2027-01-01\nA,2027-01-02\n", "row 3: a already has another time"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, words):
    (tmp_path / "t.csv").write_text(f"student,due\n{rows}")
    with pytest.raises(GraderError, match=words):
        read_times(tmp_path / "t.csv", "due")


POLICY = ["--due", "2027-01-31", "--late-penalty", 10]


def scores(folder):
    return {student: row["score"] for student, row in grades(folder).items()}


def test_the_policy_applies_and_is_remembered(tmp_path):
    files = {f"W_s{n}_attempt_2027-02-02-10-00-00_quiz.ipynb": paper() for n in (1, 2)}
    (tmp_path / "more.csv").write_text("student;due\ns2;2027-02-02\ns9;2027-02-02\n")
    grade = ["grade", QUIZ, save_zip(tmp_path / "in.zip", files), "--out", tmp_path / "out"]
    printed = here(*grade, *POLICY, "--extensions", tmp_path / "more.csv")
    assert "Extensions that match no submission: s9" in printed
    here(*grade)
    assert scores(tmp_path / "out") == {"s1": "7.2", "s2": "9"}
    here(*grade, "--late-penalty", 0)
    assert scores(tmp_path / "out") == {"s1": "9", "s2": "9"}


def test_canvas_says_late_and_the_score_waits_for_a_time(tmp_path):
    out, times = tmp_path / "out", tmp_path / "times.csv"
    files = {
        "a_LATE_1_51_q.ipynb": paper(),
        "b_LATE_2_52_q.ipynb": paper(),
        "c_3_53_q.ipynb": paper(),
    }
    printed = here("grade", QUIZ, save_zip(tmp_path / "in.zip", files), "--out", out, *POLICY)
    assert scores(out) == {"1": "", "2": "", "3": "9"} and "--submitted" in printed
    for row in ("1,2027-02-03 08:00", "2,2027-02-01 08:00"):
        times.write_text(f"student,submitted\n{row}\n")
        here("grade", QUIZ, "--out", out, "--submitted", times)
    assert scores(out) == {"1": "6.3", "2": "8.1", "3": "9"}
    again = save_zip(tmp_path / "again.zip", {"b_LATE_2_60_q.ipynb": paper("x = 1")})
    for options in ([], ["--submitted", times]):
        here("grade", QUIZ, again, "--out", out, *options)
        assert scores(out)["2"] == ""  # that time was the earlier attempt's


def test_a_module_that_comes_late_makes_the_work_late(tmp_path):
    cells, name = (
        paper("from helpers import best", centre="return best * x - x.mean()"),
        "W_{}_attempt_2027-{}-10-00-00_{}",
    )
    files = {name.format(student, "01-31", "q.ipynb"): cells for student in ("s1", "s2")}
    files |= {name.format("s1", "02-02", "helpers.py"): "best = 1"}
    files |= {
        name.format("s2", "01-31", "helpers.py"): "best = 1",
        name.format("s2", "02-02", "sorry.txt"): "x",
    }
    here("grade", QUIZ, save_zip(tmp_path / "in.zip", files), "--out", tmp_path / "out", *POLICY)
    assert scores(tmp_path / "out") == {"s1": "7.2", "s2": "9"}


def test_an_extension_never_shortens_a_deadline():
    policy = LatePolicy("2027-02-08T23:59:59", 10, {"a": "2027-02-03T23:59:59"})
    assert policy.days_late(["a"], Arrival("2027-02-07T10:00:00")).days == 0


def test_a_moodle_groups_time_is_its_members(tmp_path):
    (tmp_path / "w.csv").write_text(
        "Identifier,Full name,Group,Last modified (submission)\n"
        'Participant 11,Student 01,Team A,"Monday, 1 February 2027, 9:05 AM"\n'
        'Participant 13,Student 03,Team B,"Sunday, 31 January 2027, 9:05 AM"\n'
    )
    files = {f"Team {team}_assignsubmission_file/q.ipynb": paper() for team in ("A_13", "B_11")}
    download, out = save_zip(tmp_path / "in.zip", files), tmp_path / "out"
    here("grade", QUIZ, download, "--out", out, *POLICY, "--submitted", tmp_path / "w.csv")
    assert scores(out) == {"13": "8.1", "11": "9"}
    for who, score in [("13", ""), ("Participant 13", "8.1"), ("Team A", "9")]:
        (tmp_path / "more.csv").write_text(f"student,due\n{who},2027-02-05\n")
        here("grade", QUIZ, "--out", out, "--extensions", tmp_path / "more.csv")
        assert scores(out)["13"] == score
