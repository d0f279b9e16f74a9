"""The usual way from a raw table to numbers."""

from coursekit.pipeline.chain import Pipeline
from coursekit.preprocessing import (
    DateParts,
    DropUseless,
    Imputer,
    LogTransformer,
    OneHotEncoder,
    Standardizer,
)


def standard_recipe(
    *,
    log: bool = False,
    min_count: int = 0,
    drop_most_common: bool = False,
    max_categories: int | None = 100,
    sparse: bool = False,
) -> Pipeline:
    """A transformer from any raw table to numbers: z-scores for numbers, 0/1 for everything else.

    `log` takes log(1 + x) of skewed columns first. `min_count` drops indicators that are rarer
    than that. A model without a penalty needs `drop_most_common`. A column gets indicators for its
    `max_categories` commonest levels. `sparse` skips the centring and gives a sparse matrix.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, 40], "job": ["cook", "nurse"]})
    >>> standard_recipe(drop_most_common=True).fit_transform(table)
       age  job=nurse
    0 -1.0        0.0
    1  1.0        1.0
    """
    return Pipeline(
        [
            ("dates", DateParts()),
            ("log", LogTransformer(min_skew=1) if log else None),
            ("impute", Imputer(indicators=True)),
            ("prune", DropUseless(min_count) if min_count else None),
            ("scale", Standardizer(center=not sparse, skip_indicators=True)),
            (
                "encode",
                OneHotEncoder(
                    None,
                    min_count=min_count,
                    drop_most_common=drop_most_common,
                    max_categories=max_categories,
                    sparse=sparse,
                ),
            ),
        ]
    )
