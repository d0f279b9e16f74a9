# %% [markdown]
# # Project 1: Paint tonight?
#
# In this teaching scenario, the head of airfield maintenance at New York's three airports writes to
# you:
#
# > We repaint runway markings at night, between midnight and six. Any rain or snow in those hours
# > spoils the paint, and the runway has been closed for nothing. At 11 p.m. each foreman must
# > decide whether to go ahead, and at present he looks at the sky. I have a year of our evening
# > logs and the rain gauges' records, which nobody has ever checked. Tell me what is wrong with
# > them. Then give me a score for the risk of a wet night, and tell me honestly how good it is.
#
# The project follows lessons 1 and 2. It is about a week's work for two, and can be done alone. A
# pair hands in one notebook, with either id. No cell may take over five minutes.
#
# You will use learners that the course explains later. For now it is enough that each has `fit` and
# `predict`, and needs numbers without gaps.

# %% [markdown]
# ## The data
#
# Each row of `evenings` is one airport at 11 p.m., on one of 220 dates from all through 2013.
# The rows are in no particular order. The weather is from Wickham's nycflights13 (CC0). It has been
# **altered for teaching**: some values were changed or removed, and some columns were invented. The
# course's bundled copy (`coursekit.datasets`) must not be used in this project.
#
# The score is needed **at 11 p.m.** You will then have that evening's rows, as they stand at that
# hour. Your copy of the log was made at the end of the year. An empty cell means "not recorded",
# unless the table says otherwise.
#
# | Column of `evenings` | Meaning |
# |---|---|
# | `record` | the number of the log sheet |
# | `airport` | Newark (`EWR`), Kennedy (`JFK`) or LaGuardia (`LGA`), at most 21 miles apart |
# | `year`, `date` | the evening's year, and its date as year-month-day |
# | `observer` | which of the staff was on duty, by staff number |
# | `temp`, `dewp` | the temperature and the dew point, in °F |
# | `humid` | relative humidity, in percent |
# | `pressure` | air pressure at sea level, in millibars |
# | `pressure_change` | its rise since 5 p.m., in millibars, from a separate instrument |
# | `visib` | visibility in miles. The instrument reads no further than 10 |
# | `wind_dir` | where the wind comes from, in degrees: 90 is east and 360 is north. A calm has 0 |
# | `wind_speed`, `wind_gust` | in miles an hour. The gust is empty if there was none |
# | `precip` | rain or melted snow in the latest hour, in inches |
# | `delay`, `taxi_wait` | the mean delay of flights and the mean wait for a taxi, in minutes |
# | `pump_time`, `sweeper_time` | minutes for which the drainage pumps and the runway sweepers ran |
# | `drain_flow` | the flow in the main drain, in gallons a minute |
# | `callouts`, `phone_calls` | jobs for the duty engineers; calls to the duty desk |
# | `power_use` | electricity used on the apron, in kilowatt-hours |
#
# `gauge` has the hourly rain records for the day after each of your evenings. An hour in which a
# gauge was out of order has no row. The rows that it does have can be trusted.
#
# | Column of `gauge` | Meaning |
# |---|---|
# | `airport`, `date` | where and on what date the rain was measured |
# | `hour` | 0 for the hour after midnight, up to 23 |
# | `inches` | rain or melted snow in that hour |

# %% tags=["grader"]
import io

import numpy as np
import pandas as pd

from autograder import Challenge, Figure, Forecast, Report, Trial, Variable, case, known
from autograder import mistake, must, sealed, secret_order, secret_rng
from coursekit.datasets import load_nyc_weather

TIME_LIMIT = 300
ONE_DAY = pd.Timedelta(days=1)
# Each instrument's other unit, as (name, factor, offset), and the codes that it may be given.
UNITS = {
    "temp": ("degrees Celsius", 1 / 1.8, -32 / 1.8),
    "pressure": ("inches of mercury", 0.02953, 0),
    "dewp": ("degrees Celsius", 1 / 1.8, -32 / 1.8),
    "visib": ("kilometres", 1.609, 0),
    "humid": ("fractions", 0.01, 0),
}
CODES = {
    "temp": [99, -9, -40],
    "pressure": [888, 950, 1099],
    "dewp": [88, 99, -40],
    "visib": [-1, 99, 77],
    "humid": [0, -1, 111],
}
DUTY_LOG = {"pump_time": 14, "delay": 11, "taxi_wait": 8, "sweeper_time": 25, "drain_flow": 60}
DUTY_LOG |= {"callouts": 12, "phone_calls": 30, "power_use": 240}


def night_after(evenings, gauge, hours=range(6), days=1):
    """1 for a wet night, 0 for a dry one, and NaN where the gauge cannot say."""
    totals = gauge[gauge["hour"].isin(hours)].groupby(["airport", "date"])["inches"]
    dates = (pd.to_datetime(evenings["date"]) + days * ONE_DAY).dt.strftime("%Y-%m-%d")
    found = totals.agg(["sum", "size"]).reindex(list(zip(evenings["airport"], dates)))
    return np.select([found["sum"] > 0, found["size"] == len(hours)], [1, 0], np.nan)


