"""Bring a copy up to date. Only a file that is as it was given is ever replaced.

There is no lock. What is written follows from the files alone, so two starts write the same, and
one that is cut short is finished by the next.
"""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder import GraderError
from autograder.storage import digest
from autograder.versions import version, versions
from coursekit import __version__
from coursekit.copies.files import bytes_digest, content_digest, course_files, read, write
from coursekit.copies.handouts import asks_otherwise, began_as, can_replace, lacks_checks, term_of
from coursekit.copies.news import NOTES, News
from coursekit.copies.record import RECORD, Record, released_digests
from coursekit.course import MATERIAL


def update_copy(folder: Path, material: Path = MATERIAL) -> News:
    """Copy what the folder lacks, update what is untouched, and put the rest beside the work."""
    folder.mkdir(parents=True, exist_ok=True)
    return _Update(folder, material).run()


class _Update:
    def __init__(self, folder: Path, material: Path) -> None:
        self.folder, self.material = folder, material
        self.files = {name: (material / name).read_bytes() for name in course_files(material)}
        self.contents = {name: content_digest(name, data) for name, data in self.files.items()}
        self.stamps = {n: f"{self.contents[n]}:{bytes_digest(d)}" for n, d in self.files.items()}
        self.record, self.released = Record.load(folder), released_digests()
        self.news = News(folder, len(self.files))

    def run(self) -> News:
        record, install = self.record, digest(self.stamps)
        from_term = not any(self.material.glob("exercises/sources/*.py"))
        self.news.is_downgrade = record.is_after(__version__, from_term, install)
        for name in self.files:
            stem, suffix = os.path.splitext(name)
            if suffix == ".ipynb" and f"{stem}.checks" in self.files:
                self._bring_assignment(name, f"{stem}.checks")
            elif not (suffix == ".checks" and f"{stem}.ipynb" in self.files):
                self._bring(name)
        if not self.news.is_downgrade:
            record.version, record.from_term = __version__, from_term
            record.installs = [*(old for old in record.installs if old != install), install]
        with self._naming_failure(RECORD):
            record.save(self.folder)
        with self._naming_failure(NOTES):
            self.news.note()
        return self.news

    def _bring_assignment(self, notebook: str, checks: str) -> None:
        here = [read(path) for path in versions(self.folder / notebook)]
        if not term_of(self.files[notebook]) and any(map(term_of, here)):
            # A sample that was called newer would be handed in for the instructor's.
            if self._is_news(notebook) and not self.news.is_downgrade:
                self.news.kept[notebook] = f"Kept {notebook}: it is your term's, not the sample."
                self.record.latest[notebook] = self.stamps[notebook]
            return
        if self.news.is_downgrade and here[0] is not None:
            return
        # With checks from elsewhere it is an instructor's hand-out, though it reads the same.
        theirs = self.folder / checks
        is_foreign = os.path.lexists(theirs) and not self._is_given(checks, read(theirs))
        # The notebook goes first, so that an untouched one no longer holds its old checks back.
        self._bring(notebook, keep_first=is_foreign)
        self._bring(checks, handout=self.files[notebook])

    def _bring(self, name: str, keep_first: bool = False, handout: bytes = b"") -> None:
        """A version goes beside a file once, or again if it is the checks that `handout` lacks."""
        with self._naming_failure(name):
            first, *later = versions(self.folder / name)
            has_it = [self._renew(name, first, keep_first), *(self._renew(name, p) for p in later)]
            is_due = self._is_news(name) and not self.news.is_downgrade
            if not any(has_it) and (is_due or (handout and lacks_checks(first, handout))):
                self._put_beside(name)
            self.record.add(name, self.contents[name])
            if is_due:
                self.record.latest[name] = self.stamps[name]

    def _renew(self, name: str, path: Path, keep: bool = False) -> bool:
        """Give one file this version, if it may have it. Returns whether it now needs no other."""
        data = self.files[name]
        if not os.path.lexists(path):
            write(path, data, None)
            self.news.copied.append(self._label(path))
            return True
        seen = read(path)
        if seen is None or seen == data:
            return seen == data
        is_same = content_digest(name, seen) == self.contents[name]
        # A lesson that was run keeps its outputs, unless the saved ones have been corrected.
        is_stale = not is_same or (name in self.record.latest and self._is_news(name))
        may_go = not (keep or self.news.is_downgrade or path.is_symlink())
        if not (is_stale and may_go and self._is_given(name, seen)):
            return is_same or began_as(seen, data)
        if name.endswith(".checks") and not can_replace(path, self.material / name):
            return False
        write(path, data, seen)
        self.news.updated.append(self._label(path))
        return True

    def _put_beside(self, name: str) -> None:
        first, data = self.folder / name, self.files[name]
        is_notebook = name.endswith(".ipynb")
        if is_notebook and self.record.latest.get(name, "").startswith(self.contents[name]):
            return  # only its saved outputs are new
        for path in (version(first, number) for number in itertools.count(1)):
            if not os.path.lexists(path) or read(path) == data:  # as another start may just have
                break
        write(path, data, None)
        if is_notebook and term_of(data) not in ("", term_of(read(first))):
            news = f"Kept your {name}, but it is not your term's edition. Work in {path.name}."
        elif asks_otherwise(read(first), (self.material / name).with_suffix(".checks")):
            news = f"Kept your {name}. The newer one has other questions or numbers: {path.name}."
        else:
            news = f"Kept your {name}. The newer version is beside it: {path.name}."
        self.news.kept.setdefault(os.path.splitext(name)[0], news)

    def _is_news(self, name: str) -> bool:
        return self.record.latest.get(name) != self.stamps[name]

    def _is_given(self, name: str, data: bytes | None) -> bool:
        known = [self.contents[name], *self.record.given.get(name, [])]
        known += self.released.get(name, [])
        return data is not None and content_digest(name, data) in known

    def _label(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    @contextmanager
    def _naming_failure(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, GraderError) as error:
            reason = getattr(error, "strerror", None) or error
            self.news.failed.append(f"Could not write {name}: {reason}.")
