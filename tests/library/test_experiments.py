"""Tests against scipy and statsmodels, and simulations of what each method promises."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats import proportion
from statsmodels.stats.multitest import multipletests

from coursekit import experiments as ex
from coursekit.datasets import load_incentive_trial
from coursekit.intervals import critical_z

counts = st.integers(1, 5000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def noise(rate, trials):
    """Four standard errors of a simulated rate."""
    return 4 * np.sqrt(rate * (1 - rate) / trials)


def test_two_proportions_by_hand():
    result = ex.two_proportion_test(40, 200, 60, 200)
    assert result.difference == approx(0.1)
    assert result.statistic == approx(0.1 / np.sqrt(0.25 * 0.75 * 2 / 200))


def test_large_counts_in_a_narrow_type():
    counts = np.array([1000, 20_000, 1150, 20_000], dtype=np.int16)
    assert ex.two_proportion_test(*counts).p_value == approx(0.00088, abs=5e-6)


@pytest.mark.filterwarnings("error")
def test_counts_without_evidence_give_a_z_of_zero():
    assert ex.pooled_z([0, 0, 5], [0, 5, 5], [1, 0, 7], 7).tolist() == [0, 0, 0]


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e15)])
def test_no_p_value_depends_on_the_units_or_the_origin(unit, offset):
    y, in_b = np.random.default_rng(0).integers(9, size=40), np.arange(40) % 3 == 0

    def p_values(y):
        return [
            ex.welch_test(y[~in_b], y[in_b]).p_value,
            ex.permutation_test(y[~in_b], y[in_b], 200),
            ex.stratified_test(y, in_b, np.arange(40) % 2).p_value,
            ex.check_randomisation(y[:, None], in_b, 200).p_value[0],
        ]

    assert p_values(unit * y + offset) == approx(p_values(y))


def test_one_huge_value_does_not_turn_shuffles_into_ties():
    a, b = [0, 1, 2, 3], [4, 5, 6]
    assert ex.permutation_test(a, [*b, 1e13], 500) == ex.permutation_test(a, [*b, 100], 500) < 0.1


def test_strata_that_differ_only_in_type_are_one():
    y, in_b = [1, 4, 2, 6, 9, 8], [0, 1, 0, 1, 0, 1]
    mixed = ex.stratified_test(y, in_b, [10, 10.0, "10", 20, "20", 20.0])
    assert mixed == ex.stratified_test(y, in_b, [10, 10, 10, 20, 20, 20])


def test_a_seed_keeps_its_assignment():
    assert np.array_equal(ex.randomise(50, 0.3, seed=1), np.random.default_rng(1).random(50) < 0.3)


@given(counts, counts)
def test_two_proportions_agree_with_statsmodels(a, b):
    result = ex.two_proportion_test(*a, *b, confidence=0.9)
    interval = proportion.confint_proportions_2indep(*b, *a, method="agresti-caffo", alpha=0.1)
    assert result.interval == approx(np.clip(interval, -1, 1))
    assert ex.rate_interval(*a) == approx(proportion.proportion_confint(*a, method="wilson"))
    if 0 < a[0] + b[0] < a[1] + b[1]:
        z, p = proportion.proportions_ztest([b[0], a[0]], [b[1], a[1]])
        assert (result.statistic, result.p_value) == approx((z, p))
    else:
        assert result.p_value == 1


def test_the_incentive_trial():
    groups = load_incentive_trial().groupby("any").got.agg(["sum", "size"])
    assert groups.to_numpy().tolist() == [[211, 623], [1745, 2211]]
    result = ex.two_proportion_test(*groups.to_numpy().ravel())
    table = [[211, 623 - 211], [1745, 2211 - 1745]]
    expected = stats.chi2_contingency(table, correction=False).pvalue
    assert result.p_value == approx(expected, rel=1e-9, abs=0)
    assert result.difference == approx(0.4506, abs=1e-4)


@pytest.mark.parametrize("rate_b", [0.10, 0.11, 0.12, 0.08])
def test_false_alarms_and_power_are_as_claimed(rate_b):
    z = ex.pooled_z(*ex.simulate_experiments(0.1, rate_b, 6000, experiments=40_000))
    claimed = ex.power(0.1, rate_b, 3000)
    assert np.mean(np.abs(z) >= critical_z(0.05)) == approx(claimed, abs=noise(claimed, 40_000))
    assert ex.power(0.1, 0.1, 3000) == approx(0.05)


def test_the_interval_covers_even_with_few_successes():
    k_a, k_b = np.arange(16), np.arange(26)
    chances = np.outer(stats.binom.pmf(k_a, 40, 0.05), stats.binom.pmf(k_b, 60, 0.15))
    ends = np.array([[ex.difference_interval(a, 40, b, 60) for b in k_b] for a in k_a])
    assert 0.945 < chances[(ends[..., 0] <= 0.1) & (ends[..., 1] >= 0.1)].sum() < 0.975


@pytest.mark.parametrize("seed", range(4))
def test_welch_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(0, 3, 5 + seed), rng.normal(1, 1, 30)
    ours, theirs = ex.welch_test(a, b, confidence=0.9), stats.ttest_ind(b, a, equal_var=False)
    assert (ours.statistic, ours.p_value) == approx((theirs.statistic, theirs.pvalue))
    assert ours.interval == approx(tuple(theirs.confidence_interval(0.9)))


def test_welch_keeps_its_level_when_the_small_group_is_the_noisy_one():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0, 4, (2000, 10)), rng.normal(0, 1, (2000, 60))
    alarms = [ex.welch_test(*pair).p_value <= 0.05 for pair in zip(a, b)]
    assert np.mean(alarms) == approx(0.05, abs=noise(0.05, 2000))
    assert np.mean(stats.ttest_ind(a, b, axis=1).pvalue <= 0.05) > 0.25


@pytest.mark.parametrize("offset", [0, 1e9])
def test_shuffling_finds_the_exact_p_value_and_counts_ties(offset):
    a, b = np.array([1, 0, 0, 0]) * 0.1 + offset, np.array([1, 1, 1, 0]) * 0.1 + offset
    assert ex.permutation_test(a, b, 3000) == approx(34 / 70, abs=noise(0.5, 3000))
    assert ex.permutation_test(np.zeros(30), np.ones(30), 99) == 0.01


def test_strata_undo_simpsons_paradox_and_agree_with_least_squares():
    rng = np.random.default_rng(0)
    day = rng.integers(3, size=3000)
    in_b = rng.random(3000) < np.array([0.1, 0.5, 0.9])[day]
    y = rng.random(3000) < np.array([0.7, 0.4, 0.1])[day] + 0.1 * in_b
    ours = ex.stratified_test(y, in_b, day)
    fit = OLS(y * 1.0, np.column_stack([in_b, np.eye(3)[day]])).fit(cov_type="HC1", use_t=True)
    assert (ours.difference, ours.p_value) == approx((fit.params[0], fit.pvalues[0]))
    assert ours.interval == approx(fit.conf_int()[0])
    assert y[in_b].mean() - y[~in_b].mean() < 0 < ours.interval[0] < 0.1 < ours.interval[1]
    padded = ex.stratified_test([*y, 1, 0], [*in_b, True, True], [*day, 9, 9])
    assert padded.interval == approx(ours.interval)


@pytest.mark.parametrize(("rate_a", "rate_b"), [(0.1, 0.12), (0.5, 0.4), (0.02, 0.021)])
def test_power_and_sample_size_agree_with_statsmodels(rate_a, rate_b):
    gap, n = rate_b - rate_a, ex.sample_size(rate_a, rate_b, 0.9, alpha=0.01)
    assert n == np.ceil(
        proportion.samplesize_proportions_2indep_onetail(gap, rate_a, 0.9, alpha=0.01)
    )
    assert (
        ex.power(rate_a, rate_b, n - 1, alpha=0.01) < 0.9 <= ex.power(rate_a, rate_b, n, alpha=0.01)
    )
    theirs = proportion.power_proportions_2indep(gap, rate_a, 500, ratio=3).power
    assert ex.power(rate_a, rate_b, 1500, 500) == approx(theirs)


def test_sample_ratio_agrees_with_scipy():
    expected = stats.chisquare([480, 260, 260], [500, 250, 250]).pvalue
    assert ex.sample_ratio_test([480, 260, 260], [2, 1, 1]) == approx(expected)
    assert ex.randomise(10_000, 0.2).mean() == approx(0.2, abs=noise(0.2, 10_000))


def test_the_randomisation_check_allows_for_the_number_of_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 12))
    checks = [
        ex.check_randomisation(X, ex.randomise(60, seed=rng), 19, seed=rng) for _ in range(500)
    ]
    alarms = [check.p_value.min() <= 0.1 for check in checks]
    assert np.mean(alarms) == approx(0.1, abs=noise(0.1, 500))


def test_the_randomisation_check_names_the_column_that_chose_the_groups():
    X = pd.DataFrame({"age": np.arange(80), "even": np.arange(80) % 2, "constant": 0.1})
    check = ex.check_randomisation(X, X.age >= 40, shuffles=199)
    assert check.p_value.to_dict() == {"age": 0.005, "even": 1, "constant": 1}
    assert check.gap["age"] == approx(40 / X.age.std(ddof=0))


def test_prices_are_compared_as_if_each_visitors_profit_were_listed():
    a, b = np.repeat([4, 0], [120, 880]), np.repeat([9, 0], [40, 460])
    ours, theirs = (
        ex.compare_prices([10, 15], [120, 40], [1000, 500], cost=6),
        stats.ttest_ind(b, a, equal_var=False),
    )
    assert (ours.difference, ours.p_value) == approx((0.24, theirs.pvalue))
    table = ex.price_table([2, 10], [300, 120], [1000, 1000], cost=6)
    assert table.profit.tolist() == approx([-1.2, 0.48])
    assert ((table.low < table.profit) & (table.profit < table.high)).all()


@given(st.lists(st.floats(0, 1) | st.sampled_from([0.01, 0.02]), min_size=1, max_size=20))
def test_adjustments_are_ordered_and_agree_with_scipy(p):
    assert ex.benjamini_hochberg(p) == approx(stats.false_discovery_control(p))
    chain = [p, ex.benjamini_hochberg(p), ex.holm(p), ex.bonferroni(p)]
    assert np.diff(chain, axis=0).min() > -1e-12


@pytest.mark.parametrize("method", ["holm", "bonferroni"])
def test_adjustments_agree_with_statsmodels(method):
    p = [0.02, 0.001, 0.02, 0.6, 0.011, 0.9, 0.012]
    assert getattr(ex, method)(p) == approx(multipletests(p, method=method)[1])


def test_adjustments_keep_their_promises():
    z = np.random.default_rng(0).normal(size=(2000, 20)) + np.repeat([3, 0], [5, 15])
    p = 2 * stats.norm.sf(np.abs(z))
    by_holm, by_bh = (
        np.array([f(row) <= 0.05 for row in p]) for f in (ex.holm, ex.benjamini_hochberg)
    )
    assert (p[:, 5:] <= 0.05).any(axis=1).mean() == approx(1 - 0.95**15, abs=noise(0.5, 2000))
    assert by_holm[:, 5:].any(axis=1).mean() < 0.05 + noise(0.05, 2000)
    false_share = by_bh[:, 5:].sum(axis=1) / np.maximum(by_bh.sum(axis=1), 1)
    assert false_share.mean() == approx(0.05 * 15 / 20, abs=4 * stats.sem(false_share))
    assert by_bh[:, :5].mean() > by_holm[:, :5].mean()


def test_peeking_inflates_false_alarms_and_the_sequential_test_does_not():
    seen = ex.simulate_experiments(0.1, 0.1, 20_000, looks=100, experiments=4000)
    alarms = np.abs(ex.pooled_z(*seen)) >= critical_z(0.05)
    # The known rates for 1, 5, 10 and 100 looks at normal data
    for looks, rate in {1: 0.05, 5: 0.142, 10: 0.193, 100: 0.374}.items():
        rung = alarms[:, :: -100 // looks].any(axis=1)
        assert rung.mean() == approx(rate, abs=noise(rate, 4000))
    wealth = ex.log_wealth(seen.successes_a, seen.successes_b)
    assert 0.01 < np.mean(wealth.max(axis=1) >= np.log(20)) < 0.05


def test_the_sequential_test_finds_a_real_effect():
    seen = ex.simulate_experiments(0.1, 0.12, 30_000, looks=50, experiments=500)
    wealth = ex.log_wealth(seen.successes_a, seen.successes_b)
    assert np.mean(wealth.max(axis=1) >= np.log(20)) > 0.95


@pytest.mark.parametrize("share_b", [0.5, 0.2])
def test_the_bet_is_exactly_fair_and_obeys_villes_inequality(share_b):
    from_b = np.array(list(itertools.product([0, 1], repeat=12)))
    chances = np.where(from_b, share_b, 1 - share_b).prod(axis=1)
    wealth = np.exp(
        ex.log_wealth((1 - from_b).cumsum(axis=1), from_b.cumsum(axis=1), 1, share_b=share_b)
    )
    assert chances @ wealth == approx(np.ones(12))
    assert 0 < chances @ (wealth.max(axis=1) >= 5) <= 1 / 5


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.floats(0.5, 100))
def test_the_closed_form_is_the_gamblers_wealth(from_b, prior):
    k_b = np.cumsum(from_b)
    wealth = ex.betting_wealth(from_b, prior)
    assert np.exp(ex.log_wealth(np.arange(1, len(k_b) + 1) - k_b, k_b, prior)) == approx(wealth)
    result = ex.sequential_test([1] * len(from_b), from_b, prior=prior)
    assert result.p_value == approx(1 / max(1, wealth.max()))


def test_the_sequential_test_survives_a_drifting_rate_and_an_unequal_coin():
    rng, rate = np.random.default_rng(0), np.linspace(0.05, 0.6, 600)
    results = [
        ex.sequential_test(rng.random(600) < rate, rng.random(600) < 0.8, 0.1, prior=5, share_b=0.8)
        for _ in range(1000)
    ]
    assert 0.01 < np.mean([result.winner is not None for result in results]) < 0.1
    in_b = ex.randomise(3000, 0.8)
    worse = rng.random(3000) < np.where(in_b, 0.2, 0.4)
    assert ex.sequential_test(worse, in_b, share_b=0.8).winner == "A"
    assert ex.sequential_test([0, 0], [0, 1]).p_value == 1


def test_policies_by_hand():
    successes, pulls, rng = np.array([[6, 1, 0]]), np.array([[8, 2, 0]]), np.random.default_rng(0)
    bounds = [0.75 + np.sqrt(2 * np.log(10) / 8), 0.5 + np.sqrt(np.log(10)), np.inf]
    assert ex.ucb(successes, pulls, rng)[0] == approx(bounds)
    many = np.tile([6, 1], (20_000, 1)), np.tile([8, 2], (20_000, 1))
    assert ex.thompson(*many, rng).mean(axis=0) == approx([0.7, 0.5], abs=0.007)
    explored = ex.epsilon_greedy(*many, rng, epsilon=0.3).argmax(axis=1).mean()
    assert explored == approx(0.15, abs=noise(0.15, 20_000))


def test_regret_grows_in_a_straight_line_only_for_policies_that_never_settle():
    rates = [0.2, 0.4, 0.7]
    policies = [ex.even_split, partial(ex.epsilon_greedy, epsilon=0.3), ex.ucb, ex.thompson]
    runs = [ex.run_bandit(rates, policy, rounds=1500, runs=40) for policy in policies]
    even, greedy, ucb, thompson = (run.regret.mean(axis=0) for run in runs)
    assert even[-1] == approx(1500 * 0.8 / 3)
    assert (greedy[-1] - greedy[749]) / 750 == approx(0.3 * 0.8 / 3, rel=0.1)
    assert ucb[-1] < 1.5 * ucb[749] and thompson[-1] < 1.3 * thompson[749]
    assert thompson[-1] < ucb[-1] < greedy[-1]
    assert all((run.successes.sum(axis=1) == run.rewards.sum(axis=1)).all() for run in runs)


def test_ties_are_fair():
    runs = ex.run_bandit([0, 0, 1], ex.even_split, rounds=6, runs=3000)
    assert (runs.pulls == 2).all()
    assert np.bincount(runs.arms[:, 0]) / 3000 == approx(1 / 3, abs=noise(1 / 3, 3000))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ex.two_proportion_test(30, 20, 1, 20), "successes_a .* from 0 to 20"),
        (lambda: ex.two_proportion_test(1, 20, 0.3, 20), "successes_b must be a whole number"),
        (lambda: ex.two_proportion_test(0, 0, 1, 20), "n_a"),
        (lambda: ex.two_proportion_test(1, 9, 1, 9, confidence=95), "confidence"),
        (lambda: ex.pooled_z([1, np.nan], 9, 1, 9), "successes_a must hold counts"),
        (lambda: ex.pooled_z(1, 9, 10, 9), "more than n_b"),
        (lambda: ex.welch_from_summary(0, -1, 9, 0, 2, 9), "variance_a"),
        (lambda: ex.welch_from_summary(0, 1, 9, 0, 2, 1), "n_b"),
        (lambda: ex.randomise(["10", 10]), "n must be a whole number"),
        (lambda: ex.welch_test([1], [1, 2]), "at least two"),
        (lambda: ex.welch_test([0.1] * 3, [0.7] * 3), "Neither group varies"),
        (lambda: ex.stratified_test([1, 0], [0, 1], ["a", "b"]), "share a stratum"),
        (lambda: ex.sample_size(0.1, 0.1), "difference of 0"),
        (lambda: ex.power(10, 12, 100), "rate_a"),
        (lambda: ex.sample_ratio_test([0.4, 0.6]), "numbers of people"),
        (lambda: ex.check_randomisation([[1], [2]], [1, 1]), "group A"),
        (lambda: ex.check_randomisation([[1], [2]], ["A", "B"]), "in_b .* column == 'B'$"),
        (lambda: ex.stratified_test([1, 0], [1, 2], ["a", "a"]), "in_b .* column == 2$"),
        (lambda: ex.sequential_test(["no", "yes"], [0, 1]), "success .* column == 'yes'$"),
        (lambda: ex.sequential_test([0, 1], ["A", "B"]), "in_b must be booleans or 0/1"),
        (lambda: ex.sequential_test([0, 1], [0, np.nan]), "in_b has 1 missing"),
        (lambda: ex.betting_wealth(["A", "B"]), "from_b must be booleans or 0/1"),
        (lambda: ex.price_table([5], [11], [10]), "At the price 5"),
        (lambda: ex.holm([0.1, 2]), "between 0 and 1"),
        (lambda: ex.run_bandit([5, 10]), "probabilities"),
        (lambda: ex.run_bandit([0.1, 0.2], lambda s, n, rng: n.argmin(axis=1)), "score for each"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
