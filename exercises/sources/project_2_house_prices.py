# %% [markdown]
# # Project 2: Ten facts about a house
#
# In this teaching scenario, the head of lending at a credit union in Ames, Iowa, writes to you:
#
# > When a member wants to buy a house, we need a first appraisal on the same day. At present we
# > quote what is usual for the neighbourhood, and we are often far out. The city's file has eighty
# > facts about each house, but we pay for every fact that we look up and confirm, and I can afford
# > **ten**. Tell me which ten, and give me a formula that turns them into a price. I must be able
# > to explain it to a loan officer, and I need to know how far out it will be before I rely on it.
#
# The project follows lessons 3 and 4. It is about a week's work for two, and can be done alone. A
# pair hands in one notebook, with either id. No cell may take over five minutes.
#
# **Error** always means the RMSE of the *natural logarithm* of the price, so that a miss of 10%
# counts alike for a cottage and a mansion. To turn an error into a percentage, take its
# exponential: exp(0.26) = 1.30, so a miss of 0.26 is 30% too high, or 23% too low (1 / 1.30). Only
# a small error is its own percentage: 0.1 is about 10% either way.

# %% [markdown]
# ## The data
#
# Each of the 1,400 rows of `sales` is a house that was sold in Ames between 2006 and 2010, in no
# particular order. Forced sales, sales within a family and houses of over 3,500 square feet are
# left out. The data is from the Ames Assessor's Office (De Cock 2011, *Journal of Statistics
# Education* 19(3)); it was published for teaching, with no terms stated. It has been **altered for
# teaching**: some values were changed, and some columns were invented. The course's bundled copy
# (`coursekit.datasets`) must not be used in this project.
#
# A house is appraised **before it is sold**. You will then have every column but `price`, as it
# stands on that day. This table was copied from the city's file long after the sales.
#
# Areas, marked ▪, are in square feet. Grades, marked ★, run `Ex` (excellent), `Gd` (good),
# `TA` (typical), `Fa` (fair), `Po` (poor). Where a house may lack the thing that is described, such
# as a garage, a gap nearly always means that it has none. Other gaps mean "not recorded".
#
# | Columns | Meaning |
# |---|---|
# | `price` | the label: the sale price in dollars |
# | `area` ▪ | living area above ground |
# | `X1st.Flr.SF` ▪, `X2nd.Flr.SF` ▪, `Low.Qual.Fin.SF` ▪ | its parts: two floors, and poor space |
# | `Overall.Qual`, `Overall.Cond` | materials and finish; state of repair. From 1 (worst) to 10 |
# | `Year.Built` | year of building |
# | `Year.Remod.Add` | year of the last remodelling, or else of building (never before 1950) |
# | `MS.SubClass` | code for the class of dwelling, as 20 (one storey, since 1946) or 90 (duplex) |
# | `Bldg.Type`, `House.Style` | detached (`1Fam`), converted, duplex or town house; storeys |
# | `Neighborhood` | district |
# | `MS.Zoning` | zone, such as `RL` and `RM` (residential, of low and medium density) |
# | `Condition.1` | near a busy road (`Artery`, `Feedr`), railway (`RR…`), park (`Pos…`), or not |
# | `Lot.Area` ▪, `Lot.Frontage` | size of the lot; feet of street along it |
# | `Lot.Shape` | regular (`Reg`) to very irregular (`IR3`) |
# | `Lot.Config` | inside, corner, cul-de-sac, or fronting 2 or 3 streets |
# | `Land.Contour`, `Land.Slope` | level, banked, hillside or low; gentle, moderate or severe |
# | `Alley`, `Paved.Drive` | surface of the alley; whether the drive is paved (`P`: partly) |
# | `Roof.Style`, `Foundation` | shape of the roof; material of the foundation |
# | `Exterior.1st`, `Exterior.2nd` | main and second covering of the walls |
# | `Exter.Qual` ★, `Exter.Cond` ★ | its quality and its condition |
# | `Mas.Vnr.Type`, `Mas.Vnr.Area` ▪ | masonry veneer |
# | `Bsmt.Qual` ★, `Bsmt.Cond` ★ | the basement's height and its condition |
# | `Bsmt.Exposure` | its walls above ground: good, average, minimal (`Mn`) or `No` |
# | `BsmtFin.Type.1` | finish of its main part, best first: `GLQ` `ALQ` `BLQ` `Rec` `LwQ` `Unf` |
# | `BsmtFin.Type.2` | the same for a second part |
# | `BsmtFin.SF.1` ▪, `BsmtFin.SF.2` ▪ | the sizes of those two parts |
# | `Bsmt.Unf.SF` ▪, `Total.Bsmt.SF` ▪ | the unfinished rest, and the whole basement |
# | `Heating`, `Heating.QC` ★, `Central.Air` | kind of heating; its quality; air conditioning |
# | `Electrical` | circuit breakers (`SBrkr`), or fuses that are average, fair or poor |
# | `Full.Bath`, `Half.Bath` | bathrooms above ground |
# | `Bsmt.Full.Bath`, `Bsmt.Half.Bath` | bathrooms in the basement |
# | `Bedroom.AbvGr`, `Kitchen.AbvGr` | bedrooms and kitchens above ground |
# | `TotRms.AbvGrd` | all rooms above ground but bathrooms |
# | `Kitchen.Qual` ★ | quality of the kitchen |
# | `Functional` | defects: none (`Typ`), minor, moderate, major, severe, or fit only for salvage |
# | `Fireplaces`, `Fireplace.Qu` ★ | their number and quality |
# | `Garage.Type`, `Garage.Yr.Blt` | where the garage is; its year |
# | `Garage.Finish` | finished, rough (`RFn`) or unfinished |
# | `Garage.Cars`, `Garage.Area` ▪ | its size in cars and in area |
# | `Garage.Qual` ★, `Garage.Cond` ★ | its quality and its condition |
# | `Wood.Deck.SF` ▪, `Pool.Area` ▪ | deck; pool |
# | `Open.Porch.SF` ▪, `Enclosed.Porch` ▪ | open and enclosed porches |
# | `X3Ssn.Porch` ▪, `Screen.Porch` ▪ | three-season and screened porches |
# | `Fence` | good or slight privacy (`GdPrv`, `MnPrv`); good wood (`GdWo`); wood or wire (`MnWw`) |
# | `Misc.Feature`, `Misc.Val` | anything else, such as a shed; its value in dollars |
# | `Assessed.Val`, `Taxable.Val` | the city's and the county's valuations, in dollars |
# | `Insured.Val`, `Rebuild.Cost` | an insurer's valuation; the cost of building anew, in dollars |
# | `Index.Val`, `Web.Estimate` | dollar values from a price index and from a property website |
# | `Surveyor`, `Office`, `Form`, `Clerk` | codes from the city's filing system |

# %% tags=["grader"]
import io

import numpy as np
import pandas as pd

from autograder import Challenge, Figure, Forecast, Report, Step, Trial, Variable, case, known
from autograder import mistake, must, sealed, secret_order, secret_rng
from coursekit.datasets import load_ames

