"""Two small invented decision processes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coursekit.validation import Array, check_between

MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
EXITS = {"g": 1.0, "G": 10.0, "X": -10.0}
LAYOUT = (
    "....#.G",
    ".#.....",
    "S......",
    ".#.XX..",
    "g......",
)


@dataclass(frozen=True)
class World:
    """P[s, a, s′] and R[s, a], with a name for each state and action."""

    P: Array
    R: Array
    states: tuple[str, ...]
    actions: tuple[str, ...]
    start: int


@dataclass(frozen=True)
class GridWorld(World):
    """State s is the square `cells[s]`, a (row, column). The last state, "end", has no square."""

    layout: tuple[str, ...]
    cells: Array


def mailing_problem() -> World:
    """A charity may rest, ask or thank a donor each quarter. Asking pays now, and wears them out.

    A letter costs 1 and a gift is 20. Only an appeal brings gifts.
    """
    rest = [[0.7, 0.3, 0, 0], [0.05, 0.85, 0.1, 0], [0, 0.6, 0.35, 0.05], [0, 0.05, 0, 0.95]]
    ask = [[0.6, 0.3, 0.1, 0], [0.05, 0.25, 0.6, 0.1], [0, 0, 0.6, 0.4], [0, 0, 0, 1]]
    thank = [[0.95, 0.05, 0, 0], [0.6, 0.4, 0, 0], [0, 0.4, 0.5, 0.1], [0, 0.05, 0, 0.95]]
    chance_of_gift = np.array([0.5, 0.25, 0.1, 0.0])
    R = np.column_stack([np.zeros(4), 20 * chance_of_gift - 1, -np.ones(4)])
    P = np.array([rest, ask, thank]).swapaxes(0, 1)
    return World(P, R, ("keen", "warm", "tired", "lapsed"), ("rest", "ask", "thank"), start=0)


def grid_world(layout: Sequence[str] = LAYOUT, *, slip: float = 0.2) -> GridWorld:
    """A walk on squares: S is the start, # a wall and . a free square.

    With probability `slip` a move goes sideways, to either side alike. A move into a wall or off
    the edge goes nowhere. Any action on an exit pays (g 1, G 10, X −10) and ends the walk.
    """
    slip = check_between(slip, "slip", 0, 1)
    _check_layout(layout)
    cells = [(i, j) for i, row in enumerate(layout) for j, mark in enumerate(row) if mark != "#"]
    state_of, end = {cell: s for s, cell in enumerate(cells)}, len(cells)
    P, R = np.zeros((end + 1, 4, end + 1)), np.zeros((end + 1, 4))
    P[end, :, end] = 1
    for (i, j), s in state_of.items():
        if layout[i][j] in EXITS:
            P[s, :, end], R[s] = 1, EXITS[layout[i][j]]
            continue
        for a, (down, right) in enumerate(MOVES.values()):
            target = state_of.get((i + down, j + right), s)
            P[s, [a, (a + 1) % 4, (a - 1) % 4], target] += 1 - slip, slip / 2, slip / 2
    names = (*(f"row {i}, column {j}" for i, j in cells), "end")
    start = [layout[i][j] for i, j in cells].index("S")
    return GridWorld(P, R, names, tuple(MOVES), start, tuple(layout), np.array(cells))


def _check_layout(layout: Sequence[str]) -> None:
    if isinstance(layout, str) or len({len(row) for row in layout}) != 1:
        raise ValueError('layout must be a list of rows of one length, such as ["S.G", ".#X"]')
    marks = "".join(layout)
    if unknown := set(marks) - {*"S.#", *EXITS}:
        raise ValueError(f"layout has the mark {min(unknown)!r}; use only S . # g G X")
    if marks.count("S") != 1:
        raise ValueError(f"layout must have one start, S, but has {marks.count('S')}")
