"""Waits: for longer after each failure, or until something is true."""

import time
from collections.abc import Callable


class Backoff:
    """Tells when to try again. Each failure doubles the wait, up to `longest` seconds."""

    def __init__(self, first: float, longest: float) -> None:
        self._first = first
        self.longest = longest
        self._seconds = 0.0
        self.until = 0.0  # In monotonic time.

    @property
    def waiting(self) -> bool:
        return time.monotonic() < self.until

    def failed(self, at_least: float = 0.0) -> None:
        """Starts the next wait. Tries that were under way together count as one failure."""
        if not self.waiting:
            self._seconds = min(self._seconds * 2 or self._first, self.longest)
        self.until = max(self.until, time.monotonic() + max(self._seconds, at_least))

    def skip(self) -> None:
        """Ends this wait early. One more failure still brings a longer one."""
        self.until = 0.0

    def reset(self) -> None:
        self._seconds = self.until = 0.0


def wait_until(condition: Callable[[], object], seconds: float, every: float = 0.02) -> bool:
    """Asks again and again for that many seconds, and returns whether the condition came true."""
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(every)
    return bool(met)
