# %% [markdown]
# # Assignment 12. Text mining
#
# You will count words, classify by Bayes' rule, draw from the urn and take a step of LDA, and then
# build a classifier of reviews. Everything that you need is in the
# [lesson](../notebooks/12_text_mining.ipynb). In q1 to q4, write the calculation yourself: a
# function that calls `coursekit.text` or `sklearn` earns nothing. The tables in those questions are
# small, ordinary numpy arrays. Logarithms are natural.

# %%
import numpy as np

# %% [markdown]
# ## q1. A bag that remembers "not"
#
# A bag of words cannot tell "good" from "not good". One cheap repair is to mark the word that
# follows a negation. Write `negation_bag(train, test, min_documents)`. Both `train` and `test` are
# lists of documents, and a document is a list of words, perhaps empty.
#
# 1. In every document, drop each `"not"`. If the word just before a remaining word was `"not"`, put
#    `"not_"` in front of it, once. So `["not", "not", "good", "fun", "not"]` becomes
#    `["not_good", "fun"]`.
# 2. The vocabulary is the words that are then in at least `min_documents` of the **training**
#    documents, in the order that `sorted` gives. It will not be empty.
# 3. Return `(vocabulary, counts)`: that list, and a table with a row for each **test** document and
#    a column for each word of the vocabulary, holding how often the document has it. Ignore other
#    words.


# %%
def negation_bag(train, test, min_documents):
    # BEGIN SOLUTION
    def marked(words):
        pairs = zip([None, *words], words)
        return ["not_" + word if last == "not" else word for last, word in pairs if word != "not"]

    found = [word for document in train for word in set(marked(document))]
    vocabulary = sorted({word for word in found if found.count(word) >= min_documents})
    return vocabulary, [[marked(document).count(word) for word in vocabulary] for document in test]
    # END SOLUTION


# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Variable,
    Written,
    case,
    holdout,
    mistake,
    right,
    wrong,
)

LIBRARY = ["coursekit.text", "sklearn"]


@mistake(
    "The test documents helped to choose your vocabulary. Learn it from the training ones alone."
)
def vocabulary_from_both(train, test, min_documents):
    return negation_bag(train + test, test, min_documents)


@mistake(
    "A word that one document repeats is still in only one document. Count documents, not uses."
)
def counts_uses(train, test, min_documents):
    words, uses = negation_bag(train, train, 1)
    kept = np.sum(uses, axis=0) >= min_documents
    return np.array(words)[kept].tolist(), np.array(negation_bag(train, test, 1)[1])[:, kept]


@mistake("Your table says whether a document has the word. It should say how many times.")
def binary(train, test, min_documents):
    vocabulary, counts = negation_bag(train, test, min_documents)
    return vocabulary, np.sign(counts)


@mistake(
    'When a document ends in "not", you mark its first word. Position −1 is the last word, and '
    "nothing comes before the first."
)
def wraps_round(train, test, min_documents):
    train, test = ([["not"] * (d[-1:] == ["not"]) + d for d in each] for each in (train, test))
    return negation_bag(train, test, min_documents)


def draw_documents(rng):
    words = ["not", "good", "dull", "fun", "plot", "cast", "slow"]
    documents = [rng.choice(words, rng.integers(3, 10)).tolist() for _ in range(9)]
    return case([*documents[:6], ["plot"], ["plot"]], documents[6:], 2)


