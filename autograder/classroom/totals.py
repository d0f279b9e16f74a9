"""Each student's weighted total for a term, and who is falling behind."""

import itertools
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.gradebook import Gradebook
from autograder.classroom.publishing import publish
from autograder.classroom.records import Store, file_stem
from autograder.classroom.settings import Settings
from autograder.classroom.sheets import to_csv
from autograder.classroom.term import Term
from autograder.pages import render
from autograder.storage import write_atomically

FALL = 20  # points of percentage below a student's own earlier mean


@dataclass
class Row:
    """Scores are percentages. `total` is there only when nothing is `waiting`."""

    student: str
    name: str
    scores: dict[str, float] = field(default_factory=dict)
    waiting: dict[str, str] = field(default_factory=dict)
    excused: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    slip_days: int = 0
    dropped: list[str] = field(default_factory=list)
    groups: dict[str, float] = field(default_factory=dict)
    so_far: float | None = None  # from the settled scores
    total: float | None = None
    concerns: list[str] = field(default_factory=list)


@dataclass
class Totals:
    rows: list[Row]
    graded: list[str]  # in the order of their deadlines
    shares: dict[str, float]  # of the total so far, by group
    unmatched: list[str]
    reminders: list[str]


def group_score(
    scores: Mapping[str, float], weights: Mapping[str, float], drops: int
) -> tuple[float, list[str]]:
    """The weighted mean, without those scores whose dropping helps most. One always stays."""
    by_weight = [
        sorted((name for name in scores if weights[name] == weight), key=scores.__getitem__)
        for weight in sorted({weights[name] for name in scores})
    ]

    def mean(dropped: Sequence[str]) -> float:
        kept = [name for name in scores if name not in dropped]
        return statistics.fmean([scores[n] for n in kept], [weights[n] for n in kept])

    # Among equal weights the lowest go first, so only how many of each weight is in question.
    drops = min(drops, len(scores) - 1)
    choices = [
        [name for n, names in enumerate(by_weight) for name in names[: picks.count(n)]]
        for picks in itertools.combinations_with_replacement(range(len(by_weight)), drops)
    ]
    best = max((choice for choice in choices if len(choice) == drops), key=mean)
    return mean(best), best


def work_out(term: Term) -> Totals:
    """From the assignments that have been graded. Their own pages are brought up to date too."""
    settings = term.settings
    rows = {student: Row(student, person.name) for student, person in term.students.items()}
    tasks, unmatched = list(filter(term.is_graded, term.by_deadline)), []
    reminders = [
        f"results/{path.name} is not counted: course.toml has no such assignment"
        for path in term.folder.glob("results/*")
        if path.name not in settings.tasks and Store(path).settings()
    ]
    for task in tasks:
        book = Gradebook(term.results(task.name))
        reminders += filter(None, [book.unread_changes()])
        for standing in publish(term.results(task.name)):
            if not standing.party.students:
                unmatched.append(f"{task.name}: {standing.student}")
                continue
            row = rows[standing.student]
            row.slip_days += standing.lateness.slip_days
            row.absent += [task.name] * (standing.status == "absent")
            if standing.status == "excused":
                row.excused.append(task.name)
            elif standing.settled is None:
                row.waiting[task.name] = standing.waiting_for
            else:
                row.scores[task.name] = 100 * standing.settled / book.max_score
    for row in rows.values():
        _add_up(row, settings)
    weights = {t.group: settings.groups[t.group].weight for t in tasks if _counts(t.name, settings)}
    shares = {group: 100 * weight / sum(weights.values()) for group, weight in weights.items()}
    return Totals(list(rows.values()), [task.name for task in tasks], shares, unmatched, reminders)


def _counts(name: str, settings: Settings) -> bool:
    task = settings.tasks[name]
    return bool(task.weight and settings.groups[task.group].weight)


def _add_up(row: Row, settings: Settings) -> None:
    weights = {name: task.weight for name, task in settings.tasks.items()}
    counted = {name: score for name, score in row.scores.items() if _counts(name, settings)}
    for name, group in settings.groups.items():
        if scores := {n: score for n, score in counted.items() if settings.tasks[n].group == name}:
            row.groups[name], dropped = group_score(scores, weights, group.drop_lowest)
            row.dropped += dropped
    if row.groups:
        shares = [settings.groups[name].weight for name in row.groups]
        row.so_far = statistics.fmean(list(row.groups.values()), shares)
    if not any(_counts(name, settings) for name in row.waiting):
        row.total = row.so_far
    if missing := [name for name in row.absent if _counts(name, settings)]:
        row.concerns.append(f"nothing handed in for {', '.join(missing)}")
    if row.so_far is not None and row.so_far < settings.warn_below:
        row.concerns.append(f"under {settings.warn_below:g}%")
    handed_in = [score for name, score in counted.items() if name not in row.absent]
    if len(handed_in) > 1 and (fall := statistics.fmean(handed_in[:-1]) - handed_in[-1]) >= FALL:
        row.concerns.append(f"latest score {fall:.0f} below their earlier mean")


def write_totals(term: Term) -> Totals:
    totals, settings = work_out(term), term.settings
    groups = [name for name in totals.shares if name not in settings.tasks]

    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, 2)

    def group_cell(row: Row, group: str) -> float | None:
        is_waiting = any(
            settings.tasks[n].group == group and _counts(n, settings) for n in row.waiting
        )
        return None if is_waiting else rounded(row.groups.get(group))

    header = [
        "student",
        "name",
        "total",
        *groups,
        *totals.graded,
        "dropped",
        "slip_days_left",
        "waiting_for",
    ]
    table = [
        [
            row.student,
            row.name,
            rounded(row.total),
            *(group_cell(row, group) for group in groups),
            *("excused" if n in row.excused else rounded(row.scores.get(n)) for n in totals.graded),
            " ".join(row.dropped),
            settings.slip_days - row.slip_days,
            "; ".join(f"{name}: {why}" for name, why in row.waiting.items()),
        ]
        for row in totals.rows
    ]
    behind = [row for row in totals.rows if row.concerns]
    page = render(
        "totals.html",
        settings=settings,
        totals=totals,
        behind=sorted(behind, key=lambda row: (-len(row.concerns), row.so_far or 0)),
        written=f"{datetime.now(settings.zone):%Y-%m-%d %H:%M}",
        file_stem=file_stem,
    )
    write_atomically(term.folder / "totals.html", page)
    write_atomically(term.folder / "totals.csv", to_csv([header, *table]))  # type: ignore[list-item]
    return totals
