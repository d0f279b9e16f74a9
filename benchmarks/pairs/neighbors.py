"""Nearest neighbours beside scikit-learn's, on the bank and census tables."""

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.compare import Pair
from coursekit.datasets import load_adult, load_bank_marketing
from coursekit.folds import holdout_split
from coursekit.neighbors import KNearestNeighbors
from coursekit.pipeline import standard_recipe
from coursekit.validation import Array, Data

K = 15


def pair(name: str, table: Data, y: Array, scale: int) -> Pair:
    """At a larger scale, the extra training rows are noisy copies. The queries stay the same."""
    train, test = holdout_split(len(y), 0.2, stratify=y)
    recipe = standard_recipe().fit(table.iloc[train])
    X, queries = (np.asarray(recipe.transform(table.iloc[rows])) for rows in (train, test))
    X, labels = np.tile(X, (scale, 1)), np.tile(y[train], scale)
    X[len(train) :] += np.random.default_rng(0).normal(0, 0.1, X[len(train) :].shape)

    def same_auc(ours: Array, theirs: Array) -> tuple[bool, str]:
        our_auc, their_auc = (roc_auc_score(y[test], p[:, 1]) for p in (ours, theirs))
        return bool(abs(our_auc - their_auc) < 0.01), f"AUC {our_auc:.4f} against {their_auc:.4f}"

    return Pair(
        f"{K} nearest neighbours, {len(X):,} {name} rows, {len(test):,} queries",
        "KNeighborsClassifier",
        lambda: KNearestNeighbors(K).fit(X, labels).predict_proba(queries),
        lambda: KNeighborsClassifier(K).fit(X, labels).predict_proba(queries),
        same_auc,
        target=0.5,
    )


def pairs(scale: int) -> list[Pair]:
    bank, census = load_bank_marketing(), load_adult()
    deposit, income = bank.pop("y") == "yes", census.pop("income") == ">50K"
    return [
        pair("bank", bank.drop(columns="duration"), deposit.to_numpy(), scale),
        pair("census", census.drop(columns="split"), income.to_numpy(), scale),
    ]
