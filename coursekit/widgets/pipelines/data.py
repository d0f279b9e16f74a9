"""The data that several of this chapter's explorers show."""

import pandas as pd

from coursekit.datasets import load_donations
from coursekit.preprocessing import numeric_columns
from coursekit.preprocessing.tables import read_table
from coursekit.validation import Array, Data, as_vector, same_length


def table_and_target(X: Data, y: Data) -> tuple[pd.DataFrame, Array]:
    table, target = read_table(X), as_vector(y)
    same_length(X=table, y=target)
    if not numeric_columns(table):
        raise ValueError("X needs at least one numeric column")
    return table, target


def gift_sizes() -> tuple[Data, Data]:
    donors = load_donations().query("TARGET_B == 1")
    return donors.drop(columns=["Row Id", "Row Id.", "TARGET_B", "TARGET_D"]), donors["TARGET_D"]
