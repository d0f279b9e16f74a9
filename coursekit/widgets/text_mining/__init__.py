"""Explorers for chapter 12: text mining."""

from coursekit.widgets.text_mining.pseudocount import pseudocount_explorer
from coursekit.widgets.text_mining.topic import topic_explorer
from coursekit.widgets.text_mining.urn import urn_explorer
from coursekit.widgets.text_mining.word_pull import word_pull_explorer

__all__ = ["pseudocount_explorer", "topic_explorer", "urn_explorer", "word_pull_explorer"]
