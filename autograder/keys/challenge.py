"""Challenges: score a function's result against a truth that it never sees."""

import builtins
import inspect
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from autograder import labels
from autograder.answers import Reply, Request
from autograder.cells import Cell, Pair, same
from autograder.compare import Outcome
from autograder.keys import challenge_proof
from autograder.keys.base import (
    Finding,
    Key,
    Mark,
    Question,
    Setting,
    broken_rule,
    compile_rules,
    is_stub,
    outcomes_of,
    require,
    signature_of,
)
from autograder.keys.challenge_examples import Pending, cause_in, length_wanted, recorded
from autograder.keys.levels import rows_of, table, tables_shown
from autograder.keys.properties import packed
from autograder.keys.sealed import SealedKey, unmet_form
from autograder.outcomes import describe
from autograder.portable import pack
from autograder.questions import Mistake, Property
from autograder.trials import GRADING, PRACTICE, Runs, Trial, pack_scorer, resampled_scores, scored
from autograder.values import decode, encode, four_digits

SCORED = "`check` scores your function on the practice data below."
UNSCORED = "Estimate your function's score from the practice data below, since `check` does not."
SCORED_ONCE = (
    "`check` only tries your function on the practice rows below, whose labels you do not have, "
    "and gives no score. Grading scores it once, on other rows of the same kind."
)
TOO_GOOD = "This score is far beyond the solution's, as it would be if the labels were looked up."


@dataclass
class Challenge(Question):
    solution: Callable[..., Any]
    _: KW_ONLY
    points: float
    data: tuple[Trial, Trial]
    score: Callable[[Any, Any], float]
    metric: str
    levels: Sequence[float]
    lower_is_better: bool = False
    forbid: Sequence[str] = ()
    ceiling: float | None = None
    mistakes: Sequence[Mistake] = ()
    sound: Sequence[Callable[..., Any]] = ()  # other answers that earn everything
    weak: Sequence[Callable[..., Any]] = ()  # honest ones that need not
    earlier_levels: Sequence[Sequence[float]] = ()
    form: Sequence[Property] = ()  # of the `result`: what `check` confirms if it is sealed
    runs: Runs = field(init=False, repr=False)
    is_secret: bool = field(init=False, default=False)

    @property
    def defines(self) -> str:
        return self.solution.__name__

    def compile(self, setting: Setting) -> "ChallengeKey":
        challenge_proof.check_arguments(self)
        self.is_secret = bool(setting.edition.secret)
        with labels.recording(used := set[Path]()):
            key = ChallengeKey.build(self, setting)
        # What the students' own cells load is theirs to use, unless the question forbids it.
        given, private = setting.opened["code"], setting.opened["grader"]
        data = private | given if key.forbid else private - given
        key.labels = labels.installed_names(data - used)
        return key


