"""Every explorer that takes data, on a raw table: text labels, unscaled columns, awkward names."""

import inspect
import re

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from explorer_checks import assert_sound, visible_texts
from matplotlib.figure import Figure

from coursekit.networks import simulate_communities
from coursekit.numerics import sigmoid
from coursekit.recommenders import MatrixFactorization
from coursekit.validation import Data
from coursekit.widgets import catalog
from coursekit.widgets.engine.screen import Screen
from coursekit.widgets.own_data import Labels, sample
from coursekit.widgets.plots import own_units

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

AGE, INCOME = "<b>age of the account holder on the day of signing", "$ income_$"
SPENT, RISK = "_spent in $ (not $k)", "risk"
CHURN, STAY = "churn", "stay on the $5^ or $9 plan"  # the positive label sorts first


def customers(n):
    rng = np.random.default_rng(0)
    age, income = rng.integers(18, 80, n), rng.lognormal(10.8, 0.4, n).round()
    risk = sigmoid((45 - age) / 8 + (50_000 - income) / 15_000)
    churns = rng.random(n) < risk
    words = np.where(churns[:, None], ["cancel", "slow", "bill"], ["happy", "fast", "bill"])
    return pd.DataFrame(
        {
            AGE: age,
            INCOME: income,
            SPENT: (income / 3 + 200 * age + rng.normal(0, 3000, n)).round(),
            RISK: risk,
            "outcome": pd.Categorical(np.where(churns, CHURN, STAY)),
            "note": [" ".join(rng.choice(row, 4)) for row in words],
            "customer": np.arange(n) % 12,
            "book": [f"book ({number})" for number in rng.integers(10, size=n)],
        },
        index=rng.permutation(n) + 1000,
    )


def arguments(name, n=None):
    """An explorer's arguments, by their names, and the words that it must then show."""
    taken = inspect.signature(catalog()[name]).parameters
    table = customers(n or {"selection_curves": 1500, "optimism": 100}.get(name[:-9], 60))
    outcome, has_labels = table["outcome"], "positive" in taken
    A = simulate_communities(len(table), 2, degree=6)[0] if "A" in taken else None
    offered = {
        "X": (table[[AGE, INCOME]], [AGE, INCOME]),
        "x": (table[INCOME], [INCOME]),
        "y": (outcome, [CHURN]) if has_labels or "A" in taken else (table[SPENT], [SPENT]),
        "table": (table, [AGE, INCOME]),
        "scores": (table[RISK], []),
        "p": (table[RISK], []),
        "predicted": (pd.Series(np.where(table[RISK] > 0.5, CHURN, STAY)), []),
        **dict.fromkeys(["responded", "labels", "groups"], (outcome, [CHURN])),
        **dict.fromkeys(["texts", "documents"], (table["note"], [])),
        **dict.fromkeys(["amounts", "gifts"], (table[SPENT] / 1000, [])),
        **dict.fromkeys(["ratings", "willingness"], (table[SPENT], [SPENT])),
        "expected": (table[RISK], []),
        "users": (table["customer"], []),
        "items": (table["book"], []),
        "image": (table[[AGE, INCOME, SPENT]], []),
        "rates": (table[RISK][:3], []),
        "A": (A, []),
    }
    if "titles" in taken:
        ratings = table["customer"], table["book"], table[AGE]
        return {"model": MatrixFactorization(2, alpha=2).fit(*ratings)}, ["book (", "item"]
    chosen = {key: offered[key] for key in taken if takes_data(taken[key]) and key not in SETTINGS}
    options = {"positive": CHURN, "late": INCOME, "rounds": 50, "n_topics": 2}
    options |= {"Cs": [1, 4], "gammas": [0.5, 2]}
    given = {key: value for key, (value, _) in chosen.items()}
    words = [word for _, shown in chosen.values() for word in shown]
    words = [word for word in words if word not in UNDRAWN.get(name[:-9], [])]
    return given | {key: value for key, value in options.items() if key in taken}, words


def takes_data(parameter):
    return parameter.annotation is Data and parameter.name not in ("positive", "model")


SETTINGS = {"Cs", "gammas", "costs", "words"}
UNDRAWN = {  # columns that are only fitted
    "leak": [AGE],
    "coefficient_path": [SPENT],
    **dict.fromkeys(
        ["duplicates", "fold", "optimism", "recipe", "social_dimensions"], [AGE, INCOME]
    ),
}
TAKE_DATA = sorted(
    name
    for name, build in catalog().items()
    for parameters in [inspect.signature(build).parameters]
    if "titles" in parameters or any(map(takes_data, parameters.values()))
)


@pytest.fixture(autouse=True)
def closed_widgets():
    yield
    ipywidgets.Widget.close_all()


@pytest.fixture
def undrawn(monkeypatch):
    """Call it when only the numbers matter."""

    def stop_drawing():
        monkeypatch.setattr(Screen, "draw", lambda self: None)
        monkeypatch.setattr(Screen, "jpeg", lambda self: b"")

    return stop_drawing


def everything_said(explorer):
    """Without spaces, since names are wrapped."""
    menus = [getattr(control, "_options_labels", ()) for control in explorer.controls.values()]
    parts = [explorer.title, explorer.reading, *(label for menu in menus for label in menu)]
    parts += [control.description for control in explorer.controls.values()]
    for text, _ in visible_texts(explorer.figure):
        drawn, is_formula = text._preprocess_math(text.get_text())
        assert not is_formula or "mathdefault" in drawn
        parts.append(drawn)
    return re.sub(r"\s", "", "|".join(parts)).replace("＄", "$")


