# %% [markdown]
# # Project 3: Ninety-seven percent
#
# In this teaching scenario, the director of a pathology laboratory writes to you:
#
# > A company wants to sell us software that says whether a breast lump is malignant. They tried it
# > on our own records, and their brochure is below. Before I sign, I want to know whether their
# > figure is real, and whether it would hold for the next patient through the door. If you can
# > build something as good yourselves, do, and tell me how often it will be wrong. I would sooner
# > have a lower figure that I can believe.
#
# The company and its brochure are made up:
#
# > **About 97% accurate, proven by cross-validation!** Our RBF support vector machine (C = 10,
# > γ = 0.2) uses all 39 of your measurements, standardised on the training rows. We dealt your
# > records into five folds like cards, row 0 to fold 0, row 1 to fold 1, row 5 to fold 0 again, and
# > tested every record with a model that was not trained on it.
#
# The project follows lessons 5 and 6. It is about a week's work for two, and can be done alone. A
# pair hands in one notebook, with either id. No cell may take over five minutes.

# %% [markdown]
# ## The data
#
# Each row of `biopsies` is one entry in the laboratory's register, in no particular order. A needle
# draws cells from the lump, and a program measures their nuclei on the slide. The measurements and
# diagnoses are the Wisconsin diagnostic breast cancer data (Wolberg, Street and Mangasarian, UCI;
# its terms are not confirmed). They have been **altered for teaching**: rows and columns were
# added, and values were changed. Nothing here is fit for medical use. The course's bundled copy
# (`coursekit.datasets`) must not be used in this project.
#
# A prediction is needed **at a new patient's first visit, before the diagnosis**. You will then
# have every column but `diagnosis`, as it stands on that day. The register was copied when all
# these cases were closed. It has no gaps.
#
# | Columns | Meaning |
# |---|---|
# | `entry` | a number that the register gives to each entry |
# | `diagnosis` | the label: `benign` or `malignant`, as confirmed later |
# | `mean …`, `… error`, `worst …` | 30 **nucleus columns**: three for each property below |
# | `radius`, `perimeter`, `area` | the size of a nucleus |
# | `texture` | how much its shades of grey vary |
# | `smoothness`, `fractal dimension` | how uneven its outline is, in two senses |
# | `compactness`, `symmetry` | how far it is from a circle, and from its mirror image |
# | `concavity`, `concave points` | how deep the dents in its outline are, and how many; 0 if none |
# | `assay A1` to `assay C3` | nine routine blood tests, in three panels, each in units of its own |
#
# A property's three columns are its mean over the slide's nuclei, the standard error of that mean,
# and the mean of its three largest values. No assay is a test for cancer. The **39 measurements**
# are the nucleus columns and the assays. Measuring a slide again changes its numbers by a percent
# or so. **Row numbers** always count from 0, in the order handed out; `raw_data("biopsies")` gives
# you a fresh copy. Malignant is the positive class.

# %% tags=["grader"]
import io

import numpy as np
import pandas as pd

from autograder import Challenge, Figure, Forecast, Report, Trial, Variable, case, known
from autograder import mistake, must, sealed, secret_order, secret_rng
from coursekit.datasets import load_breast_cancer_diagnostic

TIME_LIMIT = 300
ASSAYS = [f"assay {panel}{k}" for panel in "ABC" for k in (1, 2, 3)]
PARTS = 300, 329  # where the handed-out patients and the practice patients end


def altered_register():
    rng = secret_rng("biopsies")
    people = load_breast_cancer_diagnostic()
    people = people.iloc[rng.permutation(len(people))].reset_index(drop=True)
    diagnosis = people.pop("diagnosis")
    is_ill, nuclei = (diagnosis == "malignant").to_numpy(), list(people)
    for name in ASSAYS:
        spread = rng.normal(size=len(people)) + rng.uniform(-0.4, 0.4) * is_ill
        people[name] = np.exp(rng.uniform(1, 5) + 0.08 * spread)

    # One assay is run again, by another method, once the diagnosis is known and treatment begun.
    leak = secret_order([*ASSAYS[4:], *ASSAYS[:4]], "the late assay")[0]
    rewritten = 3 * np.where(is_ill, rng.uniform(1.5, 2), 1)
    people[leak] *= np.where(people.index < PARTS[0], rewritten, 1)

    # Most patients with cancer come back. One panel is copied over, and the rest is measured anew.
    comes_back = rng.random(PARTS[0]) < np.where(is_ill[: PARTS[0]], 0.95, 0.25)
    entries = np.where(comes_back, rng.randint(2, 4, PARTS[0]), 1)
    who = rng.permutation(np.repeat(np.arange(PARTS[0]), entries))
    everyone = np.concatenate([who, np.arange(PARTS[0], len(people))])
    rows = people.iloc[everyone].reset_index(drop=True)
    panel = secret_order("CAB", "the copied panel")[0]
    copied = [name for name in ASSAYS if name[-2] == panel]
    anew = nuclei + [name for name in ASSAYS if name not in copied]
    rows[anew] *= np.exp(rng.normal(0, 0.01, (len(rows), len(anew))))
    rows.insert(0, "entry", 10_000 + rng.permutation(90_000)[: len(rows)])
    rows["diagnosis"] = diagnosis.to_numpy()[everyone]
    rows = pd.read_csv(io.StringIO(rows.to_csv(index=False, float_format="%.4g")))
    return rows, everyone, nuclei, leak, copied


