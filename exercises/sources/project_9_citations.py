# %% [markdown]
# # Project 9: Who really cites whom?
#
# In this teaching scenario, a digital library keeps an index of the citations between its papers.
# The index has gaps, so anyone may send in a **claim** that two papers should be linked, and an
# editor then reads both to see. The library's chief editor writes:
#
# > "Two claims in three are wrong, and the queue keeps growing. I want it sorted so that my editors
# > meet the true ones first, and I want to know beforehand how well that will work. We also tag
# > the links that cross from one field to another, by hand: could a machine take that over? And
# > one delicate matter. I hear that some authors have been doing each other favours, and have
# > slipped links into the index that their papers do not contain, and that some of them now send
# > in claims for more. If so, which papers are they?"
#
# This project follows lesson 14, and uses lessons 6, 7 and 12. It is about a week's work for two,
# and can be done alone. A pair hands in one notebook, with either id. It must run from top to
# bottom, and no cell may take over five minutes.

# %% [markdown]
# ## The data
#
# | Table | Column | Meaning |
# |---|---|---|
# | `papers` | `paper` | the id, from 0 to 2,707, which is also the row number |
# | | `words` | which of 1,433 words it has: numbers from 0 to 1,432, with spaces between them |
# | `links` | `a`, `b` | two papers, with `a` < `b`, of which one is recorded as citing the other |
# | | `kind` | `within` if both are in the same one of seven fields, `across` if not, or blank |
# | `claims`, `queue` | `a`, `b` | the two papers, with `a` < `b`. No pair is claimed twice |
# | | `co_views`, `co_downloads` | how many readers viewed, or downloaded, both in one visit |
# | | `co_saves`, `co_prints` | how many saved, or printed, both |
# | | `co_exports`, `co_searches` | how many exported, or searched for, both |
# | `claims` | `upheld` | the editor's verdict: 1 if the citation is real, and 0 if not |
#
# `links` is the index as it stands today. It lists each link once, and does not say which paper
# cites which. Two papers are **neighbours** if it has a link between them. Links were picked for
# tagging by lot, and the others have a blank `kind`. A few papers have just the same words; treat
# them as different papers.
#
# `claims` has the 2,400 claims that have been settled, and `queue` has the 600 that are waiting
# today. More keep arriving. Editors pick claims from the queue by lot, and their verdicts are
# right. They add each upheld claim to the index. Nobody has checked its other links. By the
# library's rules, the six counts stop on the day on which the claim arrives.
#
# When a prediction is wanted, you know `papers`, `links`, `claims`, and the new claim's two papers
# and six counts. Its link is not in the index, whether it is true or not.
#
# The papers and citations come from Cora (McCallum et al. 2000; Sen et al. 2008; no terms stated).
# The library, its claims and its readers are invented, and the data has been altered for teaching:
# things were renumbered, added and left out. You must not use the course's bundled copy, in
# `coursekit.datasets` or through `cora_network`, anywhere in this project.

# %% tags=["grader"]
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
from coursekit.networks import adjacency_matrix, cora_network, link_list

TIME_LIMIT = 300
COUNTS = ["co_views", "co_downloads", "co_saves", "co_prints", "co_exports", "co_searches"]


def renumbered(rng):
    """Cora, with new numbers for its papers and its words."""
    A, words, topics = cora_network()
    order = rng.permutation(len(topics))
    words = words[order][:, rng.permutation(words.shape[1])].tolil()
    return A[order][:, order], [" ".join(map(str, sorted(r))) for r in words.rows], topics[order]


def draw_ring(A, rng):
    """Little-cited strangers: the members, the links that they fake, and those they claim."""
    members, size, touched = [], rng.randint(76, 82), np.zeros(A.shape[0])
    for paper in rng.permutation(np.flatnonzero(A.sum(axis=1) <= 4)):
        around = A.indices[A.indptr[paper] : A.indptr[paper + 1]]
        # No outsider gets more than two links to members, and each member gets eight or more.
        if len(members) < size and not touched[paper] and touched[around].max() < 2:
            members.append(int(paper))
            touched[around] += 1
    x, y = np.triu_indices(size, 1)
    is_faked = (np.minimum(y - x, size - y + x) <= 4) | (rng.random_sample(len(x)) < 0.09)
    pairs = np.sort(np.array(members)[np.column_stack([x, y])])
    # Under half of them send in claims, so a tally of rejected claims does not list the group.
    is_claimed = ~is_faked & np.isin(pairs, rng.permutation(members)[:35]).all(axis=1)
    return sorted(members), pairs[is_faked], rng.permutation(pairs[is_claimed])


def draw_errors(A, members, rng):
    """Honest but wrong claims. About a tenth are near misses, two steps apart."""
    near = rng.permutation(link_list(A @ A))[:400]
    pairs = np.unique(np.sort(np.vstack([near, rng.randint(A.shape[0], size=(3600, 2))])), axis=0)
    x, y = pairs.T
    return rng.permutation(pairs[(x != y) & (A[x, y] == 0) & ~np.isin(pairs, members).all(axis=1)])


def draw_claims(true, false, rng):
    """Each count says a little about the truth."""
    rows = pd.DataFrame(np.vstack([true, *false]), columns=["a", "b"])
    is_true = (rows.index < len(true)).astype(int)
    for name, usual in zip(COUNTS, [4, 3, 2.5, 2, 2.5, 3.5]):
        rows[name] = rng.poisson(rng.gamma(5, usual / 5 * (1 + 0.15 * is_true)))
    return rows.assign(upheld=is_true).iloc[rng.permutation(len(rows))].reset_index(drop=True)