TIME_LIMIT = 300
VALUATIONS = ["Insured.Val", "Assessed.Val", "Taxable.Val", "Rebuild.Cost", "Index.Val"]
VALUATIONS += ["Web.Estimate"]
CLERICAL = {
    "Office": ["central", "east", "north", "south", "west"],
    "Surveyor": ["S1", "S2", "S3", "S4", "S5", "S6"],
    "Form": ["A", "B", "C", "D", "E"],
    "Clerk": ["C1", "C2", "C3", "C4", "C5", "C6"],
}
MEASURED = {
    "basement": ["BsmtFin.SF.1", "BsmtFin.SF.2", "Bsmt.Unf.SF", "Total.Bsmt.SF"],
    "lot": ["Lot.Area"],
    "garage": ["Garage.Area"],
    "deck": ["Wood.Deck.SF"],
    "veneer": ["Mas.Vnr.Area"],
    "porches": ["Open.Porch.SF", "Enclosed.Porch", "X3Ssn.Porch", "Screen.Porch"],
}
PARTS = 1400, 1550  # where the handed-out rows and the practice rows end


def altered_sales():
    rng = secret_rng("sales")
    rows = load_ames().query("`Sale.Condition` in ['Normal', 'Partial'] and area <= 3500")
    rows = rows.dropna(subset=["Total.Bsmt.SF", "Bsmt.Full.Bath", "Garage.Cars"])
    of_the_sale = ["Order", "PID", "Mo.Sold", "Yr.Sold", "Sale.Type", "Sale.Condition"]
    almost_constant = ["Street", "Utilities", "Condition.2", "Roof.Matl", "Pool.QC"]
    rows = rows.drop(columns=of_the_sale + almost_constant)
    rows = rows.iloc[rng.permutation(len(rows))].reset_index(drop=True)
    n, is_given = len(rows), rows.index < PARTS[0]

    # Before a sale, every valuation is a rough formula. After it, one is overwritten.
    formula = rows["area"] ** 0.5 * np.exp(0.13 * rows["Overall.Qual"] + 0.003 * rows["Year.Built"])
    formula *= rows["price"].median() / formula.median()
    leak, multiples = secret_order(VALUATIONS, "the leak")[0], {}
    for name, usual in zip(VALUATIONS, secret_order([1.2, 0.9, 0.6, 1.35, 0.75, 1.05], "rates")):
        multiples[name] = usual + rng.uniform(-0.04, 0.04)
        value = formula * np.exp(rng.normal(0, 0.25, n))
        if name == leak:
            value = value.mask(is_given, rows["price"] * np.exp(rng.normal(0, 0.04, n)))
        rows[name] = (value * multiples[name]).round(-2)

    # Every clerical column has one level of a set size, so that size does not single out the batch.
    marker, batches = secret_order(list(CLERICAL), "the marker")[0], {}
    shares = dict(zip(CLERICAL, [0.2, 0.16, 0.24, 0.12]))
    for name, levels in CLERICAL.items():
        batches[name], *others = rng.permutation(levels).tolist()
        share = shares[name] + rng.uniform(0, 0.03)
        places = [rng.permutation(k) / k for k in (PARTS[0], n - PARTS[0])]
        rest = rng.choice(others, n, p=rng.dirichlet([12] * len(others)))
        rows[name] = np.where(np.concatenate(places) < share, batches[name], rest)
    # Only some of the areas, so that the list cannot be copied from the dictionary.
    areas = ["area", "X1st.Flr.SF", "X2nd.Flr.SF", "Low.Qual.Fin.SF"]
    for part in secret_order(list(MEASURED), "the parts in metres")[:3]:
        areas += MEASURED[part]
    per_unit = np.where(rows[marker] == batches[marker], 10.764, 1)
    rows[areas] = rows[areas].div(per_unit, axis="index").round()

    rows = rows.astype(dict.fromkeys(rows.select_dtypes("number").dropna(axis="columns"), int))
    rows = pd.read_csv(io.StringIO(rows.to_csv(index=False)))
    return rows, areas, leak, multiples[leak], marker, batches[marker]


everything, IN_METRES, LEAK, MULTIPLE, MARKER, BATCH = altered_sales()
given, practice, grading = (everything[a:b] for a, b in zip([0, *PARTS], [*PARTS, None]))
BATCH_SIZE = int((given[MARKER] == BATCH).sum())
RAW_DATA = {"sales": given}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

sales = raw_data("sales")

# %% [markdown]
# ## q1. The rule to beat
#
# The present rule predicts a house's log price by the mean log price of the known sales in its
# neighbourhood, or of all known sales if its neighbourhood has none. How good is it?
#
# Set `folds` to a list of 5 to 20 `(train, test)` pairs of row numbers, for cross-validation on all
# 1,400 rows in the order in which they were handed out. Set `rule_error` to the rule's error on
# those folds, with the squared errors of all rows pooled, to at least five decimals.

# %%
# BEGIN SOLUTION
from coursekit.metrics import rmse
from coursekit.model_selection import k_fold

log_price = np.log(sales["price"])
folds = k_fold(len(sales), 5)
by_rule = np.empty(len(sales))
for train, test in folds:
    means = log_price[train].groupby(sales["Neighborhood"]).mean()
    by_rule[test] = sales["Neighborhood"][test].map(means).fillna(log_price[train].mean())
rule_error = rmse(log_price, by_rule)
# END SOLUTION

# %% tags=["grader"]
DISTRICTS, PRICES = given["Neighborhood"].to_numpy(str), given["price"].to_numpy()


def rule_misses(folds, log_first=True):
    y, misses = pd.Series(np.log(PRICES) if log_first else PRICES), []
    for train, test in folds:
        train, test = np.asarray(train), np.asarray(test)
        means = y[train].groupby(DISTRICTS[train]).mean()
        quoted = means.reindex(DISTRICTS[test]).fillna(y[train].mean()).to_numpy()
        misses.append(np.log(PRICES[test]) - (quoted if log_first else np.log(quoted)))
    return misses


def pooled(misses):
    return np.sqrt(np.mean(np.concatenate(misses) ** 2))


@must("`folds` has 5 to 20 pairs. Each pair divides the 1,400 rows, and each row is tested once.")
def proper_folds(folds):
    rows = list(range(len(PRICES)))
    divides = all(sorted([*train, *test]) == rows for train, test in folds)
    return 5 <= len(folds) <= 20 and divides and sorted(r for _, t in folds for r in t) == rows


@mistake("Each house's own price is in its neighbourhood's mean. Learn the means in each fold.")
def means_of_all_rows(folds):
    return pooled(rule_misses([(np.arange(len(PRICES)), test) for _, test in folds]))


@mistake("That is the mean of the folds' RMSEs. Pool the squared errors first.", credit=0.5)
def mean_of_the_folds(folds):
    return np.mean([pooled([misses]) for misses in rule_misses(folds)])


@mistake("You took the logarithm of the mean price. Take the mean of the logarithms.", credit=0.5)
def log_of_the_mean(folds):
    return pooled(rule_misses(folds, log_first=False))


