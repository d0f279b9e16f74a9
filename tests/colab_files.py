"""Notebooks as Colab saves them, after those in public repositories."""

import json

BADGE = (
    '<a href="https://colab.research.google.com/github/a/b/blob/main/c.ipynb" target="_parent">'
    '<img src="https://colab.research.google.com/assets/colab-badge.svg" alt="Open In Colab"/></a>'
)
DATAFRAME = {
    "output_type": "execute_result",
    "execution_count": 1,
    "metadata": {},
    "data": {
        "text/plain": ["   mean\n", "0   9.5"],
        "text/html": [
            '<div id="df-1" class="colab-df-container"><style scoped>td {color: red}</style>\n',
            '<table border="1" class="dataframe"><tr><th>mean</th><td>9.5</td></tr></table>\n',
            '<button class="colab-df-convert" onclick="convertToInteractive(\'df-1\')">\n',
            '<svg viewBox="0 0 24 24"><path d="M120"/></svg></button>\n',
            "<script>const buttonEl = google.colab.kernel.accessAllowed;</script></div>",
        ],
        "application/vnd.google.colaboratory.intrinsic+json": {"type": "dataframe"},
    },
}


def as_colab_saves(notebook):
    """Format 4.0, ids in the cells' metadata, and none of the notebook's own metadata."""
    cells = []
    for number, cell in enumerate(notebook["cells"]):
        saved = {
            "cell_type": cell["cell_type"],
            "source": "".join(cell["source"]).splitlines(True),
            "metadata": {"id": f"A-yrtvgJr{number:03}"},
        }
        if cell["cell_type"] == "code":
            saved |= {"execution_count": None, "outputs": cell.get("outputs", [])}
        if saved.get("outputs"):
            saved["metadata"]["colab"] = {"base_uri": "https://localhost:8080/", "height": 35}
            saved["metadata"]["outputId"] = f"2c8095d6-e3b7-4da4-dad8-769fc4a60{number:03}"
        cells.append(saved)
    metadata = {
        "colab": {"provenance": [{"file_id": "1du1k1YvKLe", "timestamp": 1798000000000}]},
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
        "language_info": {"name": "python"},
    }
    record = {"nbformat": 4, "nbformat_minor": 0, "metadata": metadata, "cells": cells}
    return json.dumps(record, indent=2).encode()
