"""Write assignments, check them in a notebook, and grade a class. See docs/authors.md."""

from autograder.errors import GraderError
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
from autograder.keys.written import Written
from autograder.notebook import show_progress, start
from autograder.questions import case, mistake, must
from autograder.seeds import edition_seed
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
    "Step",
    "Test",
    "Tests",
    "Trial",
    "Variable",
    "Written",
    "case",
    "edition_seed",
    "holdout",
    "mistake",
    "must",
    "right",
    "show_progress",
    "start",
    "take",
    "wrong",
]
