"""Input checks, shared by every algorithm. Each returns its input in the form the code needs.

What they return may share memory with the caller's data, so never write into it. Some messages
hold a phrase of scikit-learn's, which its estimator checks look for.
"""

from coursekit.validation.arguments import checked
from coursekit.validation.arrays import (
    as_matrix,
    as_probabilities,
    as_vector,
    as_weights,
    check_magnitude,
    check_table_shape,
    same_length,
)
from coursekit.validation.keys import UNKNOWN, as_keys, find_keys
from coursekit.validation.labels import (
    as_classes,
    as_flags,
    as_labels,
    labels_agree,
    positives,
    several_classes,
    two_classes,
)
from coursekit.validation.numerals import read_numerals
from coursekit.validation.rows import take_rows
from coursekit.validation.settings import (
    check_between,
    check_choice,
    check_count,
    check_memory,
    check_positive,
)
from coursekit.validation.types import Array, Data, Matrix, Seed, is_sparse

MAX_ARRAY_BYTES = 2 * 1024**3

__all__ = [
    "Array",
    "Data",
    "Matrix",
    "Seed",
    "UNKNOWN",
    "as_classes",
    "as_flags",
    "as_keys",
    "as_labels",
    "as_matrix",
    "as_probabilities",
    "as_vector",
    "as_weights",
    "check_between",
    "check_choice",
    "check_count",
    "check_magnitude",
    "check_memory",
    "check_positive",
    "check_table_shape",
    "checked",
    "find_keys",
    "is_sparse",
    "labels_agree",
    "positives",
    "read_numerals",
    "same_length",
    "several_classes",
    "take_rows",
    "two_classes",
]
