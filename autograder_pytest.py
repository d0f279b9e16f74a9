"""The pytest plugin. Every project in the environment loads it, so it imports nothing of the
autograder, or numpy, until nbval collects a notebook."""

from collections import defaultdict
from collections.abc import Generator
from typing import Any

import pytest

ROW = "autograder-score-row"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autograder")
    group.addoption("--assignment-source", help="grade with this source's hidden cases too")
    group.addoption("--question-timeout", type=float, help="seconds for a cell or question")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    report = yield
    if type(collector).__name__ == "IPyNbFile" and report.passed and _may_be_ours(collector):
        from autograder.nbval_tests import with_questions

        report.result = with_questions(collector, report.result, ROW)
    return report


def _may_be_ours(collector: pytest.Collector) -> bool:
    path, source = collector.path, collector.config.option.assignment_source
    return bool(source) or any(path.parent.glob("*.checks")) or b"autograder" in path.read_bytes()


def pytest_terminal_summary(terminalreporter: Any) -> None:
    tables = defaultdict(list)
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for name, row in getattr(report, "user_properties", []):
            if name == ROW:
                tables[row[0]].append((report.start, *row[1:]))
    for notebook, rows in sorted(tables.items()):
        terminalreporter.section(f"score: {notebook}")
        width = max(len(row[1]) for row in rows)
        for _, title, status, score, points in sorted(rows):
            earned = "" if points is None else f"{score:>4g} / {points:g}"  # None if only recorded
            terminalreporter.line(f"{title:<{width}}  {status:<13}  {earned}".rstrip())
        if any(row[4] for row in rows):
            score, points = (round(sum(row[n] or 0 for row in rows), 2) for n in (3, 4))
            total = f"{'Total':<{width}}  {'':<13}  {score:>4g} / {points:g}"
            terminalreporter.line(total, bold=True)
