import numpy as np
import pytest
from sklearn import metrics
from sklearn.svm import SVC

from coursekit.comparison import (
    METRICS,
    eight_metrics,
    evaluate,
    normalise,
    raw_probabilities,
    run_study,
    study_learners,
    study_problems,
    three_way_split,
)
from coursekit.datasets import simulate_shape
from coursekit.linear import LogisticRegression
from coursekit.neighbors import KNearestNeighbors

X, y = simulate_shape("rings", n=500, noise=0.3)
LEARNERS = {
    "line": LogisticRegression(),
    "neighbours": [KNearestNeighbors(k) for k in (1, 7, 90)],
    "theirs": [SVC()],
}


@pytest.fixture(scope="module")
def study():
    problems = {"rings": (X, y), "xor": simulate_shape("xor", n=500, noise=0.6)}
    return run_study(problems, LEARNERS, n_train=100, n_validation=100, n_test=300)


def test_the_eight_metrics_match_their_definitions():
    rng = np.random.default_rng(0)
    p = rng.uniform(0.01, 0.99, 200)
    truth = rng.random(200) < p
    ranked = truth[np.argsort(-p)]
    expected = [
        metrics.accuracy_score(truth, p >= 0.5),
        metrics.f1_score(truth, p >= 0.5),
        ranked[:50].mean() / truth.mean(),
        metrics.roc_auc_score(truth, p),
        metrics.average_precision_score(truth, p),
        ranked[: truth.sum()].mean(),
        np.sqrt(metrics.brier_score_loss(truth, p)),
        metrics.log_loss(truth, p),
    ]
    assert eight_metrics(truth, p) == pytest.approx(dict(zip(METRICS, expected)))
    assert eight_metrics([0, 1], [1, 0])["cross-entropy"] == pytest.approx(np.log(1000))


def test_normalising():
    assert normalise([0.75, 0.8, 0.85, 0.7], 0.75) == pytest.approx([0, 0.5, 1, -0.5])
    assert normalise([0.6, 0.7], 0.75).tolist() == [0, 0]


def test_normalising_refuses_gaps_and_takes_any_units():
    with pytest.raises(ValueError, match="missing value"):
        normalise([0.8, np.nan], 0.5)
    assert normalise([2e-20, 3e-20], 1e-20) == pytest.approx([0.5, 1])
    assert normalise(np.int8([100, 0]), np.int8(-100)).tolist() == [1, 0.5]


@pytest.mark.parametrize("model", [KNearestNeighbors(), SVC()], ids=repr)
def test_raw_probabilities_need_two_classes(model):
    with pytest.raises(ValueError, match="two classes"):
        raw_probabilities(model.fit(X, np.arange(500) % 3), X)


def test_narrow_counts_do_not_overflow():
    assert study_learners(np.int8(100))["boosted stumps"][0].n_trees == 400
    with pytest.raises(ValueError, match="is 600"):
        three_way_split(X, y, *np.uint8([200, 200, 200]))


def test_the_problems_are_those_of_the_published_study():
    rates = [round(100 * labels.mean()) for _, labels in study_problems().values()]
    assert rates == [24, 4, 50, 50]


def test_the_three_parts_are_disjoint_stratified_and_scaled_by_the_first():
    parts = three_way_split(X, y, 100, 150, 250)
    assert [(len(labels), labels.mean()) for _, labels in parts] == [
        (n, 0.5) for n in (100, 150, 250)
    ]
    assert len(np.unique(np.vstack([features for features, _ in parts]), axis=0)) == 500
    assert parts[0][0].mean(axis=0) == pytest.approx(0)
    assert np.abs(parts[2][0].mean(axis=0)).min() > 1e-6


def test_test_labels_reach_neither_training_nor_calibration():
    train, validation, (features, labels) = three_way_split(X, y, 100, 100, 300)
    honest = evaluate(KNearestNeighbors(), train, validation, (features, labels))
    flipped = evaluate(KNearestNeighbors(), train, validation, (features, ~labels))
    for first, second in zip(honest, flipped, strict=True):
        assert first["validation"] == second["validation"]
        if first["metric"] in ("accuracy", "AUC"):
            assert first["test"] == pytest.approx(1 - second["test"])


def test_settings_are_chosen_on_validation_rows_in_the_metrics_direction(study):
    for metric, best in [("AUC", max), ("RMS", min)]:
        which = "problem == 'xor' & learner == 'neighbours' & calibration == 'raw'"
        which += f" & metric == '{metric}'"
        chosen = study.selected().query(which)["validation"].item()
        assert chosen == best(study.results.query(which)["validation"])
    assert ((study.league_table(by="test") - study.league_table()) >= -1e-12).all(axis=None)


def test_the_league_table(study):
    tops = study.results.groupby(["problem", "metric"])["normalised"].max()
    assert (tops == 1).all()
    table = study.league_table()
    assert table.shape == (9, 9) and table["mean"].is_monotonic_decreasing
    assert table.loc["line", "mean"].max() < 0.3 < 0.8 < table.loc["theirs", "mean"].min()
    both = (study.league_table("rings") + study.league_table("xor")) / 2
    np.testing.assert_allclose(both.loc[table.index], table)


@pytest.mark.parametrize(
    ("labels", "sizes", "message"),
    [
        (y, (400, 100, 100), "is 600, but a problem has 500 rows"),
        (np.arange(500) < 2, (10, 10, 10), "only one class"),
        (np.array(["no", "yes"])[y], (10, 10, 10), "booleans"),
        (y + 1, (10, 10, 10), "booleans or 0/1.* == 2$"),
    ],
)
def test_bad_problems_are_named(labels, sizes, message):
    with pytest.raises(ValueError, match=message):
        run_study(
            {"bad": (X, labels)},
            LEARNERS,
            **dict(zip(["n_train", "n_validation", "n_test"], sizes)),
        )
