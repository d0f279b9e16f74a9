"""Print each comparison as a Markdown table. The exit status is 1 if a target is missed."""

import argparse
import importlib
import sys
from functools import partial

from threadpoolctl import threadpool_limits

from benchmarks import algorithms, diagnosis, explorers, grading, projects, term

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument(
    "parts",
    nargs="*",
    help="algorithms, growth, explorers, grading, diagnosis, projects or term (default: all)",
)
parser.add_argument(
    "--only", default="", help="only the pairs, explorers or projects with this in their name"
)
parser.add_argument("--nbgrader", default="nbgrader", help="the nbgrader command")
parser.add_argument("--attempts", default=diagnosis.ATTEMPTS, help="for diagnosis, a JSON file")
parser.add_argument("--causes", action="store_true", help="print each true cause and the card's")
parser.add_argument("--secrets", type=int, default=20, help="for projects, how many terms")
options = parser.parse_args()
parts = {
    "algorithms": partial(algorithms.report, 1, options.only),
    "growth": partial(algorithms.report, 10, options.only),
    "explorers": partial(explorers.report, options.only),
    "grading": partial(grading.report, options.nbgrader),
    "diagnosis": partial(diagnosis.report, options.attempts, options.causes, options.only),
    "projects": partial(projects.report, options.only, options.secrets),
    "term": term.report,
}
if unknown := set(options.parts) - parts.keys():
    parser.error(f"there is no part named {unknown.pop()}")
importlib.import_module("sklearn.svm")  # thread limits reach only the libraries that are loaded
results = []
with threadpool_limits(1):
    for name in options.parts or parts:
        print(f"\n## {name}\n", flush=True)
        results.append(parts[name]())
sys.exit(0 if all(results) else 1)
