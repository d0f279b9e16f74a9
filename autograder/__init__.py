"""Write assignments, check them in a notebook, and grade a class. See docs/authors.md."""

from autograder.errors import GraderError
from autograder.notebook import show_progress, start
from autograder.questions import (
    Challenge,
    Choice,
    Function,
    Number,
    Trial,
    Written,
    case,
    holdout,
    mistake,
    right,
    wrong,
)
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
