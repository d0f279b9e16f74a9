"""Preprocessing and a model as one estimator, so that both learn from the training rows only."""

from coursekit.pipeline.chain import Pipeline, make_pipeline
from coursekit.pipeline.drawing import diagram
from coursekit.pipeline.groups import ColumnGroups, FunctionStep
from coursekit.pipeline.recipe import standard_recipe

__all__ = [
    "ColumnGroups",
    "FunctionStep",
    "Pipeline",
    "diagram",
    "make_pipeline",
    "standard_recipe",
]