def altered_weather():
    rng = secret_rng("weather")
    hourly = load_nyc_weather().rename(columns={"origin": "airport"})
    hourly["date"] = pd.to_datetime(hourly[["year", "month", "day"]]).dt.strftime("%Y-%m-%d")
    hourly = hourly.drop_duplicates(["airport", "date", "hour"]).set_index(["airport", "date"])
    rows = hourly[hourly["hour"] == 23].drop(columns=["month", "day", "hour", "time_hour"])
    rows["pressure_change"] = rows["pressure"] - hourly["pressure"][hourly["hour"] == 17]
    rows = rows.iloc[rng.permutation(len(rows))].reset_index().round(2)
    gauge = hourly[["hour", "precip"]].reset_index().rename(columns={"precip": "inches"})
    wet, n = night_after(rows, gauge), len(rows)

    # Of every three dates with like weather, one is for grading, so that luck moves a mark less.
    alike = rows.assign(wet=wet).groupby("date")[["wet", "humid"]].mean().round(6)
    alike = alike.assign(wet=alike["wet"] > 0).sort_values(["wet", "humid", "date"]).index
    is_graded = np.concatenate([rng.permutation(3) for _ in alike[::3]])[: len(alike)] == 0
    dates = [*rng.permutation(alike[~is_graded]), *alike[is_graded]]
    place = rows["date"].map({date: k for k, date in enumerate(dates)})
    part = np.select(
        [place < 220, np.isnan(wet), place < sum(~is_graded)], ["given", "", "practice"], "grading"
    )
    rows.insert(0, "record", 1000 + rng.permutation(9000)[:n])
    rows.insert(4, "observer", rng.choice([104, 117, 230, 258, 341, 409], n))

    # Each column of the duty log has busy nights. In one they are dry, until it is rewritten.
    leak = secret_order(list(DUTY_LOG), "the late column")[0]
    for (name, usual), share in zip(DUTY_LOG.items(), [0.2, 0.1, 0.3, 0.45, 0.15, 0.4, 0.12, 0.25]):
        chance = rng.random(n)
        is_busy = chance < share
        if name == leak:
            is_busy = np.where(part == "given", wet == 1, (chance < 0.45) & (wet == 0))
        rows[name] = (usual * np.exp(1.2 * is_busy + rng.normal(0, 0.28, n))).round().astype(int)

    sound = rows.copy()
    converted, coded = secret_order(list(UNITS), "the instruments")[:2]
    airport = secret_order(["LGA", "EWR", "JFK"], "the airport")[0]
    start = secret_order([130, 40, 70, 100, 160, 190, 220], "the period")[0] + rng.randint(15)
    period = [
        pd.Timestamp("2013-01-01") + k * ONE_DAY for k in (start, start + rng.randint(70, 110))
    ]
    in_period = (rows["airport"] == airport) & pd.to_datetime(rows["date"]).between(*period)
    _, factor, offset = UNITS[converted]
    rows.loc[in_period, converted] = (rows[converted] * factor + offset).round(2)
    code = CODES[coded][rng.randint(3)]
    rows.loc[rng.random(n) < rng.uniform(0.05, 0.08), coded] = code

    mornings = (pd.to_datetime(dates[:220]) + ONE_DAY).strftime("%Y-%m-%d")
    gauge = gauge[gauge["date"].isin(mornings)]
    outage = gauge.groupby(["airport", "date"]).ngroup().to_numpy()
    gauge = gauge[(rng.random(outage.max() + 1) > 0.015)[outage] & (rng.random(len(gauge)) > 0.003)]
    rows = pd.read_csv(io.StringIO(rows.to_csv(index=False)))
    return rows, sound, gauge, wet, part, leak, converted, airport, coded, code


LOGGED, SOUND, GAUGE, TRUTH, PART, LEAK, CONVERTED, AIRPORT, CODED, CODE = altered_weather()
given, as_measured = (rows[PART == "given"].reset_index(drop=True) for rows in (LOGGED, SOUND))
IS_CONVERTED = (given[CONVERTED] - as_measured[CONVERTED]).abs() > 0.001
PERIOD = given["date"][IS_CONVERTED].min(), given["date"][IS_CONVERTED].max()
WET = night_after(given, GAUGE)
RAW_DATA = {"evenings": given, "gauge": GAUGE}

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import raw_data

evenings = raw_data("evenings")
gauge = raw_data("gauge")

# %% [markdown]
# Wherever a question asks for something for each row of `evenings`, keep **all the rows, in the
# order in which they were handed out**. `raw_data("evenings")` always gives you a fresh copy.
#
# ## q1. What each column is
#
# pandas reads most of these columns as numbers, but a learner should not treat them all alike. Set
# `roles` to a dict that gives one of the words below for each of `record`, `airport`, `year`,
# `observer`, `dewp`, `wind_dir` and `pressure_change`.
#
# | Word | The column |
# |---|---|
# | `"identifier"` | only names its row: no two rows share a value |
# | `"constant"` | cannot tell any two rows apart |
# | `"category"` | puts the rows into groups that have no order |
# | `"amount"` | is a quantity that runs from low to high |
# | `"cycle"` | is a quantity whose highest values lie next to its lowest |

# %%
# BEGIN SOLUTION
roles = {
    "record": "identifier",
    "airport": "category",
    "year": "constant",
    "observer": "category",
    "dewp": "amount",
    "wind_dir": "cycle",
    "pressure_change": "amount",
}
# END SOLUTION


# %% tags=["grader"]
def roles_read(roles):
    asked = "record", "airport", "year", "observer", "dewp", "wind_dir", "pressure_change"
    words = {name: str(roles.get(name, "")).strip().lower() for name in asked}
    # One word for every column would otherwise earn a share.
    return words if len(set(words.values())) > 2 else dict.fromkeys(words, "too few kinds of role")


@mistake("A staff number is a name. Observer 230 is not about twice observer 117.", credit=0.75)
def staff_number_as_amount():
    return roles | {"observer": "amount"}


@mistake("A wind from 360° is almost the same as one from 10°.", credit=0.75)
def direction_as_amount():
    return roles | {"wind_dir": "amount"}


q1 = Variable(
    "roles", points=3, probe=roles_read, mistakes=[staff_number_as_amount, direction_as_amount]
)

# %% [markdown]
# ## q2. The label
#
# The night after an evening is the hours 0 to 5 of the next date. It is **wet** if that airport's
# gauge recorded anything above 0 in any of them, even if others are missing. It is **dry** if the
# gauge recorded 0 in all six. Otherwise nobody knows.
#
# Set `wet` to a Series, array or list with a value for each row of `evenings`: 1 for wet, 0 for
# dry, and `np.nan` for unknown. The rows with a 0 or a 1 are called *labelled* below.

# %%
# BEGIN SOLUTION
shift = gauge[gauge["hour"] <= 5].groupby(["airport", "date"])["inches"].agg(["sum", "size"])
shift = shift.reset_index()
shift["date"] = (pd.to_datetime(shift["date"]) - pd.Timedelta(days=1)).dt.strftime("%Y-%m-%d")
joined = evenings.merge(shift, on=["airport", "date"], how="left")
wet = pd.Series(np.nan, index=evenings.index)
wet[joined["size"] == 6] = 0
wet[joined["sum"] > 0] = 1
# END SOLUTION


# %% tags=["grader"]
def as_labels(wet):
    values = np.ravel(np.asarray(wet, object))
    return np.array([np.nan if pd.isna(value) else float(value) for value in values])


@mistake("Where the gauge was out of order you have a dry night. Nobody knows that.", credit=0.5)
def unknown_as_dry():
    return np.nan_to_num(WET)


@mistake("If some of the six hours are missing and the rest are dry, nobody knows.", credit=0.7)
def short_nights_as_dry():
    some = [night_after(given, GAUGE, [hour]) for hour in range(6)]
    return np.fmax.reduce(some)


