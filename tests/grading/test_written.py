"""A written answer arrives whole, and is shown as its student saw it."""

import base64
import json
from functools import cache

import pytest
from papers import Seat, edited_quiz, grade_here, grades, quiz, save

from autograder.keys.written import PLACEHOLDER
from autograder.release import notebook_text, release
from autograder.source import load_source
from autograder.submission import read_notebook
from autograder.written import Answer, find_answers, to_html
from autograder.written.finding import Part

LABEL = "**Your answer to q6**"
*TOP, PROMPT, BLANK = quiz().assignment.starter
PNG = base64.b64encode(b"\x89PNG a picture").decode()
TABLE = "| Mean | Median |\n|---|---|\n| 9 | 2 |"


def md(text):
    return ("markdown", text)


def found(cells, assignment=None):
    assignment = assignment or quiz().assignment
    notebook = read_notebook(notebook_text(cells).encode())
    notebook.released_cells = read_notebook(
        notebook_text(assignment.starter).encode()
    ).released_cells
    result = find_answers(notebook, assignment)
    return {name: answer.text for name, answer in result.answers.items()} | {
        "*": result.unplaced.text
    }


@pytest.mark.parametrize(
    ("ending", "text"),
    [
        ([PROMPT, BLANK], ""),
        ([PROMPT, BLANK, BLANK, ("code", 'check("q6")'), ("code", ""), md(" ")], ""),
        ([PROMPT, md(f"{LABEL}\n\nOrder.")], "Order."),
        ([PROMPT, md(f"{LABEL} Order.")], "Order."),
        ([PROMPT, md(f"{LABEL}\n\n{PLACEHOLDER} Order.")], " Order."),
        ([PROMPT, md("Order.")], "Order."),
        ([PROMPT, BLANK, ("raw", "Order.")], "Order."),
        ([PROMPT, ("code", f"{LABEL}\nOrder.")], "Order."),
        ([PROMPT, BLANK, ("code", "# Order.")], "# Order."),
        ([PROMPT, BLANK, ("code", "rms = rms([9])  # Large.")], "rms = rms([9])  # Large."),
        ([md(f"{LABEL}\n\nOrder.")], "Order."),
        (
            [PROMPT, md(f"{LABEL}\n### Q1: one\nA.\n\n## q2. Two\nB.")],
            "### Q1: one\nA.\n\n## q2. Two\nB.",
        ),
        ([md(f"{PROMPT[1]}\n\nFirst."), md(f"{LABEL}\n\nSecond.")], "First.\n\nSecond."),
        ([md(f"{PROMPT[1]} Order."), BLANK], "Order."),
        ([md(f"{PROMPT[1]}\n\n{LABEL}\n\nOrder.")], "Order."),
        ([PROMPT, BLANK, md("## Q6 answer\nOrder.")], "## Q6 answer\nOrder."),
        ([md("Above."), PROMPT, md(f"{LABEL}\n\nBelow.")], "Above.\n\nBelow."),
        ([md(f"Above.\n{PROMPT[1]}"), BLANK], "Above."),
        ([PROMPT, md(f"{LABEL}\n\n{TABLE}")], TABLE),
        (
            [PROMPT, md(f"{LABEL}\n\nWhy is the median robust?\n\nOrder.")],
            "Why is the median robust?\n\nOrder.",
        ),
        (
            [PROMPT, BLANK, ("code", "import numpy as np\nnp.median([1, 9])")],
            "import numpy as np\nnp.median([1, 9])",
        ),
        ([PROMPT, BLANK, ("code", "a = 1\n\n\nb = 2")], "a = 1\n\n\nb = 2"),
    ],
)
def test_wherever_it_was_typed(ending, text):
    assert found(TOP + ending) == {"q6": text, "*": ""}


