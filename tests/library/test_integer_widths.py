"""In networks, experiments and reinforcement learning, the type of a number changes no result.

The numbers are near the top of int8, so that almost any sum or product of them would overflow.
"""

import dataclasses
import inspect
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from coursekit import experiments as ex
from coursekit import graphs
from coursekit import networks as net
from coursekit import reinforcement as rl
from coursekit.linear import LogisticRegression, Ridge
from coursekit.reinforcement import blood_bank as bank

pytestmark = pytest.mark.filterwarnings("error")
TYPES = ["int8", "uint8", "int16", "int32", "bool", "float32"]

rng = np.random.default_rng(0)
HUBS = net.unweighted(  # nodes 0 and 1 share 128 neighbours
    net.adjacency_matrix([(hub, z) for hub in (0, 1) for z in range(2, 130)])
    + net.adjacency_matrix(rng.integers(2, 130, (40, 2)), 130)
).toarray()
HEAVY, PAIRS = 120 * HUBS, [(0, 1), (127, 126), (2, 127), (100, 0)]
X, FLAGS, OTHER_FLAGS = rng.integers(90, 128, (130, 3)), *rng.integers(2, size=(2, 130))
GROUPS, ODDS = np.arange(130) % 3 * 60, np.arange(1, 128, 2)
P, R = np.eye(2)[[[0, 1], [0, 1]]], [[100, 127], [3, 120]]
SUCCESSES, PULLS = [[100, 127, 0]], [[120, 127, 0]]


class Narrow:
    """Gives arguments one type, wherever it holds them exactly. None leaves Python's own."""

    def __init__(self, dtype, form):
        self.dtype, self.form = dtype, form

    def __call__(self, values):
        wide = np.asarray(values)
        if self.dtype is None or not np.array_equal(wide.astype(self.dtype), wide):
            return wide.tolist() if wide.ndim == 0 else wide
        return wide.astype(self.dtype)[()]

    def each(self, *values):
        return map(self, values)

    def count(self, value):
        """A setting, which has to be an integer."""
        return value if self.dtype in ("bool", "float32") else self(value)

    def table(self, values):
        return self.form(self(values))

    def column(self, values):
        """In the sparse runs, a Series whose index is not the default."""
        values = self(values)
        return (
            values if self.form is np.asarray else pd.Series(values, np.arange(len(values))[::-1])
        )


def log(t, actions):
    return rl.Transitions(t.table(X), actions, t.column(X[:, 0]), t.table(X[::-1]), t.column(FLAGS))


def choose(gains, states):
    return np.full((len(states), 2), 100, dtype=np.int8)


def draws(t):
    supply, demand, lots = bank.draw_periods(2, 3, mean_supply=[90] * 8, mean_demand=[60] * 8)
    return bank.Draws(t(supply), t(demand), lots)


def run(t):
    return bank.simulate(t(bank.REWARDS["ii"].matrix()), draws(t))


def with_graph(*arguments):
    return lambda f, t: [f(t.table(A), *t.each(*arguments)) for A in (HUBS, HEAVY)]


def with_counts(f, t):
    cases = (100, 120, 110, 127), (1000, 20_000, 1150, 20_000), (1, 1, 0, 1)
    return [f(*t.each(*counts)) for counts in cases]


def with_record(*option):
    return lambda f, t: f(t(SUCCESSES), t(PULLS), np.random.default_rng(0), *t.each(*option))


def with_groups(f, t):
    return [f(t.column(y[:9]), t.column(y[9:]), t.count(127)) for y in (X[:, 0], FLAGS)]


def with_problem(f, t):
    return f(t(P), t.table(R), t(0.5))


