"""Each lesson has the form that docs/writing-lessons.md describes."""

import re

import nbformat
import pytest
from lesson_text import count_words
from refresh_lessons import FOLDED_HEADING

from coursekit.course import LESSONS, assignment_names

FOLD = re.compile(r"<details><summary>(.*?)</summary>\n\n(.*?)\n\n</details>", re.DOTALL)
STOP = "> **A good place to stop.**"


def cells_of(name):
    return nbformat.read(LESSONS / f"{name}.ipynb", as_version=4).cells


def prose(cells):
    return [cell.source for cell in cells if cell.cell_type == "markdown"]


def main_line(cells):
    folded = False
    for text in prose(cells):
        if text.startswith("## Quick questions"):
            return
        if re.match("###? ", text):
            folded = text.startswith(FOLDED_HEADING)
        elif folded:
            assert not re.search("^###? ", text, re.MULTILINE), "this heading must start its cell"
            assert not text.startswith(STOP), "the place to stop is inside a fold"
        if not folded:
            yield FOLD.sub("", text)


def quick_questions(cells):
    texts = prose(cells)
    start = next(i for i, text in enumerate(texts) if text.startswith("## Quick questions"))
    return [FOLD.findall(text) for text in texts[start:] if re.match(r"\*\*\d\.\*\*", text)]


@pytest.mark.parametrize("name", assignment_names())
class TestLesson:
    def test_it_is_saved_for_reading_without_a_kernel(self, name):
        text = (LESSONS / f"{name}.ipynb").read_text("utf-8")
        code = [cell for cell in cells_of(name) if cell.cell_type == "code"]
        assert all(cell.execution_count for cell in code) and len(text) < 1_500_000
        for part in ("image/png", "nbval-check-output", f"../exercises/{name}.ipynb"):
            assert part in text
        for part in ("widget-view+json", '"name": "stderr"', '"output_type": "error"'):
            assert part not in text

    def test_the_main_line_is_an_hour_and_a_long_one_divides(self, name):
        texts = list(main_line(cells_of(name)))
        words = sum(map(count_words, texts))
        assert words <= 4500
        assert words <= 3500 or sum(text.startswith(STOP) for text in texts) == 1

    def test_each_fold_is_closed_and_set_off_by_blank_lines(self, name):
        for text in prose(cells_of(name)):
            assert "details>" not in FOLD.sub("", text), text

    def test_each_quick_question_has_one_right_option_and_a_reply_to_each(self, name):
        questions = quick_questions(cells_of(name))
        assert len(questions) in (3, 4)
        right_places = set()
        for options in questions:
            verdicts, replies = zip(*(reply.split(maxsplit=1) for _, reply in options))
            assert sorted(verdicts) == ["**No.**"] * (len(options) - 1) + ["**Yes.**"]
            assert len(set(replies)) == len(options) >= 3
            right_places.add(verdicts.index("**Yes.**"))
        assert len(right_places) > 1

    def test_it_does_not_argue_with_texts_that_the_student_lacks(self, name):
        text = "\n".join(cell.source for cell in cells_of(name))
        assert not re.findall(r"Elkan|\bQi\b|\b[Tt]he\s+notes\b", text)

    def test_plotting_code_is_hidden(self, name):
        for cell in cells_of(name):
            if cell.cell_type == "code" and re.search(r"\bplt\.(?!style)", cell.source):
                assert cell.source.count("\n") < 3 or cell.metadata.jupyter.source_hidden
