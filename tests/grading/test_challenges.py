"""The causes of a challenge's wrong answers, the proof of its levels, and levels once promised."""

import json
import linecache
import textwrap
from functools import cache

import numpy as np
import pytest
from papers import compiled

from autograder import Challenge, GraderError, holdout, mistake
from autograder.answers import collect
from autograder.cards import card, checked
from autograder.examiner import Examiner
from autograder.keys import key_from
from autograder.keys.base import mark_here
from autograder.seeds import Edition
from autograder.source import load_source
from autograder.validate import deal_fairly, validate
from coursekit.metrics import accuracy, log_loss, rmse, roc_auc

RNG = np.random.default_rng(0)
X = RNG.normal(size=(2000, 3))
SIGNAL = X @ [2, 1, -1]
AMOUNT = 20 + SIGNAL + RNG.normal(size=2000)
YES = (SIGNAL + RNG.logistic(size=2000) > 1).astype(int)
NAMES = np.array(["high", "low", "middle"])


def linear(X_train, y_train, X_test):
    weights = np.linalg.lstsq(np.c_[X_train, np.ones(len(X_train))], y_train)[0]
    return np.c_[X_test, np.ones(len(X_test))] @ weights


def chance(X_train, y_train, X_test):
    return 1 / (1 + np.exp(-8.5 * (linear(X_train, y_train, X_test) - 0.5)))


def sign_of(X_train, y_train, X_test):
    return np.where(linear(X_train, y_train, X_test) > 0, 1, -1)


def nearest_mean(X_train, y_train, X_test):
    means = np.array([X_train[y_train == name].mean(axis=0) for name in NAMES])
    return NAMES[((X_test[:, None] - means) ** 2).sum(axis=2).argmin(axis=1)]


KINDS = {
    "amounts": (linear, AMOUNT, rmse, [1.5, 1.15]),
    "ranking": (chance, YES, roc_auc, [0.8, 0.87]),
    "probabilities": (chance, YES, log_loss, [0.5, 0.42]),
    "signs": (sign_of, 2 * YES - 1, accuracy, [0.7, 0.79]),
    "names": (nearest_mean, NAMES[[1, 2, 0]][np.digitize(SIGNAL, [-1, 1])], accuracy, [0.7, 0.9]),
}


def challenge(kind, **more):
    solution, y, score, levels = KINDS[kind]
    common = {"points": 2, "metric": "score", "lower_is_better": levels[0] > levels[1]}
    return Challenge(
        solution, data=holdout(X, y), score=score, **common | {"levels": levels} | more
    )


def handed_out(key):
    return key_from(json.loads(json.dumps(key.released().record())))


@cache
def released(kind):
    return handed_out(compiled(challenge(kind)))


def notebook(key, body):
    """An answer whose line 2 finds the solution's result, `r`."""
    text = f"def {key.answer}(X_train, y_train, X_test):\n    r = good(X_train, y_train, X_test)\n"
    text += textwrap.indent(body, "    ") + "\n"
    name = f"<cell {hash(text)}>"
    linecache.cache[name] = (0, None, text.splitlines(True), name)
    namespace = {"__name__": "__main__", "np": np, "good": globals()[key.answer], "NAMES": NAMES}
    exec(compile(text, name, "exec"), namespace)
    return namespace


