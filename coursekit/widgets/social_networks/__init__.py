"""Explorers for chapter 14: social networks."""

from coursekit.widgets.social_networks.link_suggestion import link_suggestion_explorer
from coursekit.widgets.social_networks.network_growth import network_growth_explorer
from coursekit.widgets.social_networks.pair_features import pair_features_explorer
from coursekit.widgets.social_networks.social_dimensions import social_dimensions_explorer

__all__ = [
    "link_suggestion_explorer",
    "network_growth_explorer",
    "pair_features_explorer",
    "social_dimensions_explorer",
]
