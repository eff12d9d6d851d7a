"""Compares the vault with the catalog, and indexes the difference in short transactions."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

from wikitend.catalog import indexer, vectors
from wikitend.catalog.database import (
    AMONG,
    IN_FOLDER,
    Damaged,
    Database,
    listed,
    setting,
    store_setting,
)
from wikitend.catalog.file_reader import FileToRead, ParsedFile, failed, read_in_batches
from wikitend.catalog.links import Resolver
from wikitend.catalog.search_models import SearchModel
from wikitend.core import inference, layout
from wikitend.core.results import Progress
from wikitend.errors import WikitendError
from wikitend.vault.files import Stamp, evicted, stamp, stamp_of, walk

Result = TypeVar("Result")
SetAside = Callable[[list[str]], Iterable[str]]
_YIELD_SECONDS = 0.05


class Refresher:
    """Keeps the catalog in step with the vault, and builds it when it is missing or damaged."""

    def __init__(
        self,
        root: Path,
        source_folders: Sequence[str],
        database: Database,
        embedder: SearchModel,
        on_change: Callable[[list[str]], None],
        report: Callable[[str], None],
    ) -> None:
        self._root = root
        self._source_folders = source_folders
        self._database = database
        self._embedder = embedder
        self._on_change = on_change
        self._report = report
        self._building = threading.RLock()
        self._searches = 0
        self._quiet = threading.Condition()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Pauses indexing in other threads, since sharing Python's lock would slow a search."""
        with self._quiet:
            self._searches += 1
        try:
            yield
        finally:
            with self._quiet:
                self._searches -= 1
                self._quiet.notify_all()

    def read(self, ask: Callable[[sqlite3.Connection], Result]) -> Result:
        """Calls `ask` with one state of a complete catalog, which is built first if need be."""
        nested = self._database.in_use
        for _ in range(3):
            try:
                with self._database.reading() as db:
                    if nested or setting(db, "complete"):
                        return ask(db)
            except Damaged:
                pass
            self.refresh([], None, None)
        raise Damaged(f"The catalog cannot be rebuilt; delete {self._database.file.parent}.")

    def refresh(
        self, paths: list[str] | None, progress: Progress | None, set_aside: SetAside | None
    ) -> list[str]:
        try:
            return self._refresh(paths, progress, set_aside)
        except Damaged:
            return self._refresh(None, progress, None)

    def embed_latest(self) -> None:
        """Gives vectors to the chunks that small changes have left without."""
        self.read(lambda db: None)
        vectors.embed_some(self._database, self._embedder)

    def _refresh(
        self, paths: list[str] | None, progress: Progress | None, set_aside: SetAside | None
    ) -> list[str]:
        with self._database.reading() as db:
            complete = setting(db, "complete")
        with nullcontext() if complete else self._building:
            changed = self._index_changes(paths, progress, set_aside)
        if changed:
            self._on_change(changed)
        return changed

    def _index_changes(
        self, paths: list[str] | None, progress: Progress | None, set_aside: SetAside | None
    ) -> list[str]:
        with self._database.reading() as db:
            complete, born = setting(db, "complete"), setting(db, "born")
            if paths is not None and (not complete or any(self._is_folder(db, p) for p in paths)):
                paths = None
            # The catalog is read before the vault, so a file indexed meanwhile does not look gone.
            known = _stamps(db, paths)
        if paths is None:
            found = walk(self._root)
        else:
            found = {path: now for path in paths if (now := stamp(self._root, path))}
        gone = [path for path in known.keys() - found.keys() if not evicted(self._root, path)]
        found = {path: now for path, now in found.items() if known.get(path) != hash(now)}
        # A first build leaves nothing out, or the sources that it lacks would look deleted.
        later = set(set_aside([*gone, *found]) if set_aside and complete else ())
        gone = [path for path in gone if path not in later]
        jobs = self._jobs({path: now for path, now in found.items() if path not in later})

        # Vectors are left to full scans, searches and idle moments, so that they delay no change.
        if paths is None and len(jobs) > vectors.FEW_MISSING:
            self._embedder.preload(inference.load_static_model)
        changed = self._store([], gone) if gone else []
        done = 0
        for entries in read_in_batches(self._root, jobs, self._give_way):
            done += len(entries)
            changed += self._store(entries, [])
            if paths is None and done < len(jobs):  # While a second process reads on.
                self.embed_if_many_wait(everything=False)
            if progress:
                progress(done, len(jobs))
        if not complete:
            with self._database.writing() as db:
                # Unless the catalog was lost meanwhile, and this one lacks what went before.
                if setting(db, "born") == born:
                    Resolver(db).reconsider(None)
                    store_setting(db, "complete", 1)
        if paths is None:
            self.embed_if_many_wait()
        return sorted(changed)

    def embed_if_many_wait(self, everything: bool = True) -> None:
        """Embeds the chunks that lack a vector, unless they are few.

        Loading the model takes longer than a small change, so a few are left to the next search.
        """
        if not (model := self._embedder.files()):
            return
        with self._database.reading() as db:
            if vectors.few_are_missing(db, model.version):
                return
        while vectors.embed_some(self._database, self._embedder) and everything:
            self._give_way()

    def _is_folder(self, db: sqlite3.Connection, path: str) -> bool:
        under = f"SELECT 1 FROM files WHERE {IN_FOLDER} LIMIT 1"
        return os.path.isdir(f"{self._root}/{path}") or bool(db.execute(under, (path,)).fetchone())

    def _jobs(self, stamps: dict[str, Stamp]) -> list[FileToRead]:
        sql = f"SELECT path, hash FROM files WHERE path {AMONG}"
        hashes = dict(self._database.query(sql, (listed(stamps),)))
        return [
            FileToRead(
                path, stamps[path], hashes.get(path), layout.within(path, *self._source_folders)
            )
            for path in sorted(stamps)
        ]

    def _give_way(self) -> None:
        if self._searches:
            with self._quiet:
                self._quiet.wait_for(lambda: not self._searches, _YIELD_SECONDS)

    def _store(self, entries: list[ParsedFile], gone: list[str]) -> list[str]:
        try:
            with self._database.writing() as db:
                # Checked under the lock, so that a slow reader cannot replace a newer version.
                current = [self._current(db, entry) for entry in entries]
                entries = [entry for entry in current if entry]
                gone = [path for path in gone if not stamp(self._root, path)]
                changed = indexer.store(db, entries, gone, self._source_folders)
        except WikitendError:
            raise
        except Exception as error:
            if len(entries) > 1:
                return [path for entry in entries for path in self._store([entry], [])]
            if not entries or not (entries[0].note or entries[0].links or entries[0].document):
                raise
            return self._store([failed(entries[0], error)], [])
        for entry in entries:
            if entry.problem and not entry.is_raw and entry.path in changed:
                self._report(f"{entry.path}: {entry.problem}")
        return changed

    def _current(self, db: sqlite3.Connection, entry: ParsedFile) -> ParsedFile | None:
        """Returns the entry, or None if its file has changed since and must be read again."""
        try:
            if entry.stamp == stamp_of(os.stat(f"{self._root}/{entry.path}")):
                return entry
        except OSError:
            return None
        entry.settled = False
        indexed = db.execute("SELECT 1 FROM files WHERE path = ?", (entry.path,)).fetchone()
        return None if indexed else entry


def _stamps(db: sqlite3.Connection, paths: Iterable[str] | None) -> dict[str, int | None]:
    select = "SELECT path, stamp FROM files"
    if paths is None:
        return dict(db.execute(select))
    return dict(row for path in paths for row in db.execute(f"{select} WHERE path = ?", (path,)))