q1 = Function(
    negation_bag,
    points=3,
    visible=[
        case([["not", "good", "fun"], ["good"]], [["fun", "not", "good", "fun", "new"]], 1),
        case([["dull", "dull", "plot"], ["plot", "fun"]], [["dull", "plot"], ["fun"]], 2),
        case([["fun", "not"], [], ["not", "not", "fun"]], [["fun", "fun", "not"], []], 1),
    ],
    hidden={
        "a repeated or final not": [
            case(
                [["not", "not", "bad", "not"], ["bad"]],
                [["bad", "not"], ["bad", "not", "not", "bad"]],
                1,
            )
        ],
        "empty documents, rare and new words": [
            case([[], ["café", "好"]], [[], ["tea"], ["好"]], 1),
            case([["a", "a", "b"], [], ["b"]], [["a", "b", "b"]], 2),
        ],
    },
    draw=draw_documents,
    mistakes=[vocabulary_from_both, counts_uses, binary, wraps_round],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q2. Naive Bayes from the totals
#
# A mail server keeps no messages, only running totals: `totals[k, j]` is how often word $j$ has
# appeared in class $k$, and `documents[k]` is how many messages class $k$ has had, at least one.
# Write `posterior(totals, documents, x, c)`. It returns the probability of each class for a new
# message with the counts `x`, by naive Bayes with the pseudocount `c`, which is above 0. The prior
# is not smoothed.
#
# There may be more than two classes. The message may be empty, or many thousands of words long. For
# a long one, remember that subtracting the same number from every class's log probability leaves
# the answer unchanged.


# %%
def posterior(totals, documents, x, c):
    # BEGIN SOLUTION
    theta = (totals + c) / (totals + c).sum(axis=1, keepdims=True)
    joint = np.log(documents / documents.sum()) + np.log(theta) @ x
    weights = np.exp(joint - joint.max())
    return weights / weights.sum()
    # END SOLUTION


# %% tags=["grader"]
@mistake("You treated the classes as equally common. Bayes' rule has a prior in it.")
def no_prior(totals, documents, x, c):
    return posterior(totals, np.ones(len(documents)), x, c)


@mistake("Your prior is each class's share of the words. It should be its share of the messages.")
def prior_from_words(totals, documents, x, c):
    return posterior(totals, totals.sum(axis=1), x, c)


@mistake(
    "Your θ does not add up to 1. Every word got a pseudocount, so how much did the total grow?"
)
def one_pseudocount_below(totals, documents, x, c):
    joint = np.log(documents) + np.log((totals + c) / (totals.sum(axis=1, keepdims=True) + c)) @ x
    return np.exp(joint - np.logaddexp.reduce(joint))


@mistake(
    "A word that appears twice is two rolls of the die. Use the counts, not only their presence."
)
def presence_only(totals, documents, x, c):
    return posterior(totals, documents, np.sign(x), c)


@mistake(
    "For a long message every class's probability underflows to 0, and you divide 0 by 0. Stay in "
    "logarithms, and see the question's last sentence."
)
def underflows(totals, documents, x, c):
    theta = (totals + c) / (totals + c).sum(axis=1, keepdims=True)
    joint = documents * np.prod(theta**x, axis=1)
    return joint / joint.sum() if joint.any() else np.full(len(joint), np.nan)


def draw_totals(rng):
    k, d = rng.integers(2, 5), rng.integers(3, 8)
    totals, documents = rng.integers(0, 12, (k, d)), rng.integers(1, 9, k)
    return case(totals, documents, rng.integers(0, 3, d), float(rng.choice([0.1, 0.5, 1])))


TOTALS, DOCUMENTS = np.array([[4, 0, 2], [1, 2, 0]]), np.array([1, 3])
q2 = Function(
    posterior,
    points=3,
    visible=[
        *(case(TOTALS, DOCUMENTS, np.array(x), 1.0) for x in ([1, 0, 0], [2, 1, 0], [0, 0, 0])),
        case(np.array([[3, 1], [1, 3]]), np.array([2, 1]), np.array([2000, 2001]), 1.0),
    ],
    hidden={
        "an empty message": [case(TOTALS, DOCUMENTS, np.zeros(3, int), 0.5)],
        "a very long message": [
            case(np.array([[9, 4, 2], [4, 9, 2]]), DOCUMENTS, np.array([3002, 3000, 500]), 1.0)
        ],
    },
    draw=draw_totals,
    mistakes=[no_prior, prior_from_words, one_pseudocount_below, presence_only, underflows],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q3. How surprising is each word?
#
# The **surprise** of an event is $-\log$ of its probability. Write `surprises(words, beta)`.
# `words` is a document in order, as a list of word numbers from 0. Pólya's urn starts with
# `beta[j]` balls for word $j$, a number above 0 that need not be whole. Return a list with the
# surprise of each word at the moment when it is drawn, given the words before it. An empty document
# gives an empty list.


# %%
def surprises(words, beta):
    # BEGIN SOLUTION
    balls, found = np.array(beta, dtype=float), []
    for word in words:
        found.append(-np.log(balls[word] / balls.sum()))
        balls[word] += 1
    return found
    # END SOLUTION


# %% tags=["grader"]
@mistake("Your urn never changes, so it is a die. What happens to a ball after it is drawn?")
def a_die(words, beta):
    return [-np.log(beta[word] / beta.sum()) for word in words]


@mistake(
    "You added the extra ball before drawing. A word cannot make its own first appearance likelier."
)
def adds_first(words, beta):
    return [
        -np.log((beta[w] + words[: t + 1].count(w)) / (beta.sum() + t + 1))
        for t, w in enumerate(words)
    ]


@mistake("The word's own balls grow, but your total does not. Each draw adds a ball to the urn.")
def fixed_total(words, beta):
    return [-np.log((beta[w] + words[:t].count(w)) / beta.sum()) for t, w in enumerate(words)]


@mistake(
    "You scaled β to add up to 1. Its sum is the very thing that sets how bursty the words are."
)
def normalised(words, beta):
    return surprises(words, beta / beta.sum())


q3 = Function(
    surprises,
    points=3,
    visible=[
        case([0, 0, 0], np.array([1.0, 1.0])),
        case([2, 0, 2], np.array([2.0, 1.5, 0.5])),
        case([], np.array([1.0, 2.0])),
    ],
    hidden={
        "no words, or one": [case(words, np.array([0.2, 0.3])) for words in ([], [1])],
        "a very small or very large urn": [
            case([1, 1, 0, 1], size * np.array([1.0, 3.0])) for size in (1e-3, 1e6)
        ],
    },
    draw=lambda rng: case(rng.integers(0, 4, rng.integers(5, 12)).tolist(), rng.uniform(0.1, 3, 5)),
    mistakes=[a_die, adds_first, fixed_total, normalised],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q4. The topics of a new document
#
# The topics are known: `phi[k, j]` is the probability of word $j$ in topic $k$. A new document has
# the counts `x`. Write `topic_shares(x, phi, alpha, steps)`, which estimates its shares $\theta$.
#
# Start with equal shares. In each of the `steps` steps, find the topics' responsibilities for each
# word, and from them the new shares, by the two formulas of section 12.9 (the plain ones, not the
# variational). `phi` does not change. Return the final shares, which add up to 1.
#
# `alpha` is above 0, and `steps` may be 0. The document may be empty. `phi` may have zeros, but
# every word is possible in at least one topic.


# %%
def topic_shares(x, phi, alpha, steps):
    # BEGIN SOLUTION
    theta = np.full(len(phi), 1 / len(phi))
    for _ in range(steps):
        responsibilities = theta[:, None] * phi / (theta @ phi)
        counts = alpha + responsibilities @ x
        theta = counts / counts.sum()
    return theta
    # END SOLUTION


# %% tags=["grader"]
@mistake(
    "Your later steps repeat the first. A responsibility depends on the document's present shares "
    "as well as on the topics."
)
def ignores_shares(x, phi, alpha, steps):
    return topic_shares(x, phi, alpha, min(steps, 1))


@mistake("The pseudocount α is missing. Add it to each topic's total before scaling to 1.")
def no_pseudocount(x, phi, alpha, steps):
    return topic_shares(x, phi, 1e-12, steps)


@mistake("You share out each different word once. One that appears three times has three counts.")
def each_word_once(x, phi, alpha, steps):
    return topic_shares(np.sign(x), phi, alpha, steps)


@mistake(
    "For each word, the topics' responsibilities must add up to 1. Yours are the bare products."
)
def bare_products(x, phi, alpha, steps):
    theta = np.full(len(phi), 1 / len(phi))
    for _ in range(steps):
        counts = alpha + theta * (phi @ x)
        theta = counts / counts.sum()
    return theta


def draw_topics(rng):
    phi = rng.dirichlet(np.ones(7), rng.integers(2, 5))
    return case(
        rng.integers(0, 6, 7), phi, float(rng.choice([0.1, 0.5, 1])), int(rng.integers(2, 7))
    )


PHI = np.array([[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]])
q4 = Function(
    topic_shares,
    points=3,
    visible=[
        *(case(np.array([4, 2, 0]), PHI, 1.0, steps) for steps in (1, 2)),
        case(np.array([1, 0, 3]), PHI, 0.5, 0),
        case(np.array([0, 0]), np.array([[1.0, 0], [0.5, 0.5]]), 0.5, 1),
    ],
    hidden={
        "no steps, or no words": [
            case(np.array([4, 2, 0]), PHI, 1.0, 0),
            case(np.zeros(3, int), PHI, 0.1, 3),
        ],
        "topics with zeros": [
            case(np.array([5, 1, 2]), np.array([[0.5, 0.5, 0], [0, 0.2, 0.8], [0, 1, 0]]), 0.1, 4)
        ],
    },
    draw=draw_topics,
    mistakes=[ignores_shares, no_pseudocount, each_word_once, bare_products],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q5. A word that only one side uses
#
# The training set has `positives` positive and `negatives` negative reviews. The word "unwatchable"
# is in `with_word` of the negative ones, and in no positive one. A new review uses it `times`
# times. What is that review's feature for the word, under the log-odds weighting in the table of
# section 12.5?


# %% tags=["grader"]
def log_odds_feature(positives, negatives, with_word, times):
    return abs(np.log(0.5 / positives) - np.log(with_word / (negatives - with_word)))


@mistake("The weight is an absolute value. The SVM learns for itself which way the word points.")
def signed(positives, negatives, with_word, times):
    return -log_odds_feature(positives, negatives, with_word, times)


@mistake("Log-odds weighting makes the count binary first, so repeats change nothing.")
def times_the_count(positives, negatives, with_word, times):
    return times * log_odds_feature(positives, negatives, with_word, times)


@mistake("Odds divide the reviews that have the word by those that lack it, not by all of them.")
def shares_for_odds(positives, negatives, with_word, times):
    return abs(np.log(0.5 / positives) - np.log(with_word / negatives))


q5 = Number(
    log_odds_feature,
    points=1,
    draw=lambda rng: {
        "positives": int(rng.integers(15, 40)) * 10,
        "negatives": int(rng.integers(10, 20)) * 10,
        "with_word": int(rng.integers(12, 40)),
        "times": int(rng.integers(2, 5)),
    },
    tolerance=0.01,
    mistakes=[signed, times_the_count, shares_for_odds],
)

# %% [markdown]
# ## q6. Before the folds, or inside them?
#
# You are about to cross-validate a classifier of documents. Which of these steps learn something
# from other documents, and so belong **inside** each fold?

# %% tags=["grader"]
q6 = Choice(
    points=1,
    options=[
        right("Computing the idf of each word", "An idf counts the documents that have the word."),
        wrong("Stemming each word", "A stemmer applies fixed rules to one word at a time."),
        wrong(
            "Scaling each document's row of counts to length 1",
            "A row's length depends on that row alone.",
        ),
        right(
            "Keeping the 1,000 words with the largest log-odds weights",
            "Log-odds weights use the labels, so learning them first is the worst kind of leak.",
        ),
        wrong(
            "Replacing each count x by log(1 + x)",
            "The formula is fixed, and has nothing to learn.",
        ),
    ],
)

# %% [markdown]
# ## q7. Thumbs up or down
#
# Write `score_reviews(X_train, y_train, X_test)`. `X_train` and `X_test` are lists of film reviews
# as strings, and `y_train` is 1 for a positive review and 0 for a negative one. Return a score for
# each test review, higher for one that is more likely to be positive. `decision_function` gives
# such scores.
#
# Here you may use all of `coursekit` except `coursekit.datasets`. Start with naive Bayes on raw
# counts, and then use what you know about burstiness, weighting and penalties. Keep it to a few
# seconds.


# %%
def score_reviews(X_train, y_train, X_test):
    # BEGIN SOLUTION
    from coursekit.pipeline import make_pipeline
    from coursekit.svm import LinearSVM
    from coursekit.text import BagOfWords, TfIdf

    model = make_pipeline(BagOfWords(min_documents=3), TfIdf("binary"), LinearSVM(C=1, tol=0.01))
    return model.fit(X_train, y_train).decision_function(X_test)
    # END SOLUTION


# %% tags=["grader"]
from coursekit.datasets import load_polarity
from coursekit.metrics import roc_auc
from coursekit.pipeline import make_pipeline
from coursekit.svm import LinearSVM
from coursekit.text import BagOfWords, MultinomialNB, TfIdf

reviews = load_polarity()


def logarithmic_counts(X_train, y_train, X_test):
    model = make_pipeline(BagOfWords(min_documents=2), TfIdf("log"), LinearSVM(C=1, tol=0.01))
    return model.fit(X_train, y_train).decision_function(X_test)


def naive_bayes_log_odds(X_train, y_train, X_test):
    model = make_pipeline(BagOfWords(min_documents=2), MultinomialNB())
    return model.fit(X_train, y_train).decision_function(X_test)


@mistake(
    "Your score mostly measures how short a review is, as the likelihood under one class does. "
    "A score has to compare the two classes.",
    at="log",
)
def one_class_likelihood(X_train, y_train, X_test):
    bag = BagOfWords(min_documents=2)
    counts = 1 + bag.fit_transform(X_train).T @ y_train
    return bag.transform(X_test) @ np.log(counts / counts.sum())


@mistake(
    "Your vocabulary keeps only words that are in very many reviews. Most of the words that "
    "praise or blame are rarer than that.",
    sign=lambda run: run.has(r"min_documents=\d{3}") and run.score < 0.9,
    at="min_documents",
)
def only_common_words(X_train, y_train, X_test):
    model = make_pipeline(BagOfWords(min_documents=300), TfIdf("binary"), LinearSVM(tol=0.01))
    return model.fit(X_train, y_train).decision_function(X_test)


q7 = Challenge(
    score_reviews,
    points=3,
    data=holdout(
        reviews["text"].tolist(), (reviews["label"] == "pos").astype(int), test_share=0.25
    ),
    score=roc_auc,
    metric="AUC",
    levels=[0.86, 0.90, 0.92],
    forbid=["coursekit.datasets"],
    mistakes=[one_class_likelihood, only_common_words],
    sound=[logarithmic_counts],
    weak=[naive_bayes_log_odds],
)

# %% [markdown]
# ## q8. From films to hotels
#
# A hotel chain wants to run our naive Bayes model of film reviews, unchanged, on its guests'
# comments. It plans to refund automatically any guest whose comment is negative with a probability
# above 0.999, "so that at most one refund in a thousand is a mistake".
#
# In five to eight sentences: explain from the model's assumptions why that promise would fail even
# on film reviews; give two more reasons, with example words or phrases, why it will misread hotel
# comments; and say what you would do before letting it spend money.

# %% tags=["grader"]
q8 = Written(
    rubric={
        "Traces the overconfidence to related or repeated words counted as independent": 1,
        "Gives two more reasons with examples (film words, unseen words, negation, base rate)": 1,
        "Proposes labelled hotel comments, to retrain or calibrate on, and a held-out test": 1,
    }
)

# %% [markdown]
# The last question is for practice. It earns no points, and is checked like the others.
#
# ## p1. Rare words in a real text
#
# The cell below reads *The Zen of Python*, which comes with Python. Each of its 19 `lines` is a
# document. Split them with `coursekit.text.tokenize`, and set `rarity` to a DataFrame with
# `asked_words` as its index and three columns:
#
# - `uses`: how often the word occurs in all;
# - `documents`: how many lines have it, $n_j$;
# - `idf`: its weight in the tf-idf of section 12.5, $1 + \log\frac{1 + n}{1 + n_j}$, for $n$
#   lines.
#
# Then look at which words have more uses than documents. Even single lines are bursty.

# %%
import codecs
from contextlib import redirect_stdout

import pandas as pd

from coursekit.text import tokenize

with redirect_stdout(None):  # importing it prints it
    import this
lines = codecs.decode(this.s, "rot13").splitlines()[2:]
asked_words = ["is", "better", "be", "never", "one", "special"]

# %%
# BEGIN SOLUTION
found = pd.DataFrame({w: [tokenize(line).count(w) for line in lines] for w in asked_words})
rarity = pd.DataFrame({"uses": found.sum(), "documents": (found > 0).sum()})
rarity["idf"] = 1 + np.log((1 + len(lines)) / (1 + rarity["documents"]))
# END SOLUTION


# %% tags=["grader"]
def rarity_by(count, has=bool, log=np.log):
    found = pd.DataFrame({word: [count(line, word) for line in lines] for word in asked_words})
    documents = found.map(has).sum()
    idf = 1 + log((1 + len(lines)) / (1 + documents))
    return pd.DataFrame({"uses": found.sum(), "documents": documents, "idf": idf})


def whole_words(line, word):
    return tokenize(line).count(word)


@mistake("A line that repeats a word is still one document. You counted its uses again.")
def uses_for_documents():
    return rarity_by(whole_words, has=int)


@mistake('You searched the lines as strings, and so found "be" in "better". Count whole words.')
def parts_of_words():
    return rarity_by(lambda line, word: line.lower().count(word))


@mistake('Splitting at spaces leaves punctuation on a word, as in "never.". Use `tokenize`.')
def split_at_spaces():
    return rarity_by(lambda line, word: line.lower().split().count(word))


@mistake("Your logarithm has the base 10. In this course it is natural.")
def base_ten():
    return rarity_by(whole_words, log=np.log10)


p1 = Variable(
    "rarity",
    points=0,
    atol=0.005,
    mistakes=[uses_for_documents, parts_of_words, split_at_spaces, base_ten],
)