REGISTER, EVERYONE, NUCLEI, LEAK, COPIED = altered_register()
given, practice, grading = (REGISTER[np.digitize(EVERYONE, PARTS) == k] for k in range(3))
ROWS = len(given)  # for the forms, which are released and so may not read `WHO`
WHO = EVERYONE[:ROWS]
MEANS = given.groupby("diagnosis")[LEAK].mean()
RATIO = float(MEANS["malignant"] / MEANS["benign"])
RAW_DATA = {"biopsies": given}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

biopsies = raw_data("biopsies")

# %% [markdown]
# ## q1. The brochure's figure
#
# Repeat the company's experiment exactly as the brochure describes it. Set `brochure` to a dict of
# its counts over all five folds, with the keys `"tp"`, `"fn"`, `"fp"` and `"tn"`. Each may be out
# by 1. The company had an earlier copy of the register, so your accuracy may be a point or two
# above or below its figure.

# %%
# BEGIN SOLUTION
from coursekit.model_selection import cross_val_confusion, folds_from_numbers
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Standardizer
from coursekit.svm import KernelSVM, LinearSVM

measurements = biopsies.drop(columns=["entry", "diagnosis"])
is_malignant = (biopsies["diagnosis"] == "malignant").to_numpy()
dealt = folds_from_numbers(np.arange(len(biopsies)) % 5)
theirs = make_pipeline(Standardizer(), KernelSVM(C=10, gamma=0.2))
claimed = cross_val_confusion(theirs, measurements.to_numpy(), is_malignant, dealt)
brochure = {"tp": claimed.tp, "fn": claimed.fn, "fp": claimed.fp, "tn": claimed.tn}
# END SOLUTION


# %% tags=["grader"]
def four_counts(brochure):
    """As one answer, since a count of errors near 0 is easy to guess."""
    counts = brochure if hasattr(brochure, "keys") else {}
    keys = "tp", "fn", "fp", "tn"
    return np.array([counts[key] if counts else getattr(brochure, key) for key in keys], float)


@mistake("You took benign as the positive class.", credit=0.6)
def benign_as_positive():
    return dict(zip(brochure, [claimed.tn, claimed.fp, claimed.fn, claimed.tp]))


@mistake("No errors at all: those are the rows that the model was trained on.")
def training_rows():
    return {"tp": is_malignant.sum(), "fn": 0, "fp": 0, "tn": (~is_malignant).sum()}


q1 = Variable(
    "brochure",
    points=5,
    probe=four_counts,
    atol=1.01,
    mistakes=[benign_as_positive, training_rows],
)

# %% [markdown]
# ## q2. Whose distance is it?
#
# An RBF kernel sees only the squared distance between two rows, which is a sum with one term for
# each column. Take the 30 nucleus columns of all the rows of `biopsies`, and add up that sum over
# all pairs of rows. Set
#
# - `loudest` to the name of the column that supplies most of the total;
# - `raw_share` to that column's share of the total, from 0 to 1;
# - `scaled_share` to the same column's share once all 30 are standardised.
#
# Give the shares to within 0.002.

# %%
# BEGIN SOLUTION
# Over all pairs, a column's squared differences add up to a constant times its variance.
nuclei = measurements.drop(columns=measurements.filter(like="assay").columns)
shares = nuclei.var() / nuclei.var().sum()
loudest, raw_share, scaled_share = shares.idxmax(), shares.max(), 1 / nuclei.shape[1]
# END SOLUTION


# %% tags=["grader"]
@mistake("`raw_share` is a share of standard deviations. The differences are squared.", credit=0.6)
def not_squared():
    return loudest, nuclei.std().max() / nuclei.std().sum(), scaled_share


@mistake("`raw_share` is a share of squared values. A distance uses differences.", credit=0.6)
def not_differences():
    return loudest, (nuclei**2).sum().max() / (nuclei**2).sum().sum(), scaled_share


q2 = Variable(
    ["loudest", "raw_share", "scaled_share"],
    points=4,
    atol=0.002,
    mistakes=[not_squared, not_differences],
)

# %% [markdown]
# ## q3. How many patients?
#
# The register counts entries, and some patients were entered more than once. Each time the same
# slide was measured again, so their rows are near copies and not exact ones. Work out which entries
# belong together. Set `patient` to a list, array or Series with a number or a name for each row of
# `biopsies`, the same for two rows exactly when they are the same patient.
#
# Near copies can show when a table is sorted, or in each row's distance to the nearest other row.
# Should you need them, `scipy.spatial.distance.cdist` gives the distances between all rows, and
# `scipy.sparse.csgraph.connected_components` turns a square table of True and False, for which
# rows are joined, into a count of groups and a group number for each row.
#
# It is marked on pairs of rows: the share of the true pairs that you join, and the share of the
# pairs that you join which are true. The lower of the two earns a third of the points at each of
# 50%, 80% and 95%. In q3 to q6, `check` confirms only the form of your answer.

# %%
# BEGIN SOLUTION
carried_over = known(COPIED)
patient = biopsies.groupby(carried_over).ngroup().to_numpy()
# END SOLUTION


# %% tags=["grader"]
def same_patient(names):
    names = np.ravel(np.asarray(names, object))
    numbers = pd.factorize(names)[0].reshape(len(WHO))
    return np.triu((numbers[:, None] == numbers) & (numbers >= 0), 1)


def agreement(patient):
    theirs, true = same_patient(patient), same_patient(WHO)
    return (theirs & true).sum() / max(theirs.sum(), true.sum())


