"""Ingests many or long sources on two cores: one child reads ahead, and another commits.

Outside a daemon, the caller's own process commits.
"""

import os
import threading
import time
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from wikitend.app.consult import consult, offline_editor
from wikitend.app.slow_work import run_slow_work, source_children
from wikitend.app.sources import ingest_together, reading_from_history
from wikitend.app.workspace import Workspace
from wikitend.catalog import RawFile
from wikitend.core.background import Child, in_daemon, in_thread
from wikitend.core.claim import Statement
from wikitend.editors.offline import OfflineEditor
from wikitend.editors.offline.compare import may_differ
from wikitend.plans.ingest import Consultation

MOST_READ_AHEAD = 100
_TERMS_COMPARED = 20
_MOST_SHARING = 50  # A term of more sources than this tells little of which belong together.
_LETTERS_A_PAGE = 1500  # A source's page takes as long to commit as this much of its claims.
_LEAST_SPEED = 45_000  # Letters a second. A smaller batch would be slower still for each source.
_FEWEST_TIMED = 8  # Sources. The time for fewer is mostly that of any commit.

Outcome = tuple[RawFile, Consultation | Exception]


class _Overtaker(NamedTuple):
    """A source that reached the wiki ahead of the backlog, such as a clip that was just dropped."""

    generation: int  # The catalog had it by then.
    statements: list[Statement]


def consult_offline(ws: Workspace, path: str) -> Consultation:
    document = ws.catalog.document(path)
    with ws.catalog.one_state():
        return reading_from_history(ws, document) or consult(ws, document, offline_editor(ws))


