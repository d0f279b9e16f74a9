"""The marking desk in a browser."""

import json
import subprocess

import pytest
from jupyterlab_driver import chromium, marking_desk, needs_chromium
from papers import command, edited_quiz, feedback_of, grade_here, grades, here, paper, save
from playwright.sync_api import expect

from autograder.release import notebook_text

pytestmark = needs_chromium


@pytest.fixture
def browser():
    with chromium() as browser:
        yield browser


def graded(folder, count, scratch=None):
    for n in range(1, count + 1):
        save(folder / "in" / f"student-0{n}.ipynb", paper(scratch, written=f"Answer {n}."))
    return grade_here([folder / "in"], folder / "out").book.folder


def at(page, student):
    expect(page.locator("#name")).to_have_text(student)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page.keyboard


def marks(out):
    return [row["q6"] for row in grades(out).values()]


def test_two_markers_work_through_a_regrade_and_nothing_is_lost(browser, tmp_path):
    out = graded(tmp_path, 5, "import time\ntime.sleep(0.6)")
    save(tmp_path / "in" / "student-04.ipynb", paper(written="Second thoughts."))
    (tmp_path / "times.csv").write_text("student,submitted\nstudent-01,2027-02-01 09:00\n")
    late = ["--due", "2027-01-31", "--late-penalty", 10, "--submitted", tmp_path / "times.csv"]
    mended = edited_quiz(tmp_path, "points=3", "points=4")
    regrade = command("grade", mended, tmp_path / "in", "--out", out, "--jobs", 1, *late)
    with (
        marking_desk(browser, out, "--as", "marker-1") as first,
        marking_desk(browser, out, "--as", "marker-2") as second,
    ):
        at(second, "student-02")
        expect(second.locator("#present")).to_have_text("Also here: marker-1 on q6")
        second.get_by_title("student-04").click()
        at(second, "student-04").type("1cFor the first text.")
        settings = len(list(out.glob("settings/*")))
        with subprocess.Popen(regrade, stdout=subprocess.DEVNULL) as run:
            while len(list(out.glob("settings/*"))) < settings + 3 and run.poll() is None:
                first.wait_for_timeout(20)
            at(first, "student-01").type("2cSay why order matters.")
            first.keyboard.press("Control+Enter")
            at(first, "student-02").type("m1,5\n")
            second.keyboard.press("Control+Enter")
            expect(second.get_by_role("status")).to_contain_text("Saved for the text that you saw")
        assert run.returncode == 0
        # Both now mark student-03, without sight of each other's mark.
        second.get_by_title("student-03").click()
        at(second, "student-03")
        at(first, "student-03").type("f\n")
        at(first, "student-04")
        second.keyboard.type("0\n")
        expect(second.get_by_role("status")).to_contain_text("gave student-03 a different mark")
        expect(first.locator("#answer")).to_contain_text("Second thoughts.")
        expect(first.locator("#history")).to_contain_text("For the first text.")
        first.keyboard.type("u\n")
        at(second, "student-05").type("12\n")
        second.get_by_role("button", name="Disagreements: 1 left").click()
        second.get_by_role("button", name="Use marker-1's 3").click()
        second.keyboard.press("Enter")
        expect(second.get_by_role("status")).to_have_text("Saved 3 for student-03.")
    assert [row["score"] for row in grades(out).values()] == ["10.8", "11.5", "13", "11", "13"]
    assert "Say why order matters." in feedback_of(out, "student-01")
    assert here("history", out, "student-03").count("marker-") == 3


def test_slips_of_the_hand_cost_no_student_anything(browser, tmp_path):
    out = graded(tmp_path, 3)
    with marking_desk(browser, out) as page:
        mark, status = page.get_by_label("Mark", exact=True), page.get_by_role("status")
        mark.fill("25")
        for key in ("Enter", "ArrowRight"):
            at(page, "student-01").press(key)
            expect(status).to_contain_text("from 0 to 3, not '25'")
        mark.fill("1.5")
        page.get_by_label("Gives an example").check()
        page.get_by_role("button", name="Save and next").dblclick()
        at(page, "student-02").press("Enter")
        expect(status).to_contain_text("Tick a line or type a mark")
        at(page, "student-02").press("ArrowRight")
        at(page, "student-03").type("1cHalf a sent")
        context, address = page.context, page.url
        page.close(run_before_unload=True)

        page = context.new_page()
        for _ in range(200):  # until the closing tab's last request has arrived
            if any("Half a sent" in path.read_text() for path in out.glob("desk/drafts/*.json")):
                break
            page.wait_for_timeout(50)
        page.goto(address)
        at(page, "student-03")
        expect(page.get_by_label("Mentions order")).to_be_checked()
        expect(page.get_by_label("Comment", exact=True)).to_have_value("Half a sent")
        page.keyboard.press("Enter")
        at(page, "student-02")
        page.get_by_role("button", name="Change values").click()
        page.get_by_role("textbox", name="Mentions order").fill("2")
        page.get_by_role("textbox", name="Gives an example").fill("1")
        page.get_by_role("button", name="Change for everyone").click()
        expect(page.get_by_title("student-03")).to_have_text("student-032")
        at(page, "student-02").press("n")
        expect(page.locator("body")).not_to_contain_text("student-0", use_inner_text=True)
    assert marks(out) == ["1.5", "", "2"]


