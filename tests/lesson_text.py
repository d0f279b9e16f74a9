"""Measuring the prose of lessons and slides."""

import re


def count_words(text):
    """A formula counts as one word."""
    return len(re.findall(r"\S*\w\S*", re.sub(r"\$\$.*?\$\$|\$.*?\$", "x", text, flags=re.DOTALL)))
