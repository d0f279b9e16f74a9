"""Every control of every explorer, through its extremes, and the layout of every chapter."""

import ast
import importlib
from pathlib import Path

import ipywidgets
import matplotlib.style
import numpy as np
import pytest
from explorer_checks import assert_frame_equals_full_draw, assert_sound, extremes

from coursekit import widgets
from coursekit.widgets import Pointer, catalog
from coursekit.widgets.engine.style import BLUE

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

WIDGETS = Path(widgets.__file__).parent
CHAPTERS = sorted({path.parent.name for path in WIDGETS.glob("*/*.py")} - {"engine"})
SHARED = {"data", "drawing"}
# Controls that change what a click does, and the leak that is too small to see
ACT_UNSEEN = {("margin", "new_label"), ("svm", "new_label"), ("leak", "scale")}


@pytest.fixture(autouse=True)
def closed_widgets():
    """ipywidgets keeps every open widget, and with it a figure and its data."""
    yield
    ipywidgets.Widget.close_all()


@pytest.mark.parametrize("name", sorted(catalog()))
def test_explorer(name):
    explorer = catalog()[name]()
    assert_sound(explorer)
    assert any(axes.get_xlabel() or axes.get_title("left") for axes in explorer.figure.axes)
    start = {key: control.value for key, control in explorer.controls.items()}
    frames = {}

    for key, control in explorer.controls.items():
        disabled, frames[key] = control.disabled, {explorer.picture.value}
        for value in extremes(control):
            if value != control.value:
                control.value = value
                assert_sound(explorer)
                frames[key].add(explorer.picture.value)
        if (name.removesuffix("_explorer"), key) not in ACT_UNSEEN:
            assert disabled == (len(frames[key]) == 1), f"{key} must either act or be disabled"
        if control.value != start[key]:
            control.value = start[key]
    assert sum(len(seen) > 1 for seen in frames.values()) >= len(frames) / 2

    for end in (0, -1):
        explorer.set(**{key: extremes(control)[end] for key, control in explorer.controls.items()})
        assert_sound(explorer)
    explorer.set(**start)

    for axes in explorer.pointer_handlers:
        to_data = axes.transAxes + axes.transData.inverted()
        for share, phase in [(0.4, "down"), (0.0, "move"), (1.0, "move"), (1.0, "up")]:
            explorer.point(axes, Pointer(*to_data.transform(np.full(2, share)).tolist(), phase))
            assert_sound(explorer)
    for button in explorer.buttons.values():
        button.click()
        assert_sound(explorer)
    assert_frame_equals_full_draw(explorer)


def test_each_explorer_is_in_a_chapter_and_each_chapter_has_a_lesson():
    lessons = (Path(__file__).parents[2] / "notebooks").glob("[0-9][0-9]_*.ipynb")
    assert set(CHAPTERS) <= {lesson.stem[3:] for lesson in lessons}
    assert {build.__module__.split(".")[2] for build in catalog().values()} == set(CHAPTERS)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_has_a_module_for_each_explorer(chapter):
    package = importlib.import_module(f"coursekit.widgets.{chapter}")
    homes = {
        name: build.__module__
        for name, build in catalog().items()
        if build.__module__.split(".")[2] == chapter
    }
    modules = {path.stem for path in (WIDGETS / chapter).glob("*.py")} - {"__init__", *SHARED}
    assert homes == {f"{module}_explorer": f"{package.__name__}.{module}" for module in modules}
    assert set(homes) <= set(package.__all__)

    _, *imports, offered = ast.parse(Path(package.__file__).read_text("utf-8")).body
    assert package.__doc__ and ast.unparse(offered).startswith("__all__ = ")
    assert all(isinstance(statement, ast.ImportFrom) for statement in imports)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_explorers_share_only_through_data_and_drawing(chapter):
    for path in set((WIDGETS / chapter).glob("*.py")) - {WIDGETS / chapter / "__init__.py"}:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and f"widgets.{chapter}" in node.module:
                assert node.module.split(".")[-1] in SHARED, f"{path.name} imports {node.module}"


def test_matplotlib_finds_the_style_by_the_name_that_lessons_use():
    with matplotlib.style.context("coursekit.widgets.course"):
        colours = matplotlib.rcParams["axes.prop_cycle"].by_key()["color"]
    assert matplotlib.colors.same_color(colours[0], BLUE)