# For each function f, a call whose arguments t makes narrow.
CALLS = {
    graphs.as_graph: with_graph(),
    graphs.cut_size: with_graph(GROUPS),
    graphs.laplacian: with_graph(),
    graphs.neighbor_graph: lambda f, t: f(t.table(ODDS[:, None] ** 2 % 127), t.count(63)),
    graphs.top_eigenvectors: lambda f, t: f(t.table(HEAVY), t.count(100))[0],
    graphs.weights_between: with_graph(FLAGS),
    net.LinkPredictor: lambda f, t: (
        f(LogisticRegression(), n_dimensions=t.count(2), absent_each=t.count(10))
        .fit(t.table(HEAVY), t.table(X))
        .decision_function(t(PAIRS))
    ),
    net.adamic_adar: with_graph(PAIRS),
    net.adjacency_matrix: lambda f, t: [
        f(t([(0, 1)] * 256 + [(126, 1)]), t.count(127)),
        f(t([(0, 1), (1, 0)]), t([1, 0]), t([100, 127])),
    ],
    net.aggregate_neighbors: lambda f, t: [
        f(t.table(HUBS), t.table(features), how)
        for how in ("sum", "mean", "count", "any", "min", "max", "mode")
        for features in (X, X > 0)
    ],
    net.cascade_sizes: lambda f, t: f(t.table(HUBS), t(FLAGS), t(0.25), t.count(3)),
    net.choose_influencers: lambda f, t: f(t.table(HUBS), t.count(127), t(0.25), t.count(3)),
    net.common_neighbors: with_graph(PAIRS),
    net.cosines: lambda f, t: f(t.table(X), t(PAIRS)),
    net.edge_cluster_dimensions: lambda f, t: f(t.table(HUBS), t.count(2)),
    net.grow_network: lambda f, t: f(t.count(127), t.count(3), preference=t.count(1)),
    net.hit_chances: lambda f, t: f(
        lambda pairs: t(X[pairs[:, 1], 0]), t.table(HUBS), t([(127, 126)]), t.count(60)
    ),
    net.jaccard: with_graph(PAIRS),
    net.katz: with_graph(PAIRS, 2.0**-13),
    net.katz_limit: with_graph(),
    net.link_folds: lambda f, t: f(t.table(HEAVY), t.count(3), absent_each=t.count(10)),
    net.link_list: with_graph(),
    net.modularity: with_graph(GROUPS),
    net.modularity_matrix: lambda f, t: f(t.table(HEAVY)) @ t(X),
    net.nearness: with_graph(PAIRS),
    net.neighbor_labels: lambda f, t: [
        f(t.table(HUBS), t.column(FLAGS), t.column(known)) for known in (ODDS, OTHER_FLAGS)
    ],
    net.pagerank: with_graph(0.5),
    net.pair_features: lambda f, t: [f(t.table(X), t(PAIRS), how) for how in ("product", "sum")],
    net.preferential_attachment: with_graph(PAIRS),
    net.remove_links: with_graph(PAIRS),
    net.sample_non_links: lambda f, t: f(t.table(HUBS), t.count(127)),
    net.shortest_path_lengths: with_graph(PAIRS),
    net.simulate_communities: lambda f, t: f(t.count(127), t.count(100), degree=t(100)),
    net.social_dimensions: lambda f, t: f(t.table(HEAVY), t.count(2)),
    net.split_links: lambda f, t: f(t.table(HEAVY), t(0.25), absent_each=t.count(10)),
    net.truncated_katz: lambda f, t: f(t.table(HEAVY), t(PAIRS), t(2), t.count(4)),
    net.unweighted: with_graph(),
    ex.benjamini_hochberg: lambda f, t: f(t.column(FLAGS)),
    ex.betting_wealth: lambda f, t: f(t.column(FLAGS), t(127)),
    ex.bonferroni: lambda f, t: f(t.column(X[:, 0] / 2**16)),
    ex.check_randomisation: lambda f, t: f(t.table(X), t.column(FLAGS), t.count(127)),
    ex.compare_prices: lambda f, t: f(*t.each([10, 127], [120, 80], [127, 127], 20)),
    ex.difference_interval: with_counts,
    ex.epsilon_greedy: with_record(0.5),
    ex.even_split: with_record(),
    ex.holm: lambda f, t: f(t.column(FLAGS)),
    ex.log_wealth: lambda f, t: f(*t.each(ODDS, ODDS[::-1], 127), share_b=t(0.25)),
    ex.permutation_test: with_groups,
    ex.pooled_z: lambda f, t: [with_counts(f, t), f(*t.each(SUCCESSES, PULLS, 90, 127))],
    ex.power: lambda f, t: f(*t.each(0.25, 0.375, 120, 127)),
    ex.price_table: lambda f, t: f(*t.each([10, 127], [120, 80], [127, 127], 20)),
    ex.randomise: lambda f, t: f(t.count(127), t(0.25)),
    ex.rate_interval: lambda f, t: f(t(100), t(127)),
    ex.run_bandit: lambda f, t: f(t([0, 1]), rounds=t.count(127), runs=t.count(3)),
    ex.sample_ratio_test: lambda f, t: f(t.column([100, 127]), t([100, 100])),
    ex.sample_size: lambda f, t: f(*t.each(0.25, 0.25 + 2**-14, 0.75), alpha=t(0.125)),
    ex.sequential_test: lambda f, t: f(t(np.ones(300)), t(np.arange(300) % 5 > 0), prior=t(127)),
    ex.shuffled_differences: with_groups,
    ex.simulate_experiments: lambda f, t: f(t(0.5), t.count(1), t.count(127), t.count(127)),
    ex.standard_errors: lambda f, t: f(*t.each(0.25, 0.375, 120, 127)),
    ex.stratified_test: lambda f, t: f(t.column(X[:, 0]), t.column(FLAGS), t.column(GROUPS)),
    ex.t_test: lambda f, t: f(*t.each(127, 100, 127)),
    ex.thompson: with_record(),
    ex.two_proportion_test: with_counts,
    ex.ucb: with_record(100),
    ex.welch_from_summary: lambda f, t: f(*t.each(127, 100, 120, 3, 127, 127)),
    ex.welch_test: lambda f, t: [f(t.column(y[:9]), t.column(y[9:])) for y in (X[:, 0], FLAGS)],
    rl.backward_induction: lambda f, t: f(t(P), t.table(R), t.count(127), t.count(1)),
    rl.best_action: lambda f, t: f(t([100, 127]), t.table([[100, 127], [1, 0]]), t([127, 1])),
    rl.best_actions: lambda f, t: f(t.table(X), t.table([[1, 1, 0], [0, 1, 1]]), t.table(X[:, :2])),
    rl.bilinear_q_iteration: lambda f, t: f(
        log(t, t.table(X[:, 1:])), choose, t.count(1), t.count(3)
    ),
    rl.bilinear_q_rounds: lambda f, t: f(
        log(t, t(X[:, 1:])), choose, t.count(1), lambda v: t(np.full((3, 2), v.max() % 100 + 20))
    ),
    rl.epsilon_greedy: lambda f, t: f(t(0.25))(t([0, 127, 100, 1])),
    rl.evaluate_policy: lambda f, t: f(t(P), t.table(R), t(0.5), t.column([1, 0])),
    rl.fit_bilinear: lambda f, t: f(t.table(X), t.table(X[::-1]), t.column(X[:, 0]), t(100)),
    rl.fitted_q_iteration: lambda f, t: f(
        Ridge(), log(t, t(OTHER_FLAGS)), t.count(1), t.count(3)
    ).Q(t(X)),
    rl.fitted_q_rounds: lambda f, t: (v for v, _ in f(Ridge(), log(t, t(OTHER_FLAGS)), t.count(1))),
    rl.grid_world: lambda f, t: f(slip=t.count(1)),
    rl.look_ahead: lambda f, t: f(t(P), t.table(R), t.count(1), t([127, 100])),
    rl.policy_improvements: with_problem,
    rl.policy_iteration: with_problem,
    rl.q_learning: lambda f, t: f(
        t(P), t.table(R), t(0.5), steps=300, record_every=t.count(100), initial=t(127)
    ),
    rl.q_update: lambda f, t: f(
        t(R), t.count(0), t.count(1), t(127), t.count(1), t.count(1), t.count(1)
    ),
    rl.sample_transitions: lambda f, t: f(t(P), t.table(R), t.count(127), t([1, 0])),
    rl.softmax: lambda f, t: f(t(2))(t([0, 127, 126])),
    rl.value_iteration: with_problem,
    rl.value_sweeps: lambda f, t: f(t(P), t.table(R), t(0.5), t.count(1)),
    bank.Rewards: lambda f, t: f(*t.each(127, 100, 90, -120, -120)).matrix(),
    bank.allocate: lambda f, t: f(t([np.arange(82) + 40]), t([np.arange(33) + 90])),
    bank.draw_periods: lambda f, t: f(t.count(2), t.count(127), mean_supply=t([127] * 8)),
    bank.learn_policy: lambda f, t: f(run(t), bank.REWARDS["ii"], t.count(1), horizon=t.count(2)),
    bank.simulate: lambda f, t: run(t),
}
# These take no numbers of the caller's, or only pass them to a function above.
OTHERS = {
    net.adamic_adar_of_pair,
    net.cora_network,
    rl.mailing_problem,
    bank.compare_policies,
    bank.guided_regression,
    bank.one_period,
}


