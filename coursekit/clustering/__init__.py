"""Groups without labels: k-means, spectral clustering, and labels smoothed over a graph."""

from coursekit.clustering.agreement import normalized_mutual_information
from coursekit.clustering.kmeans import KMeans, assign_rows, lloyd, move_centres, spread_out_centres
from coursekit.clustering.smoothing import smooth_labels
from coursekit.clustering.spectral import SpectralClustering, spectral_embedding
from coursekit.graphs import cut_size, laplacian, neighbor_graph

__all__ = [
    "KMeans",
    "SpectralClustering",
    "assign_rows",
    "cut_size",
    "laplacian",
    "lloyd",
    "move_centres",
    "neighbor_graph",
    "normalized_mutual_information",
    "smooth_labels",
    "spectral_embedding",
    "spread_out_centres",
]
