"""The marking desk: one page, which `coursekit mark` serves and a notebook can show."""
