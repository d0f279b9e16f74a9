# %% [markdown]
# # Project 7: A recommender for a film club
#
# *A teaching scenario.* The head of product at a small film club writes:
#
# > Next to every film we want to show the stars that this member would give it. A supplier offers
# > us a model that knows only which members are generous and which films are good. Would one that
# > learns taste be enough better to be worth building ourselves? I want to know how much better
# > before we launch, what it has learned about our films, and whether it could cope with the 100
# > million ratings of the chain that may buy us.
# >
# > Two things worry me. Members have complained that an app did not save the stars that they chose,
# > and nobody kept the details. And I hear that a distributor has paid for accounts to lift its
# > films.
#
# This project follows lesson 11, and draws on 3 and 6. It is about a week's work for two, and can
# be done alone. A pair hands in one notebook, with either id.
#
# The method must be your own code: **no answer may call `coursekit.recommenders` or
# `coursekit.decomposition`**. You may use the rest of `coursekit`, apart from its data sets, and
# numpy, pandas, scipy and matplotlib. No cell may take over five minutes, and nor may one call of
# your `predict` in q9.

# %% [markdown]
# ## The data
#
# `ratings` has about 52,000 rows from the club's log, one for each rating. Nobody rates a film
# twice. `films` is the catalogue, of about 1,000 films.
#
# | Table | Column | Meaning |
# |---|---|---|
# | `ratings` | `member` | the account's id, from 1. The order means nothing |
# | | `film` | the film's id, from 1. The order means nothing |
# | | `stars` | the rating as it was saved: 0.5 (worst) to 5 (best), in steps of 0.5 |
# | | `app` | which of the club's twelve apps sent it. Most members keep mainly to one |
# | | `week` | when it was sent: 1 to 104 |
# | `films` | `film` | the id, as above |
# | | `title` | with a leading article moved to the end, as in `Godfather, The` |
# | | `year` | of release |
# | | `genres` | one or more, with a vertical bar between them |
#
# A prediction is shown before the member rates the film, so at that moment only the member, the
# film and the log are known.
#
# The rows come from MovieLens (ml-latest-small, October 2016), by GroupLens at the University of
# Minnesota: F. M. Harper and J. A. Konstan, "The MovieLens Datasets: History and Context", 2015.
# They are for research use. Cite that paper, imply no endorsement by the University or GroupLens,
# make no commercial use without their permission, and pass the data on only under these same
# conditions.
#
# The data has been altered for teaching: rows and columns were left out, changed or added, so it
# says nothing about real people, apps or distributors. The course's bundled copy
# (`coursekit.datasets`) must not be used in this project.

# %% tags=["grader"]
import io

import numpy as np
import pandas as pd

