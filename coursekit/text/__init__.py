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
    document_frequency,
)
from coursekit.text.distributions import (
    DCM,
    Multinomial,
    dcm_log_probability,
    draw_from_urn,
    fit_dcm,
    word_probabilities,
)
from coursekit.text.lda import (
    LDA,
    completion_perplexity,
    share_out,
    share_out_each,
    simulate_corpus,
)
from coursekit.text.mixture import MultinomialMixture, em_steps, mixture_em
from coursekit.text.tokens import ENGLISH_STOP_WORDS, tokenize
from coursekit.text.weighting import (
    BinaryCounts,
    LogCounts,
    LogOddsWeighting,
    TfIdf,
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
    "VocabularyFilter",
    "completion_perplexity",
    "dcm_log_probability",
    "document_frequency",
    "draw_from_urn",
    "em_steps",
    "fit_dcm",
    "fit_multinomials",
    "joint_log_probability",
    "log_odds",
    "log_odds_weights",
    "mixture_em",
    "share_out",
    "share_out_each",
    "simulate_corpus",
    "telling_words",
    "tokenize",
    "top_words",
    "unit_rows",
    "word_probabilities",
]