dice = secret_rng("the citation index")
cora, word_lists, topic = renumbered(dice)
true_ring, faked, pushed = draw_ring(cora, dice)
real, slips = dice.permutation(link_list(cora)), draw_errors(cora, true_ring, dice)
settled, practice_rows, grading_rows = (
    draw_claims(real[5 * i : 5 * j], [slips[9 * i : 9 * j], pushed[i:j]], dice)
    for i, j in [(0, 160), (160, 200), (200, 400)]
)
true_column = secret_order(COUNTS[2:] + COUNTS[:2], "the count that was read late")[0]
true_extra = secret_order([12, 16, 18, 20], "the readers that a new link brings")[0]
settled[true_column] += settled["upheld"] * dice.poisson(true_extra, len(settled))

indexed = link_list(adjacency_matrix(np.vstack([real[:800], real[2000:], faked]), len(topic)))
indexed = dice.permutation(indexed)
crosses = topic[indexed[:, 0]] != topic[indexed[:, 1]]
has_tag = dice.random_sample(len(indexed)) < 0.6
tags = pd.Series(np.where(crosses, "across", "within")).where(has_tag)
RAW_DATA = {
    "papers": pd.DataFrame({"paper": range(len(topic)), "words": word_lists}),
    "links": pd.DataFrame(indexed, columns=["a", "b"]).assign(kind=tags),
    "claims": settled,
    "queue": practice_rows.drop(columns="upheld"),
}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

papers = raw_data("papers")
links = raw_data("links")
claims = raw_data("claims")
queue = raw_data("queue")

# %% [markdown]
# ## q1. What the index knows
#
# Set three shares, each from 0 to 1 and to within 0.001, for the tables as they are handed out.
#
# - `lone_share`: the share of the papers that have no link.
# - `within_share`: the share of the tagged links that stay within a field.
# - `blind_share`: the share of the upheld claims whose two papers have no common neighbour.

# %%
# BEGIN SOLUTION
from coursekit import networks

ends, claimed = links[["a", "b"]].to_numpy(), claims[["a", "b"]].to_numpy()
upheld, tagged = claims["upheld"].to_numpy(), links["kind"].notna().to_numpy()
A = networks.adjacency_matrix(ends, len(papers))

lone_share = np.mean(A.sum(axis=1) == 0)
within_share = np.mean(links["kind"][tagged] == "within")
blind_share = np.mean(networks.common_neighbors(A, claimed[upheld == 1]) == 0)
# END SOLUTION


# %% tags=["grader"]
@mistake("A blank `kind` is unknown. In `within_share` you counted it as `across`.", credit=0.6)
def blanks_counted():
    return lone_share, np.mean(links["kind"] == "within"), blind_share


@mistake("`blind_share` is of all the claims. Take only those that were upheld.", credit=0.6)
def every_claim():
    return lone_share, within_share, np.mean(networks.common_neighbors(A, claimed) == 0)


q1 = Variable(
    ["lone_share", "within_share", "blind_share"],
    points=3,
    atol=0.001,
    mistakes=[blanks_counted, every_claim],
)

# %% [markdown]
# ## q2. Four scores, on the same folds
#
# Leave the claims aside for now. Which evidence finds a link that is missing from the index?
# Cross-validate over its links, in five to ten folds. No link may be in two folds, and the largest
# fold may be at most 1.5 times the smallest.
#
# - Set `held_out` to a list with an entry per fold: its links, as an array with two columns of ids.
# - Set `fold_scores` to a list with a DataFrame per fold, in the same order. It has the fold's
#   links, and at least as many unlinked pairs, drawn uniformly at random from all that the index
#   does not link. Its columns are `a`, `b` and the four scores below, each of which knows only the
#   other folds' links.
# - Set `fold_aucs` to a DataFrame with a row per fold and the same four columns. Each entry is the
#   AUC with which that score tells the fold's links from its unlinked pairs, to three decimals or
#   more.
#
# | Column | The score of a pair | What the grader asks |
# |---|---|---|
# | `adamic_adar` | Adamic–Adar | each AUC is within 0.02 of the grader's |
# | `katz` | Katz's, with any β. You may stop at walks of four links | the mean is within 0.04 |
# | `dimensions` | your choice, from the papers' social dimensions | the mean is from 0.5 to 0.85 |
# | `cosine` | the cosine of the papers' words, weighted or not | the mean is within 0.03 |
#
# The grader repeats all but `dimensions` on your folds, with unlinked pairs of its own. Using every
# link earns full marks. If q6 makes you distrust some links, you may come back and leave out up to
# a third of the index: such a link is then in no fold and in no training graph.

# %%
# BEGIN SOLUTION
from scipy import sparse

from coursekit.metrics import roc_auc
from coursekit.text import TfIdf

word = papers["words"].str.split().explode().astype(int)
words = TfIdf().fit_transform(sparse.csr_array((np.ones(len(word)), (word.index, word))))


def short_katz(graph, pairs, beta=0.05):
    """Walks of up to four links. The products stay sparse, so this is quick."""
    one = beta * graph
    two = one @ one
    return (one + two + two @ (one + two))[pairs[:, 0], pairs[:, 1]]


