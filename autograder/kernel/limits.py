"""What one submission may use."""

from dataclasses import dataclass

MAX_OUTPUT = 10_000  # characters of printed output that are kept
MAX_REPLY_BYTES = 64 * 1024**2
MAX_RESTARTS = 25
CORES = 2  # what a kernel is told that it has, so that Pool() is the same on every machine


@dataclass(frozen=True)
class Limits:
    seconds: float = 30.0  # for one cell, or one set of a question's inputs
    memory_mb: int = 2048  # beyond the preloaded libraries
    processes: int = 16
    disk_mb: int = 256