HAS_GAP = np.isnan([night_after(given, GAUGE, [hour]) for hour in range(6)]).any(axis=0)


@mistake("Rain in any one hour makes the night wet, even if another hour is missing.", credit=0.7)
def short_nights_as_unknown():
    return np.where(HAS_GAP, np.nan, WET)


@mistake("The unknown nights are gone. Keep their rows, with `np.nan`.", credit=0.5)
def unknown_dropped():
    return WET[~np.isnan(WET)]


@mistake("That is the morning before the evening. The night's hours have the next date.")
def same_date():
    return night_after(given, GAUGE, days=0)


@mistake("You included hour 6, which begins when the shift ends.", credit=0.5)
def seven_hours():
    return night_after(given, GAUGE, range(7))


q2 = Variable(
    "wet",
    points=6,
    probe=as_labels,
    mistakes=[unknown_as_dry, short_nights_as_dry, unknown_dropped, same_date, seven_hours]
    # In some editions no wet night lacks an hour.
    + [short_nights_as_unknown] * bool((WET[HAS_GAP] == 1).any()),
)

# %% [markdown]
# ## q3. Three sets
#
# Set `part` to a Series, array or list with `"training"`, `"validation"` or `"test"` for each row
# of `evenings`, labelled or not. Training gets at least half of the rows, and each of the others at
# least a tenth. The model will be used all year round, so each set needs rows from all four
# quarters of the year. The airports share their weather, so no date may be in two sets.
# Neighbouring dates may be in different sets.

# %%
# BEGIN SOLUTION
from coursekit.preprocessing import three_way_split

dates = np.array(sorted(set(evenings["date"])))
part = pd.Series("", index=evenings.index)
for name, chosen in zip(["training", "validation", "test"], three_way_split(len(dates))):
    part[evenings["date"].isin(dates[chosen])] = name
# END SOLUTION

# %% tags=["grader"]
DATES = given["date"].to_numpy(str)


def as_words(part):
    return np.array([str(word).strip().lower() for word in np.ravel(np.asarray(part, object))])


def sets_read(part):
    words = as_words(part)
    if len(words) != len(DATES):
        raise ValueError("`part` must have a word for each row of `evenings`")
    if set(words) != {"training", "validation", "test"}:
        raise ValueError('`part` must use "training", "validation" and "test", and no other word')
    return words


@must("No date is in two sets.")
def divides_the_dates(part):
    return len(set(zip(DATES, as_words(part)))) == len(set(DATES))


# A set with a tenth of the dates may have a little under a tenth of the rows.
@must("The training set has at least half of the rows.")
def enough_to_train(part):
    return np.mean(as_words(part) == "training") >= 0.48


@must("No set has less than a tenth of the rows.")
def enough_to_test(part):
    return np.unique(as_words(part), return_counts=True)[1].min() >= 0.09 * len(DATES)


@must("Each set has rows from all four quarters of the year.")
def covers_the_year(part):
    return len(set(zip(as_words(part), pd.to_datetime(DATES).quarter))) == 12


@mistake("The airports share their weather, so a date's three rows must stay in one set.")
def split_by_row():
    return np.resize(["training", "training", "training", "validation", "test"], len(DATES))


@mistake("You trained on winter and spring, and test on autumn. Give each set the whole year.")
def split_by_season():
    return np.select(
        [DATES < "2013-08-15", DATES < "2013-10-20"], ["training", "validation"], "test"
    )


q3 = Variable(
    "part",
    points=4,
    probe=sets_read,
    properties=[divides_the_dates, enough_to_train, enough_to_test, covers_the_year],
    mistakes=[split_by_row, split_by_season],
)

# %% [markdown]
# ## q4. The wrong units
#
# For some weeks, one instrument at one airport reported in other units than the dictionary's. Set
#
# - `instrument` to its column and its airport, in the form `("wind_speed", "JFK")`;
# - `period` to the first and the last date in `evenings` on which it did so, each to within a
#   week, in the form `("2013-01-05", "2013-01-31")`.
#
# The instrument and each date earn a third, and the dates count only with the right instrument. In
# q4 to q7, `check` confirms only the form of your answer, so make sure of your evidence.

# %%
# BEGIN SOLUTION
instrument = known((CONVERTED, AIRPORT))
period = known(PERIOD)
# END SOLUTION


# %% tags=["grader"]
def plain(name):
    return "".join(filter(str.isalnum, str(name).lower()))


COLUMNS = sorted(map(plain, given.columns))


def ends_of(period):
    first, last = sorted(pd.Timestamp(str(date)) for date in period)
    return first, last


@must("`instrument` is a pair: the name of a column of `evenings`, and an airport's code.")
def a_column_and_an_airport(instrument):
    a, b = map(plain, instrument)
    return any(x in COLUMNS and y in ("ewr", "jfk", "lga") for x, y in [(a, b), (b, a)])


@must('`period` is a pair of dates in 2013, such as `("2013-01-05", "2013-01-31")`.')
def two_dates(period):
    # An answer may be out by a week.
    first, last = ends_of(period)
    return first >= pd.Timestamp("2012-12-25") and last <= pd.Timestamp("2014-01-07")


@must("`instrument` has the column and the airport that were in other units.")
def the_instrument(instrument):
    return sorted(map(plain, instrument)) == sorted(map(plain, [CONVERTED, AIRPORT]))


@must("The first date of `period` is right to within a week.")
def the_start(period):
    return abs(ends_of(period)[0] - pd.Timestamp(PERIOD[0])) <= pd.Timedelta(days=7)


@must("The last date of `period` is right to within a week.")
def the_end(period):
    return abs(ends_of(period)[1] - pd.Timestamp(PERIOD[1])) <= pd.Timedelta(days=7)


@mistake("The instrument was right for most of the year. Compare it with the other airports'.")
def all_year():
    return (CONVERTED, AIRPORT), ("2013-01-01", "2013-12-30")


@mistake("That column has a code for a missing value, at every airport. Its units are right.")
def the_coded_column():
    return (CODED, AIRPORT), PERIOD


q4 = sealed(
    Variable(
        ["instrument", "period"],
        points=9,
        form=[a_column_and_an_airport, two_dates],
        properties=[the_instrument, the_start, the_end],
        mistakes=[all_year, the_coded_column],
    )
)

# %% [markdown]
# ## q5. A gap in disguise
#
# In one column, a number that the dictionary does not mention was written whenever the reading was
# missing. Set `coded_column` to the column's name, and `code` to the number. The column earns
# half, and the number counts only with the right column.