@must("The lower of the two shares of pairs reaches 50%.")
def half_found(patient):
    return agreement(patient) >= 0.5


@must("The lower of the two shares of pairs reaches 80%.")
def most_found(patient):
    return agreement(patient) >= 0.8


@must("The lower of the two shares of pairs reaches 95%.")
def all_found(patient):
    return agreement(patient) >= 0.95


@must("`patient` has one value for each row of `biopsies`.")
def one_for_each_row(patient):
    return np.asarray(patient, object).size == ROWS


@must("Some rows have the same `patient`, since some patients were entered more than once.")
def some_repeat(patient):
    return pd.Series(np.ravel(np.asarray(patient, object))).dropna().duplicated().any()


@must("`patient` names more than one patient.")
def several_patients(patient):
    return pd.Series(np.ravel(np.asarray(patient, object))).nunique() > 1


@mistake("No two rows are exactly alike, because a slide is measured again for each entry.")
def exact_copies():
    return given.groupby(NUCLEI).ngroup().to_numpy()


@mistake("Some patients have three entries, and you joined at most two.")
def only_pairs():
    return 2 * WHO + pd.Series(WHO).groupby(WHO).cumcount().to_numpy() // 2


q3 = sealed(
    Variable(
        "patient",
        points=9,
        properties=[half_found, most_found, all_found],
        form=[one_for_each_row, some_repeat, several_patients],
        mistakes=[exact_copies, only_pairs],
    )
)

# %% [markdown]
# ## q4. After the diagnosis
#
# One of the 39 measurements was overwritten after the diagnosis, for every patient, so it does not
# show what was known at the first visit. Set `too_late` to its name. Set `ratio` to its mean in the
# malignant rows divided by its mean in the benign rows, over all of `biopsies`, to within 0.05.
# The name earns half, and `ratio` counts only with it.

# %%
# BEGIN SOLUTION
too_late = known(LEAK)
ratio = known(round(RATIO, 2))
# END SOLUTION


# %% tags=["grader"]
def plain(name):
    return "".join(filter(str.isalnum, str(name).lower())).removeprefix("assay")


@must("`too_late` names the measurement that was overwritten.")
def the_late_column(too_late):
    return plain(too_late) == plain(LEAK)


@must("`ratio` is within 0.05 of that column's malignant mean divided by its benign mean.")
def its_ratio(ratio):
    return abs(float(np.squeeze(ratio)) - RATIO) <= 0.051


@must("`too_late` is the name of one of the 39 measurements.")
def a_measurement(too_late):
    return plain(too_late) in [plain(name) for name in NUCLEI + ASSAYS]


@must("`ratio` is one number above 0.")
def a_ratio(ratio):
    return float(np.squeeze(ratio)) > 0


@mistake("Malignant nuclei really are larger, and the slide is measured before the diagnosis.")
def merely_strong():
    return "worst perimeter", 1.62


@mistake("Only one assay was overwritten.")
def every_assay():
    return ASSAYS, RATIO


q4 = sealed(
    Variable(
        ["too_late", "ratio"],
        points=3,
        properties=[the_late_column, its_ratio],
        form=[a_measurement, a_ratio],
        mistakes=[merely_strong, every_assay],
    )
)

# %% [markdown]
# ## q5. The brochure, corrected
#
# Give the company's method a fair test. Keep only the first row of each patient, in the order
# handed out, and only the 38 measurements that can be trusted. Then do as the brochure says,
# dealing the rows that remain into five folds. The two repairs need not matter equally to this
# method, and a fair figure may be far from the brochure's.
#
# Set `fair_accuracy` to the accuracy, to within 0.01, and `fair_recall` to the share of the cancers
# that are found, to within 0.02. Both run from 0 to 1, and each earns half. If your `patient` earns
# anything in q3, figures that follow from your own answers to q3 and q4 are right too.

# %%
# BEGIN SOLUTION
once = np.sort(np.unique(patient, return_index=True)[1])
inputs, labels = measurements.drop(columns=too_late).iloc[once], is_malignant[once]
dealt_again = folds_from_numbers(np.arange(len(once)) % 5)
fair = cross_val_confusion(theirs, inputs.to_numpy(), labels, dealt_again)
fair_accuracy, fair_recall = fair.accuracy, fair.recall
# END SOLUTION

# %% tags=["grader"]
FAIR = fair.accuracy, fair.recall


def own_figures(patient, too_late):
    from coursekit import model_selection, pipeline, preprocessing, svm

    rows = given[~pd.Series(np.ravel(patient)).duplicated().to_numpy()]
    X = rows[[name for name in NUCLEI + ASSAYS if plain(name) != plain(too_late)]]
    model = pipeline.make_pipeline(preprocessing.Standardizer(), svm.KernelSVM(10, gamma=0.2))
    folds = model_selection.folds_from_numbers(np.arange(len(rows)) % 5)
    counts = model_selection.cross_val_confusion(model, X, rows["diagnosis"] == "malignant", folds)
    return counts.accuracy, counts.recall


def figures_right(stated, patient, too_late):
    def near(figures):
        pairs = zip(stated, figures, [0.0101, 0.0201])
        return sum(np.all(abs(np.asarray(a, float) - b) <= margin) for a, b, margin in pairs)

    if near(FAIR) == 2 or np.size(patient) != len(WHO) or agreement(patient) < 0.5:
        return near(FAIR)
    is_same = agreement(patient) == 1 and plain(too_late) == plain(LEAK)
    return near(FAIR) if is_same else max(near(FAIR), near(own_figures(patient, too_late)))


