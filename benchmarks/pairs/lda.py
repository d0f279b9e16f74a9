"""LDA beside scikit-learn's, with ten topics and the same priors."""

from copy import copy

import numpy as np
from scipy.sparse import vstack
from sklearn.decomposition import LatentDirichletAllocation

from benchmarks.compare import Pair
from coursekit.datasets import load_newsgroups
from coursekit.model_selection import holdout_split
from coursekit.text import LDA, BagOfWords, completion_perplexity
from coursekit.text.lda import expected_log


def pairs(scale: int) -> list[Pair]:
    """Fitting only. A larger scale repeats the training posts."""
    posts = load_newsgroups()["Text"]
    train, test = holdout_split(len(posts), test_share=0.2)
    bag = BagOfWords(min_documents=5, max_share=0.2, stop_words="english")
    X = vstack([bag.fit_transform(posts.iloc[train])] * scale, format="csr")
    held_out = bag.transform(posts.iloc[test])

    def quality(ours: LDA, theirs: LatentDirichletAllocation) -> tuple[bool, str]:
        # The two libraries define perplexity differently, so both sets of topics face both.
        transplanted = copy(theirs)
        transplanted.components_ = ours.word_counts_
        transplanted.exp_dirichlet_component_ = np.exp(expected_log(ours.word_counts_))
        by_ours = (
            ours.perplexity(held_out),
            completion_perplexity(held_out, theirs.components_, 0.1),
        )
        by_theirs = transplanted.perplexity(X), theirs.perplexity(X)
        return bool(by_ours[0] <= by_ours[1] and by_theirs[0] <= by_theirs[1]), (
            f"held-out perplexity {by_ours[0]:,.0f} against {by_ours[1]:,.0f}; scikit-learn's own "
            f"measure on the training posts {by_theirs[0]:,.0f} against {by_theirs[1]:,.0f}"
        )

    return [
        Pair(
            work=f"LDA on {X.shape[0]:,} newsgroup posts",
            peer="scikit-learn's LatentDirichletAllocation",
            ours=lambda: LDA(n_topics=10).fit(X),
            theirs=lambda: LatentDirichletAllocation(10, random_state=0).fit(X),
            quality=quality,
            target=2,
        )
    ]
