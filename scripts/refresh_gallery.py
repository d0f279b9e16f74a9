"""Draw the README's pictures again, from the explorers as they open."""

from pathlib import Path

from pictures import look_alike

from coursekit.widgets import catalog

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PICTURES = {
    "threshold": "threshold_explorer",
    "grid": "svm_grid_explorer",
    "costs": "cost_matrix_explorer",
    "network": "link_suggestion_explorer",
    "values": "value_iteration_explorer",
}

IMAGES.mkdir(exist_ok=True)
for picture, explorer in PICTURES.items():
    path = IMAGES / f"{picture}.png"
    saved = path.read_bytes() if path.exists() else None
    catalog()[explorer]().save(path)
    if saved and look_alike(saved, path.read_bytes()):
        path.write_bytes(saved)