def arrays_in(result):
    if dataclasses.is_dataclass(result):
        result = list(vars(result).values())
    if inspect.isgenerator(result):
        result = list(islice(result, 3))
    if isinstance(result, list | tuple):
        return [array for part in result for array in arrays_in(part)]
    return [np.asarray(result.toarray() if sparse.issparse(result) else result)]


def results(function, dtype, form):
    return arrays_in(CALLS[function](function, Narrow(dtype, form)))


@pytest.mark.parametrize("function", CALLS, ids=lambda f: f"{f.__module__}.{f.__name__}")
def test_no_result_depends_on_the_type_of_the_numbers(function):
    for form in (np.asarray, sparse.csr_array):
        wide = results(function, None, form)
        for dtype in TYPES:
            for found, expected in zip(results(function, dtype, form), wide, strict=True):
                is_number = expected.dtype.kind == "f"
                agree = partial(assert_allclose, rtol=1e-11) if is_number else assert_array_equal
                agree(found, expected, err_msg=f"{dtype}, {form.__name__}")


def test_every_public_function_is_tried():
    offered = [
        getattr(package, name) for package in (net, ex, rl, bank) for name in package.__all__
    ]
    assert {each for each in offered if inspect.isfunction(each)} <= {*CALLS, *OTHERS}
