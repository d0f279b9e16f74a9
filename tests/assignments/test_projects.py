"""Each project marks correctly, and its public solution is of little use in a term."""

import lzma

import pytest
from papers import shipped

from autograder.assignment import Assignment
from autograder.examiner import Examiner
from autograder.seeds import Edition
from autograder.source import load_source
from autograder.submission import read_cells
from autograder.validate import MOST_DEALS, advice, validate
from coursekit.course import SOURCES, project_names

each_project = pytest.mark.parametrize("name", project_names())


def in_a_term(name, secret):
    """The first deal that suits the solution. A release also fits the mistakes, which is slow."""
    for deal in range(MOST_DEALS):
        source = load_source(SOURCES / f"{name}.py", Edition(secret, deal))
        if all(key.is_fair(source.questions[key.name]) for key in source.assignment.keys):
            return source
    pytest.fail("no deal suits the solution")


def prose(source):
    return [text for kind, text in source.assignment.starter if kind == "markdown"]


@each_project
def test_validates_without_advice(name):
    findings = [*validate(shipped(name)), *advice(shipped(name))]
    assert [finding.text for finding in findings if not finding.holds] == []


@each_project
def test_has_every_part_of_a_project(name):
    source = shipped(name)
    assignment, kinds = source.assignment, {key.name: key.kind for key in source.assignment.keys}
    sealed = sorted(kinds[question] for question in assignment.blind)
    assert "challenge" in sealed and "variable" in sealed and "forecast" in kinds.values()
    assert len(assignment.automatic) - len(sealed) > 3  # milestones
    assert sum(key.points for key in assignment.automatic) == 70
    (report,) = assignment.written
    assert report.points == 30 and all(line in "".join(prose(source)) for line in report.rubric)
    assert "altered for teaching" in " ".join(" ".join(prose(source)).split())
    asked, cells = source.sections[report.name]
    assert len(" ".join(asked.worked("")).split()) > 400
    assert any(cell.kind == "code" and not cell.blank for cell in cells)  # its figures


@each_project
def test_committed_release_matches_its_source(name):
    fresh, folder = shipped(name).assignment, SOURCES.parent
    assert read_cells((folder / f"{name}.ipynb").read_bytes()) == fresh.starter
    committed = Assignment.load(folder / f"{name}.checks")
    assert committed.tables == fresh.tables
    assert [(k.name, k.kind, k.points) for k in committed.keys] == [
        (k.name, k.kind, k.points) for k in fresh.released().keys
    ]
    assert b'"truth":' not in lzma.decompress((folder / f"{name}.checks").read_bytes())


@each_project
@pytest.mark.parametrize("term", ["spring", "autumn"])
def test_only_a_terms_own_solution_earns_its_points(name, term):
    source = in_a_term(name, f"{term} {name}")
    assert prose(source) == prose(shipped(name))
    with Examiner(source.assignment, private=source.private) as examiner:
        own, copied = (examiner.examine(s.solved).marks.values() for s in (source, shipped(name)))
    assert sum(mark.score for mark in own if not mark.held) == 70
    assert sum(mark.score for mark in copied) < 35  # even if a person lets its held marks stand


@pytest.mark.parametrize("name", ["project_5_campaigns"])
def test_no_term_has_a_public_fault_in_another_role_or_a_higher_rate(name):
    text = (SOURCES / f"{name}.py").read_text("utf-8")
    choices = compile(text[: text.index("def dealt(")], name, "exec")

    def planted(edition):
        with edition.in_force():
            exec(choices, found := {})
        return {found[role] for role in ("CENTS", "HALVED", "LEAK", "PARTLY")}, found["RATE"]

    public, public_rate = planted(Edition())
    for faults, rate in (planted(Edition(f"secret {n}")) for n in range(200)):
        assert len(faults) == 4 and not faults & public and rate < 0.95 * public_rate
