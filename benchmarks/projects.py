"""Whether each project's marks tell skill, over many terms' secrets.

Each secret's first deal is used, although a term would pass over an unfair one.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from time import process_time
from typing import Any

from autograder.examiner import Examiner
from autograder.keys.base import mark_here
from autograder.seeds import Edition
from autograder.source import Source, load_source
from autograder.trials import GRADING
from coursekit.course import SOURCES, project_names

TARGET = 19 / 20
Row = tuple[str, str, str]  # the question, the answer, and what it is listed as


def marks_in(source: Source) -> Iterator[tuple[Row, float, float | None]]:
    """The share of the points that each listed answer earns, and its score if it has one."""
    for key in source.assignment.automatic:
        question: Any = source.questions[key.name]
        if key.kind == "challenge":
            answers = [(each, "sound") for each in (question.solution, *question.sound)]
            answers += [(each, "weak") for each in question.weak]
            answers += [(each.function, "mistake") for each in question.mistakes]
            for function, role in answers:
                mark = key.judge(question.runs.outcome(function, GRADING), GRADING)
                share = 0 if mark.held else mark.score / key.points
                yield (key.name, function.__name__, role), share, mark.value
        elif key.kind == "forecast":
            for name, interval in (question.answers | question.others).items():
                share = mark_here(key, interval, question.notebook).score / key.points
                is_honest = not name or name in question.others
                row = key.name, name or key.answer, "forecast" if is_honest else "mistake"
                yield row, share, interval[1] - interval[0]
        elif hasattr(question, "wrong_answers") and (question.is_sealed or question.properties):
            for name, found in {"": {}, **question.wrong_answers}.items():
                notebook = question.notebook | found
                share = mark_here(key, notebook[key.answer], notebook).score / key.points
                yield (key.name, name or key.answer, "mistake" if name else "sound"), share, None


def copied_share(public: Source, term: Source) -> float:
    """What the public solution earns of a term's automatic points, were nothing held."""
    with Examiner(term.assignment, private=term.private) as examiner:
        marks = examiner.examine(public.solved).marks
    return sum(m.score for m in marks.values()) / sum(k.points for k in term.assignment.automatic)


def report(only: str = "", secrets: int = 20) -> bool:
    return all([_project(n, secrets) for n in project_names() if only in n])  # noqa: C419


def _project(name: str, secrets: int) -> bool:
    path, started = SOURCES / f"{name}.py", process_time()
    public = load_source(path)
    seconds = process_time() - started
    shares, values, copied = defaultdict(list), defaultdict(list), []
    for n in range(secrets):
        term = load_source(path, Edition(f"benchmark {n}"))
        for row, share, value in marks_in(term):
            shares[row].append(share)
            values[row] += [value] * (value is not None)
        copied.append(copied_share(public, term))
    print(f"\n{name}: compiled in {seconds:.1f} s of CPU", end="")
    print(f"; the public solution earns {min(copied):.0%} to {max(copied):.0%}")
    print("\n| Question | Answer | Listed as | Full marks | Mean share | Score or width |")
    print("|---|---|---|---|---|---|")
    is_met = max(copied) < 0.5
    for row, earned in shares.items():
        full, seen = earned.count(1), sorted(values[row])
        spread = seen and f"{statistics.median(seen):.4g} ({seen[0]:.4g} to {seen[-1]:.4g})"
        cells = [*row, f"{full} of {secrets}", f"{statistics.fmean(earned):.0%}", spread or ""]
        print(f"| {' | '.join(cells)} |", flush=True)
        right = {"sound": full, "mistake": secrets - full}.get(row[2], secrets)
        is_met &= right >= TARGET * secrets
    return is_met
