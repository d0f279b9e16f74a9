import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import optimize, stats

from coursekit import decisions as d

LOANS = [[-100, 500], [0, 0]]  # rows: approve, refuse; columns: repays, defaults
GRID = np.arange(101) / 100
entries, gaps = st.integers(-50, 50), st.integers(1, 50)
reasonable = st.builds(
    lambda c00, c11, alarm, miss: np.array([[c00, c11 + miss], [c00 + alarm, c11]]),
    *(entries, entries, gaps, gaps),
)


@pytest.mark.parametrize(
    ("benefits", "threshold"),
    [
        ([[0, 0], [-60, 9000 - 60]], 1 / 150),  # crystallising a protein
        ([[0, 0], [-100, 6800]], 1 / 69),  # searching for a rare plant
        ([[0.01, -1], [-0.10, 0]], 0.11 / 1.11),  # denying a transfer, per dollar
    ],
)
def test_elkans_thresholds(benefits, threshold):
    costs = -np.array(benefits)
    assert d.optimal_threshold(costs) == approx(threshold)
    assert list(d.decide([0.999 * threshold, d.optimal_threshold(costs)], costs)) == [0, 1]


@given(reasonable)
def test_deciding_is_thresholding_with_ties_included(costs):
    threshold = d.optimal_threshold(costs)
    p = np.r_[GRID, threshold]
    assert_array_equal(d.decide(p, costs), p >= threshold)


@given(reasonable, gaps, entries, entries)
def test_units_and_baselines_do_not_move_the_threshold(costs, scale, first, second):
    for same in (scale * costs + [first, second], d.normal_form(costs), d.regrets(costs)):
        assert d.optimal_threshold(same) == approx(d.optimal_threshold(costs))
    assert_array_equal(d.normal_form(costs)[:, 0], [0, 1])
    assert d.is_reasonable(costs) and not d.is_reasonable(-costs)
    assert d.dominated_decisions(costs) == []


def test_rows_are_decisions_and_columns_are_classes():
    assert_allclose(d.expected_costs([0, 1, 0.5], LOANS), [[-100, 0], [500, 0], [200, 0]])
    assert list(d.incurred_costs([0, 1], [1, 0], LOANS)) == [500, 0]
    table = pd.DataFrame(LOANS, index=["approve", "refuse"], columns=["good", "bad"])
    assert list(d.decide(pd.Series([0.1, 0.2], index=[7, 3]), table)) == [0, 1]
    assert list(d.decide(0.2, table)) == [1]


@pytest.mark.parametrize("shape", [(4, 3), (50, 4, 3)])
def test_many_decisions_and_classes_against_loops(shape):
    rng = np.random.default_rng(0)
    P, costs = rng.dirichlet(np.ones(3), size=50), rng.normal(size=shape)
    y, chosen = rng.integers(3, size=50), d.decide(P, costs)
    incurred = d.incurred_costs(chosen, y, costs)
    for n, c in enumerate(np.broadcast_to(costs, (50, 4, 3))):
        assert chosen[n] == min(range(4), key=lambda i: sum(P[n, j] * c[i, j] for j in range(3)))
        assert incurred[n] == c[chosen[n], y[n]]


def test_a_prohibitive_cost_does_not_blur_the_other_decisions():
    assert list(d.decide([0.4, 0.6], [[0, 1], [1, 0], [1e18, 1e18]])) == [0, 1]


def test_an_unreasonable_matrix_has_no_threshold_but_still_decides():
    costs = [[2, 5], [1, 0]]
    assert d.dominated_decisions(costs) == [0]
    assert d.decide(GRID, costs).all()
    with pytest.raises(ValueError, match="not reasonable: when the class is 0, decision 1"):
        d.optimal_threshold(costs)
    assert list(d.decide([0.1, 0.9], [[1, 0], [0, 1]])) == [1, 0]  # both conditions fail
    assert d.dominated_decisions([[1, 1], [1, 1]]) == []