NOISE = "np.random.default_rng(1).normal(size=len(r))"
WRONG = [
    ("amounts", "r.sort()", "returns nothing"),
    ("amounts", "return np.random.default_rng()", "returns a model"),
    ("amounts", "return r.mean()", "one value"),
    ("amounts", "return good(X_train, y_train, X_train)", "other rows"),
    ("amounts", "return r[1:]", "wrong length"),
    ("amounts", "return np.where(r > 24, np.nan, r)", "not a number"),
    ("amounts", "return 0 * r + y_train.mean()", "one constant"),
    ("amounts", "return good(X_train, np.log(y_train), X_test)", "still a logarithm"),
    ("amounts", "return r - y_train.mean()", "shifted"),
    ("amounts", "return 100 * r", "wrong scale"),
    ("amounts", "r[:3] = 900\nreturn r", "a few explode"),
    ("amounts", "return np.sort(r)", "rows out of order"),
    ("amounts", "return r[np.argsort(X_test[:, 2])]", "rows out of order"),
    ("amounts", "return r[::-1]", "rows out of order"),
    ("amounts", f"return 20 + {NOISE}", "no better than chance"),
    ("ranking", "return -r", "reversed"),
    ("ranking", "return r > 0.5", "labels for scores"),
    ("ranking", "return np.argsort(-r)", "ordering for scores"),
    ("probabilities", "return 1 - r", "reversed"),
    ("probabilities", "return np.c_[r, 1 - r]", "every column"),
    ("probabilities", "return 100 * r", "percentages"),
    ("probabilities", "return np.log(r / (1 - r))", "not probabilities"),
    ("probabilities", "return r / (r + 9 * (1 - r))", "wrong base rate"),
    ("probabilities", "return np.clip(2 * r - 0.5, 0, 1)", "too sure"),
    ("probabilities", "return 0.36 + (r - 0.36) / 5", "too timid"),
    ("signs", "return (r + 1) // 2", "label coding"),
    ("signs", "return -r", "reversed"),
    ("signs", "return X_test @ [2, 1, -1]", "scores for labels"),
    ("signs", "return np.where(X_test @ [2, 1, -1] > 4, 1, -1)", "threshold too strict"),
    ("names", "return np.searchsorted(NAMES, r)", "label coding"),
    ("names", "return NAMES[np.searchsorted(NAMES, r) - 1]", "labels exchanged"),
]


@pytest.mark.parametrize(("kind", "body", "cause"), WRONG, ids=range(len(WRONG)))
def test_general_causes_need_nothing_from_the_author(kind, body, cause):
    mark = checked(released(kind), notebook(released(kind), body))
    assert mark.cause_name == cause, mark


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("kept", ["[1, 0, 0]", "[0, 1, 1]"])
def test_an_honest_weak_model_gets_no_cause(kind, kept):
    body = f"return good(X_train * {kept}, y_train, X_test * {kept})"
    mark = checked(released(kind), notebook(released(kind), body))
    assert mark.score < 2 and not mark.cause, mark


def test_a_card_points_to_the_line():
    key = released("ranking")
    mark = checked(key, notebook(key, "labels = r > 0.5\nreturn labels"))
    assert "line 3 in `chance`, `labels = r > 0.5`" in repr(card(key, mark)).split("\n  cause: ")[1]
    assert "line 3" in checked(key, notebook(key, "return rr")).cause


@pytest.mark.parametrize("listing", [None, 3, {"statements": [[[1, 2], 3], 4], "unread": [{}]}])
def test_a_garbled_listing_loses_only_the_line(listing):
    key = released("ranking")
    reply = collect(key.open_request(), notebook(key, "return -r")) | {"listing": listing}
    assert key.mark(reply, {}).cause_name == "reversed"


@mistake("The first column is lost.", at=r"\[0, 1, 1\]")
def first_column_lost(X_train, y_train, X_test):
    return linear(X_train * [0, 1, 1], y_train, X_test)


@mistake("You use few rows.", sign=lambda run: run.has(r"y_train\[:\d\]"))
def few_rows(X_train, y_train, X_test):
    return linear(X_train[:4], y_train[:4], X_test)


def half_the_rows(X_train, y_train, X_test):
    return linear(X_train[::2], y_train[::2], X_test)


def first_column_only(X_train, y_train, X_test):
    return linear(X_train * [1, 0, 0], y_train, X_test)


def test_a_listed_mistake_is_known_in_other_code_and_only_there():
    key = handed_out(compiled(challenge("amounts", mistakes=[first_column_lost, few_rows])))

    def named(body):
        return checked(key, notebook(key, body))

    alike = named("return 0.2 + good(X_train[::3] * [0, 1, 1], y_train[::3], X_test)")
    assert alike.mistake == "first_column_lost" and "line 3" in alike.cause
    assert named("return good(X_train[:3], y_train[:3], X_test)").mistake == "few_rows"
    assert not named("return good(X_train * [1, 0, 1], y_train, X_test)").cause
    assert named("return good(X_train[:3], y_train[:3], X_test)[1:]").cause_name == "wrong length"
    assert "lstsq" not in json.dumps(key.record())


def test_grading_takes_the_cause_from_practice_and_only_if_points_are_lost():
    key = compiled(challenge("ranking"))
    for when, score, cause in (("<", 2, ""), (">", 0, ""), ("!=", 0, "reversed")):
        answer = notebook(key, f"return -r if len(r) {when} 500 else r")["chance"]
        mark = mark_here(key, answer)
        assert (mark.score, mark.cause_name) == (score, cause)


