"""Preprocessing and a model as one estimator, so that both learn from the training rows only."""

from coursekit.pipeline.chain import Pipeline, make_pipeline
from coursekit.pipeline.recipe import standard_recipe

__all__ = ["Pipeline", "make_pipeline", "standard_recipe"]
