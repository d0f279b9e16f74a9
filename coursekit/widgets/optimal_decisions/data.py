"""What chapter 9's explorers show when they are given no data."""

from functools import cache

import numpy as np

from coursekit.calibration import correct_base_rate
from coursekit.datasets import DONOR_RATE, load_donations, load_german_credit
from coursekit.folds import stratified_k_fold
from coursekit.linear import LogisticRegression, Ridge
from coursekit.model_selection import cross_val_predict
from coursekit.numerics import sigmoid
from coursekit.pipeline import make_pipeline, standard_recipe
from coursekit.validation import Array, Data


def none_given(**arguments: Data) -> bool:
    """Whether to fall back on the bundled data. The arguments only make sense together."""
    absent = [name for name, value in arguments.items() if value is None]
    if 0 < len(absent) < len(arguments):
        raise ValueError(f"{absent[0]} is missing; give {' and '.join(arguments)}, or none of them")
    return bool(absent)


@cache
def loan_risks() -> tuple[Array, Array]:
    """Whether each German loan went bad, and its out-of-fold probability of doing so."""
    loans = load_german_credit()
    table, bad = loans.drop(columns="credit"), (loans["credit"] == "bad").to_numpy()
    model = make_pipeline(standard_recipe(), LogisticRegression(C=0.1))
    return bad, cross_val_predict(model, table, bad, stratified_k_fold(bad), "predict_proba")[:, 1]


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
        p = who.fit(table.iloc[train], gave[train]).predict_proba(table.iloc[test])[:, 1]
        a = how_much.fit(table.iloc[donors], gifts[donors]).predict(table.iloc[test])
        expected[test] = correct_base_rate(p, gave[train].mean(), DONOR_RATE) * a
    return gifts, expected


def simulated_payments(n: int = 600) -> tuple[Array, Array]:
    """Amounts in dollars and probabilities of fraud."""
    rng = np.random.default_rng(0)
    return rng.lognormal(4.3, 1.4, n).clip(1, 10_000), sigmoid(rng.normal(-3.2, 1.5, n))
