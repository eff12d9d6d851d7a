"""Paths that have changed, each waiting until it has been quiet for long enough."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Iterable


class Hints:
    """Safe between threads. Times are monotonic, so a change of the clock settles nothing."""

    def __init__(self) -> None:
        self._touched: OrderedDict[str, float] = OrderedDict()  # The longest quiet first.
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._touched)

    def __contains__(self, path: str) -> bool:
        return path in self._touched

    def touch(self, paths: Iterable[str]) -> None:
        with self._lock:
            for path in paths:
                self._touched[path] = time.monotonic()
                self._touched.move_to_end(path)

    def put_back(self, paths: Iterable[str]) -> None:
        """Add paths that need no wait. One that is already waiting goes on waiting."""
        with self._lock:
            for path in paths:
                if path not in self._touched:
                    self._touched[path] = 0.0
                    self._touched.move_to_end(path, last=False)

    def paths(self) -> set[str]:
        with self._lock:
            return set(self._touched)

    def due(self, quiet: float) -> float:
        """When the first path will have been quiet for that many seconds."""
        with self._lock:
            touched = next(iter(self._touched.values()), math.inf)
        return touched + quiet if touched else 0.0

    def take(self, quiet: float, limit: float = math.inf) -> list[str]:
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
