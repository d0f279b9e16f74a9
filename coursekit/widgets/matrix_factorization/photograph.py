"""A photograph, one layer at a time."""

from typing import Any

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image

from coursekit.decomposition import truncated_svd
from coursekit.validation import Array, Data, as_matrix
from coursekit.widgets import Explorer, controls, interactive
from coursekit.widgets.engine.style import BLUE, RED
from coursekit.widgets.own_data import check_size


@interactive
def photograph_explorer(image: Data = None) -> Explorer:
    """A grey picture, or any other matrix, beside its best approximation of each rank."""
    if image is not None and np.ndim(image) == 3:
        raise ValueError("image has colours; make it grey first, as in np.mean(image, axis=2)")
    A = sample_photograph() if image is None else as_matrix(image, "image")
    check_size(A.size, 2_000_000, "pixels", "shrink it, as in image[::4, ::4]")
    if min(A.shape) < 2 or np.ptp(A) == 0:
        raise ValueError("image must have at least two rows and two columns, and not be blank")
    U, s, Vt = truncated_svd(A, min(A.shape))
    # Eckart–Young: the error is the sum of the squares of the singular values left out
    errors = np.append(np.cumsum(s[::-1] ** 2)[::-1][1:], 0) / np.sum(s**2)
    most = min(100, len(s))
    ranks, shown_errors = np.arange(1, most + 1), np.maximum(errors[:most], 1e-6)
    explorer = Explorer(
        "A photograph, one layer at a time",
        {
            "rank": controls.int_slider("Rank k", min(10, most), 1, most),
            "layer": controls.switch("Show layer k alone"),
        },
        height=3.2,
    )
    left, middle, right = explorer.figure.subplots(1, 3, width_ratios=[1, 1, 1.25])
    aspect: Any = "equal" if max(A.shape) <= 4 * min(A.shape) else "auto"  # as for a table
    left.imshow(A, cmap="gray", aspect=aspect, interpolation=None if aspect == "equal" else "none")
    picture = middle.imshow(A, interpolation="nearest", aspect=aspect)
    for axes, title in [(left, "The original"), (middle, "Rebuilt from layers")]:
        axes.set_title(title)
        axes.set_axis_off()
        explorer.photographs.append(axes)
    right.plot(ranks, shown_errors, color=BLUE)
    (dot,) = right.plot([], [], "o", color=RED)
    right.set(title="What is left out", xlabel="rank k", ylabel="share of the sum of squares")
    right.set_yscale("log")
    right.tick_params(axis="y", which="minor", labelleft=False)

    def update(rank: int, layer: bool) -> str:
        if layer:
            outer = np.outer(U[:, rank - 1], Vt[rank - 1])
            grey = 0.5 + outer / (2 * np.abs(outer).max())
        else:
            grey = (U[:, :rank] * s[:rank] @ Vt[:rank] - A.min()) / np.ptp(A)
        pixels = np.full((*A.shape, 4), 255, np.uint8)
        pixels[..., :3] = 255 * np.clip(grey, 0, 1)[..., None]
        picture.set_data(pixels)
        dot.set_data([rank], [shown_errors[rank - 1]])
        if layer:
            return (
                f"Layer {rank} is one column pattern times one row pattern, with the singular "
                f"value {s[rank - 1]:.3g}. It is magnified here; mid-grey is zero."
            )
        stored = rank * (sum(A.shape) + 1)
        return (
            f"Rank {rank} stores {stored:,} numbers, {stored / A.size:.0%} as many as the "
            f"original, and its squared error is {errors[rank - 1]:.1%} of the sum of squares."
        )

    explorer.on_pointer(
        right, lambda at: explorer.set(rank=round(at.x)), "Drag along the curve to set the rank."
    )
    return explorer.start(update, moving=[picture, dot])


def sample_photograph() -> Array:
    """matplotlib's portrait of Grace Hopper, 300 × 256, from 0 for black to 1 for white."""
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as photograph:
        return np.asarray(photograph.convert("L").reduce(2)) / 255
