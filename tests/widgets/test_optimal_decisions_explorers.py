import pytest
from explorer_checks import assert_sound
from pytest import approx

from coursekit.datasets import DONOR_RATE, MAILING_COST
from coursekit.decisions import profit_summary
from coursekit.metrics import roc_auc
from coursekit.widgets import Pointer
from coursekit.widgets.optimal_decisions import (
    cost_matrix_explorer,
    fraud_explorer,
    mailing_interval_explorer,
)
from coursekit.widgets.optimal_decisions.cost_matrix import loan_risks
from coursekit.widgets.optimal_decisions.mailing_interval import donor_forecasts


@pytest.fixture(scope="module")
def built():
    y, p = [0, 0, 0, 1, 0, 1], [0.1, 0.2, 0.25, 0.4, 0.45, 0.9]
    names = ("lend", "refuse"), ("good", "bad")
    return cost_matrix_explorer(y, p, [[-100, 300], [0, 0]], *names, idle=1)


@pytest.fixture
def loans(built):
    return built.set(c00=-100, c01=300, c10=0, c11=0, rival=0.5)


def test_the_matrix_is_followed_to_the_profit(loans):
    assert loans.reading == (
        "Choose “refuse” when p ≥ p* = 0.25. Of 6 examples, 2 get “lend” and 4 get “refuse”, "
        "for a profit of $200. A threshold of 0.50 makes $100."
    )
    draws = loans.screen.full_draws
    assert "0.30 makes $300" in loans.set(rival=0.3).reading
    assert loans.screen.full_draws == draws


def test_doubling_never_moves_the_threshold_and_reset_undoes_everything(loans):
    before = loans.reading
    loans.set(c00=-100_000, c01=300_000, rival=0.3).buttons["Double all"].click()
    assert loans.controls["c01"].value == 600_000 and "p* = 0.25." in loans.reading
    loans.buttons["Reset"].click()
    assert loans.reading == before


def test_regrets_keep_the_threshold_and_only_typed_ones_mix_the_baselines(loans):
    loans.buttons["As regrets"].click()
    assert "Mixed" not in loans.reading and "These are regrets" in loans.reading
    assert "p* = 0.25." in loans.reading
    assert loans.set(c00=-100).set(c00=0).reading.startswith("Mixed baselines")


def test_the_boxes_are_labelled_and_take_a_million(loans):
    assert loans.controls["c01"].description == "The cost of “lend” when the truth is “bad”"
    assert loans.set(c01=1_000_000).controls["c01"].value == 1_000_000
    assert_sound(loans)


@pytest.mark.parametrize(
    ("entries", "words", "lent"),
    [
        ({"c00": 10}, "truth is “good”, “refuse” costs no more than “lend”", 0),
        ({"c11": 310}, "truth is “bad”, “lend” costs no more than “refuse”", 6),
        ({"c00": 100, "c01": -300}, "Are these benefits?", 3),
        ({"c10": -100, "c11": 300}, "makes no difference", 0),
    ],
)
def test_an_unreasonable_matrix_gets_a_warning_and_its_true_decisions(loans, entries, words, lent):
    reading = loans.set(**entries).reading
    assert reading.startswith("Unreasonable") and words in reading and "p*" not in reading
    assert f"{lent} get “lend”" in reading


def test_a_drag_keeps_hold_of_one_entry_and_of_the_scale(loans):
    lines, draws = loans.figure.axes[0], loans.screen.full_draws
    loans.point(lines, Pointer(0.98, 280, "down"))
    loans.point(lines, Pointer(0.2, 21, "move"))  # now nearer to another entry
    assert loans.screen.full_draws == draws
    loans.point(lines, Pointer(0.2, 101, "up"))
    assert [loans.controls[c].value for c in ("c00", "c01", "c10", "c11")] == [-100, 100, 0, 0]
    assert "p* = 0.5." in loans.reading


def test_the_same_suspicion_refuses_only_the_large_payment():
    explorer = fraud_explorer([10, 1000], [0.1, 0.1])
    plane, bars = explorer.figure.axes
    assert "−$82.00 if approved and −$16.00 if refused, so refuse" in explorer.reading
    # Refusing saves 66 on the large payment and loses 15.18 on the small one.
    assert [label.get_text() for label in bars.texts] == ["$0", "$51", "$66"]
    explorer.point(plane, Pointer(10, 0.1))
    assert "so approve it" in explorer.reading


def test_the_mailing_interval_by_hand():
    explorer = mailing_interval_explorer([9, 0, 0, 0], [2, 2, 0.1, 0.1], cost=1).set(n=10_000)
    # The profits 8, −1, 0, 0 have mean 1.75 and variance 13.1875.
    assert "mails 50% of 10,000 people and expects $17,500" in explorer.reading
    assert "luck alone would give $16,774 to $18,226" in explorer.reading


def test_the_bundled_forecasts_reach_their_reference_figures():
    assert roc_auc(*loan_risks()) == approx(0.79, abs=0.015)
    gifts, expected = donor_forecasts()
    everyone, chosen = (
        profit_summary(mailed * (gifts - MAILING_COST), gifts > 0, DONOR_RATE)
        for mailed in (True, expected >= MAILING_COST)
    )
    assert everyone.mean == approx(-0.020, abs=5e-4)
    assert (chosen.mean, chosen.standard_error) == approx((0.07, 0.02), abs=0.01)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cost_matrix_explorer([0, 1]), "p is missing"),
        (lambda: cost_matrix_explorer([0, 1], [-1, 2]), "probabilities"),
        (lambda: cost_matrix_explorer([0, 1], [0, 1], [[0, 1]] * 3), "2 × 2"),
    ],
)
def test_bad_data_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
