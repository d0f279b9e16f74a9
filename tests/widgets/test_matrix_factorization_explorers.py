import numpy as np
import pytest
from explorer_checks import assert_sound

from coursekit.datasets import simulate_shape
from coursekit.widgets import Pointer
from coursekit.widgets import matrix_factorization as chapter


def test_photograph_reports_the_error_of_your_matrix():
    explorer = chapter.photograph_explorer(np.diag([3.0, 2, 1])).set(rank=1)
    assert "stores 7 numbers" in explorer.reading and f"{5 / 14:.1%}" in explorer.reading
    draws = explorer.screen.full_draws
    assert "error is 0.0%" in explorer.set(rank=3).reading and explorer.screen.full_draws == draws


def test_scaling_turns_the_principal_direction_unless_standardised():
    explorer = chapter.principal_direction_explorer([[-1, -1], [0, 0], [1, 1]])
    explorer.point(explorer.figure.axes[0], Pointer(-2, -2))
    assert explorer.reading.startswith("At 45° the line keeps 100%")
    assert "component, at 6°" in explorer.set(factor=10).reading
    assert "component, at 45°" in explorer.set(standardise=True).reading


def test_search_in_your_documents():
    documents = ["car engine", "auto engine", "puck ice", "puck goal"]
    explorer = chapter.lsa_search_explorer(documents, query="car").set(k=2)
    assert explorer.reading.endswith("begins: “auto engine”")
    assert "nothing to look for" in explorer.set(query="zebra").reading


def test_spectral_explorer_says_when_the_graph_falls_apart():
    explorer = chapter.spectral_clustering_explorer(simulate_shape("rings", n=160, noise=0.02)[0])
    assert "cuts 0 of" in explorer.reading
    assert "arbitrary" in explorer.set(k=1).reading


def test_a_flipped_label_is_repaired():
    X = np.column_stack([np.r_[0:10, 20:30], np.arange(20) % 3 * 4])
    explorer = chapter.label_smoothing_explorer(X, X[:, 0] > 15).set(noise=0)
    explorer.point(explorer.figure.axes[0], Pointer(*X[4]))
    assert "1 are wrong; after smoothing, 0" in explorer.reading
    assert_sound(explorer)


def test_points_must_lie_in_the_plane():
    with pytest.raises(ValueError, match="two columns"):
        chapter.kmeans_explorer(np.eye(12))
