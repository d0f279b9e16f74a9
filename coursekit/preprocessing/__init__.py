"""Recoding a raw table. Every step learns in `fit`, from training rows, and only applies later.

A step changes the columns of its own kind, or those named in `columns`, and passes the others
through. A DataFrame comes back as a DataFrame with the same index, and anything else as an array.
"""

from coursekit.preprocessing.binning import Binner, bin_numbers, equal_count_cuts, equal_width_cuts
from coursekit.preprocessing.categories import OneHotEncoder, levels_to_keep, one_hot
from coursekit.preprocessing.dates import DateParts, date_columns
from coursekit.preprocessing.missing import Imputer, mark_missing
from coursekit.preprocessing.scaling import (
    LogTransformer,
    RangeScaler,
    Standardizer,
    mean_and_scale,
    signed_log,
    skewness,
)
from coursekit.preprocessing.selection import DropUseless, SelectColumns
from coursekit.preprocessing.splitting import three_way_split
from coursekit.preprocessing.tables import numeric_columns, text_columns
from coursekit.preprocessing.target import TargetEncoder, target_means

__all__ = [
    "Binner",
    "DateParts",
    "DropUseless",
    "Imputer",
    "LogTransformer",
    "OneHotEncoder",
    "RangeScaler",
    "SelectColumns",
    "Standardizer",
    "TargetEncoder",
    "bin_numbers",
    "date_columns",
    "equal_count_cuts",
    "equal_width_cuts",
    "levels_to_keep",
    "mark_missing",
    "mean_and_scale",
    "numeric_columns",
    "one_hot",
    "signed_log",
    "skewness",
    "target_means",
    "text_columns",
    "three_way_split",
]