@pytest.mark.parametrize(
    "cell",
    [
        md("## Q6 answer\nOrder."),
        md("**Question 6:** order."),
        ("code", "answer_q6 = 'Order.'"),
        ("code", "answer_q4 = 'A'\n# Q6: order"),
    ],
)
def test_an_answer_that_names_its_question_may_be_anywhere(cell):
    assert found([*TOP[:6], cell, *TOP[6:], PROMPT, BLANK]) == {"q6": cell[1], "*": ""}


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    more = '\n\n# %% [markdown]\n# ## q7. Fill in\n#\n# | Mean | Median |\n# |---|---|\n# | ? | ? |\n\n# %% tags=["grader"]\nq7 = Written(rubric={"Both": 1})\n'
    path = edited_quiz(
        tmp_path_factory.mktemp("two"),
        '"Gives an example": 2})\n',
        '"Gives an example": 2})' + more,
    )
    return load_source(path).assignment


def test_two_written_questions(two):
    *top, prompt, blank, table, last = two.starter
    mine, filled = md(f"{LABEL}\n\nOrder."), md(table[1].replace("? | ?", "9 | 2"))
    assert found([*top, prompt, mine, filled, last], two) == {"q6": "Order.", "q7": TABLE, "*": ""}
    assert found([*top, prompt, mine, md("Nine."), table, last], two)["q7"].endswith("Nine.")
    assert (
        found([*top, prompt, blank, table, last, md("# Q6\nOrder.")], two)["q6"] == "# Q6\nOrder."
    )
    both = found(
        [
            *top,
            prompt,
            md(f"{LABEL}\n\nOrder."),
            table,
            md("**Your answer to q7**\n\nQ6: as above."),
        ],
        two,
    )
    assert (both["q6"], both["q7"]) == ("Order.", "Q6: as above.")


def test_a_question_that_lost_its_heading_is_never_an_automatic_zero(two):
    *top, prompt, blank, table, last = two.starter
    mine = md(f"{LABEL}\n\nOrder.")
    assert found([*top, prompt, mine, table, last], two)["q7"] == ""
    assert found([*top, prompt, md("Order."), table, last], two)["q7"] == ""
    assert found([*top, prompt, mine, md("Nine."), last], two)["q7"] == "Nine."
    assert found([*top, prompt, md("Order."), md("Nine.")], two)["q7"].endswith("Nine.")
    assert found([*top, md("Order."), blank, table, last], two)["q6"] == "Order."


def test_the_old_wording_of_a_question_is_no_answer(tmp_path):
    notebook = read_notebook(release(quiz(), tmp_path / "out").read_bytes())
    revised = load_source(edited_quiz(tmp_path, "Why is the median robust?", "Say what resists."))
    result = find_answers(notebook, revised.assignment)
    assert result.answers["q6"].text == result.unplaced.text == ""


def test_zero_is_automatic_only_if_no_text_is_left_over(tmp_path):
    starter = quiz().assignment.starter
    save(tmp_path / "in" / "blank.ipynb", [*starter[:6], ("code", "x = 1  # trying"), *starter[6:]])
    save(tmp_path / "in" / "stray.ipynb", [md("Only order matters."), *starter])
    grade_here([tmp_path / "in"], tmp_path / "out")
    assert [row["q6"] for row in grades(tmp_path / "out").values()] == ["0", ""]
    view = Seat(tmp_path / "out").view
    assert view["name"] == "stray" and "Only order matters." in view["html"]


def html(text, kind="markdown", **more):
    return to_html(
        Answer([Part(kind, text, **more)]), {"plot.png": b"\x89PNG a picture"}.__getitem__
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"$\frac{a_1}{b_2}$", "<mfrac>"),
        ("so\n$$\nx^2\n$$", '<math display="block">'),
        ("$ a < b $", "&lt;</mo>"),
        ("\\begin{align}a &= 1 \\\\ b &= 2\\end{align}", "<mtable"),
        (r"\\(x^2\\)", "<msup>"),
        (r"$\frac{1$", r"\frac{1"),
        ("$5 or $6", "$5 or $6"),
        (TABLE, "<td>9</td>"),
        ("a<b and c>d", "a&lt;b and c&gt;d"),
        ("x<sub>1</sub>", "<sub>1</sub>"),
        ("![](attachment:my%20plot.png)", f'src="data:image/png;base64,{PNG}"'),
        ('<img src="attachment:my plot.png" width=300>', f'src="data:image/png;base64,{PNG}"'),
        ("![](./plot.png)", f'src="data:image/png;base64,{PNG}"'),
        (f"![](data:image/png;base64,{PNG})", f'src="data:image/png;base64,{PNG}"'),
        ("![](gone.png)", "not handed in: gone.png"),
    ],
)
def test_markdown_is_set(text, shown):
    assert shown in html(text, attachments={"my plot.png": {"image/png": PNG}})


HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "<img src='https://example.org/seen.png'> ![](https://example.org/seen.png)",
    "[a](javascript:alert(1)) <a href='data:text/html,x'>b</a>",
    "<style>body{display:none}</style><div style='position:fixed'>x</div></div></div>",
    "<svg onload=alert(1)></svg><iframe src=x></iframe><form action=x></form>",
    r"$\text{<script>alert(1)</script>}\href{javascript:alert(1)}{x}$",
]


@pytest.mark.parametrize("text", HOSTILE)
def test_nothing_runs_or_is_fetched(text):
    from html.parser import HTMLParser

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend(
        [tag, *(name for name, _ in attributes)]
    )
    page = html(text) + html("x", "code", outputs=[{"data": {"text/html": text}}])
    parser.feed(page)
    unsafe = {"script", "style", "svg", "iframe", "form", "src", "href", "onerror", "onload"}
    assert tags and not unsafe.intersection(tags) and page.count("<div") == page.count("</div")


@cache
def illustrated(picture=PNG):
    notebook = json.loads(
        notebook_text(
            [*TOP, PROMPT, md(f"{LABEL}\n\n$x^2$ ![](attachment:a.png)"), ("code", "plot()")]
        )
    )
    notebook["cells"][-2]["attachments"] = {"a.png": {"image/png": picture}}
    notebook["cells"][-1]["outputs"] = [
        {"output_type": "display_data", "data": {"image/svg+xml": ["<svg>", "</svg>"]}},
        {
            "output_type": "execute_result",
            "data": {"text/html": "<table><tr><td>0.16</td></tr></table>"},
        },
        {"output_type": "stream", "name": "stdout", "text": ["precision <0.2\n"]},
    ]
    return json.dumps(notebook)


SHOWN = ["<msup>", f"base64,{PNG}", "data:image/svg+xml", "<td>0.16</td>", "precision &lt;0.2"]


def test_the_marker_and_the_feedback_have_the_pictures_and_outputs(tmp_path):
    (tmp_path / "a.ipynb").write_text(illustrated())
    book = grade_here([tmp_path / "a.ipynb"], tmp_path / "out").book
    feedback = (book.folder / "feedback" / "a.html").read_text("utf-8")
    seat = Seat(book.folder)
    assert all(part in page for page in (seat.view["html"], feedback) for part in SHOWN)
    seat.save(2)
    (tmp_path / "a.ipynb").write_text(illustrated("b3RoZXI="))
    grade_here([tmp_path / "a.ipynb"], tmp_path / "out")
    assert grades(book.folder)["a"]["q6"] == "" and seat.open("a").view["state"] == "changed"


def test_a_bar_in_a_formula_does_not_cut_a_table():
    shown = html("| $P(A|B)$ | b |\n|---|---|\n| $|w|$ | 0.41 |\n| $5 | $6 |\n\n`$a|b$`")
    assert shown.count("<math") == 2 and "<code>$a|b$</code>" in shown
    assert all(f"<td>{cell}</td>" in shown for cell in ("0.41", "$5", "$6"))


def test_check_shows_what_the_marker_will_get(tmp_path, monkeypatch):
    from autograder.notebook import Session

    release(quiz(), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("AUTOGRADER_SILENT", raising=False)
    pages = []
    monkeypatch.setattr("IPython.display.display", pages.append)
    Session("quiz", {}).check("q6")
    (tmp_path / "mine.ipynb").write_text(illustrated())
    Session("quiz", {"__session__": "/somewhere/mine.ipynb"}).check("q6")
    assert "There is no answer in `quiz.ipynb`" in pages[0].text
    assert all(part in pages[1].html for part in SHOWN) and "$x^2$" in pages[1].text
