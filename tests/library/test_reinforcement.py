import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.special import softmax as scipy_softmax
from sklearn.linear_model import Ridge as TheirRidge
from sklearn.tree import DecisionTreeRegressor

from coursekit.base import ConvergenceWarning
from coursekit.linear import LinearRegression
from coursekit.reinforcement import (
    Transitions,
    backward_induction,
    best_action,
    best_actions,
    bilinear_q_iteration,
    epsilon_greedy,
    evaluate_policy,
    fit_bilinear,
    fitted_q_iteration,
    grid_world,
    look_ahead,
    mailing_problem,
    policy_improvements,
    policy_iteration,
    q_learning,
    q_update,
    sample_transitions,
    softmax,
    value_iteration,
)

# A fresh or tired donor, who is rested or asked.
P = np.array([[[1, 0], [0, 1]], [[0.5, 0.5], [0, 1]]])
R = np.array([[0.0, 10], [0, 2]])
MAIL = mailing_problem()
STAY = np.ones((1, 3, 1))  # one state and three actions
pytestmark = pytest.mark.filterwarnings("error")
seeds = st.integers(0, 10**6)


def random_mdp(seed):
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, 6), rng.integers(1, 4)
    return rng.dirichlet(np.full(n, 0.4), (n, m)), rng.normal(size=(n, m)), rng.uniform(0, 0.9)


def test_two_states_by_hand():
    assert evaluate_policy(P, R, 0.9, [1, 1]) == pytest.approx([28, 20])
    assert value_iteration(P, R, 0.9).history_[1:3] == pytest.approx(
        np.array([[10, 2], [11.8, 5.4]])
    )
    for solve in (value_iteration, policy_iteration):
        assert solve(P, R, 0.9).values == pytest.approx([1100 / 29, 900 / 29])
        assert solve(P, R, 0.9).policy.tolist() == [1, 0]
        assert solve(P, R, 0).policy.tolist() == [1, 1]


@given(seeds)
def test_planners_agree_with_the_linear_program_for_an_mdp(seed):
    P, R, gamma = random_mdp(seed)
    n = len(R)
    rows = (gamma * P - np.eye(n)[:, None]).reshape(-1, n)  # V(s) ≥ r(s, a) + γ Σ p V(s′)
    V = linprog(np.ones(n), rows, -R.ravel(), bounds=(None, None)).x
    for solve in (value_iteration, policy_iteration):
        best = solve(P, R, gamma)
        assert best.values == pytest.approx(V, abs=1e-5)
        assert evaluate_policy(P, R, gamma, best.policy) == pytest.approx(V, abs=1e-5)


@given(seeds)
def test_sweeps_contract_and_improvements_never_lose(seed):
    P, R, gamma = random_mdp(seed)
    exact, rough = policy_iteration(P, R, gamma), value_iteration(P, R, gamma, tol=0.01)
    errors = np.abs(rough.history_ - exact.values).max(axis=1)
    assert errors[-1] <= 0.01 + 1e-9 and np.all(errors[1:] <= gamma * errors[:-1] + 1e-9)
    assert np.all(np.diff(exact.history_, axis=0) >= -1e-9)


def test_optimality_maximises_over_the_action_in_p_and_evaluation_follows_the_policy():
    s, best = np.arange(4), policy_iteration(MAIL.P, MAIL.R, 0.9)
    every = [evaluate_policy(MAIL.P, MAIL.R, 0.9, p) for p in itertools.product(range(3), repeat=4)]
    assert best.values == pytest.approx(np.max(every, axis=0))
    assert look_ahead(MAIL.P, MAIL.R, 0.9, best.values).max(axis=1) == pytest.approx(best.values)
    as_printed = (MAIL.R + 0.9 * (MAIL.P[s, best.policy] @ best.values)[:, None]).max(axis=1)
    assert np.abs(as_printed - best.values).max() > 1
    assert every[0] == pytest.approx(MAIL.R[:, 0] + 0.9 * MAIL.P[:, 0] @ every[0])