def faults(**more):
    question = challenge("amounts", **more)
    return [f.text for f in compiled(question).findings(question) if not f.holds]


def test_validate_proves_the_levels():
    listed = {"mistakes": [first_column_lost, few_rows], "sound": [half_the_rows]}
    assert not faults(**listed, weak=[first_column_only])
    (fault,) = faults(mistakes=[first_column_lost], levels=[3.5, 2.6])
    assert "first_column_lost earns everything" in fault and "in grading (2 of 2)" in fault
    assert "must earn everything" in faults(sound=[first_column_only])[0]
    assert "is told" in faults(weak=[lambda X, y, T: -linear(X, y, T)])[0]
    assert "general cause" in faults(mistakes=[mistake("None.")(lambda X, y, T: None)])[0]


def test_a_mistake_must_lose_in_both_trials():
    @mistake("Only in practice.")
    def lucky(X_train, y_train, X_test):
        return (first_column_lost if len(X_test) < 500 else linear)(X_train, y_train, X_test)

    assert "earns everything" in faults(mistakes=[lucky])[0]


def test_the_authors_answers_run_once_and_only_when_needed():
    calls = []

    def counted(X_train, y_train, X_test):
        calls.append(len(X_test))
        return linear(X_train, y_train, X_test)

    key = compiled(question := challenge("amounts", sound=[counted]))
    assert mark_here(key, linear).score == 2 and not calls
    key.record(), list(key.findings(question)), key.separates(question)
    assert calls == [420, 600]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"mistakes": [half_the_rows]}, "needs @mistake"),
        ({"sound": [few_rows]}, "plain functions"),
        ({"earlier_levels": [1.5, 1.2]}, "list of lists"),
        ({"mistakes": [mistake("Hint.", at="(")(linear)]}, "no regular expression"),
        ({"mistakes": [mistake("Hint.", sign=lambda run: linear)(chance)]}, "`linear`"),
    ],
)
def test_bad_arguments_are_refused(more, words):
    with pytest.raises(GraderError, match=words):
        compiled(challenge("amounts", **more))


SOURCE = """# %% [markdown]
# # Title
# ## q1. Guess

# %%
def guess(size):
    # BEGIN SOLUTION
    return 10
    # END SOLUTION

# %% tags=["grader"]
from autograder import Challenge, Trial, case, edition_seed, mistake

def itself(truth, result):
    return result

@mistake("Too small.", sign=lambda run: run.result < 10)
def by_size(size):
    return size

trial = Trial(case({size}), 0)
q1 = Challenge(
    guess, points=6, data=(trial, trial), score=itself, metric="m", mistakes=[by_size], {levels}
)
"""


def source(tmp_path, levels, size="1"):
    (path := tmp_path / "guessing.py").write_text(SOURCE.format(levels=levels, size=size))
    return path


@pytest.mark.parametrize(
    ("shown", "answer", "score"),
    [
        ([2, 9], 2, 3),  # the first level was lower
        ([2, 9], 8, 6),  # and the second is lower now
        ([1, 2, 7], 2, 4),
        ([1, 2, 7], 7.5, 6),
        ([1, 3], 3, 0),  # never listed
    ],
)
def test_levels_that_were_handed_out_still_count(tmp_path, shown, answer, score):
    cells = load_source(source(tmp_path, f"levels={shown}")).solved
    cells = [(kind, text.replace("return 10", f"return {answer}")) for kind, text in cells]
    path = source(tmp_path, "levels=[4, 8], earlier_levels=[[2, 9], [1, 2, 7]]")
    with Examiner(assignment := load_source(path).assignment) as examiner:
        assert examiner.examine(cells).marks["q1"].score == score
    assert assignment.keys[0].levels == [4, 8]
    (secret,) = load_source(path, Edition("a term's secret")).assignment.keys
    assert secret.as_handed_out(cells) is secret


def test_a_term_prefers_rows_that_separate_but_is_released_without(tmp_path):
    edition = Edition("a term's secret", deal=2)
    path = source(
        tmp_path, "levels=[8]", f"1 if edition_seed() == {edition.seed(0, 'data', 2)} else 9"
    )
    edition.deal = 0
    deal_fairly(path, edition)
    assert edition.deal == 2
    dealt = deal_fairly(path := source(tmp_path, "levels=[8]", "9"), edition)
    assert edition.deal == 0 and all(finding.holds for finding in validate(dealt))
    assert not all(finding.holds for finding in validate(load_source(path)))
