"""Simulated two-class data in the plane, for pictures of decision boundaries."""

import numpy as np

from coursekit.validation import Array, Seed, check_choice, check_count, check_positive

SHAPES = ("blobs", "moons", "rings", "xor", "spirals")


def simulate_shape(
    shape: str = "moons", *, n: int = 200, noise: float = 0.25, seed: Seed = 0
) -> tuple[Array, Array]:
    """n points, mostly within [−2, 2]², and labels 0 and 1. `noise` is a standard deviation."""
    check_choice(shape, "shape", SHAPES)
    n, noise = check_count(n, "n", 2), check_positive(noise, "noise", zero=True)
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    side, t = 2 * y - 1, rng.random(n)
    z = {  # each point as a complex number
        "blobs": side * (0.7 + 0.5j) + 0.7 * np.sqrt(rng.random(n)) * np.exp(2j * np.pi * t),
        "moons": side * (0.6 + 0.3j - 1.2 * np.exp(1j * np.pi * t)),
        "rings": (1.5 - y) * np.exp(2j * np.pi * t),
        "xor": np.sign(t - 0.5) * (0.9 + 0.9j * side),
        "spirals": side * (0.3 + 1.6 * t) * np.exp(2.5j * np.pi * t),
    }[shape]
    return np.column_stack([z.real, z.imag]) + rng.normal(0, noise, (n, 2)), y
