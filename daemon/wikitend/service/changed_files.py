"""Keeps the catalog up to date as files change, and lists the paths that each task must see."""

import math
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress

from wikitend.app.slow_work import run_slow_work, source_children
from wikitend.app.workspace import Workspace
from wikitend.core import layout
from wikitend.core.background import in_daemon
from wikitend.core.results import Progress
from wikitend.markdown.note import is_note
from wikitend.vault.files import is_clutter

QUICK_BYTES = 200_000  # Of Markdown. Any other format may need a slow parser.
NOTES_AT_ONCE = 200
SOURCES_AT_ONCE = 8  # Any more are left to a child, as a tick must not wait for a thousand.
_BURST_ENDS = 0.2  # Seconds without a further file.


class WaitingPaths:
    """Changed paths, each waiting until it has been quiet for long enough. Threads may share it."""

    def __init__(self) -> None:
        self._touched: OrderedDict[str, float] = OrderedDict()  # The longest quiet first.
        self._lock = threading.Lock()
        self.touched_at = 0.0  # The last time that any was.

    def __len__(self) -> int:
        return len(self._touched)

    def __contains__(self, path: str) -> bool:
        return path in self._touched

    def touch(self, paths: Iterable[str]) -> None:
        with self._lock:
            for path in paths:
                self._touched[path] = self.touched_at = time.monotonic()
                self._touched.move_to_end(path)

    def put_back(self, paths: Iterable[str]) -> None:
        """Adds paths that need no wait. One that is already waiting goes on waiting."""
        with self._lock:
            for path in paths:
                if path not in self._touched:
                    self._touched[path] = 0.0
                    self._touched.move_to_end(path, last=False)

    def discard(self, paths: Iterable[str]) -> None:
        with self._lock:
            for path in paths:
                self._touched.pop(path, None)

    def paths(self) -> set[str]:
        with self._lock:
            return set(self._touched)

    def quiet_at(self, quiet: float) -> float:
        """Returns the monotonic time when the first path has been quiet for that many seconds."""
        with self._lock:
            touched = next(iter(self._touched.values()), math.inf)
        return touched + quiet if touched else 0.0

    def take(self, quiet: float, limit: float = math.inf) -> list[str]:
        """Removes and returns the paths that have been quiet for that many seconds."""
        taken: list[str] = []
        with self._lock:
            latest = max(time.monotonic() - quiet, 0.0)
            for path, touched in self._touched.items():
                if touched > latest or len(taken) >= limit:
                    break
                taken.append(path)
            for path in taken:
                del self._touched[path]
        return taken


