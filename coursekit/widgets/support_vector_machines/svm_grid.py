"""The C/γ grid: a map of cross-validated accuracy, beside the model of the chosen cell."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from coursekit.datasets import load_breast_cancer_diagnostic, simulate_shape
from coursekit.preprocessing import Standardizer
from coursekit.svm import KernelSVM, SVMGrid, svm_grid
from coursekit.svm.grid import COARSE_CS, COARSE_GAMMAS
from coursekit.validation import (
    Array,
    Data,
    as_matrix,
    as_vector,
    check_choice,
    same_length,
)
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import INK, POSITIVE
from coursekit.widgets.own_data import STANDARDISED, Labels, Plane, given, noted, sample
from coursekit.widgets.plots import legend_below, literal
from coursekit.widgets.support_vector_machines.drawing import Scene, frame, window

PLANE_CS, PLANE_GAMMAS = 2.0 ** np.arange(-6, 9, 2), 2.0 ** np.arange(-7, 8, 2)
EXAMPLES = {
    "moons": "Moons (simulated)",
    "spirals": "Spirals (simulated)",
    "biopsies": "Biopsies, 30 features",
}
MAPS = {
    "accuracy": "Held-out accuracy",
    "training_accuracy": "Training accuracy",
    "support_share": "Support vectors",
}
MOST_VALUES = 12  # of C or of γ; more would leave no room for the numbers
MOST_DIGITS = 56  # that fit side by side under the map
TOP_SCORE = 3
MOST_ROWS = 600  # the grid trains hundreds of models


@interactive
def svm_grid_explorer(
    X: Data = None,
    y: Data = None,
    Cs: Data = None,
    gammas: Data = None,
    example: str | None = None,
    *,
    positive: Any = None,
) -> Explorer:
    """Pick a cell of the C/γ grid and see its model. X may have any number of numeric columns.

    Accuracy is the mean over five stratified folds, each standardised by its own training rows.
    The model shown is trained on all the rows. Without X, `example` picks the first data set.
    """
    own = None
    if given({"X": X, "y": y}, Cs=Cs, gammas=gammas, positive=positive):
        if example is not None:
            raise ValueError("example chooses bundled data; leave it out when you give X and y")
        own = Study.of(X, y, Cs, gammas, positive)
    check_choice(example := example or "moons", "example", EXAMPLES)
    sets = [("Your data", example)] if own else [(text, name) for name, text in EXAMPLES.items()]
    study = whole = own or _example(example)
    shown: tuple[Study, str] | None = None
    sliders = {
        "C": controls.step_slider("C", _options(study.grid.Cs), study.grid.best["C"]),
        "gamma": controls.step_slider("γ", _options(study.grid.gammas), study.grid.best["gamma"]),
    }
    menus = {
        "data": controls.choice("Data", sets, example),
        "measure": controls.choice("Map", [(text, name) for name, text in MAPS.items()]),
    }
    menus["data"].disabled = own is not None
    for slider in sliders.values():
        slider.disabled = len(slider.options) == 1
    notes = [own.sampled, STANDARDISED] if own else []
    explorer = Explorer(noted("Choosing C and γ", *notes), sliders | menus, height=4.2)
    left, right = explorer.figure.subplots(1, 2)
    heat_map, scene = HeatMap(left), Scene(right, study.classes, size=4.2)

    def go_to(new: Study, C: float, gamma: float) -> None:
        nonlocal study
        study, (row, column) = new, _cell(new.grid, C, gamma)
        sliders["C"].options, sliders["C"].index = _options(new.grid.Cs), row
        sliders["gamma"].options, sliders["gamma"].index = _options(new.grid.gammas), column

    def here() -> dict[str, float]:
        return {name: slider.value for name, slider in sliders.items()}

    def pick(pointer: Pointer) -> None:
        for slider, place in zip(sliders.values(), (pointer.y, pointer.x)):
            slider.index = int(np.clip(round(place), 0, len(slider.options) - 1))

    @functools.lru_cache(maxsize=256)
    def picture(study: Study, C: float, gamma: float) -> tuple[Array, Array, Array]:
        svm = KernelSVM(C, kernel="rbf", gamma=gamma).fit(study.Z, study.y)
        if study.Z.shape[1] == 2:
            return study.Z, svm.decision_function(scene.mesh), svm.support_
        scores = svm.decision_function(study.Z).clip(-TOP_SCORE, TOP_SCORE)
        return np.column_stack([study.spread, scores]), scene.mesh[:, 1], svm.support_

    def update(C: float, gamma: float, data: str, measure: str) -> str:
        nonlocal shown, whole
        if not own and _example(data) is not whole:
            whole = _example(data)
            go_to(whole, **whole.grid.best)
            C, gamma = here().values()
        if shown != (study, measure):
            shown = study, measure
            heat_map.show(study.grid, measure)
            _label_model_panel(right, study, own is not None)
            for text, name in zip(class_texts, study.classes):
                text.set_text(literal(name, 20))
        explorer.buttons["Coarse grid"].disabled = study is whole
        row, column = _cell(study.grid, C, gamma)
        heat_map.frame.set_xy((column - 0.5, row - 0.5))
        places, scores, support = picture(study, C, gamma)
        scene.show(places, study.y, scores, support)
        held_out = study.grid.fold_accuracy[:, row, column]
        return (
            f"C = {_short(C)}, γ = {_short(gamma)}: {held_out.mean():.1%} right on held-out rows "
            f"(folds {held_out.min():.0%} to {held_out.max():.0%}) and "
            f"{study.grid.training_accuracy[row, column]:.1%} on training rows, with "
            f"{len(support)} support vectors among {len(study.y)}. {_verdict(study, row, column)}"
        )

    explorer.on_pointer(left, pick, "Click a cell, or drag across the map.")
    explorer.on_click("Go to the best", lambda: go_to(study, **study.grid.best))
    explorer.on_click("Finer grid here", lambda: go_to(whole.zoomed(**here()), **here()))
    explorer.on_click("Coarse grid", lambda: go_to(whole, **here()))
    legend_below(explorer.figure, columns=6)
    class_texts = explorer.figure.legends[0].get_texts()[1:3]
    return explorer.start(update, moving=[heat_map.frame, *scene.artists])


@dataclass(frozen=True, eq=False)
class Study:
    """A table, and the grid of results for it."""

    X: Array
    y: Array  # −1 and +1
    names: list[str]
    classes: tuple[str, str]  # what the legend calls −1 and +1
    grid: SVMGrid
    sampled: str

    @classmethod
    def of(
        cls, X: Data, y: Data, Cs: Data = None, gammas: Data = None, positive: Any = None
    ) -> "Study":
        table, labels = as_matrix(X), Labels.to_train(y, positive)
        rows, sampled = sample(same_length(X=table, y=labels.is_positive), MOST_ROWS, labels)
        table, signs = table[rows], labels.signs[rows]
        usual = (PLANE_CS, PLANE_GAMMAS) if table.shape[1] <= 2 else (COARSE_CS, COARSE_GAMMAS)
        Cs = np.unique(as_vector(usual[0] if Cs is None else Cs, "Cs"))
        gammas = np.unique(as_vector(usual[1] if gammas is None else gammas, "gammas"))
        if max(len(Cs), len(gammas)) > MOST_VALUES:
            raise ValueError(f"The map has room for {MOST_VALUES} values each of C and gamma")
        names = [str(name) for name in getattr(X, "columns", ["x₁", "x₂"])]
        grid = svm_grid(table, signs, Cs, gammas, folds=5, prepare=Standardizer())
        return cls(table, signs, names, labels.names, grid, sampled)

    def zoomed(self, C: float, gamma: float) -> "Study":
        """As many cells, over half of each range."""
        Cs, gammas = _half_range(self.grid.Cs, C), _half_range(self.grid.gammas, gamma)
        return replace(
            self, grid=svm_grid(self.X, self.y, Cs, gammas, folds=5, prepare=Standardizer())
        )

    @functools.cached_property
    def Z(self) -> Array:
        return Standardizer().fit_transform(self.X)

    @functools.cached_property
    def spread(self) -> Array:
        """Each row's place along the direction in which the table varies most."""
        direction = np.linalg.svd(self.Z, full_matrices=False)[2][0]
        places = self.Z @ direction
        return places if places @ self.y >= 0 else -places


