"""Faults at each system call of the writer, libgit2's too: `python -m tests.bench.writer_faults`.

Needs Linux, and strace with the right to attach to a process.
"""

import itertools
import os
import subprocess
import tempfile
from pathlib import Path

from tests.support.writer_faults import PAGES, build, copy, fork_writer, user_saves, verify, wait

CALLS = ["openat", "write", "fsync", "mkdir", "link", "rename", "renameat2", "unlink", "vfork"]
# How strace injects each, and the pages that the user saves afterwards.
FAULTS = {
    "kill": ("signal=KILL:when={}", ()),
    "kill, then a save": ("signal=KILL:when={}", PAGES),
    "disk full once": ("error=ENOSPC:when={}", ()),
    "disk full from then on": ("error=ENOSPC:when={}+", ()),
    "permission denied from then on": ("error=EACCES:when={}+", ()),
}


def attach(log, call, how):
    options = ["-o", log, "-e", f"trace={call}", "-e", f"inject={call}:{how}"]
    tracer = subprocess.Popen(["strace", *options, "-p", str(os.getpid())], stderr=subprocess.PIPE)
    assert b"attached" in tracer.stderr.readline()


def main(folder):
    original, root, log = folder / "original", folder / "vault", folder / "trace"
    planned = build(original)
    for name, (how, saved) in FAULTS.items():
        outcomes = []
        for call in CALLS:
            for number in itertools.count(1):
                copy(original, root)
                injection = (log, call, how.format(number))
                told = wait(fork_writer(root, planned, lambda i=injection: attach(*i)))
                if told is not None and "INJECTED" not in log.read_text():
                    break
                user_saves(root, saved)
                try:
                    # A writer that could not even take its change back leaves it to recovery.
                    outcomes.append(verify(root, saved, told or None))
                except Exception as error:
                    error.add_note(f"{name} at {call} {number}\n{log.read_text()[-1500:]}")
                    raise
        print(f"{name}: {outcomes.count(True)} whole, {outcomes.count(False)} absent")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKITEND_HOME"] = f"{scratch}/home"
        main(Path(scratch))
