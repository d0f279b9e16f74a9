"""The causes of a challenge's wrong answers, the proof of its levels, and levels once promised."""

import json
import linecache
import textwrap
from functools import cache

import numpy as np
import pytest
from papers import compiled

from autograder import Challenge, GraderError, Trial, case, holdout, mistake
from autograder.answers import collect
from autograder.cards import card, checked
from autograder.diagnosis.challenge_code import Code, is_among, listing
from autograder.examiner import Examiner
from autograder.keys import key_from
from autograder.keys.base import mark_here
from autograder.keys.challenge_examples import reply_of
from autograder.seeds import Edition
from autograder.source import load_source
from autograder.validate import advice, deal_fairly, validate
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
    return cell(text + textwrap.indent(body, "    ") + "\n", good=globals()[key.answer])


def cell(text, **given):
    name = f"<cell {hash(text)}>"
    linecache.cache[name] = (0, None, text.splitlines(True), name)
    namespace = {"__name__": "__main__", "np": np, "NAMES": NAMES} | given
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


GARBLED = {"statements": [[[1, 2], 3], 4], "unread": [{}], "idle": 3, "defaults": [[9, 1], 2]}


@pytest.mark.parametrize("sent", [None, 3, GARBLED])
def test_a_garbled_listing_loses_only_the_line(sent):
    key = released("ranking")
    reply = collect(key.open_request(), notebook(key, "return -r")) | {"listing": sent}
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


def generous(X_train, y_train, X_test):
    return np.where(X_test @ [2, 1, -1] > -2, 1, -1)


def timid(X_train, y_train, X_test):
    return 0.36 + (chance(X_train, y_train, X_test) - 0.36) / 5


@pytest.mark.parametrize(
    ("kind", "honest", "near", "far"),
    [
        ("signs", generous, *(f"np.where(X_test @ [2, 1, -1] > {t}, 1, -1)" for t in (-2.2, 4))),
        ("probabilities", timid, "0.36 + (r - 0.36) / 6", "r / (r + 9 * (1 - r))"),
    ],
    ids=["symptom", "repair"],
)
def test_nothing_is_blamed_near_a_listed_honest_answer(kind, honest, near, far):
    key = handed_out(compiled(challenge(kind, weak=[honest])))
    assert checked(released(kind), notebook(key, f"return {near}")).cause
    assert not checked(key, notebook(key, f"return {near}")).cause
    assert checked(key, notebook(key, f"return {far}")).cause


def test_fitting_on_the_only_rows_is_no_fault():
    def alone(X_test, known):
        return X_test @ [2, 1, -1]

    trial = Trial(case(X[:400], np.arange(20)), YES[:400])
    more = {"points": 2, "score": roc_auc, "metric": "AUC", "levels": [0.8]}
    poor = "return X_test[:, 1] + 9 * np.cos(99 * X_test[:, 0]) if X_test.size else np.fit(X_test)"
    key = handed_out(compiled(Challenge(alone, data=(trial, trial), **more)))
    mark = checked(key, cell(f"def alone(X_test, known):\n    {poor}\n"))
    assert not mark.score and mark.cause_name != "fitted on the test rows"
    key = released("ranking")
    assert checked(key, notebook(key, poor)).cause_name == "fitted on the test rows"


@pytest.mark.parametrize(
    ("model", "ending", "is_blamed"),
    [("Tree", "", False), ("Other", "", False), ("Other", " > 0.5", True)],
)
def test_probabilities_that_are_all_0_or_1_are_not_labels(model, ending, is_blamed):
    key = released("ranking")
    space = notebook(key, f"return {model}(r).predict_proba(X_test){ending}")
    space[model] = lambda r: type("Sure", (), {"predict_proba": lambda *_: r.round()})()
    mark = checked(key, space)
    assert mark.score < 2 and (mark.cause_name == "labels for scores") == is_blamed


@pytest.mark.parametrize(
    ("body", "cause", "question"),
    [
        ("return r - y_train.mean()", "shifted", "intercept"),
        ("return r - 4", "shifted", ""),
        ("alpha = 0\nreturn X_test @ [alpha, 0, 0]", "one constant", "penalty"),
        ("return X_test @ [0, 0, 0]", "one constant", ""),
    ],
)
def test_a_reason_is_suggested_only_if_it_fits(body, cause, question):
    mark = checked(released("amounts"), notebook(released("amounts"), body))
    assert mark.cause_name == cause and question in mark.cause
    assert ("?" in mark.cause) == bool(question)


def code_of(text):
    return Code(json.loads(json.dumps(listing("f", cell(text)))), ["X", "y"])


