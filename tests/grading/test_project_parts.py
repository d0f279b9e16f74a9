"""Raw data, sealed questions, model answers and leaderboards, on the guide's small project."""

import json
import lzma
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from guide import source_from
from IPython.core.interactiveshell import InteractiveShell
from papers import grade_here, grades, here, save, shipped

from autograder import GraderError, secret_order, secret_rng
from autograder.classroom.gradescope import Results
from autograder.classroom.leaderboard import leaderboard
from autograder.edition import changed_questions
from autograder.examiner import Examiner
from autograder.filling import known, with_fields, with_known_values
from autograder.keys.base import mark_here
from autograder.release import release
from autograder.seeds import Edition
from autograder.sitting import Sitting
from autograder.source import load_source
from autograder.trials import resampled_scores
from autograder.validate import validate

PAGE = Path(__file__).parents[2] / "docs" / "writing-projects.md"
TEXT = "\n".join(re.findall(r"^```python\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M))


def project():
    return source_from(TEXT, "small")


@cache
def in_a_term(secret="a term's secret"):
    return load_source(project().path, Edition(secret))


def changed(cells, old, new):
    assert sum(old in text for _, text in cells) == 1
    return [(kind, text.replace(old, new)) for kind, text in cells]


def marks_of(assignment, *notebooks):
    with Examiner(assignment) as examiner:
        return [examiner.examine(cells).marks for cells in notebooks]


def test_the_guides_project_validates():
    assert [finding.text for finding in validate(project()) if not finding.holds] == []


def test_a_term_never_has_the_public_choice():
    assert secret_order("abcd", "a purpose") == list("abcd")
    seen = set()
    for n in range(60):
        with Edition(f"secret {n}").in_force():
            order = secret_order("abcd", "a purpose")
            assert secret_order("a", "a purpose") == ["a"]
        assert sorted(order) == list("abcd") and all(a != b for a, b in zip(order, "abcd"))
        seen.add("".join(order))
    assert len(seen) == 9  # the derangements of four


def test_draws_depend_on_the_secret_the_deal_and_the_purpose():
    def draw(edition, purpose):
        with edition.in_force():
            return secret_rng(purpose).randint(10**9)

    editions = [Edition(), Edition("a"), Edition("b"), Edition("a", deal=1)]
    assert len({draw(edition, purpose) for edition in editions for purpose in "xy"}) == 8
    assert draw(Edition("a"), "x") == draw(Edition("a"), "x")


@pytest.mark.parametrize(
    ("code", "filled"),
    [
        ("a = known(x)", "a = 'é'"),
        ("a = ('é', known(n), known(\n    {x: [n]}\n))", "a = ('é', (-3), {'é': [-3]})"),
        ("a = known(n) ** 2  # known(n)", "a = (-3) ** 2  # known(n)"),
        ("a = known(np.arange(2) / 2)", "a = [0.0, 0.5]"),
    ],
)
def test_known_values_become_literals(code, filled):
    values = {"known": known, "x": "é", "n": np.int64(-3), "np": np}
    assert with_known_values(code, values) == filled


@pytest.mark.parametrize("value", [{1, 2}, float("nan"), print])
def test_a_known_value_must_be_a_literal(value):
    with pytest.raises(GraderError, match="`known` takes"):
        with_known_values("a = known(x)", {"known": known, "x": value})


def test_fields_are_filled_and_formulas_are_left():
    text = r"$\frac{{a}}{ {{ a }} }$ is {{ a / 3:.2f }}, {{ b[1:] }} and {{ 0.1 + 0.2 }}"
    assert with_fields(text, {"a": 2, "b": "xy"}) == r"$\frac{{a}}{ 2 }$ is 0.67, y and 0.3"
    assert with_fields("It is\n{{ a }}. So.", {"a": 2}) == "It is 2. So."


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('table = raw_data("patients")', 'table = raw_data("people")', "there is patients"),
        ('RAW_DATA = {"patients": given}', "RAW_DATA = given", "must name DataFrames"),
        ('table = raw_data("patients")', "table = known(1)", "between BEGIN SOLUTION"),
        ("{{ has_code }}", "{{ no_code }}", "no_code"),
        ('tags=["model-answer"]', 'tags=["model_answer"]', "students would get this cell"),
        (
            "# ## q1.",
            '# Text\n# %% tags=["model-answer"]\nx = 1\n# %% [markdown]\n# ## q1.',
            "must follow",
        ),
        ('Variable("has_code", points=4', 'Variable("has_code", points=0', "cannot be sealed"),
    ],
)
def test_a_fault_in_a_source_is_named(old, new, words):
    assert old in TEXT
    with pytest.raises(GraderError, match=f"line \\d+: .*{words}"):
        source_from(TEXT.replace(old, new), "small")