def four_scores(split):
    graph, pairs = split.visible, split.pairs
    Z = networks.social_dimensions(graph, 10)
    scores = {
        "adamic_adar": networks.adamic_adar(graph, pairs),
        "katz": short_katz(graph, pairs),
        "dimensions": networks.pair_features(Z, pairs).sum(axis=1),
        "cosine": networks.cosines(words, pairs),
    }
    return pd.DataFrame(pairs, columns=["a", "b"]).assign(**scores)


splits = networks.link_folds(A, 5, absent_each=3)
held_out = [split.hidden for split in splits]
fold_scores = [four_scores(split) for split in splits]
fold_aucs = pd.DataFrame(
    {name: roc_auc(split.y, table[name]) for name in table.columns[2:]}
    for split, table in zip(splits, fold_scores)
)
#!> held_out = None
#!> fold_scores = None
# END SOLUTION

# %% tags=["grader"]
SCORES = ["adamic_adar", "katz", "dimensions", "cosine"]


def folds_in(held_out):
    return [np.sort(np.asarray(fold)[:, :2].astype(int)) for fold in held_out]


def aucs_of(fold_aucs, name):
    return np.asarray(fold_aucs[name], float)


def pairs_in(held_out):
    return [tuple(pair) for fold in folds_in(held_out) for pair in fold]


@must("The folds of `held_out` hold at least two thirds of the links of the index.")
def enough_links(held_out):
    return 3 * len(set(pairs_in(held_out)) & set(map(tuple, indexed))) >= 2 * len(indexed)


@must("Each row in `held_out` is a different link of the index.")
def each_link_once(held_out):
    pairs = pairs_in(held_out)
    return len(set(pairs) & set(map(tuple, indexed))) == len(pairs)


@must("`held_out` has five to ten folds.")
def five_to_ten(held_out):
    return 5 <= len(held_out) <= 10


@must("The largest fold is at most 1.5 times the smallest.")
def even_folds(held_out):
    sizes = [len(fold) for fold in held_out]
    return len(sizes) > 1 and max(sizes) <= 1.5 * min(sizes)


def reference_scores(name, held_out, n, pairs):
    """The grader's own, from the folds other than the nth."""
    from coursekit.networks import adamic_adar, adjacency_matrix

    if name == "cosine":
        bags = {paper: set(word_lists[paper].split()) for paper in np.unique(pairs)}
        return [len(bags[x] & bags[y]) / (len(bags[x]) * len(bags[y])) ** 0.5 for x, y in pairs]
    folds = folds_in(held_out)
    graph = adjacency_matrix(np.vstack(folds[:n] + folds[n + 1 :]), 2708)
    if name == "adamic_adar":
        return adamic_adar(graph, pairs)
    one, (starts, stops) = 0.02 * graph, pairs.T
    two = one @ one
    return (one + two)[starts, stops] + two[starts].multiply((one + two)[stops]).sum(axis=1)


def faults_in_scores(fold_aucs, held_out, fold_scores):
    """What is wrong with each column that has a fault, in words."""
    from coursekit.metrics import roc_auc

    def verdict(name):
        for n, (fold, table) in enumerate(zip(folds_in(held_out), fold_scores, strict=True)):
            if name not in table or name not in fold_aucs:
                return "there is no such column"
            pairs = np.sort(table[["a", "b"]].to_numpy(int))
            is_link, scores = np.isin(pairs @ [2708, 1], fold @ [2708, 1]), table[name].to_numpy()
            auc, stated = roc_auc(is_link, scores), aucs_of(fold_aucs, name)[n]
            if not abs(auc - stated) <= 0.001:
                return f"in fold {n + 1} the scores have an AUC of {auc:.3f}, not {stated:.3f}"
            if n == 0 and name != "dimensions":
                both = {"theirs": scores, "ours": reference_scores(name, held_out, n, pairs)}
                if not pd.DataFrame(both)[is_link].rank().corr().iloc[0, 1] > 0.5:
                    return "the first fold's links are not in the order that this score gives them"
        return ""

    return [f"{name}: {fault}" for name in SCORES if (fault := verdict(name))]


def first_fault_raised(fold_aucs, held_out, fold_scores):
    """The card shows an error's message."""
    if faults := faults_in_scores(fold_aucs, held_out, fold_scores):
        raise ValueError(faults[0])
    return True


@must("`fold_aucs` holds the AUCs of the scores in `fold_scores`, for two of the columns or more.")
def some_scores(faults):
    return len(faults) <= 2


@must("`fold_aucs` holds the AUCs of the scores in `fold_scores`, for all four columns.")
def all_scores(all_agree):
    return all_agree


def errors_in(name, held_out, fold_aucs):
    """By how much each fold's AUC exceeds the grader's."""
    from coursekit.metrics import roc_auc
    from coursekit.networks import adjacency_matrix, sample_non_links

    absent, aucs = sample_non_links(adjacency_matrix(indexed, 2708), 5000), []
    for n, fold in enumerate(folds_in(held_out)):
        scores = reference_scores(name, held_out, n, np.vstack([fold, absent]))
        aucs.append(roc_auc(np.arange(len(scores)) < len(fold), scores))
    return aucs_of(fold_aucs, name).reshape(len(aucs)) - aucs