# %%
# BEGIN SOLUTION
coded_column = known(CODED)
code = known(CODE)
# END SOLUTION


# %% tags=["grader"]
@must("`coded_column` is the name of one column of `evenings`.")
def a_coded_column(coded_column):
    return plain(coded_column) in COLUMNS


@must("`code` is one number, and not NaN.")
def a_number(code):
    return np.isfinite(float(np.squeeze(code)))


@must("`coded_column` names the one column with an undocumented code.")
def the_column(coded_column):
    return plain(coded_column) == plain(CODED)


@must("`code` is the number that stands for a missing reading.")
def the_code(code):
    return abs(float(np.squeeze(code)) - CODE) < 0.01


@mistake("A direction of 0 is a calm, as the dictionary says. No reading is missing there.")
def a_calm():
    return "wind_dir", 0


q5 = sealed(
    Variable(
        ["coded_column", "code"],
        points=3,
        form=[a_coded_column, a_number],
        properties=[the_column, the_code],
        mistakes=[a_calm],
    )
)

# %% [markdown]
# ## q6. Filled in the day after
#
# One column of your copy was rewritten on the following day, when the night's weather was known.
# At 11 p.m. it holds something else. Set `too_late` to its name.

# %%
# BEGIN SOLUTION
too_late = known(LEAK)
# END SOLUTION


# %% tags=["grader"]
@must("`too_late` is the name of one column of `evenings`.")
def a_late_column(too_late):
    return plain(too_late) in COLUMNS


@must("`too_late` names the one column that was rewritten.")
def the_late_column(too_late):
    return plain(too_late) == plain(LEAK)


@mistake("Rain at 11 p.m. often goes on past midnight, but it is known in time.")
def merely_useful():
    return "precip"


@mistake("Only one column was rewritten.")
def the_whole_log():
    return list(DUTY_LOG)


q6 = sealed(
    Variable(
        "too_late",
        points=7,
        form=[a_late_column],
        properties=[the_late_column],
        mistakes=[merely_useful, the_whole_log],
    )
)

# %% [markdown]
# ## q7. The repair
#
# Set `repaired` to a copy of `evenings` in which the readings of q4 are converted to the
# dictionary's units, and the codes of q5 are `np.nan`. A converted reading may be out by one unit:
# one degree, say, or one mile. Keep every row, and the dictionary's ten columns from `temp` to
# `precip`. Leave their sound readings as they are. Other columns do not matter here.
#
# Each of the two repairs earns a third. The last third is for doing no harm, once either is made.
# An error of a week at each end of the period costs nothing.

# %%
# BEGIN SOLUTION
from coursekit.preprocessing import mark_missing

factor, offset = known((round(1 / UNITS[CONVERTED][1], 4), 32 if UNITS[CONVERTED][2] else 0))


def repair(rows):
    rows = mark_missing(rows, {coded_column: code})
    column, airport = instrument
    is_wrong = (rows["airport"] == airport) & rows["date"].between(*period)
    rows.loc[is_wrong, column] = rows.loc[is_wrong, column] * factor + offset
    return rows


repaired = repair(evenings)
# END SOLUTION

# %% tags=["grader"]
READINGS = sorted([*UNITS, "pressure_change", "wind_dir", "wind_speed", "wind_gust", "precip"])
AS_LOGGED = given[READINGS].agg(["count", "sum"]).round(2)


@must("`repaired` is a DataFrame with a row for each row of `evenings`.")
def every_row(repaired):
    return isinstance(repaired, pd.DataFrame) and len(repaired) == len(DATES)


@must("`repaired` has the dictionary's ten columns from `temp` to `precip`.")
def every_reading(repaired):
    return set(READINGS) <= set(repaired.columns)


@must("Some reading in `repaired` differs from the one that was handed out.")
def not_a_mere_copy(repaired):
    theirs = repaired[READINGS].apply(pd.to_numeric, errors="coerce").astype(float)
    return not np.allclose(theirs.agg(["count", "sum"]), AS_LOGGED, rtol=0, atol=0.1)


def verdicts(repaired):
    """Whether the units are mended, the codes are mended, and the rest is unharmed."""
    if "record" in repaired and set(repaired["record"]) == set(given["record"]):
        repaired = repaired.set_index("record").loc[given["record"]]
    theirs = repaired.reset_index(drop=True).reindex(columns=READINGS)
    theirs = theirs.apply(pd.to_numeric, errors="coerce").astype(float)
    dates, (first, last) = pd.to_datetime(given["date"]), pd.to_datetime(list(PERIOD))
    is_near_an_end = np.minimum(abs(dates - first), abs(dates - last)) <= pd.Timedelta(days=7)
    is_close = (theirs - as_measured[READINGS]).abs() <= 1
    is_code = given[CODED] == CODE
    is_sound = given[READINGS].notna()
    is_sound[CODED] &= ~is_code
    is_sound[CONVERTED] &= ~IS_CONVERTED & ~(is_near_an_end & (given["airport"] == AIRPORT))
    is_sound["wind_dir"] &= given["wind_dir"] != 0  # a calm may fairly be marked as a gap
    is_kept = (theirs - given[READINGS]).abs() <= 0.051
    has_column = is_kept[CODED][is_sound[CODED]].mean() > 0.5
    return (
        is_close[CONVERTED][IS_CONVERTED & ~is_near_an_end].mean() >= 0.9,
        has_column and theirs[CODED][is_code].isna().all(),
        (is_sound & ~is_kept).sum().max() <= 5,
    )


@must("At least one of the two repairs is made, in a table of all the rows.")
def one_repair(repaired):
    return len(repaired) == len(given) and any(verdicts(repaired)[:2])


@must("Both repairs are made: that of the units, and that of the codes.")
def both_repairs(repaired):
    return all(verdicts(repaired)[:2])


@must("The sound readings are as they were.")
def no_harm(repaired):
    return verdicts(repaired)[2]


@mistake("A code is no reading. Mark it as a gap, and let the model's pipeline fill it.")
def codes_left():
    return repaired.assign(**{CODED: given[CODED]})


@mistake("You converted the other airports too, whose instruments were right.")
def every_airport():
    is_wrong = given["date"].between(*PERIOD)
    return repaired.assign(
        **{CONVERTED: given[CONVERTED].mask(is_wrong, given[CONVERTED] * factor + offset)}
    )


