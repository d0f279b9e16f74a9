"""A mailing's profit, with how sure of it one can be."""

from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np
from matplotlib.patches import Polygon
from matplotlib.ticker import PercentFormatter

from coursekit.base.delegation import positive_probability
from coursekit.calibration import correct_base_rate
from coursekit.datasets import DONOR_RATE, MAILING_COST, load_donations
from coursekit.decisions import ProfitSummary, profit_summary, sum_interval
from coursekit.folds import stratified_k_fold
from coursekit.linear import LogisticRegression, Ridge
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.validation import Array, Data, as_vector, check_positive, same_length
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, GREY, INK, ORANGE, SKY
from coursekit.widgets.money import money
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import legend_below

SIZES = (1_000, 2_000, 5_000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000)


@interactive
def mailing_interval_explorer(
    gifts: Data = None,
    expected: Data = None,
    base_rate: float | None = None,
    *,
    cost: float = MAILING_COST,
) -> Explorer:
    """Mail those whose expected gift p·a covers the cost, and put an interval on the profit.

    `gifts` is what held-out people gave, with 0 for the rest, and `expected` their p·a. If donors
    were oversampled, give the population's `base_rate`. With no data, it shows the donations.
    """
    if not given({"gifts": gifts, "expected": expected}, base_rate=base_rate):
        (gifts, expected), base_rate = donor_forecasts(), DONOR_RATE
    gifts, expected = as_vector(gifts, "gifts"), as_vector(expected, "expected")
    same_length(gifts=gifts, expected=expected)
    cost = check_positive(cost, "cost")
    gave = None if base_rate is None else gifts > 0
    cutoffs = np.r_[np.inf, np.quantile(expected, np.linspace(1, 0, 31)[1:])]

    def outcome(cutoff: float, cost: float) -> ProfitSummary:
        return profit_summary((expected >= cutoff) * (gifts - cost), gave, base_rate)

    def share_mailed(cutoff: float) -> float:
        return profit_summary(expected >= cutoff, gave, base_rate).mean

    @lru_cache(maxsize=256)
    def curve(cost: float) -> Array:
        return np.transpose([outcome(cutoff, cost) for cutoff in cutoffs])

    explorer = Explorer(
        "How much will the mailing make?",
        {
            "cost": controls.slider("Cost of a letter", cost, cost / 2, 1.5 * cost, cost / 68),
            "n": controls.step_slider(
                "People on the list", [(f"{n:,}", n) for n in SIZES], 100_000
            ),
        },
        height=3.7,
    )
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1.25, 1])
    shares = np.array([share_mailed(cutoff) for cutoff in cutoffs])
    reach = 1.3 * max(np.abs(curve(c)[0]).max() for c in (cost / 2, 1.5 * cost))
    left.set(title="Mailing from the largest p·a down", xlim=(0, 1), ylim=(-reach, reach))
    left.set(xlabel="Share of the list mailed", ylabel="Profit per person listed, dollars")
    left.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.axhline(0, color=GREY, lw=0.8)
    bands = [
        Polygon([(0, 0)], fc=SKY, alpha=0.35, lw=0, label="luck and estimation error"),
        Polygon([(0, 0)], fc=BLUE, alpha=0.45, lw=0, label="luck alone"),
    ]
    (mean_line,) = left.plot([], [], color=INK, lw=1.4, label="expected")
    (rule,) = left.plot([], [], "*", color=ORANGE, mec=INK, mew=0.7, ms=15, label="p·a ≥ cost")
    right.set(title="What the rule may earn", xlim=(-reach / 2, reach), ylim=(0, 1.08), yticks=[])
    right.set(xlabel="Profit per person listed, dollars", ylabel="Plausibility")
    right.axvline(0, color=GREY, lw=0.8)
    bells = [Polygon([(0, 0)], fc=band.get_facecolor(), lw=0) for band in bands]
    for band, bell in zip(bands, bells):
        left.add_artist(band)
        right.add_artist(bell)
    z = np.linspace(-4, 4, 81)

    def update(cost: float, n: int) -> str:
        means, variances, errors = curve(cost)
        mean, variance, error = outcome(cost, cost)
        for band, bell, counted in zip(bands, bells, (1, 0)):
            margin = 2 * np.sqrt(variances / n + counted * errors**2)
            outline = np.r_[means + margin, (means - margin)[::-1]]
            band.set_xy(np.column_stack([np.r_[shares, shares[::-1]], outline]))
            spread = np.sqrt(variance / n + counted * error**2)
            bell.set_xy(np.column_stack([mean + spread * z, np.exp(-(z**2) / 2)]))
        mean_line.set_data(shares, means)
        mailed = share_mailed(cost)
        rule.set_data([mailed], [mean])
        if mailed == 0:
            return f"At {money(cost, 2)} a letter nobody is worth mailing, so the profit is $0."
        low, high = sum_interval(mean, variance, n, standard_error=error)
        lucky = sum_interval(mean, variance, n)
        risk = NormalDist(n * mean, (high - low) / 4).cdf(0) if high > low else float(mean < 0)
        return (
            f"At {money(cost, 2)} a letter the rule mails {mailed:.0%} of {n:,} people and expects "
            f"{money(n * mean, 0)}. The 95% interval is {money(low, 0)} to {money(high, 0)}; luck "
            f"alone would give {money(lucky[0], 0)} to {money(lucky[1], 0)}. "
            f"The chance of a loss is {'under 1%' if risk < 0.01 else f'about {risk:.0%}'}."
        )

    legend_below(explorer.figure)
    return explorer.start(update, moving=[*bands, *bells, mean_line, rule])


@cache
def donor_forecasts() -> tuple[Array, Array]:
    """Each person's gift, and its out-of-fold expectation p·a at the population's base rate."""
    people = load_donations()
    table = people.drop(columns=["Row Id", "Row Id.", "TARGET_B", "TARGET_D"])
    gave, gifts = people["TARGET_B"].to_numpy(), people["TARGET_D"].to_numpy()
    expected = np.zeros(len(gifts))
    for train, test in stratified_k_fold(gave):
        donors = train[gave[train] == 1]
        who = make_pipeline(standard_recipe(log=True), LogisticRegression(C=0.1))
        how_much = make_pipeline(standard_recipe(log=True), Ridge(alpha=10))
        p = positive_probability(who.fit(table.iloc[train], gave[train]), table.iloc[test])
        a = how_much.fit(table.iloc[donors], gifts[donors]).predict(table.iloc[test])
        expected[test] = correct_base_rate(p, gave[train].mean(), DONOR_RATE) * a
    return gifts, expected
