import numpy as np
import pytest
from explorer_checks import assert_sound

from coursekit.datasets import simulate_shape
from coursekit.preprocessing import Standardizer
from coursekit.svm import KernelSVM, svm_grid
from coursekit.widgets import Pointer
from coursekit.widgets import support_vector_machines as explorers

SQUARE, SIDES = [[0, 0], [0, 2], [2, 0], [2, 2]], ["a", "a", "b", "b"]


def drag(explorer, axes, start, end):
    for place, phase in [(start, "down"), (end, "move"), (end, "up")]:
        explorer.point(axes, Pointer(*place, phase))


def test_a_far_point_on_the_right_side_misleads_only_the_squared_loss():
    explorer = explorers.loss_explorer().set(place=13)
    assert "gets 0 of" not in explorer.reading
    assert "x = 0.00, and gets 0 of 12" in explorer.set(loss="hinge").reading


def test_drawing_a_line_and_moving_a_point_change_the_margins():
    explorer = explorers.margin_explorer(SQUARE, SIDES).set(reveal=True)
    left, right = explorer.figure.axes
    drag(explorer, left, (0.5, 0), (0.5, 2))
    assert "margin 1.00 wide. The widest is 2.00" in explorer.reading
    drag(explorer, right, (2, 0), (1, 0.5))
    assert "The widest is 1.00" in explorer.reading
    drag(explorer, right, (1, 0.5), (0, 1))
    assert "No line separates" in explorer.reading
    explorer.buttons["Put the points back"].click()
    assert "The widest is 2.00" in explorer.reading
    assert explorer.screen.full_draws == 1


def test_points_come_and_go_but_each_class_keeps_one():
    X = np.array(SQUARE, dtype=float)
    explorer = explorers.svm_explorer(X, SIDES).set(C=100)
    plane = explorer.figure.axes[0]
    drag(explorer, plane, (1.5, 1), (1, 1))
    assert "of 5 points" in explorer.reading and "margin is 1.00 wide" in explorer.reading
    for place in [(0, 0), (0, 2)]:
        explorer.point(plane, Pointer(*place, shift=True))
    assert "of 4 points" in explorer.reading
    assert X.tolist() == SQUARE


def test_the_smo_gap_closes_on_the_optimum():
    X, y = simulate_shape("moons", n=20)
    explorer = explorers.smo_explorer(X, y, C=1, gamma=1)
    reading = explorer.set(step=explorer.controls["step"].max).reading
    low, high = map(float, reading.split("between ")[1].rstrip(".").split(" and "))
    assert low - 0.005 <= KernelSVM(1, gamma=1, tol=1e-8).fit(X, y).history_[-1] <= high + 0.005
    assert high - low < 0.05


def test_a_click_picks_the_cell_and_reads_its_accuracy():
    X, y = simulate_shape("rings", n=60)
    Cs, gammas = [0.25, 1, 4], [2**-8, 1, 2**8]
    explorer = explorers.svm_grid_explorer(X, y, Cs, gammas)
    accuracy = svm_grid(X, y, Cs, gammas, folds=5, prepare=Standardizer()).accuracy
    for column, verdict in [(0, "Underfitting"), (2, "Overfitting")]:
        explorer.point(explorer.figure.axes[0], Pointer(column + 0.4, 1.6))
        assert (explorer.controls["C"].value, explorer.controls["gamma"].value) == (
            4,
            gammas[column],
        )
        assert (
            f"{accuracy[2, column]:.1%} right" in explorer.reading and verdict in explorer.reading
        )
    explorer.buttons["Go to the best"].click()
    assert "No cell does better" in explorer.reading
    assert explorer.screen.full_draws == 1

    explorer.buttons["Finer grid here"].click()
    assert [value for _, value in explorer.controls["gamma"].options] == [1 / 16, 1, 16]
    assert explorer.controls["gamma"].value == 1
    assert_sound(explorer)


def test_a_cell_that_a_larger_c_would_mend_is_called_underfitted():
    explorer = explorers.svm_grid_explorer().set(C=1 / 64, gamma=2)
    assert "Underfitting" in explorer.reading
    assert "No cell does better" in explorer.set(C=1).reading
    assert "Overfitting" in explorer.set(C=256).reading


def test_the_grid_names_the_classes_and_stars_every_best_cell():
    X, y = simulate_shape("rings", n=40, noise=0.05)
    labels = np.where(y == 1, "worth $5 or $10 a month", "idle")
    explorer = explorers.svm_grid_explorer(X, labels, [1, 4], [1e-6, 1])
    names = [text.get_text() for text in explorer.figure.legends[0].get_texts()]
    assert names[1:3] == ["idle", "worth \\$5 or \\$10 a\nmonth"]
    stars = explorer.figure.axes[0].lines[0].get_xydata()
    assert stars.round().tolist() == [[1, 0], [1, 1]]
    assert_sound(explorer)


def test_the_largest_grid_keeps_its_labels_apart():
    X, y = simulate_shape("blobs", n=20)
    assert_sound(explorers.svm_grid_explorer(X, y, [1], np.geomspace(1e-5, 0.03, 12)))


def test_data_that_cannot_be_drawn_is_named():
    with pytest.raises(ValueError, match="two columns to be drawn, but has 3"):
        explorers.svm_explorer(np.eye(3), [0, 1, 1])
    with pytest.raises(ValueError, match="both X and y"):
        explorers.svm_grid_explorer(SQUARE)