@functools.cache
def _example(name: str) -> Study:
    if name in ("moons", "spirals"):
        X, y = simulate_shape(name, n=150, noise={"moons": 0.35, "spirals": 0.15}[name])
        return Study.of(X, 2 * y - 1)
    table = load_breast_cancer_diagnostic()
    y = table.pop("diagnosis")
    return Study.of(table, y)


class HeatMap:
    """A number in each cell of the grid, a star on each of the best, and a frame that moves."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self._drawn: list[Any] = []
        outline = [withStroke(linewidth=5.5, foreground="white")]
        self.frame = Rectangle((0, 0), 1, 1, fill=False, ec=POSITIVE, lw=2.8, zorder=10)
        self.frame.set(path_effects=outline, clip_on=False, in_layout=False)
        axes.add_artist(self.frame)
        (self._star,) = axes.plot([], [], "*", mfc="white", mec=INK, mew=0.6, zorder=4)
        self._star.set_label("best held-out")
        axes.set(xlabel="γ  (narrower bumps →)", ylabel="C  (weaker penalty →)")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    def show(self, grid: SVMGrid, measure: str) -> None:
        for artist in self._drawn:
            artist.remove()
        values = getattr(grid, measure)
        rows, columns = values.shape
        # Good cells differ by little, so most of the colours go to the top of the range.
        power = 1 if measure == "support_share" else 3
        shade = PowerNorm(power, min(values.min(), values.max() - 0.02), values.max())
        edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
        self._drawn = [self.axes.pcolormesh(*edges, values, norm=shade, ec="white", lw=0.6)]
        style: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}
        for (row, column), value in np.ndenumerate(values):
            text = self.axes.text(
                column, row, f"{100 * value:.1f}".replace("100.0", "100"), **style
            )
            text.set(color="black" if shade(value) > 0.5 else "white", size=min(8.5, 72 / columns))
            self._drawn.append(text)
        best_rows, best_columns = np.nonzero(grid.accuracy >= grid.accuracy.max() - 1e-12)
        self._star.set_data(best_columns, best_rows + 0.29)
        self._star.set_markersize(min(9, 56 / rows))
        self.axes.set(xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]], title=f"{MAPS[measure]}, %")
        ticks = [_short(gamma) for gamma in grid.gammas]
        if columns * max(map(len, ticks)) > MOST_DIGITS:
            self.axes.set_xticks(range(columns), ticks, size=8, rotation=90)
        else:
            self.axes.set_xticks(range(columns), ticks, size=min(8.5, 62 / columns), rotation=0)
        self.axes.set_yticks(range(rows), map(_short, grid.Cs))


def _label_model_panel(axes: Axes, study: Study, own: bool) -> None:
    if study.Z.shape[1] == 2:
        axes.set(**window(study.Z), title="The model of that cell")
        if own:
            plane = Plane(study.X, study.names, np.arange(len(study.X))).standardised()
            frame(axes, plane, plane.X, 1)
        else:
            axes.set(xlabel="x₁, standardised", ylabel="x₂, standardised")
        return
    pad = 0.05 * np.ptp(study.spread) or 1.0
    axes.set(
        xlim=(study.spread.min() - pad, study.spread.max() + pad),
        ylim=(-TOP_SCORE - 0.2, TOP_SCORE + 0.2),
        xlabel="place along the direction of greatest spread",
        ylabel=f"score f(x), cut off at ±{TOP_SCORE}",
        title="That cell's score for each row",
    )


def _verdict(study: Study, row: int, column: int) -> str:
    grid = study.grid
    best = grid.accuracy.max()
    behind = best - grid.accuracy[row, column]
    if behind < 1e-12:
        return "No cell does better." + " It is on the edge: widen the grid." * grid.best_is_on_edge
    # The standard error of an accuracy measured on n rows
    if behind <= np.sqrt(best * (1 - best) / len(study.y)):
        return f"That is within noise of the best, {best:.1%}."
    if grid.training_accuracy[row, column] < best:
        return f"Underfitting: even on its training rows it is below the best cell's {best:.1%}."
    return f"Overfitting: it fits its training rows, but the best cell gets {best:.1%} on others."


def _cell(grid: SVMGrid, C: float, gamma: float) -> tuple[int, int]:
    return _nearest(grid.Cs, C), _nearest(grid.gammas, gamma)


def _nearest(values: Array, value: float) -> int:
    return int(np.abs(np.log(values / value)).argmin())


def _half_range(values: Array, centre: float) -> Array:
    """As many values at half the spacing, around `centre` but inside the old range."""
    count = len(values)
    finer = 2 ** np.interp(np.arange(2 * count - 1) / 2, np.arange(count), np.log2(values))
    first = np.clip(_nearest(finer, centre) - count // 2, 0, count - 1)
    return finer[first : first + count]


def _options(values: Array) -> list[tuple[str, float]]:
    return [(_short(value), value) for value in values.tolist()]


def _short(value: float) -> str:
    """1/64 for a small power of two, and otherwise about three digits."""
    if value < 1 and np.log2(value) % 1 == 0:
        return f"1/{1 / value:.0f}"
    return f"{value:.0f}" if 100 <= value < 1e5 else f"{value:.3g}"
