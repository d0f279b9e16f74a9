import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog

from coursekit.intervals import Interval
from coursekit.reinforcement.blood_bank import (
    AGE,
    COMPATIBLE,
    DONOR,
    MEAN_DEMAND,
    MEAN_SUPPLY,
    PATIENT,
    REWARDS,
    TYPES,
    Draws,
    Rewards,
    Run,
    Study,
    allocate,
    compare_policies,
    draw_periods,
    learn_policy,
    simulate,
)
from coursekit.reinforcement.blood_bank.study import _percent

A_PLUS = TYPES.index("A+")


@pytest.fixture(scope="module")
def study():
    return compare_policies(50, rewards={name: REWARDS[name] for name in ("i", "ii")})


def scripted(supply, demand):
    """One trajectory, from a {type: units} for each period."""
    tables = [
        np.array([[[period.get(blood, 0) for blood in TYPES] for period in [*periods, {}]]])
        for periods in (supply, demand)
    ]
    return Draws(*tables, np.zeros((1, len(supply), 82)))


def test_compatibility_is_the_transfusion_chart():
    receives = {
        "O-": "O-", "O+": "O- O+", "A-": "O- A-", "A+": "O- O+ A- A+",
        "B-": "O- B-", "B+": "O- O+ B- B+", "AB-": "O- A- B- AB-", "AB+": " ".join(TYPES),
    }  # fmt: skip
    assert COMPATIBLE.tolist() == [[d in receives[p].split() for p in TYPES] for d in TYPES]
    assert COMPATIBLE.sum() == 27 and len(set(zip(DONOR, PATIENT, AGE))) == 81


def test_a_plus_has_the_shares_that_elkan_gives():
    assert MEAN_SUPPLY[A_PLUS] / sum(MEAN_SUPPLY) == pytest.approx(0.2794)
    assert MEAN_DEMAND[A_PLUS] / sum(MEAN_DEMAND) == pytest.approx(0.34)
    draws = draw_periods(300)
    assert draws.supply.mean(axis=(0, 1)) == pytest.approx(MEAN_SUPPLY, abs=0.4)
    assert draws.demand.mean(axis=(0, 1)) == pytest.approx(MEAN_DEMAND, abs=0.4)


