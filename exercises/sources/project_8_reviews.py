# %% [markdown]
# # Project 8: Did the critic like it?
#
# In this teaching scenario you work for the editor of a film guide, who writes:
#
# > We link to critics' reviews, and I want a thumb, up or down, beside each link. Nobody here has
# > time to read them all. Last year we bought an archive of reviews with their verdicts, and a
# > contractor who tried it reported that a program gets well over nine in ten right. That sounds
# > too good to me. Before I put the thumbs on the site, I need a classifier, and an honest figure
# > for how often it will be right on next month's reviews. The contractor also wants paying for
# > "stop words, stemming and term weighting". Do any of them help? And show me the words that it
# > goes by, since critics will ask.
#
# The project follows lessons 1 to 12, above all 6 and 12. It is about a week's work for two, and
# can be done alone. A pair hands in one notebook, with either student's id. No cell of your
# notebook may take over five minutes.

# %% [markdown]
# ## The data
#
# | Column of `reviews` | Meaning | Known for a new review? |
# |---|---|---|
# | `id` | a number for the row, given at random | yes |
# | `text` | the end of the review, mixed with whatever else was on its web page | yes |
# | `label` | the critic's verdict: `"pos"` or `"neg"` | no |
# | `fold` | 0 to 9: the folds that came with the archive. You may make your own | no |
#
# The text is in lower case, with about one sentence to a line. The archive's favourable and
# unfavourable reviews were collected separately. New reviews arrive in one stream, about half of
# each kind, and none of them is in the archive. Their pages carry the same sorts of extra text, but
# there none of it is related to the verdict. In the archive, some of it is and the rest is not.
#
# The reviews are from the polarity corpus, version 2.0 (Pang and Lee 2004; CC BY 4.0), and keep its
# official folds. Long ones were cut to about their last 400 words, so that your experiments run
# quickly. The data has also been **altered for teaching**: things were changed or added, and the
# story of the archive is invented. Do not use the course's own copy of the corpus
# (`coursekit.datasets`) in this project. The rest of `coursekit` is yours to use, as are numpy,
# pandas, scipy and matplotlib.

# %% tags=["grader"]
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd

from autograder import (
    Challenge,
    Figure,
    Forecast,
    Report,
    Step,
    Trial,
    Variable,
    case,
    known,
    mistake,
    must,
    sealed,
    secret_order,
    secret_rng,
)
from coursekit.datasets import load_polarity

TIME_LIMIT = 300
NOTICES = [
    "subscribe to our weekly newsletter by electronic mail .",
    "showtimes and listings vary between participating venues .",
    "reprinted under licence from the regional syndicate .",
    "browse the alphabetical index of archived columns .",
    "send corrections or queries to the webmaster .",
    "photographs supplied courtesy of the distributor .",
    "this page was converted automatically from plain text .",
    "advertising rates are available upon request .",
    "bookmark our homepage for monthly updates .",
    "registered members may post comments in the forum .",
    "a printable version can be downloaded separately .",
    "all trademarks belong to their respective owners .",
    "consult your local directory for ticket prices .",
    "back issues are stocked at selected newsstands .",
    "our privacy policy was revised in january .",
    "hosting is provided by the campus computing centre .",
    "freelance submissions should follow the editorial guidelines .",
    "click the banner above to visit our sponsors .",
    "external links open in a second browser window .",
    "audio transcripts are posted every thursday evening .",
    "search the catalogue by title or keyword .",
    "redistribution requires the publisher's prior consent .",
    "overseas readers can use the european mirror server .",
    "enter your postcode to locate nearby retailers .",
]
# Nine reviews that the corpus itself repeats, which would be rival answers to q2, and a one-liner.
LEFT_OUT = ["cv274_25253", "cv302_26481", "cv641_13412", "cv656_25395", "cv361_28738"]
LEFT_OUT += ["cv986_13527", "cv778_17330", "cv759_13522", "cv407_23928", "cv506_17521"]


def ending(review):
    """Its last lines, up to about 400 words. Punctuation is spaced, and counts for 50 more."""
    lines = [line.strip() for line in review.splitlines() if line.strip()]
    words = np.cumsum([line.count(" ") + 1 for line in reversed(lines)])
    return lines[-1 - np.searchsorted(words, 450) :]


def as_pages(rows, chances, rng):
    """Each review with notices among its lines. `chances` is by review and notice."""
    pages = []
    for lines, has in zip(rows["lines"], rng.random((len(rows), len(NOTICES))) < chances):
        lines = list(lines)
        for n in np.flatnonzero(has):
            lines.insert(rng.randint(len(lines) + 1), NOTICES[n])
        pages.append("\n".join(lines))
    return rows.assign(text=pages)[["id", "text", "label", "fold"]].reset_index(drop=True)


