"""This folder is put on PYTHONPATH for any Python that a student's code starts."""
