import numpy as np
import pytest
from explorer_checks import assert_sound
from scipy import stats

from coursekit.pipeline import make_pipeline
from coursekit.svm import LinearSVM
from coursekit.text import BagOfWords, LogOddsWeighting, MultinomialNB
from coursekit.widgets import Pointer
from coursekit.widgets.text_mining import (
    pseudocount_explorer,
    topic_explorer,
    urn_explorer,
    word_pull_explorer,
)

TEXTS = ["puck ice goal goal", "ice rink puck", "orbit moon moon moon", "moon rocket orbit"] * 5
LABELS = ["hockey", "hockey", "space", "space"] * 5


def test_the_pulls_add_up_to_the_models_score():
    text = "Moon, moon and ice"
    explorer = word_pull_explorer(TEXTS, LABELS, text)
    for name, steps in {
        "Naive Bayes": [MultinomialNB()],
        "Log-odds SVM": [LogOddsWeighting(), LinearSVM(C=0.01)],
    }.items():
        model = make_pipeline(BagOfWords(), *steps).fit(TEXTS, LABELS)
        *pulls, total = (
            float(label.get_text().split()[0])
            for label in explorer.set(model=name).figure.axes[0].texts
            if label.get_text()
        )
        assert total == pytest.approx(model.decision_function([text])[0], abs=0.02)
        assert total == pytest.approx(sum(pulls), abs=0.02)
    assert explorer.reading.endswith("ignored: 1.")
    assert explorer.screen.full_draws == 1


def test_a_larger_pseudocount_shrinks_the_weights():
    explorer = pseudocount_explorer(TEXTS, LABELS)
    left, right = explorer.figure.axes
    before = np.abs(left.lines[0].get_ydata())
    explorer.point(right, Pointer(90, 0.7))
    assert explorer.controls["c"].value == 100
    assert np.all(np.abs(left.lines[0].get_ydata()) < before / 10)
    assert explorer.screen.full_draws == 1


def test_the_urns_curve_is_beta_binomial_and_a_full_urn_is_the_multinomial():
    explorer = urn_explorer(TEXTS, ["moon"]).set(size=3)
    plain, urn = explorer.figure.axes[1].lines
    theta, x = 4 / 14, np.arange(11)
    expected = sum(10 * stats.betabinom.pmf(x, L, 3 * theta, 3 * (1 - theta)) for L in (3, 4))
    np.testing.assert_allclose(urn.get_ydata(), expected, atol=1e-8)
    explorer.set(size=100_000)
    np.testing.assert_allclose(urn.get_ydata(), plain.get_ydata(), rtol=1e-3)
    assert explorer.screen.full_draws == 1


def test_the_browser_ties_each_topic_to_its_group():
    explorer, readings = topic_explorer(TEXTS, LABELS, n_topics=2), []
    for topic in (1, 2):
        explorer.point(explorer.figure.axes[1], Pointer(topic + 0.2, 0))
        readings.append(("moon" in explorer.reading, explorer.reading.endswith("in space.")))
    assert sorted(readings) == [(False, False), (True, True)]
    assert explorer.screen.full_draws == 1
    assert_sound(explorer)