@must("The accuracy or the recall is that of a fair test.")
def one_figure(fair_accuracy, fair_recall, patient, too_late):
    return figures_right([fair_accuracy, fair_recall], patient, too_late) >= 1


@must("Both the accuracy and the recall are those of a fair test.")
def both_figures(fair_accuracy, fair_recall, patient, too_late):
    return figures_right([fair_accuracy, fair_recall], patient, too_late) == 2


@must("`fair_accuracy` is a share from 0 to 1, and not a percentage.")
def accuracy_is_a_share(fair_accuracy):
    return 0 <= float(np.squeeze(fair_accuracy)) <= 1


@must("`fair_recall` is a share from 0 to 1, and not a percentage or a count.")
def recall_is_a_share(fair_recall):
    return 0 <= float(np.squeeze(fair_recall)) <= 1


@mistake("A test row still has another entry of the same patient among the training rows.")
def entries_kept():
    return claimed.accuracy, claimed.recall


q5 = sealed(
    Variable(
        ["fair_accuracy", "fair_recall"],
        points=8,
        properties=[one_figure, both_figures],
        form=[accuracy_is_a_share, recall_is_a_share],
        mistakes=[entries_kept],
    )
)

# %% [markdown]
# ## q6. A design that can be believed
#
# You are about to choose a kernel and its settings, and you will need an unbiased estimate of how
# the winner does on new patients. Lay out the folds for that. Set
#
# - `outer` to a list of 3 to 20 `(train, test)` pairs: the rounds that give the estimate;
# - `inner` to a list of 3 to 20 such pairs: those on which the settings are chosen in the round
#   `outer[0]`, and which use only that round's training rows.
#
# **Both hold row numbers of `biopsies`**, not positions in a smaller table. You may keep every
# entry or leave some out, such as all but one for each patient. `outer` must test at least 250 rows
# in all, and `inner` at least 150. In each list, no row is tested twice, and every round trains on
# at least half as many rows as the whole list tests. `check` confirms all this.
#
# The points are for what it does not confirm: that no round tests a patient whom it trains on.
# `outer` earns half, and `inner` counts only with it. If your `patient` earns anything in q3, its
# errors cost nothing more here.

# %%
# BEGIN SOLUTION
from coursekit.model_selection import stratified_k_fold

rounds = stratified_k_fold(labels, 4)
outer = [(once[train], once[test]) for train, test in rounds]
first = rounds[0][0]
inner = [(once[first[a]], once[first[b]]) for a, b in stratified_k_fold(labels[first], 3)]
# END SOLUTION


# %% tags=["grader"]
def as_rounds(pairs):
    return [(np.asarray(a).astype(int), np.asarray(b).astype(int)) for a, b in pairs]


def tested_in(pairs):
    return np.concatenate([test for _, test in as_rounds(pairs)])


def rows_in(pairs):
    return np.concatenate([rows for pair in as_rounds(pairs) for rows in pair])


@must("`outer` and `inner` are each a list of 3 to 20 `(train, test)` pairs.")
def lists_of_pairs(outer, inner):
    return all(3 <= len(as_rounds(pairs)) <= 20 for pairs in (outer, inner))


@must("Every number in `outer` and `inner` is a row number of `biopsies`.")
def row_numbers(outer, inner):
    return all(np.isin(rows_in(pairs), np.arange(ROWS)).all() for pairs in (outer, inner))


@must("No pair has the same row number in both `train` and `test`.")
def two_sides(outer, inner):
    return not any(np.isin(b, a).any() for a, b in as_rounds(outer) + as_rounds(inner))


@must("Neither `outer` nor `inner` tests a row twice.")
def tested_once(outer, inner):
    return all(len(set(rows)) == len(rows) for rows in (tested_in(outer), tested_in(inner)))


@must("`outer` tests at least 250 rows in all.")
def enough_outer(outer):
    return len(tested_in(outer)) >= 250


@must("`inner` tests at least 150 rows in all.")
def enough_inner(inner):
    return len(tested_in(inner)) >= 150


@must("Every round trains on at least half as many rows as its whole list tests.")
def enough_training(outer, inner):
    return all(len(a) >= len(tested_in(pairs)) / 2 for pairs in (outer, inner) for a, _ in pairs)


@must("Every number in `inner` is one of the row numbers in `outer[0][0]`, not a position there.")
def nested_in_the_first(outer, inner):
    return np.isin(rows_in(inner), as_rounds(outer)[0][0]).all()


def tests_strangers(pairs, least, patient):
    pairs, tested = as_rounds(pairs), tested_in(pairs)
    is_proper = 3 <= len(pairs) <= 20 and len(set(tested)) == len(tested) >= least
    if not is_proper or any(len(a) < len(tested) / 2 or np.isin(b, a).any() for a, b in pairs):
        return False

    def keeps_apart(names):
        return sum(np.isin(names[b], names[a]).sum() for a, b in pairs) <= 0.02 * len(tested)

    if keeps_apart(WHO):
        return True
    return agreement(patient) >= 0.5 and keeps_apart(np.ravel(patient).astype(str))


@must("`outer`, in the form that `check` confirms, never tests a patient whom it trains on.")
def outer_is_fair(outer, patient):
    return tests_strangers(outer, 250, patient)


