"""Write assignments, check them in a notebook, and grade a class. See docs/authors.md."""

from autograder.errors import GraderError
from autograder.keys.challenge import Challenge, Trial, holdout
from autograder.keys.choice import Choice, right, wrong
from autograder.keys.function import Function
from autograder.keys.number import Number
from autograder.keys.written import Written
from autograder.notebook import show_progress, start
from autograder.questions import case, mistake
from autograder.seeds import edition_seed

__all__ = [
    "Challenge",
    "Choice",
    "Function",
    "GraderError",
    "Number",
    "Trial",
    "Written",
    "case",
    "edition_seed",
    "holdout",
    "mistake",
    "right",
    "show_progress",
    "start",
    "wrong",
]
