"""A daemon's memory, open files and idle cost over many file events. Linux only.

python -m tests.bench.events [EVENTS]
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.daemon import Daemon, cli, configure
from tests.support.owner import CRAFTS, Owner
from wikitend import Wiki

ROUNDS = 6
NOTES = 200
EVENTS_AN_INGEST = 50
REST_SECONDS = 10  # Lint, packing and giving memory back follow a burst.
IDLE_SECONDS = 20


def usage(process):
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    counts = []
    for _ in range(10):  # A commit holds its files open while it flushes them.
        counts.append(len(os.listdir(process / "fd")))
        time.sleep(0.1)
    files = statistics.median_low(counts)
    mebibytes = int(status["VmRSS"].split()[0]) / 1024
    return f"{mebibytes:.1f} MiB, {files} open files, {status['Threads'].strip()} threads"


def cpu_seconds(process):
    threads = process.glob("task/*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def disturb(root, number):
    """Saves in place, saves by renaming, deletes, and now and then moves the whole folder."""
    note = root / "Notes" / f"{number % NOTES}.md"
    if number % 7 == 0:
        note.unlink(missing_ok=True)
    elif number % 3 == 0:
        note.with_suffix(".tmp").write_text(f"Entry {number} on [[Titan]].\n")
        note.with_suffix(".tmp").replace(note)
    else:
        note.write_text(f"Entry {number} on [[Neptune]].\n")
    if number % 500 == 0:
        note.parent.rename(root / "Away").rename(note.parent)


def tend(daemon, owner, turn):
    """A page is edited, and a new version of a source goes all the way to a commit."""
    owner.add_paragraph(turn)
    ingests = daemon.said.count("Ingested")
    owner.drop(turn % len(CRAFTS), turn * 37 % 256)
    daemon.until_said("Ingested", ingests + 1)


def main(events):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"WIKITEND_HOME": f"{scratch}/home"}
        root = Path(scratch, "vault")
        cli("demo", root)
        configure(root)
        (root / "Notes").mkdir()
        owner = Owner(root)
        with Daemon(root) as daemon:
            process, wiki = Path(f"/proc/{daemon.process.pid}"), Wiki(root)
            for number in range(1, events + 1):
                disturb(root, number)
                if number % EVENTS_AN_INGEST == 0:
                    tend(daemon, owner, number // EVENTS_AN_INGEST)
                if number % 100 == 0:
                    wiki.search("entry")
                if number % (events // ROUNDS) == 0:
                    busy = usage(process)
                    time.sleep(REST_SECONDS)
                    print(f"{number:>7,} events: {busy}; at rest {usage(process)}", flush=True)
            times = []
            for _ in range(300):
                started = time.perf_counter()
                wiki.search("")
                times.append((time.perf_counter() - started) * 1000)
            print(
                f"an empty search: median {statistics.median(times):.2f} ms, best {min(times):.2f}"
            )
            before = cpu_seconds(process)
            time.sleep(IDLE_SECONDS)
            print(f"idle: {(cpu_seconds(process) - before) / IDLE_SECONDS:.3%} of a core")
            assert "Could not" not in daemon.said, daemon.said


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
