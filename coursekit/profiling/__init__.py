"""Checks to run on a table before modelling it. Each reports; none changes the data."""

from coursekit.profiling.columns import bitmap, missing_patterns, summarize, suspicious_codes
from coursekit.profiling.records import anomalous_records, likely_duplicates, orphans, repeated_keys
from coursekit.profiling.relations import (
    balance,
    correlation_with_id,
    means_by_interval,
    standardized_difference,
)

__all__ = [
    "anomalous_records",
    "balance",
    "bitmap",
    "correlation_with_id",
    "likely_duplicates",
    "means_by_interval",
    "missing_patterns",
    "orphans",
    "repeated_keys",
    "standardized_difference",
    "summarize",
    "suspicious_codes",
]