class Backlog:
    """The sources that have been handed to the reader, and not yet taken back."""

    def __init__(self, ws: Workspace) -> None:
        self.files: set[RawFile] = set()
        self.is_burst = False  # Else each source gets a commit of its own.
        self._ws = ws
        self._reader, self._writer = Child(), Child()
        self._speed: float = _LEAST_SPEED  # At which the last batch was committed.
        # The reader compares claims before they have a page. These are the addresses that they got.
        self._addresses: dict[str, str] = {}
        self._read_at: dict[str, int] = {}  # By path, the catalog's generation that the reader saw.
        self._known: set[str] = set()  # The digests of sources that are ours, or have been noticed.
        self._overtakers: list[_Overtaker] = []
        self._unread: deque[RawFile] = deque()
        self._read: deque[Outcome] = deque()
        self._changed = threading.Condition()

    def add(self, files: list[RawFile]) -> None:
        if files and not self._known:
            self._reader = source_children.take()
            self._known.update(self._ws.catalog.knowledge.source_digests())
        self._known.update(file.digest for file in files)
        terms = {file: self._ws.catalog.first_terms(file.path, _TERMS_COMPARED) for file in files}
        files = related_together(terms)
        with self._changed:
            was_idle = not self._unread
            self._unread.extend(files)
            self.files.update(files)
            if was_idle and files:
                in_thread(self._read_on)

    def take(self, seconds: float, wait: bool) -> list[Outcome]:
        """Returns at most as many sources as can be committed in about that time.

        A small batch must have been read. To wait for a full one would leave the writer idle.
        """

        def filling(speed: float) -> int:
            """Counts the sources that fill the time, or one more than are read if those do not."""
            letters = seconds * speed if self.is_burst else 0
            return bisect_left([*accumulate(_letters(said) for _, said in self._read)], letters) + 1

        def are_read() -> bool:
            return len(self._read) >= min(filling(_LEAST_SPEED), MOST_READ_AHEAD, len(self.files))

        with self._changed:
            if not self._changed.wait_for(are_read, None if wait else 0):
                return []
            count = min(filling(self._speed), len(self._read))
            taken = [self._read.popleft() for _ in range(count)]
            self.files.difference_update(file for file, _ in taken)
            self._changed.notify_all()
        return taken

    def commit(self, batch: list[Consultation]) -> dict[str, str]:
        """Commits readings as one change, and says by path what was done."""
        self._notice_overtakers()
        work = [(said, self._unseen_by(said)) for said in batch]
        done, self._addresses, seconds = run_slow_work(
            self._ws, _commit, work, self._addresses, child=self._writer
        )
        if len(done) >= _FEWEST_TIMED:
            self._speed = max(sum(map(_letters, batch)) / seconds, _LEAST_SPEED)
        return done

    def close(self) -> None:
        """Ends the children for good."""
        with self._changed:
            self._unread.clear()
            self._read.clear()
            self._changed.notify_all()
        self._reader.close()
        self._writer.close()

    def _notice_overtakers(self) -> None:
        catalog = self._ws.catalog
        pages, generation = catalog.knowledge.source_digests(), catalog.generation
        for digest in sorted(pages.keys() - self._known):
            statements = catalog.knowledge.statements_on(pages[digest])
            self._overtakers.append(_Overtaker(generation, statements))
        self._known.update(pages)

    def _unseen_by(self, said: Consultation) -> list[Statement]:
        """Returns the claims of the sources that have reached the wiki since this one was read."""
        read_at = self._read_at[said.document.path]
        later = (source for source in self._overtakers if source.generation > read_at)
        return [each for source in later for each in source.statements if not each.superseded]

    def _read_on(self) -> None:
        if in_daemon.is_set():  # The writer loads its code while the first batch is being read.
            in_thread(lambda: self._writer.call(_load_code))
        while paths := [file.path for file in self._unread.copy()]:
            try:
                for said, generation in self._reader.stream(_read_each, self._ws.root, paths):
                    self._read_at[said.document.path] = generation
                    goes_on = self._keep(said)
            except Exception as error:
                goes_on = self._keep(error)
            if not goes_on:
                return

    def _keep(self, outcome: Consultation | Exception) -> bool:
        """Stores what came of the next source, and says whether any is still unread."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._read) < MOST_READ_AHEAD)
            if self._unread:
                self._read.append((self._unread.popleft(), outcome))
            self._changed.notify_all()
            return bool(self._unread)


def related_together(terms: Mapping[RawFile, set[str]]) -> list[RawFile]:
    """Orders sources so that the next is the one that shares most rare terms with those before.

    A topic's page is then rewritten in few of the commits, and not in most of them.
    """
    sharing = defaultdict(list)
    for file, keys in terms.items():
        for key in keys:
            sharing[key].append(file)
    order: dict[RawFile, None] = {}
    nearness: dict[RawFile, float] = defaultdict(float)
    for first in terms:
        if first not in order:
            nearness[first] = 1
        while nearness:
            del nearness[file := max(nearness, key=nearness.__getitem__)]
            order[file] = None
            for others in (sharing[key] for key in terms[file]):
                for other in others if len(others) <= _MOST_SHARING else ():
                    if other not in order:
                        nearness[other] += 1 / len(others)
    return list(order)


def _letters(said: Consultation | Exception) -> int:
    claims = said.reading.claims if isinstance(said, Consultation) else ()
    return _LETTERS_A_PAGE + sum(len(claim.text) for claim in claims)


def _load_code() -> None:
    """Does nothing, but a child must import this module to call it."""


def _commit(
    ws: Workspace, work: list[tuple[Consultation, list[Statement]]], addresses: dict[str, str]
) -> tuple[dict[str, str], dict[str, str], float]:
    started = time.thread_time()
    batch = [_compared_with(unseen, said) for said, unseen in work]
    # The child of a daemon that was just killed may have committed some of them.
    done = ingest_together(ws, batch, addresses, if_unread=True)
    return done, addresses, time.thread_time() - started


def _compared_with(others: list[Statement], said: Consultation) -> Consultation:
    if not others:
        return said
    verdicts = OfflineEditor().verdicts_among(said.statements, others)
    reconciled = replace(said.reconciled, verdicts=(*said.reconciled.verdicts, *verdicts))
    return replace(said, reconciled=reconciled)


@cache
def _own_workspace(root: Path) -> Workspace:
    os.nice(5)  # The reader is ahead, so others should interrupt it and not the writer.
    return Workspace(root, lambda _line: None)


def _read_each(root: Path, paths: list[str]) -> Iterator[tuple[Consultation, int]]:
    ws = _own_workspace(root)
    for path in paths:
        generation, said = ws.catalog.generation, consult_offline(ws, path)
        ws.catalog.knowledge.expect(said.document.digest, filter(may_differ, said.statements))
        # A plan seldom needs the text, which may be a book's.
        yield replace(said, document=replace(said.document, blocks=())), generation