def deal():
    rng, corpus = secret_rng("reviews"), load_polarity()
    corpus = corpus[~corpus["file"].str.removesuffix(".txt").isin(LEFT_OUT)]
    ids = 10_000 + rng.permutation(90_000)
    corpus = corpus.iloc[rng.permutation(len(corpus))]
    corpus = corpus.assign(id=ids[: len(corpus)], lines=corpus["text"].map(ending))
    originals, held_out = corpus[:1200], corpus[1200:]

    sources = originals[originals["lines"].map(len) >= 10][: rng.randint(150, 200)]
    copies = sources.assign(
        id=ids[-len(sources) :],
        fold=(sources["fold"] + rng.randint(1, 10, len(sources))) % 10,
        lines=[
            [lines[n] for n in np.sort(rng.permutation(len(lines))[len(lines) // 6 :])]
            for lines in sources["lines"]
        ],
    )
    archive = pd.concat([originals, copies])
    archive = archive.iloc[rng.permutation(len(archive))]

    # One notice from each of four groups, so that a term shares none with the public edition.
    spoiled = [secret_order(range(k, len(NOTICES), 4), f"notice {k}")[0] for k in range(4)]
    # A spoiled notice is as common as any other, so only the labels can tell it from them.
    usual = rng.uniform(0.3, 0.36, len(NOTICES))
    chances = np.tile(usual, (len(archive), 1))
    for n, verdict in zip(spoiled, rng.permutation(["pos", "pos", "neg", "neg"])):
        chances[:, n] = np.where(archive["label"] == verdict, 2 * usual[n] - 0.01, 0.01)
    pairs = sorted(sorted(pair) for pair in zip(sources["id"].tolist(), copies["id"].tolist()))
    tables = as_pages(archive, chances, rng), as_pages(held_out, usual, rng)
    return *tables, originals, [NOTICES[n] for n in spoiled], list(map(tuple, pairs))


given, unseen, originals, planted_lines, planted_pairs = deal()
practice, grading = unseen[:-700], unseen[-700:]
RAW_DATA = {"reviews": given}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

reviews = raw_data("reviews")

# %% [markdown]
# ## q1. Text that gives the verdict away
#
# Some of the text in the archive reveals the label for a reason that has nothing to do with the
# film, and will not do so for new reviews. Set `giveaways` to a list of those lines, as strings, in
# any order. Case and punctuation do not matter.
#
# Each line that counts is in over a hundred reviews. (A few critics have a sign-off or a rating
# scale of their own, in far fewer. Leave those out.) Every right line earns a share of the points,
# and every wrong one cancels a right one, so do not list text that is merely irrelevant, however
# common it is.

# %%
# BEGIN SOLUTION
giveaways = known(planted_lines)
# END SOLUTION


# %% tags=["grader"]
STOCK_LINES = sorted(NOTICES)


def entries(giveaways):
    """Each entry's words, with the stock lines that it is a part of or that it holds."""
    import re

    def spaced(line):
        return " " + " ".join(re.findall(r"[a-z0-9]+", str(line).lower())) + " "

    return {
        entry: {line for line in STOCK_LINES if entry in spaced(line) or spaced(line) in entry}
        for entry in filter(str.strip, map(spaced, giveaways))
    }


def lines_found(giveaways):
    """Right lines less wrong ones. A part of a line stands for it, if no other line has it."""
    right, wrong = set(), set()
    for entry, meant in entries(giveaways).items():
        planted = meant & set(planted_lines)
        if not planted:
            wrong.add(min(meant, default=entry))
        elif len(meant) == 1:
            right |= planted
    return len(right) - len(wrong)


@must("`giveaways` lists at least one line.")
def some_text(giveaways):
    return len(entries(giveaways)) > 0


@must("Each entry of `giveaways` is a line that over a hundred reviews have.")
def common_lines(giveaways):
    return all(entries(giveaways).values())


@must("Your right lines outnumber your wrong ones.")
def one_line(giveaways):
    return lines_found(giveaways) >= 1


@must("You have at least half of the lines, after wrong ones cancel right ones.")
def two_lines(giveaways):
    return lines_found(giveaways) >= 2


@must("You have most of the lines, after wrong ones cancel right ones.")
def three_lines(giveaways):
    return lines_found(giveaways) >= 3


@must("You have all of the lines, and no others.")
def four_lines(giveaways):
    return lines_found(giveaways) == 4


@mistake("Those are all the stock lines. Most are as common under one verdict as under the other.")
def every_notice():
    return NOTICES


q1 = sealed(
    Variable(
        "giveaways",
        points=12,
        properties=[one_line, two_lines, three_lines, four_lines],
        mistakes=[every_notice],
        form=[some_text, common_lines],
    )
)

# %% [markdown]
# ## q2. Rows that are not strangers
#
# Cross-validation assumes that a test review is new to the model. Set `twins` to a list of all the
# pairs of rows that are at heart the same review, which means that they share most of the critic's
# sentences. Give each pair as two values of `id`, as in `[(10234, 87001), (55120, 31877)]`, in any
# order. Two reviews of one film are not twins, and there are fewer pairs than rows.
#
# The mark depends on the number of right pairs, divided by the number of pairs that are in your
# list or should be. From 0.95 up, that earns all the points.

# %%
# BEGIN SOLUTION
twins = known(planted_pairs)
# END SOLUTION


# %% tags=["grader"]
IDS = given["id"].tolist()


def as_pairs(twins):
    """Plain lists, from a table, a dict or any collection, such as a set of frozensets."""
    rows = twins.to_numpy() if hasattr(twins, "columns") else twins
    rows = rows.items() if isinstance(rows, dict) else rows
    return [[int(each) for each in list(pair)[:2]] for pair in rows]


def by_id(pairs):
    ids = dict(enumerate(IDS))  # every id is above any row number, so either will do
    return {frozenset(ids.get(each, each) for each in pair) for pair in pairs}


def pairs_seen(twins):
    """`check` gets None for a collection that only the probe can read, such as a set of sets."""
    return {frozenset(IDS[:2])} if twins is None else by_id(as_pairs(twins))


@must("`twins` lists pairs, each of two different rows.")
def two_rows_each(twins):
    return {len(pair) for pair in pairs_seen(twins)} == {2}


@must("Each number in `twins` is an `id` in `reviews`.")
def known_rows(twins):
    return set().union(*pairs_seen(twins)) <= set(IDS)


@must("`twins` has fewer pairs than `reviews` has rows.")
def not_too_many(twins):
    return len(pairs_seen(twins)) < len(IDS)


def overlap(twins):
    listed = by_id(twins)
    true = set(map(frozenset, planted_pairs))
    return len(listed & true) / len(listed | true)


@must("The right pairs are at least a quarter of those that are listed or should be.")
def some_pairs(twins):
    return overlap(twins) >= 0.25


@must("The right pairs are at least half of those that are listed or should be.")
def half_of_the_pairs(twins):
    return overlap(twins) >= 0.5


@must("The right pairs are at least 0.75 of those that are listed or should be.")
def most_pairs(twins):
    return overlap(twins) >= 0.75


@must("The right pairs are at least 0.95 of those that are listed or should be.")
def all_pairs(twins):
    return overlap(twins) >= 0.95


@mistake(
    "Your list is far too short. A twin need not be an exact copy: loosen your test of likeness."
)
def the_closest_only():
    return planted_pairs[:20]


q2 = sealed(
    Variable(
        "twins",
        points=8,
        probe=as_pairs,
        properties=[some_pairs, half_of_the_pairs, most_pairs, all_pairs],
        mistakes=[the_closest_only],
        form=[two_rows_each, known_rows, not_too_many],
    )
)

# %% [markdown]
# ## q3. The contractor's three extras
#
# Choose a linear classifier and a way to weight its words, with no stemming and with the stop words
# left in. Compare it with three variants, each of which changes one thing. Set `contest` to a
# DataFrame with one row per review that you use, at least 800 of them, and these columns:
#
# | Column | Holds |
# |---|---|
# | `id`, `label` | as in `reviews` |
# | `base` | your classifier's prediction, `"pos"` or `"neg"` |
# | `stop_words` | its prediction when English stop words are removed |
# | `stemmed` | its prediction when words are stemmed |
# | `reweighted` | its prediction with another weighting, which may be plain or binary counts |
#
# A weighting changes the scale of the features, so `reweighted` may have its own `C`. A value from
# lesson 12 will do, or one from a rough search.
#
# Each prediction comes from a model that did not learn from that review, and all four columns use
# the same folds. So that the experiment can be repeated, set also
#
# - `contest_folds` to a list of 2 to 10 `(train, test)` pairs of positions in `contest`;
# - `base_model` to your classifier, which may be a pipeline;
# - `base_inputs` to what it gets, as counts or as texts, for each row of `contest`;
# - `variants` to a dict from the other three columns' names to a pair `(model, inputs)` each.
#
# `check` trains a copy of each model on the first fold, and must get 98% of your predictions for
# its test rows, so a learner that draws random numbers needs a fixed seed. `check` also asks that
# each column is at least 65% accurate but not perfect, and that no two are identical. It cannot
# tell whether the reviews are free of leaks, which the report must show. A seventh of the points is
# left to grading: no column may be more accurate than an experiment without leaks could be.

# %%
# BEGIN SOLUTION
from scipy.sparse import csr_array

from coursekit import text
from coursekit.linear import LogisticRegression
from coursekit.model_selection import cross_val_predict, folds_from_numbers, mcnemar_test
from coursekit.pipeline import make_pipeline


def classifier(weighting, C):
    learner = LogisticRegression(C=C, tol=0.01)
    return make_pipeline(text.VocabularyFilter(min_documents=5), weighting, learner)


# Counting is slow and uses no labels, so it is done once, and the giveaways are subtracted.
bag = text.BagOfWords(min_documents=5)
raw_counts = bag.fit_transform(reviews["text"])
has_line = pd.DataFrame({s: reviews["text"].str.contains(s, regex=False) for s in giveaways})
all_counts = raw_counts - csr_array(has_line.to_numpy(float)) @ bag.transform(giveaways)
kept = np.flatnonzero(~reviews["id"].isin([second for _, second in twins]))
single, X = reviews.iloc[kept], all_counts[kept]
y, folds = single["label"].to_numpy(str), folds_from_numbers(single["fold"] % 5)

# Counting each word as a document gives a table of word by term, so no review is read twice.
to_content = text.BagOfWords(stop_words="english").fit_transform(bag.words_)
to_stems = text.BagOfWords(stem="english").fit_transform(bag.words_)
base = classifier(text.TfIdf("log"), C=10)
variants = {
    "stop_words": (base, X @ to_content),
    "stemmed": (base, X @ to_stems),
    "reweighted": (classifier(text.BinaryCounts(), C=0.1), X),
}
contest = single[["id", "label"]].assign(base=cross_val_predict(base, X, y, folds))
for name, (variant, inputs) in variants.items():
    contest[name] = cross_val_predict(variant, inputs, y, folds)
contest_folds, base_model, base_inputs = folds, base, X
#!> contest_folds = None
#!> base_model = None
#!> base_inputs = None
#!> variants = None
# END SOLUTION

# %% tags=["grader"]
VERDICTS = dict(zip(given["id"].tolist(), given["label"]))
VARIANTS = ["stop_words", "stemmed", "reweighted"]


def with_truth(contest):
    rows = contest if "id" in contest.columns else contest.reset_index()
    return rows, np.array([VERDICTS[int(each)] for each in rows["id"]])


def accuracies(contest):
    rows, truth = with_truth(contest)
    return (rows[["base", *VARIANTS]].to_numpy(str) == truth[:, None]).mean(axis=0)


def predictions_for(model, inputs, labels, fold):
    """Of a copy that learns from the fold's training rows: for those, and for its test rows."""
    from coursekit.model_selection import fit_on_rows
    from coursekit.validation import take_rows

    train, test = (np.arange(len(labels))[rows] for rows in fold)
    if np.isin(test, train).any():
        raise ValueError("a pair in `contest_folds` has a row in both `train` and `test`")
    fitted = fit_on_rows(model, inputs, labels, train)
    return [fitted.predict(take_rows(inputs, rows)) for rows in (train, test)]


def repeat(name, model, inputs, contest, contest_folds):
    labels, fold = contest["label"].to_numpy(str), contest_folds[0]
    _, found = predictions_for(model, inputs, labels, fold)
    if 20 * len(found) < len(labels):
        raise ValueError("the first of `contest_folds` tests too few rows to be one of 2 to 10")
    if (share := np.mean(found == contest[name].to_numpy(str)[fold[1]])) < 0.98:
        raise ValueError(
            f"on the first fold, `check` gets {share:.0%} of the predictions in {name}"
        )
    return True


def base_repeated(contest, contest_folds, base_model, base_inputs):
    return repeat("base", base_model, base_inputs, contest, contest_folds)


def variants_repeated(contest, contest_folds, variants):
    return all(repeat(name, *variants[name], contest, contest_folds) for name in VARIANTS)


@must("Trained again on `base_inputs`, `base_model` makes the predictions that are in `base`.")
def can_be_repeated(base_agrees):
    return base_agrees


@must("Trained again, each pair `(model, inputs)` in `variants` makes its column's predictions.")
def so_can_the_variants(variants_agree):
    return variants_agree


@must(
    "Each of `base`, `stop_words`, `stemmed` and `reweighted` has the right verdict for its row's "
    '`id`, "pos" or "neg", in 65% to under 100% of the rows.'
)
def held_out_predictions(contest):
    return all(0.65 <= each < 1 for each in accuracies(contest))


@must("`contest` has one row each for at least 800 reviews.")
def enough_reviews(contest):
    rows, _ = with_truth(contest)
    return len(rows) == rows["id"].nunique() >= 800


@must("`label` is what `reviews` has for the same `id`.")
def own_labels(contest):
    rows, truth = with_truth(contest)
    return rows["label"].to_numpy(str) == truth


@must("No column is more accurate than an experiment without leaks could be.")
def believable(contest):
    return accuracies(contest) < 0.93  # q8's ceiling


@must("No two of the four classifiers agree on every review.")
def four_classifiers(contest):
    return len({tuple(contest[name]) for name in ["base", *VARIANTS]}) == 4


@mistake("No classifier is right on every new review. Predict each fold from the others.")
def training_predictions(contest):
    return contest.assign(**dict.fromkeys(["base", *VARIANTS], contest["label"]))


@mistake(
    "The predictions do not line up with the ids. Were the rows shuffled or dropped in between?"
)
def out_of_line(contest):
    return contest.assign(**{name: np.roll(contest[name], 1) for name in ["base", *VARIANTS]})


q3 = Variable(
    "contest",
    points=6,
    probes={"base_agrees": base_repeated, "variants_agree": variants_repeated},
    properties=[
        can_be_repeated,
        so_can_the_variants,
        held_out_predictions,
        enough_reviews,
        own_labels,
        four_classifiers,
    ],
    hidden=[believable],
    mistakes=[training_predictions, out_of_line],
)

# %% [markdown]
# ## q4. Could it be luck?
#
# Set `evidence` to a DataFrame that compares each variant in your `contest` with `base`. Its index
# is `"stop_words"`, `"stemmed"` and `"reweighted"`, and its columns are:
#
# | Column | Holds |
# |---|---|
# | `wins` | the number of reviews on which the variant is right and `base` is wrong |
# | `losses` | the number on which `base` is right and the variant is wrong |
# | `p_value` | the exact two-sided p-value, to three decimals or more |
#
# The hypothesis to test is that the two are equally accurate on the same reviews.

# %%
# BEGIN SOLUTION
tests = {
    name: mcnemar_test(contest["label"], contest[name], contest["base"])
    for name in ["stop_words", "stemmed", "reweighted"]
}
evidence = pd.DataFrame(
    [(test.only_a, test.only_b, test.p_value) for test in tests.values()],
    index=list(tests),
    columns=["wins", "losses", "p_value"],
)
# END SOLUTION


# %% tags=["grader"]
def against_base(contest):
    from coursekit.model_selection import mcnemar_test

    label, base = contest["label"].to_numpy(str), contest["base"].to_numpy(str)
    found = [mcnemar_test(label, contest[name].to_numpy(str), base) for name in VARIANTS]
    rows = [(each.only_a, each.only_b, each.p_value) for each in found]
    return pd.DataFrame(rows, index=VARIANTS, columns=["wins", "losses", "p_value"])


@mistake("Those p-values are one-sided. A variant could have been better or worse.", credit=0.67)
def one_sided(contest):
    table = against_base(contest)
    return table.assign(p_value=table["p_value"] / 2)


@mistake(
    "`wins` and `losses` are swapped. A win is a review that only the variant gets right.",
    credit=0.67,
)
def from_the_other_side(contest):
    table = against_base(contest)
    return table.assign(wins=table["losses"], losses=table["wins"])


q4 = Step(
    "evidence", against_base, points=4, atol=0.0006, mistakes=[one_sided, from_the_other_side]
)

# %% [markdown]
# ## q5. How strong a penalty?
#
# There are far more words than reviews. Show what the penalty does to an SVM or a logistic
# regression. Write `with_penalty(C)`, which returns such a model, not yet fitted, for the
# `base_inputs` of q3.
#
# Set `penalty` to a DataFrame with one row for each of at least five values of `C`, the largest at
# least 1,000 times the smallest. Its columns are `C`, `train` and `validation`: the last two are
# the accuracy, from 0 to 1, on the training rows and on the test rows of `contest_folds`. Use the
# first fold, or the mean of them all. `check` repeats two of your rows, and must agree to within
# 0.01.
#
# Go far enough both ways. At the largest `C`, `train` should be at least 0.98. At the smallest, it
# should be at least 0.01 lower than that.
#
# Two things may surprise you, and neither is an error:
#
# - **At small `C`, both accuracies can drop to about 0.5.** The penalty shrinks the weights and not
#   the intercept, so the model ends up giving every review the verdict that was commoner in
#   training, even if only by a few reviews. This is underfitting.
# - **At large `C`, `validation` may level off and never fall.** With so many words, the model soon
#   fits every training review, and a still weaker penalty hardly changes its verdicts. Any `C` on
#   the level part is a sound choice.


# %%
# BEGIN SOLUTION
def with_penalty(C):
    return classifier(text.TfIdf("log"), C)


fit_on, test_on = folds[0]
curve = []
for C in [0.01, 0.1, 1, 10, 100]:
    fitted = with_penalty(C).fit(X[fit_on], y[fit_on])
    curve.append((C, fitted.score(X[fit_on], y[fit_on]), fitted.score(X[test_on], y[test_on])))
penalty = pd.DataFrame(curve, columns=["C", "train", "validation"])
#!> def with_penalty(C):
#!>     raise NotImplementedError
# END SOLUTION


# %% tags=["grader"]
def by_c(penalty):
    rows = penalty if "C" in penalty.columns else penalty.reset_index()
    return rows[["C", "train", "validation"]].astype(float).sort_values("C").to_numpy().T


def refitted(penalty, with_penalty, contest, base_inputs, contest_folds):
    """Whether the middle row and the last come out as stated."""
    labels, rows = contest["label"].to_numpy(str), by_c(penalty).T

    def accuracies_on(fold, C):
        found = predictions_for(with_penalty(C), base_inputs, labels, fold)
        return [np.mean(each == labels[used]) for each, used in zip(found, fold)]

    def faults_on(folds):
        for C, *stated in rows[[len(rows) // 2, -1]]:
            found = np.mean([accuracies_on(fold, C) for fold in folds], axis=0)
            if not np.allclose(found, stated, rtol=0, atol=0.0101):
                yield "at C = {:g}, you give {:.3f} and {:.3f} for {:.3f} and {:.3f}".format(
                    C, *stated, *found
                )

    if any(faults_on(contest_folds[:1])) and (fault := next(faults_on(contest_folds), "")):
        raise ValueError(f"over all the folds, {fault}")
    return True


@must(
    "`with_penalty(C)` gets the two accuracies that `penalty` gives for that `C`, on the first of "
    "`contest_folds` or on average over them all."
)
def a_curve(is_repeated):
    return is_repeated


@must("`penalty` has one row each for at least five values of `C`.")
def five_values(penalty):
    C, _, _ = by_c(penalty)
    return len(set(C)) == len(C) >= 5


@must("The largest `C` is at least 1,000 times the smallest.")
def wide_range(penalty):
    C, _, _ = by_c(penalty)
    return C[-1] >= 999 * C[0] > 0


@must("`train` is at least 0.98 at the largest `C`.")
def weak_end(penalty):
    _, train, _ = by_c(penalty)
    return train[-1] >= 0.98


@must("`train` is at least 0.01 lower at the smallest `C` than at the largest.")
def strong_end(penalty):
    _, train, _ = by_c(penalty)
    return train[-1] - train[0] >= 0.0099


@mistake("Those are error rates. The question asks for accuracies.")
def error_rates(penalty):
    return penalty.assign(train=1 - penalty["train"], validation=1 - penalty["validation"])


@mistake("`validation` equals `train`. Score it on reviews that the model did not learn from.")
def nothing_held_out(penalty):
    return penalty.assign(validation=penalty["train"])


q5 = Variable(
    "penalty",
    points=4,
    probes={"is_repeated": refitted},
    properties=[a_curve, five_values, wide_range, weak_end, strong_end],
    mistakes=[error_rates, nothing_held_out],
)

# %% [markdown]
# ## q6. The penalty, drawn
#
# Set `penalty_figure` to a matplotlib figure with one panel that shows both accuracies in your
# `penalty` against `C`, which is on a logarithmic axis. Label the axes with the words "C" and
# "accuracy", and give it a legend.

# %%
# BEGIN SOLUTION
penalty_figure, axes = plt.subplots(figsize=(6, 3.4), layout="constrained")
axes.semilogx(penalty["C"], penalty["train"], "o-", label="train")
axes.semilogx(penalty["C"], penalty["validation"], "s--", label="validation")
axes.set(xlabel="C (larger is a weaker penalty)", ylabel="Accuracy")
axes.legend()
plt.show()
# END SOLUTION


# %% tags=["grader"]
def both_curves(penalty):
    C, train, validation = by_c(penalty)
    return [(C, train), (C, validation)]


q6 = Figure("penalty_figure", points=3, rule=both_curves, labels={"x": "c", "y": "accura"})

# %% [markdown]
# ## q7. Telling words
#
# Set `pulls` to a Series that says how hard each term pulls one of your linear classifiers,
# preferably the final one. Its index is the model's terms: words or stems, with any phrases. You
# may leave out rare ones, but keep at least 500. A positive value pulls towards `"pos"`, and a
# negative one towards `"neg"`. A pull may be the term's coefficient, or that times the weight that
# your weighting gives the term, such as its idf. `check` takes the 50 highest and 50 lowest pulls
# among common words, and asks that 70 of the 100 are commoner under the verdict that they pull to.
#
# Set `favourable` and `unfavourable` to lists of the 20 terms that you would show the editor for
# each verdict. Take them from the 500 strongest on that side of `pulls`: you may pass over terms
# that you judge to be too rare or beside the point. A fifth of the points is left to grading: at
# most five of the 40 may be words of the lines that q1 asks for.

# %%
# BEGIN SOLUTION
weighting = text.TfIdf("log").fit(X)
model = LogisticRegression(C=10).fit(weighting.transform(X), y)
pulls = pd.Series(model.coef_ * weighting.idf_, index=bag.words_)
pulls = pulls[text.document_frequency(X) >= 30]  # a rare word can pull hard by accident
unfavourable, favourable = text.telling_words(pulls, pulls.index, n=20)
# END SOLUTION


# %% tags=["grader"]
def leanings():
    """The common words that lean each way, in the reviews before anything was added to them."""
    having = {"pos": Counter(), "neg": Counter()}
    for lines, label in zip(originals["lines"], originals["label"]):
        having[label].update(set(" ".join(lines).split()))
    both = having["pos"] + having["neg"]
    share = having["pos"].total() / both.total()
    words = sorted(word for word, count in both.items() if count >= 10 and word.isalpha())
    up = {word for word in words if having["pos"][word] > share * both[word]}
    return " ".join(sorted(set(words) - up)), " ".join(sorted(up))


LEAN_DOWN, LEAN_UP = leanings()


@must(
    "Of the 50 highest and 50 lowest `pulls` among common words, at least 70 are commoner under "
    "the verdict that they pull to."
)
def from_a_model(pulls):
    pulls = pd.Series(pulls).astype(float).dropna()
    side = dict.fromkeys(LEAN_DOWN.split(), -1) | dict.fromkeys(LEAN_UP.split(), 1)
    leans = [side[word] for word in pulls.sort_values().index if word in side]
    return len(leans) >= 100 and leans[:50].count(-1) + leans[-50:].count(1) >= 70


@must("`pulls` has a number for at least 500 terms.")
def enough_terms(pulls):
    return pd.Series(pulls).astype(float).count() >= 500


@must("`favourable` and `unfavourable` each have 20 different terms.")
def twenty_each(favourable, unfavourable):
    return all(len(terms) == len(set(terms)) == 20 for terms in [favourable, unfavourable])


@must("Each listed term is among the 500 that pull hardest its way.")
def strong_terms(pulls, favourable, unfavourable):
    def are_strong(terms, side):
        return set() < set(terms) <= set(side[side > 0].nlargest(500, keep="all").index)

    pulls = pd.Series(pulls).astype(float)
    return are_strong(favourable, pulls) and are_strong(unfavourable, -pulls)


PLANTED_WORDS = text.tokenize(" ".join(planted_lines))
PLANTED_TERMS = {*PLANTED_WORDS, *text.BagOfWords(stem="english").terms(PLANTED_WORDS)}


@must("At most five of the 40 terms are words of the lines that give the verdict away.")
def about_the_film(favourable, unfavourable):
    terms = [*favourable, *unfavourable]
    return len(terms) > 0 and sum(set(str(term).split()) <= PLANTED_TERMS for term in terms) <= 5


@mistake('The signs are the wrong way round. A positive pull is towards "pos".')
def signs_reversed(pulls, favourable, unfavourable):
    return -pulls, unfavourable, favourable


q7 = Variable(
    ["pulls", "favourable", "unfavourable"],
    points=5,
    properties=[from_a_model, enough_terms, twenty_each, strong_terms],
    hidden=[about_the_film],
    mistakes=[signs_reversed],
)

# %% [markdown]
# ## q8. The classifier
#
# Write `predict(new)`. It gets a DataFrame of new reviews, with the columns `id` and `text`, and
# returns `"pos"` or `"neg"` for each row, in order. It may use anything that your notebook has
# fitted.
#
# It is scored once, by its accuracy on 700 new reviews. The table below has three levels of
# accuracy, and each that you reach earns a third of the points. The first is clearly better than a
# coin. The second is out of reach of a model that leans on accidents of the archive. The third is a
# little below what naive Bayes usually reaches when nothing misleads it. A well-chosen linear
# classifier clears it safely.


# %%
def predict(new):
    # BEGIN SOLUTION
    pages = ["\n".join(s for s in page.splitlines() if s not in giveaways) for page in new["text"]]
    return model.predict(weighting.transform(bag.transform(pages)))
    # END SOLUTION


# %% tags=["grader"]
from coursekit.metrics import accuracy
from coursekit.svm import LinearSVM


@cache
def counter():
    return text.BagOfWords(min_documents=2).fit(given["text"])


@cache
def counted(pages):
    """Counting is the slow part, so all the answers below share it."""
    return counter().transform(pages)


def verdicts(new, *steps, lines=(), words=()):
    """From a model that sees neither these lines nor these words."""

    def features(pages):
        counts = counted(tuple(pages))
        if lines:
            has = csr_array([[float(line in page) for line in lines] for page in pages])
            counts = counts - has @ counted(tuple(lines))
        return counts[:, np.flatnonzero(~pd.Index(counter().words_).isin(words))]

    fitted = make_pipeline(*steps).fit(features(given["text"]), given["label"])
    return fitted.predict(features(new["text"]))


def log_odds_without_any_notice(new):
    return verdicts(new, text.LogOddsWeighting(), LinearSVM(C=0.01, tol=0.01), lines=NOTICES)


def svm_without_the_words(new):
    return verdicts(new, text.TfIdf("log"), LinearSVM(C=1, tol=0.01), words=PLANTED_WORDS)


def naive_bayes(new):
    return verdicts(new, text.MultinomialNB(), lines=NOTICES)


MISLED = "Your model goes by text that tells the verdict in the archive and not in new reviews."


@mistake(f"{MISLED} Read its strongest words before you trust it.")
def first_try(new):
    return verdicts(new, LogisticRegression(tol=0.01))


@mistake(f"{MISLED} Weighting does not remove it, and cross-validation cannot see it.")
def giveaways_kept(new):
    return verdicts(new, text.TfIdf("log"), LinearSVM(C=1, tol=0.01))


@must('Each prediction is "pos" or "neg".')
def named_verdicts(result):
    return np.isin(np.asarray(result, dtype=str), ["pos", "neg"])


def trial(rows):
    rows = rows.reset_index(drop=True)
    return Trial(case(rows[["id", "text"]]), rows["label"].to_numpy(str))


q8 = sealed(
    Challenge(
        predict,
        points=18,
        data=(trial(practice), trial(grading)),
        score=accuracy,
        metric="accuracy",
        levels=[0.58, 0.75, 0.79],
        ceiling=0.93,
        forbid=["coursekit.datasets"],
        sound=[log_odds_without_any_notice, svm_without_the_words],
        weak=[naive_bayes],
        mistakes=[first_try, giveaways_kept],
        form=[named_verdicts],
    )
)

# %% [markdown]
# ## q9. The forecast
#
# Give the editor her honest figure: forecast the accuracy, from 0 to 1, of your `predict` on the
# 700 new reviews of q8.
#
# An accuracy $a$ that is measured on $n$ reviews has a standard error of $\sqrt{a(1-a)/n}$. Your
# estimate has such an error, and so will the result on the 700, so the standard error of the gap
# between them is $\sqrt{a(1-a)(1/n + 1/700)}$. Nine times in ten, the gap is within 1.645 standard
# errors, provided that nothing flatters your estimate.
#
# Write 0.7 for 70%. The "cost" below is a score for your interval, and lower is better.

# %%
# BEGIN SOLUTION
estimate = np.mean(contest["base"] == contest["label"])
# Both the estimate and the 700 reviews are samples, so their variances add.
margin = 1.645 * np.sqrt(estimate * (1 - estimate) * (1 / len(contest) + 1 / 700))
centre = estimate + 0.01  # a guess at the gain from training on all five folds, and not on four
low, high = centre - margin, centre + margin
forecast = known((round(low, 3), round(high, 3)))
# END SOLUTION


# %% tags=["grader"]
def plain_cross_validation(contest):
    a = np.mean(contest["base"] == contest["label"])
    reach = 1.645 * np.sqrt(a * (1 - a) * (1 / len(contest) + 1 / 700))
    return a - reach, a + reach


def from_the_spread_of_folds(contest, folds):
    is_right = (contest["base"] == contest["label"]).to_numpy()
    scores = np.array([is_right[test].mean() for _, test in folds])
    a = scores.mean()
    reach = 1.645 * np.sqrt(scores.var(ddof=1) / len(scores) + a * (1 - a) / 700)
    return a - reach, a + reach


@mistake("That is the accuracy on reviews that the model learned from.")
def training_accuracy():
    return 0.98, 1.0


@mistake("That is what cross-validation gives while the archive's leaks are still in it.")
def leaks_kept():
    return 0.96, 0.99


q9 = Forecast(
    "forecast",
    points=10,
    of=q8,
    full=0.075,
    none=0.39,
    coverage=0.9,
    sound=[plain_cross_validation, from_the_spread_of_folds],
    mistakes=[training_accuracy, leaks_kept],
)

# %% [markdown]
# ## q10. The report
#
# Write about two pages for the editor, not counting figures, tables and lists of words. She is at
# ease with percentages, and has not taken this course. Put the method in a short technical note,
# which she can pass to the contractor.

# %% tags=["grader"]
q10 = Report(
    rubric={
        "opens with a recommendation, the accuracy to expect with its range, and a verdict on "
        "the contractor's figure": 4,
        "says what is wrong with the archive, how that was found, and what was done about it": 5,
        "measures how much each fault inflates a cross-validated accuracy": 3,
        "has a technical note from which the classifier and its validation could be repeated, "
        "with how the penalty was chosen and why vocabulary, weights and settings leak little or "
        "nothing from test folds": 5,
        "gives accuracies and a paired test for stop words, stemming and weighting, and claims "
        "no more than the tests support": 4,
        "shows 20 telling words for each verdict, and discusses the surprises and what the "
        "classifier cannot understand": 4,
        "sets its accuracy beside another for this corpus, as lesson 12 prints it, and says "
        "how far they can be compared": 2,
        "has labelled figures that the text uses, and can be followed by the editor in about "
        "two pages": 3,
    }
)

# %% tags=["model-answer"]
labels, archive_folds = reviews["label"].to_numpy(str), folds_from_numbers(reviews["fold"] % 5)
as_bought = np.mean(cross_val_predict(base, raw_counts, labels, archive_folds) == labels)
with_twins = np.mean(cross_val_predict(base, all_counts, labels, archive_folds) == labels)
right = contest.drop(columns=["id", "label"]).eq(contest["label"], axis=0).mean()
against = {
    name: f"{right[name]:.1%} | {wins} | {losses} | {p:.3f}"
    for name, wins, losses, p in evidence.itertuples()
}
shares = has_line.groupby(labels).mean().T
at_c = penalty.set_index("C")
lesson_accuracy = 0.8855  # log tf-idf and an SVM, in section 12.5

figure, axes = plt.subplots(figsize=(9, 2.8), layout="constrained")
(100 * shares).plot.barh(ax=axes, color={"neg": "C1", "pos": "C0"})
axes.set(xlabel="Reviews that have the line (%)")
axes.legend(["unfavourable", "favourable"], loc="upper left", bbox_to_anchor=(1, 1))
figure.suptitle("Figure 1. Stock lines that give the verdict away")
plt.show()

figure, panels = plt.subplots(1, 2, figsize=(8, 5), layout="constrained", sharex=True)
for axes, words, colour in zip(panels, [unfavourable, favourable], ["C1", "C0"]):
    axes.barh(words[::-1], pulls[words[::-1]].abs(), color=colour)
panels[0].set(xlabel="Pull towards thumbs down")
panels[1].set(xlabel="Pull towards thumbs up")
figure.suptitle("Figure 2. The strongest words, among those in 30 reviews or more")
plt.show()

# %% [markdown] tags=["model-answer"]
# **To the editor.** Use the classifier, and expect about {{ centre:.0% }} of its thumbs to be
# right. On the next 700 reviews I forecast {{ forecast[0]:.1% }} to {{ forecast[1]:.1% }}, with
# nine chances in ten. Let critics correct their thumbs, because about one in
# {{ 1 / (1 - centre):.0f }} will be wrong. Do not quote the contractor's figure. I can get
# {{ as_bought:.1% }} from the archive too, but it measures two faults that new reviews will not
# have.
#
# **The first fault: stock lines.** My first model's strongest words included "newsletter" and
# "showtimes", which are not opinions. Reading reviews that had them led me to notices from the web
# pages. Most notices are equally common under both verdicts, but the {{ len(giveaways) }} in Figure
# 1 are not. Each is in at least {{ shares.max(axis=1).min():.0% }} of the reviews with one verdict,
# and at most {{ shares.min(axis=1).max():.1% }} of the others, presumably because the two kinds
# were collected separately. I remove these lines from every review, old or new. That lowers the
# measured accuracy from {{ as_bought:.1% }} to {{ with_twins:.1% }}.
#
# **The second fault: twins.** No two rows have identical text, but comparing every review's words
# with every other's showed {{ len(twins) }} pairs that share most of their sentences. The two
# always lie in different folds of the archive, so a model is often tested on a review that it has
# already studied. I kept one of each pair, which leaves {{ len(single):, }} reviews and lowers the
# accuracy to {{ estimate:.1% }}.
#
# **Technical note.** The classifier is a logistic regression: it adds up a pull for each word.
# Counts are weighted by log tf-idf, which plays down repeats and common words. I merged the ten
# folds into five, and predicted each from the other four. Each time, the weights and the vocabulary
# (words in five reviews or more) came from the training folds alone. Only the counting, which uses
# no verdicts, was done beforehand.
#
# A penalty keeps the pulls small, and its setting C matters (see the figure in q6). On one fold,
# accuracy was {{ at_c.loc[0.1, "validation"]:.0% }} at C = 0.1,
# {{ at_c.loc[10, "validation"]:.0% }} at 10 and {{ at_c.loc[100, "validation"]:.0% }} at 100. The
# last two are too close to call, and I use 10. That fold is also part of my estimate, but a choice
# among five values flatters it very little. The final model learns from all five folds, for which I
# added one point. The forecast's range allows for luck both in the archive and in the new reviews.
#
# **The three extras.** I changed one thing at a time, and counted the reviews that each change
# gained and lost. McNemar's p is the chance of so uneven a count if the change made no difference.
#
# | Classifier | Accuracy | Gained | Lost | p |
# |---|---|---|---|---|
# | as above | {{ right["base"]:.1% }} | | | |
# | without stop words such as "the" | {{ against["stop_words"] }} |
# | with endings cut off (stemming) | {{ against["stemmed"] }} |
# | unweighted: a word is there or not (C = 0.1) | {{ against["reweighted"] }} |
#
# Only weighting earns its fee. Removing stop words does harm, perhaps because "not" and "nothing"
# go with them. Stemming makes no difference that this many reviews can show. The p-values are
# rough, since I made three comparisons and the folds share training reviews.
#
# **What it goes by.** Most words in Figure 2 are plain praise or blame, led by
# "{{ favourable[0] }}" and "{{ unfavourable[0] }}". Some are surprises. "4" comes mostly from
# critics' rating scales. "Flaws" is favourable, probably because critics mention them when
# forgiving them. "War" is a subject and not an opinion, and "female" counts against a film, an
# accident of this archive that you would not want to defend. The model ignores word order, so irony
# and "not bad" defeat it.
#
# **For comparison,** lesson 12 reaches {{ lesson_accuracy:.2% }} on this corpus with the same
# weighting and an SVM. It has whole reviews and nearly twice as many to learn from, so the gap says
# little about the methods. My forecast holds for reviews like the archive's, and should be checked
# again if your critics write differently.