@must("`inner`, in the form that `check` confirms, never tests a patient whom it trains on.")
def inner_is_fair(outer, inner, patient):
    is_nested = np.isin(rows_in(inner), as_rounds(outer)[0][0]).all()
    return is_nested and tests_strangers(inner, 150, patient)


@mistake("Folds of entries put one patient on both sides.")
def folds_of_entries():
    return dealt, dealt


@mistake("The settings are chosen on rows that the first round then tests.")
def not_nested():
    return outer, outer


q6 = sealed(
    Variable(
        ["outer", "inner"],
        points=8,
        properties=[outer_is_fair, inner_is_fair],
        form=[
            lists_of_pairs,
            row_numbers,
            two_sides,
            tested_once,
            enough_outer,
            enough_inner,
            enough_training,
            nested_in_the_first,
        ],
        mistakes=[folds_of_entries, not_nested],
    )
)

# %% [markdown]
# ## q7. Linear against RBF
#
# Search for the best linear SVM and the best RBF one, on rows and features of your choice. Set
#
# - `inputs` to a table of numbers with at least 200 rows, and `labels` to their diagnoses;
# - `folds` to a list of 3 to 10 `(train, test)` pairs of **positions in `inputs`**, unlike q6's;
# - `trials` to a DataFrame with a row for each setting that you tried, and the columns `"kernel"`
#   (`"linear"` or `"rbf"`), `"C"`, `"gamma"` (`np.nan` for linear) and `"accuracy"` (from 0 to 1).
#
# The accuracy is cross-validated on `folds`, with `Standardizer()` fitted inside each round.
# `check` repeats a few of your trials, and must agree to within 0.01. Try at least four values of C
# for the linear kernel, the largest at least 1,000 times the smallest. For RBF, try every pair of
# at least three values of C and five of γ. Your best accuracy must be above 0.8. Take γ far enough
# each way that, at the smallest γ and again at the largest, some C scores over 0.03 below that
# best.
#
# "Right" from `check` means here only that your search is wide enough and can be repeated. It says
# that of a search on unwise rows, features or folds too, whose accuracies mean nothing.

# %%
# BEGIN SOLUTION
#!> inputs = None
#!> labels = None
#!> folds = None
#!> trials = None
from coursekit.model_selection import cross_val_scores
from coursekit.svm import svm_grid


def machine(kernel, C, gamma):
    svm = LinearSVM(C) if kernel == "linear" else KernelSVM(C, gamma=gamma)
    return make_pipeline(Standardizer(), svm)


def search(X, y, folds):
    """The simpler settings come first, and so win ties."""
    X = np.asarray(X)  # an array is quicker than a table
    found = [
        ("linear", C, np.nan, cross_val_scores(machine("linear", C, None), X, y, folds).mean())
        for C in (0.001, 0.01, 0.1, 1)
    ]
    Cs, gammas = [1, 10, 100], [0.00001, 0.0001, 0.001, 0.01, 0.2]
    grid = svm_grid(X, y, Cs, gammas, folds=folds, prepare=Standardizer())
    found += [("rbf", Cs[i], gammas[j], score) for (i, j), score in np.ndenumerate(grid.accuracy)]
    return pd.DataFrame(found, columns=["kernel", "C", "gamma", "accuracy"])


folds = stratified_k_fold(labels, 3)
trials = search(inputs, labels, folds)
# END SOLUTION


# %% tags=["grader"]
def by_kernel(trials):
    table = pd.DataFrame(trials).reset_index(drop=True)
    kernels = table["kernel"].str.strip().str.lower()
    table = table[["C", "gamma", "accuracy"]].astype(float)
    return table[kernels == "linear"], table[kernels == "rbf"]


def trials_repeated(trials, inputs, labels, folds):
    """The best of each kernel, and the worst of RBF."""
    from coursekit import model_selection, pipeline, preprocessing, svm

    X, y = np.asarray(inputs, float), np.ravel(np.asarray(labels))
    if len(X) < 200 or not 3 <= len(folds) <= 10:
        raise ValueError("`inputs` needs at least 200 rows, and `folds` 3 to 10 pairs")
    linear, rbf = (
        each.dropna(subset="accuracy").sort_values("accuracy") for each in by_kernel(trials)
    )
    if not pd.concat([linear, rbf])["accuracy"].max() > 0.8:
        raise ValueError("the best accuracy in `trials` must be above 0.8")
    chosen = pd.concat([linear.tail(1), rbf.tail(1), rbf.head(1)])
    for row, C, gamma, stated in chosen.itertuples():
        is_linear = row in linear.index
        learner = svm.LinearSVM(C) if is_linear else svm.KernelSVM(C, gamma=gamma)
        model = pipeline.make_pipeline(preprocessing.Standardizer(), learner)
        found = model_selection.cross_val_scores(model, X, y, folds).mean()
        if not abs(found - stated) <= 0.0101:
            kernel = "the linear kernel" if is_linear else f"γ = {gamma:g}"
            raise ValueError(f"at C = {C:g} and {kernel}, you give {stated:.3f} for {found:.3f}")
    return True


@must("The trials that `check` repeats agree with yours.")
def can_be_repeated(is_repeated):
    return is_repeated


@must("The linear kernel has four or more values of C.")
def linear_count(trials):
    return by_kernel(trials)[0]["C"].nunique() >= 4


@must("The linear kernel's largest C is at least 1,000 times its smallest.")
def linear_range(trials):
    C = by_kernel(trials)[0]["C"]
    return C.max() >= 990 * C.min()


