"""The marking desk, through the calls that its page makes."""

import base64
import io
import json
import shutil
import threading
import urllib.error
import urllib.request

import pytest
from matplotlib.figure import Figure
from papers import (
    QUIZ,
    Seat,
    edited_quiz,
    feedback_of,
    grade_here,
    grades,
    here,
    paper,
    quiz,
    save,
    save_zip,
)
from PIL import Image

from autograder import GraderError
from autograder.desk.desk import Desk
from autograder.desk.server import DeskServer

ORDER, EXAMPLE = "Mentions order", "Gives an example"  # worth 1 and 2
CLASS = {
    "a": paper(written="Only order matters."),
    "b": paper(written="Take 1, 2, 900."),
    "c": paper(written="I do not know.", rms="return 0"),
    "d": paper(written="I  do not\nknow."),
    "e": paper(written="I do not know."),
    "f": quiz().assignment.starter,
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    for student, cells in CLASS.items():
        save(folder / "in" / f"{student}.ipynb", cells)
    return grade_here([folder / "in"], folder / "out").book.folder


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def marks(out, question="q6"):
    return [row[question] for row in grades(out).values()]


def test_markers_share_out_the_work_and_see_each_other(out):
    seats = [Seat(out, f"marker-{n}") for n in (1, 2, 3, 4)]
    assert [seat.view and seat.view["name"] for seat in seats] == ["a", "b", "c", None]
    assert seats[3].around["with_others"] == 5 and "marker-2 on q6" in seats[3].around["present"]
    seats[0].save(ticked=[ORDER])
    seats[1].call("leave")
    assert seats[0].next() == "b"
    assert seats[0].around["progress"][0]["markers"] == [
        {"marker": "marker-1", "count": 1, "mean": 1}
    ]


def test_shares_cover_the_class_once(out):
    found = []
    for part in (1, 2, 3):
        seat = Seat(shutil.copytree(out, out.with_name(str(part))), share=[part, 3])
        while seat.view:
            found.append(seat.view["name"])
            seat.save(1)
            seat.next()
    assert sorted(found) == ["a", "b", "c", "d", "e"]


def test_two_marks_on_one_answer_are_both_kept_until_a_person_settles_them(out):
    first, second = (Seat(out, "same-login").open("a") for _ in range(2))
    first.save(ticked=[ORDER], comment="No example.")
    assert second.save(3)["state"] == "disputed" and grades(out)["a"]["score"] == ""
    third = Seat(out, "lecturer")
    assert third.around["queue"] == "disputed"
    assert [offer["score"] for offer in third.view["offers"]] == [1, 3]
    third.save(2)
    assert grades(out)["a"]["score"] == "11" and len(third.open("a").view["history"]) == 3


def test_a_second_opinion_is_blind(out):
    for student in "ab":
        Seat(out).open(student).save(1, comment="Too short.")
    second = Seat(out, "marker-2")
    for student, points in [("a", 1), ("b", 2)]:
        second.open(student, queue="second q6")
        assert "Too short" not in json.dumps(second.around) and second.view["form"] is None
        second.save(points)
    assert marks(out)[:2] == ["1", ""]


def test_identical_answers_are_marked_once_but_an_own_mark_stays(out):
    seat = Seat(out).open("c")
    assert seat.view["twins"] == 2 and seat.save(0, with_twins=True)["twins"] == 2
    seat.open("e").save(0.5)
    seat.open("d").save(1, with_twins=True)
    assert marks(out) == ["", "", "1", "1", "0.5", "0"]


@pytest.mark.parametrize(
    ("form", "mark"),
    [
        ({"typed": "1,5"}, "1.5"),
        ({"typed": " .5"}, "0.5"),
        ({"typed": "1.5", "ticked": [EXAMPLE]}, "1.5"),
        ({"ticked": [ORDER, EXAMPLE]}, "3"),
    ],
)
def test_what_is_typed_is_what_is_saved(out, form, mark):
    Seat(out).save(**form)
    assert marks(out)[0] == mark


@pytest.mark.parametrize("typed", ["25", "-1", "1,500", "nan", "1e0", "two", "", "1 5"])
def test_what_is_no_mark_is_refused(out, typed):
    with pytest.raises(GraderError, match="from 0 to 3|Tick a line"):
        Seat(out).save(typed, comment="A comment alone.")
    assert marks(out)[0] == ""


def test_a_lines_value_changes_for_everyone(out):
    seat = Seat(out)
    for student, form in {
        "a": {"ticked": [ORDER]},
        "b": {"ticked": [EXAMPLE]},
        "c": {"typed": 1.5},
    }.items():
        seat.open(student).save(**form)
    other = Seat(out, "marker-2").open("d")
    seat.call("revalue", question="q6", values={ORDER: "2,5", EXAMPLE: "0.5"})
    other.save(ticked=[ORDER])  # on a screen that still had the old values
    here("grade", QUIZ, "--out", out)
    assert marks(out)[:4] == ["2.5", "0.5", "1.5", "2.5"]
    seat.call("revalue", question="q6", values={ORDER: "2.5", EXAMPLE: "2"})
    seat.desk.scribe.publish()
    assert marks(out)[:4] == ["2.5", "2", "", "2.5"]  # 1.5 was out of 3
    assert grades(out)["a"]["max_score"] == "13.5"


@pytest.mark.parametrize(
    ("new", "mark"),
    [
        ('"Mentions order": 1.5', "1.5"),
        ('"Mentions the order": 1', "1"),
        ('"Mentions order": 1, "Is brief": 1', ""),
    ],
)
def test_ticks_follow_a_rubric_that_is_mended_in_the_source(out, tmp_path, new, mark):
    Seat(out).save(ticked=[ORDER])
    here("grade", edited_quiz(tmp_path, '"Mentions order": 1', new), "--out", out)
    assert marks(out)[0] == mark


def test_a_changed_value_and_a_draft_follow_a_mended_line(out, tmp_path):
    seat = Seat(out)
    seat.save(ticked=[ORDER])
    seat.call("revalue", question="q6", values={ORDER: "2", EXAMPLE: "1"})
    view = seat.open("b").view
    for tab in ("first", "second"):
        form = {"typed": "", "ticked": [ORDER], "comment": tab}
        draft = {"form": form, "queue": "q6", "name": tab, "rubric": view["rubric"]}
        seat.call("draft", alias=view["alias"], question="q6", draft=draft, number=1)
    here("grade", edited_quiz(tmp_path, ORDER, f"{ORDER}."), "--out", out)
    assert (marks(out)[0], grades(out)["a"]["max_score"]) == ("2", "12")
    for tab in ("second", "first"):
        assert seat.open("b").view["draft"]["form"] == {
            "typed": "",
            "ticked": [f"{ORDER}."],
            "comment": tab,
        }
        seat.save(1)


def test_a_mark_belongs_to_the_text_shown_and_follows_todays_rules(out, tmp_path):
    first, second = Seat(out).open("a"), Seat(out, "marker-2").open("b")
    (tmp_path / "t.csv").write_text("student,submitted\nb,2027-02-01 09:00\n")
    late = ["--due", "2027-01-31", "--late-penalty", 10, "--submitted", tmp_path / "t.csv"]
    again = save(tmp_path / "a.ipynb", paper(written="Second thoughts."))
    here("grade", edited_quiz(tmp_path, "points=3", "points=4"), again, "--out", out, *late)
    assert first.save(3)["has_changed"]
    second.save(2)
    assert [(row["status"], row["score"], row["q6"]) for row in grades(out).values()][:2] == [
        ("graded", "10", ""),
        ("graded", "10.8", "2"),
    ]
    view = first.open("a").view
    assert (
        "Second thoughts." in view["html"] and view["history"][0]["answer"] == "Only order matters."
    )


def test_held_scores_come_first_and_any_mark_can_be_changed_with_a_reason(out, tmp_path):
    held = paper("import not_installed", centre="return not_installed.centre(x)")
    grade_here([save(tmp_path / "g.ipynb", held)], out)
    seat = Seat(out)
    assert (seat.around["queue"], seat.view["question"]) == ("held", "q2")
    assert "not_installed.centre(x)" in seat.view["html"] and "NameError" in seat.view["html"]
    with pytest.raises(GraderError, match="Give the reason"):
        seat.save(2)
    seat.save(2, comment="It runs with the package.")
    seat.open("c", "q1").save(1, comment="Right for an empty list.")
    assert (marks(out, "q2")[-1], marks(out, "q1")[2]) == ("2", "1")
    assert "<b>Set by hand.</b> Right for an empty list." in feedback_of(out, "c")
    seat.open("c", "q1").save(comment="A slip.", withdrawn=True)
    assert marks(out, "q1")[2] == "0"


def test_a_regrade_request_waits_until_it_is_answered(out):
    here("request", out, "c", "q1", "--reason", "It is right for an empty list.")
    seat = Seat(out)
    assert seat.view["requests"] == ["It is right for an empty list."]
    seat.save(0, comment="A constant earns nothing.")
    assert seat.next() is None and "requested" not in feedback_of(out, "c")


def test_a_draft_comes_back_and_does_not_count(out):
    seat = Seat(out).open("b")
    draft = {"form": {"typed": "", "ticked": [ORDER], "comment": "Half"}, "queue": "q6", "twin": ""}
    draft |= {"name": "a tab", "rubric": seat.view["rubric"]}
    seat.call("draft", alias=seat.view["alias"], question="q6", draft=draft, number=1)
    back = Seat(out)
    assert (back.view["name"], back.view["draft"]["form"]) == ("b", draft["form"])
    assert marks(out)[1] == "" and Seat(out, "marker-2").open("b").view["draft"] is None
    back.save(ticked=[ORDER])
    assert back.open("b").view["draft"] is None


def test_hidden_names_are_nowhere_in_what_the_page_gets(tmp_path):
    files = {"zebra_4242_1_quiz.ipynb": paper(), "zebra_4242_2_zebra.pdf": pdf("x")}
    grade_here([save_zip(tmp_path / "in.zip", files)], tmp_path / "out")
    seat = Seat(tmp_path / "out", hide_names=True)
    for queue in ("q6", "q3"):
        seat.call("next", queue=queue)
        assert not any(word in json.dumps(seat.around) for word in ("zebra", '"4242', "student-01"))


def pdf(text):
    figure, content = Figure(figsize=(4, 2), facecolor="red"), io.BytesIO()
    figure.text(0.4, 0.5, text)
    figure.savefig(content, format="pdf")
    return content.getvalue()


def test_a_report_is_drawn_and_is_part_of_the_answer(tmp_path):
    out = tmp_path / "out"
    for student, report in [("a", pdf("Findings")), ("b", b"%PDF-1.4 cut short")]:
        save(tmp_path / "in" / f"{student}.ipynb", quiz().assignment.starter)
        (tmp_path / "in" / f"{student}.pdf").write_bytes(report)
    grade_here([tmp_path / "in"], out)
    seat = Seat(out)
    page = seat.call("pdf", file=seat.view["reports"][0]["file"], page=0)
    red, green, _ = Image.open(
        io.BytesIO(base64.b64decode(page["picture"].split(",")[1]))
    ).getpixel((9, 9))
    assert (page["text"], page["pages"]) == ("Findings", 1) and red > 240 and green < 15
    seat.save(3)
    with pytest.raises(GraderError, match="cannot be drawn"):
        seat.call("pdf", file=seat.open("b").view["reports"][0]["file"], page=0)
    with pytest.raises(GraderError, match="is missing"):
        seat.call("pdf", file="../grades.csv", page=0)
    assert marks(out) == ["3", ""]
    (tmp_path / "in" / "a.pdf").write_bytes(pdf("Other findings"))
    grade_here([tmp_path / "in"], out)
    assert marks(out) == ["", ""]


def test_the_server_answers_only_at_its_own_address(out):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with DeskServer(Desk(out)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert (
            server.server_address[0] == "127.0.0.1"
            and b"Marking desk" in direct.open(server.url).read()
        )
        for data in (None, b"{}"):
            with pytest.raises(urllib.error.HTTPError, match="404"):
                direct.open(server.url[:-1], data)
        server.shutdown()