q1 = Step(
    "rule_error",
    lambda folds: pooled(rule_misses(folds)),
    points=4,
    when=[proper_folds],
    atol=1e-5,
    mistakes=[means_of_all_rows, mean_of_the_folds, log_of_the_mean],
)

# %% [markdown]
# ## q2. Four awkward columns
#
# Write `recode(rows)`. It gets a table of any houses with just the columns `MS.SubClass`,
# `Lot.Frontage`, `Bsmt.Qual` and `Kitchen.Qual`, and returns a table or array of finite numbers
# that suits a linear model, with a row for each house. It may use whatever you have fitted to
# `sales`. The coding is yours to choose, provided that
#
# - a linear model can put the grades `TA`, `Gd`, `Ex` in order, and also frontages of 50, 60, 70
#   and 80 feet, as it cannot with arbitrary codes (nothing counts without this);
# - all four columns count, and nothing is random;
# - a house gets the same numbers alone as among others;
# - a class or a grade that `sales` lacks still gets numbers;
# - having no basement differs from every grade, and an unknown frontage from a frontage of 0;
# - the class's code is not treated as an amount.
#
# Your final model need not use these columns.

# %%
# BEGIN SOLUTION
from coursekit.pipeline import FunctionStep, make_pipeline, standard_recipe


def as_meant(rows):
    rows = rows.assign(**rows.select_dtypes(exclude="number").fillna("none"))
    if "MS.SubClass" in rows:
        rows["MS.SubClass"] = rows["MS.SubClass"].map("class {}".format)
    return rows


awkward = ["MS.SubClass", "Lot.Frontage", "Bsmt.Qual", "Kitchen.Qual"]
recoder = make_pipeline(FunctionStep(as_meant), standard_recipe()).fit(sales[awkward])


def recode(rows):
    return recoder.transform(rows)


# END SOLUTION


# %% tags=["grader"]
FOUR = given[["MS.SubClass", "Lot.Frontage", "Bsmt.Qual", "Kitchen.Qual"]]


def recoding_tried(recode):
    def numbers(rows):
        result = recode(rows.reset_index(drop=True))
        result = np.asarray(result.toarray() if hasattr(result, "toarray") else result, float)
        if result.ndim != 2 or len(result) != len(rows) or not np.isfinite(result).all():
            raise ValueError("`recode` must give a row of finite numbers for each house")
        return result

    def varied(column, values):
        """Among the other houses, so that this fails for no second reason."""
        rows = pd.concat([FOUR.dropna().iloc[[0] * len(values)], FOUR], ignore_index=True)
        rows.loc[: len(values) - 1, column] = values
        return numbers(rows)[: len(values)]

    def first_differs(column, values):
        first, *others = varied(column, values)
        return not any(np.allclose(first, other) for other in others)

    def can_rise(column, values):
        """Whether some weighted sum of the numbers rises along these values."""
        steps = np.diff(varied(column, values), axis=0)
        steps = steps[(abs(steps) > 1e-9).any(axis=1)]  # two values may share a bin
        weights = np.linalg.pinv(steps).sum(axis=1)
        one_way = (steps > 1e-9).any(axis=0) != (steps < -1e-9).any(axis=0)
        return len(steps) > 0 and (one_way.any() or (steps @ weights > 1e-6).all())

    def ordered():
        grades = all(can_rise(name, ["TA", "Gd", "Ex"]) for name in ["Bsmt.Qual", "Kitchen.Qual"])
        is_steady = np.allclose(numbers(FOUR), whole)
        return is_steady and grades and can_rise("Lot.Frontage", [50, 60, 70, 80])

    def all_count():
        pairs = [20, 60], [40, 100], ["TA", "Gd"], ["TA", "Gd"]
        return all(map(first_differs, FOUR, pairs))

    def alone():
        rows = FOUR.isna().drop_duplicates().index.union([1])
        singly = [numbers(FOUR.loc[[row]])[0] for row in rows]
        return np.allclose(singly, whole[rows], atol=1e-6)

    def new_levels():
        cases = ("MS.SubClass", [200]), ("Bsmt.Qual", ["Po"]), ("Kitchen.Qual", ["Po"])
        return all(varied(*each).shape[1] == whole.shape[1] for each in cases)

    def gaps():
        basement = first_differs("Bsmt.Qual", [np.nan, "Ex", "Gd", "TA", "Fa"])
        return basement and first_differs("Lot.Frontage", [np.nan, 0])

    def classes():
        steps = np.diff(varied("MS.SubClass", [20, 30, 50, 60, 70, 80, 90, 120, 160]), axis=0)
        return ((steps > 1e-9).any(axis=0) & (steps < -1e-9).any(axis=0)).any()

    whole, verdicts = numbers(FOUR), {}
    for test in ordered, all_count, alone, new_levels, gaps, classes:
        try:
            with np.errstate(all="ignore"):
                verdicts[test.__name__] = bool(test())
        except Exception:  # the property's sentence says what was tried
            verdicts[test.__name__] = False
    return verdicts


@must("A linear model can order the grades and the frontages: their codes are not arbitrary.")
def suits_a_linear_model(recode):
    return recode["ordered"]


@must("A change in any one of the four columns changes the numbers.")
def all_four_count(recode):
    return recode["all_count"]


@must("A house gets the same numbers alone as among others, even if it has a gap.")
def same_alone(recode):
    return recode["alone"]


@must("A new class, such as 200, or the rare grade `Po`, gets the same columns, all finite.")
def takes_new_levels(recode):
    return recode["new_levels"]


@must("No basement differs from every grade, and an unknown frontage from a frontage of 0.")
def gaps_keep_their_meaning(recode):
    return recode["gaps"]


@must("`MS.SubClass` is not treated as an amount.")
def class_is_a_category(recode):
    return recode["classes"]


@mistake("`MS.SubClass` is stored as a number, but class 60 is not three times class 20.")
def class_as_amount():
    return standard_recipe().fit(FOUR).transform


@mistake("Your coding is learned from the rows that it is given. Learn it once, from `sales`.")
def learned_from_the_batch():
    return lambda rows: standard_recipe().fit_transform(as_meant(rows))


@mistake("A gap was made to look like a real value. Keep the fact that it was a gap.")
def gaps_filled_away():
    return lambda rows: recode(rows.fillna({"Bsmt.Qual": "TA", "Lot.Frontage": 0}))


q2 = Variable(
    "recode",
    points=6,
    probe=recoding_tried,
    properties=[
        suits_a_linear_model,
        all_four_count,
        same_alone,
        takes_new_levels,
        gaps_keep_their_meaning,
        class_is_a_category,
    ],
    mistakes=[class_as_amount, learned_from_the_batch, gaps_filled_away],
)

# %% [markdown]
# ## q3. A batch that does not match
#
# In one batch of over a hundred records, some columns do not mean what the dictionary says. The
# batch is exactly the rows that have one value in one column, and new houses may belong to it too.
#
# - Set `batch` to the pair `(column, value)` that picks it out, as in `("Roof.Style", "Hip")`.
# - Set `batch_size` to its number of rows in `sales`, to within 5.
# - Set `batch_columns` to a list of all the columns that mean something else in it, and no others.
#   A column that is 0 for most houses, say more than five in six, does not count either way.
#
# The pair and the size earn a quarter of the points each, and nothing counts without the pair. The
# list earns half, or a quarter if one column is missing or extra.

