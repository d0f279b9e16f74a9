"""The Explorer class itself, and that the checks on explorers can fail."""

from unittest import mock

import pytest
from explorer_checks import assert_frame_equals_full_draw, assert_sound

from coursekit.widgets import Explorer, controls


@pytest.fixture
def explorer():
    explorer = Explorer(
        "A <dot>", {"x": controls.slider("x", 1, 0, 9, 1), "top": controls.number("top", 2, 1, 9)}
    )
    axes = explorer.figure.subplots()
    axes.set(xlim=(0, 2), ylim=(0, 2), xlabel="x")
    (dot,) = axes.plot([], [], "o", ms=40)
    axes.axhline(1, lw=20, color="black", zorder=3)  # stands still, but lies on top

    def update(x, top):
        dot.set_data([1 / x], [1])
        if top != axes.get_ylim()[1]:
            axes.set_ylim(0, top)
        return f"The dot is at <b>{1 / x}</b>."

    return explorer.start(update, moving=[dot])


def test_a_move_is_blitted_and_a_new_limit_is_redrawn(explorer):
    before = explorer.picture.value
    explorer.controls["x"].value = 2
    assert explorer.picture.value != before and explorer.screen.full_draws == 1
    assert_frame_equals_full_draw(explorer)
    explorer.set(x=3, top=5)
    assert explorer.screen.full_draws == 2
    assert_frame_equals_full_draw(explorer)


def test_an_error_is_shown_and_raised(explorer):
    with pytest.raises(ZeroDivisionError):
        explorer.controls["x"].value = 0
    assert "ZeroDivisionError" in explorer.banner.value
    explorer.controls["x"].value = 1
    assert explorer.banner.value == ""


def test_the_display_has_a_widget_a_picture_and_stable_text(explorer):
    with mock.patch("coursekit.widgets.engine.explorer.display") as display:
        explorer._ipython_display_()
    (live,), (saved,) = (call.args for call in display.call_args_list)
    assert set(live) == {"application/vnd.jupyter.widget-view+json", "image/png", "text/plain"}
    assert live["image/png"] in saved["text/html"] and "<b>" not in saved["text/html"]
    assert live["text/plain"] == repr(explorer.set(x=2))
    assert "<b>" not in explorer.caption.value + explorer.picture.value
    assert 'alt="A &lt;dot&gt;. The dot' in explorer.picture.value


@pytest.mark.parametrize(("x", "fault"), [(0.99, "is cut off"), (0.5, "overlaps")])
def test_bad_labels_are_noticed(explorer, x, fault):
    explorer.figure.text(0.5, 0.8, "one label")
    explorer.figure.text(x, 0.8, "another label")
    with pytest.raises(AssertionError, match=fault):
        assert_sound(explorer.set())


@pytest.mark.parametrize(
    "step, format",
    [(50, ".0f"), (1, ".0f"), (0.5, ".1f"), (0.25, ".2f"), (0.1 + 0.2, ".1f"), (1 / 30, ".3f")],
)
def test_a_slider_shows_as_many_decimals_as_its_step(step, format):
    assert controls.slider("x", 0, 0, 100, step).readout_format == format


def typed_into(control, text):
    explorer = Explorer("Typing", {"x": control})
    explorer.start(lambda x: f"It is {x}.").enter("x", text)
    return explorer


STEPS = [("1/128", 2**-7), ("1", 1), ("1,024", 1024), ("no limit", 1e99)]


@pytest.mark.parametrize(
    ("control", "text", "value"),
    [
        (lambda: controls.step_slider("C", STEPS, 1024), "1", 1),
        (lambda: controls.step_slider("C", STEPS, 1), "0.008", 2**-7),
        (lambda: controls.step_slider("C", STEPS, 1), "1000", 1024),
        (lambda: controls.step_slider("C", STEPS, 1), " no limit", 1e99),
        (lambda: controls.slider("Share", 0.5, 0, 1, 0.01, ".0%"), "5", 0.05),
        (lambda: controls.slider("Share", 0.5, 0, 1, 0.01, ".0%"), "7 %", 0.07),
        (lambda: controls.slider("b", 0, -3, 3, 0.5), "−1.4", -1.5),
        (lambda: controls.int_slider("n", 100, 100, 20_000, 100), "10,040", 10_000),
        (lambda: controls.log_slider("α", 1, 0.001, 1000, 6), "1e-3", 0.001),
        (lambda: controls.number("Cost", 1, -1e7, 1e7), "1000000", 1e6),
    ],
)
def test_a_typed_number_is_taken(control, text, value):
    explorer = typed_into(control(), text)
    assert explorer.controls["x"].value == value and explorer.banner.value == ""


@pytest.mark.parametrize("text", ["", "many", "2000", "-1", "1,5", "0,500", "1/0", "nan", "inf"])
@pytest.mark.parametrize(
    ("control", "wanted"),
    [
        (lambda: controls.step_slider("C", STEPS, 1), "one of 1/128; 1; 1,024; no limit"),
        (lambda: controls.log_slider("C", 1, 0.001, 1000), "a number from 0.001 to 1,000"),
        (lambda: controls.slider("C", 1, 0, 1, 0.01, ".0%"), "a number from 0% to 100%"),
        (lambda: controls.number("C", 1, 0, 1000), "a number from 0 to 1,000"),
    ],
)
def test_a_typed_number_that_cannot_be_taken_gets_a_message(control, wanted, text):
    explorer = typed_into(control(), text)
    assert explorer.controls["x"].value == 1 and f"“C” takes {wanted}" in explorer.banner.value
