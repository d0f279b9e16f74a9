"""Generated files are most of the history, so making one again must not change it for nothing."""

import io
import json
import lzma
from base64 import b64encode

import nbformat
import numpy as np
import pytest
import refresh_lessons
from PIL import Image, PngImagePlugin

from autograder.assignment import Assignment
from autograder.release import release
from autograder.source import load_source

SOURCE = """# %% [markdown]
# # Scaling
# ## q1. Scale
# %%
def scale(x):
    # BEGIN SOLUTION
    return x * FACTOR, float(x[0] * FACTOR)
    # END SOLUTION
# %% tags=["grader"]
import numpy as np
from autograder import Function, case
q1 = Function(scale, points=POINTS, atol=0, visible=[case(np.array([1.0, 7.0]))],
              draw=lambda rng: case(rng.normal(size=3)))
"""


def released(folder, factor, points=2):
    source = folder / "scaling.py"
    source.write_text(SOURCE.replace("FACTOR", repr(factor)).replace("POINTS", str(points)))
    return release(load_source(source), folder / "out").with_suffix(".checks")


def test_a_checks_file_changes_only_with_its_meaning(tmp_path):
    first = released(tmp_path, 0.3).read_bytes()
    assert released(tmp_path, 0.1 + 0.2).read_bytes() == first
    second = released(tmp_path, 0.3000001).read_bytes()
    assert released(tmp_path, 1e-20).read_bytes() != released(tmp_path, 2e-20).read_bytes()
    assert len({first, second, released(tmp_path, 0.3000001, points=3).read_bytes()}) == 3


def test_a_field_at_its_default_does_not_rewrite_a_checks_file(tmp_path):
    path = released(tmp_path, 0.3)
    record = json.loads(lzma.decompress(path.read_bytes()))
    del record["edition"]
    path.write_bytes(older := lzma.compress(json.dumps(record).encode()))
    assert released(tmp_path, 0.3).read_bytes() == older


@pytest.mark.parametrize("damaged", [b"", b"cut short", lzma.compress(b'{"format": 2}')])
def test_a_damaged_checks_file_is_replaced(tmp_path, damaged):
    released(tmp_path, 0.3).write_bytes(damaged)
    assert Assignment.load(released(tmp_path, 0.3)).name == "scaling"


def lesson_with(shade, software):
    pixels, file, note = np.full((9, 9), 200, np.uint8), io.BytesIO(), PngImagePlugin.PngInfo()
    pixels[4, 4] = shade
    note.add_text("Software", software)
    Image.fromarray(pixels).save(file, "png", pnginfo=note)
    data = {"image/png": b64encode(file.getvalue()).decode()}
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("display_data", data)], id="a")
    return nbformat.v4.new_notebook(cells=[cell])


@pytest.mark.parametrize(("shade", "is_kept"), [(100, True), (102, True), (120, False)])
def test_a_lesson_keeps_a_picture_unless_it_looks_different(shade, is_kept):
    saved, fresh = lesson_with(100, "3.10"), lesson_with(shade, "3.11")
    refresh_lessons.keep_unchanged_pictures(fresh, saved)
    assert (fresh == saved) == is_kept