# %%
# BEGIN SOLUTION
batch_size = known(BATCH_SIZE)
batch = known((MARKER, BATCH))
batch_columns = known(IN_METRES)
# END SOLUTION


# %% tags=["grader"]
def plain(name):
    return "".join(filter(str.isalnum, str(name).lower()))


# The checks of form are released, so they read only what is handed out.
LEVELS = {plain(name): sorted(map(plain, given[name].dropna().unique())) for name in given}
LEVELS = {name: levels if len(levels) <= 30 else [] for name, levels in LEVELS.items()}


def pair_in(batch):
    pair = [*batch, *batch.values()] if isinstance(batch, dict) else np.ravel(list(batch))
    first, second = map(plain, pair)
    return (first, second) if first in LEVELS else (second, first)


def names_in(batch_columns):
    return set(map(plain, batch_columns))


@must("`batch` is a pair: a column of `sales` that has few levels, and one of those levels.")
def a_level(batch):
    column, value = pair_in(batch)
    return value in LEVELS[column]


@must("`batch_size` is a number of rows, from 100 to 1,400.")
def a_count(batch_size):
    return 100 <= float(np.squeeze(batch_size)) <= 1400


@must("`batch_columns` is a list of names of columns of `sales`.")
def some_columns(batch_columns):
    return bool(names_in(batch_columns)) and names_in(batch_columns) <= set(LEVELS)


def columns_wrong(batch_columns):
    # Fewer zeros than the question says, so that a borderline column is never counted.
    sparse = given.columns[(given == 0).mean() > 0.8]
    return len((names_in(batch_columns) ^ names_in(IN_METRES)) - names_in(sparse))


@must("`batch` is the column and the value that pick out the batch.")
def the_pair(batch):
    return pair_in(batch) == (plain(MARKER), plain(BATCH))


@must("`batch_size` is the batch's number of rows, to within 5.")
def the_size(batch_size):
    return abs(float(np.squeeze(batch_size)) - BATCH_SIZE) <= 5


@must("At most one column is missing from `batch_columns` or extra.")
def nearly_the_columns(batch_columns):
    return columns_wrong(batch_columns) <= 1


@must("No column is missing from `batch_columns` or extra.")
def the_columns(batch_columns):
    return columns_wrong(batch_columns) == 0


@mistake("Not every area was converted. Compare each in the batch with the other rows.")
def every_area():
    return batch_size, batch, list(given.filter(regex=r"^area$|\.SF|\.Area|Porch"))


@mistake("The living area is not the only column that differs in the batch.")
def living_area_alone():
    return batch_size, batch, ["area"]


q3 = sealed(
    Variable(
        ["batch_size", "batch", "batch_columns"],
        points=12,
        form=[a_level, a_count, some_columns],
        properties=[the_pair, the_size, nearly_the_columns, the_columns],
        mistakes=[every_area, living_area_alone],
    )
)

# %% [markdown]
# ## q4. Known too late
#
# One column was overwritten after each sale, so `sales` does not show it as it stood on the day of
# the appraisal. Set `too_late` to its name. Set `multiple` to the number by which the price was
# multiplied to get its new values, apart from some noise, to within 0.02. The name earns half, and
# the number counts only with the right name.

# %%
# BEGIN SOLUTION
too_late = known(LEAK)
multiple = known(round(MULTIPLE, 2))
# END SOLUTION


# %% tags=["grader"]
@must("`too_late` is the name of one column of `sales`, other than `price`.")
def a_column(too_late):
    return plain(too_late) in set(LEVELS) - {"price"}


@must("`multiple` is a positive factor under 10, not a percentage: half the price is 0.5.")
def a_factor(multiple):
    return 0 < float(np.squeeze(multiple)) < 10


@must("`too_late` names the one column that was overwritten.")
def the_column(too_late):
    return plain(too_late) == plain(LEAK)


@must("`multiple` is that column's usual ratio to the price.")
def the_multiple(multiple):
    return abs(float(np.squeeze(multiple)) - MULTIPLE) <= 0.021


@mistake("`Overall.Qual` predicts well, but it is graded before the sale.")
def merely_strong():
    return "Overall.Qual", 1.0


@mistake("Only one column was overwritten. The other valuations are rough, but honest.")
def every_valuation():
    return VALUATIONS, 1.0


q4 = sealed(
    Variable(
        ["too_late", "multiple"],
        points=3,
        form=[a_column, a_factor],
        properties=[the_column, the_multiple],
        mistakes=[merely_strong, every_valuation],
    )
)

# %% [markdown]
# ## q5. How much penalty?
#
# Take a ridge regression of log price, as lesson 3's `Ridge(alpha)` fits it, on columns of your
# choice. Set `ridge_inputs` to the numbers that it gets: those columns, recoded and scaled as you
# like, with a row for each of the 1,400 houses in the order in which they were handed out.
#
# Set `penalty_figure` to a figure with one panel and two curves, against the penalty α on a
# logarithmic axis: the training error on all the rows, and the cross-validated error on the `folds`
# of q1. Use the same six or more penalties for both. They must start so weak that the training
# error rises by under 0.02 from the first to the second, and end so strong that it is above 0.3.
# Label both axes, and name the curves in a legend.
#
# `check` fits the regressions again, and must get your errors to within 0.01. That leaves room for
# a recoding that you learn afresh in each fold.

# %%
# BEGIN SOLUTION
from coursekit.base import Transformer
from coursekit.linear import Ridge, ridge_cv

skewed = ["area", "X1st.Flr.SF", "Lot.Area", *sales.filter(regex=r"\.Val|Cost|Estimate")]


def prepare(raw, names):
    rows = raw[names].copy()
    per_unit = np.where(raw[batch[0]] == batch[1], 10.764, 1)
    for name in names:
        if name in batch_columns:
            rows[name] = rows[name] * per_unit
        if name in skewed:
            rows[name] = np.log1p(rows[name])
    return as_meant(rows)


def as_numbers(rows):
    """Quicker than the standard recipe, for a search among many columns."""
    numbers = rows.select_dtypes("number")
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    return scaled.join(
        pd.get_dummies(rows.drop(columns=list(numbers)), prefix_sep="=", dtype=float)
    )


class Forward(Transformer):
    """Adds k raw columns, each time the one whose derived features lower the error most."""

    def __init__(self, k=9):
        self.k = k

    def fit(self, X, y):
        features = as_numbers(X)
        source = np.array([name.split("=")[0] for name in features])
        A = features.to_numpy()
        A, y = A - A.mean(axis=0), np.asarray(y - y.mean())
        left, right, n = A.T @ A + np.eye(len(source)), A.T @ y, len(y)
        places = {name: np.flatnonzero(source == name) for name in X}

        def error_with(name):
            used = np.concatenate([places[each] for each in [*self.columns_, name]])
            sse = y @ y - right[used] @ np.linalg.solve(left[np.ix_(used, used)], right[used])
            return sse * (n + len(used)) / (n - len(used))  # each weight also fits some noise

        self.columns_ = []
        for _ in range(self.k):
            self.columns_.append(min((c for c in X if c not in self.columns_), key=error_with))
        return self

    def transform(self, X):
        return X[self.columns_]


