"""Networks as sparse matrices: their structure, the labels of nodes, and missing links."""

from coursekit.graphs import laplacian
from coursekit.networks.cora import cora_network
from coursekit.networks.growth import grow_network, simulate_communities
from coursekit.networks.holdout import (
    LinkSplit,
    hit_chances,
    link_folds,
    remove_links,
    sample_non_links,
    split_links,
)
from coursekit.networks.influence import cascade_sizes, choose_influencers, pagerank
from coursekit.networks.node_features import (
    aggregate_neighbors,
    edge_cluster_dimensions,
    neighbor_labels,
    social_dimensions,
)
from coursekit.networks.scores import (
    adamic_adar,
    adamic_adar_of_pair,
    common_neighbors,
    jaccard,
    katz,
    katz_limit,
    nearness,
    preferential_attachment,
    shortest_path_lengths,
    truncated_katz,
)
from coursekit.networks.structure import (
    adjacency_matrix,
    link_list,
    modularity,
    modularity_matrix,
    unweighted,
)
from coursekit.networks.supervised import LinkPredictor, cosines, pair_features

__all__ = [
    "LinkPredictor",
    "LinkSplit",
    "adamic_adar",
    "adamic_adar_of_pair",
    "adjacency_matrix",
    "aggregate_neighbors",
    "cascade_sizes",
    "choose_influencers",
    "common_neighbors",
    "cora_network",
    "cosines",
    "edge_cluster_dimensions",
    "grow_network",
    "hit_chances",
    "jaccard",
    "katz",
    "katz_limit",
    "laplacian",
    "link_folds",
    "link_list",
    "modularity",
    "modularity_matrix",
    "nearness",
    "neighbor_labels",
    "pagerank",
    "pair_features",
    "preferential_attachment",
    "remove_links",
    "sample_non_links",
    "shortest_path_lengths",
    "simulate_communities",
    "social_dimensions",
    "split_links",
    "truncated_katz",
    "unweighted",
]