def numbers(explorer):
    reading = re.sub(rf"{re.escape(STAY)}|(class|decide) \d", "", explorer.reading)
    lines = [line.get_xydata() for axes in explorer.figure.axes for line in axes.lines]
    return re.findall(r"\d+", reading), lines


@pytest.mark.parametrize("name", TAKE_DATA)
def test_a_raw_table(name, undrawn):
    build, (given, words) = catalog()[name], arguments(name)
    explorer = build(**given)
    assert_sound(explorer)
    said = everything_said(explorer)
    assert [word for word in words if word.replace(" ", "") not in said] == []
    assert not re.search("film|Cora|physician|wonderful|deposit|stars|education", said)
    for control in explorer.controls.values():
        assert control.disabled or len(getattr(control, "options", "ab")) > 1

    undrawn()
    if given.pop("positive", None):
        for key in given.keys() & {"y", "responded", "labels", "predicted"}:
            given[key] = (given[key] == CHURN).astype(int)
        np.testing.assert_equal(numbers(build(**given)), numbers(explorer))


@pytest.mark.parametrize("name", TAKE_DATA)
def test_an_argument_is_never_ignored_and_a_gap_is_named(name):
    build, (given, _) = catalog()[name], arguments(name)
    parameters = inspect.signature(build).parameters
    first, *others = [key for key in given if key == "positive" or takes_data(parameters[key])] or [
        "model"
    ]
    for key in others:
        with pytest.raises(ValueError, match=f"{first}|three columns"):
            build(**{key: given[key]})
    for key in given.keys() & {"x", "y", "scores", "p", "ratings", "labels", "responded", "texts"}:
        with pytest.raises((ValueError, TypeError), match="missing|NaN|nan"):
            build(**given | {key: given[key].mask(np.arange(len(given[key])) == 3)})


@pytest.mark.parametrize("name", ["campaign", "pav", "reliability", "threshold"])
def test_the_positive_class_is_not_guessed_where_it_matters(name):
    given, _ = arguments(f"{name}_explorer")
    with pytest.raises(ValueError, match="say which one is positive"):
        catalog()[f"{name}_explorer"](**given | {"positive": None})


def test_bins_have_even_bars_and_name_the_class_whose_share_they_show():
    explorer = catalog()["binning_explorer"](np.arange(100.0)[:, None], ["no", "yes"] * 50)
    assert set(explorer.figure.axes[0].patches[0].get_data().values) == {2}
    assert explorer.figure.axes[2].get_ylabel().startswith("Share of “yes”")


@pytest.mark.parametrize(
    ("y", "positive", "names", "obvious"),
    [
        ([0, 1], None, ("class 0", "class 1"), True),
        ([-1.0, 1.0], None, ("class −1", "class +1"), True),
        ([False, True], None, ("False", "True"), True),
        ([1, 0], 0, ("class 1", "class 0"), False),
        ([1, 2], None, ("class 1", "class 2"), False),
        ([2, 1], 1, ("class 2", "class 1"), False),
        (pd.Categorical(["no", "yes"], ["yes", "no"]), None, ("no", "yes"), False),
    ],
)
def test_classes_keep_their_names(y, positive, names, obvious):
    labels = Labels.to_train(y, positive)
    assert (labels.is_positive.tolist(), labels.names) == ([False, True], names)
    assert labels.obvious == obvious


@pytest.mark.parametrize("width", [0.8, 5])
@pytest.mark.parametrize(("centre", "spread"), [(0, 4000), (2013, 2), (1.7e9, 50), (0, 1e-6)])
def test_a_tick_says_the_value_at_its_place(centre, spread, width):
    axes = Figure((width, 1)).add_subplot(xlim=(-2, 2))
    own_units(axes.xaxis, centre, spread)
    labels = [label.get_text() for label in axes.get_xticklabels()]
    said = [float(text.replace("−", "-").replace(",", "").replace("k", "e3")) for text in labels]
    assert said and (np.array(said) - centre) / spread == pytest.approx(axes.get_xticks())


def test_a_sample_keeps_a_rare_class():
    labels = Labels.to_train(np.arange(50_000) < 3)
    rows, note = sample(50_000, 100, labels)
    assert labels.is_positive[rows].sum() == 3 and note == "a sample of 100 of the 50,000 rows"


def test_a_large_unscaled_table_is_sampled_and_drawn_in_its_own_units(undrawn):
    undrawn()
    table = customers(3000)
    explorer = catalog()["svm_explorer"](table[[AGE, INCOME]], table["outcome"], "rbf")
    assert explorer.title.endswith("400 of the 3,000 rows; columns standardised for the fit)")
    assert int(re.search(r"errors: (\d+)", explorer.reading)[1]) < 100
    plane = explorer.figure.axes[0]
    ticks = [label.get_text() for label in plane.get_yticklabels()]
    heights = np.concatenate([line.get_ydata() for line in plane.lines[:2]])
    share_below = np.mean(heights < plane.get_yticks()[ticks.index("50k")])
    assert share_below == pytest.approx(np.mean(table[INCOME] < 50_000), abs=0.05)
