"""The palette, which stays distinct under the common kinds of colour blindness."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib

BLUE, RED, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, INK, GREY, PALE = "#E69F00", "#56B4E9", "#333333", "#999999", "#E6E6E6"
PALETTE = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, INK, GREY)
NEGATIVE, POSITIVE = BLUE, RED  # the two classes, in every picture

# One folder up, where plt.style.use("coursekit.widgets.course") looks for it.
_STYLE_FILE = Path(__file__).parents[1] / "course.mplstyle"
_SETTINGS: Any = dict(matplotlib.rc_params_from_file(_STYLE_FILE, use_default_template=False))


def course_style() -> AbstractContextManager[None]:
    """Draw in the course's style without changing the user's own settings."""
    return matplotlib.rc_context(_SETTINGS)
