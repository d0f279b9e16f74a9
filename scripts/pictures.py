"""Whether a picture has really changed, so that git need not store it again."""

from io import BytesIO

import numpy as np
from PIL import Image

SHADES = 3  # of 255: how much the smoothing of an edge differs between processors


def look_alike(a: bytes, b: bytes) -> bool:
    """Two image files, whatever their compression and the version that each records."""
    first, second = (np.asarray(Image.open(BytesIO(x)).convert("RGBA"), int) for x in (a, b))
    return first.shape == second.shape and bool(np.abs(first - second).max() <= SHADES)