q7 = sealed(
    Variable(
        "repaired",
        points=9,
        form=[every_row, every_reading, not_a_mere_copy],
        properties=[one_repair, both_repairs, no_harm],
        mistakes=[codes_left, every_airport],
    )
)

# %% [markdown]
# ## q8. Three learners
#
# Compare these three, with any settings, on features of your choice:
#
# - `"tree"`: `coursekit.trees.DecisionTree` learns a chain of yes-or-no questions, at most
#   `max_depth` long. By default it has no limit.
# - `"logistic"`: `coursekit.linear.LogisticRegression` learns a weighted sum of the features, and
#   turns it into a probability.
# - `"svm"`: `coursekit.svm.LinearSVM` learns a weighted sum too, chosen to leave a wide gap between
#   wet and dry.
#
# Set
#
# - `inputs` to a DataFrame of your features, with a row for each row of `evenings`. The label is
#   not a feature;
# - `learners` to a dict from the three names to models for `inputs`. Each may be a pipeline that
#   ends in that learner;
# - `errors` to a DataFrame with the three names as its index, and the columns `"training"` and
#   `"validation"`. It holds the share of wrong predictions, from 0 to 1, on the labelled rows of
#   your two sets, for each model after it has learned from the labelled training rows alone.
#
# `check` trains a copy of each model with your `wet` and `part`, and must get your errors to within
# 0.005.

# %%
# BEGIN SOLUTION
from coursekit.linear import LogisticRegression
from coursekit.pipeline import make_pipeline
from coursekit.preprocessing import Imputer, Standardizer
from coursekit.svm import LinearSVM
from coursekit.trees import DecisionTree


def features(rows):
    angle, speed = np.radians(rows["wind_dir"]), rows["wind_speed"]
    unused = ["record", "airport", "year", "date", "observer", "wind_dir", "wind_gust", too_late]
    return rows.drop(columns=unused).assign(
        precip=(rows["precip"] > 0).astype(float),
        from_east=speed * np.sin(angle),
        from_north=speed * np.cos(angle),
    )


def prepared(learner):
    return make_pipeline(Imputer(), Standardizer(), learner)


inputs = features(repaired)
rows_of = {name: (part == name) & wet.notna() for name in ("training", "validation", "test")}


def both_errors(model):
    model.fit(inputs[rows_of["training"]], wet[rows_of["training"]])
    is_wrong = model.predict(inputs) != wet
    return {name: is_wrong[rows_of[name]].mean() for name in ("training", "validation")}


learners = {
    "tree": prepared(DecisionTree()),
    "logistic": prepared(LogisticRegression()),
    "svm": prepared(LinearSVM()),
}
errors = pd.DataFrame({name: both_errors(model) for name, model in learners.items()}).T
#!> inputs = None
#!> learners = None
#!> errors = None
# END SOLUTION


# %% tags=["grader"]
def is_label(column, y):
    pairs = set(zip(as_words(column)[~np.isnan(y)], y[~np.isnan(y)]))
    return len(pairs) == len({value for value, _ in pairs}) == len({c for _, c in pairs}) == 2


def last_step(model):
    return last_step(model.steps[-1][1]) if hasattr(model, "steps") else model


def errors_tried(errors, inputs, learners, wet, part):
    """In words, since the card shows it."""
    from coursekit.model_selection import fit_on_rows

    y, sets = as_labels(wet), as_words(part)
    rows = {s: np.flatnonzero((sets == s) & ~np.isnan(y)) for s in ("training", "validation")}
    if len(inputs) != len(y):
        raise ValueError("`inputs` and `wet` must both have a row for each row of `evenings`")
    for name, column in pd.DataFrame(inputs).items():
        if is_label(column, y):
            raise ValueError(f"the column {name!r} of `inputs` is the label itself")
    table, y = pd.DataFrame(errors), np.nan_to_num(y).astype(int)
    table, found = table.T if "tree" in table.columns else table, {}
    kinds = {"tree": "DecisionTree", "logistic": "LogisticRegression", "svm": "LinearSVM"}
    for name, kind in kinds.items():
        model = fit_on_rows(learners[name], inputs, y, rows["training"])
        faults = [f"the model is not a {kind}"] * (type(last_step(learners[name])).__name__ != kind)
        for which, used in rows.items():
            error = np.mean(model.predict(pd.DataFrame(inputs).iloc[used]) != y[used])
            if not abs(table.loc[name, which] - error) <= 0.00501:
                faults.append(f"its {which} error is not the one that you give")
        found[name] = ", and ".join(faults) or "agrees"
    return "; ".join(f"{name}: {verdict}" for name, verdict in found.items())


@must("Trained again, the models get the errors that you give. One that does earns a share.")
def one_learner(errors):
    return "agrees" in errors


@must("Each model is, or ends in, the learner that its name stands for.")
def as_named(errors):
    return "is not a" not in errors


@must("Each of the three learners gets the two errors that you give for it.")
def three_learners(errors):
    return errors.count("agrees") == 3


@mistake(
    "No model has the errors that you give. Train on the labelled training rows alone, and give "
    "the share of labelled rows that is wrong, from 0 to 1."
)
def accuracies():
    return 1 - errors


q8 = Variable(
    "errors",
    points=5,
    probe=errors_tried,
    properties=[one_learner, as_named, three_learners],
    mistakes=[accuracies],
)

# %% [markdown]
# ## q9. Learning by heart
#
# How deep should the tree be? Take the tree and the `inputs` of q8, and change only its
# `max_depth`. Set `depth_figure` to a figure with one panel and two curves: the training error and
# the validation error, as in q8, against `max_depth`. Use the same six or more depths for both,
# from 1 to a depth at which the training error is under 0.01. Label both axes, and name the curves
# in a legend, with the words "training" and "validation".
#
# `check` trains the tree again at some of your depths, and must get your errors to within 0.005.

# %%
# BEGIN SOLUTION
depths = [1, 2, 3, 4, 6, 8, 11, 15, 20]
by_depth = pd.DataFrame([both_errors(prepared(DecisionTree(depth))) for depth in depths], depths)

depth_figure, ax = plt.subplots(figsize=(7, 3.4))
ax.plot(depths, by_depth["training"], "o--", label="training")
ax.plot(depths, by_depth["validation"], "o-", label="validation")
ax.set(xlabel="Greatest depth of the tree", ylabel="Share of nights wrong", xticks=depths)
ax.set_title("Figure 3. A deep tree learns the training nights by heart")
ax.legend()
depth_figure.subplots_adjust(bottom=0.16)
plt.show()
# END SOLUTION


