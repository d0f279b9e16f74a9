"""Explorers for chapter 4: pipelines."""

from coursekit.widgets.pipelines.recipe import recipe_explorer
from coursekit.widgets.pipelines.skew import skew_explorer

__all__ = ["recipe_explorer", "skew_explorer"]
