"""A whole table in one picture."""

import functools

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from coursekit.datasets import load_hypothyroid
from coursekit.preprocessing.levels import count_levels, level_positions, most_common
from coursekit.preprocessing.tables import read_table
from coursekit.profiling import bitmap
from coursekit.validation import Array, Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import BLUE, RED
from coursekit.widgets.plots import Bars, literal, literal_label

MAX_COLUMNS, MAX_STRIPES = 40, 300
MARKS = ["missing", "zero", "the commonest value"]
ORDERS = ["as in the file", "by the chosen column", "by pattern"]


@interactive
def bitmap_explorer(table: Data = None) -> Explorer:
    """A table of up to 40 columns on its side, with a mark on each cell of a chosen kind."""
    if table is None:
        table = load_hypothyroid()[
            ["diagnosis", "age", "sex", "pregnant", "TSH", "T3", "TT4", "T4U", "FTI", "TBG"]
        ]
    table = read_table(table, name="table")
    n, d = table.shape
    if d > MAX_COLUMNS:
        raise ValueError(f"The picture holds {MAX_COLUMNS} columns, not {d}; choose some of them")
    names = [str(name) for name in table]
    wrapped = [literal(name, 30, 2) for name in names]
    stripe = 0.32 if any("\n" in name for name in wrapped) else 0.17  # inches
    counts = [count_levels(table[name]) for name in table]
    ranks = np.column_stack([level_positions(table[c], list(k)) for c, k in zip(table, counts)])
    commonest = [list(levels).index(most_common(levels)) for levels in counts]
    cells = dict(zip(MARKS, map(np.asarray, [bitmap(table), bitmap(table, 0), ranks == commonest])))
    edges = np.linspace(0, n, min(n, MAX_STRIPES) + 1).round().astype(int)

    explorer = Explorer(
        "The table as a bitmap",
        {
            "mark": controls.choice("Mark cells that are", MARKS),
            "order": controls.choice("Order the records", ORDERS),
            "column": controls.step_slider(
                "Column",
                zip(map(literal_label, names), range(d)),
                int(cells["missing"].sum(axis=0).argmax()),
            ),
        },
        height=max(3.4, 1 + stripe * d),
    )
    explorer.controls["column"].disabled = d == 1
    left, right = explorer.figure.subplots(1, 2, sharey=True, width_ratios=[5, 1])
    ink = LinearSegmentedColormap.from_list("marks", ["#F6F6F6", BLUE])
    stripes = left.pcolormesh(
        edges, np.arange(d + 1) - 0.5, np.zeros((d, len(edges) - 1)), cmap=ink, vmin=0, vmax=1
    )
    left.hlines(np.arange(d - 1) + 0.5, 0, n, color="white", linewidth=2)
    frame = left.add_patch(
        Rectangle((0, 0), n, 1, fill=False, edgecolor=RED, linewidth=2, zorder=3)
    )
    left.set(
        ylim=(d - 0.5, -0.5), xlabel="Record (stronger: more of its neighbours are marked too)"
    )
    left.set_yticks(range(d), wrapped)
    left.set_title("A stripe per column")
    shares = Bars(right, np.arange(d), horizontal=True, color=BLUE)
    right.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Marked", title="In all")
    right.xaxis.set_major_formatter(PercentFormatter(1))

    @functools.lru_cache(maxsize=128)
    def shades(mark: str, order: str, column: int) -> Array:
        rows = np.arange(n)
        if order == "by the chosen column":
            rows = np.argsort(ranks[:, column], kind="stable")
        elif order == "by pattern":
            rows = np.lexsort(cells[mark].T[np.argsort(cells[mark].sum(axis=0), kind="stable")])
        return np.add.reduceat(cells[mark][rows].astype(float), edges[:-1]).T / np.diff(edges)

    def update(mark: str, order: str, column: int) -> str:
        stripes.set_array(shades(mark, order, column if order == "by the chosen column" else 0))
        shares.set(cells[mark].mean(axis=0))
        frame.set_y(column - 0.5)
        return _reading(cells[mark], names, column, mark)

    def choose(pointer: Pointer) -> None:
        explorer.set(column=int(np.clip(round(pointer.y), 0, d - 1)))

    explorer.on_pointer(left, choose, "Click a stripe to choose its column.")
    return explorer.start(update, moving=[stripes, frame, shares.artist])


def _reading(marked: Array, names: list[str], column: int, mark: str) -> str:
    own = marked[:, column]
    reading = f"{names[column]} is {mark} in {own.sum():,} of {len(own):,} records."
    if own.all() or not own.any():
        return reading
    inside, outside = marked[own].mean(axis=0), marked[~own].mean(axis=0)
    gap = np.where(np.arange(len(names)) == column, 0, np.abs(inside - outside))
    other = int(gap.argmax())
    if gap[other] < 0.1:
        return f"{reading} No other column's marks follow these closely."
    return (
        f"{reading} {names[other]} is {mark} in {inside[other]:.1%} of those, "
        f"and in {outside[other]:.1%} of the others."
    )