def test_four_methods_reach_one_policy_and_it_beats_the_myopic_one():
    problem, log = (MAIL.P, MAIL.R, 0.9), sample_transitions(MAIL.P, MAIL.R, 3000)
    policies = [
        value_iteration(*problem).policy,
        policy_iteration(*problem).policy,
        q_learning(*problem).policy,
        q_learning(*problem, softmax(0.2), steps=8000).policy,
        fitted_q_iteration(LinearRegression(), log, 0.9, 25).policy(np.eye(4)),
        fitted_q_iteration(DecisionTreeRegressor(), log, 0.9, 25).policy(np.eye(4)),
    ]
    assert {tuple(policy) for policy in policies} == {(1, 2, 0, 0)}
    myopic = evaluate_policy(*problem, MAIL.R.argmax(axis=1))
    assert np.all(evaluate_policy(*problem, policies[0]) > 1.5 * myopic)


def test_a_finite_horizon_asks_a_tired_donor_at_the_end():
    plan = backward_induction(P, R, horizon=2)
    assert plan.policy.tolist() == [[1, 0], [1, 1]]
    assert plan.values.tolist() == [[12, 6], [10, 2]]


def test_rewards_by_state_or_by_next_state():
    on_arrival = np.broadcast_to([4.0, 0], P.shape)
    assert value_iteration(P, on_arrival, 0).Q.tolist() == [[4, 0], [2, 0]]
    assert value_iteration(P, [3, 1], 0).Q.tolist() == [[3, 3], [1, 1]]


def test_value_iteration_warns_when_cut_short():
    with pytest.warns(ConvergenceWarning):
        value_iteration(P, R, 0.99, max_iter=5)


def test_grid_moves_slips_and_exits():
    world = grid_world(["S.G", ".#X"], slip=0.2)
    assert world.P[0, world.actions.index("right")] == pytest.approx([0.1, 0.8, 0, 0.1, 0, 0])
    sure = grid_world(["S.G", ".#X"], slip=0)
    assert policy_iteration(sure.P, sure.R, 0.9).values == pytest.approx([8.1, 9, 10, 7.29, -10, 0])


def test_exploration_strategies():
    assert epsilon_greedy(0.3)(np.array([2.0, 2, 0])) == pytest.approx([0.425, 0.425, 0.15])
    assert epsilon_greedy(0.3)(np.array([2.0])) == [1]
    q = np.array([1000.0, 1001, 990])
    assert softmax(2)(q) == pytest.approx(scipy_softmax(2 * q))


def test_q_update_by_hand():
    assert q_update(np.array([[0.0, 6], [8, 3]]), 0, 1, 10, 1, 0.9, 0.25) == pytest.approx(8.8)


def test_q_learning_is_exact_in_a_sure_world_whatever_it_starts_from():
    world = grid_world(["g.S", "X.G"], slip=0)
    learned = q_learning(
        world.P,
        world.R,
        0.9,
        epsilon_greedy(0.75),
        steps=2000,
        learning_rate=1,
        start=world.start,
        initial=20,
    )
    assert pytest.approx(policy_iteration(world.P, world.R, 0.9).Q) == learned.Q
    assert len(learned.history_) == 3 and learned.visited[0] == world.start


def test_fitted_q_on_a_table_is_planning_in_the_observed_frequencies():
    log = sample_transitions(MAIL.P, MAIL.R, 400)
    counts = np.einsum("is,ia,it->sat", log.states, np.eye(3)[log.actions], log.next_states)
    plan = backward_induction(counts / counts.sum(axis=2, keepdims=True), MAIL.R, 6, 0.9)
    assert fitted_q_iteration(LinearRegression(), log, 0.9, 6).Q(np.eye(4)) == pytest.approx(
        plan.Q[0]
    )

    def choose(gains, states):
        return np.eye(3)[gains.argmax(axis=1)]

    W = bilinear_q_iteration(log._replace(actions=np.eye(3)[log.actions]), choose, 0.9, 6)
    assert pytest.approx(plan.Q[0], abs=1e-4) == W