def test_the_german_credit_matrix_mixes_baselines():
    published, cash = [[0, 5], [1, 0]], [[-1, 5], [0, 0]]
    assert not d.has_one_baseline(published, idle=1) and d.has_one_baseline(cash, idle=1)
    assert_array_equal(d.regrets(cash), published)
    one_of_each, four_good_loans = ([0, 0, 1, 1], [0, 1, 0, 1]), ([0] * 4, [0] * 4)
    for costs, difference in [(cash, 8), (published, 6)]:
        totals = [d.incurred_costs(*year, costs).sum() for year in (one_of_each, four_good_loans)]
        assert totals[0] - totals[1] == difference


def test_a_large_payment_is_refused_on_less_suspicion():
    x = np.array([0, 10, 1000, 1e6])
    costs = d.fraud_costs(x)
    assert_allclose(costs[2], [[-20, 1000], [20, -20]])
    assert_allclose(d.optimal_threshold(costs), (20 + 0.02 * x) / (40 + 1.02 * x))
    assert list(d.decide([0.1] * 4, costs)) == [0, 0, 1, 1]


def test_the_mailing_rule_is_the_decision_of_least_expected_cost():
    rng = np.random.default_rng(0)
    p, a = rng.random(200) / 10, rng.uniform(5, 30, 200)
    costs = [[[0, 0], [0.68, 0.68 - gift]] for gift in a]
    assert_array_equal(d.worth_contacting(p, a, 0.68), d.decide(p, costs))
    assert list(d.worth_contacting([0.25, 0.24], 4, cost=1)) == [True, False]


def test_the_variance_of_a_contact_does_not_depend_on_its_cost():
    # A gift of 15 ± √200, each half the time, has mean 15 and variance 200.
    gifts, chances = np.array([0, 15 - 200**0.5, 15 + 200**0.5]), [0.95, 0.025, 0.025]
    for cost in (0, 0.68, 5):
        exact = stats.rv_discrete(values=(gifts - cost, chances))
        assert d.contact_moments(0.05, 15, 200, cost) == approx((exact.mean(), exact.var()))
        assert exact.var() == approx(20.6875)
    interval = d.sum_interval(*d.contact_moments(0.05, 15, 200, 0.68), n=100_000)
    assert interval == approx((4123, 9877), abs=0.5)


def test_an_oversampled_summary_matches_the_population_that_it_stands_for():
    responders, others = [9, 19, 0], [-1, -1, 0]
    population = responders + others * 9
    summary = d.profit_summary(responders + others, [1, 1, 1, 0, 0, 0], base_rate=0.1)
    assert summary[:2] == approx((np.mean(population), np.var(population)))
    assert summary.standard_error == approx(
        np.hypot(0.1 * stats.sem(responders), 0.9 * stats.sem(others))
    )
    assert d.profit_summary(population).standard_error == approx(stats.sem(population))


@pytest.mark.parametrize("base_rate", [None, 0.05])
@pytest.mark.parametrize("n", [2000, 100_000])
def test_the_bootstrap_agrees_with_the_central_limit_theorem(base_rate, n):
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    profits = y * rng.integers(5, 30, 2000) - 0.68
    sampling = (y, base_rate) if base_rate else ()
    mean, variance, error = d.profit_summary(profits, *sampling)
    low, high = d.sum_interval(mean, variance, n, confidence=0.95, standard_error=error)
    assert d.profit_interval(profits, n, *sampling) == approx((low, high), abs=0.06 * (high - low))


def test_only_an_interval_with_the_standard_error_covers_a_large_campaign():
    rng, n = np.random.default_rng(0), 50_000
    summaries = [d.profit_summary(10 * (rng.random(1000) < 0.2)) for _ in range(500)]
    totals = 10 * rng.binomial(n, 0.2, size=500)

    def coverage(count_error):
        low, high = np.transpose(
            [d.sum_interval(m, v, n, standard_error=se * count_error) for m, v, se in summaries]
        )
        return np.mean((low <= totals) & (totals <= high))

    assert coverage(True) == approx(0.954, abs=0.03)
    assert coverage(False) < 0.35


def test_the_rule_of_thumb_on_kdd98():
    plan = d.rule_of_thumb(0.05, 15, 0.68)
    assert (plan.k, plan.q, plan.profit) == approx((1.103, 0.304, 0.207), abs=5e-4)
    assert plan.profit == approx(plan.spending) and plan.in_sweet_spot
    assert plan.benefit_to_recipients(gain=1, nuisance=2) == approx(0)
    assert list(d.rule_of_thumb_lift([0.01, 0.25], base_rate=0.2)) == [5, 2]