@must("Each fold's AUC in `adamic_adar` is within 0.02 of what the other folds' links give.")
def adamic_adar_repeats(held_out, fold_aucs):
    return np.max(np.abs(errors_in("adamic_adar", held_out, fold_aucs))) <= 0.02


@must("The folds' AUCs in `katz` are, on average, within 0.04 of what the other folds' links give.")
def katz_repeats(held_out, fold_aucs):
    return abs(np.mean(errors_in("katz", held_out, fold_aucs))) <= 0.04


@must("The folds' AUCs in `dimensions` have a mean between 0.5 and 0.85.")
def dimensions_are_plausible(held_out, fold_aucs):
    aucs = aucs_of(fold_aucs, "dimensions")
    return len(aucs) == len(held_out) and 0.5 < aucs.mean() < 0.85


@must("The folds' AUCs in `cosine` are, on average, within 0.03 of what the papers' words give.")
def cosine_repeats(held_out, fold_aucs):
    return abs(np.mean(errors_in("cosine", held_out, fold_aucs))) <= 0.03


@mistake("Katz saw the whole graph, in which each held-out link is a walk of length 1.")
def katz_on_the_whole_graph():
    return held_out, fold_aucs.assign(katz=1.0)


@mistake("Adamic–Adar saw the whole graph, so a fold's links vouched for each other.")
def neighbours_on_the_whole_graph():
    aucs = [roc_auc(split.y, networks.adamic_adar(A, split.pairs)) for split in splits]
    return held_out, fold_aucs.assign(adamic_adar=aucs)


q2 = Variable(
    ["held_out", "fold_aucs"],
    points=8,
    probes={"faults": faults_in_scores, "all_agree": first_fault_raised},
    properties=[
        some_scores,
        enough_links,
        each_link_once,
        five_to_ten,
        even_folds,
        all_scores,
        adamic_adar_repeats,
        katz_repeats,
        dimensions_are_plausible,
        cosine_repeats,
    ],
    mistakes=[katz_on_the_whole_graph, neighbours_on_the_whole_graph],
)

# %% [markdown]
# ## q3. Could the gap be luck?
#
# From your `fold_aucs`, set `gain` to the mean amount by which `katz` exceeds `adamic_adar`, and
# `gain_error` to the standard error of that mean. Treat the k folds as independent, divide a
# variance by k − 1, and remember that both scores met the same folds. Do not round.

# %%
# BEGIN SOLUTION
gaps = fold_aucs["katz"] - fold_aucs["adamic_adar"]
gain, gain_error = gaps.mean(), gaps.std(ddof=1) / np.sqrt(len(gaps))
# END SOLUTION


# %% tags=["grader"]
def paired(fold_aucs, ddof=1):
    gaps = aucs_of(fold_aucs, "katz") - aucs_of(fold_aucs, "adamic_adar")
    return gaps.mean(), gaps.std(ddof=ddof) / np.sqrt(len(gaps))


@must("`fold_aucs` has five or more folds, with AUCs that vary from fold to fold.")
def has_folds(fold_aucs):
    columns = [aucs_of(fold_aucs, name) for name in SCORES if name in fold_aucs]
    return len(columns) >= 2 and all(len(aucs) >= 5 for aucs in columns) and np.ptp(columns[0]) > 0


@mistake("That error is for two unrelated samples. Take the difference in each fold.", credit=0.5)
def unpaired(fold_aucs):
    katz, other = aucs_of(fold_aucs, "katz"), aucs_of(fold_aucs, "adamic_adar")
    return katz.mean() - other.mean(), np.sqrt((katz.var(ddof=1) + other.var(ddof=1)) / len(katz))


@mistake("You divided the variance by k. numpy does, unless you give it `ddof=1`.", credit=0.75)
def divided_by_k(fold_aucs):
    return paired(fold_aucs, ddof=0)


q3 = Step(
    ["gain", "gain_error"],
    paired,
    points=3,
    rtol=0.001,
    when=[has_folds],
    mistakes=[unpaired, divided_by_k],
)

# %% [markdown]
# ## q4. The comparison, drawn
#
# Set `score_figure` to a figure with one panel. For each of the four columns of your `fold_aucs`,
# it shows the AUC against the number of the fold, counted from 1, as a line or as dots of one
# colour. Keep the axes linear, use the words "fold" and "AUC" in their labels, and give a legend
# with the columns' names.

# %%
# BEGIN SOLUTION
score_figure, ax = plt.subplots(figsize=(6.5, 3.4), layout="constrained")
numbers = np.arange(1, len(fold_aucs) + 1)
for name, marker in zip(fold_aucs, "os^D"):
    ax.plot(numbers, fold_aucs[name], marker=marker, label=name)
ax.set(xlabel="Fold", ylabel="AUC on the fold's links", xticks=numbers)
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()
# END SOLUTION


# %% tags=["grader"]
def by_fold(fold_aucs):
    columns = [aucs_of(fold_aucs, name) for name in SCORES]
    return [(np.arange(1, len(aucs) + 1), aucs) for aucs in columns]


q4 = Figure(
    "score_figure",
    points=4,
    rule=by_fold,
    when=[has_folds],
    labels={"x": "fold", "y": "auc", "legend": "katz"},
)

