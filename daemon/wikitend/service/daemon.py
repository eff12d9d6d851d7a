"""The daemon as a process: its lock, log and signals, and what it tells a service manager."""

import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NoReturn, TypeVar

from wikitend.api.vaults import Vaults
from wikitend.app.review import open_counts
from wikitend.app.tended_vault import TendedVault
from wikitend.core import places, system
from wikitend.core.background import in_thread
from wikitend.core.error_messages import log
from wikitend.core.results import Progress
from wikitend.core.waiting import wait_until
from wikitend.editors.model import WITHOUT_A_MODEL
from wikitend.errors import Paused, Refused, WikitendError
from wikitend.service.log import start_log
from wikitend.service.loop import Loop
from wikitend.service.routine import Routine
from wikitend.service.settings import SettingsFiles, check_settings
from wikitend.vault.lock import vault_lock
from wikitend.vault.setup import set_up

# For the unit of work at hand. Whatever takes longer is cut off, which the writer survives.
STOP_SECONDS = 2.0
MOUNT_POLL_SECONDS = 1.0
# A signal that the kernel hands to another thread does not wake the main one, which handles it.
SIGNAL_POLL_SECONDS = 1.0
# A daemon that is killed while it starts git leaves its lock with that child for a moment.
LOCK_LINGER_SECONDS = 0.5

T = TypeVar("T")


class Process:
    def __init__(
        self, root: Path, echo: Callable[[str], None], indexing: Progress, ingesting: Progress
    ) -> None:
        self._root = root
        self._report = echo
        self._indexing = indexing
        self._ingesting = ingesting
        self._systemd = SystemdNotifier()
        self._loop: Loop | None = None

    def serve(self) -> None:
        """Tends the vault until a signal ends the process."""
        self._supervise(self._serve, exit_code=0)

    def once(self) -> int:
        """Does all pending work, and returns how many findings the review note has."""
        return self._supervise(self._once, exit_code=128 + signal.SIGINT)

    def _serve(self) -> None:
        with closing(self._open_when_there()) as ws:
            folders = ", ".join(f"{folder}/" for folder in ws.source_folders)
            editor = ws.model.name if ws.model else "offline"

            def ready() -> None:
                self._systemd.send("READY=1")
                self._report(f"Watching {folders} in {self._root} (editor: {editor})")

            self._loop = Loop(ws, self._settings, self._indexing, self._ingesting)
            self._loop.serve(ready)

    def _once(self) -> int:
        with closing(self._open()) as ws:
            routine = Routine(ws, self._ingesting, patient=False)
            routine.scan(self._indexing)
            routine.changed.wait_for_new_sources()
            routine.run_once()
            return open_counts(ws).total()

    def _open(self) -> TendedVault:
        if is_new := bool(set_up(self._root)):
            self._report(f"Set up {self._root} as the vault {Vaults().add(self._root)}")
        self._settings = SettingsFiles(self._root)
        check_settings(self._root)
        ws = TendedVault(self._root, self._report)
        if is_new and ws.config.editor != "offline" and not ws.model:
            self._report(WITHOUT_A_MODEL)
        return ws

    def _open_when_there(self) -> TendedVault:
        """Waits for the vault, since a service may start before its disk is mounted."""
        said = ""
        while True:
            try:
                return self._open()
            except Paused as pause:
                if str(pause) != said:
                    said = str(pause)
                    self._report(f"Paused: {said}")
                self._systemd.send("READY=1")
                time.sleep(MOUNT_POLL_SECONDS)

    def _supervise(self, work: Callable[[], T], exit_code: int) -> T:
        """Runs the work in a thread, so that a signal is heard and pings go on whatever it does."""
        with _only_daemon(self._root):
            self._report = start_log(self._root, self._report)
            handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in _stops()}
            done: Future[T] = Future()
            try:
                done = in_thread(work)
                while wait([done], min(self._systemd.ping_seconds, SIGNAL_POLL_SECONDS)).not_done:
                    if not (self._loop and self._loop.is_stuck):
                        self._systemd.send("WATCHDOG=1")
                return done.result()
            except KeyboardInterrupt:
                for stop in handlers:
                    signal.signal(stop, signal.SIG_DFL)  # A second one does not wait.
                self._stop(done, exit_code)
            except WikitendError as error:
                log.info("%s", error)
                raise
            finally:
                for stop, handler in handlers.items():
                    signal.signal(stop, handler)

    def _stop(self, done: Future[T], exit_code: int) -> NoReturn:
        self._systemd.send("STOPPING=1")
        if self._loop:
            self._loop.stop()
            wait([done], STOP_SECONDS)
        # Held to the end, so that a command or a single run is not cut off within a commit.
        between_commits = vault_lock(self._root)
        wait([in_thread(between_commits.__enter__)], STOP_SECONDS)
        self._report("Stopped")
        os._exit(exit_code)  # A thread that waits for a model would hold up an ordinary exit.


class SystemdNotifier:
    """Tells systemd that the daemon is ready and alive. Without systemd it does nothing."""

    def __init__(self) -> None:
        # Removed, so that git and its filters do not speak for us.
        self._address = os.environ.pop("NOTIFY_SOCKET", "")
        deadline = os.environ.pop("WATCHDOG_USEC", "")
        # Three pings to each deadline, so that a late one does no harm.
        self.ping_seconds = int(deadline) / 1e6 / 3 if deadline.isdecimal() else float("inf")

    def send(self, message: str) -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            sender.sendto(message.encode(), socket.MSG_DONTWAIT, address)


@contextmanager
def _only_daemon(root: Path) -> Iterator[None]:
    """Refuses a second daemon. The kernel holds the lock, so a killed one leaves none behind."""
    # Not in the cache, which may be deleted while a daemon runs.
    with open(places.private_folder(places.vault_data(root)) / "daemon.lock", "a+") as file:
        if not wait_until(lambda: system.lock_file(file, wait=False), LOCK_LINGER_SECONDS):
            file.seek(0)
            raise Refused(
                f"A daemon (process {file.read() or 'starting'}) is already running for "
                f"{root}; stop it first, or leave the work to it."
            )
        file.truncate(0)
        file.write(str(os.getpid()))
        file.flush()
        yield


def _stops() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])]