def test_a_hand_out_has_the_rubric_and_no_finding_or_label(tmp_path):
    source = in_a_term()
    notebook = release(source, tmp_path)
    text, checks = notebook.read_text("utf-8"), notebook.with_suffix(".checks").read_bytes()
    assert "says how the code was found" in text and "Sorting" not in text
    keys = {key["name"]: key for key in json.loads(lzma.decompress(checks))["keys"]}
    assert keys["q1"]["kind"] == keys["q2"]["kind"] == "sealed"
    assert source.assignment.released().keys[0] == project().assignment.released().keys[0]
    assert "truth" not in json.dumps(keys) and keys["q3"]["challenge"] is None


def test_only_the_public_edition_has_the_model_report():
    assert project().solved[-1][1].startswith("Sorting `bmi` shows")
    assert "Sorting" not in str(in_a_term().solved)


def test_check_says_the_same_of_a_right_and_a_wrong_finding():
    solved = project().solved
    others = (changed(solved, "= 'bmi'", f"= {name!r}") for name in ("age", "bim"))
    flat = changed(solved, "model.predict(inputs(new))", "[150] * len(new)")
    released = project().assignment.released()
    logs = changed(solved, "model.predict(inputs(new))", "np.log(model.predict(inputs(new)))")
    right, wrong, misspelt, constant, logged = marks_of(released, solved, *others, flat, logs)
    assert logged["q2"].status == "wrong" and "not a logarithm" in logged["q2"].message
    assert "same value" in constant["q2"].message and "same value" not in right["q2"].message
    assert misspelt["q1"].message.endswith("not right yet: `has_code` is the name of a column.")
    assert right["q1"] == wrong["q1"] and right["q2"] == wrong["q2"]
    assert {mark.status for mark in right.values()} == {"recorded"}


def test_check_remarks_on_predictions_that_are_nan():
    source = source_from(TEXT.replace("form=[in_units],", ""), "small")
    mark = mark_here(
        source.assignment.keys[1].sealed(), lambda new: new["bmi"].where(new.index > 3)
    )
    assert mark.status == "recorded" and "4 of its values" in mark.message


def test_a_term_passes_over_rows_on_which_an_honest_forecast_misses():
    def is_fair(low):
        text = TEXT.replace("coverage=0.9", f"coverage=0.9, sound=[lambda: ({low}, {low + 14})]")
        source = source_from(text, "small")
        return source.assignment.keys[2].is_fair(source.questions["q3"])

    assert is_fair(45) and not is_fair(60)


def test_another_editions_solution_misses_the_finding_and_is_held():
    source = in_a_term()
    own, copied = marks_of(source.assignment, source.solved, project().solved)
    assert (own["q1"].score, own["q1"].held, copied["q1"].score) == (4, "", 0)
    assert all("the public edition" in mark.held for mark in copied.values())


def test_a_sealed_answer_with_full_marks_is_not_tried_after_later_changes(monkeypatch):
    asked, secret = [], Sitting.secret

    def noted(sitting, moment):
        asked.append(moment.why)
        return secret(sitting, moment)

    monkeypatch.setattr(Sitting, "secret", noted)
    cells = [*project().solved, ("code", "model = Ridge(1e9).fit(inputs(table), table.age)")]
    (marks,) = marks_of(project().assignment, cells)
    assert (marks["q2"].score, marks["q2"].held, set(asked)) == (4, "", {"checked"})


def test_data_that_changed_after_the_hand_out_is_noticed():
    other = source_from(TEXT.replace("< 0.1,", "< 0.2,"), "small").assignment
    assert changed_questions(project().solved, project().assignment) == {}
    assert set(changed_questions(project().solved, other)) == {"q1", "q2", "q3"}
    assert other.fingerprint() != project().assignment.fingerprint()