@dataclass
class ChallengeKey(Key):
    kind = "challenge"
    is_code = is_drawn = is_scored = True
    parameters: list[str]
    forbid: list[list[str]]
    metric: str
    levels: list[float]
    lower_is_better: bool
    scorer: dict[str, str]  # {"import": "module:name"}, or {"name": …, "text": its definition}
    practice: dict[str, Any]
    final: dict[str, Any] | None  # never released
    ceiling: float | None = None  # a score beyond this is more than honest work reaches
    labels: list[str] = field(default_factory=list)  # installed files that the data came from
    mistakes: list[dict[str, Any]] = field(default_factory=list)
    examples: list[dict[str, Any]] = field(default_factory=list)  # the author's practice results
    earlier_levels: list[list[float]] = field(default_factory=list)
    promised: list[float] = field(default_factory=list)  # one notebook's, if they differ in number
    is_final: bool = False  # it is sealed by itself: only grading counts, and it has a leaderboard
    forms: list[dict[str, Any]] = field(default_factory=list)

    @property
    def trials(self) -> tuple[int, ...]:
        """Those in which the levels must tell sound answers from mistakes."""
        return (GRADING,) if self.is_final else (PRACTICE, GRADING)

    @classmethod
    def build(cls, question: Challenge, setting: Setting) -> Self:
        practice, final = (
            {"call": encode((trial.call.args, trial.call.kwargs)), "truth": encode(trial.truth)}
            for trial in question.data
        )
        require('{"opaque":' not in json.dumps([practice, final]), "its data is not plain data")
        question.runs = Runs([practice["call"], final["call"]])
        earlier = [] if question.is_secret else question.earlier_levels
        levels, *earlier = (
            sorted(map(float, each), reverse=question.lower_is_better)
            for each in (question.levels, *earlier)
        )
        withheld = {question.defines, *setting.withheld}
        key = cls(
            setting.name,
            setting.title,
            setting.points,
            question.solution.__name__,
            parameters=list(inspect.signature(question.solution).parameters),
            forbid=compile_rules(question.forbid),
            metric=question.metric,
            levels=levels,
            lower_is_better=question.lower_is_better,
            scorer=pack_scorer(question.score),
            practice=practice,
            final=final,
            ceiling=question.ceiling,
            mistakes=[
                wrong.record() | {"sign": pack(wrong.sign, withheld), "at": wrong.at}
                for wrong in question.mistakes
            ],
            earlier_levels=list(map(list, earlier)),
            is_final=question.is_sealed,
            forms=[packed(must, setting) for must in question.form],
        )
        if key.forms:
            result = decode(question.runs.outcome(question.solution, PRACTICE).get("value"))
            require(not unmet_form(key.forms, {"result": result}), "the solution lacks its `form`")
        key.examples = Pending(key, question)
        if key.ceiling is None:
            key.ceiling = key._default_ceiling(question)
        require(not key._is_beyond(key.levels[-1]), "its last level is beyond its ceiling")
        return key

    def _default_ceiling(self, question: Challenge) -> float | None:
        """Halfway from the solution's score to that of the truth itself, if it has one."""
        best, trials = min if self.lower_is_better else max, self.trials
        with suppress(Exception):  # `validate` reports a solution that fails
            perfect = best(self._score(t, self._trial(t)["truth"]) for t in trials)
            results = (question.runs.outcome(question.solution, t)["value"] for t in trials)
            honest = best(self.levels[-1], *map(self._score, trials, results))
            if best(honest, perfect) != honest:
                return float(f"{(honest + perfect) / 2:.6g}")
        return None

    def record(self) -> dict[str, Any]:
        return super().record() | {"examples": recorded(self.examples)}

    def released(self) -> Self:
        return replace(self, final=None)

    def cells_before(self, question: Challenge) -> list[Pair]:
        note = (
            f"{SCORED} Grading calls it on other data of the same kind, so that score will differ "
            "a little."
        )
        note = SCORED_ONCE if self.is_final else note
        count, keywords = self.signature()
        names = ", ".join(self.parameters[:count] + keywords)
        shown = table(self.metric, self.levels, self.lower_is_better, self.points)
        loading = f'{names} = practice_data("{self.name}")'
        return [same("markdown", f"{shown}\n\n{note}"), same("code", loading)]

    def as_handed_out(self, cells: Sequence[Cell]) -> Self:
        """Only a table that the source lists counts, since students can edit their text."""
        for rows in tables_shown(cells, self.name) if self.earlier_levels else ():
            for levels in self.earlier_levels:
                if rows == rows_of(levels, self.lower_is_better):
                    if len(levels) != len(self.levels):
                        return replace(self, promised=levels)
                    easier = max if self.lower_is_better else min
                    return replace(self, levels=list(map(easier, self.levels, levels)))
        return self

    def findings(self, question: Challenge) -> Iterator[Finding]:
        return challenge_proof.findings(self, question)

    def is_fair(self, question: Challenge) -> bool:
        return all(challenge_proof.is_full(self, question, question.solution))

    def separates(self, question: Challenge) -> bool:
        return challenge_proof.separates(self, question)

    def signature(self) -> tuple[int, list[str]]:
        return signature_of(self.practice["call"])

    def sealed(self) -> Key:
        request, data = self._request(self.practice), self.practice["call"]
        given = {"data": data, "length": length_wanted(self)}
        given |= {"forms": self.forms} if self.forms else {}
        return SealedKey.of(self, "anything", request, **given)

    def given_data(self) -> Any:
        return self.practice["call"]

    def label_files(self) -> list[str]:
        return self.labels

    def open_request(self) -> Request | None:
        return self._request(self.practice) | {"listing": True}

    def secret_request(self) -> Request | None:
        return self._request(self.final) if self.final else None

    def _request(self, trial: dict[str, Any]) -> Request:
        return {"answer": self.answer, "calls": [trial["call"]], "forbid": self.forbid}

    @property
    def _sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def _is_beyond(self, value: float) -> bool:
        return self.ceiling is not None and self._sign * value > self._sign * self.ceiling

    def _trial(self, trial: int) -> dict[str, Any]:
        return self.final if self.final and trial == GRADING else self.practice

    def _score(self, trial: int, result: Any) -> float:
        return scored(self.scorer, self.metric, decode(self._trial(trial)["truth"]), decode(result))

    def _mark(self, opened: Reply, secret: Reply) -> Mark:
        (practice,) = outcomes_of(opened, 1)
        (outcome,) = outcomes_of(secret, 1) if self.final else (practice,)
        if is_stub([outcome]):
            return self._zero("not attempted", f"`{self.answer}` is not written yet.")
        if name := broken_rule(self.forbid, opened, secret):
            return self._zero(
                "refused", f"Your answer uses `{name}`. It must learn from its arguments alone."
            )
        mark = self.judge(outcome, GRADING if self.final else PRACTICE)
        if "error" in outcome and "error" in practice:
            mark.details = [("error", practice["message"][:700])]
        if self.is_final and self.final and mark.value is not None and opened is not secret:
            mark.ranking = self._ranking(practice, outcome)
        is_wanted = mark.score < self.points and opened is not secret  # a forecast has one reply
        return replace(mark, **cause_in(self, opened)) if is_wanted else mark

    def _ranking(self, practice: Outcome, final: Outcome) -> dict[str, Any]:
        truth, result = decode(self._trial(GRADING)["truth"]), decode(final["value"])
        return {
            "metric": self.metric,
            "lower_is_better": self.lower_is_better,
            "practice": self.judge(practice, PRACTICE).value,
            "resampled": resampled_scores(self.scorer, self.metric, truth, result),
        }

    def judge(self, outcome: Outcome, trial: int) -> Mark:
        """The mark without its cause. A message from grading could carry its rows out."""
        if "error" in outcome:
            kind = next(
                (str(k) for k in outcome["error"] if hasattr(builtins, str(k))), "Exception"
            )
            return self._zero("wrong", "Your function raised an error.", details=[("error", kind)])
        try:
            value = self._score(trial, outcome["value"])
        except Exception as error:
            details = [("error", type(error).__name__ if trial == GRADING else describe(error))]
            return self._zero("wrong", "Your result could not be scored.", details=details)

        def reached(levels: list[float]) -> int:
            return sum(self._sign * value >= self._sign * level for level in levels)

        levels = max(filter(None, [self.levels, self.promised]), key=lambda t: reached(t) / len(t))
        count, rows = reached(levels), "grading" if trial == GRADING else "practice"
        message = f"{self.metric} {four_digits(value)} on the {rows} data: "
        message += f"{count} of {len(levels)} levels."
        if count < len(levels):
            message += f" The next is {levels[count]:g}."
        held = TOO_GOOD if self._is_beyond(value) else ""
        return self._share(count / len(levels), message, held=held, value=value)