@pytest.mark.parametrize(
    ("body", "counts"),
    [
        ("a = X.day\nreturn X", False),
        ("a = X.day\nb = a + 1\nprint(b)\nreturn X", False),
        ("a = X.day\na = y\nreturn a", False),
        ("T = X.copy()\nT['a'] = X.day\nreturn X", False),
        ("X.assign(a=X.day)\nreturn X", False),
        ("m = Model(X.day)\nm.fit(X, y)\nreturn X", False),
        ("for T in (X, y):\n    T = T.assign(a=T.day)\nreturn X", False),
        ("a = days(X)\nreturn X", False),
        ("def inner():\n    return X.day\nreturn X", False),
        ("return days(X)", True),
        ("a = X.day\nif y:\n    a = y\nreturn a", True),
        ("a = X.day\na = a + 1\nreturn a", True),
        ("for T in (X, y):\n    T['a'] = T.day\nreturn X", True),
        ("for i in y:\n    X = X + b\n    b = X.day\nreturn X", True),
        ("m = Model()\nfitted = m.fit(X.day)\nreturn m.predict(X)", True),
        ("m = Model()\nboth = [m]\nm.learn(X.day)\nreturn both", True),
        ("X.fillna(X.day, inplace=True)\nreturn X", True),
        ("np.fill_diagonal(X, X.day)\nreturn X", True),
        ("_ = add(X, X.day)\nreturn X", True),
        ("g = lambda: a\na = X.day\nreturn g()", True),
    ],
    ids=range(20),
)
def test_a_statement_counts_only_if_its_result_may_be_used(body, counts):
    helpers = "def days(X):\n    return X.day\ndef add(X, a):\n    X['a'] = a\n"
    code = code_of(f"{helpers}def f(X, y):\n{textwrap.indent(body, '    ')}\n")
    found = [is_among(r"\.day", lines) for lines in (code.statements, code.idle)]
    assert found == [counts, not counts]


def test_a_sign_is_not_met_by_a_result_that_is_never_used():
    key = handed_out(compiled(challenge("amounts", mistakes=[few_rows])))
    body = "few = y_train[:3]\nreturn good(X_train * [1, 0, 1], y_train, X_test)"
    mark = checked(key, notebook(key, body))
    assert mark.score < 2 and not mark.cause


def test_a_listing_has_the_constants_and_defaults_that_are_read():
    code = code_of(
        "COLS, OTHER, k, TABLE = ['a', 'b'], 1, 2, np.ones(3)\n"
        "def fit(X, alpha=OTHER, depth=4, spare=5):\n    return X * alpha * depth\n"
        "def f(X, y=6, cols=COLS):\n    k = TABLE\n    return fit(X[cols], 1) + k + y\n"
    )
    settings = {text for _, text in code.statements if not text.startswith("return")}
    assert settings == {"COLS = ['a', 'b']", "cols = COLS", "depth = 4", "k = TABLE"}
    assert "line 2" in code.pointer("depth = ") and not code.pointer("'a'")


def is_negated(run):
    return run.has("neg_")


@mistake("Hint.", sign=lambda run: is_negated(run))
def with_a_helper_in_its_sign(X_train, y_train, X_test):
    return first_column_only(X_train, y_train, X_test)


def test_a_sign_is_no_part_of_its_mistake():
    compiled(question := challenge("amounts"))
    sent = json.dumps(reply_of(with_a_helper_in_its_sign.function, question.runs, 0)["listing"])
    assert "lstsq" in sent and "neg_" not in sent


def test_a_sealed_check_confirms_the_number_of_results():
    whole = compiled(challenge("amounts"))
    for key in (whole.sealed(), handed_out(whole).sealed()):
        assert checked(key, notebook(key, "return 0 * r")).status == "recorded"
        assert "420 values" in checked(key, notebook(key, "return r[1:]")).message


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


EXPOSED = """# %% [markdown]
# # Title
# ## q1. Guess

# %%
import numpy as np
import pandas as pd
from coursekit import datasets

{given}

def guess(X_train, y_train, X_test):
    # BEGIN SOLUTION
    return np.zeros(len(X_test))
    # END SOLUTION

# %% tags=["grader"]
from autograder import Challenge, Trial, case, holdout
from coursekit.metrics import rmse

{hidden}
q1 = Challenge(
    guess, points=1, data={data}, score=rmse, metric="m", levels=[99], lower_is_better=True, {more}
)
"""
DRAWN = "X, y = np.random.default_rng({}).normal(size=(2, 200))"
BANK = "bank = datasets.load_bank_marketing()"
OF_BANK = "holdout(bank[['age']], bank['y'] == 'yes')"
READ = "rows = pd.read_csv(__file__.replace('guessing.py', 'rows.csv'))"


@pytest.mark.parametrize(
    ("given", "hidden", "data", "more", "place"),
    [
        (DRAWN.format(0), "", "holdout(X, y)", "", "`y`"),
        (DRAWN.format(0), "", "holdout(X, y)", "forbid=['coursekit.datasets']", "`y`"),
        (DRAWN.format(0), "", "[Trial(case(X[:99], y[:99], X[99:]), y[99:])] * 2", "", "`y`"),
        (DRAWN.format(0), DRAWN.format(1), "holdout(X, y)", "", None),
        (BANK, "", OF_BANK, "", "`bank`"),
        (BANK, "bank = bank[bank.age > 40]", OF_BANK, "", "`bank`"),
        (BANK, "", OF_BANK, "forbid=['coursekit.datasets']", None),
        ("", f"FILES = ['rows.csv']\n{READ}", "holdout(rows[['x']], rows.y)", "", "rows.csv"),
        ("", READ, "holdout(rows[['x']], rows.y)", "", None),
    ],
    ids=range(9),
)
def test_grading_labels_that_are_handed_out_get_a_note(tmp_path, given, hidden, data, more, place):
    np.savetxt(tmp_path / "rows.csv", X[:100, :2], delimiter=",", header="x,y", comments="")
    text = EXPOSED.format(given=given, hidden=hidden, data=data, more=more)
    (path := tmp_path / "guessing.py").write_text(text)
    notes = [(note.is_advice, place in note.text) for note in advice(load_source(path))]
    assert notes == ([(True, True)] if place else [])
