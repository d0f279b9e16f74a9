from coursekit.feasibility import PROJECTS
from coursekit.widgets import Pointer
from coursekit.widgets.introduction import campaign_explorer, seven_questions_explorer


def test_clicks_answer_the_questions_and_a_new_project_starts_blank():
    explorer = seven_questions_explorer()
    (axes,) = explorer.pointer_handlers
    for row in range(7):
        explorer.point(axes, Pointer(2 if row == 4 else 0, row))
    assert "By your answers: It fails at question 5" in explorer.reading
    explorer.controls["project"].value = PROJECTS[2].name
    assert explorer.reading == "You have answered 0 of the 7 questions."
    assert PROJECTS[2].verdict() in explorer.set(reveal=True).reading


def test_a_perfect_model_calls_only_the_responders():
    explorer = campaign_explorer().set(quality=1, cost=8)
    assert "the best is 100 calls, for $5,200" in explorer.reading
    assert "Calling everyone earns −$2,000" in explorer.reading
    explorer.point(explorer.figure.axes[1], Pointer(5, 0))
    assert explorer.reading.startswith("50 calls reach 50 of the 100")
    assert explorer.screen.full_draws == 1


def test_a_campaign_on_your_own_scores():
    explorer = campaign_explorer([1, 0, 1, 0], [0.9, 0.7, 0.5, 0.1], value=30).set(share=0.5)
    assert "2 calls reach 1 of the 2 who would say yes, and earn $22" in explorer.reading