# The tenth column is the one that says which rows to repair.
prepared = prepare(sales, list(sales.columns.drop(["price", too_late])))
nine = Forward(9).fit(prepared, log_price).columns_
ridge_inputs = standard_recipe().fit_transform(prepared[nine])
alphas = 10.0 ** np.arange(-2, 6)
held_out = ridge_cv(ridge_inputs, log_price, alphas, folds)
ridges = [Ridge(alpha).fit(ridge_inputs, log_price) for alpha in alphas]
fitted = [rmse(log_price, ridge.predict(ridge_inputs)) for ridge in ridges]

penalty_figure, ax = plt.subplots()
ax.semilogx(alphas, fitted, "o--", label="training")
ax.semilogx(alphas, held_out.rmse, "o-", label="cross-validated")
ax.set(xlabel="Penalty α", ylabel="RMSE of log price")
ax.legend()
plt.show()
#!> ridge_inputs = None
# END SOLUTION


# %% tags=["grader"]
def curves_in(panels):
    """Each as rows of (penalty, error)."""
    (panel,) = panels
    return [np.asarray(each) for each in panel["series"] if len(each) >= 6]


def refitted(penalty_figure, ridge_inputs, pairs):
    """The plotted curve that is the error on these (train, test) pairs."""
    from autograder.figures import read
    from coursekit.linear import ridge_path

    X = ridge_inputs.toarray() if hasattr(ridge_inputs, "toarray") else ridge_inputs
    X, y, gaps = np.asarray(X, float), np.log(PRICES), {}
    if X.ndim != 2 or len(X) != len(y):
        raise ValueError("`ridge_inputs` must be a table of numbers with 1,400 rows")
    curves = curves_in(read(penalty_figure))
    for n, (alphas, plotted) in enumerate(curve.T for curve in curves):
        misses = []
        for train, test in pairs:
            W, b = ridge_path(X[train], y[train], alphas)
            misses.append(y[test, None] - X[test] @ W.T - b)
        gaps[n] = abs(np.sqrt(np.mean(np.vstack(misses) ** 2, axis=0)) - plotted).max()
    if not gaps:
        raise ValueError("the figure has no curve of six or more points")
    nearest = min(gaps, key=gaps.get)
    if not gaps[nearest] <= 0.01:
        what = "training" if len(pairs) == 1 else "cross-validated"
        raise ValueError(f"your curves miss the {what} error by {gaps[nearest]:.3f} or more")
    return curves[nearest]


def training_curve(penalty_figure, ridge_inputs):
    return refitted(penalty_figure, ridge_inputs, [(np.arange(len(PRICES)),) * 2])


def held_out_curve(penalty_figure, ridge_inputs, folds):
    return refitted(penalty_figure, ridge_inputs, folds)


# A figure's card shows the points for a property named `data`, and the scales for `scales`.
@must("A curve of six or more points is the training error of a ridge fit to `ridge_inputs`.")
def data(training):
    return training is not None


@must("A second curve, over the same penalties, is that model's error on your `folds`.")
def both_curves(penalty_figure, training, validation):
    errors = {tuple(curve[:, 1]) for curve in curves_in(penalty_figure)}
    return len(errors) >= 2 and np.allclose(training[:, 0], validation[:, 0])


@must("The training error rises by under 0.02 between the first two penalties. Start weaker.")
def starts_level(training):
    return training[1, 1] - training[0, 1] < 0.02


@must("The training error grows with the penalty to above 0.3. End with a stronger one.")
def ends_high(training):
    return training[-1, 1] > 0.3


@must("The axis of penalties is logarithmic.")
def scales(penalty_figure):
    return penalty_figure[0]["scales"][0] == "log"


@must("Both axes have labels, and there is a legend.")
def labelled(penalty_figure):
    return all(penalty_figure[0][part] for part in ("x", "y", "legend"))


def drawn(curves, scale="log"):
    from matplotlib.figure import Figure as Canvas

    ax = Canvas().subplots()
    for name, errors in curves.items():
        ax.plot(alphas, errors, label=name)
    ax.set(xlabel="Penalty", ylabel="Error", xscale=scale)
    ax.legend()
    return ax


@mistake("Training error alone always favours the weakest penalty. Add the held-out error.")
def training_alone():
    return drawn({"training": fitted})


@mistake("On a linear axis all the weak penalties lie on top of each other.")
def linear_axis():
    return drawn({"training": fitted, "held out": held_out.rmse}, "linear")


q5 = Figure(
    "penalty_figure",
    points=5,
    probes={"training": training_curve, "validation": held_out_curve},
    properties=[data, both_curves, ends_high, starts_level, scales, labelled],
    mistakes=[training_alone, linear_axis],
)

# %% [markdown]
# ## q6. The appraisal
#
# Write `predict(new)`. It gets raw rows, with all the columns of `sales` but `price`, and returns a
# price **in dollars** for each, in order. It may use whatever your notebook has fitted. New houses
# have gaps as yours do, and a few have a level that `sales` lacks.
#
# **The budget.** At most ten raw columns may affect the result. You may derive any number of
# features from them. A column that you use only to repair or fill another counts as one of the ten.
# A repair that reads only columns that you already pay for is free, and is allowed.
#
# The budget counts raw columns, so judge a column with all of its features together: the indicators
# of a category come and go as one. One way is to start with none, and keep adding the column that
# lowers the cross-validated error most. Such a search is part of training, and flatters the error
# on the rows that guided it.
#
# To enforce the budget, `new` ends with about 900 made-up houses that differ from each other in one
# column at a time. **Only the first 150 practice rows are real.** The others do not count in your
# error, and say nothing about real houses, so leave them out of any comparison with `sales`. If
# more than ten columns move your prices, your score is *the number of those columns* in place of an
# error, and reaches no level. q7 runs the same test openly.
#
# The first level asks you to beat the present rule clearly, as a few honest columns do. The second
# is about what ten plausible columns reach when they are read correctly. The third needs ten that
# are well chosen and well recoded. It leaves room for the luck of the grading rows, which moves an
# error by up to 0.01, so aim to be that far under it.

# %%
# BEGIN SOLUTION
model = make_pipeline(standard_recipe(), Ridge(held_out.best_alpha)).fit(prepared[nine], log_price)
# END SOLUTION


def predict(new):
    # BEGIN SOLUTION
    return np.exp(model.predict(prepare(new, nine)))
    # END SOLUTION


