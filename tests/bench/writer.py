"""Commit times by size of vault: `python -m tests.bench.writer [VAULT]`.

With a vault, which is only read, it also times a walk of it.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.vault import change, git, new_vault, save
from wikitend.vault.files import walk

TEXT = "The tide turns twice a day, and the mill turns with it.\n" * 40


def timed(function, *arguments):
    """Milliseconds by the clock and of CPU, that of git's processes included."""
    clock, cpu = time.perf_counter(), sum(os.times()[:4])
    function(*arguments)
    return (time.perf_counter() - clock) * 1000, (sum(os.times()[:4]) - cpu) * 1000


def report(label, times):
    clock, cpu = zip(*times, strict=True)
    print(f"{label:44} {statistics.median(clock):6.1f} ms, CPU {statistics.mean(cpu):6.1f} ms")


def commits(vault, count):
    """Each is like an ingest: a clip, two new pages, seven changed."""
    for n in range(count):
        save(vault.root, f"raw/Clip {n}.md", f"{n}{TEXT}")
        pages = [f"wiki/sources/Clip {n}.md", f"wiki/concepts/Idea {n}.md"]
        pages += [f"wiki/entities/Thing {(n + k) % 10}.md" for k in range(7)]
        files = {page: f"{TEXT}{page} {n}\n" for page in pages}
        yield timed(vault.apply, change(vault, files, carried=(f"raw/Clip {n}.md",)))


def main(folder):
    if sys.argv[1:]:
        report("walk", [timed(walk, Path(sys.argv[1])) for _ in range(20)])
    for notes in (6_500, 65_000):
        vault = new_vault(folder / str(notes))
        for n in range(notes):
            save(vault.root, f"Notes/{n % 50}/A note with the number {n}.md", f"{n % 100}\n")
        report(f"10 files, {notes} untracked notes", list(commits(vault, 30)))
        git(vault.root, "rm", "-rq", "raw", "wiki")
        git(vault.root, "add", "Notes")
        git(vault.root, "commit", "-qm", "Track the notes")
        report(f"10 files, {notes} tracked notes", list(commits(vault, 30)))
    vault = new_vault(folder / "many")
    times = list(commits(vault, 1000))
    report("commits 1 to 100 in a row", times[:100])
    report("commits 901 to 1000", times[-100:])
    report("packing them", [timed(vault.tidy)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKITEND_HOME"] = f"{scratch}/home"
        main(Path(scratch))