def test_nothing_is_earned_after_an_episode_ends():
    log = Transitions([[0], [1]], [0, 0], [1, 5], [[1], [0]], ended=[False, True])
    fitted = fitted_q_iteration(LinearRegression(), log, 1, 5)
    assert fitted.Q([[0], [1]]).ravel() == pytest.approx([6, 5])
    assert fitted.history_ == pytest.approx([5, 5, 0, 0, 0])


def test_bilinear_regression_recovers_w_and_matches_scikit_learn():
    rng = np.random.default_rng(0)
    S, A, W = rng.normal(size=(40, 3)), rng.normal(size=(40, 4)), rng.normal(size=(3, 4))
    v = [s @ W @ a for s, a in zip(S, A)]
    assert fit_bilinear(S, A, v) == pytest.approx(W, abs=1e-5)
    theirs = TheirRidge(5, fit_intercept=False).fit([np.kron(s, a) for s, a in zip(S, A)], v)
    assert fit_bilinear(S, A, v, 5).ravel() == pytest.approx(theirs.coef_)


def test_bilinear_regression_takes_large_products_that_repeat_each_other():
    S = np.random.default_rng(0).integers(9000, 10_000, (40, 2))
    W = fit_bilinear(S, S, 6 * S[:, 0] * S[:, 1])  # s₀a₁ = s₁a₀, so they share the weight
    assert pytest.approx(np.array([[0, 3], [3, 0]]), abs=1e-6) == W


@pytest.mark.parametrize("lowest_use", [0, -1])
def test_stacked_programs_equal_single_ones(lowest_use):
    rng = np.random.default_rng(0)
    uses = np.vstack([rng.integers(lowest_use, 3, (3, 5)), np.ones(5)])
    gains, limits = rng.normal(size=(105, 5)), rng.integers(0, 4, (105, 4))
    single = [best_action(g, uses, limit) for g, limit in zip(gains, limits)]
    assert best_actions(gains, uses, limits) == pytest.approx(np.array(single), abs=1e-8)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e25])
def test_the_best_action_does_not_depend_on_the_units_of_the_gains(unit):
    gains = unit * np.array([[1, 1 + 1e-9], [1 + 1e-9, 1], [0, 0]])
    assert best_actions(gains, [[1, 1]], [[4]] * 3).tolist() == [[0, 4], [4, 0], [0, 0]]
    assert [best_action(g, [[1, 1]], [4]).tolist() for g in gains[:2]] == [[0, 4], [4, 0]]


def test_fitted_q_with_a_line_can_diverge():
    # Both states lead to x = 2. The true values are 1 and 0, but w ← 0.2 + 1.2γw.
    log = Transitions([[1], [2]], [[1], [1]], [1, 0], [[2], [2]])
    W = bilinear_q_iteration(log, lambda gains, states: np.ones((2, 1)), 0.9, 30)
    assert W.item() == pytest.approx(0.2 * (1.08**30 - 1) / 0.08, rel=1e-4)


def one_hot_choice(allowed):
    return lambda gains, states: np.eye(len(allowed))[np.where(allowed, gains, -np.inf).argmax(1)]


def bilinear_policy(P, R, gamma):
    log, choose = sample_transitions(P, R, 200), one_hot_choice(np.isfinite(R).all(axis=0))
    W = bilinear_q_iteration(log._replace(actions=np.eye(3)[log.actions]), choose, gamma, 8)
    return choose(W, None).argmax(axis=1)


PLANNERS = {
    "value iteration": lambda *problem: value_iteration(*problem).policy,
    "policy iteration": lambda *problem: policy_iteration(*problem).policy,
    "backward induction": lambda P, R, gamma: backward_induction(P, R, 40, gamma).policy[0],
}
LEARNERS = {
    "Q-learning": lambda *problem: q_learning(*problem, steps=1500).policy,
    "fitted Q": lambda P, R, gamma: fitted_q_iteration(
        LinearRegression(), sample_transitions(P, R, 400), gamma, 8
    ).policy(np.eye(len(R))),
}


