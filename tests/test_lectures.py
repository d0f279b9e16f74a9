"""Each deck has the form that docs/writing-lessons.md describes, and agrees with its lesson."""

import itertools
import re

import nbformat
import pytest
from lesson_text import count_words

from coursekit.course import LECTURES, LESSONS, assignment_names
from coursekit.lectures.page import is_explorer, named_cells
from coursekit.lectures.script import parse


def figures(text):
    """Decimal numbers and percentages."""
    text = text.replace("\\%", "%").replace("{,}", ",")
    return set(re.findall(r"\d+\.\d+|(?<![\d.])\d+(?=%)", text))


def lesson_text(name):
    for cell in nbformat.read(LESSONS / f"{name}.ipynb", as_version=4).cells:
        yield cell.source
        for output in cell.get("outputs", []):
            yield output.get("text") or output.data.get("text/plain", "")


@pytest.mark.parametrize("name", assignment_names())
class TestDeck:
    @pytest.fixture
    def slides(self, name):
        return parse((LECTURES / f"{name}.md").read_text("utf-8"))

    @pytest.fixture
    def cells(self, name):
        return named_cells(LESSONS / f"{name}.ipynb")

    def test_it_shows_the_lessons_cells_in_their_order(self, slides, cells):
        shown = [cell.name for slide in slides for cell in slide.cells]
        assert shown == [name for name in cells if name in shown]
        for cell in (cell for slide in slides for cell in slide.cells):
            assert cells[cell.name].outputs or cell.with_code
            assert not (cell.with_code and "plt." in cells[cell.name].source)

    def test_a_slide_has_few_words(self, slides):
        assert [s.title for s in slides if count_words(s.text) > 45 or len(s.title) > 60] == []

    def test_an_explorer_stands_alone_between_its_prediction_and_its_answer(self, slides, cells):
        places = [
            i for i, s in enumerate(slides) if any(is_explorer(cells[c.name]) for c in s.cells)
        ]
        assert places
        for before, slide, after in (slides[i - 1 : i + 2] for i in places):
            assert (before.role, after.role) == ("Predict", "Answer"), slide.title
            assert slide.steps == [slide.cells[:1]], slide.title

    def test_each_question_is_answered(self, slides):
        roles = "".join(s.role[0] for s in slides if s.role in ("Question", "Predict", "Answer"))
        assert re.fullmatch("([QP]A)+", roles)

    def test_it_has_notes_and_fills_an_hour_with_questions_throughout(self, slides):
        assert [s.title for s in slides if not (s.minutes and s.notes.strip())] == []
        starts = [0, *itertools.accumulate(slide.minutes for slide in slides)]
        assert 50 <= starts[-1] <= 75
        asked = [at for at, slide in zip(starts, slides) if slide.role in ("Question", "Predict")]
        assert [(a, b) for a, b in itertools.pairwise([0, *asked, starts[-1]]) if b - a > 12] == []

    def test_its_figures_are_the_lessons(self, name, slides):
        known = figures("\n".join(lesson_text(name)))
        stray = {s.title: figures(f"{s.title} {s.text} {s.notes}") - known for s in slides}
        assert {title: found for title, found in stray.items() if found} == {}
