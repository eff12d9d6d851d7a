"""Reads files in batches. A long list is read by a second process, while this one stores it."""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from wikitend.catalog.entry import Entry, Job, read_entry

_BATCH_SECONDS = 0.2
_WORTH_A_PROCESS = 500


def batches(root: Path, jobs: Sequence[Job], pause: Callable[[], None]) -> Iterator[list[Entry]]:
    """An entry for each job, in order. `pause` is called between files."""
    done = 0
    if len(jobs) >= _WORTH_A_PROCESS:
        # Whatever that process leaves undone is read here.
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            for batch in _from_process(root, jobs):
                done += len(batch)
                pause()
                yield batch
    yield from _read(root, jobs[done:], pause)


def _read(root: Path, jobs: Sequence[Job], pause: Callable[[], None]) -> Iterator[list[Entry]]:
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


def _from_process(root: Path, jobs: Sequence[Job]) -> Iterator[list[Entry]]:
    # Not multiprocessing: forking is unsafe beside threads, and spawning reruns a caller's script.
    with subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        assert process.stdin and process.stdout
        try:
            pickle.dump((root, jobs), process.stdin)
            process.stdin.close()
            while True:
                yield pickle.load(process.stdout)
        finally:
            process.kill()


def serve() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    root, jobs = pickle.load(sys.stdin.buffer)
    for batch in _read(root, jobs, lambda: None):
        # Pickled whole before it is written, so that this work too overlaps with the storing.
        output.write(pickle.dumps(batch))
        output.flush()
