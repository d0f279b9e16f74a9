"""Where the lessons and assignments are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the material inside the package; a checkout has it beside the package.
MATERIAL = _PACKAGE / "material" if (_PACKAGE / "material").is_dir() else _PACKAGE.parent
LESSONS = MATERIAL / "notebooks"
LECTURES = MATERIAL / "lectures"
HANDOUTS = MATERIAL / "exercises"
SOURCES = HANDOUTS / "sources"
BANK = SOURCES / "bank"
EXAMS = ("midterm", "final")
CONTENTS_PAGE = "notebooks/00_start_here.ipynb"


def assignment_names() -> list[str]:
    """One for each chapter whose assignment is installed."""
    return _names("[0-9]*")


def project_names() -> list[str]:
    return _names("project_*")


def source_names() -> list[str]:
    """What can be released and graded. A students' wheel has no source."""
    names = [*assignment_names(), *project_names(), *EXAMS]
    return [name for name in names if (SOURCES / f"{name}.py").is_file()]


def _names(pattern: str) -> list[str]:
    paths = list(SOURCES.glob(f"{pattern}.py")) or HANDOUTS.glob(f"{pattern}.checks")
    return sorted(path.stem for path in paths)
