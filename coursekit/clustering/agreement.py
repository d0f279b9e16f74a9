"""How well two groupings of the same rows agree, whatever the groups are called."""

import numpy as np

from coursekit.validation import Array, Data, as_labels, same_length


def normalized_mutual_information(groups: Data, clusters: Data) -> float:
    """The information that they share over their mean entropy: 1 if the same, 0 if independent.

    >>> normalized_mutual_information(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    same_length(groups=groups, clusters=clusters)
    g = np.unique(as_labels(groups, "groups"), return_inverse=True)[1]
    c = np.unique(as_labels(clusters, "clusters"), return_inverse=True)[1]
    apart, together = _entropy(g) + _entropy(c), _entropy(g * (c.max() + 1) + c)
    # I(g; c) = H(g) + H(c) − H(g, c)
    return max(apart - together, 0.0) / (apart / 2) if apart > 0 else 1.0


def _entropy(codes: Array) -> float:
    p = np.unique(codes, return_counts=True)[1] / len(codes)
    return float(-p @ np.log(p))
