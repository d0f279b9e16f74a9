import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.optimize import linear_sum_assignment, minimize
from scipy.sparse import coo_matrix, csr_array, issparse
from sklearn import naive_bayes, pipeline
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV, cross_val_score

from coursekit.base import ConvergenceWarning, NotFittedError, clone
from coursekit.datasets import load_newsgroups, load_polarity
from coursekit.model_selection import cross_val_scores, folds_from_numbers
from coursekit.pipeline import make_pipeline
from coursekit.svm import LinearSVM
from coursekit.text import (
    DCM,
    LDA,
    BagOfWords,
    BayesClassifier,
    BinaryCounts,
    LogCounts,
    LogOddsWeighting,
    Multinomial,
    MultinomialMixture,
    MultinomialNB,
    TfIdf,
    VocabularyFilter,
    completion_perplexity,
    dcm_log_probability,
    document_frequency,
    draw_from_urn,
    em_steps,
    fit_dcm,
    fit_multinomials,
    joint_log_probability,
    log_odds_weights,
    mixture_em,
    share_out,
    share_out_each,
    simulate_corpus,
    telling_words,
    tokenize,
    top_words,
    word_probabilities,
)
from coursekit.text.counts import as_counts
from coursekit.text.lda import infer_shares, variational_step

tables = arrays(int, (6, 5), elements=st.integers(0, 6))
WEIGHTINGS = [LogCounts(), BinaryCounts(), TfIdf(), LogOddsWeighting()]


@pytest.fixture(scope="module")
def news():
    posts = load_newsgroups().iloc[::3]
    bag = BagOfWords(min_documents=5, max_share=0.2, stop_words="english")
    return bag.fit_transform(posts["Text"]), posts["Category"].to_numpy(str), bag.words_


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t _ever_ re-read 'it'", ["don't", "ever", "re", "read", "it"]),
        ("Straße STRASSE ﬁn Acme™", ["strasse", "strasse", "fin", "acme"]),
        ("İyi iyi I\u0307YI\u0307", ["iyi", "iyi", "iyi"]),
        ("Привет, МИР!", ["привет", "мир"]),
        ("हिन्दी किताब। दूसरी", ["हिन्दी", "किताब", "दूसरी"]),
        ("தமிழ் மொழி", ["தமிழ்", "மொழி"]),
        ("كِتَاب، جَيِّد", ["كِتَاب", "جَيِّد"]),
        ("שָׁלוֹם עולם", ["שָׁלוֹם", "עולם"]),
        ("좋은 영화", ["좋은", "영화"]),
        ("ดีที่สุด", ["ดีที่", "ที่สุ", "สุด"]),
        ("ดี\u200bดี ๒๕", ["ดี", "ดี", "๒๕"]),
        ("ខ្មែរ", ["ខ្មែ", "មែរ"]),
        ("我用Python写。好", ["我用", "python", "写", "好"]),
        ("映画が・ｽｷ", ["映画", "画が", "スキ"]),
        ("𠮷野家", ["𠮷野", "野家"]),
        ("co\u00adoperate می\u200cروم", ["cooperate", "میروم"]),
        ("👍🏽 ❤️ … \u0301", []),
        ("", []),
    ],
)
def test_tokens_in_any_script(text, expected):
    assert tokenize(text) == [unicodedata.normalize("NFKC", word) for word in expected]


