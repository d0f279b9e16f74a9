"""Written answers: finding each in a notebook, and showing it as its student saw it."""

from autograder.written.finding import Answer, find_answers
from autograder.written.rendering import to_html

__all__ = ["Answer", "find_answers", "to_html"]
