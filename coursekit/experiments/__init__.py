"""A/B tests: planning them, reading them, and letting them adapt as they run."""

from coursekit.experiments.bandits import (
    BanditRuns,
    epsilon_greedy,
    even_split,
    run_bandit,
    thompson,
    ucb,
)
from coursekit.experiments.design import (
    check_randomisation,
    power,
    randomise,
    sample_ratio_test,
    sample_size,
    standard_errors,
)
from coursekit.experiments.multiple import benjamini_hochberg, bonferroni, holm
from coursekit.experiments.prices import compare_prices, price_table
from coursekit.experiments.sequential import (
    RunningCounts,
    SequentialResult,
    betting_wealth,
    log_wealth,
    sequential_test,
    simulate_experiments,
)
from coursekit.experiments.significance import (
    Comparison,
    difference_interval,
    permutation_test,
    pooled_z,
    rate_interval,
    shuffled_differences,
    stratified_test,
    t_test,
    two_proportion_test,
    welch_from_summary,
    welch_test,
)

__all__ = [
    "BanditRuns",
    "Comparison",
    "RunningCounts",
    "SequentialResult",
    "benjamini_hochberg",
    "betting_wealth",
    "bonferroni",
    "check_randomisation",
    "compare_prices",
    "difference_interval",
    "epsilon_greedy",
    "even_split",
    "holm",
    "log_wealth",
    "permutation_test",
    "pooled_z",
    "power",
    "price_table",
    "randomise",
    "rate_interval",
    "run_bandit",
    "sample_ratio_test",
    "sample_size",
    "sequential_test",
    "shuffled_differences",
    "simulate_experiments",
    "standard_errors",
    "stratified_test",
    "t_test",
    "thompson",
    "two_proportion_test",
    "ucb",
    "welch_from_summary",
    "welch_test",
]
