"""Explorers for chapter 14: social networks."""

from coursekit.widgets.social_networks.links import (
    link_suggestion_explorer,
    pair_features_explorer,
)
from coursekit.widgets.social_networks.nodes import (
    network_growth_explorer,
    social_dimensions_explorer,
)

__all__ = [
    "link_suggestion_explorer",
    "network_growth_explorer",
    "pair_features_explorer",
    "social_dimensions_explorer",
]
