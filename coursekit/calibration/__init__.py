"""Turn scores into probabilities, and check whether probabilities mean what they say."""

from coursekit.calibration.base_rate import correct_base_rate
from coursekit.calibration.classifier import CALIBRATORS, CalibratedClassifier
from coursekit.calibration.isotonic import IsotonicCalibrator, pav, pav_steps, pool_ties
from coursekit.calibration.platt import PlattCalibrator
from coursekit.calibration.reliability import Reliability, reliability_curve

__all__ = [
    "CALIBRATORS",
    "CalibratedClassifier",
    "IsotonicCalibrator",
    "PlattCalibrator",
    "Reliability",
    "correct_base_rate",
    "pav",
    "pav_steps",
    "pool_ties",
    "reliability_curve",
]