# %% [markdown]
# ## q5. Within a field, or across?
#
# Set `across_score` to a number for every row of `links`, in the order in which `raw_data` gives
# them. The higher it is, the likelier the link should be `across`. Score the tagged links by
# cross-validation, so that they show how well the untagged ones are scored.
#
# Lesson 14 labels nodes, and the same ideas label links. Each link is an example, and its features
# describe its two papers together, as in section 14.7. They may include the tags of other links, on
# the terms that section 14.3 sets for the neighbours' labels: only tags of the training folds, and
# never the link's own.
#
# An AUC between 0.6 and 0.97 on the tagged links earns a quarter of the points. Outside that range
# the question earns nothing, since more is taken for a leak. The rest is decided in grading, which
# knows the untagged links' kinds. An AUC over 0.6 on those earns a quarter. If you have that, one
# over 0.72 earns another, and one at most 0.07 below that of the tagged links earns the last.
#
# For your report, call a link `across` when its estimated probability of crossing is over a half,
# and find the accuracy of that on the tagged links.

# %%
# BEGIN SOLUTION
from coursekit.linear import LogisticRegression
from coursekit.model_selection import k_fold, stratified_k_fold
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer


def learner():
    return make_pipeline(Standardizer(), LogisticRegression())


def likeness(graph, pairs):
    """Shared neighbours, degrees, and words: a paper's own, and with its neighbours' added."""
    widened = words + networks.aggregate_neighbors(graph, words)
    counted = [networks.adamic_adar(graph, pairs), networks.preferential_attachment(graph, pairs)]
    return np.column_stack(
        [*np.log1p(counted), *(networks.cosines(X, pairs) for X in (words, widened))]
    )


across, alike = (links["kind"] == "across").to_numpy(), likeness(A, ends)


def with_tags(rows):
    """Adds how often the other links at the two ends cross, by the tags of `rows` alone."""
    is_known = np.isin(np.arange(len(ends)), rows)
    crossing, total = (
        np.bincount(ends[chosen].ravel(), minlength=len(papers))[ends] - chosen[:, None]
        for chosen in (is_known & across, is_known)
    )
    return np.column_stack([alike, np.sort((crossing + 0.25) / (total + 1))])


tagged_rows, across_score = np.flatnonzero(tagged), np.empty(len(links))
parts = [(tagged_rows[train], tagged_rows[test]) for train, test in k_fold(len(tagged_rows), 10)]
for train, test in [*parts, (tagged_rows, np.flatnonzero(~tagged))]:
    X = with_tags(train)
    across_score[test] = learner().fit(X[train], across[train]).predict_proba(X[test])[:, 1]
# END SOLUTION

# %% tags=["grader"]
# Open properties read this, so it holds only the tags that are handed out.
tagged_across = crosses[has_tag]


def auc_on(across_score, rows, truth):
    from coursekit.metrics import roc_auc

    return roc_auc(truth, np.asarray(across_score, float).reshape(len(rows))[rows])


@must("The scores, one for every row of `links`, have an AUC of 0.6 to 0.97 on the tagged links.")
def tells_kinds(across_score):
    is_complete = not np.isnan(np.asarray(across_score, float)).any()
    return is_complete and 0.6 < auc_on(across_score, has_tag, tagged_across) < 0.97


@must("The AUC on the untagged links is over 0.6.")
def tells_new_kinds(across_score):
    return auc_on(across_score, ~has_tag, crosses[~has_tag]) > 0.6


@must("The AUC on the untagged links is over 0.72.")
def tells_new_kinds_well(across_score):
    return auc_on(across_score, ~has_tag, crosses[~has_tag]) > 0.72


@must("The AUC on the untagged links is at most 0.07 below that on the tagged ones.")
def holds_up(across_score):
    promised = auc_on(across_score, has_tag, tagged_across)
    return auc_on(across_score, ~has_tag, crosses[~has_tag]) > max(0.6, promised - 0.07)


@mistake("Those scores are high for `within`. They should be high for `across`.")
def other_kind():
    return 1 - across_score


@mistake("You counted each link's own tag among the tags at its ends.")
def own_tag():
    crossing, total = (
        np.bincount(ends[rows].ravel(), None, len(papers)) for rows in (across, tagged)
    )
    return (crossing / np.maximum(total, 1))[ends].min(axis=1)


q5 = Variable(
    "across_score",
    points=6,
    properties=[tells_kinds],
    hidden=[tells_new_kinds, tells_new_kinds_well, holds_up],
    mistakes=[other_kind, own_tag],
)

# %% [markdown]
# ## q6. Favours
#
# The rumour is true. One group of between 20 and 100 papers has been given false links, each of
# which joins two of its members. Some members, but not all, are also paired with each other in
# false claims. Set `ring` to a list of all the members' ids, in any order. Cora has close-knit
# groups of its own, but those write about the same things.
#
# The mark goes by the papers that are both in your list and in the group, as a share of those that
# are in either. A half earns a third of the points, 0.8 two thirds, and 0.95 all of them. From here
# on, `check` confirms only the form of an answer.

# %%
# BEGIN SOLUTION
ring = known(true_ring)
in_ring = np.isin(ends, ring).all(axis=1)
cleaned = networks.remove_links(A, ends[in_ring])
# END SOLUTION


# %% tags=["grader"]
def overlap(ring):
    named = {int(float(paper)) for paper in np.ravel(list(ring))}
    return len(named & set(true_ring)) / len(named | set(true_ring))


@must("Each entry of `ring` is a paper's id, a whole number from 0 to 2,707.")
def are_ids(ring):
    return all(float(paper) in range(2708) for paper in np.ravel(list(ring)))


