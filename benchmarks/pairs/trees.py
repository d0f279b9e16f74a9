"""A forest and two kinds of boosting on the bank and census tables, beside scikit-learn."""

from functools import partial
from typing import Any

import numpy as np
from sklearn import ensemble, tree
from sklearn.metrics import roc_auc_score

from benchmarks.compare import Pair
from coursekit.datasets import load_adult, load_bank_marketing
from coursekit.ensembles import BoostedTrees, GradientBoosting, RandomForest
from coursekit.folds import holdout_split
from coursekit.pipeline import standard_recipe

MOST_AUC_LOST = 0.01
RIVALS = [
    (
        "A forest of 100 trees",
        RandomForest(),
        "RandomForestClassifier()",
        ensemble.RandomForestClassifier(random_state=0),
    ),
    (
        "Gradient boosting, 100 trees of depth 5",
        GradientBoosting(),
        "HistGradientBoostingClassifier, with the same trees",
        ensemble.HistGradientBoostingClassifier(
            max_depth=5, max_leaf_nodes=None, early_stopping=False, random_state=0
        ),
    ),
    (
        "AdaBoost, 100 trees of depth 3",
        BoostedTrees(),
        "AdaBoostClassifier, with the same trees",
        ensemble.AdaBoostClassifier(
            tree.DecisionTreeClassifier(max_depth=3), n_estimators=100, random_state=0
        ),
    ),
]


def pairs(scale: int) -> list[Pair]:
    calls, people = load_bank_marketing(), load_adult()
    tables = {
        "bank": (calls.drop(columns=["y", "duration"]), calls["y"] == "yes"),
        "adult": (people.drop(columns=["income", "split"]), people["income"] == ">50K"),
    }
    return [pair for name, (X, y) in tables.items() for pair in _on_table(name, X, y, scale)]


def _on_table(name: str, table: Any, labels: Any, scale: int) -> list[Pair]:
    """Fit on three quarters of the rows and predict the rest. Larger data repeats both parts."""
    y = labels.to_numpy()
    train, test = holdout_split(len(y), 0.25, seed=0, stratify=y)
    X = np.asarray(standard_recipe().fit(table.iloc[train]).transform(table))
    train, test = np.tile(train, scale), np.tile(test, scale)
    X_train, X_test = X[train], X[test]

    def run(model: Any) -> Any:
        return model.fit(X_train, y[train]).predict_proba(X_test)[:, 1]

    def quality(ours: Any, theirs: Any) -> tuple[bool, str]:
        mine, peers = roc_auc_score(y[test], ours), roc_auc_score(y[test], theirs)
        return mine >= peers - MOST_AUC_LOST, f"AUC {mine:.4f} against {peers:.4f}"

    return [
        Pair(
            work=f"{work}, on {name}, {len(train):,} rows",
            peer=peer,
            ours=partial(run, ours),
            theirs=partial(run, theirs),
            quality=quality,
            target=0.5,
        )
        for work, ours, peer, theirs in RIVALS
    ]
