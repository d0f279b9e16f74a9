"""What the calibrators share: they learn from one score a row, and two classes."""

from coursekit.base import Estimator
from coursekit.validation import (
    Array,
    Data,
    as_labels,
    as_vector,
    as_weights,
    positives,
    same_length,
    two_classes,
)


class Calibrator(Estimator):
    """A map from score to probability. Of two labels, the later in order is the positive one."""

    _takes_a_table, _needs_y = False, True

    @staticmethod
    def _training_data(scores: Data, y: Data, weights: Data) -> tuple[Array, Array, Array]:
        """The scores, the labels as 0 and 1, and the weights, without the rows of weight 0."""
        scores, y = as_vector(scores, "scores"), as_labels(y)
        weights = as_weights(weights, same_length(scores=scores, y=y))
        scores, y, weights = (values[weights > 0] for values in (scores, y, weights))
        lone_flag = y.dtype.kind in "biuf" and y[0].item() in (-1, 0, 1) and (y == y[0]).all()
        positive = positives(y) if lone_flag else two_classes(y)[1]
        return scores, positive.astype(float), weights