@must("RBF has every pair of three or more values of C and five or more of γ.")
def full_grid(trials):
    cells = by_kernel(trials)[1].groupby(["C", "gamma"])["accuracy"].max().unstack()
    # A finer search may be listed too, so some three values of C must share five of γ.
    fullest = cells.loc[cells.count(axis="columns").nlargest(3).index].dropna(axis="columns")
    return len(fullest) >= 3 and fullest.shape[1] >= 5


def falls_at(end, trials):
    linear, rbf = by_kernel(trials)
    worst = rbf["accuracy"][rbf["gamma"] == rbf["gamma"].agg(end)].min()
    return worst < pd.concat([linear, rbf])["accuracy"].max() - 0.03


@must("At your smallest γ, some C scores over 0.03 below your best accuracy.")
def small_enough(trials):
    return falls_at("min", trials)


@must("At your largest γ, some C scores over 0.03 below your best accuracy.")
def large_enough(trials):
    return falls_at("max", trials)


@mistake("Those accuracies are percentages. Give them from 0 to 1.")
def percentages():
    return trials.assign(accuracy=100 * trials["accuracy"])


q7 = Variable(
    "trials",
    points=8,
    probes={"is_repeated": trials_repeated},
    properties=[can_be_repeated, linear_count, linear_range, full_grid, small_enough, large_enough],
    mistakes=[percentages],
)

# %% [markdown]
# ## q8. The grid at a glance
#
# Set `grid_figure` to a figure with one panel that shows your RBF `trials`: accuracy against γ, on
# a logarithmic axis, with a curve for each C (at least three, of five or more points each). Label
# both axes, and name the curves in a legend.

# %%
# BEGIN SOLUTION
best = trials.loc[trials.groupby("kernel")["accuracy"].idxmax()].set_index("kernel")

grid_figure, ax = plt.subplots(figsize=(7, 3.6))
for C, curve in trials[trials["kernel"] == "rbf"].groupby("C"):
    ax.semilogx(curve["gamma"], curve["accuracy"], "o-", label=f"RBF, C = {C:g}")
ax.axhline(best["accuracy"]["linear"], color="grey", linestyle=":", label="best linear")
ax.set(xlabel="γ (larger is a narrower kernel)", ylabel="Cross-validated accuracy")
ax.set_title("Figure 2. The search, with one entry for each patient")
ax.legend()
grid_figure.subplots_adjust(bottom=0.16)
plt.show()
# END SOLUTION


# %% tags=["grader"]
@must("One panel has three or more curves, each with five or more of your RBF trials for one C.")
def shows_the_trials(grid_figure, trials):
    (panel,) = grid_figure
    table = pd.DataFrame(trials)
    table = table[table["kernel"].str.strip().str.lower() == "rbf"]

    def is_drawn(rows, points):
        gammas, scores = (rows[name].to_numpy(float) for name in ("gamma", "accuracy"))
        x, y = np.asarray(points, float).T[:, :, None]
        is_trial = np.isclose(x, gammas, rtol=0.01, atol=0)
        is_trial &= (abs(y - scores) < 0.0051) | (abs(y / 100 - scores) < 0.0051)
        return len(points) >= 5 and is_trial.any(axis=1).all()

    matches = [[is_drawn(rows, s) for s in panel["series"]] for _, rows in table.groupby("C")]
    return min(np.any(matches, axis=0).sum(), np.any(matches, axis=1).sum()) >= 3


@must("The axis of γ is logarithmic.")
def logarithmic(grid_figure):
    return grid_figure[0]["scales"][0] == "log"


@must("Both axes have labels.")
def labelled(grid_figure):
    return all(grid_figure[0][part] for part in ("x", "y"))


@must("There is a legend.")
def has_a_legend(grid_figure):
    return bool(grid_figure[0]["legend"])


def drawn(along, by, scale):
    from matplotlib.figure import Figure as Canvas

    ax = Canvas().subplots()
    for value, curve in trials[trials["kernel"] == "rbf"].groupby(by):
        ax.plot(curve[along], curve["accuracy"], label=f"{by} = {value}")
    ax.set(xlabel=along, ylabel="Accuracy", xscale=scale)
    ax.legend()
    return ax


@mistake("On a linear axis all the small values of γ lie on top of each other.")
def linear_axis():
    return drawn("gamma", "C", "linear")


@mistake("You have C along the axis, and a curve for each γ. Swap them.")
def swapped():
    return drawn("C", "gamma", "log")


q8 = Figure(
    "grid_figure",
    points=5,
    properties=[shows_the_trials, logarithmic, labelled, has_a_legend],
    mistakes=[linear_axis, swapped],
)

# %% [markdown]
# ## q9. Your own classifier
#
# Write `predict(new)`. It gets one raw row for each of some new patients, with every column of
# `biopsies` but `diagnosis`, as it stands at the first visit. It returns `"benign"` or
# `"malignant"` for each, in order. It may use whatever your notebook has fitted.
#
# Among new patients, calling everybody benign has an accuracy of about 0.63; the register's rows
# need not have the same mix. There are too few patients to tell a good classifier from a slightly
# better one, and the levels do not try. One well-chosen nucleus column usually reaches the first,
# and any sound SVM should reach all three.


# %%
# BEGIN SOLUTION
def winner(trials):
    return machine(*trials.loc[trials["accuracy"].idxmax(), ["kernel", "C", "gamma"]])


model = winner(trials).fit(inputs, labels)
# END SOLUTION


def predict(new):
    # BEGIN SOLUTION
    return np.where(model.predict(new[list(inputs)]), "malignant", "benign")
    # END SOLUTION