@given(st.text(st.characters(categories=["L", "M", "N", "P", "Z"])))
def test_the_encoding_of_accents_does_not_matter(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(text)


@given(st.text("aZ9_'-. \n"))
def test_the_ascii_shortcut_follows_the_general_rule(text):
    assert tokenize(text + " é") == [*tokenize(text), "é"]


def test_counts_match_scikit_learn():
    texts = load_newsgroups()["Text"].iloc[::30]
    ours = BagOfWords(min_documents=2, max_share=0.5, stop_words=["The", "of"], ngrams=2)
    theirs = CountVectorizer(
        min_df=2, max_df=0.5, stop_words=["the", "of"], ngram_range=(1, 2), token_pattern=r"\w+"
    )
    assert_array_equal(
        ours.fit_transform(texts[:70]).toarray(), theirs.fit_transform(texts[:70]).toarray()
    )
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    assert_array_equal(ours.transform(texts[70:]).toarray(), theirs.transform(texts[70:]).toarray())


def test_filtering_in_a_fold_equals_learning_the_vocabulary_there():
    texts, settings = load_newsgroups()["Text"].iloc[::30], {"max_share": 0.5, "max_words": 200}
    X = BagOfWords().fit_transform(texts)
    filtered = VocabularyFilter(2, **settings).fit(X[:70]).transform(X[70:])
    counted = BagOfWords(2, **settings).fit(texts[:70]).transform(texts[70:])
    assert_array_equal(filtered.toarray(), counted.toarray())


def test_documents_may_be_a_column_or_lists_of_words():
    for documents in (pd.DataFrame({"text": ["b a b", ""]}), [["b", "a", "b"], []]):
        assert BagOfWords().fit_transform(documents).toarray().tolist() == [[1, 2], [0, 0]]
    assert BagOfWords(stem="german").terms("Häuser Haus") == ["haus", "haus"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BagOfWords().fit("one text"), "not one string"),
        (lambda: BagOfWords().fit(["a", None]), "Document 1 is None"),
        (lambda: BagOfWords().fit([b"a"]), "decode"),
        (lambda: BagOfWords().fit(["", "!"]), "No word is left"),
        (lambda: BagOfWords(stop_words="the").fit(["a"]), "'english' or a list"),
        (lambda: BagOfWords(stem="klingon").fit(["a"]), "stem must be one of"),
        (lambda: MultinomialNB().fit(["good", "bad"], [1, 0]), "BagOfWords"),
        (lambda: MultinomialNB().fit([[1], [-1]], [1, 0]), "Negative values"),
        (lambda: MultinomialNB().fit([[1], [1]], [1, 1]), "two classes"),
        (lambda: LogOddsWeighting().fit([[1]]), "labels"),
        (lambda: LogOddsWeighting().fit(np.eye(3), [0.1, 0.2, 0.7]), "looks continuous"),
        (lambda: MultinomialNB().fit(np.eye(3), [0.1, 0.2, 0.7]), "looks continuous"),
        (lambda: BayesClassifier(DCM()).fit(np.eye(3), ["a", "b", " "]), "blank label"),
        (lambda: BagOfWords().fit([["a", np.nan]]), "missing value among its words"),
        (lambda: BagOfWords().fit({"id": "a text"}), "not a dict"),
        (lambda: BagOfWords(stop_words=iter(["a"])).fit(["a b"]), "only once"),
        (lambda: document_frequency([[1, -1]]), "Negative values"),
        (lambda: share_out([[1, 1]], [[1]], [[1, 0]]), "none of its topics"),
        (lambda: top_words([1, np.nan], ["a", "b"]), "missing values"),
        (lambda: LDA().fit([[0, 0]]), "no words"),
        (lambda: LDA(1).fit([[1, 2]]).perplexity([[0.5, 1]]), "whole counts"),
        (lambda: top_words([[1, 2]], ["a", "b"]), "one value per word"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("weighting", WEIGHTINGS, ids=repr)
def test_weightings_stay_sparse_and_leave_their_input_alone(weighting):
    X = csr_array([[3.0, 0, 1], [0, 0, 0], [2, 4, 0]])
    with pytest.raises(NotFittedError):
        weighting.transform(X)
    weighted = clone(weighting).fit_transform(X, [0, 0, 1])
    assert issparse(weighted) and not weighted.toarray()[X.toarray() == 0].any()
    assert X.data.tolist() == [3, 1, 2, 4]


def results_on(X):
    y, rng = np.array([0, 0, 0, 1, 1, 1]), np.random.default_rng(0)
    members, dice = np.eye(2, dtype=X.dtype)[y], rng.dirichlet(np.ones(4), 2)
    steps = [*WEIGHTINGS, VocabularyFilter(), LDA(2, restarts=1, warm_up=2, tol=0.1)]
    models = [MultinomialNB(), BayesClassifier(DCM(tol=0.1)), MultinomialMixture(2, restarts=1)]
    return [
        *(csr_array(clone(step).fit_transform(X, y)).toarray() for step in steps),
        *(model.fit(X, y).predict_proba(X) for model in models),
        document_frequency(X),
        log_odds_weights(X, y),
        fit_multinomials(X, members, 100)[1],
        joint_log_probability(X, [0.5, 0.5], dice),
        dcm_log_probability(X, np.uint8([100] * 4)),
        fit_dcm(X, tol=0.1)[0],
        mixture_em(X, members, 1).theta,
        *share_out(X, members, dice),
        *share_out_each(X, members, dice),
        completion_perplexity(X, np.uint8([[200, 100, 9, 9], [9, 9, 100, 200]]), 1),
    ]


@pytest.mark.parametrize("form", [np.array, csr_array, coo_matrix])
@pytest.mark.parametrize(("kind", "most"), [(bool, 1), (np.uint8, 255), (np.int16, 32767)])
def test_no_result_depends_on_the_width_of_the_counts(form, kind, most):
    X = np.random.default_rng(0).choice([0, most // 2, most, most], (6, 4))
    for narrow, wide in zip(results_on(form(X.astype(kind))), results_on(X.astype(float))):
        assert_allclose(narrow, wide)


def test_narrow_totals_and_weights():
    assert_allclose(word_probabilities(np.uint8([255, 0]), 1), np.divide([256, 1], 257))
    assert_allclose(word_probabilities([[0, 0], [3, 1]], 0), [[0.5, 0.5], [0.75, 0.25]])
    assert telling_words(np.uint8([0, 3, 9]), ["a", "b", "c"], 1) == (["a"], ["c"])


def test_a_huge_urn_is_a_die():
    expected = stats.multinomial.logpmf([3, 1], 4, [0.25, 0.75])
    assert_allclose(dcm_log_probability([[3, 1]], [1e15, 3e15]), expected)


def test_stop_words_apply_to_words_that_are_already_split():
    assert BagOfWords(stop_words=["The"]).terms(np.array(["The", "the", "End"])) == ["End"]


def test_the_columns_keep_their_names():
    X = pd.DataFrame({"rare": [1, 0], "common": [1, 2]})
    assert VocabularyFilter().fit(X).get_feature_names_out().tolist() == ["common"]
    assert TfIdf().fit(X).get_feature_names_out().tolist() == ["rare", "common"]


@given(tables)
def test_unsupervised_weightings_match_their_definitions(X):
    assert_allclose(LogCounts().fit_transform(X).toarray(), np.log(1 + X))
    assert_allclose(BinaryCounts().fit_transform(X).toarray(), X > 0)
    assert_allclose(
        TfIdf().fit_transform(X).toarray(), TfidfTransformer().fit_transform(X).toarray()
    )


def test_log_odds_by_hand():
    X, y = [[2, 1], [1, 1], [3, 0], [0, 0], [1, 0], [0, 0], [0, 0]], list("pppp" + "nnn")
    weights = np.log([(3 / 1) / (1 / 2), (2 / 2) / (0.5 / 3)])
    assert_allclose(LogOddsWeighting().fit(X, y).weights_, weights)
    assert_allclose(LogOddsWeighting().fit(X, np.equal(y, "n")).weights_, weights)
    with_logs = LogOddsWeighting("log").fit(X, y).transform([[3, 0]])
    assert_allclose(with_logs.toarray(), [[np.log(4) * weights[0], 0]])


def test_log_odds_for_many_classes():
    X, y = [[1, 1], [1, 0], [0, 1], [0, 0], [0, 1], [0, 0]], list("aabbcc")
    assert_allclose(LogOddsWeighting().fit(X, y).weights_, np.log([4 / (0.5 / 4), 1]))
    assert_allclose(LogOddsWeighting(rule="within").fit(X, y).weights_, np.log([4, 1]))


@given(tables, st.floats(0.01, 5))
def test_both_distributions_match_scipy(X, c):
    model, lengths = Multinomial(c).fit(X), X.sum(axis=1)
    assert_allclose(model.theta_, (c + X.sum(axis=0)) / (5 * c + X.sum()))
    expected = stats.multinomial.logpmf(X, lengths, model.theta_)
    assert_allclose(model.log_probability(X), expected, atol=1e-9)
    beta = 3 * model.theta_
    expected = [stats.dirichlet_multinomial.logpmf(x, beta, x.sum()) if x.any() else 0 for x in X]
    assert_allclose(dcm_log_probability(as_counts(X), beta), expected, atol=1e-9)


def test_the_urn_draws_from_the_dcm_and_the_fit_recovers_it():
    X = draw_from_urn([0.5, 1.5], length=4, n_documents=20_000)
    expected = np.exp(
        dcm_log_probability(as_counts([[k, 4 - k] for k in range(5)]), np.r_[0.5, 1.5])
    )
    assert_allclose(np.bincount(X[:, 0]) / len(X), expected, atol=0.012)
    assert_allclose(DCM(tol=1e-10).fit(X[:5000]).beta_, [0.5, 1.5], rtol=0.15)


def test_the_dcm_fit_climbs_to_the_maximum():
    X = np.column_stack([draw_from_urn([0.3, 1, 2], 15, 40), np.zeros(40, int)])

    def loss(logs):
        beta = np.exp(logs)
        smoothing = 0.1 * np.log(beta / beta.sum()).sum()
        return -stats.dirichlet_multinomial.logpmf(X, beta, 15).sum() - smoothing

    model, best = DCM(tol=1e-13).fit(X), minimize(loss, np.zeros(4))
    assert np.all(np.diff(model.history_) > -1e-9)
    assert model.history_[-1] == pytest.approx(-best.fun)
    assert_allclose(model.beta_, np.exp(best.x), rtol=1e-3)


def test_the_dcm_beats_any_multinomial_on_held_out_posts(news):
    train, test = news[0][::2], news[0][1::2]
    best = max(Multinomial(c).fit(train).score(test) for c in (0.01, 0.1, 1, 10))
    assert DCM().fit(train).score(test) > best + 20


@given(tables, st.sampled_from(["aabbbb", "abcabc"]), st.floats(0.01, 5))
def test_naive_bayes_matches_scikit_learn_and_is_linear(X, y, c):
    ours = MultinomialNB(c).fit(X, list(y))
    expected = naive_bayes.MultinomialNB(alpha=c).fit(X, list(y)).predict_proba(X)
    assert_allclose(ours.predict_proba(X), expected)
    assert_allclose(BayesClassifier(Multinomial(c)).fit(X, list(y)).predict_proba(X), expected)
    assert_allclose(X @ ours.coef_.T + ours.intercept_, ours.decision_function(X), atol=1e-9)


@pytest.mark.filterwarnings("error")
def test_zero_counts_and_empty_documents():
    model = MultinomialNB(0).fit([[2, 0, 0], [1, 1, 0]], [0, 1])
    stored_zero = csr_array(([1.0, 0.0], [0, 1], [0, 2]), (1, 3))
    assert_allclose(model.predict_proba(stored_zero), [[2 / 3, 1 / 3]])
    assert_allclose(model.predict_proba([[1, 0, 7], [9, 1, 0]]), [[2 / 3, 1 / 3], [0, 1]])
    model = MultinomialNB(0).fit([[1, 0], [1, 0], [0, 1]], [0, 0, 1])
    assert_allclose(model.predict_proba([[0, 0], [1, 1]]), [[2 / 3, 1 / 3]] * 2)


@pytest.mark.parametrize("y", [[0, 1], [-1, 1], [False, True], ["neg", "pos"]])
def test_predictions_are_in_the_callers_labels(y):
    model = MultinomialNB().fit([[3, 0, 1], [0, 3, 1]], y)
    assert model.predict([[9000, 0, 0], [0, 1, 0]]).tolist() == y
    assert telling_words(model.coef_, ["dull", "fine", "film"], 1) == (["dull"], ["fine"])


@given(tables, st.sampled_from([0, 0.1, 2]), st.integers(0, 99))
def test_em_never_lowers_its_objective(X, c, seed):
    start = np.random.default_rng(seed).dirichlet(np.ones(3), len(X))
    prior, theta, history = mixture_em(as_counts(X), start, c, max_iter=5000, tol=1e-5)
    assert np.all(np.diff(history) >= -1e-9)
    if c == 0:  # then it is the log likelihood itself
        p = prior @ [stats.multinomial.pmf(X, X.sum(axis=1), row) for row in theta]
        assert history[-1] == pytest.approx(np.log(p).sum(), abs=1e-7)


def test_one_step_of_em_by_hand():
    prior, theta, joint = next(em_steps([[2, 0], [0, 2]], [[0.75, 0.25], [0.25, 0.75]], 0))
    assert_allclose(prior, 0.5)
    assert_allclose(theta, [[0.75, 0.25], [0.25, 0.75]])
    assert_allclose(np.exp(joint) * 32, [[9, 1], [1, 9]])


def test_the_mixture_recovers_planted_clusters():
    rng = np.random.default_rng(0)
    theta, z = rng.dirichlet(np.ones(20), 3), rng.choice(3, 300, p=[0.5, 0.3, 0.2])
    X = rng.multinomial(60, theta[z])
    model = MultinomialMixture(3).fit(X)
    order = np.argsort(-model.prior_)
    assert_allclose(model.theta_[order], theta, atol=0.03)
    assert np.mean(model.labels_ == order[z]) > 0.98
    assert_allclose(model.predict_proba([[0] * 20])[0], model.prior_)
    assert model.score(X) > Multinomial().fit(X).score(X)


def test_sharing_out_by_hand():
    shares, topics = np.array([[0.75, 0.25]]), np.array([[0.2, 0.8], [0.6, 0.4]])
    by_document, by_word, fit = share_out(as_counts([[2, 7]]), shares, topics)
    assert_allclose(by_word, [[1, 6], [1, 1]])
    assert_allclose(by_document, [[7, 2]])
    assert fit == pytest.approx(2 * np.log(0.3) + 7 * np.log(0.7))


@given(tables, st.integers(0, 99))
def test_sharing_out_at_once_equals_the_plain_loop(X, seed):
    rng = np.random.default_rng(seed)
    shares, topics = rng.dirichlet(np.ones(3), 6), rng.dirichlet(np.ones(5), 3)
    for fast, plain in zip(share_out(X, shares, topics), share_out_each(X, shares, topics)):
        assert_allclose(fast, plain)


@given(tables, st.floats(0.01, 3), st.floats(0.01, 3))
def test_no_variational_step_lowers_the_bound(X, alpha, beta):
    rng = np.random.default_rng(0)
    documents, words, bounds = rng.gamma(2, size=(6, 3)), rng.gamma(2, size=(3, 5)), []
    for _ in range(8):
        documents, words, bound = variational_step(as_counts(X), documents, words, alpha, beta)
        bounds.append(bound)
    assert np.all(np.diff(bounds) >= -1e-9)


def test_inference_and_the_bound_match_scikit_learn():
    X = simulate_corpus(30, n_words=25, n_topics=3, length=40, alpha=1).counts
    theirs = LatentDirichletAllocation(
        3, doc_topic_prior=1, topic_word_prior=0.2, mean_change_tol=1e-7, max_doc_update_iter=999
    )
    theirs.set_params(max_iter=2, random_state=0).fit(X)
    shares = infer_shares(X, theirs.components_, 1, tol=1e-9)
    assert_allclose(shares, theirs.transform(X), atol=1e-5)
    bound = variational_step(X, shares * (40 + 3), theirs.components_, 1, 0.2)[2]
    assert bound == pytest.approx(theirs.score(X))


@pytest.mark.parametrize("seed", range(3))
def test_lda_recovers_planted_topics(seed):
    X, shares, topics = simulate_corpus(seed=seed)
    model = LDA(4).fit(X)
    distances = np.abs(topics[:, None] - model.topics_).sum(axis=2) / 2
    planted, found = linear_sum_assignment(distances)
    assert distances[planted, found].max() < 0.06
    assert np.abs(model.transform(X)[:, found] - shares).mean() < 0.03
    assert_allclose(model.transform(X[:3]), model.transform(X)[:3])
    assert_allclose(model.transform([[0] * 100]), 0.25)


def test_perplexity_is_the_number_of_equally_likely_words():
    assert LDA(1).fit([[5] * 7]).perplexity([[9, 0, 3, 0, 0, 1, 4]]) == pytest.approx(7)
    assert LDA(1).fit([[5] * 7]).score([[9.5, 0.2, 3, 0, 0, 1, 4]]) == pytest.approx(-np.log(7))


def test_lda_finds_the_newsgroups_subjects(news):
    X, _, words = news
    model = LDA(10).fit(X[::2])
    leading = {word for topic in model.topics_ for word in top_words(topic, words, 8)}
    assert {"car", "space", "hockey", "image"} <= leading
    assert model.perplexity(X[1::2]) < 0.9 * LDA(1).fit(X[::2]).perplexity(X[1::2])


@pytest.mark.parametrize(
    "model", [DCM(max_iter=1), MultinomialMixture(max_iter=1), LDA(max_iter=1)]
)
def test_stopping_early_warns(model):
    with pytest.warns(ConvergenceWarning):
        model.fit(simulate_corpus(10).counts)


@pytest.mark.parametrize("step", [*WEIGHTINGS, VocabularyFilter(), LDA(2)], ids=repr)
def test_steps_work_in_scikit_learn(step):
    texts, y = ["good fine fun", "bad dull slow"] * 6, ["pos", "neg"] * 6
    model = pipeline.make_pipeline(BagOfWords(), step, MultinomialNB())
    search = GridSearchCV(model, {"bagofwords__ngrams": [1, 2]}, cv=2, error_score="raise")
    assert search.fit(texts, y).best_score_ == 1


def test_scikit_learn_can_choose_the_number_of_topics():
    X = simulate_corpus(60).counts
    one, four = (cross_val_score(LDA(k), X, cv=2, error_score="raise").mean() for k in (1, 4))
    assert four > one


def test_polarity_figures_on_the_official_folds():
    reviews = load_polarity()
    X, folds = BagOfWords().fit_transform(reviews["text"]), folds_from_numbers(reviews["fold"])
    bayes, svm = (
        cross_val_scores(
            make_pipeline(VocabularyFilter(), *steps), X, reviews["label"], folds
        ).mean()
        for steps in ([MultinomialNB()], [LogOddsWeighting(), LinearSVM(C=0.01, tol=0.01)])
    )
    assert bayes == pytest.approx(0.818, abs=0.01)
    assert svm == pytest.approx(0.877, abs=0.01)