def test_a_terms_notebook_refuses_the_public_checks_file(tmp_path, monkeypatch):
    release(project(), tmp_path)
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell()

    def error_in(source):
        code = [text for kind, text in source.assignment.starter if kind == "code"]
        return [shell.run_cell(text).error_in_exec for text in code[:3]][-1]

    assert error_in(project()) is None and len(shell.user_ns["table"]) == 260
    assert "another edition" in str(error_in(in_a_term()))


def test_gradescope_shows_only_the_practice_score(tmp_path):
    source = project()
    (marks,) = marks_of(source.assignment, source.solved)
    results = Results(tmp_path / "results.json", source.assignment)
    for mark in marks.values():
        results.add(mark)
    saved, rows = json.loads(results.path.read_text()), source.namespace["practice"]
    errors = source.namespace["predict"](rows) - rows["progression"]
    practice = pytest.approx(np.sqrt(np.mean(errors**2)), abs=0.01)
    assert saved["leaderboard"] == [
        {"name": "q2: practice RMSE", "value": practice, "order": "asc"}
    ]
    assert marks["q2"].value != practice
    assert "visible" not in {test["visibility"] for test in saved["tests"]}


def test_gradescope_withholds_a_milestone_that_could_confirm_a_finding(tmp_path):
    assignment = shipped("project_8_reviews").assignment
    results = Results(tmp_path / "results.json", assignment)
    results.write()
    tests = json.loads(results.path.read_text())["tests"]
    assert [test["name"][:2] for test in tests if test["visibility"] == "visible"] == [
        "q4",
        "q5",
        "q6",
    ]


def ranked(errors, lower_is_better=True):
    scorer = {"import": "coursekit.metrics:rmse"}
    about = {"metric": "RMSE", "lower_is_better": lower_is_better}
    return {
        name: {
            "value": np.sqrt(np.mean(own**2)),
            "ranking": about | {"resampled": resampled_scores(scorer, "RMSE", 0 * own, own)},
        }
        for name, own in errors.items()
    }


def test_a_leaderboard_ties_only_what_the_same_rows_cannot_part():
    errors = np.random.default_rng(0).normal(size=400)
    others = {"twin": errors, "shuffled": 1.01 * errors[::-1], "always worse": 1.02 * errors}
    marks = ranked({"best": errors, **others, "poor": 3 * errors})
    places = leaderboard(marks).places
    assert [(place.name, place.rank) for place in places] == [
        ("best", 1),
        ("twin", 1),
        ("shuffled", 1),
        ("always worse", 3),  # although its interval is nearly the leader's
        ("poor", 5),
    ]
    low, high = places[0].interval
    assert (high - low) / 2 == pytest.approx(1.96 / np.sqrt(2 * 400), rel=0.25)
    assert leaderboard(ranked({"a": errors, "b": 3 * errors}, False)).places[0].name == "b"


def test_the_class_report_ranks_the_models_that_stand(tmp_path):
    solved, out = project().solved, tmp_path / "results"
    returned = "return model.predict(inputs(new))"
    for student, cells in {
        "student-01": solved,
        "student-02": changed(solved, returned, "return np.full(len(new), 40.0)"),
        "student-03": project().assignment.starter,
    }.items():
        save(tmp_path / "in" / f"{student}.ipynb", cells)
    grade_here([tmp_path / "in"], out, project())

    def board():
        page = (out / "report.html").read_text("utf-8")
        return re.findall(r"<tr><td>(\d)</td><td>(student-\d+)</td>", page)

    assert [row["auto_score"] for row in grades(out).values()] == ["10", "4", "0"]
    assert board() == [("1", "student-01"), ("2", "student-02")]
    here("adjust", out, "student-01", "q2", "0", "--reason", "The labels were looked up.")
    assert board() == [("1", "student-02")]


def test_a_table_may_have_any_word():
    source = source_from(TEXT.replace("= rows.reset", "= rows.assign(opaque=1).reset"), "small")
    assert "opaque" in source.questions["q2"].data[0].call.args[0]