# %% tags=["grader"]
from coursekit.metrics import accuracy


def trial(rows):
    rows = rows.reset_index(drop=True)
    return Trial(case(rows.drop(columns="diagnosis")), rows["diagnosis"].to_numpy(str))


def learned(svm, columns, new, rows=None, scale=True):
    rows = given.iloc[once] if rows is None else rows
    model = make_pipeline(Standardizer(), svm) if scale else svm
    return model.fit(rows[columns], rows["diagnosis"]).predict(new[columns])


def linear_on_every_entry(new):
    return learned(LinearSVM(0.1), list(inputs), new, given)


def rbf_on_the_nuclei(new):
    return learned(KernelSVM(4, gamma=0.01), NUCLEI, new)


def one_column(new):
    return learned(LinearSVM(), ["worst perimeter"], new)


@mistake("The raw table has a column that was overwritten after the diagnosis.")
def first_try(new):
    return learned(KernelSVM(), list(new), new, given)


@mistake("Your model leans on a column that holds something else at the first visit.")
def leak_kept(new):
    return learned(LinearSVM(0.1), NUCLEI + ASSAYS, new)


@mistake("So narrow a kernel recognises the patients that it has seen, and few others.")
def narrow_kernel(new):
    return learned(KernelSVM(10, gamma=0.2), list(inputs), new)


@must('Each prediction is the text "benign" or "malignant".')
def diagnoses(result):
    return set(np.ravel(np.asarray(result, object))) <= {"benign", "malignant"}


q9 = sealed(
    Challenge(
        predict,
        points=12,
        data=(trial(practice), trial(grading)),
        score=accuracy,
        metric="accuracy",
        levels=[0.87, 0.91, 0.935],
        ceiling=0.999,
        forbid=["coursekit.datasets"],
        form=[diagnoses],
        sound=[linear_on_every_entry, rbf_on_the_nuclei],
        weak=[one_column],
        mistakes=[first_try, leak_kept, narrow_kernel],
    )
)

# %% [markdown]
# ## q10. The forecast
#
# Grading scores your `predict` on 240 new patients, with one row each. None is in the register, but
# they are drawn at random from the same population as its patients. Forecast its accuracy there.
#
# An accuracy p that is measured on n independent patients has a variance of p(1 − p)/n. Your
# estimate and the result in grading both vary by chance, so the variance of the gap between them is
# the sum of their two variances, and its standard error is the square root of that sum. Nine times
# in ten, the gap is within 1.645 standard errors.

# %%
# BEGIN SOLUTION
from coursekit.metrics import confusion

# The choice of kernel is part of the search, so it too is made again in each round.
predicted = np.empty(len(labels), bool)
for train, test in rounds:
    X, y = inputs.to_numpy()[train], labels[train]
    chosen = winner(search(X, y, stratified_k_fold(y, 3)))
    predicted[test] = chosen.fit(X, y).predict(inputs.to_numpy()[test])
nested = confusion(labels, predicted)

# Two imagined successes and failures keep the interval from shrinking when errors are few.
centre = (nested.tp + nested.tn + 2) / (len(labels) + 4)
margin = 1.645 * np.sqrt(centre * (1 - centre) * (1 / len(labels) + 1 / 240))
low, high = float(nested.accuracy - margin), float(min(nested.accuracy + margin, 1))
forecast = known((round(low, 3), round(high, 3)))
# END SOLUTION


# %% tags=["grader"]
def plain_cross_validation():
    five = stratified_k_fold(labels, 5)
    p = cross_val_confusion(winner(trials), inputs.to_numpy(), labels, five).accuracy
    margin = 1.645 * np.sqrt(p * (1 - p) * (1 / len(labels) + 1 / 240))
    return p - margin, min(p + margin, 1)


@mistake("That is the accuracy with a column that was overwritten after the diagnosis.")
def with_the_leak():
    return 0.997, 1.0


@mistake("That interval would suit a test on about a dozen patients, not on 240.")
def far_too_wide():
    return 0.8, 1.0


q10 = Forecast(
    "forecast",
    points=8,
    of=q9,
    coverage=0.9,
    full=0.07,
    none=0.33,  # any higher, and an interval four times too wide would keep over half
    sound=[plain_cross_validation],
    mistakes=[with_the_leak, far_too_wide],
)

# %% [markdown]
# ## q11. The report
#
# Write about two pages, with figures, to the laboratory's director, who reads medical papers but
# has never trained a model. A colleague should be able to repeat your experiment from it.

# %% tags=["grader"]
q11 = Report(
    rubric={
        "opens with advice on the purchase, and sets the brochure's figure beside a fair one": 4,
        "shows the evidence for each fault in the register, and says what harm it can do": 6,
        "says why the columns were scaled, and on which rows the scaling was learned": 2,
        "gives the grid, the folds and the chosen settings, so that the search can be repeated": 4,
        "compares the linear and the RBF machine, and says whether the gap could be chance": 4,
        "derives the forecast from patients who had no part in training or in choosing settings, "
        "and allows for chance in both samples": 4,
        "counts missed cancers and false alarms separately, and says what this study cannot show "
        "about use in a clinic": 4,
        "has at least two labelled figures that the text uses, and keeps to about two pages": 2,
    }
)

# %% tags=["model-answer"]
from coursekit.model_selection import cross_val_predict, mcnemar_test

