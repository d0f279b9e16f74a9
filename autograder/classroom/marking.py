"""The widget for marking written answers: one question at a time, across the class."""

from collections import Counter
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from autograder.classroom.gradebook import (
    UNPLACED,
    Gradebook,
    Question,
    answer_changed,
    text_to_mark,
)
from autograder.classroom.reports import publish, write_feedback
from autograder.errors import GraderError
from autograder.pages import render

WIDE = {"width": "97%"}


class Marker:
    """Each save goes to disk at once, with grades.csv and that student's page."""

    def __init__(self, folder: str | Path) -> None:
        self.book = Gradebook(Path(folder).resolve())
        self.students = [r["student"] for r in self.book.results() if r["status"] == "graded"]
        if not self.book.written or not self.students:
            raise GraderError(f"{self.book.folder} has no written answers to mark")
        choices = [
            (f"{question.name}. {question.title}", question) for question in self.book.written
        ]
        self.question = widgets.Dropdown(options=choices, description="Question")
        self.student = widgets.Dropdown(options=self.students, description="Student")
        self.answer, self.status = widgets.HTML(), widgets.HTML()
        self.rubric = widgets.VBox().add_class("rubric")
        self.score = widgets.BoundedFloatText(
            description="Mark", step=0.5, layout={"width": "170px"}
        )
        self.comment = widgets.Textarea(description="Comment", rows=3, layout=WIDE)
        self.reuse = widgets.Dropdown(description="Reuse", layout=WIDE)
        self.save = widgets.Button(description="Save and next", button_style="primary")
        self.previous = widgets.Button(description="Previous")
        self.skip = widgets.Button(description="Skip")
        self.finish = widgets.Button(description="Update the report")
        self._shown: tuple[Question, str, Any] | None = None

        self.question.observe(lambda _: self._open_question(), "value")
        self.student.observe(lambda _: self._open_answer(), "value")
        self.reuse.observe(self._reuse_comment, "value")
        self.save.on_click(lambda _: self._save_and_advance())
        self.previous.on_click(lambda _: self._step(-1))
        self.skip.on_click(lambda _: self._step(1))
        self.finish.on_click(lambda _: self._publish())
        self.widget = widgets.VBox(
            [
                widgets.HBox([self.question, self.student]),
                self.answer,
                self.rubric,
                self.score,
                self.comment,
                self.reuse,
                widgets.HBox([self.save, self.previous, self.skip, self.finish]),
                self.status,
            ],
            layout={"max_width": "860px"},
        )
        self._open_question()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self.widget._repr_mimebundle_(**options) | {"text/plain": "Run this cell to mark."}

    def _open_question(self) -> None:
        self._keep_edits()
        question = self.question.value
        self.waiting, self.comments = set(), Counter[str]()
        for student in self.students:
            answer = text_to_mark(self.book.result(student), question.name)
            mark = self.book.manual_marks(student).get(question.name)
            if answer_changed(mark, answer) if mark else answer:
                self.waiting.add(student)
            self.comments.update(mark["comment"].splitlines() if mark else [])
        self.rubric.children = [
            widgets.Checkbox(description=f"{line} ({points:g})", layout=WIDE)
            for line, points in question.rubric.items()
        ]
        for box in self.rubric.children:
            box.observe(self._add_up, "value")
        self._shown = None
        self.score.max = question.points
        self.student.value = min(self.waiting, key=self.students.index, default=self.students[0])
        self._open_answer()

    def _open_answer(self) -> None:
        self._keep_edits()
        question, student = self.question.value, self.student.value
        result = self.book.result(student)
        answer = text_to_mark(result, question.name)
        mark = self.book.manual_marks(student).get(question.name)
        changed = mark if mark and answer_changed(mark, answer) else None
        self.answer.value = render(
            "answer.html",
            question=question,
            answer=self.book.shown(result, question.name),
            typed=result["work"][question.name],
            unplaced=self.book.shown(result, UNPLACED),
            changed=changed,
        )
        for line, box in zip(question.rubric, self.rubric.children):
            box.value = bool(mark and line in mark["rubric"])
        self.score.value = mark["score"] if mark else 0
        self.comment.value = mark["comment"] if mark else ""
        used = [(text[:120], text) for text, _ in self.comments.most_common() if text.strip()]
        self.reuse.options = [("Add a comment that you have used before", ""), *used]
        self.reuse.value = ""
        self._shown = (question, student, self._form(question))
        state = "to be marked" if student in self.waiting else "marked" if mark else "blank"
        self._say(f"This answer is {state}. {len(self.waiting)} of {len(self.students)} are left.")

    def _form(self, question: Question) -> tuple[float, str, tuple[str, ...]]:
        met = tuple(line for line, box in zip(question.rubric, self.rubric.children) if box.value)
        return self.score.value, self.comment.value, met

    def _add_up(self, _: Any) -> None:
        rubric = self.question.value.rubric
        self.score.value = sum(
            p for p, box in zip(rubric.values(), self.rubric.children) if box.value
        )

    def _reuse_comment(self, change: Any) -> None:
        if change["new"]:
            self.comment.value = f"{self.comment.value}\n{change['new']}".strip()
            self.reuse.value = ""

    def _keep_edits(self) -> None:
        """Leaving an answer saves what was entered for it."""
        if self._shown and self._form(self._shown[0]) != self._shown[2]:
            self._store()

    def _store(self) -> None:
        assert self._shown
        question, student, _ = self._shown
        form = self._form(question)
        try:
            self.book.save_manual_mark(student, question.name, *form)
            self._shown = (question, student, form)
            write_feedback(self.book, self.book.result(student))
            self.book.write_grades()
        except (OSError, GraderError) as error:  # Jupyter does not show what a callback raises
            self._say(f"Saving failed: {error}")
            raise
        self.waiting.discard(student)
        self.comments.update(form[1].splitlines())

    def _save_and_advance(self) -> None:
        self._store()
        place = self.students.index(self.student.value)
        onward = self.students[place:] + self.students[:place]
        self.student.value = next((s for s in onward if s in self.waiting), self.student.value)
        self._open_answer()
        if not self.waiting:
            self._publish()

    def _step(self, by: int) -> None:
        self.student.index = (self.student.index + by) % len(self.students)

    def _publish(self) -> None:
        self._keep_edits()
        left = sum(len(standing.unmarked) for standing in publish(self.book))
        self._say(
            f"The grades and the report are up to date. Answers left, in all questions: {left}."
        )

    def _say(self, text: str) -> None:
        self.status.value = render("notice.html", text=text)
