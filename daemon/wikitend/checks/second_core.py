"""Shares a lint's reading with a child process, when there is enough of it."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from typing import Generic, TypeVar

from wikitend.core.background import Child, in_thread

Job = TypeVar("Job")
Result = TypeVar("Result")

_CHILD = Child(idle_seconds=3)  # It stays for the lint's next step.
FEWEST_NOTES = 2000  # Fewer are read in the time that it takes to start.


def start_child() -> None:
    """Has the child load the checks now, so that it is ready by the time that its work is."""
    in_thread(lambda: _CHILD.call(_load_checks))


def _load_checks() -> None:
    import_module("wikitend.checks.note_readings")


class SharedWork(Generic[Job, Result]):
    """A list of jobs that a child begins at one end, and `results` finishes from the other.

    `work` gives a result for each job in a list. Up to `fewest` jobs, no child is worth starting.
    """

    def __init__(
        self, work: Callable[[list[Job]], list[Result]], jobs: Iterable[Job], fewest: int
    ) -> None:
        self._work, self._jobs = work, list(jobs)
        self._waiting = deque(range(len(self._jobs)))
        self._results: dict[int, Result] = {}
        self._in_child = threading.Lock()
        if len(self._jobs) > fewest:
            in_thread(self._feed_child)

    def results(self) -> list[Result]:
        every = range(len(self._jobs))
        while self._waiting:
            self._do(self._work, self._share(self._waiting.popleft, 100))
        with self._in_child:  # What a child fails to do is done here.
            self._do(self._work, [at for at in every if at not in self._results])
        return [self._results[at] for at in every]

    def _feed_child(self) -> None:
        def in_child(jobs: list[Job]) -> list[Result]:
            return _CHILD.call(self._work, jobs)

        in_child([])  # It takes no job until it has started.
        while self._waiting:
            with self._in_child:
                self._do(in_child, self._share(self._waiting.pop, 4))

    def _share(self, take: Callable[[], int], parts: int) -> list[int]:
        """Takes a part of what waits. Shares shrink, so neither side waits long at the end."""
        taken: list[int] = []
        count = 1 + len(self._waiting) // parts
        with suppress(IndexError):
            while len(taken) < count:
                taken.append(take())
        return taken

    def _do(self, work: Callable[[list[Job]], list[Result]], share: list[int]) -> None:
        if share:
            self._results.update(zip(share, work([self._jobs[at] for at in share]), strict=True))
