"""Reads files in batches. A long list is read by a second process, while this one stores it."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from wikitend.catalog.entry import Entry, Job, read_entry
from wikitend.catalog.second_process import in_second_process

_BATCH_SECONDS = 0.2
_WORTH_A_PROCESS = 500


def batches(root: Path, jobs: Sequence[Job], pause: Callable[[], None]) -> Iterator[list[Entry]]:
    """An entry for each job, in order. `pause` is called between files."""
    done = 0
    if len(jobs) >= _WORTH_A_PROCESS:
        for batch in in_second_process(_read, root, jobs):
            done += len(batch)
            pause()
            yield batch
    yield from _read(root, jobs[done:], pause)


def _read(
    root: Path, jobs: Sequence[Job], pause: Callable[[], None] = lambda: None
) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    # Each commit rewrites pages all over the indexes, so a very long list gets longer batches.
    seconds = min(_BATCH_SECONDS * max(1, len(jobs) / 10_000), 2)
    deadline = time.monotonic() + seconds
    for job in jobs:
        pause()
        batch.append(read_entry(root, job))
        if time.monotonic() > deadline or job is jobs[-1]:
            yield batch
            batch, deadline = [], time.monotonic() + seconds