@must("`ring` names between 20 and 100 different papers.")
def a_possible_size(ring):
    return 20 <= len({float(paper) for paper in np.ravel(list(ring))}) <= 100


@must("The list overlaps the group by at least a half.")
def half_of_it(ring):
    return overlap(ring) >= 0.5


@must("The list overlaps the group by at least 0.8.")
def most_of_it(ring):
    return overlap(ring) >= 0.8


@must("The list overlaps the group by at least 0.95.")
def all_of_it(ring):
    return overlap(ring) >= 0.95


@mistake("Those are the papers with the most links. Many of them have earned theirs.")
def most_linked():
    return np.argsort(-A.sum(axis=1), kind="stable")[:50].tolist()


@mistake("Those papers are in many rejected claims. Most members send in none: follow the links.")
def most_rejected():
    return np.argsort(-np.bincount(claimed[upheld == 0].ravel()), kind="stable")[:50].tolist()


@mistake("You included the members' honest neighbours. A member has many links inside the group.")
def with_neighbours():
    return np.flatnonzero(A[true_ring].sum(axis=0)).tolist()


q6 = sealed(
    Variable(
        "ring",
        points=12,
        properties=[half_of_it, most_of_it, all_of_it],
        form=[are_ids, a_possible_size],
        mistakes=[most_linked, most_rejected, with_neighbours],
    )
)

# %% [markdown]
# ## q7. A count against the rules
#
# Not everything in `claims` was recorded as the library's rules say. Set `spoilt` to the name of
# the one count that was not. The fault added readers to it in the upheld claims, and in no others.
# Set `excess`, to within 2, to the number that it added to an upheld claim, on average. The name
# earns half of the points, and the number counts only with it.

# %%
# BEGIN SOLUTION
spoilt = known(true_column)
excess = known(round((claims[spoilt].mean() - queue[spoilt].mean()) / upheld.mean(), 1))
# END SOLUTION


# %% tags=["grader"]
@must("`spoilt` is the name of one of the six counts, such as `co_views`.")
def a_count(spoilt):
    (name,) = np.ravel(spoilt)
    return "_".join(str(name).lower().split()) in COUNTS


@must("`excess` is a number of readers above 0.")
def some_readers(excess):
    return 0 < float(excess) < np.inf


@must("`spoilt` names the count that was taken after the verdict.")
def the_column(spoilt):
    (name,) = np.ravel(spoilt)
    return "_".join(str(name).lower().split()) == true_column


@must("`excess` is within 2 of the readers that the fault adds to an upheld claim.")
def the_excess(excess):
    return abs(float(excess) - true_extra) <= 2


@mistake("That is the excess over all the claims. The fault affects only some of them.")
def spread_over_all():
    return spoilt, claims[spoilt].mean() - queue[spoilt].mean()


q7 = sealed(
    Variable(
        ["spoilt", "excess"],
        points=3,
        properties=[the_column, the_excess],
        form=[a_count, some_readers],
        mistakes=[spread_over_all],
    )
)

# %% [markdown]
# ## q8. Sorting the queue
#
# Write `predict(new)`. It gets a DataFrame of waiting claims, with the columns of `queue`, and
# returns a score for each row: the higher, the likelier to be upheld. It may use whatever your
# notebook has fitted. `check` tries it on the rows of `queue`. Grading scores it by AUC on the next
# 3,000 claims to arrive, which are of the same sort, with the index as it stands today.
#
# The first level is a little under what the papers' words give by themselves. The second is about
# the most that can be had without a link score. The third is a little under a linear model of the
# words, the counts and several link scores, which allows for what q6 and q7 found, and is trained
# on the settled claims as they looked while they waited.

# %%
# BEGIN SOLUTION
counts = list(queue.columns.drop(["a", "b", spoilt]))


def describe(graph, rows):
    pairs = rows[["a", "b"]].to_numpy()
    walks = np.log(short_katz(graph, pairs) + 1e-7)
    return np.column_stack([likeness(graph, pairs), walks, rows[counts]])


# A waiting claim's link is not in the index, so a settled claim's must not be either. Hiding a
# tenth of them at a time keeps the index nearly as full as it will be for a new claim.
tenths, evidence = stratified_k_fold(upheld, 10), np.empty((len(claims), 5 + len(counts)))
for _, test in tenths:
    evidence[test] = describe(networks.remove_links(cleaned, claimed[test]), claims.iloc[test])
model = learner().fit(evidence, upheld)
# END SOLUTION


def predict(new):
    # BEGIN SOLUTION
    return model.decision_function(describe(cleaned, new))
    # END SOLUTION


# %% tags=["grader"]
from coursekit.imbalance import PairwiseRanker
from coursekit.pipeline import standard_recipe

before = networks.remove_links(cleaned, claimed)


def plain(graph, rows, columns):
    pairs = rows[["a", "b"]].to_numpy()
    scores = [networks.adamic_adar(graph, pairs), networks.preferential_attachment(graph, pairs)]
    walks = np.log(short_katz(graph, pairs) + 1e-7)
    shared = networks.cosines(words.sign(), pairs)
    return np.column_stack([*np.log1p(scores), walks, shared, rows[columns]])


def plain_model(new, graph, columns, hide=True):
    seen = networks.remove_links(graph, claimed) if hide else graph
    fitted = learner().fit(plain(seen, claims, columns), upheld)
    return fitted.decision_function(plain(graph, new, columns))