@pytest.mark.parametrize(("cost", "sweet"), [(0.2, False), (0.5, True), (1.5, True), (3, False)])
def test_the_plan_is_the_best_share_on_a_grid(cost, sweet):
    q = np.linspace(1e-4, 1, 10_000)
    profits = q * (0.05 * 15 * d.rule_of_thumb_lift(q) - cost)
    plan = d.rule_of_thumb(0.05, 15, cost)
    assert (plan.q, plan.profit) == approx((q[profits.argmax()], profits.max()), abs=1e-4)
    assert plan.in_sweet_spot == sweet


def test_a_gamble_is_worth_its_mean_only_to_the_rich():
    gamble = [100, -500], [0.9, 0.1]  # mean 40
    assert d.certainty_equivalent(*gamble, wealth=510) == approx(610**0.9 * 10**0.1 - 510)
    assert d.certainty_equivalent(*gamble, wealth=1e7) == approx(40, abs=0.01)


@given(reasonable)
def test_no_mixture_guarantees_less_than_the_minimax_one(costs):
    shares, guaranteed = d.minimax_mixture(costs)
    assert (shares @ costs).max() == approx(guaranteed, abs=1e-7)
    assert guaranteed <= (np.column_stack([GRID, 1 - GRID]) @ costs).max(axis=1).min() + 1e-7
    assert costs[d.minimax_decision(costs)].max() == min(max(row) for row in costs)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: d.decide([1.5], LOANS), "between 0 and 1"),
        (lambda: d.decide([[0.5, 0.6]], LOANS), "sum to 1"),
        (lambda: d.decide([[1.5, -0.5]], LOANS), "negative"),
        (lambda: d.decide([0.2, 0.3, 0.5], np.eye(3)), "a column per class"),
        (lambda: d.decide([0.2], [LOANS] * 2), "same number of rows"),
        (lambda: d.decide([0.2], [0, 1]), "a row per decision"),
        (lambda: d.decide([0.2], [[0, 1], [1]]), "rows of one length"),
        (lambda: d.decide([0.2], [[0, np.nan], [1, 0]]), "finite"),
        (lambda: d.decide([0.2], [[0, -np.inf], [1, 0]]), "finite"),
        (lambda: d.decide([0.2], [[0, np.inf], [1, np.inf]]), "forbids every decision"),
        (lambda: d.decide([0, 0.2], [[0, np.inf], [np.inf, 0]]), "infinite cost for example 1"),
        (lambda: d.minimax_mixture([[0, np.inf], [np.inf, 0]]), "infinite cost"),
        (lambda: d.optimal_threshold([[0, np.inf], [np.inf, 0]]), "infinite cost"),
        (lambda: d.normal_form([[0, np.inf], [1, 0]]), "finite here"),
        (lambda: d.bootstrap_by_person([1, 2], 5, [0, 1], None), "both y and base_rate"),
        (lambda: d.optimal_threshold(np.eye(3)), "2 × 2"),
        (lambda: d.optimal_threshold([LOANS, np.eye(2)]), "for example 1"),
        (lambda: d.incurred_costs([0, 1], [-1, 1], LOANS), "column numbers"),
        (lambda: d.incurred_costs([0], ["bad"], LOANS), "column numbers"),
        (lambda: d.fraud_costs([-5]), "smallest amount"),
        (lambda: d.sum_interval(0, -1, 10), "variance must be"),
        (lambda: d.profit_interval([1, 2], 10, y=[0, 1]), "both y and base_rate"),
        (lambda: d.profit_summary([1, 2, 3], [0, 0, 1], 0.1), "at least two responders"),
        (lambda: d.profit_summary([1, 2], ["no", "yes"], 0.1), "y must be booleans or 0/1"),
        (lambda: d.rule_of_thumb_lift(0), "q must be"),
        (lambda: d.certainty_equivalent([-100], [1], wealth=100), "ruin"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("benefit", [0.5, 1, 1.25, 2, 3, 8])
def test_the_rule_of_thumb_never_counts_more_responders_than_contacts(benefit):
    plan = d.rule_of_thumb(base_rate=0.4, benefit=benefit, cost=1)
    q = np.linspace(0, 1, 10_001)
    responders = np.minimum(0.4 * np.sqrt(q), q)
    assert plan.profit == pytest.approx(np.max(responders * benefit - q))
    assert plan.in_sweet_spot == (1 < benefit <= 5)


def test_the_lesson_repeats_itself_on_files_in_the_kdd98_format(tmp_path, capsys):
    rng, n = np.random.default_rng(0), 8000
    usual, frequency = rng.lognormal(2.5, 0.6, n).round(), rng.integers(1, 5, n)
    gave = rng.random(n) < 0.02 * frequency
    people = pd.DataFrame(
        {
            "CONTROLN": rng.permutation(n),
            "INCOME": rng.choice([".", "1", "4", "7"], n),
            "PEPSTRFL": rng.choice([" ", "X"], n),
            "RFA_2A": rng.choice(list("DEFG"), n),
            "RFA_2F": frequency,
            "LASTDATE": rng.choice([9512, 9603, 9702], n),
            **{name: rng.integers(1, 99, n) for name in ("NUMPROM", "NGIFTALL", "RAMNTALL")},
            **{
                name: usual + rng.integers(3, size=n)
                for name in ("MAXRAMNT", "LASTGIFT", "AVGGIFT")
            },
            "TARGET_B": gave.astype(int),
            "TARGET_D": gave * usual,
        }
    )
    final, targets = people[n // 2 :], ["TARGET_B", "TARGET_D"]
    people[: n // 2].to_csv(tmp_path / "cup98LRN.txt", index=False)
    final.drop(columns=targets).to_csv(tmp_path / "cup98VAL.txt", index=False)
    final[["CONTROLN", *targets]][::-1].to_csv(tmp_path / "valtargt.txt", index=False)

    lesson = Path(__file__).parents[2] / "notebooks" / "09_optimal_decisions.ipynb"
    namespace = {"profit_interval": d.profit_interval}
    for cell in json.loads(lesson.read_text(encoding="utf-8"))["cells"]:
        source = "".join(cell["source"]).replace("plt.style.use", "")
        if re.search("import show_source|def forecast|def earnings", source):
            exec(source.replace("FOLDER = None", f"FOLDER = {str(tmp_path)!r}"), namespace)
    printed = re.findall(r"-?\d+", capsys.readouterr().out.replace(",", ""))
    low, high, everyone, chosen = map(int, printed)
    assert everyone == approx((final["TARGET_D"] - 0.68).sum(), abs=0.5)
    assert low < chosen < high and chosen > everyone


@pytest.mark.parametrize("huge", [1e12, 1e18, 1e300])
def test_a_huge_cost_that_two_decisions_share_does_not_blur_them(huge):
    costs = [[0, 1, huge], [1, 0, huge], [10 * huge, 10 * huge, 0]]
    assert list(d.decide([[0.5, 0.4, 0.1], [0.4, 0.5, 0.1], [0.45, 0.45, 0.1]], costs)) == [0, 1, 1]
    assert d.dominated_decisions([[0, huge], [1, huge], [huge, 0]]) == [1]
    assert list(d.decide([[1 / huge / 2, 1], [2 / huge, 1]], [[0, 1], [huge, 0]])) == [1, 0]


@given(st.floats(1e-6, 1e12), st.floats(1e-6, 1e12))
def test_the_threshold_is_where_the_decision_turns_at_any_ratio(false_alarm, miss):
    costs = [[0, miss], [false_alarm, 0]]
    threshold = d.optimal_threshold(costs)
    assert list(d.decide([threshold * (1 - 1e-9), threshold], costs)) == [0, 1]


def test_an_infinite_cost_forbids_a_decision_where_it_could_be_incurred():
    costs = [[0, 3], [1, 0], [-9, np.inf], [np.inf, np.inf]]
    assert d.expected_costs([0, 0.5], costs).tolist() == [
        [0, 1, -9, np.inf],
        [1.5, 0.5, np.inf, np.inf],
    ]
    assert list(d.decide([0, 1e-300, 0.5], costs)) == [2, 0, 1]
    assert list(d.decide([0, 1e-300, 0.5], costs[::-1])) == [1, 3, 2]
    assert d.dominated_decisions(costs) == [3] and d.minimax_decision(costs) == 1
    assert d.regrets(costs)[2].tolist() == [0, np.inf]
    assert list(d.incurred_costs([2, 2], [0, 1], costs)) == [-9, np.inf]
    assert list(d.minimax_mixture(costs)[0]) == [0.25, 0.75, 0, 0]
    assert list(d.optimal_threshold([[[0, np.inf], [1, 0]], [[0, 1], [np.inf, 0]]])) == [0, 1]


@pytest.mark.parametrize(
    ("costs", "shares", "guaranteed"),
    [
        ([[0, 3], [1, 0], [1e18, 1e18]], [0.25, 0.75, 0], 0.75),
        ([[0, 3], [1, 0], [-1, 1e18]], [0.25, 0.75, 0], 0.75),
        ([[0, 3, -1e18], [1, 0, -1e18]], [0.25, 0.75], 0.75),
        (np.array([[0, 3], [1, 0]]) + 1e15, [0.25, 0.75], 1e15 + 0.75),
        ([[0, 1e15], [1, 0]], [1e-15, 1], 1),
    ],
)
def test_the_minimax_mixture_beside_a_huge_cost(costs, shares, guaranteed):
    found, cost = d.minimax_mixture(costs)
    assert_allclose([*found, cost], [*shares, guaranteed], rtol=1e-12)


@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 999))
def test_the_minimax_mixture_agrees_with_a_linear_programme(decisions, classes, seed):
    costs = np.random.default_rng(seed).integers(-3, 4, (decisions, classes))
    shares, guaranteed = d.minimax_mixture(costs)
    best = optimize.linprog(np.ones(classes), -(costs + 4), -np.ones(decisions))  # the opponent's
    assert (guaranteed, (shares @ costs).max()) == approx([1 / best.fun - 4] * 2)
    assert shares.min() >= 0 and shares.sum() == approx(1)


def test_named_classes_are_matched_by_name():
    costs = pd.DataFrame(LOANS, columns=["good", "bad"])
    assert list(d.decide(pd.DataFrame({"bad": [0.1], "good": [0.9]}), costs)) == [0]


def test_a_certainty_equivalent_ignores_the_impossible_and_survives_great_wealth():
    assert d.certainty_equivalent([100, -500, -1e30], [0.9, 0.1, 0], wealth=1e20) == approx(40)


@pytest.mark.parametrize("kind", [np.uint8, np.int8, np.float16])
def test_money_does_not_depend_on_the_width_of_its_numbers(kind):
    def results(number):
        costs = np.array([[0, 120], [100, 0]], dtype=number)
        return [
            d.fraud_costs([100], annoyance=number(20), reward=number(20)).tolist(),
            d.contact_moments(0.05, number(100), number(127), number(3)),
            d.sum_interval(number(100), number(100), 127, standard_error=number(100)),
            d.rule_of_thumb(0.05, number(127), number(7)),
            d.rule_of_thumb(0.05, 127, 7).benefit_to_recipients(number(1), number(3)),
            d.optimal_threshold(costs),
            d.minimax_mixture(costs)[1],
        ]

    assert repr(results(kind)) == repr(results(float))


def test_the_default_interval_is_exactly_two_standard_deviations():
    assert d.sum_interval(0, 1, 1) == (-2, 2)
    assert approx(1 - 2 * stats.norm.sf(2)) == d.TWO_STANDARD_DEVIATIONS
    assert d.sum_interval(0, 1, 1, confidence=0.9) == approx(stats.norm.interval(0.9))


def test_resampling_people_and_drawing_counts_give_one_distribution():
    profits, y = [30, 9, 9, 4, 0, -1, -1, 0, -1], np.arange(9) < 5
    plain = d.bootstrap_by_person(profits, 40, y, 0.2)
    quick = d.bootstrap_totals(profits, 40, y, 0.2, seed=1)
    assert stats.ks_2samp(plain, quick, method="asymp").pvalue > 0.01
    mean, variance, _ = d.profit_summary(profits, y, 0.2)
    estimation = 0.2**2 * np.var(profits[:5]) / 5 + 0.8**2 * np.var(profits[5:]) / 4
    for totals in (plain, quick):
        assert totals.mean() == approx(40 * mean, abs=4 * stats.sem(totals))
        assert totals.var() == approx(40 * variance + 40 * 39 * estimation, rel=0.15)