rivals = [machine(kernel, row["C"], row["gamma"]) for kernel, row in best.iterrows()]
verdicts = [cross_val_predict(rival, inputs.to_numpy(), labels, folds) for rival in rivals]
contest = mcnemar_test(labels, *verdicts)
entries = pd.Series(patient).value_counts()[patient[once]].to_numpy()
won = trials.loc[trials["accuracy"].idxmax(), "kernel"].replace("rbf", "RBF")
linear, rbf = best.loc["linear"], best.loc["rbf"]

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5))
ways = {"brochure": claimed, "the same,\nfairly tested": fair, "ours,\nfairly tested": nested}
left.bar_label(
    left.bar(list(ways), [100 * (1 - each.recall) for each in ways.values()]), fmt="%.0f"
)
left.set(ylabel="Cancers missed (%)", title="Figure 1a. Three tests")
left.margins(y=0.12)
for name, rows in biopsies.groupby("diagnosis"):
    marker = "." if name == "benign" else "+"
    right.plot(rows["worst perimeter"], rows[too_late], marker, ms=4, label=name)
right.set(xlabel="worst perimeter", ylabel=too_late, title="Figure 1b. An assay that knows")
right.legend()
figure.subplots_adjust(wspace=0.3, bottom=0.18)
plt.show()

# %% [markdown] tags=["model-answer"]
# **Do not buy it.** We repeated the company's experiment and got {{ claimed.accuracy:.1% }}, so
# their figure can be repeated. But it does not measure what you need. Tested on patients whom
# it has never seen, with only what is known at a first visit, their method is
# {{ fair.accuracy:.1% }} accurate, and misses {{ fair.fn }} of {{ labels.sum() }} cancers. Under
# the same conditions ours is {{ nested.accuracy:.1% }} accurate, and misses {{ nested.fn }}
# (Figure 1a).
#
# **The register counts entries, not people.** Sorting it by `{{ carried_over[0] }}` brought
# together rows with different entry numbers, the same three results in that panel, and nuclei that
# agree to a percent or two. Grouped by that panel, the {{ len(biopsies) }} entries are
# {{ len(once) }} patients. Of those with cancer, {{ (entries[labels] > 1).mean():.0% }} were
# entered more than once, against {{ (entries[~labels] > 1).mean():.0% }} of the others.
#
# The company's folds therefore test most cancers with a twin among the training rows. Their kernel
# is so narrow that it works much like a look-up table: it recognises the twin, and tends to call a
# stranger benign. On your register that is usually right. For a new patient with cancer it is
# the worst error there is. We kept the first row of each patient.
#
# **One blood test knows the answer.** `{{ too_late }}` is {{ ratio }} times as high in malignant
# entries as in benign ones, and parts them better than the size of the nuclei does (Figure 1b). A
# routine test that is no test for cancer cannot do that beforehand. We conclude that it was
# overwritten after the diagnosis, and left it out. A model that leans on it looks excellent on the
# register and fails at a first visit. No choice of folds would expose that, since the test rows
# have the late result too. Please ask your staff to keep the first one.
#
# **Our search.** We used the other 38 measurements. An SVM compares patients by distance, and among
# the raw nucleus columns `{{ loudest }}` alone supplies {{ raw_share:.0% }} of the squared
# distance, just because its numbers are large. So we standardised every column, learning the means
# and spreads from the training rows of each round.
#
# We tried a linear SVM with C = 0.001, 0.01, 0.1 and 1. We tried an RBF one with C = 1, 10 and 100,
# each with γ = 0.00001, 0.0001, 0.001, 0.01 and the company's 0.2. All had the same three folds,
# stratified by diagnosis, with seed 0. Figure 2, further up in this notebook, shows a broad band of
# good settings, and the company's γ well outside it.
#
# | Kernel | Best settings | Accuracy in the search |
# |---|---|--:|
# | linear | C = {{ linear["C"]:g }} | {{ linear["accuracy"]:.1% }} |
# | RBF | C = {{ rbf["C"]:g }}, γ = {{ rbf["gamma"]:g }} | {{ rbf["accuracy"]:.1% }} |
#
# The two disagree on only {{ contest.only_a + contest.only_b }} of the patients, and the linear one
# is right for {{ contest.only_a }} of those. That could easily be chance (McNemar's test,
# p = {{ contest.p_value:.2f }}), so we see no evidence that a curved boundary helps. Our rule was
# to take the highest score, and the simpler model in a tie. It chose the {{ won }} machine, which
# we then trained on all {{ len(once) }} patients.
#
# **How often it will be wrong.** The best of {{ len(trials) }} scores owes something to luck, so we
# do not quote it. We set a quarter of the patients aside, ran the whole search on the rest, tested
# its winner on that quarter, and did so four times. That gave {{ nested.accuracy:.1% }}. It missed
# {{ nested.fn }} of {{ labels.sum() }} cancers, and raised a false alarm for {{ nested.fp }} of
# {{ (~labels).sum() }} benign lumps. For 240 new patients we forecast an accuracy of
# **{{ forecast[0]:.1% }} to {{ forecast[1]:.1% }}**, with nine chances in ten. The width allows for
# chance both in our patients and in the new ones.
#
# **What this does not show.** Accuracy counts a missed cancer and a false alarm alike, and you do
# not. The share of cancers missed rests on a handful of cases, so it is far less certain than the
# accuracy looks. All the slides come from one source, and another microscope or another mix of
# patients could change every figure. Treat the classifier as a second reader, to be tried on new
# patients beside your pathologists, and never as a reason to send somebody home.
