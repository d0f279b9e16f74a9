"""Faults that the user can mend."""


class GraderError(Exception):
    """Its message is one line that names the cause. The command line prints only that."""
