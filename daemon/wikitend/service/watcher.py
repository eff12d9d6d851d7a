"""File events, as hints of what to look at. A scan finds whatever they miss."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from wikitend import places

# Not opened or closed, which our own reads would cause.
WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]
LONGEST_FLUSH_SECONDS = 0.25
MOST_WATCHED_APART = 48  # Each costs a thread.

if sys.platform == "linux":
    from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

    # watchdog holds all events back for half a second to pair the two halves of a move. A hint
    # needs no pair, and a search must see a note that an editor has just saved by renaming.
    InotifyMoveEventGrouper.delay = 0


class Watcher(events.FileSystemEventHandler):
    def __init__(
        self, root: Path, changed: Callable[[str], None], lost: Callable[[], None]
    ) -> None:
        """`changed` gets a file's path in the vault. `lost` asks for `start` and a scan."""
        self._root = root
        self._prefix = os.path.join(root, "")
        self._changed = changed
        self._lost = lost
        self._observer: BaseObserver | None = None
        self._watched: tuple[int, int] | None = None
        self._bell = os.fspath(places.vault_cache(root) / "bell" / "bell")
        self._ringing = threading.Lock()
        self._rung = threading.Event()
        self._hears_bell = False
        self.problem = ""  # Why there are no events.

    def start(self) -> None:
        """Watch the folders as they are now."""
        self.stop()
        self._observer = Observer()
        try:
            self._watched = self._identity()
            self._observer.start()
            for folder, recursive in self._folders():
                with suppress(FileNotFoundError, PermissionError):
                    self._observer.schedule(self, folder, recursive=recursive, event_filter=WANTED)
            self._hang_bell(self._observer)
            self.problem = ""
        except OSError as error:
            self.stop()
            self.problem = error.strerror or str(error)

    def stop(self) -> None:
        self._hears_bell = False
        if self._observer:
            self._observer.stop()
            if self._observer.is_alive():
                self._observer.join()
        self._observer = None

    def flush(self) -> None:
        """Returns once the events so far have arrived: it causes one more, and waits for that."""
        with self._ringing, suppress(OSError):
            if self._hears_bell:
                self._rung.clear()
                os.utime(self._bell)
                self._rung.wait(LONGEST_FLUSH_SECONDS)

    @property
    def deaf(self) -> bool:
        """A folder that was replaced or mounted again falls silent without any error."""
        if not self._observer:
            return False
        threads = (self._observer, *self._observer.emitters)
        return self._identity() != self._watched or not all(t.is_alive() for t in threads)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._lost()
            return
        if event.src_path == self._bell:
            self._rung.set()
            return
        for absolute in filter(None, (event.src_path, event.dest_path)):
            path = os.fsdecode(absolute).removeprefix(self._prefix)
            if path == places.MARKER:
                self._changed(path)
            elif path != os.path.dirname(places.MARKER) and "/." in f"/{path}":
                continue
            elif not event.is_directory:
                self._changed(path)
            elif "/" not in path or not isinstance(event, events.DirCreatedEvent):
                self._lost()

    def _hang_bell(self, observer: BaseObserver) -> None:
        if sys.platform == "linux":  # FSEvents keeps no order between folders, and is slower.
            folder = places.private_folder(Path(self._bell).parent)
            Path(self._bell).touch(mode=0o600)
            observer.schedule(self, os.fspath(folder), event_filter=WANTED)
            self._hears_bell = True

    def _folders(self) -> list[tuple[str, bool]]:
        """inotify takes a watch a folder, and would report each object that git writes."""
        root = os.fspath(self._root)
        with os.scandir(root) as entries:
            tops = [
                entry.path
                for entry in entries
                if entry.is_dir(follow_symlinks=False) and not entry.name.startswith(".")
            ]
        if sys.platform != "linux" or len(tops) > MOST_WATCHED_APART:
            return [(root, True)]
        settings = os.path.dirname(self._root / places.MARKER)
        return [(root, False), (settings, False), *((top, True) for top in tops)]

    def _identity(self) -> tuple[int, int] | None:
        try:
            found = self._root.stat()
        except OSError:
            return None
        return found.st_dev, found.st_ino