@pytest.mark.parametrize("method", [*PLANNERS, *LEARNERS, "bilinear"])
@pytest.mark.parametrize(
    "rewards",
    [
        [1, 1.5, -1e12],
        [1, 1.5, -1e100],
        [1, 1.5, -np.inf],
        [-np.inf, 1.5, 1],
        [1e-20, 1.5e-20, -1],
        [1e3 + 1, 1e3 + 1.5, 1e3],
        [1e12 + 1, 1e12 + 1.5, 0],
        [1 - 1e12, 1.5 - 1e12, -np.inf],
    ],
    ids=str,
)
def test_every_method_sees_a_small_difference_beside_a_huge_number(method, rewards):
    solve = (PLANNERS | LEARNERS).get(method, bilinear_policy)
    assert solve(STAY, np.array([rewards]), 0.8).tolist() == [1]


@pytest.mark.parametrize("method", [*PLANNERS, *LEARNERS])
@pytest.mark.parametrize(("unit", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e15), (1e-13, -1)])
def test_the_policy_does_not_depend_on_the_units_or_the_origin_of_rewards(method, unit, offset):
    assert (PLANNERS | LEARNERS)[method](P, unit * R + offset, 0.8).tolist() == [1, 0]


@pytest.mark.parametrize("method", PLANNERS)
@pytest.mark.parametrize("huge", [1e12, -1e20, 1e200])
def test_a_huge_reward_in_another_state_hides_nothing(method, huge):
    # State 0 pays the huge reward on the way to the donor's two. State 3 always leads to state 0.
    wider, rewards = np.zeros((4, 2, 4)), np.vstack([[huge, huge], R * 1e-9, [1, 1.5]])
    wider[1:3, :, 1:3], wider[0, :, 1], wider[3, :, 0] = P, 1, 1
    assert PLANNERS[method](wider, rewards, 0.9).tolist() == [0, 1, 0, 1]
    assert evaluate_policy(wider, rewards, 0.9, [1] * 4)[1:3] * 1e9 == pytest.approx([28, 20])


@pytest.mark.parametrize("method", PLANNERS)
def test_of_actions_that_are_equal_but_for_rounding_the_first_is_taken(method):
    assert PLANNERS[method](STAY, [[0.3, 0.1 + 0.2, 0]], 0.9).tolist() == [0]
    world = grid_world(["G...G", ".....", "..S..", ".....", "G...G"])
    assert PLANNERS[method](world.P, world.R, 0.9)[world.start] == 0


def test_rounding_does_not_keep_policy_iteration_wandering_among_equal_policies():
    P = np.random.default_rng(0).dirichlet(np.ones(40), (40, 4))
    assert len([*itertools.islice(policy_improvements(P, np.ones((40, 4)), 0.99), 100)]) < 100


@given(seeds)
def test_forbidding_actions_is_the_same_as_trying_only_the_other_policies(seed):
    P, R, gamma = random_mdp(seed)
    R[np.random.default_rng(seed).random(R.shape) < 0.4] = -np.inf
    R[R.max(axis=1) == -np.inf, -1] = 0
    s, allowed = np.arange(len(R)), [np.flatnonzero(np.isfinite(row)) for row in R]
    every = [
        np.linalg.solve(np.eye(len(s)) - gamma * P[s, policy], R[s, policy])
        for policy in itertools.product(*allowed)
    ]
    for solve in (value_iteration, policy_iteration):
        best = solve(P, R, gamma)
        assert evaluate_policy(P, R, gamma, best.policy) == pytest.approx(np.max(every, axis=0))
        assert np.array_equal(-np.inf == best.Q, -np.inf == R)