class ChangedFiles:
    def __init__(self, ws: Workspace, indexed: Callable[[list[str]], None]) -> None:
        """`indexed` is told of the paths that turned out to have changed, from any thread."""
        self._ws = ws
        self._indexed = indexed
        self.notes = WaitingPaths()  # To index.
        self.sources = WaitingPaths()  # To index and ingest once settled.
        self.slow_sources = WaitingPaths()  # The same, but beside other work.
        self._being_read: set[str] = set()
        self.ticks = WaitingPaths()  # Review notes that were saved.
        self.questions = WaitingPaths()  # The same, but a question takes longer to type.
        self.gone_pages = WaitingPaths()  # Pages that are gone, perhaps to another place.
        self.edits = WaitingPaths()  # To commit once quiet, if it was the user who changed them.
        self._scanned = False
        self.needs_scan = False  # Events were lost.
        self._indexing = threading.RLock()

    def notice(self, path: str) -> None:
        """Notes a file event. The watcher's thread calls this."""
        if not is_clutter(path):
            (self.sources if self._ws.in_sources(path) else self.notes).touch([path])
            self.edits.touch([path])
            self.review_saved([path])

    def review_saved(self, paths: list[str]) -> None:
        if saved := [path for path in paths if layout.is_review(path)]:
            self.ticks.touch(saved)
            self.questions.touch(saved)

    def scan(self, progress: Progress | None = None) -> bool:
        """Finds the changes that no event told of, and says whether there were any."""
        with self._indexing:
            self.needs_scan = False
            try:
                changed = self._ws.catalog.refresh(None, progress, self._set_aside)
            except Exception:
                self.needs_scan = True
                raise
            self._follow(changed)
            if self._scanned:
                self.edits.touch(changed)
                self.review_saved(changed)
                # A job's own refresh may have seen the save first.
                self.ticks.put_back([layout.REVIEW])
            self._scanned = True
            return bool(changed)

    def index_notes(self, quiet: float) -> None:
        with self._indexing:
            self._index(self.notes, self.notes.take(quiet, NOTES_AT_ONCE))

    def sources_quiet_at(self) -> float:
        """Returns when `index_sources` is due. Many are indexed while they settle."""
        settled_at = self.sources.quiet_at(self._ws.config.sources.settle_seconds)
        is_burst = len(self.sources) > SOURCES_AT_ONCE
        return min(settled_at, self.sources.touched_at + _BURST_ENDS) if is_burst else settled_at

    def index_sources(self) -> list[str]:
        """Indexes a few sources that have settled, and returns them. Slow ones are set aside."""
        if (waiting := len(self.sources)) > SOURCES_AT_ONCE:
            # Not the latest, which may be a clip that was saved just behind a burst.
            self.slow_sources.put_back(self.sources.take(0.0, waiting - 1))
        paths = self.sources.take(self._ws.config.sources.settle_seconds, SOURCES_AT_ONCE)
        slow = self._set_aside(paths)
        self._index(self.sources, quick := [path for path in paths if path not in slow])
        return quick

    def _set_aside(self, paths: list[str]) -> list[str]:
        """Leaves to a child the sources among these that would hold the daemon up."""
        sources = list(filter(self._ws.in_sources, paths)) if in_daemon.is_set() else []
        slow = sources if len(sources) > SOURCES_AT_ONCE else list(filter(self._is_slow, sources))
        self.slow_sources.put_back(slow)
        return slow

    def index_slow_sources(self) -> list[str]:
        """Has a child process index the sources that were set aside, but only a few slow ones."""
        waiting = self.slow_sources.paths()
        paths = sorted(waiting.difference(sorted(filter(self._is_slow, waiting))[SOURCES_AT_ONCE:]))
        self._being_read = set(paths)
        self.slow_sources.discard(paths)
        try:
            with source_children.borrow() as child:
                changed = run_slow_work(self._ws, _refresh, paths, child=child) if paths else []
        except Exception:
            self.slow_sources.put_back(paths)
            raise
        finally:
            self._being_read = set()
        self._follow(changed)
        self.edits.put_back(paths)
        return paths

    def unsettled_paths(self) -> set[str]:
        return self.sources.paths() | self.slow_paths()

    def slow_paths(self) -> set[str]:
        """Returns the files that are left to a child, which nothing else should stop to read."""
        return {*self.slow_sources.paths(), *self._being_read}

    def _is_slow(self, path: str) -> bool:
        with suppress(OSError):
            return os.stat(f"{self._ws.root}/{path}").st_size > QUICK_BYTES or not is_note(path)
        return self._ws.catalog.document_size(path) > QUICK_BYTES  # Its words are to be dropped.

    def wait_for_new_sources(self) -> None:
        """Waits once for the sources that a scan found to be new, where no watcher runs."""
        if paths := self.sources.take(0.0):
            time.sleep(self._ws.config.sources.settle_seconds)
            self.sources.touch(self._ws.catalog.refresh(paths))

    def index_now(self) -> None:
        """Indexes what was saved a moment ago, without waiting for quiet, as a command needs."""
        with self._indexing:
            if self.needs_scan:
                self.scan()
            while self.notes:
                self.index_notes(0.0)
            if 0 < len(self.sources) <= SOURCES_AT_ONCE:
                quick = (path for path in self.sources.paths() if not self._is_slow(path))
                self._ws.catalog.refresh(sorted(quick))

    def is_unsettled(self, path: str) -> bool:
        """Says whether a source may be half written. If no event told of it, it waits from now."""
        with suppress(OSError):
            # By ctime, which a copy cannot set back.
            age = time.time() - os.stat(f"{self._ws.root}/{path}").st_ctime
            if abs(age) < self._ws.config.sources.settle_seconds and path not in self.sources:
                self.sources.touch([path])
        return path in self.sources or path in self.slow_sources or path in self._being_read

    def _index(self, waiting: WaitingPaths, paths: list[str]) -> None:
        try:
            self._follow(self._ws.catalog.refresh(paths))
        except Exception:
            waiting.put_back(paths)
            raise

    def _follow(self, changed: list[str]) -> None:
        for path in changed:
            if self._ws.in_sources(path):
                self.is_unsettled(path)
            elif layout.is_page(path) and not self._ws.catalog.exists(path):
                self.gone_pages.touch([path])
        self._indexed(changed)


def _refresh(ws: Workspace, paths: list[str]) -> list[str]:
    return ws.catalog.refresh(paths)
