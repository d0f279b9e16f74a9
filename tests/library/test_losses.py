import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics

from coursekit import losses

Y, SCORES = [1, 1, 1, -1, -1], [2.0, 0.5, 0.0, 0.0, -3.0]


def test_losses_by_hand():
    assert losses.zero_one_loss(Y, SCORES).tolist() == [0, 0, 0, 1, 0]
    assert losses.squared_loss(Y, SCORES).tolist() == [1, 0.25, 1, 1, 4]
    assert losses.hinge_loss(Y, SCORES).tolist() == [0, 0.5, 1, 1, 0]


def test_means_agree_with_scikit_learn():
    assert losses.hinge_loss(Y, SCORES).mean() == pytest.approx(metrics.hinge_loss(Y, SCORES))
    assert losses.logistic_loss(Y, SCORES).mean() == pytest.approx(
        metrics.log_loss(Y, expit(SCORES))
    )


def test_logistic_loss_does_not_overflow():
    assert losses.logistic_loss([1, -1], [1000, 1000]).tolist() == [0, 1000]


@given(st.sampled_from([-1, 1]), st.floats(-1e6, 1e6))
def test_each_loss_lies_above_the_zero_one_loss(y, score):
    errors = losses.zero_one_loss([y], [score])
    assert losses.hinge_loss([y], [score]) >= errors
    assert losses.squared_loss([y], [score]) >= errors
    assert losses.logistic_loss([y], [score]) >= errors * np.log(2)


def test_penalties_by_hand():
    w = [3, 0, -4]
    assert (losses.l0_penalty(w), losses.l1_penalty(w), losses.l2_penalty(w)) == (2, 7, 25)


def test_labels_of_zero_and_one_are_refused_with_the_remedy():
    with pytest.raises(ValueError, match=r"2 \* y - 1"):
        losses.hinge_loss([0, 1], [0.3, 0.4])
    with pytest.raises(ValueError, match="same number of rows"):
        losses.hinge_loss([1], [0.3, 0.4])