def test_three_periods_by_hand():
    supply = [{"A+": 5, "O+": 2, "O-": 1, "B+": 4}, {"O-": 1}, {}]
    run = simulate(REWARDS["i"].matrix(), scripted(supply, [{"A+": 10}, {"O-": 1}, {"B+": 1}]))
    assert run.earned(REWARDS["i"]).tolist() == [[5 * 50 + 2 * 45 + 60, 50, 50 - 3 * 20]]
    assert run.earned(REWARDS["ii"]).tolist() == [[-120, 0, 0]]
    assert run.earned(REWARDS["iii"]).tolist() == [[-240, 0, 0]]
    assert run.unmet_share[0, :, A_PLUS].tolist() == [0.2, 0, 0]
    assert run.discarded.sum(axis=2).tolist() == [[0, 0, 3]]
    assert run.states[0, -1].tolist() == [0] * 32 + [1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("penalty", [-1e6, -1e12, -np.inf])
def test_a_huge_penalty_for_one_kind_of_match_leaves_the_other_choices_alone(penalty):
    rewards = Rewards(exact=50, o_negative_substitute=51, other_substitute=penalty)
    draws = scripted([{"O-": 1, "O+": 1}] * 9, [{"O-": 1, "A+": 1}] * 9)
    run = simulate(rewards.matrix(), draws._replace(lots=draw_periods(1, 9).lots))
    assert run.earned(rewards).tolist() == [[51] * 9]


@pytest.mark.filterwarnings("error")
def test_a_learned_policy_never_makes_a_forbidden_match():
    rewards = Rewards(other_substitute=-np.inf, unmet=-60)
    study = compare_policies(4, rewards={"strict": rewards})
    forbidden = (DONOR != PATIENT) & (TYPES.index("O-") != DONOR)
    for run in study.runs.values():
        assert run.actions[..., :81].any() and not run.actions[..., :81][..., forbidden].any()
    assert np.isfinite(study.gain("learned (strict)", "greedy (strict)", rewards)).all()


def test_exactly_a_tenth_unmet_is_not_severe():
    draws = scripted([{"A+": 27}, {"A+": 26}], [{"A+": 30}, {"A+": 30}])
    assert simulate(REWARDS["ii"].matrix(), draws).severe[0, :, A_PLUS].tolist() == [False, True]


def test_allocation_is_as_good_as_a_minimum_cost_flow():
    rng = np.random.default_rng(0)
    gains, states = rng.integers(-20, 60, (8, 82)), rng.integers(0, 9, (8, 33))
    for gain, state, action in zip(gains, states, allocate(gains, states)):
        graph, total = nx.DiGraph(), int(state[:24].sum())
        graph.add_nodes_from([("in", {"demand": -total}), ("out", {"demand": total})])
        graph.add_edge("in", "out", weight=0)
        for d, p, age, worth in np.column_stack([DONOR, PATIENT, AGE, gain[:81]]).tolist():
            graph.add_edge("in", (d, age), capacity=state[3 * d + age])
            graph.add_edge((d, age), p, weight=-worth)
            graph.add_edge(p, "out", capacity=state[24 + p])
        assert gain[:81] @ action[:81] == -nx.min_cost_flow_cost(graph)


def test_every_policy_keeps_the_rules_and_meets_the_same_draws(study):
    supply, demand, _ = study.test_draws
    for run in study.runs.values():
        assert run.states.shape == (50, 11, 33) and run.actions.shape == (50, 10, 82)
        units, stock = run.actions[..., :81], run.states[..., :24].reshape(50, 11, 8, 3)
        assert units.min() >= 0 and np.all(units % 1 == 0) and run.unmet.min() >= 0
        assert np.array_equal(stock[..., 0], supply) and np.array_equal(run.demand, demand[:, :10])
        used = np.zeros((50, 10, 8, 3))
        for j in range(81):
            used[:, :, DONOR[j], AGE[j]] += units[..., j]
        kept = stock[:, :-1] - used
        assert kept.min() >= 0 and np.array_equal(stock[:, 1:, :, 1:], kept[..., :2])
        assert np.array_equal(run.discarded, kept[..., 2])
        assert units.sum() + run.unmet.sum() == demand[:, :10].sum()
    assert not np.array_equal(study.log.demand, demand[:, :10])


def test_learning_earns_more_wastes_less_and_cuts_severe_shortage(study):
    assert study.gain("learned (ii)", "greedy (ii)", REWARDS["ii"]).low > 0
    assert study.runs["learned (ii)"].discarded.sum() < study.runs["greedy (ii)"].discarded.sum()
    assert study.severe_ratio("learned (ii)", "greedy (i)").high < 1


def test_a_run_does_not_depend_on_which_tied_optimum_the_solver_prefers(study, monkeypatch):
    def backwards(costs, method, options, **rules):
        rules = {name: each[:, ::-1] if name[0] == "A" else each for name, each in rules.items()}
        result = linprog(costs[::-1], **rules, method="highs-ipm")
        result.x = result.x[::-1]
        return result

    monkeypatch.setattr("scipy.optimize.linprog", backwards)
    few = Draws(*(part[:10] for part in study.test_draws))
    for name in ("greedy (ii)", "learned (ii)"):
        run = simulate(study.policies[name], few)
        assert np.array_equal(run.actions, study.runs[name].actions[:10])


def test_an_added_policy_meets_the_same_draws(study):
    more = study.with_policy("again", REWARDS["ii"].matrix())
    assert more.gain("again", "greedy (ii)", REWARDS["i"]) == (0, 0, 0)
    assert "again" not in study.runs


@pytest.mark.parametrize("multiple", [0, 0.5, 0.9, 1.5])
def test_another_supply_is_poisson_and_meets_the_same_patients(study, multiple):
    changed = study.with_supply(multiple, [])
    (supply, demand, _), before = changed.test_draws, study.test_draws
    assert changed.supply_ratio == pytest.approx(multiple)
    assert np.array_equal(demand, before.demand)
    assert np.all(np.sign(multiple - 1) * (supply - before.supply) >= 0)
    means = multiple * np.array(MEAN_SUPPLY)
    assert np.all(np.abs(supply.mean(axis=(0, 1)) - means) <= 4 * np.sqrt(means / 550))
    assert supply.sum(axis=2).var() == pytest.approx(means.sum(), rel=0.2)


def test_a_tenth_less_supply_matters_more_than_the_policy(study):
    rate = {name: run.severe[..., A_PLUS].mean() for name, run in study.runs.items()}
    scarce = study.with_supply(0.9, "greedy (i)")
    assert list(scarce.runs) == list(scarce.policies) == ["greedy (i)"]
    rise = scarce.runs["greedy (i)"].severe[..., A_PLUS].mean() - rate["greedy (i)"]
    assert rise > 2 * (max(rate.values()) - min(rate.values()))
    assert all(run is study.runs[name] for name, run in study.with_supply(1).runs.items())


def test_a_rate_on_a_half_is_printed_the_same_whatever_its_rounding_error():
    assert _percent(Interval(*[0.0615 - 1e-16] * 3)) == _percent(Interval(*[0.0615 + 1e-16] * 3))


def test_the_learned_policy_gives_old_blood_first(study):
    W, fresh_and_last = study.policies["learned (ii)"], [{"O+": 9}, {}, {"O+": 9}]
    run = simulate(W, scripted(fresh_and_last, [{}, {}, {"O+": 9}]))
    assert run.actions[0, 2, :81][AGE == 2].sum() == 9


def test_the_guided_learner_is_told_that_the_oldest_blood_has_no_future(study):
    future = (study.policies["learned (ii)"] - REWARDS["ii"].matrix())[:, :81]
    assert not future[:, AGE == 2].any() and future[:, AGE < 2].any()


def test_one_step_of_lookahead_is_the_greedy_policy(study):
    W = learn_policy(study.log, REWARDS["i"], horizon=1)
    assert pytest.approx(REWARDS["i"].matrix()) == W


def test_the_plain_regression_fits_the_rewards_that_it_saw(study):
    log = study.log.transitions(REWARDS["i"])
    W = learn_policy(study.log, REWARDS["i"], horizon=1, alpha=1e-7, plain=True)
    assert np.einsum("is,sa,ia->i", log.states, W, log.actions) == pytest.approx(
        log.rewards, abs=0.5
    )


def test_table_and_paired_intervals(study):
    run = study.runs["greedy (i)"]
    row = study.table().loc["greedy (i)"]
    assert row["A+ severe"].startswith(
        f"{np.mean(10 * run.unmet[..., 2] > run.demand[..., 2]):.1%}"
    )
    assert row["all unmet"].startswith(f"{run.unmet.sum() / run.demand.sum():.1%}")
    assert row["Elkan: unmet, severe"] == "7.3%, 46%"
    assert list(study.table(reported=False)) == ["A+ unmet", "A+ severe", "all unmet"]
    assert study.severe_ratio("greedy (i)", "greedy (i)") == (1, 1, 1)


def test_intervals_count_trajectories_not_periods(study):
    run = study.runs["greedy (i)"]
    states = np.repeat(run.states[:, :1], 11, axis=1)
    copies = Run(states, np.repeat(run.actions[:, :1], 10, axis=1))
    once = Run(states[:, :2], run.actions[:, :1])
    table = Study({}, {"copies": copies, "once": once}, run, study.test_draws).table("O-")
    assert table.loc["copies"].tolist() == table.loc["once"].tolist()


def test_bad_input_is_named(study):
    for call, message in [
        (lambda: simulate(np.zeros((82, 33)), study.test_draws), r"\(33, 82\)"),
        (lambda: draw_periods(5, mean_supply=[1, 2]), "mean_supply"),
        (lambda: Rewards(unmet_by_type={"C+": -1}).matrix(), "blood type"),
        (lambda: study.severe_ratio("learned (ii)", blood="AB+"), "too few"),
        (lambda: study.gain("best", "greedy (i)", REWARDS["i"]), "policy's name"),
        (lambda: Rewards(unmet=-np.inf).matrix(), "unmet has .* infinite"),
        (lambda: study.with_supply(-0.1), "multiple"),
        (lambda: study.with_supply(np.nan), "multiple"),
        (lambda: study.with_supply(0.9, "best"), "policy's name"),
        (lambda: compare_policies(1), "trajectories"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
