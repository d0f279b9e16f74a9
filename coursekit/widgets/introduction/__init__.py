"""Explorers for chapter 1: introduction."""

from coursekit.widgets.introduction.campaign import campaign_explorer
from coursekit.widgets.introduction.seven_questions import seven_questions_explorer

__all__ = ["campaign_explorer", "seven_questions_explorer"]