def test_a_policy_is_worth_minus_infinity_just_where_it_can_reach_a_forbidden_action():
    assert evaluate_policy(P, [[0, -np.inf], [0, 2]], 0.5, [1, 1]).tolist() == [-np.inf, 4]
    assert evaluate_policy(P, [[0, 10], [0, -np.inf]], 0.5, [1, 1]).tolist() == [-np.inf] * 2
    assert evaluate_policy(P, [[0, 10], [0, -np.inf]], 0, [1, 1]).tolist() == [10, -np.inf]
    assert look_ahead(P, R, 0.5, [-np.inf, 4]).tolist() == [[-np.inf, 12], [-np.inf, 4]]
    assert value_iteration(P, np.where(P > 0, 1, -np.inf), 0).Q.tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize("explore", [epsilon_greedy(1), softmax(0), softmax(0.1), np.ones_like])
def test_no_strategy_takes_a_forbidden_action(explore):
    learned = q_learning(P, [[0, 10], [1, -np.inf]], 0.5, explore, steps=200, learning_rate=1)
    assert set(learned.rewards) == {0, 10, 1} and learned.policy.tolist() == [1, 0]
    assert not np.isnan(learned.history_).any()


def test_strategies_share_their_chances_among_the_allowed_actions():
    q = np.array([1, 2, -np.inf, 0])
    assert epsilon_greedy(0.2)(q) == pytest.approx([0.1, 0.8, 0, 0.1])
    assert epsilon_greedy(0.2)(q[1:3]).tolist() == [1, 0]
    assert softmax(0)(q) == pytest.approx([1 / 3, 1 / 3, 0, 1 / 3])


def test_fitted_q_keeps_away_from_an_action_just_where_it_is_forbidden():
    rewards = np.array([[0, 10], [-3, -np.inf]])
    log = sample_transitions(P, rewards, 300)
    assert np.isfinite(log.rewards).all()
    tried = Transitions(*map(np.concatenate, zip(log, ([[0, 1]], [1], [-np.inf], [[0, 1]]))))
    for each in (log, tried):
        fitted = fitted_q_iteration(LinearRegression(), each, 0.9, 5)
        assert fitted.policy(np.eye(2)).tolist() == [1, 0] and np.isfinite(fitted.history_).all()
        assert fitted.Q(np.eye(2)) == pytest.approx(
            backward_induction(P, rewards, 5, 0.9).Q[0], abs=1
        )


def test_fitted_q_finds_named_columns_in_any_order_and_reports_an_offset():
    log = sample_transitions(P, R + 1e9, 100)
    states, after = (
        pd.DataFrame(rows, columns=["a", "b"]) for rows in (log.states, log.next_states)
    )
    named = log._replace(states=states, next_states=after[["b", "a"]])
    Q = fitted_q_iteration(LinearRegression(), named, 0.5, 2).Q(states[["b", "a"]])
    plain = fitted_q_iteration(LinearRegression(), log._replace(rewards=log.rewards - 1e9), 0.5, 2)
    assert pytest.approx(plain.Q(log.states), abs=1e-5) == Q - 1.5e9


@pytest.mark.parametrize("method", [*PLANNERS, *LEARNERS])
def test_a_state_with_no_allowed_action_is_refused(method):
    with pytest.raises(ValueError, match="Every action is forbidden .* row 1"):
        (PLANNERS | LEARNERS)[method](P, [[0, 1], [-np.inf, -np.inf]], 0.9)