def test_a_slow_draft_neither_delays_nor_undoes_a_later_one(browser, tmp_path):
    out, delayed = graded(tmp_path, 1), []

    def delay_the_first_draft(route):
        if '"method":"draft"' in (route.request.post_data or "") and not delayed:
            return delayed.append(route)
        route.continue_()

    with marking_desk(browser, out) as page:
        at(page, "student-01")
        page.route(page.url, delay_the_first_draft)
        page.keyboard.press("1")
        while not delayed:
            page.wait_for_timeout(20)
        with page.expect_response(lambda r: "The whole of it" in (r.request.post_data or "")):
            page.keyboard.type("cThe whole of it")
        with page.expect_response(lambda r: r.request == delayed[0].request):
            delayed[0].continue_()
        page.reload()
        expect(page.get_by_label("Comment", exact=True)).to_have_value("The whole of it")


def test_keys_never_give_a_mark_that_was_not_meant(browser, tmp_path):
    out = graded(tmp_path, 3)
    for student in ("student-02", "student-03"):
        here("request", out, student, "q1", "--reason", "Please look again.")
    with marking_desk(browser, out) as page:
        at(page, "student-02").type("m1\n")
        expect(page.get_by_label("Reason")).to_be_focused()
        page.keyboard.type("Half credit for it.")
        page.keyboard.press("Control+Enter")
        at(page, "student-03").press("Enter")
        expect(page.get_by_role("status")).to_contain_text("write a reply")
        page.get_by_label("Queue").select_option("q6")
        expect(page.locator("#question")).to_contain_text("q6")
        at(page, "student-01").type("01")
        # The first key for the next answer comes too early, and the rest just after it appears.
        page.evaluate("""async () => {
            const press = key => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
            press("Enter");
            const timer = setInterval(() => press("1"), 5);
            while (document.body.ariaBusy === "true") await new Promise(requestAnimationFrame);
            clearInterval(timer);
            ["2", "Enter"].forEach(press);
        }""")
        expect(page.locator("#early")).to_be_visible()
        at(page, "student-02")
    assert marks(out) == ["1", "", ""] and grades(out)["student-02"]["q1"] == "1"
    assert "</b> Half credit for it." in feedback_of(out, "student-02")


def test_every_control_takes_real_keys_and_clicks(browser, tmp_path):
    out = graded(tmp_path, 3)
    with marking_desk(browser, out) as page:
        at(page, "student-01").type("1cSay why.")
        page.keyboard.press("Control+Enter")
        at(page, "student-02").press("v")
        page.keyboard.press("Escape")
        expect(page.locator("#values")).to_be_hidden()
        expect(page.locator("#main")).to_be_focused()
        for key in ["v", "Control+a", "2", "Tab", "1", "Enter"]:
            page.keyboard.press(key)
        expect(page.get_by_title("student-01")).to_have_text("student-012")
        at(page, "student-02")
        for menu in ("#reuse", "#queue"):
            page.locator(menu).click()
            expect(page.locator(f"{menu}:open")).to_be_attached()
            page.keyboard.press("Escape")
            page.locator("#name").click()
        for key in ["r", "ArrowDown", "Enter", "2", "Enter"]:
            page.keyboard.press(key)
        for key in ["q", "ArrowDown"]:
            at(page, "student-03").press(key)
        expect(page.locator("#question")).to_contain_text("q1")
    assert marks(out) == ["2", "1", ""] and "Say why." in feedback_of(out, "student-02")


SCRIPTS = (
    "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    "<a href='javascript:window.ran = 1'>link</a><svg onload='window.ran = 1'></svg>"
    "<style>body { display: none }</style><div id='save' style='position:fixed'>x</div>"
)


def test_students_content_stays_content_and_the_desk_fits(browser, tmp_path):
    cells = paper(
        written=SCRIPTS + "\n\nLong. " * 200 + "x" * 500, rms=f"raise ValueError({SCRIPTS!r})"
    )
    notebook = json.loads(notebook_text([*cells, ("code", "plot")]))
    outputs = [{"text/html": SCRIPTS.partition("</script>")[2]}, {"image/svg+xml": SCRIPTS}]
    notebook["cells"][-1]["outputs"] = [{"output_type": "display_data", "data": d} for d in outputs]
    (tmp_path / "<img src=x onerror=ran=1>.ipynb").write_text(json.dumps(notebook))
    grade_here(list(tmp_path.glob("*.ipynb")), tmp_path / "out")
    with marking_desk(browser, tmp_path / "out") as page:
        for queue in ("q6", "q1"):
            page.get_by_label("Queue").select_option(queue)
            expect(page.locator("#question")).to_contain_text(queue)
            expect(page.locator("#answer")).to_contain_text("<script>window.ran = 1</script>")
            expect(page.locator("#save")).to_be_in_viewport(ratio=1)
            assert page.locator("#answer [onerror], #answer [href], #answer script").count() == 0
            assert page.evaluate("window.ran") is None
            sizes = "root => [root.scrollWidth, root.scrollHeight]"
            assert page.locator("html").evaluate(sizes) == [1280, 720]
