import networkx as nx
import pytest
from explorer_checks import assert_sound

from coursekit.networks import simulate_communities
from coursekit.widgets import social_networks as chapter


def test_the_first_suggestion_is_networkxs():
    G = nx.disjoint_union(nx.karate_club_graph(), nx.empty_graph(1))
    explorer = chapter.link_suggestion_explorer(nx.to_numpy_array(G))
    draws = explorer.screen.full_draws
    scores = nx.adamic_adar_index(G, [(1, y) for y in nx.non_neighbors(G, 1)])
    _, best, score = max(scores, key=lambda row: row[2])
    reading = explorer.set(node=1).reading
    assert f"a score of {score:.3g}. It has degree {G.degree[best]} " in reading
    assert "no suggestion" in explorer.set(node=34).reading
    assert explorer.controls["share"].disabled
    assert not explorer.set(score="Katz").controls["share"].disabled
    assert explorer.screen.full_draws == draws


def test_only_the_product_gives_nodes_different_favourites():
    explorer = chapter.pair_features_explorer()
    assert "the same node" in explorer.reading
    assert "the same node" in explorer.set(combine="sum").reading
    assert "different nodes" in explorer.set(combine="product").reading


def test_social_dimensions_of_your_network():
    A, groups = simulate_communities(120, 3, degree=14, mixing=0)
    explorer = chapter.social_dimensions_explorer(A, groups).set(k=2)
    assert float(explorer.reading.split()[-1].rstrip("%.")) > 90
    assert_sound(explorer)
    with pytest.raises(ValueError, match="label y"):
        chapter.social_dimensions_explorer(A)
