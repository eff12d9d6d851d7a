"""The running daemon: it keeps the watcher, socket and settings alive, and works through tasks."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from wikitend.api import socket_protocol
from wikitend.api.operation import Operation
from wikitend.api.wiki import Wiki
from wikitend.app.tended_vault import TendedVault
from wikitend.core import places
from wikitend.core.background import in_daemon
from wikitend.core.error_messages import explain
from wikitend.core.places import is_vault
from wikitend.core.results import Daemon, Progress
from wikitend.service.routine import LULL_SECONDS, Routine
from wikitend.service.server import Server
from wikitend.service.settings import SettingsFiles
from wikitend.service.task_queue import Task
from wikitend.service.turns import Turns
from wikitend.service.watcher import Watcher
from wikitend.vault import missing_settings

CHECK_SECONDS = 4.0
EAGER_SECONDS, EAGER_FOR_SECONDS = 0.5, 60.0  # Most pauses are short.
SCAN_SECONDS = 300.0
POLL_SECONDS = 1.0  # Without file events.
SCAN_SHARE, POLL_SHARE = 0.0002, 0.05  # Of one core, at most: a large vault is scanned less often.
LONGEST_SCAN_SECONDS, LONGEST_POLL_SECONDS = 3600.0, 60.0
CLOCK_JUMP_SECONDS = 10.0
STUCK_SECONDS = 3600.0


class Loop:
    def __init__(
        self, ws: TendedVault, settings: SettingsFiles, indexing: Progress, ingesting: Progress
    ) -> None:
        self._ws = ws
        self._settings = settings
        self._indexing = indexing
        self._since = ws.now()
        self._turns = Turns()
        self._check = Task("check the vault", self._check_surroundings, writes=False)
        self._scan = Task("scan the vault", self._scan_vault, writes=False)
        self._routine = Routine(ws, ingesting, first=(self._check, self._scan))
        self._queue = self._routine.queue
        self._changed = self._routine.changed
        self._watcher = Watcher(ws.root, self._on_change, self._on_lost)
        self._wiki = DaemonWiki(ws, self._state)
        self._socket = socket_protocol.socket_path(ws.root)
        self._clock_offset = time.time() - time.monotonic()
        self._rewatch = False
        self._blocked = ""  # Why tasks that write must wait.
        self._paused = ""  # As last reported.
        self._paused_at = 0.0
        self._doing: tuple[str, float] | None = None
        self._stopping = False

    def serve(self, ready: Callable[[], None]) -> None:
        # Each row from SQLite gives the interpreter up, and a search must get it back at once.
        sys.setswitchinterval(0.0005)
        in_daemon.set()
        with ExitStack() as cleanup:
            cleanup.callback(self._watcher.stop)
            cleanup.callback(self._routine.schedule.stop)
            self._changed.needs_scan = True
            self._watch()
            self._server = Server(self._socket, self._turns, self._perform)
            cleanup.callback(lambda: self._server.close())
            ready()
            self._queue.plan(self._check)
            self._queue.plan(self._scan)
            self._routine.start()
            while not self._stopping:
                task, idle_seconds = self._queue.next(self._may_run)
                if task:
                    with self._turns.task():
                        self._do(task)
                else:
                    self._queue.sleep(idle_seconds)

    def stop(self) -> None:
        self._stopping = True
        self._queue.plan(self._check)

    @property
    def is_stuck(self) -> bool:
        doing = self._doing
        return doing is not None and time.monotonic() - doing[1] > STUCK_SECONDS

    def _may_run(self, task: Task) -> bool:
        if task is self._check or not self._blocked:
            return True
        # An unmounted vault looks empty, and must not be indexed as such.
        return not task.writes and is_vault(self._ws.root)

    def _do(self, task: Task) -> None:
        if not is_vault(self._ws.root):
            self._blocked = str(missing_settings(self._ws.root))
        elif task.writes or self._blocked:
            try:
                self._blocked = self._ws.blocked()
            except Exception as error:  # Such as a folder that may no longer be read.
                self._blocked = explain(error)
        if self._may_run(task):
            self._doing = task.name, time.monotonic()
            self._queue.attempt(task)
            self._doing = None
        if (paused := self._blocked or self._queue.paused) != self._paused:
            self._paused, self._paused_at = paused, time.monotonic()
            self._queue.plan(self._check, EAGER_SECONDS)
            self._ws.report(f"Paused: {paused}" if paused else "Resumed")
            # Another program's git lock is usually gone before the note would mention it.
            self._routine.update_review_note(LULL_SECONDS if paused else 0.0)
            if not paused:
                self._queue.retry_now()

    def _check_surroundings(self) -> None:
        eager = self._paused and time.monotonic() - self._paused_at < EAGER_FOR_SECONDS
        self._queue.plan(self._check, EAGER_SECONDS if eager else CHECK_SECONDS)
        if not self._server.reachable:  # The cache, or /tmp, was cleared.
            self._server.close()
            self._server = Server(self._socket, self._turns, self._perform)
            self._on_lost()
        if not is_vault(self._ws.root):
            self._on_lost()
            return
        self._take_up_settings()
        offset = time.time() - time.monotonic()
        if self._watcher.is_deaf or abs(offset - self._clock_offset) > CLOCK_JUMP_SECONDS:
            self._on_lost()  # After sleep too.
            self._routine.look_again()
        self._clock_offset = offset

    def _take_up_settings(self) -> None:
        if self._settings.have_changed and is_vault(self._ws.root):
            self._settings.reload(self._ws)
            self._queue.retry_now()
            self._routine.look_again()

    def _scan_vault(self) -> None:
        if self._changed.slow_paths() and not self._changed.needs_scan:
            self._queue.plan(self._scan, CHECK_SECONDS)
            return
        if self._rewatch:
            self._watch()
        started = time.thread_time()
        found = self._routine.scan(self._on_progress)
        cost = 0.0 if found else time.thread_time() - started  # Of looking, not of indexing.
        if self._watcher.problem:
            wait = min(max(POLL_SECONDS, cost / POLL_SHARE), LONGEST_POLL_SECONDS)
        else:
            wait = min(max(SCAN_SECONDS, cost / SCAN_SHARE), LONGEST_SCAN_SECONDS)
        self._queue.plan(self._scan, wait)

    def _watch(self) -> None:
        self._rewatch, earlier = False, self._watcher.problem
        self._watcher.start()
        if self._watcher.problem and not earlier:
            self._ws.report(
                f"File events are not available ({self._watcher.problem}), so the vault is "
                "polled; `wikitend doctor` has the remedy."
            )

    def _on_progress(self, done: int, total: int) -> None:
        self._doing = self._scan.name, time.monotonic()  # Slow, but not stuck.
        self._indexing(done, total)

    def _on_change(self, path: str) -> None:
        if path == places.MARKER:
            self._changed.edits.touch([path])
            self._queue.plan(self._check, 0.1)  # An editor empties a file before it fills it.
        else:
            self._routine.notice(path)

    def _on_lost(self) -> None:
        self._rewatch = self._changed.needs_scan = True
        self._queue.plan(self._scan, 0.05)

    def _perform(self, operation: Operation, arguments: dict[str, Any]) -> object:
        """Runs a client's command, in one of the socket's threads."""
        if operation.indexed and self._settings.have_changed:
            with self._turns.command():
                self._take_up_settings()
        try:
            with self._turns.shared() if operation.shared else self._turns.command():
                if operation.indexed:
                    self._watcher.flush()
                    self._changed.needs_scan |= bool(self._watcher.problem)
                    self._changed.index_now()
                return operation.body(self._wiki, **arguments)
        finally:
            if operation.writes:
                self._routine.look_again()
            self._routine.rest_soon()

    def _state(self) -> Daemon:
        problems = (self._settings.problem, *(task.problem for task in self._queue.tasks))
        doing, next_lint = self._doing, self._routine.schedule.next_time()
        return Daemon(
            pid=os.getpid(),
            since=self._since.isoformat(timespec="seconds"),
            doing=doing[0] if doing else "",
            paused=self._paused,
            problems=tuple(filter(None, problems)),
            polling=self._watcher.problem,
            settling=len(self._changed.unsettled_paths()),
            next_lint=next_lint.isoformat(timespec="seconds") if next_lint else "",
        )


class DaemonWiki(Wiki):
    """The `Wiki` whose operations the daemon runs for its clients."""

    def __init__(self, ws: TendedVault, state: Callable[[], Daemon]) -> None:
        super().__init__(ws.root)
        self._workspace = ws
        self._state = state

    def _perform(self, operation: Operation, arguments: dict[str, Any]) -> Any:
        return operation.body(self, **arguments)  # One operation calls another.

    def _daemon(self) -> Daemon:
        return self._state()
