"""Read the full KDD Cup 1998 data from files that the user has downloaded."""

from pathlib import Path

import pandas as pd


def read_kdd98(folder: str | Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The learning table and the validation table, both with `TARGET_B` and `TARGET_D`.

    The folder holds cup98lrn, cup98val and valtargt, each as .zip or .txt, in any letter case.
    Blanks, single spaces and "." become NaN. `ZIP` is text, without its trailing "-".
    """
    learning, validation, targets = (
        _read(Path(folder), stem) for stem in ("cup98lrn", "cup98val", "valtargt")
    )
    if unlabelled := int((~validation["CONTROLN"].isin(targets["CONTROLN"])).sum()):
        raise ValueError(f"valtargt has no target for {unlabelled} of the rows of cup98val")
    # The targets are in another order than the rows.
    return learning, validation.merge(targets, on="CONTROLN", how="left", validate="one_to_one")


def _read(folder: Path, stem: str) -> pd.DataFrame:
    paths = [
        p for p in sorted(folder.iterdir()) if p.name.lower() in (f"{stem}.txt", f"{stem}.zip")
    ]
    if not paths:
        raise FileNotFoundError(f"{folder} has neither {stem}.zip nor {stem}.txt")
    table = pd.read_csv(
        paths[0],
        na_values=["", " ", "."],
        keep_default_na=False,  # "NA" is a code here
        dtype={"ZIP": str},
        low_memory=False,
    )
    if "CONTROLN" not in table:
        raise ValueError(f"{paths[0]} has no CONTROLN column; it must be the original CSV file")
    if "ZIP" in table:
        table["ZIP"] = table["ZIP"].str.rstrip("- ")
    return table