@pytest.mark.parametrize("limit_below_0", [False, True])
@pytest.mark.parametrize(
    ("gains", "best"),
    [
        ([1, 1.5, -1e12], [0, 2, 0]),
        ([1, 1.5, -1e300], [0, 2, 0]),
        ([1, 1.5, -np.inf], [0, 2, 0]),
        ([1, 1.5, 1e18], [0, 1, 1]),
        ([1e-200, 1.5e-200, 1e100], [0, 1, 1]),
        ([1e15 + 1, 1e15 + 1.5, 1e15], [0, 2, 0]),
        ([1e15 + 1.5, 1e15 + 1, 1e15], [2, 0, 0]),
    ],
)
def test_a_program_sees_a_small_difference_beside_a_huge_number(gains, best, limit_below_0):
    uses, limits = [[1, 1, 1], [0, 0, 1], [-1, -1, -1]], [2, 1, -1]
    rows = slice(2 + limit_below_0)
    assert best_action(gains, uses[rows], limits[rows]).tolist() == best


@given(seeds)
def test_programs_with_gains_of_any_size_are_solved_greedily_where_that_is_best(seed):
    rng = np.random.default_rng(seed)
    gains = rng.normal(size=6) * 10.0 ** rng.integers(-40, 40, 6)
    best = np.isin(range(6), np.argsort(-gains)[:3]) & (gains > 0)  # any three, one of each
    assert best_action(gains, [*np.eye(6), np.ones(6)], [1] * 6 + [3]) == pytest.approx(best * 1)


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_the_best_action_does_not_depend_on_the_units_of_the_limits(unit):
    uses, limits = np.array([[1, 1], [1, 0]]), np.array([4, 1])
    assert best_action([3, 2], uses, unit * limits) / unit == pytest.approx([1, 3])
    assert best_action([3, 2], uses * [[unit], [1]], limits * [unit, 1]) == pytest.approx([1, 3])


def test_a_program_with_every_component_forbidden_does_nothing_if_it_may():
    assert best_action([-np.inf], [[1]], [1]).tolist() == [0]
    with pytest.raises(ValueError, match="no action meets"):
        best_action([-np.inf], [[-1]], [-1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: value_iteration(P, R, 1), "backward_induction"),
        (lambda: policy_iteration(P, R, 1.5), "gamma must be between"),
        (lambda: value_iteration(P[0], R, 0.9), "P must have the shape"),
        (lambda: value_iteration(P * 0.9, R, 0.9), r"P\[0, 0\] must be probabilities"),
        (lambda: value_iteration(MAIL.P, MAIL.R.T, 0.9), "R must have the shape"),
        (lambda: value_iteration(P, R * np.nan, 0.9), "missing value"),
        (lambda: value_iteration(P, R + np.inf, 0.9), r"\+inf"),
        (lambda: value_iteration(P, [[0, " "], [1, 2]], 0.9), "only numbers"),
        (lambda: value_iteration(P, R * 1e307, 0.9), "too large"),
        (lambda: sample_transitions(P, [[0, -np.inf], [0, 0]], 9, [1, 1]), "forbidden action"),
        (lambda: q_update([[0, -np.inf]], 0, 1, 0, 0, 0.9, 1), "forbidden"),
        (lambda: q_learning(STAY, [[0, 1, -np.inf]], 0.9, lambda q: np.eye(3)[2]), "some chance"),
        (
            lambda: bilinear_q_iteration(Transitions([[1]], [[1]], [-np.inf], [[1]]), None, 1, 1),
            "forbidden",
        ),
        (lambda: evaluate_policy(P, R, 0.9, [0, -1]), "from 0 to 1"),
        (lambda: evaluate_policy(P, R, 0.9, [0]), "1 actions for 2 states"),
        (lambda: q_learning(P, R, 0.9, learning_rate=0), "learning_rate"),
        (lambda: grid_world("S.G"), "list of rows"),
        (lambda: grid_world(["..G"]), "one start"),
        (lambda: grid_world(["S?G"]), "the mark '.'"),
        (lambda: best_action([1], [[-1]], [1]), "endless gain"),
        (lambda: best_actions([[-1]], [[1]], [[-1]]), "no action meets"),
        (lambda: best_action([1, 2], [[1]], [1]), "a row per limit"),
        (lambda: fitted_q_iteration(None, sample_transitions(P, R, 9, [1, 1]), 0.9), "never tried"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