def plain_scores(new):
    return plain_model(new, cleaned, counts)


def ranker_that_knows_the_ring(new):
    def inputs(rows):
        is_inside = rows[["a", "b"]].isin(ring).all(axis=1)
        return np.column_stack([plain(before, rows, counts), is_inside])

    ranker = make_pipeline(Standardizer(), PairwiseRanker())
    return ranker.fit(inputs(claims), upheld).decision_function(inputs(new))


def words_alone(new):
    return networks.cosines(words.sign(), new[["a", "b"]].to_numpy())


def without_link_scores(new):
    def inputs(rows):
        is_inside = rows[["a", "b"]].isin(ring).all(axis=1)
        shared = networks.cosines(words, rows[["a", "b"]].to_numpy())
        return np.column_stack([shared, is_inside, rows[counts]])

    return learner().fit(inputs(claims), upheld).decision_function(inputs(new))


def without_the_counts(new):
    return plain_model(new, cleaned, [])


@mistake("The index holds false links, and they make false claims look likely.")
def ring_kept(new):
    return plain_model(new, A, counts)


@mistake("You trained on a graph that has each upheld claim's own link. No waiting claim has that.")
def own_link_kept(new):
    return plain_model(new, cleaned, counts, hide=False)


@mistake("One count tells the verdict of a settled claim, and says little about a waiting one.")
def late_count_kept(new):
    return plain_model(new, cleaned, COUNTS)


@mistake("The table alone says little about a waiting claim. Use the papers' links and words.")
def raw_table(new):
    first_try = make_pipeline(standard_recipe(), LogisticRegression())
    return first_try.fit(claims.drop(columns="upheld"), upheld).decision_function(new)


def scored_on(rows):
    return Trial(case(rows.drop(columns="upheld")), rows["upheld"].to_numpy())


q8 = sealed(
    Challenge(
        predict,
        points=21,
        data=(scored_on(practice_rows), scored_on(grading_rows)),
        score=roc_auc,
        metric="AUC",
        levels=[0.77, 0.83, 0.868],
        ceiling=0.97,
        forbid=["coursekit.datasets"],
        sound=[plain_scores, ranker_that_knows_the_ring],
        weak=[words_alone, without_link_scores, without_the_counts],
        mistakes=[ring_kept, own_link_kept, late_count_kept, raw_table],
    )
)

# %% [markdown]
# ## q9. The forecast
#
# Forecast the AUC that your `predict` will get on the 3,000 claims in grading.
#
# The bootstrap of lesson 6 gives the standard error of a validated AUC. The grading claims are a
# sample too, with an error of their own, and the variances of two independent errors add up.

# %%
# BEGIN SOLUTION
waited = np.empty(len(claims))
for train, test in tenths:
    fitted = learner().fit(evidence[train], upheld[train])
    waited[test] = fitted.decision_function(evidence[test])

expected = roc_auc(upheld, waited)
resamples = np.random.default_rng(0).integers(len(claims), size=(200, len(claims)))
error = np.std([roc_auc(upheld[rows], waited[rows]) for rows in resamples])
margin = 1.645 * error * np.sqrt(1 + len(claims) / 3000)  # the grading rows are a sample too
forecast = known((round(expected - margin, 3), round(expected + margin, 3)))
# END SOLUTION


# %% tags=["grader"]
def plain_cross_validation():
    return expected - 1.645 * error, expected + 1.645 * error


def widened_for_safety():
    return expected - 0.02, expected + 0.02


@mistake("An AUC near 1 comes from a leak: a claim's own link, or a count that knows the verdict.")
def with_a_leak():
    middle = roc_auc(upheld, model.decision_function(describe(cleaned, claims)))
    return middle - 0.015, min(middle + 0.015, 1)


@mistake("That is one score's AUC against random pairs. Validate your model, on claims.")
def from_the_folds():
    middle = fold_aucs.mean().max()
    return middle - 0.015, middle + 0.015


q9 = Forecast(
    "forecast",
    points=10,
    of=q8,
    full=0.05,
    none=0.24,
    coverage=0.9,
    sound=[plain_cross_validation, widened_for_safety],
    mistakes=[with_a_leak, from_the_folds],
)

# %% [markdown]
# ## q10. The report
#
# Write about two pages, with figures, for the chief editor. He knows his library and can read a
# chart, but has not taken this course.

# %% tags=["grader"]
q10 = Report(
    rubric={
        "opens with the answers, and says what the sorted queue means for an editor's work": 5,
        "shows the evidence against the group in a labelled figure, and what it cannot prove": 6,
        "names the count that broke the rules, with evidence and a likely cause": 3,
        "compares the four scores, and says which gaps could be luck": 4,
        "judges the tagging by its accuracy beside a baseline, and says what accuracy hides": 4,
        "says in plain words what the model uses, and what was hidden from it and why": 4,
        "says where the forecast and its width come from, and what could make it fail": 4,
    }
)

# %% tags=["model-answer"]
is_member, degrees = papers["paper"].isin(ring).to_numpy(), A.sum(axis=1)
to_members, overlaps = A @ is_member.astype(float), networks.cosines(words, ends)
strangers = networks.cosines(words, networks.sample_non_links(A, 5000))

