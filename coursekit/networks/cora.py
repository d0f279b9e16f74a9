"""The bundled Cora tables as matrices."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from coursekit.networks.structure import adjacency_matrix
from coursekit.validation import Array, Matrix


class CitationNetwork(NamedTuple):
    """A row per paper: its links, whether it has each word, and its topic."""

    A: Matrix
    words: Matrix
    topics: Array


def cora_network() -> CitationNetwork:
    """2,708 papers, in the order of `load_cora_papers`, with 5,278 links and 1,433 words."""
    from coursekit.datasets import load_cora_citations, load_cora_papers

    papers = load_cora_papers()
    word = papers["words"].str.split().explode().astype(int)
    words = sparse.csr_array((np.ones(len(word)), (word.index, word)), (len(papers), 1433))
    A = adjacency_matrix(load_cora_citations(), papers["paper"])
    return CitationNetwork(A, words, papers["topic"].to_numpy(str))
