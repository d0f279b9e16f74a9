"""Groups without labels: k-means, spectral clustering, and labels smoothed over a graph."""

from coursekit.clustering.kmeans import KMeans, lloyd, spread_out_centres, squared_distances

__all__ = ["KMeans", "lloyd", "spread_out_centres", "squared_distances"]
