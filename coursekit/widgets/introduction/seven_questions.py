"""Can this project work?"""

from collections.abc import Sequence

import numpy as np

from coursekit.feasibility import ANSWERS, PROJECTS, QUESTIONS, Project, verdict
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import GREEN, GREY, NEGATIVE, ORANGE, PALE, RED

OWN_PROJECT, UNANSWERED = "A project of your own", "?"
MARKS = {"yes": ("o", GREEN), "doubtful": ("D", ORANGE), "no": ("X", RED)}


@interactive
def seven_questions_explorer(projects: Sequence[Project] = PROJECTS) -> Explorer:
    """Answer the seven questions for a project, and then compare with the worked answers."""
    by_name: dict[str, Project | None] = {project.name: project for project in projects}
    by_name[OWN_PROJECT] = None
    keys = [question.name.lower() for question in QUESTIONS]
    explorer = Explorer(
        "Can this project work?",
        {
            "project": controls.choice("Project", by_name),
            "reveal": controls.switch("Show the worked answers", True),
        }
        | {key: controls.choice(key.capitalize(), [UNANSWERED, *ANSWERS]) for key in keys},
        height=4.0,
    )
    axes = explorer.figure.subplots()
    rows = np.arange(len(QUESTIONS))
    axes.set(xlim=(-6.6, 2.6), ylim=(6.55, -0.55), yticks=[])
    axes.set_xticks(range(3), ANSWERS, size=10)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.set_title("The seven questions", y=1, pad=4)
    reasons = []
    for row, question in enumerate(QUESTIONS):
        axes.axhspan(row - 0.46, row + 0.46, color="#F4F4F4", linewidth=0)
        axes.text(-6.5, row - 0.17, f"{row + 1}. {question.text}", va="center", size=10.5)
        reasons.append(
            axes.text(-6.27, row + 0.24, "", va="center", color=NEGATIVE, parse_math=False)
        )
    axes.plot(np.tile(range(3), len(rows)), rows.repeat(3), "o", color=PALE, markersize=13)
    marks = {
        answer: axes.plot([], [], marker, color=colour, markersize=11 if marker == "D" else 14)[0]
        for answer, (marker, colour) in MARKS.items()
    }
    axes.plot([], [], "o", color=GREY, markersize=10, label="your answer", zorder=0)
    (worked,) = axes.plot([], [], "o", ms=21, mfc="none", mec=NEGATIVE, label="worked answer")

    def update(project: str, reveal: bool, **given: str) -> str:
        explorer.controls["reveal"].disabled = by_name[project] is None
        yours = [given[key] for key in keys]
        for column, (answer, mark) in enumerate(marks.items()):
            chosen = rows[np.equal(yours, answer)]
            mark.set_data(np.full(len(chosen), column), chosen)
        example = by_name[project] if reveal else None
        answers = example.answers if example else []
        worked.set_data([ANSWERS.index(answer) for answer, _ in answers], rows[: len(answers)])
        for row, text in enumerate(reasons):
            text.set_text(answers[row][1] if answers else "")
        if left := yours.count(UNANSWERED):
            reading = f"You have answered {len(keys) - left} of the {len(keys)} questions."
        else:
            reading = f"By your answers: {verdict(yours)}"
        return reading + (f" By the worked answers: {example.verdict()}" if example else "")

    def answer(pointer: Pointer) -> None:
        row, column = round(pointer.y), round(pointer.x)
        if 0 <= row < len(keys) and 0 <= column < len(ANSWERS):
            explorer.set(**{keys[row]: ANSWERS[column]})

    explorer.controls["project"].observe(
        lambda _: explorer.set(reveal=False, **dict.fromkeys(keys, UNANSWERED)), "value"
    )
    explorer.on_pointer(axes, answer, "Click a circle to answer, or use the menus.")
    explorer.figure.legend(loc="outside lower right", ncols=2, markerscale=0.7)
    return explorer.start(update, moving=[*marks.values(), worked])
