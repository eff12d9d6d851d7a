"""Gives the workspace to one writer at a time. A command goes before the daemon's next task."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A stream of commands slows bulk work down but cannot starve it.
LONGEST_YIELD_SECONDS = 0.05


class Turns:
    """A lock for the workspace that serves waiting commands before the daemon's tasks."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._taken = False
        self._waiting = 0
        self._sharing = 0

    @contextmanager
    def command(self) -> Iterator[None]:
        self._take()
        try:
            yield
        finally:
            self._give()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Lets others work while a command, in its turn, waits for a person."""
        self._give()
        try:
            yield
        finally:
            self._take()

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Runs beside anything. The loop holds back a moment, to leave it the interpreter."""
        with self._changed:
            self._sharing += 1
        try:
            yield
        finally:
            with self._changed:
                self._sharing -= 1
                self._changed.notify_all()

    @contextmanager
    def task(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._sharing, LONGEST_YIELD_SECONDS)
            self._changed.wait_for(lambda: not self._taken and not self._waiting)
            self._taken = True
        try:
            yield
        finally:
            self._give()

    def _take(self) -> None:
        with self._changed:
            self._waiting += 1
            self._changed.wait_for(lambda: not self._taken)
            self._waiting -= 1
            self._taken = True

    def _give(self) -> None:
        with self._changed:
            self._taken = False
            self._changed.notify_all()
