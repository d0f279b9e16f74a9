"""How well two groupings of the same rows agree, whatever the groups are called."""

import numpy as np

from coursekit.validation import Array, Data, as_keys, same_length
from coursekit.validation.arrays import one_per_row


def normalized_mutual_information(groups: Data, clusters: Data) -> float:
    """The information that they share over their mean entropy: 1 if the same, 0 if independent.

    Labels that differ only in type, such as 1 and "1", name one group.

    >>> normalized_mutual_information(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    same_length(groups=groups, clusters=clusters)
    g, c = _numbered(groups, "groups"), _numbered(clusters, "clusters")
    apart, together = _entropy(g) + _entropy(c), _entropy(g * (c.max() + 1) + c)
    # I(g; c) = H(g) + H(c) − H(g, c)
    return max(apart - together, 0.0) / (apart / 2) if apart > 0 else 1.0


def _numbered(labels: Data, name: str) -> Array:
    cells = one_per_row(np.asarray(labels, dtype=object), name)
    codes, distinct = as_keys(cells, "The label").factorize()
    if codes.min() < 0 or any(isinstance(label, str) and not label.strip() for label in distinct):
        raise ValueError(f"{name} has missing labels; drop those rows first")
    has_fractions = any(isinstance(label, float | np.floating) and label % 1 for label in distinct)
    if has_fractions and len(distinct) > len(codes) / 2:
        raise ValueError(f"{name} looks continuous, not like groups; put its values in bins first")
    return codes


def _entropy(codes: Array) -> float:
    p = np.unique(codes, return_counts=True)[1] / len(codes)
    return float(-p @ np.log(p))
