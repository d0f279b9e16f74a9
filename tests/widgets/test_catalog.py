"""Every control of every explorer, through its extremes."""

import numpy as np
import pytest
from explorer_checks import assert_frame_equals_full_draw, assert_sound, extremes

from coursekit.widgets import Pointer, catalog

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


@pytest.mark.parametrize("name", sorted(catalog()))
def test_explorer(name):
    explorer = catalog()[name]()
    assert_sound(explorer)
    assert any(axes.get_xlabel() or axes.get_title("left") for axes in explorer.figure.axes)
    start = {key: control.value for key, control in explorer.controls.items()}
    frames = {key: {explorer.picture.value} for key in start}

    for key, control in explorer.controls.items():
        for value in extremes(control):
            if value != control.value:
                control.value = value
                assert_sound(explorer)
                frames[key].add(explorer.picture.value)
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
