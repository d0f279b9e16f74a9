"""How often `check` names the cause of a wrong answer, and how long its card takes.

An attempt has "assignment", "question", "kind" (right or wrong), "cause" and "code". Whether a
card's cause is the true one takes a reader: `--causes` prints them side by side.
"""

import json
import statistics
from collections.abc import Iterator
from contextlib import chdir
from functools import cache
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from autograder.assignment import Assignment
from autograder.cards import card, checked
from autograder.keys import Mark
from autograder.source import load_source
from coursekit.course import SOURCES

ATTEMPTS = Path(__file__).parent / "data" / "attempts.json"
TARGET, MOST_SECONDS = 0.75, 2.0  # for functions
Attempt = dict[str, Any]


class Tried(NamedTuple):
    attempt: Attempt
    group: str
    mark: Mark
    seconds: float


def tried(attempts: list[Attempt]) -> Iterator[Tried]:
    """Each attempt in a notebook that has the solutions to the other questions."""
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    ordered = sorted(attempts, key=lambda attempt: attempt["assignment"])
    for name, own in groupby(ordered, key=lambda attempt: attempt["assignment"]):
        source = load_source(SOURCES / f"{name}.py")
        released = source.assignment.released()
        keys = {key.name: key for key in released.with_practice().keys}
        with TemporaryDirectory() as folder, chdir(folder):
            released.save(Path(f"{name}.checks"))
            shell.reset()
            with capture_output():
                for kind, text in source.solved:
                    if kind == "code" and not text.startswith("check("):
                        shell.run_cell(text, store_history=True)
            solved = dict(shell.user_ns)
            for attempt in own:
                key = keys[attempt["question"]]
                shell.user_ns.clear()
                shell.user_ns.update({n: v for n, v in solved.items() if n != key.answer})
                with capture_output():
                    shell.run_cell(attempt["code"], store_history=True)
                    started = perf_counter()
                    card(key, mark := checked(key, shell.user_ns))
                group = "challenges" if key.kind == "challenge" else "functions"
                yield Tried(attempt, group, mark, perf_counter() - started)


def report(path: Path | str = ATTEMPTS, causes: bool = False, only: str = "") -> bool:
    """`only` is functions, challenges, or a part of an assignment's name."""
    attempts = json.loads(Path(path).read_text(encoding="utf-8"))
    if only in ("functions", "challenges"):
        attempts = [a for a in attempts if _is_challenge(a) == (only == "challenges")]
    else:
        attempts = [attempt for attempt in attempts if only in attempt["assignment"]]
    results = []
    for each in tried(attempts):
        results.append(each)
        attempt, mark = each.attempt, each.mark
        if causes and (attempt["kind"] == "wrong" or mark.status != "solved"):
            print(
                f"{attempt['assignment'][:2]} {attempt['question']} ({mark.status}, "
                f"{each.seconds:.1f} s) {attempt['kind']}: {attempt['cause']}\n"
                f"    [{mark.cause_name}] {mark.cause}",
                flush=True,
            )
    print(
        "\n| Questions | Wrong answers | Pass `check` | Cause named "
        "| Right answers with a cause | Median card | Slowest card |"
    )
    print("|---|---|---|---|---|---|---|")
    groups = {name: [r for r in results if r.group == name] for name in ("functions", "challenges")}
    return all([_row(name, group) for name, group in groups.items() if group])  # noqa: C419


def _is_challenge(attempt: Attempt) -> bool:
    if "challenge" not in attempt:
        keys = _released(attempt["assignment"]).keys
        return any(key.name == attempt["question"] and key.kind == "challenge" for key in keys)
    return attempt["challenge"]


@cache
def _released(name: str) -> Assignment:
    return load_source(SOURCES / f"{name}.py").assignment.released()


def _row(name: str, results: list[Tried]) -> bool:
    wrong = [each.mark for each in results if each.attempt["kind"] == "wrong"]
    accused = sum(bool(each.mark.cause) for each in results if each.attempt["kind"] == "right")
    named = sum(bool(mark.cause) for mark in wrong)
    times = [each.seconds for each in results if each.attempt["kind"] == "wrong"] or [0]
    share = named / (len(wrong) or 1)
    print(
        f"| {name} | {len(wrong)} | {sum(mark.status == 'solved' for mark in wrong)} "
        f"| {named} ({share:.0%}) | {accused} of {len(results) - len(wrong)} "
        f"| {statistics.median(times):.2f} s | {max(times):.2f} s |"
    )
    return name != "functions" or (share >= TARGET and max(times) < MOST_SECONDS)
