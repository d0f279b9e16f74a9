"""The folder that a site is in. Only files that were published are ever removed from it."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from coursekit.site.offer import SiteError

RECORD = ".coursekit-site"  # what was published, and whether from a term
SWAP = ".coursekit-swap"
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class SiteFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: set[str] = set()
        self.is_of_a_term = False
        if path.exists() and not path.is_dir():
            raise SiteError(f"{path} is a file; publish to a folder")
        if (path / RECORD).is_file():
            try:
                record = json.loads((path / RECORD).read_bytes())
                self.files, self.is_of_a_term = set(map(str, record["files"])), record["term"]
            except (ValueError, KeyError, TypeError):
                raise SiteError(f"{path / RECORD} is damaged; publish to a new folder") from None
        elif names := [p.name for p in self.others() if p.name[0] != "." and p.name != "CNAME"]:
            raise SiteError(
                f"{path} is not a published site, and holds {names[0]}; "
                "publish to a new or empty folder"
            )
        self._require_only_ours(_tops(self.files))

    def others(self) -> list[Path]:
        """What its owner keeps beside the site, such as .git and CNAME."""
        ours = _tops(self.files) | {RECORD, SWAP} | LITTER
        return sorted(path for path in self.path.glob("*") if path.name not in ours)

    def replace(self, files: Mapping[str, bytes], is_of_a_term: bool) -> None:
        """The old site stays whole until the new one is, and comes back if a move fails."""
        self._require_only_ours(_tops({*files, *self.files}) - {".nojekyll"})
        # Inside it, since a rename cannot cross disks, and the folder itself may be a mount.
        swap = self.path / SWAP
        shutil.rmtree(swap, ignore_errors=True)
        (swap / "old").mkdir(parents=True)
        try:
            for name, data in files.items():
                (swap / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                (swap / "new" / name).write_bytes(data)
            self._swap(swap, set(files), is_of_a_term)
        finally:
            shutil.rmtree(swap)

    def _swap(self, swap: Path, files: set[str], is_of_a_term: bool) -> None:
        moves = []
        for name in sorted(_tops(files | self.files)):
            moves += [
                (self.path / name, swap / "old" / name),
                (swap / "new" / name, self.path / name),
            ]
        moves = [(source, target) for source, target in moves if source.exists()]
        # If the power fails among the moves, the next run must know the files of both sites.
        self._record(files | self.files, is_of_a_term or self.is_of_a_term)
        done = []
        try:
            for source, target in moves:
                source.rename(target)
                done.append((source, target))
        except BaseException:
            for source, target in reversed(done):
                target.rename(source)
            self._record(self.files, self.is_of_a_term)
            raise
        self._record(files, is_of_a_term)
        self.files, self.is_of_a_term = files, is_of_a_term

    def _record(self, files: set[str], is_of_a_term: bool) -> None:
        draft = self.path / SWAP / RECORD
        draft.write_text(json.dumps({"term": is_of_a_term, "files": sorted(files)}, indent=0))
        draft.replace(self.path / RECORD)

    def _require_only_ours(self, names: set[str]) -> None:
        for top in (path for path in self.path.glob("*") if path.name in names):
            for path in [top, *top.rglob("*")]:
                is_ours = path.relative_to(self.path).as_posix() in self.files
                if not (is_ours or path.is_dir() or path.name in LITTER):
                    raise SiteError(
                        f"{path} was not written by publish, which would remove it; move it away"
                    )


def _tops(files: set[str]) -> set[str]:
    """A record that was edited must not lead out of the folder."""
    return {name.partition("/")[0] for name in files} - {"", ".", ".."}
