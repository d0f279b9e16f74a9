"""Grade one notebook: run it, mark its answers out here, and hold any score that is in doubt."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any, Self

from autograder import colab
from autograder.answers import Reply
from autograder.assignment import Assignment, Cell
from autograder.candidates import Candidates
from autograder.diagnosis import slips
from autograder.doubts import Doubts
from autograder.edition import changed_questions
from autograder.importing.restoring import code_to_run
from autograder.kernel.launcher import Launcher
from autograder.kernel.limits import Limits
from autograder.keys import Key, Mark
from autograder.keys.challenge_examples import without_examples
from autograder.labels import installed_paths, may_hold_labels
from autograder.needs import without_cell_magic
from autograder.preload import Preload
from autograder.sitting import Moment, Paper, Sitting
from autograder.submission import Notebook

MAX_PROBLEMS = 30
SEARCH_SECONDS = 8.0  # by the clock, on a busy machine; the search bounds its own computing
PATIENCE = 2.0  # seconds before marks that are wanted as they come start to come


@dataclass
class Examination:
    marks: dict[str, Mark] = field(default_factory=dict)
    typed_id: str = ""
    problems: list[tuple[int, str]] = field(default_factory=list)  # (cell number, what happened)
    output: str = ""
    defined_in: dict[str, int] = field(default_factory=dict)  # the cell of each answer that counted


class Examiner:
    """Grades notebooks, in any number of threads. `private` paths are hidden from them."""

    def __init__(
        self,
        assignment: Assignment,
        limits: Limits | None = None,
        private: Sequence[Path] = (),
        as_nobody: bool = False,
    ) -> None:
        self.assignment = assignment
        code = [text for kind, text in assignment.starter if kind == "code"]
        self.preload = Preload(assignment)
        self.setup = next(text for text in code if "from autograder import start" in text)
        self.labels = installed_paths(
            sorted({n for key in assignment.keys for n in key.label_files()})
        )
        limits = limits or Limits(**assignment.limits)
        self.launcher = Launcher(limits, private, self.labels, as_nobody)
        with without_examples():
            self.checks = assignment.released().to_bytes(preset=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.launcher.__exit__(*error)

    def examine(
        self,
        notebook: Notebook | Sequence[Cell],
        files: Mapping[str, bytes] | None = None,
        report: Callable[[Mark], None] | None = None,
    ) -> Examination:
        """`files` were handed in beside it. `report` gets marks as they come, some provisional."""
        notebook = notebook if isinstance(notebook, Notebook) else Notebook(list(notebook))
        code = colab.runnable(code_to_run(notebook, self.assignment), notebook.from_colab)
        checks = f"{self.assignment.name}.checks"
        own = (files or {}).items() - self.assignment.files.items()
        brought = sorted(name for name, data in own if may_hold_labels(name, data))
        files = {**self.assignment.files, **(files or {}), checks: self.checks}
        preload = self.preload.modules_for("\n".join(code.values()))
        paper = Paper(self.launcher, code, files, preload, self.setup, checks, self.labels, brought)
        with _Judgement(notebook, paper, self.assignment, report) as judgement:
            return judgement.run()


class _Judgement(ExitStack):
    def __init__(
        self,
        notebook: Notebook,
        paper: Paper,
        assignment: Assignment,
        report: Callable[[Mark], None] | None,
    ) -> None:
        super().__init__()
        keys = [key.as_handed_out(notebook.cells) for key in assignment.automatic]
        self.paper, self.report = paper, report or (lambda mark: None)
        self.answers = [Candidates(key, assignment.is_sealed(key)) for key in keys]
        self.doubts = Doubts(notebook, paper)
        self.changed = changed_questions(notebook.cells, assignment) or {}
        self.exact = self.enter_context(Sitting(paper, keys))
        self.started, self.reported = monotonic(), set[Moment]()
        self.is_running = True
        if report:
            paper.waiting = self._report_early

    def run(self) -> Examination:
        # Released inputs all come first: what is quoted from them cannot hold a secret one.
        exact = self.exact
        exact.run()
        for answer in self.answers:
            answer.look_in(exact)
        problems = list(exact.problems)
        unsolved = [a for a in self.answers if a.share < 1 and not self._was_stopped(a)]
        unsolved = [answer for answer in unsolved if not answer.key.at_checks]
        if unsolved and exact.cut:
            lenient = self.enter_context(Sitting(self.paper, [a.key for a in unsolved], True))
            code = self.paper.code
            lenient.left_out = {
                place: cause
                for place, cause in exact.left_out.items()
                if without_cell_magic(code[place[0]]) == code[place[0]]
            }
            lenient.run()
            for answer in unsolved:
                answer.look_in(lenient)
            problems = lenient.problems
        self.is_running = False
        found = dict(self._searches())
        noted = dict.fromkeys((p.cell, p.text) for p in sorted(problems, key=lambda p: p.cell))
        result = Examination({}, exact.typed_id, list(noted)[:MAX_PROBLEMS], exact.output)
        for answer in self.answers:
            moment, mark = answer.settle()
            if moment in found and slips.can_search(answer.released, mark):
                mark = slips.with_findings(mark, found[moment])
            mark = self._without_labels(answer, moment, mark)
            mark.held = next(self._reasons_to_hold(answer, mark), "")
            result.marks[mark.question], result.defined_in[mark.question] = mark, moment.defined_in
            result.typed_id = str((moment.opened or {}).get("student_id") or result.typed_id)[:200]
            self.report(mark)
        return result

    def _searches(self) -> Iterator[tuple[Moment, Reply]]:
        """Edits of each answer whose results alone do not show what is wrong."""
        for answer in (answer for answer in self.answers if not answer.is_blind):
            for moment in answer.finalists() if answer.tried and answer.share < 1 else []:
                key, seen = answer.released, answer.seen(moment)
                if slips.can_search(key, seen) and slips.needs_search(seen):
                    request = {"search": key.record(), "within": [SEARCH_SECONDS, slips.ANY]}
                    reply = moment.sitting.aside(moment, request)
                    yield moment, reply | {"unquotable": self.paper.secret_sent}

    @staticmethod
    def _was_stopped(answer: Candidates) -> bool:
        return all("stopped" in (moment.opened or {}) for moment in answer.tried)

    def _needs_decoys(self, key: Key) -> bool:
        return bool(key.label_files() and (self.paper.opened_labels or self.paper.brought))

    def _without_labels(self, answer: Candidates, moment: Moment, mark: Mark) -> Mark:
        """If the notebook may have had the labels, see what its answer earns without them."""
        key = answer.key
        if not (self._needs_decoys(key) and mark.score):
            return mark
        secret = key.secret_request()
        for reply in moment.sitting.with_decoys(moment, secret or key.open_request() or {}):
            blind = key.mark(moment.opened or {}, reply) if secret else key.mark(reply, {})
            if blind.score >= mark.score:
                break
        if mark.held and not blind.held:
            message = "Your answer looks its labels up. It must learn from its arguments alone."
            return Mark(key.name, "refused", 0.0, message)
        if blind.score < mark.score and not mark.held:
            mark.held = (
                f"The answer earns {mark.score:g} with data files that may hold the grading rows, "
                f"and {blind.score:g} when their columns are shuffled."
            )
        return mark

    def _reasons_to_hold(self, answer: Candidates, mark: Mark) -> Iterator[str]:
        key, doubts = answer.key, self.doubts
        if key.name in self.changed:
            yield f"{self.changed[key.name]}."
        yield from filter(None, [mark.held, answer.doubt])
        if mark.score == key.points or (mark.status == "refused" and answer.share == 1):
            return
        if mark.status != "refused":
            for moment in answer.tried:
                if moment.why in ("checked", "defined") or len(answer.tried) == 1:
                    yield from doubts.cut_short(moment)
            yield from doubts.left_out(key, answer.sittings[-1].problems)
        if (
            mark.status == "wrong"
            and key.kind == "challenge"
            and answer.share
            and (answer.share == 1 or mark.details)
        ):
            yield (
                "The answer earns points on the practice data and none on the grading data. "
                "It may use the notebook's practice variables in place of its arguments."
            )
        checks = [moment for moment in self.exact.moments[key.name] if moment.why == "checked"]
        by_cell = {moment.place[0]: answer.seen(moment).score / key.points for moment in checks}
        yield from doubts.saved_cards(key, answer.share, by_cell)

    def _report_early(self) -> None:
        """Mark what can be marked while the notebook still runs, in case the grader is killed."""
        if not self.is_running or monotonic() - self.started < PATIENCE:
            return
        for answer in self.answers:
            key = answer.key
            moments = [m for m in self.exact.moments[key.name] if m.why in ("checked", "defined")]
            if not moments or moments[-1] in self.reported or key.name in self.changed:
                continue
            self.reported.add(moment := moments[-1])
            ready = moment.is_kept() or (moment.opened and key.secret_request() is None)
            if ready and not self._needs_decoys(key) and (mark := answer.mark_at(moment)).score:
                self.report(mark)