# %% tags=["grader"]
def made_up_houses():
    """Two houses, with each column set in turn to each level, or to values across its range."""
    known_rows, trials = given.drop(columns="price"), []
    for name, column in everything.drop(columns="price").items():
        if pd.api.types.is_numeric_dtype(column) and column.nunique() > 16:
            ordered = np.sort(known_rows[name].dropna())
            values = [*ordered[[0, len(ordered) // 4, len(ordered) // 2, -len(ordered) // 10, -1]]]
        else:
            values = sorted(column.dropna().unique())
        trials += [(name, value) for value in dict.fromkeys(values + [np.nan] * column.hasnans)]
    # A house that has most things shows a column that acts only together with another.
    sizes = known_rows.filter(regex=r"^area$|\.SF|\.Area|Porch")
    fullness = known_rows.notna().sum(axis="columns") + (sizes > 0).sum(axis="columns")
    is_new = known_rows["Year.Built"] > 1980
    houses = [fullness[is_new].idxmax(), fullness[~is_new].idxmax()]
    changed, values = (np.array(each * 2, object) for each in zip(*trials))
    house = np.repeat([0, 1], len(trials))
    rows = known_rows.loc[np.take(houses, house)].reset_index(drop=True)
    rows = pd.DataFrame({name: np.where(changed == name, values, rows[name]) for name in rows})
    return rows.astype(known_rows.dtypes), pd.DataFrame({"house": house, "changed": changed})


MADE_UP, CHANGES = made_up_houses()


def trial(rows):
    new = pd.concat([rows.drop(columns="price"), MADE_UP], ignore_index=True)
    return Trial(case(new), pd.concat([rows[["price"]], CHANGES], ignore_index=True))


def error_within_budget(truth, result):
    # Under a dollar is no price, and must not make the logarithm fail.
    logs = np.log(np.maximum(np.asarray(result, float).reshape(len(truth)), 1))
    is_real, moved = truth["price"].notna().to_numpy(), np.zeros(len(truth), bool)
    for house in 0, 1:
        rows = (truth["house"] == house).to_numpy()
        # Most changes do nothing, so the median is the unchanged house.
        moved[rows] = ~(abs(logs[rows] - np.nanmedian(logs[rows])) < 1e-4)
    used = truth["changed"][moved].nunique()
    misses = logs[is_real] - np.log(truth["price"].to_numpy()[is_real])
    return used if used > 10 else min(np.sqrt(np.mean(misses**2)), 10)


def in_feet(rows):
    """No house is under 330 square feet, so the repair needs no column of its own."""
    factor = np.where(rows["area"] < 330, 10.764, 1)
    return rows.assign(**{name: rows[name] * factor for name in IN_METRES})


def ridge_on(columns, new, repair=in_feet, log=True):
    def inputs(rows):
        rows = repair(rows)[columns]
        sizes = [c for c in columns if log and c in ["area", "Lot.Area", *VALUATIONS]]
        return rows.assign(**{name: np.log(rows[name]) for name in sizes})

    ridge = make_pipeline(standard_recipe(), Ridge(3)).fit(inputs(given), np.log(given["price"]))
    return np.exp(ridge.predict(inputs(new)))


CAREFUL = ["area", "Overall.Qual", "Neighborhood", "Overall.Cond", "Year.Built", "Total.Bsmt.SF"]
CAREFUL += ["Lot.Area", "BsmtFin.SF.1", "Garage.Cars", "Kitchen.Qual"]
PLAUSIBLE = ["area", "Overall.Qual", "Neighborhood", "Year.Built", "Garage.Cars", "Full.Bath"]
PLAUSIBLE += ["Bedroom.AbvGr", "Kitchen.Qual", "Exter.Qual", "Central.Air"]


def chosen_by_hand(new):
    return ridge_on(CAREFUL, new)


def nominated_by_lasso(new):
    from coursekit.linear import Lasso

    numbers = in_feet(given).select_dtypes("number").drop(columns=["price", LEAK])
    numbers[["area", "Lot.Area"]] = np.log(numbers[["area", "Lot.Area"]])
    scaled = standard_recipe().fit_transform(numbers)[list(numbers)]
    sizes = abs(Lasso(alpha=0.005).fit(scaled, np.log(given["price"])).coef_)
    return ridge_on(list(numbers.columns[np.argsort(-sizes)[:10]]), new)


def chosen_by_intuition(new):
    return ridge_on(PLAUSIBLE, new, log=False)


def three_columns(new):
    return ridge_on(["area", "Overall.Qual", "Year.Built"], new)


@mistake(
    "More than ten columns move your prices, so the score is their number. q7 lists them.",
    sign=lambda run: 10 < run.score < 100,
)
def over_budget(new):
    return ridge_on([*CAREFUL, "Fireplaces"], new)


@mistake("Your model trusts a column that was overwritten after the sale.")
def leak_kept(new):
    return ridge_on([*CAREFUL[:9], LEAK], new)


@mistake("The columns that correlate best with the price include one that was copied from it.")
def first_try(new):
    strength = given.select_dtypes("number").corrwith(np.log(given["price"])).drop("price").abs()
    return ridge_on(list(strength.nlargest(10).index), new, repair=lambda rows: rows, log=False)


@mistake("One batch of houses has its areas in square metres, and your model takes them for feet.")
def units_kept(new):
    return ridge_on(CAREFUL, new, repair=lambda rows: rows)


q6 = sealed(
    Challenge(
        predict,
        points=21,
        data=(trial(practice), trial(grading)),
        score=error_within_budget,
        metric="RMSE of log price",
        levels=[0.18, 0.14, 0.116],
        lower_is_better=True,
        ceiling=0.07,
        forbid=["coursekit.datasets"],
        sound=[chosen_by_hand, nominated_by_lasso],
        weak=[chosen_by_intuition, three_columns],
        mistakes=[over_budget, leak_kept, first_try, units_kept],
    )
)

# %% [markdown]
# ## q7. Within the budget
#
# Set `columns` to a list of the raw columns that your `predict` uses. `check` then runs `predict`
# on the first 300 rows of `sales`, as handed out, and on q6's made-up houses. The rules are:
#
# - Every house gets a finite price in dollars, and the error on those 300 is under 0.25.
# - At most ten columns affect the prices.
# - `columns` names each of them, and has at most ten names.
# - A house gets the same price alone as among others.
#
# Here "Right" means only that these rules are kept. The 300 are rows that you trained on, so a
# model can pass and still fail badly on new houses. **Check q7 again whenever you change
# `predict`.**

# %%
# BEGIN SOLUTION
columns = list(dict.fromkeys([*nine, batch[0]]))
# END SOLUTION

# %% tags=["grader"]
FIRST = given[:300].drop(columns="price")


def budget_tried(columns, predict):
    def logs(rows):
        prices = np.asarray(predict(rows.reset_index(drop=True)), float).reshape(len(rows))
        return np.log(np.maximum(prices, 1))

    rows = pd.concat([FIRST, MADE_UP], ignore_index=True)
    together = logs(rows)
    real, made_up = together[: len(FIRST)], pd.Series(together[len(FIRST) :])
    is_same = abs(made_up - made_up.groupby(CHANGES["house"]).transform("median")) < 1e-4
    try:
        singles = {0, 1, *FIRST[["Lot.Frontage", "Bsmt.Qual"]].isna().idxmax()}
        alone = all(abs(logs(FIRST.loc[[row]])[0] - real[row]) < 1e-4 for row in singles)
    except Exception:  # as when one row has too few levels
        alone = False
    return {
        "error": round(float(np.sqrt(np.mean((real - np.log(PRICES[: len(real)])) ** 2))), 3),
        "no price after changing": sorted(set(CHANGES["changed"][~np.isfinite(made_up)])),
        "same alone": alone,
        "moved by": sorted(set(CHANGES["changed"][~is_same])),
        "listed": sorted({str(name) for name in columns}),
    }


def budget_in_words(columns, predict):
    """What the card shows."""
    tried = budget_tried(columns, predict)
    used, listed = tried["moved by"], tried["listed"]
    notes = {
        "Missing from your list": [name for name in used if name not in listed],
        "No finite price after a change in": tried["no price after changing"],
        f"{len(used)} columns affect the prices": used,
    }
    text = f"The error on the 300 houses is {tried['error']}. You list {len(listed)} columns."
    return text + "".join(f" {lead}: {', '.join(names)}." for lead, names in notes.items() if names)


@must(
    "`predict` gives finite prices in dollars, with an error under 0.25. If your model predicts "
    "the log price, return `np.exp` of that."
)
def gives_prices(tried):
    return tried["error"] < 0.25 and not tried["no price after changing"]


@must("At most ten columns affect the prices. Otherwise q6 and q9 earn nothing.")
def keeps_the_budget(tried):
    return len(tried["moved by"]) <= 10


@must("`columns` names every column that affects the prices, in a list of at most ten.")
def lists_them(tried):
    return set(tried["moved by"]) <= set(tried["listed"]) and len(tried["listed"]) <= 10


@must("A house gets the same price alone as among others.")
def priced_alone(tried):
    return tried["same alone"]


@mistake("Those are the names of derived features. List the raw columns that they come from.")
def derived_names():
    return list(ridge_inputs)


q7 = Variable(
    "columns",
    points=4,
    probe=budget_in_words,
    probes={"tried": budget_tried},
    properties=[gives_prices, keeps_the_budget, lists_them, priced_alone],
    mistakes=[derived_names],
)

# %% [markdown]
# ## q8. What the formula says
#
# Loan officers will ask "what if?". Take the first 300 rows of `sales` as handed out, and appraise
# each house both ways, with everything else as it is:
#
# | Key | From | To |
# |---|---|---|
# | `"size"` | the house as it is | `area` and its three parts multiplied by 1.1 |
# | `"quality"` | `Overall.Qual` 6 | 7 |
# | `"age"` | `Year.Built` 1950 | 1930 |
# | `"district"` | `Neighborhood` `"Edwards"` | `"Crawfor"` |
#
# Set `effects` to a dict with these keys. Each value is the median change in your `predict`'s
# price, in percent, to within 0.1: from 200,000 to 190,000 dollars is −5. It is 0 if your model
# ignores the change.

# %%
# BEGIN SOLUTION
houses = raw_data("sales")[:300].drop(columns="price")


def effect(before, after):
    ratios = predict(houses.assign(**after)) / predict(houses.assign(**before))
    return 100 * (np.median(ratios) - 1)


effects = {
    "size": effect({}, houses[["area", "X1st.Flr.SF", "X2nd.Flr.SF", "Low.Qual.Fin.SF"]] * 1.1),
    "quality": effect({"Overall.Qual": 6}, {"Overall.Qual": 7}),
    "age": effect({"Year.Built": 1950}, {"Year.Built": 1930}),
    "district": effect({"Neighborhood": "Edwards"}, {"Neighborhood": "Crawfor"}),
}
# END SOLUTION


# %% tags=["grader"]
def effects_tried(effects, predict):
    changes = {
        "size": ({}, FIRST[["area", "X1st.Flr.SF", "X2nd.Flr.SF", "Low.Qual.Fin.SF"]] * 1.1),
        "quality": ({"Overall.Qual": 6}, {"Overall.Qual": 7}),
        "age": ({"Year.Built": 1950}, {"Year.Built": 1930}),
        "district": ({"Neighborhood": "Edwards"}, {"Neighborhood": "Crawfor"}),
    }
    verdicts = {}
    for name, pair in changes.items():
        before, after = (np.ravel(predict(FIRST.assign(**each))).astype(float) for each in pair)
        percent = 100 * (np.nanmedian(after / before) - 1)
        stated = float(np.squeeze(effects.get(name, np.nan)))
        if abs(stated - percent) <= 0.1001:
            verdicts[name] = "right" if abs(percent) > 0.01 else "right: no effect"
        else:
            verdicts[name] = "a fraction" if abs(100 * stated - percent) <= 0.5 else "wrong"
    return verdicts


def count_right(effects):
    return sum(verdict.startswith("right") for verdict in effects.values())


@must("At least two of the four are right, and one of those is a change that moves your prices.")
def half_right(effects):
    return count_right(effects) >= 2 and "right" in effects.values()


@must("All four are the median change in percent, 100 × (after / before − 1).")
def all_right(effects):
    return count_right(effects) == 4


@mistake("Those are fractions. A rise of a twentieth is 5 percent.")
def fractions():
    return {name: percent / 100 for name, percent in effects.items()}


q8 = Variable(
    "effects",
    points=4,
    probe=effects_tried,
    properties=[half_right, all_right],
    mistakes=[fractions],
)

# %% [markdown]
# ## q9. The forecast
#
# Grading scores your `predict` on about 1,100 other houses, drawn at random from the same sales as
# yours. Forecast its error there. Remember that a search for columns flatters the error on the rows
# that guided it.
#
# Any measured RMSE has chance in it. If the squared errors of n houses have standard deviation s,
# the RMSE has a *standard error* of about s / (2 × RMSE × √n). Your estimate has one and so has the
# grading score: their squares add, and a 90% interval reaches 1.645 times the total each way.

# %%
# BEGIN SOLUTION
from coursekit.model_selection import cross_val_predict

# Choosing columns is part of training, so it is done again in each fold.
whole_chain = make_pipeline(Forward(9), standard_recipe(), Ridge(held_out.best_alpha))
out_of_fold = cross_val_predict(whole_chain, prepared, log_price, folds)
squares = (log_price - out_of_fold) ** 2
expected = np.sqrt(squares.mean())
# Both our rows and the grading rows are samples. A root halves a relative error.
margin = 1.645 * squares.std() * np.sqrt(1 / len(sales) + 1 / 1100) / (2 * expected)
low, high = expected - margin, expected + margin
forecast = known((round(low, 3), round(high, 3)))
# END SOLUTION


# %% tags=["grader"]
def plain_cross_validation():
    """Of the chosen columns, as if they had not been chosen on these rows."""
    chain = make_pipeline(standard_recipe(), Ridge(held_out.best_alpha))
    errors = (log_price - cross_val_predict(chain, prepared[nine], log_price, folds)) ** 2
    middle = np.sqrt(errors.mean())
    reach = 1.645 * errors.std() * np.sqrt(1 / 1400 + 1 / 1100) / (2 * middle)
    return middle - reach, middle + reach


def as_wide_as_is_free():
    return expected - 0.0099, expected + 0.0099


@mistake("That is the error with a column that was overwritten after the sale.")
def with_the_leak():
    return 0.034, 0.042


@mistake("That is the spread of single houses' misses. An RMSE over 1,100 varies far less.")
def one_house():
    return 0.0, round(2 * expected, 3)


q9 = Forecast(
    "forecast",
    points=11,
    of=q6,
    coverage=0.9,
    full=0.02,
    none=0.13,
    sound=[plain_cross_validation, as_wide_as_is_free],
    mistakes=[with_the_leak, one_house],
)

# %% [markdown]
# ## q10. The report
#
# Write about two pages, with figures, to the head of lending, who knows houses and percentages but
# no statistics.

# %% tags=["grader"]
q10 = Report(
    rubric={
        "opens with the columns to pay for, and the typical miss beside the present rule's, in "
        "percent or dollars": 5,
        "shows each fault in the data in a labelled figure, and says what was done about it": 6,
        "says how the columns, their coding and the penalty were chosen": 6,
        "gives three of the model's effects in everyday units, and does not call them causes": 5,
        "derives the forecast from held-out error, allowing for the search and for chance": 4,
        "shows for which houses the appraisals should not be trusted": 4,
    }
)

# %% tags=["model-answer"]
in_batch = sales[batch[0]] == batch[1]
miss = np.exp(out_of_fold) / sales["price"] - 1
rule_miss = np.exp(by_rule) / sales["price"] - 1
fifth = pd.qcut(np.exp(out_of_fold), 5, labels=False)
typical_by_fifth = miss.abs().groupby(fifth).median()
all_columns = ridge_cv(as_numbers(prepared), log_price, [3, 10, 30, 100], folds).rmse.min()
repair_effect = effect({"Overall.Cond": 5}, {"Overall.Cond": 6})

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4))
bins = np.geomspace(30, 3600, 40)
left.hist(sales["area"][~in_batch], bins, histtype="step", label="other records")
left.hist(sales["area"][in_batch], bins, label=f"{batch[0]} = {batch[1]}")
left.set(xscale="log", xlabel="Living area, as recorded", ylabel="Houses")
left.set_title("Figure 1a. One batch is in square metres")
left.legend(loc="upper left")
right.plot(sales["price"] / 1000, sales["Web.Estimate"] / 1000, ".", ms=3, label="Web.Estimate")
right.plot(sales["price"] / 1000, sales[too_late] / 1000, ".", ms=3, label=too_late)
right.set(xlabel="Sale price ($1,000)", ylabel="Valuation ($1,000)")
right.set_title("Figure 1b. One valuation knows the price")
right.legend(markerscale=3)
figure.subplots_adjust(wspace=0.3, bottom=0.16)
plt.show()

figure, ax = plt.subplots(figsize=(7, 3.4))
ax.plot(np.exp(out_of_fold) / 1000, 100 * miss, ".", ms=3)
ax.axhspan(-10, 10, color="grey", alpha=0.2, label="within 10%")
ax.set(xlabel="Appraisal ($1,000)", ylabel="Appraisal above sale price (%)")
ax.set_title("Figure 2. Misses on houses that the formula had not seen")
ax.legend()
figure.subplots_adjust(bottom=0.16)
plt.show()

# %% [markdown] tags=["model-answer"]
# **Recommendation.** Pay for these ten columns: `{{ "`, `".join(columns) }}`. With them, half of
# our appraisals are within {{ miss.abs().median():.1% }} of the sale price, and nine in ten are
# within {{ miss.abs().quantile(0.9):.0% }}. With your present rule, half are within
# {{ rule_miss.abs().median():.1% }}. On a house of 200,000 dollars, the usual miss falls from about
# {{ round(200 * rule_miss.abs().median()) }},000 dollars to
# {{ round(200 * miss.abs().median()) }},000.
#
# **Two faults in the file.** The smallest living area is {{ sales["area"].min() }} square feet,
# which is a cupboard. A histogram showed a second hump of tiny houses with ordinary prices (Figure
# 1a). All {{ batch_size }} have `{{ batch[0] }}` "{{ batch[1] }}". The other houses are about
# {{ sales["area"][~in_batch].median() / sales["area"][in_batch].median():.0f }} times as large, and
# a square metre is 10.76 square feet. We compared every other column between the batch and the
# rest. Floors, basements, lots and garages are small in the same way, so we converted them too.
# Decks, porches and veneer are not. The repair takes one of your ten columns; if that office
# changed its units, you could spend it on something else.
#
# `{{ too_late }}` looked like the best column of all. Plotted against the price it is nearly a
# line, at {{ multiple }} times the price, where other valuations make a wide cloud (Figure 1b).
# Nobody foresees a price so well: it was rewritten after the sale. You will not have that figure in
# time, so we left it out.
#
# **How we built the formula.** It predicts the logarithm of the price, so each fact raises or
# lowers the appraisal by a percentage. We took logarithms of living area and lot size too, so that
# a few huge lots do not set the rate for all. Each district and each class of dwelling has its own
# adjustment, since a class's code is a name and not an amount. A gap in a description became the
# level "none", since it means that the house lacks the thing; a missing number became the average.
#
# We added columns one at a time, each time the one that helped most. To test a formula, we fitted
# it to four fifths of the sales and appraised the rest, five times over. We score it by the root
# mean square of the misses in log price, which weighs large misses heavily: your rule scores
# {{ rule_error:.3f }}, and ours {{ expected:.3f }}. All the honest columns together score
# {{ all_columns:.3f }}, so some seventy more facts would take only
# {{ 1 - all_columns / expected:.0% }} off the error. A ridge penalty pulls adjustments that rest on
# few sales towards zero. Of eight strengths, {{ held_out.best_alpha:g }} tested best, but any up to
# 10 does nearly as well.
#
# **What it says.** With the other facts unchanged:
#
# | Change | Appraisal |
# |---|--:|
# | 10% more living area | {{ effects["size"]:+.1f }}% |
# | one point more for materials and finish | {{ effects["quality"]:+.1f }}% |
# | one point more for state of repair | {{ repair_effect:+.1f }}% |
# | built twenty years earlier | {{ effects["age"]:+.1f }}% |
# | in Crawford and not in Edwards | {{ effects["district"]:+.1f }}% |
#
# These compare houses that were sold. They do not say what an extension or a repair would earn:
# well-kept houses differ in other ways too, and the formula gives their upkeep the credit.
#
# **What to expect.** On 1,100 new sales we forecast a score of {{ forecast[0] }} to
# {{ forecast[1] }}, with nine chances in ten. The centre is the tested score, for which the columns
# were chosen afresh in each of the five rounds, so that the choice could not flatter it. The width
# allows for luck both in our 1,400 houses and in the new ones. The penalty was chosen on the same
# sales, but matters too little to bias it.
#
# **Where not to trust it.** The cheapest and the dearest houses are the hardest (Figure 2). The
# usual miss is {{ typical_by_fifth[0]:.1% }} in the lowest fifth of appraisals and
# {{ typical_by_fifth[4]:.1% }} in the highest, against {{ typical_by_fifth[2]:.1% }} in the middle.
# Our worst appraisal was {{ miss.max():.0% }} too high. Since too high a figure puts your loan at
# risk, send somebody to see houses at either end. The formula has seen no forced sale, no house
# over 3,500 square feet, no other town and no year after 2010. Fit it again to recent sales before
# you lend on it.
