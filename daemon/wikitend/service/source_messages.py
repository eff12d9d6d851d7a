"""Tells the user how ingesting goes: its progress, and the sources that lead to no commit."""

from collections import deque
from collections.abc import Iterable, Set

from wikitend.app.following import MOST_GONE_UNASKED
from wikitend.app.tended_vault import TendedVault
from wikitend.core.results import Progress
from wikitend.plans.survey import file_of


class SourceMessages:
    def __init__(self, ws: TendedVault, progress: Progress) -> None:
        self._ws = ws
        self._progress = progress
        self._done = self._left = 0
        self._missing: set[str] = set()
        self._dropped: deque[str] = deque()  # Two threads add to it.

    def add_dropped(self, paths: Iterable[str]) -> None:
        self._dropped.extend(paths)

    def advance_progress(self) -> None:
        left = len(self._ws.intake.waiting())
        self._done += max(1, self._left - left)  # One commit may hold many sources.
        self._left = left
        self._progress(self._done, self._done + left)

    def end_progress(self) -> None:
        self._progress(self._done, self._done)
        self._done = self._left = 0

    def tell_of_skipped(self, unsettled: Set[str]) -> None:
        """Reports missing sources and dropped copies, which would otherwise seem unnoticed."""
        if not unsettled:  # One of those may be a missing source under a new name.
            self._tell_of_missing()
        dropped = {self._dropped.popleft() for _ in range(len(self._dropped))}
        for path in sorted(dropped - unsettled):
            self._tell_if_copy(path)
        self._dropped.extend(dropped & unsettled)

    def _tell_of_missing(self) -> None:
        missing = {source.raw for source in self._ws.intake.missing()}
        if len(missing) <= MOST_GONE_UNASKED:  # More become a finding.
            grace = self._ws.config.sources.missing_grace_seconds
            for path in sorted(missing - self._missing):
                self._ws.report(f"Missing {path}: its claims go in {grace:g} s, unless it returns")
        self._missing = missing

    def _tell_if_copy(self, path: str) -> None:
        ws = self._ws
        if file := ws.catalog.raw_file(path):
            for source in ws.catalog.knowledge.sources_like(digest=file.digest)[:1]:
                if (original := file_of(ws.view, source)) not in (None, path):
                    ws.report(f"Skipped {path}: it has the same text as {original}")