from autograder import (
    Challenge,
    Figure,
    Forecast,
    Function,
    Report,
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
from coursekit.datasets import load_movielens_movies, load_movielens_ratings
from coursekit.recommenders import AdditiveModel

TIME_LIMIT = 300
APPS = [
    "android",
    "browser",
    "chromecast",
    "console",
    "desktop",
    "firestick",
    "iphone",
    "kiosk",
    "projector",
    "roku",
    "tablet",
    "television",
]
LIBRARY = ["coursekit.recommenders", "coursekit.decomposition"]
faulty = secret_order(APPS, "the faulty app")[0]


def build():
    rng = secret_rng("the club")
    real = load_movielens_ratings().iloc[:, :3].set_axis(["member", "film", "stars"], axis=1)
    seen = real.groupby("film")["stars"].agg(["size", "mean"])
    # Each edition has its own lesser films, so that two editions cannot be compared film by film.
    lesser = seen.loc[rng.permutation(seen.index[seen["size"].between(15, 34)])[:300]]
    lifted = lesser.index[lesser["mean"] < 3.2][: rng.randint(10, 15)]
    sunk = lesser.index[lesser["mean"] > 3.7][:12]
    real = real[real["film"].isin([*seen.index[seen["size"] >= 35], *lesser.index])]
    real = real.iloc[rng.permutation(len(real))]
    graded, tried, kept = real[:10_000], real[10_000:11_000], real[11_000:]

    fake, usual = [], kept[~kept["film"].isin([*lifted, *sunk])]
    for account in range(1000, 1000 + rng.randint(30, 41)):
        cover = usual.iloc[rng.choice(len(usual), rng.randint(15, 70))].drop_duplicates("film")
        fake.append(cover.assign(member=account))
        for targets, marks in ((lifted, [4.5, 5, 5]), (sunk, [0.5, 1, 1.5])):
            some = rng.permutation(targets)[: rng.randint(len(targets) - 4, len(targets))]
            fake.append(
                pd.DataFrame(
                    {"member": account, "film": some, "stars": rng.choice(marks, len(some))}
                )
            )
    fake = pd.concat(fake)

    # Apps are dealt in order of activity, so that the fault is of one size in every edition.
    busiest = kept.groupby("member").size().sort_values(ascending=False, kind="stable").index
    home = dict(zip(busiest, np.concatenate([rng.permutation(APPS) for _ in range(70)])))
    home |= {a: rng.choice([n for n in APPS if n != faulty]) for a in fake["member"].unique()}
    log = pd.concat([kept, fake], ignore_index=True)
    strays = rng.random(len(log)) < 0.1
    log["app"] = np.where(strays, rng.choice(APPS, len(log)), log["member"].map(home))
    log["week"] = rng.randint(1, 105, len(log))
    first = rng.randint(5, 38)
    weeks = first, first + rng.randint(56, 63)
    turned = (log["app"] == faulty) & log["week"].between(*weeks)
    log.loc[turned, "stars"] = 5.5 - log["stars"]

    numbers = {
        name: dict(zip(ids, (1 + rng.permutation(len(ids))).tolist()))
        for name in ("member", "film")
        for ids in [np.union1d(real[name], log[name])]
    }

    def renumbered(rows):
        rows = rows.assign(**{n: rows[n].map(numbers[n]) for n in numbers if n in rows})
        rows = rows.sort_values([n for n in numbers if n in rows])
        return pd.read_csv(io.StringIO(rows.to_csv(index=False)))

    catalogue = load_movielens_movies().rename(columns={"movieId": "film"})
    catalogue = catalogue[catalogue["film"].isin(list(numbers["film"]))]
    accounts = sorted(numbers["member"][a] for a in fake["member"].unique())
    tables = map(renumbered, (log, catalogue, kept, tried, graded))
    return *tables, weeks, accounts, sorted(numbers["film"][f] for f in lifted)


given, catalogue, genuine, practice, grading, spell, bought, pushed = build()
RAW_DATA = {"ratings": given, "films": catalogue}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

ratings = raw_data("ratings")
films = raw_data("films")

# %% [markdown]
# ## q1. The factorisation
#
# Write `factorise(rows, columns, stars, shape, rank, alpha, bias_alpha)`. The first three are
# arrays with an entry for each known rating: its member's row $i$ and its film's column $j$, both
# counted from 0, and its value $x_{ij}$. `shape` is (number of members, number of films). Return
# the arrays `(b, c, U, V)` that minimise
#
# $$\sum_{(i,j) \text{ known}} (x_{ij} - \mu - b_i - c_j - u_i \cdot v_j)^2
# + \alpha\,(\|U\|^2 + \|V\|^2) + \alpha_b\,(\|b\|^2 + \|c\|^2),$$
#
# where $\mu$ is the mean of `stars`, $\alpha_b$ is `bias_alpha`, and $\|\cdot\|^2$ is the sum of
# the squares of all the entries. `b` and `c` are vectors. `U` and `V` have a row for each member
# and each film, and `rank` columns. The rank may be 0, and both penalties are positive. A member or
# film without ratings gets zeros.
#
# The method and the start are yours, and a local minimum will do. You are close enough when:
#
# - your objective is below the least that biases alone can reach (at rank 0, below that of the mean
#   alone);
# - refitting all the members exactly, or all the films, would lower it by less than 2%.
#
# You will fit many models this week, so speed will repay you.

# %%
# BEGIN SOLUTION
from scipy import sparse


def solve_side(seen, centred, other, penalties):
    """Every row's ridge regression at once. Each result is a bias and then the factors."""
    Z = np.column_stack([np.ones(len(other)), other[:, 1:]])
    k = Z.shape[1]
    grams = (seen @ (Z[:, :, None] * Z[:, None, :]).reshape(-1, k * k)).reshape(-1, k, k)
    sums = centred @ Z - seen @ (other[:, :1] * Z)
    return np.linalg.solve(grams + np.diag(penalties), sums[:, :, None])[:, :, 0]


def als(rows, columns, stars, shape, rank, alpha, bias_alpha, sweeps):
    seen = sparse.csr_array((np.ones(len(stars)), (rows, columns)), shape)
    centred = sparse.csr_array((stars - np.mean(stars), (rows, columns)), shape)
    penalties = np.repeat([bias_alpha, alpha], [1, rank])
    Q = np.random.default_rng(0).normal(0, 0.1, (shape[1], 1 + rank))
    by_film = seen.T, centred.T
    for _ in range(sweeps):
        P = solve_side(seen, centred, Q, penalties)
        Q = solve_side(*by_film, P, penalties)
    return P[:, 0], Q[:, 0], P[:, 1:], Q[:, 1:]


# END SOLUTION


def factorise(rows, columns, stars, shape, rank, alpha, bias_alpha):
    # BEGIN SOLUTION
    return als(rows, columns, stars, shape, rank, alpha, bias_alpha, sweeps=15)
    # END SOLUTION


# %% tags=["grader"]
def objective(fit, rows, columns, stars, alpha, bias_alpha):
    b, c, U, V = fit
    errors = stars - stars.mean() - b[rows] - c[columns] - (U[rows] * V[columns]).sum(axis=1)
    return errors @ errors + alpha * (np.sum(U**2) + np.sum(V**2)) + bias_alpha * (b @ b + c @ c)


def arrays_in(fit):
    b, c, U, V = (np.asarray(part, dtype=float) for part in fit)
    return b.ravel(), c.ravel(), U, V


def is_settled(fit, rows, columns, stars, alpha, bias_alpha):
    b, c, U, V = fit
    best = np.zeros((len(b), 1 + U.shape[1]))
    for i in np.unique(rows):
        rated = columns[rows == i]
        Z = np.column_stack([np.ones(len(rated)), V[rated]])
        D = np.diag([bias_alpha] + [alpha] * U.shape[1])
        best[i] = np.linalg.solve(Z.T @ Z + D, Z.T @ (stars[rows == i] - stars.mean() - c[rated]))
    now, then = (
        objective(each, rows, columns, stars, alpha, bias_alpha)
        for each in (fit, (best[:, 0], c, best[:, 1:], V))
    )
    return then > 0.98 * now


# First, so that arrays of zeros in the right shapes earn nothing.
@must(
    "The result is a fit `(b, c, U, V)` with a lower objective than biases alone can reach (at "
    "rank 0, than the mean alone)."
)
def a_fit(fit, rows, columns, stars, shape, rank, alpha, bias_alpha):
    fit, (n, m), centred = arrays_in(fit), shape, stars - stars.mean()
    A = np.hstack([np.eye(n)[rows], np.eye(m)[columns]])
    biases = np.linalg.solve(A.T @ A + bias_alpha * np.eye(n + m), A.T @ centred)
    plain = centred @ (centred - A @ biases) if rank else centred @ centred
    b, c, U, V = fit
    # Factors that lie on their side are left to the next property, whose sentence says so.
    fit = b, c, U.T if U.shape == (rank, n) else U, V.T if V.shape == (rank, m) else V
    return objective(fit, rows, columns, stars, alpha, bias_alpha) < 0.999 * plain


@must("The shapes are (members,), (films,), (members, rank) and (films, rank).")
def shaped(fit, rows, columns, stars, shape, rank, alpha, bias_alpha):
    n, m = shape
    return [part.shape for part in arrays_in(fit)] == [(n,), (m,), (n, rank), (m, rank)]


@must("A member or film without ratings gets zeros.")
def unrated_are_zero(fit, rows, columns, stars, shape, rank, alpha, bias_alpha):
    b, c, U, V = arrays_in(fit)
    sides = (np.column_stack([b, U]), rows), (np.column_stack([c, V]), columns)
    return all(np.all(abs(np.delete(side, rated, axis=0)) < 1e-3) for side, rated in sides)


@must("Refitting the members would lower the objective by under 2%.")
def members_settled(fit, rows, columns, stars, shape, rank, alpha, bias_alpha):
    return is_settled(arrays_in(fit), rows, columns, stars, alpha, bias_alpha)


@must("Refitting the films would lower the objective by under 2%.")
def films_settled(fit, rows, columns, stars, shape, rank, alpha, bias_alpha):
    b, c, U, V = arrays_in(fit)
    return is_settled((c, b, V, U), columns, rows, stars, alpha, bias_alpha)


def small_club(rng, rank=None, unrated=0):
    n, m = int(rng.integers(20, 28)), int(rng.integers(14, 19))
    rows, columns = np.divmod(rng.permutation(n * m)[: n * m * 3 // 5], m)
    taste = rng.choice([-0.8, 0.8], (n, 2)) @ rng.choice([-0.9, 0.9], (2, m))
    table = 3 + rng.normal(0, 0.5, (n, 1)) + rng.normal(0, 0.5, m) + taste
    stars = np.clip(np.round(2 * table[rows, columns] + rng.normal(0, 0.5, len(rows))), 1, 10) / 2
    # Not rank 1, where a sound method may linger between the two tastes and then move on.
    rank = int(rng.integers(2, 5)) if rank is None else rank
    shape = n + 2 * unrated, m + 2 * unrated
    alpha, bias_alpha = int(rng.integers(2, 7)) / 2, float(rng.integers(6, 12))
    return case(rows + unrated, columns + unrated, stars, shape, rank, alpha, bias_alpha)


@mistake("One sweep is not enough: each half changes the problem that the other half solved.")
def one_sweep(rows, columns, stars, shape, rank, alpha, bias_alpha):
    return als(rows, columns, stars, shape, rank, alpha, bias_alpha, 1)


@mistake("The biases have a penalty of their own, `bias_alpha`.")
def one_penalty(rows, columns, stars, shape, rank, alpha, bias_alpha):
    return als(rows, columns, stars, shape, rank, alpha, alpha, 15)


@mistake("Every factor is 0. Factors that start at 0 stay there, so start from random numbers.")
def zero_start(rows, columns, stars, shape, rank, alpha, bias_alpha):
    b, c, _, _ = als(rows, columns, stars, shape, 0, alpha, bias_alpha, 15)
    return b, c, np.zeros((len(b), rank)), np.zeros((len(c), rank))


q1 = Function(
    factorise,
    points=8,
    visible=[small_club(np.random.default_rng(0), rank=2)],
    hidden={
        "rank 0": [small_club(np.random.default_rng(1), rank=0)],
        "members and films without ratings": [small_club(np.random.default_rng(2), 2, unrated=1)],
    },
    draw=small_club,
    properties=[a_fit, shaped, unrated_are_zero, members_settled, films_settled],
    mistakes=[one_sweep, one_penalty, zero_start],
    forbid=LIBRARY,
)

# %% [markdown]
# ## q2. Error by rank
#
# How much does taste add to the biases, and how many factors does it take? Hold some ratings out,
# and fit your `factorise` to the rest at several ranks. Set
#
# - `rank_train` and `rank_valid` to the two parts, as DataFrames like `ratings`. The first has at
#   least 25,000 rows, the second at least 2,000, and no rating is in both;
# - `rank_penalties` to the pair `(alpha, bias_alpha)` that you use at every rank;
# - `by_rank` to a DataFrame with one row for each of at least five ranks, among them 0 and one of
#   10 or more, and these columns:
#
# | Column | Holds |
# |---|---|
# | `k` | the rank |
# | `train_rmse` | the RMSE, in stars, on `rank_train` |
# | `valid_rmse`, `valid_mae` | the RMSE and the mean absolute error on `rank_valid` |
#
# Choose the penalties so that some rank beats rank 0 by at least 0.003 in `valid_rmse`. `check`
# runs your `factorise` again, and must get your errors to within 0.01 at rank 0. At your best rank
# it allows 0.03, since another start can lead to another minimum. You may keep predictions between
# 0.5 and 5, or not.
#
# For q2 to q5, `ratings` as it came will do. You will look for its faults in q6 to q8, and need not
# come back: these four questions earn the same points with or without them.

# %%
# BEGIN SOLUTION
from coursekit.metrics import mae, rmse
from coursekit.model_selection import holdout_split

SHAPE = 720, 1030  # room for every id, so that an id is its own row or column


def fit(log, rank=10, alpha=12, sweeps=8):
    members, shown, stars = (log[name].to_numpy() for name in ("member", "film", "stars"))
    return stars.mean(), *als(members, shown, stars, SHAPE, rank, alpha, 5, sweeps)


def estimate(model, pairs):
    mu, b, c, U, V = model
    i, j = pairs["member"].to_numpy(), pairs["film"].to_numpy()
    return np.clip(mu + b[i] + c[j] + (U[i] * V[j]).sum(axis=1), 0.5, 5)


def errors_by_rank(train, valid, ranks=(0, 1, 2, 5, 10), sweeps=8):
    lines = []
    for k in ranks:
        model = fit(train, k, sweeps=sweeps)
        fitted, held_out = estimate(model, train), estimate(model, valid)
        errors = [measure(valid["stars"], held_out) for measure in (rmse, mae)]
        lines.append([k, rmse(train["stars"], fitted), *errors])
    return pd.DataFrame(lines, columns=["k", "train_rmse", "valid_rmse", "valid_mae"])


def split(log):
    return [log.iloc[rows] for rows in holdout_split(len(log), test_share=0.2)]


rank_train, rank_valid = split(ratings)
rank_penalties = 12, 5
by_rank = errors_by_rank(rank_train, rank_valid, sweeps=15)  # as many as `factorise` makes
#!> rank_train = None
#!> rank_valid = None
#!> rank_penalties = None
# END SOLUTION


# %% tags=["grader"]
def in_rank_order(by_rank):
    table = pd.DataFrame(by_rank)
    table = table if "k" in table else table.reset_index()
    return table[["k", "train_rmse", "valid_rmse", "valid_mae"]].astype(float).sort_values("k")


def refitted(by_rank, factorise, rank_train, rank_valid, rank_penalties):
    """At rank 0 and at the best rank, whether each of the three errors comes out as stated."""
    table, n = in_rank_order(by_rank), len(rank_train)
    both = pd.concat([rank_train, rank_valid])
    i, j = (pd.factorize(both[name], sort=True)[0] for name in ("member", "film"))
    stars, shape = both["stars"].to_numpy(float), (i.max() + 1, j.max() + 1)
    for k, *stated in table.to_numpy()[sorted({0, table["valid_rmse"].argmin()})]:
        fit = factorise(i[:n], j[:n], stars[:n], shape, int(k), *rank_penalties)
        b, c, U, V = arrays_in(fit)
        guess = stars[:n].mean() + b[i] + c[j] + (U[i] * V[j]).sum(axis=1)
        train, valid = np.split(np.clip(guess, 0.5, 5) - stars, [n])
        found = np.sqrt(np.mean(train**2)), np.sqrt(np.mean(valid**2)), np.mean(abs(valid))
        for name, ours, theirs in zip(table.columns[1:], found, stated):
            if not abs(ours - theirs) <= (0.03 if k else 0.01):
                raise ValueError(f"at rank {k:g}, you give a {name} of {theirs:.3f} for {ours:.3f}")
    return True


def parts_read(rank_train, rank_valid):
    """How many different ratings are in each part, and how many in both."""
    train, valid = (set(zip(rows["member"], rows["film"])) for rows in (rank_train, rank_valid))
    return len(train), len(valid), len(train & valid)


@must(
    "Fitted to `rank_train` with `rank_penalties`, your `factorise` gets the three errors that "
    "`by_rank` gives, at its lowest rank and at its best."
)
def can_be_repeated(is_repeated):
    return is_repeated


@must("`rank_train` has at least 25,000 ratings, and `rank_valid` at least 2,000.")
def enough_ratings(sizes):
    return sizes[0] >= 25_000 and sizes[1] >= 2000


@must("No rating is in both `rank_train` and `rank_valid`.")
def held_out(sizes):
    return sizes[2] == 0


@must("`by_rank` has one row for each of five or more ranks, which run from 0 to at least 10.")
def enough_ranks(by_rank):
    k = in_rank_order(by_rank)["k"]
    return k.is_unique and len(k) >= 5 and k.min() == 0 and k.max() >= 10


@must("Some rank beats rank 0 by 0.003 in `valid_rmse`. If none does, look at the penalty.")
def taste_helps(by_rank):
    valid = in_rank_order(by_rank)["valid_rmse"]
    return valid.min() <= valid.iloc[0] - 0.003


@mistake("Those are mean squared errors. Take their roots.")
def no_roots():
    return by_rank.assign(**by_rank[["train_rmse", "valid_rmse"]] ** 2)


q2 = Variable(
    "by_rank",
    points=4,
    probes={"is_repeated": refitted, "sizes": parts_read},
    properties=[can_be_repeated, enough_ratings, held_out, enough_ranks, taste_helps],
    mistakes=[no_roots],
)

# %% [markdown]
# ## q3. The picture of it
#
# Set `rank_figure` to a matplotlib figure with one panel, which shows the three errors of your
# `by_rank` against `k`, on linear axes. Give it a legend, and axis labels with the words "rank" and
# "error".

# %%
# BEGIN SOLUTION
NAMES = {
    "train_rmse": "Training RMSE",
    "valid_rmse": "Validation RMSE",
    "valid_mae": "Validation MAE",
}


def plot_errors(table):
    figure, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
    for column, name in NAMES.items():
        ax.plot(table["k"], table[column], "o-", label=name)
    ax.set(xlabel="Rank", ylabel="Error (stars)")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


rank_figure = plot_errors(by_rank)
# END SOLUTION


# %% tags=["grader"]
def three_curves(by_rank):
    table = in_rank_order(by_rank)
    return [(table["k"], table[column]) for column in table.columns[1:]]


q3 = Figure(
    "rank_figure",
    points=3,
    rule=three_curves,
    labels={"x": "rank", "y": "error|rmse|mae"},
    atol=0.0006,
)

# %% [markdown]
# ## q4. What the factors know
#
# Set `film_vectors` to a DataFrame of the films' factors $v_j$ from a model of yours, of rank 3 or
# more: the film's id as the index, and one column for each factor. You may leave out films with too
# few ratings to be placed, but keep the 200 most rated.
#
# Your model has seen no title, yet it must put films near their sequels, and `check` tests that.
# Take the distance between two films to be 1 minus the cosine of their vectors. Within a few
# well-known series, the mean distance must be under 65% of the mean over all your films.
#
# Set `like_godfather` to a list of the ids of the five other films in your `film_vectors` whose
# vectors have the largest cosine with that of `Godfather, The`, in any order.

# %%
# BEGIN SOLUTION
titles = films.set_index("film")["title"]
counts = ratings["film"].value_counts()
vectors = pd.DataFrame(fit(ratings)[4])
film_vectors = vectors.loc[counts.index[counts >= 50]]


def nearest(table, title, n=5):
    film = titles.index[titles == title][0]
    directions = table.div(np.linalg.norm(table, axis=1), axis=0)
    return (directions @ directions.loc[film]).drop(film).nlargest(n).index.tolist()


like_godfather = nearest(film_vectors, "Godfather, The")
# END SOLUTION


# %% tags=["grader"]
def ids_of(pattern):
    return catalogue.loc[catalogue["title"].str.match(pattern), "film"].tolist()


(GODFATHER,) = ids_of("Godfather, The")
SERIES = [
    ids_of("Godfather(, The|: Part II,)"),
    ids_of("Star Wars: Episode (IV|V|VI) "),
    ids_of("Lord of the Rings: "),
    ids_of("Kill Bill"),
    ids_of("Ace Ventura"),
]


def cosines_in(film_vectors):
    table = film_vectors.set_index("film") if "film" in film_vectors else film_vectors
    table = table.select_dtypes("number").astype(float)
    unit = table.to_numpy() / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-300)
    ids = table.index.astype(int)
    return pd.DataFrame(unit @ unit.T, ids, ids)


@must("Looked up by id in `film_vectors`, sequels are at under 65% of the mean distance.")
def sequels_are_near(film_vectors):
    cosines = cosines_in(film_vectors)
    pairs = [(a, b) for ids in SERIES for a in ids for b in ids if a < b]
    near = [cosines.loc[a, b] for a, b in pairs if a in cosines and b in cosines]
    return len(near) >= 4 and 1 - np.mean(near) < 0.65 * (1 - cosines.to_numpy().mean())


@must("`film_vectors` has at least 200 different rows of at least 3 factors.")
def large_enough(film_vectors):
    return len(film_vectors.drop_duplicates()) >= 200 and film_vectors.shape[1] >= 3


@must("`like_godfather` has the ids of the five other films with the largest cosines.")
def five_nearest(film_vectors, like_godfather):
    cosines = cosines_in(film_vectors)[GODFATHER].drop(GODFATHER)
    chosen = sorted({int(film) for film in like_godfather})
    return len(chosen) == 5 and cosines[chosen].min() >= cosines.nlargest(5).min() - 1e-3


@mistake("The index must hold the films' ids, and not their positions in your table.")
def positions_for_ids(film_vectors, like_godfather):
    return film_vectors.reset_index(drop=True), like_godfather


@mistake("A film is always nearest to itself. Leave it out.")
def with_itself(film_vectors, like_godfather):
    return film_vectors, [GODFATHER, *like_godfather[:4]]


q4 = Variable(
    ["film_vectors", "like_godfather"],
    points=4,
    properties=[sequels_are_near, large_enough, five_nearest],
    mistakes=[positions_for_ids, with_itself],
)

# %% [markdown]
# ## q5. A hundred million ratings
#
# Measure how the time that your method takes to fit grows with the data. Write `seconds_to_fit(n)`.
# It makes a set of about `n` ratings, to within a factor of 2, calls your `factorise` on them, and
# returns the seconds that the call took. How you make data of each size is yours to choose, and to
# defend in the report. `check` tries the function once, with a stand-in for `factorise`.
#
# With it, set `timings` to a DataFrame with the columns `n_ratings` and `seconds`, for at least
# four sizes, the largest at least eight times the smallest, and large enough for the times to
# differ.
#
# Set `seconds_at_scale` to your estimate of the seconds that one such fit would take on 100 million
# ratings, on the same machine, if memory were no limit. Speed earns no points. `check` extends your
# own `timings` to 100 million in three ways: in proportion from the largest size, along a straight
# line, and along a straight line on log-log axes. Your estimate must lie between a third of the
# lowest result and three times the highest. Grading runs your notebook on another machine, so
# compute the estimate from `timings`, and do not type it in.

# %%
# BEGIN SOLUTION
from time import process_time

part = ratings[ratings["film"] % 8 == 0]


def seconds_to_fit(n):
    """Copies of a part, with ids of their own, so that members and films grow with the ratings."""
    copies = max(1, round(n / len(part)))
    rows, columns = (part[name].factorize()[0] for name in ("member", "film"))
    height, width = rows.max() + 1, columns.max() + 1
    copy = np.repeat(np.arange(copies), len(part))
    rows, columns = np.tile(rows, copies) + height * copy, np.tile(columns, copies) + width * copy
    stars, started = np.tile(part["stars"], copies), process_time()
    factorise(rows, columns, stars, (height * copies, width * copies), 10, 12, 5)
    return process_time() - started


timings = pd.DataFrame({"n_ratings": len(part) * np.array([1, 2, 4, 8])})
timings["seconds"] = timings["n_ratings"].map(seconds_to_fit)
#!> def seconds_to_fit(n):
#!>     raise NotImplementedError
#!> timings = None
seconds_at_scale = 1e8 * timings["seconds"].iloc[-1] / timings["n_ratings"].iloc[-1]
# END SOLUTION


# %% tags=["grader"]
def sizes_and_times(timings):
    table = pd.DataFrame(timings)
    table = table if "n_ratings" in table else table.reset_index()
    times = table[["n_ratings", "seconds"]].astype(float).groupby("n_ratings")["seconds"].median()
    return times.index.to_numpy(), times.to_numpy()


def timer_tried(timings, seconds_to_fit, factorise):
    """With a `factorise` that only keeps busy, so that the machine's speed decides nothing."""
    import inspect
    from time import perf_counter, process_time

    sizes, notebook = [], inspect.unwrap(factorise).__globals__

    def stand_in(rows, columns, stars, shape, rank, *args, **kwargs):
        sizes.append(len(stars))
        until = process_time() + 0.05
        while process_time() < until:
            pass
        return tuple(np.zeros(size) for size in (*shape, (shape[0], rank), (shape[1], rank)))

    n = int(sizes_and_times(timings)[0][0])
    notebook["factorise"], started = stand_in, np.array([perf_counter(), process_time()])
    try:
        stated = float(seconds_to_fit(n))
    finally:
        notebook["factorise"] = factorise
    spent = max([perf_counter(), process_time()] - started)
    return {
        "is timed": bool(sizes) and 0.02 <= stated <= spent + 0.05,
        "has the size": bool(sizes) and n / 2 <= sizes[-1] <= 2 * n,
    }


@must("`seconds_to_fit` calls `factorise`, and returns the seconds that the call took.")
def times_a_fit(timer):
    return timer["is timed"]


@must("`seconds_to_fit(n)` gives `factorise` between n/2 and 2n ratings.")
def of_that_size(timer):
    return timer["has the size"]


@must("`timings` has `seconds` that vary over four or more values of `n_ratings`.")
def measurements(timings):
    n, seconds = sizes_and_times(timings)
    return len(n) >= 4 and seconds.min() >= 0 and np.ptp(seconds) > 0


@must("The largest `n_ratings` is at least eight times the smallest.")
def far_apart(timings):
    n, _ = sizes_and_times(timings)
    return n[-1] >= 7.9 * n[0]


@must("`seconds_at_scale` is within a factor of 3 of what your `timings` imply for 100 million.")
def follows_from_them(timings, seconds_at_scale):
    n, seconds = sizes_and_times(timings)
    n, seconds = n[seconds > 0], seconds[seconds > 0]  # a coarse clock may read 0
    line = np.polyval(np.polyfit(n, seconds, 1), 1e8)
    power = np.exp(np.polyval(np.polyfit(np.log(n), np.log(seconds), 1), np.log(1e8)))
    implied = [each for each in (1e8 * seconds[-1] / n[-1], line, power) if each > 0]
    return min(implied) / 3 <= float(np.squeeze(seconds_at_scale)) <= 3 * max(implied)


@mistake(
    "That grows with the square of the data. The cost follows the known ratings, not the table."
)
def squared():
    n = np.array([5_000, 10_000, 20_000, 40_000])  # real timings would change the key at each run
    return pd.DataFrame({"n_ratings": n, "seconds": n / 1e5}), 0.4 * (1e8 / n[-1]) ** 2


q5 = Variable(
    ["timings", "seconds_at_scale"],
    points=4,
    probes={"timer": timer_tried},
    properties=[times_a_fit, of_that_size, measurements, far_apart, follows_from_them],
    mistakes=[squared],
)

# %% [markdown]
# ## q6. The complaint
#
# For one unbroken run of weeks, one app saved every rating wrongly, always by the same rule. Set
# `faulty_app` to its name, and `faulty_weeks` to `(first, last)`, the first and the last week of
# the fault. Each may be out by one, and their order does not matter. The app alone earns a third of
# the points, and the weeks count only with it. Set both, even if the weeks are a guess. The rule
# is for you to work out too: it belongs in the report.

# %%
# BEGIN SOLUTION
faulty_app = known(faulty)
faulty_weeks = known(spell)
# END SOLUTION


# %% tags=["grader"]
@must("It is the app that saved ratings wrongly.")
def the_app(faulty_app):
    (name,) = np.ravel(faulty_app)
    return name.strip().lower() == faulty


def ends_in(weeks):
    weeks = sorted(map(float, weeks))
    return np.array([weeks[0], weeks[-1]])


@must("The first week is right, to within one.")
def the_first_week(faulty_weeks):
    return abs(ends_in(faulty_weeks)[0] - spell[0]) <= 1


@must("The last week is right, to within one.")
def the_last_week(faulty_weeks):
    return abs(ends_in(faulty_weeks)[1] - spell[1]) <= 1


@must("`faulty_app` is one of the names in the column `app`.")
def an_app(faulty_app):
    (name,) = np.ravel(faulty_app)
    return name.strip().lower() in APPS


@must("`faulty_weeks` is a first and a last week, from 1 to 104.")
def two_weeks(faulty_weeks):
    first, last = ends_in(faulty_weeks)
    return 1 <= first < last <= 104


@mistake("The app was right in some weeks, and its ratings from those are sound.")
def all_the_time():
    return faulty, (1, 104)


q6 = sealed(
    Variable(
        ["faulty_app", "faulty_weeks"],
        points=3,
        form=[an_app, two_weeks],
        properties=[the_app, the_first_week, the_last_week],
        mistakes=[all_the_time],
    )
)

# %% [markdown]
# ## q7. The paid accounts
#
# The rumour is true. Between 20 and 50 accounts act together: they lift the distributor's films,
# sink some rivals, and rate other films as anyone might, for cover. Real members have odd tastes
# too, but no group of them agrees like this.
#
# Set `paid_accounts` to a list of those accounts' ids, in any order. An error is an account that
# you miss or one that you accuse wrongly. Up to 3 errors earn all the points, and up to 12 earn
# half.

# %%
# BEGIN SOLUTION
paid_accounts = known(bought)
# END SOLUTION


# %% tags=["grader"]
def errors_in(answer, truth):
    return len({int(each) for each in answer} ^ set(truth))


@must("At most 12 accounts are missed or wrongly accused.")
def most_accounts(paid_accounts):
    return errors_in(paid_accounts, bought) <= 12


@must("At most 3 accounts are missed or wrongly accused.")
def the_accounts(paid_accounts):
    return errors_in(paid_accounts, bought) <= 3


MEMBER_IDS, FILM_IDS = sorted(set(given["member"].tolist())), catalogue["film"].tolist()


@must("Each item of `paid_accounts` is an id from the column `member`.")
def member_ids(paid_accounts):
    return {int(each) for each in paid_accounts} <= set(MEMBER_IDS)


@must("`paid_accounts` names 8 to 62 accounts: 20 to 50, give or take the 12 errors allowed.")
def a_possible_ring(paid_accounts):
    return 8 <= len({int(each) for each in paid_accounts}) <= 62


@mistake("Giving many top marks is common. The paid accounts give them to the same films.")
def most_generous():
    return (given["stars"] == 5).groupby(given["member"]).mean().nlargest(35).index.tolist()


q7 = sealed(
    Variable(
        "paid_accounts",
        points=10,
        form=[member_ids, a_possible_ring],
        properties=[most_accounts, the_accounts],
        mistakes=[most_generous],
    )
)

# %% [markdown]
# ## q8. The distributor's films
#
# Set `lifted_films` to a list of the ids of the films that those accounts were paid to lift, in any
# order. There are between 5 and 20. Leave out the rivals and the cover. Errors count as in q7: up
# to 1 earns all the points, and up to 4 earn half.

# %%
# BEGIN SOLUTION
lifted_films = known(pushed)
# END SOLUTION


# %% tags=["grader"]
@must("At most 4 films are missed or wrongly named.")
def most_films(lifted_films):
    return errors_in(lifted_films, pushed) <= 4


@must("At most 1 film is missed or wrongly named.")
def the_films(lifted_films):
    return errors_in(lifted_films, pushed) <= 1


@must("Each item of `lifted_films` is an id from the column `film`.")
def film_ids(lifted_films):
    return {int(each) for each in lifted_films} <= set(FILM_IDS)


@must("`lifted_films` names 1 to 24 films: 5 to 20, give or take the 4 errors allowed.")
def a_possible_list(lifted_films):
    return 1 <= len({int(each) for each in lifted_films}) <= 24


@mistake("Most of the best-rated films have earned their place. Look at who gave the stars.")
def best_rated():
    return given.groupby("film")["stars"].mean().nlargest(12).index.tolist()


q8 = sealed(
    Variable(
        "lifted_films",
        points=4,
        form=[film_ids, a_possible_list],
        properties=[most_films, the_films],
        mistakes=[best_rated],
    )
)

# %% [markdown]
# ## q9. The final model
#
# Write `predict(log, new)`. `log` is the table `ratings` exactly as it was handed out, and `new`
# has the columns `member` and `film`. Return the predicted stars for each row of `new`, in its
# order. **Fit the model inside the function**, from `log`. It may call your other functions, and
# use `films` and the settings and findings that your notebook holds. It may read `ratings` too, but
# has no need to: `log` has the same rows, free of any change that you have made. Any method that
# you have written yourself is allowed.
#
# Grading uses 10,000 ratings by genuine members, which were set aside at random before the log was
# handed out. Their stars are those that the members really chose. Rarely, a member or a film in
# `new` has no rating in `log`. The 1,000 practice rows below were set aside in the same way. They
# come without stars, so they show that your function runs, and cannot validate it. If your class
# has a practice leaderboard, its score comes from them, and earns no points.
#
# The score is the **gain** over the supplier's model on the same rows, in per cent:
#
# $$\text{gain} = 100\,\Big(1 - \frac{\text{your RMSE}}{\text{the supplier's RMSE}}\Big).$$
#
# The supplier's model is that of q1 with rank 0 and `bias_alpha=5`, with its predictions kept
# between 0.5 and 5. It was fitted to the log as it should have been: genuine members only, and the
# stars that they chose. So a gain of 0 is a tie with it, and a gain can be negative.
#
# The first level asks you to beat each film's mean rating, the second to come near the supplier,
# and the third to beat the supplier as a well-tuned model of taste does. The supplier had a
# sound log and you do not, so **the second and third levels depend on mending the log**.


# %%
# BEGIN SOLUTION
def in_fault(log):
    return (log["app"] == faulty_app) & log["week"].between(*faulty_weeks)


def mended(log):
    log = log.assign(stars=log["stars"].mask(in_fault(log), 5.5 - log["stars"]))
    return log[~log["member"].isin(paid_accounts)]


# END SOLUTION


def predict(log, new):
    # BEGIN SOLUTION
    return estimate(fit(mended(log)), new)
    # END SOLUTION


# %% tags=["grader"]
def gain(truth, predicted):
    predicted = np.asarray(predicted, dtype=float).reshape(len(truth))
    stars, supplier = truth["stars"].to_numpy(), truth["supplier"].to_numpy()
    return 100 * (1 - np.sqrt(np.mean((predicted - stars) ** 2) / np.mean((supplier - stars) ** 2)))


supplier = AdditiveModel(5).fit(genuine["member"], genuine["film"], genuine["stars"])


def trial(rows):
    theirs = np.clip(supplier.predict(rows["member"], rows["film"]), 0.5, 5).round(4)
    return Trial(case(given, rows[["member", "film"]]), rows[["stars"]].assign(supplier=theirs))


def faulty_rows_dropped(log, new):
    log = log[~in_fault(log) & ~log["member"].isin(bought)]
    return estimate(fit(log, rank=8, alpha=13, sweeps=12), new)


def biases_and_neighbours(log, new):
    log = mended(log)
    model, (errors, seen) = fit(log, rank=0), np.zeros((2, *SHAPE))
    errors[log["member"], log["film"]] = log["stars"] - estimate(model, log)
    seen[log["member"], log["film"]] = 1
    unit = errors / np.maximum(np.linalg.norm(errors, axis=0), 1e-9)
    weights = np.maximum(unit.T @ unit, 0) ** 2
    votes = (errors @ weights) / (seen @ weights + 0.1)
    return estimate(model, new) + votes[new["member"], new["film"]]


def paid_accounts_kept(log, new):
    return estimate(
        fit(log.assign(stars=log["stars"].mask(in_fault(log), 5.5 - log["stars"]))), new
    )


def film_means(log, new):
    return new["film"].map(log.groupby("film")["stars"].mean()).fillna(log["stars"].mean())


@mistake("The model has learned from ratings that were saved wrongly, and misjudges their members.")
def log_as_it_came(log, new):
    return estimate(fit(log), new)


@mistake("Biases alone can only tie with the supplier. Has the penalty shrunk your factors to 0?")
def no_taste(log, new):
    return estimate(fit(mended(log), rank=0), new)


@mistake("The penalty is too weak: the factors have memorised the log.")
def memorised(log, new):
    return estimate(fit(mended(log), alpha=1), new)


q9 = sealed(
    Challenge(
        predict,
        points=18,
        data=(trial(practice), trial(grading)),
        score=gain,
        metric="Gain (%)",
        levels=[-9, -1, 1],
        ceiling=8,
        forbid=["coursekit.datasets", *LIBRARY],
        sound=[faulty_rows_dropped, biases_and_neighbours],
        weak=[paid_accounts_kept, film_means],
        mistakes=[log_as_it_came, no_taste, memorised],
    )
)

# %% [markdown]
# ## q10. The forecast
#
# The head of product wants the number before the launch. Forecast the gain that your `predict` will
# have on the 10,000 grading rows, in per cent as in q9: a gain of 7% is 7, not 0.07. Two things
# part a validated gain from the one in grading.
#
# **More data.** `predict` learns from the whole log, and taste profits from more ratings faster
# than biases do, so validation understates the gain. Measure by how much, with a learning curve as
# in lesson 6: if you know the gain after learning from 80% and from 90% of the log, the step to
# 100% is about as large again.
#
# **Chance.** The bootstrap of lesson 6 gives the standard error of a gain: resample the validated
# ratings, keeping both models' errors on a rating together, and take the standard deviation of the
# gains. Samples as large as your validation give its error $s_1$, and samples of 10,000 give that
# of grading, $s_2$. A 90% interval reaches $1.645\sqrt{s_1^2 + s_2^2}$ to each side, and somewhat
# further if you are unsure of the step.

# %%
# BEGIN SOLUTION
clean = mended(ratings)
tenth = np.random.default_rng(0).permutation(len(clean)) % 10


def squared_misses(fold):
    """Our model's and the supplier's, on each rating while its fold is held out."""
    misses = np.zeros((2, len(clean)))
    for n in np.unique(fold):
        train, valid = clean[fold != n], clean[fold == n]
        for model, k in enumerate([10, 0]):
            misses[model, fold == n] = estimate(fit(train, k), valid) - valid["stars"]
    return misses**2


def gain_of(ours, theirs):
    return 100 * (1 - np.sqrt(ours.mean() / theirs.mean()))


ours_squared, theirs_squared = squared_misses(tenth)
validated, with_less = gain_of(ours_squared, theirs_squared), gain_of(*squared_misses(tenth // 2))
step = validated - with_less
samples = np.random.default_rng(0).integers(len(clean), size=(300, 10_000))
in_grading = np.std([gain_of(ours_squared[rows], theirs_squared[rows]) for rows in samples])
# A variance falls in proportion to the rows, so one bootstrap gives both errors.
chance = in_grading * np.sqrt(1 + 10_000 / len(clean))
error = np.hypot(chance, 0.5 * step)  # the last step may be half as large again, or half as large
low, high = float(validated + step - 1.645 * error), float(validated + step + 1.645 * error)
forecast = known((round(low, 3), round(high, 3)))
# END SOLUTION

# %%
if forecast is not None and np.abs(forecast).max() < 0.2:
    print("Both ends are within 0.2% of a tie. If these are fractions, multiply them by 100.")


# %% tags=["grader"]
@mistake("That is the gain on the ratings that the model was fitted to.")
def training_gain():
    mine, plain = (rmse(clean["stars"], estimate(fit(clean, k), clean)) for k in (10, 0))
    return 100 * (1 - mine / plain) - 0.5, 100 * (1 - mine / plain) + 0.5


@mistake("The gain is in per cent.")
def as_a_fraction():
    return low / 100, high / 100


def step_taken_as_exact():
    return validated + step - 1.645 * chance, validated + step + 1.645 * chance


def ten_folds_and_a_margin():
    """With no learning curve: a small allowance for more data, and a wide margin."""
    return validated + 0.15 - 2.5 * chance, validated + 0.15 + 2.5 * chance


q10 = Forecast(
    "forecast",
    points=12,
    of=q9,
    coverage=0.9,
    full=1.6,
    none=10,
    sound=[step_taken_as_exact, ten_folds_and_a_margin],
    mistakes=[training_gain, as_a_fraction],
)

# %% [markdown]
# ## q11. The report
#
# Write about two pages for the head of product, who knows the business and can read a chart, but
# has not taken this course.

# %% tags=["grader"]
q11 = Report(
    rubric={
        "opens with advice to build or to buy, the expected gain in per cent, and both models' "
        "validated RMSE in stars": 4,
        "shows the evidence for the app's fault, and states its rule and what was done about it": 4,
        "shows how the paid accounts were told from genuine ones, and what harm they did": 4,
        "shows error by rank in a labelled figure, and justifies the chosen rank from it": 3,
        "lists the method's design choices, and tests one besides the rank by experiment": 4,
        "shows what the model has learned through named films whose vectors are near, and says "
        "why a single factor has no meaning of its own": 4,
        "plots the timings, defends how their data was made, explains how the cost grows, and "
        "names what would limit a fit to 100 million ratings": 4,
        "says how the forecast was made, and why it may not hold for films that members did not "
        "choose to rate": 3,
    }
)

# %% tags=["model-answer"]
train, valid = split(clean)
curve = errors_by_rank(train, valid, ranks=(0, 2, 5, 10, 15))
at_rank = curve.set_index("k")["valid_rmse"]
by_alpha = {a: rmse(valid["stars"], estimate(fit(train, alpha=a), valid)) for a in (3, 30)}
plot_errors(curve).axes[0].set_title("Figure 1. Error by rank, on the mended log")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.5), layout="constrained")
on_app = ratings["app"] == faulty_app
for name, rows in {faulty_app: ratings[on_app], "other apps": ratings[~on_app]}.items():
    left.plot(rows.groupby("week")["stars"].mean(), label=name)
left.set(xlabel="Week", ylabel="Mean saved stars", title="Figure 2. The fault")
left.legend()
right.plot(timings["n_ratings"] / 1000, timings["seconds"], "o-")
right.set(xlabel="Ratings (thousands)", ylabel="Seconds to fit", xlim=0, ylim=0)
right.set_title("Figure 3. Time grows with the ratings")
plt.show()

spoiled = ratings[in_fault(ratings)]
deserved = ratings[~in_fault(ratings)].groupby("film")["stars"].mean()
slope, intercept = np.polyfit(spoiled["film"].map(deserved), spoiled["stars"], 1)
on_lifted = ratings[ratings["film"].isin(lifted_films) & ~in_fault(ratings)]
is_paid = on_lifted["member"].isin(paid_accounts)
top_marks = on_lifted[on_lifted["stars"] >= 4.5].groupby("member").size()
placed = pd.DataFrame(fit(clean)[4]).loc[film_vectors.index]
years = films.set_index("film").loc[placed.index, "year"].to_numpy(dtype=float)
directions = placed.to_numpy() / np.linalg.norm(placed, axis=1, keepdims=True)
closest = (directions @ directions.T - 2 * np.eye(len(placed))).argmax(axis=1)
near_gap, any_gap = np.nanmean(abs(years - years[closest])), np.nanmean(abs(years - years[:, None]))

# %% [markdown] tags=["model-answer"]
# **Advice.** Mend the log first; then build, if a small gain is worth a small program. I expect our
# model's error to be {{ forecast[0]:.1f }}% to {{ forecast[1]:.1f }}% below the supplier's. In
# validation a typical miss (RMSE) fell from {{ theirs_squared.mean() ** 0.5:.3f }} to
# {{ ours_squared.mean() ** 0.5:.3f }} stars, which no member will notice on one film. The better
# reason to build is that the supplier puts the films in the same order for everybody, and ours does
# not.
#
# **The complaints were right.** From week {{ faulty_weeks[0] }} to week {{ faulty_weeks[1] }},
# ratings from the `{{ faulty_app }}` app average {{ spoiled["stars"].mean():.1f }} stars, against
# {{ ratings.loc[~in_fault(ratings), "stars"].mean():.1f }} for the rest (Figure 2). Its users had
# not just turned harsh: for each star more that others gave a film, they saved {{ -slope:.1f }}
# fewer. The scale was upside down, so that 5 was saved as 0.5. I restored these
# {{ len(spoiled):,d }} ratings as 5.5 minus the saved value.
#
# **So was the rumour.** Among the films that divide opinion most were well-liked ones with a heap
# of bottom marks, and the same accounts had given them. Those {{ len(paid_accounts) }} accounts
# also gave {{ len(lifted_films) }} other films an average of
# {{ on_lifted.loc[is_paid, "stars"].mean():.1f }} stars, where other members gave
# {{ on_lifted.loc[~is_paid, "stars"].mean():.1f }}, and so lifted them to
# {{ on_lifted["stars"].mean():.1f }}. Each account gave 4.5 or 5 to at least
# {{ top_marks[paid_accounts].min() }} of these films, and no other member to more than
# {{ top_marks.drop(paid_accounts).max() }}. I removed all their ratings.
#
# **The model.** It adds up a member's generosity, a film's quality, and the match between two short
# lists of numbers, the factors, which stand for taste. The rank is the length of the lists. Figure
# 1 shows that more factors keep improving the fit to known ratings, but help less and less on
# held-out ones: that error is {{ at_rank[0]:.3f }} without factors, {{ at_rank[10]:.3f }} with ten
# and {{ at_rank[15]:.3f }} with fifteen. I chose ten, which has most of the gain and is quicker. I
# also chose squared error, a small random start, and eight rounds of alternating least squares,
# which fits biases and factors together. The choice that I tested was the penalty that keeps
# factors small, and it matters more than the rank. At 3 the error is {{ by_alpha[3]:.3f }}, worse
# than with no factors; at 12, which I use, {{ at_rank[10]:.3f }}; and at 30,
# {{ by_alpha[30]:.3f }}.
#
# **What it has learned.** It never saw a title, yet the film nearest to *The Godfather* is
# *{{ titles[nearest(placed, "Godfather, The")[0]] }}*, and that nearest to the first *Star Wars* is
# *{{ titles[nearest(placed, "Star Wars: Episode IV - A New Hope")[0]] }}*. Among well-known films,
# one and its nearest were released {{ near_gap:.0f }} years apart on average, against
# {{ any_gap:.0f }} for any two, so taste overlaps the catalogue's facts without repeating them. Do
# not name single factors: they can all be rotated without changing a prediction. Only the likeness
# between films is firm.
#
# **A hundred million ratings.** I timed fits of 15 rounds to copies of an eighth of the catalogue,
# each with its own members and films (Figure 3).
# A round costs about rank² steps for each rating and rank³ for
# each member or film, so time should grow in proportion to the data.
# On the day of writing, {{ timings["n_ratings"].iloc[-1]:,d }} ratings took
# {{ timings["seconds"].iloc[-1]:.1g }} seconds, which makes about {{ seconds_at_scale / 60:.0f }}
# minutes for the chain. That is some {{ round(1e8 / timings["n_ratings"].iloc[-1], -2):,.0f }}
# times beyond what I measured, so trust only its
# order of size. Memory would bind first: the ratings alone would take several gigabytes, and my
# code holds a table of 11 × 11 numbers for every member at once. It would have to work in batches.
#
# **How far to trust the forecast.** I held out each tenth of the mended log in turn, and compared
# our model with a copy of the supplier's on the same ratings. The gain was {{ validated:.1f }}%,
# and {{ with_less:.1f }}% with a tenth less to learn from. The final model has a tenth more, so I
# added the difference. The range is a 90% interval that allows for chance in that step, in those
# ratings and in the 10,000 of the test. All of these are films that members chose to watch. On
# other films we probably predict too high, and only a trial with members can show whether our lists
# are better.
