"""Write assignments, check them in a notebook, and grade a class. See docs/authors.md."""

from autograder.errors import GraderError
from autograder.filling import known
from autograder.keys.base import sealed
from autograder.keys.cases import Function
from autograder.keys.challenge import Challenge
from autograder.keys.choice import Choice, right, wrong
from autograder.keys.figure import Figure
from autograder.keys.forecast import Forecast
from autograder.keys.models import Estimator, FittedModel
from autograder.keys.number import Number
from autograder.keys.step import Step
from autograder.keys.tests import Test, Tests
from autograder.keys.variable import Variable
from autograder.keys.written import Report, Written
from autograder.notebook import raw_data, show_progress, start
from autograder.questions import case, mistake, must
from autograder.seeds import edition_seed, secret_order, secret_rng
from autograder.taking import take
from autograder.trials import Trial, holdout

__all__ = [
    "Challenge",
    "Choice",
    "Estimator",
    "Figure",
    "FittedModel",
    "Forecast",
    "Function",
    "GraderError",
    "Number",
    "Report",
    "Step",
    "Test",
    "Tests",
    "Trial",
    "Variable",
    "Written",
    "case",
    "edition_seed",
    "holdout",
    "known",
    "mistake",
    "must",
    "raw_data",
    "right",
    "sealed",
    "secret_order",
    "secret_rng",
    "show_progress",
    "start",
    "take",
    "wrong",
]
