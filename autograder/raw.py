"""An assignment's raw tables. They travel as CSV in the checks file, so no stale copy is read."""

import io
from collections.abc import Mapping
from typing import Any

from autograder.errors import GraderError


def as_csv(tables: Any) -> dict[str, str]:
    is_tables = isinstance(tables, Mapping) and all(
        isinstance(name, str) and (isinstance(table, str) or hasattr(table, "columns"))
        for name, table in tables.items()
    )
    if not is_tables:
        raise GraderError('RAW_DATA must name DataFrames, as in RAW_DATA = {"sales": table}')
    return {
        name: table if isinstance(table, str) else table.to_csv(index=False, lineterminator="\n")
        for name, table in tables.items()
    }


def read_table(tables: Mapping[str, str], name: str, options: Mapping[str, Any]) -> Any:
    import pandas as pd

    if name not in tables:
        raise GraderError(
            f"There is no table {name!r} here; there is {', '.join(tables) or 'none'}"
        )
    return pd.read_csv(io.StringIO(tables[name]), **options)