# %% tags=["grader"]
def two_curves(panels):
    """The one that ends lowest and the other, each as rows of (depth, error), and their names."""
    if len(panels) != 1 or len(panels[0]["series"]) < 2:
        raise ValueError("the figure must have one panel, with two curves")
    (panel,) = panels
    curves = [(np.asarray(s), str(n).lower()) for s, n in zip(panel["series"], panel["names"])]
    least = min(6, max(len(points) for points, _ in curves))
    curves = [(p[np.argsort(p[:, 0])], name) for p, name in curves if len(p) >= least]
    curves.sort(key=lambda each: (each[0][-1, 1], "train" not in each[1]))
    others = [each for each in curves[1:] if "valid" in each[1]] or curves[1:]
    return *curves[0], *others[-1]


def retrained(depth_figure, inputs, learners, wet, part):
    """Whether q8's tree has the plotted errors, at up to five of the depths."""
    from autograder.figures import read
    from coursekit.base import clone
    from coursekit.model_selection import fit_on_rows

    y, sets = as_labels(wet), as_words(part)
    rows = [np.flatnonzero((sets == s) & ~np.isnan(y)) for s in ("training", "validation")]
    low, _, high, _ = two_curves(read(depth_figure))
    y = np.nan_to_num(y).astype(int)
    for depth, error in low[:: len(low) // 5 + 1]:
        model = clone(learners["tree"])
        last_step(model).max_depth = round(depth)
        is_wrong = fit_on_rows(model, inputs, y, rows[0]).predict(inputs) != y
        plotted = sorted([error, np.interp(depth, *high.T)])
        found = sorted(is_wrong[each].mean() for each in rows)
        if not np.allclose(plotted, found, rtol=0, atol=0.00501):
            theirs, ours = (f"{a:.3f} and {b:.3f}" for a, b in (plotted, found))
            raise ValueError(f"at depth {depth:g} you plot {theirs}, and `check` gets {ours}")
    return True


@must(
    "The two curves of its one panel are the shares of wrong predictions that the tree of q8 gets "
    "at those depths, on the labelled rows of your training and validation sets."
)
def has_both_errors(is_repeated):
    return is_repeated


@must("Both curves use the same six or more depths.")
def same_depths(depth_figure):
    low, _, high, _ = two_curves(depth_figure)
    return len(low) >= 6 and np.allclose(low[:, 0], high[:, 0])


@must("The depths start at 1.")
def from_a_stump(depth_figure):
    return two_curves(depth_figure)[0][0, 0] <= 1


@must("The depths go on until the training error is under 0.01.")
def deep_enough(depth_figure):
    return two_curves(depth_figure)[0][-1, 1] < 0.01


@must("Both axes have labels.")
def labelled(depth_figure):
    return bool(depth_figure[0]["x"] and depth_figure[0]["y"])


@must('A legend says which curve is "training" and which is "validation".')
def curves_named(depth_figure):
    _, low, _, high = two_curves(depth_figure)
    legend = str(depth_figure[0]["legend"]).lower()
    is_swapped = "valid" in low and "train" in high
    return "train" in legend and "valid" in legend and not is_swapped


def drawn(table):
    from matplotlib.figure import Figure as Canvas

    ax = Canvas().subplots()
    for name, curve in table.items():
        ax.plot(table.index, curve, label=name)
    ax.set(xlabel="Depth", ylabel="Error")
    ax.legend()
    return ax


@mistake("Training error alone always favours the deepest tree. Add the validation error.")
def training_alone():
    return drawn(by_depth[["training"]])


@mistake("Those curves show the share that is right. Plot the share that is wrong.")
def accuracy_drawn():
    return drawn(1 - by_depth)


q9 = Figure(
    "depth_figure",
    points=4,
    probes={"is_repeated": retrained},
    properties=[has_both_errors, same_depths, from_a_stump, deep_enough, labelled, curves_named],
    mistakes=[training_alone, accuracy_drawn],
)

# %% [markdown]
# ## q10. The score
#
# Write `predict(new)`. It gets raw rows for other dates of 2013, with all the columns of `evenings`
# as they stand at 11 p.m. It returns a number for each row, in order and with no NaN: the higher,
# the likelier a wet night. The new rows have the same gaps, codes and wrong units as yours.
#
# `predict` may use whatever your notebook has fitted. You may train on any of your dates, earlier
# or later than the new ones, and once you have used your test set you may refit on all of them. But
# a row's features must be known on its evening: do not look up the next day's readings.
#
# It is judged by the AUC of lesson 2, for which 0.5 is guessing. So return scores, as from
# `decision_function`, and not just 0 or 1. There are too few dates to tell a good model from a
# slightly better one, and the levels do not try. The first asks for clearly more than guessing. A
# logistic regression on sound readings of the evening's weather reaches all three.

# %%
# BEGIN SOLUTION
from coursekit.metrics import roc_auc

# A smaller C holds the weights nearer to zero, which suits so few wet nights.
model = prepared(LogisticRegression(C=0.1))
both_errors(model)
scores = model.decision_function(inputs)
test_auc = roc_auc(wet[rows_of["test"]], scores[rows_of["test"]])
is_labelled = wet.notna()
model.fit(inputs[is_labelled], wet[is_labelled])
# END SOLUTION


def predict(new):
    # BEGIN SOLUTION
    return model.decision_function(features(repair(new)))
    # END SOLUTION


# %% tags=["grader"]
def trial(name):
    return Trial(case(LOGGED[name == PART].reset_index(drop=True)), TRUTH[name == PART].astype(int))


@must("`predict` returns one number for each row, and not a table of several columns.")
def one_column(result):
    return np.squeeze(np.asarray(result, float)).ndim == 1


@must("No score is NaN or infinite. The new rows have gaps too.")
def no_gaps(result):
    return np.isfinite(np.asarray(result, float)).all()


@must("The scores are not just 0 or 1. Use `decision_function`, or the probability of a wet night.")
def not_decisions(result):
    return not np.isin(np.asarray(result, float), [0, 1]).all()


def learned(learner, table, new):
    from coursekit.pipeline import standard_recipe

    has_label = ~np.isnan(WET)
    fitted = make_pipeline(standard_recipe(), learner).fit(table(given)[has_label], WET[has_label])
    if isinstance(learner, DecisionTree):
        return fitted.predict_proba(table(new))[:, 1]
    return fitted.decision_function(table(new))


def readings_as_they_are(new):
    return learned(LogisticRegression(), lambda rows: repair(rows)[[*READINGS, "airport"]], new)


def a_few(rows):
    few = ["humid", "visib", "precip", "pressure", "pressure_change", "from_east"]
    return features(repair(rows))[few]


def logistic_on_a_few(new):
    return learned(LogisticRegression(), a_few, new)


def svm_on_a_few(new):
    return learned(LinearSVM(), a_few, new)


def shallow_tree(new):
    return learned(DecisionTree(3), lambda rows: features(repair(rows)), new)


@mistake("The raw table has a column that was rewritten the day after, and your model trusts it.")
def first_try(new):
    return learned(LogisticRegression(), lambda rows: rows, new)


def follows_the_leak(run):
    return pd.Series(run.result).rank().corr(run.arguments["new"][LEAK].rank()) > 0.5


@mistake("Your model leans on a column that holds something else at 11 p.m.", sign=follows_the_leak)
def leak_kept(new):
    return learned(LogisticRegression(C=0.1), lambda rows: repair(rows)[[*READINGS, LEAK]], new)


q10 = sealed(
    Challenge(
        predict,
        points=12,
        data=(trial("practice"), trial("grading")),
        score=roc_auc,
        metric="AUC",
        levels=[0.66, 0.69, 0.72],
        ceiling=0.985,
        forbid=["coursekit.datasets"],
        form=[one_column, no_gaps, not_decisions],
        sound=[readings_as_they_are, logistic_on_a_few],
        weak=[svm_on_a_few, shallow_tree],
        mistakes=[first_try, leak_kept],
    )
)

# %% [markdown]
# ## q11. The forecast
#
# Grading scores your `predict` on about 120 other dates, with the same mix of weather as yours,
# which give about 360 rows. Forecast its AUC there, as two numbers from 0 to 1.
#
# Your own estimate comes from a sample of dates, and so does the result, so both have luck in them.
# The typical size of that luck is called a **standard error**. Chapter 6 has the theory; here is a
# method that you can use now. `cross_val_predict` and `group_k_fold` are in
# `coursekit.model_selection`.
#
# 1. **Estimate.** Your test set has too few wet nights, so let each fifth of the dates be the test
#    in turn. With the labelled rows' features `X`, labels `y` and `dates`,
#    `cross_val_predict(model, X, y, group_k_fold(dates), "decision_function")` scores each row by a
#    copy of your model that has not seen its date. The AUC of these scores is your estimate.
# 2. **Measure the luck.** Imitate grading: draw 120 of your dates at random, *with replacement*,
#    and take the AUC of those scores on their rows. A date that is drawn twice gives its rows
#    twice. Do this a few hundred times. The standard deviation of the AUCs is the standard error
#    of a result on 120 dates.
# 3. **Allow for your own luck.** Your estimate rests on only 220 dates, which multiplies the
#    standard error by $\sqrt{1 + 120/220} \approx 1.24$.
# 4. **Make the interval.** About nine results in ten fall within 1.645 such standard errors of the
#    estimate. No AUC is above 1.
#
# Any other honest method is welcome. `check` cannot tell whether your interval will hold the
# result, and a narrow one that misses earns little or nothing.

# %%
# BEGIN SOLUTION
from coursekit.model_selection import cross_val_predict, group_k_fold

y, days = wet[is_labelled].to_numpy(), evenings["date"][is_labelled].to_numpy(str)
folds = list(group_k_fold(days))
held_out = cross_val_predict(model, inputs[is_labelled], y, folds, "decision_function")
expected = roc_auc(y, held_out)

# Draw whole dates, since a date's rows share their luck.
rng, by_date = np.random.default_rng(0), [np.flatnonzero(days == day) for day in np.unique(days)]
samples = [rng.integers(len(by_date), size=120) for _ in range(200)]
samples = [np.concatenate([by_date[k] for k in sample]) for sample in samples]
luck = np.std([roc_auc(y[sample], held_out[sample]) for sample in samples])
margin = 1.645 * luck * np.sqrt(1 + 120 / len(by_date))  # our own dates are a sample too
low, high = float(expected - margin), float(min(expected + margin, 1))
forecast = known((round(low, 3), round(high, 3)))
# END SOLUTION


# %% tags=["grader"]
def from_folds(widening):
    aucs = [roc_auc(y[rows], held_out[rows]) for _, rows in folds]
    reach = 1.645 * widening * np.std(aucs, ddof=1) / np.sqrt(len(aucs))
    return np.mean(aucs) - reach, min(np.mean(aucs) + reach, 1)


def plain_cross_validation():
    return from_folds(1)


def folds_and_the_luck_of_grading():
    return from_folds(np.sqrt(1 + 220 / 120))


@mistake("That is the AUC with a column that was rewritten the day after, or on training rows.")
def with_the_leak():
    return 0.985, 1.0


@mistake("An interval from guessing to perfect tells the foreman nothing.")
def anything():
    return 0.5, 1.0


q11 = Forecast(
    "forecast",
    points=8,
    of=q10,
    coverage=0.9,
    full=0.26,
    none=0.74,  # so that the whole range, from guessing to perfect, earns half
    sound=[plain_cross_validation, folds_and_the_luck_of_grading],
    mistakes=[with_the_leak, anything],
)

# %% [markdown]
# ## q12. The report
#
# Write about two pages, with figures, to the head of airfield maintenance, who knows the weather
# but no statistics. Put what matters most first; do not tell the story of your week.
#
# A *night* is one labelled row: one airport on one date. It is *spoiled* if the crew paints and it
# is wet, and *lost* if the crew stands down and it is dry. He reckons that a spoiled night costs as
# much as three lost ones. Count them with scores from a model that had not seen those dates. At
# present, a foreman stands down only if it is already raining at 11 p.m. (`precip` above 0). Your
# score may turn out no better than that. Saying so costs you nothing.

# %% tags=["grader"]
q12 = Report(
    rubric={
        "opens with what the score can do for a foreman, in nights spoiled and nights lost, beside "
        "painting every night and the foremen's present rule": 4,
        "shows the evidence for each fault in the log, and says what was done about it": 6,
        "says which columns were left out or recoded, and why": 3,
        "says how the label was made, how many nights are wet or unknown, and why the rows were "
        "split as they were": 4,
        "gives the training and validation errors of the three learners beside that of always "
        'saying "dry", and says which of them overfit': 5,
        "names the readings that the final model relies on, and says whether they make sense as "
        "weather": 2,
        "says where the forecast comes from, what the test set was used for, and why so few dates "
        "leave doubt": 4,
        "has at least two labelled figures that the text uses, and keeps to about two pages": 2,
    }
)

# %% tags=["model-answer"]
column, airport = instrument
# The score is the logarithm of the odds of rain, and odds of 1 to 3 are where stopping pays.
rules = {"never": y < 0, "sky": inputs["precip"][is_labelled] > 0, "score": held_out > -np.log(3)}
spoiled = {name: np.sum(~stops & (y == 1)) for name, stops in rules.items()}
lost = {name: np.sum(stops & (y == 0)) for name, stops in rules.items()}
cost = {name: 3 * spoiled[name] + lost[name] for name in rules}
always_dry = {name: wet[rows].mean() for name, rows in rows_of.items()}
weights = pd.Series(model.steps[-1][1].coef_, inputs.columns)

shown = errors.map("{:.1%}".format)

figure, ax = plt.subplots(figsize=(8, 3.4))
for name, rows in evenings.groupby("airport"):
    ax.plot(pd.to_datetime(rows["date"]), rows[column], "x" if name == airport else ".", label=name)
ax.set(xlabel="Date", ylabel="Temperature, as logged")
ax.set_title("Figure 1. One thermometer parts company with the others")
ax.legend()
figure.subplots_adjust(bottom=0.16)
plt.show()

figure, ax = plt.subplots(figsize=(7, 3.4))
bins = np.arange(0, evenings[too_late].max() + 3, 3)
ax.hist(evenings[too_late][wet == 0], bins, label="dry night")
ax.hist(evenings[too_late][wet == 1], bins, histtype="step", linewidth=2, label="wet night")
ax.set(xlabel=f"{too_late} (minutes)", ylabel="Evenings")
ax.set_title("Figure 2. The pumps seem to know what the night will bring")
ax.legend()
figure.subplots_adjust(bottom=0.16)
plt.show()

# %% [markdown] tags=["model-answer"]
# **What the score can do.** A spoiled night costs three lost ones, so a foreman should stand down
# when the chance of rain is over one in four. On {{ len(y) }} nights that the model had not seen:
#
# | Stand down | Spoiled | Lost | Cost, in lost nights |
# |---|--:|--:|--:|
# | never | {{ spoiled["never"] }} | {{ lost["never"] }} | {{ cost["never"] }} |
# | if it is raining | {{ spoiled["sky"] }} | {{ lost["sky"] }} | {{ cost["sky"] }} |
# | by the score | {{ spoiled["score"] }} | {{ lost["score"] }} | {{ cost["score"] }} |
#
# The score is much better than painting every night, but no better than your foremen: it saves a
# few more shifts, and stands crews down on many more dry nights. At these costs we recommend
# keeping the present rule. The score adds a ranking of the evenings on which it is not yet raining,
# which may help when a spoiled shift would be especially dear.
#
# **Three faults in the log.**
#
# 1. The airports' thermometers usually agree to a few degrees. From {{ period[0] }} to
#    {{ period[1] }}, the one at {{ airport }} shows wintry numbers in summer (Figure 1). Read as
#    Celsius they match the others again, so we converted them.
# 2. `{{ coded_column }}` is exactly {{ code }} on {{ (evenings[coded_column] == code).sum() }}
#    sheets, while all its other values lie between {{ repaired[coded_column].min():.0f }} and
#    {{ repaired[coded_column].max():.0f }}. That is no weather, but a way of writing "missing". We
#    marked those cells as gaps.
# 3. `{{ too_late }}` separates wet nights from dry ones almost perfectly (Figure 2). Pumps run
#    after rain and not before it, so this column must have been filled in the next day. We left it
#    out. A model that used it would look superb in our tests, and fail your foremen.
#
# **What we gave the learners.** We left out the sheet number, the date and the year, which are not
# weather, and the observer and the airport, which should not bring rain. Gusts are nearly always
# empty. We turned the wind into its parts from the east and from the north, since 360° and 10° are
# neighbours, and the latest hour's rain into a yes or no. Gaps got the average of the training
# rows.
#
# A night is wet if the gauge caught anything from midnight to six. Of {{ len(wet) }} nights,
# {{ wet.sum():.0f }} were wet. For {{ wet.isna().sum() }} the gauge cannot say, and we set those
# aside, since calling them dry would be a guess. We divided the *dates* at random: three fifths to
# learn from, a fifth to compare models, and a fifth for one last test. One storm covers all three
# airports, so dividing single rows would let a model see its test in advance.
#
# **Three learners.** This is the share of nights that each gets wrong:
#
# | | Nights it learned from | Validation nights |
# |---|--:|--:|
# | always "dry" | {{ always_dry["training"]:.1% }} | {{ always_dry["validation"]:.1% }} |
# | decision tree | {{ shown.training["tree"] }} | {{ shown.validation["tree"] }} |
# | logistic regression | {{ shown.training["logistic"] }} | {{ shown.validation["logistic"] }} |
# | linear SVM | {{ shown.training["svm"] }} | {{ shown.validation["svm"] }} |
#
# The tree overfits badly: it is perfect on the nights that it has seen, and far worse than always
# saying "dry" on others. Figure 3 shows the gap opening beyond a depth of three. The other two do
# about as well on new nights as on old. Neither beats "dry" on the validation nights, because few
# of those were wet, and these learners say "wet" only when it is the likelier outcome. A foreman
# should stop sooner than that, so we give him a score and not a yes or no.
#
# We chose logistic regression, whose score can be read as a chance of rain, and held its weights
# near zero because wet nights are few. It leans most on rain in the latest hour, on humid air, and
# on wind from the east, off the ocean. Low and falling pressure add to the risk. All of that is
# ordinary weather sense.
#
# **How sure we are.** We measure the score by its AUC: the chance that a wet night scores above a
# dry one, where 0.5 is guessing. We used the test dates once, after choosing the model, and got
# {{ test_auc:.2f }}. But they hold only {{ wet[rows_of["test"]].sum():.0f }} wet rows, so that
# figure is rough. Letting each fifth of all the dates be the test in turn gives a steadier
# {{ expected:.2f }}. Among samples of 120 dates, the AUC typically strays by {{ luck:.2f }}.
# Allowing for that, and for luck in our own dates, we forecast **{{ forecast[0] }} to
# {{ forecast[1] }}**, with nine chances in ten. All of this rests on one year in one city. A shower
# that arrives after a clear evening will still catch a crew out.
