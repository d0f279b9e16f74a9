"""Text mining: words, counts and weights; classifiers, clusters and topics. All stay sparse."""

from coursekit.numerics import unit_rows
from coursekit.text.bayes import (
    BayesClassifier,
    MultinomialNB,
    fit_multinomials,
    joint_log_probability,
)
from coursekit.text.counts import (
    BagOfWords,
    VocabularyFilter,
    as_counts,
    count_matrix,
    document_frequency,
)
from coursekit.text.distributions import (
    DCM,
    Multinomial,
    dcm_log_probability,
    draw_from_urn,
    fit_dcm,
    multinomial_log_probability,
    word_probabilities,
)
from coursekit.text.lda import (
    LDA,
    completion_perplexity,
    share_out,
    simulate_corpus,
    variational_step,
)
from coursekit.text.mixture import MultinomialMixture, mixture_em
from coursekit.text.tokens import ENGLISH_STOP_WORDS, tokenize
from coursekit.text.weighting import (
    BinaryCounts,
    LogCounts,
    LogOddsWeighting,
    TfIdf,
    UnitLength,
    inverse_document_frequency,
    log_odds,
    log_odds_weights,
)
from coursekit.text.words import telling_words, top_words

__all__ = [
    "BagOfWords",
    "BayesClassifier",
    "BinaryCounts",
    "DCM",
    "ENGLISH_STOP_WORDS",
    "LDA",
    "LogCounts",
    "LogOddsWeighting",
    "Multinomial",
    "MultinomialMixture",
    "MultinomialNB",
    "TfIdf",
    "UnitLength",
    "VocabularyFilter",
    "as_counts",
    "completion_perplexity",
    "count_matrix",
    "dcm_log_probability",
    "document_frequency",
    "draw_from_urn",
    "fit_dcm",
    "fit_multinomials",
    "inverse_document_frequency",
    "joint_log_probability",
    "log_odds",
    "log_odds_weights",
    "mixture_em",
    "multinomial_log_probability",
    "share_out",
    "simulate_corpus",
    "telling_words",
    "tokenize",
    "top_words",
    "unit_rows",
    "variational_step",
    "word_probabilities",
]
