"""Where a milestone repeats an experiment, plausible numbers that it did not give earn nothing."""

import copy

import pytest
from papers import shipped

from autograder.keys.base import mark_here


def raised(figure, by):
    figure = copy.deepcopy(figure)
    for line in figure.axes[0].lines:
        line.set_ydata([y + by for y in line.get_ydata()])
    return figure


def moved(column, by):
    return lambda table: table.assign(**{column: table[column] + by})


def lowered(runs):
    return [(train, test, loss - 0.02) for train, test, loss in runs]


def improved(contest):
    """The base classifier is said to be right about every third review."""
    return contest.assign(
        base=contest["base"].where(contest["id"].rank() % 3 > 0, contest["label"])
    )


# The project, the question, the variable, what is done to it, and what the card then says.
INVENTED = [
    ("1_weather", "q8", "errors", lambda errors: errors + 0.02, "not the one that you give"),
    ("1_weather", "q9", "depth_figure", lambda figure: raised(figure, 0.008), "you plot"),
    ("2_house_prices", "q5", "penalty_figure", lambda figure: raised(figure, 0.02), "miss the"),
    ("3_biopsies", "q7", "trials", moved("accuracy", -0.03), "you give"),
    ("6_selection_bias", "q4", "runs", lowered, "records a loss"),
    ("7_recommender", "q2", "by_rank", moved("valid_rmse", -0.03), "valid_rmse of"),
    ("7_recommender", "q5", "seconds_to_fit", lambda _: lambda n: n / 1e5, "calls `factorise`"),
    ("8_reviews", "q3", "contest", improved, "of the predictions in base"),
    ("8_reviews", "q5", "penalty", moved("validation", 0.03), "you give"),
    ("9_citations", "q2", "fold_aucs", lambda aucs: aucs + 0.005, "the scores have an AUC of"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("project", "name", "variable", "invent", "words"),
    INVENTED,
    ids=[f"project_{project}-{name}" for project, name, *_ in INVENTED],
)
def test_they_earn_nothing_and_the_card_says_why(project, name, variable, invent, words):
    source = shipped(f"project_{project}")
    (key,) = (key for key in source.assignment.keys if key.name == name)
    own = source.questions[name].notebook
    notebook = own | {variable: invent(own[variable])}
    mark = mark_here(key, notebook[key.answer], notebook)
    assert mark.score == 0 and words in f"{mark.cause} {mark.details}"


@pytest.mark.parametrize("name", ["project_7_recommender"])
def test_what_another_random_start_does_to_the_errors_is_no_invention(name):
    source = shipped(name)
    table = source.questions["q2"].notebook["by_rank"]
    table = table.assign(valid_rmse=table["valid_rmse"] - 0.02 * (table["k"] > 0))
    assert mark_here(source.assignment.keys[1], table, source.questions["q2"].notebook).score == 4
