"""Groups without labels: k-means, spectral clustering, and labels smoothed over a graph."""

from coursekit.clustering.agreement import normalized_mutual_information
from coursekit.clustering.kmeans import KMeans, lloyd, spread_out_centres
from coursekit.clustering.spectral import SpectralClustering, smooth_labels, spectral_embedding
from coursekit.graphs import cut_size, laplacian, neighbor_graph

__all__ = [
    "KMeans",
    "SpectralClustering",
    "cut_size",
    "laplacian",
    "lloyd",
    "neighbor_graph",
    "normalized_mutual_information",
    "smooth_labels",
    "spectral_embedding",
    "spread_out_centres",
]