figure, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.3), layout="constrained")
for rows, label in [(~is_member, "Other papers"), (is_member, "The group")]:
    left.hist(to_members[rows], np.arange(to_members.max() + 2) - 0.5, log=True, label=label)
left.set(xlabel="Links to members of the group", ylabel="Papers (logarithmic scale)")
left.legend()
sets = [overlaps[~in_ring], overlaps[in_ring], strangers]
right.bar(["Other links", "Links inside\nthe group", "Unlinked pairs"], [x.mean() for x in sets])
right.set(ylabel="Mean likeness of words (cosine)")
figure.suptitle(
    "Figure 1. The group is tightly linked, but its papers are no more alike than strangers"
)
plt.show()

order = np.argsort(-waited)
found = np.cumsum(upheld[order]) / upheld.sum()
figure, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
ax.plot(100 * np.arange(1, len(found) + 1) / len(found), 100 * found, label="Sorted by the model")
ax.plot([0, 100], [0, 100], "--", color="grey", label="Picked by lot")
ax.set(xlabel="Claims read (%)", ylabel="True claims found (%)")
ax.set_title("Figure 2. Sorting brings the true claims forward")
ax.legend()
plt.show()

means = fold_aucs.mean()
lead = fold_aucs["cosine"] - fold_aucs["katz"]
from_ring = np.isin(claimed, ring).all(axis=1)
accuracy = np.mean((across_score[tagged] > 0.5) == across[tagged])
caught = np.mean(across_score[across] > 0.5)

# %% [markdown] tags=["model-answer"]
# **To the chief editor**
#
# Sorting the queue works. By reading its top third, your editors would find about
# {{ found[799]:.0% }} of the true claims, against a third now (Figure 2). We forecast an AUC of
# {{ forecast[0]:.2f }} to {{ forecast[1]:.2f }}: that is the chance that a true claim is placed
# above a false one. The rumour holds: {{ len(ring) }} papers share {{ in_ring.sum() }} links that
# we believe to be false. A machine cannot yet replace your tagging.
#
# **The group.** We used a standard method for finding a network's communities, its social
# dimensions. The strongest one pointed to the papers listed in q6, and counting their links settled
# who belongs. Each has at least {{ to_members[is_member].min():.0f }} links to the others, and no
# outsider has more than {{ to_members[~is_member].max():.0f }}. A real community shares its
# vocabulary, and this one does not (Figure 1). Your editors have also settled {{ from_ring.sum() }}
# claims between its members, and upheld {{ upheld[from_ring].sum() }}. None of this shows who
# entered the links, or why. Have a sample read before anyone is accused.
#
# **A faulty count.** `{{ spoilt }}` averages {{ claims[spoilt][upheld == 1].mean():.1f }} for
# upheld claims and {{ claims[spoilt][upheld == 0].mean():.1f }} for rejected ones. But it averages
# only {{ queue[spoilt].mean():.1f }} in the queue, of which a third should be true. So about
# {{ excess:.0f }} readers are added after a claim is upheld, probably because they follow the new
# link. We left this count out.
#
# **Which evidence helps.** We hid a fifth of the index's links at a time, and computed each score
# from the rest (the figure in q4). Shared neighbours (Adamic–Adar) reach an AUC of
# {{ means["adamic_adar"]:.2f }}, social dimensions {{ means["dimensions"]:.2f }}, chains of up to
# four links (Katz) {{ means["katz"]:.2f }}, and shared words {{ means["cosine"]:.2f }}. Katz's gain
# over shared neighbours is {{ gain:.3f }}, with a standard error of {{ gain_error:.3f }}: that is
# not luck. The words and Katz differ by {{ abs(lead.mean()):.3f }}, with an error of
# {{ lead.sem():.3f }}, which could well be luck. The folds share most of their links, so these
# errors are rough. This test kept the group's links, which flatter the three scores that use links.
#
# **Tagging.** We predicted each tagged link's kind from its papers' words and neighbours, and from
# the tags on their other links. Its own tag, and the rest of its tenth of the tags, were hidden.
# Accuracy is {{ accuracy:.0% }}, but always answering "within" gets {{ within_share:.0% }}, and the
# model catches only {{ caught:.0% }} of the crossing links. Accuracy hides misses of the rarer
# kind, so it is a poor measure here. The AUC of
# {{ roc_auc(across[tagged], across_score[tagged]):.2f }} says that the scores could still choose
# which links to look at first.
#
# **The model.** It is a logistic regression, which adds up weighted evidence of three sorts: the
# five sound counts, how closely the index already connects the two papers, and how alike their
# words and their neighbours' words are. We took the group's links out of the index. We also hid
# each upheld claim's own link, or the model would have learnt that a true claim is one that is
# already linked.
#
# **The forecast.** We treated a tenth of the settled claims at a time as waiting: their links were
# out of the index, and their verdicts out of the training. The AUC was {{ expected:.3f }}.
# Resampling the claims gave a standard error of {{ error:.3f }}. The 90% interval allows for that,
# and for the luck of the 3,000 new claims. We tuned nothing on these folds.
#
# **Limits.** {{ lone_share:.0% }} of papers have no link, so only words and readers speak for their
# claims. {{ blind_share:.0% }} of the true claims join papers with no common neighbour. The index
# is incomplete, so a few "unlinked" pairs in our comparison of scores are real citations, which
# lowers those AUCs very slightly. And a new group would fool the model until it was found, so keep
# reading some claims by lot.
